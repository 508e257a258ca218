// Pages to read: the help, and the notes on a run.
#include "analysis/profile/profile.h"
#include "base/alloc.h"
#include "base/text.h"
#include "program/program.h"
#include "view/shell/commands.h"
#include "view/shell/overlays.h"

#include <string.h>

enum {
    HELP_COLUMN_WIDTH = 37,
    HELP_KEYS_WIDTH = 13,
    COMMAND_WIDTH = 21,
    WIDEST_PAGE = 4 * HELP_COLUMN_WIDTH + 6,
    ENDLESS_ROWS = 1 << 20
};

void page_open(View *view, PageKind kind)
{
    view->page = (TextPage){.kind = kind};
    view->overlay = OVERLAY_PAGE;
}

void page_key(View *view, Key key)
{
    TextPage *page = &view->page;
    int moved =
        list_rows_moved(key == ' ' ? VIEW_KEY_PAGE_DOWN : key, page->rows ? page->rows : view->height - 5);
    page->top = CLAMP(page->top + moved, 0, ENDLESS_ROWS);
    if (!moved)
        view->overlay = OVERLAY_NONE;
}

// Each draw_ function starts at the top of `rect`, goes as far down as it needs, and returns its rows.

// Adds the first of the names, an arrow for an arrow key, and moves past it.
static void add_key_name(Buffer *text, const char **names)
{
    static const char *const arrows[] = {"←", "→", "↑", "↓"};
    ShortText name = key_take_name(names);
    Key key;
    if (key_parse(name.text, &key))
        buffer_printf(text, "%s ",
                      key >= VIEW_KEY_LEFT && key <= VIEW_KEY_DOWN ? arrows[key - VIEW_KEY_LEFT] : name.text);
}

static void draw_key_line(Canvas *canvas, Rect row, Action action)
{
    const ActionInfo *info = action_info(action);
    const char *names = info->keys, *partner_names = info->pair_help ? action_info(action + 1)->keys : "";
    Buffer keys = {0};
    while (*names || *partner_names) {
        add_key_name(&keys, &names);
        add_key_name(&keys, &partner_names);
    }
    canvas_text(canvas, row.x, row.y, ROLE_ACCENT | STYLE_BOLD, buffer_text(&keys));
    rect_take_left(&row, HELP_KEYS_WIDTH);
    canvas_fit(canvas, row.x, row.y, row.width, ALIGN_LEFT, ROLE_TEXT,
               info->pair_help ? info->pair_help : info->help);
    buffer_free(&keys);
}

static bool starts_group(Action action)
{
    return action == 0 || strcmp(action_info(action)->group, action_info(action - 1)->group) != 0;
}

static int draw_keys(Canvas *canvas, Rect rect)
{
    int columns = MAX(rect.width / HELP_COLUMN_WIDTH, 1), width = rect.width / columns;
    int lines = 0, tallest = 0, column = 0, row = 0;
    for (Action action = 0; action < ACTION_COUNT; action++)
        lines += starts_group(action) + !action_info(action)->pair_help;
    for (Action action = 0; action < ACTION_COUNT; action += action_info(action)->pair_help ? 2 : 1) {
        if (starts_group(action) && row >= lines / columns - 2 && column + 1 < columns) {
            column++;
            row = 0;
        }
        int x = rect.x + column * width;
        if (starts_group(action))
            widget_heading(canvas, x, rect.y + row++, width - 2, action_info(action)->group);
        draw_key_line(canvas, (Rect){x, rect.y + row++, width - 1, 1}, action);
        tallest = MAX(tallest, row);
    }
    return tallest;
}

static int draw_help(Canvas *canvas, Rect rect)
{
    int row = draw_keys(canvas, rect) + 1;
    widget_heading(canvas, rect.x, rect.y + row++, rect.width, "Commands (tab completes)");
    for (size_t i = 0; i < view_command_count(); i++, row++) {
        const ViewCommand *command = view_command_at(i);
        int x = canvas_printf(canvas, rect.x, rect.y + row, ROLE_ACCENT | STYLE_BOLD, ":%s ", command->name);
        canvas_text(canvas, x, rect.y + row, ROLE_MUTED, command->syntax);
        canvas_fit(canvas, rect.x + COMMAND_WIDTH, rect.y + row, rect.width - COMMAND_WIDTH, ALIGN_LEFT,
                   ROLE_TEXT, command->help);
    }
    return row;
}

static void add_warnings(const View *view, Notes *notes)
{
    const Findings *findings =
        view_timeline(view) ? &timeline_facts(view_timeline(view))->findings : &(Findings){0};
    for (size_t i = 0; i < findings->mistake_count; i++)
        notes_add(notes, "%c%s. %s", text_upper(*mistake_name(findings->mistakes[i].kind)),
                  mistake_name(findings->mistakes[i].kind) + 1, findings->mistakes[i].sentence);
    run_add_warnings(view_run(view), notes);
    if (view_timeline(view) && timeline_facts(view_timeline(view))->deadlock)
        notes_add(notes, "The run ends in a deadlock; G goes there.");
}

static void add_assumptions(const View *view, Notes *notes)
{
    const Run *run = view_run(view);
    if (view_timeline(view))
        notes_add_all(notes, &timeline_facts(view_timeline(view))->assumptions);
    if (run->kind == RUN_STREAMS)
        notes_add_all(notes, &run->schedule->assumptions);
    if (run->kind == RUN_PROFILE)
        notes_add_all(notes, &run->profile->assumptions);
}

void notes_of_concern(const View *view, Notes *notes)
{
    const Run *run = view_run(view);
    if (run)
        add_warnings(view, notes);
    if (run_is(run, RUN_MODEL) && run->program->kind != PROGRAM_SKETCH)
        add_assumptions(view, notes);
}

// Frees the notes.
static int draw_list(Canvas *canvas, Rect rect, const char *title, Notes *notes)
{
    int row = 0;
    if (notes->count)
        widget_heading(canvas, rect.x, rect.y + row++, rect.width, title);
    for (size_t i = 0; i < notes->count; i++) {
        canvas_text(canvas, rect.x, rect.y + row, ROLE_MUTED, "•");
        row += widget_paragraph(canvas, (Rect){rect.x + 2, rect.y + row, rect.width - 2, ENDLESS_ROWS},
                                ROLE_TEXT, notes->items[i]);
    }
    notes_free(notes);
    return row;
}

static int draw_notes(const View *view, Canvas *canvas, Rect rect)
{
    Notes warnings = {0}, assumptions = {0}, credits = {0};
    add_warnings(view, &warnings);
    add_assumptions(view, &assumptions);
    const RunFacts *facts = view_timeline(view) ? timeline_facts(view_timeline(view)) : NULL;
    if (facts && facts->credit)
        notes_add(&credits, "%s", facts->credit);
    if (facts && facts->hit_cycle_limit)
        notes_add(&warnings, "The cycles setting ended the run before its warps did.");
    int top = rect.y;
    rect.y += draw_list(canvas, rect, "Warnings", &warnings);
    rect.y += draw_list(canvas, rect, "Assumptions", &assumptions);
    rect.y += draw_list(canvas, rect, "Credit", &credits);
    if (rect.y == top)
        canvas_text(canvas, rect.x, rect.y++, ROLE_MUTED, "This run has no warnings and assumes nothing.");
    return rect.y - top;
}

static int draw_content(const View *view, Canvas *canvas, Rect rect)
{
    return view->page.kind == PAGE_HELP ? draw_help(canvas, rect) : draw_notes(view, canvas, rect);
}

void page_draw(View *view, Canvas *canvas, Rect room)
{
    TextPage *page = &view->page;
    Canvas nowhere = {0};
    int width = MIN(room.width, WIDEST_PAGE);
    int total_rows = draw_content(view, &nowhere, (Rect){.width = width - 4});
    Rect box = {room.x + (room.width - width) / 2, room.y, width, MIN(room.height, total_rows + 2)};
    Rect clip = canvas_clip(canvas, box);
    Rect inside = widget_box(canvas, box, page->kind == PAGE_HELP ? "Keys" : "Notes on this run");
    page->rows = inside.height;
    page->top = CLAMP(page->top, 0, total_rows - inside.height);
    widget_scroll(canvas, (Rect){inside.x, inside.y, inside.width + 1, inside.height},
                  &(ListCursor){page->top, page->top}, total_rows);
    canvas_clip(canvas, inside);
    inside.y -= page->top;
    draw_content(view, canvas, inside);
    canvas->clip = clip;
}
