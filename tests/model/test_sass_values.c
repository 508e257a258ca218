// What nvcc compiled for each architecture must compute what the host's compiler does.
#include "../data/kernels/values.h"
#include "base/alloc.h"
#include "base/text.h"
#include "support/kernel_runner.h"
#include "support/support.h"

static const unsigned ARCHITECTURES[] = {70, 75, 80, 86, 89, 90, 100, 120};

static const KernelOutcome *run(int architecture, const char *kernel, const char *args, unsigned threads)
{
    char path[64];
    text_print(path, sizeof path, "tests/data/kernels/values.sm_%u.sass.gz", ARCHITECTURES[architecture]);
    return kernel_run(kernel_load(source_path(path), kernel, args), threads);
}

static void expect(const KernelOutcome *outcome, const char *kernel, unsigned thread, uint64_t value)
{
    if (outcome->shown[thread] != value || outcome->assumptions.length)
        ck_abort_msg("%s, thread %u: %llx, not %llx; %s", kernel, thread,
                     (unsigned long long)outcome->shown[thread], (unsigned long long)value,
                     buffer_text(&outcome->assumptions));
}

static void check_case(int architecture, const char *name, uint64_t (*host)(uint32_t, uint32_t))
{
    static const uint32_t INPUTS[][2] = {{0x9e3779b9, 0x85ebca6b}, {12, 5}, {0xfffffffd, 0x7fffffff}};
    for (size_t i = 0; i < COUNT_OF(INPUTS); i++) {
        uint32_t a = INPUTS[i][0], b = INPUTS[i][1];
        char kernel[64], args[64];
        text_print(args, sizeof args, "u32:%u u32:%u", a, b);
        const KernelOutcome *varied =
            run(architecture, text_print(kernel, sizeof kernel, "varied_%s", name), args, 48);
        for (unsigned t = 0; t < 48; t++)
            expect(varied, kernel, t, host(a * (t + 1), b * (t + 7)));
        expect(run(architecture, text_print(kernel, sizeof kernel, "uniform_%s", name), args, 32), kernel, 31,
               host(a, b * 7));
    }
}

#define CHECK_CASE(name) check_case(_i, #name, name);

START_TEST(arithmetic_and_control_flow_match_the_host)
{
    VALUE_CASES(CHECK_CASE);
}
END_TEST

START_TEST(lanes_exchange_values)
{
    const KernelOutcome *shuffles = run(_i, "shuffles", "i32:3", 32), *votes = run(_i, "votes", "i32:10", 32);
    const KernelOutcome *sums = run(_i, "block_sums", "i32:2", 64), *halves = run(_i, "halves", "i32:3", 32);
    for (unsigned t = 0; t < 32; t++) {
        expect(shuffles, "shuffles", t,
               join(3 * (t / 8 * 8 + 3) + 1000 * (t < 2 ? t : t - 2),
                    (t % 16 < 11 ? t + 5 : t) + 1000 * (t ^ 9)));
        expect(votes, "votes", t, join(15u << t / 4 * 4, (t % 3 ? 0 : 7) + 1000));
        expect(sums, "block_sums", 2 * t, join(63 * 64 + 126, 32 + 100 + 32000));
        expect(halves, "halves", t, join(3 * t + 1, 3 * t < 20));
    }
}
END_TEST

START_TEST(memory_keeps_what_is_known)
{
    const KernelOutcome *spaces = run(_i, "spaces", "ptr:iota", 32),
                        *pointers = run(_i, "pointers", "i32:5", 32);
    for (unsigned t = 0; t < 32; t++) {
        expect(spaces, "spaces", t, join(5 * t + 600, (unsigned[]){2, 3, 5, 7}[t & 3] * (t >> 3) * (t >> 3)));
        expect(pointers, "pointers", t, t & 1 ? 0 - (5 + t) : 2 * (5 + t));
    }
    const KernelOutcome *lock = run(_i, "lock", "ptr:zeros", 32);
    uint64_t turns = 0;
    for (unsigned t = 0; t < 32; t++)
        turns |= UINT64_C(1) << lock->shown[t] % 64;
    ck_assert_uint_eq(turns, UINT32_MAX);
}
END_TEST

START_TEST(unknown_reals_take_the_paths_of_ordinary_ones)
{
    float singles[32];
    double doubles[32];
    for (unsigned t = 0; t < 32; t++)
        doubles[t] = singles[t] = 1.25f;
    write_bytes("singles", singles, sizeof singles);
    write_bytes("doubles", doubles, sizeof doubles);
    const KernelOutcome *known = run(_i, "library", "ptr:@singles ptr:@doubles", 32);
    const KernelOutcome *unknown = run(_i, "library", "ptr ptr", 32);
    ck_assert_uint_eq(unknown->instructions, known->instructions);
    ck_assert_str_eq(buffer_text(&known->assumptions), "");
    assert_contains(buffer_text(&unknown->assumptions), "slow path");
    // Dividing by zero does take one.
    ck_assert_uint_gt(run(_i, "library", "ptr:zeros ptr:zeros", 32)->issues[OP_CALL], known->issues[OP_CALL]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sass_values");
    TCase *tests = test_case(suite, "each architecture");
    int count = COUNT_OF(ARCHITECTURES);
    tcase_add_loop_test(tests, arithmetic_and_control_flow_match_the_host, 0, count);
    tcase_add_loop_test(tests, lanes_exchange_values, 0, count);
    tcase_add_loop_test(tests, memory_keeps_what_is_known, 0, count);
    tcase_add_loop_test(tests, unknown_reals_take_the_paths_of_ordinary_ones, 0, count);
    return suite;
}
