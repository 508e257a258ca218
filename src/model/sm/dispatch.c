// What waiting for the dispatch port and for the register file costs.
#include "model/sm/sm.h"

#include "base/alloc.h"

enum { FULL_LOAD = 256 }; // arithmetic in every cycle

// Results stop on their way through the pipeline, so the stall counts that wait for them stop too. On an H100
// this shows as more `wait` in a loop of IMAD.HI with four warps to a scheduler than with one.
static void pause_stall_counts(Sm *sm, const Scheduler *scheduler, Cycle cycles)
{
    Cycle next = sm->state->now + 1;
    size_t rows = sm->plan->rows, stride = sm->plan->schedulers;
    for (size_t row = (size_t)(scheduler - sm->schedulers); row < rows; row += stride) {
        Cycle *until = &sm->warps[row].until[HOLD_STALL_COUNT];
        if (*until > next)
            *until += cycles;
    }
}

void scheduler_stall_dispatch(Sm *sm, Scheduler *scheduler, const Warp *warp, Cycle cycles)
{
    Cycle now = sm->state->now;
    scheduler->dispatch_free = now + 1 + cycles;
    scheduler->issue_free = MAX(scheduler->issue_free, scheduler->dispatch_free);
    scheduler->units[UNIT_NONE] = (UnitUse){0, now, warp->last, warp->row};
    pause_stall_counts(sm, scheduler, cycles);
}

uint32_t scheduler_port_delay(const Sm *sm, Scheduler *scheduler, uint32_t most_cycles)
{
    Cycle passed = sm->state->now - scheduler->load_sampled;
    if (passed >= sm->plan->timing->port.load_window) {
        scheduler->arithmetic_load = (uint32_t)MIN(scheduler->port_load * FULL_LOAD / 2 / passed, FULL_LOAD);
        scheduler->load_sampled += passed;
        scheduler->port_load = 0;
    }
    uint32_t delay = scheduler->port_delay_carry + scheduler->arithmetic_load * most_cycles;
    scheduler->port_delay_carry = delay % FULL_LOAD;
    return delay / FULL_LOAD;
}

// A wgmma reads and writes a register of its sums in every cycle. On an H100 that halves the rate of the
// arithmetic beside it, even where that is bound by its pipe; uniform instructions go on.
void scheduler_yield_ports(const Sm *sm, Scheduler *scheduler)
{
    static const Unit units[] = {UNIT_FP32, UNIT_FMA_HEAVY, UNIT_INTEGER, UNIT_FP16,
                                 UNIT_FP64, UNIT_SFU,       UNIT_MIO,     UNIT_LG};
    Cycle now = sm->state->now, turn = sm->plan->timing->async.group_port_turn;
    if (turn == 0 || now < scheduler->group_turn_end || now % (2 * turn) >= turn)
        return;
    scheduler->group_turn_end = MIN(now - now % turn + turn, scheduler->group_mma_end);
    scheduler->units[UNIT_NONE] = scheduler->units[UNIT_TENSOR];
    scheduler->units[UNIT_NONE].free = 0;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        scheduler->units[units[i]].free = MAX(scheduler->units[units[i]].free, scheduler->group_turn_end);
}
