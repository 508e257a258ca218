// Loads, stores and copies: their addresses, and the values that they move.
#include "base/alloc.h"
#include "exec/sass/contents.h"
#include "exec/sass/handlers.h"
#include "exec/sass/numbers.h"
#include "exec/sass/unknown/unknown.h"

void access_read_addresses(const SassWarp *warp, const Address *address, uint64_t *restrict addresses,
                           uint32_t *known)
{
    LaneValues uniform;
    source_read(warp, &address->uniform, &uniform);
    *known = source_known(warp, &address->base) & uniform.known;
    uint64_t offset = uniform.lanes[0] + (uint64_t)address->offset;
    const LaneRegister *base =
        address->base.index == NO_REGISTER ? NULL : &warp->registers[address->base.index];
    if (!base) {
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            addresses[lane] = offset;
    } else if (address->base.words == 2) {
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            addresses[lane] = ((uint64_t)base[1].lanes[lane] << 32 | base->lanes[lane]) + offset;
    } else {
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            addresses[lane] = (uint64_t)base->lanes[lane] * address->scale + offset;
    }
}

AccessSpace access_space_of_generic(uint64_t address)
{
    uint64_t window = address >> 32 << 32;
    return window == ADDRESS_SHARED_WINDOW  ? ACCESS_SHARED
           : window == ADDRESS_LOCAL_WINDOW ? ACCESS_LOCAL
                                            : ACCESS_GLOBAL;
}

static AccessSpace space_of(const SassStep *step, unsigned which, const Access *access)
{
    uint32_t known = access->lanes & ~access->assumed;
    switch (step->operation->instruction->space) {
    case SPACE_SHARED:
        return ACCESS_SHARED;
    case SPACE_LOCAL:
        return ACCESS_LOCAL;
    case SPACE_CONSTANT:
        return ACCESS_CONSTANT;
    case SPACE_GENERIC:
        return known ? access_space_of_generic(access->addresses[first_lane(known)]) : ACCESS_GLOBAL;
    default:
        return step->operation->opcode == OP_LDGSTS && which == 0 ? ACCESS_SHARED : ACCESS_GLOBAL;
    }
}

// LDS, STS and ATOMS stay in their own block, whatever rank their address has.
static bool names_blocks(const SassOperation *operation)
{
    return operation->instruction->space == SPACE_GENERIC || operation->run == access_store_remotely;
}

static void find_ranks(SassStep *step, Access *access)
{
    bool scatters = false;
    FOR_EACH_LANE(lane, access->lanes) {
        access->ranks[lane] =
            (uint8_t)(access->assumed >> lane & 1 ? step->warp->rank
                                                  : access->addresses[lane] >> SHARED_RANK_SHIFT);
        access->is_remote |= access->ranks[lane] != step->warp->rank;
        scatters |= access->ranks[lane] != access->ranks[first_lane(access->lanes)];
    }
    if (scatters && __builtin_popcount(access->lanes) > LAUNCH_MAX_CLUSTER)
        effect_assume(
            step->effect, STAKE_FAR_ACCESS,
            "An access is scattered over the blocks of the cluster; it is timed as if it went to one.");
}

Access *access_describe(SassStep *step, unsigned which, AccessKind kind, uint32_t lanes)
{
    const SassOperation *operation = step->operation;
    Access *access = &step->effect->access;
    if (step->doubtful & lanes)
        lanes = unknown_accessing_lanes(step, lanes);
    uint32_t known;
    access_read_addresses(step->warp, &operation->addresses[which], access->addresses, &known);
    bool moves_matrices = operation->run == access_matrices;
    step->effect->kind = EFFECT_ACCESS;
    access->kind = kind;
    access->width = moves_matrices ? MATRIX_ROW_BYTES : MAX(operation->instruction->access_bytes, 1);
    access->lanes = lanes;
    access->assumed = operation->instruction->space == SPACE_TEXTURE ? lanes : lanes & ~known;
    access->space = space_of(step, which, access);
    access->is_remote = false;
    if (access->space == ACCESS_SHARED && step->executor->launch->cluster.x && names_blocks(operation))
        find_ranks(step, access);
    if (access->space != ACCESS_GLOBAL)
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            access->addresses[lane] &= SHARED_OFFSET_MASK;
    if (access->assumed)
        unknown_place_access(step, &operation->addresses[which], access);
    if (lanes && access->addresses[first_lane(lanes)] & (access->width - 1))
        effect_assume(
            step->effect, STAKE_DECISIVE,
            "An address is not a multiple of the access's size: a GPU would stop with a misaligned address.");
    return access;
}

// The lanes whose contents are worth looking up or keeping.
static uint32_t lanes_to_visit(const Contents *contents, const Access *access, bool brings_known)
{
    uint32_t lanes = access->lanes & ~access->assumed;
    return lanes && (brings_known || access->is_remote ||
                     contents_may_know(contents, access->addresses[first_lane(lanes)]))
               ? lanes
               : 0;
}

static bool loads_signed(const SassOperation *operation)
{
    return operation_has(operation, MOD_S8) || operation_has(operation, MOD_S16);
}

void access_load(SassStep *step)
{
    const SassOperation *operation = step->operation;
    const Access *access = access_describe(step, 0, ACCESS_LOAD, step->enabled);
    Contents contents = contents_open(step, access->space);
    uint32_t lanes = operation->tie == TIE_FLAG && access->space == ACCESS_GLOBAL
                         ? 0
                         : lanes_to_visit(&contents, access, false);
    step_forget(step);
    if (!lanes || operation->result == NO_REGISTER)
        return;
    unsigned size = MIN(access->width, 4);
    for (unsigned word = 0; word < operation->result_words; word++) {
        LaneValues values;
        contents_gather(&contents, lanes, access, 4 * word, size, &values);
        for (unsigned lane = 0; loads_signed(operation) && !values.is_uniform && lane < WARP_LANES; lane++)
            values.lanes[lane] = extend(values.lanes[lane], 8 * size, true);
        step_write_register(step, (uint16_t)(operation->result + word), 1, &values);
    }
}

// A store to an unknown shared address may have hit anything. In the other spaces it is taken to miss what is
// known, or one array index would wipe out a thread's spills and return addresses.
static void note_blind_store(SassStep *step, const Access *access)
{
    if (access->assumed && access->space == ACCESS_SHARED)
        contents_forget_shared(step, step->warp->place.block_slot);
}

static void forget_bytes(SassStep *step, const Access *access)
{
    Contents contents = contents_open(step, access->space);
    FOR_EACH_LANE(lane, lanes_to_visit(&contents, access, false))
        for (unsigned offset = 0; offset < access->width; offset += 4)
            contents_write(&contents, lane, access->addresses[lane] + offset, 4, 0, false);
    note_blind_store(step, access);
}

void access_store(SassStep *step)
{
    const Access *access = access_describe(step, 0, ACCESS_STORE, step->enabled);
    Contents contents = contents_open(step, access->space);
    Source source = step->operation->sources[0];
    unsigned words = source.words, size = MIN(access->width, 4);
    source.words = 1;
    if (access->space == ACCESS_GLOBAL && !step->executor->reads_global)
        return;
    for (unsigned word = 0; word < words; word++) {
        if (word > 0 && source.index != NO_REGISTER)
            source.index++;
        LaneValues values;
        source_read(step->warp, &source, &values);
        uint32_t known = values.known & ~step->doubtful;
        FOR_EACH_LANE(lane, lanes_to_visit(&contents, access, known & access->lanes)) {
            contents_follow(&contents, access, lane);
            contents_write(&contents, lane, access->addresses[lane] + 4 * word, size,
                           values_lane(&values, lane), known >> lane & 1);
        }
    }
    note_blind_store(step, access);
}

// LDC, LDCU and ULDC. Only an address in a register makes an access that the model has to look at.
void access_load_constant(SassStep *step)
{
    const SassOperation *operation = step->operation;
    const Address *address = &operation->addresses[0];
    const KnownBytes *bank = &step->executor->banks[address->bank];
    const Access *access = NULL;
    if (address->base.index != NO_REGISTER || address->uniform.index != NO_REGISTER)
        access = access_describe(step, 0, ACCESS_LOAD, step->enabled);
    if (access && operation->instruction->space != SPACE_CONSTANT)
        step->effect->kind = EFFECT_INDEXED_CONSTANT;
    unsigned size = MIN(operation->parameter, 4);
    uint32_t first = first_lane(step->enabled);
    for (unsigned word = 0; operation->result != NO_REGISTER && word < operation->result_words; word++) {
        LaneValues values;
        values.known = 0;
        values.is_uniform = !access;
        FOR_EACH_LANE(lane, values.is_uniform ? 1u << first : ALL_LANES) {
            uint64_t offset = (access ? access->addresses[lane] : (uint64_t)address->offset) + 4 * word,
                     value;
            bool is_known =
                known_bytes_get(bank, offset, size, &value) && !(access && access->assumed >> lane & 1);
            values.lanes[values.is_uniform ? 0 : lane] = extend(value, 8 * size, loads_signed(operation));
            values.known |= !is_known ? 0 : values.is_uniform ? ALL_LANES : 1u << lane;
        }
        step_write_register(step, (uint16_t)(operation->result + word), 1, &values);
    }
}

void access_matrices(SassStep *step)
{
    const Instruction *instruction = step->operation->instruction;

    bool stores = instruction->class == CLASS_STORE;
    const Access *access = access_describe(step, 0, stores ? ACCESS_STORE : ACCESS_LOAD,
                                           step->enabled & instruction_matrix_lanes(instruction));
    if (stores)
        forget_bytes(step, access);
    step_forget(step);
}

// LDGSTS [shared], [global], P: lanes whose predicate is false fill with zeros and read nothing.
void access_copy(SassStep *step)
{
    const SassOperation *operation = step->operation;
    step->effect->target = *access_describe(step, 0, ACCESS_STORE, step->enabled);
    const Access *target = &step->effect->target;
    Predicate reads = operation->condition_count ? condition_read(step->warp, operation->conditions[0])
                                                 : step->warp->predicates[PREDICATE_TRUE];
    forget_bytes(step, target);
    const Access *access =
        access_describe(step, 1, ACCESS_COPY, step->enabled & (reads.value | ~reads.known));
    Contents from = contents_open(step, ACCESS_GLOBAL), to = contents_open(step, ACCESS_SHARED);
    FOR_EACH_LANE(lane,
                  lanes_to_visit(&from, access, false) & reads.known & ~target->assumed & ~step->doubtful) {
        uint64_t value;
        for (unsigned offset = 0; offset < access->width; offset += 4)
            if (contents_read(&from, lane, access->addresses[lane] + offset, 4, &value))
                contents_write(&to, lane, target->addresses[lane] + offset, 4, value, true);
    }
}

void access_texture(SassStep *step)
{
    access_describe(step, 0, step->operation->instruction->class == CLASS_STORE ? ACCESS_STORE : ACCESS_LOAD,
                    step->enabled);
    effect_assume(step->effect, STAKE_NEAR_ACCESS,
                  "A texture or surface access is timed as a coalesced one to global memory.");
    step_forget(step);
}

// QSPC.E.S P0, RZ, [R2]: whether a generic address is in shared (S), local (L) or global (G) memory.
void access_query_space(SassStep *step)
{
    const SassOperation *operation = step->operation;
    AccessSpace asked = operation_has(operation, MOD_S)   ? ACCESS_SHARED
                        : operation_has(operation, MOD_L) ? ACCESS_LOCAL
                                                          : ACCESS_GLOBAL;
    uint64_t addresses[WARP_LANES];
    Predicate inside = {.guessed = ALL_LANES};
    access_read_addresses(step->warp, &operation->addresses[0], addresses, &inside.known);
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        inside.value |= (uint32_t)((inside.known >> lane & 1 ? access_space_of_generic(addresses[lane])
                                                             : ACCESS_GLOBAL) == asked)
                        << lane;
    step_forget(step);
    step_write_predicate(step, operation->predicate_results[0], inside);
}

// STAS and REDAS: a pair of registers has the address and an mbarrier's. For the model, the mbarrier stands
// for the store.
void access_store_remotely(SassStep *step)
{
    const Address *address = &step->operation->addresses[0];
    Effect *effect = step->effect;
    Address second = *address;
    uint32_t known;
    if (address->base.index == NO_REGISTER || address->base.index + 1U >= step->executor->layout.uniform)
        return;
    SassStep store = *step;
    store.doubtful |= step->operation->opcode == OP_REDAS ? step->enabled : 0; // its sum is not followed
    access_store(&store);
    second.base.index++;
    second.base.words = 1;
    second.offset = 0;
    access_read_addresses(step->warp, &second, effect->access.addresses, &known);
    effect->kind = EFFECT_MBARRIER;
    effect->access.lanes = step->enabled & known;
    effect->mbarrier = (MbarrierUse){MBARRIER_ARRIVE, .bytes = -step->operation->instruction->access_bytes,
                                     .may_be_remote = true};
}
