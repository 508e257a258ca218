// The clock: it visits only the cycles in which something can change.
#include "model/sm/hold.h"

enum { CLUSTER_STEP_CYCLES = 4096 };

static uint32_t set_words(const Plan *plan)
{
    return (plan->rows + 63) / 64;
}

SmLayout sm_add_pages(const Plan *plan, Pages *pages)
{
    size_t rows = plan->rows;
    SmLayout layout;
    layout.state = pages_add(pages, 1, sizeof(SmState));
    layout.schedulers = pages_add(pages, 1, plan->schedulers * sizeof(Scheduler));
    layout.warps = pages_add(pages, 1, rows * sizeof(Warp));
    layout.blocks = pages_add(pages, 1, plan->block_slots * sizeof(Block));
    layout.ready = pages_add(pages, 1, rows * sizeof(uint16_t));
    layout.timers = pages_add(pages, 1, WHEEL_SETS * set_words(plan) * sizeof(uint64_t));
    layout.results = pages_add(pages, 1, rows * plan->register_count * sizeof(Pending));
    layout.history = pages_add(pages, rows, sizeof(ScoreboardHistory));
    layout.accesses = pages_add(pages, 1, rows * sizeof(AccessRecord));
    layout.code = pages_add(pages, 1, plan->code_lines * sizeof(CodeLine));
    layout.stamps = pages_add(pages, 1, rows * plan->register_count * sizeof(uint32_t));
    layout.mbarriers =
        pages_add(pages, plan->has_mbarriers ? plan->block_slots : 0, MBARRIERS * sizeof(Mbarrier));
    layout.lsu = lsu_add_pages(plan, pages);
    return layout;
}

void sm_attach(Sm *sm, Chip *chip)
{
    const SmLayout *layout = sm->layout;
    Pages *pages = sm->pages = chip->pages;
    sm->chip = chip;
    sm->plan = chip->plan;
    sm->executor = sm->plan->executor;
    sm->costs = sm->plan->costs;
    sm->pins = sm == sm->cluster && !sm->census ? sm->plan->pins : NULL;
    sm->state = pages_write(pages, layout->state);
    sm->schedulers = pages_write(pages, layout->schedulers);
    sm->warps = pages_write(pages, layout->warps);
    sm->blocks = pages_write(pages, layout->blocks);
    sm->ready = pages_write(pages, layout->ready);
    sm->timers = pages_write(pages, layout->timers);
    sm->all_lanes = lanes_below(chip->plan->launch.warp_size);
    sm->set_words = set_words(sm->plan);
    sm->results = pages_write(pages, layout->results);
    sm->accesses = pages_write(pages, layout->accesses);
    sm->code = pages_write(pages, layout->code);
    sm->lsu = lsu_attach(&layout->lsu, chip, sm->counts);
}

void sm_reset(Sm *sm)
{
    sm->state->next_far = CYCLE_NONE;
    sm->state->next_launch = sm == sm->cluster ? 0 : CYCLE_NONE;
    for (uint32_t row = 0; row < sm->plan->rows; row++)
        sm->warps[row].cell = WARP_CELL_UNUSED;
    for (uint32_t index = 0; index < sm->plan->schedulers; index++) {
        sm->schedulers[index].first_ready = index * sm->plan->slots;
        sm->schedulers[index].last_row = sm->plan->rows - 1;
    }
}

static __attribute__((noinline)) void bring_far_timers_near(Sm *sm)
{
    Cycle horizon = sm->state->now + WHEEL_CYCLES, earliest = CYCLE_NONE;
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
    sm->state->next_far = earliest;
}

static inline void fire_set(Sm *sm, uint64_t *set, Warp *first, Cycle now)
{
    uint64_t rows = *set;
    for (*set = 0; rows; rows &= rows - 1) {
        Warp *warp = first + (uint32_t)__builtin_ctzll(rows);
        if (warp_first_hold(warp, now) == HOLD_COUNT && warp->next != EXECUTOR_DONE && !warp->is_ready)
            warp_become_ready(sm, warp);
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

static inline void fire_timers(Sm *sm, SmState *state, Cycle now)
{
    state->wheel_used ^= 1ULL << now % WHEEL_CYCLES;
    fire_set(sm, &sm->timers[now % WHEEL_CYCLES], sm->warps, now);
    if (sm->set_words > 1)
        fire_further_sets(sm, now);
}

// Returns the next cycle in which a scheduler has something to do.
static inline Cycle run_schedulers(Sm *sm)
{
    Cycle next = CYCLE_NONE;
    for (uint64_t awake = sm->state->awake; awake; awake &= awake - 1) {
        Cycle now = sm->state->now;
        Scheduler *scheduler = &sm->schedulers[__builtin_ctzll(awake)];
        if (scheduler->wake <= now)
            scheduler_step(sm, scheduler);
        if (scheduler->ready_count == 0)
            sm->state->awake ^= awake & -awake;
        else
            next = MIN(next, scheduler->wake);
    }
    return next;
}

// Runs the present cycle, and returns the next in which a scheduler has something to do.
static inline Cycle run_cycle(Sm *sm, SmState *state, Cycle now)
{
    if (state->next_far <= now)
        bring_far_timers_near(sm);
    if (state->wheel_used >> now % WHEEL_CYCLES & 1)
        fire_timers(sm, state, now);
    if (state->next_launch <= now)
        blocks_launch(sm);
    return run_schedulers(sm);
}

static inline Cycle next_timer(const SmState *state, Cycle now)
{
    unsigned turn = (now + 1) % WHEEL_CYCLES;
    uint64_t ahead = state->wheel_used >> turn | state->wheel_used << (-turn % WHEEL_CYCLES);
    return MIN(ahead ? now + 1 + (Cycle)__builtin_ctzll(ahead) : CYCLE_NONE,
               MIN(state->next_far, state->next_launch));
}

// The others keep the first one's time. Each may set another's timers, so those are read once all have run.
static __attribute__((noinline)) Cycle run_with_others(Sm *sm, Cycle now)
{
    Sm *end = sm + sm->plan->cluster_sms;
    Cycle next = CYCLE_NONE;
    for (Sm *each = sm; each < end; each++)
        each->state->now = now;
    for (Sm *each = sm; each < end; each++) {
        Cycle own = run_cycle(each, each->state, now);
        next = MIN(next, own);
    }
    for (Sm *each = sm + 1; each < end; each++)
        next = MIN(next, next_timer(each->state, now));
    return next;
}

// Runs the present cycle, and returns the next in which anything is due.
static inline Cycle step(Sm *sm, SmState *state, bool is_alone)
{
    Cycle now = state->now, next = is_alone ? run_cycle(sm, state, now) : run_with_others(sm, now);
    if (next <= now + 1)
        return now + 1;
    next = MIN(next, next_timer(state, now));
    if (next == CYCLE_NONE && state->status == SM_RUNNING) {
        if (mbarrier_break_deadlock(sm))
            return now + 1;
        sm_stop(sm, SM_DEADLOCKED);
    }
    return MAX(next, now + 1);
}

void sm_run(Sm *sm, Cycle end, uint64_t instruction_limit)
{
    SmState *state = sm->state;
    if (state->status != SM_RUNNING || state->now >= end)
        return;
    bool is_alone = sm->plan->cluster_sms == 1;
    // The other SMs may go on for long while this one waits.
    state->end = is_alone ? end : MIN(end, state->now + CLUSTER_STEP_CYCLES);
    do
        state->now = step(sm, state, is_alone);
    while (state->now < state->end && state->instructions < instruction_limit);
    state->now = MIN(state->now, state->end);
}

RunCounts sm_counts(const Sm *sm)
{
    RunCounts counts = sm->state->access_counts;
    counts.instructions = sm->state->instructions - sm->state->instant_instructions;
    counts.lane_issues = sm->state->instructions;
    sm_count_busy(sm, &counts);
    counts.active_lanes =
        sm->state->instructions * (uint64_t)sm->plan->launch.warp_size - sm->state->idle_lanes;
    return counts;
}

bool sm_has_more_to_issue(const Sm *sm)
{
    for (const Sm *each = sm; each < sm + sm->plan->cluster_sms; each++)
        for (const Warp *warp = each->warps; warp < each->warps + sm->plan->rows; warp++)
            if (warp->is_resident && !warp->has_exited)
                return true;
    return chip_has_block(sm->chip, sm->id);
}
