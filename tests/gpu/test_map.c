#include "base/alloc.h"
#include "base/text.h"
#include "program/thread_map.h"
#include "settings/resolve.h"
#include "support/support.h"

#include <stdlib.h>

static void assert_counts(json_t *json, double threads, double warps, double divergent)
{
    ck_assert_double_eq(json_number_at(json, "threads"), threads);
    ck_assert_double_eq(json_number_at(json, "warps"), warps);
    ck_assert_double_eq(json_number_at(json, "divergent_warps"), divergent);
}

START_TEST(blocks_fall_into_warps)
{
    json_t *json = warpstep_json("map", "--grid", "2", "--block", "512", "--json");
    assert_counts(json, 1024, 32, 0);
    ck_assert_double_eq(json_number_at(json, "warps_per_block"), 16);
    json = warpstep_json("map", "--block", "48", "--json");
    assert_counts(json, 48, 2, 0);
    ck_assert_double_eq(json_number_at(json, "lane_utilisation"), 0.75);
}
END_TEST

// Programming Massively Parallel Processors, 4th edition, 4.1
START_TEST(a_guard_splits_warps)
{
    const char *guard = "tid < 40 || tid >= 104";
    assert_counts(warpstep_json("map", "--grid", "8", "--block", "128", "--if", guard, "--json"), 1024, 32,
                  16);
    const char *text = run_warpstep("map", "--grid", "8", "--block", "128", "--if", guard).out;
    assert_contains(text, "################################  100%");
    assert_contains(text, "########........................   25% divergent");
    assert_contains(text, "........########################   75% divergent");
    assert_counts(warpstep_json("map", "--grid", "4", "--block", "256", "--if", "gid < 1000", "--json"), 1024,
                  32, 1);
}
END_TEST

START_TEST(an_extent_implies_its_grid)
{
    assert_counts(warpstep_json("map", "--block", "16x16", "--extent", "800x600", "--json"), 486400, 15200,
                  0);
    assert_counts(warpstep_json("map", "--block", "16x16", "--extent", "200x150", "--json"), 33280, 1040, 75);
    assert_counts(warpstep_json("map", "--block", "256", "--extent", "2000000001", "--json"), 2000000256,
                  62500008, 1);
}
END_TEST

static MapTally count(const Settings *settings, const char *extent, const char *guard, int size)
{
    Machine machine;
    Launch launch;
    ThreadMap map;
    GridPicture *picture = alloc_new(1, sizeof *picture);
    ck_assert(machine_resolve(settings, &machine, NULL) &&
              launch_resolve(settings, &machine, &launch, NULL) &&
              thread_map_init(&map, &launch, extent, guard, settings, NULL) &&
              thread_map_survey(&map, size, size, picture, NULL, NULL));
    MapTally total = picture->total;
    thread_map_free(&map);
    free(picture);
    return total;
}

// An extent is counted by runs of like blocks; the same guard as an expression, thread by thread.
START_TEST(counting_by_runs_equals_trying_every_thread)
{
    unsigned seed = 11;
    for (int i = 0; i < 150; i++) {
        uint32_t n[9];
        for (int j = 0; j < 9; j++)
            n[j] = 1 + (uint32_t)rand_r(&seed) % (j < 3 ? 7 : j < 6 ? 5 : 24);
        Settings settings = {0};
        char extent[40], guard[80];
        settings_set_shape(&settings, SETTING_BLOCK, (Dim3){n[0], n[1], n[2]});
        settings_set_shape(&settings, SETTING_GRID, (Dim3){n[3], n[4], n[5]});
        text_print(extent, sizeof extent, "%ux%ux%u", n[6], n[7], n[8]);
        text_print(guard, sizeof guard, "x < %u && y < %u && z < %u", n[6], n[7], n[8]);
        MapTally quick = count(&settings, extent, NULL, 1 + i % 3), slow = count(&settings, NULL, guard, 40);
        ck_assert_mem_eq(&quick, &slow, sizeof quick);
    }
}
END_TEST

START_TEST(the_policy_changes_the_list)
{
    json_t *json = warpstep_json("map", "--grid", "2", "--block", "48", "--list", "--json");
    ck_assert_uint_eq(json_array_size(json_at(json, "list")), 96);
    ck_assert_double_eq(json_number_at(json, "list.0.block"), 0);
    ck_assert_double_eq(json_number_at(json, "list.47.thread"), 47);
    json = warpstep_json("map", "--grid", "2", "--block", "48", "--list", "--policy", "greedy-youngest",
                         "--json");
    ck_assert_double_eq(json_number_at(json, "list.0.block"), 1);
    ck_assert_double_eq(json_number_at(json, "list.0.thread"), 32);
    json = warpstep_json("map", "--grid", "3", "--block", "1", "--list", "--gpu", "g80", "--json");
    ck_assert_double_eq(json_number_at(json, "list.2.sm"), 2);
}
END_TEST

START_TEST(says_what_is_wrong)
{
    assert_contains(run_warpstep("map", "--block", "64", "--if", "tdi < 3").err, "unknown name 'tdi'");
    assert_contains(run_warpstep("map", "--block", "64", "--if", "1 / (tid - 40)").err,
                    "divides by zero in warp 1");
    assert_contains(run_warpstep("map", "--block", "1024", "--gpu", "g80").err, "limit of 512 threads");
    assert_contains(run_warpstep("map", "--grid", "99999999", "--block", "64", "--if", "gid % 3").err,
                    "at most");
}
END_TEST

START_TEST(the_view_finds_a_divergent_warp)
{
    const char *sketch = write_file("k.warp", "grid 4\nblock 64\nFADD R0, R0, R0\n");
    const char *screen = run_warpstep("render", sketch, "--keys",
                                      ": v i e w space m a p enter : i f space g i d < 1 7 0 enter n right")
                             .out;
    assert_contains(screen, "1 of the 8 warps");
    assert_contains(screen, "Thread 33 of block 2 is in warp 33 / 32 = 1, lane 33 % 32 = 1.");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("map");
    TCase *tests = test_case(suite, "map");
    tcase_add_test(tests, blocks_fall_into_warps);
    tcase_add_test(tests, a_guard_splits_warps);
    tcase_add_test(tests, an_extent_implies_its_grid);
    tcase_add_test(tests, counting_by_runs_equals_trying_every_thread);
    tcase_add_test(tests, the_policy_changes_the_list);
    tcase_add_test(tests, says_what_is_wrong);
    tcase_add_test(tests, the_view_finds_a_divergent_warp);
    return suite;
}
