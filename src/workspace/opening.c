// Replacing the workspace's input: another file, a lesson's scenario, or the same file once it is edited.
#include "workspace/state.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/lesson.h"

#include <stdlib.h>
#include <string.h>

void workspace_drop_lesson(Workspace *workspace)
{
    for (size_t i = 0; workspace->lesson && i < workspace->lesson->lesson->scenario_count; i++)
        document_release(workspace->scenarios[i]);
    free(workspace->scenarios);
    document_release(workspace->lesson);
    workspace->scenarios = NULL;
    workspace->lesson = NULL;
}

static Document *read_scenario(const Document *lesson, size_t index, Progress *progress, Error *error)
{
    const LessonScenario *scenario = &lesson->lesson->scenarios[index];
    if (scenario->path) {
        char *path = path_beside(lesson->path, scenario->path);
        Document *document = document_open(lesson->host, path, progress, error);
        free(path);
        if (!document)
            error_locate(error, lesson->path, scenario->line);
        return document;
    }
    // Messages give a line within whatever this names.
    char *path = lesson->lesson->format == 1 ? text_copy(lesson->path)
                                             : text_format("%s, scenario %s", lesson->path, scenario->name);
    Document *document =
        document_from_memory(lesson->host, path, scenario->text, strlen(scenario->text), error);
    free(path);
    if (document) {
        free(document->name);
        document->name = text_copy(scenario->name);
    }
    return document;
}

static void show_input(Workspace *workspace, Run *run)
{
    workspace_drop_parent(workspace);
    workspace_show(workspace, run);
    workspace->opening_flags = run->overrides;
}

// The user's flags win over the scenario's own settings.
static Run *start_scenario(Document *document, const LessonScenario *scenario, const Settings *flags,
                           Progress *progress, Error *error)
{
    Settings settings = scenario->settings ? *scenario->settings : *flags;
    settings_merge(&settings, flags);
    return workspace_start_run(document, &settings, progress, error);
}

static bool open_scenario(Workspace *workspace, size_t index, Progress *progress, Error *error)
{
    Document **scenario = &workspace->scenarios[index];
    if (!*scenario && !(*scenario = read_scenario(workspace->lesson, index, progress, error)))
        return false;
    // A flag that suits one scenario may not suit the next.
    const LessonScenario *own = &workspace->lesson->lesson->scenarios[index];
    Run *run = start_scenario(*scenario, own, &workspace->flags, progress, NULL);
    run = run ? run : start_scenario(*scenario, own, &(Settings){0}, progress, error);
    if (run)
        show_input(workspace, run);
    return run != NULL;
}

static bool adopt_lesson(Workspace *workspace, Document *document, const Settings *flags, Progress *progress,
                         Error *error)
{
    size_t first = document->lesson->steps[0].scenario;
    Document *scenario = read_scenario(document, first, progress, error);
    Run *run = scenario
                   ? start_scenario(scenario, &document->lesson->scenarios[first], flags, progress, error)
                   : NULL;
    if (!run) {
        document_release(scenario);
        return false;
    }
    workspace_drop_lesson(workspace);
    workspace->lesson = document_keep(document);
    workspace->scenarios = alloc_new(document->lesson->scenario_count, sizeof *workspace->scenarios);
    workspace->scenarios[first] = scenario;
    workspace->flags = *flags;
    workspace_start_sweep(workspace, NULL, NULL);
    workspace_unpin(workspace);
    show_input(workspace, run);
    workspace_stamp_watched(workspace);
    return true;
}

bool workspace_adopt(Workspace *workspace, Document *document, const Settings *overrides, Progress *progress,
                     Error *error)
{
    if (document->kind == DOCUMENT_LESSON)
        return adopt_lesson(workspace, document, overrides, progress, error);
    Run *run = workspace_start_run(document, overrides, progress, error);
    if (!run)
        return false;
    workspace_drop_lesson(workspace);
    show_input(workspace, run);
    workspace_stamp_watched(workspace);
    return true;
}

static bool open_file(Workspace *workspace, const char *path, const Settings *overrides, Progress *progress,
                      Error *error)
{
    Document *document = document_open(workspace->host, path, progress, error);
    bool opened = document && workspace_adopt(workspace, document, overrides, progress, error);
    document_release(document);
    return opened;
}

static bool find_scenario(const Lesson *lesson, const char *name, size_t *index)
{
    for (*index = 0; lesson && *index < lesson->scenario_count; (*index)++)
        if (text_same(lesson->scenarios[*index].name, name))
            return true;
    return false;
}

bool workspace_has_scenario(const Workspace *workspace, const char *name)
{
    return find_scenario(workspace_lesson(workspace), name, &(size_t){0});
}

bool workspace_open(Workspace *workspace, const char *path, Progress *progress, Error *error)
{
    const Lesson *lesson = workspace_lesson(workspace);
    size_t scenario;
    if (find_scenario(lesson, path, &scenario))
        return open_scenario(workspace, scenario, progress, error);
    if (strcmp(path, "-") == 0)
        return error_set(error, "standard input can only be named on the command line");
    char *beside = lesson ? path_beside(workspace->lesson->path, path) : NULL;
    bool opened = open_file(workspace, beside && host_has(workspace->host, beside) ? beside : path,
                            &(Settings){0}, progress, error);
    free(beside);
    return opened;
}

bool workspace_restart_lesson(Workspace *workspace, Progress *progress, Error *error)
{
    const Lesson *lesson = workspace_lesson(workspace);
    if (!lesson)
        return error_set(error, "no lesson is open");
    workspace_start_sweep(workspace, NULL, NULL);
    workspace_unpin(workspace);
    return open_scenario(workspace, lesson->steps[0].scenario, progress, error);
}

const char *workspace_watched_path(const Workspace *workspace)
{
    const Document *document = workspace->lesson;
    if (!document && workspace->run && run_is_modelled(workspace->run))
        document = workspace->run->document;
    return document && document->is_file ? document->path : NULL;
}

// Changes whenever one of the files does. 0 while the first is away, as it is while some editors save.
static uint64_t version_of_inputs(const Workspace *workspace)
{
    const char *path = workspace_watched_path(workspace);
    if (!path || !host_has(workspace->host, path))
        return 0;
    // A lesson's scenarios come and go with its steps.
    const Notes *others = workspace->lesson ? &(Notes){0} : &workspace->run->inputs;
    uint64_t version = 1;
    for (size_t i = 0; i <= others->count; i++) {
        FileStatus file = workspace->host->look(i < others->count ? others->items[i] : path);
        const uint64_t parts[] = {file.identity, file.size, file.modified_ns};
        for (size_t part = 0; part < COUNT_OF(parts); part++)
            version = (version ^ parts[part]) * UINT64_C(0x100000001b3) + 1;
    }
    return version;
}

void workspace_stamp_watched(Workspace *workspace)
{
    workspace->watched = (Watched){.version = version_of_inputs(workspace)};
}

bool workspace_check_reload(Workspace *workspace, Progress *progress)
{
    if (workspace->folder && workspace_watched_path(workspace) &&
        !host_has(workspace->host, workspace_watched_path(workspace)))
        workspace->host->enter(workspace->folder);
    uint64_t now = version_of_inputs(workspace);
    if (now == 0 || now == workspace->watched.version)
        return false;
    char *path = text_copy(workspace_watched_path(workspace));
    size_t input_count = workspace->run->inputs.count;
    Settings overrides = workspace->lesson ? workspace->flags : workspace->run->overrides;
    Run *parent = workspace->parent, *parent_baseline = workspace->parent_baseline;
    workspace->parent = workspace->parent_baseline = NULL;
    Error error;
    Settings opening_flags = workspace->opening_flags;
    if (!open_file(workspace, path, &overrides, progress, &error))
        workspace->watched.problem = error;
    workspace->opening_flags = opening_flags;
    workspace->parent = parent;
    workspace->parent_baseline = parent_baseline;
    // As it was before reading, so that a save during the read is noticed next time.
    if (workspace->run->inputs.count == input_count)
        workspace->watched.version = now;
    free(path);
    return true;
}
