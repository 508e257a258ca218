// Unknown values, memory contents and divergence, on short listings.
#include "base/text.h"
#include "support/kernel_runner.h"
#include "support/support.h"

// R0 is the thread's index, R2 an unknown word, and R4:R5 the first argument.
#define PROLOGUE "S2R R0, SR_TID.X\nLDC.64 R4, c[0x0][0x210]\nLDG.E R2, [R4.64]\n"
#define SHOW(reg) "MOV R10, " reg "\nMOV R11, RZ\nSTG.E.U8 [R10.64], RZ\nEXIT\n"

static const KernelOutcome *run(const char *lines)
{
    return kernel_run(kernel_from_lines(lines, "ptr"), 32);
}

static const char *assumed(const KernelOutcome *outcome)
{
    return buffer_text(&outcome->assumptions);
}

START_TEST(an_unknown_that_steers_nothing_needs_no_assumption)
{
    const KernelOutcome *outcome = run(PROLOGUE "ISETP.GT.AND P0, PT, R2, 0x5, PT\n"
                                                "ISETP.GT.AND P1, PT, R0, 0x40, P0\n"
                                                "@P1 EXIT\n"
                                                "SEL R3, R2, R0, P1\n"
                                                "SEL R3, R3, R0, P0\n" SHOW("R3"));
    ck_assert_str_eq(assumed(outcome), "");
    ck_assert_uint_eq(outcome->shown[9], 9);
}
END_TEST

START_TEST(a_write_under_an_unknown_guard_is_unknown)
{
    const KernelOutcome *outcome =
        run(PROLOGUE "ISETP.GT.AND P0, PT, R2, 0x5, PT\n@P0 MOV R0, 0x7\n" SHOW("R0"));
    ck_assert_uint_eq(outcome->assumed_lanes, UINT32_MAX);
    ck_assert_uint_eq(outcome->shown[1] - outcome->shown[0], 1);
    assert_contains(assumed(outcome), "coalesced");
}
END_TEST

START_TEST(an_unfamiliar_opcode_makes_its_result_unknown)
{
    const KernelOutcome *outcome = run(PROLOGUE "FROB.X7 R0, R0, 0x3\n" SHOW("R0"));
    ck_assert_uint_eq(outcome->assumed_lanes, UINT32_MAX);
    assert_contains(assumed(outcome), "unfamiliar opcode");
}
END_TEST

START_TEST(a_loop_on_unknown_data_is_left)
{
    const KernelOutcome *outcome =
        run(PROLOGUE ".L1:\nISETP.NE.AND P0, PT, R2, RZ, PT\n@P0 BRA `(.L1)\nEXIT\n");
    ck_assert_uint_eq(outcome->issues[OP_ISETP], 1);
    assert_contains(assumed(outcome), "left at its first test");
}
END_TEST

START_TEST(a_call_that_only_leaves_a_loop_is_its_exit)
{
    const KernelOutcome *outcome =
        run(PROLOGUE ".L1:\nISETP.EQ.AND P0, PT, R2, RZ, PT\n@P0 CALL.REL.NOINC `(.L2)\n"
                     "BRA `(.L1)\n.L2:\nEXIT\n");
    ck_assert_uint_eq(outcome->issues[OP_ISETP], 1);
}
END_TEST

START_TEST(a_counted_loop_ignores_an_unknown_early_exit)
{
    const KernelOutcome *outcome = run(PROLOGUE "MOV R3, RZ\n.L1:\n"
                                                "ISETP.GT.AND P0, PT, R2, R3, PT\n@P0 BRA `(.L2)\n"
                                                "IADD3 R3, R3, 0x1, RZ\nISETP.LT.AND P1, PT, R3, 0x14, PT\n"
                                                "@P1 BRA `(.L1)\n.L2:\n" SHOW("R3"));
    ck_assert_uint_eq(outcome->shown[0], 20);
    assert_contains(assumed(outcome), "early exit");
}
END_TEST

START_TEST(a_flag_that_only_unknown_data_sets_ends_its_loop)
{
    const KernelOutcome *outcome =
        run(PROLOGUE "MOV R3, RZ\n.L1:\n"
                     "ISETP.GT.AND P0, PT, R2, R0, PT\n@P0 BRA `(.L2)\nBRA `(.L3)\n"
                     ".L2:\nMOV R3, 0x1\n"
                     ".L3:\nISETP.EQ.AND P1, PT, R3, RZ, PT\n@P1 BRA `(.L1)\nEXIT\n");
    assert_contains(assumed(outcome), "no loop is endless");
}
END_TEST

START_TEST(an_endless_loop_ends_at_the_cycle_limit)
{
    write_file("spin.sass", "code for sm_90\nFunction : spin\n/*0000*/ NOP;\n/*0010*/ BRA 0x0;\n");
    Outcome outcome = run_warpstep("report", "spin.sass", "--cycles", "5000");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.out, "5,000");
    assert_contains(outcome.out, "limit");
}
END_TEST

START_TEST(a_store_to_an_unknown_shared_address_may_have_hit_anything)
{
#define FILL PROLOGUE "STS [R0.X4], R0\n"
    ck_assert_uint_eq(run(FILL "LDS R3, [0x1c]\n" SHOW("R3"))->shown[0], 7);
    ck_assert_uint_ne(run(FILL "STS [R2], RZ\nLDS R3, [0x1c]\n" SHOW("R3"))->shown[0], 7);
}
END_TEST

START_TEST(stores_replace_a_buffers_first_content_byte_by_byte)
{
    const char *lines = PROLOGUE "MOV R3, 0x5\nSTG.E.U8 [R4.64+0x9], R3\nLDG.E R3, [R4.64+0x8]\n" SHOW("R3");
    ck_assert_uint_eq(kernel_run(kernel_from_lines(lines, "ptr:iota"), 32)->shown[0], 0x502);
    ck_assert_uint_eq(kernel_run(kernel_from_lines(lines, "ptr"), 32)->assumed_lanes, UINT32_MAX);
}
END_TEST

START_TEST(an_asynchronous_copy_brings_known_values)
{
    const char *lines = PROLOGUE "IMAD.WIDE R4, R0, 0x10, R4\nLDGSTS.E.128 [R0.X16], [R4.64]\nLDGDEPBAR\n"
                                 "DEPBAR.LE SB0, 0x0\nLDS R3, [R0.X4]\n" SHOW("R3");
    ck_assert_uint_eq(kernel_run(kernel_from_lines(lines, "ptr:iota"), 32)->shown[21], 21);
}
END_TEST

START_TEST(warp_reductions_cover_the_lanes_that_exist)
{
    const Program *program =
        kernel_from_lines(PROLOGUE "REDUX.SUM UR4, R0\nREDUX.MAX UR5, R0\nIADD3 R3, RZ, UR4, RZ\n"
                                   "IMAD R3, R3, UR5, RZ\n" SHOW("R3"),
                          "ptr");
    ck_assert_uint_eq(kernel_run(program, 10)->shown[0], 45 * 9);
}
END_TEST

START_TEST(short_integers_stay_known_beside_an_unused_half)
{
    const KernelOutcome *outcome =
        run(PROLOGUE "IADD3 R3, R0, -0x4, RZ\nPRMT R7, R3, 0x7610, R7\n"
                     "VIMNMX.S16x2 R3, R7, 0x9, PT\nPRMT R3, R3, 0x9910, RZ\n" SHOW("R3"));
    ck_assert_uint_eq(outcome->shown[1], (uint32_t)-3);
    ck_assert_uint_eq(outcome->shown[31], 9);
}
END_TEST

START_TEST(paths_run_in_turn_and_join)
{
    const KernelOutcome *outcome =
        run(PROLOGUE "ISETP.LT.AND P0, PT, R0, 0x8, PT\nBSSY B0, `(.L2)\n@P0 BRA `(.L0)\n"
                     "MOV R3, 0x1\nBRA `(.L1)\n.L0:\nMOV R3, 0x2\n"
                     ".L1:\nBSYNC B0\n.L2:\n" SHOW("R3"));
    ck_assert_uint_eq(outcome->issues[OP_BSYNC], 2);
    ck_assert_uint_eq(outcome->issues[OP_STG], 1);
    ck_assert_uint_eq(outcome->shown[7], 2);
    ck_assert_uint_eq(outcome->shown[8], 1);
}
END_TEST

START_TEST(a_barrier_that_part_of_a_warp_reaches_is_flagged)
{
#define HALF PROLOGUE "ISETP.LT.AND P0, PT, R0, 0x10, PT\n"
    assert_contains(
        assumed(run(HALF "BSSY B0, `(.L2)\n@P0 BRA `(.L1)\nBAR.SYNC 0x0\n.L1:\nBSYNC B0\n.L2:\nEXIT\n")),
        "undefined");
    ck_assert_str_eq(assumed(run(HALF "@P0 EXIT\nBAR.SYNC 0x0\nEXIT\n")), "");
}
END_TEST

START_TEST(hopper_s_asynchronous_instructions_say_what_is_unknown)
{
    const KernelOutcome *outcome = run("UBLKCP.S.G [UR8], [UR6], UR5\n.L1:\n"
                                       "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR5], R11\n@!P0 BRA `(.L1)\n"
                                       "WARPGROUP.ARRIVE\nHGMMA.64x16x16.F32 R24, gdesc[UR8], R24, gsb0\n"
                                       "WARPGROUP.DEPBAR.LE gsb0, 0x0\nEXIT\n");
    ck_assert_uint_eq(outcome->instructions, 7);
    assert_contains(assumed(outcome), "tensor map or address is unknown");
    assert_contains(assumed(outcome), "Which mbarrier");
    ck_assert_int_eq(
        json_number_at(warpstep_json("report", "lines.sass", "--block", "128", "--json"), "instructions"),
        28);
}
END_TEST

START_TEST(the_lanes_view_shows_known_registers)
{
    Outcome outcome =
        run_warpstep("render", source_path("traces/kernels/saxpy.sass"), "--args", "ptr ptr f32:2 i32:64",
                     "--size", "120x40", "--keys", "/ F F M A enter tab tab");
    assert_contains(outcome.out, "R0");
    assert_contains(outcome.out, "UR6");
}
END_TEST

static uint64_t result_of(const char *lines)
{
    char listing[400];
    const KernelOutcome *outcome = run(text_print(listing, sizeof listing, "%s\n" SHOW("R3"), lines));
    ck_assert_uint_eq(outcome->assumed_lanes, 0);
    return outcome->shown[0];
}

START_TEST(eight_bit_reals_round_to_even_and_saturate)
{
#define TWO_SINGLES "MOV R1, 0x41480000\nMOV R2, 0xc9742400\nMOV R4, 0x1234\n" // 12.5 and -1e6
    ck_assert_uint_eq(result_of(TWO_SINGLES "F2FP.SATFINITE.E4M3.F32.PACK_AB_MERGE_C R3, R1, R2, R4"),
                      0x123454fe);
    ck_assert_uint_eq(result_of(TWO_SINGLES "F2FP.SATFINITE.E5M2.F32.PACK_AB_MERGE_C R3, R1, R2, RZ"),
                      0x4afb);
#undef TWO_SINGLES
    // 448 and the least denormal, 2^-9.
    ck_assert_uint_eq(result_of("MOV R1, 0x7e01\nF2FP.F16.E4M3.UNPACK_B R3, R1"), 0x5f001800);
    ck_assert_uint_eq(result_of("MOV R1, 0x5f001800\nF2FP.SATFINITE.E4M3.F16.UNPACK_B_MERGE_C R3, R1, RZ"),
                      0x7e01);
    ck_assert_uint_eq(result_of("MOV R1, 0x3cfb\nF2FP.F16.E5M2.UNPACK_B R3, R1"), 0x3c00fb00);
}
END_TEST

START_TEST(bytes_are_subtracted_one_by_one)
{
    ck_assert_uint_eq(result_of("MOV R1, 0x01ff0700\nVABSDIFF4.U8 R3, R1, 0x03000209, RZ"), 0x02ff0509);
    ck_assert_uint_eq(result_of("MOV R1, 0x01ff0700\nMOV R2, 0x64\nVABSDIFF4.U8.ACC R3, R1, 0x03000209, R2"),
                      100 + 2 + 255 + 5 + 9);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sass_executor");
    TCase *tests = test_case(suite, "executor");
    tcase_add_test(tests, an_unknown_that_steers_nothing_needs_no_assumption);
    tcase_add_test(tests, a_write_under_an_unknown_guard_is_unknown);
    tcase_add_test(tests, an_unfamiliar_opcode_makes_its_result_unknown);
    tcase_add_test(tests, a_loop_on_unknown_data_is_left);
    tcase_add_test(tests, a_call_that_only_leaves_a_loop_is_its_exit);
    tcase_add_test(tests, a_counted_loop_ignores_an_unknown_early_exit);
    tcase_add_test(tests, a_flag_that_only_unknown_data_sets_ends_its_loop);
    tcase_add_test(tests, an_endless_loop_ends_at_the_cycle_limit);
    tcase_add_test(tests, a_store_to_an_unknown_shared_address_may_have_hit_anything);
    tcase_add_test(tests, stores_replace_a_buffers_first_content_byte_by_byte);
    tcase_add_test(tests, an_asynchronous_copy_brings_known_values);
    tcase_add_test(tests, warp_reductions_cover_the_lanes_that_exist);
    tcase_add_test(tests, short_integers_stay_known_beside_an_unused_half);
    tcase_add_test(tests, paths_run_in_turn_and_join);
    tcase_add_test(tests, a_barrier_that_part_of_a_warp_reaches_is_flagged);
    tcase_add_test(tests, hopper_s_asynchronous_instructions_say_what_is_unknown);
    tcase_add_test(tests, the_lanes_view_shows_known_registers);
    tcase_add_test(tests, eight_bit_reals_round_to_even_and_saturate);
    tcase_add_test(tests, bytes_are_subtracted_one_by_one);
    return suite;
}
