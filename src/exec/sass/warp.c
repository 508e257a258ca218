#include "exec/sass/warp.h"

static void read_pair(const LaneRegister *low, const LaneRegister *high, LaneValues *values)
{
    values->is_uniform = low->is_uniform && high->is_uniform;
    values->lanes[0] = (uint64_t)high->lanes[0] << 32 | low->lanes[0];
    if (values->is_uniform)
        return;
    for (unsigned i = 0; i < WARP_LANES; i++)
        values->lanes[i] = (uint64_t)high->lanes[i] << 32 | low->lanes[i];
}

void source_read(const SassWarp *warp, const Source *source, LaneValues *values)
{
    values->known = source_known(warp, source);
    values->is_uniform = true;
    values->lanes[0] = source->value;
    if (source->index == NO_REGISTER || !values->known)
        return;
    const LaneRegister *reg = &warp->registers[source->index];
    if (source->words == 2) {
        read_pair(reg, reg + 1, values);
    } else if (reg->is_uniform) {
        values->lanes[0] = reg->lanes[0];
    } else {
        values->is_uniform = false;
        for (unsigned i = 0; i < WARP_LANES; i++)
            values->lanes[i] = reg->lanes[i];
    }
    if (!source->is_altered)
        return;
    uint64_t keep = source->keep, flip = source->flip, add = source->add;
    for (unsigned i = 0, count = values->is_uniform ? 1 : WARP_LANES; i < count; i++)
        values->lanes[i] = ((values->lanes[i] & keep) ^ flip) + add;
}

void values_spread(LaneValues *values)
{
    if (!values->is_uniform)
        return;
    uint64_t value = values->lanes[0];
    for (unsigned i = 0; i < WARP_LANES; i++)
        values->lanes[i] = value;
    values->is_uniform = false;
}

static void replace_register(LaneRegister *reg, const LaneValues *values, unsigned shift)
{
    reg->is_uniform = values->is_uniform;
    if (values->is_uniform) {
        lanes_fill(reg->lanes, (uint32_t)(values->lanes[0] >> shift));
        return;
    }
    for (unsigned i = 0; i < WARP_LANES; i++)
        reg->lanes[i] = (uint32_t)(values->lanes[i] >> shift);
}

static void merge_register(LaneRegister *reg, const LaneValues *values, unsigned shift, uint32_t lanes)
{
    reg->is_uniform = false;
    FOR_EACH_LANE(lane, lanes)
        reg->lanes[lane] = (uint32_t)(values_lane(values, lane) >> shift);
}

// A uniform register holds what the first enabled lane computed, for lanes on every path.
static void write_uniform_register(const SassStep *step, LaneRegister *reg, const LaneValues *values,
                                   unsigned shift, uint32_t fresh)
{
    uint32_t lane = first_lane(step->enabled);
    reg->known = fresh >> lane & 1 ? ALL_LANES : 0;
    reg->is_uniform = true;
    if (reg->known)
        lanes_fill(reg->lanes, (uint32_t)(values_lane(values, lane) >> shift));
}

void step_write_register(const SassStep *step, uint16_t first, unsigned words, const LaneValues *values)
{
    const RegisterLayout *layout = &step->executor->layout;
    for (unsigned word = 0; word < words; word++) {
        LaneRegister *reg = &step->warp->registers[first + word];
        uint32_t fresh = word < 2 ? values->known & step->enabled & ~step->doubtful : 0;
        uint32_t kept = reg->known & ~step->enabled & step->warp->live;
        reg->known = kept | fresh;
        if (first >= layout->uniform && first < layout->convergence)
            write_uniform_register(step, reg, values, 32 * word, fresh);
        else if (fresh && kept)
            merge_register(reg, values, 32 * word, fresh);
        else if (fresh)
            replace_register(reg, values, 32 * word);
    }
}

void step_write(const SassStep *step, const LaneValues *values)
{
    if (step->operation->result != NO_REGISTER)
        step_write_register(step, step->operation->result, step->operation->result_words, values);
}

void step_write_uniform(const SassStep *step, uint64_t value, bool is_known)
{
    LaneValues values;
    values.known = is_known ? ALL_LANES : 0;
    values.is_uniform = true;
    values.lanes[0] = value;
    step_write(step, &values);
}

static uint32_t broadcast_bit(uint32_t mask, uint32_t lane)
{
    return mask >> lane & 1 ? ALL_LANES : 0;
}

void step_write_predicate(const SassStep *step, uint8_t index, Predicate value)
{
    if (index == PREDICATE_TRUE)
        return;
    Predicate *predicate = &step->warp->predicates[index];
    uint32_t lanes = step->enabled, lane = first_lane(lanes);
    if (step->doubtful) {
        // Whether or not the guard holds, a predicate that is rewritten with its own value stays known.
        uint32_t unsure = step->doubtful & ~(predicate->known & ~(predicate->value ^ value.value));
        Predicate guard = condition_read(step->warp, step->operation->guard);
        uint32_t skipped = step->doubtful & guard.guessed & ~guard.value;
        value.guessed =
            ((value.known | value.guessed) & ~skipped) | ((predicate->known | predicate->guessed) & skipped);
        value.value = (value.value & ~skipped) | (predicate->value & skipped);
        value.known &= ~unsure;
    }
    if (index >= UNIFORM_PREDICATES) {
        *predicate = (Predicate){broadcast_bit(value.value, lane), broadcast_bit(value.known, lane),
                                 broadcast_bit(value.guessed, lane)};
        return;
    }
    predicate->value = (predicate->value & ~lanes) | (value.value & lanes);
    predicate->known = (predicate->known & ~lanes) | (value.known & lanes);
    predicate->guessed = (predicate->guessed & ~lanes) | (value.guessed & lanes);
}

void step_forget(SassStep *step)
{
    const Instruction *instruction = step->operation->instruction;
    for (unsigned i = 0; i < instruction->write_count; i++) {
        RegisterRange range = instruction->writes[i];
        uint32_t lanes = range.first < REGISTER_UR0 ? step->enabled : ALL_LANES;
        for (Register reg = range.first; reg < range.first + range.count; reg++) {
            if (reg >= REGISTER_P0)
                step_write_predicate(step, (uint8_t)(reg - REGISTER_P0), (Predicate){0});
            else
                step->warp->registers[layout_index(&step->executor->layout, reg)].known &= ~lanes;
        }
    }
}

uint32_t step_block_slot_of(const SassStep *step, uint32_t rank)
{
    uint32_t size = (uint32_t)launch_cluster_size(step->executor->launch),
             each = step->executor->sm_block_slots;
    return (step->warp->place.block_slot + (rank + size - step->warp->rank) % size * each) % (size * each);
}
