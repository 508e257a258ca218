#include "view/shell/commands.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "report/lesson.h"
#include "report/run.h"
#include "view/paper/figure.h"
#include "view/shell/axis.h"
#include "view/shell/overlays.h"
#include "view/shell/state.h"
#include "workspace/sweep.h"

#include <stdlib.h>
#include <string.h>

const char *command_split_word(const char *text, char *word, size_t size)
{
    size_t length = strcspn(text, " \t=");
    text_print(word, size, "%.*s", (int)length, text);
    text += length + strspn(text + length, " \t");
    return *text == '=' ? text + 1 + strspn(text + 1, " \t") : text;
}

bool command_read_count(const char *text, uint64_t most, uint64_t *count, Error *error)
{
    if (!number_unsigned(text, NUMBER_POINT, count, error))
        return false;
    return (*count >= 1 && *count <= most) ||
           error_set(error, "%s is not between 1 and %llu", text, (unsigned long long)most);
}

static bool need_warps(View *view, Error *error)
{
    if (!view_timeline(view))
        return error_set(error, "this command needs a diagram of warps");
    return view_reach(view, view->place.cursor.cycle) || error_cancelled(error);
}

static bool command_goto(View *view, const char *argument, Error *error)
{
    uint64_t cycle;
    int sign = *argument == '+' ? 1 : *argument == '-' ? -1 : 0;
    if (!need_warps(view, error) || !number_unsigned(argument + (sign != 0), NUMBER_POINT, &cycle, error))
        return false;
    Cycle here = view->place.cursor.cycle, start = timeline_start(view_timeline(view));
    if (sign < 0) {
        cycle = here - MIN(here, cycle);
    } else {
        // Both the number on the screen and the trace's own are understood.
        Cycle base = sign > 0 ? here : cycle < start ? start - view_cycle_number(view, start) : 0;
        cycle = base + MIN(cycle, CYCLE_NONE - 1 - base);
    }
    view_go_to_cycle(view, cycle);
    if (view->place.cursor.cycle != cycle && !view->note[0])
        view_say(view, view->place.cursor.cycle < cycle ? "end of the run" : "start of the run");
    return true;
}

static bool command_slot(View *view, const char *argument, Error *error)
{
    uint64_t number;
    if (!need_warps(view, error) || !number_unsigned(argument, NUMBER_POINT, &number, error))
        return false;
    Timeline *timeline = view_timeline(view);
    Cursor cursor = view->place.cursor;
    for (cursor.slot.slot = 0; cursor.slot.slot < timeline_slots_used(timeline, cursor.slot.scheduler);
         cursor.slot.slot++) {
        if (facts_slot_number(timeline_facts(timeline), cursor.slot.slot) == number) {
            view_move_cursor(view, cursor);
            return true;
        }
    }
    return error_set(error, "no warp ever is in slot %s of this scheduler", argument);
}

static bool command_scheduler(View *view, const char *argument, Error *error)
{
    uint64_t number;
    if (!need_warps(view, error) || !number_unsigned(argument, NUMBER_POINT, &number, error))
        return false;
    Timeline *timeline = view_timeline(view);
    const RunFacts *facts = timeline_facts(timeline);
    for (uint32_t scheduler = 0; scheduler < facts->schedulers; scheduler++) {
        if (facts_scheduler_number(facts, scheduler) == number && timeline_slots_used(timeline, scheduler)) {
            view_move_cursor(view, (Cursor){view->place.cursor.cycle, {scheduler, 0}});
            return true;
        }
    }
    return error_set(error, "no warp ever is on scheduler %s", argument);
}

static bool command_zoom(View *view, const char *argument, Error *error)
{
    uint64_t zoom = 0;
    if (text_same(argument, "in") || text_same(argument, "out") || text_same(argument, "fit")) {
        view_act(view, text_same(argument, "fit")  ? ACTION_FIT
                       : text_same(argument, "in") ? ACTION_ZOOM_IN
                                                   : ACTION_ZOOM_OUT);
        return true;
    }
    if (text_same(argument, "loop"))
        return need_warps(view, error) &&
               (navigate_to_pass(view) || error_set(error, "nothing repeats in this run"));
    bool is_close = text_same_name(argument, "close-up") || text_same(argument, "close");
    if (!is_close && !command_read_count(argument, INT64_MAX, &zoom, NULL))
        return error_set(error, "zoom takes cycles a column, close-up, fit, loop, in or out");
    if (!need_warps(view, error))
        return false;
    axis_set_zoom(view, zoom);
    return true;
}

static bool command_view(View *view, const char *argument, Error *error)
{
    Suggestion suggestion = {.typed = argument};
    for (size_t i = 0; i < pane_count(); i++) {
        const Pane *pane = pane_at(i);
        suggestion_offer(&suggestion, pane->name);
        if (!text_same(pane->name, argument))
            continue;
        if (!pane->applies(view))
            return error_set(error, "this input has no %s view", pane->title);
        view->pane = pane;
        return true;
    }
    error_set(error, "there is no view called '%s'", argument);
    return suggestion_explain(&suggestion, error);
}

static bool command_stops(View *view, const char *argument, Error *error)
{
    Place *place = &view->place;
    StopRule rule = stop_rule(STOP_DEADLOCK);
    if (!text_same(argument, "none") && !stop_rule_parse(argument, &rule))
        return error_set(error,
                         "stops takes bubble [CYCLES], stall, a reason, a warp, an instruction or none");
    place->stops = rule;
    place->is_searching = false;
    Buffer text = {0};
    stop_rule_describe(&rule, &text);
    view_say(view, "stops: %s", buffer_text(&text));
    buffer_free(&text);
    return true;
}

static bool command_speed(View *view, const char *argument, Error *error)
{
    uint64_t speed;
    if (!command_read_count(argument, FASTEST_SPEED, &speed, error))
        return false;
    view->player.speed = (int)speed;
    return true;
}

static bool command_set(View *view, const char *argument, Error *error)
{
    char name[2 * SETTING_NAME_MAX];
    const char *value = command_split_word(argument, name, sizeof name);
    if (!*value)
        return error_set(error, "set takes a name and a value, such as: set warps 13");
    size_t length = strlen(value);
    bool is_quoted = length >= 2 && (*value == '\'' || *value == '"') && value[length - 1] == *value;
    char *bare = is_quoted ? text_copy_n(value + 1, length - 2) : text_copy(value);
    bool is_set = what_if_set(view, name, bare, error);
    free(bare);
    return is_set;
}

static bool command_unset(View *view, const char *argument, Error *error)
{
    return what_if_set(view, argument, NULL, error);
}

bool command_names_setting(const View *view, const char *name)
{
    return setting_find(name) != SETTING_COUNT ||
           settings_find_macro(&workspace_run(view->workspace)->settings, name) ||
           settings_find_let(&workspace_run(view->workspace)->settings, name);
}

static bool command_knob(View *view, const char *argument, Error *error)
{
    if (!command_names_setting(view, argument)) {
        Suggestion suggestion = {.best =
                                     settings_suggest(&workspace_run(view->workspace)->settings, argument)};
        error_set(error, "there is no setting called '%s'", argument);
        return suggestion_explain(&suggestion, error);
    }
    SettingId id = setting_find(argument);
    text_assign(view->place.knob, sizeof view->place.knob,
                id == SETTING_COUNT ? argument : setting_info(id)->name);
    return true;
}

static bool command_sweep(View *view, const char *argument, Error *error)
{
    if (!workspace_start_sweep(view->workspace, *argument ? argument : view_knob(view), error))
        return false;
    text_assign(view->place.knob, sizeof view->place.knob, workspace_sweep(view->workspace)->name);
    view->pane = &sweep_pane;
    return true;
}

static bool command_by(View *view, const char *argument, Error *error)
{
    if (!workspace_sweep(view->workspace) && !command_sweep(view, "", error))
        return false;
    if (!text_same(argument, "time") && !lesson_has_figure(view_run(view), argument, error))
        return false;
    workspace_rank_sweep(view->workspace, argument, run_report_json);
    view->pane = &sweep_pane;
    return true;
}

static bool command_pin(View *view, const char *argument, Error *error)
{
    if (*argument)
        return error_set(error, "pin takes no argument: pin this run, then open another");
    return workspace_pin(view->workspace, error);
}

static bool command_unpin(View *view, const char *argument, Error *error)
{
    if (*argument)
        return error_set(error, "unpin takes no argument");
    workspace_unpin(view->workspace);
    return true;
}

static bool command_hide(View *view, const char *argument, Error *error)
{
    if (*argument && !text_same(argument, "figures"))
        return error_set(error, "hide takes 'figures', or nothing to hide the rest of the diagram too");
    view->place.hides_answer = true;
    view->place.is_veiled = !*argument;
    return true;
}

static bool command_reveal(View *view, const char *argument, Error *error)
{
    if (*argument)
        return error_set(error, "reveal takes no argument");
    view->place.hides_answer = view->place.is_veiled = false;
    return true;
}

static bool command_open(View *view, const char *argument, Error *error)
{
    if (view->lesson.is_running && !workspace_has_scenario(view->workspace, argument))
        return error_set(error, "this lesson has no scenario called '%s'", argument);
    if (!workspace_open(view->workspace, argument, view_progress(view), error))
        return false;
    view_reset(view);
    return true;
}

static bool command_step(View *view, const char *argument, Error *error)
{
    const Lesson *lesson = workspace_lesson(view->workspace);
    uint64_t step;
    if (!lesson)
        return error_set(error, "this is no lesson");
    if (!command_read_count(argument, lesson->step_count, &step, error))
        return false;
    view_go_to_step(view, step - 1);
    return true;
}

static void ask_to_replace(View *view, const char *path, const char *argument)
{
    char *command = text_format("save --force %s", argument);
    menu_open(view, "That file exists");
    menu_add(&view->menu, "keep it", "nothing is saved", "");
    menu_add(&view->menu, "replace it", path, command);
    free(command);
}

static bool command_save(View *view, const char *argument, Error *error)
{
    // A lesson may come from anyone, and must not write files.
    if (view->lesson.is_running)
        return error_set(error, "a lesson cannot save files");
    FigureOptions options = {0};
    bool may_replace = false;
    const char *path = argument;
    for (char word[16]; *path == '-';) {
        path = command_split_word(path, word, sizeof word);
        bool *flag = text_same(word, "--mono")    ? &options.mono
                     : text_same(word, "--blank") ? &options.blank
                     : text_same(word, "--force") ? &may_replace
                                                  : NULL;
        if (!flag)
            return error_set(error, "save takes --mono, --blank and --force, then a file name");
        *flag = true;
    }
    if (!workspace_check_output(view->workspace, path, error) || !figure_check_path(path, error))
        return false;
    if (!may_replace && workspace_host(view->workspace)->look(path).kind == FILE_PLAIN) {
        ask_to_replace(view, path, argument);
        return true;
    }
    if (!figure_save(view, path, &options, view_progress(view), error))
        return false;
    view_say(view, "saved %s", path);
    return true;
}

static bool command_theme(View *view, const char *argument, Error *error)
{
    if (theme_parse(argument, &view->theme))
        return true;
    error_set(error, "there is no theme called '%s'; the themes are", argument);
    for (Theme theme = 0; theme < THEME_COUNT; theme++)
        error_append(error, "%s %s", theme ? "," : "", theme_name(theme));
    return false;
}

static bool command_keys(View *view, const char *argument, Error *error)
{
    while (*argument) {
        ShortText name = key_take_name(&argument);
        Key key;
        if (!key_parse(name.text, &key))
            return error_set(error, "there is no key called '%s'", name.text);
        view_key(view, key);
    }
    return true;
}

static const ViewCommand commands[] = {
    {"goto", "CYCLE", "go to a cycle, or +N or -N from here", command_goto},
    {"slot", "N", "go to a slot of this scheduler", command_slot},
    {"scheduler", "N", "go to a scheduler", command_scheduler},
    {"search", "TEXT", "find an instruction, a reason or a warp", navigate_search},
    {"stops", "RULE", "bubble [N], stall, a reason, W3, LDG or none", command_stops},
    {"speed", "N", "play so many columns a second", command_speed},
    {"zoom", "N", "cycles a column, close-up, fit or loop", command_zoom},
    {"colour", "WHAT", "colour cells by state, line or loop", looks_set_colour},
    {"mix", "WHEN", "the band and tracks: on, only or off", looks_set_mix},
    {"source", "A:B", "show these lines beside the view, or none", looks_set_source},
    {"highlight", "WHAT", "slots 3 cycles 10:24, lines 5:7, or none", looks_set_highlight},
    {"view", "NAME", "show a view", command_view},
    {"set", "NAME VALUE", "change a setting, such as sm or kernel", command_set},
    {"unset", "NAME", "give a setting back to the input", command_unset},
    {"knob", "NAME", "choose what [ and ] turn", command_knob},
    {"sweep", "[NAME=A:B]", "plot a setting over a range", command_sweep},
    {"by", "FIGURE", "plot time, or any figure of the report", command_by},
    {"pin", "", "make this run the baseline", command_pin},
    {"unpin", "", "drop the baseline", command_unpin},
    {"hide", "[figures]", "hide the figures and all after the cursor", command_hide},
    {"reveal", "", "show them again", command_reveal},
    {"open", "INPUT", "open a file, a lesson or a scenario", command_open},
    {"step", "N", "go to a step of the lesson", command_step},
    {"save", "FILE", "as svg, png, pdf or txt; also --mono, --blank", command_save},
    {"theme", "NAME", "change the colours; t tries each", command_theme},
    {"keys", "KEY...", "press keys, such as: n n right", command_keys},
};

size_t view_command_count(void)
{
    return COUNT_OF(commands);
}

const ViewCommand *view_command_at(size_t index)
{
    return &commands[index];
}

const ViewCommand *view_command_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (text_same(commands[i].name, name))
            return &commands[i];
    return NULL;
}
