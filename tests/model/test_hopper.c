// Single effects that an H100 shows, each on a few lines of machine code.
#include "../support/support.h"

#include "base/buffer.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// R0 is the thread's index in the block, and R2.64 the first parameter.
#define PROLOGUE "S2R R0, SR_TID.X ;\nLDC.64 R2, c[0x0][0x210] ;\n"
// R9 counts the passes.
#define LOOP(passes, body)                                                                                   \
    "MOV R9, RZ ;\n.L_x_0:\n" body "IADD3 R9, R9, 0x1, RZ ;\nISETP.LT.AND P0, PT, R9, " #passes              \
    ", PT ;\n@P0 BRA `(.L_x_0) ;\n"

__attribute__((format(printf, 3, 4))) static json_t *run(const char *grid, const char *block,
                                                         const char *code, ...)
{
    char body[1000], listing[1200];
    va_list values;
    va_start(values, code);
    vsnprintf(body, sizeof body, code, values);
    va_end(values);
    text_print(listing, sizeof listing, "code for sm_90\nFunction : probe\n" PROLOGUE "%sEXIT ;\n", body);
    return warpstep_json("report", write_file("k.sass", listing), "--json", "--grid", grid, "--block", block,
                         "--args", "ptr");
}

#define cycles(...) json_number_at(run(__VA_ARGS__), "cycles")

START_TEST(the_first_wave_starts_at_once)
{
    ck_assert_double_lt(cycles("2112", "128", "NOP ;\n") - cycles("132", "128", "NOP ;\n"), 16 * 157 / 4.0);
}
END_TEST

// A shared load from R1 then takes four passes.
#define CONFLICTS "SHF.L.U32 R1, R0, 0x4, RZ ;\n"

START_TEST(a_shared_access_that_no_lane_makes_takes_its_pass)
{
    double all = cycles("1", "1024",
                        CONFLICTS LOOP(100, "LDS R8, [R1] ;\n@!PT LDS R4, [RZ] ;\n@!PT LDS R5, [RZ] ;\n"));
    ck_assert_double_eq_tol(all / (32 * 100), 4 + 2, 0.3);
}
END_TEST

START_TEST(warps_take_turns_at_a_full_queue)
{
    Buffer loads = {0};
    for (int i = 0; i < 24; i++)
        buffer_printf(&loads, "LDS R%d, [R1] ;\n", 10 + i);
    json_t *report = run("1", "1024", CONFLICTS LOOP(20, "%sBAR.SYNC 0x0 ;\n"), loads.data);
    // If each ran through alone, they would spend half their time at the barrier.
    ck_assert_double_lt(json_number_at(report, "states.barrier"), 0.2);
    buffer_free(&loads);
}
END_TEST

START_TEST(constants_barriers_and_block_indices_share_a_unit)
{
    double all =
        cycles("1", "1024", LOOP(100, "LDC R4, c[0x0][RZ] ;\nBAR.ARV 0x1, 0x400 ;\nS2R R5, SR_CTAID.X ;\n"));
    ck_assert_double_eq_tol(all / (32 * 100), 3 * 2, 0.3);
}
END_TEST

START_TEST(l1_gives_each_lane_its_own_copy_of_a_wide_load)
{
    double all = cycles("1", "1024", LOOP(200, "LDG.E.128 R4, [R2.64] ;\nLDG.E.128 R12, [R2.64] ;\n"));
    ck_assert_double_eq_tol(all / (32 * 200 * 2), 4, 0.3);
}
END_TEST

static double cycles_to_walk_constants(int bytes)
{
    return cycles(
        "1", "32",
        "UMOV UR4, URZ ;\n" LOOP(1000, "ULDC UR5, c[0x3][UR4] ;\nUIADD3 UR4, UR4, 0x40, URZ ;\n"
                                       "UISETP.LT.AND UP0, UPT, UR4, %d, UPT ;\nUSEL UR4, UR4, URZ, UP0 ;\n"),
        bytes);
}

START_TEST(a_scheduler_keeps_four_lines_of_indexed_constants)
{
    double one = cycles_to_walk_constants(64);
    ck_assert_double_eq_tol(cycles_to_walk_constants(256), one, 1000);
    ck_assert_double_gt(cycles_to_walk_constants(320), one + 1000 * 30);
}
END_TEST

static double cycles_to_store(int stride, const char *stores)
{
    return cycles("1", "1024", "IMAD.WIDE R2, R0, %d, R2 ;\n" LOOP(100, "%s"), stride, stores) / (32 * 100);
}

START_TEST(a_line_that_is_stored_in_part_costs_one_more_sector)
{
    ck_assert_double_eq_tol(cycles_to_store(4, "STG.E [R2.64], R0 ;\n"), 4, 0.3);
    ck_assert_double_eq_tol(cycles_to_store(8, "STG.E [R2.64], R0 ;\n"), 2 * 5, 0.3);
    ck_assert_double_eq_tol(cycles_to_store(128, "STG.E [R2.64], R0 ;\n"), 32 * 2, 0.5);
}
END_TEST

START_TEST(the_fields_of_a_small_structure_leave_together)
{
    const char *fields = "STG.E [R2.64], R0 ;\nSTG.E [R2.64+0x4], R0 ;\n";
    ck_assert_double_eq_tol(cycles_to_store(8, fields), 2 * 5, 0.5);
    ck_assert_double_eq_tol(cycles_to_store(128, fields), 2 * 32 * 2, 1);
}
END_TEST

START_TEST(a_sector_waits_for_the_atom_that_dram_is_bringing)
{
    json_t *bytes = run("1", "64",
                        "IMAD.WIDE R2, R0, 0x1, R2 ;\n" LOOP(
                            200, "LDG.E.U8 R4, [R2.64] ;\nMOV R5, R4 ;\nIADD3 R2, R2, 0x100, RZ ;\n"));
    ck_assert_double_gt(json_number_at(bytes, "cycles") / 200, 650);
}
END_TEST

static double cycles_to_read_pages(int pages)
{
    Buffer code = {0};
    for (int i = 0; i < pages; i++)
        buffer_printf(&code, "LDG.E R%d, [R2.64+%d] ;\n", 10 + i, i * 4096);
    for (int i = 0; i < pages; i++)
        buffer_printf(&code, "MOV R5, R%d ;\n", 10 + i);
    double all = cycles("1", "32", LOOP(500, "%sIADD3 R2, R2, %d, RZ ;\n"), code.data, pages * 4096);
    buffer_free(&code);
    return all / 500;
}

START_TEST(one_load_takes_the_mean_latency_and_many_take_that_of_the_slowest)
{
    double one = cycles_to_read_pages(1);
    ck_assert_double_eq_tol(one, 688 + 20, 15);
    ck_assert_double_eq_tol(cycles_to_read_pages(8) - one, 200, 40);
}
END_TEST

START_TEST(loads_wait_behind_atomics_that_take_turns)
{
    json_t *report = run("4224", "256",
                         "S2R R1, SR_CTAID.X ;\nIMAD R1, R1, 0x100, R0 ;\nIMAD.WIDE R4, R1, 0x4, R2 ;\n"
                         "LDG.E R6, [R4.64+0x10000] ;\nLOP3.LUT R1, R1, 0xfff, RZ, 0xc0, !PT ;\n"
                         "IMAD.WIDE R4, R1, 0x4, R2 ;\nRED.E.ADD.STRONG.GPU [R4.64], R6 ;\n");
    ck_assert_double_gt(json_number_at(report, "states.long_scoreboard"), 0.8);
}
END_TEST

// Each block reads its own 4 KiB, and those of the block so many further on.
static double cycles_to_read_with(int distance)
{
    return cycles("16384", "256",
                  "S2R R1, SR_CTAID.X ;\nIMAD R1, R1, 0x100, R0 ;\nIMAD.WIDE R2, R1, 0x10, R2 ;\n"
                  "LDG.E.128 R4, [R2.64] ;\nLDG.E.128 R8, [R2.64+%d] ;\nFADD R1, R4, R8 ;\n",
                  distance * 4096);
}

START_TEST(neighbours_fetch_what_they_share_once)
{
    ck_assert_double_eq_tol(cycles_to_read_with(1) / cycles_to_read_with(100000), 0.5, 0.05);
}
END_TEST

// Each lane's copy arrives at the mbarrier at 0x100, which expects 32, and the warp tests the one at
// `tested`.
static double cycles_to_copy_and_test(int tested)
{
    return cycles("1", "32",
                  "UMOV UR4, 0x1fffc0 ;\nSYNCS.EXCH.64 URZ, [URZ+0x100], UR4 ;\n" LOOP(
                      100, "LDGSTS.E [RZ], [R2.64] ;\nARRIVES.LDGSTSBAR.64.ARVCNT [URZ+0x100] ;\nIADD3 R2, "
                           "R2, 0x100, RZ ;\nSHF.L.U32 R5, R9, 0x1f, RZ ;\n"
                           "SYNCS.PHASECHK.TRANS64.TRYWAIT P1, [URZ+%d], R5 ;\n@!P1 EXIT ;\n"),
                  tested) /
           100;
}

START_TEST(an_mbarrier_waits_for_the_copies_that_are_tied_to_it)
{
    ck_assert_double_gt(cycles_to_copy_and_test(0x100), 600);
    ck_assert_double_lt(cycles_to_copy_and_test(0x108), 100);
}
END_TEST

START_TEST(an_mbarrier_starts_in_the_phase_that_its_state_names)
{
    const char *code =
        "UMOV UR4, 0x1ffffe ;\nUMOV UR5, %s ;\nSYNCS.EXCH.64 URZ, [URZ+0x100], UR4 "
        ";\nSYNCS.PHASECHK.TRANS64.TRYWAIT P1, [URZ+0x100], RZ ;\n"
        ".L_x_0:\n@P1 EXIT ;\nSYNCS.PHASECHK.TRANS64.TRYWAIT P1, [URZ+0x100], RZ ;\nBRA `(.L_x_0) ;\n";
    ck_assert(json_is_string(json_at(run("1", "32", code, "0x7ffff800"), "deadlock")));
    ck_assert(!json_is_string(json_at(run("1", "32", code, "0xfffff800"), "deadlock")));
}
END_TEST

// Each pass serves the lanes that hold the first one's value.
START_TEST(a_loop_over_the_values_of_a_register_takes_each_once)
{
    const char *code = "SHF.R.U32.HI R4, RZ, %d, R0 ;\nPLOP3.LUT P1, PT, PT, PT, PT, 0x80, 0x0 "
                       ";\n.L_x_0:\n@P1 R2UR P0, UR4, R4 ;\n"
                       "@P1 PLOP3.LUT P1, PT, P0, PT, PT, 0x80, 0x0 ;\n@P1 BRA.U.ANY `(.L_x_0) ;\n";
    ck_assert_double_eq(json_number_at(run("1", "32", code, 3), "instructions") -
                            json_number_at(run("1", "32", code, 5), "instructions"),
                        3 * 3);
}
END_TEST

static double cycles_to_copy(int shift)
{
    return cycles("1", "1024",
                  "IMAD.WIDE R2, R0, 0x4, R2 ;\nSHF.L.U32 R1, R0, %d, RZ ;\n" LOOP(
                      100, "LDGSTS.E [R1], [R2.64] ;\n"),
                  shift) /
           (32 * 100);
}

START_TEST(an_asynchronous_copy_pays_for_the_banks_of_its_target)
{
    ck_assert_double_lt(cycles_to_copy(2), 2);
    ck_assert_double_eq_tol(cycles_to_copy(5), 8, 0.5);
}
END_TEST

// An H100 takes 17,758 cycles for both, 11,956 to read alone and 8,664 to write:
// tests/accuracy/recorded/bandwidths.cu.
START_TEST(reads_from_dram_and_writes_share_the_way_into_l2)
{
    json_t *report = run("8192", "128",
                         "S2R R1, SR_CTAID.X ;\nIMAD R1, R1, 0x80, R0 ;\nIMAD.WIDE R2, R1, 0x10, R2 "
                         ";\nLDG.E.128 R4, [R2.64] ;\nSTG.E.128 [R2.64], R4 ;\n");
    ck_assert_double_eq_tol(json_number_at(report, "gpu_cycles"), 17758, 1500);
    ck_assert_double_eq_tol(json_number_at(report, "dram_bytes") / (1 << 20), 16, 1);
}
END_TEST

#define PRODUCT "WARPGROUP.ARRIVE ;\nHGMMA.64x256x16.F32 R24, gdesc[UR4], R24, gsb0 ;\n"

static double cycles_beside_products(int products)
{
    return cycles("1", "384",
                  "ISETP.GE.AND P1, PT, R0, 0x80, PT ;\n@P1 BRA `(.L_x_1) ;\n"
                  "MOV R9, %d ;\n.L_x_0:\n" PRODUCT
                  "WARPGROUP.DEPBAR.LE gsb0, 0x2 ;\nIADD3 R9, R9, -0x1, RZ ;\nISETP.GT.AND P0, PT, R9, RZ, "
                  "PT ;\n@P0 BRA `(.L_x_0) ;\n"
                  "EXIT ;\n.L_x_1:\nMOV R9, RZ ;\n.L_x_2:\nIADD3 R9, R9, 0x1, RZ ;\nLOP3.LUT R4, R0, 0x1, "
                  "RZ, 0xc0, !PT ;\nLOP3.LUT R5, R0, 0x1, RZ, 0xc0, !PT ;\n"
                  "LOP3.LUT R6, R0, 0x1, RZ, 0xc0, !PT ;\nLOP3.LUT R7, R0, 0x1, RZ, 0xc0, !PT "
                  ";\nISETP.LT.AND P0, PT, R9, 0x800, PT ;\n@P0 BRA `(.L_x_2) ;\n",
                  products);
}

START_TEST(a_running_wgmma_slows_the_arithmetic_beside_it)
{
    double alone = cycles_beside_products(1);
    ck_assert_double_gt(alone, 300 * 128);
    ck_assert_double_gt(cycles_beside_products(300), alone + 300 * 128 / 4.0);
}
END_TEST

START_TEST(a_warpgroup_starts_its_product_together)
{
    json_t *report =
        run("1", "128",
            "ISETP.GE.AND P1, PT, R0, 0x20, PT ;\n@P1 BRA `(.L_x_1) ;\n" LOOP(1000, "") ".L_x_1:\n" PRODUCT);
    ck_assert_double_gt(json_number_at(report, "states.gmma"), 0.7);
}
END_TEST

START_TEST(the_clock_sags_while_the_whole_gpu_multiplies)
{
    json_t *lone = run("1", "128", LOOP(100, PRODUCT)), *all = run("132", "128", LOOP(100, PRODUCT));
    ck_assert_double_eq_tol(json_number_at(lone, "gpu_cycles") / json_number_at(lone, "time_ns"), 1.98,
                            0.001);
    ck_assert_double_eq_tol(json_number_at(all, "gpu_cycles") / json_number_at(all, "time_ns"), 1.782, 0.001);
}
END_TEST

#define LAST_BLOCK_DOES_MORE                                                                                 \
    "S2R R4, SR_CTAID.X ;\nISETP.EQ.AND P1, PT, R4, 0x%x, PT ;\nMOV R5, 0x1e ;\n@P1 MOV R5, 0x5a ;\nMOV "    \
    "R9, RZ ;\n"                                                                                             \
    ".L_x_0:\nIADD3 R9, R9, 0x1, RZ ;\nISETP.LT.AND P0, PT, R9, R5, PT ;\n@P0 BRA `(.L_x_0) ;\n"

START_TEST(one_odd_block_leaves_the_others_spread_evenly)
{
    // Two waves and a sixteenth.
    json_t *odd = run("4356", "128", LAST_BLOCK_DOES_MORE, 4355),
           *even = run("4356", "128", LAST_BLOCK_DOES_MORE, 9999);
    ck_assert_double_gt(json_number_at(odd, "gpu_cycles"), json_number_at(even, "gpu_cycles"));
    ck_assert_double_lt(json_number_at(odd, "instructions"), 1.1 * json_number_at(even, "instructions"));
}
END_TEST

START_TEST(a_line_that_copies_reads_nothing_twice)
{
    const char *source =
        "__global__ void k(float *o, const float *a) { int i = blockIdx.x * 256 + threadIdx.x;\n"
        "o[i] = a[i]; }\n";
    json_t *copy = warpstep_json("report", write_file("k.cu", source), "--compiler", "builtin", "--gpu",
                                 "h100", "--grid", "16384", "--block", "256", "--json");
    assert_contains(json_string_value(json_at(copy, "verdict")), "line 2");
    ck_assert_ptr_null(strstr(json_string_value(json_at(copy, "verdict")), "read before"));
}
END_TEST

static double sketch_cycles(const char *text)
{
    return json_number_at(
        warpstep_json("report", write_file("k.warp", text), "--gpu", "h100", "--warps", "1", "--json"),
        "cycles");
}

START_TEST(a_sketch_waits_for_its_asynchronous_work_only_where_it_says_so)
{
    ck_assert_double_gt(sketch_cycles("repeat 10\ncopy_async [R0]\ncommit\nwait_copies 0\nend\n"),
                        2.5 * sketch_cycles("repeat 10\ncopy_async [R0]\ncommit\nwait_copies 3\nend\n"));
    ck_assert_double_gt(sketch_cycles("repeat 10\nbulk 0, 1024\nawait 0\nend\n"), 5000);
    ck_assert_double_eq_tol(sketch_cycles("repeat 100\nwgmma R0\nend\nwait_wgmma 0\n"), 6400, 300);
}
END_TEST

START_TEST(an_mbarrier_that_nobody_satisfies_is_a_deadlock)
{
    write_file("k.warp", "warps 2\nmbarrier 0, 3\nBAR\narrive 0\nawait 0\nFADD R1, R1, R1\n");
    assert_contains(run_warpstep("report", "k.warp").out, "deadlock");
}
END_TEST

START_TEST(the_wait_for_a_product_is_not_taken_for_a_late_warp)
{
    write_file("k.warp", "gpu h100\nwarps 4\nrepeat 50\nwgmma R0\nwait_wgmma 0\nend\n");
    json_t *report = warpstep_json("report", "k.warp", "--json");
    ck_assert_double_gt(json_number_at(report, "states.barrier"), 0.5);
    assert_contains(json_string_value(json_at(report, "verdict")), "waiting for a warpgroup product");
    ck_assert_double_eq(json_number_at(report, "lines.0.line"), 4);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("hopper");
    TCase *tests = test_case(suite, "hopper");
    tcase_add_test(tests, the_first_wave_starts_at_once);
    tcase_add_test(tests, a_shared_access_that_no_lane_makes_takes_its_pass);
    tcase_add_test(tests, warps_take_turns_at_a_full_queue);
    tcase_add_test(tests, constants_barriers_and_block_indices_share_a_unit);
    tcase_add_test(tests, l1_gives_each_lane_its_own_copy_of_a_wide_load);
    tcase_add_test(tests, a_scheduler_keeps_four_lines_of_indexed_constants);
    tcase_add_test(tests, a_line_that_is_stored_in_part_costs_one_more_sector);
    tcase_add_test(tests, the_fields_of_a_small_structure_leave_together);
    tcase_add_test(tests, a_sector_waits_for_the_atom_that_dram_is_bringing);
    tcase_add_test(tests, one_load_takes_the_mean_latency_and_many_take_that_of_the_slowest);
    tcase_add_test(tests, loads_wait_behind_atomics_that_take_turns);
    tcase_add_test(tests, neighbours_fetch_what_they_share_once);
    tcase_add_test(tests, an_mbarrier_waits_for_the_copies_that_are_tied_to_it);
    tcase_add_test(tests, an_mbarrier_starts_in_the_phase_that_its_state_names);
    tcase_add_test(tests, a_loop_over_the_values_of_a_register_takes_each_once);
    tcase_add_test(tests, an_asynchronous_copy_pays_for_the_banks_of_its_target);
    tcase_add_test(tests, reads_from_dram_and_writes_share_the_way_into_l2);
    tcase_add_test(tests, a_running_wgmma_slows_the_arithmetic_beside_it);
    tcase_add_test(tests, a_warpgroup_starts_its_product_together);
    tcase_add_test(tests, the_clock_sags_while_the_whole_gpu_multiplies);
    tcase_add_test(tests, one_odd_block_leaves_the_others_spread_evenly);
    tcase_add_test(tests, a_line_that_copies_reads_nothing_twice);
    tcase_add_test(tests, a_sketch_waits_for_its_asynchronous_work_only_where_it_says_so);
    tcase_add_test(tests, an_mbarrier_that_nobody_satisfies_is_a_deadlock);
    tcase_add_test(tests, the_wait_for_a_product_is_not_taken_for_a_late_warp);
    return suite;
}
