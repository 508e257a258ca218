// SYNCS and ARRIVES: what each asks of an mbarrier. The model keeps the mbarriers, as their state is about
// time.
#include "exec/sass/contents.h"
#include "exec/sass/handlers.h"

#include <string.h>

enum { COUNT_LIMIT = 1 << 20 };
// A form is the action, and how it counts arrivals and bytes: '0', '1', 'R' from a register, or 'X' less
// that.
enum {
    ARRIVALS_SHIFT = 8,
    BYTES_SHIFT = 16,
    DROPS = 1 << 24,
    DOES_NOTHING = 1 << 25,
    MAY_BE_REMOTE = 1 << 26
};

static uint32_t form_of(MbarrierAction action, char arrivals, char bytes)
{
    return action | (uint32_t)arrivals << ARRIVALS_SHIFT | (uint32_t)bytes << BYTES_SHIFT;
}

uint32_t mbarrier_form(const char *mnemonic)
{
    if (strstr(mnemonic, "LDGSTSBAR"))
        return mnemonic_has(mnemonic, "ARVCNT") ? form_of(MBARRIER_ARRIVE_WITH_COPIES, '1', '0')
                                                : form_of(MBARRIER_ARRIVE_WITH_COPIES, '0', '1');
    if (mnemonic_has(mnemonic, "EXCH"))
        return MBARRIER_INIT;
    if (mnemonic_has(mnemonic, "PHASECHK"))
        return mnemonic_has(mnemonic, "TRYWAIT") ? MBARRIER_WAIT : MBARRIER_TEST;
    if (!mnemonic_has(mnemonic, "ARRIVE"))
        return DOES_NOTHING;
    const char *counts = strstr(mnemonic, ".A");
    while (counts && !(counts[2] && strchr("01R", counts[2]) && counts[3] == 'T' && counts[4]))
        counts = strstr(counts + 1, ".A");
    return (counts ? form_of(MBARRIER_ARRIVE, counts[2], counts[4]) : form_of(MBARRIER_ARRIVE, '1', 'R')) |
           (mnemonic_has(mnemonic, "OPTOUT") ? DROPS : 0) |
           (mnemonic_has(mnemonic, "RED") ? MAY_BE_REMOTE : 0);
}

static int32_t amount(char how, uint32_t value)
{
    return how == '1'   ? 1
           : how == 'R' ? (int32_t)(value % COUNT_LIMIT)
           : how == 'X' ? -(int32_t)(value % COUNT_LIMIT)
                        : 0;
}

void mbarrier_use(SassStep *step)
{
    const SassOperation *operation = step->operation;
    Effect *effect = step->effect;
    uint32_t form = operation->parameter, lane = first_lane(step->enabled), known;
    char arrivals = (char)(form >> ARRIVALS_SHIFT), bytes = (char)(form >> BYTES_SHIFT);
    MbarrierAction action = (MbarrierAction)(uint8_t)form;
    Source source = operation->sources[0];
    LaneValues values;
    if (action != MBARRIER_INIT || !(source_known(step->warp, &source) >> lane & 1))
        source.words = 1;
    source_read(step->warp, &source, &values);
    access_read_addresses(step->warp, &operation->addresses[0], effect->access.addresses, &known);
    uint32_t value = (uint32_t)values_lane(&values, lane);
    bool is_known = values.known >> lane & 1, is_test = action == MBARRIER_TEST || action == MBARRIER_WAIT;
    step_forget(step);
    step_write_predicate(step, operation->predicate_results[0], (Predicate){ALL_LANES, ALL_LANES, 0});
    if (form & DOES_NOTHING)
        return;
    if (step->doubtful || step->enabled & ~known || (!is_known && !is_test)) {
        effect_assume(
            effect, STAKE_DECISIVE,
            "Which mbarrier this means, or by how much it counts, depends on unknown data; it is left out.");
        return;
    }
    effect->kind = EFFECT_MBARRIER;
    effect->access.lanes = is_test || action == MBARRIER_INIT ? 1U << lane : step->enabled;
    effect->mbarrier = (MbarrierUse){
        .action = action,
        // The state holds the count's distance to its overflow, from bit 1 on.
        .arrivals = action == MBARRIER_INIT ? COUNT_LIMIT - (value >> 1) % COUNT_LIMIT
                                            : (uint32_t)amount(arrivals, value),
        .bytes = amount(bytes, value),
        .drops = form & DROPS,
        .parity =
            !is_known ? PARITY_UNKNOWN : (uint8_t)(values_lane(&values, lane) >> (is_test ? 31 : 63) & 1),
        .may_be_remote = form & MAY_BE_REMOTE,
    };
}
