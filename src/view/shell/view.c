// The View's life, and how it keeps up with the workspace.
#include "base/alloc.h"
#include "base/text.h"
#include "program/program.h"
#include "view/shell/overlays.h"

#include <stdlib.h>
#include <string.h>

enum { STEADY_INSTRUCTIONS = 200000 }; // after so many, a run that goes on has shown its loop
enum { START_SPEED = 4, LARGEST_SIDE = 10000, LARGEST_PLAIN_START = 100000, LONGEST_OPENING_WAIT = 2000 };

static bool relay_tick(void *context, const char *doing, double fraction)
{
    View *view = context;
    view->search = (Work){doing, fraction};
    bool goes_on = progress_tick(view->progress, doing, fraction);
    view->search.doing = NULL;
    return goes_on;
}

View *view_new(Workspace *workspace, int width, int height)
{
    View *view = alloc_new(1, sizeof *view);
    view->workspace = workspace;
    view->relay = (Progress){relay_tick, view};
    view->player.speed = START_SPEED;
    for (size_t i = 0; i < pane_count(); i++)
        view->pane_states[i] = alloc_new(1, pane_at(i)->state_size + 1);
    view_resize(view, width, height);
    view_reset(view);
    return view;
}

void view_free(View *view)
{
    if (!view)
        return;
    for (size_t i = 0; i < pane_count(); i++)
        free(view->pane_states[i]);
    menu_clear(&view->menu);
    canvas_free(&view->last_frame);
    buffer_free(&view->lesson.text);
    free(view->lesson.file);
    free(view);
}

void view_resize(View *view, int width, int height)
{
    view->width = CLAMP(width, 0, LARGEST_SIDE);
    view->height = CLAMP(height, 0, LARGEST_SIDE);
}

static Place fresh_place(void)
{
    return (Place){.stops = stop_rule(STOP_BUBBLE)};
}

void view_reset(View *view)
{
    for (size_t i = 0; i < pane_count(); i++)
        memset(view->pane_states[i], 0, pane_at(i)->state_size);
    view->place = fresh_place();
    view->pane = NULL;
    view->overlay = OVERLAY_NONE;
    view->settings_list = (ListCursor){0};
    view->player.is_playing = false;
    view->is_inside = false;
    view->has_applied_stops = false;
    view->concerns_seen = 0;
}

// The first slot, from the top of the diagram, that holds a warp when the run starts.
static SlotId first_occupied_slot(Timeline *timeline)
{
    for (uint32_t scheduler = 0; scheduler < timeline_facts(timeline)->schedulers; scheduler++)
        for (SlotId slot = {scheduler, 0}; slot.slot < timeline_slots_used(timeline, scheduler); slot.slot++)
            if (timeline_cell(timeline, slot, timeline_start(timeline)).state != STATE_UNUSED)
                return slot;
    return (SlotId){0, 0};
}

// A compiled kernel first waits hundreds of cycles for its code, so it opens at its first issue. False while
// that is not known yet.
static bool find_opening_cell(const Run *run, Cursor *cursor)
{
    *cursor = (Cursor){timeline_start(run->timeline), first_occupied_slot(run->timeline)};
    if (run->kind != RUN_MODEL || run->program->kind != PROGRAM_SASS)
        return true;
    StopRule rule = stop_rule(STOP_INSTRUCTION);
    rule.instruction = 0;
    Stop stop;
    Cycle limit = cursor->cycle + LONGEST_OPENING_WAIT;
    if (timeline_find(run->timeline, &rule, 0, limit, DIRECTION_FORWARD, &stop, NULL) != FIND_FOUND)
        return run_is_complete(run) || timeline_end(run->timeline) >= limit;
    *cursor = (Cursor){stop.cycle, stop.slot};
    return true;
}

// A compiled kernel's prologue says little of it. A lesson chooses its own place.
static void go_on_to_steady_state(View *view)
{
    const Run *run = view_run(view);
    Place *place = &view->place;
    if (place->is_steady || !place->is_placed ||
        (!run_is_complete(run) && timeline_facts(run->timeline)->counts.instructions < STEADY_INSTRUCTIONS))
        return;
    place->is_steady = true;
    if (run->kind == RUN_MODEL && run->program->kind == PROGRAM_SASS && !workspace_lesson(view->workspace) &&
        !place->has_moved && !place->axis.is_fit && !place->axis.zoom)
        navigate_to_pass(view);
}

void view_follow_run(View *view)
{
    Timeline *timeline = view_timeline(view);
    Place *place = &view->place;
    if (!timeline || timeline_end(timeline) <= timeline_start(timeline))
        return;
    if (!place->is_placed) {
        place->is_placed = find_opening_cell(view_run(view), &place->cursor);
        place->axis.first = place->axis.zoom ? 0 : place->cursor.cycle;
        // Probes are hundreds of cycles apart, so a close-up would open on next to nothing.
        place->axis.is_fit |= !provenance_sees_every_issue(timeline_facts(timeline)->provenance);
    }
    bool has_moved = place->has_moved;
    go_on_to_steady_state(view);
    // A rerun keeps the cursor's place until it is known to be past the end.
    if (run_is_complete(view_run(view)) || place->cursor.cycle < timeline_start(timeline))
        view_move_cursor(view, place->cursor);
    place->has_moved = has_moved;
}

static void follow_entering(View *view)
{
    bool is_inside = workspace_parent(view->workspace) != NULL;
    if (is_inside == view->is_inside)
        return;
    view->is_inside = is_inside;
    view->pane = NULL;
    view->player.is_playing = false;
    view->concerns_seen = is_inside ? 0 : SIZE_MAX;
    if (is_inside)
        view->outer_place = view->place;
    view->place = is_inside ? fresh_place() : view->outer_place;
}

static void apply_first_stops(View *view)
{
    if (view->has_applied_stops || !*view->first_stops)
        return;
    view->has_applied_stops = true;
    view_obey(view, "stops %s", view->first_stops);
}

void view_settle(View *view)
{
    if (!view_run(view))
        return;
    lesson_steps_follow(view);
    apply_first_stops(view);
    follow_entering(view);
    if (view->overlay == OVERLAY_WHAT_IF && !run_is_modelled(view_run(view)))
        view->overlay = OVERLAY_NONE;
    for (size_t i = 0; i < pane_count(); i++)
        if (pane_at(i)->settle)
            pane_at(i)->settle(view, pane_at(i) == view_pane(view));
    view_follow_run(view);
}

void view_finish(View *view)
{
    view_settle(view);
    while (workspace_has_work(view->workspace)) {
        Error error = {0};
        if (!workspace_work(view->workspace, NULL, &error)) {
            view_fail(view, &error);
            return;
        }
        view_settle(view);
    }
}

void view_set_progress(View *view, Progress *progress)
{
    view->progress = progress;
}

Progress *view_progress(const View *view)
{
    return view->progress ? (Progress *)&view->relay : NULL;
}

void view_show_work(View *view, const char *doing, double fraction)
{
    view->work = (Work){doing, fraction};
}

Timeline *view_timeline(const View *view)
{
    return run_has_warps(view_run(view)) ? view_run(view)->timeline : NULL;
}

Timeline *view_baseline_timeline(const View *view)
{
    const Run *baseline = workspace_baseline(view->workspace);
    return run_has_warps(baseline) ? baseline->timeline : NULL;
}

Workspace *view_workspace(const View *view)
{
    return view->workspace;
}

void *pane_state(const View *view, const Pane *pane)
{
    size_t index = 0;
    while (pane_at(index) != pane)
        index++;
    return view->pane_states[index];
}

const Pane *view_pane(const View *view)
{
    if (!view_run(view))
        return pane_at(0);
    if (view->pane && view->pane->applies(view))
        return view->pane;
    for (size_t i = 0; i < pane_count(); i++)
        if (pane_at(i)->applies(view))
            return pane_at(i);
    return pane_at(0);
}

Run *view_run(const View *view)
{
    return workspace_run(view->workspace);
}

Cursor view_cursor(const View *view)
{
    return view->place.cursor;
}

Cycle view_cycle_number(const View *view, Cycle cycle)
{
    Timeline *timeline = view_timeline(view);
    Cycle start = timeline ? timeline_start(timeline) : 0;
    return start > LARGEST_PLAIN_START && cycle >= start ? cycle - start : cycle;
}

ShortText view_cycle_label(const View *view, Cycle cycle)
{
    ShortText label;
    text_print(label.text, sizeof label.text, "%llu", (unsigned long long)view_cycle_number(view, cycle));
    return label;
}

bool view_hides_future(const View *view)
{
    return view->place.is_veiled;
}

bool view_hides_answer(const View *view)
{
    return view->place.hides_answer;
}

bool view_is_opening(const View *view)
{
    return !view_run(view) || (view_timeline(view) && !view->place.is_placed);
}

bool view_has_quit(const View *view)
{
    return view->has_quit;
}

bool view_wants_mouse(const View *view)
{
    return !view->is_mouse_off;
}

void view_say(View *view, const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    text_assign(view->note, sizeof view->note, buffer_text(&text));
    buffer_free(&text);
}

void view_pause(View *view, const char *why)
{
    view->player.is_playing = false;
    view_say(view, "paused: %s", why);
}

void view_fail(View *view, const Error *error)
{
    view->player.is_playing = false;
    if (error->kind == ERROR_CANCELLED)
        view_say(view, "cancelled");
    else
        view->failure = *error;
}

const Error *view_failure(const View *view)
{
    return view->failure.kind == ERROR_NONE ? NULL : &view->failure;
}
