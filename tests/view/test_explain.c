// What the viewer says of a cell, a warp's lanes and its code, and what it folds away to say it.
#include "base/alloc.h"
#include "support/support.h"
#include "support/viewing.h"

#include <string.h>

#define assert_lacks(text, part) ck_assert_msg(!strstr(text, part), "'%s' is on the screen", part)

static Viewing *open_sketch(const char *text)
{
    return viewing_open(write_file("sketch.warp", text));
}

// Each is wide enough for the part to stay on one line.
static const struct {
    const char *sketch, *command, *part;
} sayings[] = {
    {"LDG R1, [R0]\nFADD R2, R1, R1\n", "goto 5",
     "FADD needs R1 from the LDG it issued at cycle 0: 195 cycles"},
    {"LDG R1, [R0]\nMOV R1, R2\n", "goto 5", "MOV must not overwrite R1 until the LDG it issued at cycle 0"},
    {"LDG.64 R2, [R0]\nFADD R5, R3, R3\n", "goto 5", "FADD needs R3 from the LDG"},
    {"LDS R1, [R0]\nFADD R2, R1, R1\n", "goto 5", "stalled on shared memory (short scoreboard)"},
    {"MUFU R1, R0\nFADD R2, R1, R1\n", "goto 5", "stalled on a special function (short scoreboard)"},
    {"LDC R1, [0]\nFADD R2, R1, R1\n", "goto 5", "stalled on constant memory (short scoreboard)"},
    {"SHFL R1, R0\nFADD R2, R1, R1\n", "goto 5", "stalled on a shuffle (short scoreboard)"},
    {"NANOSLEEP 100\nFADD R2, R1, R1\n", "goto 5", "It sits out after the NANOSLEEP it issued at cycle 0"},
    {"warps 3\nBAR\nEXIT\n", "goto 1", "64 of 96 threads have reached barrier 0; W2 is late."},
    {"warps 2\nBAR\nEXIT\n", "goto 1", "All 64 threads have now reached barrier 0"},
    {"warps 2\nLDG R1, [R0]\nFADD R2, R1, R1\n", "goto 5", "Both warps wait, so nothing issues."},
    {"warps 4\nschedulers 2\nLDG R1, [R0]\nFADD R2, R1, R1\n", "goto 5", "Both warps of this scheduler wait"},
    {"LDS R1, [tid * 128]\n", "view lanes", "32 passes where 1 would do. A bank conflict"},
    {"LDS R1, [tid * 132]\n", "view lanes", "1 pass, the least possible. No bank conflict."},
    {"LDS R1, [8]\n", "view lanes", "a broadcast"},
    {"STS [8], R1\n", "view lanes", "one of them wins"},
    {"LDG R1, [tid * 4 + 4]\n", "view lanes", "5 sectors where 4 would do."},
    {"LDC R1, [lane % 4 * 4]\n", "view lanes", "4 passes where 1 would do. Constant memory serves one"},
    {"if lane < 8\nFADD R1, R1, R1\nend\nEXIT\n", "view lanes", "8 of 32 lanes run; 24 (·) sit out"},
};

START_TEST(the_words_fit_the_cell)
{
    Viewing *viewing = open_sketch(sayings[_i].sketch);
    view_resize(viewing->view, 170, 40);
    assert_contains(viewing_command(viewing, sayings[_i].command), sayings[_i].part);
    viewing_close(viewing);
}

START_TEST(the_compilers_waits_are_told_in_plain_words)
{
    Viewing *viewing = viewing_open(source_path("tests/data/view/scale.sass"));
    view_resize(viewing->view, 170, 40);
    assert_contains(viewing_command(viewing, "search imc miss"),
                    "reads a constant that is not in the cache yet");
    assert_contains(viewing_command(viewing, "search wait"), "The compiler put a pause after the");
    assert_contains(viewing_command(viewing, "search drain"), "keeps its slot until its stores are done");
    viewing_close(viewing);
}

START_TEST(empty_slots_give_their_rows_to_the_details)
{
    Viewing *viewing =
        open_sketch("warps 20\nif warp != 0 && warp != 17\nEXIT\nend\nLDG R1, [R0]\nMOV R2, R1\n");
    assert_lacks(viewing_screen(viewing), "operands ready");
    const char *screen = viewing_command(viewing, "goto 100");
    assert_contains(screen, "operands ready");
    assert_contains(screen, "slot 17 W17");
    assert_lacks(screen, "slot  1");
    assert_contains(viewing_press(viewing, "down"), "slot  1");
    viewing_close(viewing);
}

START_TEST(a_key_trades_slots_for_details)
{
    Viewing *viewing = viewing_open(source_path("tests/data/view/thirteen.warp"));
    assert_contains(viewing_screen(viewing), "d code");
    const char *screen = viewing_press(viewing, "d");
    assert_contains(screen, "operands ready");
    assert_lacks(screen, "slot 12");
    assert_contains(viewing_command(viewing, "slot 12"), "slot 12 W12");
    assert_lacks(viewing_press(viewing, "d"), "W12 is eligible");
    screen = viewing_press(viewing, "d");
    assert_contains(screen, "W12 is eligible");
    assert_contains(screen, "slot  0 W0");
    viewing_close(viewing);
}

START_TEST(a_note_hides_no_tab)
{
    Viewing *viewing = viewing_open(source_path("tests/data/view/four.warp"));
    const char *screen = viewing_press(viewing, "n");
    assert_contains(screen, "Sweep");
    assert_contains(screen, "paused: bubble of 4 cycles");
    screen = viewing_command(viewing, "search an_instruction_with_a_long_name");
    assert_contains(screen, "Sweep");
    assert_contains(screen, "not found: an_instruction_with_a_long_name");
    viewing_close(viewing);
}

START_TEST(the_lanes_of_an_empty_slot_point_to_the_other_warps)
{
    Viewing *viewing = open_sketch("warps 2\nFADD R1, R1, R1\nif warp == 1\nFADD R1, R1, R1\nend\n");
    const char *screen = viewing_press(viewing, "G tab tab");
    assert_contains(screen, "Slot 0 is unused. W0 left it after cycle 0.");
    assert_contains(screen, "W1        ▶ ▶");
    viewing_close(viewing);
}

START_TEST(the_code_view_accounts_for_every_warp)
{
    Viewing *viewing = open_sketch("warps 3\nLDG R1, [R0]\nFADD R2, R1, R1\n");
    viewing_command(viewing, "goto 100");
    assert_contains(viewing_press(viewing, "tab"), "·W0 ·W1 ·W2");
    assert_contains(viewing_command(viewing, "set warps 12"), "·W0 ···········");
    assert_contains(viewing_command(viewing, "set warps 64"), "·W0 +63 warps");
    viewing_close(viewing);
}

START_TEST(another_kernel_drops_the_last_ones_arguments)
{
    Viewing *viewing = viewing_open(source_path("tests/data/kernels/values.sm_90.sass.gz"));
    viewing_command(viewing, "set kernel 0");
    viewing_command(viewing, "set args i32:1 i32:2");
    viewing_command(viewing, "set kernel 0");
    ck_assert(settings_has(&workspace_run(viewing->workspace)->settings, SETTING_ARGS));
    viewing_command(viewing, "set kernel 1");
    ck_assert(!settings_has(&workspace_run(viewing->workspace)->settings, SETTING_ARGS));
    viewing_close(viewing);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("explain");
    TCase *tests = test_case(suite, "explain");
    tcase_add_loop_test(tests, the_words_fit_the_cell, 0, (int)COUNT_OF(sayings));
    tcase_add_test(tests, the_compilers_waits_are_told_in_plain_words);
    tcase_add_test(tests, empty_slots_give_their_rows_to_the_details);
    tcase_add_test(tests, a_key_trades_slots_for_details);
    tcase_add_test(tests, a_note_hides_no_tab);
    tcase_add_test(tests, the_lanes_of_an_empty_slot_point_to_the_other_warps);
    tcase_add_test(tests, the_code_view_accounts_for_every_warp);
    tcase_add_test(tests, another_kernel_drops_the_last_ones_arguments);
    return suite;
}
