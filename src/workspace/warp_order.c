#include "workspace/warp_order.h"

#include "base/alloc.h"
#include "exec/sketch/sketch_executor.h"
#include "model/model.h"
#include "program/sketch/sketch.h"

#include <stdlib.h>

static const char kernel[] = "S2R R0\nIMAD R1, R0, R0\nSTG [R1], R0\n";
enum { STORE_INDEX = 2 };

typedef struct {
    ChangeSink sink; // first, so that the sink is the list
    const RunFacts *facts;
    int sm;
    OrderedWarp *warps;
    size_t count, capacity;
} Order;

static void note_store(ChangeSink *sink, Cycle cycle, uint32_t row, const WarpCell *cell)
{
    Order *order = (Order *)sink;
    if (cell->state != STATE_SELECTED || cell->instruction != STORE_INDEX)
        return;
    OrderedWarp warp = {cycle, order->sm, facts_slot_of_row(order->facts, row).scheduler, cell->block,
                        cell->warp};
    ARRAY_PUSH(order->warps, order->count, order->capacity, warp);
}

static bool run_sm(const ModelSetup *setup, Order *order, Progress *progress, Error *error)
{
    SpanSource source;
    if (!model_open(setup, &source, error))
        return false;
    order->facts = source.facts;
    SourceStatus status = SOURCE_RUNNING;
    for (Cycle reached = 0; status == SOURCE_RUNNING;) {
        status = source.advance(source.self, &order->sink, &reached, error);
        if (status != SOURCE_FAILED && !progress_tick(progress, "simulating", -1)) {
            error_cancelled(error);
            status = SOURCE_FAILED;
        }
    }
    source.destroy(source.self);
    return status == SOURCE_FINISHED;
}

static int compare_warps(const void *first, const void *second)
{
    const OrderedWarp *a = first, *b = second;
    if (a->cycle != b->cycle)
        return a->cycle < b->cycle ? -1 : 1;
    if (a->block != b->block)
        return a->block < b->block ? -1 : 1;
    return (a->warp > b->warp) - (a->warp < b->warp);
}

OrderedWarp *warp_order_run(const Settings *settings, const Machine *machine, const Launch *launch,
                            size_t *count, Progress *progress, Error *error)
{
    if (launch->blocks > WARP_ORDER_MAX_WARPS / launch->block_warps) {
        error_set(error, "a list is limited to %s warps; take a smaller grid",
                  units_count(WARP_ORDER_MAX_WARPS).text);
        return NULL;
    }
    Settings own;
    Program *program = sketch_compile("map", kernel, sizeof kernel - 1, NULL, &own, error);
    own = *settings;
    settings_unset(&own, setting_info(SETTING_CYCLES)->name);
    ModelSetup setup = {program, machine, launch, &own, sketch_executor_new, false, NULL};
    Order order = {.sink = {.change = note_store}};
    bool is_good = program != NULL;
    for (; is_good && launch_blocks_on_sm(launch, order.sm) > 0; order.sm++) {
        settings_set_number(&own, SETTING_SM, order.sm);
        is_good = run_sm(&setup, &order, progress, error);
    }
    program_free(program);
    if (!is_good || !order.warps) {
        free(order.warps);
        return NULL;
    }
    qsort(order.warps, order.count, sizeof *order.warps, compare_warps);
    *count = order.count;
    return order.warps;
}
