#include "report/findings.h"

#include "formats/json.h"
#include "report/common.h"

void report_add_mistakes(Buffer *out, const Findings *findings)
{
    buffer_add(out, findings->mistake_count > 1 ? "\nMistakes\n" : "");
    for (size_t i = 0; findings->mistake_count > 1 && i < findings->mistake_count; i++) {
        buffer_add(out, "  - ");
        report_add_hanging(out, findings->mistakes[i].sentence, 4);
    }
}

static void add_texts(Buffer *out, const Findings *findings)
{
    for (size_t i = 0; i < findings->printed_count; i++)
        buffer_add(out, findings->printed[i].text);
}

void report_add_printed(Buffer *out, const Findings *findings)
{
    if (!findings->printed_count)
        return;
    buffer_printf(out, "\n%s, in the order in which the model ran it\n",
                  findings->lacks_printed ? "Part of the kernel's output" : "The kernel's output");
    add_texts(out, findings);
    buffer_add(out, out->data[out->length - 1] == '\n' ? "" : "\n");
}

void report_set_findings(json_t *report, const RunFacts *facts)
{
    const Findings *findings = &facts->findings;
    json_t *races = json_array(), *mistakes = json_array();
    for (const Mistake *at = findings->mistakes; at < findings->mistakes + findings->mistake_count; at++)
        json_array_append_new(at->kind == MISTAKE_RACE ? races : mistakes, report_json_text(at->sentence));
    json_object_set(report, "races",
                    findings->has_checked_races || json_array_size(races) ? races : json_null());
    json_object_set(report, "mistakes",
                    findings->has_checked_races || json_array_size(mistakes) ? mistakes : json_null());
    json_decref(races);
    json_decref(mistakes);
    Buffer output = {0};
    add_texts(&output, findings);
    json_object_set_new(report, "output", report_json_text(output.data));
    json_object_set_new(report, "compiler",
                        report_json_text(facts->program ? facts->program->compiler : NULL));
    buffer_free(&output);
}
