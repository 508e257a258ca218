#include "model/plan.h"

#include "base/alloc.h"
#include "gpu/occupancy.h"
#include "model/suppositions.h"

#include <stdlib.h>

// Dense numbers keep each warp's table of results, and so each checkpoint, small.
static void renumber_registers(Plan *plan)
{
    uint16_t numbers[REGISTER_COUNT] = {0};
    for (size_t index = 0; index < plan->program->instruction_count; index++) {
        Cost *cost = &plan->costs[index];
        for (unsigned i = 0; i < cost->register_count; i++) {
            Register reg = cost->registers[i];
            if (numbers[reg] == 0) {
                plan->registers[plan->register_count++] = reg;
                numbers[reg] = (uint16_t)plan->register_count;
            }
            cost->registers[i] = (uint16_t)(numbers[reg] - 1);
        }
        for (unsigned i = cost->register_count; i < COST_FEW_REGISTERS; i++)
            cost->registers[i] = cost->registers[0];
    }
}

// A sketch has no real addresses, registers or constants. It pays nothing that depends on them, and gets mean
// latencies, so that its figures can be worked out by hand.
static void simplify_for_sketch(Timing *timing)
{
    Features *has = &timing->has;
    has->instruction_caches = has->constant_caches = has->uneven_latency = false;
    has->exit_drain = has->early_slot_release = has->block_turns = false;
    timing->pipe.long_dispatch = 1;
    timing->pipe.wide_freeze = timing->control.exit_resolve = timing->lsu.merging = 0;
    timing->port.address = timing->port.result = timing->port.wide = 0;
    timing->block.first_interval = timing->delay.cold = 0;
}

// The one place where a run's features are decided.
static void narrow_features(Plan *plan)
{
    Timing *timing = &plan->machine.timing;
    if (plan->program->kind == PROGRAM_SKETCH)
        simplify_for_sketch(timing);
    timing->has.control_bits &= plan->program->has_control_bits;
    timing->has.block_turns &= plan->machine.policy == POLICY_GREEDY_YOUNGEST;
    timing->has.early_slot_release &= (uint32_t)plan->launch.blocks_per_sm >= timing->block.release_blocks &&
                                      (uint32_t)plan->launch.block_warps % plan->schedulers == 0 &&
                                      plan->cluster_sms == 1;
}

// An H100's SMs slow down while their tensor cores draw power, and its L2 and DRAM do not. A clock that the
// user has set is held.
static void sag_clock(Plan *plan, const Settings *settings)
{
    enum { PERMILLE = 1000 };
    Timing *timing = &plan->machine.timing;
    uint32_t share = timing->tensor.clock_permille;
    bool multiplies = false;
    for (size_t i = 0; i < plan->program->instruction_count; i++)
        multiplies |= plan->program->instructions[i].pipe == PIPE_TENSOR &&
                      plan->program->instructions[i].opcode != OP_DMMA;
    if (share == 0 || !multiplies || plan->program->kind == PROGRAM_SKETCH ||
        2 * plan->launch.blocks < plan->machine.sms || settings_has(settings, SETTING_CLOCK_MHZ) ||
        settings_has(settings, SETTING_PEAK_FLOPS))
        return;
    plan->machine.clock_hz = plan->machine.clock_hz / PERMILLE * share;
    BandwidthTiming *rates = &timing->bandwidth;
    uint32_t *beyond[] = {&rates->read_rate, &rates->l2_read_rate, &rates->l2_write_rate,
                          &rates->l2_fill_rate, &rates->l2_entry_rate};
    for (size_t i = 0; i < COUNT_OF(beyond); i++)
        *beyond[i] = *beyond[i] * PERMILLE / share;
    timing->latency.l2 = timing->latency.l2 * share / PERMILLE;
    timing->latency.global = timing->latency.global * share / PERMILLE;
}

// An H100 holds a block's shared memory until its last warp ends, but not its other warps' slots: blocks in
// which one warp lingers follow one another far faster than whole blocks could, except where only two fit.
static void count_block_slots(Plan *plan)
{
    const Launch *launch = &plan->launch;
    int most = launch->blocks_per_sm;
    plan->first_wave = (uint32_t)MIN(plan->blocks, (uint64_t)most);
    if (plan->timing->has.early_slot_release) {
        Occupancy occupancy = occupancy_compute(&plan->machine.sm, occupancy_needs(launch));
        most = MIN(occupancy.limits[LIMIT_BLOCKS].blocks, occupancy.limits[LIMIT_SHARED_MEMORY].blocks);
        most = MIN(MIN(most, occupancy.limits[LIMIT_BARRIERS].blocks), (int)plan->rows);
    }
    plan->block_slots = (uint32_t)MIN(plan->blocks, (uint64_t)most);
}

// The stamps say which blocks run, when and where, and in what order their warps go.
static bool take_pins(Plan *plan, const Stamps *stamps, Error *error)
{
    if (!(plan->pins = pins_new(stamps, plan->program, &plan->launch, plan->rows, error)))
        return false;
    Timing *timing = &plan->machine.timing;
    plan->sm = stamps->sm % (uint32_t)plan->launch.sms;
    plan->blocks = plan->pins->block_count;
    plan->block_slots = (uint32_t)MIN(plan->blocks, plan->rows);
    plan->first_wave = (uint32_t)MIN(plan->blocks, (uint64_t)plan->launch.blocks_per_sm);
    timing->has.block_turns = timing->has.early_slot_release = false;
    timing->block.turnaround = timing->block.first_fetch = timing->block.warp_interval =
        timing->fetch.cold_start = 0;
    return true;
}

static void summarise_costs(Plan *plan)
{
    const Program *program = plan->program;
    for (size_t index = 0; index < program->instruction_count; index++) {
        const Cost *cost = &plan->costs[index];
        plan->code_lines = MAX(plan->code_lines, cost->code_line + 1);
        plan->is_retimed |=
            plan->timing->has.control_bits &&
            (cost->latency_change != 0 || cost->has_own_latency || cost_supposes(cost, SUPPOSE_INSTANT));
        plan->counts_groups |= cost->class == CLASS_SCOREBOARD_WAIT || cost->class == CLASS_GROUP_WAIT;
        plan->has_mbarriers |=
            program->instructions[index].opcode == OP_SYNCS || cost->class == CLASS_BULK_COPY ||
            program->instructions[index].opcode == OP_ARRIVES ||
            program->instructions[index].opcode == OP_STAS || program->instructions[index].opcode == OP_REDAS;
        plan->has_group_mma |= cost->class == CLASS_GROUP_MMA;
    }
    // Retiming and pinning have to see every issue.
    for (size_t index = 0; (plan->is_retimed || plan->pins) && index < program->instruction_count; index++)
        plan->costs[index].is_simple = false;
}

bool plan_init(Plan *plan, const ModelSetup *setup, Pages *pages, Error *error)
{
    const Program *program = setup->program;
    *plan = (Plan){
        .program = program,
        .machine = *setup->machine,
        .launch = *setup->launch,
        .clusters = launch_of_clusters(setup->launch),
        .cluster_sms = (uint32_t)launch_cluster_size(setup->launch),
        .timing = &plan->machine.timing,
        .sm = (uint32_t)settings_number(setup->settings, SETTING_SM, 0),
        .schedulers = (uint32_t)setup->machine->sm.schedulers,
        .slots = (uint32_t)machine_slots(setup->machine),
        .cycle_limit = (Cycle)settings_number(setup->settings, SETTING_CYCLES, SETTINGS_DEFAULT_CYCLES),
    };
    if (program->kind != PROGRAM_SKETCH && plan->launch.warp_size != WARP_LANES)
        return error_set(error, "compiled code is for warps of %d lanes; warp-size is for sketches",
                         WARP_LANES);
    plan->rows = plan->schedulers * plan->slots;
    plan->blocks = (uint64_t)launch_blocks_on_sm(&plan->launch, (int)plan->sm);
    narrow_features(plan);
    sag_clock(plan, setup->settings);
    count_block_slots(plan);
    if (setup->stamps && !take_pins(plan, setup->stamps, error))
        return false;
    plan->costs = costs_new(program, plan->timing, plan->machine.capability);
    summarise_costs(plan);
    renumber_registers(plan);
    ExecutorSetup executor_setup = {
        .program = program,
        .launch = &plan->launch,
        .pages = pages,
        .warp_slots = plan->cluster_sms * plan->rows,
        .block_slots = plan->cluster_sms * plan->block_slots,
        .sm = plan->sm,
        .sm_count = (uint32_t)plan->machine.sms,
    };
    plan->executor = setup->make_executor(&executor_setup, setup->settings, error);
    if (plan->executor)
        plan->executor = suppositions_wrap(plan, pages);
    return plan->executor != NULL;
}

void plan_free(Plan *plan)
{
    if (plan->executor)
        plan->executor->free(plan->executor);
    pins_free(plan->pins);
    free(plan->costs);
}

void plan_state_doubts(const Plan *plan, Doubts *doubts)
{
    const Machine *machine = &plan->machine;
    Notes *slight = &doubts->reasons[CONFIDENCE_MEDIUM];
    doubts_add_all(doubts, &plan->program->doubts);
    uint32_t bound = plan->program->launch.max_threads;
    if (bound > 0 && (uint32_t)plan->launch.block_threads > bound)
        notes_add(
            &doubts->reasons[CONFIDENCE_LOW],
            "A GPU would refuse this launch: the kernel's launch bounds allow %u threads a block, not %d.",
            bound, plan->launch.block_threads);
    if (machine->capability > 0 && !machine->validated)
        notes_add(
            slight,
            "The timing of this %s is not validated; only a whole H100 SXM's was compared with measurements.",
            machine->title);
    if (plan->program->has_control_bits && !plan->timing->has.control_bits)
        notes_add(slight,
                  "This GPU does not use the listing's control bits, so dependences come from registers.");
}

void plan_state_assumptions(const Plan *plan, Notes *assumptions)
{
    for (size_t i = 0; i < plan->program->assumption_count; i++)
        notes_add(assumptions, "%s", plan->program->assumptions[i]);
    for (size_t i = 0; i < plan->program->instruction_count; i++)
        if (plan->costs[i].has_own_latency)
            notes_add(
                assumptions,
                "The instruction on line %u has a latency= of its own, %u, which wins over the settings.",
                plan->program->instructions[i].line, plan->costs[i].latency);
    if (plan->launch.warp_size > EXECUTOR_LANES)
        notes_add(assumptions, "A warp's access to memory counts as a request for each %d lanes.",
                  EXECUTOR_LANES);
    Doubts doubts = {0};
    plan_state_doubts(plan, &doubts);
    notes_add_all(assumptions, &doubts.reasons[CONFIDENCE_LOW]);
    notes_add_all(assumptions, &doubts.reasons[CONFIDENCE_MEDIUM]);
    doubts_free(&doubts);
}

LaunchFacts plan_launch_facts(const Plan *plan, bool is_clock_given)
{
    enum { MMA = 2 * 16 * 8 * 16 };
    double fma = 2.0 * plan->launch.warp_size;
    const Machine *machine = &plan->machine;
    const Timing *timing = plan->timing;
    return (LaunchFacts){
        .blocks = (uint64_t)plan->launch.blocks,
        .sms = (uint32_t)machine->sms,
        .busy_sms = (uint32_t)MIN(plan->launch.blocks, plan->launch.sms),
        .blocks_per_sm = (uint32_t)plan->launch.blocks_per_sm,
        .has_shared_fp64 = timing->has.shared_fp64,
        .clock_hz = machine->capability > 0 || is_clock_given ? (double)machine->clock_hz : 0,
        .dram_bytes_a_cycle = (double)machine->memory_bandwidth / (double)MAX(machine->clock_hz, 1),
        .flops_a_cycle =
            {[RESOURCE_FP32] = machine_flops_a_cycle(machine, timing->interval.fp32, fma),
             [RESOURCE_FP16] = machine_flops_a_cycle(
                 machine, timing->has.fp16_pipe ? timing->pipe.fp16_interval : timing->interval.fp32,
                 2 * fma),
             [RESOURCE_FP64] = machine_flops_a_cycle(machine, timing->interval.fp64, fma),
             [RESOURCE_TENSOR] = machine_flops_a_cycle(
                 machine, timing->interval.tensor,
                 plan->has_group_mma ? MMA * timing->tensor.group_rate_percent / (double)HUNDREDTHS : MMA)},
    };
}
