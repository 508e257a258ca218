#include "view/paper/lane_boxes.h"

#include "base/text.h"

enum { GAP = 2 };

void lane_sheet_statement(LaneSheet *sheet, const char *lead, const char *rest)
{
    sheet->y += figure_statement(sheet->drawing, sheet->y, lead, rest) + 6;
}

Box lane_sheet_box(const LaneSheet *sheet, int lane)
{
    return (Box){LANE_LEFT + lane * LANE_PITCH, sheet->y, LANE_PITCH - GAP, LANE_PITCH - GAP};
}

void lane_sheet_ruler(LaneSheet *sheet)
{
    char number[8];
    for (int lane = 0; lane < WARP_LANES; lane++)
        drawing_label(sheet->drawing, lane_sheet_box(sheet, lane),
                      (Lettering){9, INK_MUTED, ANCHOR_MIDDLE, false},
                      text_print(number, sizeof number, "%d", lane));
    lane_sheet_end_row(sheet, "lane", "", false);
}

void lane_sheet_fill(const LaneSheet *sheet, Box box, LaneLook look, const char *text)
{
    static const StateFamily families[] = {[LANE_OPEN] = FAMILY_UNUSED,
                                           [LANE_PRESENT] = FAMILY_ELIGIBLE,
                                           [LANE_RUNS] = FAMILY_SELECTED,
                                           [LANE_IDLE] = FAMILY_SYNC};
    if (look == LANE_ABSENT) {
        drawing_box(sheet->drawing, box, (Brush){NO_INK, INK_GRID, 0.7, true});
        return;
    }
    const StateLook *state = &sheet->looks.families[families[look]];
    Brush brush = state->box;
    brush.line_width = 0.7;
    drawing_box(sheet->drawing, box, brush);
    drawing_label(sheet->drawing, box, (Lettering){8.5, state->text, ANCHOR_MIDDLE, false}, text);
}

void lane_sheet_end_row(LaneSheet *sheet, const char *label, const char *remark, bool is_bold)
{
    double middle = sheet->y + (LANE_PITCH - GAP) / 2.0;
    drawing_text(sheet->drawing, (Point){LANE_LEFT - 8, middle},
                 (Lettering){10, INK_TEXT, ANCHOR_END, is_bold}, "%.10s", label);
    drawing_text(sheet->drawing, (Point){LANE_RIGHT + 6, middle},
                 (Lettering){10, INK_TEXT, ANCHOR_START, is_bold}, "%s", remark);
    sheet->y += LANE_PITCH;
}

void lane_sheet_key(LaneSheet *sheet, const char *runs, const char *idle)
{
    sheet->y += 6;
    Box box = lane_sheet_box(sheet, 0);
    for (LaneLook look = LANE_RUNS; look <= LANE_IDLE; look++) {
        const char *name = look == LANE_RUNS ? runs : idle;
        lane_sheet_fill(sheet, box, look, "");
        drawing_text(sheet->drawing, (Point){box.x + LANE_PITCH + 3, box.y + box.height / 2},
                     (Lettering){10, INK_TEXT, ANCHOR_START, false}, "%s", name);
        box.x += 2 * LANE_PITCH + drawing_text_width(name, 10);
    }
    sheet->y += LANE_PITCH + 8;
}
