// The stream timeline as a figure.
#include "analysis/streams/verdict.h"
#include "base/alloc.h"
#include "base/text.h"
#include "view/streams/streams.h"

#include <math.h>
#include <stdlib.h>

enum {
    WIDTH = 760,
    LABEL_WIDTH = 120,
    ROW_PITCH = 24,
    BAR_HEIGHT = 19,
    GROUP_GAP = 9,
    MOST_ROWS = 48,
    MOST_TICKS = 12,
    SWATCH = 14
};
#define THINNEST_BAR 1.2

typedef struct {
    Drawing *drawing;
    const StateLooks *looks;
    Interval window;
    double left, width, y;
    int64_t shown_until_ns; // later bars are left for the reader to draw
} StreamSheet;

static const Lettering LABEL = {10, INK_TEXT, ANCHOR_START, false};

static double x_of(const StreamSheet *sheet, int64_t ns)
{
    Interval window = sheet->window;
    return sheet->left + sheet->width *
                             (double)(CLAMP(ns, window.start_ns, window.end_ns) - window.start_ns) /
                             (double)(window.end_ns - window.start_ns);
}

static void draw_box(const StreamSheet *sheet, Box box, const ItemLook *item, const char *label,
                     bool is_critical)
{
    const StateLook *look = &sheet->looks->families[item->family];
    Brush brush = box.width < 3 ? (Brush){look->box.stroke, NO_INK, 0, false} : look->box;
    if (item->family == FAMILY_SELECTED && box.width >= 3)
        brush.stroke = INK_PAPER; // or neighbours would run together
    drawing_box(sheet->drawing, box, brush);
    if (look->hatch_pitch > 0 && box.width >= 3)
        drawing_hatch(sheet->drawing, box, 0xb0b0b0, look->hatch_pitch * 2);
    drawing_label(sheet->drawing, box, (Lettering){9, look->text, ANCHOR_MIDDLE, false}, label);
    double under = box.y + box.height + 1.8;
    if (is_critical)
        drawing_line(sheet->drawing, (Point){box.x, under}, (Point){box.x + box.width, under}, INK_TEXT, 1.8);
}

// Bars that would fall on one another at this scale are drawn once.
static void draw_items(const StreamSheet *sheet, const Schedule *schedule, const Track *track)
{
    double thinnest_ns =
        (double)(sheet->window.end_ns - sheet->window.start_ns) * THINNEST_BAR / sheet->width;
    int64_t end_ns = MIN(sheet->window.end_ns, sheet->shown_until_ns), covered_ns = sheet->window.start_ns;
    for (int at = track_find(schedule, track, covered_ns); at < track->count;) {
        Interval time = track_interval(schedule, track, at);
        if (time.start_ns >= end_ns)
            break;
        double x = x_of(sheet, time.start_ns);
        Box box = {x, sheet->y, fmax(THINNEST_BAR, x_of(sheet, MIN(time.end_ns, end_ns)) - x), BAR_HEIGHT};
        if (track->kind == TRACK_HOST && time.end_ns == time.start_ns) // stands clear of the next call
            box = (Box){box.x, box.y - 3, box.width, box.height + 3};
        Buffer label = {0};
        item_label(schedule, track, at, &label);
        draw_box(sheet, box, item_look(schedule, track, at), buffer_text(&label),
                 track->kind == TRACK_STREAM && schedule->operations[track->items[at]].critical &&
                     sheet->shown_until_ns == INT64_MAX);
        buffer_free(&label);
        covered_ns = MAX(time.end_ns, time.start_ns + (int64_t)ceil(thinnest_ns));
        at = MAX(at + 1, track_find(schedule, track, covered_ns));
    }
}

static void draw_marks(const StreamSheet *sheet, const Schedule *schedule, int stream)
{
    size_t count;
    StreamMark *marks = calls_find_marks(schedule, &count);
    double free_x = 0;
    for (size_t i = 0; i < count; i++) {
        double x = x_of(sheet, marks[i].ns);
        if (marks[i].stream != stream || x < free_x || marks[i].ns < sheet->window.start_ns ||
            marks[i].ns > sheet->window.end_ns || marks[i].ns >= sheet->shown_until_ns)
            continue;
        Box flag = {x, sheet->y, drawing_text_width(marks[i].name, 7) + 4, BAR_HEIGHT / 2.0 + 1};
        drawing_box(sheet->drawing, flag, (Brush){INK_TEXT, NO_INK, 0, false});
        drawing_label(sheet->drawing, flag, (Lettering){7, INK_PAPER, ANCHOR_MIDDLE, true}, marks[i].name);
        drawing_line(sheet->drawing, (Point){x, sheet->y}, (Point){x, sheet->y + BAR_HEIGHT}, INK_TEXT, 1.6);
        free_x = x + flag.width;
    }
    free(marks);
}

static int64_t tick_step_ns(const StreamSheet *sheet)
{
    return MAX(
        1, llround(figure_tick_step((double)(sheet->window.end_ns - sheet->window.start_ns), MOST_TICKS)));
}

static int64_t first_tick_ns(const StreamSheet *sheet)
{
    return (sheet->window.start_ns + tick_step_ns(sheet) - 1) / tick_step_ns(sheet) * tick_step_ns(sheet);
}

static void draw_track(StreamSheet *sheet, const Schedule *schedule, const Track *track)
{
    Drawing *drawing = sheet->drawing;
    Buffer name = {0};
    if (track->lane == 0)
        explain_track(schedule, track, &name);
    double size = fmin(LABEL.size, (LABEL_WIDTH - 8) / fmax(1, drawing_text_width(buffer_text(&name), 1)));
    drawing_text(drawing, (Point){FIGURE_MARGIN, sheet->y + BAR_HEIGHT / 2.0},
                 (Lettering){size, track->kind == TRACK_STREAM ? INK_TEXT : INK_MUTED, ANCHOR_START, false},
                 "%s", buffer_text(&name));
    buffer_free(&name);
    drawing_box(drawing, (Box){sheet->left, sheet->y, sheet->width, BAR_HEIGHT},
                (Brush){NO_INK, INK_GRID, 0.7, false});
    for (int64_t ns = first_tick_ns(sheet); ns <= sheet->window.end_ns; ns += tick_step_ns(sheet))
        drawing_line(drawing, (Point){x_of(sheet, ns), sheet->y},
                     (Point){x_of(sheet, ns), sheet->y + BAR_HEIGHT}, INK_GRID, 0.7);
    draw_items(sheet, schedule, track);
    if (track->kind == TRACK_STREAM && track->lane == 0)
        draw_marks(sheet, schedule, track->owner);
    sheet->y += ROW_PITCH;
}

static void draw_schedule(StreamSheet *sheet, const Schedule *schedule, const char *title, bool hides_totals)
{
    char totals[200] = "span: ________";
    if (!hides_totals)
        text_print(totals, sizeof totals, "span %s; one after another %s",
                   units_time((double)schedule_span_ns(schedule)).text,
                   units_time((double)schedule->serial_ns).text);
    drawing_text(sheet->drawing, (Point){FIGURE_MARGIN, sheet->y + 6},
                 (Lettering){10, INK_TEXT, ANCHOR_START, true}, "%s", title);
    drawing_text(sheet->drawing, (Point){sheet->left, sheet->y + 6}, LABEL, "%s", totals);
    sheet->y += 20;
    for (int i = 0; i < MIN(schedule->track_count, MOST_ROWS); i++) {
        sheet->y += i > 0 && schedule->tracks[i].kind != schedule->tracks[i - 1].kind ? GROUP_GAP : 0;
        draw_track(sheet, schedule, &schedule->tracks[i]);
    }
    if (schedule->track_count > MOST_ROWS) {
        drawing_text(sheet->drawing, (Point){sheet->left, sheet->y + 6}, LABEL, "and %d more rows",
                     schedule->track_count - MOST_ROWS);
        sheet->y += ROW_PITCH;
    }
    sheet->y += GROUP_GAP;
}

static void draw_axis(StreamSheet *sheet)
{
    double y = sheet->y - 4;
    int64_t step = tick_step_ns(sheet), first = first_tick_ns(sheet), base = first / step > 100 ? first : 0;
    drawing_arrow(sheet->drawing, (Point){sheet->left, y}, (Point){sheet->left + sheet->width + 14, y},
                  INK_TEXT);
    drawing_text(sheet->drawing, (Point){FIGURE_MARGIN, y + 13}, LABEL, "%s%s",
                 base ? explain_instant(base, step).text : "time", base ? " +" : "");
    for (int64_t ns = first; ns <= sheet->window.end_ns; ns += step) {
        drawing_line(sheet->drawing, (Point){x_of(sheet, ns), y}, (Point){x_of(sheet, ns), y + 4}, INK_TEXT,
                     0.8);
        drawing_text(sheet->drawing, (Point){x_of(sheet, ns), y + 13},
                     (Lettering){9, INK_TEXT, ANCHOR_MIDDLE, false}, "%s",
                     ns == base ? "0" : units_time((double)(ns - base)).text);
    }
    sheet->y += 30;
}

static double draw_key_name(const StreamSheet *sheet, double x, const char *name)
{
    drawing_text(sheet->drawing, (Point){x + SWATCH + 5, sheet->y + SWATCH / 2.0},
                 (Lettering){9, INK_TEXT, ANCHOR_START, false}, "%s", name);
    return x + SWATCH + drawing_text_width(name, 9) + 16;
}

static void draw_legend(StreamSheet *sheet, unsigned used)
{
    double x = FIGURE_MARGIN, middle = sheet->y + SWATCH / 2.0;
    for (int i = 0; i < LOOK_COUNT; i++) {
        if (!(used >> i & 1))
            continue;
        draw_box(sheet, (Box){x, sheet->y, SWATCH, SWATCH}, &item_looks[i], "", false);
        x = draw_key_name(sheet, x, item_looks[i].name);
    }
    drawing_line(sheet->drawing, (Point){x, middle}, (Point){x + SWATCH, middle}, INK_TEXT, 1.8);
    x = draw_key_name(sheet, x, "critical path");
    if (used >> LOOK_PAGEABLE & 1)
        draw_key_name(sheet, x - SWATCH, "! pageable");
    sheet->y += SWATCH;
}

bool streams_draw_paper(View *view, Paper *paper, Error *error)
{
    (void)error;
    const FigureOptions *options = paper->options;
    paper_begin(paper, WIDTH);
    StreamScene scene = stream_scene(view);
    StreamSheet sheet = {.drawing = paper->drawing,
                         .looks = &paper->looks,
                         .window = scene_window(&scene),
                         .left = FIGURE_MARGIN + LABEL_WIDTH,
                         .width = WIDTH - 2 * FIGURE_MARGIN - LABEL_WIDTH - 16,
                         .y = paper->y,
                         .shown_until_ns = INT64_MAX};
    sheet.window.end_ns = MIN(sheet.window.end_ns, scene_end_ns(&scene));
    if (options->has_range) {
        sheet.window.start_ns = (int64_t)MIN(options->first, (uint64_t)SCHEDULE_MAX_NS);
        sheet.window.end_ns =
            MAX((int64_t)MIN(options->last, (uint64_t)SCHEDULE_MAX_NS), sheet.window.start_ns + 1);
    }
    if (paper->hides_answer && !scene.baseline && !options->has_range && !scene.place->zoom_ns)
        sheet.window.end_ns =
            MAX(sheet.window.end_ns,
                MIN(scene.schedule->serial_ns, SCHEDULE_MAX_NS)); // or the axis would tell the span
    if (scene.baseline)
        draw_schedule(&sheet, scene.baseline, "baseline", false);
    if (options->blank || view_hides_future(view))
        sheet.shown_until_ns = options->blank ? 0 : scene.place->cursor_ns;
    draw_schedule(&sheet, scene.schedule, scene.baseline ? "this run" : "", paper->hides_answer);
    draw_axis(&sheet);
    draw_legend(&sheet,
                item_looks_used(scene.schedule) | (scene.baseline ? item_looks_used(scene.baseline) : 0));
    paper->y = sheet.y + FIGURE_LEADING;
    if (options->blank && scene.schedule->call_count > 0) {
        Buffer calls = {0};
        calls_say_program(scene.schedule, &calls);
        paper_statement(paper, "The host calls:", calls.data);
        buffer_free(&calls);
    }
    return true;
}
