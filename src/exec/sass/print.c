// A kernel's printf. Its format's address is in R4, and that of its packed arguments in R6 (the PTX Writer's
// Guide to Interoperability, "vprintf"). What is not known prints as a question mark.
#include "base/alloc.h"
#include "base/text.h"
#include "exec/sass/contents.h"
#include "exec/sass/handlers.h"
#include "exec/sass/numbers.h"

#include <string.h>

enum { FORMAT_REGISTER = 4, ARGUMENTS_REGISTER = 6, LONGEST_TEXT = 1024, WIDEST_FIELD = 200 };

typedef struct {
    SassStep step;
    uint32_t lane;
    uint64_t arguments; // the address of the next
} Printer;

static uint64_t address_in(const Printer *printer, unsigned first)
{
    const LaneRegister *pair = &printer->step.warp->registers[first];
    bool is_known = first + 1 < printer->step.executor->layout.uniform &&
                    (pair[0].known & pair[1].known) >> printer->lane & 1;
    return is_known ? (uint64_t)pair[1].lanes[printer->lane] << 32 | pair[0].lanes[printer->lane] : 0;
}

static bool read_generic(const Printer *printer, uint64_t address, unsigned size, uint64_t *value)
{
    Contents contents = contents_open(&printer->step, access_space_of_generic(address));
    return contents_read(&contents, printer->lane, address, size, value);
}

static void read_text(const Printer *printer, uint64_t address, Buffer *out)
{
    for (uint64_t byte = 1; byte && out->length < LONGEST_TEXT; address++) {
        bool is_known = read_generic(printer, address, 1, &byte);
        if (!is_known || byte)
            buffer_add_char(out, is_known ? (char)byte : '?');
        byte = is_known ? byte : 0;
    }
}

static bool next_argument(Printer *printer, unsigned size, uint64_t *value)
{
    printer->arguments = (printer->arguments + size - 1) / size * size + size;
    return read_generic(printer, printer->arguments - size, size, value);
}

static int read_field(Printer *printer, const char **at)
{
    uint64_t value = 0;
    if (**at == '*' && (*at)++)
        return next_argument(printer, 4, &value) ? CLAMP((int32_t)value, -WIDEST_FIELD, WIDEST_FIELD) : 0;
    for (; text_is_digit(**at); (*at)++)
        value = MIN(10 * value + (uint64_t)(**at - '0'), (uint64_t)WIDEST_FIELD);
    return (int)value;
}

// The format that reaches the C library is made here, of checked parts.
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

// `at` follows the %. Returns the end of the conversion.
static const char *convert(Printer *printer, const char *at, Buffer *out)
{
    const char *flags = at;
    int flag_count = (int)MIN(strspn(at, "-+ #0"), (size_t)5);
    at += strspn(at, "-+ #0");
    int width = read_field(printer, &at), precision = *at == '.' && at++ ? read_field(printer, &at) : -1;
    size_t longs = strspn(at, "lzjt"), shorts = strspn(at + longs, "h");
    at += longs + shorts;
    char kind = *at, format[24];
    if (!kind || !strchr("diouxXcsfFeEgGaAp", kind)) {
        buffer_add_char(out, '%');
        return kind == '%' ? at + 1 : flags;
    }
    bool is_integer = strchr("diouxX", kind);
    uint64_t value;
    Buffer text = {0};
    text_print(format, sizeof format, "%%%.*s*.*%s%c", flag_count, flags, is_integer ? "ll" : "", kind);
    if (!next_argument(printer, (is_integer && !longs) || kind == 'c' ? 4 : 8, &value))
        buffer_add_char(&text, '?');
    else if (is_integer)
        buffer_printf(
            &text, format, width, precision,
            (long long)extend(value, longs ? 64 : 32U >> MIN(shorts, (size_t)2), kind == 'd' || kind == 'i'));
    else if (kind == 's')
        read_text(printer, value, &text);
    else if (kind == 'c')
        buffer_add_char(&text, (char)value);
    else if (kind == 'p')
        buffer_printf(&text, "0x%llx", (unsigned long long)value);
    else
        buffer_printf(&text, format, width, precision, as_double(value));
    buffer_printf(out, "%*.*s", memchr(flags, '-', (size_t)flag_count) && width > 0 ? -width : width,
                  kind == 's' ? precision : -1, buffer_text(&text));
    buffer_free(&text);
    return at + 1;
}

void print_lane(const Executor *executor, Pages *pages, uint32_t slot, uint32_t lane, Buffer *out)
{
    const SassExecutor *sass = (const SassExecutor *)executor;
    Printer printer = {
        {.executor = sass, .pages = pages, .warp = pages_write(pages, sass->first_warp + slot)}, lane, 0};
    Buffer format = {0};
    printer.arguments = address_in(&printer, ARGUMENTS_REGISTER);
    read_text(&printer, address_in(&printer, FORMAT_REGISTER), &format);
    for (const char *at = buffer_text(&format); *at;) {
        if (*at++ == '%')
            at = convert(&printer, at, out);
        else
            buffer_add_char(out, at[-1]);
    }
    buffer_free(&format);
}
