#include "exec/sass/contents.h"

#include "base/alloc.h"

#include <string.h>

// A page holds PAGE_DATA bytes, then a state for each.
enum { PAGE_DATA = PAGES_KEYED_BYTES / 2, BYTE_UNTOUCHED = 0, BYTE_KNOWN = 1, BYTE_UNKNOWN = 2 };
enum {
    GLOBAL_PAGE_LIMIT = 4096,
    SHARED_LIMIT = 256 << 10,
    LOCAL_OFFSET_MASK = 0xffffff,
    SPACE_KEY_SHIFT = 56
};

#define EACH_BYTE UINT64_C(0x0101010101010101)

static const SassDevice *device_of(const SassStep *step)
{
    return pages_read(step->pages, step->executor->device);
}

Contents contents_open(const SassStep *step, AccessSpace space)
{
    return (Contents){
        .step = step, .space = space, .block_slot = step->warp->place.block_slot, .key = UINT64_MAX};
}

// The buffer whose first content still holds at this address, if any of it is known.
static const DeviceBuffer *known_buffer(const Contents *contents, uint64_t address)
{
    const SassCode *code = contents->step->executor->code;
    uint64_t index = (address - ADDRESS_BUFFERS) >> BUFFER_ADDRESS_BITS;
    if (contents->space != ACCESS_GLOBAL || index >= code->buffer_count ||
        code->buffers[index].content == CONTENT_UNKNOWN ||
        device_of(contents->step)->lost_buffers >> index % 64 & 1)
        return NULL;
    return &code->buffers[index];
}

// The same for a recorded launch's memory.
static const Extent *known_extent(const Contents *contents, uint64_t address)
{
    const Snapshot *snapshot = contents->step->executor->code->snapshot;
    const Extent *extent =
        snapshot && contents->space == ACCESS_GLOBAL ? snapshot_find(snapshot, address) : NULL;
    return extent && !(device_of(contents->step)->lost_extents >> (extent - snapshot->extents) % 64 & 1)
               ? extent
               : NULL;
}

static bool reads_snapshot(const SassStep *step)
{
    const Snapshot *snapshot = step->executor->code->snapshot;
    return snapshot && snapshot->global_count && step->operation->decides;
}

bool contents_may_know(const Contents *contents, uint64_t address)
{
    const SassStep *step = contents->step;
    if (contents->space == ACCESS_SHARED)
        return ((const SassBlock *)pages_read(step->pages,
                                              step->executor->first_block + contents->block_slot))
                   ->shared_known_end > 0;
    if (contents->space == ACCESS_LOCAL)
        return step->warp->local_is_tracked;
    bool overwrites = step->operation->instruction->class != CLASS_LOAD && step->executor->code->snapshot;
    return device_of(step)->tracked_pages > 0 || known_buffer(contents, address) || reads_snapshot(step) ||
           overwrites || address - ADDRESS_PARAMETERS < CONSTANT_BANK_BYTES;
}

// A place in one numbering for the whole space. Local memory interleaves the lanes by eight bytes.
static uint64_t position_of(const Contents *contents, uint32_t lane, uint64_t address)
{
    const WarpPlace *place = &contents->step->warp->place;
    if (contents->space == ACCESS_SHARED)
        return (uint64_t)contents->block_slot << 32 | (uint32_t)address;
    if (contents->space == ACCESS_LOCAL)
        return (uint64_t)place->slot << 32 |
               (((address & LOCAL_OFFSET_MASK) / 8 * WARP_LANES + lane) * 8 + address % 8);
    return address;
}

static inline size_t turn_to(Contents *contents, uint64_t position)
{
    uint64_t key = (uint64_t)contents->space << SPACE_KEY_SHIFT | position / PAGE_DATA;
    if (key != contents->key) {
        contents->key = key;
        contents->page = pages_read_keyed(contents->step->pages, key);
        contents->writable = NULL;
    }
    return position % PAGE_DATA;
}

// These copy with constant sizes, which compile to single moves. Hosts are little-endian, as GPUs are.
static uint64_t load_bytes(const uint8_t *at, unsigned size)
{
    uint64_t value;
    memcpy(&value, at - (uintptr_t)at % 8, sizeof value);
    return value >> 8 * ((uintptr_t)at % 8) & UINT64_MAX >> (64 - 8 * size);
}

static void store_bytes(uint8_t *at, unsigned size, uint64_t value)
{
    unsigned shift = 8 * (unsigned)((uintptr_t)at % 8);
    uint64_t word, mask = UINT64_MAX >> (64 - 8 * size) << shift;
    memcpy(&word, at - shift / 8, sizeof word);
    word = (word & ~mask) | (value << shift & mask);
    memcpy(at - shift / 8, &word, sizeof word);
}

static bool read_first_content(const Contents *contents, uint64_t address, unsigned size, uint64_t *value)
{
    if (contents->space == ACCESS_GLOBAL && address - ADDRESS_PARAMETERS < CONSTANT_BANK_BYTES)
        return known_bytes_get(&contents->step->executor->banks[0], address - ADDRESS_PARAMETERS, size,
                               value);
    const Extent *extent = reads_snapshot(contents->step) ? known_extent(contents, address) : NULL;
    if (extent)
        return extent_read(extent, address, size, value);
    const DeviceBuffer *buffer = known_buffer(contents, address);
    uint64_t offset = address & ((UINT64_C(1) << BUFFER_ADDRESS_BITS) - 1);
    *value = 0;
    if (buffer && buffer->content == CONTENT_IOTA)
        *value = ((offset / 4 + 1) << 32 | (uint32_t)(offset / 4)) >> 8 * (offset % 4) &
                 UINT64_MAX >> (64 - 8 * size);
    return buffer &&
           (buffer->content != CONTENT_BYTES || known_bytes_get(&buffer->data, offset, size, value));
}

static inline bool read_lane(Contents *contents, uint32_t lane, uint64_t address, unsigned size,
                             uint64_t *value)
{
    address &= ~(uint64_t)(size - 1);
    size_t at = turn_to(contents, position_of(contents, lane, address));
    if (!contents->page)
        return read_first_content(contents, address, size, value);
    uint64_t states = load_bytes(contents->page + PAGE_DATA + at, size),
             stored = load_bytes(contents->page + at, size);
    *value = stored;
    if (states == EACH_BYTE >> (64 - 8 * size))
        return true;
    if (states & EACH_BYTE * BYTE_UNKNOWN || !read_first_content(contents, address, size, value))
        return false;
    *value = (*value & ~(states * 0xff)) | (stored & states * 0xff);
    return true;
}

bool contents_read(Contents *contents, uint32_t lane, uint64_t address, unsigned size, uint64_t *value)
{
    return read_lane(contents, lane, address, size, value);
}

static bool holds_only_zeros(const Contents *contents, const uint64_t *addresses, uint64_t first)
{
    const DeviceBuffer *buffer = known_buffer(contents, first);
    if (!buffer || buffer->content != CONTENT_ZEROS || device_of(contents->step)->tracked_pages > 0)
        return false;
    uint64_t differences = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        differences |= addresses[lane] ^ first;
    return differences >> BUFFER_ADDRESS_BITS == 0;
}

void contents_gather(Contents *contents, uint32_t lanes, const Access *access, unsigned offset, unsigned size,
                     LaneValues *values)
{
    const uint64_t *addresses = access->addresses;
    values->lanes[0] = 0;
    values->is_uniform = holds_only_zeros(contents, addresses, addresses[first_lane(lanes)]);
    uint32_t known = values->is_uniform ? lanes : 0;
    if (!known)
        memset(values->lanes, 0, sizeof values->lanes);
    FOR_EACH_LANE(lane, lanes & ~known) {
        uint64_t address = addresses[lane] + offset, *value = &values->lanes[lane];
        contents_follow(contents, access, lane);
        // The same call twice, so that the usual size is a constant.
        known |= (uint32_t)(size == 4 ? read_lane(contents, lane, address, 4, value)
                                      : read_lane(contents, lane, address, size, value))
                 << lane;
    }
    values->known = known;
}

// Whether a store to a page that does not exist yet should make one.
static bool claim_page(const Contents *contents, uint64_t address, bool is_known)
{
    const SassStep *step = contents->step;
    if (contents->space != ACCESS_GLOBAL)
        return is_known;
    bool overwrites = known_buffer(contents, address);
    const Extent *extent = known_extent(contents, address);
    // A snapshot that is still whole holds the results' arrays too.
    extent =
        extent && (!extent->is_read || extent->is_read[(address - extent->address) / SNAPSHOT_PAGE_BYTES])
            ? extent
            : NULL;
    if (!step->executor->reads_global || !(is_known || overwrites || extent))
        return false;
    SassDevice *device = pages_write(step->pages, step->executor->device);
    if (device->tracked_pages < GLOBAL_PAGE_LIMIT) {
        device->tracked_pages++;
        return true;
    }
    if (extent)
        device->lost_extents |= UINT64_C(1) << (extent - step->executor->code->snapshot->extents) % 64;
    if (overwrites)
        device->lost_buffers |= UINT64_C(1) << ((address - ADDRESS_BUFFERS) >> BUFFER_ADDRESS_BITS) % 64;
    return false;
}

void contents_write(Contents *contents, uint32_t lane, uint64_t address, unsigned size, uint64_t value,
                    bool is_known)
{
    const SassStep *step = contents->step;
    address &= ~(uint64_t)(size - 1);
    if (contents->space == ACCESS_SHARED && address >= SHARED_LIMIT)
        return;
    size_t at = turn_to(contents, position_of(contents, lane, address));
    if (!contents->writable && (contents->page || claim_page(contents, address, is_known)))
        contents->page = contents->writable = pages_write_keyed(step->pages, contents->key);
    if (!contents->writable)
        return;
    store_bytes(contents->writable + at, size, value);
    store_bytes(contents->writable + PAGE_DATA + at, size,
                EACH_BYTE * (is_known ? BYTE_KNOWN : BYTE_UNKNOWN));
    if (is_known && contents->space == ACCESS_SHARED) {
        SassBlock *block = step_block_in(step, contents->block_slot);
        block->shared_known_end = MAX(block->shared_known_end, (uint32_t)address + size);
    }
    step->warp->local_is_tracked |= is_known && contents->space == ACCESS_LOCAL;
}

void contents_forget_range(const SassStep *step, uint32_t block_slot, uint32_t start, uint32_t size)
{
    Contents contents = contents_open(step, ACCESS_SHARED);
    contents.block_slot = block_slot;
    uint32_t end = MIN(start + size, step_block_in(step, block_slot)->shared_known_end);
    for (uint32_t address = start; address < end; address += PAGE_DATA - address % PAGE_DATA) {
        size_t at = turn_to(&contents, position_of(&contents, 0, address));
        uint8_t *page = contents.page ? pages_write_keyed(step->pages, contents.key) : NULL;
        if (page)
            memset(page + PAGE_DATA + at, BYTE_UNTOUCHED, MIN(PAGE_DATA - at, end - address));
    }
}

void contents_forget_shared(const SassStep *step, uint32_t block_slot)
{
    contents_forget_range(step, block_slot, 0, SHARED_LIMIT);
    step_block_in(step, block_slot)->shared_known_end = 0;
}
