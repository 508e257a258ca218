// Stops, causes and zoomed-out totals, on runs small enough to work out by hand.
#include "analysis/blame.h"
#include "analysis/metrics.h"
#include "base/alloc.h"
#include "host/posix.h"
#include "support/support.h"
#include "support/timelines.h"
#include "timeline/stops.h"
#include "workspace/run.h"

static const struct {
    const char *typed;
    const char *meaning;
} rules[] = {
    {" Bubbles ", "bubbles"},
    {"bubble 20", "bubbles of 20 cycles or more"},
    {"stall", "new stalls"},
    {"Long Scoreboard", "long scoreboard stalls"},
    {"memory", "memory stalls"},
    {"w3", "changes of W3"},
    {"block 2 warp 3", "changes of W3 in block 2"},
    {"WARPSYNC", "issues of WARPSYNC"},
    {"BAR", "issues of BAR"},
    {"deadlock", "deadlocks and mistakes"},
};

START_TEST(typed_rules_mean_what_they_say)
{
    StopRule rule;
    Buffer words = {0};
    ck_assert(stop_rule_parse(rules[_i].typed, &rule));
    stop_rule_describe(&rule, &words);
    ck_assert_str_eq(words.data, rules[_i].meaning);
    buffer_free(&words);
}
END_TEST

static Run *run_sketch(const char *text)
{
    Error error = {0};
    Run *run = run_open_kernel(&posix_host, write_file("k.warp", text), &(Settings){0}, NULL, &error);
    ck_assert_msg(run && run_finish(run, NULL, &error), "%s", error.message);
    return run;
}

START_TEST(a_lone_bubble_shows_among_cycles_far_apart)
{
    Timeline *timeline = timeline_from_text("cycle,duration,slot,state\n"
                                            "0,7000000000000,0,selected\n"
                                            "7000000000000,1,0,stalled\n"
                                            "7000000000001,5,0,selected\n"
                                            "9000000000000,1,0,selected\n");
    uint64_t zoom = timeline_fit_zoom(timeline, 60);
    ck_assert_uint_ge(zoom * 60, timeline_end(timeline));
    for (uint64_t column = 0; column < 60; column++) {
        SchedulerTotals totals = timeline_scheduler_totals(timeline, 0, column * zoom, (column + 1) * zoom);
        ck_assert_uint_eq(totals.bubble_cycles, column == UINT64_C(7000000000000) / zoom);
    }
    Metrics figures = timeline_metrics(timeline);
    ck_assert_uint_eq(figures.cycles, UINT64_C(9000000000001));
    ck_assert_uint_eq(figures.sm_active_cycles, UINT64_C(7000000000007));
    timeline_free(timeline);
}
END_TEST

START_TEST(the_cause_of_a_stall_is_its_producer_or_the_last_arrival)
{
    Run *run = run_sketch(
        "warps 3\nlatency-global 30\nif warp == 1\nLDG R1, [R0]\nFADD R2, R1, R1\nend\nBAR\nEXIT\n");
    SlotId slot;
    Cycle cycle;
    ck_assert(timeline_cause(run->timeline, (SlotId){0, 1}, 20, &slot, &cycle));
    ck_assert_uint_eq(slot.slot, 1);
    ck_assert_uint_eq(cycle, 1);
    ck_assert(timeline_cause(run->timeline, (SlotId){0, 2}, 20, &slot, &cycle));
    ck_assert_uint_eq(slot.slot, 1);
    ck_assert_uint_eq(cycle, 32);
    ck_assert(!timeline_cause(run->timeline, (SlotId){0, 0}, 0, &slot, &cycle));
    run_release(run);
}
END_TEST

START_TEST(a_trace_tells_what_it_knows_of_a_stall)
{
    Timeline *timeline =
        timeline_from_text("cycle,duration,slot,state,reason,instruction,waits_for\n"
                           "0,1,0,selected,,LDG,\n1,1,0,selected,,MOV,\n"
                           "2,400,0,stalled,long_scoreboard,FFMA,LDG\n402,1,0,selected,,FFMA,\n");
    WarpDetail detail;
    timeline_detail(timeline, (SlotId){0, 0}, 100, &detail);
    ck_assert_int_eq(detail.conditions[CONDITION_DEPENDENCY], ANSWER_NO);
    ck_assert_int_eq(detail.conditions[CONDITION_FETCH], ANSWER_UNKNOWN);
    ck_assert_uint_eq(detail.cause.issued, 0);
    ck_assert_uint_eq(detail.cause.ready, 402);
    InstructionTotals load = timeline_instruction_totals(timeline, detail.cause.producer);
    ck_assert_uint_eq(load.issues, 1);
    ck_assert_uint_eq(load.caused_cycles, 400);
    timeline_free(timeline);
}
END_TEST

START_TEST(stalls_add_up_by_source_line)
{
    Timeline *timeline = timeline_from_text("cycle,duration,slot,state,instruction,pc,line\n"
                                            "0,5,0,wait,A,0x0,k.cu:7\n5,8,0,barrier,B,0x10,k.cu:9\n"
                                            "13,4,0,wait,C,0x20,k.cu:7\n");
    InstructionTotals worst[3];
    Blame blame = blame_new(timeline);
    ck_assert_uint_eq(blame.line_count, 2);
    ck_assert_double_eq_tol(blame_of_line(&blame, "k.cu", 7)->blame, 9.0 / 17, 1e-9);
    blame_free(&blame);
    ck_assert_uint_eq(timeline_hotspots(timeline, HOTSPOTS_STALLED, worst, 2), 2);
    ck_assert_int_eq(worst[0].main_stall, STATE_BARRIER);
    ck_assert_uint_eq(worst[1].stall_cycles, 5);
    timeline_free(timeline);
}
END_TEST

START_TEST(every_rule_stops_at_a_deadlock)
{
    Run *run = run_sketch("warps 2\nif warp == 0\nBAR 1\nelse\nBAR 2\nend\nEXIT\n");
    StopRule rule;
    Stop stop;
    ck_assert(stop_rule_parse("MUFU", &rule));
    ck_assert_int_eq(timeline_find(run->timeline, &rule, 0, CYCLE_NONE, DIRECTION_FORWARD, &stop, NULL),
                     FIND_FOUND);
    ck_assert_int_eq(stop.kind, STOP_DEADLOCK);
    ck_assert_int_eq(stop.cell.state, STATE_BARRIER);
    run_release(run);
}
END_TEST

static bool refuse(void *context, const char *doing, double fraction)
{
    (void)context, (void)doing, (void)fraction;
    return false;
}

START_TEST(a_long_search_can_be_cancelled)
{
    Buffer text = {0};
    buffer_add(&text, "cycle,slot,warp,state\n");
    for (int cycle = 0; cycle < 2000; cycle++)
        buffer_printf(&text, "%d,0,%d,selected\n", cycle, cycle < 1999 ? 0 : 64);
    Timeline *timeline = timeline_from_text(text.data);
    StopRule rule;
    Stop stop;
    ck_assert(stop_rule_parse("W64", &rule));
    ck_assert_int_eq(
        timeline_find(timeline, &rule, 0, CYCLE_NONE, DIRECTION_FORWARD, &stop, &(Progress){refuse, NULL}),
        FIND_CANCELLED);
    ck_assert_int_eq(timeline_find(timeline, &rule, 0, CYCLE_NONE, DIRECTION_FORWARD, &stop, NULL),
                     FIND_FOUND);
    ck_assert_uint_eq(stop.cycle, 1999);
    timeline_free(timeline);
    buffer_free(&text);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("stops");
    TCase *stops = test_case(suite, "stops");
    tcase_add_loop_test(stops, typed_rules_mean_what_they_say, 0, COUNT_OF(rules));
    tcase_add_test(stops, a_lone_bubble_shows_among_cycles_far_apart);
    tcase_add_test(stops, the_cause_of_a_stall_is_its_producer_or_the_last_arrival);
    tcase_add_test(stops, a_trace_tells_what_it_knows_of_a_stall);
    tcase_add_test(stops, stalls_add_up_by_source_line);
    tcase_add_test(stops, every_rule_stops_at_a_deadlock);
    tcase_add_test(stops, a_long_search_can_be_cancelled);
    return suite;
}
