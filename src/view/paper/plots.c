#include "view/paper/plots.h"

#include "base/alloc.h"
#include "base/text.h"
#include "report/sweep.h"
#include "view/occupancy/curves.h"
#include "view/paper/curve.h"

#include <math.h>
#include <stdlib.h>

enum { SWEEP_HEIGHT = 300, OCCUPANCY_HEIGHT = 220, LIMIT_PITCH = 20 };

static const Lettering PROSE = {10, INK_TEXT, ANCHOR_START, false};

static double explain_sweep(Drawing *drawing, double top, const Sweep *sweep)
{
    Buffer lead = {0}, rest = {0};
    sweep_headline(sweep, &lead);
    sweep_explanation(sweep, &rest);
    top += figure_statement(drawing, top, buffer_text(&lead), buffer_text(&rest));
    buffer_free(&lead);
    buffer_free(&rest);
    return top;
}

void plots_draw_sweep(Drawing *drawing, double top, const Sweep *sweep, const FigureOptions *options)
{
    bool is_time = sweep->kind == RUN_STREAMS, has_estimate = false;
    double *x = alloc_new(3 * sweep->count, sizeof *x), *y = x + sweep->count, *estimate = y + sweep->count;
    const char **names = alloc_new(sweep->count, sizeof *names);
    double longest = 0;
    for (size_t i = 0; i < sweep->count; i++)
        longest = fmax(longest, sweep->points[i].result);
    double unit = !is_time ? 1 : longest >= 1e6 ? 1e6 : 1e3;
    for (size_t i = 0; i < sweep->count; i++) {
        const SweepPoint *point = &sweep->points[i];
        x[i] = sweep->is_numeric ? point->number : (double)i;
        y[i] = options->blank ? NAN : point->result / unit;
        estimate[i] = point->estimate;
        names[i] = point->value;
        has_estimate |= !options->blank && point->is_done && !isnan(point->estimate);
    }
    char y_title[64], mark[128];
    Curve curve = {.x_title = sweep->name,
                   .y_title = text_print(y_title, sizeof y_title, "%s%s", sweep_result_name(sweep),
                                         !is_time      ? ""
                                         : unit == 1e6 ? " (ms)"
                                                       : " (µs)"),
                   .y_is_share = !is_time,
                   .count = sweep->count,
                   .x = x,
                   .y = y,
                   .names = sweep->is_numeric ? NULL : names,
                   .estimate = has_estimate ? estimate : NULL,
                   .name = "simulated",
                   .estimate_name = "Little's law"};
    const SweepPoint *knee = options->blank || !sweep->is_numeric ? NULL : sweep_knee(sweep);
    if (knee) {
        curve.mark = text_print(mark, sizeof mark, "knee: %s %s", sweep->name, knee->value);
        curve.mark_x = knee->number;
        curve.mark_y = knee->result / unit;
    }
    curve_draw(drawing, (Box){FIGURE_MARGIN, top, drawing->width - 2 * FIGURE_MARGIN, SWEEP_HEIGHT}, &curve,
               options->mono);
    top += SWEEP_HEIGHT + 10;
    drawing->height = (options->blank ? top : explain_sweep(drawing, top, sweep)) + FIGURE_MARGIN - 6;
    free(x);
    free(names);
}

// A row for each limit: its division, and a box for each block that it allows. Those that get to run are
// filled.
static double draw_limits(Drawing *drawing, double top, const Occupancy *occupancy,
                          const FigureOptions *options)
{
    enum { NAME_WIDTH = 100, SUM_WIDTH = 210, MOST_BOXES = 32, BOX_PITCH = 10 };
    Ink ink = options->mono ? INK_TEXT : 0x005fd7;
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        const LimitUse *use = &occupancy->limits[limit];
        if (use->blocks == OCCUPANCY_UNLIMITED)
            continue;
        Lettering lettering = PROSE;
        lettering.bold = !options->blank && occupancy_is_limited_by(occupancy, limit);
        Point at = {FIGURE_MARGIN, top + LIMIT_PITCH / 2.0};
        drawing_text(drawing, at, lettering, "%s", limit_words(limit));
        at.x += NAME_WIDTH;
        drawing_text(drawing, at, lettering, "%7s / %-7s → %s", units_count(use->capacity).text,
                     options->blank ? "______" : units_count(use->taken).text,
                     options->blank ? "____" : units_count(use->blocks).text);
        at.x += SUM_WIDTH;
        int boxes = options->blank ? 0 : MIN(use->blocks, MOST_BOXES);
        for (int i = 0; i < boxes; i++)
            drawing_box(
                drawing, (Box){at.x + i * BOX_PITCH, at.y - 6, BOX_PITCH - 2.5, 12},
                (Brush){i < occupancy->blocks ? ink_mix(ink, INK_PAPER, 0.35) : NO_INK, ink, 0.7, false});
        drawing_text(drawing, (Point){at.x + boxes * BOX_PITCH + 4, at.y}, lettering, "%s%s%s",
                     boxes && boxes < use->blocks ? "… " : "", lettering.bold ? "the limit " : "",
                     !options->blank && use->taken > 0 && use->capacity / use->taken > use->blocks &&
                             use->blocks > 0
                         ? "(less: no warp spans two partitions)"
                         : "");
        top += LIMIT_PITCH;
    }
    return top;
}

static void draw_occupancy_curve(Drawing *drawing, Box box, const Occupancy *occupancy,
                                 const OccupancyCurve *given, const FigureOptions *options)
{
    OccupancyCurve points = *given;
    for (size_t i = 0; options->blank && i < points.count; i++)
        points.y[i] = NAN;
    char mark[64];
    text_print(mark, sizeof mark, "%s: %s", units_real(points.present_x).text,
               units_percent(occupancy->fraction).text);
    Curve curve = {.x_title = points.x_title,
                   .y_title = "occupancy",
                   .y_is_share = true,
                   .count = points.count,
                   .x = points.x,
                   .y = points.y,
                   .mark = options->blank ? NULL : mark,
                   .mark_x = points.present_x,
                   .mark_y = occupancy->fraction};
    curve_draw(drawing, box, &curve, options->mono);
}

void plots_draw_occupancy(Drawing *drawing, double top, const Run *run, const FigureOptions *options)
{
    Occupancy occupancy = occupancy_compute(&run->machine.sm, occupancy_needs(&run->launch));
    Lettering bold = {11, INK_TEXT, ANCHOR_START, true};
    if (options->blank)
        drawing_text(drawing, (Point){FIGURE_MARGIN, top + 6}, bold,
                     "Blocks of %d threads, %d registers each, %s shared: how many fit an SM?",
                     occupancy.needs.threads, occupancy.needs.regs, units_bytes(occupancy.needs.smem).text);
    else
        drawing_text(drawing, (Point){FIGURE_MARGIN, top + 6}, bold,
                     "%d block%s of %d threads: %d of %d warps, %s occupancy", occupancy.blocks,
                     text_plural(occupancy.blocks), occupancy.needs.threads, occupancy.warps,
                     occupancy.sm.max_warps, units_percent(occupancy.fraction).text);
    drawing_text(drawing, (Point){FIGURE_MARGIN, top + 27}, (Lettering){9.5, INK_MUTED, ANCHOR_START, false},
                 "what the SM has / what a block takes, after rounding → whole blocks that fit");
    top = draw_limits(drawing, top + 36, &occupancy, options) + 14;
    OccupancyCurve curves[CURVE_COUNT];
    int count = occupancy_curves(&occupancy, CURVE_COUNT, curves);
    for (int i = 0; i < count; i++) {
        double width = (drawing->width - 2 * FIGURE_MARGIN) / count;
        draw_occupancy_curve(drawing, (Box){FIGURE_MARGIN + i * width, top, width - 8, OCCUPANCY_HEIGHT},
                             &occupancy, &curves[i], options);
    }
    drawing->height = top + OCCUPANCY_HEIGHT + FIGURE_MARGIN - 6;
}
