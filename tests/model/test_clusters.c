// Blocks that talk to one another, on the kernels of tests/data/kernels/clusters.cu.
#include "../support/support.h"

#include "analysis/why.h"
#include "base/text.h"
#include "formats/document.h"
#include "workspace/run.h"

#include <string.h>

#define LISTING source_path("tests/data/kernels/clusters.sass.gz")
// Blocks have one thread, and each takes a whole SM.
#define launch(kernel, grid, cluster, args, ...)                                                             \
    run_warpstep("report", LISTING, "--json", "--kernel", kernel, "--grid", grid, "--cluster", cluster,      \
                 "--block", "1", "--dynamic-smem", "200000", "--args", args, __VA_ARGS__)
#define report_on(sm, ...) outcome_json(launch(__VA_ARGS__, "--sm", sm))
#define report(...) report_on("0", __VA_ARGS__)
#define cycles(...) json_number_at(report(__VA_ARGS__), "gpu_cycles")

static int passes_of(json_t *report)
{
    json_t *table = json_at(report, "instruction_table");
    double passes = 0;
    for (size_t i = 0; i < json_array_size(table); i++)
        if (strstr(json_string_value(json_at(json_array_get(table, i), "text")), "MUFU.SIN"))
            passes += json_number_at(json_array_get(table, i), "instructions");
    return (int)passes;
}

static const char *text_at(json_t *report, const char *path)
{
    const char *text = json_string_value(json_at(report, path));
    return text ? text : "";
}

// An H100 takes 301 cycles a round: remote_round_trip in tests/accuracy/recorded/mechanisms.cu.
START_TEST(an_arrival_at_another_block_takes_its_way_there)
{
    ck_assert_double_eq_tol(
        (cycles("ping_pong", "2", "2", "i32:200") - cycles("ping_pong", "2", "2", "i32:100")) / 100, 301, 25);
}
END_TEST

START_TEST(a_wait_names_the_block_that_ends_it)
{
    static Settings settings;
    const char *const given[] = {"kernel", "ping_pong", "grid", "2",    "cluster",
                                 "2",      "block",     "1",    "args", "i32:50"};
    for (size_t i = 0; i < sizeof given / sizeof *given; i += 2)
        ck_assert(settings_set(&settings, given[i], given[i + 1], NULL));
    Error error = {0};
    Document *document = document_open(&posix_host, LISTING, NULL, &error);
    ck_assert_msg(document, "%s", error.message);
    Run *run = run_new(document, &settings, NULL, &error);
    ck_assert_msg(run && run_finish(run, NULL, &error), "%s", error.message);
    Span span = timeline_span(run->timeline, (SlotId){0, 0}, 8000);
    while (span.end - span.start < 100)
        span = timeline_span(run->timeline, (SlotId){0, 0}, span.end);
    Buffer lead = {0}, rest = {0};
    why_say(&(WhyQuestion){.timeline = run->timeline, .cycle = span.end - 1}, &lead, &rest);
    assert_contains(rest.data, "that block 1 of its cluster issued");
    buffer_free(&lead);
    buffer_free(&rest);
    run_release(run);
    document_release(document);
}
END_TEST

START_TEST(the_clusters_barrier_waits_for_the_last_arrival_and_not_for_the_last_wait)
{
    double quick = cycles("last_is_late", "4", "4", "ptr i32:0 i32:0");
    json_t *late = report("last_is_late", "4", "4", "ptr i32:1000 i32:0");
    double slow = json_number_at(late, "gpu_cycles");
    ck_assert_int_eq(passes_of(late), 0);
    ck_assert_double_gt(slow, quick + 20000);
    ck_assert_double_gt(json_number_at(late, "states.barrier"), 0.8);
    ck_assert_double_lt(cycles("last_is_late", "4", "4", "ptr i32:1000 i32:900"), 1.05 * slow);
}
END_TEST

START_TEST(a_block_reads_what_its_neighbour_stored)
{
    ck_assert_int_eq(passes_of(report_on("0", "asks_its_neighbour", "3", "3", "ptr")), 110);
    ck_assert_int_eq(passes_of(report_on("1", "asks_its_neighbour", "3", "3", "ptr")), 210);
    ck_assert_int_eq(passes_of(report_on("2", "asks_its_neighbour", "3", "3", "ptr")), 10);
    ck_assert_int_eq(passes_of(report_on("1", "asks_its_neighbour", "2x132", "1x2", "ptr")), 2 * 10);
}
END_TEST

START_TEST(a_multicast_reaches_the_blocks_of_its_mask_and_is_read_once)
{
    json_t *all = report("last_sends_to_all", "4", "4", "ptr i32:15");
    ck_assert_str_eq(text_at(all, "deadlock"), "");
    ck_assert_double_eq(json_number_at(all, "dram_bytes"), 4096);
    assert_contains(text_at(report("last_sends_to_all", "4", "4", "ptr i32:14"), "deadlock"),
                    "lacks 4,096 bytes");
    assert_contains(text_at(report("last_sends_to_all", "4", "4", "ptr i32:11"), "deadlock"),
                    "the cluster's barrier, which has 96 of its 128");
}
END_TEST

START_TEST(clusters_draw_their_tiles_in_turn)
{
    const char *args = "ptr:zeros ptr i32:200 i32:50 i32:0"; // three each, and two over
    ck_assert_int_eq(passes_of(report_on("2", "draws_tiles", "132", "2", args)), 4 * 50);
    json_t *third = report_on("4", "draws_tiles", "132", "2", args);
    ck_assert_int_eq(passes_of(third), 3 * 50);
    ck_assert_double_eq_tol(json_number_at(third, "gpu_cycles") / cycles("draws_tiles", "132", "2", args), 1,
                            0.05);
    ck_assert_str_eq(text_at(third, "confidence"), "medium");
    ck_assert_str_eq(text_at(report("draws_tiles", "132", "2", "ptr ptr i32:200 i32:50 i32:0"), "confidence"),
                     "low");
}
END_TEST

START_TEST(tiles_of_unequal_length_last_as_the_slowest_and_say_so)
{
    json_t *uneven = report("draws_tiles", "132", "2", "ptr:zeros ptr i32:198 i32:50 i32:500");
    ck_assert_int_eq(passes_of(uneven), 3 * 50);
    ck_assert_double_eq_tol(json_number_at(uneven, "gpu_cycles") /
                                cycles("draws_tiles", "132", "2", "ptr:zeros ptr i32:198 i32:1050 i32:0"),
                            1, 0.05);
    ck_assert_str_eq(text_at(uneven, "confidence"), "low");
}
END_TEST

START_TEST(only_the_last_block_sums_up)
{
    ck_assert_int_eq(passes_of(report("last_block_sums_up", "4x132", "1", "ptr:zeros ptr")), 4 + 100);
}
END_TEST

START_TEST(a_wait_for_another_sms_flag_ends_and_is_doubted)
{
    json_t *waits = report("waits_for_the_block_before", "132", "1", "ptr:zeros ptr");
    ck_assert_int_eq(passes_of(waits), 5);
    ck_assert_str_eq(text_at(waits, "confidence"), "low");
}
END_TEST

START_TEST(bulk_loads_that_blocks_share_in_no_order_come_from_dram_once)
{
    ck_assert_double_eq_tol(
        json_number_at(report("loads_shuffled_parts", "132", "1", "ptr i32:11"), "dram_bytes") / (1 << 20),
        11, 1.5);
}
END_TEST

// The `args` for a map with those first sixteen words, and then a number.
static const char *map_and(const uint32_t words[16], int number)
{
    static char args[400];
    size_t length = strlen(text_print(args, sizeof args, "bytes:"));
    for (size_t i = 0; i < 32; i++, length += 8)
        text_print(args + length, sizeof args - length, "%08x", i < 16 ? __builtin_bswap32(words[i]) : 0);
    text_print(args + length, sizeof args - length, "%08x", __builtin_bswap32((uint32_t)number));
    return args;
}

START_TEST(an_im2col_copy_takes_its_channels_of_its_pixels)
{
    // Halves in 8 images of 16 x 16 pixels and 128 channels; a copy takes 64 channels of 40 pixels.
    const uint32_t map[16] = {0, 0x7f00, 0x331, 16, 256, 4096, 0, 0, 127, 15, 15, 7, 0, 63 << 24, 0, 39};
    json_t *whole = report("loads_pixels", "1", "1", map_and(map, 40 * 128));
    ck_assert_str_eq(text_at(whole, "deadlock"), "");
    ck_assert_double_eq(json_number_at(whole, "dram_bytes"), 40 * 128);
    assert_contains(text_at(report("loads_pixels", "1", "1", map_and(map, 41 * 128)), "deadlock"),
                    "lacks 128 bytes");
}
END_TEST

START_TEST(a_tensor_that_fits_in_l2_comes_from_dram_once)
{
    // Bytes in 67,584 rows of 256: 16.5 MiB.
    const uint32_t map[16] = {0, 0x7f00, 0x10, 16, 0, 0, 0, 0, 255, 67583, 0, 0, 0, 255U << 24, 63, 0};
    ck_assert_double_eq_tol(
        json_number_at(report("loads_every_tile", "132", "1", map_and(map, 1056)), "dram_bytes") / (1 << 20),
        16.5, 2);
}
END_TEST

START_TEST(clusters_fill_only_the_sms_that_their_size_suits)
{
    ck_assert_double_eq(json_number_at(report("last_is_late", "264", "2", "ptr i32:1 i32:1"), "idle_sms"), 0);
    ck_assert_double_eq(json_number_at(report("last_is_late", "264", "4", "ptr i32:1 i32:1"), "idle_sms"),
                        12);
    ck_assert_double_eq(json_number_at(report("last_is_late", "264", "6", "ptr i32:1 i32:1"), "idle_sms"),
                        30);
    assert_contains(launch("last_is_late", "64x8", "4x8", "ptr i32:1 i32:1", "--sms", "132").err,
                    "it goes from 1 to 16");
    assert_contains(launch("last_is_late", "64", "4", "ptr i32:1 i32:1", "--sms", "2").err,
                    "needs an SM for each block");
    assert_contains(launch("last_is_late", "64", "3", "ptr i32:1 i32:1", "--sms", "132").err,
                    "no whole number of clusters");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("clusters");
    TCase *tests = test_case(suite, "clusters");
    tcase_add_test(tests, an_arrival_at_another_block_takes_its_way_there);
    tcase_add_test(tests, a_wait_names_the_block_that_ends_it);
    tcase_add_test(tests, the_clusters_barrier_waits_for_the_last_arrival_and_not_for_the_last_wait);
    tcase_add_test(tests, a_block_reads_what_its_neighbour_stored);
    tcase_add_test(tests, a_multicast_reaches_the_blocks_of_its_mask_and_is_read_once);
    tcase_add_test(tests, clusters_draw_their_tiles_in_turn);
    tcase_add_test(tests, tiles_of_unequal_length_last_as_the_slowest_and_say_so);
    tcase_add_test(tests, only_the_last_block_sums_up);
    tcase_add_test(tests, a_wait_for_another_sms_flag_ends_and_is_doubted);
    tcase_add_test(tests, bulk_loads_that_blocks_share_in_no_order_come_from_dram_once);
    tcase_add_test(tests, an_im2col_copy_takes_its_channels_of_its_pixels);
    tcase_add_test(tests, a_tensor_that_fits_in_l2_comes_from_dram_once);
    tcase_add_test(tests, clusters_fill_only_the_sms_that_their_size_suits);
    return suite;
}
