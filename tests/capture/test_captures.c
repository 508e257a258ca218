// What must hold of any trace from a real GPU, checked on all that ship; and the probes' writer.
#include "base/alloc.h"
#include "base/intern.h"
#include "base/text.h"
#include "formats/builtin.h"
#include "formats/csv/table.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_KEYS = 1 << 16 };

typedef struct Barrier {
    int64_t last_arrival, first_departure;
} Barrier;

typedef struct Audit {
    Interner *issues, *warps, *barriers;
    int waits[MAX_KEYS]; // by warp
    Barrier by_barrier[MAX_KEYS];
    int double_issues, early_departures, barrier_waits;
} Audit;

static bool is_header(const Row *row)
{
    return row_find(row, "cycle") >= 0;
}

// An absent column counts as 0.
static int64_t number(const Table *table, const Row *row, const char *name)
{
    return strtoll(row_text(row, row_find(table_header(table), name)), NULL, 10);
}

static bool holds(const Table *table, const Row *row, const char *name, const char *value)
{
    return strcmp(row_text(row, row_find(table_header(table), name)), value) == 0;
}

// A warp's rows are in order of time, so its nth wait is for its block's nth barrier.
static void audit_row(Audit *audit, const Table *table, const Row *row)
{
    int64_t cycle = number(table, row, "cycle"), sm = number(table, row, "sm");
    if (holds(table, row, "state", "selected")) {
        int64_t issue[] = {sm, number(table, row, "scheduler"), cycle};
        uint32_t before = interner_count(audit->issues);
        audit->double_issues += interner_add(audit->issues, issue, sizeof issue) < before;
    }
    if (!holds(table, row, "reason", "barrier"))
        return;
    int64_t key[] = {number(table, row, "launch"), number(table, row, "block"), number(table, row, "warp")};
    uint32_t warp = interner_add(audit->warps, key, sizeof key);
    ck_assert_uint_lt(warp, MAX_KEYS);
    key[2] = audit->waits[warp]++;
    uint32_t id = interner_add(audit->barriers, key, sizeof key);
    ck_assert_uint_lt(id, MAX_KEYS);
    Barrier *barrier = &audit->by_barrier[id];
    int64_t departure = cycle + number(table, row, "duration");
    barrier->last_arrival = MAX(barrier->last_arrival, cycle - 1);
    barrier->first_departure =
        barrier->first_departure ? MIN(barrier->first_departure, departure) : departure;
    audit->early_departures += barrier->first_departure <= barrier->last_arrival;
    audit->barrier_waits++;
}

static Audit *audit_trace(const char *path)
{
    Audit *audit = alloc_new(1, sizeof *audit);
    audit->issues = interner_new(), audit->warps = interner_new(), audit->barriers = interner_new();
    Error error;
    Input *input = builtin_open(&posix_host, path, NULL, &error);
    Table *table = input ? table_open(input, is_header, NULL, NULL, &error) : NULL;
    ck_assert_msg(table, "%s", error.message);
    Row row;
    while (table_next(table, &row, &error) == READ_ITEM)
        audit_row(audit, table, &row);
    ck_assert_uint_gt(interner_count(audit->issues), 1);
    table_close(table);
    input_close(input);
    interner_free(audit->issues), interner_free(audit->warps), interner_free(audit->barriers);
    return audit;
}

START_TEST(the_audit_finds_both_faults)
{
    Audit *audit =
        audit_trace(write_file("bad.csv", "cycle,duration,warp,state,reason\n"
                                          "10,1,0,selected,\n11,5,0,stalled,barrier\n16,1,0,selected,\n"
                                          "16,1,1,selected,\n17,5,1,stalled,barrier\n"));
    ck_assert_int_eq(audit->double_issues, 1);
    ck_assert_int_eq(audit->early_departures, 1);
    free(audit);
}
END_TEST

START_TEST(no_scheduler_issues_twice_and_no_warp_leaves_a_barrier_early)
{
    int captures = 0, barrier_waits = 0;
    for (const BuiltinFile *file = builtin_files; file < builtin_files + builtin_file_count; file++) {
        if (!text_starts(file->path, "h100/") || !strstr(file->path, ".csv") ||
            strchr(file->path + strlen("h100/"), '/'))
            continue;
        char *path = text_format(BUILTIN_PREFIX "%s", file->path);
        Audit *audit = audit_trace(path);
        ck_assert_msg(!audit->double_issues, "%s: %d double issues", path, audit->double_issues);
        ck_assert_msg(!audit->early_departures, "%s: a warp leaves a barrier early", path);
        json_t *report = warpstep_json("report", path, "--json");
        ck_assert_str_eq(json_string_value(json_at(report, "source")), "measured");
        captures++;
        barrier_waits += audit->barrier_waits;
        free(audit);
        free(path);
    }
    ck_assert_int_ge(captures, 11);
    ck_assert_int_gt(barrier_waits, 100);
}
END_TEST

START_TEST(only_the_pipeline_with_a_default_stream_call_waits_for_it)
{
    Outcome overlap = run_warpstep("report", source_path("traces/h100/pipeline-overlap"), "--json");
    Outcome held = run_warpstep("report", source_path("traces/h100/pipeline-default"), "--json");
    assert_contains(overlap.out, "event e1");
    ck_assert_ptr_null(strstr(overlap.out, "legacy default stream"));
    assert_contains(held.out, "legacy default stream");
    ck_assert_double_gt(json_number_at(outcome_json(held), "span_ns"),
                        json_number_at(outcome_json(overlap), "span_ns"));
}
END_TEST

START_TEST(a_recorded_kernel_opens_as_modelled_warps)
{
    Outcome screen = run_warpstep("render", source_path("traces/h100/pipeline-overlap"), "--keys", ". enter");
    assert_contains(screen.out, "polish");
    assert_contains(screen.out, "MODEL");
    assert_contains(screen.out, "8192 blocks of 256");
}
END_TEST

START_TEST(states_between_stamps_are_inferred)
{
    Outcome built = run_command((const char *const[]){"c++", "-std=c++17", "-I", source_path("include"),
                                                      source_path("tests/data/capture/invented_stamps.cpp"),
                                                      "-o", "stamps", NULL},
                                NULL);
    ck_assert_msg(built.status == 0, "%s", built.err);
    const char *trace = run_command((const char *const[]){"./stamps", NULL}, NULL).out;
    assert_contains(trace, "# kernel 0: k\n# kernel 1: k\n# dropped: 3\n");
    assert_contains(trace,
                    "110,1,0,5,2,1,8,1,selected,,probe,,0x0000ffff,k.cu:2,measured\n"
                    "111,39,0,5,2,1,8,1,stalled,long_scoreboard,,\"LDG f(a, b)\",0x0000ffff,k.cu:2,inferred\n"
                    "150,1,0,5,2,1,8,1,selected,,'=other,,0xffff0000,k.cu:3,measured\n"
                    "151,249,0,5,2,1,8,1,active,,,,,,inferred\n");
    assert_contains(trace, "411,89,0,5,2,1,8,1,stalled,barrier,,BAR,");
    assert_contains(trace, "exit,,0xffffffff,k.cu:1,measured\n900,1,1,5,2,1,0,0,selected,,start,");
    Outcome report = run_warpstep("report", write_file("trace.csv", trace));
    ck_assert_int_eq(report.status, 0);
    assert_contains(report.err, "dropped 3 stamps");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("captures");
    TCase *traces = test_case(suite, "traces");
    tcase_add_test(traces, the_audit_finds_both_faults);
    tcase_add_test(traces, no_scheduler_issues_twice_and_no_warp_leaves_a_barrier_early);
    tcase_add_test(traces, only_the_pipeline_with_a_default_stream_call_waits_for_it);
    tcase_add_test(traces, a_recorded_kernel_opens_as_modelled_warps);
    Buffer version = {0};
    if (posix_host.run_tool("/", (const char *const[]){"c++", "--version", NULL}, &version, NULL, NULL) ==
        TOOL_DONE)
        tcase_add_test(traces, states_between_stamps_are_inferred);
    buffer_free(&version);
    return suite;
}
