#include "formats/kernel/accelsim.h"

#include "base/alloc.h"
#include "base/intern.h"
#include "base/text.h"
#include "formats/kernel/accelsim_row.h"
#include "gpu/dim3.h"

#include <stdlib.h>
#include <string.h>

enum { TICK_LINES = 4096, FIRST_GROUPED_VERSION = 3, MAX_BLOCK_WARPS = 32 };

typedef struct {
    TracedKernel *kernel;
    Interner *pcs, *warps; // an id is 1 + the index in the kernel
    int64_t version;
    bool has_line_numbers;
    uint64_t block[3];
    size_t warp;      // that the rows belong to, or SIZE_MAX in a raw trace
    int64_t rows_due; // of the last `insts =`
    size_t rows;
} AccelsimReader;

bool accelsim_list_entry(const char *line)
{
    size_t length = strcspn(line, " \t\n");
    return memmem(line, length, ".trace", strlen(".trace")) &&
           memmem(line, length, "kernel", strlen("kernel")) && strcspn(line, "#,;") >= length;
}

bool accelsim_is_list(const char *head)
{
    const char *line = head + strspn(head, " \t\n");
    while (text_starts(line, "Memcpy") || text_starts(line, "cudaMalloc")) {
        line += strcspn(line, "\n");
        line += strspn(line, " \t\n");
    }
    return accelsim_list_entry(line);
}

static bool read_count(const char *text, int64_t most, int64_t *value, Error *error)
{
    char *end;
    *value = strtoll(text, &end, 10);
    return (end > text && !*end && *value >= 0 && *value <= most) ||
           error_set(error, "expected a number from 0 to %lld, not '%.40s'", (long long)most, text);
}

static bool read_shape(const char *text, uint32_t sides[3], Error *error)
{
    Dim3 shape;
    if (!dim3_parse(text, &shape) || dim3_count(shape) == INT64_MAX)
        return error_set(error, "expected a shape such as (256,1,1), not '%.40s'", text);
    memcpy(sides, &shape, sizeof shape);
    return true;
}

static bool take_header(AccelsimReader *reader, const char *key, const char *value, Error *error)
{
    TracedKernel *kernel = reader->kernel;
    int64_t number = 0;
    if (kernel->warp_count > 0)
        return error_set(error, "a header line after the first warp: a file holds one kernel's trace");
    if (text_same(key, "grid dim") || text_same(key, "block dim"))
        return read_shape(value, text_starts(key, "grid") ? kernel->launch.grid : kernel->launch.block,
                          error);
    if (text_same(key, "shmem") || text_same(key, "nregs")) {
        bool read = read_count(value, text_same(key, "nregs") ? UINT8_MAX : 1 << 24, &number, error);
        *(text_same(key, "nregs") ? &kernel->launch.registers : &kernel->launch.shared_bytes) =
            (int32_t)number;
        return read;
    }
    if (text_same(key, "kernel name")) {
        free(kernel->name);
        kernel->name = text_copy(value);
    } else if (text_same(key, "binary version")) {
        kernel->architecture = (unsigned)MIN(strtoul(value, NULL, 10), 1000);
    } else if (text_ends(key, "base_addr")) {
        *(text_starts(key, "shmem") ? &kernel->shared_base : &kernel->local_base) = strtoull(value, NULL, 16);
    } else if (text_same(key, "accelsim tracer version")) {
        reader->version = strtoll(value, NULL, 10);
    } else if (text_same(key, "enable lineinfo")) {
        reader->has_line_numbers = *value == '1';
    }
    return true;
}

static bool find_warp(AccelsimReader *reader, const uint64_t block[3], uint64_t warp, size_t *index,
                      Error *error)
{
    TracedKernel *kernel = reader->kernel;
    const uint32_t *grid = kernel->launch.grid, *shape = kernel->launch.block;
    if (!grid[0] || !shape[0])
        return error_set(error, "the header lacks '-grid dim' or '-block dim'");
    if (block[0] >= grid[0] || block[1] >= grid[1] || block[2] >= grid[2])
        return error_set(error, "this block lies outside the grid");
    if (warp >= MAX_BLOCK_WARPS || warp * WARP_LANES >= (uint64_t)shape[0] * shape[1] * shape[2])
        return error_set(error, "the block has no warp %llu", (unsigned long long)warp);
    uint64_t key[] = {block[0] + grid[0] * (block[1] + grid[1] * block[2]), warp};
    *index = interner_add(reader->warps, key, sizeof key) - 1;
    if (*index == kernel->warp_count)
        ARRAY_PUSH(kernel->warps, kernel->warp_count, kernel->warp_capacity,
                   (TracedWarp){.block = key[0], .warp = (uint32_t)warp});
    return true;
}

static bool read_block(const char *text, uint64_t block[3], Error *error)
{
    const char *at = text;
    for (unsigned axis = 0; axis < 3; axis++) {
        char *end;
        block[axis] = strtoull(at, &end, 10);
        if (end == at)
            return error_set(error, "expected a block's position such as 0,0,0, not '%.40s'", text);
        at = end + strspn(end, ", ");
    }
    return true;
}

static bool take_heading(AccelsimReader *reader, const char *key, const char *value, Error *error)
{
    int64_t warp;
    if (*key == '-')
        return take_header(reader, key + 1, value, error);
    if (reader->rows_due > 0)
        return error_set(error, "the warp before this line has %lld rows fewer than its 'insts' says",
                         (long long)reader->rows_due);
    if (text_same(key, "thread block"))
        return read_block(value, reader->block, error);
    if (text_same(key, "insts"))
        return read_count(value, ACCELSIM_MAX_ROWS, &reader->rows_due, error);
    if (!text_same(key, "warp"))
        return true;
    if (!read_count(value, INT32_MAX, &warp, error) ||
        !find_warp(reader, reader->block, (uint64_t)warp, &reader->warp, error))
        return false;
    return reader->kernel->warps[reader->warp].step_count == 0 ||
           error_set(error, "this warp was given before");
}

static void keep_addresses(TracedKernel *kernel, const AccelsimRow *row, TracedStep *step)
{
    unsigned count = row->address_count, regular = 2;
    int64_t stride = count > 1 ? (int64_t)(row->addresses[1] - row->addresses[0]) : 0;
    while (regular < count && row->addresses[regular] - row->addresses[regular - 1] == (uint64_t)stride)
        regular++;
    step->is_listed = regular < count || stride != (int32_t)stride;
    step->stride = (int32_t)stride;
    step->base = step->is_listed ? kernel->address_count : count ? row->addresses[0] : 0;
    for (unsigned i = 0; step->is_listed && i < count; i++)
        ARRAY_PUSH(kernel->addresses, kernel->address_count, kernel->address_capacity, row->addresses[i]);
}

static bool take_row(AccelsimReader *reader, char *text, Error *error)
{
    TracedKernel *kernel = reader->kernel;
    bool is_raw = reader->warp == SIZE_MAX;
    size_t warp = reader->warp;
    AccelsimRow row;
    if (!accelsim_parse_row(text, is_raw || reader->version < FIRST_GROUPED_VERSION, reader->has_line_numbers,
                            &row, error) ||
        (is_raw && !find_warp(reader, row.place, row.place[3], &warp, error)))
        return false;
    if (!is_raw && reader->rows_due-- == 0)
        return error_set(error, "this warp has more rows than its 'insts' says");
    if (++reader->rows > ACCELSIM_MAX_ROWS || kernel->address_count > ACCELSIM_MAX_ADDRESSES ||
        kernel->instruction_count > ACCELSIM_MAX_CODE)
        return error_set(error, "a trace holds at most %d rows, %d irregular addresses and %d different pcs",
                         ACCELSIM_MAX_ROWS, ACCELSIM_MAX_ADDRESSES, ACCELSIM_MAX_CODE);
    TracedStep step = {.instruction =
                           interner_add(reader->pcs, &row.instruction.pc, sizeof row.instruction.pc) - 1,
                       .mask = row.mask};
    if (step.instruction == kernel->instruction_count) {
        row.instruction.mnemonic = text_copy(row.instruction.mnemonic);
        ARRAY_PUSH(kernel->instructions, kernel->instruction_count, kernel->instruction_capacity,
                   row.instruction);
    } else if (!text_same(kernel->instructions[step.instruction].mnemonic, row.instruction.mnemonic)) {
        return error_set(error, "an earlier row has %.40s at this pc",
                         kernel->instructions[step.instruction].mnemonic);
    }
    keep_addresses(kernel, &row, &step);
    TracedWarp *owner = &kernel->warps[warp];
    ARRAY_PUSH(owner->steps, owner->step_count, owner->step_capacity, step);
    return true;
}

static bool take_line(AccelsimReader *reader, char *text, Error *error)
{
    char *equals = strchr(text, '=');
    if (!*text || *text == '#' || (!equals && !reader->kernel->name))
        return true;
    if (!equals)
        return take_row(reader, text, error);
    *equals = '\0';
    return take_heading(reader, text_trim(text), text_trim(equals + 1), error);
}

static bool read_lines(AccelsimReader *reader, Input *input, Notes *warnings, Progress *progress,
                       Error *error)
{
    Line line = {0};
    ReadStep step;
    bool is_cut = false;
    while ((step = input_next_line(input, &line, error)) == READ_ITEM) {
        Error fault;
        is_cut = !take_line(reader, text_trim(line.text), &fault);
        if (is_cut && !line.cut)
            return error_at(error, input_name(input), line.number, "%s", fault.message);
        if (line.number % TICK_LINES == 0 && !progress_tick(progress, "reading", input_fraction(input)))
            return error_cancelled(error);
    }
    if (step == READ_ERROR)
        return false;
    if (is_cut || reader->rows_due > 0)
        notes_add(warnings, "%s: the trace is cut off, so its last warp ends early", input_name(input));
    return reader->kernel->instruction_count > 0 ||
           error_at(error, input_name(input), 1, "the trace holds no instructions");
}

TracedKernel *accelsim_read_trace(Input *input, Notes *warnings, Progress *progress, Error *error)
{
    AccelsimReader reader = {
        .kernel = traced_new(),
        .pcs = interner_new(),
        .warps = interner_new(),
        .version = FIRST_GROUPED_VERSION,
        .warp = SIZE_MAX,
    };
    bool read = read_lines(&reader, input, warnings, progress, error);
    interner_free(reader.pcs);
    interner_free(reader.warps);
    if (!read) {
        traced_release(reader.kernel);
        return NULL;
    }
    traced_finish(reader.kernel);
    return reader.kernel;
}
