#include "../support/support.h"

#include "base/alloc.h"
#include "cli/tables.h"

#include <string.h>

static const char sketch[] = "warps 2\nlet loads = 1\nrepeat loads\nLDG R1, [R0]\nend\nFMUL R2, R1, R1\n";

static const struct {
    const char *words[5];
    int status;
    const char *message;
} refusals[] = {
    {{"report"}, 2, "Usage: warpstep report"},
    {{"reprot", "k"}, 2, "did you mean 'report'"},
    {{"report", "k", "--jsno"}, 2, "--json"},
    {{"report", "k", "--wraps", "4"}, 2, "warps"},
    {{"report", "k", "--polcy", "round-robin"}, 2, "--policy"},
    {{"report", "k", "--warps"}, 2, "needs a value"},
    {{"report", "k", "--warps", "0"}, 2, "warps"},
    {{"export", "k"}, 2, "--output"},
    {{"export", "k", "-o", "k.xyz"}, 2, "F.csv"},
    {{"export", "k", "-o", "absent/k.csv"}, 1, "absent/k.csv: cannot write"},
    {{"report", "absent"}, 1, "absent: cannot open"},
    {{"report", "."}, 1, "not a recording"},
    {{"report", "-"}, 1, "stdin:1: the file is empty"},
    {{"report", "latency-hidng"}, 1, "did you mean 'latency-hiding'"},
    {{"new", "k"}, 1, "exists already"},
};

START_TEST(refusals_have_their_status_and_cause)
{
    write_file("k", sketch);
    const char *const *words = refusals[_i].words;
    Outcome outcome = run_warpstep(words[0], words[1], words[2], words[3]);
    ck_assert_int_eq(outcome.status, refusals[_i].status);
    assert_contains(outcome.err, refusals[_i].message);
    ck_assert_str_eq(outcome.out, "");
}
END_TEST

START_TEST(flags_win_over_the_file_and_its_lets)
{
    write_file("k", sketch);
    ck_assert_double_eq(json_number_at(warpstep_json("report", "k", "--json"), "instructions"), 4);
    ck_assert_double_eq(
        json_number_at(warpstep_json("report", "--warps=3", "--loads", "2", "k", "--json"), "instructions"),
        9);
}
END_TEST

START_TEST(without_a_terminal_the_viewer_reports)
{
    write_file("k", sketch);
    Outcome piped = run_command((const char *const[]){warpstep_path(), "-", NULL}, "k");
    ck_assert_int_eq(piped.status, 0);
    assert_contains(piped.out, "ssue efficiency");
    ck_assert_str_eq(run_warpstep("k").out, run_warpstep("report", "k").out);
}
END_TEST

START_TEST(a_new_sketch_runs)
{
    ck_assert_int_eq(run_warpstep("new", "mine.warp").status, 0);
    ck_assert_double_gt(json_number_at(warpstep_json("report", "mine.warp", "--json"), "cycles"), 0);
}
END_TEST

START_TEST(compare_takes_a_model_and_a_trace)
{
    json_t *both = warpstep_json("compare", write_file("k", sketch), source_path("traces/light-cycles.csv"),
                                 "--loads", "2", "--json");
    ck_assert_double_eq(json_number_at(both, "a.instructions"), 6);
    ck_assert_double_eq(json_number_at(both, "b.issue_efficiency"), 0.75);
    Outcome text = run_warpstep("compare", "k", source_path("traces/light-cycles.csv"));
    assert_contains(text.out, "drawn");
    assert_contains(text.out, "model");
}
END_TEST

START_TEST(escape_sequences_in_errors_stay_text)
{
    Outcome outcome = run_warpstep("report", write_file("\x1b[2J.csv", "cycle,slot,state\n0,0,\x1b]0;x\a\n"));
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, ".csv:2:");
    ck_assert_ptr_null(strpbrk(outcome.err, "\x1b\a"));
}
END_TEST

START_TEST(help_fits_80_columns_and_names_everything)
{
    const char *help = run_warpstep("--help").out, *bash = run_warpstep("completions", "bash").out;
    for (const char *line = help; *line; line += strcspn(line, "\n") + 1)
        ck_assert_msg(strcspn(line, "\n") <= 80, "too wide: %.100s", line);
    for (size_t i = 1; command_at(i); i++) {
        assert_contains(help, command_at(i)->name);
        assert_contains(run_warpstep(command_at(i)->name, "--help").out, command_at(i)->usage);
    }
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        assert_contains(help, setting_info(id)->name);
        assert_contains(bash, setting_info(id)->name);
    }
    assert_contains(run_warpstep("manual").out, "\\-\\-latency\\-global");
    assert_contains(run_warpstep("--version").out, "warpstep " WARPSTEP_VERSION);
}
END_TEST

START_TEST(bash_completes_a_choice)
{
    ck_assert_int_eq(run_warpstep("completions", "bash", "-o", "script").status, 0);
    const char *typing = "source ./script; COMP_WORDS=(warpstep report --policy rou); COMP_CWORD=3; "
                         "_warpstep; echo $COMPREPLY";
    ck_assert_str_eq(run_command((const char *const[]){"bash", "-c", typing, NULL}, NULL).out,
                     "round-robin\n");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("command line");
    TCase *tests = test_case(suite, "command line");
    tcase_add_loop_test(tests, refusals_have_their_status_and_cause, 0, COUNT_OF(refusals));
    tcase_add_test(tests, flags_win_over_the_file_and_its_lets);
    tcase_add_test(tests, without_a_terminal_the_viewer_reports);
    tcase_add_test(tests, a_new_sketch_runs);
    tcase_add_test(tests, compare_takes_a_model_and_a_trace);
    tcase_add_test(tests, escape_sequences_in_errors_stay_text);
    tcase_add_test(tests, help_fits_80_columns_and_names_everything);
    tcase_add_test(tests, bash_completes_a_choice);
    return suite;
}
