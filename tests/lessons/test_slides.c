// Lessons of format 2, and worksheets.
#include "base/alloc.h"
#include "base/text.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

static const char LESSON[] =
    "warpstep-lesson 2\ntitle T\n"
    "== scenario wait\nlatency-global 8\nLDG R1, [R0]\nFMUL R2, R1, R1\n"
    "== scenario kernel k.cu\ncompiler builtin\nblock 64\n-D BY=3\n"
    "== slide A title: here\n- takes {cycles} cycles\n- second\n```\nif (a) { b; }\n== not a section\n```\n"
    "== step\n:goto 2\nWords.\n"
    "== step\n:open kernel\n:source 2:3\n:highlight lines 3\n{block} threads.\n";

static const char *after_keys(const char *keys)
{
    write_file(
        "k.cu",
        "__global__ void k(float *x) {\n    float v = x[threadIdx.x];\n    x[threadIdx.x] = v * BY;\n}\n");
    Outcome outcome = run_warpstep("render", write_file("my.lesson", LESSON), "--keys", keys);
    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    return outcome.out;
}

START_TEST(a_slide_has_a_title_bullets_and_code_and_no_diagram)
{
    const char *screen = after_keys("");
    assert_contains(screen, "A title: here");
    assert_contains(screen, "• takes 9 cycles");
    assert_contains(screen, "│ if (a) { b; }");
    assert_contains(screen, "│ == not a section");
    ck_assert_ptr_null(strstr(screen, "slot 0"));
    assert_contains(after_keys("right"), "slot 0");
}
END_TEST

START_TEST(lines_are_numbered_as_in_their_scenario)
{
    assert_contains(after_keys("pgdn"), " 2 LDG R1");
    const char *screen = after_keys("pgdn pgdn");
    assert_contains(screen, "▶  3  x[threadIdx.x] = v * BY;");
    assert_contains(screen, "64 threads.");
}
END_TEST

START_TEST(format_1_keeps_its_numbers_and_its_text)
{
    write_file(
        "old.lesson",
        "warpstep-lesson 1\n== scenario wait\nLDG R1, [R0]\nFMUL R2, R1, R1\n== step\n:goto 2\none\n- two\n");
    const char *screen = run_warpstep("render", "old.lesson").out;
    assert_contains(screen, " 3 LDG R1");
    assert_contains(screen, "one - two");
    ck_assert_ptr_null(strstr(screen, "━·"));
}
END_TEST

static const char *const faults[][2] = {
    {"== step\n```\nopen\n", "has no closing ```"},
    {"== step\n:highlight rows 3\n", "my.lesson:5: highlight takes"},
    {"== step\n:source 1:2\n", "no CUDA source"},
    {"== scenario b k.cu\nblock many\n== step\n", "my.lesson:5: block"},
    {"== scenario b\nNOP\nif\n== step\n:open b\n", "my.lesson, scenario b:2:"},
};

START_TEST(a_fault_names_its_place)
{
    char *text = text_format("warpstep-lesson 2\n== scenario a\nNOP\n%s", faults[_i][0]);
    assert_contains(run_warpstep("render", write_file("my.lesson", text)).err, faults[_i][1]);
    free(text);
}
END_TEST

START_TEST(a_worksheet_has_the_givens_and_no_answer)
{
    ck_assert_int_eq(run_warpstep("render", "latency-hiding", "--blank", "-o", "w.txt").status, 0);
    const char *sheet = read_file("w.txt");
    assert_contains(sheet, "latency-global 200");
    assert_contains(sheet, "the one that issued last");
    assert_contains(sheet, "cuts the load to 100 cycles");
    static const char *const answers[] = {"**", "knee", "%", "no bubble is left"};
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        ck_assert_msg(!strstr(sheet, answers[i]), "it says '%s'", answers[i]);
}
END_TEST

START_TEST(a_worksheet_and_its_key_have_one_legend)
{
    write_file("k.warp", "latency-global 6\nLDG R1, [R0]\nFMUL R2, R1, R1\nFADD R3, R2, R1\n");
    const char *legend = "· stalled: memory   ~ stalled: math   – bubble";
    assert_contains(run_warpstep("render", "k.warp", "--blank").out, legend);
    assert_contains(run_warpstep("render", "k.warp", "--range", "0:20").out, legend);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("slides");
    TCase *tests = test_case(suite, "slides");
    tcase_add_test(tests, a_slide_has_a_title_bullets_and_code_and_no_diagram);
    tcase_add_test(tests, lines_are_numbered_as_in_their_scenario);
    tcase_add_test(tests, format_1_keeps_its_numbers_and_its_text);
    tcase_add_loop_test(tests, a_fault_names_its_place, 0, COUNT_OF(faults));
    tcase_add_test(tests, a_worksheet_has_the_givens_and_no_answer);
    tcase_add_test(tests, a_worksheet_and_its_key_have_one_legend);
    return suite;
}
