#include "analysis/metrics.h"
#include "base/alloc.h"
#include "formats/trace/read.h"
#include "support/support.h"
#include "support/timelines.h"

#include <math.h>
#include <string.h>

#define HEAD "cycle,slot,state\n"

// Each is the same picture: two slots over three cycles, five cells in use, two issues.
static const char *const same_pictures[] = {
    HEAD "0,0,selected\n1,0,stalled\n2,0,stalled\n0,1,eligible\n1,1,selected\n",
    HEAD "0,0,selected\n1,0,stalled\n2,0,stalled\n" HEAD "0,1,eligible\n1,1,selected\n",
    "State; Note; SLOT; Cycle; Duration\r\n;;;;\r\nStalled;x;0;1,0;2\r\nselected;;1;1;1\r\nselected;;0;0;\r\n"
    "eligible;;1;0;1\r\nunused;;1;2;9\r\n",
    "\xEF\xBB\xBFMy trace\n\"# slots: 2\",,,\n,cycle,slot,state\n0,\"1,000\",1,selected\n1,1001.0,1,stalled\n"
    "2,1002,1,stalled\n3,1000,2,not selected\n4,1001,2,selected",
    "slot,0,1,2\n0,ADD selected,stalled,ADD stalled\n1,eligible,selected RET,\n",
    "slot\t7\t8\t9\nW0\tSelected\tLDG stalled (long scoreboard)\tbarrier\nW1\tFMUL R2, R1 "
    "eligible\tselected\n",
};

START_TEST(every_spelling_gives_the_same_figures)
{
    ck_assert(trace_detect(same_pictures[_i], strlen(same_pictures[_i])));
    Timeline *timeline = timeline_from_text(same_pictures[_i]);
    Metrics figures = timeline_metrics(timeline);
    ck_assert_int_eq(figures.provenance, PROVENANCE_DRAWN);
    ck_assert_uint_eq(figures.cycles, 3);
    ck_assert_uint_eq(figures.instructions, 2);
    ck_assert_double_eq_tol(figures.occupancy, 5.0 / 6, 1e-12);
    ck_assert_double_eq_tol(figures.eligible_warps, 1, 1e-12);
    ck_assert_uint_eq(timeline_facts(timeline)->warnings.count, 0);
    timeline_free(timeline);
}
END_TEST

static const struct {
    const char *text;
    const char *message;
} refusals[] = {
    {HEAD "0,0,selected\n1,0,stald\n", "t.csv:3: unknown state 'stald'"},
    {HEAD "0,0,selected\n1,0,running", "t.csv:3: unknown state 'running'"},
    {HEAD "0,0,selected\n5,0,stalled\n0,0,eligible\n", "t.csv:4: two states in one cell: at cycle 0, slot 0"},
    {"cycle,duration,slot,state\n5,1,0,selected\n0,9,0,stalled\n",
     "t.csv:3: two states in one cell: at cycle 5"},
    {"slot,0\n0,selected stalled\n", "t.csv:2: two states in one cell"},
    {"slot,0,0\n0,selected,stalled\n", "t.csv:2: two states in one cell"},
    {"slot,0,1\n0,ADD running,stalled\n", "t.csv:2: unknown state 'running'"},
    {HEAD "0,0,\"selected\n1,0,stalled\n", "t.csv:2: an open quote"},
    {"cycle,slot\n0,0\n", "t.csv:1: missing column 'state'"},
    {"cycle,slot,state,slot\n", "t.csv:1: two columns are called 'slot'"},
    {HEAD, "t.csv:1: the trace has no rows"},
    {HEAD "3.4456E+10,0,selected\n", "t.csv:2: cycle:"},
    {HEAD "-1,0,selected\n", "t.csv:2: cycle:"},
    {HEAD "0,,selected\n", "t.csv:2: the row has no slot"},
    {HEAD "1,000,0,selected\n", "t.csv:2: the row has 4 fields"},
    {HEAD "18446744073709551615,0,selected\n", "t.csv:2: the row ends past"},
    {HEAD "0,4294967296,selected\n", "t.csv:2: slot: 4294967296 is past the limit"},
    {"cycle,duration,slot,state\n0,0,0,selected\n", "t.csv:2: duration:"},
    {"cycle,slot,state,reason\n0,0,stalled,memory\n", "did you mean 'long_scoreboard'?"},
    {"cycle,slot,state,reason\n0,0,selected,barrier\n", "t.csv:2: two states in one cell"},
    {"cycle,slot,state,mask\n0,0,selected,10\n", "t.csv:2: mask: '10' is not a hexadecimal"},
    {"cycle,slot,state,line\n0,0,selected,k.cu\n", "t.csv:2: line:"},
    {"# warpstep-trace: 2\n" HEAD, "t.csv:1: warpstep-trace: the file is in format 2"},
    {"# source: guessed\n" HEAD, "t.csv:1: source: 'guessed'"},
    {"# slots: 99999\n" HEAD, "t.csv:1: slots: 99999 is outside"},
    {"# slots: 2\n" HEAD "0,0,selected\n0,2,stalled\n", "t.csv:4: slot 2 lies outside '# slots: 2'"},
    {"# slots: 4096\n# schedulers: 2\n" HEAD "0,0,selected\n", "limit of 4096 slots"},
};

START_TEST(a_bad_file_gets_its_line_and_cause)
{
    Error error = {0};
    ck_assert_ptr_null(trace_from_text(refusals[_i].text, &error));
    assert_contains(error.message, refusals[_i].message);
}
END_TEST

START_TEST(a_file_cut_anywhere_in_its_last_row_opens_with_a_warning)
{
    static const char *const files[][2] = {
        {"cycle,slot,state,reason,instruction,evidence\n0,0,selected,,LDG,measured\n",
         "1,0,stalled,wait,FMUL,inferred"},
        {HEAD "0,0,selected\n", "10,0,eligible"},
        {"slot,state,cycle\n0,selected,0\n", "0,stalled,125"},
        {"slot,0,1\n0,selected,stalled\n", "1,stalled,ADD selected"},
    };
    const char *row = files[_i][1];
    for (int kept = 1; kept < (int)strlen(row); kept++) {
        Buffer text = {0};
        buffer_printf(&text, "%s%.*s", files[_i][0], kept, row);
        Timeline *timeline = timeline_from_text(text.data);
        bool looks_whole = _i == 3 && row[kept - 1] == ',' && kept > 2;
        ck_assert_msg(timeline_facts(timeline)->warnings.count == !looks_whole, "%s", text.data);
        timeline_free(timeline);
        buffer_free(&text);
    }
}
END_TEST

START_TEST(a_measured_trace_has_only_the_figures_that_probes_give)
{
    Timeline *timeline =
        timeline_from_text("# source: measured\n# gpu: h100\n# slots: 16\n# dropped: 1200\n"
                           "cycle,duration,slot,state\n0,6,0,stalled\n0,2,1,active\n2,2,1,stalled\n"
                           "6,2,0,selected\n");
    Metrics figures = timeline_metrics(timeline);
    ck_assert(isnan(figures.issue_efficiency) && isnan(figures.eligible_warps) && !figures.has_instructions);
    ck_assert_double_eq(figures.bubble_share, 0.5);
    ck_assert_uint_eq(figures.sm_slots, 64);
    assert_contains(timeline_facts(timeline)->warnings.items[0], "dropped 1,200 stamps");
    timeline_free(timeline);
}
END_TEST

START_TEST(settings_pick_the_launch_and_the_sm)
{
    Error error = {0};
    Trace *trace = trace_from_text("# kernel 0: scale_all\n# kernel 1: scale\nlaunch,sm,cycle,slot,state\n"
                                   "1,9,0,0,selected\n0,7,0,0,selected\n1,2,0,0,stalled\n0,3,0,0,selected\n",
                                   &error);
    size_t index;
    ck_assert_uint_eq(trace_part_count(trace), 4);
    ck_assert(trace_find_part(trace, NULL, ID_NONE, &index, &error) && trace_part(trace, index).sm == 3);
    ck_assert(trace_find_part(trace, "1", ID_NONE, &index, &error) && trace_part(trace, index).sm == 2);
    ck_assert(trace_find_part(trace, "scale", 9, &index, &error) && index == 3);
    ck_assert(!trace_find_part(trace, NULL, 9, &index, &error));
    ck_assert_str_eq(error.message, "the trace has no SM 9; it has SM 3, 7");
    ck_assert(!trace_find_part(trace, "saxpy", ID_NONE, &index, &error));
    assert_contains(error.message, "0 (scale_all), 1 (scale)");
    trace_free(trace);
}
END_TEST

START_TEST(rows_that_end_alike_are_still_read_each_for_itself)
{
    Timeline *timeline =
        timeline_from_text("note,cycle,slot,state,instruction\n"
                           "a,0,0,selected,\"x,y\"\n,1,0,selected,\"x,y\"\n b , 2 ,0,selected,\"x,y\"\n"
                           "\"c,9\",3,0,selected,\"x,y\"\n,4,0,stalled,\"two\nlines\"\n"
                           ",5,0,stalled,\"two\nmore\"\n,,,,\n,,,,\n,6,0,selected,\"x,y\"\n");
    static const char *const texts[] = {"x,y", "x,y", "x,y", "x,y", "two\nlines", "two\nmore", "x,y"};
    for (Cycle cycle = 0; cycle < COUNT_OF(texts); cycle++) {
        WarpCell cell = timeline_cell(timeline, (SlotId){0, 0}, cycle);
        ck_assert_str_eq(facts_instruction(timeline_facts(timeline), cell.instruction)->text, texts[cycle]);
    }
    timeline_free(timeline);
}
END_TEST

START_TEST(a_trace_of_many_sms_keeps_every_row)
{
    Buffer text = {0};
    buffer_add(&text, "cycle,sm,slot,state\n");
    for (int row = 0; row < 27 * 132 * 3; row++)
        buffer_printf(&text, "%d,%d,%d,selected\n", row / 396 * 10 % 27, row % 132, row / 132 % 3);
    Error error = {0};
    Trace *trace = trace_from_text(text.data, &error);
    ck_assert_uint_eq(trace_part_count(trace), 132);
    Timeline *timeline = trace_open(trace, 131);
    ck_assert(timeline_run(timeline, NULL, NULL));
    ck_assert_uint_eq(timeline_metrics(timeline).totals.issue_cycles, 27);
    ck_assert_uint_eq(timeline_metrics(timeline).instructions, 27 * 3);
    timeline_free(timeline);
    trace_free(trace);

    buffer_add(&text, "26,131,2,stalled\n");
    ck_assert_ptr_null(trace_from_text(text.data, &error));
    assert_contains(error.message, "t.csv:10694: two states in one cell");
    buffer_free(&text);
}
END_TEST

typedef struct Watcher {
    Trace *trace;
    uint64_t cycles_seen;
    int previews;
} Watcher;

static bool watch(void *context, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    Watcher *watcher = context;
    Timeline *preview = trace_preview(watcher->trace, NULL, ID_NONE);
    if (preview) {
        Metrics figures = timeline_metrics(preview);
        ck_assert_uint_gt(figures.cycles, watcher->cycles_seen);
        ck_assert_uint_eq(figures.instructions, figures.cycles);
        watcher->cycles_seen = figures.cycles;
        watcher->previews++;
    }
    timeline_free(preview);
    return true;
}

START_TEST(a_trace_in_reverse_can_be_seen_while_it_loads)
{
    Buffer text = {0};
    buffer_add(&text, HEAD);
    for (int cycle = 40000; cycle > 0; cycle--)
        buffer_printf(&text, "%d,%d,selected\n", cycle, cycle % 3);
    Input *input = input_from_memory("t.csv", text.data, text.length);
    Watcher watcher = {.trace = trace_new()};
    ck_assert(trace_read(input, watcher.trace, &(Progress){watch, &watcher}, NULL));
    ck_assert_int_ge(watcher.previews, 2);
    ck_assert_uint_eq(trace_part(watcher.trace, 0).rows, 40000);
    trace_free(watcher.trace);
    input_close(input);
    buffer_free(&text);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("trace_read");
    TCase *sums = test_case(suite, "sums");
    tcase_add_loop_test(sums, every_spelling_gives_the_same_figures, 0, COUNT_OF(same_pictures));
    tcase_add_loop_test(sums, a_bad_file_gets_its_line_and_cause, 0, COUNT_OF(refusals));
    tcase_add_loop_test(sums, a_file_cut_anywhere_in_its_last_row_opens_with_a_warning, 0, 4);
    tcase_add_test(sums, a_measured_trace_has_only_the_figures_that_probes_give);
    tcase_add_test(sums, settings_pick_the_launch_and_the_sm);
    tcase_add_test(sums, a_trace_in_reverse_can_be_seen_while_it_loads);
    tcase_add_test(sums, rows_that_end_alike_are_still_read_each_for_itself);
    tcase_add_test(sums, a_trace_of_many_sms_keeps_every_row);
    return suite;
}
