// What keys, commands, the mouse and the clock do.
#include "base/alloc.h"
#include "base/path.h"
#include "support/support.h"
#include "support/viewing.h"
#include "view/shell/pane.h"
#include "workspace/sweep.h"

#include <string.h>

#define assert_lacks(text, part) ck_assert_msg(!strstr(text, part), "'%s' is on the screen", part)

// Four warps each load at cycle 0 to 3, wait 8 cycles, and issue twice more: cycles 4 to 7 are bubbles.
static Viewing *open_four(void)
{
    return viewing_open(source_path("tests/data/view/four.warp"));
}

static void assert_cursor(const Viewing *viewing, Cycle cycle, uint32_t scheduler, uint32_t slot)
{
    Cursor cursor = view_cursor(viewing->view);
    ck_assert_uint_eq(view_cycle_number(viewing->view, cursor.cycle), cycle);
    ck_assert_uint_eq(cursor.slot.scheduler, scheduler);
    ck_assert_uint_eq(cursor.slot.slot, slot);
}

static void play_until_paused(Viewing *viewing)
{
    for (int frames = 0; view_next_tick_ms(viewing->view) >= 0; frames++) {
        ck_assert_int_lt(frames, 1000);
        view_tick(viewing->view, view_next_tick_ms(viewing->view));
    }
}

START_TEST(the_figure_opens_with_its_metrics_and_credit)
{
    Viewing *viewing = viewing_open(source_path("traces/light-cycles.csv"));
    const char *screen = viewing_screen(viewing);
    assert_contains(screen, "occupancy 15/16");
    assert_contains(screen, "75%");
    assert_contains(screen, "DRAWN");
    assert_contains(screen, "Modal's GPU Glossary");
    viewing_close(viewing);
}

START_TEST(steps_stay_within_the_run)
{
    Viewing *viewing = open_four();
    assert_contains(viewing_press(viewing, "left up"), "cycle 0");
    assert_contains(viewing_press(viewing, "G j j j j j l"), "end of the run");
    assert_cursor(viewing, 15, 0, 3);
    viewing_press(viewing, "h k g");
    assert_cursor(viewing, 0, 0, 2);
    viewing_close(viewing);
}

START_TEST(stops_changes_and_causes_move_the_cursor)
{
    Viewing *viewing = open_four();
    assert_contains(viewing_press(viewing, "down n"), "issued at cycle 1: 5 cycles to go");
    assert_cursor(viewing, 4, 0, 1);
    assert_contains(viewing_press(viewing, "n"), "no later bubble");
    assert_contains(viewing_press(viewing, "enter"), "W1 is selected. It issues LDG");
    assert_cursor(viewing, 1, 0, 1);
    viewing_press(viewing, "esc .");
    assert_cursor(viewing, 9, 0, 1);
    viewing_press(viewing, "S S");
    assert_cursor(viewing, 3, 0, 2);
    viewing_press(viewing, "pgdn");
    assert_cursor(viewing, 4, 0, 2);
    viewing_close(viewing);
}

START_TEST(playing_reveals_the_diagram_and_pauses_at_a_stop)
{
    Viewing *viewing = open_four();
    ck_assert_int_eq(view_next_tick_ms(viewing->view), -1);
    viewing_press(viewing, "space");
    play_until_paused(viewing);
    assert_cursor(viewing, 4, 0, 0);
    assert_contains(viewing_screen(viewing), "paused: bubble of 4 cycles");
    assert_lacks(viewing_screen(viewing), "▶FMUL");
    viewing_press(viewing, "> > > > > > space");
    play_until_paused(viewing);
    assert_contains(viewing_screen(viewing), "paused: end of the run");
    ck_assert(!view_hides_future(viewing->view));
    viewing_close(viewing);
}

START_TEST(a_suspend_does_not_make_play_jump)
{
    Viewing *viewing = open_four();
    viewing_press(viewing, "space");
    view_tick(viewing->view, 60000);
    assert_cursor(viewing, 1, 0, 0);
    viewing_close(viewing);
}

START_TEST(stops_can_be_chosen_and_searched_for)
{
    Viewing *viewing = open_four();
    viewing_command(viewing, "stops bubble 5");
    assert_contains(viewing_press(viewing, "n"), "no later bubble");
    viewing_press(viewing, "b down down enter n");
    assert_cursor(viewing, 1, 0, 0);
    viewing_press(viewing, "G / f m u l enter");
    assert_cursor(viewing, 8, 0, 0);
    viewing_press(viewing, "n");
    assert_cursor(viewing, 10, 0, 1);
    assert_contains(viewing_press(viewing, "/ z z enter"), "not found: zz");
    viewing_close(viewing);
}

START_TEST(a_what_if_keeps_the_place_and_the_baseline)
{
    Viewing *viewing = open_four();
    const char *screen = viewing_press(viewing, "down n p ] ] ] ]");
    assert_contains(screen, "baseline · 4 warps");
    assert_contains(screen, "issue efficiency 75% → 100%");
    assert_cursor(viewing, 4, 0, 1);
    assert_lacks(viewing_press(viewing, "p"), "baseline ·");
    viewing_command(viewing, "set warps 1");
    assert_cursor(viewing, 4, 0, 0);
    assert_contains(viewing_press(viewing, "["), "warps goes no lower");
    viewing_close(viewing);
}

START_TEST(the_panel_turns_a_files_own_parameter)
{
    Viewing *viewing = viewing_open(source_path("tests/data/view/thirteen.warp"));
    assert_contains(viewing_press(viewing, "w up right esc ]"), "adds 6");
    assert_contains(viewing_press(viewing, "w d esc"), "adds 4");
    assert_contains(viewing_press(viewing, "w enter 9 enter esc"), "adds 9");
    viewing_close(viewing);
}

START_TEST(a_bad_command_says_why_and_changes_nothing)
{
    Viewing *viewing = open_four();
    assert_contains(viewing_command(viewing, "gotto 3"), "did you mean 'goto'");
    assert_contains(viewing_command(viewing, "set wraps 3"), "did you mean");
    assert_contains(viewing_command(viewing, "set warps 0"), "4 warps");
    ck_assert_ptr_nonnull(view_failure(viewing->view));
    assert_contains(viewing_command(viewing, "slot 9"), "slot 9");
    assert_contains(viewing_command(viewing, "view streams"), "no Streams view");
    assert_contains(viewing_command(viewing, "zoom 0"), "zoom takes");
    viewing_command(viewing, "forward 3");
    ck_assert_ptr_null(view_failure(viewing->view));
    assert_cursor(viewing, 3, 0, 0);
    assert_contains(viewing_press(viewing, ": k n tab p o l tab"), ":knob policy");
    viewing_close(viewing);
}

START_TEST(an_error_in_the_edited_file_shows_over_the_last_good_run)
{
    Viewing *viewing = viewing_open(write_file("edited.warp", "LDG R1, [R0]\nFMUL R2, R1, R1\n"));
    write_file("edited.warp", "LDG R1, [R0]\nrepeat 2\nFMUL R2, R1, R1\n");
    ck_assert(workspace_check_reload(viewing->workspace, NULL));
    view_finish(viewing->view);
    assert_contains(viewing_screen(viewing), "edited.warp:2:");
    assert_contains(viewing_press(viewing, "right"), "▶LDG");
    viewing_close(viewing);
}

START_TEST(a_barrier_names_who_is_late)
{
    Viewing *viewing = viewing_open(source_path("tests/data/view/straggler.warp"));
    assert_contains(viewing_command(viewing, "goto 5"), "96 of 128 threads have reached barrier 0; W3 is");
    viewing_press(viewing, "enter");
    ck_assert_uint_eq(view_cursor(viewing->view).slot.scheduler, 1);
    ck_assert_uint_eq(view_cursor(viewing->view).slot.slot, 1);
    viewing_close(viewing);
}

START_TEST(a_deadlock_is_a_stop_with_its_explanation)
{
    Viewing *viewing =
        viewing_open(write_file("stuck.warp", "warps 2\nif warp == 0\nBAR 1\nelse\nBAR 2\nend\nEXIT\n"));
    assert_contains(viewing_press(viewing, "n n"), "Deadlock.");
    viewing_close(viewing);
}

START_TEST(a_measured_trace_claims_no_more_than_was_seen)
{
    Viewing *viewing = viewing_open(source_path("traces/h100/smooth.csv"));
    const char *screen = viewing_press(viewing, "M down enter n");
    assert_contains(screen, "SM 1");
    assert_contains(screen, "5,066 cycles");
    assert_contains(screen, "inferred");
    assert_lacks(screen, "issue efficiency");
    assert_contains(viewing_command(viewing, "zoom close-up"), "·ldg");
    viewing_command(viewing, "goto 100");
    ck_assert_uint_eq(view_cycle_number(viewing->view, view_cursor(viewing->view).cycle), 100);
    viewing_close(viewing);
}

START_TEST(a_lone_bubble_stays_visible_in_the_whole_run)
{
    Viewing *viewing = viewing_open(write_file("long.csv", "cycle,duration,slot,state\n0,500000,0,selected\n"
                                                           "500000,1,0,stalled\n500001,500000,0,selected\n"));
    assert_contains(viewing_press(viewing, "f"), "▇▅▇");
    viewing_close(viewing);
}

START_TEST(the_mouse_picks_cells_and_tabs)
{
    Viewing *viewing = open_four();
    viewing_screen(viewing);
    view_mouse(viewing->view, MOUSE_CLICK, 13 + 6 * 5, 6);
    assert_cursor(viewing, 5, 0, 2);
    view_mouse(viewing->view, MOUSE_WHEEL_DOWN, 40, 6);
    view_mouse(viewing->view, MOUSE_WHEEL_UP, 2, 6);
    assert_cursor(viewing, 6, 0, 1);
    view_mouse(viewing->view, MOUSE_CLICK, 11, 1);
    ck_assert_str_eq(view_pane(viewing->view)->name, "code");
    viewing_close(viewing);
}

START_TEST(a_lessons_step_is_the_same_by_any_way)
{
    Viewing *viewing = viewing_open(source_path("tests/data/view/short.lesson"));
    const char *question = read_file(write_file("question.txt", viewing_press(viewing, "pgdn")));
    assert_lacks(question, "100%");
    assert_contains(viewing_press(viewing, "pgdn"), "100%: no bubble is left");
    ck_assert_str_eq(viewing_press(viewing, "] p f right tab pgup"), question);
    ck_assert_str_eq(viewing_press(viewing, "[ G x r"), question);
    assert_contains(viewing_press(viewing, "m down down enter"), "step 1 of");
    viewing_close(viewing);
}

START_TEST(a_lesson_can_neither_write_a_file_nor_quit)
{
    Viewing *viewing =
        viewing_open(write_file("bold.lesson", "warpstep-lesson 1\ntitle Bold\n== scenario a\nEXIT\n"
                                               "== step\nHello.\n== step\n:keys e enter q e\nText.\n"));
    assert_contains(viewing_press(viewing, "pgdn"), "a lesson cannot save files");
    viewing_press(viewing, "enter");
    ck_assert(!view_has_quit(viewing->view));
    ck_assert(!path_exists("a.svg") && !path_exists("bold.svg"));
    viewing_close(viewing);
}

START_TEST(the_sweep_follows_the_knob)
{
    Viewing *viewing = open_four();
    viewing_command(viewing, "view sweep");
    ck_assert_str_eq(workspace_sweep(viewing->workspace)->name, "warps");
    viewing_command(viewing, "knob latency-global");
    ck_assert_str_eq(workspace_sweep(viewing->workspace)->name, "latency-global");
    viewing_command(viewing, "sweep latency-alu=1:3");
    ck_assert_uint_eq(workspace_sweep(viewing->workspace)->count, 3);
    ck_assert_str_eq(view_knob(viewing->view), "latency-alu");
    viewing_close(viewing);
}

START_TEST(the_save_key_never_offers_to_overwrite)
{
    Viewing *viewing = open_four();
    assert_contains(viewing_press(viewing, "e enter"), "saved four.svg");
    assert_contains(read_file("four.svg"), "<svg");
    viewing_press(viewing, "e enter");
    ck_assert(path_exists("four-2.svg"));
    viewing_close(viewing);
}

static bool draw_and_cancel(void *context, const char *doing, double fraction)
{
    Viewing *viewing = context;
    ck_assert(fraction <= 1);
    assert_contains(viewing_screen(viewing), doing);
    assert_contains(viewing_screen(viewing), "esc cancel");
    return false;
}

START_TEST(long_work_shows_progress_and_can_be_cancelled)
{
    Viewing *viewing =
        viewing_open(write_file("endless.warp", "cycles 100\nrepeat forever\nFADD R1, R1, R1\nend\n"));
    Error error = {0};
    ck_assert(view_command(viewing->view, "set cycles 40000000", &error));
    view_set_progress(viewing->view, &(Progress){draw_and_cancel, viewing});
    view_key(viewing->view, 'G');
    assert_contains(viewing_screen(viewing), "cancelled");
    assert_cursor(viewing, 0, 0, 0);
    viewing_close(viewing);
}

START_TEST(opening_a_file_leaves_the_lesson)
{
    Viewing *viewing = viewing_open(source_path("tests/data/view/short.lesson"));
    write_file("own.warp", "EXIT\n");
    assert_contains(viewing_command(viewing, "open own.warp"), "own.warp");
    assert_lacks(viewing_screen(viewing), "step 1 of");
    ck_assert_pstr_eq(workspace_watched_path(viewing->workspace), "own.warp");
    viewing_close(viewing);
}

START_TEST(a_lesson_may_open_its_scenarios_in_any_order)
{
    Viewing *viewing = viewing_open(write_file(
        "order.lesson", "warpstep-lesson 1\ntitle Order\n== scenario a\nFADD R1, R0, R0\n"
                        "== scenario b\nFMUL R1, R0, R0\n== step\n:open b\nOne.\n== step\n:open a\nTwo.\n"));
    assert_contains(viewing_screen(viewing), "FMUL");
    assert_contains(viewing_press(viewing, "pgdn"), "FADD");
    viewing_close(viewing);
}

START_TEST(a_refused_argument_leaves_the_baseline)
{
    Viewing *viewing = open_four();
    assert_contains(viewing_command(viewing, "pin other.warp"), "takes no argument");
    ck_assert_ptr_null(workspace_baseline(viewing->workspace));
    viewing_press(viewing, "p");
    assert_contains(viewing_command(viewing, "unpin all"), "takes no argument");
    ck_assert_ptr_nonnull(workspace_baseline(viewing->workspace));
    viewing_close(viewing);
}

static Viewing *open_image(void)
{
    return viewing_open(write_file("image.warp", "grid 5x4\nblock 16x16\nlet width = 76\n"
                                                 "let col = blockIdx.x * blockDim.x + threadIdx.x\n"
                                                 "let row = blockIdx.y * blockDim.y + threadIdx.y\n"
                                                 "repeat 2 as i\nif i == 0\nNOP\nend\nend\n"
                                                 "if col < width && row < 62  # the guard\nFMUL R1, R2, R2\n"
                                                 "else if col == 77\nFADD R3, R2, R2\nend\n"));
}

START_TEST(a_sketchs_code_shows_its_conditions_and_loops)
{
    static const char *const rows[] = {
        " 6  repeat 2 as i", " 7    if i == 0",    " 8      NOP", "11  if col < width && row < 62\n",
        "13  else\n",        "13    if col == 77", "14      FADD"};
    Viewing *viewing = open_image();
    const char *screen = viewing_command(viewing, "view code");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        assert_contains(screen, rows[i]);
        screen = strstr(screen, rows[i]);
    }
    assert_lacks(screen, "else");
    viewing_close(viewing);
}

START_TEST(the_map_follows_the_sketchs_guard_until_it_is_given_another)
{
    Viewing *viewing = open_image();
    assert_contains(viewing_command(viewing, "view map"), "if col < width && row < 62");
    assert_contains(viewing_screen(viewing), " 31 of the");
    assert_contains(viewing_command(viewing, "set width 60"), " 31 of the");
    assert_contains(viewing_command(viewing, "set width 64"), " 0 of the");
    assert_contains(viewing_command(viewing, "if tid < 40"), " 20 of the");
    assert_lacks(viewing_command(viewing, "if"), "of the");
    viewing_close(viewing);
}

START_TEST(the_lanes_of_both_paths_show_unless_the_future_is_hidden)
{
    Viewing *viewing = viewing_open(write_file(
        "k.warp",
        "issue-cycles 4\nif lane < 2\nFMUL R1, R2, R2\nelse\nFADD R3, R2, R2\nend\nIADD R4, R2, R2\n"));
    viewing_command(viewing, "view lanes");
    const char *screen = viewing_command(viewing, "goto 5");
    assert_contains(screen, "  FMUL    ▶ ▶ · ·");
    assert_contains(screen, "·\n ▸ FADD    · · ▶ ▶");
    assert_contains(screen, "▶\n   IADD    ▶ ▶ ▶ ▶");
    assert_lacks(screen, "   FADD    ·");
    assert_lacks(viewing_press(viewing, "x"), "IADD");
    viewing_close(viewing);
}

static const struct {
    const char *code, *cost, *picture;
} accesses[] = {
    {"LDL R1, [8]", "4 sectors, the least possible. Coalesced.",
     "moved     ■■■■■■■■ ■■■■■■■■ ■■■■■■■■ ■■■■■■■■\n"},
    {"LDG R1, [tid % 4 * 16]", "2 sectors, the least possible", "moved     ■···■··· ■···■···\n"},
    {"ATOMS R1, [0], R2", "32 passes where 1 would do", "words     32\n"},
    {"LDS R1, [0]", "1 pass, the least possible", "words     1\n"},
    {"LDS.64 R2, [tid % 16 * 8]", "2 passes, the least possible", "words     2 2 2 2"},
    {"LDC R1, [(31 - tid) % 3 * 4]", "3 passes where 1 would do", "pass      2 1 3 2 1 3"},
};

START_TEST(the_picture_of_an_access_agrees_with_its_cost)
{
    Viewing *viewing = viewing_open(write_file("k.warp", accesses[_i].code));
    const char *screen = viewing_command(viewing, "view lanes");
    assert_contains(screen, accesses[_i].cost);
    assert_contains(screen, accesses[_i].picture);
    viewing_close(viewing);
}

START_TEST(two_tall_runs_both_fit)
{
    Viewing *viewing = viewing_open(source_path("tests/data/view/thirteen.warp"));
    const char *screen = viewing_press(viewing, "- - - - p");
    for (int run = 0; run < 2; run++) {
        assert_contains(screen, "slots 0-1");
        assert_contains(screen, "slot 12");
        screen = strstr(screen, "slot 12") + 1;
    }
    assert_contains(viewing_press(viewing, "j j j"), "slots 2-3  ▸");
    viewing_close(viewing);
}

START_TEST(every_launch_of_a_long_profile_can_be_chosen)
{
    Buffer csv = {0};
    buffer_add(&csv,
               "\"ID\",\"Kernel Name\",\"Section Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\"\n");
    for (int i = 0; i < 250; i++)
        buffer_printf(
            &csv, "\"%d\",\"k%d\",\"GPU Speed Of Light Throughput\",\"Duration\",\"usecond\",\"5\"\n", i, i);
    Viewing *viewing = viewing_open(write_file("p.csv", csv.data));
    assert_contains(viewing_press(viewing, "K G enter"), "#249 of 250 k249");
    viewing_close(viewing);
    buffer_free(&csv);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("viewer");
    TCase *tests = test_case(suite, "viewer");
    tcase_add_test(tests, the_figure_opens_with_its_metrics_and_credit);
    tcase_add_test(tests, steps_stay_within_the_run);
    tcase_add_test(tests, stops_changes_and_causes_move_the_cursor);
    tcase_add_test(tests, playing_reveals_the_diagram_and_pauses_at_a_stop);
    tcase_add_test(tests, a_suspend_does_not_make_play_jump);
    tcase_add_test(tests, stops_can_be_chosen_and_searched_for);
    tcase_add_test(tests, a_what_if_keeps_the_place_and_the_baseline);
    tcase_add_test(tests, the_panel_turns_a_files_own_parameter);
    tcase_add_test(tests, a_bad_command_says_why_and_changes_nothing);
    tcase_add_test(tests, an_error_in_the_edited_file_shows_over_the_last_good_run);
    tcase_add_test(tests, a_barrier_names_who_is_late);
    tcase_add_test(tests, a_deadlock_is_a_stop_with_its_explanation);
    tcase_add_test(tests, a_measured_trace_claims_no_more_than_was_seen);
    tcase_add_test(tests, a_lone_bubble_stays_visible_in_the_whole_run);
    tcase_add_test(tests, the_mouse_picks_cells_and_tabs);
    tcase_add_test(tests, a_lessons_step_is_the_same_by_any_way);
    tcase_add_test(tests, a_lesson_can_neither_write_a_file_nor_quit);
    tcase_add_test(tests, the_sweep_follows_the_knob);
    tcase_add_test(tests, the_save_key_never_offers_to_overwrite);
    tcase_add_test(tests, long_work_shows_progress_and_can_be_cancelled);
    tcase_add_test(tests, opening_a_file_leaves_the_lesson);
    tcase_add_test(tests, a_lesson_may_open_its_scenarios_in_any_order);
    tcase_add_test(tests, a_refused_argument_leaves_the_baseline);
    tcase_add_test(tests, a_sketchs_code_shows_its_conditions_and_loops);
    tcase_add_test(tests, the_map_follows_the_sketchs_guard_until_it_is_given_another);
    tcase_add_test(tests, the_lanes_of_both_paths_show_unless_the_future_is_hidden);
    tcase_add_loop_test(tests, the_picture_of_an_access_agrees_with_its_cost, 0, (int)COUNT_OF(accesses));
    tcase_add_test(tests, two_tall_runs_both_fit);
    tcase_add_test(tests, every_launch_of_a_long_profile_can_be_chosen);
    return suite;
}
