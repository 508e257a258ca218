#include "analysis/faults.h"

#include "analysis/verdict.h"
#include "base/alloc.h"

const FaultInfo fault_table[FAULT_COUNT] = {
    [FAULT_SCATTERED] = {SUPPOSE_COALESCED, false,
                         "Let neighbouring threads touch neighbouring elements: swap the indices, or keep "
                         "each field in an array of its own."},
    [FAULT_CONFLICTS] = {SUPPOSE_CONFLICT_FREE, false,
                         "Pad each row of the shared array by one element, or index it so that neighbouring "
                         "threads take neighbouring words."},
    [FAULT_ATOMICS] = {SUPPOSE_INSTANT, false,
                       "Add up within the warp or the block first, and let one thread do the atomic."},
    [FAULT_FENCE] = {SUPPOSE_INSTANT, false,
                     "Fence once, after the last store that another thread waits for."},
    [FAULT_LOCAL_MEMORY] =
        {SUPPOSE_INSTANT, false,
         "Unroll the loops that index the array, so that it stays in registers, or allow more registers."},
    [FAULT_INTEGER_DIVISION] =
        {SUPPOSE_INSTANT, true,
         "Make the divisor a constant or a power of two, or move the division out of the loop."},
    [FAULT_WIDENING] =
        {SUPPOSE_INSTANT, true,
         "Look for a constant that lacks its f, or a function of doubles such as sqrt for sqrtf."},
    [FAULT_DIVISION] = {SUPPOSE_INSTANT, true,
                        "Multiply by a reciprocal that is worked out once, or use __fdividef or rsqrtf."},
    [FAULT_FUNCTION] =
        {SUPPOSE_INSTANT, true,
         "Work it out once, or use an intrinsic such as __expf or __sinf if its precision will do."},
    [FAULT_REREADING] =
        {SUPPOSE_CACHED, false,
         "Bring that data into shared memory once for each block, or work through it in tiles."},
    [FAULT_BARRIER] =
        {SUPPOSE_INSTANT, false,
         "Drop the barrier only if nothing is shared across it; within a warp, shuffles need none."},
    [FAULT_STREAMING] = {SUPPOSE_CACHED, false,
                         "Only a narrower type, more loads in flight, or fusing with the kernel that makes "
                         "the data would help."},
    [FAULT_ARITHMETIC] = {SUPPOSE_INSTANT, true, "Look for work here that could be done once, or left out."},
};

static bool wastes(uint64_t cost, uint64_t least)
{
    return (double)cost > NOTABLE_WASTE * (double)least;
}

static bool misses_l1(const BlameRow *row)
{
    const InstructionCounts *counts = &row->counts;
    return blame_has(row, TRAIT_GLOBAL_LOAD) &&
           (double)counts->l1_hits <= GOOD_HIT_RATE * (double)counts->l1_reads;
}

// The line's stores all hit in L2, and say nothing of its loads.
static bool rereads(const BlameRow *row)
{
    const InstructionCounts *counts = &row->counts;
    uint64_t reads = counts->l1_reads ? (counts->l1_reads - counts->l1_hits) * COUNT_PARTS : UINT64_MAX;
    return (double)counts->l2_misses < REREAD_MISSES * (double)MIN(reads, counts->l2_accesses);
}

bool fault_applies(Fault fault, const BlameRow *row)
{
    const InstructionCounts *counts = &row->counts;
    // An integer division is built from a reciprocal and conversions, and a function may be too.
    bool is_plain = !blame_has(row, TRAIT_INTEGER_DIVISION) && !blame_has(row, TRAIT_WIDENING);
    bool is_hard = !is_plain || blame_has(row, TRAIT_FUNCTION) || blame_has(row, TRAIT_DIVISION);
    const bool applies[FAULT_COUNT] = {
        [FAULT_SCATTERED] = wastes(counts->sectors, counts->least_sectors),
        [FAULT_CONFLICTS] = wastes(counts->passes, counts->least_passes),
        [FAULT_ATOMICS] = blame_has(row, TRAIT_ATOMIC) && counts->global_requests > 0,
        [FAULT_FENCE] = blame_has(row, TRAIT_FENCE),
        [FAULT_LOCAL_MEMORY] = counts->local_requests > 0,
        [FAULT_INTEGER_DIVISION] = blame_has(row, TRAIT_INTEGER_DIVISION),
        [FAULT_WIDENING] = blame_has(row, TRAIT_WIDENING) && !blame_has(row, TRAIT_INTEGER_DIVISION),
        [FAULT_DIVISION] = is_plain && blame_has(row, TRAIT_DIVISION) && !blame_has(row, TRAIT_FUNCTION),
        [FAULT_FUNCTION] = is_plain && blame_has(row, TRAIT_FUNCTION),
        [FAULT_REREADING] = misses_l1(row) && rereads(row),
        [FAULT_BARRIER] = blame_has(row, TRAIT_BARRIER),
        [FAULT_STREAMING] = misses_l1(row) && !rereads(row),
        [FAULT_ARITHMETIC] = blame_has(row, TRAIT_MATH) && !is_hard,
    };
    return applies[fault];
}

Fault fault_of(const BlameRow *row)
{
    for (Fault fault = 0; !fault_is_ceiling(fault); fault++)
        if (fault_applies(fault, row))
            return fault;
    return FAULT_COUNT;
}

void fault_say(Fault fault, const BlameRow *row, Buffer *out)
{
    static const char *const plain[FAULT_COUNT] = {
        [FAULT_ATOMICS] = "does atomics on global memory",
        [FAULT_FENCE] = "waits at a memory fence",
        [FAULT_LOCAL_MEMORY] = "keeps an array or spilled registers in local memory",
        [FAULT_INTEGER_DIVISION] = "has an integer division or modulo, some 20 instructions long",
        [FAULT_WIDENING] = "converts between float and double",
        [FAULT_DIVISION] = "has a division or a root",
        [FAULT_FUNCTION] = "has a special function or a conversion",
        [FAULT_REREADING] = "fetches from L2 what has been read before",
        [FAULT_BARRIER] = "has a barrier",
        [FAULT_STREAMING] = "reads its data from DRAM",
        [FAULT_ARITHMETIC] = "does arithmetic",
    };
    const InstructionCounts *counts = &row->counts;
    if (fault == FAULT_SCATTERED)
        buffer_printf(out, "touches %s sectors an access, where %s would do",
                      units_real(blame_sectors_per_request(row)).text,
                      units_real((double)counts->least_sectors / (double)counts->global_requests).text);
    else if (fault == FAULT_CONFLICTS)
        buffer_printf(out, "has bank conflicts: %s passes an access, where %s would do",
                      units_real(blame_bank_conflict_ways(row)).text,
                      units_real((double)counts->least_passes / (double)counts->shared_requests).text);
    else
        buffer_add(out, plain[fault]);
}
