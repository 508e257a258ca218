#include "model/pins.h"

#include "base/alloc.h"
#include "base/units.h"
#include "program/sass/code.h"

#include <inttypes.h>
#include <stdlib.h>

enum { JUMP_CYCLES = 10, LONG_LIFE = 20000 }; // the least that a jump takes; in cycles too

static uint32_t distance_through(const Pins *pins, uint32_t site, uint32_t next)
{
    if (next >= pins->program->instruction_count || (pins->is_site[next] && next != site))
        return PINS_OUT_OF_REACH;
    return next == site ? 0 : pins->distances[site][next] - 1;
}

static uint32_t further(uint32_t distance, uint32_t cycles)
{
    return distance == PINS_OUT_OF_REACH ? distance : distance + cycles;
}

// Distances are kept plus one, so that the pages of all that is out of reach stay untouched. A return may
// lead behind any call, and another jump by register to any place that nothing falls into.
static void find_distances(Pins *pins, uint32_t site)
{
    const Program *program = pins->program;
    const SassInstruction *code = ((const SassCode *)program->behaviour)->instructions;
    uint32_t *distances = pins->distances[site] = alloc_new(program->instruction_count, sizeof *distances);
    uint32_t after_calls = PINS_OUT_OF_REACH, at_cases = PINS_OUT_OF_REACH;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = (uint32_t)program->instruction_count; i-- > 0;) {
            const Instruction *instruction = &program->instructions[i];
            uint32_t straight = distance_through(pins, site, i + 1),
                     taken = distance_through(pins, site, code[i].target);
            bool calls = instruction->opcode == OP_CALL && code[i].target != NO_TARGET;
            uint32_t *indirect = calls ? &after_calls : !code[i].falls_through ? &at_cases : NULL;
            if (indirect && straight < *indirect) {
                *indirect = straight;
                has_changed = true;
            }
            if (instruction->class == CLASS_BRANCH && code[i].target == NO_TARGET)
                taken = instruction->opcode == OP_RET ? after_calls : at_cases;
            if (!code[i].falls_through || (calls && operand_is_true(&code[i].guard)))
                straight = PINS_OUT_OF_REACH;
            uint32_t distance =
                MIN(further(straight, MAX(instruction->control.stall, 1U)), further(taken, JUMP_CYCLES));
            if (distance < distances[i] - 1) {
                distances[i] = distance + 1;
                has_changed = true;
            }
        }
    }
}

uint32_t pins_distance(const Pins *pins, uint32_t from, size_t stamp)
{
    return pins->distances[pins->instructions[stamp]][from] - 1;
}

Steering pins_steering(const Pins *pins, uint32_t branch, size_t stamp)
{
    const SassInstruction *sass = &((const SassCode *)pins->program->behaviour)->instructions[branch];
    Opcode opcode = pins->program->instructions[branch].opcode;
    if (!sass->falls_through || (opcode != OP_BRA && opcode != OP_EXIT))
        return STEER_FREELY;
    bool may_go_on = distance_through(pins, pins->instructions[stamp], branch + 1) != PINS_OUT_OF_REACH;
    bool may_jump = distance_through(pins, pins->instructions[stamp], sass->target) != PINS_OUT_OF_REACH;
    return may_go_on == may_jump ? STEER_FREELY : may_jump ? STEER_TAKEN : STEER_STRAIGHT_ON;
}

static int by_start(const void *one, const void *other)
{
    const PinnedBlock *a = one, *b = other;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->warps > b->warps) - (a->warps < b->warps);
}

static bool list_blocks(Pins *pins, const Launch *launch, uint32_t rows, Error *error)
{
    const Stamps *stamps = pins->stamps;
    size_t warps = (size_t)launch->block_warps;
    pins->block_count = (stamps->warp_count + warps - 1) / warps;
    pins->blocks = alloc_new(pins->block_count, sizeof *pins->blocks);
    for (size_t i = 0; i < pins->block_count * warps; i++) {
        const StampedWarp *first = &stamps->warps[i - i % warps], *warp = first + i % warps;
        bool fits = i < stamps->warp_count && warp->block == first->block && warp->warp == i % warps &&
                    warp->block < (uint64_t)launch->blocks && warp->slot < rows;
        for (const StampedWarp *other = first; fits && other < warp; other++)
            fits = other->slot != warp->slot;
        if (!fits)
            return error_set(error,
                             "the stamps of block %" PRIu64
                             " are not those of this launch's %zu warps, each in a slot of its own",
                             first->block, warps);
        PinnedBlock *block = &pins->blocks[i / warps];
        *block = (PinnedBlock){first, warp == first ? warp->start : MIN(block->start, warp->start)};
    }
    qsort(pins->blocks, pins->block_count, sizeof *pins->blocks, by_start);
    return true;
}

static bool find_sites(Pins *pins, Error *error)
{
    const Stamps *stamps = pins->stamps;
    for (size_t i = 0; i < stamps->site_count; i++) {
        uint32_t site = sass_index_of(pins->program, stamps->sites[i]);
        if (site != NO_TARGET)
            pins->is_site[site] = true;
    }
    for (size_t i = 0; i < stamps->count; i++) {
        uint32_t site = pins->instructions[i] = sass_index_of(pins->program, stamps->items[i].pc);
        if (site == NO_TARGET || !pins->is_site[site])
            return error_set(error, "a stamp is at 0x%04x, which is none of this kernel's sites",
                             stamps->items[i].pc);
        if (!pins->distances[site])
            find_distances(pins, site);
    }
    return true;
}

Pins *pins_new(const Stamps *stamps, const Program *program, const Launch *launch, uint32_t rows,
               Error *error)
{
    Pins *pins = alloc_new(1, sizeof *pins);
    *pins = (Pins){.program = program,
                   .stamps = stamps,
                   .instructions = alloc_new(stamps->count, sizeof(uint32_t)),
                   .is_site = alloc_new(program->instruction_count, sizeof(bool)),
                   .distances = (uint32_t **)alloc_new(program->instruction_count, sizeof(uint32_t *))};
    if (list_blocks(pins, launch, rows, error) && find_sites(pins, error))
        return pins;
    pins_free(pins);
    return NULL;
}

void pins_free(Pins *pins)
{
    if (!pins)
        return;
    for (size_t i = 0; i < pins->program->instruction_count; i++)
        free(pins->distances[i]);
    free((void *)pins->distances);
    free(pins->instructions);
    free(pins->is_site);
    free(pins->blocks);
    free(pins);
}

void pins_state_fit(const Pins *pins, uint64_t met, uint64_t late, Notes *assumptions, Doubts *doubts)
{
    const double good_fit = 0.9, poor_fit = 0.5, few_stamps = 3;
    const Stamps *stamps = pins->stamps;
    double fit = (double)(met - late) / (double)stamps->count;
    uint64_t dropped = stamps_dropped(stamps);
    notes_add(assumptions,
              "%s stamps of %s warps were measured, on a copy of the kernel with a cold L2. All between them "
              "is inferred, and so are the counts of sectors and hits. The launch's totals are this SM's, "
              "scaled up.",
              units_count((int64_t)stamps->count).text, units_count((int64_t)stamps->warp_count).text);
    if (dropped)
        notes_add(&doubts->reasons[CONFIDENCE_MEDIUM],
                  "%s later stamps found no room in the log, so only the start of those warps is held to the "
                  "GPU's times.",
                  units_count((int64_t)dropped).text);
    if (fit < good_fit)
        notes_add(&doubts->reasons[fit < poor_fit ? CONFIDENCE_LOW : CONFIDENCE_MEDIUM],
                  "The inferred run keeps to only %s of the stamps; elsewhere it takes another path than the "
                  "GPU did, or lags it.",
                  units_percent(fit).text);
    if ((double)stamps->count < few_stamps * (double)stamps->warp_count &&
        stamps_mean_life(stamps) > LONG_LIFE)
        notes_add(&doubts->reasons[CONFIDENCE_MEDIUM],
                  "Stamps in its loops would have slowed this kernel too much, so little but each warp's "
                  "start and end is measured.");
}
