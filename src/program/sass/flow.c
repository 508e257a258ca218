#include "program/sass/flow.h"

#include "base/alloc.h"
#include "program/sass/code.h"

#include <stdlib.h>

enum {
    CALL_REACH = 16,         // a slow path sets its arguments and calls within this many instructions
    ALARM_REACH = 32,        // a failed assert, within this many
    VISIT_BUDGET = 50000000, // loops past it keep the ordinary guess
};

typedef struct {
    const Program *program;
    SassInstruction *code;
    uint32_t count;
    uint32_t *first_jump, *next_jump; // lists, by target, of the branches that go there
    uint32_t *mark;                   // 1 + the header of the loop that last claimed each instruction
    uint32_t *body;
    size_t body_count, visits;
} FlowGraph;

static bool is_conditional(const FlowGraph *flow, uint32_t index)
{
    const SassInstruction *instruction = &flow->code[index];
    return !operand_is_true(&instruction->guard) ||
           (flow->program->instructions[index].opcode == OP_BRA &&
            (instruction->operand_count > 1 ||
             mnemonic_has(flow->program->instructions[index].mnemonic, "DIV") ||
             mnemonic_has(flow->program->instructions[index].mnemonic, "CONV")));
}

// ptxas leaves a long loop by a guarded CALL that never returns, to just past the loop's closing branch.
static bool is_jump(const FlowGraph *flow, uint32_t index)
{
    const Instruction *instruction = &flow->program->instructions[index];
    if (instruction->opcode == OP_CALL)
        return flow->code[index].target == index + 2 && instruction[1].opcode == OP_BRA &&
               is_conditional(flow, index);
    return instruction->opcode == OP_BRA || instruction->opcode == OP_JMP;
}

static bool leaves_function(const FlowGraph *flow, uint32_t index)
{
    const Instruction *instruction = &flow->program->instructions[index];
    return instruction->class == CLASS_EXIT || instruction->opcode == OP_RET;
}

static void find_targets(FlowGraph *flow)
{
    const SassCode *code = flow->program->behaviour;
    for (uint32_t i = 0; i < flow->count; i++)
        flow->first_jump[i] = NO_TARGET;
    for (uint32_t i = 0; i < flow->count; i++) {
        SassInstruction *instruction = &flow->code[i];
        const Instruction *described = &flow->program->instructions[i];
        instruction->target = NO_TARGET;
        if (instruction->operand_count == 0 || !(is_jump(flow, i) || described->opcode == OP_CALL))
            continue;
        const Operand *last = &sass_operands(code, i)[instruction->operand_count - 1];
        // cuobjdump shows an address that the loader has yet to fill in as 0.
        bool unrelocated = mnemonic_has(described->mnemonic, "ABS") && !last->is_symbol;
        bool indirect = described->opcode == OP_CALL && instruction->operand_count > 1;
        if (last->kind == OPERAND_INTEGER && !unrelocated && !indirect)
            instruction->target = sass_index_of(flow->program, (uint64_t)last->value);
        if (instruction->target != NO_TARGET && is_jump(flow, i)) {
            flow->next_jump[i] = flow->first_jump[instruction->target];
            flow->first_jump[instruction->target] = i;
        }
    }
    for (uint32_t i = 0; i < flow->count; i++)
        flow->code[i].falls_through =
            !(is_jump(flow, i) || leaves_function(flow, i)) || is_conditional(flow, i);
}

// What there is to avoid on the straight line from `index`, if nothing but `branch` leads into it.
static BranchGuess call_ahead(const FlowGraph *flow, uint32_t branch, uint32_t index)
{
    if (index == NO_TARGET || (index != branch + 1 && index > 0 && flow->code[index - 1].falls_through))
        return GUESS_ORDINARY;
    for (uint32_t at = index; at < flow->count && at < index + ALARM_REACH; at++) {
        const Instruction *instruction = &flow->program->instructions[at];
        uint32_t jump = flow->first_jump[at];
        if (jump != NO_TARGET && (jump != branch || flow->next_jump[jump] != NO_TARGET))
            break;
        if (instruction->opcode == OP_BPT || (instruction->opcode == OP_CALL && !is_jump(flow, at)))
            return flow->code[at].target == NO_TARGET ? GUESS_SKIP_ALARM
                   : at < index + CALL_REACH          ? GUESS_SKIP_CALL
                                                      : GUESS_ORDINARY;
        if (instruction->class == CLASS_BRANCH || instruction->class == CLASS_EXIT)
            break;
    }
    return GUESS_ORDINARY;
}

static void set_guess(FlowGraph *flow, uint32_t index, BranchGuess guess, bool taken)
{
    SassInstruction *instruction = &flow->code[index];
    if (guess > instruction->guess) {
        instruction->guess = guess;
        instruction->guess_taken = taken;
    }
}

static void avoid_calls(FlowGraph *flow, uint32_t index)
{
    if (!is_jump(flow, index) || !is_conditional(flow, index))
        return;
    BranchGuess straight = call_ahead(flow, index, index + 1),
                taken = call_ahead(flow, index, flow->code[index].target);
    if (straight != taken)
        set_guess(flow, index, MAX(straight, taken), straight > taken);
}

static void claim(FlowGraph *flow, uint32_t header, uint32_t index)
{
    if (flow->mark[index] != header + 1) {
        flow->mark[index] = header + 1;
        flow->body[flow->body_count++] = index;
    }
}

// Gathers all that reaches a backward branch to `header` without passing it. If the kernel's start does, the
// branch only returns from a block that was placed out of line, and there is no loop.
static bool gather_loop(FlowGraph *flow, uint32_t header)
{
    flow->body_count = 0;
    claim(flow, header, header);
    for (uint32_t jump = flow->first_jump[header]; jump != NO_TARGET; jump = flow->next_jump[jump])
        if (jump >= header)
            claim(flow, header, jump);
    for (size_t i = 1; i < flow->body_count; i++) {
        uint32_t index = flow->body[i];
        if (index == 0 || ++flow->visits > VISIT_BUDGET)
            return false;
        if (flow->code[index - 1].falls_through)
            claim(flow, header, index - 1);
        for (uint32_t jump = flow->first_jump[index]; jump != NO_TARGET; jump = flow->next_jump[jump])
            claim(flow, header, jump);
    }
    return flow->body_count > 1 || flow->code[header].target == header;
}

static void guess_exits(FlowGraph *flow, uint32_t header)
{
    uint32_t last = NO_TARGET;
    bool last_taken = false;
    for (size_t i = 0; i < flow->body_count; i++) {
        uint32_t index = flow->body[i], target = flow->code[index].target;
        if (!(is_jump(flow, index) || leaves_function(flow, index)) || !is_conditional(flow, index))
            continue;
        bool taken_stays = target != NO_TARGET && flow->mark[target] == header + 1;
        bool straight_stays = index + 1 < flow->count && flow->mark[index + 1] == header + 1;
        if (taken_stays == straight_stays)
            continue;
        set_guess(flow, index, GUESS_STAY, taken_stays);
        if (last == NO_TARGET || index > last) {
            last = index;
            last_taken = !taken_stays;
        }
    }
    if (last != NO_TARGET)
        set_guess(flow, last, GUESS_LEAVE_LOOP, last_taken);
}

void flow_analyse(Program *program)
{
    size_t count = program->instruction_count;
    uint32_t *lists = alloc_new(4 * count, sizeof *lists);
    FlowGraph flow = {
        .program = program,
        .code = ((SassCode *)program->behaviour)->instructions,
        .count = (uint32_t)count,
        .first_jump = lists,
        .next_jump = lists + count,
        .mark = lists + 2 * count,
        .body = lists + 3 * count,
    };
    find_targets(&flow);
    for (uint32_t i = 0; i < flow.count; i++) {
        avoid_calls(&flow, i);
        if (!gather_loop(&flow, i))
            continue;
        guess_exits(&flow, i);
        ProgramLoop loop = {i, i};
        while (loop.last + 1 < flow.count && flow.mark[loop.last + 1] == i + 1)
            loop.last++;
        ARRAY_PUSH(program->loops, program->loop_count, program->loop_capacity, loop);
    }
    free(lists);
}
