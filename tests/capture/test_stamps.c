// Stamps without a GPU: the stamped code of tests/data/stamped runs on the model, and a run of the original
// that is held to the stamps which it stored must give that run's diagram back.
#include "../support/support.h"

#include "analysis/metrics.h"
#include "base/alloc.h"
#include "base/text.h"
#include "exec/sass/sass_executor.h"
#include "exec/sass/warp.h"
#include "formats/kernel/kernel_file.h"
#include "formats/recording/capture_files.h"
#include "host/posix.h"
#include "model/model.h"
#include "program/stamp/splice.h"
#include "settings/resolve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LOG UINT64_C(0x7f0000000000)
#define DATA UINT64_C(0x7e0000000000)
enum { RECORDS = 1024, DATA_WORDS = 8192 };

typedef struct {
    const char *name, *gpu, *grid, *block;
} Case;

static const Case cases[] = {
    {"tiled_product-90", "h100", "4x3", "16x16"}, {"calls_and_cases-90", "h100", "3", "128"},
    {"tma_product-90", "h100", "2", "384"},       {"random_gather-75", "sm_75", "24", "256"},
    {"random_gather-80", "sm_80", "24", "256"},   {"random_gather-86", "sm_86", "24", "256"},
    {"random_gather-89", "sm_89", "24", "256"},
};

typedef struct {
    Settings settings;
    Machine machine;
    Launch launch;
    Snapshot snapshot;
    Program *original, *stamped;
    Splice *splice;
    // What the run stores.
    LogRecord *log;
    uint64_t results;
    bool (*execute)(const Executor *, Pages *, uint32_t, uint64_t, Effect *, Error *);
    const Pages *pages;
} Bench;

// An executor takes no context.
static Bench bench;

static const char *path_of(const Case *each, const char *ending)
{
    char name[100];
    return source_path(text_print(name, sizeof name, "tests/data/stamped/%s%s.sass.gz", each->name, ending));
}

static Program *load(const char *path)
{
    Error error = {0};
    Notes ignored = {0};
    Input *input = posix_host.open(path, NULL, &error);
    KernelFile *file = input ? sass_read(input, &posix_host, NULL, &error) : NULL;
    Program *program =
        file ? kernel_file_program(file, &bench.settings, &bench.snapshot, &ignored, &ignored, NULL, &error)
             : NULL;
    ck_assert_msg(program, "%s", error.message);
    kernel_file_free(file);
    input_close(input);
    notes_free(&ignored);
    return program;
}

static Buffer encodings_in(const char *path)
{
    Buffer text = {0}, code = {0};
    Input *input = posix_host.open(path, NULL, NULL);
    ck_assert(input_read_all(input, SIZE_MAX, &text, NULL));
    for (const char *at = text.data; (at = strstr(at, "/* 0x")); at++)
        buffer_append(&code, &(uint64_t){strtoull(at + strlen("/* "), NULL, 16)}, sizeof(uint64_t));
    input_close(input);
    buffer_free(&text);
    return code;
}

// Every pointer leads to small, scrambled numbers.
static void make_snapshot(const Case *each)
{
    Buffer *parameters = &bench.snapshot.parameters;
    for (uint32_t i = 0; i < DATA_WORDS; i++)
        snapshot_add(&bench.snapshot, NULL, DATA + sizeof i * i, &(uint32_t){i * 2654435761U >> 21},
                     sizeof i);
    snapshot_finish(&bench.snapshot);
    bool has_maps = text_starts(each->name, "tma");
    const uint32_t gap[28] = {0},
                   map[32] = {0, DATA >> 32, 1 << 4 | 6 << 7, 64, [8] = 511, 511, [13] = 63 << 24, 127};
    if (has_maps) {
        buffer_append(parameters, gap, sizeof gap);
        buffer_append(parameters, map, sizeof map);
        buffer_append(parameters, map, sizeof map);
    }
    for (int pointer = 0; pointer < (has_maps ? 1 : 3); pointer++)
        buffer_append(parameters, &(uint64_t){pointer ? DATA : DATA + (1 << 24)}, sizeof(uint64_t));
    buffer_append(parameters, (const uint32_t[]){has_maps ? 512 : 96, 512}, 2 * sizeof(uint32_t));
}

static void set_up(const Case *each)
{
    Error error = {0};
    Settings *settings = &bench.settings;
    ck_assert(settings_set(settings, "gpu", each->gpu, NULL) &&
              settings_set(settings, "grid", each->grid, NULL) &&
              settings_set(settings, "block", each->block, NULL) &&
              settings_set(settings, "sms", "1", NULL) && settings_set(settings, "cycles", "5000000", NULL));
    make_snapshot(each);
    bench.original = load(path_of(each, ""));
    bench.stamped = load(path_of(each, "-stamped"));
    settings_set_number(settings, SETTING_REGS, bench.original->launch.registers);
    ck_assert(machine_resolve(settings, &bench.machine, NULL) &&
              launch_resolve(settings, &bench.machine, &bench.launch, NULL));
    Buffer code = encodings_in(path_of(each, ""));
    bench.splice = splice_new(bench.original, (const Encoding *)(const void *)code.data, &bench.machine.sm,
                              &bench.launch, (LogPlace){LOG, RECORDS}, &error);
    ck_assert_msg(bench.splice, "%s", error.message);
    buffer_free(&code);
}

// The listings are nvdisasm's, so this holds each encoding to NVIDIA's reading of it.
START_TEST(the_code_is_what_was_disassembled)
{
    Error error = {0};
    set_up(&cases[_i]);
    Buffer listed = encodings_in(path_of(&cases[_i], "-stamped"));
    ck_assert_uint_eq(listed.length, bench.splice->count * sizeof(Encoding));
    ck_assert_mem_eq(listed.data, bench.splice->code, listed.length);
    ck_assert_msg(splice_check(bench.splice, bench.original, bench.stamped, &error), "%s", error.message);
    buffer_free(&listed);

    bench.splice->room.data++;
    ck_assert(!splice_check(bench.splice, bench.original, bench.stamped, NULL));
    bench.splice->room.data--;
    bench.splice->about[0].target += INSTRUCTION_BYTES;
    ck_assert(!splice_check(bench.splice, bench.original, bench.stamped, NULL));
}
END_TEST

static bool execute_and_watch(const Executor *base, Pages *pages, uint32_t slot, uint64_t cycle,
                              Effect *effect, Error *error)
{
    const SassExecutor *executor = (const SassExecutor *)base;
    const SassWarp *warp = pages_read(pages, executor->first_warp + slot);
    const Source *source = &executor->operations[warp->paths[warp->path_count - 1].next].sources[0];
    bool is_good = bench.execute(base, pages, slot, cycle, effect, error);
    const Access *access = &effect->access;
    if (pages != bench.pages || effect->kind != EFFECT_ACCESS || access->kind != ACCESS_STORE ||
        access->space != ACCESS_GLOBAL)
        return is_good;
    warp = pages_read(pages, executor->first_warp + slot);
    FOR_EACH_LANE(lane, access->lanes)
    {
        uint64_t address = access->addresses[lane];
        for (unsigned word = 0; word < access->width / 4; word++) {
            const LaneRegister *value = &warp->registers[source->index + word];
            if (address >= LOG)
                ((uint32_t *)bench.log)[(address - LOG) / 4 + word] = value->lanes[lane];
            else
                bench.results +=
                    address * (value->known >> lane & 1 ? 2 * (uint64_t)value->lanes[lane] + 3 : 1);
        }
    }
    return is_good;
}

static Executor *make_watcher(const ExecutorSetup *setup, const Settings *settings, Error *error)
{
    Executor *executor = sass_executor_new(setup, settings, error);
    bench.execute = executor->execute;
    bench.pages = setup->pages;
    executor->execute = execute_and_watch;
    return executor;
}

static Timeline *run(const Program *program, const Stamps *stamps)
{
    Error error = {0};
    SpanSource source;
    bench.results = 0;
    ModelSetup setup = {program, &bench.machine, &bench.launch, &bench.settings, make_watcher, false, stamps};
    ck_assert_msg(model_open(&setup, &source, &error), "%s", error.message);
    Timeline *timeline = timeline_new(source);
    ck_assert_msg(timeline_run(timeline, NULL, &error), "%s", error.message);
    ck_assert_msg(!timeline_facts(timeline)->deadlock, "%s", timeline_facts(timeline)->deadlock);
    ck_assert(!timeline_facts(timeline)->hit_cycle_limit);
    return timeline;
}

static Timeline *run_level(unsigned number, size_t records, Stamps *stamps)
{
    const StampedLevel *level = &bench.splice->levels[number];
    size_t warps = (size_t)(bench.launch.blocks * bench.launch.block_warps);
    int64_t distance = encoding_distance(bench.original->architecture, OP_BRA, level->for_first_sm);
    ((SassCode *)bench.stamped->behaviour)->instructions[0].target =
        (uint32_t)(distance / INSTRUCTION_BYTES + 1);
    free(bench.log);
    bench.log = alloc_new(warps * RECORDS, sizeof(LogRecord));
    Timeline *timeline = run(bench.stamped, NULL);
    for (size_t warp = 0; warp < warps; warp++)
        ck_assert(stamps_add_log(stamps, &level->sites, warp / (size_t)bench.launch.block_warps,
                                 (uint32_t)(warp % (size_t)bench.launch.block_warps),
                                 bench.log + warp * RECORDS, records));
    stamps_finish(stamps, &level->sites);
    return timeline;
}

START_TEST(stamped_code_stores_what_the_original_does)
{
    set_up(&cases[_i]);
    timeline_free(run(bench.original, NULL));
    uint64_t results = bench.results;
    ck_assert_uint_ne(results, 0);
    for (unsigned level = 0; level < STAMP_LEVELS; level++) {
        Stamps stamps = {0};
        if (!bench.splice->levels[level].sites.count)
            continue;
        timeline_free(run_level(level, RECORDS, &stamps));
        ck_assert_uint_eq(bench.results, results);
        ck_assert_uint_eq(stamps_dropped(&stamps), 0);
        stamps_free(&stamps);
    }
}
END_TEST

static uint64_t own_issues(const Timeline *timeline, bool is_stamped)
{
    uint64_t issues = 0;
    for (uint32_t i = 0; i < timeline_facts(timeline)->instruction_count; i++) {
        uint32_t origin = is_stamped ? bench.splice->about[i].origin : i;
        if (origin != NO_ORIGIN && !sets_stack_pointer(&bench.original->instructions[origin]))
            issues += timeline_instruction_tally(timeline, i).issues;
    }
    return issues;
}

// Without the search for a warp's log, which comes before its start is stamped, and without what follows its
// exit.
static void share_states(const Timeline *timeline, double shares[STATE_COUNT])
{
    bool is_stamped = timeline_facts(timeline)->program == bench.stamped, has_started = !is_stamped;
    double all = 0;
    for (uint32_t i = 0; i < timeline_facts(timeline)->instruction_count; i++) {
        InstructionTally tally = timeline_instruction_tally(timeline, i);
        if (is_stamped && bench.splice->about[i].origin != NO_ORIGIN)
            has_started = bench.splice->about[i].origin + 1 < bench.original->instruction_count &&
                          bench.splice->about[i].origin > 0;
        for (WarpState state = STATE_SELECTED; has_started && state < STATE_COUNT; state++) {
            shares[state] += state == STATE_DRAIN ? 0 : (double)tally.state_cycles[state];
            all += state == STATE_DRAIN ? 0 : (double)tally.state_cycles[state];
        }
    }
    for (WarpState state = 0; state < STATE_COUNT; state++)
        shares[state] /= all;
}

static double state_distance(const Timeline *one, const Timeline *other)
{
    double a[STATE_COUNT] = {0}, b[STATE_COUNT] = {0}, distance = 0;
    share_states(one, a);
    share_states(other, b);
    for (WarpState state = 0; state < STATE_COUNT; state++) {
        distance += fabs(a[state] - b[state]) / 2;
    }
    return distance;
}

START_TEST(the_diagram_comes_back_from_the_stamps)
{
    set_up(&cases[_i / 2]);
    unsigned level = _i % 2 ? STAMP_LEVELS - 1 : STAMP_LEVELS / 2;
    while (!bench.splice->levels[level].sites.count)
        level--;
    // The run that is held to the stamps knows nothing of this slow memory.
    bench.machine.timing.fetch.preloaded_bytes =
        UINT32_MAX; // the copies lie beyond it, and these runs are short
    Machine usual = bench.machine;
    bench.machine.timing.latency.global *= 3;
    bench.machine.timing.latency.l2 *= 2;
    Stamps taken = {0}, stamps = {0};
    Timeline *real = run_level(level, RECORDS, &taken);
    bench.machine = usual;
    Buffer file = {0};
    stamps_write(&taken, &file);
    Input *input = input_from_memory("stamps.csv", file.data, file.length);
    ck_assert(stamps_read(input, &stamps, NULL, NULL));
    Timeline *found = run(bench.original, &stamps), *unheld = run(bench.original, NULL);

    ck_assert_uint_eq(own_issues(real, true), own_issues(found, false));
    double distance = state_distance(real, found), unheld_distance = state_distance(real, unheld);
    size_t in_place = 0;
    for (const StampedWarp *warp = stamps.warps; warp < stamps.warps + stamps.warp_count; warp++) {
        for (const Stamp *stamp = stamps.items + warp->first;
             stamp < stamps.items + warp->first + warp->count; stamp++) {
            WarpCell cell =
                timeline_cell(found, facts_slot_of_row(timeline_facts(found), warp->slot), stamp->cycle);
            in_place += cell.state == STATE_SELECTED && cell.evidence == EVIDENCE_MEASURED &&
                        cell.instruction == stamp->pc / INSTRUCTION_BYTES && cell.block == warp->block &&
                        cell.warp == warp->warp && (!stamp->mask || cell.mask == stamp->mask);
        }
    }
    ck_assert_double_lt(distance, MIN(_i % 2 ? 0.15 : 0.2, unheld_distance + 0.01));
    ck_assert_double_gt((double)in_place, (_i % 2 ? 0.9 : 0.6) * (double)stamps.count);
    ck_assert_double_lt((double)timeline_end(unheld), 0.9 * (double)timeline_end(found));
    ck_assert_double_eq_tol((double)timeline_end(found) / (double)timeline_end(real), 0.95, 0.05);
    timeline_free(real);
    timeline_free(found);
    timeline_free(unheld);
    input_close(input);
    buffer_free(&file);
    stamps_free(&taken);
    stamps_free(&stamps);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("stamps");
    TCase *tests = test_case(suite, "stamps");
    tcase_add_loop_test(tests, the_code_is_what_was_disassembled, 0, COUNT_OF(cases));
    tcase_add_loop_test(tests, stamped_code_stores_what_the_original_does, 0, COUNT_OF(cases));
    tcase_add_loop_test(tests, the_diagram_comes_back_from_the_stamps, 0, 2 * COUNT_OF(cases));
    return suite;
}
