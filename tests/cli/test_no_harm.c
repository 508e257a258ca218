// No input is lost, nothing is left behind, and no file sends a command astray.
#include "base/alloc.h"
#include "base/text.h"
#include "support/support.h"
#include "support/viewing.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char TRACE[] = "cycle,slot,state\n0,0,selected\n", SKETCH[] = "LDG R1, [R0]\nFADD R2, R1, R1\n";

static void assert_kept(Outcome outcome, const char *path, const char *text)
{
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, "this file is an input");
    ck_assert_str_eq(read_file(path), text);
}

START_TEST(an_input_is_not_written_over_under_any_name)
{
    write_file("t.csv", TRACE);
    ck_assert(symlink("t.csv", "soft.csv") == 0 && link("t.csv", "hard.svg") == 0);
    assert_kept(run_warpstep("export", "t.csv", "-o", "./t.csv"), "t.csv", TRACE);
    assert_kept(run_warpstep("export", "t.csv", "-o", "soft.csv"), "t.csv", TRACE);
    assert_kept(run_warpstep("export", "soft.csv", "-o", "t.csv"), "t.csv", TRACE);
    assert_kept(run_warpstep("render", "t.csv", "-o", "hard.svg"), "hard.svg", TRACE);
    assert_kept(
        run_command((const char *const[]){warpstep_path(), "export", "-", "-o", "t.csv", NULL}, "t.csv"),
        "t.csv", TRACE);
    ck_assert_int_eq(run_warpstep("export", "t.csv", "-o", write_file("other.csv", "old")).status, 0);
}
END_TEST

START_TEST(nor_is_a_file_that_an_input_names)
{
    write_file("k.txt", SKETCH);
    write_file("s.warp", "stream a\nlaunch k.txt on a\n");
    assert_kept(run_warpstep("render", "s.warp", "-o", "k.txt"), "k.txt", SKETCH);
    write_file(
        "l.lesson",
        "warpstep-lesson 1\ntitle t\n== scenario a\nNOP\n== step\nA\n== scenario b k.txt\n== step\nB\n");
    assert_kept(run_warpstep("render", "l.lesson", "--screen", "-o", "k.txt"), "k.txt", SKETCH);
    const char *table = read_file(source_path("tests/data/released/recording/recording.csv"));
    mkdir("run", 0700);
    assert_kept(run_warpstep("export", "run", "-o", write_file("run/recording.csv", table)),
                "run/recording.csv", table);
}
END_TEST

START_TEST(the_viewer_asks_before_it_replaces_a_file)
{
    Viewing *viewing = viewing_open(write_file("k.txt", SKETCH));
    assert_contains(viewing_command(viewing, "save --force k.txt"), "this file is an input");
    ck_assert_str_eq(read_file("k.txt"), SKETCH);
    write_file("old.svg", "old");
    assert_contains(viewing_command(viewing, "save old.svg"), "That file exists");
    viewing_press(viewing, "enter");
    ck_assert_str_eq(read_file("old.svg"), "old");
    viewing_command(viewing, "save --mono old.svg");
    assert_contains(viewing_press(viewing, "down enter"), "saved old.svg");
    assert_contains(read_file("old.svg"), "<svg");
    viewing_close(viewing);
}
END_TEST

START_TEST(an_interrupted_compilation_leaves_nothing)
{
    char folder[1024];
    mkdir("bin", 0700);
    mkdir("tmp", 0700);
    chmod(write_file("bin/nvcc", "#!/bin/sh\nkill -INT $PPID\nexec /bin/sleep 60\n"), 0700);
    setenv("CUDA_HOME", getcwd(folder, sizeof folder), 1);
    setenv("PATH", "/nowhere", 1);
    setenv("TMPDIR", "tmp", 1);
    signal(SIGINT, SIG_DFL);
    Outcome outcome = run_warpstep("report", write_file("k.cu", "__global__ void k() {}\n"));
    ck_assert_msg(outcome.status == 128 + SIGINT, "%s", outcome.err);
    ck_assert_int_eq(rmdir("tmp"), 0);
}
END_TEST

static const char *const thousands[] = {"latency-global 1.000\nNOP\n", "repeat 1.000\nNOP\nend\n",
                                        "let n = 2.000\nNOP\n", "repeat 2 * 1.000\nNOP\nend\n"};

START_TEST(a_point_between_thousands_is_ambiguous)
{
    assert_contains(run_warpstep("report", write_file("k.warp", thousands[_i])).err, "ambiguous");
    ck_assert_double_eq(
        json_number_at(warpstep_json("report", write_file("k.warp", "repeat 1,000\nNOP\nend\n"), "--json"),
                       "instructions"),
        1000);
}
END_TEST

START_TEST(a_header_that_contradicts_its_rows_is_ignored)
{
    write_file("t.csv", "# instructions: 999999\n# lane-issues: 1\n# active-lanes: 9999\n# sm-slots: 1\n"
                        "cycle,duration,slot,state\n0,1,0,selected\n0,9,1,stalled\n");
    Outcome outcome = run_warpstep("report", "t.csv", "--json");
    assert_contains(outcome.err, "contradicts the rows");
    ck_assert_double_le(json_number_at(outcome_json(outcome), "occupancy"), 1);
    ck_assert_double_eq(json_number_at(outcome_json(outcome), "instructions"), 1);
}
END_TEST

START_TEST(an_export_blames_the_same_line)
{
    write_file(
        "k.warp",
        "latency-global 100\nLDG R1, [R0] latency=3\nLDG R2, [R0]\nFADD R3, R1, R1\nFADD R3, R2, R2\n");
    run_warpstep("export", "k.warp", "-o", "k.csv");
    json_t *before = warpstep_json("report", "k.warp", "--json"),
           *after = warpstep_json("report", "k.csv", "--json");
    ck_assert_double_eq(json_number_at(after, "lines.0.line"), 3);
    ck_assert_double_eq(json_number_at(after, "lines.0.blame"), json_number_at(before, "lines.0.blame"));
}
END_TEST

START_TEST(odd_but_valid_inputs_come_through)
{
    write_file("far.csv", "cycle,duration,slot,state\n0,1,0,selected\n18446744073709551612,1,0,selected\n");
    ck_assert_int_eq(run_warpstep("render", "far.csv", "--keys", "f", "-o", "far.svg").status, 0);
    ck_assert_uint_lt(strlen(read_file("far.svg")), 100000);
    run_warpstep("export", write_file("idle.warp", "stream a\n"), "-o", "idle.csv");
    ck_assert_uint_eq(json_array_size(json_at(warpstep_json("report", "idle.csv", "--json"), "operations")),
                      0);
}
END_TEST

START_TEST(reloading_outlives_the_folder)
{
    char folder[1024];
    ck_assert(mkdir("work", 0700) == 0 && chdir("work") == 0 && getcwd(folder, sizeof folder));
    Viewing *viewing = viewing_open(write_file("k.warp", SKETCH));
    ck_assert(unlink("k.warp") == 0 && rmdir(folder) == 0);
    ck_assert(!workspace_check_reload(viewing->workspace, NULL));
    ck_assert_int_eq(mkdir(folder, 0700), 0);
    char path[1100];
    write_file(text_print(path, sizeof path, "%s/k.warp", folder), "MUFU R1, R0\n");
    ck_assert(workspace_check_reload(viewing->workspace, NULL));
    assert_contains(viewing_press(viewing, "g"), "MUFU");
    viewing_close(viewing);
}
END_TEST

START_TEST(undoing_a_what_if_returns_to_the_flags)
{
    static const char *const keys[] = {"] w d esc", "] [", ":set block 64 enter :unset block enter"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_contains(run_warpstep("render", source_path("traces/kernels/saxpy.sass"), "--block", "256",
                                     "--grid", "1024", "--size", "140x30", "--keys", keys[i])
                            .out,
                        "1024 blocks of 256");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("no harm");
    TCase *tests = test_case(suite, "no harm");
    tcase_add_test(tests, an_input_is_not_written_over_under_any_name);
    tcase_add_test(tests, nor_is_a_file_that_an_input_names);
    tcase_add_test(tests, the_viewer_asks_before_it_replaces_a_file);
    tcase_add_test(tests, an_interrupted_compilation_leaves_nothing);
    tcase_add_loop_test(tests, a_point_between_thousands_is_ambiguous, 0, COUNT_OF(thousands));
    tcase_add_test(tests, a_header_that_contradicts_its_rows_is_ignored);
    tcase_add_test(tests, an_export_blames_the_same_line);
    tcase_add_test(tests, odd_but_valid_inputs_come_through);
    tcase_add_test(tests, reloading_outlives_the_folder);
    tcase_add_test(tests, undoing_a_what_if_returns_to_the_flags);
    return suite;
}
