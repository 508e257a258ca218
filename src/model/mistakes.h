// The classic mistakes with shared memory, looked for in the first block that the SM runs. docs/mistakes.md
// has the rules. It watches the run that goes ahead, and never a replay.
#pragma once

#include "model/plan.h"
#include "timeline/findings.h"

typedef struct Checker Checker;

// NULL where the program orders its accesses in ways that this cannot follow.
Checker *checker_new(const Plan *plan, Findings *findings);
void checker_free(Checker *checker); // accepts NULL

typedef struct {
    Cycle cycle;
    uint32_t instruction, row, block, warp;
} CheckedIssue;

// For every issue that has an effect or an assumption, before the model acts on it.
void checker_see(Checker *checker, const CheckedIssue *issue, const Effect *effect);
// A barrier lets a warp go. The calls for one opening come together, and then one for checker_open.
void checker_release(Checker *checker, uint32_t block, uint32_t warp, uint32_t barrier);
void checker_open(Checker *checker, uint32_t block, uint32_t barrier);
