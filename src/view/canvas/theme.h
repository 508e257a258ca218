// Colour roles and the themes that colour them. Drawing code names a role, never a colour.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The hues of the diagram. Each has three roles: a fill, an ink and a tint. Other panes borrow them.
typedef enum {
    HUE_SELECTED, // magenta
    HUE_ELIGIBLE, // blue
    HUE_MEMORY,   // ochre
    HUE_SHARED,   // teal
    HUE_MATH,     // green
    HUE_SYNC,     // grey
    HUE_FETCH,    // red
    HUE_STALLED,  // ochre: stalled, with no reason given
    HUE_ACTIVE,   // dark green: resident, state not observed
    HUE_UNUSED,   // barely off the background
    HUE_COUNT
} Hue;

// There are fewer than 64 roles, so a terminal of 8 colours has a colour pair for each.
typedef enum {
    ROLE_TEXT,  // the terminal's own colours
    ROLE_MUTED, // labels and units
    ROLE_RULE,  // lines and empty tracks; never essential text
    ROLE_ACCENT,
    ROLE_GOOD,
    ROLE_WARNING,
    ROLE_ERROR,
    ROLE_HIGHLIGHT, // filled: the chosen row of a list, the cursor's cycle
    ROLE_BAR,       // filled: the title and key bars
    ROLE_BAR_KEY,
    ROLE_BRAND,
    ROLE_BADGE_MODEL,
    ROLE_BADGE_MEASURED,
    ROLE_BADGE_SAMPLED,
    ROLE_BADGE_DRAWN,
    ROLE_ALERT,                       // filled: an error shown in place
    ROLE_FILL,                        // + Hue: a solid cell
    ROLE_INK = ROLE_FILL + HUE_COUNT, // + Hue: text or a bar on the plain background
    ROLE_TINT = ROLE_INK + HUE_COUNT, // + Hue: a washed-out cell, for what is inferred
    ROLE_COUNT = ROLE_TINT + HUE_COUNT
} Role;

// A Role, or'ed with any of these attributes.
typedef unsigned Style;
#define STYLE_ROLE_MASK 0xffU
#define STYLE_BOLD 0x100U
#define STYLE_UNDERLINE 0x200U
#define STYLE_REVERSE 0x400U
#define STYLE_DIM 0x800U

#define STYLE_FILL(hue) ((Style)ROLE_FILL + (Style)(hue))
#define STYLE_INK(hue) ((Style)ROLE_INK + (Style)(hue))
#define STYLE_TINT(hue) ((Style)ROLE_TINT + (Style)(hue))

static inline Style hue_style(Hue hue, bool is_inferred)
{
    return is_inferred ? STYLE_TINT(hue) : STYLE_FILL(hue);
}

// Or'ed with a fill: where there are colours enough, the cell shows so many eighths of one hue under another,
// in place of its glyph. A nibble holds each.
#define STYLE_STACKED(lower, upper, eighths)                                                                 \
    ((Style)(lower) << 12 | (Style)(upper) << 16 | (Style)(eighths) << 20)

static inline Hue style_lower(Style style)
{
    return style >> 12 & 0xf;
}

static inline Hue style_upper(Style style)
{
    return style >> 16 & 0xf;
}

// The block element of a stacked cell; 0 for any other.
static inline uint32_t style_block(Style style)
{
    return style >> 20 ? 0x2580 + (style >> 20) : 0;
}

typedef enum { THEME_DARK, THEME_LIGHT, THEME_PROJECTOR, THEME_COLOUR_BLIND, THEME_COUNT } Theme;

typedef enum { PALETTE_MONO, PALETTE_8, PALETTE_256 } Palette;

#define COLOUR_DEFAULT (-1)

typedef struct {
    int foreground, background; // numbers in the palette, or COLOUR_DEFAULT
    Style attributes;           // to combine with the cell's own; two STYLE_REVERSEs cancel
} Paint;

const char *theme_name(Theme theme);
bool theme_parse(const char *name, Theme *theme);

Paint theme_paint(Theme theme, Palette palette, Role role);
// Of 256 colours.
Paint theme_paint_stacked(Theme theme, Hue lower, Hue upper);

// A whole style as 0xRRGGBB, with default colours and STYLE_REVERSE resolved: for pictures of a canvas.
void theme_rgb(Theme theme, Style style, uint32_t *foreground, uint32_t *background);
