#include "exec/access_shape.h"

#include "base/alloc.h"

enum { WORD_BYTES = 4, HALF_WARP = 16 };

// Local memory lies apart from every buffer, with 16 MiB for each slot.
static const uint64_t local_base = 0xfULL << 56;

static inline unsigned first_lane(uint32_t lanes)
{
    return (unsigned)__builtin_ctz(lanes);
}

static inline uint32_t lane_count(uint32_t lanes)
{
    return (uint32_t)__builtin_popcount(lanes);
}

static uint32_t lane_group(uint32_t lanes, unsigned first, unsigned count)
{
    return count >= EXECUTOR_LANES ? lanes : lanes & ((1U << count) - 1) << first;
}

// An element wider than a word takes neighbouring banks, so elements conflict as their first words do.
// `given`, unless NULL, counts the words of each bank. It is inlined so that the model does not pay for that.
__attribute__((always_inline)) static inline uint32_t
group_passes(const Access *access, uint32_t lanes, uint32_t banks, bool serial, uint8_t *given)
{
    uint64_t words[EXECUTOR_LANES];
    uint8_t newest[EXECUTOR_LANES] = {0}, older[EXECUTOR_LANES]; // a list for each bank, of lanes + 1
    uint32_t passes = 0;
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = first_lane(lanes);
        uint64_t word = words[lane] = access->addresses[lane] / WORD_BYTES;
        uint8_t *head = &newest[word & (banks - 1)];
        uint32_t depth = 1;
        unsigned link = *head;
        for (; link && (serial || words[link - 1] != word); link = older[link - 1])
            depth++;
        if (link)
            continue;
        older[lane] = *head;
        *head = (uint8_t)(lane + 1);
        passes = MAX(passes, depth);
        for (uint32_t offset = 0; given && offset < access->width; offset += WORD_BYTES)
            given[(word + offset / WORD_BYTES) & (banks - 1)]++;
    }
    return passes;
}

static bool lanes_pair_up(const Access *access, unsigned distance)
{
    for (uint32_t lanes = access->lanes; lanes; lanes &= lanes - 1) {
        unsigned lane = first_lane(lanes), other = lane ^ distance;
        if (access->lanes >> other & 1 && access->addresses[other] != access->addresses[lane])
            return false;
    }
    return true;
}

// Wide accesses go by half or quarter warps; twice as many lanes go together when neighbours load in pairs.
__attribute__((always_inline)) static inline AccessCost bank_passes(const Access *access, uint32_t banks,
                                                                    bool serial, uint8_t *given)
{
    unsigned group = banks * WORD_BYTES / MAX(access->width, (uint32_t)WORD_BYTES);
    if (access->width > WORD_BYTES && access->kind == ACCESS_LOAD &&
        (lanes_pair_up(access, 1) || lanes_pair_up(access, 2)))
        group *= 2;
    group = MAX(group, 1U);
    AccessCost cost = {0};
    for (unsigned first = 0; first < EXECUTOR_LANES; first += group) {
        uint32_t lanes = lane_group(access->lanes, first, group);
        cost.actual += lanes ? group_passes(access, lanes, banks, serial, given) : 0;
        cost.ideal += lanes != 0;
    }
    return cost;
}

AccessCost shape_banks(const Access *access, uint32_t banks, bool serial)
{
    return bank_passes(access, banks, serial, NULL);
}

// Two words that a bank gives together count as one.
AccessCost shape_double_width_banks(const Access *access, bool serial)
{
    Access paired = *access;
    for (unsigned lane = 0; !serial && lane < EXECUTOR_LANES; lane++)
        paired.addresses[lane] &= ~(uint64_t)(EXECUTOR_LANES * WORD_BYTES);
    return shape_banks(&paired, EXECUTOR_LANES, serial);
}

// Takes out of `*lanes` the first and all that name its address, and counts them.
static uint32_t take_alike(const Access *access, uint32_t *lanes)
{
    uint64_t address = access->addresses[first_lane(*lanes)];
    uint32_t alike = 0;
    for (uint32_t rest = *lanes; rest; rest &= rest - 1)
        alike |= (uint32_t)(access->addresses[first_lane(rest)] == address) << first_lane(rest);
    *lanes &= ~alike;
    return lane_count(alike);
}

AccessCost shape_constant(const Access *access)
{
    AccessCost cost = {.ideal = 1};
    for (uint32_t lanes = access->lanes; lanes; cost.actual++)
        take_alike(access, &lanes);
    return cost;
}

uint32_t shape_collisions(const Access *access)
{
    uint32_t most = 0;
    for (uint32_t lanes = access->lanes; lanes;) {
        uint32_t alike = take_alike(access, &lanes);
        most = MAX(most, alike);
    }
    return most;
}

static inline void add_sector(LineSet *set, uint64_t sector)
{
    uint64_t line = sector / (LINE_BYTES / SECTOR_BYTES);
    uint32_t at = set->count;
    while (at > 0 && set->lines[at - 1] != line)
        at--;
    if (at == 0) {
        at = ++set->count;
        set->lines[at - 1] = line;
        set->sectors[at - 1] = 0;
    }
    set->sectors[at - 1] |= (uint8_t)(1U << sector % (LINE_BYTES / SECTOR_BYTES));
}

// Most accesses are one run of neighbouring elements.
static bool add_run(const Access *access, LineSet *set)
{
    uint64_t first = access->addresses[0], width = access->width, differences = 0;
    if (access->lanes != UINT32_MAX || set->count > 0)
        return false;
#pragma GCC unroll 16
    for (uint64_t lane = 0, expected = first; lane < EXECUTOR_LANES; lane++, expected += width)
        differences |= access->addresses[lane] ^ expected;
    uint64_t last = first + EXECUTOR_LANES * width - 1;
    if (differences || last < first)
        return false;
    for (uint64_t line = first / LINE_BYTES; line <= last / LINE_BYTES; line++) {
        set->lines[set->count] = line;
        set->sectors[set->count++] = 0xf;
    }
    set->sectors[0] &= (uint8_t)(0xf << first % LINE_BYTES / SECTOR_BYTES);
    set->sectors[set->count - 1] &= (uint8_t)(0xf >> (LINE_BYTES - 1 - last % LINE_BYTES) / SECTOR_BYTES);
    return true;
}

static void add_global(const Access *access, LineSet *set)
{
    if (add_run(access, set))
        return;
    uint64_t previous = UINT64_MAX;
    for (uint32_t lanes = access->lanes; lanes; lanes &= lanes - 1) {
        uint64_t address = access->addresses[first_lane(lanes)];
        uint64_t last = (address + access->width - 1) / SECTOR_BYTES;
        if (last == previous && address / SECTOR_BYTES == last)
            continue;
        add_sector(set, address / SECTOR_BYTES);
        if (last != address / SECTOR_BYTES)
            add_sector(set, last);
        previous = last;
    }
}

// Consecutive words of a thread's memory lie a line apart, so that a warp's like words share a line.
static inline uint64_t local_offset(const Access *access, unsigned lane, uint32_t offset)
{
    return (access->addresses[lane] + offset) / WORD_BYTES % (1U << 17) * LINE_BYTES + lane * WORD_BYTES;
}

static void add_local(const Access *access, uint32_t row, LineSet *set)
{
    uint64_t base = local_base + ((uint64_t)row << 24) + (uint64_t)row * 37 * LINE_BYTES;
    for (uint32_t offset = 0; offset < MIN(access->width, 16U); offset += WORD_BYTES)
        for (uint32_t lanes = access->lanes; lanes; lanes &= lanes - 1)
            add_sector(set, (base + local_offset(access, first_lane(lanes), offset)) / SECTOR_BYTES);
}

// CUDA 2.3 Programming Guide, "Global Memory" (unverified): in order and aligned, or 32 bytes for each lane.
static uint32_t ordered_sectors(const Access *access, uint32_t lanes)
{
    uint64_t run_bytes = (uint64_t)HALF_WARP * access->width;
    unsigned first = first_lane(lanes);
    uint64_t start = access->addresses[first] - (uint64_t)(first % HALF_WARP) * access->width;
    bool is_run = access->width >= WORD_BYTES && start % run_bytes == 0;
    for (uint32_t rest = lanes; rest && is_run; rest &= rest - 1)
        is_run =
            access->addresses[first_lane(rest)] == start + (first_lane(rest) % HALF_WARP) * access->width;
    return is_run ? (uint32_t)run_bytes / SECTOR_BYTES : lane_count(lanes);
}

// The same section: each segment touched, shrunk to the half or quarter that is used.
static uint32_t segment_sectors(const Access *access, uint32_t lanes)
{
    Access half = *access;
    LineSet set;
    set.count = 0;
    half.lanes = lanes;
    add_global(&half, &set);
    uint32_t sectors = 0;
    for (uint32_t at = 0; at < set.count; at++) {
        unsigned used = set.sectors[at];
        sectors += lane_count(used) == 1 ? 1 : used == 0x3 || used == 0xc ? 2 : 4;
    }
    return sectors;
}

AccessCost shape_lines(const Access *access, Coalescing rule, uint32_t row, LineSet *set)
{
    AccessCost cost = {.ideal =
                           (lane_count(access->lanes) * access->width + SECTOR_BYTES - 1) / SECTOR_BYTES};
    set->count = 0;
    if (access->space == ACCESS_LOCAL)
        add_local(access, row, set);
    else
        add_global(access, set);
    if (rule == COALESCE_SECTORS || access->space == ACCESS_LOCAL) {
        for (uint32_t at = 0; at < set->count; at++)
            cost.actual += sector_count(set->sectors[at]);
    } else {
        for (unsigned first = 0; first < EXECUTOR_LANES; first += HALF_WARP) {
            uint32_t lanes = lane_group(access->lanes, first, HALF_WARP);
            if (lanes)
                cost.actual += rule == COALESCE_HALF_ORDERED ? ordered_sectors(access, lanes)
                                                             : segment_sectors(access, lanes);
        }
    }
    cost.ideal = MIN(cost.ideal, cost.actual);
    return cost;
}

// Its position among the sectors, which ascend.
static uint8_t sector_rank(const LineSet *set, uint64_t sector)
{
    uint32_t rank = 0;
    for (uint32_t at = 0; at < set->count; at++)
        for (unsigned rest = set->sectors[at]; rest; rest &= rest - 1)
            rank += set->lines[at] * (LINE_BYTES / SECTOR_BYTES) + first_lane(rest) < sector;
    return (uint8_t)rank;
}

static void map_sectors(const Access *access, AccessMap *map)
{
    LineSet set;
    map->count = (int)shape_lines(access, COALESCE_SECTORS, 0, &set).actual;
    for (uint32_t lanes = access->lanes; lanes; lanes &= lanes - 1) {
        unsigned lane = first_lane(lanes);
        for (uint32_t offset = 0; offset < MIN(access->width, 16U); offset += WORD_BYTES) {
            uint64_t address = access->space == ACCESS_LOCAL ? local_base + local_offset(access, lane, offset)
                                                             : access->addresses[lane] + offset;
            uint8_t rank = sector_rank(&set, address / SECTOR_BYTES),
                    word = address / WORD_BYTES % SECTOR_WORDS;
            map->sectors[rank] = address / SECTOR_BYTES;
            map->words[rank] |= (uint8_t)(1U << word);
            if (offset == 0) {
                map->of_lane[lane] = rank;
                map->word_of_lane[lane] = word;
            }
        }
    }
}

AccessMap shape_map(const Access *access, uint32_t banks, bool serial)
{
    AccessMap map = {.has_sectors = access->space == ACCESS_GLOBAL || access->space == ACCESS_LOCAL};
    if (map.has_sectors) {
        map_sectors(access, &map);
    } else if (access->space == ACCESS_SHARED) {
        map.count = (int)banks;
        bank_passes(access, banks, serial, map.words);
        for (unsigned lane = 0; lane < EXECUTOR_LANES; lane++)
            map.of_lane[lane] = (uint8_t)(access->addresses[lane] / WORD_BYTES & (banks - 1));
    } else {
        for (uint32_t lanes = access->lanes; lanes; map.count++) {
            for (unsigned lane = 0; lane < EXECUTOR_LANES; lane++)
                if (access->addresses[lane] > access->addresses[first_lane(lanes)])
                    map.of_lane[lane]++;
            take_alike(access, &lanes);
        }
    }
    return map;
}
