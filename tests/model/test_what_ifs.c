// A what-if changes one thing. Seeded trials on compiled kernels and on random sketches.
#include "../support/dice.h"
#include "../support/support.h"

#include "base/alloc.h"
#include "base/text.h"

#include <string.h>

// None of these has FP64 or tensor instructions.
static const struct {
    const char *path, *block, *args;
} kernels[] = {
    {"tuned/kernels/nbody_tiled.sass", "128", "ptr ptr i32:256"},
    {"basics/kernels/reduce_tree.sass", "256", "ptr ptr"},
    {"basics/kernels/matmul_tiled.sass", "16x16", "ptr ptr ptr i32:64"},
    {"tuned/kernels/conv_2d.sass", "32x8", "ptr ptr ptr i32:512"},
    {"tuned/kernels/coulomb_slice.sass", "16x8", "ptr i32:40 f32:0.1"},
};

static json_t *report_of_kernel(int kernel, const char *block, const char *flag, int value)
{
    char path[100], number[16];
    text_print(path, sizeof path, "tests/accuracy/%s", kernels[kernel].path);
    text_print(number, sizeof number, "%d", value);
    return warpstep_json("report", source_path(path), "--json", "--grid", "1", "--block", block, "--args",
                         kernels[kernel].args, "--dynamic-smem", "2048", flag, number);
}

START_TEST(a_setting_that_the_kernel_does_not_use_changes_nothing)
{
    static const char *const unused[] = {"--latency-fp64", "--latency-tensor", "--interval-fp64",
                                         "--interval-tensor"};
    uint64_t dice = (uint64_t)_i;
    json_t *plain = report_of_kernel(_i, kernels[_i].block, NULL, 0);
    for (size_t i = 0; i < COUNT_OF(unused); i++) {
        json_t *changed = report_of_kernel(_i, kernels[_i].block, unused[i], 1 + dice_roll(&dice, 60));
        ck_assert_msg(json_equal(json_at(plain, "cycles"), json_at(changed, "cycles")), "%s", unused[i]);
        ck_assert_msg(json_equal(json_at(plain, "states"), json_at(changed, "states")), "%s", unused[i]);
    }
}
END_TEST

START_TEST(a_longer_latency_never_shortens_a_lone_compiled_warp)
{
    static const char *const latencies[] = {"--latency-alu", "--latency-sfu", "--latency-shared",
                                            "--latency-l1", "--latency-global"};
    uint64_t dice = (uint64_t)_i;
    for (size_t i = 0; i < COUNT_OF(latencies); i++) {
        double before = 0, first = 0;
        for (int step = 0, value = 1; step < 5; step++, value += 1 + dice_roll(&dice, 3 << 2 * i)) {
            double cycles = json_number_at(report_of_kernel(_i, "32", latencies[i], value), "cycles");
            ck_assert_msg(cycles >= before, "%s %d: %g after %g", latencies[i], value, cycles, before);
            first = step == 0 ? cycles : first;
            before = cycles;
        }
        ck_assert_msg(i > 0 || before > first, "the latency of arithmetic made no difference");
    }
}
END_TEST

static double cycles_of_sketch(const char *gpu, const char *flag, int value)
{
    char number[16];
    text_print(number, sizeof number, "%d", value);
    return json_number_at(
        warpstep_json("report", "k.warp", "--json", "--warps", "1", "--gpu", gpu, flag, number), "cycles");
}

START_TEST(a_sketch_slows_only_with_the_latencies_that_it_uses)
{
    static const struct {
        const char *opcode, *flag;
    } kinds[] = {{"FFMA", "--latency-alu"},
                 {"MUFU", "--latency-sfu"},
                 {"DFMA", "--latency-fp64"},
                 {"LDS", "--latency-shared"},
                 {"LDG", "--latency-global"}};
    uint64_t dice = 50 + (uint64_t)_i;
    Buffer text = {0};
    for (int line = 0; line < 5; line++) {
        const char *opcode = kinds[dice_roll(&dice, COUNT_OF(kinds))].opcode;
        int result = dice_roll(&dice, 3) * 2, source = dice_roll(&dice, 3) * 2;
        buffer_printf(&text, opcode[0] == 'L' ? "%s R%d, [R%d]\n" : "%s R%d, R%d\n", opcode, result, source);
    }
    write_file("k.warp", text.data);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *gpu = _i % 2 ? "h100" : "toy";
        int shorter = 1 + dice_roll(&dice, 500), longer = shorter + 1 + dice_roll(&dice, 100);
        double gain =
            cycles_of_sketch(gpu, kinds[i].flag, longer) - cycles_of_sketch(gpu, kinds[i].flag, shorter);
        ck_assert_msg(strstr(text.data, kinds[i].opcode) ? gain >= 0 : gain == 0, "%s\n%s", kinds[i].flag,
                      text.data);
    }
    buffer_free(&text);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("what-ifs");
    TCase *tests = test_case(suite, "what-ifs");
    tcase_add_loop_test(tests, a_setting_that_the_kernel_does_not_use_changes_nothing, 0, COUNT_OF(kernels));
    tcase_add_loop_test(tests, a_longer_latency_never_shortens_a_lone_compiled_warp, 0, COUNT_OF(kernels));
    tcase_add_loop_test(tests, a_sketch_slows_only_with_the_latencies_that_it_uses, 0, 10);
    return suite;
}
