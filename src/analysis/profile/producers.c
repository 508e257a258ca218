// A sample lands on the instruction that waits. This looks back through the listing for what it waits for.
#include "analysis/profile/profile.h"

#include "base/alloc.h"
#include "base/text.h"
#include "program/sass/roles.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_VISITED = 600,       // instructions, in one search
    FIXED_LATENCY_REACH = 16, // no fixed latency outlasts this many issues
    MOST_TRACKED = 64,        // registers of the waiting instruction
};

typedef struct {
    bool falls_through;
    int first_source; // a branch that comes here, or -1
    int next_source;  // another branch to where this one goes, or -1
    int visitor;      // the waiting instruction, plus one, whose search was here last
} ListingLink;

typedef struct {
    ProfileKernel *kernel;
    Program *program; // index for index with the kernel's instructions
    ListingLink *links;
} ListingGraph;

static int compare_addresses(const void *a, const void *b)
{
    uint64_t first = ((const ProfileInstruction *)a)->address,
             second = ((const ProfileInstruction *)b)->address;
    return (first > second) - (first < second);
}

// The instruction whose address this one ends in, or -1. That address is unique to the run, so it is replaced
// by the offset under which the target is shown.
static int resolve_target(ProfileKernel *kernel, int index)
{
    char *text = kernel->instructions[index].text;
    const char *last_word = strrchr(text, ' ');
    if (!last_word || !text_starts(last_word, " 0x"))
        return -1;
    ProfileInstruction key = {.address = strtoull(last_word, NULL, 16)};
    const ProfileInstruction *found =
        bsearch(&key, kernel->instructions, kernel->instruction_count, sizeof key, compare_addresses);
    if (!found)
        return -1;
    size_t target = (size_t)(found - kernel->instructions);
    kernel->instructions[index].text =
        text_format("%.*s 0x%04" PRIx64, (int)(last_word - text), text, profile_offset(kernel, target));
    free(text);
    return (int)target;
}

// Text that cannot be read, such as PTX, becomes an instruction that touches no register.
static void decode(ListingGraph *graph, int index)
{
    const char *text = graph->kernel->instructions[index].text;
    sass_append_text(graph->program, text, NULL);
    if (graph->program->instruction_count == (size_t)index)
        program_append(graph->program, OP_UNKNOWN, "?", "");
    graph->links[index].falls_through = strncmp(text, "BRA 0x", 6) != 0;
    bool is_branch = graph->program->instructions[index].class == CLASS_BRANCH;
    int target = is_branch || text_starts(text, "BSSY") ? resolve_target(graph->kernel, index) : -1;
    if (is_branch && target >= 0) {
        graph->links[index].next_source = graph->links[target].first_source;
        graph->links[target].first_source = index;
    }
}

static bool can_cause(const Instruction *instruction, WarpState stall)
{
    Space space = instruction->space;
    bool is_store = instruction->class == CLASS_STORE;
    switch (stall) {
    case STATE_LONG_SCOREBOARD:
        return !is_store && space != SPACE_NONE && space != SPACE_SHARED && space != SPACE_CONSTANT;
    case STATE_SHORT_SCOREBOARD:
        return instruction->class == CLASS_SPECIAL || instruction->pipe == PIPE_FP64 ||
               (!is_store && (space == SPACE_SHARED || space == SPACE_CONSTANT || space == SPACE_GENERIC));
    case STATE_WAIT:
        return space == SPACE_NONE && instruction->class != CLASS_SPECIAL;
    case STATE_BARRIER:
        return instruction->class == CLASS_BARRIER;
    case STATE_MEMBAR:
        return instruction->class == CLASS_FENCE;
    case STATE_BRANCH_RESOLVING:
        return instruction->class == CLASS_BRANCH || instruction->class == CLASS_CONVERGE ||
               instruction->class == CLASS_EXIT;
    case STATE_DRAIN:
        return (is_store || instruction->class == CLASS_ATOMIC) && space != SPACE_SHARED;
    case STATE_GMMA:
        return instruction->class == CLASS_GROUP_MMA;
    case STATE_SLEEPING:
        return instruction->class == CLASS_SLEEP;
    default:
        return false;
    }
}

typedef struct {
    int index, distance;
    uint64_t pending; // of the tracked registers, those that nothing on the way has read or written
} SearchStep;

typedef struct {
    int waiting;
    Register tracked[MOST_TRACKED];
    int tracked_count;
    SearchStep steps[MOST_VISITED];
    int step_count;
} ProducerSearch;

static void track(ProducerSearch *search, const RegisterRange *ranges, int count)
{
    for (const RegisterRange *range = ranges; range < ranges + count; range++)
        for (unsigned i = 0; i < range->count && search->tracked_count < MOST_TRACKED; i++)
            search->tracked[search->tracked_count++] = (Register)(range->first + i);
}

static void visit(ListingGraph *graph, ProducerSearch *search, int index, SearchStep from)
{
    if (search->step_count == MOST_VISITED || graph->links[index].visitor == search->waiting + 1)
        return;
    graph->links[index].visitor = search->waiting + 1;
    search->steps[search->step_count++] = (SearchStep){index, from.distance + 1, from.pending};
}

static void visit_predecessors(ListingGraph *graph, ProducerSearch *search, SearchStep from)
{
    if (from.index > 0 && graph->links[from.index - 1].falls_through)
        visit(graph, search, from.index - 1, from);
    int source = graph->links[from.index].first_source;
    for (int seen = 0; source >= 0 && seen < MOST_VISITED; source = graph->links[source].next_source, seen++)
        visit(graph, search, source, from);
}

// The pending register that this step's instruction writes, if any. Whatever it touches is settled from
// here back: it has done the waiting for it.
static Register pass_through(const ListingGraph *graph, const ProducerSearch *search, SearchStep *step)
{
    const Instruction *instruction = &graph->program->instructions[step->index];
    Register written = REGISTER_NONE;
    for (int i = 0; i < search->tracked_count; i++) {
        if (!(step->pending >> i & 1))
            continue;
        bool writes = instruction_writes(instruction, search->tracked[i]);
        if (writes && written == REGISTER_NONE)
            written = search->tracked[i];
        if (writes || instruction_reads(instruction, search->tracked[i]))
            step->pending &= ~(UINT64_C(1) << i);
    }
    return written;
}

// Nearest first, along every path that leads here, loops included.
static void find_producer(ListingGraph *graph, int index, WarpState stall)
{
    ProfileInstruction *waiting = &graph->kernel->instructions[index];
    const Instruction *decoded = &graph->program->instructions[index];
    bool needs_register =
        stall == STATE_LONG_SCOREBOARD || stall == STATE_SHORT_SCOREBOARD || stall == STATE_WAIT;
    ProducerSearch search = {.waiting = index};
    track(&search, decoded->reads, decoded->read_count);
    track(&search, decoded->writes, decoded->write_count);
    visit_predecessors(graph, &search, (SearchStep){index, 0, UINT64_MAX});
    for (int next = 0; next < search.step_count; next++) {
        SearchStep step = search.steps[next];
        if (stall == STATE_WAIT && step.distance > FIXED_LATENCY_REACH)
            break;
        Register written = pass_through(graph, &search, &step);
        bool is_kind = can_cause(&graph->program->instructions[step.index], stall) &&
                       graph->kernel->instructions[step.index].executed != 0;
        bool is_certain = is_kind && (!needs_register || written != REGISTER_NONE);
        if (is_certain || (is_kind && waiting->producer < 0)) {
            waiting->producer = step.index;
            waiting->is_producer_guessed = !is_certain;
        }
        if (is_certain && needs_register)
            register_name(written, waiting->awaited);
        if (is_certain)
            break;
        visit_predecessors(graph, &search, step);
    }
    if (waiting->producer >= 0)
        graph->kernel->instructions[waiting->producer].caused_samples += waiting->states[stall];
}

bool profile_find_producers(ProfileKernel *kernel, Progress *progress)
{
    int count = (int)kernel->instruction_count;
    if (count == 0)
        return true;
    qsort(kernel->instructions, (size_t)count, sizeof *kernel->instructions, compare_addresses);
    ListingGraph graph = {kernel, program_new(PROGRAM_SASS), alloc_new((size_t)count, sizeof(ListingLink))};
    for (int i = 0; i < count; i++)
        graph.links[i].first_source = graph.links[i].next_source = -1;
    bool goes_on = true;
    for (int i = 0; i < count && goes_on; i++) {
        decode(&graph, i);
        goes_on = i % 1024 || progress_tick(progress, "decoding", (double)i / count);
    }
    for (int i = 0; i < count && goes_on; i++) {
        WarpState stall = states_main_stall(kernel->instructions[i].states);
        if (stall != STATE_UNUSED && state_table[stall].condition != CONDITION_UNIT)
            find_producer(&graph, i, stall);
        goes_on = i % 128 || progress_tick(progress, "finding producers", (double)i / count);
    }
    program_free(graph.program);
    free(graph.links);
    return goes_on;
}
