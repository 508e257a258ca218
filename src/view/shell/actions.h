// Everything that a key can do. Dispatch, commands, help and the manual all derive from this one table.
#pragma once

#include "base/units.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A key is a Unicode code point or one of these.
typedef uint32_t Key;
enum {
    VIEW_KEY_LEFT = 0x110000,
    VIEW_KEY_RIGHT,
    VIEW_KEY_UP,
    VIEW_KEY_DOWN,
    VIEW_KEY_ENTER,
    VIEW_KEY_TAB,
    VIEW_KEY_BACK_TAB,
    VIEW_KEY_ESCAPE,
    VIEW_KEY_PAGE_UP,
    VIEW_KEY_PAGE_DOWN,
    VIEW_KEY_HOME,
    VIEW_KEY_END,
    VIEW_KEY_BACKSPACE,
};

// Reads one character, or a name: left right up down space enter tab backtab esc pgup pgdn home end
// backspace.
bool key_parse(const char *name, Key *key);
// Takes the first of some names that are parted by spaces.
ShortText key_take_name(const char **names);

typedef enum {
    ACTION_BACK,
    ACTION_FORWARD,
    ACTION_COLUMN_BACK,
    ACTION_COLUMN_FORWARD,
    ACTION_PAGE_BACK,
    ACTION_PAGE_FORWARD,
    ACTION_UP,
    ACTION_DOWN,
    ACTION_START,
    ACTION_END,
    ACTION_PLAY,
    ACTION_SLOWER,
    ACTION_FASTER,
    ACTION_NEXT_STOP,
    ACTION_PREVIOUS_STOP,
    ACTION_CHOOSE_STOPS,
    ACTION_NEXT_STALL,
    ACTION_PREVIOUS_STALL,
    ACTION_NEXT_CHANGE,
    ACTION_PREVIOUS_CHANGE,
    ACTION_ENTER,
    ACTION_ESCAPE,
    ACTION_SEARCH,
    ACTION_NOTES,
    ACTION_DETAILS,
    ACTION_TYPICAL_STALL,
    ACTION_MACHINE_CODE,
    ACTION_ZOOM_IN,
    ACTION_ZOOM_OUT,
    ACTION_FIT,
    ACTION_ZOOM_LOOP,
    ACTION_NEXT_COLOURING,
    ACTION_NEXT_MIX,
    ACTION_NEXT_VIEW,
    ACTION_PREVIOUS_VIEW,
    ACTION_CHOOSE_SM,
    ACTION_CHOOSE_SCHEDULER,
    ACTION_CHOOSE_KERNEL,
    ACTION_KNOB_DOWN,
    ACTION_KNOB_UP,
    ACTION_WHAT_IF,
    ACTION_TOGGLE_PIN,
    ACTION_SUPPOSE,
    ACTION_BESIDE_MODEL,
    ACTION_NEXT_STEP,
    ACTION_PREVIOUS_STEP,
    ACTION_RESUME_STEP,
    ACTION_LESSONS,
    ACTION_TOGGLE_HIDE,
    ACTION_SAVE,
    ACTION_NEXT_THEME,
    ACTION_TOGGLE_MOUSE,
    ACTION_COMMAND,
    ACTION_HELP,
    ACTION_QUIT,
    ACTION_COUNT
} Action;

typedef struct {
    const char *group;   // the heading that it stands under in the help
    const char *keys;    // names that key_parse reads, parted by spaces
    const char *command; // does the same after ':' or in a lesson
    const char *help;
    const char *pair_help; // where this action and the next share a line of the viewer's help; else NULL
} ActionInfo;

const ActionInfo *action_info(Action action);
bool action_for_key(Key key, Action *action);
bool action_for_command(const char *name, Action *action);
