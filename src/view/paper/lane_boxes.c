// What the figures of the Lanes and Map views are both made of.
#include "base/alloc.h"
#include "base/text.h"
#include "view/paper/paper.h"

enum { GAP = 2 };

void lane_row_statement(Paper *paper, const char *lead, const char *rest)
{
    paper_statement(paper, lead, rest);
    paper->y += 6;
}

Box lane_row_box(const Paper *paper, int lane)
{
    double pitch = (double)LANE_PITCH * WARP_LANES / MAX(paper->lanes, WARP_LANES);
    return (Box){LANE_LEFT + lane * pitch, paper->y, pitch - GAP, LANE_PITCH - GAP};
}

void lane_row_ruler(Paper *paper)
{
    char number[8];
    for (int lane = 0; lane < paper->lanes; lane++)
        drawing_label(paper->drawing, lane_row_box(paper, lane),
                      (Lettering){9, INK_MUTED, ANCHOR_MIDDLE, false},
                      text_print(number, sizeof number, "%d", lane));
    lane_row_end(paper, "lane", "", false);
}

void lane_row_fill(const Paper *paper, Box box, LaneLook look, const char *text)
{
    static const StateFamily families[] = {[LANE_OPEN] = FAMILY_UNUSED,
                                           [LANE_PRESENT] = FAMILY_ELIGIBLE,
                                           [LANE_RUNS] = FAMILY_SELECTED,
                                           [LANE_IDLE] = FAMILY_SYNC};
    if (look == LANE_ABSENT) {
        drawing_box(paper->drawing, box, (Brush){NO_INK, INK_GRID, 0.7, true});
        return;
    }
    const StateLook *state = &paper->looks.families[families[look]];
    Brush brush = state->box;
    brush.line_width = 0.7;
    drawing_box(paper->drawing, box, brush);
    drawing_label(paper->drawing, box, (Lettering){8.5, state->text, ANCHOR_MIDDLE, false}, text);
}

void lane_row_end(Paper *paper, const char *label, const char *remark, bool is_bold)
{
    double middle = paper->y + (LANE_PITCH - GAP) / 2.0;
    drawing_text(paper->drawing, (Point){LANE_LEFT - 8, middle},
                 (Lettering){10, INK_TEXT, ANCHOR_END, is_bold}, "%.10s", label);
    drawing_text(paper->drawing, (Point){LANE_RIGHT + 6, middle},
                 (Lettering){10, INK_TEXT, ANCHOR_START, is_bold}, "%s", remark);
    paper->y += LANE_PITCH;
}

void lane_row_key(Paper *paper, const char *runs, const char *idle)
{
    paper->y += 6;
    Box box = lane_row_box(paper, 0);
    for (LaneLook look = LANE_RUNS; look <= LANE_IDLE; look++) {
        const char *name = look == LANE_RUNS ? runs : idle;
        lane_row_fill(paper, box, look, "");
        drawing_text(paper->drawing, (Point){box.x + LANE_PITCH + 3, box.y + box.height / 2},
                     (Lettering){10, INK_TEXT, ANCHOR_START, false}, "%s", name);
        box.x += 2 * LANE_PITCH + drawing_text_width(name, 10);
    }
    paper->y += LANE_PITCH + 8;
}
