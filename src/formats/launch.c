#include "formats/launch.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/builtin.h"
#include "formats/recording/capture_files.h"
#include "formats/recording/layout.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 1000 };

bool document_has_launches(const Document *document)
{
    for (int i = 0; document->kind == DOCUMENT_SCHEDULE && i < document->schedule->operation_count; i++)
        if (document->schedule->operations[i].code_path)
            return true;
    return false;
}

int document_launch_number(const Document *document, int operation)
{
    const Schedule *schedule = document->schedule;
    int number = 0;
    for (int rank = 0; schedule->by_start[rank] != operation; rank++)
        number += schedule->operations[schedule->by_start[rank]].kind == OPERATION_KERNEL;
    return number;
}

// The kernels are counted in the order of their starts.
static bool pick(const Schedule *schedule, const Settings *settings, bool among_captured, int *operation,
                 Notes *kernels, Error *error)
{
    int *candidates = alloc_new((size_t)schedule->operation_count, sizeof *candidates);
    const char **names = (const char **)alloc_new((size_t)schedule->operation_count, sizeof *names);
    size_t count = 0, index = 0;
    for (int rank = 0; rank < schedule->operation_count; rank++) {
        const Operation *each = &schedule->operations[schedule->by_start[rank]];
        if (each->kind != OPERATION_KERNEL)
            continue;
        if (kernels && kernels->count < MOST_NAMED)
            notes_append(kernels, text_copy(each->name));
        if (!among_captured || each->capture) {
            candidates[count] = schedule->by_start[rank];
            names[count++] = each->name;
        }
    }
    bool is_picked = settings_pick_kernel(settings, names, count, &index, error);
    *operation = candidates[index];
    free(candidates);
    free((void *)names);
    return is_picked;
}

// `*input` stays NULL where that part was not kept.
static bool open_part(const Document *document, RecordedLaunch *launch, const char *ending, Input **input,
                      Progress *progress, Error *error)
{
    const char *capture = document->schedule->operations[launch->operation].capture;
    char *name = text_format("%s%s", capture ? capture : "", ending),
         *path = path_beside(document->path, name);
    bool exists = capture && (builtin_find(path) || document->host->look(path).kind == FILE_PLAIN);
    *input = exists ? builtin_open(document->host, path, progress, error) : NULL;
    if (exists)
        notes_add(&launch->inputs, "%s", path);
    free(name);
    free(path);
    return !exists || *input;
}

static bool read_parts(const Document *document, RecordedLaunch *launch, Progress *progress, Error *error)
{
    Input *stamps = NULL, *memory = NULL;
    bool is_read = open_part(document, launch, RECORDING_STAMPS, &stamps, progress, error) &&
                   (!stamps || stamps_read(stamps, &launch->stamps, progress, error)) &&
                   open_part(document, launch, RECORDING_MEMORY, &memory, progress, error) &&
                   (!memory || memory_read(memory, &launch->snapshot, progress, error));
    if (stamps)
        input_close(stamps);
    if (memory)
        input_close(memory);
    return is_read;
}

static bool read_launch(const Document *document, RecordedLaunch *launch, Progress *progress, Error *error)
{
    const Operation *kernel = &document->schedule->operations[launch->operation];
    if (!kernel->code_path)
        return error_at(error, document->path, kernel->line, "%s has no code to run on the warp model",
                        kernel->name);
    launch->measured_ns = (double)(kernel->end_ns - kernel->start_ns);
    launch->note = kernel->capture_note;
    hex_read(kernel->parameters ? kernel->parameters : "", &launch->snapshot.parameters);
    notes_add(&launch->inputs, "%s", kernel->code_path);
    if (!operation_launch_settings(kernel, &launch->settings, error))
        return error_locate(error, document->path, kernel->line);
    if (!(launch->code = document_open(document->host, kernel->code_path, progress, error)))
        return false;
    if (launch->code->kind != DOCUMENT_KERNELS)
        return error_at(error, kernel->code_path, 0,
                        "this is not a kernel: a listing or a cubin was expected");
    bool is_read = read_parts(document, launch, progress, error);
    launch->stamps.launch_ns = (uint64_t)(kernel->end_ns - kernel->start_ns);
    return is_read;
}

RecordedLaunch *document_launch(Document *document, const Settings *settings, Notes *kernels,
                                Progress *progress, Error *error)
{
    int operation;
    bool is_named = settings->kernel[strspn(settings->kernel, "0123456789")];
    if (!pick(document->schedule, settings, is_named, &operation, kernels, NULL) &&
        !pick(document->schedule, settings, false, &operation, NULL, error)) {
        error_locate(error, document->path, 0);
        return NULL;
    }
    if (!document->launch || document->launch->operation != operation) {
        RecordedLaunch *launch = alloc_new(1, sizeof *launch);
        launch->references = 1;
        launch->operation = operation;
        if (!read_launch(document, launch, progress, error)) {
            launch_release(launch);
            return NULL;
        }
        launch_release(document->launch);
        document->launch = launch;
    }
    document->launch->references++;
    return document->launch;
}

void launch_release(RecordedLaunch *launch)
{
    if (!launch || --launch->references > 0)
        return;
    document_release(launch->code);
    snapshot_free(&launch->snapshot);
    stamps_free(&launch->stamps);
    notes_free(&launch->inputs);
    free(launch);
}
