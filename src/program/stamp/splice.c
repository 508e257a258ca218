#include "program/stamp/splice.h"

#include "base/alloc.h"
#include "program/sass/code.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

// Stall counts that cover any arithmetic result, any uniform result or predicate, and a scoreboard's rise.
enum { RESULT = 6, SLOW_RESULT = 13, RAISED = 2 };
enum { PADDED_INSTRUCTIONS = 64 }; // so that no later section loses its alignment

typedef struct {
    Splice *splice;
    const Program *program;
    const Encoding *original;
    const Launch *launch;
    LogPlace log;
    const Site *sites;
} Splicer;

static size_t add(Splicer *splicer, Encoding encoding, uint32_t origin)
{
    Splice *splice = splicer->splice;
    splice->about = alloc_reserve(splice->about, &splice->about_capacity, splice->count + 1, sizeof(Spliced));
    splice->about[splice->count] = (Spliced){origin, -1};
    return ARRAY_PUSH(splice->code, splice->count, splice->capacity, encoding);
}

static size_t emit(Splicer *splicer, Encoding encoding, unsigned stall)
{
    return add(splicer, encoding_stalling(encoding, stall), NO_ORIGIN);
}

static Encoding aimed(const Splicer *splicer, Opcode opcode, Encoding encoding, size_t from, int64_t target)
{
    return encoding_at_distance(splicer->program->architecture, opcode, encoding,
                                target - (int64_t)(from + 1) * INSTRUCTION_BYTES);
}

static void aim(Splicer *splicer, size_t index, Opcode opcode, int64_t target)
{
    Splice *splice = splicer->splice;
    splice->code[index] = aimed(splicer, opcode, splice->code[index], index, target);
    splice->about[index].target = target;
}

static int64_t place_of(size_t index)
{
    return (int64_t)index * INSTRUCTION_BYTES;
}

static void emit_special(Splicer *splicer, unsigned to, unsigned special)
{
    emit(splicer, encoding_raising(encode_special(to, special), 0, SCOREBOARD_NONE), RAISED);
}

static void emit_store(Splicer *splicer, size_t offset, unsigned from, unsigned words, unsigned scoreboard)
{
    Encoding store = encode_store(splicer->program->architecture, splicer->splice->room.address,
                                  (uint32_t)offset, from, words);
    emit(splicer, encoding_raising(store, SCOREBOARD_NONE, scoreboard), RAISED);
}

// Other SMs take back the instruction that the entry replaces, and return.
static void emit_choice_of_sm(Splicer *splicer)
{
    emit_special(splicer, 0, SPECIAL_SM_ID);
    emit(splicer, encoding_waiting(encode_is_zero(0, 0), 1), SLOW_RESULT);
    size_t branch = add(splicer, encoding_guarded(encode_branch(), 0), NO_ORIGIN);
    add(splicer, encoding_without_reuse(splicer->original[0]), 0);
    aim(splicer, add(splicer, encode_branch(), NO_ORIGIN), OP_BRA, INSTRUCTION_BYTES);
    aim(splicer, branch, OP_BRA, place_of(splicer->splice->count));
}

// Leaves the linear index in `first`, and uses the two registers after it.
static void emit_index(Splicer *splicer, unsigned first, unsigned special, Dim3 shape)
{
    unsigned axes = shape.z > 1 ? 3 : shape.y > 1 ? 2 : 1;
    for (unsigned axis = 0; axis < axes; axis++)
        emit_special(splicer, first + axis, special + axis);
    for (unsigned axis = axes - 1; axis-- > 0;)
        emit(splicer,
             encoding_waiting(encode_multiply_add(first + axis, first + axis + 1, dim3_side(shape, (int)axis),
                                                  first + axis),
                              1),
             RESULT);
}

// Finds the warp's log and starts it. No register holds anything yet.
static void emit_prologue(Splicer *splicer)
{
    enum { BASE = 0, START = 4, BLOCK = 8, THREAD = 11 };
    const StampRoom *room = &splicer->splice->room;
    unsigned architecture = splicer->program->architecture;
    emit_special(splicer, START + 1, SPECIAL_VIRTUAL_ID);
    emit_special(splicer, START + 2, SPECIAL_SM_ID);
    emit_index(splicer, BLOCK, SPECIAL_GRID_BLOCK_X, splicer->launch->grid);
    emit_index(splicer, THREAD, SPECIAL_THREAD_X, splicer->launch->block);
    emit(splicer, encode_move(START + 3, 1), RAISED);
    emit(splicer, encode_move(BASE, (uint32_t)splicer->log.address), RAISED);
    emit(splicer, encode_uniform_move(room->address + 1, (uint32_t)(splicer->log.address >> 32)), RAISED);
    emit(splicer, encode_uniform_move(room->count, 0), RAISED);
    emit(splicer, encoding_waiting(encode_shift_right(THREAD, THREAD, 5), 1), RESULT);
    emit(splicer, encode_multiply_add(BLOCK, BLOCK, (uint32_t)splicer->launch->block_warps, THREAD), RESULT);
    emit(splicer, encode_multiply_add(BASE, BLOCK, splicer->log.records * (uint32_t)sizeof(LogRecord), BASE),
         SLOW_RESULT);
    // Before sm_90 its latency varies.
    emit(splicer,
         encoding_raising(encode_to_uniform(architecture, room->address, BASE),
                          architecture < 90 ? 0 : SCOREBOARD_NONE, SCOREBOARD_NONE),
         SLOW_RESULT);
    emit(splicer, encoding_waiting(encode_uniform_is_below(room->has_room, room->count, 1), 1), RAISED);
    emit(splicer, encode_clock(START), RESULT);
    emit_store(splicer, 0, START, 4, 0);
    emit(splicer, encoding_waiting(encode_uniform_add(room->address, sizeof(LogRecord)), 1), RAISED);
}

// The one that guards the data register until the store has read it: the stamps' own, or else the one that is
// least likely to be waiting for something else.
static unsigned guard_at(const StampRoom *room, const Site *site)
{
    if (room->scoreboard != SCOREBOARD_NONE)
        return room->scoreboard;
    const unsigned avoided[] = {room->counted | site->pending, room->counted | site->slow, room->counted};
    for (size_t i = 0; i < COUNT_OF(avoided); i++)
        for (unsigned scoreboard = 0; scoreboard < SCOREBOARD_COUNT; scoreboard++)
            if (!(avoided[i] >> scoreboard & 1))
                return scoreboard;
    return 0;
}

// The clock read takes over the wait of the instruction that it stands before.
static void emit_stamp(Splicer *splicer, size_t index, uint32_t number)
{
    const StampRoom *room = &splicer->splice->room;
    const Site *site = &splicer->sites[index];
    unsigned guard = guard_at(room, site), read = 1U << guard, data = room->data;
    bool is_own = guard == room->scoreboard;
    // A deferred barrier lets a clock read through, but holds a store.
    if (site->follows_deferral)
        emit_store(splicer, offsetof(LogRecord, stamp.unused), data, 1, SCOREBOARD_NONE);
    unsigned waits = splicer->program->instructions[index].control.wait_mask | (is_own ? read : 0);
    emit(splicer, encoding_waiting(encode_clock(data), waits), RAISED);
    if (room->has_pair)
        emit(splicer, encode_active_lanes(data + 1), RAISED);
    emit(splicer, encode_uniform_add(room->count, 1),
         site->kind == SITE_EXIT ? SLOW_RESULT : RESULT - RAISED);
    if (site->kind == SITE_EXIT) {
        emit_store(splicer, offsetof(LogRecord, stamp.exit_clock), data, 1, guard);
        emit(splicer, encoding_waiting(encode_from_uniform(data, room->count), read), RESULT);
    }
    emit(splicer, encode_shift_add(data, data, STAMP_SITE_BITS, number), RESULT);
    emit_store(splicer, offsetof(LogRecord, stamp.word), data, room->has_pair ? 2 : 1, guard);
    if (!room->has_pair && site->may_be_divergent) {
        emit(splicer, encoding_waiting(encode_active_lanes(data), read), RESULT);
        emit_store(splicer, offsetof(LogRecord, stamp.mask), data, 1, guard);
    }
    emit(splicer, encoding_guarded(encode_uniform_add(room->address, sizeof(LogRecord)), room->has_room),
         RAISED);
    emit(splicer,
         encoding_waiting(encode_uniform_is_below(room->has_room, room->count, splicer->log.records - 2),
                          is_own ? 0 : read),
         1);
}

static bool goes_by_register(const Program *program, size_t index)
{
    Opcode opcode = program->instructions[index].opcode;
    return opcode == OP_RET || opcode == OP_BRX || opcode == OP_BRXU ||
           (opcode == OP_CALL &&
            ((const SassCode *)program->behaviour)->instructions[index].operand_count > 1);
}

int64_t splice_target_of(const Program *program, size_t index)
{
    const SassCode *code = program->behaviour;
    const Instruction *instruction = &program->instructions[index];
    Opcode opcode = instruction->opcode;
    bool leads = opcode == OP_BSSY ||
                 (opcode == OP_WARPSYNC && mnemonic_has(instruction->mnemonic, "COLLECTIVE")) ||
                 (instruction->class == CLASS_BRANCH && !mnemonic_has(instruction->mnemonic, "ABS"));
    if (!leads)
        return -1;
    unsigned count = code->instructions[index].operand_count;
    const Operand *last = count ? &sass_operands(code, index)[count - 1] : NULL;
    int64_t written = last && last->kind == OPERAND_INTEGER ? last->value : 0;
    return opcode == OP_BRX || opcode == OP_BRXU ? instruction->pc + INSTRUCTION_BYTES + written : written;
}

// Return addresses and jump tables hold places in the original. A register's base therefore moves to a table
// of branches, each of which lies where its target's original would.
static void aim_copy(Splicer *splicer, const size_t *starts, const size_t *places)
{
    const Program *program = splicer->program;
    size_t table = splicer->splice->count;
    bool needs_table = false;
    for (size_t i = 0; i < program->instruction_count; i++) {
        int64_t target = splice_target_of(program, i);
        needs_table |= target >= 0 && goes_by_register(program, i);
        if (target >= 0)
            aim(splicer, places[i], program->instructions[i].opcode,
                goes_by_register(program, i) ? place_of(table) + target
                                             : place_of(starts[target / INSTRUCTION_BYTES]));
    }
    for (size_t i = 0; needs_table && i < program->instruction_count; i++)
        aim(splicer, add(splicer, encode_branch(), NO_ORIGIN), OP_BRA, place_of(starts[i]));
}

static void emit_level(Splicer *splicer, const bool *is_chosen, StampedLevel *level)
{
    Splice *splice = splicer->splice;
    const Program *program = splicer->program;
    level->for_first_sm = aimed(splicer, OP_BRA, encode_branch(), 0, place_of(splice->count));
    emit_choice_of_sm(splicer);
    level->for_every_sm = aimed(splicer, OP_BRA, encode_branch(), 0, place_of(splice->count));
    emit_prologue(splicer);
    size_t *starts = alloc_new(2 * program->instruction_count, sizeof *starts),
           *places = starts + program->instruction_count;
    for (size_t i = 0; i < program->instruction_count; i++) {
        const Instruction *instruction = &program->instructions[i];
        starts[i] = splice->count;
        if (is_chosen[i]) {
            splice->code[splice->count - 1] = encoding_without_reuse(splice->code[splice->count - 1]);
            level->sites.pcs[level->sites.count] = instruction->pc;
            level->sites.is_exit[level->sites.count++] = splicer->sites[i].kind == SITE_EXIT;
            emit_stamp(splicer, i, level->sites.count);
        }
        places[i] = splice->room.data == STACK_REGISTER && sets_stack_pointer(instruction)
                        ? emit(splicer, encoding_waiting(encode_nop(), instruction->control.wait_mask),
                               MAX(instruction->control.stall, 1U))
                        : add(splicer, splicer->original[i], (uint32_t)i);
    }
    aim_copy(splicer, starts, places);
    free(starts);
}

// The listing and the code are read in two ways, which must agree.
static bool check_targets(const Program *program, const Encoding *code, const Site *sites, Error *error)
{
    size_t exits = 0;
    for (size_t i = 0; i < program->instruction_count; i++) {
        const Instruction *instruction = &program->instructions[i];
        int64_t target = splice_target_of(program, i);
        exits += sites[i].kind == SITE_EXIT;
        if (instruction->pc != place_of(i) || target >= place_of(program->instruction_count) || target < -1 ||
            (target >= 0 && target != place_of(i + 1) + encoding_distance(program->architecture,
                                                                          instruction->opcode, code[i])))
            return error_set(error, "the target of its %s at 0x%04x is not understood", instruction->name,
                             instruction->pc);
    }
    return exits <= STAMP_MAX_SITES || error_set(error, "it has over %d exits", STAMP_MAX_SITES);
}

Splice *splice_new(const Program *program, const Encoding *code, const SmLimits *sm, const Launch *launch,
                   LogPlace log, Error *error)
{
    size_t count = program->instruction_count;
    Site *sites = sites_find(program);
    Splice *splice = alloc_new(1, sizeof *splice);
    if (!room_find(program, sm, launch, &splice->room, error) ||
        !check_targets(program, code, sites, error)) {
        free(sites);
        free(splice);
        return NULL;
    }
    Splicer splicer = {splice, program, code, launch, log, sites};
    for (size_t i = 0; i < count; i++) {
        add(&splicer, code[i], (uint32_t)i);
        splice->about[i].target = splice_target_of(program, i);
    }
    bool *lower = NULL;
    for (unsigned level = 0; level < STAMP_LEVELS; level++) {
        bool *is_chosen = sites_thin(sites, count, level);
        if (!lower || memcmp(lower, is_chosen, count) != 0)
            emit_level(&splicer, is_chosen, &splice->levels[level]);
        free(lower);
        lower = is_chosen;
    }
    // The fetch runs ahead of the last instruction.
    for (size_t pad = 0; pad < PADDED_INSTRUCTIONS / 4 || (splice->count - count) % PADDED_INSTRUCTIONS;
         pad++)
        emit(&splicer, encode_nop(), 1);
    splice->code[0] = splice->levels[0].for_first_sm;
    splice->about[0] = (Spliced){NO_ORIGIN, place_of(count)};
    free(lower);
    free(sites);
    return splice;
}

void splice_free(Splice *splice)
{
    if (!splice)
        return;
    free(splice->code);
    free(splice->about);
    free(splice);
}
