#include "report/run.h"

#include "analysis/metrics.h"
#include "analysis/verdict.h"
#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "report/common.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { NAME_COLUMNS = 20, VALUE_COLUMNS = 11, BAR_COLUMNS = 20, HOTSPOT_COUNT = 5, HOTSPOT_COLUMNS = 48 };

static ShortText count_text(uint64_t count)
{
    ShortText text = units_count((int64_t)count);
    if (count > INT64_MAX)
        text_print(text.text, sizeof text.text, "%" PRIu64, count);
    return text;
}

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

static void add_figure(Buffer *out, const char *name, const char *value, const char *working, ...)
    PRINTF_LIKE(4, 5);

static void add_figure(Buffer *out, const char *name, const char *value, const char *working, ...)
{
    Buffer words = {0};
    va_list arguments;
    va_start(arguments, working);
    buffer_vprintf(&words, working, arguments);
    va_end(arguments);
    buffer_printf(out, "  %-*s%*s  ", NAME_COLUMNS, name, VALUE_COLUMNS, value);
    report_add_hanging(out, buffer_text(&words), NAME_COLUMNS + VALUE_COLUMNS + 4);
    buffer_free(&words);
}

static void add_issue_figures(const Metrics *figures, Buffer *out)
{
    const SchedulerTotals *totals = &figures->totals;
    ShortText active = count_text(totals->active_cycles);
    bool sees_issues = provenance_sees_every_issue(figures->provenance);
    if (figures->has_instructions) {
        add_figure(out, "instructions", count_text(figures->instructions).text,
                   "warp instructions of this SM");
        add_figure(out, "issue efficiency", units_percent(figures->issue_efficiency).text,
                   "%s issuing / %s active cycles", count_text(totals->issue_cycles).text, active.text);
    } else {
        add_figure(out, "issue efficiency", "unknown", "%s",
                   sees_issues ? "no state was observed" : "the trace sees only some of the issues");
    }
    if (totals->bubble_cycles > 0)
        add_figure(out, "bubbles", units_percent(figures->bubble_share).text,
                   "%s cycle%s in %s run%s, longest %s", count_text(totals->bubble_cycles).text,
                   text_plural(totals->bubble_cycles == 1), count_text(figures->bubble_runs).text,
                   text_plural(figures->bubble_runs == 1), count_text(figures->longest_bubble).text);
    else
        add_figure(out, "bubbles", units_percent(figures->bubble_share).text, "of active cycles");
}

static void add_warp_figures(const Metrics *figures, Buffer *out)
{
    uint64_t slot_cycles;
    ShortText warp_cycles = count_text(figures->totals.warp_cycles);
    if (__builtin_mul_overflow(figures->sm_active_cycles, figures->sm_slots, &slot_cycles))
        add_figure(out, "occupancy", units_percent(figures->occupancy).text, "of %" PRIu32 " slots",
                   figures->sm_slots);
    else
        add_figure(out, "occupancy", units_percent(figures->occupancy).text,
                   "%s/%s cells of %" PRIu32 " slot%s hold a warp", warp_cycles.text,
                   count_text(slot_cycles).text, figures->sm_slots, text_plural(figures->sm_slots));
    add_figure(out, "active warps", units_real(figures->active_warps).text, "per scheduler and active cycle");
    add_figure(out, "eligible warps", units_real(figures->eligible_warps).text,
               "the same; includes the selected");
    if (!isnan(figures->lane_utilisation))
        add_figure(out, "lane utilisation", units_percent(figures->lane_utilisation).text,
                   "%s of 32 lanes an issue", units_real(figures->lane_utilisation * WARP_LANES).text);
    if (!isnan(figures->sectors_per_request))
        add_figure(out, "sectors per request", units_real(figures->sectors_per_request).text,
                   "of global loads");
    if (!isnan(figures->bank_conflict_ways))
        add_figure(out, "bank conflict ways", units_real(figures->bank_conflict_ways).text,
                   "passes per shared access; %s at best", units_real(figures->least_bank_ways).text);
}

static void add_states(const Metrics *figures, Buffer *out)
{
    WarpState order[STATE_COUNT];
    size_t count = states_by_share(figures->states, order);
    buffer_add(out, "\nWhere warps spend their cycles");
    if (figures->inferred_cycles > 0)
        buffer_printf(
            out, " (%s inferred)",
            units_percent((double)figures->inferred_cycles / (double)figures->totals.warp_cycles).text);
    buffer_add_char(out, '\n');
    for (size_t index = 0; index < count; index++) {
        const StateInfo *state = &state_table[order[index]];
        double share = figures->states[order[index]];
        int filled = (int)lround(share * BAR_COLUMNS);
        buffer_printf(out, "  %-*s%*s  ", NAME_COLUMNS, state->label, VALUE_COLUMNS,
                      units_percent(share).text);
        buffer_repeat(out, "#", filled);
        buffer_repeat(out, ".", BAR_COLUMNS - filled);
        if (!text_same(state->plain, state->label))
            buffer_printf(out, " %s", state->plain);
        buffer_add_char(out, '\n');
    }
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

static void add_hotspots(const Timeline *timeline, const Metrics *figures, HotspotOrder order, Buffer *out)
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
                      units_percent((double)cycles / (double)figures->totals.warp_cycles).text);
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
    Metrics figures = timeline_metrics(timeline);
    Buffer words = {0};
    verdict_headline(timeline, &words);
    verdict_explanation(timeline, &words);
    report_add_paragraph(out, &words);
    buffer_add_char(out, '\n');

    add_heading(facts, title, out);
    add_figure(out, "cycles", count_text(figures.cycles).text, "first to last active cycle");
    if (figures.cycles > 0) {
        add_issue_figures(&figures, out);
        add_warp_figures(&figures, out);
        add_states(&figures, out);
        add_hotspots(timeline, &figures, HOTSPOTS_STALLED, out);
        add_hotspots(timeline, &figures, HOTSPOTS_CAUSES, out);
    }
    if (lines_hold_several(facts))
        add_hotspots(timeline, &figures, HOTSPOTS_LINES, out);
    report_add_assumptions(out, &facts->assumptions);
    if (facts->credit) {
        buffer_add_char(out, '\n');
        buffer_printf(&words, "Credit: %s", facts->credit);
        report_add_paragraph(out, &words);
    }
}

static json_t *json_count(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

static json_t *states_json(const Metrics *figures)
{
    json_t *states = json_object();
    WarpState order[STATE_COUNT];
    size_t count = states_by_share(figures->states, order);
    for (size_t index = 0; index < count; index++)
        json_object_set_new(states, state_name(order[index]), json_real(figures->states[order[index]]));
    return states;
}

static json_t *verdict_json(const Timeline *timeline)
{
    Buffer words = {0};
    verdict_headline(timeline, &words);
    verdict_explanation(timeline, &words);
    json_t *verdict = report_json_text(buffer_text(&words));
    buffer_free(&words);
    return verdict;
}

json_t *report_warps_json(const Timeline *timeline)
{
    const RunFacts *facts = timeline_facts(timeline);
    Metrics figures = timeline_metrics(timeline);
    json_t *report = report_json_start("warps", facts->provenance, &facts->assumptions);
    json_object_set_new(report, "verdict", verdict_json(timeline));
    json_object_set_new(report, "gpu", report_json_text(facts->gpu));
    json_object_set_new(report, "sm", json_integer(facts->sm));
    json_object_set_new(report, "cycles", json_count(figures.cycles));
    json_object_set_new(report, "instructions",
                        figures.has_instructions ? json_count(figures.instructions) : json_null());
    json_object_set_new(report, "issue_efficiency", report_json_real(figures.issue_efficiency));
    json_object_set_new(report, "occupancy", report_json_real(figures.occupancy));
    json_object_set_new(report, "active_warps", report_json_real(figures.active_warps));
    json_object_set_new(report, "eligible_warps", report_json_real(figures.eligible_warps));
    json_object_set_new(report, "bubble_share", report_json_real(figures.bubble_share));
    json_object_set_new(report, "states", states_json(&figures));
    json_object_set_new(report, "lane_utilisation", report_json_real(figures.lane_utilisation));
    json_object_set_new(report, "sectors_per_request", report_json_real(figures.sectors_per_request));
    json_object_set_new(report, "bank_conflict_ways", report_json_real(figures.bank_conflict_ways));
    json_object_set_new(report, "deadlock", report_json_text(facts->deadlock));
    json_object_set_new(report, "reached_cycle_limit", json_boolean(facts->hit_cycle_limit));
    return report;
}
