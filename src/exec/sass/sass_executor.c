#include "exec/sass/sass_executor.h"

#include "base/alloc.h"
#include "base/text.h"
#include "exec/access_kind.h"
#include "exec/sass/compute.h"
#include "exec/sass/contents.h"
#include "exec/sass/handlers.h"
#include "exec/sass/paths.h"
#include "exec/sass/unknown/others.h"
#include "exec/sass/unknown/unknown.h"
#include "exec/sass/unknown/uses.h"
#include "program/sass/resources.h"

#include <stdlib.h>
#include <string.h>

enum { STACK_TOP = 0xfffd00, KEEPS_UPPER_HALF = 0x7610 };

static uint32_t start_warp(const Executor *base, Pages *pages, const WarpPlace *place)
{
    const SassExecutor *executor = (const SassExecutor *)base;
    SassWarp *warp = pages_write(pages, executor->first_warp + place->slot);
    memset(warp, 0, sizeof *warp);
    for (unsigned i = 0; i < executor->layout.count; i++)
        warp->registers[i].known = 0;
    for (unsigned i = 0; i < executor->half_used_count; i++)
        warp->registers[executor->half_used[i]] = (LaneRegister){.known = ALL_LANES, .is_uniform = true};
    warp->place = *place;
    warp->rank = (uint32_t)launch_rank_of_block(executor->launch, (int64_t)place->block);
    warp->live = (uint32_t)place->lanes;
    warp->path_count = 1;
    warp->paths[0].lanes = (uint32_t)place->lanes;
    warp->predicates[PREDICATE_TRUE] = (Predicate){ALL_LANES, ALL_LANES, 0};
    warp->last_return = NO_TARGET;
    if (place->warp == 0) {
        SassStep step = {.executor = executor, .pages = pages, .warp = warp};
        contents_forget_shared(&step, place->block_slot);
        *step_block(&step) = (SassBlock){0};
    }
    return (uint32_t)place->lanes ? 0 : EXECUTOR_DONE;
}

// With every lane's guard false, a memory instruction still passes through its pipe.
static void skip(SassStep *step)
{
    const Instruction *instruction = step->operation->instruction;
    if (instruction->space == SPACE_NONE || instruction->space == SPACE_CONSTANT)
        return;
    AccessKind kind = access_kind_of(instruction);
    access_describe(step, kind == ACCESS_COPY, kind, 0);
}

static uint32_t next_instruction(SassStep *step)
{
    SassWarp *warp = step->warp;
    while (warp->path_count > 0 && running_path(warp)->next >= step->executor->program->instruction_count) {
        effect_assume(step->effect, STAKE_DECISIVE,
                      "The listing ends before the kernel does; its threads end there.");
        paths_end(step, running_path(warp)->lanes);
    }
    return warp->path_count > 0 ? running_path(warp)->next : EXECUTOR_DONE;
}

// These two are not inlined, so that the short cut in `execute` saves no registers.
__attribute__((noinline)) static bool run_step(const SassExecutor *executor, Pages *pages, SassWarp *warp,
                                               uint64_t cycle, Effect *effect)
{
    Path *path = running_path(warp);
    const SassOperation *operation = &executor->operations[path->next];
    Predicate guard = condition_read(warp, operation->guard);
    SassStep step = {
        .executor = executor,
        .operation = operation,
        .pages = pages,
        .warp = warp,
        .effect = effect,
        .cycle = cycle,
        .index = path->next++,
        .lanes = path->lanes,
        .enabled = path->lanes & (guard.value | ~guard.known),
        .doubtful = path->lanes & ~guard.known,
    };
    effect->mask = step.lanes;
    effect->guarded_off = step.lanes & ~step.enabled;
    if (warp->steering == STEER_TAKEN && warp->path_count == 1 && !step.enabled)
        step.enabled = step.lanes;
    if (step.enabled) {
        effect_assume(effect, STAKE_DECISIVE, operation->assumption);
        (stand_in_is_due(operation, warp) ? stand_in_run : operation->run)(&step);
    } else {
        skip(&step);
    }
    warp->steering = STEER_FREELY;
    effect->next = next_instruction(&step);
    if (effect->next != step.index + 1 && effect->next != EXECUTOR_DONE && effect->kind == EFFECT_NONE)
        effect->kind = EFFECT_JUMP;
    return true;
}

__attribute__((noinline)) static bool unshare_and_run(const SassExecutor *executor, Pages *pages,
                                                      uint32_t slot, uint64_t cycle, Effect *effect)
{
    return run_step(executor, pages, pages_unshare(pages, executor->first_warp + slot), cycle, effect);
}

// Most of a run is arithmetic on unknown data, which needs no SassStep.
static bool execute(const Executor *base, Pages *pages, uint32_t slot, uint64_t cycle, Effect *effect,
                    Error *error)
{
    (void)error;
    const SassExecutor *executor = (const SassExecutor *)base;
    if (pages_is_shared(pages, executor->first_warp + slot))
        return unshare_and_run(executor, pages, slot, cycle, effect);
    SassWarp *warp = pages_write(pages, executor->first_warp + slot);
    Path *path = running_path(warp);
    const SassOperation *operation = &executor->operations[path->next];
    const uint16_t *needs = operation->needs;
    LaneRegister *registers = warp->registers;
    if (!operation->has_needs ||
        registers[needs[0]].known & registers[needs[1]].known & registers[needs[2]].known)
        return run_step(executor, pages, warp, cycle, effect);
    registers[operation->result].known &= ~path->lanes;
    effect->mask = path->lanes;
    effect->next = ++path->next;
    return true;
}

static void describe_register(const SassExecutor *executor, const SassWarp *warp, Register reg,
                              WarpDetail *detail)
{
    const Predicate *predicate = reg >= REGISTER_P0 ? &warp->predicates[reg - REGISTER_P0] : NULL;
    const LaneRegister *value = predicate ? NULL : &warp->registers[layout_index(&executor->layout, reg)];
    uint32_t known = (predicate ? predicate->known : value->known) & warp->live;
    if (!known || detail->register_count == DETAIL_MAX_REGISTERS)
        return;
    RegisterDetail *described = &detail->registers[detail->register_count++];
    *described = (RegisterDetail){.known = known};
    register_name(reg, described->name);
    FOR_EACH_LANE(lane, known)
        described->values[lane] = predicate ? predicate->value >> lane & 1 : value->lanes[lane];
}

static void describe(const Executor *base, const Pages *pages, uint32_t slot, WarpDetail *detail)
{
    const SassExecutor *executor = (const SassExecutor *)base;
    const SassWarp *warp = pages_read(pages, executor->first_warp + slot);
    const RegisterLayout *layout = &executor->layout;
    const RegisterRange files[] = {
        {REGISTER_R0, layout->uniform},
        {REGISTER_P0, PREDICATE_COUNT},
        {REGISTER_UR0, (uint16_t)(layout->convergence - layout->uniform)},
        {REGISTER_UP0, PREDICATE_COUNT},
    };
    detail->has_lanes = true;
    detail->existing_lanes = warp->place.lanes;
    detail->live_lanes = warp->live;
    detail->active_lanes = warp->path_count ? warp->paths[warp->path_count - 1].lanes : 0;
    for (size_t i = 0; i < COUNT_OF(files); i++)
        for (Register reg = files[i].first; reg < files[i].first + files[i].count; reg++)
            describe_register(executor, warp, reg, detail);
}

static void steer(const Executor *base, Pages *pages, uint32_t slot, Steering steering)
{
    SassWarp *warp = pages_write(pages, ((const SassExecutor *)base)->first_warp + slot);
    warp->steering = steering;
}

static void deny(const Executor *base, Pages *pages, uint32_t slot, uint32_t instruction)
{
    const SassExecutor *executor = (const SassExecutor *)base;
    SassWarp *warp = pages_write(pages, executor->first_warp + slot);
    uint8_t predicate = executor->operations[instruction].predicate_results[0];
    if (predicate != PREDICATE_TRUE && warp->path_count)
        warp->predicates[predicate].value &= predicate >= UNIFORM_PREDICATES ? 0 : ~running_path(warp)->lanes;
}

static void free_executor(Executor *base)
{
    SassExecutor *executor = (SassExecutor *)base;
    known_bytes_free(&executor->banks[0]);
    free(executor->operations);
    free(executor);
}

// sm_90 has these too, where an H100 under CUDA 13 was seen to keep them.
static void put_cluster_constants(SassExecutor *executor)
{
    enum {
        BANK = 0xc0,
        SMS = 0x10c,
        RESERVED_SHARED = 0x114,
        ALL_SHARED = 0x13c,
        HAS_CLUSTERS = 0x140,
        SHAPE = 0x144,
        RECIPROCALS = 0x150,
        CLUSTERS = 0x15c,
        BLOCKS = 0x188,
        PARAMETERS = 0x198
    };
    const Launch *launch = executor->launch;
    KnownBytes *bank = &executor->banks[0];
    Dim3 shape = launch_cluster_shape(launch), clusters = dim3_cover(launch->grid, shape);
    const float reciprocals[] = {1 / (float)shape.x, 1 / (float)shape.y, 1 / (float)shape.z};
    uint32_t reserved = resources_reserved_shared(90),
             all_shared = reserved + (uint32_t)(launch->smem + launch->dynamic_smem);
    known_bytes_put(bank, BANK, &(uint64_t){ADDRESS_PARAMETERS}, sizeof(uint64_t));
    known_bytes_put(bank, ALL_SHARED, &all_shared, sizeof all_shared);
    known_bytes_put(bank, RESERVED_SHARED, &reserved, sizeof reserved);
    known_bytes_put(bank, SMS, &launch->sms, sizeof(uint32_t));
    known_bytes_put(bank, HAS_CLUSTERS, &(uint32_t){launch->cluster.x > 0}, sizeof(uint32_t));
    known_bytes_put(bank, SHAPE, &shape, sizeof shape);
    known_bytes_put(bank, RECIPROCALS, reciprocals, sizeof reciprocals);
    known_bytes_put(bank, CLUSTERS, &clusters, sizeof clusters);
    known_bytes_put(bank, BLOCKS, &(uint32_t){(uint32_t)dim3_count(shape)}, sizeof(uint32_t));
    known_bytes_put(bank, PARAMETERS,
                    &(uint64_t){ADDRESS_PARAMETERS + resources_driver_constants(90).parameters},
                    sizeof(uint64_t));
}

// What the driver writes in front of the parameters.
static void put_launch_constants(SassExecutor *executor)
{
    const Launch *launch = executor->launch;
    DriverConstants at = resources_driver_constants(executor->program->architecture);
    KnownBytes *bank = &executor->banks[0];
    known_bytes_put(bank, at.block_shape, &launch->block, sizeof launch->block);
    known_bytes_put(bank, at.grid_shape, &launch->grid, sizeof launch->grid);
    known_bytes_put(bank, at.shared_window, &(uint64_t){ADDRESS_SHARED_WINDOW}, sizeof(uint64_t));
    known_bytes_put(bank, at.local_window, &(uint64_t){ADDRESS_LOCAL_WINDOW}, sizeof(uint64_t));
    known_bytes_put(bank, at.stack_top, &(uint32_t){STACK_TOP}, sizeof(uint32_t));
    known_bytes_put(bank, at.dynamic_shared_bytes, &launch->dynamic_smem, sizeof(uint32_t));
    if (executor->program->architecture == 90)
        put_cluster_constants(executor);
}

static void apply_uses(SassExecutor *executor)
{
    size_t count = executor->program->instruction_count;
    uint8_t *uses = uses_find(executor->operations, count);
    for (size_t i = 0; i < count; i++) {
        SassOperation *operation = &executor->operations[i];
        if (!(uses[i] & USE_UPPER_HALF))
            integer_drop_upper_half(operation);
        operation->stand_in = stand_in_choose(operation, uses[i]);
        operation->decides = uses[i] & USE_DECIDES || operation->instruction->class == CLASS_BULK_COPY;
        if (operation->instruction->pipe == PIPE_CBU)
            operation->stake = unknown_branch_stake(executor->operations, count, i);
        operation->has_needs &= !operation->stand_in && i + 1 < count;
    }
    free(uses);
    if (!others_exist(executor))
        return;
    for (size_t i = 0; i < count; i++)
        others_find_tie(executor->operations, count, i);
}

// ptxas puts a short into half of a register that nothing may have written. Any value will do for the other
// half.
static void find_half_used(SassExecutor *executor)
{
    bool is_listed[REGISTER_UR0] = {0};
    for (size_t i = 0; i < executor->program->instruction_count; i++) {
        const SassOperation *operation = &executor->operations[i];
        uint16_t reg = operation->result;
        if (operation->opcode == OP_PRMT && reg < executor->layout.uniform && !is_listed[reg] &&
            operation->sources[2].index == reg && operation->sources[1].value == KEEPS_UPPER_HALF) {
            executor->half_used[executor->half_used_count++] = reg;
            is_listed[reg] = true;
        }
    }
}

static bool reads_global(const Instruction *instruction)
{
    return (instruction->space == SPACE_GLOBAL || instruction->space == SPACE_GENERIC) &&
           (instruction->write_count > 0 || instruction->class == CLASS_ASYNC_COPY);
}

Executor *sass_executor_new(const ExecutorSetup *setup, const Settings *settings, Error *error)
{
    (void)settings, (void)error;
    const Program *program = setup->program;
    SassExecutor *executor = alloc_new(1, sizeof *executor);
    *executor = (SassExecutor){
        .executor = {.start = start_warp,
                     .execute = execute,
                     .describe = describe,
                     .print = print_lane,
                     .free = free_executor,
                     .steer = steer,
                     .deny = deny},
        .program = program,
        .code = program->behaviour,
        .launch = setup->launch,
        .sm = setup->sm,
        .sm_warp_slots = setup->warp_slots / (uint32_t)launch_cluster_size(setup->launch),
        .sm_block_slots = setup->block_slots / (uint32_t)launch_cluster_size(setup->launch),
        .layout = operation_layout(program),
        .operations = alloc_new(program->instruction_count, sizeof(SassOperation)),
    };
    memcpy(executor->banks, executor->code->banks, sizeof executor->banks);
    executor->banks[0] = known_bytes_copy(&executor->code->banks[0]);
    put_launch_constants(executor);
    for (size_t i = 0; i < program->instruction_count; i++) {
        operation_decode(program, i, &executor->layout, executor->banks, &executor->operations[i]);
        executor->reads_global |= reads_global(&program->instructions[i]);
    }
    find_half_used(executor);
    apply_uses(executor);
    size_t warp_bytes = sizeof(SassWarp) + executor->layout.count * sizeof(LaneRegister);
    executor->first_warp = pages_add(setup->pages, setup->warp_slots, warp_bytes);
    executor->first_shadow = pages_add(setup->pages, setup->warp_slots, warp_bytes);
    executor->first_block = pages_add(setup->pages, setup->block_slots, sizeof(SassBlock));
    executor->device = pages_add(setup->pages, 1, sizeof(SassDevice));
    return &executor->executor;
}

bool sass_depends_on_data(const Program *program)
{
    Pages *pages = pages_new();
    SassExecutor *executor = (SassExecutor *)sass_executor_new(
        &(ExecutorSetup){
            .program = program, .launch = &(Launch){.blocks = 1, .grid = {1, 1, 1}}, .pages = pages},
        NULL, NULL);
    bool depends = false;
    for (size_t i = 0; i < program->instruction_count; i++)
        depends |= executor->operations[i].decides && (reads_global(&program->instructions[i]) ||
                                                       text_starts(program->instructions[i].name, "UTMA"));
    free_executor(&executor->executor);
    pages_free(pages);
    return depends;
}
