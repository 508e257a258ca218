// The model as a source of spans: one copy of the SM runs ahead, and others replay behind it.
#include "model/model.h"

#include "base/alloc.h"
#include "model/checkpoints.h"
#include "model/simulation.h"
#include "model/steady.h"
#include "model/weak_spots.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    STEP_INSTRUCTIONS = 4096,        // about a third of a millisecond
    PRINTING_INSTRUCTIONS = 2000000, // for the other SMs together
    BOOKMARK_CYCLES = 256,           // how far a user can step back before it takes a checkpoint's replay
};

typedef struct Model Model;
struct Model {
    ModelSetup setup; // for a run of another SM, with the next two
    Machine machine;
    Settings settings;
    Plan plan;
    SimulationLayout layout;
    RunFacts facts;
    InstructionLabel *labels;
    InstructionCounts *counts;
    Guesses guesses;
    Gauges gauges;
    Checker *checker;
    Steady steady;
    bool extrapolates;
    Model *other; // once this SM has ended, the run of one that may end later
    uint32_t others_run;
    bool has_uneven_draws;
    Model *printing; // after that, the run of another SM, for what it prints
    uint32_t next_printing;
    uint64_t printing_instructions;
    bool is_timed;
    char *deadlock;
    Error failure;
    Checkpoints checkpoints;
    Checkpoint bookmark;                  // a little before the cycle last explained; no pages until then
    Simulation head, replayer, explainer; // each owns its chip's pages
};

static Model *model_new(const ModelSetup *setup, const ChipLayout *known, Error *error);
static void destroy(void *self);

static void attach(Model *model, Simulation *simulation, Pages *pages)
{
    simulation_attach(simulation, &model->layout, pages, simulation == &model->head ? model->counts : NULL);
}

static void run_to(Sm *sm, Cycle end)
{
    while (sm->state->now < end && sm->state->status == SM_RUNNING)
        sm_run(sm, end, UINT64_MAX);
}

// Brings a simulation to the start of `cycle` from the nearest state that is not past it.
static Sm *seek(Model *model, Simulation *simulation, Cycle cycle)
{
    Sm *sm = simulation->sms;
    const Checkpoint *from = checkpoints_find(&model->checkpoints, cycle);
    if (model->bookmark.pages && model->bookmark.cycle <= cycle && model->bookmark.cycle > from->cycle)
        from = &model->bookmark;
    if (!sm->pages || sm->state->now > cycle || sm->state->now < from->cycle) {
        pages_free(simulation->chip.pages);
        attach(model, simulation, pages_fork(from->pages));
    }
    sm->sink = &model->layout.nowhere;
    run_to(sm, cycle);
    return sm;
}

static void replay(void *self, Cycle from, Cycle to, WarpCell *before, ChangeSink *sink)
{
    Model *model = self;
    Sm *sm = seek(model, &model->replayer, from);
    for (uint32_t row = 0; row < model->plan.rows; row++)
        before[row] = sm->warps[row].cell;
    sm->sink = sink;
    run_to(sm, to);
}

static void detail(void *self, uint32_t row, Cycle cycle, WarpDetail *result)
{
    Model *model = self;
    Checkpoint *bookmark = &model->bookmark;
    if (!bookmark->pages || cycle < bookmark->cycle || cycle - bookmark->cycle > 4 * BOOKMARK_CYCLES) {
        const Sm *sm = seek(model, &model->explainer, cycle - MIN(cycle, BOOKMARK_CYCLES));
        pages_free(bookmark->pages);
        *bookmark = (Checkpoint){sm->state->now, sm->state->instructions, pages_fork(sm->pages)};
        attach(model, &model->explainer, sm->pages);
    }
    sm_explain(seek(model, &model->explainer, cycle + 1), row, cycle, result);
}

static SourceStatus conclude(Model *model, Cycle *reached, Error *error)
{
    const SmState *state = model->head.sms->state;
    *reached = state->now;
    if (state->status == SM_FAILED) {
        if (error)
            *error = model->failure;
        return SOURCE_FAILED;
    }
    if (state->status == SM_DEADLOCKED && !model->deadlock)
        model->facts.deadlock = model->deadlock = barrier_describe_deadlock(model->head.sms);
    if (state->status == SM_RUNNING && state->now < model->plan.cycle_limit)
        return SOURCE_RUNNING;
    if (state->status == SM_FINISHED)
        *reached -= 1; // the cycle in which the last warp had left
    model->facts.hit_cycle_limit = state->status == SM_RUNNING && sm_has_more_to_issue(model->head.sms);
    return SOURCE_FINISHED;
}

static void note_free_bandwidth(Model *model)
{
    RunFacts *facts = &model->facts;
    bool is_scattered = facts->counts.load_sectors + facts->counts.store_sectors >
                        2 * (facts->counts.least_load_sectors + facts->counts.least_store_sectors);
    if (is_scattered && model->plan.machine.memory_bandwidth == 0)
        notes_add(&facts->assumptions,
                  "This machine's memory has no limit on its bandwidth, so scattered accesses cost no time. "
                  "Set memory-bandwidth, or a real gpu, to see their cost.");
}

static void update_facts(Model *model)
{
    RunFacts *facts = &model->facts;
    facts->counts = steady_counts(&model->steady, model->head.sms);
    note_free_bandwidth(model);
    facts->repeated_cycles = model->steady.repeated_cycles;
    facts->launch.is_extrapolated = facts->repeated_cycles > 0;
    facts->busiest_unit_cycles = 0;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        if (facts->counts.most_busy[resource] > facts->busiest_unit_cycles) {
            facts->busiest_unit = resource_table[resource].phrase;
            facts->busiest_unit_cycles = facts->counts.most_busy[resource];
        }
    }
    if (model->guesses.count == 0)
        return;
    doubts_free(&facts->doubts);
    plan_state_doubts(&model->plan, &facts->doubts);
    guesses_add_doubts(&model->guesses, model->head.sms->state->instructions, &facts->doubts);
}

// As sm_run, with a pause at the end of each step of the gauges.
static void run_gauged(Sm *sm, Cycle end, uint64_t instruction_limit)
{
    const SmState *state = sm->state;
    bool had_exit = state->has_had_exit, goes_on;
    do {
        sm_run(sm, MIN(end, gauges_step_end(sm->gauges)), instruction_limit);
        goes_on = state->status == SM_RUNNING && state->now < end;
        if (state->now == gauges_step_end(sm->gauges) || !goes_on)
            sm_read_gauges(sm);
    } while (goes_on && state->instructions < instruction_limit && state->has_had_exit == had_exit);
}

static SourceStatus advance_own_sm(Model *model, ChangeSink *sink, Cycle *reached, Error *error)
{
    Sm *sm = model->head.sms;
    if (sm->state->has_had_exit && !model->plan.pins && !deal_step(model->layout.chip.deal)) {
        *reached = sm->state->now;
        return SOURCE_RUNNING;
    }
    if (!model->settings.totals_only &&
        sm->state->instructions >= checkpoints_next_due(&model->checkpoints)) {
        checkpoints_add(&model->checkpoints, sm->pages, sm->state->now, sm->state->instructions);
        attach(model, &model->head, sm->pages);
    }
    sm->sink = sink;
    (sm->gauges ? run_gauged : sm_run)(sm, model->plan.cycle_limit,
                                       sm->state->instructions + STEP_INSTRUCTIONS);
    model->facts.findings.lacks_printed |=
        model->facts.findings.printed_count && model->steady.repeated_cycles;
    if (model->extrapolates)
        steady_watch(&model->steady, sm);
    update_facts(model);
    return conclude(model, reached, error);
}

static void take_time_of(LaunchFacts *launch, const Model *model, Cycle end)
{
    Cycle cycles = end + model->steady.repeated_cycles;
    launch->is_extrapolated |= model->facts.launch.is_extrapolated;
    if (cycles > launch->cycles) {
        launch->cycles = cycles;
        launch->busiest_sm = model->plan.sm;
    }
}

static bool has_ended(const Model *model)
{
    return !model->facts.deadlock && !model->facts.hit_cycle_limit;
}

static Model *model_of_sm(const Model *model, uint32_t sm, Error *error)
{
    Settings settings = model->settings;
    ModelSetup setup = model->setup;
    settings_set_number(&settings, SETTING_SM, sm);
    settings.totals_only = true;
    setup.settings = &settings;
    return model_new(&setup, &model->layout.chip, error);
}

// The next SM that may end after this one, or this one if there is none. Where SMs draw their work from a
// counter, only a run tells: a few show whether the pieces differ, and if so, more are run. The first SM is
// always among them, since it draws the most.
static uint32_t next_rival(const Model *model)
{
    enum { FEW_RIVALS = 2 };
    static const double places[] = {0, 0, 0.38, 0, 0, 0.62, 0.15, 0.77}; // along the SMs, and so many further
    static const uint32_t steps[] = {0, 1, 0, 2, 3, 0, 0, 0};
    const Plan *plan = &model->plan;
    uint32_t busy = model->layout.chip.busy_clusters, passed = 0;
    if (model->head.sms->state->draws <= 1 || plan->blocks > plan->first_wave)
        return model->others_run == 0 ? deal_busiest_sm(model->layout.chip.deal, plan->sm) : plan->sm;
    for (size_t i = 0; i < COUNT_OF(places) && (model->has_uneven_draws || passed < FEW_RIVALS); i++) {
        uint32_t cluster = ((uint32_t)(places[i] * busy) + steps[i]) % busy;
        if (cluster != plan->sm / plan->cluster_sms && passed++ == model->others_run)
            return cluster * plan->cluster_sms;
    }
    return plan->sm;
}

static void compare_draws(Model *model, Cycle end, Cycle other_end)
{
    const double UNEVEN = 1.1;
    uint64_t own = model->head.sms->state->draws;
    if (own <= 1 || model->other->head.sms->state->draws != own ||
        (double)MAX(end, other_end) < UNEVEN * (double)MIN(end, other_end))
        return;
    model->has_uneven_draws = true;
    notes_add(&model->facts.doubts.reasons[CONFIDENCE_LOW],
              "The SMs draw pieces of work of unequal length from a counter. The time is that of the slowest "
              "of a few, which draw in turn.");
}

// The launch lasts as long as its busiest SM. Unless that is this one, it gets a run of its own.
static SourceStatus time_launch(Model *model, Cycle end, Error *error)
{
    Deal *deal = model->layout.chip.deal;
    LaunchFacts *launch = &model->facts.launch;
    uint32_t rival = next_rival(model);
    if (rival != model->plan.sm) {
        if (!model->other && !(model->other = model_of_sm(model, rival, error)))
            return SOURCE_FAILED;
        Cycle other_end;
        SourceStatus status = advance_own_sm(model->other, &model->layout.nowhere, &other_end, error);
        if (status != SOURCE_FINISHED || !has_ended(model->other))
            return status;
        take_time_of(launch, model->other, other_end);
        doubts_add_all(&model->facts.doubts, &model->other->facts.doubts);
        compare_draws(model, end, other_end);
        destroy(model->other);
        model->other = NULL;
        model->others_run++;
        return SOURCE_RUNNING;
    }
    take_time_of(launch, model, end);
    weak_spots_add_doubts(&model->plan, model->layout.chip.sharing, model->counts,
                          end + model->steady.repeated_cycles, &model->facts.doubts);
    launch->scale = deal_scale(deal, model->plan.sm);
    launch->is_uneven = deal_is_uneven(deal);
    if (launch->is_uneven && launch->busy_sms > 1)
        notes_add(&model->facts.doubts.reasons[CONFIDENCE_MEDIUM],
                  "The blocks do unequal work, so the time depends on which of them share an SM, and that is "
                  "estimated.");
    return SOURCE_FINISHED;
}

// Once this SM has printed, the others are run too, as far as a budget allows.
static SourceStatus gather_printed(Model *model, Error *error)
{
    Findings *findings = &model->facts.findings;
    model->next_printing += model->next_printing == model->plan.sm;
    if (!findings->printed_count || model->next_printing >= model->facts.launch.busy_sms)
        return SOURCE_FINISHED;
    findings->lacks_printed |= model->printing_instructions > PRINTING_INSTRUCTIONS;
    if (findings->lacks_printed)
        return SOURCE_FINISHED;
    if (!model->printing && !(model->printing = model_of_sm(model, model->next_printing, error)))
        return SOURCE_FAILED;
    Cycle end;
    SourceStatus status = advance_own_sm(model->printing, &model->layout.nowhere, &end, error);
    model->printing_instructions += STEP_INSTRUCTIONS;
    if (status != SOURCE_FINISHED)
        return status;
    findings_merge_printed(findings, &model->printing->facts.findings);
    destroy(model->printing);
    model->printing = NULL;
    model->next_printing++;
    return SOURCE_RUNNING;
}

// Only this SM was seen, so its work stands for the launch's. Others may have had more blocks, and ended
// later.
static void conclude_pinned(Model *model, Cycle end)
{
    const SmState *state = model->head.sms->state;
    RunFacts *facts = &model->facts;
    double whole = (double)model->plan.pins->stamps->launch_ns * (double)model->plan.machine.clock_hz / 1e9;
    facts->launch.cycles = MAX(end, (Cycle)whole);
    facts->launch.busiest_sm = model->plan.sm;
    facts->launch.scale = (double)facts->launch.blocks / (double)model->plan.blocks;
    pins_state_fit(model->plan.pins, state->stamps_met, state->stamps_late, &facts->assumptions,
                   &facts->doubts);
    model->is_timed = true;
}

static SourceStatus advance(void *self, ChangeSink *sink, Cycle *reached, Error *error)
{
    Model *model = self;
    SourceStatus status = model->other || model->others_run || model->is_timed
                              ? conclude(model, reached, error)
                              : advance_own_sm(model, sink, reached, error);
    if (status == SOURCE_FINISHED && model->plan.pins && has_ended(model))
        conclude_pinned(model, *reached);
    if (status != SOURCE_FINISHED || !model->setup.times_launch || model->plan.pins || !has_ended(model))
        return status;
    status = model->is_timed ? status : time_launch(model, *reached, error);
    model->is_timed = status == SOURCE_FINISHED;
    return model->is_timed ? gather_printed(model, error) : status;
}

// How long a block takes is known only afterwards, so a run of one wave has no fraction.
static double fraction(void *self)
{
    const Model *model = self;
    const SmState *state = model->head.sms->state;
    if (model->plan.blocks <= model->plan.first_wave)
        return -1;
    double blocks = (double)(state->blocks_started - MIN(state->blocks_started, model->plan.first_wave));
    return MAX(blocks / (double)model->plan.blocks, (double)state->now / (double)model->plan.cycle_limit);
}

static void destroy(void *self)
{
    Model *model = self;
    if (model->other)
        destroy(model->other);
    if (model->printing)
        destroy(model->printing);
    steady_free(&model->steady);
    guesses_free(&model->guesses);
    gauges_free(&model->gauges);
    checker_free(model->checker);
    findings_free(&model->facts.findings);
    doubts_free(&model->facts.doubts);
    free(model->counts);
    checkpoints_free(&model->checkpoints);
    pages_free(model->bookmark.pages);
    pages_free(model->head.chip.pages);
    pages_free(model->replayer.chip.pages);
    pages_free(model->explainer.chip.pages);
    simulation_free_layout(&model->layout);
    plan_free(&model->plan);
    notes_free(&model->facts.assumptions);
    notes_free(&model->facts.warnings);
    free(model->labels);

    free(model->deadlock);
    free(model);
}

static InstructionLabel *label_instructions(const Program *program)
{
    InstructionLabel *labels = alloc_new(program->instruction_count + 1, sizeof *labels);
    for (size_t index = 0; index < program->instruction_count; index++) {
        const Instruction *instruction = &program->instructions[index];
        bool has_file = instruction->line > 0 && instruction->file < program->file_count;
        labels[index] = (InstructionLabel){
            .opcode = instruction->mnemonic,
            .text = instruction->text,
            .file = has_file ? program->files[instruction->file].path : NULL,
            .line = instruction->line,
            .has_pc = program->kind != PROGRAM_SKETCH,
            .short_wait = short_wait_family(instruction->mnemonic),
            .pc = instruction->pc,
        };
    }
    return labels;
}

static void state_facts(Model *model)
{
    const Plan *plan = &model->plan;
    uint32_t max_warps = (uint32_t)plan->machine.sm.max_warps;
    model->labels = label_instructions(plan->program);
    model->facts = (RunFacts){
        .provenance = plan->pins ? PROVENANCE_STAMPED : PROVENANCE_MODEL,
        .slowdown = plan->pins ? plan->pins->stamps->slowdown : 0,
        .gpu = plan->machine.name,
        .kernel = plan->program->name && plan->program->name[0] ? plan->program->name : NULL,
        .policy = plan->pins ? NULL : setting_choice(SETTING_POLICY, (int)plan->machine.policy),
        .sm = plan->sm,
        .warp_size = plan->launch.warp_size,
        .schedulers = plan->schedulers,
        .slots = plan->slots,
        .sm_slots = max_warps == plan->rows ? 0 : max_warps,
        .instructions = model->labels,
        .instruction_count = (uint32_t)plan->program->instruction_count,
        .program = plan->program,
        .instruction_counts = model->counts,
        .launch = plan_launch_facts(plan, settings_has(&model->settings, SETTING_CLOCK_MHZ) ||
                                              settings_has(&model->settings, SETTING_PEAK_FLOPS)),
    };
    plan_state_assumptions(plan, &model->facts.assumptions);
    plan_state_doubts(plan, &model->facts.doubts);
}

// `known` is from the run of another SM of the same launch, or NULL.
static Model *model_new(const ModelSetup *setup, const ChipLayout *known, Error *error)
{
    Model *model = alloc_new(1, sizeof *model);
    Pages *pages = model->head.chip.pages = pages_new();
    if (!plan_init(&model->plan, setup, pages, error)) {
        destroy(model);
        return NULL;
    }
    model->settings = *setup->settings;
    model->setup =
        (ModelSetup){setup->program,       &model->machine,     &model->plan.launch, &model->settings,
                     setup->make_executor, setup->times_launch, setup->stamps};
    model->machine = *setup->machine;
    model->extrapolates =
        model->settings.totals_only && !settings_has(&model->settings, SETTING_CYCLES) && !setup->stamps;
    model->counts = alloc_new(setup->program->instruction_count + 1, sizeof *model->counts);
    state_facts(model);
    simulation_lay_out(&model->layout, &model->plan, pages, known);
    model->guesses = (Guesses){.program = setup->program, .assumptions = &model->facts.assumptions};

    Sm *head = model->head.sms;
    head->guesses = &model->guesses;
    model->facts.gauges = head->gauges = model->settings.totals_only || setup->stamps ? NULL : &model->gauges;
    head->findings = &model->facts.findings;
    head->checker = model->checker =
        known || setup->stamps ? NULL : checker_new(&model->plan, head->findings);
    head->error = &model->failure;
    checkpoints_add(&model->checkpoints, pages, 0, 0);
    attach(model, &model->head, pages);
    return model;
}

bool model_open(const ModelSetup *setup, SpanSource *source, Error *error)
{
    Model *model = model_new(setup, NULL, error);
    if (model)
        *source = (SpanSource){.self = model,
                               .facts = &model->facts,
                               .advance = advance,
                               .replay = replay,
                               .detail = detail,
                               .destroy = destroy,
                               .fraction = fraction};
    return model != NULL;
}
