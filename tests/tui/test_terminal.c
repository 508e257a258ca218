// The viewer on a real pseudo-terminal.
#include "base/alloc.h"
#include "base/text.h"
#include "support/console.h"
#include "support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PLAIN ((ConsoleSetup){0})
#define WITH(...) ((ConsoleSetup){.environment = {__VA_ARGS__}})
#define RIGHT "\033OC"

static const char *sketch(void)
{
    return write_file("k.warp", "latency-global 8\nwarps 4\nLDG R1, [R0]\nFMUL R2, R1, R1\nEXIT\n");
}

static const char *endless_sketch(void)
{
    return write_file("k.warp",
                      "warps 32\ncycles 4000000000\nrepeat forever\nLDG R1, [R0]\nFMUL R2, R1, R1\nend\n");
}

static void expect_as_rendered(Console *console, const char *size, const char *keys)
{
    console_expect_screen(console, run_warpstep("render", "k.warp", "--size", size, "--keys", keys).out);
}

static Console *open_sketch(ConsoleSetup setup)
{
    Console *console = console_start(setup, sketch());
    console_expect(console, "quit");
    console_expect(console, "LDG");
    return console;
}

static const char *last(const char *text, const char *part)
{
    const char *found = NULL;
    for (const char *at = text; (at = strstr(at, part)); at++)
        found = at;
    return found;
}

static bool ends_off(const Console *console, const char *on, const char *off)
{
    const char *raw = buffer_text(&console->raw);
    return !last(raw, on) || (last(raw, off) && last(raw, off) > last(raw, on));
}

static void assert_restored(const Console *console)
{
    ck_assert(ends_off(console, "\033[?1049h", "\033[?1049l"));
    ck_assert(ends_off(console, "1000h", "1000l"));
    ck_assert(ends_off(console, "\033[?25l", "\033[?25h"));
    ck_assert_ptr_null(strstr(buffer_text(&console->raw), "[modes changed]"));
}

static void quit(Console *console)
{
    console_type(console, "q");
    ck_assert_int_eq(console_finish(console), 0);
    assert_restored(console);
    console_free(console);
}

START_TEST(keys_give_the_screen_that_render_prints)
{
    Console *console = open_sketch(PLAIN);
    expect_as_rendered(console, "80x24", "");
    console_type(console, RIGHT "j\033OBn\t");
    expect_as_rendered(console, "80x24", "right down down n tab");
    console_type(console, "\033[Z:set warpz\177s 2\r");
    expect_as_rendered(console, "80x24", "right down down n tab backtab :set warps 2 enter");
    quit(console);
}
END_TEST

START_TEST(a_step_sends_under_a_kilobyte)
{
    static const char *const keys[] = {"right", "right right", "right right right",
                                       "right right right right"};
    Console *console = open_sketch(PLAIN);
    expect_as_rendered(console, "80x24", "");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        size_t before = console->raw.length;
        console_type(console, RIGHT);
        expect_as_rendered(console, "80x24", keys[i]);
        ck_assert_uint_lt(console->raw.length - before, 1000);
    }
    quit(console);
}
END_TEST

START_TEST(a_split_arrow_key_is_still_an_arrow)
{
    Console *console = open_sketch(PLAIN);
    console_type(console, ":");
    console_expect_gone(console, "quit");
    console_type(console, "\033");
    console_expect(console, "quit");
    // The rest of that arrow, then Ctrl-Right and F5, which mean nothing here.
    console_type(console, "[C\033[1;5C\033[15~j");
    expect_as_rendered(console, "80x24", "right down");
    quit(console);
}
END_TEST

static const char *const terminal_types[] = {"TERM=xterm-256color", "TERM=screen", "TERM=linux",
                                             "TERM=vt100"};

// Each terminfo entry lists only some of these. The last three, Delete, Ctrl-Left and F12, mean nothing here.
START_TEST(keys_are_read_in_the_forms_of_other_terminals)
{
    static const struct {
        const char *sequence, *same_as;
    } keys[] = {{"\033[F", "G"},
                {"\033[H", "g"},
                {"\033OF", "G"},
                {"\033OH", "g"},
                {"\033[4~", "G"},
                {"\033[1~", "g"},
                {"\033[8~", "G"},
                {"\033[7~", "g"},
                {"\033[C", "l"},
                {"\033OC", "l l"},
                {"\033[3~\033[1;5D\033[24~\033[D", "l"}};
    // On TERM=linux the mouse goes through libgpm, which leaks.
    Console *console = console_start(WITH(terminal_types[_i]), sketch(), "--no-mouse");
    console_expect(console, "LDG");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        console_type(console, keys[i].sequence);
        expect_as_rendered(console, "80x24", keys[i].same_as);
    }
    console_type(console, "q");
    ck_assert_int_eq(console_finish(console), 0);
    console_free(console);
}
END_TEST

// Right, middle, Ctrl-right, the sideways wheel, a release without a press, and a click after the mouse is
// off.
static const struct {
    const char *before, *report;
} idle_reports[] = {{"", "\033[<2;20;6M"},  {"", "\033[<1;20;6M\033[<1;20;6m"},
                    {"", "\033[<18;20;6M"}, {"", "\033[<66;20;6M"},
                    {"", "\033[<67;20;6M"}, {"", "\033[<0;20;6m"},
                    {"T", "\033[<0;20;6M"}};

// Nothing is typed after the report, so a viewer that waits in curses draws no more.
START_TEST(a_mouse_report_that_means_nothing_does_not_block)
{
    Console *console = open_sketch(PLAIN);
    char text[64];
    console_type(console, idle_reports[_i].before);
    expect_as_rendered(console, "80x24", idle_reports[_i].before);
    console_type(console, text_print(text, sizeof text, "l%s", idle_reports[_i].report));
    expect_as_rendered(console, "80x24", "l");
    console_resize(console, 100, 30);
    expect_as_rendered(console, "100x30", "l");
    quit(console);
}
END_TEST

START_TEST(the_mouse_clicks_and_can_be_turned_off)
{
    Console *console = open_sketch(PLAIN);
    VTermPos tab = console_find(console, "Figures");
    char click[64];
    console_type(console, text_print(click, sizeof click, "\033[<0;%d;%dM\033[<0;%d;%dm", tab.col + 2,
                                     tab.row + 1, tab.col + 2, tab.row + 1));
    expect_as_rendered(console, "80x24", ":view figures enter");
    console_type(console, ":view diagram\r\033[<65;20;6M\033[<65;20;6M\033[<65;20;6M\033[<64;20;6M");
    expect_as_rendered(console, "80x24", "right right");
    ck_assert(!ends_off(console, "1000h", "1000l"));
    console_type(console, "T");
    expect_as_rendered(console, "80x24", "right right T");
    ck_assert(ends_off(console, "1000h", "1000l"));
    console_type(console, "T");
    expect_as_rendered(console, "80x24", "right right T T");
    console_type(console, "\033[<65;20;6M");
    expect_as_rendered(console, "80x24", "right right right");
    quit(console);
}
END_TEST

START_TEST(playing_pauses_by_itself)
{
    Console *console = open_sketch(PLAIN);
    console_type(console, ">>> ");
    console_expect(console, "paused: bubble");
    quit(console);
}
END_TEST

START_TEST(any_size_is_followed_in_any_state)
{
    Console *console = open_sketch(PLAIN);
    console_resize(console, 500, 60);
    expect_as_rendered(console, "500x60", "");
    console_type(console, ":go");
    console_resize(console, 40, 10);
    expect_as_rendered(console, "40x10", ":go");
    console_resize(console, 1, 1);
    console_type(console, "\r");
    quit(console);
}
END_TEST

START_TEST(suspending_gives_the_terminal_back)
{
    Console *console = open_sketch(PLAIN);
    console_type(console, "\032");
    console_expect(console, "[stopped]");
    assert_restored(console);
    console_resize(console, 100, 30);
    console_type(console, "\n");
    expect_as_rendered(console, "100x30", "");
    console_type(console, RIGHT);
    expect_as_rendered(console, "100x30", "right");
    ck_assert(!ends_off(console, "1000h", "1000l"));
    quit(console);
}
END_TEST

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGABRT};

START_TEST(a_signal_leaves_the_terminal_clean)
{
    Console *console = console_start(PLAIN, endless_sketch());
    console_expect(console, "LDG");
    kill(console->program, ending_signals[_i]);
    ck_assert_int_eq(console_finish(console), 128 + ending_signals[_i]);
    assert_restored(console);
    console_free(console);
}
END_TEST

START_TEST(a_lost_terminal_ends_it_without_a_signal)
{
    Console *console =
        console_start(((ConsoleSetup){.ignores_hang_up = true}), _i ? endless_sketch() : sketch());
    console_expect(console, "LDG");
    console_hang_up(console);
    ck_assert_int_eq(console_finish(console), 0);
    console_free(console);
}
END_TEST

START_TEST(escape_ends_a_long_search)
{
    Console *console = console_start(PLAIN, endless_sketch());
    console_expect(console, "LDG");
    console_type(console, ":goto 3999999999\r");
    console_expect(console, "esc");
    console_type(console, "\033");
    console_type(console, "?");
    console_expect(console, "choose the stops");
    console_type(console, "?");
    quit(console);
}
END_TEST

START_TEST(a_pipe_is_shown_while_it_is_open)
{
    static const char rows[] =
        "# warpstep-trace: 1\ncycle,slot,state,instruction\n0,0,selected,EARLY\n1,0,stalled,EARLY\n";
    int data[2];
    ck_assert_int_eq(pipe(data), 0);
    fcntl(data[1], F_SETFD, FD_CLOEXEC);
    Console *console = console_start(((ConsoleSetup){.data_fd = data[0]}), "-");
    console_expect(console, "warpstep");
    console_resize(console, 100, 30);
    ck_assert_int_eq(write(data[1], rows, strlen(rows)), strlen(rows));
    console_expect(console, "EARL");
    console_type(console, RIGHT);
    console_expect(console, "is stalled");
    quit(console);
}
END_TEST

START_TEST(a_bad_file_is_told_on_a_clean_terminal)
{
    Console *console =
        console_start(PLAIN, write_file("bad.csv", "cycle,slot,state\n0,0,selected\n1,0,\033[2Jdozing\n"));
    ck_assert_int_eq(console_finish(console), 1);
    assert_contains(console_screen(console), "bad.csv:3: ");
    ck_assert_ptr_null(strstr(buffer_text(&console->raw), "\033[2Jdozing"));
    assert_restored(console);
    console_free(console);
}
END_TEST

START_TEST(an_edited_sketch_reloads_and_an_error_keeps_the_run)
{
    Console *console = open_sketch(PLAIN);
    ck_assert_int_eq(rename(write_file("new", "warps 3\nMUFU R1, R0\nFADD R2, R1, R1\n"), "k.warp"), 0);
    console_expect(console, "MUFU");
    write_file("k.warp", "warps 3\nrepeat 2\nFADD R2, R1, R1\n");
    console_expect(console, "k.warp:2:");
    console_expect(console, "MUFU");
    quit(console);
}
END_TEST

START_TEST(an_unknown_terminal_is_taken_for_xterm)
{
    Console *console = open_sketch(WITH("TERM=xterm-nonesuch"));
    console_expect(console, "xterm-256color");
    console_type(console, "q");
    ck_assert_int_eq(console_finish(console), 0);
    assert_contains(console_screen(console), "TERM=xterm-nonesuch is not known");
    console_free(console);
}
END_TEST

START_TEST(a_dumb_terminal_gets_the_report)
{
    Console *console = console_start(WITH(_i ? "TERM=dumb" : "TERM"), sketch());
    ck_assert_int_eq(console_finish(console), 0);
    assert_contains(buffer_text(&console->raw), "ccupancy");
    ck_assert_ptr_null(strchr(buffer_text(&console->raw), '\033'));
    console_free(console);
}
END_TEST

static const struct {
    const char *variable, *flag;
    int colours;
} palettes[] = {
    {"TERM=xterm-256color", "--color=auto", 256},
    {"TERM=screen", "--color=auto", 8},
    {"TERM=linux", "--no-mouse", 8},
    {"TERM=vt100", "--color=always", 0},
    {"NO_COLOR=1", "--color=auto", 0},
    {"NO_COLOR=", "--color=auto", 256},
    {"NO_COLOR=1", "--color=always", 256},
    {"TERM=xterm-256color", "--color=never", 0},
};

START_TEST(colour_follows_the_terminal_and_the_user)
{
    Console *console = console_start(WITH(palettes[_i].variable), sketch(), palettes[_i].flag);
    VTermScreenCell issue = console_cell(console, console_find(console, "▶LDG"));
    VTermScreenCell prose = console_cell(console, console_find(console, "W0 is"));
    int colours = VTERM_COLOR_IS_DEFAULT_BG(&issue.bg) ? 0 : issue.bg.indexed.idx < 8 ? 8 : 256;
    ck_assert_int_eq(colours, palettes[_i].colours);
    ck_assert(colours || issue.attrs.reverse);
    ck_assert(VTERM_COLOR_IS_DEFAULT_FG(&prose.fg) && VTERM_COLOR_IS_DEFAULT_BG(&prose.bg));
    console_type(console, "q");
    ck_assert_int_eq(console_finish(console), 0);
    console_free(console);
}
END_TEST

START_TEST(other_locales_get_ascii)
{
    Console *console = open_sketch(WITH(_i ? "LC_ALL=C" : "LC_ALL=xx_XX.UTF-8"));
    console_expect_screen(console, run_warpstep("render", "k.warp", "--ascii").out);
    for (const char *at = buffer_text(&console->raw); *at; at++)
        ck_assert_uint_lt((unsigned char)*at, 0x80);
    quit(console);

    console = console_start(WITH("LC_ALL=C"), "k.warp", "--unicode");
    expect_as_rendered(console, "80x24", "");
    quit(console);
}
END_TEST

START_TEST(wide_text_lines_up_and_escapes_stay_text)
{
    write_file("k.warp",
               "warpstep-lesson 1\ntitle 워프\n== scenario a\nLDG R1, [R0]\n== step\n"
               "线程束在等待内存，调度器没有可以发射的指令。线程束在等待内存，调度器没有可以发射的指令。\n"
               "워프가 멈춤 \033]0;title\007 end\n");
    Console *console = console_start(PLAIN, "k.warp");
    expect_as_rendered(console, "80x24", "");
    assert_contains(console_screen(console), "워프가 멈춤");
    ck_assert_ptr_null(strstr(buffer_text(&console->raw), "\033]0;"));
    quit(console);
}
END_TEST

START_TEST(occupancy_alone_is_the_lesson_and_with_a_launch_the_command)
{
    Console *console = console_start(PLAIN, "occupancy", "--theme", "projector");
    console_expect(console, "step 1 of");
    quit(console);
    console = console_start(PLAIN, "occupancy", "--block", "96");
    console_expect(console, "Occupancy if one thing changes");
    ck_assert_int_eq(console_finish(console), 0);
    console_free(console);
}
END_TEST

static bool has_ended(pid_t program)
{
    char text[200] = "";
    FILE *status = fopen(text_print(text, sizeof text, "/proc/%d/stat", (int)program), "r");
    ck_assert(status && fgets(text, sizeof text, status) && fclose(status) == 0);
    return strstr(text, ") Z") != NULL;
}

// As `kill %1` does it, and after `bg`.
START_TEST(a_suspended_viewer_can_be_killed)
{
    if (access("/proc/self/stat", R_OK) != 0)
        return;
    Console *console = open_sketch(PLAIN);
    console_type(console, "\032");
    console_expect(console, "[stopped]");
    kill(console->program, SIGCONT);
    usleep(50000);
    kill(console->program, SIGTERM);
    kill(console->program, SIGCONT);
    for (int tries = 0; !has_ended(console->program); tries++)
        ck_assert_msg(tries < 2000 && usleep(10000) == 0, "it is still there");
    console_type(console, "\n");
    ck_assert_int_eq(console_finish(console), 128 + SIGTERM);
    console_free(console);
}
END_TEST

START_TEST(a_pipe_without_a_header_shows_its_rows_while_it_pauses)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    dprintf(ends[1], "cycle,slot,state,instruction\n");
    for (int cycle = 0; cycle < 500; cycle++)
        dprintf(ends[1], "%d,0,selected,FROB\n", cycle);
    Console *console = console_start(((ConsoleSetup){.data_fd = ends[0]}), "-");
    console_expect(console, "FROB");
    quit(console);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("terminal");
    TCase *tests = test_case(suite, "terminal");
    tcase_add_test(tests, keys_give_the_screen_that_render_prints);
    tcase_add_test(tests, a_step_sends_under_a_kilobyte);
    tcase_add_test(tests, a_split_arrow_key_is_still_an_arrow);
    tcase_add_loop_test(tests, keys_are_read_in_the_forms_of_other_terminals, 0, COUNT_OF(terminal_types));
    tcase_add_loop_test(tests, a_mouse_report_that_means_nothing_does_not_block, 0, COUNT_OF(idle_reports));
    tcase_add_test(tests, the_mouse_clicks_and_can_be_turned_off);
    tcase_add_test(tests, playing_pauses_by_itself);
    tcase_add_test(tests, any_size_is_followed_in_any_state);
    tcase_add_test(tests, suspending_gives_the_terminal_back);
    tcase_add_loop_test(tests, a_signal_leaves_the_terminal_clean, 0, COUNT_OF(ending_signals));
    tcase_add_loop_test(tests, a_lost_terminal_ends_it_without_a_signal, 0, 2);
    tcase_add_test(tests, escape_ends_a_long_search);
    tcase_add_test(tests, a_pipe_is_shown_while_it_is_open);
    tcase_add_test(tests, a_bad_file_is_told_on_a_clean_terminal);
    tcase_add_test(tests, an_edited_sketch_reloads_and_an_error_keeps_the_run);
    tcase_add_test(tests, an_unknown_terminal_is_taken_for_xterm);
    tcase_add_loop_test(tests, a_dumb_terminal_gets_the_report, 0, 2);
    tcase_add_loop_test(tests, colour_follows_the_terminal_and_the_user, 0, COUNT_OF(palettes));
    tcase_add_loop_test(tests, other_locales_get_ascii, 0, 2);
    tcase_add_test(tests, wide_text_lines_up_and_escapes_stay_text);
    tcase_add_test(tests, occupancy_alone_is_the_lesson_and_with_a_launch_the_command);
    tcase_add_test(tests, a_suspended_viewer_can_be_killed);
    tcase_add_test(tests, a_pipe_without_a_header_shows_its_rows_while_it_pauses);
    return suite;
}
