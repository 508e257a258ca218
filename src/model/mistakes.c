// Each warp has a vector clock (Fidge and Mattern, 1988), which barriers join. Two accesses race unless the
// clock of the later one's warp has seen the earlier.
#include "model/mistakes.h"

#include "base/alloc.h"
#include "base/intern.h"
#include "base/text.h"
#include "program/sass/resources.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_WARPS = 32,
    MOST_TOUCHES = 4000000, // of lanes, so that a long run stays quick
    SPACE_BYTES = 256 << 10,
    PAGE_BYTES = 4096,
    MOST_ARRAYS = 64, // of a sketch
};

typedef struct {
    uint32_t seen[MOST_WARPS];
} Clock;

typedef struct {
    uint32_t instruction, time; // by its warp's clock; 0 if there was none
    uint32_t thread;
} PastAccess;

// The last store, and the last loads and atomics of two warps.
typedef struct {
    PastAccess write, reads[2], updates[2];
} Shadow;

// One lane's part of an access.
typedef struct {
    const CheckedIssue *issue;
    PastAccess touch;
    uint32_t address;
} LaneAccess;

struct Checker {
    const Plan *plan;
    Findings *findings;
    uint32_t block, exits;
    uint32_t grain;      // bytes that one Shadow stands for
    uint32_t first, end; // of the block's shared memory; `end` is 0 if it is not known
    uint64_t touches;
    bool sees_all_stores;
    LaneAccess unwritten; // the first such read since the last barrier; its `issue` is NULL if there is none
    CheckedIssue unwritten_issue;
    uint32_t unsure; // warps whose path rests on a guess, until their next barrier
    Clock clocks[MOST_WARPS], barriers[BARRIER_COUNT], exited;
    Interner *arrays, *reported;
    Shadow *pages[MOST_ARRAYS][SPACE_BYTES / PAGE_BYTES];
};

static uint32_t warp_size(const Checker *checker)
{
    return (uint32_t)checker->plan->launch.warp_size;
}

static bool is_compare_and_swap(const Instruction *instruction)
{
    return mnemonic_has(instruction->mnemonic, "CAS") || mnemonic_has(instruction->mnemonic, "CAST");
}

// Locks, flags and mbarriers order accesses too.
static bool orders_unseen(const Instruction *instruction)
{
    bool is_lock = instruction->class == CLASS_ATOMIC && (mnemonic_has(instruction->mnemonic, "EXCH") ||
                                                          mnemonic_has(instruction->mnemonic, "ARRIVE"));
    return is_lock || (instruction->class == CLASS_FENCE && !instruction->modifiers.goes_to_l2) ||
           instruction->opcode == OP_SYNCS || instruction->opcode == OP_ARRIVES ||
           instruction->opcode == OP_UCGABAR_WAIT || instruction->opcode == OP_STAS ||
           instruction->opcode == OP_REDAS || instruction->opcode == OP_UNKNOWN;
}

Checker *checker_new(const Plan *plan, Findings *findings)
{
    const Program *program = plan->program;
    uint32_t bytes = (uint32_t)(plan->launch.smem + plan->launch.dynamic_smem), grain = 4;
    bool has_stores = false, has_copies = false;
    for (const Instruction *at = program->instructions;
         at < program->instructions + program->instruction_count; at++) {
        if (orders_unseen(at))
            return NULL;
        bool is_shared = at->space == SPACE_SHARED || at->space == SPACE_GENERIC;
        grain = is_shared ? CLAMP(at->access_bytes, 1U, grain) : grain;
        has_stores |= is_shared && at->class != CLASS_LOAD;
        has_copies |= at->class == CLASS_ASYNC_COPY || at->class == CLASS_BULK_COPY;
    }
    if (program->kind == PROGRAM_TRACE || plan->launch.block_warps > MOST_WARPS)
        return NULL;
    for (size_t i = 0; i < program->override_count; i++)
        if (program->overrides[i].kind == OVERRIDE_SUPPOSITION)
            return NULL;
    Checker *checker = alloc_new(1, sizeof *checker);
    checker->plan = plan;
    checker->findings = findings;
    checker->block = (uint32_t)launch_nth_block_on_sm(&plan->launch, (int)plan->sm, 0);
    checker->grain = grain;
    checker->first = resources_reserved_shared(program->architecture);
    checker->end = bytes && program->kind == PROGRAM_SASS ? checker->first + bytes : 0;
    checker->sees_all_stores = !has_copies && (has_stores || program->kind == PROGRAM_SASS);
    checker->arrays = interner_new();
    checker->reported = interner_new();
    for (uint32_t warp = 0; warp < MOST_WARPS; warp++)
        checker->clocks[warp].seen[warp] = 1;
    findings->has_checked_races = !has_copies; // their writes are not followed
    return checker;
}

void checker_free(Checker *checker)
{
    if (!checker)
        return;
    for (size_t array = 0; array < MOST_ARRAYS; array++)
        for (size_t page = 0; page < COUNT_OF(checker->pages[0]); page++)
            free(checker->pages[array][page]);
    interner_free(checker->arrays);
    interner_free(checker->reported);
    free(checker);
}

static const Instruction *instruction_of(const Checker *checker, PastAccess touch)
{
    return &checker->plan->program->instructions[touch.instruction];
}

// Unrolled copies of a line count as one place.
static uint64_t place_of(const Instruction *instruction)
{
    return instruction->line ? (uint64_t)(instruction->file + 1) << 32 | instruction->line : instruction->pc;
}

static void say_touch(const Checker *checker, PastAccess touch, const char *object, Buffer *out)
{
    const Instruction *instruction = instruction_of(checker, touch);
    Dim3 shape = checker->plan->launch.block, at = dim3_position(shape, touch.thread);
    buffer_printf(out, "thread %u", touch.thread);
    if (shape.y > 1 || shape.z > 1)
        buffer_printf(out, shape.z > 1 ? " (%u, %u, %u)" : " (%u, %u)", at.x, at.y, at.z);
    buffer_printf(out, " %s %s",
                  instruction->class == CLASS_LOAD    ? "reads"
                  : instruction->class == CLASS_STORE ? "writes"
                                                      : "updates",
                  object);
    buffer_printf(out, instruction->line ? " on line %u" : " at 0x%04x",
                  instruction->line ? instruction->line : instruction->pc);
}

static void say_visit(const Checker *checker, const LaneAccess *visit, Buffer *out)
{
    const SharedArray *array = &instruction_of(checker, visit->touch)->array;
    bool is_named = array->name && *array->name;
    char *object =
        text_format("byte %d of %.60s",
                    (int32_t)((visit->address - (is_named ? array->start : checker->first)) << 8) / 256,
                    is_named ? array->name : "shared memory");
    say_touch(checker, visit->touch, object, out);
    free(object);
}

static void report(Checker *checker, MistakeKind kind, const LaneAccess *visit, PastAccess earlier)
{
    Findings *findings = checker->findings;
    const Instruction *own = instruction_of(checker, visit->touch);
    uint64_t one = place_of(own), other = place_of(instruction_of(checker, earlier)),
             key[] = {kind, MIN(one, other), MAX(one, other)};
    uint32_t known = interner_count(checker->reported);
    if (findings->mistake_count == MOST_MISTAKES || interner_add(checker->reported, key, sizeof key) != known)
        return;
    Buffer words = {0};
    buffer_printf(&words, "In block %u, ", checker->block);
    say_visit(checker, visit, &words);
    if (kind == MISTAKE_RACE) {
        buffer_add(&words, ", and ");
        say_touch(checker, earlier, "it", &words);
        buffer_add(&words, ", with no barrier between them.");
    } else if (kind == MISTAKE_OUT_OF_BOUNDS) {
        buffer_printf(&words, ", but %s has only %u bytes.", own->array.size ? own->array.name : "the block",
                      own->array.size ? own->array.size : checker->end - checker->first);
    } else {
        buffer_add(&words, ", and no thread has written it.");
    }
    findings->mistakes[findings->mistake_count++] =
        (Mistake){kind, visit->issue->cycle, visit->issue->row, buffer_take(&words)};
}

// Threads that set one flag on one line agree, atomics take turns, and a compare-and-swap checks what was
// read before it.
static bool conflict(const Instruction *a, const Instruction *b)
{
    if (a->class == b->class)
        return a->class == CLASS_STORE && place_of(a) != place_of(b);
    return !(is_compare_and_swap(a) || is_compare_and_swap(b)) || a->class == CLASS_STORE ||
           b->class == CLASS_STORE;
}

static void check_order(Checker *checker, const LaneAccess *visit, PastAccess earlier)
{
    if (earlier.time > checker->clocks[visit->issue->warp].seen[earlier.thread / warp_size(checker)] &&
        conflict(instruction_of(checker, earlier), instruction_of(checker, visit->touch)))
        report(checker, MISTAKE_RACE, visit, earlier);
}

static Shadow *shadow_at(Checker *checker, uint32_t array, uint32_t address)
{
    Shadow **page = &checker->pages[array][address / PAGE_BYTES];
    *page = *page ? *page : alloc_new(PAGE_BYTES / checker->grain, sizeof **page);
    return *page + address % PAGE_BYTES / checker->grain;
}

// Returns whether anyone has written there.
static bool touch_bytes(Checker *checker, Shadow *shadow, const LaneAccess *visit, AccessKind kind)
{
    bool is_written = shadow->write.time > 0 || shadow->updates[0].time > 0;
    check_order(checker, visit, shadow->write);
    for (int i = 0; i < 2 && kind != ACCESS_LOAD; i++)
        check_order(checker, visit, shadow->reads[i]);
    for (int i = 0; i < 2 && kind != ACCESS_ATOMIC; i++)
        check_order(checker, visit, shadow->updates[i]);
    PastAccess *last = kind == ACCESS_STORE  ? &shadow->write
                       : kind == ACCESS_LOAD ? shadow->reads
                                             : shadow->updates;
    if (kind != ACCESS_STORE && last->thread / warp_size(checker) != visit->issue->warp)
        last[1] = last[0];
    *last = visit->touch;
    return is_written;
}

// A compiler may widen a load over bytes that it does not need, so only one that finds nothing at all counts.
static void check_lane(Checker *checker, LaneAccess visit, const Access *access, uint32_t array)
{
    const SharedArray *named = &instruction_of(checker, visit.touch)->array;
    uint32_t first = named->size ? named->start : checker->first,
             end = named->size ? named->start + named->size : checker->end;
    if (end && (visit.address < first || visit.address >= end)) {
        report(checker, MISTAKE_OUT_OF_BOUNDS, &visit, visit.touch);
        return;
    }
    bool is_written = false;
    for (uint32_t start = visit.address; visit.address < MIN(start + access->width, (uint32_t)SPACE_BYTES);
         visit.address += checker->grain)
        is_written |= touch_bytes(checker, shadow_at(checker, array, visit.address), &visit, access->kind);
    visit.address = (uint32_t)access->addresses[visit.touch.thread % warp_size(checker) - access->first_lane];
    if (!is_written && access->kind != ACCESS_STORE && checker->sees_all_stores &&
        !checker->unwritten.issue) {
        checker->unwritten_issue = *visit.issue;
        checker->unwritten = (LaneAccess){&checker->unwritten_issue, visit.touch, visit.address};
    }
}

static void check_access(Checker *checker, const CheckedIssue *issue, const Access *access)
{
    const char *name = checker->plan->program->instructions[issue->instruction].array.name;
    bool is_sketch = checker->plan->program->kind == PROGRAM_SKETCH;
    uint32_t array = is_sketch && name ? interner_add_text(checker->arrays, name) : 0;
    bool is_vague = checker->unsure >> issue->warp & 1 || (is_sketch && !name) || array >= MOST_ARRAYS;
    uint32_t lanes = is_vague ? 0 : access->lanes & ~access->assumed;
    if (lanes != access->lanes) {
        checker->findings->has_checked_races = false;
        checker->sees_all_stores &= access->kind == ACCESS_LOAD;
    }
    checker->touches += (unsigned)__builtin_popcount(lanes);
    for (; lanes; lanes &= lanes - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(lanes);
        PastAccess touch = {issue->instruction, checker->clocks[issue->warp].seen[issue->warp],
                            issue->warp * warp_size(checker) + access->first_lane + lane};
        check_lane(checker, (LaneAccess){issue, touch, (uint32_t)access->addresses[lane]}, access, array);
    }
}

static void join(Clock *into, const Clock *from)
{
    for (uint32_t warp = 0; warp < MOST_WARPS; warp++)
        into->seen[warp] = MAX(into->seen[warp], from->seen[warp]);
}

// A read that comes too early is a race, so one is called unwritten only once a barrier or the block's end
// has shown none.
static void judge_unwritten(Checker *checker)
{
    if (checker->unwritten.issue && checker->sees_all_stores && checker->findings->mistake_count == 0)
        report(checker, MISTAKE_UNWRITTEN, &checker->unwritten, checker->unwritten.touch);
    checker->unwritten.issue = NULL;
}

void checker_see(Checker *checker, const CheckedIssue *issue, const Effect *effect)
{
    if (issue->block != checker->block || checker->touches > MOST_TOUCHES)
        return;
    Clock *own = &checker->clocks[issue->warp];
    bool is_access = effect->kind == EFFECT_ACCESS;
    if (effect->assumption && effect->stake > STAKE_NONE &&
        !(is_access && (effect->access.assumed || effect->access.space != ACCESS_SHARED)))
        checker->unsure |= 1U << issue->warp;
    if (is_access && effect->access.space == ACCESS_SHARED)
        check_access(checker, issue, &effect->access);
    if (is_access && effect->upper.space == ACCESS_SHARED)
        check_access(checker, issue, &effect->upper);
    if (effect->kind == EFFECT_BARRIER || effect->kind == EFFECT_BARRIER_ARRIVE) {
        join(&checker->barriers[effect->barrier], own);
        own->seen[issue->warp]++;
    }
    if (effect->next == EXECUTOR_DONE) {
        join(&checker->exited, own);
        if (++checker->exits == (uint32_t)checker->plan->launch.block_warps)
            judge_unwritten(checker);
    }
}

void checker_release(Checker *checker, uint32_t block, uint32_t warp, uint32_t barrier)
{
    if (block != checker->block)
        return;
    join(&checker->clocks[warp], &checker->barriers[barrier]);
    join(&checker->clocks[warp], &checker->exited);
    checker->unsure &= ~(1U << warp);
}

void checker_open(Checker *checker, uint32_t block, uint32_t barrier)
{
    if (block != checker->block)
        return;
    checker->barriers[barrier] = (Clock){0};
    judge_unwritten(checker);
}
