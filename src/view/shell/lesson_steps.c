// Showing a lesson's step. It is always built from its scenario afresh, so the way there does not matter.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/course.h"
#include "report/lesson.h"
#include "view/shell/state.h"

#include <stdlib.h>
#include <string.h>

const LessonStep *lesson_steps_current(const View *view)
{
    const Lesson *lesson = workspace_lesson(view->workspace);
    bool is_shown = lesson && lesson == view->lesson.lesson && view->lesson.step < lesson->step_count;
    return is_shown ? &lesson->steps[view->lesson.step] : NULL;
}

bool lesson_steps_are_plain(const View *view)
{
    return lesson_steps_current(view) && workspace_lesson(view->workspace)->format == 1;
}

static bool finish_runs(View *view, Error *error)
{
    Run *baseline = workspace_baseline(view->workspace);
    bool is_done = run_finish(view_run(view), view_progress(view), error) &&
                   (!baseline || run_finish(baseline, view_progress(view), error));
    view_settle(view);
    return is_done;
}

static bool run_commands(View *view, const Lesson *lesson, size_t first, size_t end, Error *error)
{
    for (size_t i = first; i < end; i++) {
        const LessonCommand *command = &lesson->commands[i];
        // Settings come in groups, and only the last of them need be simulated.
        bool is_setting = text_starts(command->text, "set ");
        if (!is_setting && !finish_runs(view, error))
            return false;
        view->note[0] = '\0';
        if (!view_command(view, command->text, error))
            return error->kind == ERROR_CANCELLED ? false : error_locate(error, lesson->file, command->line);
    }
    return finish_runs(view, error);
}

static bool set_scene(View *view, const Lesson *lesson, const LessonStep *step, Error *error)
{
    Progress *progress = view_progress(view);
    if (!workspace_restart_lesson(view->workspace, progress, error))
        return false;
    if (step->scenario != lesson->steps[0].scenario &&
        !workspace_open(view->workspace, lesson->scenarios[step->scenario].name, progress, error))
        return false;
    view_reset(view);
    return run_commands(view, lesson, step->first_command, step->end_command, error);
}

// `before` is the step that is shown, if this one only adds commands to it; else NULL.
static void show_step(View *view, size_t step, const LessonStep *before)
{
    const Lesson *lesson = workspace_lesson(view->workspace);
    LessonPlace *place = &view->lesson;
    if (!lesson || place->is_running)
        return;
    free(place->file);
    place->file = text_copy(lesson->file);
    place->lesson = lesson;
    place->step = MIN(step, lesson->step_count - 1);
    const LessonStep *shown = &lesson->steps[place->step];

    Error scene_error = {0}, text_error = {0};
    view->failure.kind = ERROR_NONE;
    place->is_running = true;
    bool is_set = before ? run_commands(view, lesson, before->end_command, shown->end_command, &scene_error)
                         : set_scene(view, lesson, shown, &scene_error);
    buffer_truncate(&place->text, 0);
    bool is_told =
        lesson_step_text(view->workspace, place->step, &place->text, view_progress(view), &text_error);
    place->is_running = false;
    // A lesson may come from anyone: it neither ends the program nor leaves a command for `enter` to run.
    view->has_quit = view->prompt.is_open = false;

    view->note[0] = '\0';
    view->place.has_moved = false;
    view->place.hides_answer |= shown->kind == LESSON_QUESTION;
    if (!is_set || !is_told)
        view_fail(view, is_set ? &text_error : &scene_error);
}

void view_go_to_step(View *view, size_t step)
{
    show_step(view, step, NULL);
}

void lesson_steps_go_on(View *view, size_t step)
{
    const LessonStep *before = lesson_steps_current(view),
                     *next = &workspace_lesson(view->workspace)->steps[step];
    bool builds_on = before && before < next && before->kind != LESSON_QUESTION &&
                     before->scenario == next->scenario && before->first_command == next->first_command;
    show_step(view, step, builds_on ? before : NULL);
}

void lesson_steps_follow(View *view)
{
    const Lesson *lesson = workspace_lesson(view->workspace);
    LessonPlace *place = &view->lesson;
    if (place->is_running || lesson == place->lesson)
        return;
    place->lesson = lesson;
    if (lesson)
        view_go_to_step(view, place->file && strcmp(place->file, lesson->file) == 0 ? place->step : 0);
}

// A clicker has no key for the menu.
static void open_next_lesson(View *view, const Lesson *ended)
{
    Course course = {0};
    Error error = {0};
    char *command = NULL;
    for (size_t i = course_read(&course, &error) ? course.count : 0; i-- > 1;)
        if (!command && strcmp(ended->file, course.entries[i - 1].lesson->file) == 0)
            command = text_format("open %s", course.entries[i].name);
    course_free(&course);
    if (!command)
        view_say(view, "the last step; m lists the lessons");
    else if (!view_command(view, command, &error))
        view_fail(view, &error);
    free(command);
}

void lesson_steps_turn(View *view, int direction)
{
    const Lesson *lesson = workspace_lesson(view->workspace);
    size_t step = view->lesson.step;
    if (!lesson)
        view_say(view, "this is no lesson; m lists them");
    else if (direction > 0 && step + 1 >= lesson->step_count)
        open_next_lesson(view, lesson);
    else
        view_go_to_step(view, direction > 0 ? step + 1 : direction < 0 && step > 0 ? step - 1 : step);
}
