// Which files a workspace was made from, so that none is ever written over.
#include "base/path.h"
#include "formats/lesson.h"
#include "program/program.h"
#include "workspace/state.h"

#include <stdlib.h>

typedef struct {
    const Host *host;
    FileStatus file;
} Target;

static bool is_at(const Target *target, const char *path)
{
    FileStatus other = target->host->look(path);
    return other.kind == FILE_PLAIN && other.identity == target->file.identity &&
           other.device == target->file.device;
}

static bool is_among(const Target *target, const Notes *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        if (is_at(target, paths->items[i]))
            return true;
    return false;
}

static bool is_input_of(const Target *target, const Run *run)
{
    if (!run)
        return false;
    if (is_at(target, run->document->path) || is_among(target, &run->inputs))
        return true;
    const char *last = NULL;
    for (int i = 0; run->kind == RUN_STREAMS && i < run->schedule->operation_count; i++) {
        const char *code = run->schedule->operations[i].code_path;
        if (code && code != last && is_at(target, last = code))
            return true;
    }
    return false;
}

static bool is_of_lesson(const Target *target, const Document *document)
{
    bool found = is_at(target, document->path);
    for (size_t i = 0; !found && i < document->lesson->scenario_count; i++) {
        const char *name = document->lesson->scenarios[i].path;
        char *path = name ? path_beside(document->path, name) : NULL;
        found = path && is_at(target, path);
        free(path);
    }
    return found;
}

bool workspace_check_output(const Workspace *workspace, const char *path, Error *error)
{
    Target target = {workspace->host, workspace->host->look(path)};
    // Standard input may be a file too.
    bool is_input = target.file.kind == FILE_PLAIN &&
                    (is_at(&target, "/dev/stdin") || is_input_of(&target, workspace->run) ||
                     is_input_of(&target, workspace->baseline) || is_input_of(&target, workspace->parent) ||
                     is_input_of(&target, workspace->parent_baseline) ||
                     (workspace->lesson && is_of_lesson(&target, workspace->lesson)));
    return !is_input ||
           error_at(error, path, 0, "this file is an input, so it is not written over; choose another name");
}
