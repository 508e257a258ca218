#include "analysis/sweep.h"
#include "analysis/verdict.h"
#include "base/alloc.h"
#include "base/text.h"

#include <math.h>

// Within this fraction of the best, a point is on the plateau.
static const double LEVEL = 0.01;
// At this issue efficiency the curve has nowhere left to rise, however near its end.
static const double TOPPED_OUT = 0.97;

SweepFigure sweep_figure(const char *key)
{
    static const Metric the_more_the_better[] = {
        METRIC_ISSUE_EFFICIENCY, METRIC_OCCUPANCY,   METRIC_ACTIVE_WARPS, METRIC_ELIGIBLE_WARPS,
        METRIC_LANE_UTILISATION, METRIC_L1_HIT_RATE, METRIC_L2_HIT_RATE};
    bool is_share = text_starts(key, "states.") || text_starts(key, "units.");
    SweepFigure figure = {.format = text_ends(key, "_ns") ? METRIC_AS_TIME
                                    : is_share            ? METRIC_AS_SHARE
                                                          : METRIC_AS_REAL,
                          .label = text_same(key, "span_ns") ? "span" : NULL,
                          .more_is_better = text_starts(key, "units.") || text_same(key, "states.selected")};
    text_assign(figure.key, sizeof figure.key, key);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!text_same(key, metric_table[metric].key))
            continue;
        figure.label = metric_table[metric].label;
        figure.format = metric_table[metric].format;
        for (size_t i = 0; i < COUNT_OF(the_more_the_better); i++)
            figure.more_is_better |= metric == the_more_the_better[i];
    }
    return figure;
}

const char *sweep_figure_label(const SweepFigure *figure)
{
    return figure->label ? figure->label : figure->key;
}

static bool is_by_efficiency(const SweepCurve *curve)
{
    return text_same(curve->by->key, metric_table[METRIC_ISSUE_EFFICIENCY].key);
}

const SweepPoint *sweep_curve_best(const SweepCurve *curve)
{
    const SweepPoint *best = NULL;
    for (const SweepPoint *point = curve->points; point < curve->points + curve->count; point++)
        if (!isnan(point->result) && (!best || (curve->by->more_is_better ? point->result > best->result
                                                                          : point->result < best->result)))
            best = point;
    return best;
}

static bool is_level(const SweepPoint *point, const SweepPoint *best)
{
    return fabs(point->result - best->result) <= LEVEL * best->result;
}

static bool is_flat(const SweepCurve *curve, const SweepPoint *best)
{
    for (size_t i = 0; i < curve->count; i++)
        if (!isnan(curve->points[i].result) && !is_level(&curve->points[i], best))
            return false;
    return true;
}

const SweepPoint *sweep_curve_knee(const SweepCurve *curve)
{
    const SweepPoint *best = sweep_curve_best(curve), *first = curve->points,
                     *last = first + curve->count - 1;
    if (!curve->is_complete || !best || is_flat(curve, best))
        return NULL;
    if (!curve->is_numeric)
        return best;
    // Walk towards the best from the end of the curve that is off it.
    bool falls = is_level(first, best);
    const SweepPoint *knee = first;
    if (falls)
        while (is_level(knee + 1, best))
            knee++;
    else
        while (!is_level(knee, best))
            knee++;
    size_t beyond = (size_t)(falls ? knee - first : last - knee);
    bool levels_off = beyond > 0 && beyond >= curve->count / 8;
    return levels_off || (is_by_efficiency(curve) && best->result >= TOPPED_OUT) ? knee : NULL;
}

ShortText sweep_curve_result_text(const SweepCurve *curve, const SweepPoint *point)
{
    return metric_value_text(curve->by->format, point->result);
}

static void say_best(const SweepCurve *curve, const SweepPoint *best, const SweepPoint *knee, Buffer *out)
{
    buffer_printf(out, "The best is at %s = %s: %s %s.", curve->name, best->value,
                  sweep_figure_label(curve->by), sweep_curve_result_text(curve, best).text);
    if (knee && knee != best)
        sentence_add(out, "The knee is at %s, within %s of that.", knee->value, units_percent(LEVEL).text);
}

static void say_cautions(const SweepCurve *curve, Buffer *out)
{
    const SweepPoint *fewest = NULL, *most = NULL, *doubtful = NULL;
    for (const SweepPoint *point = curve->points; point < curve->points + curve->count; point++) {
        fewest = point->threads > 0 && (!fewest || point->threads < fewest->threads) ? point : fewest;
        most = point->threads > 0 && (!most || point->threads > most->threads) ? point : most;
        doubtful = !doubtful && point->metrics.confidence == CONFIDENCE_LOW ? point : doubtful;
    }
    if (doubtful)
        sentence_add(out, "Low confidence at %s = %s. %s", curve->name, doubtful->value,
                     doubtful->metrics.doubts);
    if (fewest && most && most->threads > (1 + LEVEL) * fewest->threads && !is_by_efficiency(curve))
        sentence_add(out,
                     "The number of threads changes too, from %s at %s to %s at %s, so the points compare "
                     "only if they still do the same work.",
                     count_text((uint64_t)fewest->threads).text, fewest->value,
                     count_text((uint64_t)most->threads).text, most->value);
}

void sweep_curve_headline(const SweepCurve *curve, Buffer *out)
{
    const SweepPoint *knee = sweep_curve_knee(curve), *best = sweep_curve_best(curve);
    const char *result = sweep_figure_label(curve->by);
    if (!best)
        buffer_printf(out, "No value of %s gives a run with a known %s.", curve->name, result);
    else if (!is_by_efficiency(curve) && !is_flat(curve, best))
        say_best(curve, best, knee, out);
    else if (knee)
        buffer_printf(out, "The %s is at %s = %s: %s %s.", curve->is_numeric ? "knee" : "best", curve->name,
                      knee->value, result, sweep_curve_result_text(curve, knee).text);
    else if (is_flat(curve, best))
        buffer_printf(out, "The %s stays at %s whatever %s is.", result,
                      sweep_curve_result_text(curve, best).text, curve->name);
    else
        buffer_printf(out, "No knee in this range: the best %s is %s, at %s = %s.", result,
                      sweep_curve_result_text(curve, best).text, curve->name, best->value);
}

void sweep_curve_explanation(const SweepCurve *curve, Buffer *out)
{
    const SweepPoint *shown = sweep_curve_knee(curve) ? sweep_curve_knee(curve) : sweep_curve_best(curve);
    say_cautions(curve, out);
    if (!shown || !shown->law.known || !is_by_efficiency(curve))
        return;
    sentence_add(out, "%s", "");
    littles_law_working(&shown->law, out);
    const SweepPoint *furthest = shown;
    for (const SweepPoint *point = curve->points; point < curve->points + curve->count; point++)
        if (fabs(point->estimate - point->result) > fabs(furthest->estimate - furthest->result))
            furthest = point;
    Buffer why = {0};
    if (littles_law_difference(&furthest->law, &furthest->metrics, furthest->is_round_robin, &why))
        buffer_printf(out, " At %s = %s it predicts %s and the model gives %s: %s", curve->name,
                      furthest->value, units_percent(furthest->estimate).text,
                      units_percent(furthest->result).text, why.data);
    else
        buffer_add(out, " The simulation follows that curve throughout.");
    buffer_free(&why);
}
