#include "model/simulation.h"

#include "base/alloc.h"

#include <stdlib.h>

enum { REHEARSED_INSTRUCTIONS = 12000, REHEARSED_CYCLES = 1 << 16 }; // at most, of an SM

static void ignore_change(ChangeSink *sink, Cycle cycle, uint32_t row, const WarpCell *cell)
{
    (void)sink, (void)cycle, (void)row, (void)cell;
}

void simulation_attach(Simulation *simulation, SimulationLayout *layout, Pages *pages,
                       InstructionCounts *counts)
{
    const Plan *plan = layout->plan;
    uint32_t size = plan->cluster_sms;
    simulation->chip = chip_attach(plan, &layout->chip, pages);
    simulation->chip.counts = counts ? counts : layout->unread_counts;
    for (uint32_t i = 0; i < size; i++) {
        Sm *sm = &simulation->sms[i];
        sm->id = plan->sm / size * size + (plan->sm + i) % size;
        sm->cluster = simulation->sms;
        sm->layout = &layout->sms[i];
        sm->counts = i == 0 ? simulation->chip.counts : layout->unread_counts;
        sm->sink = &layout->nowhere;
        sm->guesses = simulation->sms->guesses;
        sm->census = simulation->sms->census;
        sm->error = simulation->sms->error;
        sm_attach(sm, &simulation->chip);
    }
}

typedef struct {
    SimulationLayout *layout;
    const Pages *start;
    Simulation simulation;
} CensusSource;

static uint64_t rehearse(void *context, int64_t cluster, Census *census)
{
    CensusSource *rehearsal = context;
    Pages *pages = pages_fork(rehearsal->start);
    Sm *sm = rehearsal->simulation.sms;
    *sm = (Sm){.census = census};
    simulation_attach(&rehearsal->simulation, rehearsal->layout, pages, NULL);
    rehearsal->simulation.chip.only_cluster = cluster;
    const SmState *state = sm->state;
    while (state->status == SM_RUNNING && state->instructions < REHEARSED_INSTRUCTIONS &&
           state->now < REHEARSED_CYCLES)
        sm_run(sm, REHEARSED_CYCLES, REHEARSED_INSTRUCTIONS);
    uint64_t instructions = state->instructions * sm->plan->cluster_sms;
    pages_free(pages);
    return instructions;
}

void simulation_lay_out(SimulationLayout *layout, const Plan *plan, Pages *pages, const ChipLayout *known)
{
    *layout = (SimulationLayout){
        .plan = plan,
        .is_borrowed = known != NULL,
        .unread_counts = alloc_new(plan->program->instruction_count + 1, sizeof(InstructionCounts)),
        .nowhere = {.change = ignore_change}};
    for (uint32_t i = 0; i < plan->cluster_sms; i++)
        layout->sms[i] = sm_add_pages(plan, pages);
    layout->chip = chip_lay_out(plan, pages);
    layout->chip.sharing = known ? known->sharing : sharing_estimate(plan, pages);
    layout->chip.deal = known ? known->deal : deal_new(plan, pages_fork(pages));
    CensusSource *rehearsal = alloc_new(1, sizeof *rehearsal);
    rehearsal->layout = layout;
    rehearsal->start = pages;
    simulation_attach(&rehearsal->simulation, layout, pages, NULL);
    for (uint32_t i = 0; i < plan->cluster_sms; i++)
        sm_reset(&rehearsal->simulation.sms[i]);
    if (!known)
        census_take(plan, rehearse, rehearsal, layout->chip.sharing);
    free(rehearsal);
}

void simulation_free_layout(SimulationLayout *layout)
{
    if (!layout->is_borrowed) {
        deal_free(layout->chip.deal);
        free(layout->chip.sharing);
    }
    free(layout->unread_counts);
}
