// Which SM gets which block. Blocks of equal length go round in turn. Where samples show unequal ones, the
// length of each is estimated, and each goes to the SM that has room first. Clusters are dealt whole.
#pragma once

#include "model/plan.h"

typedef struct Deal Deal;

// Takes over `start`, the state before the run. The plan outlives the deal. Nothing is sampled yet.
Deal *deal_new(const Plan *plan, Pages *start);
void deal_free(Deal *deal);

// Takes one more sample, unless the deal is ready. Returns whether it is.
bool deal_step(Deal *deal);

// These do whatever steps are left, but for blocks of the first wave, which always go round in turn.
bool deal_has_block(Deal *deal, uint32_t sm, int64_t n);
int64_t deal_cluster(Deal *deal, uint32_t sm, int64_t n);
int64_t deal_block_count(Deal *deal, uint32_t sm);
bool deal_is_uneven(Deal *deal);
// The SM that ends last: `sm` itself, if no other has more to do.
uint32_t deal_busiest_sm(Deal *deal, uint32_t sm);
// The work of the launch over that of the SM.
double deal_scale(Deal *deal, uint32_t sm);

const Pages *deal_start_state(const Deal *deal);
