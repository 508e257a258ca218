#include "model/plan.h"

#include "base/alloc.h"
#include "gpu/occupancy.h"

#include <stdlib.h>

// Dense numbers keep each warp's scoreboard, and so each checkpoint, small.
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

// Stall counts have the latencies that the compiler knew built into them.
static bool control_bits_apply(const Machine *machine)
{
    const Latencies *own = &machine->timing->latency;
    return machine->timing->control.branch_lead > 0 && machine->latency.alu == own->alu &&
           machine->latency.tensor == own->tensor && machine->latency.fp64 == own->fp64;
}

// An H100 holds a block's shared memory until its last warp ends, but not its other warps' slots: blocks in
// which one warp lingers follow one another far faster than whole blocks could, except where only two fit.
static void count_block_slots(Plan *plan)
{
    const Launch *launch = &plan->launch;
    int most = launch->blocks_per_sm;
    plan->first_wave = (uint32_t)MIN(plan->blocks, (uint64_t)most);
    plan->frees_warps = plan->is_compiled && plan->timing->block.turnaround > 0 && most > 2 &&
                        (uint32_t)launch->block_warps % plan->schedulers == 0;
    if (plan->frees_warps) {
        Occupancy occupancy = occupancy_compute(&plan->machine.sm, occupancy_needs(launch));
        most = MIN(occupancy.limits[LIMIT_BLOCKS].blocks, occupancy.limits[LIMIT_SHARED_MEMORY].blocks);
        most = MIN(MIN(most, occupancy.limits[LIMIT_BARRIERS].blocks), (int)plan->rows);
    }
    plan->block_slots = (uint32_t)MIN(plan->blocks, (uint64_t)most);
}

bool plan_init(Plan *plan, const ModelSetup *setup, Pages *pages, Error *error)
{
    const Program *program = setup->program;
    *plan = (Plan){
        .program = program,
        .machine = *setup->machine,
        .launch = *setup->launch,
        .timing = setup->machine->timing,
        .costs = alloc_new(program->instruction_count + 1, sizeof *plan->costs),
        .sharing = alloc_new(program->instruction_count + 1, sizeof *plan->sharing),
        .sm = (uint32_t)settings_number(setup->settings, SETTING_SM, 0),
        .schedulers = (uint32_t)setup->machine->sm.schedulers,
        .slots = (uint32_t)machine_slots(setup->machine),
        .cycle_limit = (Cycle)settings_number(setup->settings, SETTING_CYCLES, SETTINGS_DEFAULT_CYCLES),
        .issues_take_time = setup->machine->issue_cycles > 0 && setup->machine->issue_cycles_load > 0,
        .is_compiled = program->kind != PROGRAM_SKETCH,
        .uses_control = program->has_control_bits && control_bits_apply(setup->machine),
    };
    plan->rows = plan->schedulers * plan->slots;
    plan->blocks = (uint64_t)launch_blocks_on_sm(&plan->launch, (int)plan->sm);
    count_block_slots(plan);
    costs_fill(plan->costs, program, &plan->machine, plan->uses_control);
    for (size_t index = 0; index < program->instruction_count; index++) {
        OpcodeClass class = program->instructions[index].class;
        plan->code_lines = MAX(plan->code_lines, plan->costs[index].code_line + 1);
        plan->sharing[index] = SHARING_NONE;
        plan->counts_groups |= class == CLASS_COUNTER_WAIT || class == CLASS_GROUP_WAIT ||
                               program->instructions[index].opcode == OP_ARRIVES;
    }
    renumber_registers(plan);
    ExecutorSetup executor_setup = {
        .program = program,
        .launch = &plan->launch,
        .pages = pages,
        .warp_slots = plan->rows,
        .block_slots = plan->block_slots,
        .sm = plan->sm,
        .sm_count = (uint32_t)plan->machine.sms,
    };
    plan->executor = setup->make_executor(&executor_setup, setup->settings, error);
    return plan->executor != NULL;
}

void plan_free(Plan *plan)
{
    if (plan->executor)
        plan->executor->free(plan->executor);
    free(plan->costs);
    free(plan->sharing);
}

void plan_state_assumptions(const Plan *plan, Notes *assumptions)
{
    const Machine *machine = &plan->machine;
    for (size_t i = 0; i < plan->program->assumption_count; i++)
        notes_add(assumptions, "%s", plan->program->assumptions[i]);
    uint32_t bound = plan->program->launch.max_threads;
    if (bound > 0 && (uint32_t)plan->launch.block_threads > bound)
        notes_add(
            assumptions,
            "A GPU would refuse this launch: the kernel's launch bounds allow %u threads a block, not %d.",
            bound, plan->launch.block_threads);
    if (machine->capability > 0 && !machine->validated)
        notes_add(assumptions,
                  "The timing of this %s is not validated; only the H100's was compared with "
                  "measurements.",
                  machine->title);
    if (plan->program->has_control_bits && !plan->uses_control)
        notes_add(assumptions, "The listing's control bits were compiled for other latencies, so "
                               "dependences come from its registers.");
}
