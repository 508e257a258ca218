// Which way a branch on unknown data goes.
#include "base/alloc.h"
#include "exec/sass/unknown/unknown.h"

// A loop may end only through a branch on unknown data. So that none runs for ever, a guess that keeps being
// made is reversed once in this many times.
enum { PATIENCE_WITHOUT_HINT = 4096, PATIENCE_WITH_HINT = 65536 };
enum { SEARCH_ROUNDS = 64 }; // halving any range ends within these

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
        step->effect->assumption =
            "A loop narrows its bounds by unknown data, as a binary search does; it runs until they meet.";
        return condition.value & unknown;
    }
    step->effect->assumption =
        staying ? "A compare-and-swap on unknown data succeeds for one lane at each address, and the others "
                  "try again."
                : "A loop's end depends on unknown data; the loop is left at its first test.";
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
    uint32_t hinted = branch->guess <= GUESS_SKIP_CALL ? condition.guessed & unknown : 0;
    uint32_t by_default = branch->guess_taken ? unknown : 0;
    uint32_t taken = (condition.value & hinted) | (by_default & ~hinted);
    step->effect->assumption = SENTENCES[taken == by_default ? branch->guess : GUESS_ORDINARY];
    if (branch->guess == GUESS_SKIP_CALL || branch->guess == GUESS_SKIP_ALARM ||
        ++*times_guessed(step) % (hinted ? PATIENCE_WITH_HINT : PATIENCE_WITHOUT_HINT))
        return taken;
    step->effect->assumption = "A branch on unknown data has gone one way thousands of times; so that no "
                               "loop is endless, it goes the other way once.";
    return unknown & ~taken;
}
