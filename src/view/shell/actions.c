#include "view/shell/actions.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/unicode.h"

#include <string.h>

static const struct {
    const char *name;
    Key key;
} key_names[] = {
    {"left", VIEW_KEY_LEFT},    {"right", VIEW_KEY_RIGHT},         {"up", VIEW_KEY_UP},
    {"down", VIEW_KEY_DOWN},    {"enter", VIEW_KEY_ENTER},         {"space", ' '},
    {"tab", VIEW_KEY_TAB},      {"backtab", VIEW_KEY_BACK_TAB},    {"esc", VIEW_KEY_ESCAPE},
    {"pgup", VIEW_KEY_PAGE_UP}, {"pgdn", VIEW_KEY_PAGE_DOWN},      {"home", VIEW_KEY_HOME},
    {"end", VIEW_KEY_END},      {"backspace", VIEW_KEY_BACKSPACE},
};

static const ActionInfo actions[ACTION_COUNT] = {
    [ACTION_BACK] = {"Move", "left h", "back", "a cycle back", "a cycle back, on"},
    [ACTION_FORWARD] = {"Move", "right l", "forward", "a cycle on", NULL},
    [ACTION_COLUMN_BACK] = {"Move", "H", "column-back", "a column back", "a column back, on"},
    [ACTION_COLUMN_FORWARD] = {"Move", "L", "column-forward", "a column on", NULL},
    [ACTION_PAGE_BACK] = {"Move", "{", "page-back", "a screen back", "a screen back, on"},
    [ACTION_PAGE_FORWARD] = {"Move", "}", "page-forward", "a screen on", NULL},
    [ACTION_UP] = {"Move", "up k", "up", "the slot above", "the slot above, below"},
    [ACTION_DOWN] = {"Move", "down j", "down", "the slot below", NULL},
    [ACTION_START] = {"Move", "g home", "start", "start of the run", "start, end of the run"},
    [ACTION_END] = {"Move", "G end", "end", "end of the run", NULL},
    [ACTION_PLAY] = {"Play and stop", "space", "play", "play or pause", NULL},
    [ACTION_SLOWER] = {"Play and stop", "<", "slower", "play slower", "play slower, faster"},
    [ACTION_FASTER] = {"Play and stop", ">", "faster", "play faster", NULL},
    [ACTION_NEXT_STOP] = {"Play and stop", "n", "next-stop", "next stop", "next, previous stop"},
    [ACTION_PREVIOUS_STOP] = {"Play and stop", "N", "previous-stop", "previous stop", NULL},
    [ACTION_CHOOSE_STOPS] = {"Play and stop", "b", "choose-stops", "choose the stops", NULL},
    [ACTION_NEXT_STALL] = {"Play and stop", "s", "next-stall", "next new stall", "next, previous stall"},
    [ACTION_PREVIOUS_STALL] = {"Play and stop", "S", "previous-stall", "previous new stall", NULL},
    [ACTION_NEXT_CHANGE] = {"Ask why", ".", "next-change", "this warp's next change", "this warp's changes"},
    [ACTION_PREVIOUS_CHANGE] = {"Ask why", ",", "previous-change", "its previous change", NULL},
    [ACTION_ENTER] = {"Ask why", "enter", "cause", "go to the cause; open", NULL},
    [ACTION_ESCAPE] = {"Ask why", "esc", "return", "come back; cancel", NULL},
    [ACTION_SEARCH] = {"Ask why", "/", "find", "search", NULL},
    [ACTION_NOTES] = {"Ask why", "i", "notes", "assumptions, warnings", NULL},
    [ACTION_DETAILS] = {"Ask why", "d", "details", "more code, or slots", NULL},
    [ACTION_TYPICAL_STALL] = {"Ask why", "o", "typical-stall", "a typical stall of this line",
                              "line's stall; its SASS"},
    [ACTION_MACHINE_CODE] = {"Ask why", "a", "toggle-sass", "source or machine code", NULL},
    [ACTION_ZOOM_IN] = {"Look", "+ =", "zoom-in", "zoom in", "zoom in, out"},
    [ACTION_ZOOM_OUT] = {"Look", "-", "zoom-out", "zoom out", NULL},
    [ACTION_FIT] = {"Look", "f", "fit", "fit the whole run", "fit the run, a loop"},
    [ACTION_ZOOM_LOOP] = {"Look", "z", "zoom-loop", "one pass of the hot loop", NULL},
    [ACTION_NEXT_COLOURING] = {"Look", "C", "next-colouring", "colour by state, line or loop",
                               "colour by line; the mix"},
    [ACTION_NEXT_MIX] = {"Look", "B", "next-mix", "the mix of states: on, only, off", NULL},
    [ACTION_NEXT_VIEW] = {"Look", "tab", "next-view", "next view", "next, previous view"},
    [ACTION_PREVIOUS_VIEW] = {"Look", "backtab", "previous-view", "previous view", NULL},
    [ACTION_CHOOSE_SM] = {"Look", "M", "choose-sm", "choose the SM", "choose SM, scheduler"},
    [ACTION_CHOOSE_SCHEDULER] = {"Look", "c", "choose-scheduler", "choose the scheduler", NULL},
    [ACTION_CHOOSE_KERNEL] = {"Look", "K", "choose-kernel", "choose kernel or launch", NULL},
    [ACTION_KNOB_DOWN] = {"What if", "[", "knob-down", "turn the knob down", "turn the knob down, up"},
    [ACTION_KNOB_UP] = {"What if", "]", "knob-up", "turn the knob up", NULL},
    [ACTION_WHAT_IF] = {"What if", "w", "what-if", "all settings", NULL},
    [ACTION_TOGGLE_PIN] = {"What if", "p", "toggle-pin", "pin or drop a baseline", "pin; suppose it mended"},
    [ACTION_SUPPOSE] = {"What if", "u", "suppose", "rerun with this line mended", NULL},
    [ACTION_BESIDE_MODEL] = {"What if", "v", "beside-model", "the model beside the GPU", NULL},
    [ACTION_NEXT_STEP] = {"Teach", "pgdn", "next-step", "next step, or stop", "next, previous step"},
    [ACTION_PREVIOUS_STEP] = {"Teach", "pgup", "previous-step", "previous step, or stop", NULL},
    [ACTION_RESUME_STEP] = {"Teach", "r", "resume", "back to this step", NULL},
    [ACTION_LESSONS] = {"Teach", "m", "lessons", "menu of lessons", NULL},
    [ACTION_TOGGLE_HIDE] = {"Teach", "x", "toggle-hide", "hide, show what follows", NULL},
    [ACTION_SAVE] = {"Teach", "e", "save-as", "save this figure", NULL},
    [ACTION_NEXT_THEME] = {"Program", "t", "next-theme", "next theme", "theme; mouse off or on"},
    [ACTION_TOGGLE_MOUSE] = {"Program", "T", "toggle-mouse", "mouse off, to copy text", NULL},
    [ACTION_COMMAND] = {"Program", ":", "prompt", "type a command", NULL},
    [ACTION_HELP] = {"Program", "?", "help", "this help", "this help; quit"},
    [ACTION_QUIT] = {"Program", "q", "quit", "quit", NULL},
};

bool key_parse(const char *name, Key *key)
{
    for (size_t i = 0; i < COUNT_OF(key_names); i++) {
        if (text_same(name, key_names[i].name)) {
            *key = key_names[i].key;
            return true;
        }
    }
    *key = unicode_next(&name);
    return *key != 0 && *name == '\0';
}

ShortText key_take_name(const char **names)
{
    ShortText name;
    size_t length = strcspn(*names, " ");
    text_print(name.text, sizeof name.text, "%.*s", (int)length, *names);
    *names += length + strspn(*names + length, " ");
    return name;
}

const ActionInfo *action_info(Action action)
{
    return &actions[action];
}

static bool has_key(const char *names, Key key)
{
    for (Key named; *names;)
        if (key_parse(key_take_name(&names).text, &named) && named == key)
            return true;
    return false;
}

bool action_for_key(Key key, Action *action)
{
    for (*action = 0; *action < ACTION_COUNT; (*action)++)
        if (has_key(actions[*action].keys, key))
            return true;
    return false;
}

bool action_for_command(const char *name, Action *action)
{
    for (*action = 0; *action < ACTION_COUNT; (*action)++)
        if (text_same_name(actions[*action].command, name))
            return true;
    return false;
}
