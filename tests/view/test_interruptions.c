// What the user does while the workspace is still reading, simulating or sweeping.
#include "analysis/metrics.h"
#include "base/alloc.h"
#include "base/text.h"
#include "host/posix.h"
#include "support/dice.h"
#include "support/support.h"
#include "support/viewing.h"

#include <string.h>

enum { TRACE_CYCLES = 60000 };

static const char *write_long_trace(void)
{
    Buffer trace = {0};
    buffer_add(&trace, "cycle,slot,state\n");
    for (int cycle = 0; cycle < TRACE_CYCLES; cycle++)
        buffer_printf(&trace, "%d,0,%s\n", cycle, cycle % 2 ? "stalled" : "selected");
    write_file("long.csv", trace.data);
    buffer_free(&trace);
    return "long.csv";
}

static const char *write_short_sketch(void)
{
    return write_file("short.warp", "FADD R1, R0, R0\n");
}

static Viewing *open_unread(const char *path, const char *baseline, const Settings *flags)
{
    Viewing *viewing = alloc_new(1, sizeof *viewing);
    viewing->workspace = workspace_new(&posix_host, path, flags);
    if (baseline)
        workspace_compare_with(viewing->workspace, baseline, NULL);
    viewing->view = view_new(viewing->workspace, 80, 24);
    return viewing;
}

typedef struct {
    Viewing *viewing;
    const char *line;
    int ticks_left, refusals;
} Interruption;

static bool interrupt(void *context, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    Interruption *interruption = context;
    Viewing *viewing = interruption->viewing;
    if (!workspace_run(viewing->workspace) || interruption->ticks_left == 0)
        return true;
    interruption->ticks_left--;
    view_settle(viewing->view);
    interruption->refusals += !view_command(viewing->view, interruption->line, &(Error){0});
    viewing_screen(viewing);
    return true;
}

// Does all the work, and runs the command in up to so many of the ticks that have a run to show. Returns how
// often it was refused.
static int work_with(Viewing *viewing, const char *line, int ticks)
{
    Interruption interruption = {viewing, line, ticks, 0};
    Error error;
    ck_assert_msg(workspace_work(viewing->workspace, &(Progress){interrupt, &interruption}, &error), "%s",
                  error.message);
    ck_assert_int_lt(interruption.ticks_left, ticks);
    view_finish(viewing->view);
    return interruption.refusals;
}

START_TEST(a_trace_that_is_loading_cannot_be_pinned)
{
    Viewing *viewing = open_unread(write_long_trace(), NULL, NULL);
    ck_assert_int_gt(work_with(viewing, "pin", 1000), 0);
    ck_assert_ptr_null(workspace_baseline(viewing->workspace));
    viewing_close(viewing);
}

START_TEST(asking_a_loading_trace_for_an_absent_sm_does_not_end_the_program)
{
    Viewing *viewing = open_unread(write_long_trace(), NULL, NULL);
    ck_assert_int_eq(work_with(viewing, "set sm 9", 1), 1);
    ck_assert_uint_eq(timeline_metrics(workspace_run(viewing->workspace)->timeline).cycles, TRACE_CYCLES);
    viewing_close(viewing);
}

static bool search_and_stop(void *context, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    Viewing *viewing = context;
    return !workspace_run(viewing->workspace) || !view_command(viewing->view, "search LDG", &(Error){0});
}

START_TEST(a_loading_trace_may_yet_hold_what_is_searched_for)
{
    Viewing *viewing = open_unread(write_long_trace(), NULL, NULL);
    ck_assert(!workspace_work(viewing->workspace, &(Progress){search_and_stop, viewing}, NULL));
    assert_contains(viewing_screen(viewing), "not found yet");
    viewing_close(viewing);
}

START_TEST(another_input_can_replace_one_that_is_loading)
{
    write_short_sketch();
    Viewing *viewing = open_unread(write_long_trace(), NULL, NULL);
    ck_assert_int_eq(work_with(viewing, "open short.warp", 1), 0);
    ck_assert_str_eq(workspace_run(viewing->workspace)->name, "short.warp");
    viewing_close(viewing);
}

START_TEST(flags_are_not_held_against_an_input_opened_while_the_baseline_loads)
{
    Settings flags = {0};
    ck_assert(settings_set(&flags, "chains", "2", NULL));
    write_short_sketch();
    Viewing *viewing = open_unread(source_path("traces/sketches/chains.warp"), write_long_trace(), &flags);
    ck_assert_int_eq(work_with(viewing, "open short.warp", 1), 0);
    ck_assert_str_eq(workspace_baseline(viewing->workspace)->name, "long.csv");
    viewing_close(viewing);
}

START_TEST(a_baseline_that_arrives_inside_a_kernel_belongs_to_its_streams)
{
    write_short_sketch();
    Viewing *viewing = open_unread(write_file("host.warp", "launch short.warp\n"), write_long_trace(), NULL);
    work_with(viewing, "keys enter", 1);
    ck_assert_ptr_nonnull(workspace_parent(viewing->workspace));
    ck_assert_ptr_null(workspace_baseline(viewing->workspace));
    viewing_press(viewing, "esc");
    ck_assert_ptr_nonnull(workspace_baseline(viewing->workspace));
    viewing_close(viewing);
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

// The fault is met by the work, or by a key that runs ahead of it.
START_TEST(a_fault_part_way_shows_once_for_as_long_as_its_run)
{
    Viewing *viewing =
        viewing_open(write_file("fault.warp", "let last = 0 - 1\nrepeat 60000 as i\n"
                                              "FADD R1, R1, R1\nif 1 / (i - last)\nend\nend\n"));
    ck_assert(view_command(viewing->view, "set last 50000", &(Error){0}));
    ck_assert_int_eq(count_of(viewing_press(viewing, _i ? "G" : "right"), "by zero"), 1);
    ck_assert_int_eq(count_of(viewing_press(viewing, "G n left p"), "by zero"), 1);
    ck_assert_int_eq(count_of(viewing_command(viewing, "unset last"), "by zero"), 1);
    ck_assert_int_eq(count_of(viewing_press(viewing, "p"), "by zero"), 0);
    viewing_close(viewing);
}

typedef struct {
    Viewing *viewing;
    int edits;
} Editor;

static bool edit_during_sweep(void *context, const char *doing, double fraction)
{
    (void)fraction;
    Editor *editor = context;
    if (text_same(doing, "sweeping") && editor->edits++ == 0) {
        write_file("edited.warp", "latency-alu 2\nrepeat 500\nFADD R1, R1, R1\nend\n");
        ck_assert(workspace_check_reload(editor->viewing->workspace, NULL));
        viewing_screen(editor->viewing);
    }
    return true;
}

START_TEST(a_reload_starts_a_sweep_afresh)
{
    Viewing *viewing = viewing_open(write_file("edited.warp", "repeat 500\nFADD R1, R1, R1\nend\n"));
    ck_assert(view_command(viewing->view, "sweep warps=1:8", &(Error){0}));
    ck_assert(
        workspace_work(viewing->workspace, &(Progress){edit_during_sweep, &(Editor){viewing, 0}}, NULL));
    assert_contains(viewing_screen(viewing), "knee 2");
    viewing_close(viewing);
}

typedef struct {
    Viewing *viewing;
    uint64_t dice;
    int keys_left;
} Monkey;

static bool press_any_keys(void *context, const char *doing, double fraction)
{
    static const char keys[] = "hljkHL{}gG nNbsS.,id+-fMcK[]wpx?r";
    static const Key others[] = {VIEW_KEY_TAB, VIEW_KEY_BACK_TAB, VIEW_KEY_ENTER, VIEW_KEY_ESCAPE};
    Monkey *monkey = context;
    View *view = monkey->viewing->view;
    view_show_work(view, doing, fraction);
    for (int i = 0; i < 6 && monkey->keys_left > 0 && workspace_run(view_workspace(view)); i++) {
        uint64_t *dice = &monkey->dice;
        monkey->keys_left--;
        view_key(view, dice_roll(dice, 4) ? (Key)keys[dice_roll(dice, sizeof keys - 1)]
                                          : others[dice_roll(dice, COUNT_OF(others))]);
        view_tick(view, 500);
        view_settle(view);
        viewing_screen(monkey->viewing);
    }
    return true;
}

START_TEST(any_keys_during_the_work_leave_a_whole_run)
{
    const char *inputs[] = {write_long_trace(), source_path("traces/sketches/hiding.warp"),
                            source_path("traces/streams/with-code.warp"),
                            source_path("traces/profiles/raw.csv.gz")};
    Viewing *viewing = open_unread(inputs[_i % COUNT_OF(inputs)], inputs[0], NULL);
    Monkey monkey = {viewing, (uint64_t)_i, 120};
    Error error;
    ck_assert_msg(workspace_work(viewing->workspace, &(Progress){press_any_keys, &monkey}, &error), "%s",
                  error.message);
    ck_assert_int_lt(monkey.keys_left, 120);
    ck_assert(run_is_complete(workspace_run(viewing->workspace)));
    viewing_close(viewing);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("interruptions");
    TCase *tests = test_case(suite, "interruptions");
    tcase_add_test(tests, a_trace_that_is_loading_cannot_be_pinned);
    tcase_add_test(tests, asking_a_loading_trace_for_an_absent_sm_does_not_end_the_program);
    tcase_add_test(tests, a_loading_trace_may_yet_hold_what_is_searched_for);
    tcase_add_test(tests, another_input_can_replace_one_that_is_loading);
    tcase_add_test(tests, flags_are_not_held_against_an_input_opened_while_the_baseline_loads);
    tcase_add_test(tests, a_baseline_that_arrives_inside_a_kernel_belongs_to_its_streams);
    tcase_add_loop_test(tests, a_fault_part_way_shows_once_for_as_long_as_its_run, 0, 2);
    tcase_add_test(tests, a_reload_starts_a_sweep_afresh);
    tcase_add_loop_test(tests, any_keys_during_the_work_leave_a_whole_run, 0, 4);
    return suite;
}
