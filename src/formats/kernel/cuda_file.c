#include "formats/kernel/cuda_file.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/builtin.h"

#include <stdlib.h>
#include <string.h>

struct CudaFile {
    const CodeFile *code;
    Buffer library;
    CudaSource source;
    CudaUnit *unit;
};

// Takes over `path`. Its real one tells `#pragma once` that two names are one file.
static char *try_header(const Host *host, char *path, Buffer *text)
{
    char *found = !source_file_read(host, path, text) ? NULL
                  : builtin_find(path)                ? text_copy(path)
                                                      : host->real_path(path);
    free(path);
    return found;
}

static char *find_header(const void *context, const char *name, const char *beside, Buffer *text)
{
    const CudaFile *file = context;
    const Host *host = file->code->host;
    char *found = try_header(host, path_beside(beside ? beside : file->code->name, name), text);
    char *folders = text_copy(file->source.settings->includes), *rest = folders;
    while (!found && *rest)
        found = try_header(host, path_join(strsep(&rest, "\n"), name), text);
    free(folders);
    return found;
}

CudaFile *cuda_file_open(const CodeFile *code, const ListingRequest *request, Error *error)
{
    static const char *const parts[] = {BUILTIN_PREFIX "library/runtime.cuh",
                                        BUILTIN_PREFIX "library/maths.cuh"};
    CudaFile *file = alloc_new(1, sizeof *file);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_append(&file->library, builtin_find(parts[i])->bytes, builtin_find(parts[i])->length);
    file->code = code;
    file->source = (CudaSource){code->name,
                                buffer_text(&code->bytes),
                                file->library.data,
                                request->settings,
                                request->instance,
                                request->capability ? MAX(request->capability, LISTING_FIRST_ARCHITECTURE)
                                                    : DEFAULT_ARCHITECTURE,
                                find_header,
                                file};
    file->unit = cuda_unit_new(&file->source, error);
    if (file->unit)
        return file;
    cuda_file_close(file);
    return NULL;
}

void cuda_file_close(CudaFile *file)
{
    if (!file)
        return;
    cuda_unit_free(file->unit);
    buffer_free(&file->library);
    free(file);
}

CudaUnit *cuda_file_unit(const CudaFile *file)
{
    return file ? file->unit : NULL;
}
