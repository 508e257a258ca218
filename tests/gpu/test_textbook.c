// Machines typed in from an exercise: any warp size, a peak FLOP rate and a bandwidth.
#include "base/alloc.h"
#include "support/support.h"

#include <stdlib.h>

static const struct {
    const char *size;
    int warps, issues; // of a block of 96, of which the first 40 threads take the `if`
} sizes[] = {{"1", 96, 96}, {"8", 12, 12}, {"16", 6, 7}, {"32", 3, 4}, {"48", 2, 3}, {"64", 2, 3}};

START_TEST(warps_diverge_where_the_size_says)
{
    write_file("k.warp",
               "max-warps 128\nblock 96\nif tid < 40\n FMUL R1, R2, R2\nelse\n FADD R3, R2, R2\nend\n");
    json_t *report = warpstep_json("report", "k.warp", "--warp-size", sizes[_i].size, "--json");
    double size = strtod(sizes[_i].size, NULL);
    ck_assert_double_eq(json_number_at(report, "instructions"), sizes[_i].issues);
    ck_assert_double_eq_tol(json_number_at(report, "lane_utilisation"), 96 / (sizes[_i].issues * size), 1e-9);
    ck_assert_double_eq(json_number_at(report, "flops"), 96);
    json_t *map = warpstep_json("map", "--max-warps", "128", "--block", "96", "--warp-size", sizes[_i].size,
                                "--if", "tid < 40", "--json");
    ck_assert_double_eq(json_number_at(map, "warps"), sizes[_i].warps);
    ck_assert_double_eq(json_number_at(map, "divergent_warps"), sizes[_i].issues - sizes[_i].warps);
}
END_TEST

START_TEST(the_upper_lanes_of_a_wide_warp_reach_memory)
{
    write_file("k.warp",
               "warp-size 64\nif lane >= warpSize - 16\n LDG R1, [lane * 128]\n FMUL R2, R1, R1\nend\n");
    json_t *report = warpstep_json("report", "k.warp", "--latency-global", "300", "--json");
    ck_assert_double_eq(json_number_at(report, "dram_bytes"), 16 * 32);
    ck_assert_double_ge(json_number_at(report, "cycles"), 300);
    assert_contains(run_warpstep("render", "k.warp", "--keys", ":view lanes enter").out,
                    "16 of 64 lanes run");
}
END_TEST

START_TEST(warp_size_is_a_constant_that_follows_the_setting)
{
    write_file("k.warp", "let n = warpSize / 4\nrepeat n as i\n FMUL R{10 + i}, R1, R1\nend\n");
    ck_assert_double_eq(json_number_at(warpstep_json("report", "k.warp", "--json"), "instructions"), 8);
    ck_assert_double_eq(
        json_number_at(warpstep_json("report", "k.warp", "--warp-size", "8", "--json"), "instructions"), 2);
    write_file("late.warp", "let n = warpSize\nwarp-size 8\nNOP\n");
    assert_contains(run_warpstep("report", "late.warp").err, "above the first use of warpSize");
}
END_TEST

START_TEST(a_race_between_wide_warps_is_found)
{
    write_file(
        "k.warp",
        "warp-size 64\nblock 128\nif tid == 100\n STS [0], R1\nend\nif tid == 40\n LDS R2, [0]\nend\n");
    const char *race = json_string_value(json_at(warpstep_json("report", "k.warp", "--json"), "races.0"));
    assert_contains(race, "100");
    assert_contains(race, "40");
}
END_TEST

START_TEST(occupancy_counts_in_those_warps)
{
    json_t *fit =
        warpstep_json("occupancy", "--warp-size", "64", "--max-threads", "2560", "--block", "200", "--json");
    ck_assert_double_eq(json_number_at(fit, "blocks"), 10);
}
END_TEST

START_TEST(compiled_code_keeps_its_32_lanes)
{
    Outcome outcome = run_warpstep("report", source_path("traces/kernels/saxpy.sass"), "--warp-size", "16");
    ck_assert_int_ne(outcome.status, 0);
    assert_contains(outcome.err, "warp-size is for sketches");
}
END_TEST

// 2 FLOPs for 8 bytes at 200 GB/s is 50 GFLOP/s; with no load, the peak itself.
START_TEST(a_peak_and_a_bandwidth_give_the_textbook_s_roofline)
{
    write_file("k.warp",
               "peak-flops 1.5TFLOP/s\nmemory-bandwidth 200GB/s\nsms 16\ngrid 16\nblock 1024\nlet loads = 1\n"
               "repeat 400\n if loads\n LDG R1, [R0]\n LDG R2, [R0]\n end\n FFMA R3, R1, R2, R3\nend\n");
    json_t *report = warpstep_json("report", "k.warp", "--loads", _i ? "0" : "1", "--json");
    double rate = json_number_at(report, "flops") / json_number_at(report, "time_ns"),
           expected = _i ? 1500 : 50;
    ck_assert_double_eq_tol(rate, expected, 0.02 * expected);
    assert_contains(run_warpstep("report", "k.warp", "--clock-mhz", "900").err, "either it or clock-mhz");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("textbook");
    TCase *tests = test_case(suite, "textbook");
    tcase_add_loop_test(tests, warps_diverge_where_the_size_says, 0, COUNT_OF(sizes));
    tcase_add_test(tests, the_upper_lanes_of_a_wide_warp_reach_memory);
    tcase_add_test(tests, occupancy_counts_in_those_warps);
    tcase_add_test(tests, compiled_code_keeps_its_32_lanes);
    tcase_add_loop_test(tests, a_peak_and_a_bandwidth_give_the_textbook_s_roofline, 0, 2);
    tcase_add_test(tests, warp_size_is_a_constant_that_follows_the_setting);
    tcase_add_test(tests, a_race_between_wide_warps_is_found);
    return suite;
}
