#include "analysis/verdict.h"

#include "base/text.h"

#include <math.h>

void sentence_add(Buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (out->length > 0 && !text_is_space(out->data[out->length - 1]))
        buffer_add_char(out, ' ');
    buffer_vprintf(out, format, arguments);
    va_end(arguments);
}

void verdict_headline(const Metrics *metrics, Buffer *out)
{
    Verdict verdict = verdict_decide(metrics);
    const char *awaited = state_table[verdict.stall].plain;
    switch (verdict.bound) {
    case BOUND_NO_WARPS:
        buffer_add(out, "No warp ran on this SM.");
        break;
    case BOUND_DEADLOCK:
        buffer_add(out, "The run ends in a deadlock.");
        break;
    case BOUND_ISSUE:
        if (!metrics_see_issues(metrics))
            buffer_printf(out, "The warps are %s all stalled at once.",
                          verdict.bubbles > 0 ? "seldom" : "never");
        else
            buffer_add(out, verdict.bubbles > 0 ? "Latency is all but hidden: the issue rate limits this run."
                                                : "Latency is hidden: every active cycle issues.");
        break;
    case BOUND_UNIT:
        buffer_printf(out, "This run is limited by %s.", metrics->busiest_unit);
        break;
    case BOUND_STALL:
        if (verdict.stall == STATE_STALLED)
            buffer_printf(out, "Stalls leave bubbles in %s of the active cycles.",
                          units_percent(verdict.bubbles).text);
        else if (metrics_see_issues(metrics) && verdict.bubbles < MOSTLY_BUBBLES)
            buffer_printf(out, "This run is limited by waiting for %s, though most cycles issue.", awaited);
        else
            buffer_printf(out, "This run is limited by waiting for %s.", awaited);
        break;
    case BOUND_UNEXPLAINED:
        buffer_add(out, "Some cycles issue nothing, and the input does not say why.");
        break;
    case BOUND_UNKNOWN:
        buffer_add(out, metrics->is_profile
                            ? "This export does not say what limits the launch."
                            : "The trace shows when warps were resident, but not what they did.");
        break;
    }
}

static void say_bubbles(const Metrics *metrics, const Verdict *verdict, Buffer *out)
{
    ShortText share = units_percent(verdict->bubbles);
    if (!(verdict->bubbles > 0) || (verdict->bound == BOUND_STALL && verdict->stall == STATE_STALLED))
        return;
    if (isnan(metrics->bubble_share))
        sentence_add(out, "%s of the samples fell in a cycle with no issue.", share.text);
    else if (!isnan(metrics->active_warps + metrics->eligible_warps))
        sentence_add(out,
                     "Nothing issues in %s of a scheduler's active cycles; it averages %s active and %s "
                     "eligible warps.",
                     share.text, units_real(metrics->active_warps).text,
                     units_real(metrics->eligible_warps).text);
    else if (metrics_see_issues(metrics))
        sentence_add(out, "Nothing issues in %s of a scheduler's active cycles.", share.text);
    else
        sentence_add(out, "All of a scheduler's warps are stalled at once in %s of its active cycles.",
                     share.text);
}

static void say_stalls(const Metrics *metrics, const Verdict *verdict, Buffer *out)
{
    if (verdict->stall == STATE_UNUSED)
        return;
    sentence_add(out, "%s spend %s of their time stalled",
                 metrics->has_only_advised_states ? "By the profiler's advice, warps" : "Warps",
                 units_percent(metrics->states[verdict->stall]).text);
    if (verdict->stall != STATE_STALLED) {
        buffer_add(out, " on ");
        state_say_stall(verdict->stall, out);
    }
    if (verdict->second_stall != STATE_UNUSED) {
        buffer_printf(out, " and %s on ", units_percent(metrics->states[verdict->second_stall]).text);
        state_say_stall(verdict->second_stall, out);
    }
    buffer_add_char(out, '.');
    if (*metrics->most_awaited && verdict->bound != BOUND_ISSUE)
        sentence_add(out, "The instruction that they wait for most is %s.", metrics->most_awaited);
}

// Where the wait is a latency: how many warps there are, how many it takes, and how many fit.
static void say_room(const Metrics *metrics, const Verdict *verdict, Buffer *out)
{
    ShortText held = units_real(ceil(metrics->peak_scheduler_warps)),
              slots = units_real(metrics->scheduler_slots), needed = units_real(verdict->warps_needed);
    sentence_add(out, "More warps %s help", verdict->more_warps == WARPS_HELP ? "would" : "may");
    if (verdict->warps_needed <= metrics->scheduler_slots)
        buffer_printf(out, ": a scheduler holds %s, and needs at least %s to close the gaps.", held.text,
                      needed.text);
    else if (verdict->warps_needed > metrics->scheduler_slots)
        buffer_printf(
            out, ", but not enough: a scheduler has room for %s, and needs at least %s to close the gaps.",
            slots.text, needed.text);
    else if (!isnan(metrics->peak_scheduler_warps))
        buffer_printf(out, ": a scheduler holds %s and has room for %s.", held.text, slots.text);
    else if (!isnan(metrics->occupancy))
        buffer_printf(out, ": occupancy is only %s.", units_percent(metrics->occupancy).text);
    else
        buffer_add(out, isnan(metrics->peak_occupancy) ? ", if the SM has room for them." : ".");
    if (metrics->theoretical_occupancy < FULL_OCCUPANCY)
        sentence_add(out, "Occupancy is capped at %s by %s.",
                     units_percent(metrics->theoretical_occupancy).text, metrics->occupancy_cap);
}

static void say_more_warps(const Metrics *metrics, const Verdict *verdict, Buffer *out)
{
    ShortText peak = units_percent(metrics->peak_occupancy);
    switch (verdict->more_warps) {
    case WARPS_UNKNOWN:
        sentence_add(out, "Whether more warps would help is unknown.");
        break;
    case WARPS_USELESS_FOR_ISSUE:
        sentence_add(
            out,
            metrics_see_issues(metrics)
                ? "More warps would not help, since other warps fill the stalls; fewer instructions would."
                : "More warps are unlikely to help.");
        break;
    case WARPS_USELESS_FOR_UNIT:
        sentence_add(out, "More warps would not help%s: %s is at %s of its peak.",
                     metrics->busiest_unit_share < SATURATED_UNIT ? " much" : "", metrics->busiest_unit,
                     units_percent(metrics->busiest_unit_share).text);
        break;
    case WARPS_USELESS_IN_QUEUE:
        sentence_add(out, "More warps would not help: these already wait for %s.",
                     state_table[verdict->queue].plain);
        break;
    case WARPS_USELESS_WITHOUT_ROOM:
        if (metrics->peak_occupancy >= 1)
            sentence_add(out, "More warps cannot help: at times every slot of the SM is taken.");
        else
            sentence_add(out, "There is little room for more warps: occupancy can reach %s.", peak.text);
        break;
    case WARPS_USELESS_FOR_STALL:
        sentence_add(out, "More warps would not help: they would wait for the same thing.");
        break;
    case WARPS_USELESS_IF_UNEVEN:
        sentence_add(out,
                     "Occupancy can reach %s but averages %s: warps end unevenly or too soon, and mending "
                     "that matters more than adding warps.",
                     peak.text, units_percent(metrics->occupancy).text);
        break;
    case WARPS_HELP_IDLE_SCHEDULERS:
        sentence_add(out, "More warps would help only by using the idle schedulers.");
        break;
    case WARPS_HELP_AS_LARGER_GRID:
        sentence_add(out, "More warps would help: the grid fills only %s of the GPU, so launch more blocks.",
                     units_percent(metrics->waves).text);
        break;
    case WARPS_HELP_AS_BLOCKS:
        sentence_add(
            out, "More warps in a block would not help, as they wait together; more blocks on the SM could.");
        break;
    case WARPS_MAY_HELP:
    case WARPS_HELP:
        say_room(metrics, verdict, out);
        break;
    }
}

void verdict_explanation(const Metrics *metrics, const char *deadlock, Buffer *out)
{
    Verdict verdict = verdict_decide(metrics);
    if (deadlock)
        sentence_add(out, "%s", deadlock);
    if (verdict.bound == BOUND_NO_WARPS || verdict.bound == BOUND_DEADLOCK)
        return;
    say_bubbles(metrics, &verdict, out);
    say_stalls(metrics, &verdict, out);
    say_more_warps(metrics, &verdict, out);
    verdict_advice(metrics, &verdict, out);
    if (metrics->hit_cycle_limit)
        sentence_add(out, "The run was stopped at its limit of cycles, with warps still running.");
}
