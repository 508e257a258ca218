#include "report/common.h"

#include "base/unicode.h"
#include "formats/json.h"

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

void report_set_trust(json_t *report, const RunFacts *facts)
{
    json_t *doubts = json_array();
    for (Confidence level = CONFIDENCE_LOW; level > CONFIDENCE_HIGH; level--)
        for (size_t i = 0; i < facts->doubts.reasons[level].count; i++)
            json_array_append_new(doubts, report_json_text(facts->doubts.reasons[level].items[i]));
    json_object_set_new(
        report, "confidence",
        report_json_text(facts->program ? confidence_name(doubts_confidence(&facts->doubts)) : NULL));
    json_object_set_new(report, "doubts", doubts);
    json_object_set_new(report, "extrapolated", json_boolean(facts->launch.is_extrapolated));
}
