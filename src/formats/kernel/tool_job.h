// Private to the toolchain: the making of one listing.
#pragma once

#include "formats/kernel/toolchain.h"

typedef struct {
    const CodeFile *code;
    const ListingRequest *request;
    char *scratch;
    Listing *listing;
    Progress *progress;
    Error *error;
} ListingJob;

// `out` may be NULL. `purpose` reads after "is needed to".
bool job_run_tool(const ListingJob *job, const char *const argv[], const char *purpose, Buffer *out);
// Appends the cubin's listing. With `names_ptx`, that also says which line of PTX each instruction came from.
bool job_disassemble(const ListingJob *job, const char *cubin, bool names_ptx, Buffer *text);
// Adds a listing's text to the job's.
bool job_parse(const ListingJob *job, const char *text);
// These two are for files of the scratch folder. Loading is quiet if there is no such file.
bool job_save(const ListingJob *job, const char *name, const Buffer *content);
bool job_load(const ListingJob *job, const char *name, Buffer *content);

// compile.c: adds the code of CUDA or PTX source to the job's listing.
bool job_compile(const ListingJob *job, CodeKind kind, const Buffer *source);
