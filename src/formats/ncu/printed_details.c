// ncu's default output, and its raw page without --csv, as the CSV of the details page. People indent, paste
// and trim this text, so a metric's line is read from its end and not by its columns.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/converted.h"
#include "formats/csv/row.h"
#include "formats/ncu/ncu.h"

#include <stdlib.h>
#include <string.h>

enum { ADVICE_LIMIT = 16 << 10 };

typedef enum { CELL_ID, CELL_KERNEL, CELL_GRID, CELL_BLOCK, CELL_CC, CELL_SECTION, LAUNCH_CELLS } LaunchCell;

typedef struct {
    Converter converter;
    char *cells[LAUNCH_CELLS]; // NULL where not known
    char *first_section;       // of this launch
    size_t launches;
    bool has_header, is_summary, is_in_table;
    Buffer advice; // the paragraph so far
} DetailsPrinted;

static void set_cell(DetailsPrinted *page, LaunchCell cell, const char *text, size_t length)
{
    free(page->cells[cell]);
    page->cells[cell] = text_copy_n(text, length);
}

static void start_launch(DetailsPrinted *page)
{
    for (LaunchCell cell = 0; cell < LAUNCH_CELLS; cell++)
        set_cell(page, cell, "", 0);
    free(page->cells[CELL_ID]);
    page->cells[CELL_ID] = text_format("%zu", page->launches++);
    free(page->first_section);
    page->first_section = NULL;
}

static void add_header(DetailsPrinted *page, Buffer *out)
{
    if (!page->has_header)
        buffer_add(out, "ID,Kernel Name,Grid Size,Block Size,CC,Section Name,Metric Name,Metric Unit,Metric "
                        "Value,Rule Description");
    page->has_header = true;
}

static void add_row(DetailsPrinted *page, const char *name, const char *unit, const char *value,
                    const char *advice, Buffer *out)
{
    if (page->launches == 0)
        start_launch(page);
    char **cells = page->cells;
    const char *fields[] = {cells[CELL_ID],
                            cells[CELL_KERNEL],
                            cells[CELL_GRID],
                            cells[CELL_BLOCK],
                            cells[CELL_CC],
                            cells[CELL_SECTION],
                            name,
                            unit,
                            value,
                            advice};
    csv_row_of(out, fields, COUNT_OF(fields));
}

// "NAME (64, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 9.0". Before 2022 a date stands in place of
// the shapes, and a summary has "Invocations" in place of the stream.
static bool take_title(DetailsPrinted *page, const char *line)
{
    static const char *const followers[] = {", Context ", ", Block Size ", ", Device "};
    if (!(strstr(line, ", Context ") && strstr(line, ", Stream ")) &&
        !(strstr(line, ", ") && text_find(line, " invocations")))
        return false;
    const char *end = line + strlen(line), *shapes = strstr(line, ")x("), *capability = strstr(line, ", CC ");
    for (size_t i = 0; i < COUNT_OF(followers); i++)
        end = strstr(line, followers[i]) ? MIN(end, strstr(line, followers[i])) : end;
    start_launch(page);
    if (shapes && shapes < end) {
        set_cell(page, CELL_BLOCK, shapes + 2, (size_t)(end - shapes - 2));
        for (end = shapes; end > line && *end != '(';)
            end--;
        set_cell(page, CELL_GRID, end, (size_t)(shapes + 1 - end));
    } else if (end - line > 22 && text_starts(end - 22, ", 20")) {
        end -= strlen(", 2021-Mar-10 12:00:00");
    }
    set_cell(page, CELL_KERNEL, line, (size_t)(end - line));
    if (capability)
        set_cell(page, CELL_CC, capability + strlen(", CC "), strcspn(capability + strlen(", CC "), ","));
    return true;
}

// Where the titles were not pasted, a launch starts when its first section comes again.
static void take_section(DetailsPrinted *page, const char *name)
{
    if (page->launches == 0 || (page->first_section && text_same(name, page->first_section)))
        start_launch(page);
    if (!page->first_section)
        page->first_section = text_copy(name);
    set_cell(page, CELL_SECTION, name, strlen(name));
}

// Cuts the last word off, and returns it. NULL if the text has only one.
static char *take_last_word(char *text)
{
    char *space = strrchr(text, ' '), *word = space ? space + 1 : NULL;
    for (; space && space >= text && *space == ' '; space--)
        *space = '\0';
    return word;
}

static bool ends_in_unit(const char *text)
{
    const char *word = strrchr(text, ' ');
    if (!word)
        return false;
    word++;
    return text_ends(text, "hz") || text_find(word, "byte") || (*word >= 'a' && *word <= 'z') ||
           *word == '%' || (text_starts(text, "# SMs ") && strcmp(word, "SM") == 0);
}

// Some locales put spaces between thousands.
static char *take_value(char *line)
{
    char *space = strrchr(line, ' ');
    while (space && space > line && text_is_digit(space[-1]) && strspn(space + 1, "0123456789") == 3) {
        char *group = space;
        while (group > line && text_is_digit(group[-1]))
            group--;
        if (group == line || group[-1] != ' ')
            break;
        *space = '_';
        space = group - 1;
    }
    return take_last_word(line);
}

static void take_metric(DetailsPrinted *page, char *line, Buffer *out)
{
    static const char device_name[] = "device__attribute_display_name";
    if (text_starts(line, device_name)) {
        add_row(page, device_name, "", text_trim(line + strlen(device_name)), "", out);
        return;
    }
    // The raw page lists a metric's instances behind its total.
    char *instances = strstr(line, "__") ? strstr(line, " (") : NULL;
    if (instances && instances > line && text_is_digit(instances[-1]))
        *instances = '\0';
    const char *value = page->is_summary ? take_last_word(line) : take_value(line);
    if (!value || !text_is_digit(*value))
        return;
    // The minimum and the maximum come before the mean.
    for (int figure = 0; page->is_summary && figure < 2; figure++)
        if (!take_last_word(line))
            return;
    const char *unit = ends_in_unit(line) ? take_last_word(line) : "";
    add_row(page, line, unit, value, "", out);
}

static bool opens_advice(const char *line)
{
    return strncmp(line, "OPT ", 4) == 0 || strncmp(line, "WRN ", 4) == 0 || strncmp(line, "INF ", 4) == 0;
}

static void add_advice(DetailsPrinted *page, const char *text)
{
    if (!text_starts(text, "Est. ") && page->advice.length < ADVICE_LIMIT)
        buffer_printf(&page->advice, "%s%s", page->advice.length > 1 ? " " : "", text);
}

static void end_advice(DetailsPrinted *page, Buffer *out)
{
    if (page->advice.length > 1 && page->has_header)
        add_row(page, "", "", "", page->advice.data, out);
    buffer_truncate(&page->advice, 0);
}

static void take_line(DetailsPrinted *page, char *line, Buffer *out)
{
    bool is_rule = text_starts(line, "-----"), is_section = text_starts(line, "Section: ");
    bool is_header = text_starts(line, "Metric Name ");
    if (!*line || is_rule || is_section || opens_advice(line))
        end_advice(page, out);
    if (opens_advice(line)) {
        buffer_add_char(&page->advice, ' ');
        add_advice(page, text_trim(line + strlen("OPT ")));
    } else if (text_starts(line, "==")) {
        buffer_add(out, line);
    } else if (is_section) {
        take_section(page, line + strlen("Section: "));
    } else if (is_rule || is_header) {
        page->is_summary = is_header ? text_ends(line, " Average") : page->is_summary;
        page->is_in_table = true;
        add_header(page, out);
    } else if (take_title(page, line)) {
        page->is_summary = text_find(line, " invocations") != NULL;
        page->is_in_table = false;
    } else if (page->advice.length) {
        add_advice(page, line);
    } else if (page->is_in_table) {
        take_metric(page, line, out);
    }
}

static ReadStep convert(Converter *converter, Input *from, Buffer *out, Error *error)
{
    DetailsPrinted *page = (DetailsPrinted *)converter;
    Line line;
    ReadStep step = input_next_line(from, &line, error);
    if (step == READ_ITEM) {
        text_straighten(line.text);
        for (char *tab = line.text; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        take_line(page, text_trim(line.text), out);
    } else {
        end_advice(page, out);
    }
    buffer_add_char(out, '\n');
    return step;
}

static void free_page(Converter *converter)
{
    DetailsPrinted *page = (DetailsPrinted *)converter;
    for (LaunchCell cell = 0; cell < LAUNCH_CELLS; cell++)
        free(page->cells[cell]);
    free(page->first_section);
    buffer_free(&page->advice);
    free(page);
}

Input *ncu_printed_details_convert(Input *input)
{
    DetailsPrinted page = {.converter = {convert, free_page}};
    return converted_input(input, alloc_copy(&page, sizeof page));
}
