// The what-if panel: every setting of the input, beside the pane that answers.
#include "base/alloc.h"
#include "base/text.h"
#include "view/shell/overlays.h"

enum { PANEL_WIDTH = 34, WIDE_PANEL_WIDTH = 42, LEAST_VALUE_WIDTH = 6, HELP_ROWS = 2 };

typedef struct {
    const char *names[SETTING_COUNT + SETTINGS_MAX_LETS + SETTINGS_MAX_MACROS]; // a let's goes with its run
    int count;
} SettingList;

// The input's own parameters come first.
static SettingList list_settings(const Run *run)
{
    SettingList list = {0};
    for (int i = 0; i < run->settings.let_count; i++)
        list.names[list.count++] = run->settings.lets[i].name;
    for (int i = 0; i < run->settings.macro_count; i++)
        list.names[list.count++] = run->settings.macros[i].name;
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        if (setting_info(id)->scopes & run_scopes(run) &&
            settings_find(&run->settings, setting_info(id)->name) == id)
            list.names[list.count++] = setting_info(id)->name;
    return list;
}

void panel_open(View *view)
{
    const Run *run = view_run(view);
    if (!run_is_modelled(run)) {
        view_say(view, "what-ifs need the model");
        return;
    }
    view->overlay = OVERLAY_WHAT_IF;
    SettingList list = list_settings(run);
    for (int i = 0; i < list.count; i++)
        if (text_same(list.names[i], view_knob(view)))
            view->settings_list.chosen = i;
}

bool panel_key(View *view, Key key)
{
    SettingList list = list_settings(view_run(view));
    int moved = list_rows_moved(key, view->settings_rows.height), *chosen = &view->settings_list.chosen;
    if (view->lesson.lesson && (key == VIEW_KEY_PAGE_UP || key == VIEW_KEY_PAGE_DOWN))
        return false;
    *chosen = CLAMP(*chosen + moved, 0, list.count - 1);
    char name[SETTING_NAME_MAX], command[2 * SETTING_NAME_MAX];
    text_assign(name, sizeof name, list.names[*chosen]);
    Action action = ACTION_COUNT;
    action_for_key(key, &action);
    Error error = {0};
    if (action == ACTION_BACK || action == ACTION_KNOB_DOWN || action == ACTION_FORWARD ||
        action == ACTION_KNOB_UP) {
        text_assign(view->place.knob, sizeof view->place.knob, name);
        what_if_turn(view, name, action == ACTION_FORWARD || action == ACTION_KNOB_UP ? 1 : -1);
    } else if (action == ACTION_ENTER) {
        prompt_open(view, ":", "", text_print(command, sizeof command, "set %s ", name));
    } else if (action == ACTION_ESCAPE || action == ACTION_WHAT_IF) {
        view->overlay = OVERLAY_NONE;
    } else if (key != 'd' && key != VIEW_KEY_BACKSPACE) {
        return moved != 0;
    } else if (!what_if_set(view, name, NULL, &error)) {
        view_fail(view, &error);
    }
    return true;
}

bool panel_click(View *view, int x, int y)
{
    if (!rect_contains(view->settings_rows, x, y))
        return false;
    view->settings_list.chosen = view->settings_list.top + y - view->settings_rows.y;
    return true;
}

static void draw_setting(const Run *run, Canvas *canvas, Rect row, const char *name, bool is_chosen)
{
    SettingId id = setting_find(name);
    bool is_changed = id == SETTING_COUNT ? settings_find_let(&run->overrides, name) != NULL
                                          : settings_has(&run->overrides, id);
    ShortText value = what_if_value(run, name);
    char text[64];
    text_print(text, sizeof text, is_chosen ? "‹%s›" : "%s ", *value.text ? value.text : "–");
    Style style = is_chosen ? ROLE_HIGHLIGHT | STYLE_BOLD : is_changed ? ROLE_ACCENT | STYLE_BOLD : ROLE_TEXT;
    canvas_fill(canvas, row, is_chosen ? style : ROLE_TEXT, " ");
    int x = canvas_fit(canvas, row.x, row.y, MAX(row.width - LEAST_VALUE_WIDTH, 1), ALIGN_LEFT,
                       is_chosen || is_changed ? style : ROLE_MUTED, name);
    canvas_fit(canvas, x + 1, row.y, row.x + row.width - x - 1, ALIGN_RIGHT, style, text);
}

void panel_draw(View *view, Canvas *canvas, Rect *room)
{
    const Run *run = view_run(view);
    SettingList list = list_settings(run);
    ListCursor *cursor = &view->settings_list;
    Rect box = rect_take_right(room, room->width >= 120 ? WIDE_PANEL_WIDTH : PANEL_WIDTH);
    rect_take_right(room, 1);
    Rect clip = canvas_clip(canvas, box);
    Rect rows = widget_box(canvas, box, "What if");
    Rect help = rect_take_bottom(&rows, rows.height >= 4 * HELP_ROWS ? HELP_ROWS + 1 : 0);
    view->settings_rows = rows;
    widget_scroll(canvas, (Rect){rows.x, rows.y, rows.width + 1, rows.height}, cursor, list.count);
    for (int i = cursor->top; i < list.count && rows.height > 0; i++)
        draw_setting(run, canvas, rect_take_top(&rows, 1), list.names[i], i == cursor->chosen);
    SettingId id = setting_find(list.names[cursor->chosen]);
    canvas_fill(canvas, rect_take_top(&help, 1), ROLE_RULE, "─");
    widget_paragraph(canvas, help, ROLE_MUTED,
                     id == SETTING_COUNT ? "a parameter of this file" : setting_info(id)->help);
    canvas->clip = clip;
}
