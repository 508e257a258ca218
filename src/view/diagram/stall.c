// Says what a stalled warp waits for.
#include "base/alloc.h"
#include "view/canvas/symbols.h"
#include "view/diagram/story.h"

#include <string.h>

enum { MOST_LATE_WARPS_NAMED = 4 };

static void end_with_cycles_left(Story *story)
{
    Cycle ready = story->detail.cause.ready;
    if (ready != CYCLE_NONE && ready > story->cursor.cycle) {
        uint64_t left = ready - story->cursor.cycle;
        buffer_printf(&story->rest, ": %s cycle%s to go", count_label(left).text, left == 1 ? "" : "s");
    }
    buffer_add_char(&story->rest, '.');
}

static void tell_barrier(Story *story)
{
    const BarrierDetail *barrier = &story->detail.barrier;
    if (barrier->threads_arrived >= barrier->threads_expected) {
        story_add(story, "All %u threads have now reached barrier %u, and it is opening",
                  barrier->threads_expected, barrier->number);
        end_with_cycles_left(story);
        return;
    }
    story_add(story, "%u of %u threads have reached barrier %u", barrier->threads_arrived,
              barrier->threads_expected, barrier->number);
    int late = __builtin_popcountll(barrier->late), named = 0;
    for (unsigned warp = 0; warp < DETAIL_MAX_BLOCK_WARPS && named < MOST_LATE_WARPS_NAMED; warp++)
        if (barrier->late >> warp & 1)
            buffer_printf(&story->rest, "%s W%u", named++ == 0 ? ";" : named == late ? " and" : ",", warp);
    if (late > named)
        buffer_printf(&story->rest, " and %d more", late - named);
    buffer_add(&story->rest, late == 0 ? "." : late == 1 ? " is late." : " are late.");
}

// " from the LDG it issued at cycle 4", for the joint " from".
static void add_producer(Story *story, const char *joint)
{
    const Wait *cause = &story->detail.cause;
    if (cause->producer == ID_NONE)
        return;
    buffer_printf(&story->rest, "%s the %s", joint, opcode_label(story->facts, cause->producer).text);
    if (cause->issued == CYCLE_NONE)
        return;
    SlotId slot = cause->producer_slot, own = story->cursor.slot;
    WarpCell issuer = timeline_cell(story->timeline, slot, cause->issued);
    bool is_own = (slot.scheduler == own.scheduler && slot.slot == own.slot) || issuer.state == STATE_UNUSED;
    buffer_printf(&story->rest, " %s%s issued at cycle %s", is_own ? "" : "that ",
                  is_own ? "it" : story_subject(story, &issuer, slot.slot, false).text,
                  view_cycle_label(story->view, cause->issued).text);
}

static const Instruction *instruction_at(const Story *story, uint32_t index)
{
    return story->program && index < story->program->instruction_count ? &story->program->instructions[index]
                                                                       : NULL;
}

static bool ranges_hold(const RegisterRange *ranges, unsigned count, const char *name)
{
    char held[REGISTER_NAME_SIZE];
    for (unsigned i = 0; i < count; i++) {
        for (unsigned offset = 0; offset < ranges[i].count; offset++) {
            register_name((Register)(ranges[i].first + offset), held);
            if (strcmp(held, name) == 0)
                return true;
        }
    }
    return false;
}

// Names a register that `writer` writes and `reader` reads, if there is one.
static bool overwrites_source(const Instruction *writer, const Instruction *reader,
                              char name[REGISTER_NAME_SIZE])
{
    for (unsigned i = 0; i < writer->write_count; i++) {
        for (unsigned offset = 0; offset < writer->writes[i].count; offset++) {
            register_name((Register)(writer->writes[i].first + offset), name);
            if (ranges_hold(reader->reads, reader->read_count, name))
                return true;
        }
    }
    return false;
}

// A control word's stall count is a wait for a result only if that result takes a fixed time.
static bool is_compilers_pause(const Story *story)
{
    const Wait *cause = &story->detail.cause;
    const Instruction *next = instruction_at(story, story->detail.cell.instruction),
                      *producer = instruction_at(story, cause->producer);
    if (!next || !producer || story->detail.cell.state != STATE_WAIT || !story->program->has_control_bits)
        return false;
    return producer->class != CLASS_MATH || !(ranges_hold(next->reads, next->read_count, cause->resource) ||
                                              ranges_hold(next->writes, next->write_count, cause->resource));
}

static void tell_overwrite(Story *story, const char *needer, const char *name, const char *use)
{
    story_add(story, "%s must not overwrite %s", needer, name);
    add_producer(story, " until");
    buffer_printf(&story->rest, " has %s that register", use);
}

static void tell_dependency(Story *story, const char *needer)
{
    const Wait *cause = &story->detail.cause;
    const Instruction *next = instruction_at(story, story->detail.cell.instruction),
                      *producer = instruction_at(story, cause->producer);
    char source[REGISTER_NAME_SIZE];
    if (is_compilers_pause(story)) {
        story_add(story, "The compiler put a pause");
        add_producer(story, " after");
    } else if (!next || !producer || ranges_hold(next->reads, next->read_count, cause->resource)) {
        story_add(story, "%s needs %s", needer, *cause->resource ? cause->resource : "a result");
        add_producer(story, " from");
    } else if (ranges_hold(next->writes, next->write_count, cause->resource)) {
        tell_overwrite(story, needer, cause->resource, "written");
    } else if (overwrites_source(next, producer, source)) {
        tell_overwrite(story, needer, source, "read");
    } else {
        story_add(story, "The compiler makes %s wait", needer);
        add_producer(story, " for");
        buffer_printf(&story->rest, " (%s)", cause->resource);
    }
}

static void tell_modelled_cause(Story *story)
{
    const Wait *cause = &story->detail.cause;
    WarpState state = story->detail.cell.state;
    ShortText next = opcode_label(story->facts, story->detail.cell.instruction);
    const char *needer = *next.text ? next.text : "It";
    if (state == STATE_IMC_MISS && cause->producer != ID_NONE) {
        story_add(story, "An indexed constant missed the scheduler's few lines of cache");
        add_producer(story, " for");
    } else if (state == STATE_IMC_MISS) {
        story_add(story, "%s reads a constant that is not in the cache yet", needer);
    } else if (state == STATE_DRAIN) {
        story_add(story, "It has exited, but keeps its slot until its stores are done");
    } else if (state == STATE_NO_INSTRUCTION) {
        story_add(story, "Its next instruction is still being fetched");
    } else if (state == STATE_MEMBAR) {
        story_add(story, "Its earlier accesses must finish");
        add_producer(story, " before it may pass");
    } else if (state == STATE_SLEEPING) {
        story_add(story, "It sits out");
        add_producer(story, " after");
    } else if (state_table[state].condition == CONDITION_DEPENDENCY) {
        tell_dependency(story, needer);
    } else if (*cause->resource && state_table[state].condition == CONDITION_UNIT) {
        story_add(story, "%s needs the %s", needer, cause->resource);
        add_producer(story, ", which is busy with");
    } else {
        story_add(story, "It is %s", state_table[state].meaning);
        add_producer(story, ", after");
    }
    end_with_cycles_left(story);
}

static void tell_traced_cause(Story *story)
{
    const WarpCell *cell = &story->detail.cell;
    ShortText next = opcode_label(story->facts, cell->instruction),
              awaited = opcode_label(story->facts, cell->waits_for);
    if (*awaited.text)
        story_add(story, "%s waits for %s", *next.text ? next.text : "It", awaited.text);
    else if (*next.text)
        story_add(story, "It is held at %s", next.text);
    else
        story_add(story, "It is %s", state_table[cell->state].meaning);
    story_end_with_stretch(story);
}

// The short scoreboard and the MIO queue cover several units, and the opcodes tell which.
static const char *plain_reason(const Story *story)
{
    const WarpCell *cell = &story->detail.cell;
    if (is_compilers_pause(story))
        return "a fixed delay";
    ShortText awaited = opcode_label(story->facts, cell->waits_for);
    Opcode opcode = opcode_find(awaited.text, strlen(awaited.text));
    const OpcodeInfo *info = opcode_info(opcode);
    const Instruction *next = instruction_at(story, cell->instruction);
    if (cell->state == STATE_MIO_THROTTLE && next && next->space != SPACE_SHARED)
        return "a busy unit";
    if (cell->state != STATE_SHORT_SCOREBOARD || opcode == OP_UNKNOWN)
        return state_table[cell->state].plain;
    if (info->space != SPACE_NONE)
        return info->space == SPACE_SHARED     ? "shared memory"
               : info->space == SPACE_CONSTANT ? "constant memory"
                                               : "the load/store unit";
    return info->pipe == PIPE_XU       ? "a special function"
           : info->pipe == PIPE_FP64   ? "FP64 arithmetic"
           : info->pipe == PIPE_TENSOR ? "the tensor cores"
           : opcode == OP_SHFL         ? "a shuffle"
           : opcode == OP_S2R          ? "a special register"
                                       : "a result of varying latency";
}

void story_tell_stall(Story *story, const char *name)
{
    WarpState state = story->detail.cell.state;
    const char *plain = plain_reason(story), *label = state_table[state].label;
    if (state == STATE_STALLED)
        buffer_printf(&story->lead, "%s is stalled.", name);
    else if (text_find(plain, label))
        buffer_printf(&story->lead, "%s is stalled on %s.", name, plain);
    else
        buffer_printf(&story->lead, "%s is stalled on %s (%s).", name, plain, label);
    if (state == STATE_BARRIER && story->detail.barrier.in_use && story->detail.barrier.threads_expected)
        tell_barrier(story);
    else if (story->detail.has_scoreboard)
        tell_modelled_cause(story);
    else
        tell_traced_cause(story);
    if (*story->detail.note)
        story_add(story, "%s", story->detail.note);
}
