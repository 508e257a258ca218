// The canvas, the themes and the widgets.
#include "base/alloc.h"
#include "support/support.h"
#include "view/canvas/symbols.h"
#include "view/canvas/widgets.h"

#include <math.h>
#include <string.h>

// Frees the canvas.
static void assert_shows(Canvas *canvas, const char *expected)
{
    Buffer text = {0};
    canvas_to_text(canvas, &text);
    ck_assert_str_eq(buffer_text(&text), expected);
    buffer_free(&text);
    canvas_free(canvas);
}

static Canvas blank(int width, int height)
{
    Canvas canvas = {0};
    canvas_reset(&canvas, width, height);
    return canvas;
}

START_TEST(control_characters_never_reach_a_cell)
{
    Canvas canvas = blank(20, 1);
    canvas_text(&canvas, 0, 0, ROLE_TEXT,
                "a\x1b[2J\rb\xc2\x9b\xff"
                "c");
    assert_shows(&canvas, "a\uFFFD[2J b\uFFFD\uFFFDc\n");
}

START_TEST(a_wide_character_is_never_cut_in_half)
{
    Canvas canvas = blank(5, 3);
    canvas_text(&canvas, 0, 0, ROLE_TEXT, "线程束");
    canvas_text(&canvas, -1, 1, ROLE_TEXT, "线程束");
    canvas_text(&canvas, 0, 2, ROLE_TEXT, "线程");
    canvas_text(&canvas, 1, 2, ROLE_TEXT, "ab");
    assert_shows(&canvas, "线程\n 程束\n ab\n");
}

START_TEST(a_combining_mark_takes_no_column)
{
    Canvas canvas = blank(4, 1);
    ck_assert_int_eq(canvas_text(&canvas, 0, 0, ROLE_TEXT, "e\u0301x"), 2);
    assert_shows(&canvas, "e\u0301x\n");
}

START_TEST(long_text_ends_in_an_ellipsis)
{
    Canvas canvas = blank(8, 3);
    canvas_fit(&canvas, 0, 0, 6, ALIGN_LEFT, ROLE_TEXT, "scoreboard");
    canvas_fit(&canvas, 0, 1, 6, ALIGN_LEFT, ROLE_TEXT, "线程束调度");
    canvas_fit(&canvas, 0, 2, 6, ALIGN_RIGHT, ROLE_TEXT, "75%");
    assert_shows(&canvas, "score…\n线程…\n   75%\n");
}

START_TEST(each_family_has_its_own_glyph_in_ascii_too)
{
    Canvas canvas = {.is_ascii = true};
    canvas_reset(&canvas, FAMILY_COUNT, 1);
    for (int family = 0; family < FAMILY_COUNT; family++) {
        canvas_text(&canvas, family, 0, ROLE_TEXT, family_glyph((StateFamily)family));
        ck_assert_uint_lt(canvas_cell(&canvas, family, 0)->glyph, 128);
        for (int other = 0; other < family; other++)
            ck_assert_uint_ne(canvas_cell(&canvas, family, 0)->glyph, canvas_cell(&canvas, other, 0)->glyph);
    }
    canvas_free(&canvas);
}

START_TEST(prose_wraps_and_drops_its_markup)
{
    Canvas canvas = blank(12, 2);
    ck_assert_int_eq(
        widget_prose(&canvas, canvas.clip, ROLE_TEXT, "**One warp** waits for `LDG` a long time"), 4);
    ck_assert(canvas_cell(&canvas, 0, 0)->style & STYLE_BOLD);
    ck_assert(!(canvas_cell(&canvas, 0, 1)->style & STYLE_BOLD));
    assert_shows(&canvas, "One warp\nwaits for…\n");
}

START_TEST(a_bar_shows_any_share_and_no_unknown_one)
{
    Canvas canvas = blank(4, 4);
    widget_bar(&canvas, 0, 0, 4, 0.625, ROLE_TEXT);
    widget_bar(&canvas, 0, 1, 4, 1e-9, ROLE_TEXT);
    widget_bar(&canvas, 0, 2, 4, 0, ROLE_TEXT);
    widget_bar(&canvas, 0, 3, 4, NAN, ROLE_TEXT);
    assert_shows(&canvas, "██▌╌\n▏╌╌╌\n╌╌╌╌\n\n");
}

START_TEST(a_plot_stays_inside_its_rectangle)
{
    const double x[] = {1, 2, 3, 4}, y[] = {0.25, NAN, 2, 1};
    PlotSeries series[] = {{"model", x, y, 4, ROLE_TEXT, false}, {"estimate", x, y, 4, ROLE_TEXT, true}};
    PlotMark marks[] = {{3, "knee", ROLE_TEXT}, {3, "now", ROLE_TEXT}};
    Plot plot = {"warps", "efficiency", true, 0, series, COUNT_OF(series), marks, COUNT_OF(marks)};
    for (int size = 0; size < 30; size++) {
        Canvas canvas = blank(34, 14);
        Rect rect = {2, 2, size, size / 3};
        widget_plot(&canvas, rect, &plot);
        for (int cell = 0; cell < 34 * 14; cell++)
            ck_assert(rect_contains(rect, cell % 34, cell / 34) || canvas.cells[cell].glyph == ' ');
        canvas_free(&canvas);
    }
}

// WCAG 2's relative luminance.
static double luminance(uint32_t rgb)
{
    static const double weights[] = {0.0722, 0.7152, 0.2126};
    double sum = 0;
    for (int channel = 0; channel < 3; channel++, rgb >>= 8) {
        double level = (rgb & 0xff) / 255.0;
        sum += weights[channel] * (level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4));
    }
    return sum;
}

START_TEST(text_stands_out_from_its_background)
{
    for (Style role = 0; role < ROLE_COUNT; role++) {
        if (role == ROLE_RULE || (role >= ROLE_FILL && (role - ROLE_FILL) % HUE_COUNT == HUE_UNUSED))
            continue;
        uint32_t ink, paper;
        theme_rgb((Theme)_i, role, &ink, &paper);
        double a = luminance(ink) + 0.05, b = luminance(paper) + 0.05;
        ck_assert_msg(MAX(a, b) / MIN(a, b) >= (_i == THEME_PROJECTOR ? 4.5 : 3), "%s, role %u",
                      theme_name((Theme)_i), role);
    }
}

START_TEST(a_filled_cell_sets_both_colours)
{
    ck_assert_int_lt(ROLE_COUNT, 64);
    for (Role role = 0; role < ROLE_COUNT; role++) {
        Paint paints[] = {theme_paint((Theme)_i, PALETTE_256, role), theme_paint((Theme)_i, PALETTE_8, role)};
        for (size_t i = 0; i < COUNT_OF(paints); i++)
            ck_assert(paints[i].background == COLOUR_DEFAULT || paints[i].foreground != COLOUR_DEFAULT);
        ck_assert(paints[1].foreground < 8 && paints[1].background < 8);
    }
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("canvas");
    TCase *tests = test_case(suite, "canvas");
    tcase_add_test(tests, control_characters_never_reach_a_cell);
    tcase_add_test(tests, a_wide_character_is_never_cut_in_half);
    tcase_add_test(tests, a_combining_mark_takes_no_column);
    tcase_add_test(tests, long_text_ends_in_an_ellipsis);
    tcase_add_test(tests, each_family_has_its_own_glyph_in_ascii_too);
    tcase_add_test(tests, prose_wraps_and_drops_its_markup);
    tcase_add_test(tests, a_bar_shows_any_share_and_no_unknown_one);
    tcase_add_test(tests, a_plot_stays_inside_its_rectangle);
    tcase_add_loop_test(tests, text_stands_out_from_its_background, 0, THEME_COUNT);
    tcase_add_loop_test(tests, a_filled_cell_sets_both_colours, 0, THEME_COUNT);
    return suite;
}
