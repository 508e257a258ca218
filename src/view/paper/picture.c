#include "view/paper/picture.h"

#include "base/alloc.h"
#include "base/unicode.h"

typedef struct {
    Ink ink, paper;
} Inks;

typedef struct {
    Drawing *drawing;
    Point origin;
    const Canvas *canvas;
    bool mono;
} Picture;

static Ink grey_of(Ink ink)
{
    return 0x010101 * (((ink >> 16) * 30 + (ink >> 8 & 0xff) * 59 + (ink & 0xff) * 11) / 100);
}

static Inks inks_of(const Picture *picture, Style style)
{
    uint32_t ink, paper;
    theme_rgb(picture->canvas->theme, style, &ink, &paper);
    Inks inks = {style & STYLE_DIM ? ink_mix((Ink)ink, (Ink)paper, 0.4) : (Ink)ink, (Ink)paper};
    return picture->mono ? (Inks){grey_of(inks.ink), grey_of(inks.paper)} : inks;
}

// The part of a cell, in eighths, that a block element or a straight line fills. Fonts leave seams there.
static bool solid_part(uint32_t glyph, Box *part)
{
    static const struct {
        uint32_t glyph;
        Box part;
    } parts[] = {{0x2500, {0, 3.75, 8, 0.5}}, {0x2501, {0, 3.4, 8, 1.2}}, {0x2502, {3.5, 0, 1, 8}},
                 {0x2580, {0, 0, 8, 4}},      {0x2590, {4, 0, 4, 8}},     {0x2591, {0, 0, 8, 8}},
                 {0x2592, {0, 0, 8, 8}},      {0x2593, {0, 0, 8, 8}},     {0x2594, {0, 0, 8, 1}}};
    if (glyph > 0x2580 && glyph <= 0x258F) {
        *part =
            glyph <= 0x2588 ? (Box){0, 0x2588 - glyph, 8, glyph - 0x2580} : (Box){0, 0, 0x2590 - glyph, 8};
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        *part = parts[i].part;
        if (parts[i].glyph == glyph)
            return true;
    }
    return false;
}

static void fill_cells(const Picture *picture, int x, int y, int count, Box part, Ink ink)
{
    Box box = {picture->origin.x + (x + part.x / 8) * PICTURE_CELL_WIDTH,
               picture->origin.y + (y + part.y / 8) * PICTURE_CELL_HEIGHT,
               (count - 1 + part.width / 8) * PICTURE_CELL_WIDTH, part.height / 8 * PICTURE_CELL_HEIGHT};
    // The hairline closes the seam that smoothing leaves between neighbours.
    drawing_box(picture->drawing, box, (Brush){ink, ink, 0.3, false});
}

static void draw_backgrounds(const Picture *picture, int y)
{
    const CanvasCell *row = canvas_cell(picture->canvas, 0, y);
    for (int x = 0, count; x < picture->canvas->width; x += count) {
        Ink paper = inks_of(picture, row[x].style).paper;
        for (count = 1; x + count < picture->canvas->width; count++) {
            if (inks_of(picture, row[x + count].style).paper != paper)
                break;
        }
        if (paper != inks_of(picture, ROLE_TEXT).paper)
            fill_cells(picture, x, y, count, (Box){0, 0, 8, 8}, paper);
    }
}

static int draw_solid(const Picture *picture, int x, int y, Box part)
{
    const CanvasCell *cell = canvas_cell(picture->canvas, x, y);
    int count = 1;
    while (part.width == 8 && x + count < picture->canvas->width && cell[count].glyph == cell->glyph &&
           cell[count].style == cell->style)
        count++;
    Inks inks = inks_of(picture, cell->style);
    bool is_shade = cell->glyph >= 0x2591 && cell->glyph <= 0x2593;
    fill_cells(picture, x, y, count, part,
               ink_mix(inks.paper, inks.ink, is_shade ? (cell->glyph - 0x2590) / 4.0 : 1));
    return count;
}

static bool is_plain_letter(const CanvasCell *cell)
{
    return cell->glyph > ' ' && cell->glyph < 0x7f;
}

// A word at a time, and any other symbol alone, so that no font's widths can shift the grid.
static int draw_word(const Picture *picture, int x, int y)
{
    const CanvasCell *cell = canvas_cell(picture->canvas, x, y);
    Buffer word = {0};
    int count = 0;
    do {
        char encoded[5];
        buffer_append(&word, encoded, unicode_encode(cell[count].glyph, encoded));
        if (cell[count].mark)
            buffer_append(&word, encoded, unicode_encode(cell[count].mark, encoded));
        count++;
    } while (x + count < picture->canvas->width && is_plain_letter(cell) && is_plain_letter(cell + count) &&
             cell[count].style == cell->style);
    Style own =
        theme_paint(picture->canvas->theme, PALETTE_256, (Role)(cell->style & STYLE_ROLE_MASK)).attributes;
    Lettering lettering = {PICTURE_CELL_WIDTH / DRAWING_ADVANCE, inks_of(picture, cell->style).ink,
                           ANCHOR_START, (cell->style | own) & STYLE_BOLD};
    Point at = {picture->origin.x + x * PICTURE_CELL_WIDTH,
                picture->origin.y + (y + 0.5) * PICTURE_CELL_HEIGHT};
    drawing_text(picture->drawing, at, lettering, "%s", buffer_text(&word));
    if (cell->style & STYLE_UNDERLINE)
        fill_cells(picture, x, y, count, (Box){0, 7.2, 8, 0.3}, lettering.ink);
    buffer_free(&word);
    return count;
}

void picture_draw(Drawing *drawing, Point at, const Canvas *canvas, bool mono)
{
    Picture picture = {drawing, at, canvas, mono};
    fill_cells(&picture, 0, 0, canvas->width, (Box){0, 0, 8, 8.0 * canvas->height},
               inks_of(&picture, ROLE_TEXT).paper);
    for (int y = 0; y < canvas->height; y++) {
        draw_backgrounds(&picture, y);
        for (int x = 0; x < canvas->width;) {
            const CanvasCell *cell = canvas_cell(canvas, x, y);
            uint32_t glyph = style_block(cell->style) ? style_block(cell->style) : cell->glyph;
            Box part;
            x += glyph <= ' '               ? 1
                 : solid_part(glyph, &part) ? draw_solid(&picture, x, y, part)
                                            : draw_word(&picture, x, y);
        }
    }
}
