#include "../support/support.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/units.h"

#include <math.h>

static const struct {
    const char *text;
    NumberStyle style;
    int64_t value;
} integers[] = {
    {"12", NUMBER_POINT, 12},
    {"12.0", NUMBER_POINT, 12},
    {"12,0", NUMBER_UNSURE, 12},
    {"-0x10", NUMBER_POINT, -16},
    {"1e6", NUMBER_POINT, 1000000},
    {"2.5e3", NUMBER_POINT, 2500},
    {"1,000", NUMBER_POINT, 1000},
    {"1.000", NUMBER_COMMA, 1000},
    {"1.000", NUMBER_POINT, 1},
    {"1.450", NUMBER_UNSURE, 1450},
    {"34,456,256,901", NUMBER_UNSURE, 34456256901},
    {"34\u00a0456\u202f256 901", NUMBER_POINT, 34456256901},
    {"12,34,567", NUMBER_POINT, 1234567},
    {"3.4456256901E+10", NUMBER_POINT, 34456256901},
    {"\u22125", NUMBER_POINT, -5},
    {"-9223372036854775808", NUMBER_POINT, INT64_MIN},
};

START_TEST(integers_read_as_people_write_them)
{
    int64_t value;
    Error error;
    ck_assert_msg(number_integer(integers[_i].text, integers[_i].style, &value, &error), "%s", error.message);
    ck_assert_int_eq(value, integers[_i].value);
}
END_TEST

static const char *const refused[][2] = {
    {"3.4456E+10", "lost precision"},
    {"3E+10", "lost precision"},
    {"1.5", "not a whole number"},
    {"1,000", "ambiguous"},
    {"1,23,4", "not a number"},
    {"12abc", "not a number"},
    {"0x", "not a number"},
    {"", "missing"},
    {"9223372036854775808", "too large"},
    {"1e999", "too large"},
};

START_TEST(doubtful_integers_are_refused_with_their_cause)
{
    int64_t value;
    Error error;
    ck_assert(!number_integer(refused[_i][0], NUMBER_UNSURE, &value, &error));
    assert_contains(error.message, refused[_i][1]);
}
END_TEST

START_TEST(counters_use_all_64_bits)
{
    uint64_t value;
    ck_assert(number_unsigned("18446744073709551615", NUMBER_POINT, &value, NULL));
    ck_assert_uint_eq(value, UINT64_MAX);
    ck_assert(!number_unsigned("18446744073709551616", NUMBER_POINT, &value, NULL));
    ck_assert(!number_unsigned("-1", NUMBER_POINT, &value, NULL));
}
END_TEST

START_TEST(reals_follow_the_style_only_where_they_must)
{
    double value;
    ck_assert(number_real("584,998,877.44", NUMBER_COMMA, &value, NULL));
    ck_assert_double_eq(value, 584998877.44);
    ck_assert(number_real("3,776", NUMBER_COMMA, &value, NULL));
    ck_assert_double_eq(value, 3.776);
    ck_assert(number_real("0,010", NUMBER_UNSURE, &value, NULL));
    ck_assert_double_eq(value, 0.01);
    ck_assert(!number_real("3,776", NUMBER_UNSURE, &value, NULL));
    ck_assert(!number_real("nan", NUMBER_POINT, &value, NULL));
}
END_TEST

START_TEST(units_read_and_write)
{
    int64_t bytes;
    double value;
    ck_assert(units_parse_bytes("48KiB", &bytes, NULL) && bytes == 49152);
    ck_assert(units_parse_bytes("1.5 mb", &bytes, NULL) && bytes == 1500000);
    ck_assert(!units_parse_bytes("-4", &bytes, NULL));
    ck_assert(units_parse_time("2ms", &value, NULL) && value == 2e6);
    ck_assert(!units_parse_time("2", &value, NULL));
    ck_assert(units_parse_bandwidth("50GB/s", &value, NULL) && value == 50e9);
    ck_assert_str_eq(units_count(-1234567).text, "-1,234,567");
    ck_assert_str_eq(units_bytes(49152).text, "48 KiB");
    ck_assert_str_eq(units_time(1250000).text, "1.25 ms");
}
END_TEST

START_TEST(a_share_is_never_rounded_to_all_or_nothing)
{
    ck_assert_str_eq(units_percent(0.75).text, "75%");
    ck_assert_str_eq(units_percent(0.99999).text, ">99.9%");
    ck_assert_str_eq(units_percent(1e-9).text, "<0.1%");
    ck_assert_str_eq(units_percent(NAN).text, "unknown");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("number");
    TCase *tests = test_case(suite, "number");
    tcase_add_loop_test(tests, integers_read_as_people_write_them, 0, COUNT_OF(integers));
    tcase_add_loop_test(tests, doubtful_integers_are_refused_with_their_cause, 0, COUNT_OF(refused));
    tcase_add_test(tests, counters_use_all_64_bits);
    tcase_add_test(tests, reals_follow_the_style_only_where_they_must);
    tcase_add_test(tests, units_read_and_write);
    tcase_add_test(tests, a_share_is_never_rounded_to_all_or_nothing);
    return suite;
}
