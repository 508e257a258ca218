// Sketches as a user runs them.
#include "base/alloc.h"
#include "base/text.h"
#include "support/support.h"

#include <stdlib.h>

#define report_on(text, ...) warpstep_json("report", write_file("k.warp", text), __VA_ARGS__)

static double figure(const char *text, const char *key)
{
    return json_number_at(report_on(text, "--json"), key);
}

static bool assumes(json_t *report, const char *part)
{
    char *text = json_dumps(json_at(report, "assumptions"), 0);
    bool found = text_find(text, part) != NULL;
    free(text);
    return found;
}

START_TEST(every_construct_counts_its_issues)
{
    const char *text = "latency-global 200\nwarps 4\nlet chains = 2\nrepeat 200\n  LDG R1, [R0]\n"
                       "  repeat chains as i\n    FFMA R{10 + i}, R1, R1, R{10 + i}\n  end\n"
                       "  IMUL R3, R10, 0xBEEF latency=6\nend\n"
                       "if tid < 40 || tid >= 104\n  LDS R4, [tid * 128]\nelse\n  MUFU R4, R2\nend\nBAR\n";
    // Two of the four warps take both paths.
    ck_assert_double_eq(figure(text, "instructions"), 4 * (200 * 4 + 2) + 2);
    ck_assert_double_eq(json_number_at(report_on(text, "--chains", "5", "--json"), "instructions"),
                        4 * (200 * 7 + 2) + 2);
}
END_TEST

START_TEST(what_is_pasted_from_slides_reads_the_same)
{
    const char *pasted = "\xEF\xBB\xBF"
                         "WARPS\xC2\xA0= 2\r\nPolicy: \xE2\x80\x9Cround-robin\xE2\x80\x9D // quoted\r\n"
                         "Repeat 1,000 times\r\n\tload r1,\xC2\xA0[r0];\r\n\tfma r2, r1, r1, \xE2\x88\x92"
                         "1.5f\r\nEND\r\n";
    const char *clean =
        "warps 2\npolicy round-robin\nrepeat 1000\nLDG R1, [R0]\nFFMA R2, R1, R1, -1.5\nend\n";
    ck_assert_double_eq(
        figure("latency-global 8 cycles\nLDG R1, [R0]\n__syncthreads();\nSTG [R0], R1\n", "cycles"), 9);
    // An instruction's text is quoted as it was written.
    json_t *reports[] = {report_on(pasted, "--json"), report_on(clean, "--json")};
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        json_object_del(reports[i], "instruction_table");
    ck_assert(json_equal(reports[0], reports[1]));
}
END_TEST

START_TEST(a_listing_s_spelling_is_understood)
{
    const char *text = "LDG.E.64 R2, desc[UR4][R8.64+0x10] ;\nISETP.GE.AND P0, PT, R3, c[0x0][0x210], PT\n"
                       "@!P0 FADD R5, -|R4|.reuse, 1e-3 ;\n@P0 EXIT ;\nNOP\n";
    // R3 is the load's second register, and the predicate follows four cycles later.
    ck_assert_double_eq(figure(text, "cycles"), 200 + 4 + 3);
}
END_TEST

START_TEST(independent_chains_hide_latency)
{
    const char *text =
        "let chains = 1\nrepeat 500\nrepeat chains as i\nlet r = 10 + i\nFADD R{r}, R{r}, R1\nend\nend\n";
    const char *const chains[] = {"1", "2", "3", "4", "6"};
    const double expected[] = {0.25, 0.5, 0.75, 1, 1};
    for (size_t i = 0; i < COUNT_OF(chains); i++)
        ck_assert_double_eq_tol(
            json_number_at(report_on(text, "--chains", chains[i], "--json"), "issue_efficiency"), expected[i],
            0.005);
}
END_TEST

START_TEST(a_let_follows_the_one_it_is_made_from)
{
    const char *text = "let a = 2\nlet b = a * 3\nwarps a\nrepeat b\nNOP\nend\n";
    ck_assert_double_eq(json_number_at(report_on(text, "--a", "4", "--json"), "instructions"), 4 * 12);
    ck_assert_double_eq(json_number_at(report_on(text, "--b", "1", "--json"), "instructions"), 2);
}
END_TEST

START_TEST(lanes_leave_an_uneven_loop_one_by_one)
{
    json_t *json = report_on("repeat lane + 1\nNOP\nend\n", "--json");
    ck_assert_double_eq(json_number_at(json, "instructions"), 32);
    ck_assert_double_eq_tol(json_number_at(json, "lane_utilisation"), 33.0 / 64, 1e-9);
    ck_assert_double_eq(figure("block 48\nNOP\n", "lane_utilisation"), 0.75);
}
END_TEST

START_TEST(addresses_give_banks_and_sectors)
{
    ck_assert_double_eq(figure("LDS R1, [lane * 32 * 4]\n", "bank_conflict_ways"), 32);
    ck_assert_double_eq(figure("LDS R1, [lane * 33 * 4]\n", "bank_conflict_ways"), 1);
    ck_assert_double_eq(figure("LDS R1, [64]\n", "bank_conflict_ways"), 1);
    ck_assert_double_eq(figure("LDG R1, [gid * 4]\n", "sectors_per_request"), 4);
    ck_assert_double_eq(figure("LDG R1, [gid * 4 + 4]\n", "sectors_per_request"), 5);
    ck_assert_double_eq(figure("LDG R1, a[gid * 8]\n", "sectors_per_request"), 8);
    ck_assert_double_eq(figure("LDG R1, [R0 + gid * 32]\n", "sectors_per_request"), 32);
    ck_assert_double_eq(figure("LDG R1, [R0 + 4]\n", "sectors_per_request"), 4);
    ck_assert_double_eq(figure("LDG.E.128 R4, [R0]\n", "sectors_per_request"), 16);
    ck_assert_double_eq(
        figure("block 8x4\nLDG R1, [threadIdx.y * 4096 + threadIdx.x * 4]\n", "sectors_per_request"), 4);
}
END_TEST

START_TEST(too_few_registers_cost_loads_and_stores)
{
    const char *text = "repeat 10\nrepeat 8 as i\nFADD R{i}, R{i}, 1\nend\nend\n";
    ck_assert_double_eq(json_number_at(report_on(text, "--regs", "8", "--json"), "instructions"), 80);
    json_t *spilling = report_on(text, "--regs", "5", "--json");
    ck_assert_double_eq(json_number_at(spilling, "instructions"), 80 + 10 * 3 * 2);
    ck_assert(assumes(spilling, "spill"));
}
END_TEST

START_TEST(only_a_divergent_barrier_is_flagged)
{
    ck_assert(assumes(report_on("warps 2\nif lane < 16\nBAR\nend\n", "--json"), "undefined"));
    ck_assert(assumes(report_on("warps 2\nif warp == 0\nNOP\nelse\nBAR\nend\n", "--json"), "undefined"));
    ck_assert(assumes(report_on("warps 2\nrepeat warp + 1\nBAR\nend\n", "--json"), "undefined"));
    ck_assert(!assumes(report_on("warps 2\nif tid < 64 && block == 0\nBAR\nend\n", "--json"), "undefined"));
    ck_assert(!assumes(report_on("warps 2\nif tid >= 40\nEXIT\nend\nBAR\n", "--json"), "undefined"));
    ck_assert(!assumes(report_on("warps 4\nif warp < 2\nBAR 1, 64\nend\n", "--json"), "undefined"));
}
END_TEST

START_TEST(a_loop_that_issues_nothing_takes_no_time)
{
    ck_assert_double_eq(
        figure("repeat 1e15\nrepeat lane * 1e12\nif 0\nNOP\nend\nend\nend\nNOP\n", "instructions"), 1);
    ck_assert_double_eq(
        figure("cycles 100\nwarps 2\nrepeat forever\nif warp\nNOP\nend\nend\n", "instructions"), 100);
}
END_TEST

static const char *const REFUSALS[][2] = {
    {"warps 2\nLGD R1, [R0]\n", "k.warp:2: 'LGD' is no instruction or setting; did you mean 'LDG'?"},
    {"latency-globl 8\nNOP\n",
     "k.warp:1: 'latency-globl' is no instruction or setting; did you mean 'latency-global'?"},
    {"NOP\nrepeat 4\nNOP\n", "k.warp:2: this 'repeat' has no 'end'"},
    {"repeat -5\nNOP\nend\n", "k.warp:1: a loop cannot run -5 times"},
    {"FMULL R1, R2, R3\n", "did you mean 'FMUL'?"},
    {"for i in 4\nNOP\nend\n", "k.warp:1: there is no 'for'"},
    {"if (tid < 4) {\nNOP\n}\n", "k.warp:1: a block takes no braces"},
    {"R1 = R2 + R3\n", "'add R1, R2, R3'"},
    {"NOP\nend\n", "k.warp:2: this 'end' closes no block"},
    {"repeat 2\nNOP\nelse\nend\n", "k.warp:3: this 'else' follows no 'if'"},
    {"if tdi < 4\nNOP\nend\n", "k.warp:1: unknown name 'tdi'; did you mean 'tid'?"},
    {"FADD R1 R2 R3\n", "k.warp:1: put commas"},
    {"FADD R300, R2, R3\n", "k.warp:1: there is no register R300"},
    {"FADD R1, R2, [R3]\n", "k.warp:1: FADD takes no address"},
    {"FADD 4, R2, R3\n", "k.warp:1: FADD writes its first operand"},
    {"FADD R1, R2, x\n", "k.warp:1: unknown name 'x'"},
    {"warps 0\nNOP\n", "k.warp:1: "},
    {"warps 4\n", "no instructions"},
    {"repeat 2\nwarps 4\nNOP\nend\n", "k.warp:2: 'warps' holds for the whole run"},
    {"repeat lane as i\nMOV R{i}, 1\nend\n", "k.warp:1: 'i' stands between braces"},
    {"repeat 1e9 as i\nMOV R{i % 4}, 1\nend\n", "past the limit of 65536 instructions"},
    {"NOP\nLDG.128 R4, [tid * 4]\n", "k.warp:2: misaligned address: LDG.128 in thread 1"},
    {"LDC R1, [65536]\n", "64 KiB"},
    {"LDS R1, [tid * 4 - 4]\n", "k.warp:1: illegal address"},
    {"if 4 / lane\nNOP\nend\n", "k.warp:1: division by zero"},
    {"BAR 16\n", "k.warp:1: there is no barrier 16"},
    {"BAR 1, 40\n", "multiples of 32"},
    {"NOP\nrepeat forever as i\nif i < 0\nNOP\nend\nend\n", "k.warp:2: this loop goes round and round"},
};

START_TEST(a_fault_names_its_line)
{
    Outcome outcome = run_warpstep("report", write_file("k.warp", REFUSALS[_i][0]));
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, REFUSALS[_i][1]);
}
END_TEST

START_TEST(the_shipped_sketches_run_to_their_end)
{
    const char *const names[] = {"chains", "hiding", "new", "reduction", "textbook", "transpose"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char path[64];
        json_t *json = warpstep_json(
            "report", source_path(text_print(path, sizeof path, "traces/sketches/%s.warp", names[i])),
            "--json");
        ck_assert(json_is_null(json_at(json, "deadlock")));
        ck_assert(!assumes(json, "undefined"));
    }
}
END_TEST

START_TEST(pasted_sass_does_not_make_a_sketch_a_listing)
{
    const char *text =
        "warps 2\nrepeat 3\n/*0010*/ FADD R1, R2, c[0x0][0x160] ;\n@P0 FMUL R3, R1, R1 ;\nend\n";
    ck_assert_double_eq(figure(text, "instructions"), 12);
}
END_TEST

START_TEST(a_latency_may_name_its_unit)
{
    ck_assert_double_eq(figure("LDG R1, [R0] latency=30 cycles\nadd R2, R1, R1\n", "cycles"), 31);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sketch");
    TCase *tests = test_case(suite, "sketch");
    tcase_add_test(tests, every_construct_counts_its_issues);
    tcase_add_test(tests, what_is_pasted_from_slides_reads_the_same);
    tcase_add_test(tests, a_listing_s_spelling_is_understood);
    tcase_add_test(tests, independent_chains_hide_latency);
    tcase_add_test(tests, a_let_follows_the_one_it_is_made_from);
    tcase_add_test(tests, lanes_leave_an_uneven_loop_one_by_one);
    tcase_add_test(tests, addresses_give_banks_and_sectors);
    tcase_add_test(tests, too_few_registers_cost_loads_and_stores);
    tcase_add_test(tests, only_a_divergent_barrier_is_flagged);
    tcase_add_test(tests, a_loop_that_issues_nothing_takes_no_time);
    tcase_add_loop_test(tests, a_fault_names_its_line, 0, COUNT_OF(REFUSALS));
    tcase_add_test(tests, the_shipped_sketches_run_to_their_end);
    tcase_add_test(tests, pasted_sass_does_not_make_a_sketch_a_listing);
    tcase_add_test(tests, a_latency_may_name_its_unit);
    return suite;
}
