// The handlers of the instructions that are not lanewise, by the file that holds them.
#pragma once

#include "exec/sass/warp.h"

// compare.c
Handler compare_integers, compare_reals, compare_to_register, check_division;
uint32_t compare_orders(const char *mnemonic);

// predicates.c
Handler predicates_look_up, predicates_to_register, predicates_from_register;
// The function of three predicates whose truth table is `table`, known wherever the unknown ones do not
// matter.
Predicate predicates_combine(unsigned table, Predicate a, Predicate b, Predicate c);

// collective.c
Handler collective_shuffle, collective_vote, collective_match, collective_reduce, collective_elect,
    collective_pick;

// special.c
Handler special_read;
uint32_t special_find(const char *name);

// access.c and atomic.c
Handler access_load, access_store, access_load_constant, access_matrices, access_copy;
Handler access_store_remotely, access_texture, access_query_space, atomic_run;

// branch.c
Handler branch_direct, branch_indirect, branch_call, branch_return, branch_exit;

// sync.c
Handler sync_begin, sync_converge, sync_break, sync_move_barrier, sync_warp, sync_yield, sync_sleep;
Handler sync_barrier, sync_read_reduction, sync_cluster, sync_warpgroup, sync_registers;

// mbarrier.c and bulk.c
Handler mbarrier_use, bulk_copy;
uint32_t mbarrier_form(const char *mnemonic);

// print.c: for Executor.print.
void print_lane(const Executor *executor, Pages *pages, uint32_t slot, uint32_t lane, Buffer *out);
