// What a run has had to assume, and how much rides on that.
#pragma once

#include "exec/executor.h"
#include "timeline/facts.h"

typedef struct {
    const char *assumption; // the executor's
    char *sentence;         // behind the place where it was first made
    uint64_t stake;
    bool is_decisive;
} Guess;

typedef struct {
    const Program *program;
    Notes *assumptions; // gets each sentence
    Guess *items;
    size_t count, capacity;
} Guesses;

void guesses_note(Guesses *guesses, uint32_t instruction, const Effect *effect);

// Adds those that matter in a run of so many instructions.
void guesses_add_doubts(const Guesses *guesses, uint64_t instructions, Doubts *doubts);
void guesses_free(Guesses *guesses);
