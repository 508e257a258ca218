// The clock: it visits only the cycles in which something can change.
#include "model/sm/issue.h"

static uint32_t set_words(const Plan *plan)
{
    return (plan->rows + 63) / 64;
}

SmLayout sm_add_pages(const Plan *plan, Pages *pages)
{
    size_t rows = plan->rows;
    SmLayout layout;
    layout.core = pages_add(pages, 1, sizeof(Core));
    layout.schedulers = pages_add(pages, 1, plan->schedulers * sizeof(Scheduler));
    layout.warps = pages_add(pages, 1, rows * sizeof(Warp));
    layout.blocks = pages_add(pages, 1, plan->block_slots * sizeof(Block));
    layout.ready = pages_add(pages, 1, rows * sizeof(uint16_t));
    layout.timers = pages_add(pages, 1, WHEEL_SETS * set_words(plan) * sizeof(uint64_t));
    layout.scoreboards = pages_add(pages, 1, rows * plan->register_count * sizeof(Pending));
    layout.history = pages_add(pages, rows, sizeof(CounterHistory));
    layout.accesses = pages_add(pages, 1, rows * sizeof(AccessRecord));
    layout.code = pages_add(pages, 1, fetch_state_bytes(plan));
    layout.memory = memory_add_pages(plan, pages);
    return layout;
}

void sm_attach(Sm *sm, Pages *pages)
{
    const SmLayout *layout = sm->layout;
    sm->pages = pages;
    sm->executor = sm->plan->executor;
    sm->costs = sm->plan->costs;
    sm->ranks_by_issue = sm->plan->machine.policy == POLICY_GREEDY_FAIR;
    sm->lone_count = sm->plan->issues_take_time ? 1 : UINT32_MAX;

    sm->core = pages_write(pages, layout->core);
    sm->schedulers = pages_write(pages, layout->schedulers);
    sm->warps = pages_write(pages, layout->warps);
    sm->blocks = pages_write(pages, layout->blocks);
    sm->ready = pages_write(pages, layout->ready);
    sm->timers = pages_write(pages, layout->timers);
    sm->set_words = set_words(sm->plan);
    sm->scoreboards = pages_write(pages, layout->scoreboards);
    sm->accesses = pages_write(pages, layout->accesses);
    sm->code = pages_write(pages, layout->code);
    memory_attach(&sm->memory, sm->plan, &layout->memory, pages);
}

void sm_reset(Sm *sm)
{
    sm->core->next_far = CYCLE_NONE;

    for (uint32_t row = 0; row < sm->plan->rows; row++)
        sm->warps[row].cell = WARP_CELL_UNUSED;
    for (uint32_t index = 0; index < sm->plan->schedulers; index++) {
        sm->schedulers[index].first_ready = index * sm->plan->slots;
        sm->schedulers[index].last_row = sm->plan->rows - 1;
    }
}

static __attribute__((noinline)) void bring_far_timers_near(Sm *sm)
{
    Cycle horizon = sm->core->now + WHEEL_CYCLES, earliest = CYCLE_NONE;
    for (uint32_t word = 0; word < sm->set_words; word++) {
        uint64_t *far = &sm->timers[word * WHEEL_SETS + WHEEL_CYCLES];
        for (uint64_t rows = *far; rows; rows &= rows - 1) {
            Warp *warp = &sm->warps[word * 64 + (uint32_t)__builtin_ctzll(rows)];
            if (warp->wake >= horizon) {
                earliest = MIN(earliest, warp->wake);
                continue;
            }
            *far ^= warp->row_bit;
            sm_set_timer(sm, warp, warp->wake);
        }
    }
    sm->core->next_far = earliest;
}

static __attribute__((noinline)) void tell_stalls_ahead(Sm *sm, Core *core)
{
    while (core->stall_ahead_count > 0) {
        Warp *warp = &sm->warps[core->stalls_ahead[--core->stall_ahead_count]];
        warp_show_hold(warp, warp->stall_ahead);
        sm->sink->change(sm->sink, core->stalls_ahead_cycle, warp->row, &warp->cell);
    }
}

static inline void fire_set(Sm *sm, uint64_t *set, Warp *first, Cycle now)
{
    uint64_t rows = *set;
    for (*set = 0; rows; rows &= rows - 1) {
        Warp *warp = first + (uint32_t)__builtin_ctzll(rows);
        if (warp_first_hold(warp, now) == HOLD_COUNT && warp->next != EXECUTOR_DONE && !warp->is_ready)
            warp_become_ready(sm, warp, now);
        else
            warp_settle(sm, warp);
    }
}

// Only an invented machine has more than 64 rows.
static __attribute__((noinline)) void fire_further_sets(Sm *sm, Cycle now)
{
    for (uint32_t word = 1; word < sm->set_words; word++)
        fire_set(sm, &sm->timers[word * WHEEL_SETS + now % WHEEL_CYCLES], &sm->warps[word * 64], now);
}

static inline void fire_timers(Sm *sm, Core *core, Cycle now)
{
    core->wheel_used ^= 1ULL << now % WHEEL_CYCLES;
    fire_set(sm, &sm->timers[now % WHEEL_CYCLES], sm->warps, now);
    if (sm->set_words > 1)
        fire_further_sets(sm, now);
}

// Returns the next cycle in which a scheduler has something to do.
static inline Cycle run_schedulers(Sm *sm)
{
    Cycle next = CYCLE_NONE;
    for (uint64_t awake = sm->core->awake; awake; awake &= awake - 1) {
        Cycle now = sm->core->now;
        Scheduler *scheduler = &sm->schedulers[__builtin_ctzll(awake)];
        Warp *only = &sm->warps[sm->ready[scheduler->first_ready]];
        if (scheduler->ready_count == sm->lone_count && scheduler->units[only->unit].free <= now &&
            scheduler->issue_free <= now) {
            scheduler->ready_count = 0;
            warp_issue(sm, scheduler, only);
        } else if (scheduler->wake <= now) {
            scheduler_step(sm, scheduler);
        }
        if (scheduler->ready_count == 0)
            sm->core->awake ^= awake & -awake;
        else
            next = MIN(next, scheduler->wake);
    }
    return next;
}

// Runs the present cycle, and returns the next in which anything is due.
static inline Cycle step(Sm *sm, Core *core)
{
    Cycle now = core->now;
    if (core->stall_ahead_count > 0)
        tell_stalls_ahead(sm, core);
    if (core->next_far <= now)
        bring_far_timers_near(sm);
    if (core->wheel_used >> now % WHEEL_CYCLES & 1)
        fire_timers(sm, core, now);
    if (core->next_launch <= now)
        blocks_launch(sm);
    Cycle next = run_schedulers(sm);
    if (next <= now + 1)
        return now + 1;
    unsigned turn = (now + 1) % WHEEL_CYCLES;
    uint64_t ahead = core->wheel_used >> turn | core->wheel_used << (-turn % WHEEL_CYCLES);
    if (ahead & 1)
        return now + 1;
    if (ahead)
        next = MIN(next, now + 1 + (Cycle)__builtin_ctzll(ahead));
    next = MIN(next, MIN(core->next_far, core->next_launch));
    if (next == CYCLE_NONE && core->status == SM_RUNNING)
        sm_stop(sm, SM_DEADLOCKED);
    return MAX(next, now + 1);
}

static void run_cycles(Sm *sm, Cycle end, uint64_t instruction_limit)
{
    Core *core = sm->core;
    if (core->status != SM_RUNNING || core->now >= end)
        return;
    core->end = end;
    do
        core->now = step(sm, core);
    while (core->now < core->end && core->instructions < instruction_limit);
    core->now = MIN(core->now, core->end);
    if (core->stalls_ahead_cycle < core->now)
        tell_stalls_ahead(sm, core);
}

// The last cycle tells nothing ahead, so that the state is the same whichever sink heard of it.
void sm_run(Sm *sm, Cycle end, uint64_t instruction_limit)
{
    sm->tells_ahead = sm->sink->issue_and_stall != NULL;
    run_cycles(sm, end - MIN(end, 1), instruction_limit);
    sm->tells_ahead = false;
    run_cycles(sm, MIN(end, sm->core->now + 1), instruction_limit);
}

RunCounts sm_counts(const Sm *sm)
{
    RunCounts counts = sm->core->access_counts;
    counts.instructions = counts.lane_issues = sm->core->instructions;
    counts.active_lanes = sm->core->instructions * WARP_LANES - sm->core->idle_lanes;
    return counts;
}

bool sm_has_more_to_issue(const Sm *sm)
{
    for (const Warp *warp = sm->warps; warp < sm->warps + sm->plan->rows; warp++)
        if (warp->is_resident && !warp->has_exited)
            return true;
    return sm->core->blocks_started < sm->plan->blocks;
}
