#include "workspace/run.h"

#include "analysis/profile/profile.h"
#include "analysis/verdict.h"
#include "base/alloc.h"
#include "exec/sass/sass_executor.h"
#include "exec/sketch/sketch_executor.h"
#include "exec/traced/traced_executor.h"
#include "formats/document.h"
#include "formats/kernel/kernel_file.h"
#include "formats/launch.h"
#include "formats/trace/trace.h"
#include "model/model.h"
#include "program/script/formulas.h"
#include "program/sketch/sketch.h"
#include "program/suppose.h"
#include "settings/knob.h"
#include "settings/resolve.h"
#include "streams/stream_program.h"

#include <math.h>
#include <stdlib.h>

bool run_has_stamps(const Run *run)
{
    return run && run->recorded && run->recorded->stamps.warp_count > 0;
}

bool run_is_stamped(const Run *run)
{
    return run_has_stamps(run) && run->settings.numbers[SETTING_SOURCE] == FROM_MEASUREMENT;
}

// The first setting that asks for another run than the one that was measured, or SETTING_COUNT.
static SettingId first_what_if(const Run *run)
{
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        bool is_as_measured = id == SETTING_KERNEL || id == SETTING_CYCLES ||
                              (id == SETTING_SM && run->overrides.numbers[id] == run->recorded->stamps.sm);
        if (settings_has(&run->overrides, id) && setting_info(id)->scopes & (SCOPE_MODEL | SCOPE_LISTING) &&
            !is_as_measured)
            return id;
    }
    return SETTING_COUNT;
}

static bool choose_source(Run *run, Error *error)
{
    const char *note = run->recorded->note;
    SettingId what_if = first_what_if(run);
    bool can_be_measured = run_has_stamps(run) && what_if == SETTING_COUNT;
    SourceChoice source = (SourceChoice)settings_number(&run->overrides, SETTING_SOURCE,
                                                        can_be_measured ? FROM_MEASUREMENT : FROM_MODEL);
    settings_set_number(&run->settings, SETTING_SOURCE, source);
    if (note && (source == FROM_MEASUREMENT || !run_has_stamps(run)))
        notes_add(&run->warnings, "%s", note);
    if (source == FROM_MODEL || can_be_measured)
        return true;
    if (run_has_stamps(run))
        return error_set(error, "a measured run cannot change its %s; that needs source model",
                         setting_info(what_if)->name);
    return error_set(error, "this launch's warps were not measured. %s",
                     note ? note : "Record it with --kernel NAME.");
}

static bool start_model(Run *run, Error *error)
{
    static ExecutorMaker *const executors[] = {
        [PROGRAM_SKETCH] = sketch_executor_new,
        [PROGRAM_SASS] = sass_executor_new,
        [PROGRAM_TRACE] = traced_executor_new,
    };
    Program *program = (Program *)run->program;
    if ((run->recorded && !choose_source(run, error)) ||
        !machine_resolve(&run->settings, &run->machine, error) ||
        !launch_resolve(&run->settings, &run->machine, &run->launch, error) ||
        (settings_has(&run->settings, SETTING_SUPPOSE) &&
         !program_suppose(program, run->settings.suppose, error)))
        return error_locate(error, run->document->path, 0);
    if (program->kind == PROGRAM_SKETCH && run->machine.capability > 0)
        sketch_note_rolled_loads(program);
    ModelSetup setup = {run->program,
                        &run->machine,
                        &run->launch,
                        &run->settings,
                        executors[run->program->kind],
                        true,
                        run_is_stamped(run) ? &run->recorded->stamps : NULL};
    SpanSource source;
    if (!model_open(&setup, &source, error))
        return run_is_stamped(run) && error_locate(error, run->document->path, 0);
    run->timeline = timeline_new(source);
    return true;
}

// What compiled code says of itself goes under the user's settings.
static void take_program_defaults(const Program *program, Settings *settings)
{
    const ProgramLaunch *launch = &program->launch;
    const char *gpu = machine_name_for_capability((int)program->architecture);
    settings_parse(settings, SETTING_GPU, gpu ? gpu : "h100", NULL);
    if (launch->registers != PROGRAM_UNKNOWN)
        settings_set_number(settings, SETTING_REGS, launch->registers);
    if (launch->shared_bytes != PROGRAM_UNKNOWN)
        settings_set_number(settings, SETTING_SMEM, launch->shared_bytes);
    if (launch->barriers != PROGRAM_UNKNOWN)
        settings_set_number(settings, SETTING_BARRIERS, launch->barriers);
    if (launch->dynamic_shared_bytes)
        settings_set_number(settings, SETTING_DYNAMIC_SMEM, launch->dynamic_shared_bytes);
    if (launch->grid[0])
        settings_set_shape(settings, SETTING_GRID, (Dim3){launch->grid[0], launch->grid[1], launch->grid[2]});
    if (launch->cluster[0]) {
        Dim3 cluster = {launch->cluster[0], launch->cluster[1], launch->cluster[2]};
        settings_set_shape(settings, SETTING_CLUSTER, cluster);
        if (!launch->grid[0])
            settings_set_shape(settings, SETTING_GRID, cluster);
    }
    if (launch->block[0])
        settings_set_shape(settings, SETTING_BLOCK,
                           (Dim3){launch->block[0], launch->block[1], launch->block[2]});
}

// The `kernel` setting has picked the launch, and the launch picks the code.
static bool compile_recorded(Run *run, Progress *progress, Error *error)
{
    if (!run->recorded &&
        !(run->recorded = document_launch(run->document, &run->overrides, &run->kernels, progress, error)))
        return false;
    const RecordedLaunch *recorded = run->recorded;
    Settings settings = recorded->settings, given = run->overrides;
    Notes functions = {0};
    given.given[SETTING_KERNEL] = false;
    settings_merge(&settings, &given);
    run->program = kernel_file_program(recorded->code->kernels, &settings, &recorded->snapshot, &functions,
                                       &run->warnings, progress, error);
    notes_free(&functions);
    notes_add_all(&run->inputs, &recorded->inputs);
    // A what-if is another launch, whose time nobody has measured.
    run->measured_ns = first_what_if(run) == SETTING_COUNT ? recorded->measured_ns : NAN;
    return run->program != NULL;
}

bool run_compile(Run *run, Progress *progress, Error *error)
{
    Document *document = run->document;
    if (document->kind == DOCUMENT_SKETCH) {
        run->program = sketch_compile(document->path, document->text.data, document->text.length,
                                      &run->overrides, &run->settings, error);
        if (run->program)
            outline_read(&run->outline, run->program, &document->text, &run->settings);
        return run->program != NULL;
    }
    if (run->recorded || document->kind == DOCUMENT_SCHEDULE
            ? !compile_recorded(run, progress, error)
            : !(run->program = kernel_file_program(document->kernels, &run->overrides, NULL, &run->kernels,
                                                   &run->warnings, progress, error)))
        return false;
    notes_add_all(&run->inputs, &run->program->inputs);
    run->settings = (Settings){0};
    take_program_defaults(run->program, &run->settings);
    if (run->recorded)
        settings_merge(&run->settings, &run->recorded->settings);
    settings_merge(&run->settings, &run->overrides);
    run->settings.let_count = 0;
    return true;
}

static bool open_trace(Run *run, Error *error)
{
    run->trace = run->document->trace;
    const char *kernel = run_wanted_kernel(run);
    uint32_t sm = (uint32_t)settings_number(&run->settings, SETTING_SM, ID_NONE);
    run->is_preview = !run->document->is_whole;
    if (run->is_preview) {
        run->timeline = trace_preview(run->trace, kernel, sm);
        return true;
    }
    size_t index;
    if (!trace_find_part(run->trace, kernel, sm, &index, error))
        return error_locate(error, run->document->path, 0);
    run->timeline = trace_open(run->trace, index);
    return true;
}

static bool time_kernel(void *context, const char *path, const Settings *settings, KernelTime *time,
                        Progress *progress, Error *error)
{
    Run *streams = context;
    Settings totals = *settings;
    totals.totals_only = true;
    notes_add(&streams->inputs, "%s", path);
    Run *run = run_open_kernel(streams->document->host, path, &totals, progress, error);
    if (run)
        notes_add_all(&streams->inputs, &run->inputs);
    bool timed = run && run_finish(run, progress, error);
    const RunFacts *facts = timed ? timeline_facts(run->timeline) : NULL;
    if (facts && (facts->deadlock || facts->hit_cycle_limit))
        timed = error_at(error, path, 0, "the kernel does not end, so it cannot be timed: %s",
                         facts->deadlock ? facts->deadlock : "it reaches the `cycles` limit");
    if (timed) {
        time->duration_ns = MAX(1, llround(run_modelled_ns(run)));
        time->share = (double)run->launch.blocks / ((double)run->machine.sms * run->launch.blocks_per_sm);
    }
    run_release(run);
    return timed;
}

static bool kernel_exists(void *context, const char *path)
{
    return host_has(((const Run *)context)->document->host, path);
}

static bool run_stream_program(Run *run, Progress *progress, Error *error)
{
    const Document *document = run->document;
    KernelTimer timer = {time_kernel, kernel_exists, run};
    run->schedule = stream_program_run(document->path, document->text.data, document->text.length,
                                       &run->overrides, &run->settings, &timer, progress, error);
    return run->schedule &&
           (machine_resolve(&run->settings, &run->machine, error) || error_locate(error, document->path, 0));
}

static bool set_up(Run *run, Progress *progress, Error *error)
{
    Document *document = run->document;
    switch (document->kind) {
    case DOCUMENT_SKETCH:
    case DOCUMENT_KERNELS:
        return run_compile(run, progress, error) && start_model(run, error);
    case DOCUMENT_TRACE:
        run->kind = RUN_TRACE;
        return open_trace(run, error);
    case DOCUMENT_STREAM_PROGRAM:
        run->kind = RUN_STREAMS;
        return run_stream_program(run, progress, error);
    case DOCUMENT_SCHEDULE:
        if (settings_has(&run->overrides, SETTING_KERNEL) && document_has_launches(document))
            return run_compile(run, progress, error) && start_model(run, error);
        run->kind = RUN_STREAMS;
        run->schedule = document->schedule;
        return true;
    case DOCUMENT_PROFILE:
        run->kind = RUN_PROFILE;
        run->profile = document->profile;
        return profile_pick(run->profile, &run->settings, &(size_t){0}, error) ||
               error_locate(error, document->path, 0);
    case DOCUMENT_PTXAS_LOG:
        return error_at(error, document->path, 0,
                        "a ptxas log holds registers and shared memory, but no instructions to run.\n"
                        "Try: warpstep occupancy %s --block 256",
                        document->path);
    default:
        return error_at(error, document->path, 0, "a lesson cannot stand inside another input");
    }
}

void run_settings_in_force(const Run *run, Settings *settings)
{
    if (run_is_modelled(run))
        settings_in_force(&run->settings, &run->machine, run->kind == RUN_MODEL ? &run->launch : NULL,
                          settings);
    else
        *settings = run->settings;
}

const char *run_wanted_kernel(const Run *run)
{
    return settings_has(&run->settings, SETTING_KERNEL) ? run->settings.kernel : NULL;
}

unsigned run_scopes(const Run *run)
{
    static const unsigned scopes[DOCUMENT_LESSON + 1] = {
        [DOCUMENT_SKETCH] = SCOPE_MODEL,       [DOCUMENT_KERNELS] = SCOPE_MODEL | SCOPE_LISTING,
        [DOCUMENT_TRACE] = SCOPE_TRACE,        [DOCUMENT_STREAM_PROGRAM] = SCOPE_STREAMS,
        [DOCUMENT_SCHEDULE] = SCOPE_GPU_TRACE, [DOCUMENT_PROFILE] = SCOPE_PROFILE,
    };
    if (run->recorded)
        return SCOPE_MODEL | SCOPE_LISTING | SCOPE_RECORDED;
    bool has_code = false;
    for (int i = 0; run->document->kind == DOCUMENT_STREAM_PROGRAM && run->schedule &&
                    i < run->schedule->operation_count;
         i++)
        has_code |= run->schedule->operations[i].code_path != NULL;
    return scopes[run->document->kind] | (has_code ? SCOPE_MODEL | SCOPE_LISTING : 0);
}

Run *run_blank(Document *document, const Settings *overrides)
{
    Run *run = alloc_new(1, sizeof *run);
    run->document = document_keep(document);
    run->name = document->name;
    run->overrides = run->settings = *overrides;
    run->settings.let_count = 0;
    run->measured_ns = NAN;
    run->references = 1;
    notes_add_all(&run->warnings, &document->warnings);
    return run;
}

Run *run_new(Document *document, const Settings *overrides, Progress *progress, Error *error)
{
    Run *run = run_blank(document, overrides);
    if (formulas_apply(&run->overrides, error) && set_up(run, progress, error))
        return run;
    run_release(run);
    return NULL;
}

Run *run_of_launch(RecordedLaunch *launch, const Settings *overrides, Progress *progress, Error *error)
{
    Run *run = run_blank(launch->code, overrides);
    run->recorded = launch;
    launch->references++;
    if (set_up(run, progress, error))
        return run;
    run_release(run);
    return NULL;
}

Run *run_open_kernel(const Host *host, const char *path, const Settings *settings, Progress *progress,
                     Error *error)
{
    Document *document = document_open(host, path, progress, error);
    Run *run = NULL;
    if (document && (document->kind == DOCUMENT_SKETCH || document->kind == DOCUMENT_KERNELS))
        run = run_new(document, settings, progress, error);
    else if (document)
        error_at(error, path, 0, "this is not a kernel: a sketch, a listing or CUDA code was expected");
    document_release(document);
    return run;
}

Run *run_keep(Run *run)
{
    run->references++;
    return run;
}

void run_release(Run *run)
{
    if (!run || --run->references > 0)
        return;
    if (run->timeline)
        timeline_free(run->timeline);
    if (run->kind == RUN_MODEL) {
        program_free((Program *)run->program);
        outline_free(&run->outline);
    } else if (run->document->kind == DOCUMENT_STREAM_PROGRAM) {
        schedule_free(run->schedule);
    }
    launch_release(run->recorded);
    notes_free(&run->kernels);
    notes_free(&run->inputs);
    notes_free(&run->warnings);
    document_release(run->document);
    free(run);
}

bool run_is_modelled(const Run *run)
{
    return run->kind == RUN_MODEL || run->document->kind == DOCUMENT_STREAM_PROGRAM;
}

bool run_is_doubtful(const Run *run)
{
    return run_is(run, RUN_MODEL) && run->timeline &&
           doubts_confidence(&timeline_facts(run->timeline)->doubts) == CONFIDENCE_LOW;
}

const Error *run_fault(const Run *run)
{
    return run->fault.kind == ERROR_NONE ? NULL : &run->fault;
}

bool run_is_complete(const Run *run)
{
    return !run->is_preview && (!run->timeline || run_fault(run) || timeline_is_complete(run->timeline));
}

void run_add_warnings(const Run *run, Notes *warnings)
{
    notes_add_all(warnings, &run->warnings);
    if (run->timeline)
        notes_add_all(warnings, &timeline_facts(run->timeline)->warnings);
    if (run->kind == RUN_STREAMS)
        notes_add_all(warnings, &run->schedule->warnings);
}

double run_modelled_ns(const Run *run)
{
    Cycle cycles = MAX(timeline_end(run->timeline), timeline_facts(run->timeline)->launch.cycles);
    double clock_hz = timeline_facts(run->timeline)->launch.clock_hz;
    return (double)cycles * 1e9 / (clock_hz > 0 ? clock_hz : (double)run->machine.clock_hz);
}

// A measured time also holds the launch's own cost, which the model leaves out.
static void check_against_measurement(Run *run)
{
    enum { LAUNCH_NS = 2500 }; // Nsight Compute's duration less its active cycles, over tests/accuracy
    if (isnan(run->measured_ns) || !timeline_is_complete(run->timeline) || run_is_stamped(run))
        return;
    double modelled = run_modelled_ns(run), slack = FAR_FROM_MEASURED * run->measured_ns;
    if (modelled > run->measured_ns + slack || modelled + LAUNCH_NS < run->measured_ns - slack)
        notes_add(&timeline_doubts(run->timeline)->reasons[CONFIDENCE_LOW],
                  "The model takes %s where the GPU took %s, so it misses something that matters here.",
                  units_time(modelled).text, units_time(run->measured_ns).text);
}

bool run_reach(Run *run, uint64_t cycle, Progress *progress, Error *error)
{
    Error fault;
    if (!run->timeline || run_fault(run))
        return true;
    if (timeline_reach(run->timeline, cycle, progress, &fault)) {
        check_against_measurement(run);
        return true;
    }
    if (fault.kind != ERROR_CANCELLED)
        run->fault = fault;
    if (error)
        *error = fault;
    return false;
}

bool run_finish(Run *run, Progress *progress, Error *error)
{
    return run_reach(run, CYCLE_NONE, progress, error);
}
