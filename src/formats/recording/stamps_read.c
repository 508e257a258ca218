#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/csv/table.h"
#include "formats/recording/capture_files.h"

#include <inttypes.h>
#include <string.h>

enum { ROWS_A_TICK = 4096 };

static const uint64_t MOST_CYCLES = UINT64_C(1) << 40;

typedef struct {
    Input *input;
    Stamps *stamps;
    Table *table;
    int columns[STAMP_COLUMNS];
} StampsReader;

static bool is_header(const Row *row)
{
    for (int column = 0; column <= STAMP_PC; column++)
        if (row_find(row, stamp_column_names[column]) < 0)
            return false;
    return true;
}

static bool read_comment(void *context, const char *text, int64_t line, Error *error)
{
    const StampsReader *reader = context;
    Stamps *stamps = reader->stamps;
    text += strspn(text, "# ");
    bool is_site = text_starts(text, "site:"), is_sm = text_starts(text, "sm:");
    if (!is_site && !is_sm && !text_starts(text, "slowdown_ppm:"))
        return true;
    const char *value = strchr(text, ':') + 1;
    int64_t number;
    if (!number_integer(value + strspn(value, " "), NUMBER_POINT, &number, error))
        return error_locate(error, input_name(reader->input), line);
    if ((is_site || is_sm) && (number < 0 || number > UINT32_MAX || stamps->site_count > STAMP_MAX_SITES))
        return error_at(error, input_name(reader->input), line,
                        "%" PRId64 " is out of range, or there are over %d sites", number, STAMP_MAX_SITES);
    if (is_site)
        ARRAY_PUSH(stamps->sites, stamps->site_count, stamps->site_capacity, (uint32_t)number);
    else if (is_sm)
        stamps->sm = (uint32_t)number;
    else
        stamps->slowdown = (double)number / 1e6;
    return true;
}

// A row without a pc starts a warp.
static bool add_row(Stamps *stamps, const uint64_t *values, bool has_pc, Error *error)
{
    StampedWarp *warp = stamps->warp_count ? &stamps->warps[stamps->warp_count - 1] : NULL;
    if (stamps->count + stamps->warp_count == STAMPS_FILE_MAX_ROWS)
        return error_set(error, "there are more rows than the limit of %d", STAMPS_FILE_MAX_ROWS);
    if (!has_pc && warp && warp->count == 0)
        return error_set(error, "the warp before this one has no stamp, not even at its exit");
    if (!has_pc) {
        ARRAY_PUSH(stamps->warps, stamps->warp_count, stamps->warp_capacity,
                   (StampedWarp){values[STAMP_BLOCK], (uint32_t)values[STAMP_WARP],
                                 (uint32_t)values[STAMP_SLOT], values[STAMP_CYCLE], stamps->count, 0,
                                 (uint32_t)values[STAMP_DROPPED]});
        return true;
    }
    if (!warp || warp->block != values[STAMP_BLOCK] || warp->warp != values[STAMP_WARP] ||
        values[STAMP_CYCLE] < (warp->count ? stamps->items[stamps->count - 1].cycle : warp->start))
        return error_set(
            error, "a warp's rows must stand together, from its start and in the order of their cycles");
    warp->count++;
    ARRAY_PUSH(stamps->items, stamps->count, stamps->capacity,
               (Stamp){values[STAMP_CYCLE], (uint32_t)values[STAMP_PC], (uint32_t)values[STAMP_MASK]});
    return true;
}

static bool read_row(const StampsReader *reader, const Row *row, Error *error)
{
    uint64_t values[STAMP_COLUMNS] = {0};
    for (int column = 0; column < STAMP_COLUMNS; column++) {
        if (column >= STAMP_PC && !*row_text(row, reader->columns[column]))
            continue;
        if (!table_unsigned(reader->table, row, reader->columns[column], &values[column], error))
            return false;
        if (values[column] > (column == STAMP_BLOCK || column == STAMP_CYCLE ? MOST_CYCLES : UINT32_MAX))
            return error_at(error, input_name(reader->input), row->line, "%s: %" PRIu64 " is out of range",
                            stamp_column_names[column], values[column]);
    }
    return add_row(reader->stamps, values, *row_text(row, reader->columns[STAMP_PC]), error) ||
           error_locate(error, input_name(reader->input), row->line);
}

bool stamps_read(Input *input, Stamps *stamps, Progress *progress, Error *error)
{
    StampsReader reader = {.input = input, .stamps = stamps};
    if (!(reader.table = table_open(input, is_header, read_comment, &reader, error)))
        return false;
    for (int column = 0; column < STAMP_COLUMNS; column++)
        reader.columns[column] = row_find(table_header(reader.table), stamp_column_names[column]);
    Row row;
    ReadStep step = READ_ITEM;
    for (bool is_good = true; is_good && (step = table_next(reader.table, &row, error)) == READ_ITEM;)
        is_good = read_row(&reader, &row, error) &&
                  (row.line % ROWS_A_TICK || progress_tick(progress, "reading", input_fraction(input)) ||
                   error_cancelled(error));
    table_close(reader.table);
    return step == READ_END && ((stamps->warp_count && stamps->warps[stamps->warp_count - 1].count) ||
                                error_at(error, input_name(input), 0, "it ends before a warp's first stamp"));
}
