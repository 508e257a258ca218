// Which way a branch on unknown data goes.
#include "base/alloc.h"
#include "exec/sass/numbers.h"
#include "exec/sass/unknown/unknown.h"

#include <math.h>

// A loop may end only through a branch on unknown data. So that none runs for ever, a guess that keeps being
// made is reversed once in this many times.
enum { PATIENCE_WITHOUT_HINT = 4096, PATIENCE_WITH_HINT = 65536 };
enum { SEARCH_ROUNDS = 64 }; // halving any range ends within these
enum { STAKE_LONGEST_SCAN = 1024 };

static uint32_t *times_guessed(const SassStep *step)
{
    return &step->warp->guesses[step->index % GUESS_COUNTERS];
}

// Ordinary numbers do not converge, so only bounds that the code itself narrows can tell when a loop ends.
static bool follows_search(SassStep *step, Predicate condition, uint32_t unknown)
{
    const SassOperation *operation = step->operation;
    const PredicateSource predicates[] = {operation->guard, operation->conditions[0]};
    for (size_t i = 0; i < COUNT_OF(predicates); i++)
        if (unknown & ~step->warp->predicates[predicates[i].predicate].known &&
            step->warp->predicate_bases[predicates[i].predicate] != BASIS_CHOICE)
            return false;
    uint32_t staying = unknown & (operation->sass->guess_taken ? ~condition.value : condition.value);
    uint32_t *rounds = times_guessed(step);
    bool follows = !(unknown & ~condition.guessed) && *rounds < SEARCH_ROUNDS;
    *rounds = follows && staying ? *rounds + 1 : 0;
    return follows;
}

static uint32_t guess_loop_end(SassStep *step, Predicate condition, uint32_t unknown)
{
    uint32_t staying = step->warp->lost_swap & unknown;
    step->warp->lost_swap &= ~unknown;
    if (follows_search(step, condition, unknown)) {
        effect_assume(
            step->effect, STAKE_SLIGHT,
            "A loop narrows its bounds by unknown data, as a binary search does; it runs until they meet.");
        return condition.value & unknown;
    }
    effect_assume(
        step->effect, STAKE_DECISIVE,
        staying ? "A compare-and-swap on unknown data succeeds for one lane at each address, and the others "
                  "try again."
                : "A loop's end depends on unknown data; the loop is left at its first test.");
    return step->operation->sass->guess_taken ? unknown & ~staying : staying;
}

uint32_t unknown_taking_lanes(SassStep *step, Predicate condition, uint32_t unknown)
{
    static const char *const SENTENCES[] = {
        [GUESS_ORDINARY] = "A branch on unknown data goes as for ordinary numbers, or else straight on.",
        [GUESS_SKIP_CALL] = "A branch on unknown data avoids a call, such as a division's slow path.",
        [GUESS_SKIP_ALARM] = "A branch on unknown data avoids a trap, a failed assert or a printf.",
        [GUESS_STAY] = "A loop's early exit depends on unknown data; it is not taken.",
    };
    const SassInstruction *branch = step->operation->sass;
    if (branch->guess == GUESS_LEAVE_LOOP)
        return guess_loop_end(step, condition, unknown);
    if (step->operation->tie == TIE_FLAG) {
        effect_assume(step->effect, STAKE_DECISIVE,
                      "A loop looks for what other blocks have written; it finds that at once.");
        return branch->guess_taken ? 0 : unknown;
    }
    uint32_t hinted = branch->guess <= GUESS_SKIP_CALL ? condition.guessed & unknown : 0;
    uint32_t by_default = branch->guess_taken ? unknown : 0;
    uint32_t taken = (condition.value & hinted) | (by_default & ~hinted);
    bool is_safe = branch->guess == GUESS_SKIP_CALL || branch->guess == GUESS_SKIP_ALARM;
    effect_assume(step->effect, is_safe ? STAKE_NONE : step->operation->stake,
                  SENTENCES[taken == by_default ? branch->guess : GUESS_ORDINARY]);
    if (is_safe || ++*times_guessed(step) % (hinted ? PATIENCE_WITH_HINT : PATIENCE_WITHOUT_HINT))
        return taken;
    effect_assume(step->effect, STAKE_DECISIVE,
                  "A branch on unknown data has gone one way thousands of times; so that no "
                  "loop is endless, it goes the other way once.");
    return unknown & ~taken;
}

// Whether a comparison singles out infinities, NaNs, extreme magnitudes or one exact value other than 0. The
// maths library tests for such cases, and ordinary data does not meet them.
static bool tests_rare_case(const SassOperation *test)
{
    const double LARGEST_ORDINARY = 1e5, LEAST_ORDINARY = 1e-30; // sinf reduces its angle from 105,615 on
    if ((test->opcode != OP_FSETP && test->opcode != OP_DSETP) || !source_is_fixed(&test->sources[1]))
        return false;
    uint64_t bits = test->sources[1].value;
    double limit = fabs(test->opcode == OP_DSETP ? as_double(bits) : (double)as_single(bits));
    bool is_exact = !(test->parameter & ORDER_LESS) == !(test->parameter & ORDER_GREATER);
    return limit != 0 && (is_exact || limit > LARGEST_ORDINARY || limit < LEAST_ORDINARY);
}

// It looks at the nearest writer of the predicate above `index`, and at those that this one combines.
static bool hangs_on_rare_case(const SassOperation *operations, size_t index, uint8_t predicate)
{
    for (size_t at = index; predicate != PREDICATE_TRUE && at-- > 0 && index - at < STAKE_LONGEST_SCAN;) {
        const SassOperation *writer = &operations[at];
        if (writer->predicate_results[0] != predicate)
            continue;
        if (tests_rare_case(writer))
            return true;
        predicate = writer->condition_count > 0 ? writer->conditions[0].predicate : PREDICATE_TRUE;
    }
    return false;
}

// The code that one way of the branch runs and the other does not. A loop in it could run for any time.
uint32_t unknown_branch_stake(const SassOperation *operations, size_t count, size_t index)
{
    const SassInstruction *branch = operations[index].sass;
    if (branch->guess == GUESS_STAY || branch->target <= index)
        return STAKE_DECISIVE;
    if (hangs_on_rare_case(operations, index, operations[index].guard.predicate))
        return STAKE_NONE;
    uint32_t stake = STAKE_SLIGHT;
    for (size_t at = index + 1; at < MIN(count, branch->target) && stake < STAKE_LONGEST_SCAN; at++) {
        const Instruction *instruction = operations[at].instruction;
        if (instruction->opcode == OP_BRA && operations[at].sass->target < at &&
            operations[at].sass->target > index)
            return STAKE_LONGEST_SCAN;
        stake += instruction->space == SPACE_GLOBAL ? STAKE_NEAR_ACCESS : instruction->class != CLASS_NOP;
    }
    return stake;
}
