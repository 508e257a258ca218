// The source page: samples by instruction, under a title and a header for each kernel.
#include "formats/ncu/reader.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/ncu/ncu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 1024 }; // ncu writes under a hundred

typedef struct {
    int column;
    WarpState state;
} StateColumn;

struct SourcePage {
    char *name;      // from the last title
    char *file;      // of the CUDA source whose lines follow, or NULL
    char *place;     // of the line whose instructions follow, or NULL
    bool has_kernel; // `kernel` is the launch that the rows go to
    size_t kernel;
    size_t unpaired; // no launch before this one lacks its instructions
    size_t instruction_total;
    Interner *files;     // seen for this launch: one that comes again starts the next
    Interner *addresses; // of this launch: inlined code is listed under each line that it belongs to
    bool has_header;
    int address, source, line, sums[SUM_COUNT];
    StateColumn *states;
    size_t state_count, state_capacity;
};

bool source_page_is_header(const Row *row)
{
    return row_find(row, "Source") >= 0 && (row_find(row, "Address") >= 0 || row_find(row, "Line No") >= 0);
}

// A title is a word and the name beside it. A spreadsheet may have put an index before them, or padded the
// row and then moved its columns or filled in one more.
static const char *name_beside(const Row *row, const char *word)
{
    enum { MOST_FILLED = 4 };
    int column = row_find(row, word);
    size_t filled = 0;
    for (size_t i = 0; column >= 0 && i < row->count; i++)
        filled += row->fields[i].length > 0;
    bool is_plain = filled <= (size_t)column + 2 && column <= 1;
    if (column < 0 || !(is_plain || (filled <= MOST_FILLED && row->count >= 2 * filled)))
        return NULL;
    const char *name = row_text(row, column + 1);
    name = *name || is_plain ? name : row_text(row, column - 1);
    return *name ? name : NULL;
}

static const char *title_of(const Row *row, const char *word, const char *synonym)
{
    const char *name = name_beside(row, word);
    return name ? name : name_beside(row, synonym);
}

bool source_page_is_title(const Row *row)
{
    return title_of(row, "Kernel Name", "Function Name") || title_of(row, "File Path", "File Name");
}

SourcePage *source_page_new(void)
{
    SourcePage *page = alloc_new(1, sizeof *page);
    page->files = interner_new();
    page->addresses = interner_new();
    return page;
}

void source_page_free(SourcePage *page)
{
    if (!page)
        return;
    free(page->name);
    free(page->file);
    free(page->place);
    interner_free(page->files);
    interner_free(page->addresses);
    free(page->states);
    free(page);
}

static void replace(char **text, char *by)
{
    free(*text);
    *text = by;
}

static void end_launch(SourcePage *page)
{
    page->has_kernel = false;
    interner_free(page->files);
    interner_free(page->addresses);
    page->files = interner_new();
    page->addresses = interner_new();
}

// With CUDA lines, a launch has a table for each of its files, under "File Path" and "Function Name".
static void take_title(SourcePage *page, const Row *row)
{
    const char *name = title_of(row, "Kernel Name", "Function Name");
    page->has_header = false;
    replace(&page->place, NULL);
    if (!name) {
        replace(&page->file, text_copy(title_of(row, "File Path", "File Name")));
        return;
    }
    const char *file = page->file ? page->file : "";
    uint32_t known = interner_count(page->files);
    bool is_new_file = interner_add_text(page->files, file) == known;
    if (!is_new_file || name_beside(row, "Kernel Name") || !page->name || strcmp(page->name, name) != 0) {
        end_launch(page);
        interner_add_text(page->files, file);
    }
    replace(&page->name, text_copy(name));
}

static int first_column(const Row *header, const char *const *names)
{
    int column = -1;
    for (; *names && column < 0; names++)
        column = row_find(header, *names);
    return column;
}

#define FIRST_COLUMN(header, ...) first_column(header, (const char *const[]){__VA_ARGS__, NULL})

static void take_header(SourcePage *page, const Row *header)
{
    page->has_header = true;
    page->address = row_find(header, "Address");
    page->line = row_find(header, "Line No");
    page->sums[SUM_SAMPLES] =
        FIRST_COLUMN(header, "Warp Stall Sampling (All Samples)", "Warp Stall Sampling (All Cycles)",
                     "Sampling Data (All)", "# Samples");
    page->sums[SUM_IDLE_SAMPLES] =
        FIRST_COLUMN(header, "Warp Stall Sampling (Not-issued Samples)",
                     "Warp Stall Sampling (Not-issued Cycles)", "Sampling Data (Not Issued)");
    page->sums[SUM_EXECUTED] = page->sums[SUM_LOADS] = row_find(header, "Instructions Executed");
    page->sums[SUM_THREADS] = row_find(header, "Thread Instructions Executed");
    page->sums[SUM_EXCESS_SECTORS] = row_find(header, "L2 Theoretical Sectors Global Excessive");
    page->sums[SUM_ALL_SECTORS] = page->sums[SUM_SECTORS] = row_find(header, "L2 Theoretical Sectors Global");
    page->source = -1;
    page->state_count = 0;
    for (int column = 0; column < (int)MIN(header->count, (size_t)MOST_COLUMNS); column++) {
        const char *name = row_text(header, column);
        StateColumn found = {column, STATE_MISC};
        // Of two, the one beside the line's number is CUDA.
        if (text_same(name, "Source") &&
            (page->source < 0 || abs(column - page->line) > abs(page->source - page->line)))
            page->source = column;
        if (!(text_starts(name, "stall_") || text_starts(name, "stall ")) || strchr(name, '(') ||
            row_find(header, name) != column)
            continue;
        if (!state_parse(name, strlen(name), &found.state))
            found.state = STATE_MISC;
        ARRAY_PUSH(page->states, page->state_count, page->state_capacity, found);
    }
}

// Where the file also holds a page of counters, the instructions join the first launch of that name to lack
// any.
static bool start_launch(SourcePage *page, NcuReader *reader, int64_t line)
{
    enum { MOST_SKIPPED = 1000 };
    const Profile *profile = reader->profile;
    char *name = reader_kernel_name(page->name ? page->name : "");
    while (page->unpaired < profile->kernel_count && reader->drafts[page->unpaired].has_source)
        page->unpaired++;
    page->kernel = profile->kernel_count;
    for (size_t i = MIN(profile->kernel_count, page->unpaired + MOST_SKIPPED); i-- > page->unpaired;)
        if (!reader->drafts[i].has_source && strcmp(profile->kernels[i].name, name) == 0)
            page->kernel = i;
    page->has_kernel = page->kernel < profile->kernel_count || reader_add_kernel(reader, name, line);
    free(name);
    if (!page->has_kernel)
        return false;
    Draft *draft = &reader->drafts[page->kernel];
    draft->has_source = true;
    draft->sums.strange_states[STATES_SAMPLED] = 0;
    for (WarpState state = 0; state < STATE_COUNT; state++)
        draft->sums.states[STATES_SAMPLED][state] = NAN;
    return true;
}

static void accumulate(double *sum, double value)
{
    if (!isnan(value))
        *sum = isnan(*sum) ? value : *sum + value;
}

static bool read_count(NcuReader *reader, const Row *row, int column, double *value)
{
    return reader_number(reader, row_text(row, column), row_text(table_header(reader->table), column),
                         row->line, value);
}

static bool read_counts(const SourcePage *page, NcuReader *reader, const Row *row,
                        ProfileInstruction *instruction)
{
    Draft *draft = &reader->drafts[page->kernel];
    double sums[SUM_COUNT];
    for (int sum = 0; sum < SUM_COUNT; sum++)
        if (!read_count(reader, row, page->sums[sum], &sums[sum]))
            return false;
    double stalls = NAN;
    for (WarpState state = 0; state < STATE_COUNT; state++)
        instruction->states[state] = NAN;
    for (size_t i = 0; i < page->state_count; i++) {
        double samples = NAN;
        if (!read_count(reader, row, page->states[i].column, &samples))
            return false;
        accumulate(&instruction->states[page->states[i].state], samples);
        accumulate(&draft->sums.states[STATES_SAMPLED][page->states[i].state], samples);
        accumulate(&stalls, samples);
    }
    if (isnan(sums[SUM_SAMPLES]))
        sums[SUM_SAMPLES] = stalls;
    const char *text = row_text(row, page->source);
    if (!(sums[SUM_SECTORS] > 0) || !(text_find(text, "LDG") || text_find(text, "LD.")))
        sums[SUM_SECTORS] = sums[SUM_LOADS] = NAN;
    for (int sum = 0; sum < SUM_COUNT; sum++)
        accumulate(&draft->sums.source_sums[sum], sums[sum]);
    instruction->samples = sums[SUM_SAMPLES];
    instruction->executed = sums[SUM_EXECUTED];
    return true;
}

// "@P0   BRA `(.L_x_1) 0x7f10" becomes "@P0 BRA 0x7f10".
static char *squeezed(const char *text)
{
    char *copy = text_copy(text);
    size_t length = 0;
    for (; *text; text++) {
        const char *label_end = *text == '`' ? strstr(text, ") 0x") : NULL;
        if (label_end)
            text = label_end;
        else if (*text != ' ' || (length && copy[length - 1] != ' '))
            copy[length++] = *text;
    }
    copy[length] = '\0';
    return copy;
}

static bool take_instruction(SourcePage *page, NcuReader *reader, const Row *row)
{
    ProfileInstruction instruction = {.producer = -1};
    const char *address = row_text(row, page->address);
    char *end = NULL;
    instruction.address = strtoull(address, &end, 16);
    if (*end || *address == '-')
        return error_at(reader->error, reader->file, row->line,
                        "Address: '%.40s' is not a hexadecimal address", address);
    uint32_t known = interner_count(page->addresses);
    if (page->line >= 0 && interner_add_text(page->addresses, address) != known)
        return true;
    if (page->instruction_total++ == NCU_MAX_INSTRUCTIONS)
        return error_at(reader->error, reader->file, row->line, "more instructions than the limit of %d",
                        NCU_MAX_INSTRUCTIONS);
    if ((!page->has_kernel && !start_launch(page, reader, row->line)) ||
        !read_counts(page, reader, row, &instruction))
        return false;
    ProfileKernel *kernel = &reader->profile->kernels[page->kernel];
    instruction.text = squeezed(row_text(row, page->source));
    instruction.place = page->place ? text_copy(page->place) : NULL;
    ARRAY_PUSH(kernel->instructions, kernel->instruction_count,
               reader->drafts[page->kernel].instruction_capacity, instruction);
    return true;
}

bool source_page_take(SourcePage *page, NcuReader *reader, const Row *row)
{
    if (source_page_is_title(row)) {
        take_title(page, row);
        return true;
    }
    if (source_page_is_header(row)) {
        reader->has_source_header = true;
        table_set_header(reader->table, row);
        take_header(page, table_header(reader->table));
        table_allow_stray_quotes(reader->table, page->line >= 0); // ncu prints lines of CUDA as they are
        return page->address >= 0 || reader->profile->kernel_count > 0 ||
               ncu_refuse_source_page(reader->file, table_header(reader->table)->line, reader->error);
    }
    if (row->cut && (!page->has_header || row->count < table_header(reader->table)->count)) {
        reader_warn_cut(reader, row);
        return true;
    }
    bool has_line = *row_text(row, page->line);
    if (!page->has_header || (row->count < 2 && !has_line))
        return true;
    // A line of CUDA totals the instructions below it, so only its place is taken.
    const char *address = row_text(row, page->address);
    if (has_line && page->file)
        replace(&page->place,
                text_format("%.100s:%.20s", path_base_name(page->file), row_text(row, page->line)));
    if ((has_line && !text_starts(address, "0x")) || !*address || strcmp(address, "-") == 0 ||
        strcmp(address, "...") == 0)
        return true;
    return take_instruction(page, reader, row);
}
