// Files as release 0.1.0 wrote or shipped them must keep opening, with the figures that it gave. Never
// rewrite tests/data/released/: for a new format or version, add a file.
#include "../support/support.h"

#include "base/alloc.h"

#define RELEASED "tests/data/released/"

static const struct {
    const char *path, *source;
    struct {
        const char *key;
        double value;
    } figures[8];
} reports[] = {
    {RELEASED "export.csv",
     "model",
     {{"cycles", 93},
      {"instructions", 37},
      {"occupancy", 0.0455309},
      {"states.barrier", 0.1402214},
      {"lane_utilisation", 0.78125},
      {"sectors_per_request", 12},
      {"bank_conflict_ways", 16}}},
    {RELEASED "capture.csv",
     "measured",
     {{"sm", 124},
      {"cycles", 5510},
      {"occupancy", 0.0530059},
      {"states.active", 0.9987160},
      {"lane_utilisation", 0.8333333}}},
    {RELEASED "light-cycles.csv",
     "drawn",
     {{"cycles", 4}, {"issue_efficiency", 0.75}, {"occupancy", 0.9375}}},
    {RELEASED "recording",
     "measured",
     {{"span_ns", 1341630}, {"serial_ns", 1959261}, {"idle_ns", 19937}, {"operations.11.bytes", 8388608}}},
    {RELEASED "sketch.warp",
     "model",
     {{"cycles", 109},
      {"instructions", 74},
      {"states.barrier", 0.1235772},
      {"states.long_scoreboard", 0.1853659},
      {"lane_utilisation", 0.78125},
      {"sectors_per_request", 12},
      {"bank_conflict_ways", 16}}},
    {RELEASED "streams.warp",
     "model",
     {{"span_ns", 2400167},
      {"serial_ns", 4106721},
      {"overlap_ns", 1706554},
      {"operations.8.start_ns", 1900000},
      {"operations.8.bytes", 65536}}},
};

START_TEST(a_released_file_gives_its_figures)
{
    json_t *report = warpstep_json("report", source_path(reports[_i].path), "--json");
    ck_assert_str_eq(json_string_value(json_at(report, "source")), reports[_i].source);
    for (size_t i = 0; reports[_i].figures[i].key; i++)
        ck_assert_double_eq_tol(json_number_at(report, reports[_i].figures[i].key),
                                reports[_i].figures[i].value, 1e-6);
}
END_TEST

START_TEST(a_released_recording_opens_its_kernel)
{
    Outcome screen = run_warpstep("render", source_path(RELEASED "recording"), "--keys", ". enter");
    assert_contains(screen.out, "polish");
    assert_contains(screen.out, "8192 blocks of 256");
}
END_TEST

START_TEST(a_released_lesson_gives_its_text)
{
    static const char *const steps[][2] = {
        {"", "One warp takes 9 cycles at 22.2%, in {braces}."},
        {"pgdn", "How many warps hide a latency of 8?"},
        {"pgdn pgdn", "Four give 67%, one 9 cycles; 8 fill it."},
        {"pgdn pgdn pgdn", "Drawn 3, stored 4, ratio 1.3."},
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        assert_contains(
            run_warpstep("render", source_path(RELEASED "lesson.lesson"), "--keys", steps[i][0]).out,
            steps[i][1]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("released");
    TCase *tests = test_case(suite, "released");
    tcase_add_loop_test(tests, a_released_file_gives_its_figures, 0, (int)COUNT_OF(reports));
    tcase_add_test(tests, a_released_recording_opens_its_kernel);
    tcase_add_test(tests, a_released_lesson_gives_its_text);
    return suite;
}
