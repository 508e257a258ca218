#include "analysis/why.h"

#include "base/alloc.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LATE_WARPS_NAMED = 4 };

// The sentences on one cell, while they are being put together.
typedef struct {
    Timeline *timeline;
    const RunFacts *facts;
    const Program *program; // NULL for a trace
    SlotId slot;
    Cycle cycle, origin;
    WarpDetail detail;
    IssueCell issue;
    Buffer *lead, *rest;
} Story;

static ShortText cycle_label(const Story *story, Cycle cycle)
{
    ShortText label;
    text_print(label.text, sizeof label.text, "%" PRIu64, cycle - story->origin);
    return label;
}

// "W3", or "The warp in slot 3" where the trace does not name it.
static ShortText story_subject(const Story *story, const WarpCell *cell, uint32_t slot, bool opens_sentence)
{
    ShortText name = warp_cell_label(cell);
    if (!*name.text)
        text_print(name.text, sizeof name.text, "%she warp in slot %u", opens_sentence ? "T" : "t",
                   facts_slot_number(story->facts, slot));
    return name;
}

PRINTF_LIKE(2, 3) static void story_add(Story *story, const char *format, ...)
{
    if (story->rest->length)
        buffer_add_char(story->rest, ' ');
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(story->rest, format, arguments);
    va_end(arguments);
}

static void story_end_with_stretch(Story *story)
{
    Span span = timeline_span(story->timeline, story->slot, story->cycle);
    if (span.end - span.start > 1)
        buffer_printf(story->rest, " from cycle %s to %s (%s cycles)", cycle_label(story, span.start).text,
                      cycle_label(story, span.end - 1).text,
                      units_count((int64_t)MIN(span.end - span.start, INT64_MAX)).text);
    buffer_add(story->rest,
               span.cell.evidence == EVIDENCE_INFERRED ? ", as inferred between two probes." : ".");
}

static void end_with_cycles_left(Story *story)
{
    Cycle ready = story->detail.cause.ready;
    if (ready != CYCLE_NONE && ready > story->cycle) {
        uint64_t left = ready - story->cycle;
        buffer_printf(story->rest, ": %s cycle%s to go", units_count((int64_t)left).text,
                      left == 1 ? "" : "s");
    }
    buffer_add_char(story->rest, '.');
}

static void say_barrier(Story *story)
{
    const BarrierDetail *barrier = &story->detail.barrier;
    if (barrier->threads_arrived >= barrier->threads_expected) {
        story_add(story, "All %u threads have now reached %s, and it is opening", barrier->threads_expected,
                  barrier_name(barrier->number).text);
        end_with_cycles_left(story);
        return;
    }
    story_add(story, "%u of %u threads have reached %s", barrier->threads_arrived, barrier->threads_expected,
              barrier_name(barrier->number).text);
    int late = lanes_count(barrier->late), named = 0;
    for (unsigned warp = 0; warp < DETAIL_MAX_BLOCK_WARPS && named < MOST_LATE_WARPS_NAMED; warp++)
        if (barrier->late >> warp & 1)
            buffer_printf(story->rest, "%s W%u", named++ == 0 ? ";" : named == late ? " and" : ",", warp);
    if (late > named)
        buffer_printf(story->rest, " and %d more", late - named);
    buffer_add(story->rest, late == 0 ? "." : late == 1 ? " is late." : " are late.");
}

// " from the LDG it issued at cycle 4", for the joint " from".
static void add_producer(Story *story, const char *joint)
{
    const Wait *cause = &story->detail.cause;
    if (cause->producer == ID_NONE)
        return;
    buffer_printf(story->rest, "%s the %s", joint, facts_opcode_label(story->facts, cause->producer).text);
    if (cause->issued == CYCLE_NONE)
        return;
    if (cause->remote_block) {
        buffer_printf(story->rest, " that block %u of its cluster issued at cycle %s",
                      cause->remote_block - 1, cycle_label(story, cause->issued).text);
        return;
    }
    SlotId slot = cause->producer_slot, own = story->slot;
    WarpCell issuer = timeline_cell(story->timeline, slot, cause->issued);
    bool is_own = (slot.scheduler == own.scheduler && slot.slot == own.slot) || issuer.state == STATE_UNUSED;
    buffer_printf(story->rest, " %s%s issued at cycle %s", is_own ? "" : "that ",
                  is_own ? "it" : story_subject(story, &issuer, slot.slot, false).text,
                  cycle_label(story, cause->issued).text);
}

static const Instruction *instruction_at(const Story *story, uint32_t index)
{
    return story->program && index < story->program->instruction_count ? &story->program->instructions[index]
                                                                       : NULL;
}

static const char *served_sentence(Served source)
{
    static const char *const sentences[SERVED_COUNT] = {
        [SERVED_NOWHERE] = "",
        [SERVED_QUEUE] = "That instruction had to queue for the load/store unit.",
        [SERVED_BANKS_IN_CONFLICT] = "The lanes of that access conflict in the banks and take turns.",
        [SERVED_CONSTANT_IN_TURN] = "The lanes of that load read different constants and take turns.",
        [SERVED_L1] = "That load hits in L1.",
        [SERVED_L1_FILL] = "An earlier load is already bringing that line into L1.",
        [SERVED_L2] = "That access is served by L2.",
        [SERVED_DRAM] = "That load goes to DRAM.",
        [SERVED_DRAM_QUEUE] = "That load queues for DRAM's bandwidth.",
        [SERVED_ATOMIC_IN_TURN] = "Atomics on one address take turns.",
        [SERVED_MBARRIER] = "That is a test of an mbarrier.",
        [SERVED_REMOTE] = "That access goes to another block of the cluster.",
        [SERVED_BEHIND_ATOMICS] = "That load waits behind atomics that take turns in L2.",
    };
    return sentences[source];
}

static void say_overwrite(Story *story, const char *needer, const char *use)
{
    story_add(story, "%s must not overwrite %s", needer, story->detail.cause.resource);
    add_producer(story, " until");
    buffer_printf(story->rest, " has %s that register", use);
}

static void say_mbarrier(Story *story)
{
    MbarrierDetail mbarrier = story->detail.mbarrier;
    const Instruction *cause = instruction_at(story, story->detail.cause.producer);
    if (cause)
        mbarrier.arrivals = mbarrier.bytes = 0;
    story_add(story, "It waits for ");
    mbarrier_say_lack(&mbarrier, story->rest);
    add_producer(story,
                 cause && cause->class == CLASS_BULK_COPY ? ", and so for the data of" : ", and so for");
}

static void say_cause(Story *story)
{
    const Wait *cause = &story->detail.cause;
    ShortText next = facts_opcode_label(story->facts, story->detail.cell.instruction);
    const char *needer = *next.text ? next.text : "It";
    switch (cause->kind) {
    case CAUSE_READ_AFTER_WRITE:
        story_add(story, "%s needs %s", needer, cause->resource);
        add_producer(story, " from");
        break;
    case CAUSE_WRITE_AFTER_WRITE:
        say_overwrite(story, needer, "written");
        break;
    case CAUSE_WRITE_AFTER_READ:
        say_overwrite(story, needer, "read");
        break;
    case CAUSE_SCOREBOARD:
        story_add(story, "The compiler makes %s wait", *next.text ? next.text : "it");
        add_producer(story, " for");
        buffer_printf(story->rest, " (%s)", cause->resource);
        break;
    case CAUSE_STALL_COUNT:
        story_add(story, story->program->has_control_bits ? "The compiler put a pause" : "It pauses");
        add_producer(story, " after");
        break;
    case CAUSE_FETCH:
        story_add(story, "Its next instruction is still being fetched");
        break;
    case CAUSE_CONSTANT:
        story_add(story, "%s reads a constant that is not in the cache yet", needer);
        break;
    case CAUSE_INDEXED_CONSTANT:
        story_add(story, "An indexed constant missed the scheduler's few lines of cache");
        add_producer(story, " for");
        break;
    case CAUSE_DRAIN:
        story_add(story, "It has exited, but keeps its slot until its stores are done");
        break;
    case CAUSE_FENCE:
        story_add(story, "Its earlier accesses must finish");
        add_producer(story, " before it may pass");
        break;
    case CAUSE_SLEEP:
        story_add(story, "It sits out");
        add_producer(story, " after");
        break;
    case CAUSE_UNIT:
        story_add(story, "%s needs the %s", needer, cause->resource);
        add_producer(story, ", which is busy with");
        break;
    case CAUSE_MBARRIER:
        say_mbarrier(story);
        break;
    case CAUSE_STAMP:
        story_add(story, "The GPU got to %s later than the model explains; this stall is the likeliest cause",
                  needer);
        break;
    case CAUSE_BRANCH:
    case CAUSE_BARRIER:
    case CAUSE_UNSTATED:
        story_add(story, "It is %s", state_table[story->detail.cell.state].meaning);
        add_producer(story, ", after");
        break;
    }
    end_with_cycles_left(story);
    if (cause->served != SERVED_NOWHERE)
        story_add(story, "%s", served_sentence(cause->served));
}

static void say_traced_cause(Story *story)
{
    const WarpCell *cell = &story->detail.cell;
    ShortText next = facts_opcode_label(story->facts, cell->instruction),
              awaited = facts_opcode_label(story->facts, cell->waits_for);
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
    if (story->detail.cause.kind == CAUSE_MBARRIER)
        return "an mbarrier";
    if (story->detail.cause.kind == CAUSE_STALL_COUNT)
        return "a fixed delay";
    ShortText awaited = facts_opcode_label(story->facts, cell->waits_for);
    Opcode opcode = opcode_find(awaited.text, strlen(awaited.text));
    const OpcodeInfo *info = opcode_info(opcode);
    const Instruction *next = instruction_at(story, cell->instruction);
    if (cell->state == STATE_BARRIER && info->class == CLASS_GROUP_MMA)
        return state_table[STATE_GMMA].plain;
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

static void say_stall(Story *story, const char *name)
{
    WarpState state = story->detail.cell.state;
    const char *plain = plain_reason(story), *label = state_table[state].label;
    if (state == STATE_STALLED)
        buffer_printf(story->lead, "%s is stalled.", name);
    else if (text_find(plain, label))
        buffer_printf(story->lead, "%s is stalled on %s.", name, plain);
    else
        buffer_printf(story->lead, "%s is stalled on %s (%s).", name, plain, label);
    if ((state == STATE_BARRIER || story->detail.cause.kind == CAUSE_BARRIER) &&
        story->detail.barrier.in_use && story->detail.barrier.threads_expected)
        say_barrier(story);
    else if (story->detail.has_scoreboard)
        say_cause(story);
    else
        say_traced_cause(story);
}

// What the scheduler does meanwhile. With several, the others may well issue.
static void say_scheduler(Story *story)
{
    const IssueCell *issue = &story->issue;
    bool is_one_of_several = story->facts->schedulers > 1;
    const char *whose = is_one_of_several ? " of this scheduler" : "";
    if (issue->issued && provenance_sees_every_issue(story->facts->provenance))
        story_add(story, "%s issues meanwhile.", story_subject(story, &issue->cell, issue->slot, true).text);
    else if (issue->bubble && issue->stalled == issue->resident && issue->resident > 2)
        story_add(story, "All %u warps%s wait, so nothing issues.", issue->resident, whose);
    else if (issue->bubble && issue->stalled == 2 && issue->resident == 2)
        story_add(story, "Both warps%s wait, so nothing issues.", whose);
    else if (issue->bubble && issue->resident == 1 && story->detail.cell.state != STATE_UNUSED)
        story_add(story, "%s has no other warp, so nothing issues.",
                  is_one_of_several ? "This scheduler" : "The scheduler");
    else if (issue->bubble)
        story_add(story, "Nothing issues%s.", is_one_of_several ? " on this scheduler" : "");
}

static void say_selected(Story *story, const char *name)
{
    const WarpCell *cell = &story->detail.cell;
    const InstructionLabel *instruction = facts_instruction(story->facts, cell->instruction);
    buffer_printf(story->lead, "%s is selected.", name);
    story_add(story, "It issues %s", instruction ? instruction->text : "an instruction");
    if (cell->has_mask && lanes_count(cell->mask) < story->facts->warp_size)
        buffer_printf(story->rest, " for %d of its %d lanes", lanes_count(cell->mask),
                      story->facts->warp_size);
    story_end_with_stretch(story);
    if (!provenance_sees_every_issue(story->facts->provenance))
        story_add(story, "Only the issues of probes were seen.");
    else if (story->issue.eligible > 1)
        story_add(story, "It was picked from %u eligible warps.", story->issue.eligible);
    else if (story->issue.resident > 1)
        story_add(story, "No other warp is eligible.");
}

static void say_eligible(Story *story, const char *name)
{
    ShortText next = facts_opcode_label(story->facts, story->detail.cell.instruction);
    buffer_printf(story->lead, "%s is eligible (not selected).", name);
    story_add(story, "%s is ready to issue", *next.text ? next.text : "It");
    if (story->issue.issued)
        buffer_printf(story->rest, ", but the scheduler issues one warp at a time and picked %s",
                      story_subject(story, &story->issue.cell, story->issue.slot, false).text);
    if (story->issue.issued && story->facts->policy)
        buffer_printf(story->rest, " (%s)", story->facts->policy);
    buffer_add_char(story->rest, '.');
}

static void say_active(Story *story, const char *name)
{
    ShortText work = facts_opcode_label(story->facts, story->detail.cell.instruction);
    buffer_printf(story->lead, "%s is active.", name);
    story_add(story, "Whether it issues or stalls was not observed. It is %s%s",
              *work.text ? "at " : "resident", work.text);
    story_end_with_stretch(story);
}

static void say_unused(Story *story)
{
    Cycle cycle = story->cycle;
    if (cycle >= timeline_end(story->timeline)) {
        buffer_add(story->lead, timeline_is_complete(story->timeline) ? "This run has ended."
                                                                      : "The run is not this far yet.");
        return;
    }
    buffer_printf(story->lead, "Slot %u is unused.", facts_slot_number(story->facts, story->slot.slot));
    Span span = timeline_span(story->timeline, story->slot, cycle);
    WarpCell before = span.start ? timeline_cell(story->timeline, story->slot, span.start - 1) : span.cell;
    ShortText name = warp_cell_label(&before);
    if (before.state != STATE_UNUSED)
        story_add(story, "%s left it after cycle %s.", *name.text ? name.text : "Its warp",
                  cycle_label(story, span.start - 1).text);
    if (span.end < timeline_end(story->timeline))
        story_add(story, "A warp arrives at cycle %s.", cycle_label(story, span.end).text);
    say_scheduler(story);
}

static void say_cell(Story *story)
{
    WarpState state = story->detail.cell.state;
    ShortText name = story_subject(story, &story->detail.cell, story->slot.slot, true);
    if (story->facts->deadlock && story->cycle + 1 == timeline_end(story->timeline)) {
        buffer_add(story->lead, "Deadlock.");
        buffer_add(story->rest, story->facts->deadlock);
    } else if (state_is_stalled(state)) {
        say_stall(story, name.text);
        say_scheduler(story);
    } else if (state == STATE_SELECTED) {
        say_selected(story, name.text);
    } else if (state == STATE_NOT_SELECTED) {
        say_eligible(story, name.text);
    } else if (state == STATE_ACTIVE) {
        say_active(story, name.text);
    } else {
        say_unused(story);
    }
}

void why_say(const WhyQuestion *question, Buffer *lead, Buffer *rest)
{
    Story *story = alloc_new(1, sizeof *story);
    *story = (Story){question->timeline, timeline_facts(question->timeline),
                     question->program,  question->slot,
                     question->cycle,    question->origin,
                     .lead = lead,       .rest = rest};
    timeline_detail(story->timeline, story->slot, story->cycle, &story->detail);
    story->issue = timeline_issue(story->timeline, story->slot.scheduler, story->cycle);
    say_cell(story);
    free(story);
}
