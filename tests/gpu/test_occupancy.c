// The occupancy command, on textbook problems and on ptxas logs.
#include "analysis/occupancy_curve.h"
#include "base/alloc.h"
#include "settings/resolve.h"
#include "support/support.h"

#define INVENTED "--max-threads", "2048", "--max-blocks", "32", "--max-regs", "65536"

static const struct {
    const char *flags[13];
    int blocks, warps, plain_blocks;
    double occupancy;
    const char *limiter;
} problems[] = {
    {{"--gpu", "g80", "--block", "256", "--regs", "10"}, 3, 24, 3, 1, "warps"},
    {{"--gpu", "g80", "--block", "256", "--regs", "11"}, 2, 16, 2, 2.0 / 3, "registers"},
    {{"--gpu", "g80", "--block", "256", "--smem", "5KiB"}, 3, 24, 3, 1, "warps"},
    {{"--gpu", "gt200", "--block", "96", "--regs", "20"}, 6, 18, 8, 18.0 / 32, "registers"},
    {{"--gpu", "h100", "--block", "32", "--regs", "8", "--smem", "12KiB"},
     17,
     17,
     19,
     17.0 / 64,
     "shared_memory"},
    {{"--gpu", "h100", "--block", "512", "--regs", "32"}, 4, 64, 4, 1, "warps"},
    {{"--gpu", "h100", "--block", "32", "--barriers", "4"}, 16, 16, 16, 0.25, "barriers"},
    // Programming Massively Parallel Processors, 4th edition, 4.8
    {{INVENTED, "--block", "128", "--regs", "30"}, 16, 64, 16, 1, "warps"},
    {{INVENTED, "--block", "32", "--regs", "29"}, 32, 32, 32, 0.5, "blocks"},
    {{INVENTED, "--block", "256", "--regs", "34"}, 7, 56, 7, 0.875, "registers"},
    {{"--gpu", "sm_80", "--block", "256", "--regs", "34"}, 6, 48, 7, 0.75, "registers"},
    // CUDA C++ Best Practices Guide
    {{"--gpu", "sm_70", "--block", "128", "--regs", "37"}, 12, 48, 13, 0.75, "registers"},
    {{"--gpu", "sm_70", "--block", "320", "--regs", "37"}, 4, 40, 5, 0.625, "registers"},
    {{"--gpu", "h100", "--block", "1024", "--regs", "65"}, 0, 0, 0, 0, "registers"},
};

START_TEST(solves_the_problem)
{
    const char *argv[16] = {warpstep_path(), "occupancy", "--json"};
    for (int i = 0; problems[_i].flags[i]; i++)
        argv[3 + i] = problems[_i].flags[i];
    json_t *json = outcome_json(run_command(argv, NULL));
    ck_assert_double_eq(json_number_at(json, "blocks"), problems[_i].blocks);
    ck_assert_double_eq(json_number_at(json, "warps"), problems[_i].warps);
    ck_assert_double_eq(json_number_at(json, "plain_blocks"), problems[_i].plain_blocks);
    ck_assert_double_eq_tol(json_number_at(json, "occupancy"), problems[_i].occupancy, 1e-9);
    ck_assert_str_eq(json_string_value(json_at(json, "limited_by.0")), problems[_i].limiter);
    ck_assert(json_is_string(json_at(json, "why")) == (problems[_i].blocks == 0));
}
END_TEST

START_TEST(shows_its_working)
{
    const char *text = run_warpstep("occupancy", "--gpu", "sm_80", "--block", "256", "--regs", "34").out;
    assert_contains(text, "34 x 32 = 1,088 a warp, rounded up to 1,280");
    assert_contains(text, "Plain division says 7 blocks, 87.5%");
    assert_contains(text, "One more block would fit with at most 32 registers");
    text = run_warpstep("occupancy", "--gpu", "g80", "--block", "256", "--regs", "10", "--grid", "100").out;
    assert_contains(text, "16 SMs hold 48 blocks, 12,288 threads");
    assert_contains(text, "holds up to 10 registers a thread");
    assert_contains(text, "100 blocks run in 3");
}
END_TEST

START_TEST(the_advised_amount_is_the_last_that_fits)
{
    Settings settings = {0};
    Machine machine;
    settings_set_number(&settings, SETTING_GPU, machine_find("h100"));
    ck_assert(machine_resolve(&settings, &machine, NULL));
    for (int smem = 9000; smem < 200000; smem += 7919) {
        BlockNeeds needs = {64, 16, smem, 0};
        Occupancy now = occupancy_compute(&machine.sm, needs);
        needs.smem = occupancy_most_allowed(&now, LIMIT_SHARED_MEMORY, now.blocks + 1);
        ck_assert_int_gt(occupancy_compute(&machine.sm, needs).blocks, now.blocks);
        needs.smem++;
        ck_assert_int_eq(occupancy_compute(&machine.sm, needs).blocks, now.blocks);
    }
}
END_TEST

static const char build_log[] =
    "[ 50%] Building CUDA object k.cu.o\r\n"
    "1>ptxas info    : Compiling entry function 'tile' for 'sm_80'\r\n"
    "1>ptxas info    : Function properties for tile\r\n"
    "1>    64 bytes stack frame, 24 bytes spill stores, 28 bytes spill loads\r\n"
    "1>ptxas info    : Used 34 registers, used 1 barriers, 4096 bytes smem, 368 bytes cmem[0]\r\n"
    "1>ptxas info    : Function properties for helper\r\n"
    "1>    8 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\r\n"
    "1>ptxas info    : Compiling entry function 'tile' for 'sm_90a'\r\n"
    "1>ptxas info    : Used 72 registers\r\n"
    "1>ptxas info    : Compiling entry function 'early' for 'sm_10'\r\n"
    "1>ptxas info    : Used 9 registers, 8192+16 bytes smem, 4 bytes cmem[1]\r\n";

START_TEST(reads_a_ptxas_log)
{
    const char *log = write_file("build.txt", build_log);
    json_t *json = warpstep_json("occupancy", log, "--block", "256", "--json");
    ck_assert_double_eq(json_number_at(json, "blocks"), 6);
    ck_assert_double_eq(json_number_at(json, "kernels.0.spill_store_bytes"), 24);
    ck_assert(json_is_null(json_at(json, "kernels.1.spill_store_bytes")));
    ck_assert_double_eq(json_number_at(json, "kernels.2.smem"), 8208);
    ck_assert_double_eq(json_number_at(json, "kernels.2.blocks"), 1);
    json = warpstep_json("occupancy", log, "--kernel", "tile", "--gpu", "h100", "--block", "256", "--json");
    ck_assert_double_eq(json_number_at(json, "regs"), 72);
    ck_assert_double_eq(json_number_at(json, "blocks"), 3);
    assert_contains(run_warpstep("occupancy", log).out, "the log does not say, so give --block");
}
END_TEST

START_TEST(refuses_a_useless_log)
{
    Outcome outcome = run_warpstep("occupancy", write_file("a.log", "ptxas info    : 0 bytes gmem\n"));
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, "-Xptxas -v");
    outcome = run_warpstep("occupancy",
                           write_file("b.log", "\nptxas info : Used 99999999999999999999 registers\n"));
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, "b.log:2: ");
}
END_TEST

START_TEST(takes_the_launch_from_a_sketch_or_a_profile)
{
    const char *sketch = write_file("k.warp", "gpu g80\nblock 256\nregs 10\nFADD R0, R0, R0\n");
    ck_assert_double_eq(json_number_at(warpstep_json("occupancy", sketch, "--json"), "blocks"), 3);
    ck_assert_double_eq(
        json_number_at(warpstep_json("occupancy", sketch, "--regs", "40", "--json"), "blocks"), 0);
    json_t *json =
        warpstep_json("occupancy", source_path("traces/profiles/raw.csv.gz"), "--kernel", "1", "--json");
    ck_assert_double_eq(json_number_at(json, "smem"), 2048);
    json =
        warpstep_json("occupancy", source_path("tests/data/ncu/details.csv.gz"), "--kernel", "1", "--json");
    ck_assert_double_eq(json_number_at(json, "smem"), 2048);
    ck_assert_double_eq(json_number_at(json, "limits.registers.blocks"), 8);
}
END_TEST

START_TEST(the_view_follows_the_knob)
{
    const char *sketch = write_file("k.warp", "gpu g80\nblock 256\nregs 10\nFADD R0, R0, R0\n");
    const char *keys = ": v i e w space o c c u p a n c y enter right right ]";
    assert_contains(run_warpstep("render", sketch, "--keys", keys).out, "2 blocks an SM, 16 of 24 warps");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("occupancy");
    TCase *tests = test_case(suite, "occupancy");
    tcase_add_loop_test(tests, solves_the_problem, 0, COUNT_OF(problems));
    tcase_add_test(tests, shows_its_working);
    tcase_add_test(tests, the_advised_amount_is_the_last_that_fits);
    tcase_add_test(tests, reads_a_ptxas_log);
    tcase_add_test(tests, refuses_a_useless_log);
    tcase_add_test(tests, takes_the_launch_from_a_sketch_or_a_profile);
    tcase_add_test(tests, the_view_follows_the_knob);
    return suite;
}
