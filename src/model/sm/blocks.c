// Blocks take their places on the SM whole, and the next waits for room.
#include "model/sm/hold.h"

#include <string.h>

enum { MAX_EMPTY_BLOCKS = 100000 }; // they take no time, so the limit on cycles would not end the run

// Where warps give their slots back one by one, a block needs an aligned group of neighbouring slots in every
// scheduler. This is the first row of the scheduler's group of slots that is free soonest, and when that is.
static uint32_t free_group(const Sm *sm, uint32_t scheduler, Cycle *free)
{
    const Plan *plan = sm->plan;
    uint32_t rows = (uint32_t)plan->launch.block_warps, best = scheduler;
    *free = CYCLE_NONE;
    for (uint32_t first = scheduler; first < rows * (uint32_t)plan->launch.blocks_per_sm; first += rows) {
        Cycle latest = 0;
        for (uint32_t row = first; row < first + rows && latest < *free; row += plan->schedulers)
            latest = sm->warps[row].is_resident ? CYCLE_NONE : MAX(latest, sm->warps[row].slot_free);
        if (latest < *free) {
            *free = latest;
            best = first;
        }
    }
    return best;
}

// The first free slot of the scheduler whose turn it is, or else of the next that has one.
static uint32_t free_row(const Sm *sm, uint32_t scheduler)
{
    const Plan *plan = sm->plan;
    for (;; scheduler++)
        for (uint32_t row = scheduler % plan->schedulers; row < plan->rows; row += plan->schedulers)
            if (!sm->warps[row].is_resident && row < (uint32_t)plan->machine.sm.max_warps)
                return row;
}

static uint32_t emptiest_scheduler(const Sm *sm)
{
    uint32_t count = sm->plan->schedulers, best = sm->state->first_scheduler % count;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t index = (sm->state->first_scheduler + i) % count;
        if (sm->schedulers[index].resident < sm->schedulers[best].resident)
            best = index;
    }
    return best;
}

static uint32_t place_warp(Sm *sm, const WarpPlace *place)
{
    const Plan *plan = sm->plan;
    uint32_t row = place->slot % plan->rows;
    Warp *warp = &sm->warps[row];
    *warp = (Warp){
        .cell = {.block = (uint32_t)place->block,
                 .warp = place->warp,
                 .mask = place->lanes,
                 .has_mask = true},
        .next = plan->executor->start(plan->executor, sm->pages, place),
        .last = ID_NONE,
        .last_issued = CYCLE_NONE,
        .deadline = CYCLE_NONE,
        .rank = scheduler_first_rank(sm, place->warp),
        .lanes = place->lanes,
        .block_slot = (uint16_t)(place->block_slot % plan->block_slots),
        .slot = place->slot,
        .row = row,
        .scheduler = row % plan->schedulers,
        .first_result = row * plan->register_count,
        .timers = row / 64 * WHEEL_SETS,
        .row_bit = 1ULL << row % 64,
        .barrier = NO_BARRIER,
        .is_resident = true,
    };
    memset(warp_results(sm, row), 0, plan->register_count * sizeof(Pending));
    sm->accesses[row].access.lanes = 0;
    if (plan->counts_groups)
        memset(pages_write(sm->pages, sm->layout->history + row), 0, sizeof(ScoreboardHistory));
    sm->schedulers[warp->scheduler].resident++;
    sm->state->resident++;

    return row;
}

// `stamped` is NULL unless the run has pins.
static void start_warp(Sm *sm, const WarpPlace *place, const StampedWarp *stamped)
{
    uint32_t row = place_warp(sm, place);
    Warp *warp = &sm->warps[row];
    const BlockTiming *timing = &sm->plan->timing->block;
    if (warp->next == EXECUTOR_DONE) {
        barrier_note_exit(sm, warp);
    } else {
        Cycle fetched = sm->state->now + timing->first_fetch + place->warp * timing->warp_interval;
        warp_hold_until(warp, HOLD_FETCH, fetched);
        if (stamped)
            warp_start_pin(warp, stamped);
        else
            fetch_jump(sm, warp, fetched);
        warp_prepare(sm, warp);
        if (stamped)
            warp_pin(sm, warp);
    }
    warp_settle(sm, warp);
}

// Under pins the other SMs are a guess, and one that has fallen behind must not hold the measured one up.
static void evict(Sm *sm, uint32_t block_slot, const StampedWarp *stamped)
{
    for (Warp *warp = sm->warps; warp < sm->warps + sm->plan->rows; warp++) {
        bool is_in_the_way = warp->block_slot == block_slot;
        for (int number = 0; number < sm->plan->launch.block_warps; number++)
            is_in_the_way |= stamped[number].slot == warp->row;
        if (!warp->is_resident || !is_in_the_way)
            continue;
        warp_hold_until(warp, HOLD_PAUSE, CYCLE_NONE);
        warp_settle(sm, warp);
        warp_leave(sm, warp->row);
    }
}

// `stamped` is NULL unless the run has pins.
static void start_block(Sm *sm, uint32_t block_slot, int64_t index, const StampedWarp *stamped)
{
    const Plan *plan = sm->plan;
    SmState *state = sm->state;
    uint32_t nth_sm = (uint32_t)(sm - sm->cluster);
    state->blocks_started++;
    uint32_t warps = (uint32_t)launch_warps_in_block(&plan->launch, index);
    uint32_t groups[MACHINE_MAX_SCHEDULERS] = {0};
    Cycle free;
    for (uint32_t scheduler = 0; plan->timing->has.early_slot_release && scheduler < plan->schedulers;
         scheduler++)
        groups[scheduler] = free_group(sm, scheduler, &free);
    sm->blocks[block_slot] = (Block){.warps = warps,
                                     .resident = warps,
                                     .live = warps,
                                     .rank = (uint32_t)launch_rank_of_block(&plan->launch, index)};
    const BlockTiming *timing = &plan->timing->block;
    state->launch_free = state->now + (state->blocks_started < plan->first_wave ? timing->first_interval
                                                                                : timing->block_interval);
    for (uint32_t number = 0; number < warps; number++) {
        uint32_t scheduler = plan->timing->has.early_slot_release ? state->first_scheduler % plan->schedulers
                                                                  : emptiest_scheduler(sm);
        uint32_t row = stamped ? stamped[number].slot
                       : plan->timing->has.early_slot_release
                           ? groups[scheduler] + number - number % plan->schedulers
                           : free_row(sm, scheduler);
        state->first_scheduler = scheduler + 1;
        start_warp(sm,
                   &(WarpPlace){nth_sm * plan->rows + row, nth_sm * plan->block_slots + block_slot,
                                (uint64_t)index, number,
                                launch_warp_lanes(&plan->launch, index, (int)number)},
                   sm->pins ? stamped + number : NULL);
    }
    state->empty_blocks = sm->blocks[block_slot].resident == 0 ? state->empty_blocks + 1 : 0;
    if (state->empty_blocks > MAX_EMPTY_BLOCKS) {
        error_set(sm->error, "over %d blocks in a row issue no instruction", MAX_EMPTY_BLOCKS);
        sm_stop(sm, SM_FAILED);
    }
    if (plan->timing->has.first_warp_rotation && warps % plan->schedulers == 0)
        state->first_scheduler++;
}

static void start_cluster(Sm *sm, uint32_t block_slot)
{
    const Launch *launch = &sm->plan->launch;
    const StampedWarp *stamped = sm->pins ? sm->pins->blocks[sm->state->blocks_started].warps : NULL;
    int64_t own = chip_deal_block(sm->chip, sm->id), cluster = launch_cluster_of_block(launch, own);
    int size = (int)sm->plan->cluster_sms, rank = launch_rank_of_block(launch, own);
    for (int i = 0; i < size; i++) {
        if (stamped && i > 0)
            evict(&sm[i], block_slot, stamped);
        start_block(&sm[i], block_slot, launch_block_of_cluster(launch, cluster, (rank + i) % size), stamped);
    }
}

// The SMs whose blocks the first has to wait for.
static uint32_t awaited_sms(const Sm *sm)
{
    return sm->cluster->pins ? 1 : sm->plan->cluster_sms;
}

static Cycle slot_free(const Sm *sm, uint32_t block_slot)
{
    Cycle free = 0;
    for (const Sm *each = sm; each < sm + awaited_sms(sm); each++)
        free = each->blocks[block_slot].resident ? CYCLE_NONE : MAX(free, each->blocks[block_slot].free);
    return free;
}

// As measured, once the warps that had its slots have left.
static Cycle pinned_start(const Sm *sm)
{
    const PinnedBlock *block = &sm->pins->blocks[sm->state->blocks_started];
    for (int warp = 0; warp < sm->plan->launch.block_warps; warp++)
        if (sm->warps[block->warps[warp].slot].is_resident)
            return CYCLE_NONE;
    return block->start;
}

// When the next block can start, and in which place.
static Cycle next_start(const Sm *sm, uint32_t *block_slot)
{
    Cycle earliest = CYCLE_NONE;

    for (uint32_t slot = 0; slot < sm->plan->block_slots; slot++) {
        if (slot_free(sm, slot) < earliest) {
            earliest = slot_free(sm, slot);
            *block_slot = slot;
        }
    }
    if (sm->pins)
        return earliest != CYCLE_NONE && chip_has_block(sm->chip, sm->id) ? pinned_start(sm) : CYCLE_NONE;
    for (uint32_t scheduler = 0; sm->plan->timing->has.early_slot_release &&
                                 scheduler < sm->plan->schedulers && earliest != CYCLE_NONE;
         scheduler++) {
        Cycle free;
        free_group(sm, scheduler, &free);
        earliest = MAX(earliest, free);
    }
    // Asked last, as the answer may take a survey of the grid.
    if (earliest == CYCLE_NONE || !chip_has_block(sm->chip, sm->id))
        return CYCLE_NONE;
    return MAX(earliest, sm->state->launch_free);
}

void blocks_launch(Sm *sm)
{
    uint32_t block_slot = 0;
    // Blocks with nothing to issue end at once; a cycle takes only so many, so that time passes.
    for (uint32_t started = 0; started < sm->plan->block_slots; started++) {
        if (next_start(sm, &block_slot) > sm->state->now)
            break;
        start_cluster(sm, block_slot);
    }
    sm->state->next_launch = next_start(sm, &block_slot);
}

void warp_leave(Sm *sm, uint32_t row)
{
    Warp *warp = &sm->warps[row];
    Scheduler *scheduler = &sm->schedulers[warp->scheduler];
    Block *block = &sm->blocks[warp->block_slot];
    bool was_emitted = warp->cell.state != STATE_UNUSED;
    warp->is_resident = false;
    warp->cell = WARP_CELL_UNUSED;
    if (was_emitted)
        sm->sink->change(sm->sink, sm->state->now, row, &warp->cell);

    scheduler->resident--;
    sm->state->resident--;
    warp->slot_free = sm->state->now + (sm->pins ? 1 : sm->plan->timing->block.turnaround);
    block->instructions += warp->issues;
    if (--block->resident == 0) {
        block->free = warp->slot_free;
        sm->state->ended_blocks++;
        sm->state->ended_instructions += block->instructions;
    }
    Sm *first = sm->cluster;
    uint32_t resident = 0;
    for (uint32_t i = 0; i < awaited_sms(sm); i++)
        resident += first[i].state->resident;
    if (resident == 0 && block->resident == 0 && (uint32_t)(sm - first) < awaited_sms(sm) &&
        !chip_has_block(sm->chip, first->id))
        sm_stop(sm, SM_FINISHED);
    else if (block->resident == 0 || sm->plan->timing->has.early_slot_release || sm->pins)
        first->state->next_launch = MIN(first->state->next_launch, warp->slot_free);
}
