// Instructions in which the lanes of a warp exchange values.
#include "base/alloc.h"
#include "exec/sass/contents.h"

// The lane that `lane` reads, by the PTX ISA's description of shfl.sync; -1 if that is out of range.
static int shuffle_source(const SassOperation *operation, int lane, int distance, uint64_t control)
{
    int segment = (int)(control >> 8 & 31), lowest = lane & segment,
        bound = lowest | ((int)(control & 31) & ~segment);
    if (operation_has(operation, MOD_UP))
        return lane - distance >= bound ? lane - distance : -1;
    int source = lane ^ distance;
    if (operation_has(operation, MOD_DOWN))
        source = lane + distance;
    else if (operation_has(operation, MOD_IDX))
        source = lowest | (distance & ~segment);
    return source <= bound ? source : -1;
}

void collective_shuffle(SassStep *step)
{
    const SassOperation *operation = step->operation;
    if (!source_known(step->warp, &operation->sources[0]) &&
        operation->predicate_results[0] == PREDICATE_TRUE) {
        step_forget(step);
        return;
    }
    LaneValues data, distance, control, result = {0};
    source_read(step->warp, &operation->sources[0], &data);
    source_read(step->warp, &operation->sources[1], &distance);
    source_read(step->warp, &operation->sources[2], &control);
    Predicate in_range = {.known = distance.known & control.known};
    FOR_EACH_LANE(lane, step->enabled & in_range.known) {
        int source = shuffle_source(operation, (int)lane, (int)(values_lane(&distance, lane) & 31),
                                    values_lane(&control, lane));
        uint32_t from = source < 0 ? lane : (uint32_t)source;
        in_range.value |= (uint32_t)(source >= 0) << lane;
        result.lanes[lane] = values_lane(&data, from);
        result.known |= ((data.known & step->warp->live) >> from & 1) << lane;
    }
    step_write(step, &result);
    step_write_predicate(step, operation->predicate_results[0], in_range);
}

// The outcome of ALL, ANY or EQ, if the votes of the lanes in `sure` settle it.
static bool tally(const SassStep *step, uint32_t votes, uint32_t sure, bool *outcome)
{
    bool some_for = step->enabled & sure & votes, some_against = step->enabled & sure & ~votes;
    bool complete = !(step->enabled & ~sure);
    if (operation_has(step->operation, MOD_ALL)) {
        *outcome = !some_against;
        return complete || some_against;
    }
    bool is_any = operation_has(step->operation, MOD_ANY);
    *outcome = is_any ? some_for : !(some_for && some_against);
    return complete || (some_for && (is_any || some_against));
}

void collective_vote(SassStep *step)
{
    Predicate votes = condition_read(step->warp, step->operation->conditions[0]);
    bool outcome, is_known = tally(step, votes.value, votes.known & ~step->doubtful, &outcome);
    bool is_guessed = !is_known && tally(step, votes.value, votes.known | votes.guessed, &outcome);
    step_write_uniform(step, votes.value & step->enabled, !(step->enabled & ~votes.known) && !step->doubtful);
    step_write_predicate(
        step, step->operation->predicate_results[0],
        (Predicate){outcome ? ALL_LANES : 0, is_known ? ALL_LANES : 0, is_guessed ? ALL_LANES : 0});
}

// Reads the first source; if some enabled lane lacks it, forgets the results and returns false.
static bool read_from_all(SassStep *step, LaneValues *values)
{
    source_read(step->warp, &step->operation->sources[0], values);
    if (!(step->enabled & ~values->known) && !step->doubtful)
        return true;
    step_forget(step);
    return false;
}

void collective_match(SassStep *step)
{
    LaneValues keys, peers = {.known = ALL_LANES};
    if (!read_from_all(step, &keys))
        return;
    FOR_EACH_LANE(lane, step->enabled)
        FOR_EACH_LANE(other, step->enabled)
            peers.lanes[lane] |= (uint32_t)(values_lane(&keys, lane) == values_lane(&keys, other)) << other;
    if (!operation_has(step->operation, MOD_ALL)) {
        step_write(step, &peers);
        return;
    }
    bool all_match = peers.lanes[first_lane(step->enabled)] == step->enabled;
    step_write_uniform(step, all_match ? step->enabled : 0, true);
    step_write_predicate(step, step->operation->predicate_results[0],
                         (Predicate){all_match ? ALL_LANES : 0, ALL_LANES, 0});
}

void collective_reduce(SassStep *step)
{
    LaneValues values;
    if (!read_from_all(step, &values))
        return;
    uint64_t total = values_lane(&values, first_lane(step->enabled));
    bool sums = mnemonic_has(step->operation->instruction->mnemonic, "SUM");
    FOR_EACH_LANE(lane, step->enabled & (step->enabled - 1))
        total = sums ? total + values_lane(&values, lane)
                     : atomic_combine(step->operation, total, values_lane(&values, lane));
    step_write_uniform(step, total, !operation_has(step->operation, MOD_F32));
}

void collective_elect(SassStep *step)
{
    uint32_t leader = first_lane(step->enabled);
    step_write_uniform(step, leader, true);
    step_write_predicate(step, step->operation->predicate_results[0],
                         (Predicate){1u << leader, ALL_LANES, 0});
}

// R2UR. Its predicate marks the lanes that hold another value than the one picked, for a loop to come back
// to. Unknown values are taken to agree.
void collective_pick(SassStep *step)
{
    const SassOperation *operation = step->operation;
    LaneValues values;
    source_read(step->warp, &operation->sources[0], &values);
    step_write(step, &values);
    uint8_t result = operation->predicate_results[0];
    if (result == PREDICATE_TRUE)
        return;
    Predicate differs =
        operation_has(operation, MOD_OR) ? step->warp->predicates[result] : (Predicate){0, ALL_LANES, 0};
    uint32_t first = first_lane(step->enabled);
    FOR_EACH_LANE(lane, values.known >> first & 1 ? step->enabled & values.known : 0)
        differs.value |= (uint32_t)(values_lane(&values, lane) != values_lane(&values, first)) << lane;
    step_write_predicate(step, result, differs);
}
