// How far a run on the model can be trusted, and why not further.
#pragma once

#include "base/buffer.h"

typedef enum {
    CONFIDENCE_HIGH,
    CONFIDENCE_MEDIUM, // a GPU that is not validated, or guesses that touch little
    CONFIDENCE_LOW,    // a guess, or something that the model leaves out, may decide the answer
    CONFIDENCE_COUNT
} Confidence;

// Sentences, under the confidence that each leaves. `Doubts doubts = {0}` is empty.
typedef struct {
    Notes reasons[CONFIDENCE_COUNT];
} Doubts;

const char *confidence_name(Confidence confidence);
Confidence doubts_confidence(const Doubts *doubts);
void doubts_add_all(Doubts *doubts, const Doubts *more);
void doubts_free(Doubts *doubts);
