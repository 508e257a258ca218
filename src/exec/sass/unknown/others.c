#include "exec/sass/unknown/others.h"

#include "base/alloc.h"
#include "base/text.h"
#include "exec/sass/handlers.h"

#include <stdlib.h>
#include <string.h>

// How far the code is searched, in instructions.
enum { LONGEST_POLL = 64, FENCE_DISTANCE = 128, DEEPEST_ORIGIN = 6 };
enum { SIDES = 3, ORIGIN_OTHER = 1 << SIDES };

static bool writes(const Instruction *instruction, Register reg)
{
    for (const RegisterRange *range = instruction->writes;
         range < instruction->writes + instruction->write_count; range++)
        if (reg >= range->first && reg < range->first + range->count)
            return true;
    return false;
}

// A bit for each side of the block's index from which the nearest writer above `index` computes the register.
static unsigned origin_of(const SassOperation *operations, size_t index, Register reg, unsigned depth)
{
    if (reg == REGISTER_NONE)
        return 0;
    while (index > 0 && !writes(operations[index - 1].instruction, reg))
        index--;
    if (index-- == 0 || depth == DEEPEST_ORIGIN)
        return ORIGIN_OTHER;
    const SassOperation *writer = &operations[index];
    if (writer->run == special_read)
        return text_starts(writer->operands[1].name, "SR_CTAID.")
                   ? 1U << (writer->operands[1].name[strlen("SR_CTAID.")] - 'X') % SIDES
                   : ORIGIN_OTHER;
    if (writer->instruction->space != SPACE_NONE && writer->instruction->space != SPACE_CONSTANT)
        return ORIGIN_OTHER;
    unsigned origin = 0;
    for (unsigned i = writer->sass->result_count; i < writer->sass->operand_count; i++)
        origin |= origin_of(operations, index, writer->operands[i].reg, depth + 1) |
                  origin_of(operations, index, writer->operands[i].uniform, depth + 1);
    return origin;
}

static unsigned origin_of_address(const SassOperation *operations, size_t index)
{
    const SassOperation *operation = &operations[index];
    for (const Operand *operand = operation->operands;
         operand < operation->operands + operation->sass->operand_count; operand++)
        if (operand->kind == OPERAND_ADDRESS)
            return origin_of(operations, index, operand->reg, 0) |
                   origin_of(operations, index, operand->uniform, 0);
    return ORIGIN_OTHER;
}

// In a short loop that does not move on: nothing in it writes the load's address.
static bool polls(const SassOperation *operations, size_t count, size_t index)
{
    uint16_t base = operations[index].addresses[0].base.index;
    for (size_t end = index + 1; end < MIN(count, index + LONGEST_POLL); end++) {
        size_t start = operations[end].sass->target;
        if (start > index || start + LONGEST_POLL < index || operations[end].opcode != OP_BRA)
            continue;
        while (start < end && (operations[start].result != base || base == NO_REGISTER ||
                               operations[start].run == access_load_constant))
            start++;
        return start == end;
    }
    return false;
}

static bool follows_fence(const SassOperation *operations, size_t index)
{
    for (size_t at = index - MIN(index, FENCE_DISTANCE); at < index; at++)
        if (operations[at].instruction->class == CLASS_FENCE &&
            operations[at].instruction->modifiers.goes_to_l2)
            return true;
    return false;
}

static bool can_run_again(const SassOperation *operations, size_t count, size_t index)
{
    bool *is_reached = alloc_new(count, sizeof *is_reached);
    size_t *starts = alloc_new(count + 1, sizeof *starts), start_count = 0;
    starts[start_count++] = index + 1;
    while (start_count > 0) {
        for (size_t at = starts[--start_count]; at < count && !is_reached[at]; at++) {
            is_reached[at] = true;
            if (operations[at].sass->target != NO_TARGET)
                starts[start_count++] = operations[at].sass->target;
            if (!operations[at].sass->falls_through)
                break;
        }
    }
    bool can = is_reached[index];
    free(is_reached);
    free(starts);
    return can;
}

void others_find_tie(SassOperation *operations, size_t count, size_t index)
{
    SassOperation *operation = &operations[index];
    const Instruction *instruction = operation->instruction;
    if (!operation->decides || (instruction->space != SPACE_GLOBAL && instruction->space != SPACE_GENERIC))
        return;
    if (instruction->class == CLASS_LOAD && instruction->modifiers.goes_to_l2 &&
        polls(operations, count, index)) {
        operation->tie = TIE_FLAG;
        for (size_t at = index + 1; at < MIN(count, index + LONGEST_POLL); at++)
            operations[at].tie = operations[at].sass->guess == GUESS_STAY ? TIE_FLAG : TIE_NONE;
    }
    if (instruction->class != CLASS_ATOMIC || operation_has(operation, MOD_F32) ||
        !(operation_has(operation, MOD_ADD) || operation_has(operation, MOD_INC)))
        return;
    unsigned origin = origin_of_address(operations, index);
    operation->tally_sides = (uint8_t)origin;
    if (origin < ORIGIN_OTHER && follows_fence(operations, index) && !can_run_again(operations, count, index))
        operation->tie = TIE_TALLY;
    else if (origin == 0)
        operation->tie = TIE_TICKET;
}

bool others_exist(const SassExecutor *executor)
{
    Launch clusters = launch_of_clusters(executor->launch);
    return clusters.blocks > 1 && clusters.sms > 1;
}

// Blocks finish in the order of their index, but for this SM's last, which ends the launch.
static Draws draws_of_tally(SassStep *step)
{
    const Launch *launch = step->executor->launch;
    int64_t block = (int64_t)step->warp->place.block;
    Dim3 grid = launch->grid, at = dim3_position(grid, block);
    uint32_t *sides[SIDES] = {&grid.x, &grid.y, &grid.z}, *places[SIDES] = {&at.x, &at.y, &at.z};
    for (unsigned side = 0; side < SIDES; side++) {
        if (step->operation->tally_sides >> side & 1) {
            *sides[side] = 1;
            *places[side] = 0;
        }
    }
    int64_t last = dim3_count(grid) - 1;
    effect_assume(step->effect, STAKE_SLIGHT,
                  "The blocks count themselves as they finish; this SM's last block is taken to come last.");
    return (Draws){(uint64_t)(block + launch->sms >= launch->blocks
                                  ? last
                                  : MIN(dim3_index(grid, at), MAX(last - 1, 0))),
                   0};
}

Draws others_draws(SassStep *step)
{
    if (step->operation->tie == TIE_TALLY)
        return draws_of_tally(step);
    const Launch *launch = step->executor->launch;
    Launch clusters = launch_of_clusters(launch);
    uint64_t busy = (uint64_t)MIN(clusters.blocks, clusters.sms),
             turn = (uint64_t)launch_cluster_of_block(launch, (int64_t)step->warp->place.block) % busy;
    effect_assume(step->effect, STAKE_SLIGHT,
                  "The blocks draw from a counter in global memory; the SMs are taken to draw in turn.");
    step->effect->draws_work = true;
    return (Draws){turn, busy - 1 - turn};
}
