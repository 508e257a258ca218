// How each state looks on paper, and the legend that says so.
#include "base/alloc.h"
#include "base/text.h"
#include "view/paper/paper.h"

enum { BLACK = 0x000000, PAPER_VIOLET = 0x8787af, SWATCH = 18, ENTRY_GAP = 14, LEGEND_SIZE = 10 };

static const struct {
    Ink grey;
    double hatch_pitch;
} mono_fills[FAMILY_COUNT] = {
    [FAMILY_UNUSED] = {INK_PAPER, 0},  [FAMILY_ACTIVE] = {0xb4b4b4, 3},   [FAMILY_SELECTED] = {BLACK, 0},
    [FAMILY_ELIGIBLE] = {0x969696, 0}, [FAMILY_STALLED] = {0xf0f0f0, 12}, [FAMILY_MEMORY] = {0xe2e2e2, 0},
    [FAMILY_SHARED] = {0xd6d6d6, 6},   [FAMILY_MATH] = {0xfafafa, 4},     [FAMILY_SYNC] = {0xc4c4c4, 0},
    [FAMILY_FETCH] = {0xececec, 2.5},
};

static StateLook mono_look(StateFamily family)
{
    Ink grey = mono_fills[family].grey;
    return (StateLook){{grey, BLACK, family == FAMILY_ELIGIBLE ? 1.6 : 0.7, false},
                       family == FAMILY_SELECTED ? INK_PAPER : BLACK,
                       grey,
                       mono_fills[family].hatch_pitch};
}

// Stalls are the background of the picture, so they are paler than the two states that mean progress.
static StateLook colour_look(Theme theme, StateFamily family)
{
    uint32_t text, fill;
    theme_rgb(theme == THEME_COLOUR_BLIND ? theme : THEME_DARK, STYLE_FILL(family_hue(family)), &text, &fill);
    // Made pale, the screen's dark green would pass for the teal of shared memory, and barriers are grey.
    Ink hue = family == FAMILY_ACTIVE ? PAPER_VIOLET : (Ink)fill;
    if (family == FAMILY_SELECTED)
        return (StateLook){{hue, ink_mix(hue, BLACK, 0.25), 1.2, false}, (Ink)text, hue, 0};
    bool is_eligible = family == FAMILY_ELIGIBLE;
    return (StateLook){
        {ink_mix(hue, INK_PAPER, is_eligible ? 0.76 : 0.82), hue, is_eligible ? 1.4 : 0.9, false},
        ink_mix(hue, BLACK, 0.3),
        ink_mix(hue, INK_PAPER, is_eligible ? 0.3 : 0.62),
        0};
}

StateLooks state_looks(Theme theme, bool mono)
{
    StateLooks looks = {.bubble = mono ? BLACK : 0xc2410c};
    for (StateFamily family = 0; family < FAMILY_COUNT; family++)
        looks.families[family] = mono ? mono_look(family) : colour_look(theme, family);
    looks.families[FAMILY_UNUSED] = (StateLook){{INK_PAPER, 0xa8a8a8, 0.7, false}, INK_MUTED, INK_PAPER, 0};
    return looks;
}

double state_label_size(Box box)
{
    return MIN(box.height * 0.42 + 1, 16);
}

static void fill(Drawing *drawing, Box box, const StateLook *look, Brush brush, bool is_inferred)
{
    if (is_inferred)
        brush = (Brush){ink_mix(brush.fill, INK_PAPER, 0.35), look->box.stroke, 0.7, true};
    drawing_box(drawing, box, brush);
    if (look->hatch_pitch > 0)
        drawing_hatch(drawing, box, 0x909090, look->hatch_pitch);
}

void state_draw_cell(Drawing *drawing, Box box, const StateLooks *looks, StateFamily family, bool is_inferred,
                     const char *label)
{
    const StateLook *look = &looks->families[family];
    fill(drawing, box, look, look->box, is_inferred);
    char text[64];
    if (family != FAMILY_UNUSED)
        drawing_label(
            drawing, box,
            (Lettering){state_label_size(box), look->text, ANCHOR_MIDDLE, family == FAMILY_SELECTED},
            text_print(text, sizeof text, "%s%s%s", family_glyph(family),
                       *label && box.width >= 40 ? " " : "", label));
}

void state_draw_bar(Drawing *drawing, Box box, const StateLooks *looks, StateFamily family, bool is_inferred,
                    const char *label)
{
    const StateLook *look = &looks->families[family];
    fill(drawing, box, look, (Brush){look->solid, NO_INK, 0, false}, is_inferred);
    Lettering lettering = {8, family == FAMILY_SELECTED ? look->text : INK_TEXT, ANCHOR_MIDDLE, false};
    if (drawing_text_width(label, 6) + 2 <= box.width)
        drawing_label(drawing, box, lettering, label);
}

typedef struct {
    Drawing *drawing;
    const StateLooks *looks;
    bool is_close;
    Point pen;
} LegendPen;

static void add_entry(LegendPen *legend, StateFamily family, bool is_inferred, const char *name)
{
    Box swatch = {legend->pen.x, legend->pen.y, SWATCH, SWATCH};
    legend->pen.x += SWATCH + 5 + drawing_text_width(name, LEGEND_SIZE) + ENTRY_GAP;
    if (!legend->drawing)
        return;
    bool is_cell = legend->is_close || family == FAMILY_UNUSED;
    (is_cell ? state_draw_cell : state_draw_bar)(legend->drawing, swatch, legend->looks, family, is_inferred,
                                                 "");
    drawing_text(legend->drawing, (Point){swatch.x + SWATCH + 5, swatch.y + SWATCH / 2.0},
                 (Lettering){LEGEND_SIZE, INK_TEXT, ANCHOR_START, false}, "%s", name);
}

// Under the entries from `left` to the pen.
static void add_bracket(const LegendPen *legend, double left, int depth, const char *name)
{
    double right = legend->pen.x - ENTRY_GAP, y = legend->pen.y + SWATCH + 11 + 17 * depth;
    double middle = (left + right) / 2, gap = drawing_text_width(name, 9) / 2 + 5;
    if (!legend->drawing || right <= left)
        return;
    Brush line = {NO_INK, INK_MUTED, 0.7, false};
    drawing_path(legend->drawing, (Point[]){{left, y - 5}, {left, y}, {middle - gap, y}}, 3, line);
    drawing_path(legend->drawing, (Point[]){{right, y - 5}, {right, y}, {middle + gap, y}}, 3, line);
    drawing_text(legend->drawing, (Point){middle, y}, (Lettering){9, INK_MUTED, ANCHOR_MIDDLE, false}, "%s",
                 name);
}

double state_draw_legend(Drawing *drawing, Point at, const StateLooks *looks, const LegendContents *contents,
                         bool is_close)
{
    LegendPen legend = {drawing, looks, is_close, at};
    add_entry(&legend, FAMILY_SELECTED, false, family_name(FAMILY_SELECTED));
    if (contents->families[FAMILY_ELIGIBLE]) {
        add_entry(&legend, FAMILY_ELIGIBLE, false, family_name(FAMILY_ELIGIBLE));
        add_bracket(&legend, at.x, 0, "eligible: could issue");
    }
    double stalls_left = legend.pen.x;
    bool has_reasons = false;
    for (StateFamily family = FAMILY_STALLED; family < FAMILY_COUNT; family++) {
        if (contents->families[family])
            add_entry(&legend, family, false, family_name(family));
        has_reasons |= contents->families[family] && family != FAMILY_STALLED;
    }
    add_bracket(&legend, stalls_left, 0, has_reasons ? "stalled" : "cannot");
    if (contents->families[FAMILY_ACTIVE])
        add_entry(&legend, FAMILY_ACTIVE, false, "not observed");
    add_bracket(&legend, at.x, 1, "active: holds a slot");
    add_entry(&legend, FAMILY_UNUSED, false, family_name(FAMILY_UNUSED));
    if (contents->has_inferred)
        add_entry(&legend, FAMILY_UNUSED, true, "inferred");
    return legend.pen.x - ENTRY_GAP - at.x;
}
