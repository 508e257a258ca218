#include "../support/support.h"

#include "base/intern.h"
#include "base/text.h"
#include "base/unicode.h"

START_TEST(control_characters_never_pass)
{
    Buffer out = {0};
    unicode_add_harmless(&out, "a\x1b[2J\r\xc2\x9b\u202e\xff\xe2\x82z\n");
    ck_assert_str_eq(out.data, "a\ufffd[2J \ufffd\ufffd\ufffd\ufffd\ufffdz\n");
    buffer_free(&out);
}
END_TEST

START_TEST(text_is_measured_and_cut_in_columns)
{
    ck_assert_int_eq(unicode_columns("线程e\u0301"), 5);
    ck_assert_uint_eq(unicode_fit("线程束", 5), 6);
    char cut[6];
    text_assign(cut, sizeof cut, "线程");
    ck_assert_str_eq(cut, "线");
    Buffer out = {0};
    unicode_add_wrapped(&out, "one two three\n线程束调度。", 1, 9);
    ck_assert_str_eq(out.data, " one two\n three\n 线程束调\n 度。\n");
    buffer_free(&out);
}
END_TEST

START_TEST(lines_break_where_each_script_allows)
{
    static const char *const cases[][2] = {
        {"a --latency-alu", "a\n--latency-al\nu\n"}, // not after a hyphen while there is a space
        {"一二三四五「六」", "一二三四五\n「六」\n"},
        {"一二三四五六。", "一二三四五\n六。\n"},
        {"가나다 라마바사", "가나다\n라마바사\n"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Buffer out = {0};
        unicode_add_wrapped(&out, cases[i][0], 0, 12);
        ck_assert_str_eq(out.data, cases[i][1]);
        buffer_free(&out);
    }
}
END_TEST

START_TEST(every_bidi_control_and_surrogate_is_replaced)
{
    static const uint32_t controls[] = {0x61C,  0x200E, 0x200F, 0x202A, 0x202E,
                                        0x2066, 0x2069, 0x7F,   0x85,   0xFFFF};
    for (size_t i = 0; i < sizeof controls / sizeof *controls; i++)
        ck_assert_uint_eq(unicode_harmless(controls[i]), UNICODE_REPLACEMENT);
    char encoded[5];
    unicode_encode(0xD800, encoded);
    ck_assert_str_eq(encoded, "\ufffd");
    const char *text = "\xed\xa0\x80";
    ck_assert_uint_eq(unicode_next(&text), UNICODE_REPLACEMENT);
    text = "";
    ck_assert_uint_eq(unicode_next(&text), 0);
}
END_TEST

START_TEST(typography_is_undone)
{
    char text[] = "\u00a0args \u2018ptr\u2019 16\u00d716 \u20131\u200b ";
    text_straighten(text);
    ck_assert_str_eq(text_trim(text), "args 'ptr' 16x16 -1");
}
END_TEST

START_TEST(only_near_names_are_suggested)
{
    Suggestion near = {.typed = "wraps"}, far = {.typed = "banana"};
    suggestion_offer(&near, "regs");
    suggestion_offer(&near, "warps");
    suggestion_offer(&far, "warps");
    ck_assert_str_eq(near.best, "warps");
    ck_assert_ptr_null(far.best);
}
END_TEST

START_TEST(interned_text_keeps_its_id_and_place)
{
    Interner *interner = interner_new();
    const char *first = interner_text(interner, interner_add_text(interner, "0"));
    for (int pass = 0; pass < 2; pass++) {
        for (unsigned i = 0; i < 3000; i++) {
            char text[16];
            ck_assert_uint_eq(interner_add_text(interner, text_print(text, sizeof text, "%u", i)), i + 1);
        }
    }
    ck_assert_ptr_eq(interner_text(interner, 1), first);
    ck_assert_uint_eq(interner_add_text(interner, ""), 0);
    interner_free(interner);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("text");
    TCase *tests = test_case(suite, "text");
    tcase_add_test(tests, control_characters_never_pass);
    tcase_add_test(tests, text_is_measured_and_cut_in_columns);
    tcase_add_test(tests, lines_break_where_each_script_allows);
    tcase_add_test(tests, every_bidi_control_and_surrogate_is_replaced);
    tcase_add_test(tests, typography_is_undone);
    tcase_add_test(tests, only_near_names_are_suggested);
    tcase_add_test(tests, interned_text_keeps_its_id_and_place);
    return suite;
}
