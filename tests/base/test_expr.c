#include "base/alloc.h"
#include "base/text.h"
#include "program/script/expr.h"
#include "program/script/script.h"
#include "support/dice.h"
#include "support/support.h"

#include <string.h>

static bool resolve(void *context, const char *name, ExprName *meaning, Error *error)
{
    (void)context;
    (void)error;
    meaning->is_variable = text_same(name, "lane") || text_same(name, "i");
    meaning->slot = text_same(name, "i");
    meaning->constant = 3;
    meaning->definition = text_same(name, "twice") ? "lane + lane" : NULL;
    return meaning->is_variable || meaning->definition || text_same(name, "three");
}

// clang-format off
#define AS_C(expression) \
    {#expression, (expression)}
// clang-format on
static const struct {
    const char *text;
    int64_t value;
} VALUES[] = {
    AS_C(1 + 2 * 3),
    AS_C(-7 / 2),
    AS_C(-7 % 3),
    AS_C(1 << 4 >> 2),
    AS_C(~5 & 0xff),
    AS_C(10 - 3 - 2),
    AS_C(0   ? 1
         : 0 ? 2
             : 3),
    AS_C(!0 + !7),
    AS_C(6 ^ 3),
    AS_C(0xBEEFU),
    {"1 || 1 / 0", 1},
    {"0 && 1 / 0", 0},
    {"1 < 2 == 1", 1},
    {"2 | 1 & 0", 2},
    {"ceil(200 / 16)", 13},
    {"log2(256)", 8},
    {"max(1, 9, 4)", 9},
    {"not 1 == 2 and 1", 1},
    {"THREE * 2", 6},
    {"12.0", 12},
    {"1 << 64", 0},
    {"(1 << 63) / -1", INT64_MIN},
};

START_TEST(values_are_those_of_c)
{
    int64_t value;
    Error error = {0};
    ck_assert_msg(expr_evaluate_integer(VALUES[_i].text, resolve, NULL, &value, &error), "%s", error.message);
    ck_assert_int_eq(value, VALUES[_i].value);
}
END_TEST

static const char *const REFUSALS[][2] = {
    {"1 +", "at the end"},
    {"(1", "')'"},
    {"1 2", "an operator"},
    {"lane = 1", "'=='"},
    {"1 / 0", "divides by zero"},
    {"1.5", "whole number"},
    {"four", "unknown name 'four'"},
    {"mim(1, 2)", "'min'"},
    {"lane", "every thread"},
    {"12abc", "not a number"},
    {"99999999999999999999", "too large"},
};

START_TEST(faults_are_named)
{
    int64_t value;
    Error error = {0};
    ck_assert(!expr_evaluate_integer(REFUSALS[_i][0], resolve, NULL, &value, &error));
    assert_contains(error.message, REFUSALS[_i][1]);
}
END_TEST

START_TEST(depth_and_size_are_limited)
{
    const char *const parts[] = {"(", "-", "1+", "1?1:", "not "};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        Buffer text = {0};
        Error error = {0};
        buffer_repeat(&text, parts[i], 100000);
        ck_assert_ptr_null(expr_compile(text.data, NULL, NULL, &error));
        assert_contains(error.message, "more than");
        buffer_free(&text);
    }
}
END_TEST

static void write_random(uint64_t *dice, int depth, Buffer *out)
{
    static const char *const leaves[] = {"lane", "i", "twice", "0", "1", "7", "-1"};
    static const char *const operators[] = {"+", "-", "*",  "/",  "%",  "<<",   ">>",
                                            "&", "<", "==", "&&", "||", "? 5 :"};
    if (depth == 0) {
        buffer_add(out, leaves[dice_roll(dice, COUNT_OF(leaves))]);
        return;
    }
    buffer_add(out, dice_roll(dice, 8) ? "(" : "abs(");
    write_random(dice, dice_roll(dice, depth), out);
    buffer_printf(out, " %s ", operators[dice_roll(dice, COUNT_OF(operators))]);
    write_random(dice, dice_roll(dice, depth), out);
    buffer_add(out, ")");
}

START_TEST(all_lanes_at_once_equal_each_alone)
{
    uint64_t dice = 1;
    int64_t varying[1][EXPR_LANES], slots[2] = {0, 4}, values[EXPR_LANES];
    for (int lane = 0; lane < EXPR_LANES; lane++)
        varying[0][lane] = lane;
    for (int round = 0; round < 1000; round++) {
        Buffer text = {0};
        write_random(&dice, 5, &text);
        Expr *expr = expr_compile(text.data, resolve, NULL, NULL);
        uint32_t mask = (uint32_t)dice_roll(&dice, INT32_MAX) | 1U << 31;
        bool defined = expr_evaluate_lanes(expr, &(ExprLanes){slots, varying, 1}, mask, values), each = true;
        for (int64_t lane = 0, value; lane < EXPR_LANES; lane++) {
            each &= !(mask >> lane & 1) || expr_evaluate(expr, (int64_t[]){lane, 4}, &value);
            if (defined && mask >> lane & 1 && value != values[lane])
                ck_abort_msg("%s differs in lane %d", text.data, (int)lane);
        }
        ck_assert_msg(defined == each, "%s", text.data);
        expr_free(expr);
        buffer_free(&text);
    }
}
END_TEST

START_TEST(braces_divide_exactly_only_before_a_unit)
{
    Buffer text = {0};
    ck_assert(script_expand("{three / 2}ms s{three / 2} {three}x{three} {three / 4} MB", resolve, NULL, &text,
                            NULL));
    ck_assert_str_eq(text.data, "1.5ms s1 3x3 0.75 MB");
    buffer_free(&text);
}
END_TEST

START_TEST(words_keep_what_is_quoted)
{
    char text[] = "launch 'my kernel'  args = \"ptr i32:4\" it's";
    ScriptWords words;
    ck_assert(script_split(text, &words, NULL));
    ck_assert_int_eq(words.count, 4);
    ck_assert_str_eq(words.items[1], "my kernel");
    ck_assert_str_eq(words.items[2], "args=ptr i32:4");
    ck_assert_str_eq(words.items[3], "it's");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("expr");
    TCase *tests = test_case(suite, "expr");
    tcase_add_loop_test(tests, values_are_those_of_c, 0, COUNT_OF(VALUES));
    tcase_add_loop_test(tests, faults_are_named, 0, COUNT_OF(REFUSALS));
    tcase_add_test(tests, depth_and_size_are_limited);
    tcase_add_test(tests, all_lanes_at_once_equal_each_alone);
    tcase_add_test(tests, braces_divide_exactly_only_before_a_unit);
    tcase_add_test(tests, words_keep_what_is_quoted);
    return suite;
}
