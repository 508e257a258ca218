// Seeded random programs, and the maths library, against the host's own compiler.
#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"
#include "support/dice.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FUNCTIONS = 24, VARIABLES = 8 };

typedef struct {
    uint64_t seed;
    Buffer text;
    int loops, functions; // that are open; that may be called
} Writer;

static const char *const TYPES[VARIABLES] = {"unsigned",      "int",   "unsigned long", "long",
                                             "unsigned char", "short", "int",           "unsigned"};

static int roll(Writer *writer, int sides)
{
    return dice_roll(&writer->seed, sides);
}

#define PICK(writer, ...)                                                                                    \
    ((const char *const[]){                                                                                  \
        __VA_ARGS__}[roll(writer, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))])

// In a pattern, E is a value, V a variable, N a number, T a type, S a statement I the innermost counter and L
// a new one. Sums and products are unsigned, so that nothing is undefined.
static void write_pattern(Writer *writer, const char *pattern, int depth);

static void write_value(Writer *writer, int depth)
{
    if (depth <= 0)
        write_pattern(writer, PICK(writer, "V", "V", "V", "N", "I", "t", "p.x", "p.y", "a[2]", "(int)f"), 0);
    else
        write_pattern(
            writer,
            PICK(writer, "(0u + (int)E + (int)E)", "(0ul + E - E)", "(1u * (unsigned)E * (unsigned)E)",
                 "(1ul * E * E)", "((unsigned)E + N)", "(E & E)", "(E | E)", "(E ^ E)", "(~E)", "(!E)",
                 "((unsigned)E << (E & 31))", "((unsigned long)E << (E & 63))", "((int)E >> (E & 31))",
                 "((long)E >> (E & 63))", "(E >> 3)", "(E / (E & 255 | 1))", "(E % (E & 0xfffff | 2))",
                 "(E / N)", "(E % N)", "((unsigned long)E / (E | 1))", "((int)E / -7)", "(E < E)", "(E >= E)",
                 "(E == E)", "(E != N)", "(E && E)", "(E || E)", "(E ? E : E)", "(T)E", "(T)E", "a[E & 7]",
                 "table[E & 3]", "((E & 255) * (E & 63) - (E & 1023))", "min(E & 0xffff, E & 255)", "F", "V"),
            depth - 1);
}

static void write_statement(Writer *writer, int depth)
{
    const char *simple = PICK(writer, "V = E;", "V = E;", "V ^= E;", "v0 += E;", "v4++;", "a[E & 7] = E;",
                              "a[3] = E;", "p.x = E;", "{ Pair q = p; p.y = q.x; p.x = q.y ^ E; }",
                              "f = (float)(E & 1023) * 0.25f + (E & 7);",
                              "{ unsigned *w = E & 1 ? &v0 : &v7; *w += E; }", "if (E % 11 == 3) return E;");
    if (writer->loops && roll(writer, 8) == 0)
        simple = PICK(writer, "if (E & 1) break;", "if (E & 2) continue;");
    const char *nested =
        PICK(writer, "if (E) { S S }", "if (E < E) { S } else { S S }", "for (int L = 0; I < 3; I++) { S S }",
             "for (int L = 0, n = E & 31; I < n; I++) { S }", "for (int L = E & 63; I > 0; I /= 2) { S S }",
             "for (int L = E & 15; I >= -3; I -= 2) { S }", "for (unsigned L = 1; I < 40; I *= 3) { S }",
             "{ int L = E & 3; do { S } while (I-- > 0); }",
             "switch (E & 3) { case 0: S case 1: S break; default: S }");
    int loops = writer->loops;
    write_pattern(writer, depth > 0 && roll(writer, 5) < 2 ? nested : simple, depth);
    writer->loops = loops;
    buffer_add_char(&writer->text, '\n');
}

static void write_pattern(Writer *writer, const char *pattern, int depth)
{
    Buffer *text = &writer->text;
    bool is_statement = strchr(pattern, ';') || strchr(pattern, '{');
    for (const char *at = pattern; *at; at++) {
        bool stands_alone =
            !text_is_name_character(at[1]) && (at == pattern || !text_is_name_character(at[-1]));
        char mark = stands_alone ? *at : ' ';
        writer->loops += *at == ';' && strchr(pattern, 'L') && at == strchr(pattern, ';');
        if (mark == 'E')
            write_value(writer, is_statement ? roll(writer, 3) : depth - roll(writer, 2));
        else if (mark == 'S')
            write_statement(writer, depth - 1);
        else if (mark == 'V')
            buffer_printf(text, "v%d", roll(writer, VARIABLES));
        else if (mark == 'N')
            buffer_add(text, PICK(writer, "1", "2", "3", "7", "8", "10", "255", "641", "4096", "0x7fffffff",
                                  "0x80000001u", "1000003ul"));
        else if (mark == 'T')
            buffer_add(text, TYPES[roll(writer, VARIABLES)]);
        else if (mark == 'I' || mark == 'L')
            buffer_printf(text, "i%d", writer->loops + (mark == 'L'));
        else if (mark == 'F' && writer->functions)
            write_pattern(writer, "g0(E, E)", depth);
        else if (mark == 'F')
            buffer_add(text, "5");
        else
            buffer_add_char(text, *at);
    }
}

static void write_function(Writer *writer, int index)
{
    buffer_printf(&writer->text,
                  "__device__ unsigned long g%d(unsigned t, unsigned u) {\nint i0 = 1; float f = 2; Pair p = "
                  "{(int)t, 5}; unsigned a[8] = {t, 1, u};\n",
                  index);
    for (int i = 0; i < VARIABLES; i++)
        buffer_printf(&writer->text, "%s v%d = (%s)(t * %uul + u);\n", TYPES[i], i, TYPES[i],
                      1U + (unsigned)roll(writer, 1 << 30));
    for (int i = 0; i < (index ? 6 : 2); i++)
        write_statement(writer, index ? 3 : 1);
    buffer_add(&writer->text, "return v0 ^ v1 * 3ul ^ v2 ^ v3 * 5ul ^ v4 ^ v5 * 7ul ^ v6 ^ v7 * 11ul ^ p.x ^ "
                              "p.y * 13ul ^ a[1] ^ a[3] ^ (int)f;\n}\n");
    writer->functions = 1;
}

// Runs `show(t)` for 32 threads on the host, and returns what it prints.
static const char *run_on_host(const char *source)
{
    char *whole = text_format(
        "#include <algorithm>\n#include <math.h>\n#include <stdio.h>\n#define __device__\n#define "
        "__constant__\n"
        "template <class A, class B> auto min(A a, B b) { return a < b ? a + 0 * b : b + 0 * a; }\n%s"
        "int main() { for (unsigned t = 0; t < 32; t++) show(t, 12345); }\n",
        source);
    Outcome built = run_command(
        (const char *const[]){"c++", "-w", "-std=c++17", "-o", "host", write_file("host.cpp", whole), NULL},
        NULL);
    ck_assert_msg(built.status == 0, "%s", built.err);
    free(whole);
    return run_command((const char *const[]){"./host", NULL}, NULL).out;
}

static const char *run_on_model(const char *source)
{
    char *whole = text_format(
        "%s__global__ void k(unsigned u) { show(threadIdx.x, u); }\nint main() { k<<<1, 32>>>(12345); }\n",
        source);
    json_t *report = warpstep_json("report", write_file("k.cu", whole), "--compiler", "builtin", "--json");
    free(whole);
    return json_string_value(json_at(report, "output"));
}

START_TEST(random_programs_print_what_the_host_prints)
{
    Writer writer = {.seed = (uint64_t)_i};
    buffer_add(&writer.text,
               "struct Pair { int x; unsigned char y; };\n__constant__ int table[4] = {3, -1, 400, 7};\n");
    for (int i = 0; i < FUNCTIONS; i++)
        write_function(&writer, i);
    buffer_add(&writer.text, "__device__ void show(unsigned t, unsigned u) {\n");
    for (int i = 0; i < FUNCTIONS; i++)
        buffer_printf(&writer.text, "printf(\"<%d %%u %%lx>\\n\", t, g%d(t, u));\n", i, i);
    buffer_add(&writer.text, "}\n");
    const char *expected = run_on_host(writer.text.data), *printed = run_on_model(writer.text.data);
    ck_assert_uint_gt(strlen(expected), FUNCTIONS * 32);
    for (const char *line = expected; *line; line = strchr(line, '\n') + 1) {
        char *wanted = text_copy_n(line, strcspn(line, "\n"));
        ck_assert_msg(strstr(printed, wanted), "seed %d lacks %s", _i, wanted);
        free(wanted);
    }
    buffer_free(&writer.text);
}
END_TEST

START_TEST(maths_functions_are_near_the_host_s)
{
    static const char *const calls[] = {
        "sqrt(y)",  "exp(x)",      "exp2(x)",     "expm1(x / 9)", "log(y)",          "log2(y)",
        "log10(y)", "log1p(y)",    "pow(y, x)",   "cbrt(x)",      "sin(x * 9)",      "cos(x * 9)",
        "tan(x)",   "asin(x / 9)", "acos(x / 9)", "atan(x)",      "atan2(x, y - 9)", "sinh(x)",
        "cosh(x)",  "tanh(x)",     "asinh(x)",    "hypot(x, y)",  "fmod(x, y)",      "floor(x)",
        "ceil(x)",  "round(x)",    "fmin(x, y)",  "x / y",        "erff(x / 3)"};
    const char *type = _i ? "double" : "float";
    Buffer text = {0};
    buffer_printf(&text,
                  "__device__ void show(unsigned t, unsigned u) {\n%s x = ((int)t - 16) * 0.4375f + u / "
                  "131072.0f, y = t * t * 0.0625f + 0.03125f;\nprintf(\"",
                  type);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        buffer_add(&text, "%.17g ");
    buffer_add(&text, "\"");
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        buffer_printf(&text, ", %s", calls[i]);
    buffer_add(&text, ");\n}\n");
    char *expected = (char *)run_on_host(text.data), *printed = (char *)run_on_model(text.data);
    for (size_t i = 0; i < 32 * COUNT_OF(calls); i++) {
        const char *call = calls[i % COUNT_OF(calls)];
        double wanted = strtod(expected, &expected), got = strtod(printed, &printed);
        ck_assert_msg(fabs(got - wanted) <= (_i && !text_starts(call, "erff") ? 1e-13 : 2e-6) * fabs(wanted),
                      "%s of a %s in thread %zu is %.17g, not %.17g", call, type, i / COUNT_OF(calls), got,
                      wanted);
    }
    buffer_free(&text);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cuda_random");
    TCase *tests = test_case(suite, "host");
    const char *seeds = getenv("WARPSTEP_SEEDS");
    tcase_add_loop_test(tests, random_programs_print_what_the_host_prints, 0,
                        seeds ? (int)strtol(seeds, NULL, 10) : 6);
    tcase_add_loop_test(tests, maths_functions_are_near_the_host_s, 0, 2);
    return suite;
}
