#include "analysis/sweep.h"

#include <math.h>

// Within this fraction of the best, a point is on the plateau.
static const double LEVEL = 0.01;
// At this issue efficiency the curve has nowhere left to rise, however near its end.
static const double TOPPED_OUT = 0.97;

static const SweepPoint *best_point(const SweepCurve *curve)
{
    const SweepPoint *best = NULL;
    for (const SweepPoint *point = curve->points; point < curve->points + curve->count; point++)
        if (!isnan(point->result) &&
            (!best || (curve->is_warps ? point->result > best->result : point->result < best->result)))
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
    const SweepPoint *best = best_point(curve), *first = curve->points, *last = first + curve->count - 1;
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
    return levels_off || (curve->is_warps && best->result >= TOPPED_OUT) ? knee : NULL;
}

const char *sweep_curve_result_name(const SweepCurve *curve)
{
    return curve->is_warps ? metric_table[METRIC_ISSUE_EFFICIENCY].label : "span";
}

ShortText sweep_curve_result_text(const SweepCurve *curve, const SweepPoint *point)
{
    return curve->is_warps ? units_percent(point->result) : units_time(point->result);
}

void sweep_curve_headline(const SweepCurve *curve, Buffer *out)
{
    const SweepPoint *knee = sweep_curve_knee(curve), *best = best_point(curve);
    const char *result = sweep_curve_result_name(curve);
    if (!best)
        buffer_printf(out, "No value of %s can run.", curve->name);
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
    const SweepPoint *shown = sweep_curve_knee(curve) ? sweep_curve_knee(curve) : best_point(curve);
    if (!shown || !shown->law.known)
        return;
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
