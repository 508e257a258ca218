#include "report/advice.h"

#include "analysis/verdict.h"
#include "base/text.h"
#include "formats/json.h"
#include "report/common.h"

#include <math.h>
#include <string.h>

enum { GAIN_COLUMNS = 10 };

ShortText report_speedup(double speedup)
{
    ShortText out;
    text_print(out.text, sizeof out.text, speedup < 10 ? "%.2fx" : "%.1fx", speedup);
    return out;
}

static ShortText time_text(const Metrics *metrics, double speedup)
{
    if (!isnan(metrics->time_ns))
        return units_time(metrics->time_ns / speedup);
    ShortText out;
    text_print(out.text, sizeof out.text, "%s cycles",
               units_count(llround(metrics->gpu_cycles / speedup)).text);
    return out;
}

void report_advice_headline(const Advice *advice, Buffer *out)
{
    if (advice->refusal) {
        buffer_add(out, advice->refusal);
        return;
    }
    buffer_printf(out, "The launch takes %s.", time_text(&advice->metrics, 1).text);
    const AdviceItem *best = advice->count > 0 && advice_gains(advice->items) ? advice->items : NULL;
    if (best && !best->is_ceiling) {
        sentence_add(out, "The best change makes that %s.", time_text(&advice->metrics, best->speedup).text);
        return;
    }
    sentence_add(out, "No fault that warpstep knows is worth mending. ");
    verdict_headline(&advice->metrics, out);
}

void report_advice_text(const Advice *advice, Buffer *out)
{
    Buffer words = {0};
    report_advice_headline(advice, &words);
    report_add_paragraph(out, &words);
    if (advice->refusal)
        return;
    const RunFacts *facts = timeline_facts(advice->baseline->timeline);
    buffer_printf(&words, "\n%s (source: model; GPU %s; confidence %s%s)", advice->baseline->name, facts->gpu,
                  confidence_name(advice->metrics.confidence),
                  facts->launch.is_extrapolated ? "; extrapolated" : "");
    report_add_paragraph(out, &words);
    for (size_t i = 0; i < advice->count; i++) {
        const AdviceItem *item = &advice->items[i];
        if (!advice_gains(item) && (i == 0 || advice_gains(item - 1)))
            buffer_add(out, "\nWhat would gain nothing\n");
        advice_say(item, &words);
        buffer_printf(&words, strchr(item->value, ' ') ? "\n--%s '%s'" : "\n--%s %s",
                      setting_info(item->setting)->name, item->value);
        buffer_printf(out, "\n%*s  ", GAIN_COLUMNS - 2, report_speedup(item->speedup).text);
        report_add_hanging(out, words.data, GAIN_COLUMNS);
        buffer_free(&words);
    }
    report_add_assumptions(out, &facts->assumptions);
}

static json_t *item_json(const AdviceItem *item)
{
    Buffer words = {0};
    advice_say(item, &words);
    json_t *json =
        json_pack("{s:[o, o], s:f, s:o, s:o, s:o, s:b, s:b}", "flags",
                  json_sprintf("--%s", setting_info(item->setting)->name), report_json_text(item->value),
                  "speedup", item->speedup, "line", item->line ? json_integer(item->line) : json_null(),
                  "file", report_json_text(item->file), "text", report_json_text(words.data), "gains",
                  advice_gains(item), "ceiling", item->is_ceiling);
    buffer_free(&words);
    return json;
}

json_t *report_advice_json(const Advice *advice)
{
    const RunFacts *facts = timeline_facts(advice->baseline->timeline);
    json_t *report = report_json_start("advice", PROVENANCE_MODEL, &facts->assumptions),
           *items = json_array();
    Buffer words = {0};
    report_advice_headline(advice, &words);
    json_object_set_new(report, "verdict", report_json_text(words.data));
    json_object_set_new(report, "gpu", report_json_text(facts->gpu));
    json_object_set_new(
        report, "gpu_cycles",
        isnan(advice->metrics.gpu_cycles) ? json_null() : json_integer(llround(advice->metrics.gpu_cycles)));
    json_object_set_new(report, "time_ns", report_json_real(advice->metrics.time_ns));
    report_set_trust(report, facts);
    for (size_t i = 0; i < advice->count; i++)
        json_array_append_new(items, item_json(&advice->items[i]));
    json_object_set_new(report, "advice", items);
    buffer_free(&words);
    return report;
}
