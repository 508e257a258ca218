// Files as other tools really write them.
#include "base/alloc.h"
#include "base/text.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#ifdef HAVE_SQLITE
#include <sqlite3.h>
#endif

static const char *data(const char *name)
{
    char path[200];
    return source_path(text_print(path, sizeof path, "tests/data/%s", name));
}

static const char *text_at(json_t *json, const char *path)
{
    const char *text = json_string_value(json_at(json, path));
    ck_assert_msg(text, "no text at %s", path);
    return text;
}

static const struct {
    const char *command, *file, *flag, *key;
    double value;
} figures[] = {
    {"occupancy", "files/linked.log", "--block=256", "regs", 174},
    {"occupancy", "files/linked.log", "--block=256", "smem", 20000},
    {"occupancy", "files/linked-sm_90.log", "--block=256", "smem", 20000},
    {"occupancy", "files/res-usage.txt", "--block=256", "regs", 8},
    {"report", "files/ldsm-x2.warp", NULL, "bank_conflict_ways", 2},
    {"report", "files/ldsm-x1.warp", NULL, "bank_conflict_ways", 1},
    {"report", "files/kepler-banks.warp", NULL, "bank_conflict_ways", 1},
    {"report", "files/ncu-ldsm.csv", NULL, "kernels.0.bank_conflict_ways", 3.5},
    {"report", "files/demangled.sass", "--kernel=scale", "instructions", 9},
    {"report", "files/explorer.sass", "--gpu=a100", "instructions", 9},
    {"report", "files/triton.sass", "--gpu=a100", "instructions", 9},
    {"report", "files/debugger.sass", "--gpu=a100", "instructions", 9},
    {"report", "files/assembler.cuasm", "--gpu=a100", "instructions", 3},
    {"report", "files/ncu-source-only.csv", "--gpu=a100", "instructions", 9},

    {"report", "files/nvprof-table.txt", NULL, "span_ns", 50000},
    {"report", "files/nvprof-metrics.txt", NULL, "kernels.0.occupancy", 0.75},
    {"report", "files/ncu-text.txt", NULL, "kernels.0.duration_ns", 8000},
    {"report", "files/ncu-text.txt", NULL, "kernels.0.regs", 16},
#ifdef HAVE_SQLITE
    {"report", "files/run.nvvp", NULL, "span_ns", 30000},
#endif
#ifdef HAVE_YAJL
    {"report", "files/torch-trace.json", NULL, "span_ns", 50000},
#endif
#ifdef HAVE_LZMA
    {"report", "files/gather.traceg.xz", NULL, "sectors_per_request", 3},
#endif
};

START_TEST(a_file_gives_its_figure)
{
    json_t *report = warpstep_json(figures[_i].command, data(figures[_i].file), "--json", figures[_i].flag);
    ck_assert_double_eq_tol(json_number_at(report, figures[_i].key), figures[_i].value, 1e-6);
}
END_TEST

START_TEST(slow_fp64_is_a_shared_unit_behind_a_queue)
{
    ck_assert_double_gt(
        json_number_at(warpstep_json("report", data("files/fp64-t4.warp"), "--json"), "states.tex_throttle"),
        0.5);
    ck_assert_double_gt(json_number_at(warpstep_json("report", data("files/fp64-chain-t4.warp"), "--json"),
                                       "states.short_scoreboard"),
                        0.5);
}
END_TEST

static const char *const refusals[][3] = {
    {"files/nvprof-summary.txt", "nvprof's summary", "--print-gpu-trace"},
    {"files/nsys-kern-sum.csv", "is a summary", "cuda_gpu_trace"},
    {"files/nsys-stats.txt", "is a summary", "cuda_gpu_trace"},
    {"files/maxwell.sass", "is for sm_52", "nvcc -arch"},
};

START_TEST(a_refusal_says_what_the_file_is)
{
    Outcome outcome = run_warpstep("report", data(refusals[_i][0]));
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, refusals[_i][1]);
    assert_contains(outcome.err, refusals[_i][2]);
}
END_TEST

// Each pair is one report of an H100, printed both ways by Nsight Compute.
static const char *const twins[][2] = {
    {"ncu/printed-basic.txt.gz", "ncu/printed-basic.csv.gz"},
    {"ncu/printed-full.txt.gz", "ncu/printed-full.csv.gz"},
    {"ncu/printed-raw.txt.gz", "ncu/printed-raw.csv.gz"},
};

START_TEST(printed_pages_give_the_figures_of_their_csv)
{
    json_t *printed = json_at(warpstep_json("report", data(twins[_i][0]), "--json"), "kernels");
    json_t *exported = json_at(warpstep_json("report", data(twins[_i][1]), "--json"), "kernels");
    ck_assert_uint_gt(json_array_size(exported), 1);
    ck_assert_uint_eq(json_array_size(printed), json_array_size(exported));
    static const char *const keys[] = {"0.duration_ns", "0.occupancy",   "0.regs",
                                       "0.cycles",      "1.duration_ns", "1.occupancy"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        ck_assert_double_eq_tol(json_number_at(printed, keys[i]) / json_number_at(exported, keys[i]), 1,
                                1e-3);
}
END_TEST

START_TEST(a_printed_source_page_is_samples_or_a_listing)
{
    json_t *sampled = warpstep_json("report", data("ncu/printed-source.txt.gz"), "--json");
    ck_assert_double_gt(json_number_at(sampled, "kernels.0.states.long_scoreboard"), 0.5);
    json_t *printed = warpstep_json("report", data("ncu/printed-code.txt.gz"), "--kernel=saxpy", "--json");
    json_t *exported = warpstep_json("report", data("ncu/printed-code.csv.gz"), "--kernel=saxpy", "--json");
    ck_assert_double_gt(json_number_at(printed, "instructions"), 10);
    ck_assert_double_eq(json_number_at(printed, "cycles"), json_number_at(exported, "cycles"));
}
END_TEST

START_TEST(triton_s_listing_loops_by_its_labels)
{
    double counts[2];
    for (int i = 0; i < 2; i++)
        counts[i] =
            json_number_at(warpstep_json("report", data("kernels/triton.sass"), "--gpu=h100", "--block=128",
                                         "--args", i ? "ptr i32:64 ptr ptr" : "ptr i32:1 ptr ptr", "--json"),
                           "instructions");
    ck_assert_double_gt(counts[1], 4 * counts[0]);
}
END_TEST

START_TEST(a_sketch_may_name_the_parameter_bank)
{
    ck_assert_double_eq(
        json_number_at(
            warpstep_json("report", write_file("s", "LDG R2\nMOV R1, c[0x0][0x28]\nFADD R3, R2\n"), "--json"),
            "cycles"),
        201);
}
END_TEST

START_TEST(a_pageable_copy_may_be_overtaken)
{
    assert_contains(run_warpstep("report", data("files/pageable-race.warp")).out, "staged");
}
END_TEST

START_TEST(an_event_behind_a_graph_waits_for_all_of_it)
{
    assert_contains(text_at(warpstep_json("report", data("files/graph-recording.csv"), "--json"),
                            "operations.3.waited_for"),
                    "third");
}
END_TEST

START_TEST(an_urgent_kernel_takes_the_room_of_the_next_wave)
{
    json_t *report = warpstep_json(
        "report",
        write_file("s", "stream slow\nstream fast priority=-1\nlaunch bulk 8ms on slow share=800%\n"
                        "host 1500us\nlaunch urgent 2ms on fast\n"),
        "--json");
    ck_assert_double_eq(json_number_at(report, "operations.1.start_ns"), 2e6);
    ck_assert_double_eq(json_number_at(report, "span_ns"), 10e6);
    ck_assert_double_eq(json_number_at(report, "overlap_ns"), 0);
}
END_TEST

START_TEST(two_contexts_keep_their_streams_apart)
{
    json_t *report = warpstep_json(
        "report", write_file("t", "Start (ns),Duration (ns),Ctx,Strm,Name\n0,10,1,7,a\n5,10,2,7,b\n"),
        "--json");
    ck_assert_str_ne(text_at(report, "operations.0.stream"), text_at(report, "operations.1.stream"));
}
END_TEST

START_TEST(the_samples_open_from_any_folder)
{
    ck_assert_str_eq(text_at(warpstep_json("report", "traces/h100/smooth.csv", "--json"), "source"),
                     "measured");
    ck_assert_str_eq(text_at(warpstep_json("report", "traces/h100/pipeline-overlap", "--json"), "kind"),
                     "streams");
    assert_contains(run_warpstep("report", "traces/none.csv").err, "traces/none.csv");
}
END_TEST

START_TEST(chrome_json_opens_or_names_its_library)
{
    Outcome outcome = run_warpstep("report", data("streams/pytorch.json.gz"), "--json");
#ifdef HAVE_YAJL
    json_t *operations = json_at(outcome_json(outcome), "operations"), *operation;
    size_t index, products = 0;
    json_array_foreach(operations, index, operation)
    {
        if (!strstr(text_at(operation, "name"), "gemm"))
            continue;
        products++;
        ck_assert_str_eq(text_at(operation, "operator"), "aten::mm");
        ck_assert_str_eq(text_at(operation, "annotation"), "forward");
    }
    ck_assert_uint_eq(products, 2);

    static const char *const exported[][2] = {{"traces/sketches/hiding.warp", "cycles"},
                                              {"traces/streams/pipeline.warp", "overlap_ns"}};
    for (size_t i = 0; i < COUNT_OF(exported); i++) {
        ck_assert_int_eq(run_warpstep("export", exported[i][0], "-o", "out.json").status, 0);
        json_t *again = warpstep_json("report", "out.json", "--json");
        ck_assert_str_eq(text_at(again, "source"), "model");
        ck_assert_double_eq(
            json_number_at(again, exported[i][1]),
            json_number_at(warpstep_json("report", exported[i][0], "--json"), exported[i][1]));
    }
#else
    assert_contains(outcome.err, "yajl");
#endif
}
END_TEST

#ifdef HAVE_SQLITE
// Process 1, thread 5. A kernel on stream 14 waits for an event behind a copy on stream 13.
static const char nsys_tables[] =
    "CREATE TABLE StringIds(id, value);"
    "INSERT INTO StringIds VALUES (1, 'scale(float *)'), (2, 'cudaMemcpyAsync_v3020'), (3, "
    "'cudaEventRecord_v3020'),"
    "(4, 'cudaStreamWaitEvent_v3020'), (5, 'cudaLaunchKernel_v7000');"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, deviceId, contextId, streamId, correlationId, "
    "globalPid, bytes, copyKind, srcKind, dstKind);"
    "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (5000, 900000, 0, 1, 13, 1, 16777216, 4096, 1, 1, 2);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, contextId, streamId, correlationId, "
    "globalPid, demangledName, gridX, gridY, gridZ, blockX, blockY, blockZ);"
    "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (950000, 1005000, 0, 1, 14, 4, 16777216, 1, 8, 1, 1, 256, "
    "1, 1);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId);"
    "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1000, 2000, 16777221, 1, 2), (3000, 4000, 16777221, 2, "
    "3), (5000, 6000, 16777221, 3, 4), (7000, 8000, 16777221, 4, 5);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT(deviceId, contextId, streamId, correlationId, globalPid, "
    "eventId, eventSyncId);"
    "INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES (0, 1, 13, 2, 16777216, 9, 1);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION(start, end, deviceId, contextId, streamId, "
    "correlationId, globalPid, syncType, eventId, eventSyncId);"
    "INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (5100, 5900, 0, 1, 14, 3, 16777216, 2, 9, 1);"
    "CREATE TABLE NVTX_EVENTS(start, end, text, textId, globalTid);"
    "INSERT INTO NVTX_EVENTS VALUES (6500, 9000, 'forward', NULL, 16777221);";
#endif

START_TEST(nsys_s_database_gives_waits_and_ranges)
{
#ifdef HAVE_SQLITE
    sqlite3 *database;
    ck_assert_int_eq(sqlite3_open("run.sqlite", &database), SQLITE_OK);
    ck_assert_int_eq(sqlite3_exec(database, nsys_tables, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
    json_t *report = warpstep_json("report", "run.sqlite", "--json");
    ck_assert_double_eq(json_number_at(report, "span_ns"), 1e6);
    json_t *kernel =
        json_at(report, *text_at(report, "operations.0.kind") == 'k' ? "operations.0" : "operations.1");
    ck_assert_str_eq(text_at(kernel, "annotation"), "forward");
    assert_contains(text_at(kernel, "waited_for"), "event");
#else
    assert_contains(run_warpstep("report", data("files/run.nvvp")).err, "libsqlite3");
#endif
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("other tools");
    TCase *tests = test_case(suite, "files");
    tcase_add_loop_test(tests, a_file_gives_its_figure, 0, COUNT_OF(figures));
    tcase_add_test(tests, slow_fp64_is_a_shared_unit_behind_a_queue);
    tcase_add_loop_test(tests, a_refusal_says_what_the_file_is, 0, COUNT_OF(refusals));
    tcase_add_loop_test(tests, printed_pages_give_the_figures_of_their_csv, 0, COUNT_OF(twins));
    tcase_add_test(tests, a_printed_source_page_is_samples_or_a_listing);
    tcase_add_test(tests, triton_s_listing_loops_by_its_labels);
    tcase_add_test(tests, a_sketch_may_name_the_parameter_bank);
    tcase_add_test(tests, a_pageable_copy_may_be_overtaken);
    tcase_add_test(tests, an_event_behind_a_graph_waits_for_all_of_it);
    tcase_add_test(tests, an_urgent_kernel_takes_the_room_of_the_next_wave);
    tcase_add_test(tests, two_contexts_keep_their_streams_apart);
    tcase_add_test(tests, the_samples_open_from_any_folder);
    tcase_add_test(tests, chrome_json_opens_or_names_its_library);
    tcase_add_test(tests, nsys_s_database_gives_waits_and_ranges);
    return suite;
}
