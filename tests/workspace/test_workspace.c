#include "../support/support.h"

#include "analysis/metrics.h"
#include "host/posix.h"
#include "workspace/sweep.h"
#include "workspace/workspace.h"

#include <sys/stat.h>

static Workspace *opened(const char *path)
{
    Workspace *workspace = workspace_new(&posix_host, path, NULL);
    Error error;
    ck_assert_msg(workspace_work(workspace, NULL, &error), "%s", error.message);
    return workspace;
}

static uint64_t cycles_of(Workspace *workspace)
{
    ck_assert(workspace_work(workspace, NULL, NULL));
    return timeline_metrics(workspace_run(workspace)->timeline).cycles;
}

START_TEST(a_what_if_leaves_the_baseline_and_a_bad_one_leaves_everything)
{
    Workspace *workspace = opened(write_file("k", "LDG R1, [R0]\nFMUL R2, R1, R1\n"));
    ck_assert(workspace_pin(workspace, NULL));
    Error error;
    ck_assert(workspace_set(workspace, "latency-global", "50", NULL, &error));
    ck_assert_uint_eq(cycles_of(workspace), 51);
    ck_assert_uint_eq(timeline_metrics(workspace_baseline(workspace)->timeline).cycles, 201);
    ck_assert(!workspace_set(workspace, "wraps", "2", NULL, &error));
    assert_contains(error.message, "warps");
    ck_assert(!workspace_set(workspace, "warps", "65", NULL, &error));
    ck_assert_uint_eq(cycles_of(workspace), 51);
    ck_assert(workspace_set(workspace, "latency-global", NULL, NULL, &error));
    ck_assert_uint_eq(cycles_of(workspace), 201);
    workspace_free(workspace);
}
END_TEST

START_TEST(an_edited_sketch_reloads_and_a_broken_one_keeps_the_last_run)
{
    Workspace *workspace = opened(write_file("k", "FADD R1, R0, R0\n"));
    ck_assert(workspace_set(workspace, "warps", "3", NULL, NULL));
    ck_assert(!workspace_check_reload(workspace, NULL));
    write_file("k", "FADD R1, R0, R0\nrepeat 2\n");
    ck_assert(workspace_check_reload(workspace, NULL));
    assert_contains(workspace_problem(workspace)->message, "k:2:");
    ck_assert_uint_eq(cycles_of(workspace), 3);
    write_file("k", "FADD R1, R0, R0\nFADD R2, R0, R0\n");
    ck_assert(workspace_check_reload(workspace, NULL));
    ck_assert_ptr_null(workspace_problem(workspace));
    ck_assert_uint_eq(cycles_of(workspace), 6);
    workspace_free(workspace);
}
END_TEST

static bool shorten_the_run(void *context, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    Run *run = workspace_run(context);
    if (run && !settings_has(&run->overrides, SETTING_CYCLES))
        ck_assert(workspace_set(context, "cycles", "100000", NULL, NULL));
    return true;
}

START_TEST(a_change_inside_a_tick_abandons_the_old_run)
{
    Workspace *workspace =
        workspace_new(&posix_host, write_file("k", "repeat forever\nFADD R1, R1, R1\nend\n"), NULL);
    ck_assert(workspace_work(workspace, &(Progress){shorten_the_run, workspace}, NULL));
    ck_assert_uint_eq(cycles_of(workspace), 100000);
    workspace_free(workspace);
}
END_TEST

static bool note_preview(void *context, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    const Run *run = workspace_run(context);
    return !run || run_is_complete(run) || timeline_end(run->timeline) == 0;
}

START_TEST(a_long_trace_shows_before_it_is_whole)
{
    Buffer trace = {0};
    buffer_add(&trace, "cycle,slot,state\n");
    for (int cycle = 0; cycle < 100000; cycle++)
        buffer_printf(&trace, "%d,0,%s\n", cycle, cycle % 2 ? "stalled" : "selected");
    Workspace *workspace = workspace_new(&posix_host, write_file("t.csv", trace.data), NULL);
    ck_assert(!workspace_work(workspace, &(Progress){note_preview, workspace}, NULL));
    ck_assert_uint_lt(timeline_end(workspace_run(workspace)->timeline), 100000);
    workspace_free(workspace);
    buffer_free(&trace);
}
END_TEST

START_TEST(a_sweep_follows_other_settings_but_not_its_own)
{
    Workspace *workspace = opened(write_file("k", "repeat 50\nFADD R1, R1, R1\nend\n"));
    ck_assert(workspace_start_sweep(workspace, "warps=1:4", NULL) && workspace_work(workspace, NULL, NULL));
    ck_assert(workspace_set(workspace, "warps", "2", NULL, NULL));
    ck_assert(sweep_is_complete(workspace_sweep(workspace)));
    ck_assert(workspace_set(workspace, "latency-alu", "2", NULL, NULL));
    ck_assert(!sweep_is_complete(workspace_sweep(workspace)) && workspace_work(workspace, NULL, NULL));
    ck_assert_double_eq(workspace_sweep(workspace)->points[1].result, 1);
    workspace_free(workspace);
}
END_TEST

START_TEST(a_broken_edit_is_reported_until_it_is_mended)
{
    Workspace *workspace = opened(write_file("k", "FADD R1, R0, R0\n"));
    write_file("k", "repeat 2\n");
    ck_assert(workspace_check_reload(workspace, NULL));
    ck_assert(workspace_set(workspace, "warps", "3", NULL, NULL));
    ck_assert_ptr_nonnull(workspace_problem(workspace));
    workspace_free(workspace);
}
END_TEST

START_TEST(streams_edited_from_inside_their_kernel_reload_on_the_way_back)
{
    write_file("k.warp", "FADD R1, R0, R0\n");
    Workspace *workspace = opened(write_file("host", "launch k.warp\n"));
    ck_assert(workspace_enter(workspace, 0, NULL, NULL));
    write_file("host", "launch k.warp\nlaunch k.warp\n");
    ck_assert(!workspace_check_reload(workspace, NULL));
    ck_assert(workspace_leave(workspace) && workspace_check_reload(workspace, NULL));
    ck_assert_int_eq(workspace_run(workspace)->schedule->operation_count, 2);
    workspace_free(workspace);
}
END_TEST

START_TEST(a_compared_recording_is_named_after_its_folder)
{
    ck_assert_int_eq(mkdir("before", 0700), 0);
    write_file("before/recording.csv", "launch scale 2ms\n");
    Workspace *workspace = workspace_new(&posix_host, write_file("after", "launch scale 1ms\n"), NULL);
    workspace_compare_with(workspace, "before", NULL);
    ck_assert(workspace_work(workspace, NULL, NULL));
    ck_assert_str_eq(workspace_baseline(workspace)->name, "before");
    workspace_free(workspace);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("workspace");
    TCase *tests = test_case(suite, "workspace");
    tcase_add_test(tests, a_what_if_leaves_the_baseline_and_a_bad_one_leaves_everything);
    tcase_add_test(tests, an_edited_sketch_reloads_and_a_broken_one_keeps_the_last_run);
    tcase_add_test(tests, a_change_inside_a_tick_abandons_the_old_run);
    tcase_add_test(tests, a_long_trace_shows_before_it_is_whole);
    tcase_add_test(tests, a_sweep_follows_other_settings_but_not_its_own);
    tcase_add_test(tests, a_broken_edit_is_reported_until_it_is_mended);
    tcase_add_test(tests, streams_edited_from_inside_their_kernel_reload_on_the_way_back);
    tcase_add_test(tests, a_compared_recording_is_named_after_its_folder);
    return suite;
}
