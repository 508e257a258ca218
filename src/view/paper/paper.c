#include "view/paper/paper.h"

#include "base/text.h"
#include "base/unicode.h"

#include <math.h>
#include <stdlib.h>

void paper_begin(Paper *paper, double width)
{
    Drawing *drawing = paper->drawing;
    const char *title = paper->title, *source = paper->source;
    drawing->width = width;
    char badge[32] = "";
    for (size_t i = 0; source[i] && i + 1 < sizeof badge; i++)
        badge[i] = text_upper(source[i]);
    double badge_width = drawing_text_width(badge, 9) + 14, middle = FIGURE_MARGIN + 2;
    Box frame = {drawing->width - FIGURE_MARGIN - badge_width, middle - 9, badge_width, 18};
    drawing_box(drawing, frame, (Brush){NO_INK, INK_MUTED, 0.8, false});
    drawing_label(drawing, frame, (Lettering){9, INK_TEXT, ANCHOR_MIDDLE, true}, badge);

    double room = frame.x - FIGURE_MARGIN - 12;
    double size = fmax(9, fmin(13, room / fmax(1, drawing_text_width(title, 1))));
    size_t length = unicode_fit(title, (int)(room / (size * DRAWING_ADVANCE) + 0.01));
    drawing_text(drawing, (Point){FIGURE_MARGIN, middle}, (Lettering){size, INK_TEXT, ANCHOR_START, true},
                 "%.*s%s", (int)length, title, title[length] ? "…" : "");
    paper->y = middle + 22;
}

void paper_statement(Paper *paper, const char *lead, const char *rest)
{
    char *text = *lead ? text_format("**%s** %s", lead, rest) : text_copy(rest);
    paper->y += drawing_paragraph(paper->drawing, (Point){FIGURE_MARGIN, paper->y},
                                  paper->drawing->width - 2 * FIGURE_MARGIN,
                                  (Lettering){10, INK_TEXT, ANCHOR_START, false}, text);
    free(text);
}

double figure_tick_step(double length, int most_ticks)
{
    double least = length / fmax(most_ticks, 1);
    if (!(least > 0))
        return 1;
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}
