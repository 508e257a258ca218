// Instructions whose result in each lane is a function of that lane's sources.
#pragma once

#include "exec/sass/warp.h"

// `count` is 1 where all lanes agree. Predicates have a bit for each lane.
struct LaneBatch {
    unsigned count;
    const uint64_t *a, *b, *c;
    uint32_t conditions[2];
    uint64_t *restrict results;
    uint32_t carries[OPERATION_PREDICATE_RESULTS];
};

// Defines a LaneFunction from an expression over `operation`, the sources `a`, `b` and `c`, and `condition`.
#define LANEWISE(name, expression)                                                                           \
    static void name(const SassOperation *operation, LaneBatch *batch)                                       \
    {                                                                                                        \
        for (unsigned i = 0; i < batch->count; i++) {                                                        \
            uint64_t a = batch->a[i], b = batch->b[i], c = batch->c[i];                                      \
            bool condition = batch->conditions[0] >> i & 1;                                                  \
            (void)operation, (void)a, (void)b, (void)c, (void)condition;                                     \
            batch->results[i] = (expression);                                                                \
        }                                                                                                    \
    }

void compute_lanewise(SassStep *step);
void compute_move(SassStep *step);
void compute_select(SassStep *step);

// Each returns the operation's function, or NULL if it is not of that kind or not understood.
LaneFunction *integer_function(SassOperation *operation);
LaneFunction *real_function(SassOperation *operation);

// Where only the lower half of the result is used, PRMT need not know a word that fills the upper one.
void integer_drop_upper_half(SassOperation *operation);
