// The screen at every size, and after any keys.
#include "base/alloc.h"
#include "support/dice.h"
#include "support/support.h"
#include "support/viewing.h"

#include <string.h>

// `wanted` is what the scene is about, which every screen of 80x24 or more shows.
static const struct {
    const char *input, *keys, *wanted;
} scenes[] = {
    {"traces/light-cycles.csv", "t t", "selected"},
    {"traces/h100/smooth.csv", "n M", "SM 0"},
    {"tests/data/view/straggler.warp", "n p ] down", "baseline"},
    {"tests/data/view/thirteen.warp", "f G w", "What if"},
    {"tests/data/view/short.lesson", "right : x enter", "no command called 'x'"},
    {"tests/data/view/four.warp", "?", "choose the stops"},
    {"tests/data/view/scale.sass", "n n n tab a", "warps here now"},
    {"tests/data/view/accesses.warp", "right tab tab", "of 32 lanes run"},
    {"tests/data/view/four.warp", "/ 线 程", "/线程"},
};

static void assert_well_formed(const Canvas *canvas)
{
    bool is_sound = canvas->caret_x < canvas->width && canvas->caret_y < canvas->height;
    for (int i = 0; i < canvas->width * canvas->height; i++) {
        CanvasCell cell = canvas->cells[i];
        is_sound &= (cell.style & STYLE_ROLE_MASK) < ROLE_COUNT;
        is_sound &=
            cell.glyph >= ' ' || (cell.glyph == 0 && i % canvas->width && canvas->cells[i - 1].glyph > 127);
    }
    ck_assert(is_sound);
}

static bool is_blank(const Canvas *canvas, int first_row, int end_row)
{
    for (int i = first_row * canvas->width; i < end_row * canvas->width; i++)
        if (canvas->cells[i].glyph != ' ')
            return false;
    return true;
}

// From 20x6 up there is a title, a key bar or prompt, and something between them.
static void assert_laid_out(const Canvas *canvas)
{
    assert_well_formed(canvas);
    int last = canvas->height - 1;
    if (canvas->width >= 20 && canvas->height >= 6)
        ck_assert_msg(!is_blank(canvas, 0, 1) && !is_blank(canvas, 1, last) &&
                          !is_blank(canvas, last, last + 1),
                      "a part of the screen is blank at %dx%d", canvas->width, canvas->height);
}

static void draw_at(Viewing *viewing, int width, int height, const char *wanted)
{
    view_resize(viewing->view, width, height);
    const char *screen = viewing_screen(viewing);
    ck_assert(viewing->canvas.width == width && viewing->canvas.height == height);
    assert_laid_out(&viewing->canvas);
    if (width >= 80 && height >= 24) {
        assert_contains(screen, "warpstep");
        assert_contains(screen, wanted);
    }
}

// Every width up to 500 and every height up to 60 comes up, and every pair of small ones.
START_TEST(any_size_can_be_drawn)
{
    Viewing *viewing = viewing_open(source_path(scenes[_i].input));
    viewing_press(viewing, scenes[_i].keys);
    Cursor cursor = view_cursor(viewing->view);
    for (int size = 0; size < 12 * 12; size++)
        draw_at(viewing, 1 + size % 12, 1 + size / 12, scenes[_i].wanted);
    for (int width = 1 + _i; width <= 500; width += width < 130 ? 1 : (int)COUNT_OF(scenes))
        draw_at(viewing, width, 1 + width * 7 % 60, scenes[_i].wanted);
    ck_assert_uint_eq(view_cursor(viewing->view).cycle, cursor.cycle);
    viewing_press(viewing, "esc q");
    ck_assert(view_has_quit(viewing->view));
    viewing_close(viewing);
}

START_TEST(the_cursors_cell_is_on_every_screen)
{
    Viewing *viewing = viewing_open(source_path("tests/data/view/thirteen.warp"));
    viewing_command(viewing, "slot 11");
    viewing_command(viewing, "goto 177");
    for (int height = 1; height <= 40; height++) {
        view_resize(viewing->view, 20 + 3 * height, height);
        assert_contains(viewing_screen(viewing), "[▶FFMA]");
    }
    viewing_close(viewing);
}

// A changed cell costs a terminal a few bytes, and a step over ssh may cost 1 KB.
START_TEST(a_step_changes_few_cells)
{
    Viewing *viewing = viewing_open(source_path("tests/data/view/four.warp"));
    Canvas before = {0};
    viewing_screen(viewing);
    for (int step = 0; step < 10; step++) {
        canvas_copy(&before, &viewing->canvas);
        viewing_press(viewing, "right");
        int changed = 0;
        for (int i = 0; i < 80 * 24; i++)
            changed += memcmp(&before.cells[i], &viewing->canvas.cells[i], sizeof *before.cells) != 0;
        ck_assert(changed > 0 && changed < 330);
    }
    canvas_free(&before);
    viewing_close(viewing);
}

START_TEST(random_keys_and_clicks_keep_the_screen_sound)
{
    static const char *const keys[] = {
        "left", "right", "up", "down", "enter", "esc", "tab", "space", "pgdn", "pgup", "H", "L", "{", "}",
        "g",    "G",     "n",  "N",    "s",     "S",   ",",   ".",     "+",    "-",    "f", "b", "c", "M",
        "K",    "[",     "]",  "w",    "p",     "x",   "t",   "i",     "r",    ">",    "/", "d"};
    Viewing *viewing = viewing_open(source_path(scenes[_i].input));
    uint64_t dice = (uint64_t)_i;
    for (int turn = 0; turn < 150; turn++) {
        viewing_press(viewing, keys[dice_roll(&dice, COUNT_OF(keys))]);
        assert_laid_out(&viewing->canvas);
        int x = dice_roll(&dice, 100), y = dice_roll(&dice, 40);
        if (turn % 5 == 0)
            view_mouse(viewing->view, (MouseEvent)dice_roll(&dice, 3), x, y);
        if (turn % 11 == 0)
            view_resize(viewing->view, x + 1, y + 1);
        view_tick(viewing->view, 300);
    }
    viewing_close(viewing);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("layout");
    TCase *tests = test_case(suite, "layout");
    tcase_add_loop_test(tests, any_size_can_be_drawn, 0, (int)COUNT_OF(scenes));
    tcase_add_test(tests, the_cursors_cell_is_on_every_screen);
    tcase_add_test(tests, a_step_changes_few_cells);
    tcase_add_loop_test(tests, random_keys_and_clicks_keep_the_screen_sound, 0, (int)COUNT_OF(scenes));
    return suite;
}
