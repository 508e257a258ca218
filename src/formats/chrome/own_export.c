// warpstep's own export for Perfetto, as the CSV that it could have been.
#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/chrome/chrome.h"
#include "formats/chrome/events.h"
#include "formats/converted.h"
#include "formats/csv/row.h"
#include "formats/perfetto.h"
#include "gpu/dim3.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Converter converter;
    ChromeReader *reader;
    Buffer *out;
    bool has_header, has_about, is_streams;
    uint64_t first_cycle;
    unsigned long sm;
    Buffer names; // "\nPID:TID NUMBER" for each slot, and with TID 0 for each scheduler
} OwnExport;

static const char *source_in(const char *process)
{
    static const char *const sources[] = {"model", "measured", "sampled", "drawn"};
    const char *open = strrchr(process, '(');
    for (size_t i = 0; open && i < COUNT_OF(sources); i++)
        if (text_starts(open + 1, sources[i]) && strchr(";)", open[1 + strlen(sources[i])]))
            return sources[i];
    return NULL;
}

bool perfetto_export_detect(const char *head, size_t length)
{
    return chrome_detect(head, length) &&
           (strstr(head, PERFETTO_CYCLE_UNIT ")\"") || strstr(head, " (model)\"") ||
            strstr(head, " (measured)\"") || strstr(head, "\"kind\":\"streams\""));
}

static void add_header(OwnExport *export, const char *process)
{
    export->has_header = true;
    export->is_streams = !strstr(process, PERFETTO_CYCLE_UNIT);
    if (!export->has_about)
        buffer_printf(export->out, "# source: %s\n", source_in(process) ? source_in(process) : "model");
    buffer_add(
        export->out,
        export->is_streams
            ? "Start (ns),Duration (ns),GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Bytes (B),SrcMemKd,Device,Strm,Name\n"
            : "cycle,duration,sm,scheduler,slot,block,warp,state,instruction,operands,waits_for,waits_for_at,"
              "pc,mask,line,evidence\n");
}

// "SM 0 scheduler 2 (model; ...)" and "slot 5".
static void take_name(OwnExport *export, const ChromeReader *event, bool is_process)
{
    const char *name = chrome_text(event, "args.name"),
               *number = strstr(name, is_process ? "scheduler " : "slot ");
    if (is_process && !export->has_header)
        add_header(export, name);
    if (is_process && text_starts(name, "SM "))
        export->sm = strtoul(name + strlen("SM "), NULL, 10);
    if (number && export->names.length < CHROME_EVENT_LIMIT / 128)
        buffer_printf(&export->names, "\n%" PRId64 ":%" PRId64 " %lu", chrome_integer(event, "pid"),
                      is_process ? 0 : chrome_integer(event, "tid"), strtoul(strchr(number, ' '), NULL, 10));
}

static unsigned long number_of(const OwnExport *export, int64_t process, int64_t thread)
{
    char key[48];
    const char *at = strstr(buffer_text(&export->names),
                            text_print(key, sizeof key, "\n%" PRId64 ":%" PRId64 " ", process, thread));
    return at ? strtoul(at + strlen(key), NULL, 10) : (unsigned long)thread;
}

// Splits "@P0 FADD R1, R2" into its opcode, and its guard and operands. The caller frees both.
static char *split_instruction(const char *text, char **operands)
{
    int guard = *text == '@' ? (int)strcspn(text, " ") : 0;
    const char *opcode = text + guard + strspn(text + guard, " "), *rest = opcode + strcspn(opcode, " ");
    *operands = text_format("%.*s%s", guard, text, guard ? rest : rest + strspn(rest, " "));
    return text_copy_n(opcode, (size_t)(rest - opcode));
}

static void take_span(OwnExport *export, const ChromeReader *event)
{
    uint64_t start = 0;
    number_unsigned(chrome_text(event, "ts"), NUMBER_POINT, &start, NULL);
    int64_t process = chrome_integer(event, "pid");
    buffer_printf(export->out, "%" PRIu64 ",%" PRId64 ",%lu,%lu,%lu,", export->first_cycle + start,
                  chrome_integer(event, "dur"), export->sm, number_of(export, process, 0),
                  number_of(export, process, chrome_integer(event, "tid")));
    char *operands, *ignored, *opcode = split_instruction(chrome_text(event, "args.instruction"), &operands);
    char *awaited = split_instruction(chrome_text(event, "args.waits_for"), &ignored);
    const char *place = chrome_text(event, "args.place");
    const char *fields[] = {chrome_text(event, "args.block"),
                            chrome_text(event, "args.warp"),
                            chrome_text(event, "args.state"),
                            opcode,
                            operands,
                            awaited,
                            chrome_text(event, "args.waits_for_at"),
                            chrome_text(event, "args.pc"),
                            chrome_text(event, "args.mask"),
                            *place ? place : chrome_text(event, "args.line"),
                            chrome_text(event, "args.evidence")};
    csv_row_of(export->out, fields, COUNT_OF(fields));
    buffer_add_char(export->out, '\n');
    char *texts[] = {operands, ignored, opcode, awaited};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
}

static void add_shape(Buffer *out, const char *text)
{
    Dim3 shape;
    if (dim3_parse(text, &shape))
        buffer_printf(out, "%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",", shape.x, shape.y, shape.z);
    else
        buffer_add(out, ",,,");
}

static void take_operation(const ChromeReader *event, Buffer *out)
{
    const char *name = chrome_text(event, "args.name"), *pageable = chrome_text(event, "args.pageable");
    for (OperationKind kind = OPERATION_KERNEL + 1; kind < OPERATION_KIND_COUNT; kind++)
        name = text_same(chrome_text(event, "args.kind"), operation_kind_name(kind))
                   ? operation_nsys_name(kind)
                   : name;
    int64_t start = chrome_integer(event, "args.start_ns"), end = chrome_integer(event, "args.end_ns");
    buffer_printf(out, "%" PRId64 ",%" PRId64 ",", start, start >= 0 && end >= 0 ? end - start : -1);
    add_shape(out, chrome_text(event, "args.grid"));
    add_shape(out, chrome_text(event, "args.block"));
    const char *fields[] = {chrome_text(event, "args.bytes"),
                            !*pageable         ? ""
                            : *pageable == 't' ? "Pageable"
                                               : "Pinned",
                            chrome_text(event, "args.device"), chrome_text(event, "args.stream"), name};
    csv_row_of(out, fields, COUNT_OF(fields));
    buffer_add_char(out, '\n');
}

static bool take_event(void *context, const char *list, const ChromeReader *event, Error *error)
{
    (void)list, (void)error;
    OwnExport *export = context;
    const char *name = chrome_text(event, "name");
    bool is_slice = text_same(chrome_text(event, "ph"), "X");
    if (!is_slice && text_same(name, PERFETTO_ABOUT) && !export->has_header) {
        export->has_about = true;
        buffer_printf(export->out, "%s\n", chrome_text(event, "args.header"));
        number_unsigned(chrome_text(event, "args.first_cycle"), NUMBER_POINT, &export->first_cycle, NULL);
    } else if (!is_slice && text_ends(name, "_name")) {
        take_name(export, event, text_same(name, "process_name"));
    } else if (is_slice && export->has_header && !export->is_streams) {
        take_span(export, event);
    } else if (is_slice && export->has_header && text_same(chrome_text(event, "cat"), "stream")) {
        take_operation(event, export->out);
    }
    return true;
}

static ReadStep convert(Converter *converter, Input *from, Buffer *out, Error *error)
{
    OwnExport *export = (OwnExport *)converter;
    export->out = out;
    ReadStep step = chrome_reader_step(export->reader, from, error);
    if (step == READ_END && !export->has_header)
        add_header(export, "");
    if (step != READ_END || !chrome_reader_was_cut(export->reader))
        return step;
    error_at(error, input_name(from), chrome_line(export->reader), "this export is cut off here");
    return READ_ERROR;
}

static void free_export(Converter *converter)
{
    OwnExport *export = (OwnExport *)converter;
    chrome_reader_free(export->reader);
    buffer_free(&export->names);
    free(export);
}

Input *perfetto_export_convert(Input *input)
{
    OwnExport *export = alloc_new(1, sizeof *export);
    export->converter = (Converter){convert, free_export};
    export->reader = chrome_reader_new(take_event, export);
    return converted_input(input, &export->converter);
}
