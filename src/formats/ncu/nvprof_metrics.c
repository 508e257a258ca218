// The table that nvprof --metrics prints, as the CSV of a details page.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/converted.h"
#include "formats/csv/row.h"
#include "formats/ncu/ncu.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Converter converter;
    char *kernel; // NULL above the first
} NvprofMetrics;

bool nvprof_metrics_detect(const char *head, size_t length)
{
    (void)length;
    const char *header = strstr(head, "Invocations  ");
    return header && text_starts(header + strlen("Invocations") + strspn(header + strlen("Invocations"), " "),
                                 "Metric Name");
}

// A metric's line: its invocations, name, description, least, most and mean.
static void take_line(NvprofMetrics *table, char *line, Buffer *out)
{
    if (text_starts(line, "Invocations ")) {
        buffer_add(out, "Kernel Name,Metric Name,Metric Value");
    } else if (text_starts(line, "Device \"")) {
        buffer_add(out, NCU_BY_NVPROF);
    } else if (text_starts(line, "Kernel: ")) {
        free(table->kernel);
        table->kernel = text_copy(line + strlen("Kernel: "));
    } else if (table->kernel && text_is_digit(*line) && strchr(line, ' ')) {
        const char *mean = strrchr(line, ' ') + 1;
        char *name = line + strspn(line, "0123456789 ");
        name[strcspn(name, " ")] = '\0';
        csv_row_of(out, (const char *[]){table->kernel, name, mean}, 3);
    }
    buffer_add_char(out, '\n');
}

static ReadStep convert(Converter *converter, Input *from, Buffer *out, Error *error)
{
    Line line;
    ReadStep step = input_next_line(from, &line, error);
    if (step == READ_ITEM)
        take_line((NvprofMetrics *)converter, text_trim(line.text), out);
    return step;
}

static void free_table(Converter *converter)
{
    free(((NvprofMetrics *)converter)->kernel);
    free(converter);
}

Input *nvprof_metrics_convert(Input *input)
{
    return converted_input(input,
                           alloc_copy(&(NvprofMetrics){{convert, free_table}, NULL}, sizeof(NvprofMetrics)));
}
