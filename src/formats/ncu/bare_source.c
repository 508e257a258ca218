// A source page without samples, as the listing that it still is. cuda-gdb's form suits its absolute
// addresses.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/converted.h"
#include "formats/ncu/ncu.h"
#include "formats/ncu/reader.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    Converter converter;
    Table *table;
    int address, source;
    uint64_t first_address; // of this kernel, + 1; 0 before it is seen
    int64_t lines;          // given so far
} BareSource;

static bool is_sass_header(const Row *row)
{
    return row_find(row, "Address") >= 0 && row_find(row, "Source") >= 0 && row_find(row, "Line No") < 0;
}

static bool has_figures(const Row *row)
{
    bool has = counter_page_is_header(row);
    for (size_t i = 0; !has && source_page_is_header(row) && i < row->count; i++)
        has = text_find(row->fields[i].text, "Sampl") || text_starts(row->fields[i].text, "stall");
    return has;
}

bool ncu_bare_source_detect(const char *head, size_t length)
{
    return text_find(head, "Address") && table_detect(head, length, is_sass_header) &&
           !table_detect(head, length, has_figures);
}

static bool starts_page(const Row *row)
{
    return is_sass_header(row) || source_page_is_title(row);
}

static void take_row(BareSource *page, const Row *row, Buffer *out)
{
    uint64_t address;
    for (; page->lines + 1 < row->line; page->lines++)
        buffer_add_char(out, '\n');
    if (is_sass_header(row)) {
        page->address = row_find(row, "Address");
        page->source = row_find(row, "Source");
    } else if (row_find(row, "Kernel Name") >= 0) {
        buffer_printf(
            out, "Dump of assembler code for function %s:", row_text(row, row_find(row, "Kernel Name") + 1));
        page->first_address = 0;
    } else if (number_unsigned(row_text(row, page->address), NUMBER_POINT, &address, NULL)) {
        page->first_address = page->first_address ? page->first_address : address + 1;
        buffer_printf(out, "0x%" PRIx64 " <+%" PRIu64 ">: %s", address, address + 1 - page->first_address,
                      row_text(row, page->source));
    }
    buffer_add_char(out, '\n');
    page->lines++;
}

static ReadStep convert(Converter *converter, Input *from, Buffer *out, Error *error)
{
    BareSource *page = (BareSource *)converter;
    Row row;
    if (!page->table) {
        if (!(page->table = table_open(from, starts_page, NULL, NULL, error)))
            return READ_ERROR;
        take_row(page, table_header(page->table), out);
    }
    ReadStep step = table_next(page->table, &row, error);
    if (step == READ_ITEM)
        take_row(page, &row, out);
    return step;
}

static void free_page(Converter *converter)
{
    table_close(((BareSource *)converter)->table);
    free(converter);
}

Input *ncu_bare_source_convert(Input *input)
{
    BareSource page = {.converter = {convert, free_page}, .address = -1, .source = -1};
    return converted_input(input, alloc_copy(&page, sizeof page));
}
