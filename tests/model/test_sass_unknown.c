// With unknown data, compiled kernels should go as they do with ordinary data.
#include "base/alloc.h"
#include "base/text.h"
#include "support/kernel_runner.h"
#include "support/support.h"

#include <stdio.h>

static const unsigned ARCHITECTURES[] = {70, 75, 90, 120};

static const char *listing(int architecture)
{
    char path[64];
    text_print(path, sizeof path, "tests/data/kernels/unknown.sm_%u.sass.gz", ARCHITECTURES[architecture]);
    return source_path(path);
}

static const KernelOutcome *run(int architecture, const char *kernel, const char *args)
{
    return kernel_run(kernel_load(listing(architecture), kernel, args), 32);
}

static double cycles(int architecture, const char *kernel, const char *args)
{
    return json_number_at(warpstep_json("report", listing(architecture), "--kernel", kernel, "--args", args,
                                        "--block", "64", "--grid", "256", "--json"),
                          "cycles");
}

static void write_copies(const char *path, const void *value, size_t size)
{
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    for (unsigned lane = 0; lane < 32; lane++)
        ck_assert_uint_eq(fwrite(value, size, 1, file), 1);
    ck_assert_int_eq(fclose(file), 0);
}

START_TEST(a_gather_goes_as_with_rising_indices)
{
    ck_assert_double_eq(cycles(_i, "gather", "ptr ptr ptr"), cycles(_i, "gather", "ptr ptr ptr:iota"));
    assert_contains(buffer_text(&run(_i, "embedding", "ptr ptr ptr")->assumptions), "unknown indices");
}
END_TEST

START_TEST(a_binary_search_runs_until_its_bounds_meet)
{
    const KernelOutcome *outcome = run(_i, "lower_bound", "ptr ptr ptr i32:1023");
    ck_assert_uint_eq(outcome->issues[OP_LDG], 1 + 10);
    assert_contains(buffer_text(&outcome->assumptions), "binary search");
}
END_TEST

START_TEST(lanes_that_swap_at_one_address_take_turns)
{
    ck_assert_uint_eq(run(_i, "swap_in_product", "ptr ptr")->issues[OP_ATOMG], 8);
}
END_TEST

START_TEST(asserts_hold_and_warnings_are_not_printed)
{
    ck_assert_uint_eq(run(_i, "checked", "ptr ptr")->issues[OP_CALL], 0);
}
END_TEST

START_TEST(the_maths_library_takes_its_usual_paths)
{
    write_copies("singles", &(float){1.25F}, sizeof(float));
    write_copies("doubles", &(double){1.25}, sizeof(double));
    ck_assert_uint_eq(run(_i, "singles", "ptr ptr")->instructions,
                      run(_i, "singles", "ptr ptr:@singles")->instructions);
    ck_assert_uint_eq(run(_i, "doubles", "ptr ptr")->instructions,
                      run(_i, "doubles", "ptr ptr:@doubles")->instructions);
}
END_TEST

START_TEST(a_loop_until_nothing_changes_is_left)
{
    ck_assert_uint_eq(run(_i, "until_settled", "ptr")->issues[OP_STG], 1);
}
END_TEST

START_TEST(a_generic_atomic_falls_back_only_in_shared_memory)
{
    const KernelOutcome *global = run(_i, "generic_add", "ptr i32:0");
    ck_assert_str_eq(buffer_text(&global->assumptions), "");
    ck_assert_uint_lt(global->instructions, run(_i, "generic_add", "ptr i32:1")->instructions);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sass_unknown");
    TCase *tests = test_case(suite, "unknown");
    int count = (int)COUNT_OF(ARCHITECTURES);
    tcase_add_loop_test(tests, a_gather_goes_as_with_rising_indices, 0, count);
    tcase_add_loop_test(tests, a_binary_search_runs_until_its_bounds_meet, 0, count);
    tcase_add_loop_test(tests, lanes_that_swap_at_one_address_take_turns, 0, count);
    tcase_add_loop_test(tests, asserts_hold_and_warnings_are_not_printed, 0, count);
    tcase_add_loop_test(tests, the_maths_library_takes_its_usual_paths, 0, count);
    tcase_add_loop_test(tests, a_loop_until_nothing_changes_is_left, 0, count);
    tcase_add_loop_test(tests, a_generic_atomic_falls_back_only_in_shared_memory, 0, count);
    return suite;
}
