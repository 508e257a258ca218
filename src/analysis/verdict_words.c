#include "analysis/verdict.h"

#include "base/text.h"

#include <inttypes.h>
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

static void say_bound(const Metrics *metrics, Buffer *out)
{
    Verdict verdict = verdict_decide(metrics);
    const char *awaited = metrics_awaited(metrics, verdict.stall);
    switch (verdict.bound) {
    case BOUND_NO_WARPS:
        buffer_add(out, "No warp ran on this SM.");
        break;
    case BOUND_DEADLOCK:
        buffer_add(out, "The run ends in a deadlock.");
        break;
    case BOUND_GRID:
        buffer_printf(out, "This launch is limited by its grid: %.0f of the %" PRIu32 " SMs have no block.",
                      metrics->idle_sms, metrics->launch.sms);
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

void verdict_headline(const Metrics *metrics, Buffer *out)
{
    if (*metrics->mistake)
        buffer_printf(out, "The kernel has a mistake: %s %s.",
                      metrics->mistake_kind == MISTAKE_OUT_OF_BOUNDS ? "an" : "a",
                      mistake_name(metrics->mistake_kind));
    else if (metrics->confidence == CONFIDENCE_LOW)
        buffer_add(out, "Low confidence: a guess may decide this answer.");
    else
        say_bound(metrics, out);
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
        metrics_say_stall(metrics, verdict->stall, out);
    }
    if (verdict->second_stall != STATE_UNUSED) {
        buffer_printf(out, " and %s on ", units_percent(metrics->states[verdict->second_stall]).text);
        metrics_say_stall(metrics, verdict->second_stall, out);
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
        sentence_add(out,
                     metrics->launch.blocks ? "More warps would not help%s: %s is in use for %s of the time."
                                            : "More warps would not help%s: %s is at %s of its peak.",
                     metrics->busiest_unit_share < SATURATED_UNIT ? " much" : "", metrics->busiest_unit,
                     units_percent(metrics->busiest_unit_share).text);
        break;
    case WARPS_USELESS_IN_QUEUE:
        sentence_add(out, "More warps would not help: these already wait for %s.",
                     metrics_awaited(metrics, verdict->queue));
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

static void say_time(const Metrics *metrics, Buffer *out)
{
    if (metrics->launch.blocks > 1 && !isnan(metrics->time_ns))
        sentence_add(out, "The launch takes %s.", units_time(metrics->time_ns).text);
    if (metrics->gpu_cycles > LONG_TAIL * metrics->cycles)
        sentence_add(out,
                     "It lasts as long as SM %" PRIu32
                     ", which takes %s times as long as this one; --sm %" PRIu32 " shows it.",
                     metrics->launch.busiest_sm, units_real(metrics->gpu_cycles / metrics->cycles).text,
                     metrics->launch.busiest_sm);
}

void verdict_explanation(const Metrics *metrics, const char *deadlock, Buffer *out)
{
    Verdict verdict = verdict_decide(metrics);
    bool is_trusted = metrics->confidence != CONFIDENCE_LOW;
    if (*metrics->mistake)
        sentence_add(out, "%s Mend that first: what follows is the speed of a wrong program. ",
                     metrics->mistake);
    if (!is_trusted)
        sentence_add(out, "%s What follows rests on that. ", metrics->doubts);
    if (!is_trusted || *metrics->mistake)
        say_bound(metrics, out);
    if (deadlock)
        sentence_add(out, "%s", deadlock);
    if (verdict.bound == BOUND_NO_WARPS || verdict.bound == BOUND_DEADLOCK)
        return;
    if (is_trusted)
        say_time(metrics, out);
    if (is_trusted && *metrics->culprit)
        sentence_add(out, "%s", metrics->culprit);
    say_bubbles(metrics, &verdict, out);
    say_stalls(metrics, &verdict, out);
    if (is_trusted) {
        say_more_warps(metrics, &verdict, out);
        verdict_advice(metrics, &verdict, out);
    }
    if (metrics->confidence == CONFIDENCE_MEDIUM)
        sentence_add(out, "Confidence is medium. %s", metrics->doubts);
    if (metrics->hit_cycle_limit)
        sentence_add(out, "The run was stopped at its limit of cycles, with warps still running.");
}
