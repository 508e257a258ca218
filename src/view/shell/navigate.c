// Moving the cursor through a run of warps: steps, stops, causes, search and play.
#include "analysis/loops.h"
#include "base/alloc.h"
#include "view/shell/axis.h"

#include <string.h>

enum { FIRST_REACH_CYCLES = 4096 };

static Cycle cycle_after(Cycle cycle, uint64_t cycles)
{
    return cycles < CYCLE_NONE - 1 - cycle ? cycle + cycles : CYCLE_NONE - 1;
}

void view_extent(const View *view, Cycle *start, Cycle *end)
{
    Timeline *timeline = view_timeline(view), *baseline = view_baseline_timeline(view);
    *start = timeline ? timeline_start(timeline) : 0;
    uint64_t length = timeline ? timeline_end(timeline) - *start : 0;
    if (baseline)
        length = MAX(length, timeline_end(baseline) - timeline_start(baseline));
    *end = MAX(cycle_after(*start, length), *start + 1);
}

bool view_reach(View *view, Cycle cycle)
{
    Run *run = view_run(view);
    Error error = {0};
    if (view_timeline(view) && !run_reach(run, cycle, view_progress(view), &error)) {
        view_fail(view, &error);
        return false;
    }
    view_follow_run(view);
    return true;
}

// The scheduler itself if it ever held a warp, else the first that did.
static uint32_t used_scheduler(const Timeline *timeline, uint32_t wanted)
{
    uint32_t count = timeline_facts(timeline)->schedulers;
    if (wanted < count && timeline_slots_used(timeline, wanted))
        return wanted;
    for (uint32_t scheduler = 0; scheduler < count; scheduler++)
        if (timeline_slots_used(timeline, scheduler))
            return scheduler;
    return 0;
}

void view_move_cursor(View *view, Cursor cursor)
{
    Timeline *timeline = view_timeline(view);
    if (!timeline)
        return;
    Cycle start, end;
    view_extent(view, &start, &end);
    cursor.cycle = CLAMP(cursor.cycle, start, end - 1);
    cursor.slot.scheduler = used_scheduler(timeline, cursor.slot.scheduler);
    cursor.slot.slot =
        MIN(cursor.slot.slot, MAX(timeline_slots_used(timeline, cursor.slot.scheduler), 1) - 1);
    Cursor *old = &view->place.cursor;
    view->place.has_moved |= memcmp(old, &cursor, sizeof cursor) != 0;
    *old = cursor;
    // Scrolling must not depend on which of the steps were drawn.
    if (view->overlay != OVERLAY_WHAT_IF)
        view->place.axis.first = axis_usual_columns(view).first;
}

void view_go_to_cycle(View *view, Cycle cycle)
{
    if (view_reach(view, cycle))
        view_move_cursor(view, (Cursor){cycle, view->place.cursor.slot});
}

static void step(View *view, uint64_t cycles, int direction)
{
    Cycle from = view->place.cursor.cycle;
    view_go_to_cycle(view, direction > 0 ? cycle_after(from, cycles) : from - MIN(from, cycles));
    if (view->place.cursor.cycle == from && !view->note[0])
        view_say(view, direction > 0 ? "end of the run" : "start of the run");
}

// Down from a scheduler's last slot is the next scheduler's first.
static void step_slot(View *view, Timeline *timeline, int direction)
{
    Cursor cursor = view->place.cursor;
    int64_t slot = (int64_t)cursor.slot.slot + direction, scheduler = cursor.slot.scheduler;
    while (slot < 0 || slot >= timeline_slots_used(timeline, (uint32_t)scheduler)) {
        scheduler += direction;
        if (scheduler < 0 || scheduler >= timeline_facts(timeline)->schedulers)
            return;
        slot = direction > 0 ? 0 : (int64_t)timeline_slots_used(timeline, (uint32_t)scheduler) - 1;
    }
    cursor.slot = (SlotId){(uint32_t)scheduler, (uint32_t)slot};
    view_move_cursor(view, cursor);
}

// Simulates further for as long as no stop is found before `to`.
static FindResult find_forward(View *view, const StopRule *rule, Cycle from, Cycle to, Stop *stop)
{
    Timeline *timeline = view_timeline(view);
    for (uint64_t stride = FIRST_REACH_CYCLES;; stride *= 2) {
        Cycle known = timeline_end(timeline);
        FindResult result =
            timeline_find(timeline, rule, from, to, DIRECTION_FORWARD, stop, view_progress(view));
        if (result != FIND_NONE || timeline_is_complete(timeline) || known >= to)
            return result;
        if (!view_reach(view, MIN(to, cycle_after(known, stride))))
            return FIND_CANCELLED;
        if (timeline_end(timeline) == known && !timeline_is_complete(timeline))
            return FIND_NONE;
    }
}

static FindResult find(View *view, const StopRule *rule, int direction, Stop *stop)
{
    Cycle here = view->place.cursor.cycle;
    if (direction > 0)
        return find_forward(view, rule, here + 1, CYCLE_NONE, stop);
    return timeline_find(view_timeline(view), rule, 0, here, DIRECTION_BACKWARD, stop, view_progress(view));
}

static void arrive(View *view, const Stop *stop)
{
    SlotId slot = stop->slot, present = view->place.cursor.slot;
    if (stop->kind == STOP_BUBBLE || stop->kind == STOP_DEADLOCK) {
        // A bubble is no one warp's: stay on this one if it is among those that wait.
        Timeline *timeline = view_timeline(view);
        slot.slot = present.slot;
        for (uint32_t next = 0; timeline_cell(timeline, slot, stop->cycle).state == STATE_UNUSED &&
                                next < timeline_slots_used(timeline, slot.scheduler);)
            slot.slot = next++;
    }
    view_move_cursor(view, (Cursor){stop->cycle, slot});
    Buffer why = {0};
    stop_describe(stop, timeline_facts(view_timeline(view)), &why);
    view_pause(view, buffer_text(&why));
    buffer_free(&why);
}

// Bubbles are those of the cursor's scheduler: with four of them, another's would come every few cycles.
static StopRule at_cursor(const View *view, StopRule rule)
{
    if (rule.kind == STOP_BUBBLE)
        rule.scheduler = view->place.cursor.slot.scheduler;
    return rule;
}

static void go_to_stop(View *view, StopRule rule, int direction)
{
    Stop stop;
    StopRule near = at_cursor(view, rule);
    FindResult result = find(view, &near, direction, &stop);
    if (result == FIND_NONE && near.scheduler != rule.scheduler)
        result = find(view, &rule, direction, &stop);
    if (result == FIND_FOUND) {
        arrive(view, &stop);
    } else if (result == FIND_CANCELLED) {
        view_say(view, "cancelled");
    } else {
        const char *what = rule.kind == STOP_BUBBLE   ? "bubble"
                           : rule.kind == STOP_STALL  ? "stall"
                           : rule.kind == STOP_CHANGE ? "change"
                           : view->place.is_searching ? "match"
                                                      : "stop";
        view_say(view, "no %s %s%s", direction > 0 ? "later" : "earlier", what,
                 view_run(view)->is_preview ? " yet" : "");
    }
}

static void go_to_change(View *view, int direction)
{
    StopRule rule = stop_rule(STOP_CHANGE);
    rule.slot = view->place.cursor.slot;
    go_to_stop(view, rule, direction);
}

static void go_to_cause(View *view, Timeline *timeline)
{
    Place *place = &view->place;
    Cursor cause;
    WarpCell cell = timeline_cell(timeline, place->cursor.slot, place->cursor.cycle);
    if (!timeline_cause(timeline, place->cursor.slot, place->cursor.cycle, &cause.slot, &cause.cycle)) {
        view_say(view, state_is_stalled(cell.state) ? "the cause is not in this run" : "this is no stall");
        return;
    }
    if (place->return_count == VIEW_MAX_RETURNS)
        memmove(place->returns, place->returns + 1, --place->return_count * sizeof *place->returns);
    place->returns[place->return_count++] = place->cursor;
    view_move_cursor(view, cause);
    view_say(view, "the cause; esc goes back");
}

static void come_back(View *view)
{
    Place *place = &view->place;
    if (place->return_count) {
        view_move_cursor(view, place->returns[--place->return_count]);
    } else if (place->is_searching) {
        place->is_searching = false;
        view_say(view, "search ended");
    } else if (!workspace_leave(view->workspace) && !place->hides_answer) {
        place->is_veiled = false;
    }
}

bool navigate_search(View *view, const char *text, Error *error)
{
    Place *place = &view->place;
    if (!view_timeline(view))
        return error_set(error, "there are no warps to search here");
    if (!stop_rule_parse(text, &place->search))
        return error_set(error, "search for an instruction, a reason or a warp, such as LDG, barrier or W3");
    Stop stop;
    FindResult result = find(view, &place->search, 1, &stop);
    if (result == FIND_NONE)
        result = find_forward(view, &place->search, 0, place->cursor.cycle + 1, &stop);
    place->is_searching = result == FIND_FOUND;
    if (result == FIND_FOUND)
        arrive(view, &stop);
    else if (result == FIND_NONE)
        view_say(view, "not found%s: %s", view_run(view)->is_preview ? " yet" : "", text);
    else
        view_say(view, "cancelled");
    return true;
}

void navigate_play(View *view, int columns)
{
    Place *place = &view->place;
    uint64_t cycles = axis_usual_columns(view).cycles;
    Cycle target = place->cursor.cycle;
    for (int i = 0; i < columns; i++)
        target = cycle_after(target, cycles);
    StopRule rule = at_cursor(view, place->stops);
    Stop stop;
    FindResult result = find_forward(view, &rule, place->cursor.cycle + 1, target + 1, &stop);
    if (result == FIND_FOUND) {
        arrive(view, &stop);
        return;
    }
    if (result == FIND_NONE)
        view_go_to_cycle(view, target);
    if (place->cursor.cycle < target) {
        place->is_veiled &= result == FIND_CANCELLED;
        view_pause(view, result == FIND_NONE ? "end of the run" : "cancelled");
    }
}

bool navigate_to_pass(View *view)
{
    LoopPass pass;
    if (!loops_typical_pass(view_timeline(view), &pass, view_progress(view)))
        return false;
    axis_show(view, pass.start, pass.end + 1);
    view_move_cursor(view, (Cursor){pass.start, pass.slot});
    view_say(view, pass.is_of_loop ? "a pass of the hot loop" : "one warp's life");
    return true;
}

static void zoom_to_loop(View *view)
{
    if (!navigate_to_pass(view))
        view_say(view, "nothing repeats here");
}

bool navigate_act(View *view, Action action)
{
    Timeline *timeline = view_timeline(view);
    if (!timeline || !view_reach(view, view->place.cursor.cycle))
        return false;
    Place *place = &view->place;
    AxisColumns columns = axis_usual_columns(view);
    StopRule stops = place->is_searching ? place->search : place->stops;
    // clang-format off
    switch (action) {
    case ACTION_BACK:            step(view, 1, -1); break;
    case ACTION_FORWARD:         step(view, 1, 1); break;
    case ACTION_COLUMN_BACK:     step(view, columns.cycles, -1); break;
    case ACTION_COLUMN_FORWARD:  step(view, columns.cycles, 1); break;
    case ACTION_PAGE_BACK:       step(view, columns.end - columns.first, -1); break;
    case ACTION_PAGE_FORWARD:    step(view, columns.end - columns.first, 1); break;
    case ACTION_UP:              step_slot(view, timeline, -1); break;
    case ACTION_DOWN:            step_slot(view, timeline, 1); break;
    case ACTION_START:           view_go_to_cycle(view, 0); break;
    case ACTION_END:             view_go_to_cycle(view, CYCLE_NONE - 1); break;
    case ACTION_NEXT_STOP:       go_to_stop(view, stops, 1); break;
    case ACTION_PREVIOUS_STOP:   go_to_stop(view, stops, -1); break;
    case ACTION_NEXT_STALL:      go_to_stop(view, stop_rule(STOP_STALL), 1); break;
    case ACTION_PREVIOUS_STALL:  go_to_stop(view, stop_rule(STOP_STALL), -1); break;
    case ACTION_NEXT_CHANGE:     go_to_change(view, 1); break;
    case ACTION_PREVIOUS_CHANGE: go_to_change(view, -1); break;
    case ACTION_ENTER:           go_to_cause(view, timeline); break;
    case ACTION_ESCAPE:          come_back(view); break;
    case ACTION_ZOOM_IN:         axis_zoom(view, 1); break;
    case ACTION_ZOOM_OUT:        axis_zoom(view, -1); break;
    case ACTION_ZOOM_LOOP:       zoom_to_loop(view); break;
    case ACTION_FIT:             place->axis.is_fit = true; break;
    default:                     return false;
    }
    // clang-format on
    return true;
}
