// The model as a source of spans: one copy of the SM runs ahead, and others replay behind it.
#include "model/model.h"

#include "base/alloc.h"
#include "model/checkpoints.h"
#include "model/chip/imbalance.h"
#include "model/chip/sharing.h"
#include "model/sm/sm.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    STEP_INSTRUCTIONS = 4096, // about a third of a millisecond
    BOOKMARK_CYCLES = 256,    // how far a user can step back before it takes a checkpoint's replay
};

typedef struct {
    Plan plan;
    SmLayout layout;
    RunFacts facts;
    InstructionLabel *labels;
    const char **noted;
    char *deadlock;
    Error failure;
    Checkpoints checkpoints;
    Checkpoint bookmark; // a little before the cycle last explained; no pages until then
    ChangeSink nowhere;
    Sm head, replayer, explainer;
} Model;

static void ignore_change(ChangeSink *sink, Cycle cycle, uint32_t row, const WarpCell *cell)
{
    (void)sink, (void)cycle, (void)row, (void)cell;
}

// Brings `sm` to the start of `cycle` from the nearest state that is not past it.
static void seek(Model *model, Sm *sm, Cycle cycle)
{
    // The explainer starts early enough to have seen every result that is still on its way.
    Cycle latest = sm == &model->explainer ? cycle - MIN(cycle, BOOKMARK_CYCLES) : cycle;
    const Checkpoint *from = checkpoints_find(&model->checkpoints, latest);
    if (model->bookmark.pages && model->bookmark.cycle <= cycle && model->bookmark.cycle > from->cycle)
        from = &model->bookmark;
    if (!sm->pages || sm->core->now > cycle || sm->core->now < from->cycle) {
        pages_free(sm->pages);
        sm_attach(sm, pages_fork(from->pages));
    }
    sm->sink = &model->nowhere;
    sm_run(sm, cycle, UINT64_MAX);
}

static void replay(void *self, Cycle from, Cycle to, WarpCell *before, ChangeSink *sink)
{
    Model *model = self;
    Sm *sm = &model->replayer;
    seek(model, sm, from);
    for (uint32_t row = 0; row < model->plan.rows; row++)
        before[row] = sm->warps[row].cell;
    sm->sink = sink;
    sm_run(sm, to, UINT64_MAX);
}

static void detail(void *self, uint32_t row, Cycle cycle, WarpDetail *result)
{
    Model *model = self;
    Sm *sm = &model->explainer;
    Checkpoint *bookmark = &model->bookmark;
    if (!bookmark->pages || cycle < bookmark->cycle || cycle - bookmark->cycle > 4 * BOOKMARK_CYCLES) {
        seek(model, sm, cycle - MIN(cycle, BOOKMARK_CYCLES));
        pages_free(bookmark->pages);
        *bookmark = (Checkpoint){sm->core->now, sm->core->instructions, pages_fork(sm->pages)};
        sm_attach(sm, sm->pages);
    }
    seek(model, sm, cycle + 1);
    sm_explain(sm, row, cycle, result);
}

static SourceStatus conclude(Model *model, Cycle *reached, Error *error)
{
    const Core *core = model->head.core;
    *reached = core->now;
    if (core->status == SM_FAILED) {
        if (error)
            *error = model->failure;
        return SOURCE_FAILED;
    }
    if (core->status == SM_DEADLOCKED && !model->deadlock)
        model->facts.deadlock = model->deadlock = barrier_describe_deadlock(&model->head);
    if (core->status == SM_RUNNING && core->now < model->plan.cycle_limit)
        return SOURCE_RUNNING;
    if (core->status == SM_FINISHED)
        *reached -= 1; // the cycle in which the last warp had left
    model->facts.hit_cycle_limit = core->status == SM_RUNNING && sm_has_more_to_issue(&model->head);
    return SOURCE_FINISHED;
}

static SourceStatus advance(void *self, ChangeSink *sink, Cycle *reached, Error *error)
{
    Model *model = self;
    Sm *sm = &model->head;
    if (sm->core->instructions >= checkpoints_next_due(&model->checkpoints)) {
        checkpoints_add(&model->checkpoints, sm->pages, sm->core->now, sm->core->instructions);
        sm_attach(sm, sm->pages);
    }
    sm->sink = sink;
    sm_run(sm, model->plan.cycle_limit, sm->core->instructions + STEP_INSTRUCTIONS);
    model->facts.counts = sm_counts(sm);
    sm_name_busiest(sm, &model->facts);
    return conclude(model, reached, error);
}

// How long a block takes is known only afterwards, so a run of one wave has no fraction.
static double fraction(void *self)
{
    const Model *model = self;
    const Core *core = model->head.core;
    if (model->plan.blocks <= model->plan.first_wave)
        return -1;
    double blocks = (double)(core->blocks_started - MIN(core->blocks_started, model->plan.first_wave));
    return MAX(blocks / (double)model->plan.blocks, (double)core->now / (double)model->plan.cycle_limit);
}

static void destroy(void *self)
{
    Model *model = self;
    checkpoints_free(&model->checkpoints);
    pages_free(model->bookmark.pages);
    pages_free(model->head.pages);
    pages_free(model->replayer.pages);
    pages_free(model->explainer.pages);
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
    Pages *pages = model->head.pages = pages_new();
    if (!plan_init(&model->plan, setup, pages, error)) {
        destroy(model);
        return false;
    }
    state_facts(model);
    model->nowhere.change = ignore_change;
    model->layout = sm_add_pages(&model->plan, pages);
    sharing_survey(&model->plan, pages);
    imbalance_note(&model->plan, pages, &model->facts.assumptions);
    model->noted = (const char **)alloc_new(setup->program->instruction_count + 1, sizeof *model->noted);
    model->head = model->replayer = model->explainer =
        (Sm){.plan = &model->plan, .layout = &model->layout, .notes_every_result = !model->plan.uses_control};
    model->explainer.notes_every_result = true;

    Sm *head = &model->head;
    head->assumptions = &model->facts.assumptions;
    head->noted = model->noted;
    head->error = &model->failure;
    sm_attach(head, pages);
    sm_reset(head);
    checkpoints_add(&model->checkpoints, pages, 0, 0);
    sm_attach(head, pages);
    *source = (SpanSource){.self = model,
                           .facts = &model->facts,
                           .advance = advance,
                           .replay = replay,
                           .detail = detail,
                           .destroy = destroy,
                           .fraction = fraction};
    return true;
}
