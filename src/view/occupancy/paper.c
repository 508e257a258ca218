// The Occupancy view as a figure. A worksheet keeps the axes and leaves the curves to be drawn.
#include "base/alloc.h"
#include "base/text.h"
#include "view/occupancy/occupancy.h"

#include <math.h>

enum { WIDTH = 760, CURVE_HEIGHT = 220, LIMIT_PITCH = 20 };

// A row for each limit: its division, and a box for each block that it allows. Those that get to run are
// filled.
static void draw_limits(Paper *paper, const Occupancy *occupancy)
{
    enum { NAME_WIDTH = 100, SUM_WIDTH = 210, MOST_BOXES = 32, BOX_PITCH = 10 };
    Ink ink = paper->options->mono ? INK_TEXT : 0x005fd7;
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        const LimitUse *use = &occupancy->limits[limit];
        if (use->blocks == OCCUPANCY_UNLIMITED)
            continue;
        Lettering lettering = {10, INK_TEXT, ANCHOR_START,
                               !paper->hides_answer && occupancy_is_limited_by(occupancy, limit)};
        Point at = {FIGURE_MARGIN, paper->y + LIMIT_PITCH / 2.0};
        drawing_text(paper->drawing, at, lettering, "%s", limit_words(limit));
        at.x += NAME_WIDTH;
        drawing_text(paper->drawing, at, lettering, "%7s / %-7s → %s", units_count(use->capacity).text,
                     paper->hides_answer ? "______" : units_count(use->taken).text,
                     paper->hides_answer ? "____" : units_count(use->blocks).text);
        at.x += SUM_WIDTH;
        int boxes = paper->hides_answer ? 0 : MIN(use->blocks, MOST_BOXES);
        for (int i = 0; i < boxes; i++)
            drawing_box(
                paper->drawing, (Box){at.x + i * BOX_PITCH, at.y - 6, BOX_PITCH - 2.5, 12},
                (Brush){i < occupancy->blocks ? ink_mix(ink, INK_PAPER, 0.35) : NO_INK, ink, 0.7, false});
        drawing_text(paper->drawing, (Point){at.x + boxes * BOX_PITCH + 4, at.y}, lettering, "%s%s%s",
                     boxes && boxes < use->blocks ? "… " : "", lettering.bold ? "the limit " : "",
                     !paper->hides_answer && use->taken > 0 && use->capacity / use->taken > use->blocks &&
                             use->blocks > 0
                         ? "(less: no warp spans two partitions)"
                         : "");
        paper->y += LIMIT_PITCH;
    }
}

static void draw_curve(Paper *paper, Box box, const Occupancy *occupancy, OccupancyCurve *points)
{
    for (size_t i = 0; paper->hides_answer && i < points->count; i++)
        points->y[i] = NAN;
    char mark[64];
    text_print(mark, sizeof mark, "%s: %s", units_real(points->present_x).text,
               units_percent(occupancy->fraction).text);
    Curve curve = {.x_title = points->x_title,
                   .y_title = "occupancy",
                   .y_is_share = true,
                   .count = points->count,
                   .x = points->x,
                   .y = points->y,
                   .mark = paper->hides_answer ? NULL : mark,
                   .mark_x = points->present_x,
                   .mark_y = occupancy->fraction};
    curve_draw(paper->drawing, box, &curve, paper->options->mono);
}

bool occupancy_draw_paper(View *view, Paper *paper, Error *error)
{
    (void)error;
    const Run *run = view_run(view);
    if (run->kind != RUN_MODEL)
        return true;
    paper_begin(paper, WIDTH);
    Occupancy occupancy = occupancy_compute(&run->machine.sm, occupancy_needs(&run->launch));
    Lettering bold = {11, INK_TEXT, ANCHOR_START, true};
    if (paper->hides_answer)
        drawing_text(paper->drawing, (Point){FIGURE_MARGIN, paper->y + 6}, bold,
                     "Blocks of %d threads, %d registers each, %s shared: how many fit an SM?",
                     occupancy.needs.threads, occupancy.needs.regs, units_bytes(occupancy.needs.smem).text);
    else
        drawing_text(paper->drawing, (Point){FIGURE_MARGIN, paper->y + 6}, bold,
                     "%d block%s of %d threads: %d of %d warps, %s occupancy", occupancy.blocks,
                     text_plural(occupancy.blocks), occupancy.needs.threads, occupancy.warps,
                     occupancy.sm.max_warps, units_percent(occupancy.fraction).text);
    drawing_text(paper->drawing, (Point){FIGURE_MARGIN, paper->y + 27},
                 (Lettering){9.5, INK_MUTED, ANCHOR_START, false},
                 "what the SM has / what a block takes, after rounding → whole blocks that fit");
    paper->y += 36;
    draw_limits(paper, &occupancy);
    paper->y += 14;
    OccupancyCurve curves[CURVE_COUNT];
    int count = occupancy_curves(&occupancy, CURVE_COUNT, curves);
    for (int i = 0; i < count; i++) {
        double width = ((double)WIDTH - 2 * FIGURE_MARGIN) / count;
        draw_curve(paper, (Box){FIGURE_MARGIN + i * width, paper->y, width - 8, CURVE_HEIGHT}, &occupancy,
                   &curves[i]);
    }
    paper->y += CURVE_HEIGHT;
    return true;
}
