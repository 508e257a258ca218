#include "exec/sass/compute.h"

#include <fenv.h>

static const uint64_t ZEROS[WARP_LANES];

// Reads the sources and conditions. If every enabled lane has the same ones, one lane will do.
static void fill_batch(const SassStep *step, LaneValues *sources, LaneBatch *batch)
{
    const SassOperation *operation = step->operation;
    bool is_uniform = true;
    for (unsigned i = 0; i < operation->source_count; i++) {
        source_read(step->warp, &operation->sources[i], &sources[i]);
        is_uniform &= sources[i].is_uniform;
    }
    for (unsigned i = 0; i < 2 && i < operation->condition_count; i++) {
        uint32_t set = condition_read(step->warp, operation->conditions[i]).value & step->enabled;
        batch->conditions[i] = set == step->enabled ? ALL_LANES : set;
        is_uniform &= set == 0 || set == step->enabled;
    }
    for (unsigned i = 0; !is_uniform && i < operation->source_count; i++)
        values_spread(&sources[i]);
    batch->count = is_uniform ? 1 : WARP_LANES;
    batch->a = operation->source_count > 0 ? sources[0].lanes : ZEROS;
    batch->b = operation->source_count > 1 ? sources[1].lanes : ZEROS;
    batch->c = operation->source_count > 2 ? sources[2].lanes : ZEROS;
}

void compute_lanewise(SassStep *step)
{
    const SassOperation *operation = step->operation;
    uint32_t known = step->enabled;
    for (unsigned i = 0; i < operation->source_count; i++)
        known &= source_known(step->warp, &operation->sources[i]);
    for (unsigned i = 0; i < operation->condition_count; i++)
        known &= step->warp->predicates[operation->conditions[i].predicate].known;
    if (!known) {
        step_forget(step);
        return;
    }
    LaneValues sources[OPERATION_SOURCES], result;
    LaneBatch batch = {.results = result.lanes};
    fill_batch(step, sources, &batch);
    if (operation->rounding != FE_TONEAREST)
        fesetround(operation->rounding);
    operation->lanewise(operation, &batch);
    if (operation->rounding != FE_TONEAREST)
        fesetround(FE_TONEAREST);
    result.known = known;
    result.is_uniform = batch.count == 1;
    step_write(step, &result);
    for (unsigned i = 0; i < OPERATION_PREDICATE_RESULTS &&
                         operation->instruction->write_count > (operation->result != NO_REGISTER);
         i++) {
        uint32_t carry = result.is_uniform && batch.carries[i] ? ALL_LANES : batch.carries[i];
        step_write_predicate(step, operation->predicate_results[i],
                             (Predicate){carry, operation->sets_carries ? known : 0, 0});
    }
}

// A copy between two R registers, in all lanes that live.
static bool copies_whole_register(const SassStep *step)
{
    const SassOperation *operation = step->operation;
    const Source *source = &operation->sources[0];
    return source->index != NO_REGISTER && !source->is_altered &&
           operation->result < step->executor->layout.uniform && operation->result_words == 1 &&
           step->enabled == step->warp->live && !step->doubtful;
}

void compute_move(SassStep *step)
{
    if (copies_whole_register(step)) {
        step->warp->registers[step->operation->result] =
            step->warp->registers[step->operation->sources[0].index];
        return;
    }
    LaneValues values;
    source_read(step->warp, &step->operation->sources[0], &values);
    step_write(step, &values);
}

// The source that is not picked may be unknown; so may the condition, if both sources agree.
void compute_select(SassStep *step)
{
    const SassOperation *operation = step->operation;
    Predicate picks = condition_read(step->warp, operation->conditions[0]);
    LaneValues first, second;
    source_read(step->warp, &operation->sources[0], &first);
    source_read(step->warp, &operation->sources[1], &second);
    uint32_t firsts = picks.known & picks.value, seconds = picks.known & ~picks.value;
    if (!(step->enabled & ~firsts) || !(step->enabled & ~seconds)) {
        step_write(step, step->enabled & firsts ? &first : &second);
        return;
    }
    LaneValues result = {.known = (firsts & first.known) | (seconds & second.known)};
    uint32_t both = first.known & second.known;
    FOR_EACH_LANE(lane, step->enabled & (result.known | both)) {
        uint64_t a = values_lane(&first, lane), b = values_lane(&second, lane);
        result.lanes[lane] = firsts >> lane & 1 ? a : b;
        result.known |= both & (uint32_t)(a == b) << lane;
    }
    step_write(step, &result);
}
