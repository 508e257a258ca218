#include "view/canvas/theme.h"

#include "base/text.h"

typedef struct {
    short foreground, background;
} Pair;

typedef struct {
    Pair themes[THEME_COUNT]; // of 256 colours
    Pair basic;               // of 8
    Style basic_attributes, mono_attributes;
} RoleColours;

enum { OWN = COLOUR_DEFAULT };
enum { BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE };
enum { BOLD = STYLE_BOLD, REVERSE = STYLE_REVERSE, DIM = STYLE_DIM, UNDERLINE = STYLE_UNDERLINE };
enum { PAPER = 231, SOOT = 16 };

// The dark theme's inks are mid-tones, so that it stays readable on a light terminal. The projector theme
// brings its own white. The colour-blind theme follows Okabe and Ito's palette and sets issues apart by
// brightness. In each, the fills of the families stay apart for eyes that lack red or green cones.
// clang-format off
static const RoleColours role_colours[ROLE_COUNT] = {
    //                              dark        light       projector      colour-blind 8 colours
    [ROLE_TEXT] =                 {{{OWN, OWN}, {OWN, OWN}, {SOOT, PAPER}, {OWN, OWN}}, {OWN, OWN}, 0, 0},
    [ROLE_MUTED] =                {{{245, OWN}, {242, OWN}, {236, PAPER},  {245, OWN}}, {OWN, OWN}, 0, 0},
    [ROLE_RULE] =                 {{{240, OWN}, {250, OWN}, {244, PAPER},  {240, OWN}}, {OWN, OWN}, DIM, DIM},
    [ROLE_ACCENT] =               {{{38, OWN},  {25, OWN},  {19, PAPER},   {39, OWN}},  {CYAN, OWN}, 0, 0},
    [ROLE_GOOD] =                 {{{71, OWN},  {28, OWN},  {22, PAPER},   {39, OWN}},  {GREEN, OWN}, 0, 0},
    [ROLE_WARNING] =              {{{208, OWN}, {166, OWN}, {124, PAPER},  {208, OWN}}, {RED, OWN}, BOLD, BOLD},
    [ROLE_ERROR] =                {{{203, OWN}, {160, OWN}, {160, PAPER},  {202, OWN}}, {RED, OWN}, BOLD, BOLD},
    [ROLE_HIGHLIGHT] =            {{{16, 252},  {231, 238}, {PAPER, SOOT}, {16, 252}},  {OWN, OWN}, REVERSE, REVERSE},
    [ROLE_BAR] =                  {{{250, 236}, {238, 254}, {SOOT, 252},   {250, 236}}, {OWN, OWN}, REVERSE, REVERSE},
    [ROLE_BAR_KEY] =              {{{231, 236}, {16, 254},  {SOOT, 252},   {231, 236}}, {OWN, OWN}, REVERSE | BOLD, REVERSE | BOLD},
    [ROLE_BRAND] =                {{{231, 240}, {231, 240}, {PAPER, SOOT}, {231, 240}}, {WHITE, BLUE}, BOLD, REVERSE | BOLD},
    [ROLE_BADGE_MODEL] =          {{{16, 114},  {16, 114},  {PAPER, 22},   {16, 117}},  {BLACK, GREEN}, 0, BOLD},
    [ROLE_BADGE_MEASURED] =       {{{16, 117},  {16, 117},  {PAPER, 19},   {16, 214}},  {BLACK, CYAN}, 0, BOLD},
    [ROLE_BADGE_SAMPLED] =        {{{16, 183},  {16, 183},  {PAPER, 54},   {16, 182}},  {WHITE, MAGENTA}, 0, BOLD},
    [ROLE_BADGE_DRAWN] =          {{{16, 222},  {16, 222},  {SOOT, 220},   {16, 253}},  {BLACK, YELLOW}, 0, BOLD},
    [ROLE_ALERT] =                {{{231, 88},  {52, 224},  {PAPER, 124},  {231, 130}}, {WHITE, RED}, BOLD, REVERSE | BOLD},

    [ROLE_FILL + HUE_SELECTED] =  {{{231, 199}, {231, 163}, {PAPER, 126},  {16, 220}},  {WHITE, MAGENTA}, BOLD, REVERSE | BOLD},
    [ROLE_FILL + HUE_ELIGIBLE] =  {{{231, 27},  {17, 111},  {PAPER, 20},   {231, 25}},  {WHITE, BLUE}, BOLD, BOLD},
    [ROLE_FILL + HUE_MEMORY] =    {{{230, 94},  {52, 221},  {SOOT, 220},   {255, 239}}, {BLACK, YELLOW}, 0, 0},
    [ROLE_FILL + HUE_SHARED] =    {{{231, 31},  {23, 116},  {SOOT, 45},    {231, 166}}, {BLACK, CYAN}, 0, 0},
    [ROLE_FILL + HUE_MATH] =      {{{16, 107},  {22, 150},  {SOOT, 114},   {16, 72}},   {BLACK, GREEN}, 0, 0},
    [ROLE_FILL + HUE_SYNC] =      {{{255, 243}, {231, 245}, {SOOT, 248},   {16, 139}},  {BLACK, WHITE}, 0, 0},
    [ROLE_FILL + HUE_FETCH] =     {{{224, 52},  {231, 167}, {PAPER, 160},  {16, 153}},  {WHITE, RED}, 0, 0},
    [ROLE_FILL + HUE_STALLED] =   {{{230, 94},  {52, 221},  {SOOT, 220},   {255, 239}}, {BLACK, YELLOW}, 0, 0},
    [ROLE_FILL + HUE_ACTIVE] =    {{{255, 29},  {22, 115},  {SOOT, 121},   {16, 248}},  {BLACK, GREEN}, 0, 0},
    [ROLE_FILL + HUE_UNUSED] =    {{{239, OWN}, {250, OWN}, {246, PAPER},  {239, OWN}}, {OWN, OWN}, DIM, DIM},

    [ROLE_INK + HUE_SELECTED] =   {{{170, OWN}, {163, OWN}, {126, PAPER},  {178, OWN}}, {MAGENTA, OWN}, 0, 0},
    [ROLE_INK + HUE_ELIGIBLE] =   {{{33, OWN},  {26, OWN},  {20, PAPER},   {32, OWN}},  {BLUE, OWN}, BOLD, 0},
    [ROLE_INK + HUE_MEMORY] =     {{{136, OWN}, {136, OWN}, {94, PAPER},   {245, OWN}}, {YELLOW, OWN}, 0, 0},
    [ROLE_INK + HUE_SHARED] =     {{{38, OWN},  {30, OWN},  {24, PAPER},   {166, OWN}}, {CYAN, OWN}, 0, 0},
    [ROLE_INK + HUE_MATH] =       {{{106, OWN}, {64, OWN},  {28, PAPER},   {36, OWN}},  {GREEN, OWN}, 0, 0},
    [ROLE_INK + HUE_SYNC] =       {{{246, OWN}, {241, OWN}, {239, PAPER},  {139, OWN}}, {OWN, OWN}, 0, 0},
    [ROLE_INK + HUE_FETCH] =      {{{167, OWN}, {160, OWN}, {160, PAPER},  {74, OWN}},  {RED, OWN}, 0, 0},
    [ROLE_INK + HUE_STALLED] =    {{{136, OWN}, {136, OWN}, {94, PAPER},   {245, OWN}}, {YELLOW, OWN}, 0, 0},
    [ROLE_INK + HUE_ACTIVE] =     {{{72, OWN},  {29, OWN},  {22, PAPER},   {247, OWN}}, {GREEN, OWN}, 0, 0},
    [ROLE_INK + HUE_UNUSED] =     {{{240, OWN}, {250, OWN}, {246, PAPER},  {240, OWN}}, {OWN, OWN}, DIM, DIM},

    [ROLE_TINT + HUE_SELECTED] =  {{{234, 175}, {127, 225}, {90, 225},     {234, 229}}, {MAGENTA, OWN}, BOLD, UNDERLINE},
    [ROLE_TINT + HUE_ELIGIBLE] =  {{{234, 110}, {26, 189},  {19, 189},     {234, 110}}, {BLUE, OWN}, BOLD, UNDERLINE},
    [ROLE_TINT + HUE_MEMORY] =    {{{234, 137}, {94, 230},  {SOOT, 229},   {234, 245}}, {YELLOW, OWN}, 0, DIM},
    [ROLE_TINT + HUE_SHARED] =    {{{234, 73},  {30, 195},  {SOOT, 195},   {234, 173}}, {CYAN, OWN}, 0, DIM},
    [ROLE_TINT + HUE_MATH] =      {{{234, 143}, {64, 193},  {SOOT, 193},   {234, 72}},  {GREEN, OWN}, 0, DIM},
    [ROLE_TINT + HUE_SYNC] =      {{{234, 248}, {241, 253},  {SOOT, 254},   {234, 139}}, {OWN, OWN}, 0, DIM},
    [ROLE_TINT + HUE_FETCH] =     {{{234, 174}, {124, 224}, {SOOT, 224},   {234, 153}}, {RED, OWN}, 0, DIM},
    [ROLE_TINT + HUE_STALLED] =   {{{234, 137}, {94, 230},  {SOOT, 229},   {234, 245}}, {YELLOW, OWN}, 0, DIM},
    [ROLE_TINT + HUE_ACTIVE] =    {{{234, 108}, {29, 194},  {SOOT, 194},   {234, 253}}, {GREEN, OWN}, 0, DIM},
    [ROLE_TINT + HUE_UNUSED] =    {{{239, OWN}, {250, OWN}, {246, PAPER},  {239, OWN}}, {OWN, OWN}, DIM, DIM},
};
// clang-format on

static const char *const theme_names[THEME_COUNT] = {"dark", "light", "projector", "colour-blind"};

const char *theme_name(Theme theme)
{
    return theme_names[theme];
}

bool theme_parse(const char *name, Theme *theme)
{
    if (text_same_name(name, "color-blind") || text_same(name, "colorblind") ||
        text_same(name, "colourblind"))
        name = theme_names[THEME_COLOUR_BLIND];
    for (Theme each = 0; each < THEME_COUNT; each++) {
        if (text_same_name(name, theme_names[each])) {
            *theme = each;
            return true;
        }
    }
    return false;
}

Paint theme_paint(Theme theme, Palette palette, Role role)
{
    const RoleColours *colours = &role_colours[role];
    if (palette == PALETTE_MONO)
        return (Paint){OWN, OWN, colours->mono_attributes};
    if (palette == PALETTE_8)
        return (Paint){colours->basic.foreground, colours->basic.background, colours->basic_attributes};
    bool is_heavy = (role >= ROLE_BAR_KEY && role <= ROLE_BADGE_DRAWN) ||
                    (theme == THEME_PROJECTOR && role != ROLE_TEXT && role != ROLE_BAR && role != ROLE_MUTED);
    return (Paint){colours->themes[theme].foreground, colours->themes[theme].background, is_heavy ? BOLD : 0};
}

Paint theme_paint_stacked(Theme theme, Hue lower, Hue upper)
{
    return (Paint){role_colours[ROLE_FILL + lower].themes[theme].background,
                   role_colours[ROLE_FILL + upper].themes[theme].background, 0};
}

// xterm's 6x6x6 cube and grey ramp; the themes leave the first 16 colours, which users redefine, alone.
static uint32_t rgb_of(int colour)
{
    if (colour >= 232)
        return 0x010101U * (uint32_t)(8 + 10 * (colour - 232));
    uint32_t rgb = 0;
    for (int weight = 36; weight > 0; weight /= 6) {
        int level = (colour - 16) / weight % 6;
        rgb = rgb << 8 | (uint32_t)(level ? 55 + 40 * level : 0);
    }
    return rgb;
}

void theme_rgb(Theme theme, Style style, uint32_t *foreground, uint32_t *background)
{
    Pair pair = role_colours[style & STYLE_ROLE_MASK].themes[theme];
    if (style_block(style)) {
        Paint stacked = theme_paint_stacked(theme, style_lower(style), style_upper(style));
        pair = (Pair){(short)stacked.foreground, (short)stacked.background};
    }
    Pair own = theme == THEME_LIGHT ? (Pair){SOOT, PAPER} : (Pair){252, 234};
    uint32_t ink = rgb_of(pair.foreground == OWN ? own.foreground : pair.foreground);
    uint32_t paper = rgb_of(pair.background == OWN ? own.background : pair.background);
    *foreground = style & STYLE_REVERSE ? paper : ink;
    *background = style & STYLE_REVERSE ? ink : paper;
}
