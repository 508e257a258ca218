// Instruction fetch. A prefetcher streams lines ahead of a warp, so straight code stalls only when it runs
// faster than the cache that it comes from; a jump to a line that is not at hand pays the whole latency.
#include "model/sm/sm.h"

#include "base/alloc.h"

// `since_bytes`: how much the SM has fetched since it last fetched this line.
static uint32_t line_cycles(const FetchTiming *timing, const CodeLine *line, uint32_t number,
                            uint64_t since_bytes)
{
    if (line->stamp == 0)
        return number < timing->preloaded_bytes / timing->line_bytes ? timing->outer_line : timing->dram_line;
    return since_bytes < timing->outer_bytes ? timing->outer_line : timing->l2_line;
}

static Cycle line_ready(Sm *sm, uint32_t number, Cycle cycle, bool has_jumped)
{
    const FetchTiming *timing = &sm->plan->timing->fetch;
    SmState *state = sm->state;
    CodeLine *line = &sm->code[number];
    uint64_t since_bytes = (state->code_lines_taken - line->stamp) * timing->line_bytes;
    if (line->stamp > 0 && since_bytes < timing->sm_bytes)
        return line->ready;
    Cycle each = line_cycles(timing, line, number, since_bytes);
    if (state->code_lines_taken == 0)
        state->code_free = cycle + timing->cold_start;
    else if (has_jumped)
        state->code_free = MAX(state->code_free, cycle + timing->sm_miss);
    else
        state->code_free = MAX(state->code_free, cycle - MIN(cycle, timing->prefetch_lines * each)) + each;
    *line = (CodeLine){state->code_free, ++state->code_lines_taken};
    return line->ready;
}

// A stall count that lasts as long hides the fetch.
static void hold_for_fetch(Warp *warp, Cycle ready)
{
    if (ready > warp->until[HOLD_STALL_COUNT])
        warp_hold_until(warp, HOLD_FETCH, ready);
}

void fetch_onward(Sm *sm, Warp *warp)
{
    warp->code_line = sm->costs[warp->next].code_line;
    Cycle ready = line_ready(sm, warp->code_line, sm->state->now, false);
    hold_for_fetch(warp, MAX(ready, warp->next_line_ready));
}

void fetch_jump(Sm *sm, Warp *warp, Cycle asked)
{
    if (!sm->plan->timing->has.instruction_caches)
        return;
    const FetchTiming *timing = &sm->plan->timing->fetch;
    uint32_t number = sm->costs[warp->next].code_line;
    uint32_t distance = number > warp->code_line ? number - warp->code_line : warp->code_line - number;
    Cycle ready = line_ready(sm, number, asked, true);
    if (warp->last != ID_NONE)
        asked += MIN(sm->schedulers[warp->scheduler].ready_count, timing->busy_refetch);
    Cycle refetched = asked + timing->refetch +
                      (distance * timing->line_bytes > timing->near_bytes ? timing->near_miss : 0);
    warp->code_line = number;
    warp->next_line_ready = refetched + timing->next_line;
    hold_for_fetch(warp, MAX(refetched, ready));
}
