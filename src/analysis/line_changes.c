#include "analysis/line_changes.h"

#include "analysis/metrics.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool line_changes_apply(const Timeline *a, const Timeline *b)
{
    const RunFacts *one = a ? timeline_facts(a) : NULL, *other = b ? timeline_facts(b) : NULL;
    if (!one || !other || !one->program || !other->program ||
        one->instruction_count != other->instruction_count)
        return false;
    for (uint32_t index = 0; index < one->instruction_count; index++)
        if (strcmp(one->instructions[index].text, other->instructions[index].text) != 0)
            return false;
    return true;
}

double line_changes_share(const Blame *other, const BlameRow *row)
{
    if (row->line == 0)
        return other->shares[row->instruction];
    const BlameRow *twin = blame_of_line(other, row->file, row->line);
    return twin ? twin->blame : 0;
}

static int by_change(const void *one, const void *other)
{
    const LineChange *x = one, *y = other;
    double first = fabs(x->b - x->a), second = fabs(y->b - y->a);
    return first != second
               ? (first < second) - (first > second)
               : (x->row.instruction > y->row.instruction) - (x->row.instruction < y->row.instruction);
}

static double cycles_of(const Blame *blame)
{
    Metrics metrics = timeline_metrics(blame->timeline);
    return isnan(metrics.gpu_cycles) ? metrics.cycles : metrics.gpu_cycles;
}

size_t line_changes_find(const Blame *a, const Blame *b, LineChange *largest, size_t capacity)
{
    size_t most = timeline_facts(a->timeline)->instruction_count + a->line_count + b->line_count, count = 0;
    BlameRow *rows = alloc_new(most, sizeof *rows);
    LineChange *changes = alloc_new(2 * most, sizeof *changes);
    double a_cycles = cycles_of(a), b_cycles = cycles_of(b);
    for (const Blame *side = a; side; side = side == a && a != b ? b : NULL) {
        for (size_t i = blame_culprits(side, rows, most); i-- > 0;) {
            LineChange change = {rows[i], a_cycles * line_changes_share(a, &rows[i]),
                                 b_cycles * line_changes_share(b, &rows[i])};
            if (fabs(change.b - change.a) >= 1 && (side == a || change.a == 0))
                changes[count++] = change;
        }
    }
    qsort(changes, count, sizeof *changes, by_change);
    count = MIN(count, capacity);
    memcpy(largest, changes, count * sizeof *largest);
    free(rows);
    free(changes);
    return count;
}
