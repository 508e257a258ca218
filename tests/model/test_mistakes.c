// Races and other mistakes with shared memory, and a kernel's printf.
#include "base/alloc.h"
#include "base/text.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

// The body starts on line 3.
static json_t *report_on(const char *body, const char *launch)
{
    char *text = text_format("__global__ void k(float *out, const float *in) {\n__shared__ float s[64]; int "
                             "t = threadIdx.x;\n%s\n}\nint main() { k<<<%s>>>(a, b); }\n",
                             body, launch);
    json_t *report = warpstep_json("report", write_file("k.cu", text), "--compiler", "builtin", "--json");
    free(text);
    return report;
}

static const char *text_at(json_t *report, const char *path)
{
    const char *text = json_string_value(json_at(report, path));
    ck_assert_msg(text, "no %s in %s", path, json_string_value(json_at(report, "verdict")));
    return text;
}

START_TEST(a_missing_barrier_is_a_race_with_both_lines_and_threads)
{
    json_t *report = report_on("s[t] = in[t];\nout[t] = s[63 - t];", "1, 64");
    ck_assert_uint_eq(json_array_size(json_at(report, "races")), 1);
    const char *race = text_at(report, "races.0");
    assert_contains(race, "on line 3");
    assert_contains(race, "on line 4");
    assert_contains(race, "of s ");
    assert_contains(text_at(report, "verdict"), "The kernel has a mistake: a race on shared memory.");
    ck_assert_uint_eq(json_array_size(json_at(report, "mistakes")), 0);
    assert_contains(
        run_warpstep("render", "k.cu", "--compiler", "builtin", "--keys", ": stops space race enter g n").out,
        "race on shared memory");
}
END_TEST

static const char *const wrong[][3] = {
    {"for (int p = 0; p < 3; p++) {\ns[t] = in[64 * p + t];\n__syncthreads();\nout[64 * p + t] = s[63 - t]; "
     "}",
     "races.0", "on line 6"},
    {"if (t < 4) s[t] = 0;\natomicAdd((int *)s + t % 4, t);\n__syncthreads(); out[t] = s[t % 4];", "races.0",
     "updates"},
    {"s[t] = in[t]; __syncthreads();\nfor (int d = 1; d < 64; d *= 2) { if (t >= d)\ns[t] += s[t - d]; "
     "__syncthreads(); }\nout[t] = s[t];",
     "races.0", "on line 5"},
    {"s[t] = in[t]; __syncthreads();\nout[t] = s[t + 1];", "mistakes.0",
     "thread 63 reads byte 256 of s on line 4, but s has only 256 bytes"},
    {"s[t] = in[t]; __syncthreads();\nout[t] = s[t - 1];", "mistakes.0",
     "thread 0 reads byte -4 of s on line 4"},
    {"if (t < 32) s[t] = in[t];\n__syncthreads();\nout[t] = s[t];", "mistakes.0",
     "on line 5, and no thread has written it"},
};

START_TEST(classic_mistakes_are_named)
{
    assert_contains(text_at(report_on(wrong[_i][0], "1, 64"), wrong[_i][1]), wrong[_i][2]);
}
END_TEST

static const char *const right[] = {
    "s[t] = in[t]; __syncthreads(); out[t] = s[63 - t];",
    "s[t] = in[t]; __syncwarp(); out[t] = s[t ^ 1];",
    ("s[t] = in[t]; __syncthreads(); if (t < 32) for (int d = 32; d; d /= 2) { float v = s[t] + s[t + d]; "
     "__syncwarp(); s[t] = v; __syncwarp(); } if (!t) *out = *s;"),
    "s[0] = 1; __syncthreads(); out[t] = s[0];",
    "if (!t) *s = 0; __syncthreads(); atomicAdd(s, in[t]); __syncthreads(); out[t] = *s;",
    "((char *)s)[t * 33 % 64] = t; __syncthreads(); out[t] = s[t / 4];",
    "s[t] = in[t]; if (t >= 32) return; __syncthreads(); out[t] = s[t + 32];",
};

START_TEST(correct_code_gets_no_warning)
{
    json_t *report = report_on(right[_i], "1, 64");
    ck_assert(json_is_array(json_at(report, "races")));
    ck_assert_msg(!json_at(report, "races.0") && !json_at(report, "mistakes.0"), "%s",
                  text_at(report, "verdict"));
}
END_TEST

START_TEST(what_rests_on_unknown_data_is_not_checked)
{
    ck_assert(json_is_null(json_at(report_on("s[(int)in[t]] = t; out[t] = s[t];", "1, 64"), "races")));
}
END_TEST

START_TEST(a_kernel_with_asynchronous_copies_gets_no_all_clear)
{
    json_t *report = report_on("__pipeline_memcpy_async(&s[t], &in[t], 4); __pipeline_commit(); "
                               "__pipeline_wait_prior(0); out[t] = s[63 - t];",
                               "1, 64");
    ck_assert(json_is_null(json_at(report, "races")));
}
END_TEST

START_TEST(sketches_are_checked_array_by_array)
{
    const char *racy = write_file("a.warp", "warps 2\nSTS a[tid * 4], R1\nLDS R2, a[(63 - tid) * 4]\n");
    assert_contains(text_at(warpstep_json("report", racy, "--json"), "races.0"), "on line 3");
    const char *apart = write_file(
        "b.warp", "warps 2\nSTS b[tid * 4], R1\nBAR\nSTS a[tid * 4], R1\nLDS R2, b[(63 - tid) * 4]\n");
    ck_assert(!json_at(warpstep_json("report", apart, "--json"), "races.0"));
    const char *pattern = write_file("c.warp", "warps 2\nSTS [lane * 8], R1\nLDS R2, [lane * 4]\n");
    ck_assert(json_is_null(json_at(warpstep_json("report", pattern, "--json"), "races")));
}
END_TEST

START_TEST(every_block_s_printf_is_shown_warp_by_warp)
{
    const char *output = text_at(
        warpstep_json("report", source_path("traces/cuda/hello.cu"), "--compiler", "builtin", "--json"),
        "output");
    size_t lines = 0;
    for (const char *at = output; (at = strchr(at, '\n')); at++)
        lines++;
    ck_assert_uint_eq(lines, 1024);
    assert_contains(output, "block 1, thread 510, warp 15\nblock 1, thread 511, warp 15\n");
    assert_contains(output, "block 0, thread 0, warp 0\nblock 0, thread 1, warp 0\n");
}
END_TEST

START_TEST(printf_follows_its_format_and_marks_what_is_unknown)
{
    json_t *report = report_on("printf(\"%5.2f|%-4d|%04x|%c|%s|%lld|%*d|%%|%f|%n\", 1.5f, -7, 255, 'q', "
                               "\"text\", -1LL << 40, 3, t, in[0]);",
                               "1, 1");
    ck_assert_str_eq(text_at(report, "output"), " 1.50|-7  |00ff|q|text|-1099511627776|  0|%|?|%n");
    report_on("printf(\"\\033[2J\");", "1, 1");
    ck_assert(!strchr(run_warpstep("report", "k.cu", "--compiler", "builtin").out, '\033'));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("mistakes");
    TCase *tests = test_case(suite, "all");
    tcase_add_test(tests, a_missing_barrier_is_a_race_with_both_lines_and_threads);
    tcase_add_loop_test(tests, classic_mistakes_are_named, 0, COUNT_OF(wrong));
    tcase_add_loop_test(tests, correct_code_gets_no_warning, 0, COUNT_OF(right));
    tcase_add_test(tests, what_rests_on_unknown_data_is_not_checked);
    tcase_add_test(tests, a_kernel_with_asynchronous_copies_gets_no_all_clear);
    tcase_add_test(tests, sketches_are_checked_array_by_array);
    tcase_add_test(tests, every_block_s_printf_is_shown_warp_by_warp);
    tcase_add_test(tests, printf_follows_its_format_and_marks_what_is_unknown);
    return suite;
}
