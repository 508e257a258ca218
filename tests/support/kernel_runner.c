#include "kernel_runner.h"

#include "base/alloc.h"
#include "base/text.h"
#include "exec/sass/contents.h"
#include "exec/sass/sass_executor.h"
#include "formats/kernel/kernel_file.h"
#include "settings/resolve.h"
#include "support.h"

#include <string.h>

enum { WARPS = RUNNER_THREADS / WARP_LANES, INSTRUCTION_LIMIT = 20000000, KEPT = 4096 };

// What tests are handed stays reachable from here, so that it does not count as a leak.
static void *volatile kept[KEPT];
static size_t kept_count;

static void *keep(void *pointer)
{
    ck_assert_uint_lt(kept_count, KEPT);
    return kept[kept_count++] = pointer;
}

static KernelFile *open_once(const char *path)
{
    static char last_path[1024];
    static KernelFile *file;
    if (*path == '/' && strcmp(path, last_path) == 0)
        return file;
    Error error = {0};
    Input *input = input_open(path, NULL, &error);
    file = input ? keep((text_ends(path, ".cu") ? cuda_read : sass_read)(input, &posix_host, NULL, &error))
                 : NULL;
    ck_assert_msg(file, "%s", error.message);
    input_close(input);
    strncpy(last_path, path, sizeof last_path - 1);
    return file;
}

const Program *kernel_load(const char *path, const char *kernel, const char *args)
{
    Error error = {0};
    Settings settings = {0};
    Notes kernels = {0}, warnings = {0};
    settings_set_number(&settings, SETTING_COMPILER, COMPILER_BUILTIN);
    ck_assert(!kernel || settings_parse(&settings, SETTING_KERNEL, kernel, &error));
    ck_assert(!args || settings_parse(&settings, SETTING_ARGS, args, &error));
    Program *program =
        kernel_file_program(open_once(path), &settings, NULL, &kernels, &warnings, NULL, &error);
    ck_assert_msg(program, "%s", error.message);
    notes_free(&kernels);
    notes_free(&warnings);
    return keep(program);
}

const Program *kernel_from_lines(const char *lines, const char *args)
{
    Buffer text = {0};
    buffer_add(&text, "code for sm_90\nFunction : lines\n");
    for (const char *c = lines; *c; c++) {
        if (*c == '\n' && c[-1] != ':')
            buffer_add_char(&text, ';');
        buffer_add_char(&text, *c);
    }
    write_file("lines.sass", buffer_text(&text));
    buffer_free(&text);
    return kernel_load("lines.sass", NULL, args);
}

static void record(KernelOutcome *outcome, const Instruction *instruction, uint32_t warp,
                   const Effect *effect)
{
    outcome->instructions++;
    outcome->issues[instruction->opcode]++;
    if (effect->assumption && !strstr(buffer_text(&outcome->assumptions), effect->assumption))
        buffer_printf(&outcome->assumptions, "%s\n", effect->assumption);
    const Access *access = &effect->access;
    if (effect->kind != EFFECT_ACCESS)
        return;
    outcome->assumed_lanes |= access->assumed;
    for (unsigned lane = 0;
         access->kind == ACCESS_STORE && access->space == ACCESS_GLOBAL && lane < WARP_LANES; lane++)
        if (access->lanes >> lane & 1)
            outcome->shown[warp * WARP_LANES + lane] = access->addresses[lane];
}

static void record_stores(KernelOutcome *outcome, const Executor *base, Pages *pages, uint32_t warp,
                          const Access *access)
{
    const SassExecutor *executor = (const SassExecutor *)base;
    SassStep step = {
        .executor = executor, .pages = pages, .warp = pages_write(pages, executor->first_warp + warp)};
    Contents contents = contents_open(&step, ACCESS_GLOBAL);
    FOR_EACH_LANE(lane, access->lanes & ~access->assumed)
    for (uint64_t at = access->addresses[lane], value; at < access->addresses[lane] + access->width;
         at += 4) {
        bool is_known = contents_read(&contents, lane, at, MIN(access->width, 4U), &value);
        ARRAY_PUSH(outcome->stores, outcome->store_count, outcome->store_capacity,
                   (StoredWord){at, (uint32_t)value, is_known});
    }
}

// Runs a warp until it ends or reaches a barrier, and returns its next instruction.
static uint32_t run_stretch(const ExecutorSetup *setup, const Executor *executor, uint32_t warp,
                            uint32_t next, KernelOutcome *outcome)
{
    Effect effect = {.kind = EFFECT_NONE};
    while (next != EXECUTOR_DONE && effect.kind != EFFECT_BARRIER) {
        effect.kind = EFFECT_NONE;
        effect.assumption = NULL;
        if (!executor->execute(executor, setup->pages, warp, outcome->instructions, &effect, NULL) ||
            outcome->instructions == INSTRUCTION_LIMIT)
            ck_abort_msg("%s does not end", setup->program->name);
        record(outcome, &setup->program->instructions[next], warp, &effect);
        if (effect.kind == EFFECT_ACCESS && effect.access.space == ACCESS_GLOBAL &&
            effect.access.kind == ACCESS_STORE)
            record_stores(outcome, executor, setup->pages, warp, &effect.access);
        next = effect.next;
    }
    return next;
}

const KernelOutcome *kernel_run(const Program *program, unsigned threads)
{
    Settings settings = {0};
    settings_set_number(&settings, SETTING_BLOCK, threads);
    return kernel_run_block(program, &settings, 0);
}

const KernelOutcome *kernel_run_block(const Program *program, const Settings *settings, uint64_t block)
{
    Machine machine;
    Launch launch;
    ck_assert(machine_resolve(settings, &machine, NULL) && launch_resolve(settings, &machine, &launch, NULL));
    ExecutorSetup setup = {.program = program,
                           .launch = &launch,
                           .pages = pages_new(),
                           .warp_slots = WARPS,
                           .block_slots = 1,
                           .sm_count = 1};
    Executor *executor = sass_executor_new(&setup, settings, NULL);
    ((SassExecutor *)executor)->reads_global = true; // so that it keeps what is stored
    KernelOutcome *outcome = keep(alloc_new(1, sizeof *outcome));
    uint32_t next[WARPS], warps = (uint32_t)launch.block_warps;
    for (uint32_t warp = 0; warp < warps; warp++)
        next[warp] = executor->start(executor, setup.pages,
                                     &(WarpPlace){.slot = warp,
                                                  .block = block,
                                                  .warp = warp,
                                                  .lanes = launch_warp_lanes(&launch, 0, (int)warp)});
    for (bool running = true; running;) {
        running = false;
        for (uint32_t warp = 0; warp < warps; warp++) {
            next[warp] = run_stretch(&setup, executor, warp, next[warp], outcome);
            running |= next[warp] != EXECUTOR_DONE;
        }
    }
    executor->free(executor);
    pages_free(setup.pages);
    return outcome;
}
