// List scheduling within each block. It takes the longest chain first, and so issues loads early and
// together, but only as far as the registers of the kernel's occupancy allow.
#include "program/cuda/machine.h"

enum { WINDOW = 192 }; // how far an instruction may move up
// Rough latencies, which only order the instructions.
enum { NEAR = 4, PREDICATE = 13, SPECIAL = 20, SHARED = 30, FAR = 400 };
enum { MOST_TRIES = 3, SPARE = 4 }; // registers that ptxas keeps, and that alignment wastes

typedef struct {
    uint32_t to, latency;
} Dependence;

typedef struct {
    LIST(Dependence) later;
    uint32_t waits, height, ready;
    int pressure; // registers in use there, once all before it have issued
    bool is_done;
} Task;

// Who last wrote a register, and who has read it since. Each is 1 + an index.
typedef struct {
    size_t block;
    uint32_t writer, reads_left;
    LIST(uint32_t) readers;
} RegisterUse;

typedef struct {
    MachineCode *machine;
    size_t block;
    Code *code;
    Task *tasks;
    RegisterUse *traffic; // by word, and then by predicate
    int budget;
} ListScheduler;

static uint32_t latency_of(const Emitted *emitted)
{
    const OpcodeInfo *info = emitted_info(emitted);
    if (info->space != SPACE_NONE)
        return !emitted->results                                              ? 1
               : info->space == SPACE_SHARED || info->space == SPACE_CONSTANT ? SHARED
                                                                              : FAR;
    return info->class == CLASS_SPECIAL ? SPECIAL : info->pipe == PIPE_FP64 ? 2 * NEAR : NEAR;
}

static void depend(ListScheduler *list, uint32_t earlier, uint32_t later, uint32_t latency)
{
    if (earlier == later)
        return;
    LIST_PUSH(list->machine->compiler, list->tasks[earlier].later, (Dependence){later, latency});
    list->tasks[later].waits++;
}

static void touch(ListScheduler *list, size_t place, uint32_t at, bool writes, uint32_t least_latency)
{
    RegisterUse *traffic = &list->traffic[place];
    if (traffic->block != list->block + 1)
        *traffic = (RegisterUse){.block = list->block + 1};
    if (traffic->writer)
        depend(list, traffic->writer - 1, at,
               writes ? 1 : MAX(latency_of(&list->code->items[traffic->writer - 1]), least_latency));
    if (!writes) {
        LIST_PUSH(list->machine->compiler, traffic->readers, at);
        traffic->reads_left++;
        return;
    }
    while (traffic->readers.count)
        depend(list, traffic->readers.items[--traffic->readers.count], at, 0);
    traffic->writer = at + 1;
}

// FCHK stands where nvcc's division branches to its slow path, which nothing moves past.
static bool is_fence(const Emitted *emitted)
{
    return emitted->is_fixed || strncmp(emitted->format, "FCHK", strlen("FCHK")) == 0;
}

static void find_dependences(ListScheduler *list)
{
    size_t predicates = list->machine->words.count;
    for (uint32_t at = 0; at < list->code->count; at++) {
        const Emitted *emitted = &list->code->items[at];
        if (emitted->guard.kind)
            touch(list, predicates + emitted->guard.value, at, false, PREDICATE);
        for (unsigned i = emitted->count; i-- > 0;) {
            if (emitted->args[i].kind == ARG_PREDICATE)
                touch(list, predicates + emitted->args[i].value, at, i < emitted->results, 0);
            FOR_EACH_WORD(word, emitted->args[i])
            touch(list, word, at, i < emitted->results, 0);
        }
        for (uint32_t other = at - MIN(at, (uint32_t)WINDOW); emitted->effect && other < at; other++)
            if (list->code->items[other].effect &&
                effects_conflict(list->code->items[other].effect, emitted->effect))
                depend(list, other, at, 1);
    }
    for (size_t at = list->code->count; at-- > 0;) {
        Task *task = &list->tasks[at];
        task->height = latency_of(&list->code->items[at]);
        for (size_t i = 0; i < task->later.count; i++)
            task->height =
                MAX(task->height, task->later.items[i].latency + list->tasks[task->later.items[i].to].height);
    }
}

// How many more registers are in use for issuing it now.
static int growth_of(const ListScheduler *list, const Emitted *emitted)
{
    int growth = 0;
    for (unsigned i = 0; i < emitted->count; i++)
        FOR_EACH_WORD(word, emitted->args[i])
        {
            bool is_overwritten = emitted->results && emitted->args[0].kind == ARG_REGISTER &&
                                  word - emitted->args[0].value < emitted->args[0].words;
            bool is_freed = list->traffic[word].reads_left == 1 &&
                            !bit_is_set(list->machine->live_out[list->block], word);
            growth += i < emitted->results ? 1 : -(is_freed || is_overwritten);
        }
    return growth;
}

static size_t pick(const ListScheduler *list, size_t first, uint32_t now)
{
    size_t best = first;
    int pressure = 0;
    for (size_t at = first; at < MIN(list->code->count, first + WINDOW); at++) {
        const Task *task = &list->tasks[at], *rival = &list->tasks[best];
        if (task->is_done)
            continue;
        if (is_fence(&list->code->items[at]))
            break;
        uint32_t start = MAX(task->ready, now), rival_start = MAX(rival->ready, now);
        if (!task->waits && (start != rival_start ? start < rival_start : task->height > rival->height)) {
            int growth = growth_of(list, &list->code->items[at]);
            best = growth <= 0 || pressure + growth <= list->budget ? at : best;
        }
        pressure = MAX(pressure, task->pressure);
    }
    return best;
}

static void schedule_block(ListScheduler *list)
{
    Code ordered = {0};
    find_dependences(list);
    compiler_spend(list->machine->compiler, NULL,
                   list->code->count * MIN(list->code->count, (size_t)WINDOW) / 8);
    for (uint32_t first = 0, now = 0; first < list->code->count;) {
        size_t chosen = pick(list, first, now);
        const Emitted *emitted = &list->code->items[chosen];
        Task *task = &list->tasks[chosen];
        int growth = growth_of(list, emitted);
        for (size_t at = first; at < chosen; at++)
            list->tasks[at].pressure += growth;
        for (unsigned i = emitted->results; i < emitted->count; i++)
            FOR_EACH_WORD(word, emitted->args[i])
        list->traffic[word].reads_left--;
        now = MAX(now, task->ready);
        for (const Dependence *next = task->later.items; next && next < task->later.items + task->later.count;
             next++) {
            list->tasks[next->to].waits--;
            list->tasks[next->to].ready = MAX(list->tasks[next->to].ready, now + next->latency);
        }
        now++;
        task->is_done = true;
        LIST_PUSH(list->machine->compiler, ordered, *emitted);
        while (first < list->code->count && list->tasks[first].is_done)
            first++;
    }
    *list->code = ordered;
}

// The registers in use at each position, in the source's order.
static int *find_pressures(const MachineCode *machine, size_t positions, int *most)
{
    int *pressures = compiler_allocate(machine->compiler, positions + 1, sizeof *pressures);
    for (size_t word = 0; word < machine->words.count; word++)
        for (size_t i = 0; i < machine->words.items[word].ranges.count; i++) {
            pressures[machine->words.items[word].ranges.items[i].from]++;
            pressures[machine->words.items[word].ranges.items[i].to + 1]--;
        }
    *most = 0;
    for (size_t at = 1; at < positions; at++) {
        pressures[at] += pressures[at - 1];
        *most = MAX(*most, pressures[at]);
    }
    return pressures;
}

static void schedule_within(MachineCode *machine, const int *pressures, int budget)
{
    ListScheduler list = {machine, .budget = budget,
                          .traffic = compiler_allocate(machine->compiler,
                                                       machine->words.count + PREDICATE_REGISTERS + 1,
                                                       sizeof(RegisterUse))};
    for (; list.block < machine->graph->blocks.count; list.block++) {
        list.code = &machine->code[list.block];
        list.tasks = compiler_allocate(machine->compiler, list.code->count, sizeof(Task));
        for (size_t at = 0; at < list.code->count; at++, pressures += 2)
            list.tasks[at].pressure = MAX(pressures[0], pressures[1]);
        schedule_block(&list);
    }
}

// What alignment wastes shows only once registers are allocated, so a schedule that takes too many is made
// again.
void schedule(MachineCode *machine)
{
    static const int steps[] = {32, 40, 48,  56,  64, 72,
                                80, 96, 128, 168, 255}; // past each, an SM holds fewer warps
    size_t count = machine->graph->blocks.count, positions = 0, step = 0;
    find_liveness(machine);
    for (size_t i = 0; i < count; i++)
        positions += 2 * machine->code[i].count;
    int most, *pressures = find_pressures(machine, positions, &most);
    // Once full occupancy is out of reach, ptxas spends about a third more on issuing loads early; fitted.
    int wanted = most + SPARE > steps[0] ? most + SPARE + most / 3 : 0;
    while (step + 1 < COUNT_OF(steps) && steps[step] < wanted)
        step++;
    int limit = MIN(steps[step], (int)machine->most_registers);
    const Code *written = machine->code;
    for (int budget = limit - SPARE, excess = 1, tries = 0; excess > 0 && tries < MOST_TRIES;
         budget -= excess + 1, tries++) {
        machine->code =
            memcpy(compiler_allocate(machine->compiler, count, sizeof(Code)), written, count * sizeof(Code));
        schedule_within(machine, pressures, budget);
        excess = budget > most ? (int)registers_needed(machine) - limit : 0;
    }
}
