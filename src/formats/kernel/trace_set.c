#include "formats/kernel/trace_set.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/kernel/accelsim.h"
#include "formats/xz.h"
#include "program/demangle.h"

#include <stdlib.h>
#include <string.h>

enum { LIST_LIMIT = 100000 };

struct TraceSet {
    const Host *host;
    char *name;
    Notes paths, names; // by index; `paths` is empty for a lone trace
    size_t loaded;
    TracedKernel *kernel;
    Notes warnings;
};

static Input *open_trace(const Host *host, const char *path, Progress *progress, Error *error)
{
    Input *input = host->open(path, progress, error);
    const char *head;
    size_t length;
    return input && input_peek(input, &head, &length, NULL) && xz_detect(head, length) ? xz_unpack(input)
                                                                                       : input;
}

// From the first line of its trace; a file that cannot be read is reported only if it is picked.
static char *kernel_name_in(const Host *host, const char *path)
{
    Input *input = open_trace(host, path, NULL, NULL);
    Line line;
    bool is_named = input && input_next_line(input, &line, NULL) == READ_ITEM &&
                    text_starts(line.text, "-kernel name = ");
    char *name = is_named ? demangle(text_trim(strchr(line.text, '=') + 1)) : text_copy(path_base_name(path));
    input_close(input);
    return name;
}

static bool read_list(TraceSet *set, Input *input, Progress *progress, Error *error)
{
    Line line;
    ReadStep step;
    while ((step = input_next_line(input, &line, error)) == READ_ITEM) {
        const char *text = text_trim(line.text);
        if (!accelsim_list_entry(text))
            continue;
        if (set->paths.count == LIST_LIMIT)
            return error_at(error, set->name, line.number, "a list names at most %d traces", LIST_LIMIT);
        if (!progress_tick(progress, "reading", input_fraction(input)))
            return error_cancelled(error);
        notes_append(&set->paths, path_beside(set->name, text));
        notes_append(&set->names, kernel_name_in(set->host, set->paths.items[set->paths.count - 1]));
    }
    return step == READ_END &&
           (set->paths.count > 0 || error_at(error, set->name, 1, "the list names no trace"));
}

static bool read_trace(TraceSet *set, Input *input, Progress *progress, Error *error)
{
    traced_release(set->kernel);
    notes_free(&set->warnings);
    set->kernel = accelsim_read_trace(input, &set->warnings, progress, error);
    return set->kernel != NULL;
}

TraceSet *trace_set_read(Input *input, const Host *host, Progress *progress, Error *error)
{
    TraceSet *set = alloc_new(1, sizeof *set);
    set->host = host;
    set->name = text_copy(input_name(input));
    const char *head;
    size_t length;
    if (!input_peek(input, &head, &length, error) ||
        !(accelsim_is_list(head) ? read_list : read_trace)(set, input, progress, error)) {
        trace_set_free(set);
        return NULL;
    }
    if (set->kernel)
        notes_append(&set->names, demangle(set->kernel->name ? set->kernel->name : ""));
    return set;
}

static bool load(TraceSet *set, size_t index, Progress *progress, Error *error)
{
    if (set->kernel && set->loaded == index)
        return true;
    Input *input = open_trace(set->host, set->paths.items[index], progress, error);
    if (!input)
        return false;
    set->loaded = index;
    bool read = read_trace(set, input, progress, error);
    input_close(input);
    return read;
}

Program *trace_set_program(TraceSet *set, const Settings *settings, Notes *kernels, Notes *warnings,
                           Progress *progress, Error *error)
{
    size_t index;
    if (!settings_pick_kernel(settings, (const char *const *)set->names.items, set->names.count, &index,
                              error)) {
        error_locate(error, set->name, 0);
        return NULL;
    }
    if (!load(set, index, progress, error))
        return NULL;
    for (size_t i = 0; i < set->names.count; i++)
        notes_append(kernels, text_copy(set->names.items[i]));
    notes_add_all(warnings, &set->warnings);
    Program *program = traced_program(set->kernel);
    for (size_t i = 0; i < set->paths.count; i++)
        notes_append(&program->inputs, text_copy(set->paths.items[i]));
    return program;
}

void trace_set_free(TraceSet *set)
{
    if (!set)
        return;
    traced_release(set->kernel);
    notes_free(&set->paths);
    notes_free(&set->names);
    notes_free(&set->warnings);
    free(set->name);
    free(set);
}
