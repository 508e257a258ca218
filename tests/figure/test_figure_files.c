// Figures and handouts, as `render` saves them.
#include "base/alloc.h"
#include "base/path.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#define FOUR_STATES source_path("traces/light-cycles.csv")

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, part)); at++)
        count++;
    return count;
}

static const char *saved(Outcome outcome, const char *path)
{
    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    return read_file(path);
}

#define svg_of(...) saved(run_warpstep("render", __VA_ARGS__, "-o", "f.svg"), "f.svg")

static const char *loop(void)
{
    return write_file(
        "loop.warp",
        "latency-global 20\nwarps 3\nlet passes = 10\nrepeat passes\nLDG R1, [R0]\nFMUL R2, R1, R1\nend\n");
}

static bool is_grey(const char *svg)
{
    for (const char *at = svg; (at = strstr(at, "=\"#")); at++) {
        if (strncmp(at + 3, at + 5, 2) != 0 || strncmp(at + 3, at + 7, 2) != 0)
            return false;
    }
    return true;
}

START_TEST(the_diagram_has_its_cells_legend_source_and_credit)
{
    const char *svg = svg_of(FOUR_STATES);
    ck_assert_uint_eq(occurrences(svg, "MMA</text>"), 4);
    ck_assert_uint_eq(occurrences(svg, "RET</text>"), 3);
    ck_assert_uint_eq(occurrences(svg, ">bubble<"), 1);
    static const char *const parts[] = {">selected<", ">eligible<", ">stalled<", ">unused<",
                                        ">DRAWN<",    "75%",        "Modal"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(svg, parts[i]);
    ck_assert(!is_grey(svg));
}
END_TEST

static const char *const views[] = {"",
                                    "f",
                                    ":set passes 999 enter f",
                                    "p ]",
                                    ":sweep warps=1:12 enter",
                                    ":set gpu g80 enter :view occupancy enter",
                                    ":view code enter",
                                    ":view lanes enter",
                                    ":view map enter :if lane<5 enter"};

START_TEST(every_view_prints_in_black_and_white)
{
    const char *svg = svg_of(loop(), "--keys", views[_i], "--mono");
    ck_assert(is_grey(svg));
    assert_contains(svg, ">MODEL<");
    ck_assert(!strstr(svg, "nan") && !strstr(svg, "inf\""));
}
END_TEST

START_TEST(a_worksheet_gives_nothing_away)
{
    const char *svg = svg_of(FOUR_STATES, "--blank"),
               *text = run_warpstep("render", FOUR_STATES, "--blank").out;
    static const char *const answers[] = {"MMA", "RET", "75%", "93.8"};
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        ck_assert(!strstr(svg, answers[i]) && !strstr(text, answers[i]));
    ck_assert_uint_ge(occurrences(svg, "<rect"), 16);
    ck_assert_uint_eq(occurrences(text, "│       │       │       │       │"), 5);
}
END_TEST

START_TEST(a_sketchs_worksheet_states_the_problem_but_not_its_length)
{
    const char *svg = svg_of(loop(), "--passes", "1", "--blank");
    static const char *const parts[] = {">repeat passes<", "  FMUL R2, R1, R1<", "latency-global 20",
                                        "latency-alu 4",   "max-warps 64",       "passes 1"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(svg, parts[i]);
    assert_contains(svg, ">24<"); // the run ends with cycle 22
}
END_TEST

START_TEST(the_lanes_figure_joins_each_lane_to_its_bank)
{
    write_file("k.warp", "block 24\nLDS R1, [lane * 16]\n");
    const char *svg = svg_of("k.warp", "--keys", ":view lanes enter");
    ck_assert_uint_eq(occurrences(svg, "<polyline"), 24);
    assert_contains(svg, "3 passes where 1 would do.");
    const char *blank = svg_of("k.warp", "--keys", ":view lanes enter", "--blank");
    ck_assert(!strstr(blank, "<polyline") && !strstr(blank, "3 passes"));
}
END_TEST

START_TEST(the_map_figure_numbers_threads_and_marks_divergent_warps)
{
    write_file("k.warp", "block 96\nif tid < 40 || tid > 90\nNOP\nend\n");
    const char *svg = svg_of("k.warp", "--keys", ":view map enter");
    ck_assert_uint_eq(occurrences(svg, ": divergent<"), 2);
    assert_contains(svg, ">95<");
    const char *blank = svg_of("k.warp", "--keys", ":view map enter", "--blank");
    assert_contains(blank, ">95<");
    ck_assert_ptr_null(strstr(blank, "divergent"));
}
END_TEST

START_TEST(a_long_listing_is_saved_whole)
{
    write_file("k.warp", "repeat 60 as i\nFADD R{i}, R99, R99\nend\n");
    const char *text = saved(run_warpstep("render", "k.warp", "--keys", "tab", "-o", "f.txt"), "f.txt");
    assert_contains(text, "FADD R59,");
}
END_TEST

START_TEST(a_range_includes_both_ends)
{
    const char *text = run_warpstep("render", FOUR_STATES, "--range", "2:3", "--ascii").out;
    ck_assert_uint_eq(occurrences(text, "MMA"), 2);
    ck_assert_uint_eq(occurrences(text, "RET"), 0);
    assert_contains(text, "|-      |> LDS  |");
    Outcome outside = run_warpstep("render", FOUR_STATES, "--range", "9:12", "-o", "f.svg");
    ck_assert_int_eq(outside.status, 2);
    assert_contains(outside.err, "0:3");
    ck_assert(!path_exists("f.svg"));
}
END_TEST

START_TEST(a_sweep_shows_its_knee_and_the_estimate)
{
    const char *svg = svg_of(source_path("traces/sketches/textbook.warp"), "--vary", "warps=10:15");
    assert_contains(svg, "knee: warps 13");
    assert_contains(svg, ">Little's law<");
    ck_assert_uint_eq(occurrences(svg, "<ellipse"), 6 + 1);
}
END_TEST

START_TEST(what_is_inferred_has_a_broken_border)
{
    write_file(
        "t.csv",
        "# source: "
        "measured\ncycle,duration,slot,state,evidence\n0,1,0,selected,measured\n1,3,0,stalled,inferred\n");
    const char *svg = svg_of("t.csv");
    ck_assert_uint_eq(occurrences(svg, "stroke-dasharray"), 3 + 1);
    assert_contains(svg, ">MEASURED<");
    ck_assert_ptr_null(strstr(svg, "issue efficiency"));
}
END_TEST

START_TEST(labels_stay_text)
{
    write_file("<b>&\033\xff.csv", "cycle,slot,state,instruction\n0,0,selected,<a>&\n");
    const char *svg = svg_of("<b>&\033\xff.csv");
    assert_contains(svg, "&lt;a&gt;&amp;");
    ck_assert(!strstr(svg, "<a>") && !strstr(svg, "<b>") && !strchr(svg, '\033') && !strchr(svg, '\xff'));
}
END_TEST

static const char *const bad_usage[][2] = {{"-o", "f.jpg"},    {"--size", "80"},    {"--size", "0x9"},
                                           {"--range", "5:2"}, {"--keys", "rigth"}, {"--theme", "sepia"}};

START_TEST(a_bad_option_is_bad_usage)
{
    Outcome outcome = run_warpstep("render", FOUR_STATES, bad_usage[_i][0], bad_usage[_i][1]);
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, bad_usage[_i][1]);
}
END_TEST

START_TEST(a_handout_has_a_page_a_step_and_a_worksheet_no_answer)
{
    const char *handout = saved(run_warpstep("render", "states", "-o", "h.txt"), "h.txt");
    const char *worksheet = saved(run_warpstep("render", "states", "--blank", "-o", "w.txt"), "w.txt");
    ck_assert_uint_eq(occurrences(handout, "\nIssue slot"), 9);
    ck_assert_uint_eq(occurrences(handout, "answer, step 9 of 9"), 1);
    ck_assert_uint_eq(occurrences(worksheet, "\nIssue slot"), 8);
    ck_assert_uint_eq(occurrences(worksheet, "answer,"), 0);
    ck_assert_uint_eq(occurrences(handout, "Press"), 0);
}
END_TEST

START_TEST(png_and_pdf_are_written_or_say_what_they_need)
{
    // Fontconfig never frees its tables.
    write_file("leaks", "leak:libfontconfig\n");
    setenv("LSAN_OPTIONS", "suppressions=./leaks:print_suppressions=0", 1);
    Outcome png = run_warpstep("render", FOUR_STATES, "-o", "f.png"),
            pdf = run_warpstep("render", "states", "-o", "h.pdf");
#ifdef HAVE_CAIRO
    ck_assert_mem_eq(saved(png, "f.png"), "\x89PNG", 4);
    ck_assert_mem_eq(saved(pdf, "h.pdf"), "%PDF", 4);
#else
    assert_contains(png.err, "cairo");
    assert_contains(pdf.err, "cairo");
    ck_assert(!path_exists("f.png") && !path_exists("h.pdf"));
#endif
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("figure files");
    TCase *tests = test_case(suite, "figure files");
    tcase_add_test(tests, the_diagram_has_its_cells_legend_source_and_credit);
    tcase_add_loop_test(tests, every_view_prints_in_black_and_white, 0, COUNT_OF(views));
    tcase_add_test(tests, a_worksheet_gives_nothing_away);
    tcase_add_test(tests, a_sketchs_worksheet_states_the_problem_but_not_its_length);
    tcase_add_test(tests, the_lanes_figure_joins_each_lane_to_its_bank);
    tcase_add_test(tests, the_map_figure_numbers_threads_and_marks_divergent_warps);
    tcase_add_test(tests, a_long_listing_is_saved_whole);
    tcase_add_test(tests, a_range_includes_both_ends);
    tcase_add_test(tests, a_sweep_shows_its_knee_and_the_estimate);
    tcase_add_test(tests, what_is_inferred_has_a_broken_border);
    tcase_add_test(tests, labels_stay_text);
    tcase_add_loop_test(tests, a_bad_option_is_bad_usage, 0, COUNT_OF(bad_usage));
    tcase_add_test(tests, a_handout_has_a_page_a_step_and_a_worksheet_no_answer);
    tcase_add_test(tests, png_and_pdf_are_written_or_say_what_they_need);
    return suite;
}
