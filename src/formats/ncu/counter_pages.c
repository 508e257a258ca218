// The details page (a row for each metric) and the raw page (a row for each launch, below a row of units).
#include "formats/ncu/reader.h"

#include "base/alloc.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct CounterPage {
    int id, process, kernel, block, grid, capability;
    int section, metric, unit, value, rule; // of the details page; `metric` is -1 on the raw page
    Interner *launches;                     // what tells one launch's rows from another's, in order
    size_t first_kernel;                    // of this page, in the profile
    bool is_summary;                        // of --print-summary
    bool is_in_inset;                       // among the rows of a small table within the details page
    bool has_launch;                        // on the raw page, so that the units are past
    MetricSlot *slots;                      // of the raw page's columns, once the units are known
};

bool counter_page_is_header(const Row *row)
{
    if (row_find(row, "Kernel Name") < 0)
        return false;
    if (row_find(row, "Metric Name") >= 0 || (row_find(row, "ID") >= 0 && row_find(row, "Process ID") >= 0))
        return true;
    for (size_t i = 0; i < row->count; i++) {
        MetricSlot slot;
        if (strstr(row->fields[i].text, "__") && metric_find(row->fields[i].text, NULL, &slot, NULL) &&
            slot.kind)
            return true;
    }
    return false;
}

CounterPage *counter_page_new(const Row *header)
{
    CounterPage *page = alloc_new(1, sizeof *page);
    *page = (CounterPage){
        .id = row_find(header, "ID"),
        .process = row_find(header, "Process ID"),
        .kernel = row_find(header, "Kernel Name"),
        .block = row_find(header, "Block Size"),
        .grid = row_find(header, "Grid Size"),
        .capability = row_find(header, "CC"),
        .section = row_find(header, "Section Name"),
        .metric = row_find(header, "Metric Name"),
        .unit = row_find(header, "Metric Unit"),
        .value = row_find(header, "Metric Value"),
        .rule = row_find(header, "Rule Description"),
        .launches = interner_new(),
    };
    page->is_summary = page->value < 0;
    if (page->is_summary)
        page->value = row_find(header, "Average");
    return page;
}

void counter_page_free(CounterPage *page)
{
    if (!page)
        return;
    interner_free(page->launches);
    free(page->slots);
    free(page);
}

static bool add_launch(const CounterPage *page, NcuReader *reader, const Row *row)
{
    if (!reader_add_kernel(reader, row_text(row, page->kernel), row->line))
        return false;
    ProfileKernel *kernel = &reader->profile->kernels[reader->profile->kernel_count - 1];
    dim3_parse(row_text(row, page->grid), &kernel->grid);
    dim3_parse(row_text(row, page->block), &kernel->block);
    double capability = 0;
    if (number_real(row_text(row, page->capability), NUMBER_UNSURE, &capability, NULL) && capability > 0 &&
        capability < 100)
        kernel->capability = (int)lround(capability * 10);
    return true;
}

static bool find_launch(CounterPage *page, NcuReader *reader, const Row *row, size_t *kernel)
{
    const int columns[] = {page->id, page->process, page->kernel, page->block, page->grid};
    Buffer key = {0};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        buffer_add(&key, row_text(row, columns[i]));
        buffer_add_char(&key, '\n');
    }
    uint32_t known = interner_count(page->launches);
    uint32_t number = interner_add(page->launches, key.data, key.length);
    buffer_free(&key);
    if (known == 1)
        page->first_kernel = reader->profile->kernel_count;
    *kernel = page->first_kernel + number - 1;
    return number < known || add_launch(page, reader, row);
}

static bool refuse_short_row(NcuReader *reader, const Row *row)
{
    if (!row->cut)
        return error_at(reader->error, reader->file, row->line, "this row has %zu fields, and its header %zu",
                        row->count, table_header(reader->table)->count);
    reader_warn_cut(reader, row);
    return true;
}

static bool is_launch_id(const char *text)
{
    return text_is_digit(text[0]);
}

static bool take_details(CounterPage *page, NcuReader *reader, const Row *row)
{
    if (page->value < 0)
        return error_at(
            reader->error, reader->file, table_header(reader->table)->line,
            "the column 'Metric Value' is missing. Export the profile again with:\n  " NCU_RAW_COMMAND);
    // Nsight Compute 2024.3 and 2026.1 do this when --print-summary meets --print-details.
    if (page->is_summary && page->process >= 0 && *row_text(row, page->metric) &&
        !text_is_digit(*row_text(row, page->process)))
        return error_at(reader->error, reader->file, row->line,
                        "ncu has shifted the fields of this summary. Export the profile again with:\n "
                        " " NCU_RAW_COMMAND);
    const char *name = row_text(row, page->metric);
    const char *rule = row_text(row, page->rule);
    if (!*name && !*rule) {
        // ncu sets notes and tables on the machine (NVLink, NUMA) between the rows.
        page->is_in_inset |= !is_launch_id(row_text(row, page->id));
        return page->is_in_inset || row->count > (size_t)page->value || refuse_short_row(reader, row);
    }
    page->is_in_inset = false;
    if (row->count <= (size_t)page->value)
        return refuse_short_row(reader, row);
    size_t kernel = 0;
    MetricSlot slot;
    if (!find_launch(page, reader, row, &kernel))
        return false;
    rule_store(reader, kernel, rule);
    if (!metric_find(name, page->unit < 0 ? NULL : row_text(row, page->unit), &slot, reader->error))
        return error_locate(reader->error, reader->file, row->line);
    // The source counters repeat the titles of the states, for samples.
    if (slot.kind == SLOT_STATE && !strstr(name, "__") && text_starts(row_text(row, page->section), "Source"))
        return true;
    return metric_store(reader, kernel, slot, name, row_text(row, page->value), row->line);
}

static bool read_units(CounterPage *page, NcuReader *reader, const Row *units)
{
    const Row *header = table_header(reader->table);
    free(page->slots);
    page->slots = alloc_new(header->count, sizeof *page->slots);
    if (!units)
        notes_add(reader->warnings, "%s:%lld: the row of units is missing, so times and sizes are unknown",
                  reader->file, (long long)header->line + 1);
    for (int column = 0; column < (int)header->count; column++) {
        const char *name = row_text(header, column);
        if (strstr(name, "__") &&
            !metric_find(name, units ? row_text(units, column) : NULL, &page->slots[column], reader->error))
            return error_locate(reader->error, reader->file, header->line + 1);
    }
    return true;
}

static bool take_raw(CounterPage *page, NcuReader *reader, const Row *row)
{
    const Row *header = table_header(reader->table);
    bool is_launch = *row_text(row, page->kernel) || is_launch_id(row_text(row, page->id));
    bool may_be_units = !is_launch && !page->has_launch && row->count > (size_t)page->kernel + 1;
    page->has_launch |= is_launch;
    if ((may_be_units || (is_launch && !page->slots)) && !read_units(page, reader, is_launch ? NULL : row))
        return false;
    // What else stands here is the program's own output.
    if (!is_launch || (page->id >= 0 && !is_launch_id(row_text(row, page->id)) && row->count < header->count))
        return true;
    if (row->count < header->count && (row->cut || !*row_text(row, page->kernel)))
        return refuse_short_row(reader, row);
    if (!add_launch(page, reader, row))
        return false;
    for (int column = 0; column < (int)header->count; column++)
        if (!metric_store(reader, reader->profile->kernel_count - 1, page->slots[column],
                          row_text(header, column), row_text(row, column), row->line))
            return false;
    return true;
}

bool counter_page_take(CounterPage *page, NcuReader *reader, const Row *row)
{
    return page->metric >= 0 ? take_details(page, reader, row) : take_raw(page, reader, row);
}
