#include "program/doubts.h"

const char *confidence_name(Confidence confidence)
{
    static const char *const names[CONFIDENCE_COUNT] = {"high", "medium", "low"};
    return names[confidence];
}

Confidence doubts_confidence(const Doubts *doubts)
{
    Confidence confidence = CONFIDENCE_LOW;
    while (confidence > CONFIDENCE_HIGH && doubts->reasons[confidence].count == 0)
        confidence--;
    return confidence;
}

void doubts_add_all(Doubts *doubts, const Doubts *more)
{
    for (Confidence level = 0; level < CONFIDENCE_COUNT; level++)
        notes_add_all(&doubts->reasons[level], &more->reasons[level]);
}

void doubts_free(Doubts *doubts)
{
    for (Confidence level = 0; level < CONFIDENCE_COUNT; level++)
        notes_free(&doubts->reasons[level]);
}
