#include "model/weak_spots.h"

#include "base/alloc.h"

enum { SHORT_LAUNCH_CYCLES = 6000 };
static const double TELLING_SHARE = 0.4; // of the cycles

static bool is_guessed_at(const Sharing *sharing, const InstructionCounts *counts)
{
    return 2 * sharing->sms >= 3 * ONE_SM || counts->sectors > 2 * counts->least_sectors;
}

void weak_spots_add_doubts(const Plan *plan, const Sharing *sharing, const InstructionCounts *counts,
                           Cycle cycles, Doubts *doubts)
{
    if (plan->program->kind == PROGRAM_SKETCH || !plan->timing->has.instruction_caches)
        return;
    Notes *slight = &doubts->reasons[CONFIDENCE_MEDIUM];
    double l2 = 0, dram = 0, atomics = 0, constants = 0, telling = TELLING_SHARE * (double)cycles;
    for (size_t i = 0; i < plan->program->instruction_count; i++) {
        l2 += is_guessed_at(&sharing[i], &counts[i]) ? (double)counts[i].demand[RESOURCE_L2] / TICKS : 0;
        dram += is_guessed_at(&sharing[i], &counts[i]) ? (double)counts[i].demand[RESOURCE_DRAM] / TICKS : 0;
        atomics += (double)counts[i].demand[RESOURCE_ATOMICS] / TENTHS;
        constants += plan->program->instructions[i].opcode == OP_ULDC ? (double)counts[i].latency : 0;
    }
    if (cycles < SHORT_LAUNCH_CYCLES)
        notes_add(
            slight,
            "A launch this short is mostly the first misses of its code and data, which are only estimated.");
    if (plan->launch.blocks > 1 && MAX(l2, dram) > telling)
        notes_add(slight, "Much of the time goes to data that is scattered or that several SMs read, and "
                          "what that costs them together is estimated.");
    if (constants > telling)
        notes_add(slight,
                  "Warps often miss in a table of constants. On a GPU they drift apart and miss more.");
    if (plan->launch.blocks > 1 && atomics > telling)
        notes_add(slight,
                  "Much of the time goes to atomics that take turns with other SMs', which are estimated.");
}
