// Runs whose results follow from pencil arithmetic.
#include "../support/support.h"

#include "base/alloc.h"
#include "base/text.h"

#include <math.h>

#define report(sketch, ...) warpstep_json("report", write_file("k.warp", sketch), "--json", __VA_ARGS__)
#define toy(sketch) report(sketch, "--gpu", "toy")

static double figure(json_t *report, const char *name)
{
    return json_at(report, name) ? json_number_at(report, name) : 0;
}

// The G80 textbook problem: a 200-cycle load and four multiply-adds of 4 issue cycles a pass.
#define TEXTBOOK(passes, source)                                                                             \
    "issue-cycles 4\nrepeat " passes "\nLDG R1, [R0]\nrepeat 4 as i\nFFMA R{10 + i}, " source                \
    ", R2, R3\nend\nend\n"

// In the steady state each warp issues for `busy` cycles of every `period`.
static const struct {
    const char *sketch, *load_issue, *policy, *latency;
    int busy, period, fewest;
} textbook[] = {
    {TEXTBOOK("forever", "R4"), "0", "greedy-fair", "200", 16, 200, 13},
    {TEXTBOOK("forever", "R4"), "0", "round-robin", "200", 16, 200, 13},
    {TEXTBOOK("forever", "R4"), "4", "greedy-fair", "200", 20, 200, 10},
    {TEXTBOOK("forever", "R4"), "4", "round-robin", "200", 20, 200, 10},
    {TEXTBOOK("forever", "R1"), "0", "greedy-fair", "200", 16, 216, 14},
    {TEXTBOOK("forever", "R4"), "0", "greedy-fair", "100", 16, 100, 7},
};

START_TEST(the_textbook_problem_needs_its_number_of_warps)
{
    for (int warps = textbook[_i].fewest - 1; warps <= textbook[_i].fewest; warps++) {
        char count[8];
        json_t *run = report(textbook[_i].sketch, "--warps", text_print(count, sizeof count, "%d", warps),
                             "--issue-cycles-load", textbook[_i].load_issue, "--policy", textbook[_i].policy,
                             "--latency-global", textbook[_i].latency, "--cycles", "100000");
        double expected = fmin(1, (double)warps * textbook[_i].busy / textbook[_i].period);
        ck_assert_double_eq_tol(figure(run, "issue_efficiency"), expected, 0.003);
        ck_assert_int_eq(expected == 1, warps == textbook[_i].fewest);
    }
}
END_TEST

START_TEST(round_robin_keeps_dependent_warps_in_step)
{
    json_t *run = report(TEXTBOOK("forever", "R1"), "--warps", "40", "--issue-cycles-load", "0", "--policy",
                         "round-robin", "--cycles", "50000");
    ck_assert_double_lt(figure(run, "issue_efficiency"), 0.99);
}
END_TEST

START_TEST(greedy_oldest_starves_a_fourteenth_warp)
{
    static const char *const policies[] = {"greedy-oldest", "greedy-fair"};
    json_t *run =
        report(TEXTBOOK("200", "R4"), "--warps", "14", "--issue-cycles-load", "0", "--policy", policies[_i]);
    ck_assert_double_eq_tol(figure(run, "issue_efficiency"), _i == 0 ? 0.55 : 1, 0.006);
}
END_TEST

static const struct {
    const char *gpu, *schedulers, *warps, *chains;
    double efficiency;
} chains[] = {
    {"toy", "1", "1", "1", 0.25},  {"toy", "1", "3", "1", 0.75}, {"toy", "1", "1", "2", 0.5},
    {"toy", "4", "12", "1", 0.75}, {"toy", "4", "16", "1", 1},   {"toy", "4", "4", "4", 1},
    {"h100", "4", "16", "1", 1},   {"h100", "4", "4", "4", 1},   {"g80", "1", "6", "1", 1},
    {"g80", "1", "3", "1", 0.5},
};

START_TEST(efficiency_is_warps_times_chains_over_latency)
{
    json_t *run =
        report("let chains = 1\nrepeat 1000\nrepeat chains as i\nFFMA R{9 + i}, R1, R2, R{9 + i}\nend\nend\n",
               "--gpu", chains[_i].gpu, "--schedulers", chains[_i].schedulers, "--warps", chains[_i].warps,
               "--chains", chains[_i].chains);
    ck_assert_double_eq_tol(figure(run, "issue_efficiency"), chains[_i].efficiency, 0.01);
}
END_TEST

START_TEST(a_pass_takes_the_sum_of_its_dependent_latencies)
{
    static const char sketch[] =
        "let passes = 50\nrepeat passes\nLDG R1, [R4] latency=400\nIMUL R2, R1, 3 latency=6\n"
        "IADD R3, R2, 1 latency=4\nIMUL R4, R3, 5 latency=6\nend\n";
    ck_assert_double_eq(figure(report(sketch, "--passes", "51"), "cycles") - figure(toy(sketch), "cycles"),
                        416);
    double efficiency = figure(report(sketch, "--warps", "13"), "issue_efficiency");
    ck_assert_double_le(efficiency, 13 * 4 / 416.0 + 0.001);
    ck_assert_double_eq_tol(efficiency, 0.12, 0.005);
}
END_TEST

static const struct {
    const char *sketch, *state;
    int latency;
} producers[] = {
    {"FADD R1, R2, R3\nFMUL R4, R1, R1\n", "states.wait", 4},
    {"LDG R1, [R0]\nFMUL R4, R1, R1\n", "states.long_scoreboard", 200},
    {"LDS R1, [R0]\nFMUL R4, R1, R1\n", "states.short_scoreboard", 24},
    {"MUFU R1, R0\nFMUL R4, R1, R1\n", "states.short_scoreboard", 16},
    {"HMMA R8, R0, R4, R8\nFMUL R1, R8, R8\n", "states.wait", 24},
    {"LDG R1, [R0]\nMOV R1, R2\n", "states.long_scoreboard", 200},
    {"LDG R1, [R0]\nLDS R2, [R0]\nFMUL R4, R2, R1\n", "states.long_scoreboard", 200},
    {"LDS R1, [tid * 128]\nFMUL R4, R1, R1\n", "states.short_scoreboard", 24 + 31},
    {"LDC R1, [tid * 4]\nFMUL R4, R1, R1\n", "states.short_scoreboard", 24 + 31},
    {"ATOMG R1, [0], R2\nFMUL R4, R1, R1\n", "states.long_scoreboard", 200 + 31},
    {"ATOMG R1, [tid * 4], R2\nFMUL R4, R1, R1\n", "states.long_scoreboard", 200},
};

START_TEST(the_producer_names_the_stall_and_sets_its_length)
{
    json_t *run = toy(producers[_i].sketch);
    double cycles = producers[_i].latency + 1;
    ck_assert_double_eq(figure(run, "cycles"), cycles);
    ck_assert_double_eq_tol(figure(run, producers[_i].state), 1 - figure(run, "instructions") / cycles, 1e-5);
}
END_TEST

static const struct {
    const char *sketch, *gpu, *figure;
    double value;
} accesses[] = {
    {"LDS R1, [tid * 32 * 4]\n", "toy", "bank_conflict_ways", 32},
    {"LDS R1, [tid * 33 * 4]\n", "toy", "bank_conflict_ways", 1},
    {"LDS R1, [64]\n", "h100", "bank_conflict_ways", 1},
    {"LDS R1, [tid * 8]\n", "h100", "bank_conflict_ways", 2},
    {"LDS.128 R4, [tid * 16]\n", "h100", "bank_conflict_ways", 4},
    {"LDS.128 R4, [tid / 2 * 16]\n", "h100", "bank_conflict_ways", 2},
    {"ATOMS R1, [0], R2\n", "h100", "bank_conflict_ways", 32},
    {"LDS R1, [tid * 4]\n", "g80", "bank_conflict_ways", 1},
    {"LDS R1, [tid * 64]\n", "g80", "bank_conflict_ways", 16},
    {"LDG R1, [tid * 4]\n", "toy", "sectors_per_request", 4},
    {"LDG R1, [tid * 4 + 4]\n", "toy", "sectors_per_request", 5},
    {"LDG R1, [tid * 8]\n", "h100", "sectors_per_request", 8},
    {"LDG R1, [tid * 32]\n", "h100", "sectors_per_request", 32},
    {"LDG R1, [tid * 400]\n", "h100", "sectors_per_request", 32},
    {"LDG R1, [(tid ^ 1) * 4]\n", "h100", "sectors_per_request", 4},
    {"LDG R1, [tid * 4]\n", "g80", "sectors_per_request", 4},
    {"LDG R1, [(tid ^ 1) * 4]\n", "g80", "sectors_per_request", 32},
    {"LDG R1, [(tid ^ 1) * 4]\n", "gt200", "sectors_per_request", 4},
    {"LDG R1, [tid * 4 + 4]\n", "gt200", "sectors_per_request", 4 + 2 + 1},
};

START_TEST(addresses_give_passes_and_sectors)
{
    ck_assert_double_eq(figure(report(accesses[_i].sketch, "--gpu", accesses[_i].gpu), accesses[_i].figure),
                        accesses[_i].value);
}
END_TEST

START_TEST(a_second_read_hits_in_l1)
{
    json_t *run = report("LDG R1, [tid * 4]\nMOV R2, R1\nLDG R3, [tid * 4]\nMOV R4, R3\n", "--gpu", "h100",
                         "--latency-global", "500", "--latency-l1", "30");
    ck_assert_double_eq_tol(figure(run, "states.long_scoreboard") * figure(run, "cycles"), 499 + 29, 0.01);
}
END_TEST

// Four rows of blocks each read the same array, of `blocks` x 16 KiB.
static double cycles_to_reread(int blocks)
{
    char grid[16];
    json_t *run = report("LDG.128 R4, [(blockIdx.x * 1024 + tid) * 16]\nMOV R1, R4\n", "--gpu", "h100",
                         "--block", "1024", "--grid", text_print(grid, sizeof grid, "%dx4", blocks));
    return figure(run, "cycles") / blocks;
}

START_TEST(blocks_share_only_what_l2_still_holds)
{
    double fits = cycles_to_reread(1024), nearly = cycles_to_reread(2304), overflows = cycles_to_reread(8192);
    ck_assert_double_gt(nearly, fits);
    ck_assert_double_gt(overflows, nearly);
    ck_assert_double_gt(overflows, 1.4 * fits);
}
END_TEST

START_TEST(limits_on_toy_hold_once_they_are_set)
{
    json_t *pipe = report("repeat 100\nMUFU R1, R2\nend\n", "--warps", "8", "--interval-sfu", "8");
    ck_assert_double_eq(figure(pipe, "cycles"), 799 * 8 + 1);
    ck_assert_double_gt(figure(pipe, "states.math_pipe_throttle"), 0.5);
    // 128 bytes a load at 4 bytes a cycle.
    json_t *memory = report("repeat forever\nLDG R1, [R0]\nend\n", "--warps", "32", "--clock-mhz", "1000",
                            "--memory-bandwidth", "4GB/s", "--cycles", "320000");
    ck_assert_double_eq_tol(figure(memory, "instructions"), 10000, 40);
}
END_TEST

START_TEST(a_busier_sm_is_named)
{
    write_file("k.warp", "gpu h100\ngrid 100\nblock 64\nrepeat 1 + 10 * block\nFADD R1, R1, R1\nend\n");
    const char *first = run_warpstep("report", "k.warp", "--json").out;
    assert_contains(first, "--sm 99 shows it");
    json_t *idle = warpstep_json("report", "k.warp", "--json"),
           *busiest = warpstep_json("report", "k.warp", "--sm", "99", "--json");
    ck_assert_double_eq(figure(idle, "gpu_cycles"), figure(busiest, "cycles"));
    ck_assert_ptr_null(strstr(json_string_value(json_at(busiest, "verdict")), "shows it"));
}
END_TEST

START_TEST(blocks_come_in_waves)
{
    // Two places for five blocks of 201 cycles, each later wave losing the issue slot once to the wave
    // before.
    json_t *run = report("LDG R1, [R0]\nMOV R2, R1\n", "--grid", "5", "--block", "32", "--max-blocks", "2");
    ck_assert_double_eq(figure(run, "cycles"), 3 * 201 + 2);
    ck_assert_double_eq_tol(figure(run, "active_warps"), 5 / 3.0, 0.005);
}
END_TEST

START_TEST(a_barrier_waits_for_the_straggler_but_not_for_the_exited)
{
    json_t *run = report("if warp == 0\nLDG R1, [R0]\nMOV R2, R1\nend\nif warp == 2\nEXIT\nend\nBAR\nNOP\n",
                         "--warps", "3");
    ck_assert(json_is_null(json_at(run, "deadlock")));
    ck_assert_double_eq(figure(run, "cycles"), 204);
    ck_assert_double_gt(figure(run, "states.barrier"), 0.48);
}
END_TEST

START_TEST(warps_with_nothing_to_issue_do_not_end_the_run)
{
    json_t *run = report("if warp == 1\nFADD R1, R1, R1\nFADD R1, R1, R1\nend\n", "--warps", "4");
    ck_assert_double_eq(figure(run, "cycles"), 5);
}
END_TEST

static const struct {
    const char *sketch, *sentence;
} deadlocks[] = {
    {"if warp == 0\nBAR 1\nelse\nBAR 2\nend\n",
     "warp 0 waits at barrier 1, which has 32 of its 128 threads; warps 1-3 wait at barrier 2"},
    {"if warp < 3\nBAR 1, 96\nend\nif warp == 0\nBAR 1, 64\nelse\nBAR\nend\nNOP\n",
     "warp 0 waits at barrier 1, which has 32 of its 64"},
};

START_TEST(a_deadlock_ends_the_run_and_says_who_waits)
{
    static const char *const gpus[] = {"toy", "h100"};
    json_t *run = report(deadlocks[_i / 2].sketch, "--warps", "4", "--gpu", gpus[_i % 2]);
    assert_contains(json_string_value(json_at(run, "deadlock")), deadlocks[_i / 2].sentence);
    ck_assert_double_lt(figure(run, "cycles"), 100);
}
END_TEST

static const char *const timeless[] = {
    "issue-cycles 0\nrepeat forever\nNOP\nend\n",
    "grid 2000000000\nif 0\nNOP\nend\n",
};

START_TEST(a_run_in_which_no_time_passes_is_refused)
{
    Outcome outcome = run_warpstep("report", write_file("k.warp", timeless[_i]));
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, "over 100000");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("pencil");
    TCase *tests = test_case(suite, "pencil");
    tcase_add_loop_test(tests, the_textbook_problem_needs_its_number_of_warps, 0, COUNT_OF(textbook));
    tcase_add_test(tests, round_robin_keeps_dependent_warps_in_step);
    tcase_add_loop_test(tests, greedy_oldest_starves_a_fourteenth_warp, 0, 2);
    tcase_add_loop_test(tests, efficiency_is_warps_times_chains_over_latency, 0, COUNT_OF(chains));
    tcase_add_test(tests, a_pass_takes_the_sum_of_its_dependent_latencies);
    tcase_add_loop_test(tests, the_producer_names_the_stall_and_sets_its_length, 0, COUNT_OF(producers));
    tcase_add_loop_test(tests, addresses_give_passes_and_sectors, 0, COUNT_OF(accesses));
    tcase_add_test(tests, a_second_read_hits_in_l1);
    tcase_add_test(tests, blocks_share_only_what_l2_still_holds);
    tcase_add_test(tests, limits_on_toy_hold_once_they_are_set);
    tcase_add_test(tests, a_busier_sm_is_named);
    tcase_add_test(tests, blocks_come_in_waves);
    tcase_add_test(tests, warps_with_nothing_to_issue_do_not_end_the_run);
    tcase_add_test(tests, a_barrier_waits_for_the_straggler_but_not_for_the_exited);
    tcase_add_loop_test(tests, a_deadlock_ends_the_run_and_says_who_waits, 0, 2 * COUNT_OF(deadlocks));
    tcase_add_loop_test(tests, a_run_in_which_no_time_passes_is_refused, 0, COUNT_OF(timeless));
    return suite;
}
