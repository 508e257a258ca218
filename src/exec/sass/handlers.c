// Which code runs each opcode.
#include "exec/sass/handlers.h"

#include "base/text.h"
#include "exec/sass/compute.h"
#include "exec/sass/words.h"

static void read_pc(SassStep *step)
{
    const SassOperation *operation = step->operation;
    step_write_uniform(
        step, operation->source_count ? operation->sources[0].value : operation->instruction->pc, true);
}

static Handler *const HANDLERS[OP_COUNT] = {
    [OP_MOV] = compute_move,           [OP_MOV32I] = compute_move,
    [OP_R2UR] = collective_pick,       [OP_SEL] = compute_select,
    [OP_FSEL] = compute_select,        [OP_LEPC] = read_pc,
    [OP_ISETP] = compare_integers,     [OP_FSETP] = compare_reals,
    [OP_DSETP] = compare_reals,        [OP_HSETP2] = compare_reals,
    [OP_FSET] = compare_to_register,   [OP_HSET2] = compare_to_register,
    [OP_FCHK] = check_division,        [OP_PLOP3] = predicates_look_up,
    [OP_P2R] = predicates_to_register, [OP_R2P] = predicates_from_register,
    [OP_SHFL] = collective_shuffle,    [OP_VOTE] = collective_vote,
    [OP_VOTEU] = collective_vote,      [OP_MATCH] = collective_match,
    [OP_REDUX] = collective_reduce,    [OP_CREDUX] = collective_reduce,
    [OP_ELECT] = collective_elect,     [OP_S2R] = special_read,
    [OP_CS2R] = special_read,          [OP_LDC] = access_load_constant,
    [OP_LDCU] = access_load_constant,  [OP_LDSM] = access_matrices,
    [OP_STSM] = access_matrices,       [OP_QSPC] = access_query_space,
    [OP_BRA] = branch_direct,          [OP_JMP] = branch_direct,
    [OP_BRX] = branch_indirect,        [OP_BRXU] = branch_indirect,
    [OP_JMX] = branch_indirect,        [OP_CALL] = branch_call,
    [OP_RET] = branch_return,          [OP_BSSY] = sync_begin,
    [OP_BSYNC] = sync_converge,        [OP_BREAK] = sync_break,
    [OP_BMOV] = sync_move_barrier,     [OP_WARPSYNC] = sync_warp,
    [OP_YIELD] = sync_yield,           [OP_NANOSLEEP] = sync_sleep,
    [OP_BAR] = sync_barrier,           [OP_B2R] = sync_read_reduction,
    [OP_ARRIVES] = mbarrier_use,       [OP_SYNCS] = mbarrier_use,
    [OP_STAS] = access_store_remotely, [OP_REDAS] = access_store_remotely,
    [OP_UCGABAR_WAIT] = sync_cluster,  [OP_UCGABAR_ARV] = sync_cluster,
    [OP_USETMAXREG] = sync_registers,  [OP_WARPGROUP] = sync_warpgroup,
};

static Handler *handler_of_class(const Instruction *instruction)
{
    if (instruction->space == SPACE_TEXTURE)
        return access_texture;
    switch (instruction->class) {
    case CLASS_LOAD:
        return access_load;
    case CLASS_STORE:
        return access_store;
    case CLASS_ATOMIC:
        return atomic_run;
    case CLASS_ASYNC_COPY:
        return access_copy;
    case CLASS_BULK_COPY:
        return bulk_copy;
    case CLASS_EXIT:
        return branch_exit;
    default:
        return step_forget;
    }
}

static const char *assumption_of(const Instruction *instruction)
{
    if (instruction->opcode == OP_UNKNOWN &&
        (text_starts(instruction->name, "UTC") || text_ends(instruction->name, "TM")))
        return "Blackwell's tcgen05 and tensor memory are not modelled, so this time leaves out the kernel's "
               "products.";
    if (instruction->opcode == OP_UNKNOWN)
        return "An unfamiliar opcode is timed as integer arithmetic, and its results are unknown.";
    return NULL;
}

// IMAD.MOV and IMAD.U32 R, RZ, RZ, x are copies.
static bool is_disguised_move(const SassOperation *operation)
{
    const Source *factor = &operation->sources[0];
    return operation->opcode == OP_IMAD && source_is_fixed(factor) && factor->value == 0 &&
           operation->condition_count == 0 && !operation_has(operation, MOD_HI) &&
           operation->instruction->write_count == 1 && operation->predicate_results[0] == PREDICATE_TRUE;
}

static void list_needs(SassOperation *operation)
{
    for (unsigned i = 0, count = 0; i < OPERATION_SOURCES; i++) {
        uint16_t index = operation->sources[i].index;
        for (unsigned at = count; index != NO_REGISTER && at < OPERATION_SOURCES; at++)
            operation->needs[at] = index;
        count += index != NO_REGISTER;
        operation->has_needs = count > 0 && operand_is_true(&operation->sass->guard);
    }
}

void operation_choose_handler(SassOperation *operation)
{
    const Instruction *instruction = operation->instruction;
    operation->assumption = assumption_of(instruction);
    operation->run = HANDLERS[operation->opcode];
    if (is_disguised_move(operation)) {
        operation->sources[0] = operation->sources[2];
        operation->run = compute_move;
    }
    if (operation->run == compare_integers || operation->run == compare_reals ||
        operation->run == compare_to_register)
        operation->parameter = compare_orders(instruction->mnemonic);
    if (operation->run == access_load_constant)
        operation->parameter = mnemonic_access_bytes(instruction->mnemonic);
    if (operation->run == mbarrier_use)
        operation->parameter = mbarrier_form(instruction->mnemonic);
    if (operation->run == special_read)
        operation->parameter =
            special_find(operation->sass->operand_count > 1 ? operation->operands[1].name : "");
    if (operation->run)
        return;
    operation->lanewise = integer_function(operation);
    if (!operation->lanewise)
        operation->lanewise = real_function(operation);
    operation->wordwise = operation->lanewise ? words_function(operation) : NULL;
    operation->run = operation->wordwise   ? words_compute
                     : operation->lanewise ? compute_lanewise
                                           : handler_of_class(instruction);
    if (operation->wordwise)
        list_needs(operation);
    if (words_suit_wide_product(operation))
        operation->run = words_multiply_wide;
}
