#include "../support/support.h"

#include "base/alloc.h"

// The G80 textbook problem: a 200-cycle load and four multiply-adds of 4 issue cycles a pass.
static const char independent[] =
    "issue-cycles 4\nrepeat 200\nLDG R1, [R0]\nFFMA R10, R2, R2, R10\n"
    "FFMA R11, R2, R2, R11\nFFMA R12, R2, R2, R12\nFFMA R13, R2, R2, R13\nend\n";
static const char dependent[] = "issue-cycles 4\nrepeat 200\nLDG R1, [R0]\nFFMA R10, R1, R2, R10\n"
                                "FFMA R11, R1, R2, R11\nFFMA R12, R1, R2, R12\nFFMA R13, R1, R2, R13\nend\n";
static const char chains[] =
    "let chains = 1\nrepeat 400\nrepeat chains as i\nFFMA R{10 + i}, R1, R1, R{10 + i}\nend\nend\n";

static const struct {
    const char *sketch, *load_issue, *policy, *latency;
    int knee;
} textbook[] = {
    {independent, "0", "greedy-fair", "200", 13}, {independent, "0", "round-robin", "200", 13},
    {independent, "4", "greedy-fair", "200", 10}, {independent, "4", "round-robin", "200", 10},
    {dependent, "0", "greedy-fair", "200", 14},   {independent, "0", "greedy-fair", "100", 7},
};

START_TEST(the_knee_and_the_estimate_match_the_textbook)
{
    json_t *sweep = warpstep_json("sweep", write_file("k", textbook[_i].sketch), "--vary", "warps=1:18",
                                  "--json", "--issue-cycles-load", textbook[_i].load_issue, "--policy",
                                  textbook[_i].policy, "--latency-global", textbook[_i].latency);
    ck_assert_double_eq(json_number_at(sweep, "knee"), textbook[_i].knee);
    ck_assert_double_eq(json_number_at(sweep, "points.0.estimate.warps_per_scheduler"), textbook[_i].knee);
    ck_assert_double_eq(json_number_at(sweep, "points.17.value"), 18);
}
END_TEST

START_TEST(round_robin_in_step_has_no_knee_and_says_why)
{
    Outcome sweep = run_warpstep("sweep", write_file("k", dependent), "--vary", "warps=1:40",
                                 "--issue-cycles-load", "0", "--policy", "round-robin");
    assert_contains(sweep.out, "No knee");
    assert_contains(sweep.out, "round-robin");
    assert_contains(sweep.out, "13");
}
END_TEST

START_TEST(a_starved_warp_is_named_as_the_cause)
{
    Outcome sweep = run_warpstep("sweep", write_file("k", independent), "--vary", "warps=12:14",
                                 "--issue-cycles-load", "0", "--policy", "greedy-oldest");
    assert_contains(sweep.out, "unevenly");
}
END_TEST

START_TEST(four_schedulers_need_sixteen_warps_or_four_chains)
{
    write_file("k", chains);
    ck_assert_double_eq(
        json_number_at(warpstep_json("sweep", "k", "--schedulers", "4", "--vary", "warps=1:24", "--json"),
                       "knee"),
        16);
    json_t *by_chains = warpstep_json("sweep", "k", "--vary", "chains=1:8", "--json");
    ck_assert_double_eq(json_number_at(by_chains, "knee"), 4);
    ck_assert_double_eq_tol(json_number_at(by_chains, "points.1.issue_efficiency"), 0.5, 0.01);
}
END_TEST

START_TEST(a_point_equals_the_report_at_its_value)
{
    write_file("k", dependent);
    json_t *point = json_at(
        warpstep_json("sweep", "k", "--warps", "5", "--vary", "policy=greedy-fair,round-robin", "--json"),
        "points.1");
    ck_assert_str_eq(json_string_value(json_at(point, "value")), "round-robin");
    json_object_del(point, "value");
    json_object_del(point, "estimate");
    ck_assert(
        json_equal(point, warpstep_json("report", "k", "--warps", "5", "--policy", "round-robin", "--json")));
}
END_TEST

START_TEST(a_point_that_cannot_run_says_so_and_the_rest_go_on)
{
    write_file("k", chains);
    json_t *sweep =
        warpstep_json("sweep", "k", "--gpu", "g80", "--block", "256", "--vary", "regs=64,10", "--json");
    assert_contains(json_string_value(json_at(sweep, "points.0.error")), "register");
    ck_assert_double_gt(json_number_at(sweep, "points.1.cycles"), 0);
    assert_contains(run_warpstep("sweep", "k", "--vary", "smem=0:8KiB:4KiB", "--csv").out,
                    "\n8192,1597,400,");
}
END_TEST

static const char *const bad_ranges[][2] = {
    {"wraps=1:4", "warps"},  {"warps=4:1", "A <= B"},       {"warps=1:4:0", "step"},
    {"policy=fifo", "fifo"}, {"cycles=1:99999", "at most"},
};

START_TEST(a_bad_range_is_bad_usage)
{
    Outcome sweep = run_warpstep("sweep", write_file("k", chains), "--vary", bad_ranges[_i][0]);
    ck_assert_int_eq(sweep.status, 2);
    assert_contains(sweep.err, bad_ranges[_i][1]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sweep");
    TCase *tests = test_case(suite, "sweep");
    tcase_add_loop_test(tests, the_knee_and_the_estimate_match_the_textbook, 0, COUNT_OF(textbook));
    tcase_add_test(tests, round_robin_in_step_has_no_knee_and_says_why);
    tcase_add_test(tests, a_starved_warp_is_named_as_the_cause);
    tcase_add_test(tests, four_schedulers_need_sixteen_warps_or_four_chains);
    tcase_add_test(tests, a_point_equals_the_report_at_its_value);
    tcase_add_test(tests, a_point_that_cannot_run_says_so_and_the_rest_go_on);
    tcase_add_loop_test(tests, a_bad_range_is_bad_usage, 0, COUNT_OF(bad_ranges));
    return suite;
}
