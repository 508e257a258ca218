// Reports and exports of runs of warps, through the program.
#include "analysis/metrics.h"
#include "base/alloc.h"
#include "base/text.h"
#include "support/support.h"

#include <string.h>

START_TEST(the_four_state_figure_has_its_known_answers)
{
    json_t *report = warpstep_json("report", source_path("traces/light-cycles.csv"), "--json");
    ck_assert_str_eq(json_string_value(json_at(report, "source")), "drawn");
    ck_assert_double_eq(json_number_at(report, "occupancy"), 15.0 / 16);
    ck_assert_double_eq(json_number_at(report, "issue_efficiency"), 0.75);
    ck_assert_double_eq(json_number_at(report, "cycles"), 4);
    ck_assert(json_is_null(json_at(report, "lane_utilisation")));
}
END_TEST

START_TEST(the_h100_capture_has_its_known_answers)
{
    json_t *report = warpstep_json("report", source_path("traces/h100/smooth.csv"), "--sm", "1", "--json");
    ck_assert_double_eq(json_number_at(report, "cycles"), 5066);
    ck_assert_double_eq_tol(json_number_at(report, "states.long_scoreboard"), 0.73, 0.005);
    ck_assert_double_eq_tol(json_number_at(report, "states.barrier"), 0.18, 0.005);
    ck_assert(json_is_null(json_at(report, "issue_efficiency")));
    ck_assert(json_is_null(json_at(report, "eligible_warps")));
    ck_assert(json_is_null(json_at(report, "instructions")));
}
END_TEST

static const char *const round_trips[] = {
    "warps 3\nLDG R1, [R0]\nFMUL R2, R1, R1\n",
    "warps 5\nissue-cycles 4\nissue-cycles-load 0\nrepeat 9\nLDG R1, [R0]\nFFMA R2, R3, R3, R3\nend\n",
    "gpu g80\nblock 48\ngrid 40\nif tid < 20\nLDG R1, [tid * 8]\nend\nFADD R2, R1, R1\n",
    "gpu h100\nblock 80\nLDS R1, [tid * 128]\nLDG R2, [tid * 32]\nif lane < 5\nFADD R3, R1, R2\nend\nBAR\n",
    "schedulers 4\nmax-warps 6\nwarps 2\nMUFU R1, R0\nFADD R2, R1, R1\n",
    "warps 2\nif warp == 0\nBAR 1\nelse\nBAR 2\nend\nEXIT\n",
    "cycles 300\nwarps 2\nrepeat forever\nFFMA R1, R1, R1, R1\nend\n",
    "cycle,slot,scheduler,sm,state\n5,3,2,9,selected\n6,7,2,9,stalled\n6,8,2,9,unused\n",
    "# source: measured\ncycle,slot,state,mask\n5,1,selected,0xff\n6,2,stalled,\n",
    "slot,0,1\n1,=1+1 selected,stalled\n2,,\n",
};

START_TEST(an_export_reads_back_to_the_same_metrics)
{
    write_file("input", round_trips[_i]);
    json_t *before = warpstep_json("report", "input", "--json");
    ck_assert_int_eq(run_warpstep("export", "input", "-o", "out.csv").status, 0);
    json_t *after = warpstep_json("report", "out.csv", "--json");
    const char *key;
    json_t *value;
    json_object_foreach(before, key, value)
    {
        // A trace holds one SM, and not what the model knows of the launch or of each access.
        char word[64];
        if (!strstr(
                " verdict waves gpu_cycles time_ns idle_sms flops dram_bytes l1_hit_rate l2_hit_rate units "
                "races mistakes confidence doubts extrapolated lines instruction_table ",
                text_print(word, sizeof word, " %s ", key)))
            ck_assert_msg(json_equal(value, json_object_get(after, key)), "%s differs", key);
    }
}
END_TEST

START_TEST(labels_stay_text_through_an_export)
{
    write_file("in.csv", "# credit: a,=cmd()\ncycle,slot,state,instruction,waits_for\n"
                         "0,0,selected,=1+1,\n1,0,stalled,\"say \"\"hi\"\", \x1b[2J\",''quoted\n");
    run_warpstep("export", "in.csv", "-o", "once.csv");
    run_warpstep("export", "once.csv", "-o", "twice.csv");
    const char *text = read_file("once.csv");
    assert_contains(text, ",'=1+1,");
    assert_contains(text, ",''quoted,");
    ck_assert(!strstr(text, ",=") && !strchr(text, '\x1b'));
    ck_assert_str_eq(text, read_file("twice.csv"));
    ck_assert_ptr_null(strchr(run_warpstep("report", "in.csv").out, '\x1b'));
}
END_TEST

START_TEST(perfetto_gets_a_slice_for_every_span)
{
    write_file("k.warp", "latency-global 8\nwarps 2\nLDG R1, [R0]\nFMUL R2, R1, R1\n");
    ck_assert_int_eq(run_warpstep("export", "k.warp", "-o", "k.json").status, 0);
    json_t *trace = json_load_file("k.json", 0, NULL);
    ck_assert_str_eq(json_string_value(json_at(trace, "otherData.source")), "model");
    double waiting = 0, total = 0;
    size_t index;
    json_t *event;
    json_array_foreach(json_at(trace, "traceEvents"), index, event)
    {
        double duration = json_number_value(json_at(event, "dur"));
        total += duration;
        waiting += strcmp(json_string_value(json_at(event, "name")), "long_scoreboard") == 0 ? duration : 0;
    }
    ck_assert_double_eq(waiting, 2 * 7);
    ck_assert_double_eq(total, 9 + 10);
    json_decref(trace);
}
END_TEST

#define TEXTBOOK                                                                                             \
    "issue-cycles 4\nissue-cycles-load 0\nrepeat 50\nLDG R1, [R0]\nrepeat 4 as i\nFFMA R{10 + i}, R2, R2, "  \
    "R2\nend\nend\n"

static const struct {
    const char *input;
    const char *words;
} verdicts[] = {
    {"warps 1\n" TEXTBOOK, "limited by waiting for memory."},
    {"warps 4\n" TEXTBOOK, "a scheduler holds 4, and needs at least 13"},
    {"warps 13\n" TEXTBOOK, "More warps would not help"},
    {"max-warps 4\nwarps 4\n" TEXTBOOK, "every slot of the SM is taken"},
    {"max-warps 8\nwarps 4\n" TEXTBOOK, "More warps would help, but not enough"},
    {"warps 4\nif warp == 0\nLDG R1, [R0]\nFADD R2, R1, R1\nend\nBAR\nEXIT\n", "waiting for a barrier"},
    {"warps 2\nif warp == 0\nBAR 1\nelse\nBAR 2\nend\nEXIT\n", "The run ends in a deadlock."},
    {"LDS R1, [tid * 128]\nFADD R2, R1, R1\n", "has bank conflicts: 32 passes an access"},
    {"# busiest-unit: DRAM bandwidth\n# busiest-unit-cycles: "
     "9\ncycle,duration,slot,state\n0,10,0,long_scoreboard\n",
     "DRAM bandwidth is at 90% of its peak"},
    {"# slots: 8\ncycle,duration,slot,state\n0,7,0,short_scoreboard\n7,3,0,mio_throttle\n",
     "already wait for the shared-memory queue"},
    {"# busiest-unit: L2\n# busiest-unit-cycles: 7\ncycle,duration,slot,state\n0,10,0,wait\n",
     "save at most 30%"},
    {"slot,0\n0,selected\n1,selected\n", "one scheduler selects several warps"},
    {"cycle,slot,state\n0,0,active\n", "but not what they did"},
};

START_TEST(the_verdict_names_the_limit)
{
    json_t *report = warpstep_json("report", write_file("input", verdicts[_i].input), "--json");
    assert_contains(json_string_value(json_at(report, "verdict")), verdicts[_i].words);
}
END_TEST

START_TEST(counts_past_a_doubles_precision_stay_exact)
{
    write_file("t.csv", "cycle,duration,slot,state\n0,9007199254740993,0,selected\n");
    json_t *report = warpstep_json("report", "t.csv", "--json");
    ck_assert_int_eq(json_integer_value(json_at(report, "cycles")), 9007199254740993);
    ck_assert_int_eq(json_integer_value(json_at(report, "instructions")), 9007199254740993);
    assert_contains(run_warpstep("report", "t.csv").out, "9,007,199,254,740,993  first to last");
}
END_TEST

START_TEST(the_manual_lists_every_state_and_key)
{
    const char *manual = read_file(source_path("docs/reports.md"));
    char entry[160];
    for (WarpState state = STATE_UNUSED + 1; state < STATE_COUNT; state++)
        assert_contains(manual, text_print(entry, sizeof entry, "| `%s` | %s |", state_name(state),
                                           state_table[state].meaning));
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        assert_contains(manual, text_print(entry, sizeof entry, "| `%s` | %s |", metric_table[metric].key,
                                           metric_table[metric].label));
    const char *key;
    json_t *value;
    json_t *report = warpstep_json("report", source_path("traces/light-cycles.csv"), "--json");
    json_object_foreach(report, key, value)
    {
        assert_contains(manual, text_print(entry, sizeof entry, "`%s`", key));
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("warps_report");
    TCase *reports = test_case(suite, "reports");
    tcase_add_test(reports, the_four_state_figure_has_its_known_answers);
    tcase_add_test(reports, the_h100_capture_has_its_known_answers);
    tcase_add_loop_test(reports, an_export_reads_back_to_the_same_metrics, 0, COUNT_OF(round_trips));
    tcase_add_test(reports, labels_stay_text_through_an_export);
    tcase_add_test(reports, perfetto_gets_a_slice_for_every_span);
    tcase_add_loop_test(reports, the_verdict_names_the_limit, 0, COUNT_OF(verdicts));
    tcase_add_test(reports, counts_past_a_doubles_precision_stay_exact);
    tcase_add_test(reports, the_manual_lists_every_state_and_key);
    return suite;
}
