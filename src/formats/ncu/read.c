// Reads a file of Nsight Compute's CSV pages, handing each row to the page that it belongs to.
#include "formats/ncu/ncu.h"

#include "base/alloc.h"
#include "base/text.h"
#include "formats/ncu/reader.h"
#include "program/demangle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_page_header(const Row *row)
{
    return counter_page_is_header(row) || source_page_is_header(row);
}

static bool starts_page(const Row *row)
{
    return is_page_header(row) || source_page_is_title(row);
}

bool ncu_detect(const char *head, size_t length)
{
    return table_detect(head, length, is_page_header);
}

char *reader_kernel_name(const char *text)
{
    char *name = demangle(*text ? text : "(unnamed)");
    text_straighten(name);
    return name;
}

bool reader_add_kernel(NcuReader *reader, const char *name, int64_t line)
{
    Profile *profile = reader->profile;
    if (profile->kernel_count == NCU_MAX_LAUNCHES)
        return error_at(reader->error, reader->file, line,
                        "more launches than the limit of %d; profile fewer with ncu's --launch-count",
                        NCU_MAX_LAUNCHES);
    ProfileKernel kernel = {.name = reader_kernel_name(name), .states_origin = STATES_UNKNOWN};
    for (int counter = 0; counter < NCU_VALUE_COUNT; counter++)
        kernel.metrics[counter] = NAN;
    for (WarpState state = 0; state < STATE_COUNT; state++)
        kernel.states[state] = NAN;
    Draft draft = {0};
    for (StatesOrigin origin = 0; origin < STATES_UNKNOWN; origin++)
        memcpy(draft.sums.states[origin], kernel.states, sizeof kernel.states);
    for (int sum = 0; sum < SUM_COUNT; sum++)
        draft.sums.source_sums[sum] = NAN;
    size_t count = profile->kernel_count;
    ARRAY_PUSH(reader->drafts, count, reader->draft_capacity, draft);
    ARRAY_PUSH(profile->kernels, profile->kernel_count, reader->kernel_capacity, kernel);
    return true;
}

void reader_warn_cut(NcuReader *reader, const Row *row)
{
    reader->cut_line = row->line;
    notes_add(reader->warnings, "%s:%lld: the file is cut off in this row, which is left out", reader->file,
              (long long)row->line);
}

static bool is_absent(const char *text)
{
    return !*text || strcmp(text, "-") == 0 || text_find(text, "n/a") || text_same(text, "nan") ||
           text_same(text, "-nan") || text_same(text, "inf") || text_same(text, "no data");
}

// A spreadsheet may give a decimal comma to the CC column alone, so the metrics outvote the table.
static NumberStyle style_for(NcuReader *reader, const char *digits)
{
    if (reader->style == NUMBER_UNSURE)
        reader->style = number_style_of(digits);
    return reader->style == NUMBER_UNSURE ? table_number_style(reader->table) : reader->style;
}

// A metric with instances is "total (a; b; c)", or in old versions "a; b; c", which add up.
bool reader_number(NcuReader *reader, const char *text, const char *name, int64_t line, double *value)
{
    *value = NAN;
    if (is_absent(text))
        return true;
    double sum = 0;
    do {
        char digits[64];
        size_t length = strcspn(text, ";(%");
        double part = 0;
        Error cause;
        text_assign(digits, MIN(sizeof digits, length + 1), text);
        const char *number = text_trim(digits);
        if (!number_real(number, style_for(reader, number), &part, &cause))
            return error_at(reader->error, reader->file, line, "%.100s: %s", name, cause.message);
        if (part < 0 || part > 1e18 || length >= sizeof digits)
            return error_at(reader->error, reader->file, line, "%.100s: '%.40s' is out of range", name, text);
        sum += part;
        text += length;
    } while (*text++ == ';');
    *value = sum;
    return true;
}

static bool note_aside(void *context, const char *text, int64_t line, Error *error)
{
    (void)error;
    NcuReader *reader = context;
    reader->is_forbidden |= strstr(text, "ERR_NVGPUCTRPERM") != NULL;
    if (text_same(text, NCU_BY_NVPROF))
        reader->profile->profiler = "nvprof";
    if (text_starts(text, "==ERROR=="))
        notes_add(reader->warnings, "%s:%lld: ncu said %.300s", reader->file, (long long)line, text);
    return true;
}

typedef struct {
    CounterPage *counters; // NULL while the rows are a source page's
    SourcePage *source;
} OpenPages;

static bool take_row(OpenPages *pages, NcuReader *reader, const Row *row)
{
    if (counter_page_is_header(row)) {
        table_set_header(reader->table, row);
        table_allow_stray_quotes(reader->table, false);
        counter_page_free(pages->counters);
        pages->counters = counter_page_new(table_header(reader->table));
        return true;
    }
    if (pages->counters && (source_page_is_title(row) || source_page_is_header(row))) {
        counter_page_free(pages->counters);
        pages->counters = NULL;
    }
    return pages->counters ? counter_page_take(pages->counters, reader, row)
                           : source_page_take(pages->source, reader, row);
}

static bool read_pages(NcuReader *reader, Input *input, Progress *progress)
{
    OpenPages pages = {.source = source_page_new()};
    bool is_good = take_row(&pages, reader, table_header(reader->table));
    ReadStep step = READ_ITEM;
    size_t fields_since_tick = 0;
    for (Row row; is_good && (step = table_next(reader->table, &row, reader->error)) == READ_ITEM;) {
        is_good = take_row(&pages, reader, &row);
        fields_since_tick += row.count;
        if (is_good && fields_since_tick > 10000) {
            fields_since_tick = 0;
            is_good =
                progress_tick(progress, "reading", input_fraction(input)) || error_cancelled(reader->error);
        }
    }
    counter_page_free(pages.counters);
    source_page_free(pages.source);
    return is_good && step == READ_END;
}

static bool says_anything(const ProfileKernel *kernel)
{
    bool is_known = kernel->states_origin != STATES_UNKNOWN || !isnan(kernel->metrics[NCU_REGS]);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        is_known |= !isnan(kernel->metrics[metric]);
    return is_known;
}

static bool finish(NcuReader *reader, Progress *progress)
{
    Profile *profile = reader->profile;
    notes_add(&profile->assumptions,
              "These are %s's averages and samples over a whole launch. "
              "They do not say what any warp did in any cycle.",
              profile->profiler);
    bool is_usable = false;
    bool has_source = false;
    for (size_t i = 0; i < profile->kernel_count; i++) {
        profile_derive(&profile->kernels[i], &reader->drafts[i].sums, &profile->assumptions);
        if (!profile_find_producers(&profile->kernels[i], progress))
            return error_cancelled(reader->error);
        is_usable |= says_anything(&profile->kernels[i]);
        has_source |= reader->drafts[i].has_source;
    }
    if (has_source)
        notes_add(&profile->assumptions,
                  "A sample lands on the instruction that waits. Its producer is inferred "
                  "from the registers in the listing.");
    if (is_usable)
        return true;
    if (reader->is_forbidden)
        return ncu_refuse_forbidden(reader->file, 0, reader->error);
    if (reader->cut_line)
        return error_at(reader->error, reader->file, reader->cut_line,
                        "the file is cut off in this row, and the rows above it hold no metrics. Export it "
                        "again with:\n  " NCU_RAW_COMMAND);
    if (reader->has_source_header)
        return ncu_refuse_source_page(reader->file, 0, reader->error);
    return error_at(reader->error, reader->file, 0, "%s. Make a usable export with:\n  " NCU_RAW_COMMAND,
                    profile->kernel_count
                        ? "this export has none of the metrics on warps, schedulers or occupancy"
                        : "this export has a header but no rows, so no kernel was profiled");
}

Profile *ncu_read(Input *input, Notes *warnings, Progress *progress, Error *error)
{
    NcuReader reader = {.profile = alloc_new(1, sizeof(Profile)),
                        .file = input_name(input),
                        .warnings = warnings,
                        .style = NUMBER_UNSURE,
                        .error = error};
    reader.profile->profiler = "Nsight Compute";
    reader.table = table_open(input, starts_page, note_aside, &reader, error);
    bool is_good = reader.table && read_pages(&reader, input, progress) && finish(&reader, progress);
    table_close(reader.table);
    free(reader.drafts);
    if (is_good)
        return reader.profile;
    profile_free(reader.profile);
    return NULL;
}
