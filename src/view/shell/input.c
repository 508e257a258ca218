// Keys, the mouse and the clock, turned into actions.
#include "base/alloc.h"
#include "view/shell/axis.h"
#include "view/shell/lines.h"
#include "view/shell/overlays.h"
#include "view/shell/slides.h"

enum { SHORTEST_FRAME_MS = 33, LONGEST_GAP_MS = 1500 };

static void turn_pane(View *view, int direction)
{
    size_t count = pane_count(), index = 0;
    while (pane_at(index) != view_pane(view))
        index++;
    for (size_t tried = 0; tried < count; tried++) {
        index = (index + (direction > 0 ? 1 : count - 1)) % count;
        if (pane_at(index)->applies(view))
            break;
    }
    view->pane = pane_at(index);
}

static void toggle_play(View *view)
{
    if (view->player.is_playing) {
        view->player.is_playing = false;
        view_say(view, "paused");
        return;
    }
    if (!view_pane(view)->play && !view_timeline(view)) {
        view_say(view, "nothing to play here");
        return;
    }
    Cycle start, end;
    view_extent(view, &start, &end);
    if (!view_pane(view)->play && view->place.cursor.cycle + 1 >= end && run_is_complete(view_run(view)))
        view_go_to_cycle(view, start);
    view->player = (Player){.is_playing = true, .speed = view->player.speed};
    view->place.is_veiled = true;
}

static void change_speed(View *view, int direction)
{
    int *speed = &view->player.speed;
    *speed = CLAMP(direction > 0 ? *speed * 2 : *speed / 2, 1, FASTEST_SPEED);
    if (!view->player.is_playing)
        view_say(view, "speed: %d a second", *speed);
}

static void toggle_pin(View *view)
{
    Error error;
    if (workspace_baseline(view->workspace)) {
        workspace_unpin(view->workspace);
        view_say(view, "baseline dropped");
    } else if (workspace_pin(view->workspace, &error)) {
        view_say(view, "pinned as the baseline");
    } else {
        view_fail(view, &error);
    }
}

static void toggle_model(View *view)
{

    Settings as_measured = {0};
    Error error = {0};
    Run *run = view_run(view);
    if (!run_has_stamps(run)) {
        view_say(view, "no measured warps: record --kernel takes them");
    } else if (run_is_stamped(run)) {
        workspace_unpin(view->workspace);
        lines_try_change(view, SETTING_SOURCE, setting_choice(SETTING_SOURCE, FROM_MODEL));
    } else {
        settings_parse(&as_measured, SETTING_KERNEL, run->overrides.kernel, NULL);
        workspace_unpin(view->workspace);
        if (!workspace_set_all(view->workspace, &as_measured, view_progress(view), &error))
            view_fail(view, &error);
    }
}

static void toggle_hiding(View *view)
{
    Place *place = &view->place;
    place->is_veiled = place->hides_answer = !(place->is_veiled || place->hides_answer);
}

static void next_theme(View *view)
{
    view->theme = (view->theme + 1) % THEME_COUNT;
    view_say(view, "theme: %s", theme_name(view->theme));
}

static void turn_details(View *view)
{
    static const char *const notes[DETAILS_COUNT] = {[DETAILS_AS_ROOM_ALLOWS] = "details as room allows",
                                                     [DETAILS_FIRST] = "details first",
                                                     [DETAILS_NONE] = "diagram only"};
    view->details = (view->details + 1) % DETAILS_COUNT;
    view_say(view, "%s", notes[view->details]);
}

static void toggle_machine_code(View *view)
{
    bool has_source = view_timeline(view) && source_table_applies(timeline_facts(view_timeline(view)));
    view->place.swaps_code ^= has_source;
    view_say(view, !has_source                ? "no CUDA source is at hand"
                   : !lines_show_source(view) ? "machine code"
                                              : "source");
}

static void toggle_mouse(View *view)
{
    view->is_mouse_off = !view->is_mouse_off;
    view_say(view, "mouse %s", view->is_mouse_off ? "off" : "on");
}

// clang-format off
// The actions that need no input open.
static bool act_on_program(View *view, Action action)
{
    switch (action) {
    case ACTION_QUIT:         view->has_quit = true; break;
    case ACTION_HELP:         page_open(view, PAGE_HELP); break;
    case ACTION_NEXT_THEME:   next_theme(view); break;
    case ACTION_TOGGLE_MOUSE: toggle_mouse(view); break;
    case ACTION_COMMAND:      prompt_open(view, ":", "", ""); break;
    default:                  return false;
    }
    return true;
}

static void act_on_run(View *view, Action action)
{
    switch (action) {
    case ACTION_PLAY:             toggle_play(view); break;
    case ACTION_SLOWER:           change_speed(view, -1); break;
    case ACTION_FASTER:           change_speed(view, 1); break;
    case ACTION_CHOOSE_STOPS:     choose_stops(view); break;
    case ACTION_SEARCH:           prompt_open(view, "/", "search ", ""); break;
    case ACTION_NOTES:            page_open(view, PAGE_NOTES); break;
    case ACTION_DETAILS:          turn_details(view); break;
    case ACTION_NEXT_COLOURING:   looks_turn_colour(view); break;
    case ACTION_NEXT_MIX:         looks_turn_mix(view); break;
    case ACTION_MACHINE_CODE:     toggle_machine_code(view); break;
    case ACTION_TYPICAL_STALL:
    case ACTION_SUPPOSE:          lines_act_at_cursor(view, action); break;
    case ACTION_NEXT_VIEW:        turn_pane(view, 1); break;
    case ACTION_PREVIOUS_VIEW:    turn_pane(view, -1); break;
    case ACTION_CHOOSE_SM:        choose_sm(view); break;
    case ACTION_CHOOSE_SCHEDULER: choose_scheduler(view); break;
    case ACTION_CHOOSE_KERNEL:    choose_kernel(view); break;
    case ACTION_KNOB_DOWN:        what_if_turn(view, view_knob(view), -1); break;
    case ACTION_KNOB_UP:          what_if_turn(view, view_knob(view), 1); break;
    case ACTION_WHAT_IF:          panel_open(view); break;
    case ACTION_TOGGLE_PIN:       toggle_pin(view); break;
    case ACTION_BESIDE_MODEL:     toggle_model(view); break;
    case ACTION_NEXT_STEP:        lesson_steps_turn(view, 1); break;
    case ACTION_PREVIOUS_STEP:    lesson_steps_turn(view, -1); break;
    case ACTION_RESUME_STEP:      lesson_steps_turn(view, 0); break;
    case ACTION_LESSONS:          choose_lesson(view); break;
    case ACTION_TOGGLE_HIDE:      toggle_hiding(view); break;
    case ACTION_SAVE:             prompt_save(view); break;
    default:                      navigate_act(view, action); break;
    }
}
// clang-format on

void view_act(View *view, Action action)
{
    if (act_on_program(view, action) || !view_run(view))
        return;
    if (!workspace_lesson(view->workspace) && (action == ACTION_NEXT_STEP || action == ACTION_PREVIOUS_STEP))
        action = action == ACTION_NEXT_STEP ? ACTION_NEXT_STOP : ACTION_PREVIOUS_STOP;
    view->place.is_steady |= view->place.is_placed;
    bool is_lesson_key = action == ACTION_NEXT_STEP || action == ACTION_PREVIOUS_STEP;
    view->place.has_moved |= slide_is_shown(view) && action != ACTION_LESSONS;
    const Pane *pane = view_pane(view);
    if (is_lesson_key || !pane->act || !pane->act(view, action))
        act_on_run(view, action);
    if ((action == ACTION_END || action == ACTION_FIT) && !view->player.is_playing &&
        !view->place.hides_answer)
        view->place.is_veiled = false;
    view_settle(view);
}

static void clear_messages(View *view)
{
    view->note[0] = '\0';
    if (view->lesson.is_running)
        return;
    view->failure.kind = ERROR_NONE;
    Notes concerns = {0};
    notes_of_concern(view, &concerns);
    view->concerns_seen = concerns.count;
    notes_free(&concerns);
}

static bool stops_playing(Action action)
{
    return action == ACTION_BACK || action == ACTION_FORWARD || action == ACTION_ESCAPE ||
           action == ACTION_ENTER;
}

static bool overlay_key(View *view, Key key)
{
    if (view->prompt.is_open)
        prompt_key(view, key);
    else if (view->overlay == OVERLAY_MENU)
        menu_key(view, key);
    else if (view->overlay == OVERLAY_PAGE)
        page_key(view, key);
    else
        return view->overlay == OVERLAY_WHAT_IF && panel_key(view, key);
    return true;
}

void view_key(View *view, Key key)
{
    clear_messages(view);
    Action action;
    if (key == 'q' && !view->prompt.is_open) {
        view->has_quit = true;
    } else if (overlay_key(view, key)) {
        view_settle(view);
    } else if (action_for_key(key, &action)) {
        bool only_pauses = view->player.is_playing && action == ACTION_ESCAPE;
        view->player.is_playing &= !stops_playing(action);
        if (!only_pauses)
            view_act(view, action);
    }
}

static void click(View *view, int x, int y)
{
    if (view->overlay == OVERLAY_MENU) {
        menu_click(view, x, y);
        return;
    }
    if (view->overlay == OVERLAY_PAGE) {
        view->overlay = OVERLAY_NONE;
        return;
    }
    if (view->overlay == OVERLAY_WHAT_IF && panel_click(view, x, y))
        return;
    for (size_t i = 0; i < pane_count(); i++)
        if (rect_contains(view->tabs[i], x, y))
            view->pane = pane_at(i);
    const Pane *pane = view_pane(view);
    if (pane->click && pane->applies(view) && rect_contains(view->pane_rect, x, y))
        pane->click(view, view->pane_rect, x, y);
}

void view_mouse(View *view, MouseEvent event, int x, int y)
{
    if (view->prompt.is_open || !view_run(view))
        return;
    clear_messages(view);
    bool is_down = event == MOUSE_WHEEL_DOWN;
    if (event == MOUSE_CLICK)
        click(view, x, y);
    else if (view->overlay != OVERLAY_NONE)
        overlay_key(view, is_down ? VIEW_KEY_DOWN : VIEW_KEY_UP);
    else if (view_pane(view)->is_on_axis && x > axis_label_width(view, view->pane_rect.width))
        view_act(view, is_down ? ACTION_COLUMN_FORWARD : ACTION_COLUMN_BACK);
    else
        view_act(view, is_down ? ACTION_DOWN : ACTION_UP);
    view_settle(view);
}

int view_next_tick_ms(const View *view)
{
    const Player *player = &view->player;
    if (!player->is_playing || view->prompt.is_open || view->overlay == OVERLAY_MENU ||
        view->overlay == OVERLAY_PAGE)
        return -1;
    return MAX(SHORTEST_FRAME_MS, (1000 - player->owed_milli + player->speed - 1) / player->speed);
}

void view_tick(View *view, int elapsed_ms)
{
    Player *player = &view->player;
    int frame_ms = view_next_tick_ms(view);
    if (frame_ms < 0)
        return;
    player->owed_milli += player->speed * (elapsed_ms > LONGEST_GAP_MS ? frame_ms : MAX(elapsed_ms, 0));
    int columns = player->owed_milli / 1000;
    player->owed_milli %= 1000;
    const Pane *pane = view_pane(view);
    if (columns && pane->play)
        pane->play(view, columns);
    else if (columns && view_timeline(view))
        navigate_play(view, columns);
    else if (columns)
        player->is_playing = false;
}
