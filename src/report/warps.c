#include "report/run.h"

#include "analysis/verdict.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "report/common.h"

#include <inttypes.h>
#include <stdlib.h>

enum { HOTSPOT_COUNT = 5, HOTSPOT_COLUMNS = 48 };

static void add_heading(const RunFacts *facts, const char *title, Buffer *out)
{
    Buffer words = {0};
    buffer_printf(&words, "%s (source: %s", title, provenance_name(facts->provenance));
    if (facts->kernel)
        buffer_printf(&words, "; kernel %.200s", facts->kernel);
    if (facts->gpu)
        buffer_printf(&words, "; GPU %.60s, SM %" PRIu32, facts->gpu, facts->sm);
    else if (facts->sm > 0)
        buffer_printf(&words, "; SM %" PRIu32, facts->sm);
    if (facts->policy)
        buffer_printf(&words, "; %.60s", facts->policy);
    buffer_add_char(&words, ')');
    report_add_paragraph(out, &words);
}

static char *hotspot_name(const InstructionLabel *label, HotspotOrder order)
{
    if (order == HOTSPOTS_LINES)
        return text_format("%s%s%" PRIu32, label->file ? path_base_name(label->file) : "line ",
                           label->file ? ":" : "", label->line);
    if (label->line > 0)
        return text_format("line %-4" PRIu32 " %s", label->line, label->text);
    if (label->has_pc)
        return text_format("0x%04" PRIx64 "  %s", label->pc, label->text);
    return text_copy(label->text);
}

static void add_hotspots(const Timeline *timeline, const Metrics *metrics, HotspotOrder order, Buffer *out)
{
    static const char *const headings[] = {
        [HOTSPOTS_STALLED] = "Stalls by waiting instruction",
        [HOTSPOTS_CAUSES] = "Stalls by the instruction waited for",
        [HOTSPOTS_LINES] = "Stalls by source line",
    };
    InstructionTotals worst[HOTSPOT_COUNT];
    size_t count = timeline_hotspots(timeline, order, worst, HOTSPOT_COUNT);
    if (count > 0)
        buffer_printf(out, "\n%s, as a share of all warp-cycles\n", headings[order]);
    for (const InstructionTotals *totals = worst; totals < worst + count; totals++) {
        uint64_t cycles = order == HOTSPOTS_CAUSES ? totals->caused_cycles : totals->stall_cycles;
        char *name = hotspot_name(facts_instruction(timeline_facts(timeline), totals->instruction), order);
        for (char *at = name; *at; at++)
            *at = *at == '\n' ? ' ' : *at;
        name[unicode_fit(name, HOTSPOT_COLUMNS)] = '\0';
        buffer_printf(out, "  %6s  ",
                      units_percent((double)cycles / (double)metrics->totals.warp_cycles).text);
        if (order == HOTSPOTS_CAUSES) {
            unicode_add_harmless(out, name);
        } else {
            unicode_add_padded(out, name, HOTSPOT_COLUMNS + 2);
            buffer_add(out, state_table[totals->main_stall].label);
        }
        buffer_add_char(out, '\n');
        free(name);
    }
}

// In a sketch each line is one instruction, and a table by line would only repeat the one above.
static bool lines_hold_several(const RunFacts *facts)
{
    for (uint32_t index = 1; index < facts->instruction_count; index++) {
        const InstructionLabel *label = &facts->instructions[index];
        if (label->file && label->has_pc && label->line > 0 && label->line == label[-1].line)
            return true;
    }
    return false;
}

void report_warps_text(const Timeline *timeline, const char *title, Buffer *out)
{
    const RunFacts *facts = timeline_facts(timeline);
    Metrics metrics = timeline_metrics(timeline);
    Buffer words = {0};
    verdict_headline(&metrics, &words);
    verdict_explanation(&metrics, facts->deadlock, &words);
    report_add_paragraph(out, &words);
    buffer_add_char(out, '\n');

    add_heading(facts, title, out);
    report_add_metrics(out, &metrics);
    if (metrics.cycles > 0) {
        buffer_add(out, "\nWhere warps spend their cycles");
        if (metrics.inferred_cycles > 0)
            buffer_printf(
                out, " (%s inferred)",
                units_percent((double)metrics.inferred_cycles / (double)metrics.totals.warp_cycles).text);
        buffer_add_char(out, '\n');
        report_add_states(out, &metrics);
        add_hotspots(timeline, &metrics, HOTSPOTS_STALLED, out);
        add_hotspots(timeline, &metrics, HOTSPOTS_CAUSES, out);
    }
    if (lines_hold_several(facts))
        add_hotspots(timeline, &metrics, HOTSPOTS_LINES, out);
    report_add_assumptions(out, &facts->assumptions);
    if (facts->credit) {
        buffer_add_char(out, '\n');
        buffer_printf(&words, "Credit: %s", facts->credit);
        report_add_paragraph(out, &words);
    }
}

static json_t *states_json(const Metrics *metrics)
{
    json_t *states = json_object();
    WarpState order[STATE_COUNT];
    size_t count = states_by_share(metrics->states, order);
    for (size_t index = 0; index < count; index++)
        json_object_set_new(states, state_name(order[index]), json_real(metrics->states[order[index]]));
    return states;
}

json_t *report_warps_json(const Timeline *timeline)
{
    const RunFacts *facts = timeline_facts(timeline);
    Metrics metrics = timeline_metrics(timeline);
    json_t *report = report_json_start("warps", facts->provenance, &facts->assumptions);
    json_object_set_new(report, "gpu", report_json_text(facts->gpu));
    json_object_set_new(report, "sm", json_integer(facts->sm));
    report_set_metrics(report, &metrics, facts->deadlock);
    json_object_set_new(report, "states", states_json(&metrics));
    json_object_set_new(report, "deadlock", report_json_text(facts->deadlock));
    json_object_set_new(report, "reached_cycle_limit", json_boolean(facts->hit_cycle_limit));
    return report;
}
