// What the diagram shows beyond its cells: the mix, tracks, lines, loops and marks.
#include "analysis/loops.h"
#include "base/alloc.h"
#include "support/dice.h"
#include "support/support.h"
#include "support/viewing.h"
#include "view/canvas/symbols.h"

#include <math.h>
#include <string.h>

START_TEST(gauges_keep_their_sums_as_the_steps_double)
{
    enum { END = 1 << 17, STRETCH = 1 << 10 };
    static double expected[END / STRETCH];
    Gauges gauges = {0};
    uint64_t dice = (uint64_t)_i + 1;
    for (Cycle now = 0; now < END; now++) {
        Cycle done = now + 1 + (Cycle)dice_roll(&dice, 40000);
        done = MIN(done, (Cycle)END - 1);
        if (now % 97 == 0 && done > now) {
            gauges_add_load(&gauges, now, done);
            for (Cycle at = now; at < done; at = (at / STRETCH + 1) * STRETCH)
                expected[at / STRETCH] += (double)(MIN(done, (at / STRETCH + 1) * STRETCH) - at) / STRETCH;
        }
        if (now + 1 == gauges_step_end(&gauges))
            gauges_close_step(&gauges, (double[RESOURCE_COUNT]){[RESOURCE_DRAM] = (double)(now + 1) / 4});
    }
    for (Cycle at = 0; at < END; at += STRETCH) {
        ck_assert_double_eq_tol(gauges_mean(&gauges, GAUGE_LOADS, at, at + STRETCH), expected[at / STRETCH],
                                0.01);
        ck_assert_double_eq_tol(gauges_mean(&gauges, RESOURCE_DRAM, at, at + STRETCH), 0.25, 1e-6);
    }
    gauges_free(&gauges);
}
END_TEST

// Each warp's load is out for 200 of the 13 x 16 cycles of its pass.
START_TEST(the_loads_in_flight_obey_little_s_law)
{
    Viewing *viewing = viewing_open(source_path("traces/sketches/textbook.warp"));
    const Gauges *gauges = timeline_facts(view_timeline(viewing->view))->gauges;
    ck_assert_double_eq_tol(gauges_mean(gauges, GAUGE_LOADS, 2080, 4160), 13 * 200 / 208.0, 0.01);
    LoopPass pass;
    ck_assert(loops_typical_pass(view_timeline(viewing->view), &pass, NULL));
    ck_assert_uint_eq(pass.end - pass.start, 208);
    assert_contains(viewing_press(viewing, "z"), "4 a column");
    const char *screen = viewing_press(viewing, "B");
    assert_contains(screen, "loads out");
    ck_assert_ptr_null(strstr(screen, "slot  0"));
    viewing_close(viewing);
}
END_TEST

static const char *product(const char *kernel, const char *keys)
{
    return run_warpstep("render", source_path("traces/cuda/products.cu"), "--compiler", "builtin", "--kernel",
                        kernel, "--keys", keys)
        .out;
}

START_TEST(a_compiled_kernel_opens_on_its_loop_with_the_mix)
{
    const char *screen = product("tiled", "");
    assert_contains(screen, "a pass of the hot loop");
    assert_contains(screen, "32 warps");
    assert_contains(screen, "L1, shared");
    assert_contains(product("tiled", "C"), "line 30");
    assert_contains(product("tiled", "C C"), "loop 25-31");
}
END_TEST

START_TEST(the_sfu_and_constants_are_not_called_shared)
{
    static const char *const cases[][2] = {
        {"MUFU R1, R2", "~MUFU"}, {"LDC R1, [lane * 4]", "·LDC"}, {"LDS R1, [lane * 4]", ":LDS"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer text = {0};
        buffer_printf(&text, "latency-sfu 20\n%s\nFMUL R3, R1, R1\n", cases[i][0]);
        assert_contains(run_warpstep("render", write_file("k.warp", text.data)).out, cases[i][1]);
        buffer_free(&text);
    }
    write_file("k.warp", "gpu t4\nwarps 32\nrepeat 200 as i\nDMUL R10, R2, R4\nDMUL R12, R2, R4\nend\n");
    ck_assert_ptr_null(strstr(run_warpstep("render", "k.warp", "--keys", "f").out, "····"));
}
END_TEST

START_TEST(marks_show_the_stall_the_idle_lanes_and_the_blocks)
{
    write_file("stall.warp", "latency-global 3\nLDG R1, [R0]\nFMUL R2, R1, R1\nrepeat 20\nNOP\nend\n");
    assert_contains(run_warpstep("render", "stall.warp", "--keys", "right").out, "·LDG ►▶FMUL");
    write_file("lanes.warp", "NOP\nif lane < 16\nFMUL R2, R1, R1\nend\nrepeat 80\nNOP\nend\n");
    assert_contains(run_warpstep("render", "lanes.warp", "--keys", "-").out, "▶▄▶");
    write_file("blocks.warp", "grid 2\nmax-blocks 1\nrepeat 20\nNOP\nend\n");
    const char *screen = run_warpstep("render", "blocks.warp", "--keys", "-").out;
    assert_contains(screen, "B0▶");
    assert_contains(screen, "B1▶");
}
END_TEST

// CIE L*a*b* of a colour as it is seen: normally, and without red or green cones, by the matrices of Machado,
// Oliveira and Fernandes (2009) at full severity.
static void see(uint32_t rgb, int eye, double lab[3])
{
    static const double eyes[3][3][3] = {
        {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
        {{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}},
        {{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}}};
    static const double to_xyz[3][3] = {{0.434, 0.376, 0.190}, {0.213, 0.715, 0.072}, {0.018, 0.109, 0.873}};
    double seen[3] = {0}, xyz[3] = {0};
    for (int i = 0; i < 9; i++) {
        double level = (rgb >> 8 * (2 - i % 3) & 255) / 255.0;
        seen[i / 3] +=
            eyes[eye][i / 3][i % 3] * (level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4));
    }
    for (int i = 0; i < 9; i++)
        xyz[i / 3] += to_xyz[i / 3][i % 3] * CLAMP(seen[i % 3], 0, 1);
    lab[0] = 116 * cbrt(xyz[1]);
    lab[1] = 500 * (cbrt(xyz[0]) - cbrt(xyz[1]));
    lab[2] = 200 * (cbrt(xyz[1]) - cbrt(xyz[2]));
}

START_TEST(the_families_stay_apart_for_colour_blind_eyes)
{
    for (int eye = 0; eye < 3; eye++) {
        double labs[HUE_FETCH + 1][3];
        for (Hue hue = 0; hue <= HUE_FETCH; hue++) {
            uint32_t text, fill;
            theme_rgb((Theme)_i, STYLE_FILL(hue), &text, &fill);
            see(fill, eye, labs[hue]);
            for (Hue other = 0; other < hue; other++)
                ck_assert_double_gt(hypot(hypot(labs[hue][0] - labs[other][0], labs[hue][1] - labs[other][1]),
                                          labs[hue][2] - labs[other][2]),
                                    15);
        }
    }
}
END_TEST

START_TEST(streams_show_records_waits_and_the_host_s_calls)
{
    write_file(
        "s.warp",
        "stream a\nstream b\nlaunch first 2ms on a\nrecord e on a\nwait e on b\nlaunch second 1ms on b\n");
    const char *screen = run_warpstep("render", "s.warp").out;
    assert_contains(screen, "]◆");
    assert_contains(screen, "stream b ◇");
    assert_contains(screen, "wait e on b ◇");
}
END_TEST

START_TEST(a_record_after_a_wait_stands_where_the_wait_ends)
{
    write_file("s.warp",
               "stream a\nstream b\nlaunch first 2ms on a\nrecord e on a\nwait e on b\nrecord f on b\n"
               "launch x 1ms on a\nlaunch y 1ms on b\n");
    const char *screen = run_warpstep("render", "s.warp").out;
    assert_contains(screen, "stream b ◇·");
    assert_contains(screen, "·◆·");
}
END_TEST

// Text has no band to stand in for the rows.
START_TEST(a_figure_in_text_keeps_its_rows_when_only_the_mix_is_shown)
{
    Outcome outcome = run_warpstep("render", source_path("traces/sketches/textbook.warp"), "--keys", "z B",
                                   "--range", "0:2000", "-o", "a.txt");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(read_file("a.txt"), "W12");
}
END_TEST

START_TEST(the_readme_s_animation_is_what_the_program_makes)
{
    Outcome outcome = run_warpstep("render", source_path("traces/sketches/textbook.warp"), "--warps", "1",
                                   "--range", "0:599", "--animate", "]]]]]]]]]]]]", "-o", "a.svg");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(read_file("a.svg"), "no bubble");
    assert_golden("docs/hiding.svg", read_file("a.svg"));
    assert_contains(run_warpstep("render", "states", "--animate", "pgdn", "-o", "a.png").err, "saved as SVG");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("looks");
    TCase *tests = test_case(suite, "looks");
    tcase_add_loop_test(tests, gauges_keep_their_sums_as_the_steps_double, 0, 3);
    tcase_add_test(tests, the_loads_in_flight_obey_little_s_law);
    tcase_add_test(tests, a_compiled_kernel_opens_on_its_loop_with_the_mix);
    tcase_add_test(tests, the_sfu_and_constants_are_not_called_shared);
    tcase_add_test(tests, marks_show_the_stall_the_idle_lanes_and_the_blocks);
    tcase_add_loop_test(tests, the_families_stay_apart_for_colour_blind_eyes, 0, THEME_COUNT);
    tcase_add_test(tests, streams_show_records_waits_and_the_host_s_calls);
    tcase_add_test(tests, a_record_after_a_wait_stands_where_the_wait_ends);
    tcase_add_test(tests, a_figure_in_text_keeps_its_rows_when_only_the_mix_is_shown);
    tcase_add_test(tests, the_readme_s_animation_is_what_the_program_makes);
    return suite;
}
