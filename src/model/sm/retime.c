// A latency that differs from the one that the control bits were compiled for.
//
// The compiler covers a fixed latency with stall counts, and their sum along a warp's path is the time that
// it believed to pass: the warp's compiled clock. The stall counts stay, and the change in a latency is added
// to the gap between the instruction and those that read its result.
#include "model/sm/hold.h"

// The earliest issue that may read a result, `gap` after its producer by the compiled clock. The compiler may
// know a shorter latency than the table does, so the gap caps it.
static Cycle readable_at(const Pending *result, const Cost *producer, uint32_t gap)
{
    if (!producer->is_plain)
        return producer->has_own_latency ? result->ready : 0;
    int64_t cycles = MIN((int64_t)gap + producer->latency_change, (int64_t)producer->latency);
    return result->issued + (Cycle)MAX(cycles, (int64_t)MIN(producer->latency, 1U));
}

// The stall count waited for a result if that was still on its way as the count began. NOPs stretch a wait
// that is too long for one count.
static void shorten_stall_count(const Sm *sm, Warp *warp, const uint32_t *stamps, uint32_t clock)
{
    const Cost *reader = &sm->costs[warp->next], *end = sm->costs + sm->plan->program->instruction_count;
    while (reader < end && reader->class == CLASS_NOP)
        reader++;
    int32_t cut = 0;
    for (uint64_t reads = reader->read_mask; reads; reads &= reads - 1) {
        unsigned reg = reader->registers[__builtin_ctzll(reads)];
        const Pending *result = &warp_results(sm, warp->row)[reg];
        const Cost *producer = &sm->costs[result->producer];
        if (result->ready > 0 && clock - stamps[reg] < (int64_t)producer->latency - producer->latency_change)
            cut = MAX(cut, -producer->latency_change);
    }
    warp->until[HOLD_STALL_COUNT] -= (Cycle)MIN(cut, MAX(sm->costs[warp->last].stall - 1, 0));
}

void warp_retime(Sm *sm, Warp *warp)
{
    const Cost *last = &sm->costs[warp->last], *next = &sm->costs[warp->next];
    uint32_t *stamps = (uint32_t *)pages_write(sm->pages, sm->layout->stamps) + warp->first_result;
    for (unsigned i = 0; i < last->write_count; i++)
        stamps[last->registers[i]] = warp->compiled_clock;
    shorten_stall_count(sm, warp, stamps, warp->compiled_clock);
    warp->compiled_clock += last->compiled_stall;

    // A count that was shortened may also have covered a result whose latency is unchanged.
    for (uint64_t reads = next->read_mask; reads; reads &= reads - 1) {
        unsigned reg = next->registers[__builtin_ctzll(reads)];
        const Pending *result = &warp_results(sm, warp->row)[reg];
        Cycle ready = readable_at(result, &sm->costs[result->producer], warp->compiled_clock - stamps[reg]);
        if (result->ready > 0 && ready > MAX(warp->until[HOLD_STALL_COUNT], warp->until[HOLD_DEPENDENCY])) {
            warp->dependency = *result;
            warp->until[HOLD_DEPENDENCY] = warp->dependency.ready = ready;
        }
    }
}
