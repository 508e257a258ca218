// nsys and nvprof traces, and the view and exports of any schedule.
#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"
#include "support/support.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NSYS source_path("tests/data/streams/nsys.csv")
#define NVPROF source_path("tests/data/streams/nvprof.csv")
#define PIPELINE source_path("traces/streams/pipeline.warp")
#define HEADER "Start (ns),Duration (ns),Strm,Name\n"

static const char *text_at(json_t *json, const char *path)
{
    return json_string_value(json_at(json, path));
}

START_TEST(nsys_figures_are_the_file_s_own)
{
    json_t *json = warpstep_json("report", NSYS, "--json");
    ck_assert_str_eq(text_at(json, "kind"), "streams");
    ck_assert_str_eq(text_at(json, "source"), "measured");
    ck_assert_double_eq(json_number_at(json, "span_ns"), 61000);
    ck_assert_double_eq(json_number_at(json, "operations.1.start_ns"), 1003000);
    ck_assert_double_eq(json_number_at(json, "operations.1.end_ns"), 1006776);
    ck_assert_str_eq(text_at(json, "operations.1.name"), "void demo::first<float, 4>(float *, int)");
    ck_assert_str_eq(text_at(json, "operations.1.stream"), "7");
    ck_assert(json_is_true(json_at(json, "operations.0.pageable")));
    ck_assert_double_eq(json_number_at(json, "operations.0.bytes"), 40000);
    ck_assert(json_is_null(json_at(json, "operations.3.bytes")));
    ck_assert(json_is_null(json_at(json, "operations.3.waited_for")));
    ck_assert_str_eq(text_at(json, "operations.3.device"), "Example GPU (1)");
}
END_TEST

START_TEST(nvprof_units_are_those_of_its_second_row)
{
    json_t *json = warpstep_json("report", NVPROF, "--json");
    ck_assert_double_eq(json_number_at(json, "span_ns"), 123000);
    ck_assert_double_eq(json_number_at(json, "operations.0.bytes"), 65536);
    ck_assert(json_is_null(json_at(json, "operations.0.pageable")));
    ck_assert_str_eq(text_at(json, "operations.1.name"), "fill(int*, int)");
    ck_assert_str_eq(text_at(json, "operations.3.kind"), "memset");
    assert_contains(text_at(json, "operations.3.waited_for"), "(inferred)");
}
END_TEST

START_TEST(overlapping_kernels_of_one_stream_are_both_drawn)
{
    const char *path =
        write_file("t.csv", "Start (us),Duration (us),Strm,Name\n3,3.776,7,first\n5,2,7,second\n");
    const char *screen = run_warpstep("render", path).out;
    assert_contains(screen, "[first ");
    assert_contains(screen, "[second ");
    ck_assert_double_eq(json_number_at(warpstep_json("report", path, "--json"), "span_ns"), 4000);
}
END_TEST

START_TEST(a_spreadsheet_s_copy_reads_the_same)
{
    json_t *clean = warpstep_json(
        "report", write_file("a", "Start (us),Duration (us),Strm,Name\n1200.5,2,7,k\n"), "--json");
    const char *saved = "\xEF\xBB\xBFsep=;\r\nMy run;;;;\r\n;NAME; strm ;duration (us);start "
                        "(us)\r\n;;;;\r\n0;k;7,0;2,0;1.200,5\r\n";
    ck_assert(json_equal(clean, warpstep_json("report", write_file("b", saved), "--json")));
}
END_TEST

START_TEST(a_cut_file_opens_with_a_warning)
{
    Outcome outcome = run_warpstep("report", write_file("t.csv", HEADER "10,5,7,k\n20,"), "--json");
    assert_contains(outcome.err, "t.csv:3");
    ck_assert_uint_eq(json_array_size(json_at(outcome_json(outcome), "operations")), 1);
}
END_TEST

static const char *const UNUSABLE[][3] = {
    {"Processing [a.sqlite] with [x.py]... \nSKIPPED: a.sqlite does not contain GPU trace data.\n",
     "t:2: nsys skipped", "nsys stats --report cuda_gpu_trace --format csv"},
    {HEADER, "holds no rows", "nsys profile"},
    {"Start (ns),Duration (ns),Name,Result,CorrID\n1,2,cudaMalloc,0,1\n", "lacks the column 'Strm'",
     "cuda_gpu_trace"},
    {"Time (%),Total Time (ns),Instances,Name\n100,5,1,k\n", "summary", "cuda_gpu_trace"},

    {"==7== Profiling result:\n   Start  Duration     Grid Size   Name\n1.0ms  2us (1 1 1) k\n",
     "lacks its Stream column", "nvprof --print-gpu-trace --csv"},
    {"==7== Profiling result:\n\"Type\",\"Time(%)\",\"Time\",\"Calls\",\"Name\"\n", "summary",
     "--print-gpu-trace"},
    {"Start,Duration,Stream,Name\n1,2,7,k\n", "t:2: Start and Duration have no units", "nvprof"},
    {HEADER "1,2,7,k\n3.4456E+10,2,7,k\n", "t:3: Start (ns)", "3.4456E+10"},
    {"Start (us);Duration (us);BlkX;Strm;Name\n0.5;2.25;1.024;7;k\n", "t:2: BlkX", "between thousands"},
    {"Start (ns);Duration (ns);Bytes (MB);Strm;Name\n1;3.776;0.25;7;k\n", "t:2: Duration",
     "between thousands"},
    {HEADER "1,2,7,k\n3,4,7,\"k\n5,6,7,k", "t:3: ", "an open quote"},
    {HEADER "1,-2,7,k\n", "t:2: Duration (ns)", "negative"},
    {HEADER "1,2,7,k\nsoon,2,7,k\n", "t:3: Start (ns)", "soon"},
    {HEADER "1,2,7,k\n3,4\n5,6,7,k\n", "t:3: ", "2 fields"},
    {HEADER "10,5,7,k\n20,5,7,\"k<a, ", "t:3: an open quote", "cut off"},
    {" Start(sec)  Duration(nsec)  Strm  Name\n ----------  --------------  ----  ----\n", "holds no rows",
     "nsys profile"},
    {"[\n  {\n    \"Start (ns)\": 13,\n", "saved as JSON", "--format csv"},
    {"Total (MB),Count,Avg (MB),StdDev (MB),Operation\n", "summary", "cuda_gpu_trace"},
    {"\"Start\",\"Duration\",\"Name\",\"Correlation_ID\"\nus,us,,\n", "host's calls", "--print-gpu-trace"},
    {"\"Device\",\"Context\",\"Stream\",\"Kernel\",\"ipc\"\n", "nvprof's metrics", "--print-gpu-trace"},
};

START_TEST(an_unusable_file_gets_advice)
{
    Outcome outcome = run_warpstep("report", write_file("t", UNUSABLE[_i][0]));
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, UNUSABLE[_i][1]);
    assert_contains(outcome.err, UNUSABLE[_i][2]);
}
END_TEST

START_TEST(a_report_goes_through_nsys)
{
    static const char report[] = "NVIDIA Tegra Profiler Report 2025\n\0\1\2";
    write_bytes("my run; x.nsys-rep", report, sizeof report);
    char here[1024];
    setenv("PATH", getcwd(here, sizeof here), 1);
    write_file("nsys", "#!/bin/sh\nfor last; do :; done\n[ \"$1 $3\" = 'stats cuda_gpu_trace' ] && [ -f "
                       "\"$last\" ] || exit 1\n"
                       "echo '" HEADER "10,5,7,k'\n");
    chmod("nsys", 0700);
    ck_assert_double_eq(json_number_at(warpstep_json("report", "my run; x.nsys-rep", "--json"), "span_ns"),
                        5);
    write_file("nsys", "#!/bin/sh\necho \"Processing [x] with [$3]...\"\n[ $3 != gputrace ] || echo '" HEADER
                       "1,3,7,k'\n");
    ck_assert_double_eq(json_number_at(warpstep_json("report", "my run; x.nsys-rep", "--json"), "span_ns"),
                        3);
    write_file("nsys", "#!/bin/sh\necho 'too new a report' >&2\nexit 1\n");
    Outcome outcome = run_warpstep("report", "my run; x.nsys-rep");
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, "too new a report");
    assert_contains(outcome.err, "nsys export");
}
END_TEST

START_TEST(exports_keep_the_figures_and_the_source)
{
    ck_assert_int_eq(run_warpstep("export", PIPELINE, "-o", "out.csv").status, 0);
    json_t *again = warpstep_json("report", "out.csv", "--json");
    ck_assert_str_eq(text_at(again, "source"), "model");
    ck_assert_double_eq(json_number_at(again, "span_ns"), 6e6);
    ck_assert_double_eq(json_number_at(again, "serial_ns"), 12e6);

    ck_assert_int_eq(run_warpstep("export", PIPELINE, "-o", "out.json").status, 0);
    json_t *trace = json_load_file("out.json", 0, NULL), *event;
    size_t i;
    double on_streams_us = 0;
    json_array_foreach(json_object_get(trace, "traceEvents"), i,
                       event) if (text_at(event, "cat") && text_same(text_at(event, "cat"), "stream"))
        on_streams_us += json_number_at(event, "dur");
    ck_assert_double_eq(on_streams_us, 12000);
    json_decref(trace);
}
END_TEST

START_TEST(perfetto_s_truncated_times_do_not_overlap)
{
    write_file("s", "launch a 500ns\nlaunch b 501ns\nlaunch c 1ns\n");
    ck_assert_int_eq(run_warpstep("export", "s", "-o", "out.json").status, 0);
    json_t *trace = json_load_file("out.json", 0, NULL), *events = json_object_get(trace, "traceEvents");
    json_t *last = json_array_get(events, json_array_size(events) - 1);
    ck_assert_str_eq(text_at(last, "name"), "c");
    ck_assert_int_eq((int64_t)(json_number_at(last, "ts") * 1000), 1001);
    json_decref(trace);
}
END_TEST

START_TEST(keys_lead_from_a_wait_to_its_cause)
{
    const char *fenced = source_path("traces/streams/default-stream.warp");
    assert_contains(run_warpstep("render", fenced, "--keys", "n n").out, "last on stream b starts at 2 ms");
    assert_contains(run_warpstep("render", fenced, "--keys", "n n enter").out,
                    "middle on the default stream starts at 1 ms");
    assert_contains(run_warpstep("render", fenced, "--keys", "n n N N").out, "no earlier stop");
    assert_contains(run_warpstep("render", NSYS, "--keys", "G N").out, "The GPU is idle for 53 us");
    assert_contains(run_warpstep("render", PIPELINE, "--keys", "p [ [").out, "baseline 6 ms (now +2 ms)");
    assert_contains(run_warpstep("render", PIPELINE, "--keys", "/ d 2 h enter n").out,
                    "copy d2h on stream s1 starts");
}
END_TEST

START_TEST(a_kernel_with_code_is_timed_and_opens)
{
    write_file("k.warp", "let passes = 1\nrepeat passes\nLDG R1, [R0]\nFADD R0, R1, R1\nend\n");
    const char *program = write_file("s.warp", "stream a\nlaunch k.warp on a block=64 passes=10\n");
    double cycles = json_number_at(
        warpstep_json("report", "k.warp", "--block", "64", "--passes", "10", "--json"), "cycles");
    ck_assert_double_eq(json_number_at(warpstep_json("report", program, "--json"), "span_ns"),
                        cycles); // toy runs at 1 GHz
    const char *inside = run_warpstep("render", program, "--keys", "enter").out;
    assert_contains(inside, "W1");
    assert_contains(inside, "LDG");
    assert_contains(run_warpstep("render", program, "--keys", "enter esc").out, "k.warp on stream a");
}
END_TEST

START_TEST(the_pane_draws_at_any_size)
{
    const char *const sizes[] = {"1x1", "12x5", "30x9", "200x60"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Outcome outcome = run_warpstep("render", PIPELINE, "--size", sizes[i], "--keys",
                                       "p ] + + G down n } { - , . f up up enter");
        ck_assert_msg(outcome.status == 0, "%s: %s", sizes[i], outcome.err);
    }
    assert_contains(run_warpstep("render", write_file("s", "stream a\n"), "--keys", "n . enter +").out,
                    "create a");
}
END_TEST

START_TEST(the_figure_has_a_box_for_each_operation)
{
    ck_assert_int_eq(run_warpstep("render", PIPELINE, "-o", "f.svg").status, 0);
    assert_contains(read_file("f.svg"), ">s3 scale<");
    ck_assert_int_eq(run_warpstep("render", PIPELINE, "--blank", "-o", "f.svg").status, 0);
    assert_contains(read_file("f.svg"), ">stream s3<");
    ck_assert_ptr_null(text_find(read_file("f.svg"), "s3 scale"));
}
END_TEST

START_TEST(other_reports_and_rules_are_passed_over)
{
    static const char *const files[] = {
        HEADER "10,5,7,k\n\nTime (%),Total Time (ns),Avg (ns),Name\n100.0,5,5.0,k\n",
        "+---+---+\n| Start (ns) | Duration (ns) | Strm | Name |\n+---+---+\n| 10 | 5 | 7 | k |\n+---+---+\n",
    };
    Outcome outcome = run_warpstep("report", write_file("t", files[_i]), "--json");
    ck_assert_str_eq(outcome.err, "");
    ck_assert_double_eq(json_number_at(outcome_json(outcome), "span_ns"), 5);
}
END_TEST

START_TEST(what_an_export_has_lost_is_said)
{
    write_file("t", "Start (sec),Duration (sec),Strm,Name\n1.3000,0.0000,7,k\n");
    assert_contains(run_warpstep("report", "t").err, "--timeunit nsec");
    write_file("t", "======== Warning: 9 records have invalid timestamps\n"
                    "Start,Duration,Device,Stream,Unified Memory,Name\nus,us,,,KB,\n1,2,,,,cudaMalloc\n"
                    "4,2,GPU (0),,64.000000,[Unified Memory Memcpy HtoD]\n");
    Outcome outcome = run_warpstep("report", "t", "--json");
    assert_contains(outcome.err, "t:1: nvprof said Warning: 9 records");
    assert_contains(outcome.err, "t:4: this line holds no kernel");
    ck_assert_double_eq(json_number_at(outcome_json(outcome), "operations.0.bytes"), 65536);
}
END_TEST

START_TEST(a_nul_byte_gets_its_line)
{
    static const char text[] = HEADER "10,5,7,k\n20,5,7,a\0b\n";
    assert_contains(run_warpstep("report", write_bytes("t", text, sizeof text - 1)).err, "t:3: a NUL byte");
}
END_TEST

START_TEST(bytes_need_no_other_unit)
{
    write_file("t", "Start(sec),Duration(nsec),Bytes,Strm,Name\n0.25,10,4096,7,[CUDA memcpy HtoD]\n");
    ck_assert_double_eq(json_number_at(warpstep_json("report", "t", "--json"), "operations.0.bytes"), 4096);
}
END_TEST

START_TEST(an_exported_name_stays_text)
{
    write_file("t", "Start (ns),Duration (ns),Reg/Trd,Strm,Name\n1,2,40,7,=1+1\n3,2,8,7,\x1b[2Jk\n");
    ck_assert_int_eq(run_warpstep("export", "t", "-o", "out.csv").status, 0);
    assert_contains(read_file("out.csv"), ",'=1+1,");
    assert_contains(read_file("out.csv"), ",\uFFFD[2Jk,");
    assert_contains(run_warpstep("report", "out.csv").out, " =1+1 on stream 7: 2 ns, 40 registers");
}
END_TEST

START_TEST(memory_of_an_unknown_kind_is_not_taken_for_pinned)
{
    write_file("t", "Start (ns),Duration (ns),SrcMemKd,DstMemKd,Strm,Name\n"
                    "1,2,Unknown,Device,7,[CUDA memcpy HtoD]\n3,2,Pinned,Device,7,[CUDA memcpy HtoD]\n");
    json_t *json = warpstep_json("report", "t", "--json");
    ck_assert(json_is_null(json_at(json, "operations.0.pageable")));
    ck_assert(json_is_false(json_at(json, "operations.1.pageable")));
}
END_TEST

START_TEST(a_long_report_written_in_parts_equals_the_whole_one)
{
    write_file("s", _i ? "repeat 1000\nlaunch k 1ms\nend\n" : "stream idle\n");
    ck_assert(json_equal(warpstep_json("report", "s", "--json"),
                         json_at(warpstep_json("compare", "s", "s", "--json"), "a")));
}
END_TEST

START_TEST(memory_bandwidth_is_a_setting_of_stream_programs)
{
    Outcome outcome = run_warpstep("report", write_file("s", "copy d2d 100MB\n"), "--memory-bandwidth",
                                   "200GB/s", "--json");
    ck_assert_str_eq(outcome.err, "");
    ck_assert_double_eq(json_number_at(outcome_json(outcome), "span_ns"), 1e6);
}
END_TEST

START_TEST(the_model_s_settings_reach_a_kernel_with_code)
{
    write_file("k.warp", "LDG R1, [R0]\nFADD R0, R1, R1\n");
    Outcome outcome =
        run_warpstep("report", write_file("s", "launch k.warp\n"), "--latency-global", "50", "--json");
    ck_assert_str_eq(outcome.err, "");
    ck_assert_double_eq(json_number_at(outcome_json(outcome), "span_ns"), 51);
    assert_contains(run_warpstep("report", write_file("s", "launch k 1ms\n"), "--latency-global", "50").err,
                    "no effect");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("gpu_trace");
    TCase *tests = test_case(suite, "gpu_trace");
    tcase_add_test(tests, nsys_figures_are_the_file_s_own);
    tcase_add_test(tests, nvprof_units_are_those_of_its_second_row);
    tcase_add_test(tests, overlapping_kernels_of_one_stream_are_both_drawn);
    tcase_add_test(tests, a_spreadsheet_s_copy_reads_the_same);
    tcase_add_test(tests, a_cut_file_opens_with_a_warning);
    tcase_add_loop_test(tests, an_unusable_file_gets_advice, 0, COUNT_OF(UNUSABLE));
    tcase_add_test(tests, a_report_goes_through_nsys);
    tcase_add_test(tests, exports_keep_the_figures_and_the_source);
    tcase_add_test(tests, perfetto_s_truncated_times_do_not_overlap);
    tcase_add_test(tests, keys_lead_from_a_wait_to_its_cause);
    tcase_add_test(tests, a_kernel_with_code_is_timed_and_opens);
    tcase_add_test(tests, the_pane_draws_at_any_size);
    tcase_add_test(tests, the_figure_has_a_box_for_each_operation);
    tcase_add_loop_test(tests, other_reports_and_rules_are_passed_over, 0, 2);
    tcase_add_test(tests, what_an_export_has_lost_is_said);
    tcase_add_test(tests, a_nul_byte_gets_its_line);
    tcase_add_test(tests, bytes_need_no_other_unit);
    tcase_add_test(tests, an_exported_name_stays_text);
    tcase_add_test(tests, memory_of_an_unknown_kind_is_not_taken_for_pinned);
    tcase_add_loop_test(tests, a_long_report_written_in_parts_equals_the_whole_one, 0, 2);
    tcase_add_test(tests, memory_bandwidth_is_a_setting_of_stream_programs);
    tcase_add_test(tests, the_model_s_settings_reach_a_kernel_with_code);
    return suite;
}
