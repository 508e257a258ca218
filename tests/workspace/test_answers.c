// What limits a kernel, on which line, what to change, and for what gain.
#include "base/alloc.h"
#include "base/text.h"
#include "support/support.h"
#include "support/viewing.h"

#include <string.h>

#define ANSWERS(name) source_path("tests/data/answers/" name)
#define MISC ANSWERS("misc.sass.gz")
#define on_misc(command, kernel, grid, args, ...)                                                            \
    warpstep_json(command, MISC, "--kernel", kernel, "--block", "256", "--grid", grid, "--args", args,       \
                  __VA_ARGS__)

static const char *text_at(json_t *json, const char *path)
{
    const char *text = json_string_value(json_at(json, path));
    ck_assert_msg(text, "%s is no text", path);
    return text;
}

static void assert_lacks(const char *text, const char *part)
{
    ck_assert_msg(!strstr(text, part), "\"%s\" is in: %s", part, text);
}

START_TEST(a_sweep_crowns_the_fastest)
{
    json_t *ladder = warpstep_json("sweep", ANSWERS("harris.warp"), "--vary", "v=1:5", "--json");
    ck_assert_double_eq(json_number_at(ladder, "best"), 5);
    ck_assert_double_eq(json_number_at(ladder, "points.4.cycles"), 11562);
    json_t *kernels = warpstep_json("sweep", MISC, "--block", "256", "--grid", "1024", "--args", "ptr i32:7",
                                    "--vary", "kernel=slow,quick", "--json");
    ck_assert_str_eq(text_at(kernels, "by"), "time_ns");
    ck_assert_str_eq(text_at(kernels, "best"), "quick");
    json_t *other = warpstep_json("sweep", MISC, "--block", "256", "--grid", "1024", "--args", "ptr i32:7",
                                  "--vary", "kernel=slow,quick", "--by", "issue_efficiency", "--json");
    ck_assert_str_eq(text_at(other, "best"), "slow");
}
END_TEST

START_TEST(a_tile_of_16_beats_one_of_32)
{
    ck_assert_double_eq(
        json_number_at(warpstep_json("sweep", ANSWERS("tiled.warp"), "--vary", "T=8,16,32", "--json"),
                       "best"),
        16);
}
END_TEST

START_TEST(blame_goes_to_the_cause)
{
    json_t *conflicts = on_misc("report", "blame", "2048", "ptr ptr", "--json");
    ck_assert_double_eq(json_number_at(conflicts, "lines.0.line"), 30);
    ck_assert_double_eq(json_number_at(conflicts, "lines.0.bank_conflict_ways"), 8);
    assert_contains(text_at(conflicts, "verdict"), "line 30, which has bank conflicts");
    assert_contains(text_at(warpstep_json("report", ANSWERS("pc.warp"), "--json"), "verdict"), "LDG");
    const char *scattered = text_at(warpstep_json("report", ANSWERS("coalesce.warp"), "--json"), "verdict");
    assert_contains(scattered, "line 6 touches 16 sectors");
    assert_contains(scattered, "line 10 touches 32 sectors");

    const char *modulo = text_at(on_misc("report", "slow", "2048", "ptr i32:7", "--json"), "verdict");
    assert_contains(modulo, "integer division or modulo");
    assert_lacks(modulo, "shared");
}
END_TEST

START_TEST(the_shares_of_the_instructions_make_a_whole)
{
    json_t *rows = json_at(on_misc("report", "blame", "132", "ptr ptr", "--json"), "instruction_table");
    double sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        sum += json_number_at(json_array_get(rows, i), "blame");
    ck_assert_double_eq_tol(sum, 1, 1e-6);
}
END_TEST

START_TEST(hiding_waits_saves_at_most_the_bubbles)
{
    json_t *report = warpstep_json("report", ANSWERS("bound.sass.gz"), "--block", "256", "--grid", "8192",
                                   "--args", "ptr i32:2", "--json");
    assert_contains(text_at(report, "verdict"), "at most the bubbles, 24.3%");
}
END_TEST

START_TEST(a_launch_has_its_time_bytes_and_waves)
{
    write_file("k.warp", "gpu h100\nblock 256\ngrid 2112\nLDG R1, x[gid * 4]\nFFMA R2, R1, R1, R1\n");
    json_t *report = warpstep_json("report", "k.warp", "--json");
    ck_assert_double_eq(json_number_at(report, "waves"), 2);
    ck_assert_double_eq(json_number_at(report, "flops"), 2 * 256 * 2112);
    ck_assert_double_eq_tol(json_number_at(report, "dram_bytes"), 4 * 256 * 2112, 1000);
    ck_assert_double_eq_tol(json_number_at(report, "time_ns"), json_number_at(report, "gpu_cycles") / 1.98,
                            0.01);
    ck_assert(json_is_null(json_at(warpstep_json("report", ANSWERS("pc.warp"), "--json"), "time_ns")));
}
END_TEST

START_TEST(a_long_block_does_not_hold_up_the_others)
{
    // In turn, SM 0 would get every long block. Each SM takes the next when it is free.
    write_file("k.warp",
               "sms 4\nmax-blocks 1\ngrid 64\nrepeat 100 + 900 * (block % 4 == 0)\nFADD R1, R1, R1\nend\n");
    double all = json_number_at(warpstep_json("report", "k.warp", "--sms", "1", "--json"), "gpu_cycles");
    double cycles = json_number_at(warpstep_json("report", "k.warp", "--json"), "gpu_cycles");
    ck_assert(cycles >= all / 4 && cycles < 1.2 * all / 4);
}
END_TEST

START_TEST(a_table_that_fits_in_l2_is_fetched_once)
{
    json_t *report =
        warpstep_json("report", source_path("tests/accuracy/pairs/tuned/lookup_walk.sass.gz"), "--grid",
                      "1056", "--block", "256", "--args", "ptr ptr i32:200 i32:4095 i32:2097151", "--json");
    ck_assert_double_lt(json_number_at(report, "dram_bytes"), 2 * (8 << 20));
}
END_TEST

static const char *const long_runs[] = {
    "gpu h100\nblock 256\ngrid 1200000\nLDG R1, x[gid * 4]\nrepeat 40\nFFMA R1, R1, R1, R1\nend\n",
    "gpu h100\nblock 1024\ngrid 264\nrepeat 20000\nLDS R1, [tid * 4]\nFFMA R2, R1, R1, R2\nFADD R3, R2, "
    "R2\nend\n",
};

START_TEST(a_long_run_is_extrapolated_closely)
{
    write_file("k.warp", long_runs[_i]);
    json_t *quick = warpstep_json("report", "k.warp", "--json"),
           *full = warpstep_json("report", "k.warp", "--cycles", "1000000000", "--json");
    ck_assert(json_is_true(json_at(quick, "extrapolated")) && json_is_false(json_at(full, "extrapolated")));
    ck_assert_double_eq_tol(json_number_at(quick, "gpu_cycles") / json_number_at(full, "gpu_cycles"), 1,
                            0.03);
    ck_assert_double_eq_tol(json_number_at(quick, "flops") / json_number_at(full, "flops"), 1, 0.03);
}
END_TEST

// Each sketch as it stands, and with the index that mends line 4.
static const struct {
    const char *suppose, *before, *after;
} fixes[] = {
    {"coalesced at 4", "LDG R1, x[gid * 128]", "LDG R1, x[gid * 4]"},
    {"conflict-free at 4", "LDS R1, [tid * 128]", "LDS R1, [tid * 4]"},
    {"conflict-free at LDS", "LDS R1, [tid * 8]", "LDS R1, [tid * 4]"},
};

static double cycles_with(const char *access, const char *suppose)
{
    char text[200];
    write_file("k.warp", text_print(text, sizeof text,
                                    "gpu h100\nblock 256\ngrid 4224\n%s\nFADD R2, R1, R1\n", access));
    return json_number_at(warpstep_json("report", "k.warp", "--suppose", suppose, "--json"), "gpu_cycles");
}

START_TEST(a_supposition_gives_what_the_fix_gives)
{
    double mended = cycles_with(fixes[_i].after, "none");
    ck_assert_double_eq_tol(cycles_with(fixes[_i].before, fixes[_i].suppose) / mended, 1, 0.02);
    ck_assert_double_eq(cycles_with(fixes[_i].after, fixes[_i].suppose), mended);
}
END_TEST

START_TEST(a_supposition_must_have_its_place)
{
    assert_contains(run_warpstep("report", ANSWERS("pc.warp"), "--suppose", "cached at 999").err,
                    "no code on line 999");
    assert_contains(run_warpstep("report", ANSWERS("pc.warp"), "--suppose", "coalessed").err, "coalesced");
}
END_TEST

START_TEST(advice_has_the_flags_that_give_its_gain)
{
    json_t *advice = on_misc("advise", "blame", "2048", "ptr ptr", "--json");
    ck_assert_double_eq(json_number_at(advice, "advice.0.line"), 30);
    json_t *mended = on_misc("report", "blame", "2048", "ptr ptr", text_at(advice, "advice.0.flags.0"),
                             text_at(advice, "advice.0.flags.1"), "--json");
    double speedup = json_number_at(advice, "advice.0.speedup");
    ck_assert_double_gt(speedup, 2);
    ck_assert_double_eq_tol(json_number_at(advice, "gpu_cycles") / json_number_at(mended, "gpu_cycles"),
                            speedup, 1e-9);
}
END_TEST

START_TEST(a_larger_grid_is_advised_only_where_the_kernel_strides)
{
    json_t *striding = on_misc("advise", "stride_sum", "32", "ptr ptr i32:4194304", "--json");
    assert_contains(text_at(striding, "advice.0.text"), "100 of the 132 SMs have no block");
    ck_assert_double_eq_tol(json_number_at(striding, "advice.0.speedup"), 22, 1);
    assert_lacks(run_warpstep("advise", MISC, "--kernel", "quick", "--block", "256", "--grid", "32", "--args",
                              "ptr i32:1")
                     .out,
                 "--grid");
}
END_TEST

START_TEST(a_guess_that_may_decide_gives_no_advice)
{
    json_t *guessed =
        warpstep_json("report", MISC, "--kernel", "guard2d", "--block", "1024", "--grid", "64x64", "--json");
    ck_assert_str_eq(text_at(guessed, "confidence"), "low");
    ck_assert(text_starts(text_at(guessed, "verdict"), "Low confidence"));
    assert_contains(text_at(guessed, "verdict"), "rows=N cols=N");
    assert_lacks(text_at(guessed, "verdict"), "More warps");
    ck_assert_uint_eq(
        json_array_size(json_at(warpstep_json("advise", MISC, "--kernel", "guard2d", "--json"), "advice")),
        0);
    assert_contains(run_warpstep("render", MISC, "--kernel", "guard2d").out, "low confidence");
    ck_assert_str_eq(
        text_at(on_misc("report", "guard2d", "8x1024", "rows=1024 cols=2048", "--json"), "confidence"),
        "high");
}
END_TEST

START_TEST(a_sketch_is_told_that_a_compiler_would_unroll_it)
{
    assert_contains(
        text_at(warpstep_json("report", ANSWERS("naive.warp"), "--gpu", "h100", "--json"), "verdict"),
        "A compiler would unroll it");
}
END_TEST

START_TEST(each_side_of_a_comparison_has_its_flags)
{
    Outcome twice = run_warpstep("compare", MISC, MISC, "--kernel", "slow", "--kernel", "quick");
    ck_assert_int_eq(twice.status, 2);
    assert_contains(twice.err, "--first");
    json_t *both = warpstep_json("compare", MISC, "--first", "--kernel slow", "--second", "--kernel quick",
                                 "--block", "256", "--threads", "65536", "--args", "y=ptr d=7", "--json");
    ck_assert_double_gt(json_number_at(both, "a.time_ns"), json_number_at(both, "b.time_ns"));
    ck_assert_double_eq_tol(json_number_at(both, "b.waves"), 256.0 / (8 * 132), 1e-9);
}
END_TEST

START_TEST(an_expectation_sets_the_status)
{
    const char *sketch = write_file("k.warp", "latency-global 8\nLDG R1, [R0]\nFMUL R2, R1, R1\n");
    ck_assert_int_eq(run_warpstep("report", sketch, "--expect", "cycles == 9 && states.barrier < 0.1").status,
                     0);
    Outcome missed = run_warpstep("report", sketch, "--expect", "cycles < 5");
    ck_assert_int_eq(missed.status, 3);
    assert_contains(missed.err, "cycles is 9");
    int status = run_warpstep("report", sketch, "--expect", "cyles < 5").status;
    ck_assert(status != 0 && status != 3);
}
END_TEST

START_TEST(one_key_mends_a_line_beside_its_baseline)
{
    Viewing *viewing = viewing_open(MISC);
    viewing_command(viewing, "set kernel blame");
    viewing_command(viewing, "set block 256");
    viewing_command(viewing, "set grid 2048");
    viewing_command(viewing, "set args ptr ptr");
    assert_contains(viewing_command(viewing, "view code"), "Line 30 takes");
    const char *screen = viewing_press(viewing, "u");
    assert_contains(screen, "baseline");
    assert_contains(screen, "conflict-free at 30");
    viewing_close(viewing);
}
END_TEST

START_TEST(the_knob_of_a_compiled_kernel_adds_a_block)
{
    const char *screen = run_warpstep("render", MISC, "--kernel", "blame", "--block", "256", "--args",
                                      "ptr ptr", "--size", "120x30", "--keys", "]")
                             .out;
    assert_lacks(screen, "288");
    assert_contains(screen, "2 blocks an SM");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("answers");
    TCase *tests = test_case(suite, "answers");
    tcase_add_test(tests, a_sweep_crowns_the_fastest);
    tcase_add_test(tests, a_tile_of_16_beats_one_of_32);
    tcase_add_test(tests, blame_goes_to_the_cause);
    tcase_add_test(tests, the_shares_of_the_instructions_make_a_whole);
    tcase_add_test(tests, hiding_waits_saves_at_most_the_bubbles);
    tcase_add_test(tests, a_launch_has_its_time_bytes_and_waves);
    tcase_add_test(tests, a_long_block_does_not_hold_up_the_others);
    tcase_add_test(tests, a_table_that_fits_in_l2_is_fetched_once);
    tcase_add_loop_test(tests, a_long_run_is_extrapolated_closely, 0, COUNT_OF(long_runs));
    tcase_add_loop_test(tests, a_supposition_gives_what_the_fix_gives, 0, COUNT_OF(fixes));
    tcase_add_test(tests, a_supposition_must_have_its_place);
    tcase_add_test(tests, advice_has_the_flags_that_give_its_gain);
    tcase_add_test(tests, a_larger_grid_is_advised_only_where_the_kernel_strides);
    tcase_add_test(tests, a_guess_that_may_decide_gives_no_advice);
    tcase_add_test(tests, a_sketch_is_told_that_a_compiler_would_unroll_it);
    tcase_add_test(tests, each_side_of_a_comparison_has_its_flags);
    tcase_add_test(tests, an_expectation_sets_the_status);
    tcase_add_test(tests, one_key_mends_a_line_beside_its_baseline);
    tcase_add_test(tests, the_knob_of_a_compiled_kernel_adds_a_block);
    return suite;
}
