#include "base/alloc.h"
#include "base/text.h"
#include "formats/csv/row.h"
#include "formats/csv/table.h"
#include "formats/recording/capture_files.h"

#include <inttypes.h>
#include <string.h>

static const char DIGITS[] = "0123456789abcdef";
static const char *const column_names[] = {"variable", "address", "bytes"};
// So that no spreadsheet takes them for a number.
static const char BYTES_PREFIX[] = "x";

bool hex_read(const char *text, Buffer *bytes)
{
    for (; *text; text += 2) {
        const char *high = strchr(DIGITS, text_lower(text[0])),
                   *low = text[1] ? strchr(DIGITS, text_lower(text[1])) : NULL;
        if (!high || !low)
            return false;
        buffer_add_char(bytes, (char)((high - DIGITS) << 4 | (low - DIGITS)));
    }
    return true;
}

static void write_page(const Extent *extent, size_t offset, Buffer *out)
{
    char address[24], hex[sizeof BYTES_PREFIX + (size_t)2 * SNAPSHOT_PAGE_BYTES] = {*BYTES_PREFIX};
    for (size_t i = 0; i < MIN(extent->bytes.length - offset, (size_t)SNAPSHOT_PAGE_BYTES); i++) {
        unsigned byte = (unsigned char)extent->bytes.data[offset + i];
        hex[1 + 2 * i] = DIGITS[byte >> 4];
        hex[2 + 2 * i] = DIGITS[byte & 15];
    }
    CsvRow row = {.out = out};
    csv_row_text(&row, extent->variable ? extent->variable : "");
    csv_row_text(&row, text_print(address, sizeof address, "0x%" PRIx64, extent->address + offset));
    csv_row_text(&row, hex);
    csv_row_end(&row);
}

void memory_write(const Snapshot *snapshot, Buffer *out)
{
    csv_row_of(out, column_names, COUNT_OF(column_names));
    buffer_add_char(out, '\n');
    size_t kept = 0;
    for (size_t i = snapshot->count; i-- > 0;) {
        const Extent *extent = &snapshot->extents[i];
        for (size_t offset = 0; offset < extent->bytes.length; offset += SNAPSHOT_PAGE_BYTES) {
            if (extent->is_read && !extent->is_read[offset / SNAPSHOT_PAGE_BYTES])
                continue;
            if ((kept += SNAPSHOT_PAGE_BYTES) > SNAPSHOT_KEPT_BYTES)
                return;
            write_page(extent, offset, out);
        }
    }
}

static bool is_header(const Row *row)
{
    return row_find(row, column_names[1]) >= 0 && row_find(row, column_names[2]) >= 0;
}

static bool read_row(Input *input, const Table *table, const Row *row, Snapshot *snapshot, size_t *total,
                     Error *error)
{
    const Row *header = table_header(table);
    const char *variable = row_guarded_text(row, row_find(header, column_names[0])),
               *hex = row_text(row, row_find(header, column_names[2]));
    uint64_t address;
    if (!table_unsigned(table, row, row_find(header, column_names[1]), &address, error))
        return false;
    Buffer bytes = {0};
    bool is_good = (text_starts(hex, BYTES_PREFIX) && hex_read(hex + 1, &bytes) && bytes.length &&
                    address < UINT64_MAX - bytes.length) ||
                   error_at(error, input_name(input), row->line,
                            "bytes: '%.40s' is not %s and pairs of hex digits", hex, BYTES_PREFIX);
    if (is_good && (*total += bytes.length) > MEMORY_FILE_MAX_BYTES)
        is_good = error_at(error, input_name(input), row->line, "it holds more than the limit of %d MiB",
                           MEMORY_FILE_MAX_BYTES >> 20);
    if (is_good)
        snapshot_add(snapshot, *variable ? variable : NULL, address, bytes.data, bytes.length);
    buffer_free(&bytes);
    return is_good;
}

bool memory_read(Input *input, Snapshot *snapshot, Progress *progress, Error *error)
{
    Table *table = table_open(input, is_header, NULL, NULL, error);
    if (!table)
        return false;
    Row row;
    ReadStep step = READ_ITEM;
    size_t total = 0;
    for (bool is_good = true; is_good && (step = table_next(table, &row, error)) == READ_ITEM;)
        is_good = read_row(input, table, &row, snapshot, &total, error) &&
                  (progress_tick(progress, "reading", input_fraction(input)) || error_cancelled(error));
    table_close(table);
    return step == READ_END && (snapshot_finish(snapshot) ||
                                error_at(error, input_name(input), 0, "two rows give the same address"));
}
