// Nsight Compute's pages. The gzip files are real exports of three launches on an H100.
#include "base/alloc.h"
#include "base/text.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define RAW source_path("traces/profiles/raw.csv.gz")
#define SOURCE source_path("traces/profiles/source.csv.gz")
#define assert_near(json, path, value)                                                                       \
    ck_assert_double_eq_tol(json_number_at(json, path), value, 1e-4 * (value) + 1e-9)
#define assert_text(json, path, text) ck_assert_pstr_eq(json_string_value(json_at(json, path)), text)

static json_t *report(const char *path)
{
    return warpstep_json("report", path, "--json");
}

START_TEST(the_raw_page_gives_the_files_own_metrics)
{
    json_t *json = report(RAW);
    assert_text(json, "source", "sampled");
    assert_text(json, "kernels.2.name", "matmul_tiled");
    assert_near(json, "kernels.0.issue_efficiency", 0.13988157);
    assert_near(json, "kernels.0.active_warps", 12.018293);
    assert_near(json, "kernels.0.eligible_warps", 0.172123);
    assert_near(json, "kernels.0.occupancy", 0.75990475);
    assert_near(json, "kernels.0.duration_ns", 70688);
    assert_near(json, "kernels.0.cycles", 134631);
    assert_near(json, "kernels.0.sectors_per_request", 4);
    ck_assert(json_is_null(json_at(json, "kernels.0.bank_conflict_ways")));
    ck_assert_double_eq_tol(json_number_at(json, "kernels.0.states.long_scoreboard"), 75.146 / 85.918, 0.02);
    assert_contains(json_string_value(json_at(json, "kernels.0.verdict")), "limited by DRAM bandwidth");
}
END_TEST

START_TEST(the_details_pages_agree_with_the_raw_page)
{
    json_t *raw = report(RAW), *all = report(source_path("tests/data/ncu/details-all.csv.gz"));
    static const char *const paths[] = {"kernels.1.issue_efficiency", "kernels.1.occupancy",
                                        "kernels.1.states.barrier",   "kernels.1.states.selected",
                                        "kernels.2.eligible_warps",   "kernels.2.bank_conflict_ways",
                                        "kernels.2.lane_utilisation"};
    ck_assert_uint_eq(json_array_size(json_at(all, "kernels")), 3);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        ck_assert_double_eq_tol(json_number_at(all, paths[i]), json_number_at(raw, paths[i]), 0.006);
}
END_TEST

START_TEST(what_a_page_lacks_is_unknown)
{
    json_t *json = report(source_path("tests/data/ncu/details.csv.gz"));
    ck_assert(json_is_null(json_at(json, "kernels.0.states")));
    assert_near(json, "kernels.0.advised_states.long_scoreboard", 0.875);
    assert_contains(json_string_value(json_at(json, "advice")), "--print-details all");
    json = report(source_path("tests/data/ncu/basic-set.csv.gz"));
    assert_near(json, "kernels.0.occupancy", 0.7584);
    assert_near(json, "kernels.0.duration_ns", 70560);
    ck_assert(json_is_null(json_at(json, "kernels.0.issue_efficiency")));
    assert_contains(json_string_value(json_at(json, "advice")), "ncu --set full --csv --page raw");
}
END_TEST

START_TEST(the_source_page_leads_to_the_producers)
{
    json_t *json = report(SOURCE);
    ck_assert(json_is_null(json_at(json, "kernels.0.issue_efficiency")));
    assert_near(json, "kernels.0.samples", 8749);
    assert_near(json, "kernels.0.states.long_scoreboard", 7785.0 / 8749);
    assert_text(json, "kernels.0.hotspots.0.instruction", "FFMA R7, R2, UR6, R7");
    assert_text(json, "kernels.0.hotspots.0.producer.instruction", "LDG.E R7, desc[UR4][R4.64]");
    assert_text(json, "kernels.1.hotspots.0.producer.register", "R2");
    assert_text(json, "kernels.1.hotspots.1.producer.instruction", "BAR.SYNC.DEFER_BLOCKING 0x0");
    assert_text(json, "kernels.1.hotspots.2.producer.instruction", "@!P1 LDS R3, [R2]");
}
END_TEST

static const char with_cuda_lines[] =
    "\"File Path\",\"/src/k.cu\"\n\"Function Name\",\"walk\"\n"
    "\"Line No\",\"Source\",\"Address\",\"Source\",\"Warp Stall Sampling (All "
    "Cycles)\",\"stall_long_sb\",\"stall_new\","
    "\"stall_long_sb (Not Issued)\"\n"
    "\"7\",\"p = *p;\",\"-\",\"-\",\"10\",\"0\",\"10\",\"0\"\n"
    "\"\",\"\",\"0x1020\",\"  LDG.E.64 R2, [R2.64]\",\"10\",\"0\",\"10\",\"0\"\n"
    "\"\",\"\",\"0x1030\",\"@P0 BRA 0x1010\",\"0\",\"0\",\"0\",\"0\"\n"
    "\"File Path\",\"/src/k.h\"\n\"Function Name\",\"walk\"\n"
    "\"Line No\",\"Source\",\"Address\",\"Source\",\"Warp Stall Sampling (All Cycles)\",\"stall_long_sb\"\n"
    "\"3\",\"sum += p;\",\"-\",\"-\",\"90\",\"90\"\n"
    "\"\",\"\",\"0x1000\",\"  MOV R3, RZ\",\"0\",\"0\"\n"
    "\"\",\"\",\"0x1010\",\"  IADD3 R4, R4, R3, RZ\",\"90\",\"90\"\n";

START_TEST(cuda_lines_are_not_counted_twice_and_loops_are_followed)
{
    json_t *json = report(write_file("source.csv", with_cuda_lines));
    ck_assert_uint_eq(json_array_size(json_at(json, "kernels")), 1);
    assert_near(json, "kernels.0.samples", 100);
    assert_near(json, "kernels.0.states.long_scoreboard", 0.9);
    assert_near(json, "kernels.0.states.misc", 0.1);
    assert_text(json, "kernels.0.hotspots.0.line", "k.h:3");
    assert_text(json, "kernels.0.hotspots.0.producer.line", "k.cu:7");
    assert_text(json, "kernels.0.hotspots.0.producer.register", "R3");
}
END_TEST

static const char old_raw_page[] =
    "result = 3, \"ok\"\n==PROF== Connected to process 7\n"
    "\"ID\",\"Process ID\",\"Kernel Name\",\"Kernel "
    "Time\",\"gpu__time_duration\",\"smsp__issue_active_per_active_cycle_pct\","
    "\"sm__active_warps_avg_per_active_cycle_pct\",\"smsp__warp_cycles_per_issue_active\","
    "\"smsp__warp_cycles_per_issue_stall_wait\",\"smsp__warp_cycles_per_issue_stall_allocation_stall\"\n"
    "\"\",\"\",\"\",\"\",\"usecond\",\"%\",\"%\",\"cycle/issue\",\"cycle/issue\",\"cycle/issue\"\n"
    "\"0\",\"7\",\"add\",\"2020-Jan-01 "
    "00:00:00\",\"1,250.50\",\"12.50\",\"n/a\",\"10.00\",\"4.00\",\"1.00\"\n";

START_TEST(reads_an_old_raw_page)
{
    json_t *json = report(write_file("old.txt", old_raw_page));
    assert_near(json, "kernels.0.duration_ns", 1250500);
    assert_near(json, "kernels.0.bubble_share", 0.875);
    assert_near(json, "kernels.0.states.wait", 0.4);
    assert_near(json, "kernels.0.states.misc", 0.1);
    ck_assert(json_is_null(json_at(json, "kernels.0.occupancy")));
    ck_assert(!json_at(json, "kernels.0.states.barrier"));
}
END_TEST

#define DETAILS "ID;Kernel Name;Section Name;Metric Name;Metric Unit;Metric Value\n"

static const struct {
    const char *rows, *verdict;
} verdicts[] = {
    {"0;k;;Stall LG "
     "Throttle;;9\n0;k;;l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_ld.ratio;;32\n",
     "not coalesced"},
    {"0;k;;Stall Tex Throttle;;9\n0;k;;sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active;%;86\n",
     "the FP64 pipe is at 86% of its peak. Use float"},
    {"0;k;;Stall Wait;;9\n0;k;;Theoretical Occupancy;%;12\n0;k;;Compute (SM) Throughput;%;91\n",
     "would not help: the busiest SM unit is at 91%"},
    {"0;k;;No Eligible;%;8,5\n", "fewer instructions would"},
    {"0;k;;Stall Long Scoreboard;;9\n0;k;;Waves Per SM;;0,25\n", "launch more blocks"},
    {"0;k;;No Eligible;%;50\n0;k;;Stall Wait;;9\n0;k;;Theoretical Occupancy;%;25\n0;k;;Block Limit "
     "Registers;;2\n"
     "0;k;;Block Limit Warps;;8\n",
     "would help. Occupancy is capped at 25% by registers"},
    {"0;k;;No Eligible;%;15\n0;k;;Stall Wait;;9\n0;k;;Compute (SM) Throughput;%;85\n",
     "limited by waiting for arithmetic"},
    {"0;k;;Stall Wait;;9\n0;k;;DRAM Throughput;%;75\n", "limited by waiting for arithmetic"},
    {"0;k;;Stall Long Scoreboard;;9\n0;k;;Achieved Occupancy;%;95\n", "little room for more warps"},
    {"0;k;;smsp__warp_issue_stalled_mio_throttle_per_warp_active.pct;%;60\n",
     "already wait for the shared-memory queue"},
};

START_TEST(says_whether_more_warps_would_help)
{
    char text[512];
    json_t *json =
        report(write_file("p.csv", text_print(text, sizeof text, DETAILS "%s", verdicts[_i].rows)));
    assert_contains(json_string_value(json_at(json, "kernels.0.verdict")), verdicts[_i].verdict);
}
END_TEST

#define LIKE_H100 "schedulers 4\nmax-warps 64\n"
#define LOOP(body) "repeat 40\n" body "end\n"

// Each run, and what a profiler would add to the metrics of its report.
static const struct {
    const char *run, *rows, *words;
} twins[] = {
    {LIKE_H100 "warps 16\nlatency-global 20\n" LOOP("LDG R1, [R0]\nFADD R2, R1, R1\n"),
     "Theoretical Occupancy;%;25", "would help: a scheduler holds 4"},
    {LIKE_H100 "warps 16\n" LOOP("LDG R1, [R0]\nFADD R2, R1, R1\n"), "Theoretical Occupancy;%;25",
     "but not enough"},
    {LIKE_H100 "warps 64\n" LOOP("LDG R1, [R0]\nFADD R2, R1, R1\n"), "Theoretical Occupancy;%;100",
     "every slot"},
    {LIKE_H100 "warps 12\n" LOOP("FFMA R1, R1, R1, R1\n"), "Theoretical Occupancy;%;18.75",
     "though most cycles issue"},
    {LIKE_H100 "warps 32\n" LOOP("FFMA R1, R1, R1, R1\n"), "Theoretical Occupancy;%;50",
     "fewer instructions"},
    {LIKE_H100 "warps 8\n" LOOP("if warp == 0\nLDG R1, [R0]\nFADD R2, R1, R1\nend\nBAR\n"),
     "Theoretical Occupancy;%;12.5", "wait together"},
    {"# busiest-unit: DRAM bandwidth\n# busiest-unit-cycles: "
     "15\ncycle,duration,slot,state\n0,19,0,long_scoreboard\n19,1,0,selected\n",
     "DRAM Throughput;%;75", "limited by DRAM bandwidth"},
};

// Without the sentences on what only one of the two can know.
static char *shared_verdict(json_t *report)
{
    static const char *const openings[] = {" The instruction that they wait for most", " Occupancy is capped",
                                           "% of the time goes to"};
    char *verdict = text_copy(json_string_value(json_at(report, "verdict")));
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        char *start = strstr(verdict, openings[i]), *next = start ? strstr(start, ". ") : NULL;
        while (next && start > verdict && !text_starts(start - 1, ". "))
            start--;
        if (next)
            memmove(start, next + 1, strlen(next + 1) + 1);
    }
    return verdict;
}

START_TEST(a_run_and_a_profile_with_the_same_metrics_get_the_same_verdict)
{
    json_t *run = report(write_file("run", twins[_i].run)), *share;
    Buffer page = {0};
    buffer_printf(&page,
                  DETAILS "0;k;;%s\n0;k;;device__attribute_compute_capability_major;;9\n"
                          "0;k;;device__attribute_compute_capability_minor;;0\n",
                  twins[_i].rows);
    buffer_printf(&page, "0;k;;No Eligible;%%;%.12f\n0;k;;Achieved Occupancy;%%;%.12f\n",
                  100 * json_number_at(run, "bubble_share"), 100 * json_number_at(run, "occupancy"));
    buffer_printf(&page, "0;k;;Active Warps Per Scheduler;;%.12f\n0;k;;Eligible Warps Per Scheduler;;%.12f\n",
                  json_number_at(run, "active_warps"), json_number_at(run, "eligible_warps"));
    const char *state;
    json_object_foreach(json_at(run, "states"), state, share)
    {
        buffer_printf(&page, "0;k;;smsp__warp_issue_stalled_%s_per_warp_active.ratio;;%.15f\n", state,
                      json_number_value(share));
    }
    char *of_run = shared_verdict(run),
         *of_profile = shared_verdict(json_at(report(write_file("p.csv", page.data)), "kernels.0"));
    assert_contains(of_run, twins[_i].words);
    ck_assert_str_eq(of_run, of_profile);
    free(of_run);
    free(of_profile);
    buffer_free(&page);
}
END_TEST

static const struct {
    const char *text, *cause, *command;
} failures[] = {
    {"==PROF== Connected to process 1\n==ERROR== ERR_NVGPUCTRPERM - The user does not have permission\n",
     "p.csv:2: ncu was not allowed", "sudo ncu --set full --csv"},
    {"==PROF== Connected to process 1\n==WARNING== No kernels were profiled.\n", "profiled no kernel",
     "--target-processes all"},
    {"==PROF== Profiling \"k\": 0%....100%\n==PROF== Report: out.ncu-rep\n", "out.ncu-rep", "ncu --import"},
    {"  Section: Occupancy\n  ----------- ---\n  Metric Name Metric Unit Metric Value\n", "no rows",
     "--page raw"},
    {DETAILS "0;k;;Achieved Occ", "p.csv:2: the file is cut off", "--page raw"},
    {DETAILS, "no rows", "--page raw"},
    {DETAILS "0;k;;dram__bytes.sum;byte;4\n", "none of the metrics", "--set full"},

    {DETAILS "0;k;;Achieved Occupancy;%;high\n", "p.csv:2: Achieved Occupancy", "high"},
    {DETAILS "0;k;;Duration;weeks;2\n", "p.csv:2: Duration", "weeks"},
    {DETAILS "0;k;;Duration\n0;k;;Duration;ns;2\n", "p.csv:2: ", "4 fields"},
    {DETAILS "0;k;;No Eligible;%;50\n0;k;;Duration;ns;\"12", "p.csv:3: an open quote",
     "Delete this last line"},
    {"[1] a@host\n  k (1, 1, 1)x(32, 1, 1)\n  Metric Name   Metric Unit  Metric Value\n  ------- ---\n",
     "no rows", "--page raw"},
    {"------- ---\nFile Name k.cu\n------- ---\nLine No   Source\n1   __global__ void k(float *p) {\n",
     "source page", "--page source"},
    {"\"File Name\",\"k.cu\"\n\"Line No\",\"Source\"\n\"1\",\"puts(\"hi\");\"\n", "no samples", "cuda,sass"},
    {"Launch Settings\n\"Launch Attribute\",\"Value\"\n\"Session Attribute\",\"Value\"\n", "session page",
     "--page raw"},
    {"Process ID,Kernel Name,Metric Name,Average\nk,No Eligible,50,7\n", "p.csv:2: ncu has shifted",
     "--page raw"},
};

START_TEST(a_useless_export_gets_the_cause_and_the_command)
{
    Outcome outcome = run_warpstep("report", write_file("p.csv", failures[_i].text));
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, failures[_i].cause);
    assert_contains(outcome.err, failures[_i].command);
}
END_TEST

START_TEST(a_cut_off_row_is_left_out_with_a_warning)
{
    Outcome outcome =
        run_warpstep("report", write_file("p.csv", DETAILS "0;k;;No Eligible;%;50\n0;k;;Achieved Occ"));
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.err, "p.csv:3: the file is cut off");
}
END_TEST

// ncu leaves the quotes and the carriage return of a line as they are, and repeats an inlined instruction.
static const char with_awkward_lines[] =
    "\"File Path\",\"k.cu\"\n\"Function Name\",\"k\"\n"
    "\"Line No\",\"Source\",\"Address\",\"Source\",\"stall_wait\"\n"
    "\"4\",\"asm(\"mov %0;\" : \"=r\"(x));\r\",\"-\",\"-\",\"7\"\n"
    "\"\",\"\",\"0x7f0000001000\",\"  MOV R0, RZ\",\"7\"\n"
    "\"9\",\"printf(\",\");\",\"-\",\"-\",\"10\"\n"
    "\"\",\"\",\"0x7f0000001000\",\"  MOV R0, RZ\",\"7\"\n"
    "\"\",\"\",\"0x7f0000001010\",\"  BRA `(.L_x_0) 0x7f0000001000\",\"3\"\n";

START_TEST(lines_of_cuda_are_taken_as_ncu_prints_them)
{
    json_t *json = report(write_file("source.csv", with_awkward_lines));
    assert_near(json, "kernels.0.samples", 10);
    assert_text(json, "kernels.0.hotspots.0.line", "k.cu:4");
    assert_text(json, "kernels.0.hotspots.1.line", "k.cu:9");
    assert_text(json, "kernels.0.hotspots.1.instruction", "BRA 0x0000");
}
END_TEST

static const char *const durations[] = {
    DETAILS "0;k;;Duration (gpu__time_duration.sum);us;70.688000\n",
    DETAILS "0;k;;Duration (gpu__new_name.sum);ns;70688\n",
    DETAILS "0;k;;\uFF24uration;ns;70688\n",
    "Kernel Name,Metric Name,Metric \uFF35nit,Metric Value\nk,Duration,ns,70688\n",
    "ID,Process ID,Kernel Name,gpu\uFF3F\uFF3Ftime_duration.sum\n,,,ns\n0,1,k,70688\n",
    "Kernel Name,CC,Metric Name,Metric Unit,Metric Value\nk,8.6,Duration,ns,70.688\n",
};

START_TEST(a_metric_is_found_however_it_is_spelt)
{
    assert_near(report(write_file("p.csv", durations[_i])), "kernels.0.duration_ns", 70688);
}
END_TEST

static void install_ncu(const char *script)
{
    ck_assert_int_eq(chmod(write_file("ncu", script), 0700), 0);
    char *here = realpath(".", NULL), path[2048];
    setenv("PATH", text_print(path, sizeof path, "%s:/usr/bin:/bin", here), 1);
    free(here);
}

START_TEST(a_compressed_report_opens_with_its_lines)
{
    write_file("raw", DETAILS "0;k;;No Eligible;%;50\n");
    write_file("source",
               "Kernel Name;k\nAddress;Source;stall_wait\n0x7f0000001000;NOP;7\n0x7f0000001020;EXIT;1\n");
    write_file("sourcecuda,sass", with_awkward_lines);
    install_ncu("#!/bin/sh\ncase $2 in *.ncu-repz) cat \"${0%/*}/$5$7\" ;; *) exit 1 ;; esac\n");
    json_t *json = report(write_bytes("report", "\x28\xB5\x2F\xFD\0\0", 6));
    assert_near(json, "kernels.0.samples", 8);
    assert_text(json, "kernels.0.hotspots.0.line", "k.cu:4");
}
END_TEST

// A stand-in for ncu prints the real pages.
START_TEST(a_report_goes_through_the_users_ncu)
{
    char script[2048];
    install_ncu(
        text_print(script, sizeof script,
                   "#!/bin/sh\ntest \"$1 $3 $4\" = '--import --csv --page' && test -f \"$2\" || exit 1\n"
                   "exec gzip -dc \"%s/$5.csv.gz\"\n",
                   source_path("traces/profiles")));
    json_t *json = report(write_bytes("no-extension", "NVR\0\1\0\0\0", 8));
    ck_assert_uint_eq(json_array_size(json_at(json, "kernels")), 3);
    assert_near(json, "kernels.1.active_warps", 13.757997);
    assert_text(json, "kernels.1.hotspots.0.instruction", "STS [R5], R2");
}
END_TEST

START_TEST(compares_with_a_profile_or_the_model)
{
    const char *text = run_warpstep("compare", RAW, SOURCE, "--kernel", "reduce_tree").out;
    assert_contains(text, "B: source.csv.gz (source: sampled), reduce_tree");
    assert_contains(text, "sync (barrier)");
    text = run_warpstep("compare", RAW, write_file("k.warp", "FADD R0, R0, R0\nFADD R0, R0, R0\n")).out;
    assert_contains(text, "(source: model)");
    assert_contains(text, "did not run the launch that was profiled");
    assert_contains(text, "--grid 65536");
    assert_contains(strstr(text, "issue efficiency"), "14%            40%     +26.0 pt");
}
END_TEST

START_TEST(the_view_jumps_to_the_producer_and_back)
{
    assert_contains(run_warpstep("render", SOURCE).out, "R7 from LDG.E");
    assert_contains(run_warpstep("render", SOURCE, "--keys", "enter").out, "wait for this instruction");
    assert_contains(run_warpstep("render", SOURCE, "--keys", "right enter esc n").out,
                    "stalled here on a barrier");
}
END_TEST

START_TEST(titles_survive_moved_and_added_columns)
{
    json_t *json = report(write_file("p.csv", "Kernel Name,first\nstall_wait,Note,,,Source,Address\n"
                                              "3,x,,,NOP,0x10\n,x,,,second,Kernel Name\n"
                                              "stall_wait,Note,,,Source,Address\n5,x,,,NOP,0x10\n"));
    assert_text(json, "kernels.1.name", "second");
    assert_near(json, "kernels.1.samples", 5);
    json = report(write_file(
        "p.csv", "Function Name,k(int\u00A0*)\nstall_wait,Source,Address,Source,Line No\n3,NOP,0x10,,\n"));
    assert_text(json, "kernels.0.name", "k(int *)");
    assert_text(json, "kernels.0.hotspots.0.instruction", "NOP");
}
END_TEST

START_TEST(a_metric_under_its_group_stands_in_for_the_plain_one)
{
    json_t *json = report(write_file(
        "p.csv", DETAILS "0;k;;Achieved Occupancy;%;50\n"
                         "0;k;;TPC.TriageAC.sm__warps_active.avg.pct_of_peak_sustained_active;%;9\n"
                         "0;k;;SM_A.TriageAC.smsp__warps_active.avg.per_cycle_active;;7\n"));
    assert_near(json, "kernels.0.occupancy", 0.5);
    assert_near(json, "kernels.0.active_warps", 7);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("ncu");
    TCase *tests = test_case(suite, "ncu");
    tcase_add_test(tests, the_raw_page_gives_the_files_own_metrics);
    tcase_add_test(tests, the_details_pages_agree_with_the_raw_page);
    tcase_add_test(tests, what_a_page_lacks_is_unknown);
    tcase_add_test(tests, the_source_page_leads_to_the_producers);
    tcase_add_test(tests, cuda_lines_are_not_counted_twice_and_loops_are_followed);
    tcase_add_test(tests, reads_an_old_raw_page);
    tcase_add_loop_test(tests, says_whether_more_warps_would_help, 0, COUNT_OF(verdicts));
    tcase_add_loop_test(tests, a_run_and_a_profile_with_the_same_metrics_get_the_same_verdict, 0,
                        COUNT_OF(twins));
    tcase_add_loop_test(tests, a_useless_export_gets_the_cause_and_the_command, 0, COUNT_OF(failures));
    tcase_add_test(tests, a_cut_off_row_is_left_out_with_a_warning);
    tcase_add_test(tests, lines_of_cuda_are_taken_as_ncu_prints_them);
    tcase_add_loop_test(tests, a_metric_is_found_however_it_is_spelt, 0, COUNT_OF(durations));
    tcase_add_test(tests, a_compressed_report_opens_with_its_lines);
    tcase_add_test(tests, a_report_goes_through_the_users_ncu);
    tcase_add_test(tests, compares_with_a_profile_or_the_model);
    tcase_add_test(tests, the_view_jumps_to_the_producer_and_back);
    tcase_add_test(tests, titles_survive_moved_and_added_columns);
    tcase_add_test(tests, a_metric_under_its_group_stands_in_for_the_plain_one);
    return suite;
}
