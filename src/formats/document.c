#include "formats/document.h"

#include "analysis/profile/profile.h"
#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/builtin.h"
#include "formats/formats.h"
#include "formats/kernel/kernel_file.h"
#include "formats/launch.h"
#include "formats/lesson.h"
#include "formats/recording/layout.h"
#include "formats/trace/trace.h"

#include <stdlib.h>
#include <string.h>

static char *title_of(const char *path)
{
    const char *base = strcmp(path, "-") == 0 ? "stdin" : path_base_name(path);
    size_t length = strcspn(base, "/");
    return text_copy_n(
        base, length - (text_ends(base, BUILTIN_LESSON_EXTENSION) ? strlen(BUILTIN_LESSON_EXTENSION) : 0));
}

// A real file wins over a built-in one of the same name, and a lesson over a folder.
static char *resolve(const Host *host, const char *path)
{
    static const char samples[] = "traces/";
    if (text_starts(path, samples) && host->look(path).kind == FILE_ABSENT) {
        char *builtin = text_format(BUILTIN_PREFIX "%s", path + strlen(samples)),
             *sample = resolve(host, builtin);
        free(builtin);
        if (builtin_find(sample))
            return sample;
        free(sample);
    }
    char *lesson = text_format(BUILTIN_PREFIX "lessons/%s%s", path, BUILTIN_LESSON_EXTENSION);
    FileKind kind = host->look(path).kind;
    if ((kind == FILE_ABSENT || kind == FILE_FOLDER) && !strchr(path, '/') && builtin_find(lesson))
        return lesson;
    free(lesson);
    char *recording = path_join(path, RECORDING_FILE);
    if (builtin_find(recording) || host_has(host, recording))
        return recording;
    free(recording);
    return text_copy(path);
}

Document *document_new(const Host *host, const char *path)
{
    Document *document = alloc_new(1, sizeof *document);
    document->host = host;
    document->path = resolve(host, path);
    document->name = title_of(path);
    document->references = 1;
    return document;
}

static bool read_input(Document *document, Input *input, Progress *progress, Error *error)
{
    const InputFormat *format = format_detect(&input, error);
    document->is_file = input_path(input) != NULL;
    if (format) {
        document->kind = format->kind;
        document->is_whole = format->read(input, document, progress, error);
    }
    input_close(input);
    return document->is_whole;
}

static bool suggest_lesson(const char *path, Error *error)
{
    Notes names = {0};
    Suggestion suggestion = {.typed = path};
    for (size_t i = 0; i < builtin_file_count; i++) {
        if (!text_ends(builtin_files[i].path, BUILTIN_LESSON_EXTENSION))
            continue;
        char *name = title_of(builtin_files[i].path);
        notes_add(&names, "%s", name);
        free(name);
    }
    for (size_t i = 0; i < names.count; i++)
        suggestion_offer(&suggestion, names.items[i]);
    suggestion_explain(&suggestion, error);
    notes_free(&names);
    return false;
}

bool document_read(Document *document, Progress *progress, Error *error)
{
    if (document->host->look(document->path).kind == FILE_FOLDER)
        return error_at(error, document->path, 0, "this folder is not a recording: it has no %s",
                        RECORDING_FILE);
    Input *input = builtin_open(document->host, document->path, progress, error);
    if (!input)
        return suggest_lesson(document->path, error);
    if (strcmp(document->path, "-") == 0) {
        free(document->path);
        document->path = text_copy(input_name(input));
    }
    return read_input(document, input, progress, error);
}

Document *document_open(const Host *host, const char *path, Progress *progress, Error *error)
{
    Document *document = document_new(host, path);
    if (document_read(document, progress, error))
        return document;
    document_release(document);
    return NULL;
}

Document *document_from_memory(const Host *host, const char *path, const void *bytes, size_t length,
                               Error *error)
{
    Document *document = document_new(host, path);
    if (read_input(document, input_from_memory(path, bytes, length), NULL, error))
        return document;
    document_release(document);
    return NULL;
}

Document *document_keep(Document *document)
{
    document->references++;
    return document;
}

static void free_content(Document *document)
{
    switch (document->kind) {
    case DOCUMENT_UNREAD:
        break;
    case DOCUMENT_SKETCH:
    case DOCUMENT_STREAM_PROGRAM:
        buffer_free(&document->text);
        break;
    case DOCUMENT_PTXAS_LOG:
        ptxas_free(document->ptxas);
        break;
    case DOCUMENT_KERNELS:
        kernel_file_free(document->kernels);
        break;
    case DOCUMENT_TRACE:
        trace_free(document->trace);
        break;
    case DOCUMENT_SCHEDULE:
        schedule_free(document->schedule);
        break;
    case DOCUMENT_PROFILE:
        profile_free(document->profile);
        break;
    case DOCUMENT_LESSON:
        lesson_free(document->lesson);
        break;
    }
}

void document_release(Document *document)
{
    if (!document || --document->references > 0)
        return;
    launch_release(document->launch);
    free_content(document);
    notes_free(&document->warnings);
    free(document->name);
    free(document->path);
    free(document);
}
