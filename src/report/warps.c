#include "report/run.h"

#include "analysis/roofline.h"
#include "analysis/verdict.h"
#include "base/alloc.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "report/common.h"
#include "report/findings.h"
#include "report/lines.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { HOTSPOT_COUNT = 5, HOTSPOT_COLUMNS = 48, UNITS_SHOWN = 6 };
static const double LEAST_UNIT_SHOWN = 0.01;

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
    if (facts->provenance == PROVENANCE_STAMPED)
        buffer_printf(&words, "; slowdown %s", units_percent(facts->slowdown).text);
    if (facts->program && facts->program->compiler)
        buffer_printf(&words, "; compiler %s", facts->program->compiler);
    if (facts->program)
        buffer_printf(&words, "; confidence %s", confidence_name(doubts_confidence(&facts->doubts)));
    buffer_add_char(&words, ')');
    report_add_paragraph(out, &words);
}

static char *hotspot_name(const InstructionLabel *label)
{
    if (label->line > 0)
        return text_format("line %-4" PRIu32 " %s", label->line, label->text);
    if (label->has_pc)
        return text_format("0x%04" PRIx64 "  %s", label->pc, label->text);
    return text_copy(label->text);
}

// As a profiler's samples would show them.
static void add_hotspots(const Timeline *timeline, const Metrics *metrics, Buffer *out)
{
    InstructionTotals worst[HOTSPOT_COUNT];
    size_t count = timeline_hotspots(timeline, HOTSPOTS_STALLED, worst, HOTSPOT_COUNT);
    if (count > 0)
        buffer_add(out, "\nStalls by waiting instruction, as a share of all warp-cycles\n");
    for (const InstructionTotals *totals = worst; totals < worst + count; totals++) {
        char *name = hotspot_name(facts_instruction(timeline_facts(timeline), totals->instruction));
        for (char *at = name; *at; at++)
            *at = *at == '\n' ? ' ' : *at;
        name[unicode_fit(name, HOTSPOT_COLUMNS)] = '\0';
        buffer_printf(out, "  %6s  ",
                      units_percent((double)totals->stall_cycles / (double)metrics->totals.warp_cycles).text);
        unicode_add_padded(out, name, HOTSPOT_COLUMNS + 2);
        buffer_printf(out, "%s\n", state_table[totals->main_stall].label);
        free(name);
    }
}

static void add_launch(const Metrics *metrics, Buffer *out)
{
    static const Metric rows[] = {METRIC_TIME_NS, METRIC_GPU_CYCLES, METRIC_WAVES,       METRIC_IDLE_SMS,
                                  METRIC_FLOPS,   METRIC_DRAM_BYTES, METRIC_L1_HIT_RATE, METRIC_L2_HIT_RATE};
    buffer_printf(out, "\nThe whole launch: %s block%s on %" PRIu32 " SM%s\n",
                  count_text(metrics->launch.blocks).text, text_plural(metrics->launch.blocks == 1),
                  metrics->launch.sms, text_plural(metrics->launch.sms));
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!isnan(metrics->values[rows[i]]))
            report_add_metric(out, metrics, rows[i], NULL);
    Buffer words = {0};
    Roofline roofline;
    launch_say(metrics, &words);
    if (roofline_of(metrics, &roofline))
        roofline_say(metrics, &roofline, &words);
    buffer_add(out, words.length ? "\n" : "");
    report_add_paragraph(out, &words);
    UnitShare units[UNIT_SHARE_COUNT];
    units_by_share(metrics, units);
    for (size_t i = 0; i < UNITS_SHOWN && units[i].share >= LEAST_UNIT_SHOWN; i++) {
        buffer_add(out, i ? "" : "\nEach unit's share of its peak, over the whole GPU\n");
        report_add_bar(out, units[i].label, units[i].share);
        buffer_add_char(out, '\n');
    }
}

void report_warps_text(const Timeline *timeline, const char *title, Buffer *out)
{
    const RunFacts *facts = timeline_facts(timeline);
    Metrics metrics = timeline_metrics(timeline);
    Buffer words = {0};
    verdict_headline(&metrics, &words);
    verdict_explanation(&metrics, facts->deadlock, &words);
    report_add_paragraph(out, &words);
    report_add_mistakes(out, &facts->findings);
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
        Blame blame = blame_new(timeline);
        report_add_lines(out, &blame);
        blame_free(&blame);
        add_hotspots(timeline, &metrics, out);
    }
    if (metrics.gpu_cycles > 0)
        add_launch(&metrics, out);
    report_add_assumptions(out, &facts->assumptions);
    report_add_printed(out, &facts->findings);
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

static json_t *units_json(const Metrics *metrics)
{
    if (!(metrics->gpu_cycles > 0))
        return json_null();
    json_t *json = json_object();
    UnitShare units[UNIT_SHARE_COUNT];
    units_by_share(metrics, units);
    for (size_t i = 0; i < UNIT_SHARE_COUNT; i++)
        json_object_set_new(json, units[i].key, json_real(units[i].share));
    return json;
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
    json_object_set_new(report, "units", units_json(&metrics));
    report_set_trust(report, facts);
    json_object_set_new(report, "slowdown",
                        facts->provenance == PROVENANCE_STAMPED ? json_real(facts->slowdown) : json_null());
    report_set_findings(report, facts);
    Blame blame = blame_new(timeline);
    report_set_lines(report, &blame);
    blame_free(&blame);
    return report;
}
