// A list to choose from. Each item is a command.
#include "base/alloc.h"
#include "base/text.h"
#include "view/shell/overlays.h"

#include <stdlib.h>

enum { FAR = 1 << 28, NARROWEST_MENU = 30 };

void menu_clear(Menu *menu)
{
    for (size_t i = 0; i < menu->count; i++) {
        free(menu->items[i].label);
        free(menu->items[i].detail);
        free(menu->items[i].command);
    }
    free(menu->items);
    *menu = (Menu){0};
}

void menu_open(View *view, const char *title)
{
    menu_clear(&view->menu);
    view->menu.title = title;
    view->overlay = OVERLAY_MENU;
}

void menu_add(Menu *menu, const char *label, const char *detail, const char *command)
{
    MenuItem item = {text_copy(label), text_copy(detail), text_copy(command)};
    ARRAY_PUSH(menu->items, menu->count, menu->capacity, item);
}

void menu_choose_last(Menu *menu)
{
    menu->list.chosen = (int)menu->count - 1;
}

int list_rows_moved(Key key, int page_rows)
{
    Action action;
    if (!action_for_key(key, &action))
        return 0;
    int page = MAX(page_rows - 1, 1);
    const int moves[ACTION_COUNT] = {
        [ACTION_UP] = -1,          [ACTION_DOWN] = 1,     [ACTION_PREVIOUS_STEP] = -page,
        [ACTION_NEXT_STEP] = page, [ACTION_START] = -FAR, [ACTION_END] = FAR};
    return moves[action];
}

static void take(View *view)
{
    view->overlay = OVERLAY_NONE;
    if (!view->menu.count)
        return;
    const char *command = view->menu.items[view->menu.list.chosen].command;
    if (text_ends(command, " "))
        prompt_open(view, ":", "", command);
    else
        view_obey(view, "%s", command);
}

void menu_key(View *view, Key key)
{
    Menu *menu = &view->menu;
    // A clicker has only the page keys, so in a list that fits they move by one.
    int moved = list_rows_moved(key, (int)menu->count > menu->rows.height ? menu->rows.height : 1);
    if (moved)
        menu->list.chosen = CLAMP(menu->list.chosen + moved, 0, (int)menu->count - 1);
    else if (key == VIEW_KEY_ENTER || key == ' ')
        take(view);
    else if (key == VIEW_KEY_ESCAPE || key == VIEW_KEY_BACKSPACE)
        view->overlay = OVERLAY_NONE;
}

void menu_click(View *view, int x, int y)
{
    Menu *menu = &view->menu;
    int item = menu->list.top + y - menu->rows.y;
    if (!rect_contains(menu->rows, x, y) || item >= (int)menu->count) {
        view->overlay = OVERLAY_NONE;
        return;
    }
    menu->list.chosen = item;
    take(view);
}

void menu_draw(View *view, Canvas *canvas, Rect room)
{
    Menu *menu = &view->menu;
    int label_width = 1, detail_width = 0;
    for (size_t i = 0; i < menu->count; i++) {
        label_width = MAX(label_width, canvas_text_width(menu->items[i].label));
        detail_width = MAX(detail_width, canvas_text_width(menu->items[i].detail));
    }
    int width = MIN(MAX(label_width + detail_width + 9, NARROWEST_MENU), room.width);
    int height = MIN((int)menu->count + 2, room.height);
    Rect box = {room.x + (room.width - width) / 2, room.y + (room.height - height) / 3, width, height};
    Rect clip = canvas_clip(canvas, box);
    Rect rows = menu->rows = widget_box(canvas, box, menu->title);
    widget_scroll(canvas, (Rect){rows.x, rows.y, rows.width + 1, rows.height}, &menu->list, (int)menu->count);
    label_width = MIN(label_width, rows.width - 2);
    for (int row = 0; row < rows.height && menu->list.top + row < (int)menu->count; row++) {
        const MenuItem *item = &menu->items[menu->list.top + row];
        bool is_chosen = menu->list.top + row == menu->list.chosen;
        Style style = is_chosen ? ROLE_HIGHLIGHT : ROLE_TEXT;
        int y = rows.y + row;
        canvas_fill(canvas, (Rect){rows.x, y, rows.width, 1}, style, " ");
        canvas_text(canvas, rows.x, y, style, is_chosen ? "▸" : " ");
        canvas_fit(canvas, rows.x + 2, y, label_width, ALIGN_LEFT, style | (is_chosen ? STYLE_BOLD : 0),
                   item->label);
        canvas_fit(canvas, rows.x + label_width + 4, y, rows.width - label_width - 4, ALIGN_LEFT,
                   is_chosen ? style : ROLE_MUTED, item->detail);
    }
    canvas->clip = clip;
}
