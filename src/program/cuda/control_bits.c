// Stall counts for results of fixed latency, and scoreboards for the others.
#include "gpu/timing.h"
#include "program/cuda/machine.h"
#include "program/sass/roles.h"

#include <stdlib.h>

// The stall counts that ptxas gives: a predicate before it guards, a branch, and a barrier.
enum {
    GUARD_LATENCY = 13,
    BRANCH_STALL = 5,
    BARRIER_STALL = 6,
    LONGEST_STALL = 15,
    SCOREBOARD_DELAY = 2,
    LOOK_AHEAD = 256
};

typedef struct {
    uint8_t scoreboards[REGISTER_COUNT]; // by register: those that its pending results have raised
} Pendings;

typedef struct {
    Program *program;
    Timing timing;
    Pendings **at_targets; // by instruction: what jumps bring there, or NULL
} Annotator;

static bool has_variable_latency(const Annotator *annotator, const Instruction *instruction)
{
    return instruction->write_count &&
           (instruction->class != CLASS_MATH ||
            (instruction->pipe == PIPE_FP64 && annotator->timing.has.shared_fp64));
}

#define FOR_EACH_REGISTER(reg, ranges, range_count)                                                          \
    for (const RegisterRange *range = (ranges); range < (ranges) + (range_count); range++)                   \
        for (Register reg = range->first; (reg) < range->first + range->count; (reg)++)

static size_t first_use(const Program *program, size_t producer)
{
    const Instruction *made = &program->instructions[producer];
    size_t at = producer + 1;
    for (; at < MIN(program->instruction_count, producer + LOOK_AHEAD); at++)
        FOR_EACH_REGISTER(reg, made->writes, made->write_count)
    if (instruction_reads(&program->instructions[at], reg))
        return at;
    return at;
}

// There are six. A result shares the one whose wait comes nearest to its own use, if none is free.
static void choose_scoreboards(Annotator *annotator)
{
    Program *program = annotator->program;
    size_t due[SCOREBOARD_COUNT] = {0}, first = 0;
    // The first counts the groups of asynchronous copies, if there are any.
    for (size_t at = 0; at < program->instruction_count; at++) {
        if (program->instructions[at].class == CLASS_ASYNC_COMMIT) {
            program->instructions[at].control.write_scoreboard = 0;
            first = 1;
        }
    }
    for (size_t at = 0; at < program->instruction_count; at++) {
        if (!has_variable_latency(annotator, &program->instructions[at]))
            continue;
        size_t use = first_use(program, at), best = 0, best_distance = SIZE_MAX;
        for (size_t i = first; i < SCOREBOARD_COUNT; i++) {
            size_t distance = due[i] == use  ? 0
                              : due[i] <= at ? 1
                                             : 2 + (due[i] > use ? due[i] - use : use - due[i]);
            best = distance < best_distance ? i : best;
            best_distance = MIN(distance, best_distance);
        }
        due[best] = due[best] <= at ? use : MIN(due[best], use);
        program->instructions[at].control.write_scoreboard = (uint8_t)best;
    }
}

// True if it adds anything.
static bool merge_pendings(Pendings *into, const Pendings *from)
{
    bool adds = false;
    for (size_t reg = 0; reg < REGISTER_COUNT; reg++) {
        adds |= (from->scoreboards[reg] & ~into->scoreboards[reg]) != 0;
        into->scoreboards[reg] |= from->scoreboards[reg];
    }
    return adds;
}

// True if a jump has brought something new back to the head of a loop.
static bool find_waits(Annotator *annotator, Compiler *compiler)
{
    Pendings pending = {0};
    bool goes_on = false;
    for (size_t at = 0; at < annotator->program->instruction_count; at++) {
        Instruction *instruction = &annotator->program->instructions[at];
        ControlBits *control = &instruction->control;
        if (annotator->at_targets[at])
            merge_pendings(&pending, annotator->at_targets[at]);
        FOR_EACH_REGISTER(reg, instruction->reads, instruction->read_count)
        control->wait_mask |= pending.scoreboards[reg];
        FOR_EACH_REGISTER(reg, instruction->writes, instruction->write_count)
        control->wait_mask |= pending.scoreboards[reg];
        for (size_t reg = 0; control->wait_mask && reg < REGISTER_COUNT; reg++)
            pending.scoreboards[reg] &= (uint8_t)~control->wait_mask;
        FOR_EACH_REGISTER(reg, instruction->writes,
                          control->write_scoreboard == SCOREBOARD_NONE ? 0 : instruction->write_count)
        pending.scoreboards[reg] = (uint8_t)(1U << control->write_scoreboard);
        if (instruction->opcode == OP_BRA) {
            size_t target = strtoul(strrchr(instruction->text, ' '), NULL, 16) / INSTRUCTION_BYTES;
            Pendings **brought = &annotator->at_targets[target];
            *brought = *brought ? *brought : compiler_allocate(compiler, 1, sizeof **brought);
            goes_on |= merge_pendings(*brought, &pending) && target <= at;
        }
        if ((instruction->opcode == OP_BRA || instruction->opcode == OP_EXIT) && *instruction->text != '@')
            pending = (Pendings){0};
    }
    return goes_on;
}

// A taken branch lasts longer than any fixed latency, so the straight line is all that counts.
static void find_stalls(Annotator *annotator)
{
    uint64_t written[REGISTER_COUNT] = {0}, ready[REGISTER_COUNT] = {0}, now = GUARD_LATENCY;
    Instruction *all = annotator->program->instructions;
    for (size_t at = 0; at < annotator->program->instruction_count; at++) {
        Instruction *instruction = &all[at];
        uint64_t start = now;
        FOR_EACH_REGISTER(reg, instruction->reads, instruction->read_count)
        start = MAX(start, *instruction->text == '@' && range == instruction->reads && ready[reg]
                               ? written[reg] + GUARD_LATENCY
                               : ready[reg]);
        if (at > 0 && all[at - 1].control.write_scoreboard != SCOREBOARD_NONE &&
            instruction->control.wait_mask >> all[at - 1].control.write_scoreboard & 1)
            start = MAX(start, now - all[at - 1].control.stall + SCOREBOARD_DELAY);
        if (at > 0)
            all[at - 1].control.stall =
                (uint8_t)MIN(all[at - 1].control.stall + start - now, (uint64_t)LONGEST_STALL);
        FOR_EACH_REGISTER(reg, instruction->writes, instruction->write_count)
        {
            written[reg] = start;
            ready[reg] = has_variable_latency(annotator, instruction)
                             ? 0
                             : start + (instruction->pipe == PIPE_FP64 ? annotator->timing.latency.fp64
                                                                       : annotator->timing.latency.alu);
        }
        bool is_control = instruction->class == CLASS_BRANCH || instruction->class == CLASS_EXIT ||
                          instruction->opcode == OP_BSYNC;
        instruction->control.stall = is_control                            ? BRANCH_STALL
                                     : instruction->class == CLASS_BARRIER ? BARRIER_STALL
                                                                           : 1;
        now = start + instruction->control.stall;
    }
}

// A source that the next instruction has in the same position is kept in the reuse cache.
static void mark_reuse(Listing *listing, const Program *program, size_t at)
{
    const Instruction *instruction = &program->instructions[at];
    Buffer text = {0};
    const char *rest = instruction->text;
    for (unsigned port = 0;
         instruction->class == CLASS_MATH && instruction[1].class == CLASS_MATH && port < INSTRUCTION_PORTS;
         port++) {
        Register reg = instruction->ports[port];
        char name[REGISTER_NAME_SIZE];
        if (reg == REGISTER_NONE || reg != instruction[1].ports[port] || instruction_writes(instruction, reg))
            continue;
        const char *found = rest;
        size_t length = strlen(register_name(reg, name));
        while ((found = strstr(found + 1, name)) && found[length] && found[length] != ',')
            continue;
        if (found) {
            buffer_printf(&text, "%.*s.reuse", (int)(found + length - rest), rest);
            rest = found + length;
        }
        if (!*rest)
            break;
    }
    buffer_add(&text, rest);
    listing->instructions[at].text = interner_add_text(listing->texts, text.data);
    buffer_free(&text);
}

typedef struct {
    MachineCode *machine;
    Listing *listing;
    Program *program;
} Annotation;

static void annotate(void *context)
{
    const Annotation *work = context;
    Compiler *compiler = work->machine->compiler;
    Listing *listing = work->listing;
    Annotator annotator = {work->program, timing_of((int)work->machine->architecture),
                           compiler_allocate(compiler, listing->instruction_count + 1, sizeof(Pendings *))};
    for (size_t at = 0; at < listing->instruction_count; at++) {
        Error error;
        if (!sass_append_text(work->program, listing_text(listing, listing->instructions[at].text), &error))
            compiler_fail(compiler, NULL, "the built-in compiler made an instruction that is none: %s",
                          error.message);
    }
    choose_scoreboards(&annotator);
    while (find_waits(&annotator, compiler))
        compiler_spend(compiler, NULL, listing->instruction_count);
    find_stalls(&annotator);
    for (size_t at = 0; at < listing->instruction_count; at++) {
        const ControlBits *control = &work->program->instructions[at].control;
        listing->instructions[at].control = listed_control(control->stall, false, control->write_scoreboard,
                                                           SCOREBOARD_NONE, control->wait_mask);
        if (at + 1 < listing->instruction_count)
            mark_reuse(listing, work->program, at);
    }
}

void set_control_bits(MachineCode *machine, Listing *listing)
{
    Annotation work = {machine, listing, program_new(PROGRAM_SASS)};
    bool is_done = compiler_attempt(machine->compiler, annotate, &work);
    program_free(work.program);
    if (!is_done)
        compiler_fail_again(machine->compiler, &machine->compiler->error);
}
