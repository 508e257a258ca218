// What the built-in compiler takes and refuses, and the launch that it finds.
#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#define REPORT(...) run_warpstep("report", "k.cu", "--compiler", "builtin", __VA_ARGS__)

// What stands before the kernel, the body of one whose `n` is 5, and what thread 3 of 32 prints.
static const char *const programs[][3] = {
    {"#define SQUARE(x) ((x) * (x))\n#define JOIN(a, b) a##b\n#if SQUARE(2) == 4 && !defined(NONE)\n#define "
     "V 7\n#else\n#error no\n#endif",
     "int JOIN(a, 1) = V; SHOW(SQUARE(n + t) + a1);", "71 "},
    {"#include <vector>\n#include \"own.h\"\nstd::vector<int> host_only{1, 2};\nclass Timer { public: "
     "virtual ~Timer() {} };",
     "SHOW(from_header(n));", "10 "},
    {"struct V { float x, y; __device__ float dot(V o) const { return x * o.x + y * o.y; } };\n__device__ V "
     "operator+(V a, V b) { return {a.x + b.x, a.y + b.y}; }",
     "V v{1, (float)n}; SHOW((v + v).dot(v));", "52 "},
    {"template <typename T, int N> __device__ T sum(const T (&a)[N]) { T s{}; for (int i = 0; i < N; i++) s "
     "+= a[i]; return s; }",
     "int a[] = {n, t, 4}; SHOW(sum(a));", "12 "},
    {"constexpr int power(int n) { return n ? 2 * power(n - 1) : 1; }\nenum Kind { A, B = 4, C };\nnamespace "
     "m { const int w = power(3); }",
     "__shared__ int s[m::w * 4]; s[t] = t * C; __syncthreads(); SHOW(s[t + 1 & 31] + sizeof s);", "148 "},
    {"", "float4 v = make_float4(1, 2, t, n); auto &z = v.z; z *= 2; int2 w = {1, 2}; SHOW(v.z + v.w + w.y);",
     "13 "},
    {"__constant__ int weights[3] = {2, 3, 4};\n__device__ int total = 100;",
     "atomicAdd(&total, weights[t % 3]); __syncthreads(); SHOW(total);", "195 "},
    {"",
     "int v = t; for (int d = 16; d; d >>= 1) v += __shfl_xor_sync(~0u, v, d); int votes = "
     "__popc(__ballot_sync(~0u, t < n)), next = __shfl_down_sync(~0u, t, 2); SHOW(v); SHOW(votes); "
     "SHOW(next);",
     "496 5 5 "},
    {"",
     "extern __shared__ float s[]; float *upper = s + 32; upper[t] = t; s[t] = 1; __syncthreads(); "
     "SHOW(upper[31 - t] + s[0]);",
     "29 "},
    {"",
     "int a[8]; for (int i = 0; i < 8; i++) a[i] = i * n; int i = 0; again: if (a[i] < 4 * t) { i++; goto "
     "again; } SHOW(i);",
     "3 "},
    {"typedef union { float f; unsigned u; } Bits;\nusing byte = unsigned char;",
     "Bits b; b.f = n; SHOW(b.u >> 23); SHOW(static_cast<byte>(n * 60));", "129 44 "},
    {"",
     "int count = __syncthreads_count(t < n); SHOW(count); SHOW(__clz(n)); SHOW(__ffs(t * 8)); SHOW(max(-t, "
     "-n));",
     "5 29 4 -3 "},
    {"struct Rows { int width; __device__ Rows(int w) : width(w) {} __device__ int operator()(int y, int x) "
     "const { return y * width + x; } };",
     "Rows at(n); int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}; int (*row)[3] = grid + 1; SHOW(at(2, t) + "
     "(*row)[n - 3]);",
     "19 "},
};

START_TEST(textbook_cuda_computes_what_it_says)
{
    write_file("own.h", "#pragma once\n__device__ inline int from_header(int x) { return 2 * x; }\n");
    char *text = text_format("%s\n#define SHOW(x) if (t == 3) printf(\"%%d \", (int)(x))\n__global__ void "
                             "k(int n) { int t = threadIdx.x; %s }\nint main() { k<<<1, 32, 256>>>(5); }\n",
                             programs[_i][0], programs[_i][1]);
    write_file("k.cu", text);
    ck_assert_pstr_eq(json_string_value(json_at(outcome_json(REPORT("--json")), "output")), programs[_i][2]);
    free(text);
}
END_TEST

START_TEST(an_asynchronous_copy_lands_and_is_waited_for)
{
    write_file("k.cu",
               "__global__ void k(int *in) { __shared__ int s[32]; int t = threadIdx.x; in[t] = 10 + t;\n"
               "__pipeline_memcpy_async(&s[t], &in[t], 4); __pipeline_commit(); __pipeline_wait_prior(0);\n"
               "__syncwarp(); if (t == 3) printf(\"%d\", s[4]); }\n");
    json_t *report = outcome_json(REPORT("--gpu", "h100", "--args", "ptr:zeros", "--latency-l1", "9000",
                                         "--latency-l2", "9000", "--latency-global", "9000", "--json"));
    ck_assert_pstr_eq(json_string_value(json_at(report, "output")), "14");
    ck_assert_double_gt(json_number_at(report, "states.long_scoreboard") * json_number_at(report, "cycles"),
                        8500);
}
END_TEST

START_TEST(arithmetic_under_a_short_branch_counts_only_its_lanes)
{
    write_file("k.cu", "__global__ void k(float *x) { int t = threadIdx.x; if (t < 5) x[t] += x[t + 32]; x[t "
                       "+ 64] = 0; }\n");
    ck_assert_double_eq(json_number_at(outcome_json(REPORT("--json")), "flops"), 5);
}
END_TEST

static const char *const refused[][2] = {
    {"asm(\"trap;\");", "k.cu:2: the built-in compiler does not take inline PTX; nvcc would"},
    {"auto f = [](int x) { return x; };", "k.cu:2: the built-in compiler does not take lambdas; nvcc would"},
    {"half h = 0;", "half precision"},
    {"int count = 0; out[0] = coutn;", "k.cu:2: 'coutn' is not declared; did you mean 'count'?"},
    {"out[0] = 1", "k.cu:2:"},
    {"__shared__ float s[20000]; s[*out] = 1;", "the limit is 49152"},
    {"/* open", "k.cu:2: this comment is never closed"},
};

START_TEST(anything_else_gets_its_file_line_and_cause)
{
    char *text = text_format("__global__ void k(int *out) {\n%s\n}\n", refused[_i][0]);
    write_file("k.cu", text);
    Outcome outcome = REPORT("--json");
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, refused[_i][1]);
    free(text);
}
END_TEST

START_TEST(endless_and_deep_sources_meet_a_limit)
{
    Buffer text = {0};
    buffer_add(&text, "#define M0 1 +\n");
    for (int i = 1; i < 40; i++)
        buffer_printf(&text, "#define M%d M%d M%d\n", i, i - 1, i - 1);
    buffer_add(&text, _i == 0 ? "#include \"k.cu\"\n__global__ void k(int *out) { *out = "
                              : "__global__ void k(int *out) { *out = ");
    buffer_repeat(&text, _i == 1 ? "(" : "M39 ", 1000);
    buffer_add(&text, "1");
    buffer_repeat(&text, ")", _i == 1 ? 1000 : 0);
    buffer_add(&text, "; }\n");
    write_file("k.cu", text.data);
    assert_contains(REPORT("--json").err, "limit");
    buffer_free(&text);
}
END_TEST

static const char LAUNCHES[] =
    "template <int B> __global__ void scale(float *x, float by, int n) {\n"
    "int i = blockIdx.x * B + threadIdx.x; if (i < n) x[i] *= by; }\n"
    "int main(int argc, char **argv) { const int n = 1000; float *x; cudaMalloc(&x, n * 4);\n"
    "dim3 block(128), grid((n + block.x - 1) / block.x);\n"
    "scale<128><<<grid, block>>>(x, 0.5f, n);\n"
    "int m = atoi(argv[1]);\n"
    "scale<128><<<m / 128, 128>>>(x, 2, m); }\n";

START_TEST(the_launch_comes_from_main)
{
    write_file("k.cu", LAUNCHES);
    json_t *report = outcome_json(REPORT("--json"));
    ck_assert_double_eq(json_number_at(report, "idle_sms"), 132 - 8);
    ck_assert_str_eq(json_string_value(json_at(report, "compiler")), "builtin");
    ck_assert_str_eq(json_string_value(json_at(report, "confidence")), "medium");
    assert_contains(REPORT("--gpu", "h100").out, "line 5, with by=0.5 n=1000");
    ck_assert_double_lt(json_number_at(outcome_json(REPORT("--json", "--args", "n=32")), "dram_bytes"),
                        json_number_at(report, "dram_bytes"));
}
END_TEST

START_TEST(a_further_launch_is_a_choice_and_asks_for_what_is_no_constant)
{
    write_file("k.cu", LAUNCHES);
    const char *verdict =
        json_string_value(json_at(outcome_json(REPORT("--json", "--kernel", "1")), "verdict"));
    assert_contains(verdict, "The grid of line 7 is no constant");
    assert_contains(verdict, "Add 'n=N' to --args");
}
END_TEST

START_TEST(without_nvidia_s_tools_the_builtin_compiler_steps_in)
{
    ck_assert_int_eq(run_warpstep("new", "k.cu").status, 0);
    setenv("PATH", "/nowhere", 1);
    setenv("CUDA_HOME", "/nowhere", 1);
    json_t *report = warpstep_json("report", "k.cu", "--json");
    ck_assert_str_eq(json_string_value(json_at(report, "compiler")), "builtin");
    ck_assert(json_is_array(json_at(report, "races")) && !json_at(report, "races.0"));
    assert_contains(run_warpstep("report", "k.cu", "--compiler", "nvcc").err, "nvcc is needed");
    write_file("k.cu", "__global__ void k() { asm(\"trap;\"); }\n");
    assert_contains(run_warpstep("report", "k.cu").err, "micromamba");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cuda_language");
    TCase *tests = test_case(suite, "all");
    tcase_add_loop_test(tests, textbook_cuda_computes_what_it_says, 0, COUNT_OF(programs));
    tcase_add_loop_test(tests, anything_else_gets_its_file_line_and_cause, 0, COUNT_OF(refused));
    tcase_add_loop_test(tests, endless_and_deep_sources_meet_a_limit, 0, 3);
    tcase_add_test(tests, the_launch_comes_from_main);
    tcase_add_test(tests, a_further_launch_is_a_choice_and_asks_for_what_is_no_constant);
    tcase_add_test(tests, without_nvidia_s_tools_the_builtin_compiler_steps_in);
    tcase_add_test(tests, an_asynchronous_copy_lands_and_is_waited_for);
    tcase_add_test(tests, arithmetic_under_a_short_branch_counts_only_its_lanes);
    return suite;
}
