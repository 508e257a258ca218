// The Streams pane's picture: a row a track, time across.
#include "base/alloc.h"
#include "base/text.h"
#include "view/shell/state.h"
#include "view/streams/streams.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_LABEL = 10, MOST_LABEL = 20, TICK_COLUMNS = 10, TRACKS_MEASURED = 200 };

typedef struct {
    const StreamScene *scene;
    Canvas *canvas;
    int label_x, x, columns;
    int64_t first_ns, column_ns;
    int cursor_column;
    bool is_own; // the rows are the run's, not the baseline's
    StreamMark *marks;
    size_t mark_count;
} Grid;

// Clamped to just outside the picture.
static int column_of(const Grid *grid, int64_t ns)
{
    return ns < grid->first_ns ? -1 : (int)MIN((ns - grid->first_ns) / grid->column_ns, grid->columns + 1);
}

static void draw_axis(const Grid *grid, int y)
{
    Canvas *canvas = grid->canvas;
    Interval window = scene_window(grid->scene);
    int64_t step = MAX(1, llround(figure_tick_step((double)grid->column_ns * TICK_COLUMNS, 1)));
    // Far into a long run, whole times would all read alike.
    bool is_relative = window.start_ns / step > 100;
    canvas_text(canvas, grid->label_x + 1, y, ROLE_MUTED,
                is_relative ? explain_instant(window.start_ns, step).text : "time");
    int64_t base = is_relative ? window.start_ns : 0;
    for (int64_t ns = base + (window.start_ns - base + step - 1) / step * step; ns <= window.end_ns;
         ns += step) {
        char text[48];
        text_print(text, sizeof text, "│%s%s", is_relative ? "+" : "",
                   ns == base ? "0" : units_time((double)(ns - base)).text);
        int left = column_of(grid, ns), right = left + canvas_text_width(text);
        if (right <= grid->columns && (grid->cursor_column <= left || grid->cursor_column >= right))
            canvas_text(canvas, grid->x + left, y, ROLE_MUTED, text);
    }
    canvas_text(canvas, grid->x + grid->cursor_column, y, STYLE_BOLD, "▼");
}

static void draw_bar(const Grid *grid, Rect bar, const Schedule *schedule, const Track *track, int position,
                     Style style)
{
    const ItemLook *look = item_look(schedule, track, position);
    style |= STYLE_FILL(family_hue(look->family));
    if (track->kind != TRACK_HOST && schedule->operations[track->items[position]].critical)
        style |= STYLE_UNDERLINE;
    canvas_fill(grid->canvas, bar, style, bar.width < 3 ? look->glyph : " ");
    if (bar.width < 3)
        return;
    Buffer label = {0};
    item_label(schedule, track, position, &label);
    int room = bar.width - 2;
    // A label gives up its last words before it is cut.
    for (const char *space; canvas_text_width(label.data) > room && (space = strrchr(label.data, ' '));)
        buffer_truncate(&label, (size_t)(space - label.data));
    room += canvas_text_width(label.data) == room + 1 && text_ends(label.data, "!"); // in the bracket's place
    canvas_text(grid->canvas, bar.x, bar.y, style, "[");
    canvas_text(grid->canvas, bar.x + bar.width - 1, bar.y, style, "]");
    canvas_fit(grid->canvas, bar.x + 1, bar.y, room, ALIGN_LEFT, style,
               room < 3 && canvas_text_width(label.data) > room ? look->glyph : label.data);
    buffer_free(&label);
}

// Dots lead from where the host asked for an operation to where it started.
static void draw_queueing(const Grid *grid, int y, const Schedule *schedule, const Operation *operation,
                          int from, int to)
{
    if (operation->call == SCHEDULE_NONE)
        return;
    from = MAX(from, column_of(grid, schedule->calls[operation->call].start_ns));
    if (to > from)
        canvas_fill(grid->canvas, (Rect){grid->x + from, y, to - from, 1}, STYLE_INK(HUE_STALLED), "·");
}

// Takes time in proportion to the columns, however many items a column holds.
static void draw_items(const Grid *grid, int y, const Schedule *schedule, const Track *track, int shown,
                       int chosen)
{
    int at = track_find(schedule, track, grid->first_ns);
    for (int free_column = 0; at < track->count && free_column < shown;) {
        Interval time = track_interval(schedule, track, at);
        int left = MAX(column_of(grid, time.start_ns), 0),
            right = MAX(column_of(grid, time.end_ns), left + 1);
        if (time.start_ns == scene_end_ns(grid->scene) && left == grid->columns)
            left--;
        if (track->kind == TRACK_STREAM)
            draw_queueing(grid, y, schedule, &schedule->operations[track->items[at]], free_column,
                          MIN(left, shown));
        left = MAX(left, free_column);
        right = MIN(right, shown);
        if (right > left)
            draw_bar(grid, (Rect){grid->x + left, y, right - left, 1}, schedule, track, at,
                     at == chosen ? STYLE_BOLD : 0);
        free_column = left >= shown ? shown : MAX(free_column, right);
        at = MAX(at + 1, track_find(schedule, track, grid->first_ns + free_column * grid->column_ns));
    }
}

static void draw_marks(const Grid *grid, int y, int stream, int shown)
{
    for (size_t i = 0; i < grid->mark_count; i++) {
        const StreamMark *mark = &grid->marks[i];
        int column = column_of(grid, MIN(mark->ns, scene_end_ns(grid->scene) - 1));
        if (mark->stream == stream && column >= 0 && column < shown)
            canvas_text(grid->canvas, grid->x + column, y, ROLE_HIGHLIGHT | STYLE_BOLD, mark->glyph);
    }
}

static void draw_track(const Grid *grid, int y, const Schedule *schedule, int index, bool is_top)
{
    const StreamScene *scene = grid->scene;
    const Track *track = &schedule->tracks[index];
    bool is_own = grid->is_own, is_chosen = is_own && index == scene->place->track;
    Buffer name = {0};
    if (track->lane == 0 || is_top || is_chosen)
        explain_track(schedule, track, &name);
    Style style = is_chosen ? STYLE_BOLD : track->kind == TRACK_STREAM && is_own ? ROLE_TEXT : ROLE_MUTED;
    canvas_text(grid->canvas, grid->label_x, y, STYLE_BOLD, is_chosen ? "▸" : "");
    canvas_fit(grid->canvas, grid->label_x + 1, y, grid->x - grid->label_x - 2, ALIGN_LEFT, style,
               buffer_text(&name));
    buffer_free(&name);

    canvas_text(grid->canvas, grid->x + grid->cursor_column, y, ROLE_RULE, "┊");
    int shown = is_own && view_hides_future(scene->view) ? grid->cursor_column + 1 : grid->columns;
    draw_items(grid, y, schedule, track, shown, is_chosen ? scene_position(scene) : SCHEDULE_NONE);
    if (is_own && track->kind == TRACK_STREAM && track->lane == 0)
        draw_marks(grid, y, track->owner, shown);
    if (is_chosen)
        canvas_emphasise(grid->canvas, (Rect){grid->x + grid->cursor_column, y, 1, 1}, STYLE_REVERSE);
}

// Any idle time in a column shows, however short.
static void draw_idle_row(const Grid *grid, int y)
{
    const Schedule *schedule = grid->scene->schedule;
    int shown = view_hides_future(grid->scene->view) ? grid->cursor_column + 1 : grid->columns;
    canvas_text(grid->canvas, grid->label_x + 1, y, ROLE_MUTED, "GPU idle");
    for (int column = 0; column < shown; column++) {
        int64_t ns = grid->first_ns + column * grid->column_ns;
        if (ns >= schedule->last_end_ns || ns + grid->column_ns <= schedule->first_start_ns)
            continue;
        const Interval *idle = scene_idle_within(grid->scene, (Interval){ns, ns + grid->column_ns});
        bool is_whole = idle && idle->start_ns <= ns && idle->end_ns >= ns + grid->column_ns;
        canvas_text(grid->canvas, grid->x + column, y, idle ? ROLE_WARNING : ROLE_RULE,
                    !idle      ? "─"
                    : is_whole ? "█"
                               : "░");
    }
}

static int first_track_of_kind(const Schedule *schedule, TrackKind kind)
{
    int index = schedule->track_count;
    while (index > 0 && schedule->tracks[index - 1].kind >= kind)
        index--;
    return index;
}

// The baseline shows all its rows where there is room, else its engines', else as many of those as fit.
static void draw_baseline(Grid grid, Rect *rect)
{
    const Schedule *baseline = grid.scene->baseline;
    int spare = rect->height - 2 - grid.scene->schedule->track_count;
    int first = baseline->track_count <= spare ? 0 : first_track_of_kind(baseline, TRACK_ENGINE);
    int count = MIN(baseline->track_count - first, MAX(spare, (rect->height - 2) / 3));
    if (count < 1)
        return;
    grid.is_own = false;
    widget_heading(grid.canvas, rect->x, rect_take_top(rect, 1).y, rect->width, "baseline");
    for (int i = 0; i < count; i++)
        draw_track(&grid, rect_take_top(rect, 1).y, baseline, first + i, false);
    widget_heading(grid.canvas, rect->x, rect_take_top(rect, 1).y, rect->width, "this run");
}

static void draw_own_tracks(const Grid *grid, Rect *rect)
{
    const Schedule *schedule = grid->scene->schedule;
    StreamPlace *place = grid->scene->place;
    bool fits = schedule->track_count <= rect->height;
    int rows = fits ? schedule->track_count : MAX(1, rect->height - 1);
    int engines = first_track_of_kind(schedule, TRACK_ENGINE);
    place->top =
        CLAMP(CLAMP(place->top, place->track - rows + 1, place->track), 0, schedule->track_count - rows);
    place->top_y = rect->y;
    place->gap_before = rect->height >= schedule->track_count + 2 && engines > 0 ? engines : SCHEDULE_NONE;
    for (int index = place->top; index < place->top + rows; index++) {
        if (index == place->gap_before)
            rect_take_top(rect, 1);
        draw_track(grid, rect_take_top(rect, 1).y, schedule, index, index == place->top);
    }
    if (rect->height < 1)
        return;
    int y = rect_take_top(rect, 1).y;
    if (fits)
        draw_idle_row(grid, y);
    else
        canvas_printf(grid->canvas, rect->x + 1, y, ROLE_MUTED, "↕ rows %d to %d of %d", place->top + 1,
                      place->top + rows, schedule->track_count);
}

static int label_width(const Schedule *schedule)
{
    int width = LEAST_LABEL;
    for (int i = 0; schedule && i < MIN(schedule->track_count, TRACKS_MEASURED); i++) {
        Buffer name = {0};
        explain_track(schedule, &schedule->tracks[i], &name);
        width = MAX(width, canvas_text_width(name.data) + 2);
        buffer_free(&name);
    }
    return width;
}

int streams_draw_rows(const StreamScene *scene, Canvas *canvas, Rect rect)
{
    StreamPlace *place = scene->place;
    int top = rect.y, labels = MAX(label_width(scene->schedule), label_width(scene->baseline));
    labels = MIN(labels, MIN(MOST_LABEL + rect.width / 20, rect.width / 3));
    place->columns = MAX(1, rect.width - labels);
    place->left_x = rect.x + labels;
    scene_go_to_time(scene, place->cursor_ns);
    Grid grid = {.scene = scene,
                 .canvas = canvas,
                 .label_x = rect.x,
                 .x = place->left_x,
                 .columns = place->columns,
                 .first_ns = place->first_ns,
                 .column_ns = scene_column_ns(scene),
                 .is_own = true};
    grid.cursor_column = column_of(&grid, MIN(place->cursor_ns, scene_end_ns(scene) - 1));
    if (!lesson_steps_are_plain(scene->view))
        grid.marks = calls_find_marks(scene->schedule, &grid.mark_count);
    if (rect.height > 1)
        draw_axis(&grid, rect_take_top(&rect, 1).y);
    if (scene->baseline)
        draw_baseline(grid, &rect);
    if (rect.height > 0 && scene->schedule->track_count)
        draw_own_tracks(&grid, &rect);
    free(grid.marks);
    return rect.y - top;
}
