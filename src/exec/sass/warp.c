#include "exec/sass/warp.h"

static void read_pair(const Vector *low, const Vector *high, Values *values)
{
    values->is_uniform = low->is_uniform && high->is_uniform;
    values->lanes[0] = (uint64_t)high->lanes[0] << 32 | low->lanes[0];
    if (values->is_uniform)
        return;
    for (unsigned i = 0; i < WARP_LANES; i++)
        values->lanes[i] = (uint64_t)high->lanes[i] << 32 | low->lanes[i];
}

void source_read(const Warp *warp, const Source *source, Values *values)
{
    values->known = source_known(warp, source);
    values->is_uniform = true;
    values->lanes[0] = source->value;
    if (source->vector == NO_VECTOR || !values->known)
        return;
    const Vector *vector = &warp->vectors[source->vector];
    if (source->words == 2) {
        read_pair(vector, vector + 1, values);
    } else if (vector->is_uniform) {
        values->lanes[0] = vector->lanes[0];
    } else {
        values->is_uniform = false;
        for (unsigned i = 0; i < WARP_LANES; i++)
            values->lanes[i] = vector->lanes[i];
    }
    if (!source->is_altered)
        return;
    uint64_t keep = source->keep, flip = source->flip, add = source->add;
    for (unsigned i = 0, count = values->is_uniform ? 1 : WARP_LANES; i < count; i++)
        values->lanes[i] = ((values->lanes[i] & keep) ^ flip) + add;
}

void values_spread(Values *values)
{
    if (!values->is_uniform)
        return;
    uint64_t value = values->lanes[0];
    for (unsigned i = 0; i < WARP_LANES; i++)
        values->lanes[i] = value;
    values->is_uniform = false;
}

static void replace_vector(Vector *vector, const Values *values, unsigned shift)
{
    vector->is_uniform = values->is_uniform;
    if (values->is_uniform) {
        lanes_fill(vector->lanes, (uint32_t)(values->lanes[0] >> shift));
        return;
    }
    for (unsigned i = 0; i < WARP_LANES; i++)
        vector->lanes[i] = (uint32_t)(values->lanes[i] >> shift);
}

static void merge_vector(Vector *vector, const Values *values, unsigned shift, uint32_t lanes)
{
    vector->is_uniform = false;
    FOR_EACH_LANE(lane, lanes)
        vector->lanes[lane] = (uint32_t)(values_lane(values, lane) >> shift);
}

// A uniform register holds what the first enabled lane computed, for lanes on every path.
static void write_shared(const Step *step, Vector *vector, const Values *values, unsigned shift,
                         uint32_t fresh)
{
    uint32_t lane = first_lane(step->enabled);
    vector->known = fresh >> lane & 1 ? ALL_LANES : 0;
    vector->is_uniform = true;
    if (vector->known)
        lanes_fill(vector->lanes, (uint32_t)(values_lane(values, lane) >> shift));
}

void step_write_vector(const Step *step, uint16_t first, unsigned words, const Values *values)
{
    const VectorLayout *layout = &step->executor->layout;
    for (unsigned word = 0; word < words; word++) {
        Vector *vector = &step->warp->vectors[first + word];
        uint32_t fresh = word < 2 ? values->known & step->enabled & ~step->doubtful : 0;
        uint32_t kept = vector->known & ~step->enabled & step->warp->live;
        vector->known = kept | fresh;
        if (first >= layout->uniform && first < layout->convergence)
            write_shared(step, vector, values, 32 * word, fresh);
        else if (fresh && kept)
            merge_vector(vector, values, 32 * word, fresh);
        else if (fresh)
            replace_vector(vector, values, 32 * word);
    }
}

void step_write(const Step *step, const Values *values)
{
    if (step->operation->result != NO_VECTOR)
        step_write_vector(step, step->operation->result, step->operation->result_words, values);
}

void step_write_uniform(const Step *step, uint64_t value, bool is_known)
{
    Values values;
    values.known = is_known ? ALL_LANES : 0;
    values.is_uniform = true;
    values.lanes[0] = value;
    step_write(step, &values);
}

static uint32_t broadcast_bit(uint32_t mask, uint32_t lane)
{
    return mask >> lane & 1 ? ALL_LANES : 0;
}

void step_write_flag(const Step *step, uint8_t index, Flag value)
{
    if (index == FLAG_TRUE)
        return;
    Flag *flag = &step->warp->flags[index];
    uint32_t lanes = step->enabled, lane = first_lane(lanes);
    if (step->doubtful) {
        // Whether or not the guard holds, a flag that is rewritten with its own value stays known.
        uint32_t unsure = step->doubtful & ~(flag->known & ~(flag->value ^ value.value));
        Flag guard = condition_read(step->warp, step->operation->guard);
        uint32_t skipped = step->doubtful & guard.guessed & ~guard.value;
        value.guessed =
            ((value.known | value.guessed) & ~skipped) | ((flag->known | flag->guessed) & skipped);
        value.value = (value.value & ~skipped) | (flag->value & skipped);
        value.known &= ~unsure;
    }
    if (index >= UNIFORM_FLAGS) {
        *flag = (Flag){broadcast_bit(value.value, lane), broadcast_bit(value.known, lane),
                       broadcast_bit(value.guessed, lane)};
        return;
    }
    flag->value = (flag->value & ~lanes) | (value.value & lanes);
    flag->known = (flag->known & ~lanes) | (value.known & lanes);
    flag->guessed = (flag->guessed & ~lanes) | (value.guessed & lanes);
}

void step_forget(Step *step)
{
    const Instruction *instruction = step->operation->instruction;
    for (unsigned i = 0; i < instruction->write_count; i++) {
        RegisterRange range = instruction->writes[i];
        uint32_t lanes = range.first < REGISTER_UR0 ? step->enabled : ALL_LANES;
        for (Register reg = range.first; reg < range.first + range.count; reg++) {
            if (reg >= REGISTER_P0)
                step_write_flag(step, (uint8_t)(reg - REGISTER_P0), (Flag){0});
            else
                step->warp->vectors[layout_vector(&step->executor->layout, reg)].known &= ~lanes;
        }
    }
}
