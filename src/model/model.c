// The model as a source of spans: one copy of the SM runs ahead, and others replay behind it.
#include "model/model.h"

#include "base/alloc.h"
#include "model/checkpoints.h"
#include "model/chip/imbalance.h"
#include "model/sm/sm.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    STEP_INSTRUCTIONS = 4096, // about a third of a millisecond
    BOOKMARK_CYCLES = 256,    // how far a user can step back before it takes a checkpoint's replay
};

// One fork of the whole state. It owns the chip's pages.
typedef struct {
    Chip chip;
    Sm sm;
} Simulation;

typedef struct {
    Plan plan;
    ChipLayout chip_layout;
    SmLayout sm_layout;
    RunFacts facts;
    InstructionLabel *labels;
    const char **noted;
    char *deadlock;
    Error failure;
    Checkpoints checkpoints;
    Checkpoint bookmark; // a little before the cycle last explained; no pages until then
    ChangeSink nowhere;
    Simulation head, replayer, explainer;
} Model;

static void ignore_change(ChangeSink *sink, Cycle cycle, uint32_t row, const WarpCell *cell)
{
    (void)sink, (void)cycle, (void)row, (void)cell;
}

// Needed at the start, and after each fork of the pages.
static void attach(const Model *model, Simulation *simulation, Pages *pages)
{
    simulation->chip = chip_attach(&model->plan, &model->chip_layout, pages);
    simulation->sm.id = model->plan.sm;
    simulation->sm.layout = &model->sm_layout;
    sm_attach(&simulation->sm, &simulation->chip);
}

// Brings a simulation to the start of `cycle` from the nearest state that is not past it.
static Sm *seek(Model *model, Simulation *simulation, Cycle cycle)
{
    Sm *sm = &simulation->sm;
    const Checkpoint *from = checkpoints_find(&model->checkpoints, cycle);
    if (model->bookmark.pages && model->bookmark.cycle <= cycle && model->bookmark.cycle > from->cycle)
        from = &model->bookmark;
    if (!sm->pages || sm->state->now > cycle || sm->state->now < from->cycle) {
        pages_free(simulation->chip.pages);
        attach(model, simulation, pages_fork(from->pages));
    }
    sm->sink = &model->nowhere;
    sm_run(sm, cycle, UINT64_MAX);
    return sm;
}

static void replay(void *self, Cycle from, Cycle to, WarpCell *before, ChangeSink *sink)
{
    Model *model = self;
    Sm *sm = seek(model, &model->replayer, from);
    for (uint32_t row = 0; row < model->plan.rows; row++)
        before[row] = sm->warps[row].cell;
    sm->sink = sink;
    sm_run(sm, to, UINT64_MAX);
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
    const SmState *state = model->head.sm.state;
    *reached = state->now;
    if (state->status == SM_FAILED) {
        if (error)
            *error = model->failure;
        return SOURCE_FAILED;
    }
    if (state->status == SM_DEADLOCKED && !model->deadlock)
        model->facts.deadlock = model->deadlock = barrier_describe_deadlock(&model->head.sm);
    if (state->status == SM_RUNNING && state->now < model->plan.cycle_limit)
        return SOURCE_RUNNING;
    if (state->status == SM_FINISHED)
        *reached -= 1; // the cycle in which the last warp had left
    model->facts.hit_cycle_limit = state->status == SM_RUNNING && sm_has_more_to_issue(&model->head.sm);
    return SOURCE_FINISHED;
}

static SourceStatus advance(void *self, ChangeSink *sink, Cycle *reached, Error *error)
{
    Model *model = self;
    Sm *sm = &model->head.sm;
    if (sm->state->instructions >= checkpoints_next_due(&model->checkpoints)) {
        checkpoints_add(&model->checkpoints, sm->pages, sm->state->now, sm->state->instructions);
        attach(model, &model->head, sm->pages);
    }
    sm->sink = sink;
    sm_run(sm, model->plan.cycle_limit, sm->state->instructions + STEP_INSTRUCTIONS);
    model->facts.counts = sm_counts(sm);
    sm_name_busiest(sm, &model->facts);
    return conclude(model, reached, error);
}

// How long a block takes is known only afterwards, so a run of one wave has no fraction.
static double fraction(void *self)
{
    const Model *model = self;
    const SmState *state = model->head.sm.state;
    if (model->plan.blocks <= model->plan.first_wave)
        return -1;
    double blocks = (double)(state->blocks_started - MIN(state->blocks_started, model->plan.first_wave));
    return MAX(blocks / (double)model->plan.blocks, (double)state->now / (double)model->plan.cycle_limit);
}

static void destroy(void *self)
{
    Model *model = self;
    checkpoints_free(&model->checkpoints);
    pages_free(model->bookmark.pages);
    pages_free(model->head.chip.pages);
    pages_free(model->replayer.chip.pages);
    pages_free(model->explainer.chip.pages);
    free(model->chip_layout.sharing);
    plan_free(&model->plan);
    notes_free(&model->facts.assumptions);
    notes_free(&model->facts.warnings);
    free(model->labels);
    free((void *)model->noted);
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
        .provenance = PROVENANCE_MODEL,
        .gpu = plan->machine.name,
        .kernel = plan->program->name && plan->program->name[0] ? plan->program->name : NULL,
        .policy = setting_choice(SETTING_POLICY, (int)plan->machine.policy),
        .sm = plan->sm,
        .schedulers = plan->schedulers,
        .slots = plan->slots,
        .sm_slots = max_warps == plan->rows ? 0 : max_warps,
        .instructions = model->labels,
        .instruction_count = (uint32_t)plan->program->instruction_count,
    };
    plan_state_assumptions(plan, &model->facts.assumptions);
}

bool model_open(const ModelSetup *setup, SpanSource *source, Error *error)
{
    Model *model = alloc_new(1, sizeof *model);
    Pages *pages = model->head.chip.pages = pages_new();
    if (!plan_init(&model->plan, setup, pages, error)) {
        destroy(model);
        return false;
    }
    state_facts(model);
    model->nowhere.change = ignore_change;
    model->sm_layout = sm_add_pages(&model->plan, pages);
    model->chip_layout = chip_lay_out(&model->plan, pages);
    imbalance_note(&model->plan, pages, &model->facts.assumptions);
    model->noted = (const char **)alloc_new(setup->program->instruction_count + 1, sizeof *model->noted);

    Sm *head = &model->head.sm;
    head->assumptions = &model->facts.assumptions;
    head->noted = model->noted;
    head->error = &model->failure;
    attach(model, &model->head, pages);
    sm_reset(head);
    checkpoints_add(&model->checkpoints, pages, 0, 0);
    attach(model, &model->head, pages);
    *source = (SpanSource){.self = model,
                           .facts = &model->facts,
                           .advance = advance,
                           .replay = replay,
                           .detail = detail,
                           .destroy = destroy,
                           .fraction = fraction};
    return true;
}
