// The registers that statements read and write. nvdisasm --print-life-ranges agrees on compiled code.
#include "base/alloc.h"
#include "base/text.h"
#include "program/sass/roles.h"
#include "support/kernel_runner.h"
#include "support/support.h"

#include <string.h>

static const struct {
    const char *text, *writes, *reads;
} STATEMENTS[] = {
    {"@!P1 LDG.E.128 R4, desc[UR4][R2.64+-0x10]", "R4 R5 R6 R7", "R2 R3 UR4 UR5 P1"},
    {"LDG.E.SYS R0, [R0.U32+UR4]", "R0", "R0 UR4 UR5"},
    {"STS.64 [R2.X8+UR7], R8", "", "R2 R8 R9 UR7"},
    {"LDGSTS.E.BYPASS.128 [R5], [R2.64], P2", "", "R2 R3 R5 P2"},
    {"LDSM.16.M88.2 R38, [R36]", "R38 R39", "R36"},
    {"ATOMG.E.CAS.64.STRONG.GPU PT, R0, [R2], R4, R6", "R0 R1", "R2 R3 R4 R5 R6 R7"},
    {"IMAD.WIDE.U32 R12, P2, R4, R11, R14", "R12 R13 P2", "R4 R11 R14 R15"},
    {"IMAD.HI.U32 R3, R5, R3, R8", "R3", "R3 R5 R8 R9"},
    {"IADD3.X R2, P0, PT, ~R17, R2, RZ, P1, !PT", "R2 P0", "R2 R17 P1"},
    {"LOP3.LUT P6, RZ, R0, 0x1f, RZ, 0xc0, !PT", "P6", "R0"},
    {"SHF.L.U64.HI R3, R6, R11, R7", "R3", "R6 R7 R11"},
    {"DSETP.NEU.AND P0, PT, |R6|, +INF , P3", "P0", "R6 R7 P3"},
    {"F2F.F32.F64 R6, UR8", "R6", "UR8 UR9"},
    {"I2F.F64.S16 R4, R7", "R4 R5", "R7"},
    {"CS2R R2, SR_CLOCKLO", "R2 R3", ""},
    {"VOTE.ANY R2, PT, !P2", "R2", "P2"},
    {"SHFL.BFLY P0, R7, R19, 0x8, 0x1f", "R7 P0", "R19"},
    {"R2P PR, R0, 0x3", "P0 P1", "R0"},
    {"HMMA.16816.F32 R20, R8, R24, RZ", "R20 R21 R22 R23", "R8 R9 R10 R11 R24 R25"},
    {"IMMA.8816.S8.S8 R14, R12.ROW, R7.COL, R14", "R14 R15", "R7 R12 R14 R15"},
    {"HGMMA.64x8x16.F32 R24, gdesc[UR8], R24, gsb0", "R24 R25 R26 R27", "R24 R25 R26 R27 UR8 UR9 UR10 UR11"},
    {"IMNMX.S64 PT, PT, R10, R10, R16, PT, !PT", "R10 R11", "R10 R11 R16 R17"},
    {"LDCU.128 UR12, c[0x0][0x380]", "UR12 UR13 UR14 UR15", ""},
    {"RET.REL.NODEC R20 0x0", "", "R20 R21"},
};

static void check_registers(const Instruction *instruction, bool (*uses)(const Instruction *, Register),
                            const char *expected)
{
    Buffer names = {0};
    char name[REGISTER_NAME_SIZE];
    for (Register reg = 0; reg < (Register)REGISTER_COUNT; reg++)
        if (uses(instruction, reg))
            buffer_printf(&names, "%s%s", names.length ? " " : "", register_name(reg, name));
    ck_assert_msg(strcmp(buffer_text(&names), expected) == 0, "%s: %s", instruction->text,
                  buffer_text(&names));
    buffer_free(&names);
}

START_TEST(wide_operands_cover_all_their_registers)
{
    Program *program = program_new(PROGRAM_SASS);
    for (size_t i = 0; i < COUNT_OF(STATEMENTS); i++) {
        ck_assert(sass_append_text(program, STATEMENTS[i].text, NULL));
        check_registers(&program->instructions[i], instruction_writes, STATEMENTS[i].writes);
        check_registers(&program->instructions[i], instruction_reads, STATEMENTS[i].reads);
    }
    program_free(program);
}
END_TEST

START_TEST(malformed_statements_name_their_fault)
{
    static const char *const FAULTS[][2] = {
        {"LDG.E R1, [R2", "brackets"},    {"@R1 EXIT", "not a predicate"},
        {"MOV R300, R1", "'R300'"},       {"LDG.E.128 R254, [R2]", "more registers"},
        {"123 R1", "expected an opcode"}, {"MOV R1, c[0x99][0x0]", "c[0x99]"},
    };
    Program *program = program_new(PROGRAM_SASS);
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++) {
        Error error = {0};
        ck_assert(!sass_append_text(program, FAULTS[i][0], &error));
        assert_contains(error.message, FAULTS[i][1]);
    }
    program_free(program);
}
END_TEST

START_TEST(ports_reuse_and_counter_waits_are_decoded)
{
    const Instruction *code =
        kernel_from_lines("FFMA R0, R1, UR4, R3.reuse\nDEPBAR.LE SB2, 0x3, {0,4}\n", NULL)->instructions;
    ck_assert_uint_eq(code[0].ports[0], 1);
    ck_assert_uint_eq(code[0].ports[1], REGISTER_NONE);
    ck_assert_uint_eq(code[0].control.reuse, 4);
    ck_assert_uint_eq(code[1].scoreboard_wait.scoreboard, 2);
    ck_assert_uint_eq(code[1].scoreboard_wait.at_most, 3);
    ck_assert_uint_eq(code[1].scoreboard_wait.zero_mask, 0x11);
}
END_TEST

START_TEST(control_bits_tie_a_load_to_its_use)
{
    const Program *saxpy = kernel_load(source_path("traces/kernels/saxpy.sass"), NULL, NULL);
    const Instruction *load = &saxpy->instructions[15], *use = &saxpy->instructions[16];
    ck_assert(saxpy->has_control_bits && load->opcode == OP_LDG && use->opcode == OP_FFMA);
    ck_assert_uint_eq(use->control.wait_mask, 1u << load->control.write_scoreboard);
    ck_assert_uint_eq(use->control.write_scoreboard, SCOREBOARD_NONE);
    ck_assert_uint_ge(use->control.stall, 4); // the store needs its result
}
END_TEST

START_TEST(opcodes_are_found_by_mnemonic_and_alias)
{
    for (Opcode opcode = OP_UNKNOWN + 1; opcode < OP_COUNT; opcode++)
        ck_assert_int_eq(opcode_find(opcode_info(opcode)->name, strlen(opcode_info(opcode)->name)), opcode);
    ck_assert_int_eq(opcode_find("ldg.e.128", 9), OP_LDG);
    ck_assert_int_eq(opcode_find("ret", 3), OP_RET);
    ck_assert_int_eq(opcode_find_or_alias("ret", 3), OP_EXIT);
    ck_assert_int_eq(opcode_find("LDGX", 4), OP_UNKNOWN);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sass_statements");
    TCase *tests = test_case(suite, "statements");
    tcase_add_test(tests, wide_operands_cover_all_their_registers);
    tcase_add_test(tests, malformed_statements_name_their_fault);
    tcase_add_test(tests, ports_reuse_and_counter_waits_are_decoded);
    tcase_add_test(tests, control_bits_tie_a_load_to_its_use);
    tcase_add_test(tests, opcodes_are_found_by_mnemonic_and_alias);
    return suite;
}
