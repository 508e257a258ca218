#include "report/common.h"

#include "base/unicode.h"

void report_add_hanging(Buffer *out, const char *text, int column)
{
    const char *rest = NULL;
    buffer_append(out, text, *text ? unicode_wrap(text, REPORT_COLUMNS - column, &rest) : 0);
    buffer_add_char(out, '\n');
    if (rest && *rest)
        unicode_add_wrapped(out, rest, column, REPORT_COLUMNS);
}

void report_add_paragraph(Buffer *out, Buffer *words)
{
    if (words->length)
        unicode_add_wrapped(out, buffer_text(words), 0, REPORT_COLUMNS);
    buffer_free(words);
}

void report_add_assumptions(Buffer *out, const Notes *assumptions)
{
    if (assumptions->count)
        buffer_add(out, "\nAssumptions\n");
    for (size_t i = 0; i < assumptions->count; i++) {
        buffer_add(out, "  - ");
        report_add_hanging(out, assumptions->items[i], 4);
    }
}
