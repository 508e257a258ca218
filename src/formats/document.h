// An input as it was read, before any setting is applied to it.
#pragma once

#include "base/host.h"
#include "formats/ptxas.h"
#include "streams/schedule.h"

typedef struct KernelFile KernelFile;
typedef struct Lesson Lesson;
typedef struct Profile Profile;
typedef struct RecordedLaunch RecordedLaunch;
typedef struct Trace Trace;

typedef enum DocumentKind {
    DOCUMENT_UNREAD,
    DOCUMENT_SKETCH,
    DOCUMENT_STREAM_PROGRAM,
    DOCUMENT_PTXAS_LOG,
    DOCUMENT_KERNELS,
    DOCUMENT_TRACE,
    DOCUMENT_SCHEDULE,
    DOCUMENT_PROFILE,
    DOCUMENT_LESSON,
} DocumentKind;

typedef struct Document {
    DocumentKind kind;
    const Host *host; // through which it, and the files that it names, are read
    char *path;       // as errors name it; files that it names lie beside this
    char *name;       // for titles
    bool is_file;     // so it can be read again
    bool is_whole;
    // The content that `kind` names. A pointer is NULL until the reader has made it.
    union {
        Buffer text; // a sketch or a stream program, compiled afresh for each set of settings
        PtxasLog *ptxas;
        KernelFile *kernels;
        Trace *trace;
        Schedule *schedule;
        Profile *profile;
        Lesson *lesson;
    };
    RecordedLaunch *launch; // of a recording, the one that was opened last; or NULL
    Notes warnings;
    int references;
} Document;

// `path` is a file, a recording's folder, "-", or the name of a built-in lesson or sample.
Document *document_new(const Host *host, const char *path);
// A trace may be looked at from the progress ticks, while `is_whole` is still false.
bool document_read(Document *document, Progress *progress, Error *error);
// Both in one; NULL on failure.
Document *document_open(const Host *host, const char *path, Progress *progress, Error *error);
// Errors name `path`.
Document *document_from_memory(const Host *host, const char *path, const void *bytes, size_t length,
                               Error *error);
Document *document_keep(Document *document);
void document_release(Document *document);
