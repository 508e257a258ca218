// Recordings of unmodified programs on an H100: as measured, and replayed on the model.
#include "base/text.h"
#include "support/dice.h"
#include "support/support.h"
#include "support/viewing.h"

#include <stdlib.h>
#include <string.h>

#define CLASSICS source_path("traces/h100/classics")
#define PRODUCT "00047c65eb400006"

START_TEST(a_launch_opens_by_name_or_number)
{
    json_t *named = warpstep_json("report", CLASSICS, "--kernel", "tiled", "--json");
    ck_assert(json_equal(named, warpstep_json("report", CLASSICS, "--kernel", "1", "--json")));
    ck_assert_str_eq(json_string_value(json_at(named, "source")), "measured");
    ck_assert_double_eq_tol(json_number_at(named, "slowdown"), 0.005, 0.001);
    ck_assert_double_eq(json_number_at(named, "instructions"), 98560);
    assert_contains(run_warpstep("report", CLASSICS, "--kernel", "absent").err,
                    "there is no kernel 'absent'");
}
END_TEST

START_TEST(a_what_if_is_never_called_measured)
{
    json_t *report =
        warpstep_json("report", CLASSICS, "--kernel", "accumulate", "--latency-global", "900", "--json");
    ck_assert_str_eq(json_string_value(json_at(report, "source")), "model");
    ck_assert(!json_is_number(json_at(report, "slowdown")));
}
END_TEST

START_TEST(the_model_is_set_beside_it_line_by_line)
{
    const char *text =
        run_warpstep("compare", CLASSICS, "--kernel", "tiled", "--second", "--source model").out;
    assert_contains(text, "Where they part most, in cycles\n  line 5");
    Viewing *viewing = viewing_open(source_path("traces/h100/triton"));
    assert_contains(viewing_command(viewing, "set kernel softmax"), "MEASURED");
    assert_contains(viewing_press(viewing, "v"), "baseline · measured");
    assert_contains(viewing_command(viewing, "view code"), "share of time  baseline");
    assert_contains(viewing_press(viewing, "v"), "MEASURED");
    viewing_close(viewing);
}
END_TEST

START_TEST(an_export_keeps_the_states)
{
    const char *triton = source_path("traces/h100/triton");
    ck_assert_int_eq(run_warpstep("export", triton, "--kernel", "softmax", "-o", "out.csv").status, 0);
    json_t *whole = warpstep_json("report", triton, "--kernel", "softmax", "--json"),
           *copy = warpstep_json("report", "out.csv", "--json");
    ck_assert_double_eq(json_number_at(copy, "cycles"), json_number_at(whole, "cycles"));
    ck_assert_double_eq_tol(json_number_at(copy, "states.long_scoreboard"),
                            json_number_at(whole, "states.long_scoreboard"), 1e-9);
}
END_TEST

// The cycles are Nsight Compute's for the same launches, on an H100.
START_TEST(more_stages_make_a_tma_product_quicker)
{
    static const double measured[] = {130123, 76905, 66052};
    double before = 1e9;
    for (int launch = 0; launch < 3; launch++) {
        const char number[] = {(char)('0' + launch), 0};
        json_t *report = warpstep_json("report", source_path("traces/h100/stages"), "--kernel", number,
                                       "--source", "model", "--json");
        double cycles = json_number_at(report, "gpu_cycles");
        ck_assert_double_eq_tol(cycles / measured[launch], 1, 0.25);
        ck_assert_double_lt(cycles, before);
        before = cycles;
    }
}
END_TEST

START_TEST(damaged_stamps_are_refused_with_their_line)
{
    ck_assert_int_eq(run_command((const char *const[]){"cp", "-rL", CLASSICS, "run", NULL}, NULL).status, 0);
    write_file("run/" PRODUCT ".stamps.csv.gz",
               "block,warp,slot,cycle,pc,mask,dropped\n0,0,0,0,,,\n0,0,0,soon,0x10,1,\n");
    assert_contains(run_warpstep("report", "run", "--kernel", "tiled").err, "stamps.csv.gz:3:");
}
END_TEST

// Changed digits send warps to other slots, sites and times.
START_TEST(wrong_stamps_end_in_a_report_or_a_refusal)
{
    ck_assert_int_eq(
        run_command((const char *const[]){"cp", "-rL", source_path("traces/h100/triton"), "run", NULL}, NULL)
            .status,
        0);
    const char *path = "run/00048165eb500003.stamps.csv.gz";
    char *text = text_copy(run_command((const char *const[]){"gzip", "-dc", path, NULL}, NULL).out);
    uint64_t seed = (uint64_t)_i + 1;
    for (int changes = 0; changes < 3;) {
        char *at = text + dice_roll(&seed, (int)strlen(text));
        if (*at >= '0' && *at <= '9') {
            *at = (char)('0' + dice_roll(&seed, 10));
            changes++;
        }
    }
    write_file(path, text);
    free(text);
    Outcome outcome = run_warpstep("report", "run", "--kernel", "softmax");
    assert_contains(outcome.status ? outcome.err : outcome.out,
                    outcome.status ? "stamp" : "source: measured");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("measured");
    TCase *tests = test_case(suite, "measured");
    tcase_add_test(tests, a_launch_opens_by_name_or_number);
    tcase_add_test(tests, a_what_if_is_never_called_measured);
    tcase_add_test(tests, the_model_is_set_beside_it_line_by_line);
    tcase_add_test(tests, an_export_keeps_the_states);
    tcase_add_test(tests, more_stages_make_a_tma_product_quicker);
    tcase_add_test(tests, damaged_stamps_are_refused_with_their_line);
    tcase_add_loop_test(tests, wrong_stamps_end_in_a_report_or_a_refusal, 0, 12);
    return suite;
}
