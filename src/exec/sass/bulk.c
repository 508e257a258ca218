// The tensor memory accelerator's copies: their operands, which are runs of uniform registers, and their
// maps.
#include "exec/bulk_rows.h"
#include "exec/sass/contents.h"
#include "exec/sass/handlers.h"
#include "exec/sass/numbers.h"

#include <string.h>

enum {
    MAP_WORDS = 16,
    MOST_SIDES = BULK_OUTER_SIDES + 1,
    UNIT_BYTES = 16,
    MOST_PIXELS = 1024,
    MOST_BULK_BYTES = 256 << 10
};

// The fields of a CUtensorMap, where the code that ptxas emits for tensormap.replace puts them.
typedef struct {
    uint64_t address;
    uint32_t element_bytes;
    uint64_t strides[MOST_SIDES]; // in bytes
    uint32_t sizes[MOST_SIDES], box[MOST_SIDES], steps[MOST_SIDES];
    // For im2col, as cuDNN's maps have them. The corners are packed as a copy's offsets are.
    uint32_t pixels, lower_corner, upper_corner;
} TensorMap;

// False unless all are known.
static bool read_registers(const SassStep *step, const Source *first, unsigned count, uint32_t *values)
{
    uint32_t lane = first_lane(step->enabled);
    bool is_known = first->index != NO_REGISTER && first->index + count <= step->executor->layout.convergence;
    for (unsigned i = 0; is_known && i < count; i++) {
        const LaneRegister *reg = &step->warp->registers[first->index + i];
        values[i] = reg->lanes[lane];
        is_known = reg->known >> lane & 1;
    }
    return is_known;
}

static bool read_pointer(const SassStep *step, const Source *first, uint64_t *pointer)
{
    uint32_t halves[2] = {0};
    bool is_known = read_registers(step, first, 2, halves);
    *pointer = (uint64_t)halves[1] << 32 | halves[0];
    return is_known;
}

static bool read_map(const SassStep *step, uint64_t address, TensorMap *map)
{
    static const uint8_t element_bytes[16] = {1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4, 1, 1, 1};
    uint32_t words[MAP_WORDS];
    Contents contents = contents_open(step, ACCESS_GLOBAL);
    for (unsigned i = 0; i < MAP_WORDS; i++) {
        uint64_t word;
        if (!contents_read(&contents, 0, address + sizeof *words * i, sizeof *words, &word))
            return false;
        words[i] = (uint32_t)word;
    }
    *map = (TensorMap){.address = (uint64_t)words[1] << 32 | words[0],
                       .element_bytes = element_bytes[words[2] >> 7 & 15],
                       .pixels = words[15] % MOST_PIXELS + 1,
                       .lower_corner = words[14] & UINT16_MAX,
                       .upper_corner = words[14] >> 16};
    map->strides[0] = map->element_bytes;
    for (unsigned side = 0; side < MOST_SIDES; side++) {
        if (side > 0)
            map->strides[side] =
                ((uint64_t)(words[7] >> 4 * (side - 1) & 15) << 32 | words[2 + side]) * UNIT_BYTES;
        map->sizes[side] = words[8 + side] + 1;
        map->steps[side] = (words[13] >> 3 * side & 7) + 1;
        map->box[side] = (side == 0 ? words[13] >> 24 : words[14] >> 8 * (side - 1) & UINT8_MAX) + 1;
    }
    return true;
}

static void place_box(const TensorMap *map, const uint32_t *coordinates, unsigned sides, BulkCopy *copy)
{
    uint64_t bytes = map->element_bytes;
    bool is_outside = false;
    copy->address = map->address;
    for (unsigned side = 0; side < sides; side++) {
        int64_t at = (int32_t)coordinates[side], first = MAX(at, 0),
                end = MIN(at + map->box[side], (int64_t)map->sizes[side]);
        uint32_t step = side > 0 ? map->steps[side] : 1,
                 count = (uint32_t)((MAX(end - first, 1) + step - 1) / step);
        is_outside |= end <= first;
        bytes *= (map->box[side] + step - 1) / step;
        copy->address += (uint64_t)first * map->strides[side];
        if (side == 0) {
            copy->row_bytes = count * map->element_bytes;
        } else {
            copy->counts[side - 1] = count;
            copy->strides[side - 1] = map->strides[side] * step;
        }
    }
    copy->bytes = bytes <= MOST_BULK_BYTES ? (uint32_t)bytes : 0;
    copy->row_bytes = is_outside || !copy->bytes ? 0 : copy->row_bytes;
}

// Sixteen bits are shared out among the sides between the channels and the images.
static uint64_t packed_field(uint32_t packed, unsigned side, unsigned sides, bool is_signed)
{
    unsigned bits = 16 / (sides - 2);
    return extend(packed >> bits * (side - 1), bits, is_signed);
}

// An im2col copy takes some channels of a run of pixels, which goes on from row to row. It is placed as whole
// rows from its first pixel on, so the padding that it skips counts as the pixels next to it.
static void place_pixels(const TensorMap *map, const uint32_t *coordinates, unsigned sides, uint32_t offsets,
                         BulkCopy *copy)
{
    copy->address = map->address + (uint64_t)coordinates[0] * map->element_bytes +
                    coordinates[sides - 1] * map->strides[sides - 1];
    for (unsigned side = 1; side < sides - 1; side++) {
        int64_t at = (int32_t)coordinates[side] + (int64_t)packed_field(offsets, side, sides, false);
        copy->address += (uint64_t)CLAMP(at, 0, (int64_t)map->sizes[side] - 1) * map->strides[side];
    }
    int64_t width = map->sizes[1] + (int64_t)(packed_field(map->upper_corner, 1, sides, true) -
                                              packed_field(map->lower_corner, 1, sides, true));
    copy->counts[0] = (uint32_t)CLAMP((width + map->steps[1] - 1) / map->steps[1], 1, MOST_PIXELS);
    copy->counts[1] = copy->most_rows = map->pixels;
    for (unsigned side = 1; side <= 2; side++)
        copy->strides[side - 1] = map->strides[side] * map->steps[side];
    copy->bytes = MIN(map->pixels * map->box[0] * map->element_bytes, (uint32_t)MOST_BULK_BYTES);
    if (coordinates[0] < map->sizes[0] && coordinates[sides - 1] < map->sizes[sides - 1])
        copy->row_bytes = MIN(map->box[0], map->sizes[0] - coordinates[0]) * map->element_bytes;
}

// [shared address, a load's mbarrier, coordinates], [map]
static void describe_tensor_copy(const SassStep *step, BulkCopy *copy)
{
    const SassOperation *operation = step->operation;
    const char *mnemonic = operation->instruction->mnemonic, *rank = strstr(mnemonic, "D.");
    while (rank && !(rank[-1] >= '1' && rank[-1] <= '5'))
        rank = strstr(rank + 1, "D.");
    unsigned sides = (unsigned)((rank ? rank[-1] : mnemonic[strlen(mnemonic) - 2]) - '0');
    unsigned before = copy->kind == ACCESS_COPY ? 2 : copy->kind == ACCESS_LOAD ? 0 : 1;
    uint32_t registers[2 + MOST_SIDES] = {0}, offsets = 0;
    uint64_t address;
    TensorMap map;
    if (sides < 1 || sides > MOST_SIDES ||
        !read_registers(step, &operation->addresses[0].uniform, before + sides, registers) ||
        !read_pointer(step, &operation->addresses[1].uniform, &address) || !read_map(step, address, &map))
        return;
    copy->tensor = (Tensor){map.address, map.element_bytes};
    for (unsigned side = 0; side < sides; side++)
        copy->tensor.bytes *= side == 0 || map.strides[side] ? map.sizes[side] : 1;
    read_registers(step, &operation->sources[0], 1, &offsets);
    if (!mnemonic_has(mnemonic, "IM2COL"))
        place_box(&map, registers + before, sides, copy);
    else if (sides > 2)
        place_pixels(&map, registers + before, sides, offsets, copy);
}

// A load is [shared address, mbarrier], [global]; a store [global], [shared]. The size follows.
static void describe_straight_copy(const SassStep *step, BulkCopy *copy)
{
    const SassOperation *operation = step->operation;
    uint32_t size;
    uint64_t address;
    if (!read_registers(step, &operation->sources[0], 1, &size) ||
        (uint16_t)size * UNIT_BYTES > MOST_BULK_BYTES)
        return;
    copy->bytes = (uint16_t)size * UNIT_BYTES;
    bool is_between_blocks = operation_has(operation, MOD_S) && !operation_has(operation, MOD_G);
    if (is_between_blocks)
        return;
    if (read_pointer(step, &operation->addresses[copy->kind == ACCESS_COPY].uniform, &address))
        *copy = bulk_straight(copy->kind, address, copy->bytes);
    else
        copy->bytes = 0;
}

// What a load overwrites is no longer known.
static void place_in_shared(const SassStep *step, BulkCopy *copy)
{
    const SassOperation *operation = step->operation;
    uint32_t shared[2] = {0}, mask = 0;
    bool is_placed = read_registers(step, &operation->addresses[0].uniform, 2, shared) && copy->bytes;
    uint32_t size = (uint32_t)launch_cluster_size(step->executor->launch);
    copy->mbarrier = shared[1];
    copy->stays = false;
    copy->ranks = 1U << (is_placed ? (shared[1] >> SHARED_RANK_SHIFT) % size : step->warp->rank);
    if (mnemonic_has(operation->instruction->mnemonic, "MULTICAST")) {
        bool has_mask = read_registers(step, &operation->sources[0], 1, &mask);
        copy->ranks = (has_mask ? mask >> 16 : UINT32_MAX) & ((1U << size) - 1);
        if (!has_mask)
            effect_assume(step->effect, STAKE_DECISIVE,
                          "A multicast's mask is unknown; it goes to every block of the cluster.");
    }
    FOR_EACH_LANE(rank, copy->ranks)
        contents_forget_range(step, step_block_slot_of(step, rank),
                              is_placed ? shared[0] & SHARED_OFFSET_MASK : 0,
                              is_placed ? copy->bytes : SHARED_OFFSET_MASK);
}

void bulk_copy(SassStep *step)
{
    const SassOperation *operation = step->operation;
    const Instruction *instruction = operation->instruction;
    if (instruction->opcode == OP_UTMACMDFLUSH || instruction->opcode == OP_UTMACCTL)
        return;
    BulkCopy *copy = &step->effect->bulk;
    *copy = bulk_straight(bulk_kind_of(instruction), 0, 0);
    bool is_straight = instruction->opcode == OP_UBLKCP || instruction->opcode == OP_UBLKRED ||
                       instruction->opcode == OP_UBLKPF;
    (is_straight ? describe_straight_copy : describe_tensor_copy)(step, copy);
    if (copy->kind == ACCESS_COPY)
        place_in_shared(step, copy);
    step->effect->kind = EFFECT_BULK_COPY;
    if (!copy->bytes && copy->kind != ACCESS_LOAD)
        effect_assume(step->effect, STAKE_DECISIVE,
                      "A bulk copy's tensor map or address is unknown; a load brings what its mbarrier "
                      "expects, from new "
                      "addresses. A recording has the maps.");
}
