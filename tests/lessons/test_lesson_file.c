// Lessons that users write: the format, the computed figures, and their errors.
#include "base/alloc.h"
#include "base/text.h"
#include "host/posix.h"
#include "report/lesson.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define HEAD "warpstep-lesson 1\n"
// Alone, a warp issues at 0 and 7: 2 of 8 cycles.
#define SCENARIO "== scenario a\nlatency-global 7\nlet n = 3\nLDG R1, [R0]\nFMUL R2, R1, R1\n"

static Lesson *read_text(const char *text, Error *error)
{
    Input *input = input_from_memory("my.lesson", text, strlen(text));
    Lesson *lesson = lesson_read(input, NULL, error);
    input_close(input);
    return lesson;
}

START_TEST(a_step_replays_from_its_last_open)
{
    Error error;
    Lesson *lesson =
        read_text(HEAD "title: T\n" SCENARIO "== step\n:set warps 2\none\nline\n\n# aside\ntwo\n"
                       "== step\n:goto 3\n线程\n束 and 워프\n멈춤\n"
                       "== Question\n:pin\n:open b\n:goto 1\n== answer\n:compare a\n== scenario b b.warp\n",
                  &error);
    ck_assert_msg(lesson, "%s", error.message);
    ck_assert_str_eq(lesson->title, "T");
    ck_assert_str_eq(lesson->steps[0].text, "one line\ntwo");
    ck_assert_str_eq(lesson->steps[1].text, "线程束 and 워프 멈춤");
    static const LessonStep expected[] = {{LESSON_STEP, 0, 0, 1, NULL, 8, NULL, NULL},
                                          {LESSON_STEP, 0, 0, 2, NULL, 15, NULL, NULL},
                                          {LESSON_QUESTION, 1, 3, 4, NULL, 20, NULL, NULL},
                                          {LESSON_ANSWER, 1, 3, 6, NULL, 24, NULL, NULL}};
    ck_assert_uint_eq(lesson->step_count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        ck_assert_int_eq(lesson->steps[i].kind, expected[i].kind);
        ck_assert_uint_eq(lesson->steps[i].scenario, expected[i].scenario);
        ck_assert_uint_eq(lesson->steps[i].first_command, expected[i].first_command);
        ck_assert_uint_eq(lesson->steps[i].end_command, expected[i].end_command);
        ck_assert_int_eq(lesson->steps[i].line, expected[i].line);
    }
    ck_assert_str_eq(lesson->commands[5].text, "open a");
    lesson_free(lesson);
}
END_TEST

static const struct {
    const char *text, *message;
} faults[] = {
    {"warpstep-lesson 3\n", "my.lesson:1: lesson format '3'"},
    {HEAD "titel x\n", "my.lesson:2: expected title"},
    {HEAD "== step\nx\n", "needs a scenario"},
    {HEAD SCENARIO, "needs a step"},
    {HEAD "== scenario a\n\n== step\n", "my.lesson:2: scenario 'a' is empty"},
    {HEAD SCENARIO SCENARIO, "my.lesson:7: there is already"},
    {HEAD "== scenario a a.warp\nwarps 3\n", "my.lesson:3: this scenario names a file"},
    {HEAD SCENARIO "== stpe\n", "my.lesson:7: a section is"},
    {HEAD SCENARIO "== question\n== step\n", "my.lesson:8: each '== question'"},
    {HEAD SCENARIO "== question\nwhy?\n", "has no '== answer'"},
    {HEAD "== scenario first\nEXIT\n== step\n:open frist\n",
     "my.lesson:5: there is no scenario 'frist'; did you mean 'first'?"},
    {HEAD "== scenario a\nEXIT\nrepeat 2\n== step\n", "my.lesson:4: "},
    {HEAD "== scenario a gone.warp\n== step\n", "gone.warp"},
    {HEAD SCENARIO "== step\n:gotto 3\n", "my.lesson:8: there is no command called 'gotto'"},
    {HEAD SCENARIO "== step\n{cycels}\n",
     "my.lesson:7: this run has no figure 'cycels'; did you mean 'cycles'?"},
    {HEAD SCENARIO "== step\n== step\n:save x.txt\n", "my.lesson:9: a lesson cannot save"},
    {HEAD SCENARIO "== step\n:keys : s a v e space x . t x t enter\n", "a lesson cannot save"},
    {HEAD SCENARIO "== step\n{cycles\n", "my.lesson:7: a '{' has no '}'"},
    {HEAD SCENARIO "== step\n{baseline.cycles}\n", "needs a baseline"},
    {HEAD SCENARIO "== step\n{first warps=1:999 where 0}\n", "from 1 to 256"},
};

START_TEST(a_fault_names_its_line)
{
    Outcome outcome = run_warpstep("render", write_file("my.lesson", faults[_i].text));
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, faults[_i].message);
}
END_TEST

static const struct {
    const char *written, *shown;
} figures[] = {
    {"{cycles} {issue_efficiency} {issue_efficiency:%} {issue_efficiency:.1%} {cycles / 3:.3}",
     "8 0.25 25% 25.0% 2.667"},
    {"{n} {latency_global} {policy} {gpu} {warps} {map.threads} {Fit.Warps}", "3 7 greedy-fair toy 1 32 64"},
    {"{states.long_scoreboard:%} {states.barrier:%} {ceil(200 / 16)} {cycles * 10000}", "75% 0% 13 80,000"},
    {"{cycles with latency-global=20 warps=2} {issue_efficiency with warps=7:%}", "22 100%"},
    {"{first warps=1:9 where bubble_share == 0} {first warps=1:3 where bubble_share == 0}", "7 none"},
    {"{first warps=1:9 where bubble_share == 0 with latency-global=4}", "4"},
    {"{bank_conflict_ways} {bank_conflict_ways * 2:%} {{x}} }", "unknown unknown {x} }"},
};

START_TEST(figures_come_from_the_run)
{
    char *text = text_format(HEAD SCENARIO "== step\n%s\n", figures[_i].written);
    Workspace *workspace = workspace_new(&posix_host, write_file("my.lesson", text), &(Settings){0});
    Error error;
    Buffer shown = {0};
    ck_assert_msg(workspace_work(workspace, NULL, &error) &&
                      lesson_step_text(workspace, 0, &shown, NULL, &error),
                  "%s", error.message);
    ck_assert_str_eq(buffer_text(&shown), figures[_i].shown);
    buffer_free(&shown);
    workspace_free(workspace);
    free(text);
}
END_TEST

START_TEST(a_scenario_file_lies_beside_the_lesson)
{
    ck_assert_int_eq(mkdir("course", 0700), 0);
    write_file("course/slow.warp", "latency-global 30\nLDG R1, [R0]\nFMUL R2, R1, R1\n");
    write_file("course/my.lesson",
               "\xEF\xBB\xBF# notes\r\nWarpstep-Lesson: 1\r\n" SCENARIO "== scenario b slow.warp\r\n"
               "== step\r\n:compare b\r\nfrom {baseline.cycles} to {cycles}\r\n");
    assert_contains(run_warpstep("render", "course/my.lesson").out, "from 8 to 31");
}
END_TEST

START_TEST(the_last_step_leads_to_the_next_lesson)
{
    const char *screen =
        run_warpstep("render", "states", "--keys", "pgdn pgdn pgdn pgdn pgdn pgdn pgdn pgdn pgdn").out;
    assert_contains(screen, "step 1 of");
    assert_contains(screen, "An execution dependency");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("lesson file");
    TCase *tests = test_case(suite, "lesson file");
    tcase_add_test(tests, a_step_replays_from_its_last_open);
    tcase_add_loop_test(tests, a_fault_names_its_line, 0, COUNT_OF(faults));
    tcase_add_loop_test(tests, figures_come_from_the_run, 0, COUNT_OF(figures));
    tcase_add_test(tests, a_scenario_file_lies_beside_the_lesson);
    tcase_add_test(test_case(suite, "course"), the_last_step_leads_to_the_next_lesson);
    return suite;
}
