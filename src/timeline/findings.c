#include "timeline/findings.h"

#include "base/alloc.h"

#include <stdlib.h>

const char *mistake_name(MistakeKind kind)
{
    static const char *const names[MISTAKE_KINDS] = {"race on shared memory", "access outside a shared array",
                                                     "read of shared memory that nobody wrote"};
    return names[kind];
}

void findings_add_printed(Findings *findings, Printed printed)
{
    printed.order = (uint32_t)findings->printed_count;
    findings->lacks_printed |= findings->printed_count == MOST_PRINTED;
    if (findings->printed_count == MOST_PRINTED)
        free(printed.text);
    else
        ARRAY_PUSH(findings->printed, findings->printed_count, findings->printed_capacity, printed);
}

static int by_cycle(const void *one, const void *other)
{
    const Printed *a = one, *b = other;
    return a->cycle != b->cycle ? (a->cycle > b->cycle) - (a->cycle < b->cycle)
           : a->sm != b->sm     ? (a->sm > b->sm) - (a->sm < b->sm)
                                : (a->order > b->order) - (a->order < b->order);
}

void findings_merge_printed(Findings *findings, Findings *other)
{
    for (size_t i = 0; i < other->printed_count; i++)
        findings_add_printed(findings, other->printed[i]);
    findings->lacks_printed |= other->lacks_printed;
    other->printed_count = 0;
    if (findings->printed_count)
        qsort(findings->printed, findings->printed_count, sizeof(Printed), by_cycle);
}

void findings_free(Findings *findings)
{
    for (size_t i = 0; i < findings->mistake_count; i++)
        free(findings->mistakes[i].sentence);
    for (size_t i = 0; i < findings->printed_count; i++)
        free(findings->printed[i].text);
    free(findings->printed);
}
