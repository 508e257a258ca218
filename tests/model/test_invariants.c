// What must hold of every run of the model, tried on seeded random sketches and on compiled kernels.
#include "../support/dice.h"
#include "../support/support.h"

#include "base/alloc.h"
#include "exec/sass/sass_executor.h"
#include "exec/sketch/sketch_executor.h"
#include "formats/document.h"
#include "host/posix.h"
#include "model/model.h"
#include "timeline/timeline.h"
#include "workspace/run.h"

#include <stdio.h>
#include <stdlib.h>

// Check's own assertions write to a pipe even when they pass, which is too slow for every cell.
#define require(condition) ((condition) ? (void)0 : ck_abort_msg("%s", #condition))

typedef struct {
    Cycle cycle;
    uint32_t row;
    WarpCell cell;
} Change;

typedef struct {
    ChangeSink sink;
    Change *changes;
    size_t count, capacity;
} Recording;

typedef struct {
    Run *run;
    SpanSource source;
    Recording whole;
    Cycle end;
    uint32_t rows;
} Subject;

static void record(ChangeSink *sink, Cycle cycle, uint32_t row, const WarpCell *cell)
{
    Recording *recording = (Recording *)sink;
    require(recording->count == 0 || recording->changes[recording->count - 1].cycle <= cycle);
    ARRAY_PUSH(recording->changes, recording->count, recording->capacity, (Change){cycle, row, *cell});
}

static bool same_cell(const WarpCell *a, const WarpCell *b)
{
    return a->block == b->block && a->warp == b->warp && a->instruction == b->instruction &&
           a->waits_for == b->waits_for && a->mask == b->mask && a->state == b->state;
}

static Subject simulate(const char *path, const char *const settings[])
{
    Error error = {0};
    Settings *overrides = alloc_new(1, sizeof *overrides);
    for (; *settings; settings += 2)
        ck_assert_msg(settings_set(overrides, settings[0], settings[1], &error), "%s", error.message);
    Document *document = document_open(&posix_host, path, NULL, &error);
    ck_assert_msg(document, "%s", error.message);
    Subject subject = {.run = run_new(document, overrides, NULL, &error), .whole.sink.change = record};
    ck_assert_msg(subject.run, "%s", error.message);
    document_release(document);
    free(overrides);

    Run *run = subject.run;
    ModelSetup setup = {run->program,
                        &run->machine,
                        &run->launch,
                        &run->settings,
                        run->program->kind == PROGRAM_SKETCH ? sketch_executor_new : sass_executor_new,
                        false,
                        NULL};
    ck_assert(model_open(&setup, &subject.source, &error));
    SourceStatus status = SOURCE_RUNNING;
    while (status == SOURCE_RUNNING)
        status = subject.source.advance(subject.source.self, &subject.whole.sink, &subject.end, &error);
    ck_assert_msg(status == SOURCE_FINISHED, "%s", error.message);
    subject.rows = facts_row_count(subject.source.facts);
    return subject;
}

// Brings `cells` to what they are in `cycle`, from the change at `*next` on.
static void play_to(const Subject *subject, Cycle cycle, size_t *next, WarpCell *cells)
{
    for (uint32_t row = 0; *next == 0 && row < subject->rows; row++)
        cells[row] = WARP_CELL_UNUSED;
    for (; *next < subject->whole.count && subject->whole.changes[*next].cycle <= cycle; ++*next)
        cells[subject->whole.changes[*next].row] = subject->whole.changes[*next].cell;
}

static void check_cycle(const Subject *subject, const WarpCell *cells)
{
    uint32_t schedulers = subject->source.facts->schedulers;
    for (uint32_t scheduler = 0; scheduler < schedulers; scheduler++) {
        int selected = 0, eligible = 0;
        for (uint32_t row = scheduler; row < subject->rows; row += schedulers) {
            selected += cells[row].state == STATE_SELECTED;
            eligible += cells[row].state == STATE_NOT_SELECTED;
            require(cells[row].state != STATE_ACTIVE && cells[row].state != STATE_STALLED);
        }
        require(selected <= 1);
        require(eligible == 0 || selected == 1);
    }
}

static void check_cycles(const Subject *subject)
{
    WarpCell cells[64];
    uint64_t issues = 0;
    for (size_t next = 0; next < subject->whole.count;) {
        play_to(subject, subject->whole.changes[next].cycle, &next, cells);
        check_cycle(subject, cells);
    }
    for (size_t at = 0; at < subject->whole.count; at++)
        issues += subject->whole.changes[at].cell.state == STATE_SELECTED;
    ck_assert_uint_eq(issues, subject->source.facts->counts.instructions);
}

// Each warp holds one slot, without a break, and that slot holds no other meanwhile.
static void check_residence(const Subject *subject)
{
    const Launch *launch = &subject->run->launch;
    bool *has_started = alloc_new((size_t)(launch->blocks * launch->block_warps), sizeof *has_started);
    WarpCell cells[64];
    for (uint32_t row = 0; row < subject->rows; row++)
        cells[row] = WARP_CELL_UNUSED;
    for (const Change *change = subject->whole.changes;
         change < subject->whole.changes + subject->whole.count; change++) {
        WarpCell *cell = &cells[change->row];
        if (cell->state == STATE_UNUSED) {
            bool *started =
                &has_started[change->cell.block * (uint32_t)launch->block_warps + change->cell.warp];
            require(!*started);
            *started = true;
        } else if (change->cell.state != STATE_UNUSED) {
            require(cell->block == change->cell.block && cell->warp == change->cell.warp);
        }
        *cell = change->cell;
    }
    free(has_started);
}

// A timeline hears of an issue and its stall together, and must count what the plain changes say.
static void check_totals(const Subject *subject)
{
    uint64_t cycles[64][FAMILY_COUNT] = {0};
    Cycle since[64] = {0};
    WarpCell cells[64] = {0};
    for (const Change *change = subject->whole.changes;
         change < subject->whole.changes + subject->whole.count; change++) {
        cycles[change->row][facts_family(subject->source.facts, &cells[change->row])] +=
            change->cycle - since[change->row];
        since[change->row] = change->cycle;
        cells[change->row] = change->cell;
    }
    Timeline *timeline = subject->run->timeline;
    ck_assert(run_finish(subject->run, NULL, NULL));
    uint64_t issue_cycles = 0;
    for (uint32_t row = 0; row < subject->rows; row++) {
        cycles[row][facts_family(subject->source.facts, &cells[row])] += subject->end - since[row];
        issue_cycles += cycles[row][FAMILY_SELECTED];
        SlotTotals totals =
            timeline_slot_totals(timeline, facts_slot_of_row(subject->source.facts, row), 0, subject->end);
        for (StateFamily family = FAMILY_ACTIVE; family < FAMILY_COUNT; family++)
            require(totals.cycles[family] == cycles[row][family]);
    }
    SchedulerTotals totals = timeline_scheduler_totals(timeline, ALL_SCHEDULERS, 0, subject->end);
    ck_assert_uint_eq(totals.issue_cycles, issue_cycles);
}

// Replays [from, to) in pieces of `stride` cycles; a stride of 1 makes the clock stop at every cycle.
static void check_replay(const Subject *subject, Cycle from, Cycle to, Cycle stride)
{
    WarpCell expected[64], before[64];
    size_t next = 0;
    play_to(subject, from - 1, &next, expected);
    Recording again = {.sink.change = record};
    for (Cycle cycle = from; cycle < to; cycle += stride) {
        subject->source.replay(subject->source.self, cycle, MIN(cycle + stride, to), before, &again.sink);
        for (uint32_t row = 0; cycle == from && row < subject->rows; row++)
            require(same_cell(&before[row], &expected[row]));
    }
    size_t first = next;
    play_to(subject, to - 1, &next, expected);
    ck_assert_uint_eq(again.count, next - first);
    for (size_t at = 0; at < again.count; at++) {
        const Change *a = &again.changes[at], *b = &subject->whole.changes[first + at];
        require(a->cycle == b->cycle && a->row == b->row && same_cell(&a->cell, &b->cell));
    }
    free(again.changes);
}

static void check_explanations(const Subject *subject, Cycle cycle)
{
    WarpCell cells[64];
    size_t next = 0;
    play_to(subject, cycle, &next, cells);
    WarpDetail *detail = alloc_new(1, sizeof *detail);
    for (uint32_t row = 0; row < subject->rows; row++) {
        if (cells[row].state == STATE_UNUSED)
            continue;
        detail_clear(detail);
        detail->cell = cells[row];
        subject->source.detail(subject->source.self, row, cycle, detail);
        int unmet = 0;
        for (Condition condition = 0; condition < CONDITION_COUNT; condition++)
            unmet += detail->conditions[condition] != ANSWER_YES;
        require((unmet > 0) == state_is_stalled(cells[row].state));
        require(unmet == 0 || detail->cause.state == cells[row].state);
        require(unmet == 0 || detail->cause.ready > cycle);
        // A barrier's cause is the arrival that opens it, which may be another instruction.
        require(unmet == 0 || detail->cause.producer == cells[row].waits_for ||
                detail->cause.kind == CAUSE_BARRIER);
        require(unmet == 0 || detail->cause.producer == ID_NONE || detail->cause.issued <= cycle);
    }
    free(detail);
}

static void check_and_free(Subject *subject, uint64_t *dice)
{
    ck_assert_uint_le(subject->rows, 64);
    ck_assert_uint_gt(subject->end, 1);
    check_cycles(subject);
    check_residence(subject);
    check_totals(subject);
    for (int trial = 0; trial < 4; trial++) {
        Cycle from = 1 + (Cycle)dice_roll(dice, (int)subject->end - 1);
        check_replay(subject, from, MIN(from + 300, subject->end), trial % 2 ? 1 : 300);
        check_explanations(subject, from);
        check_explanations(subject, from - 1);
    }
    subject->source.destroy(subject->source.self);
    run_release(subject->run);
    free(subject->whole.changes);
}

static void add_instruction(Buffer *text, uint64_t *dice)
{
    static const char *const forms[] = {
        "FFMA R%d, R%d, R1, R2",   "IADD R%d, R%d, 1",
        "IMAD R%d, R%d, R3, R4",   "MUFU R%d, R%d",
        "DFMA R%d, R%d, R2, R4",   "HMMA R%d, R%d, R2, R4",
        "LDG R%d, [gid * 4 * %d]", "LDS R%d, [tid * 4 * %d]",
        "STG [gid * 8 * %d], R%d", "LDC R%d, [lane * 4 * %d]",
        "SHFL R%d, R%d",           "RED [lane * 4 * %d], R%d",
        "LDL R%d, [4 * %d]",
    };
    int form = dice_roll(dice, COUNT_OF(forms) + 1), first = 2 * dice_roll(dice, 6),
        second = 2 * dice_roll(dice, 6);
    buffer_printf(text, form == COUNT_OF(forms) ? "BAR # %d %d" : forms[form], first, second);
    buffer_add_char(text, '\n');
}

static void add_block(Buffer *text, uint64_t *dice, int depth)
{
    static const char *const heads[] = {"repeat 3\n", "repeat 1 + lane % 3\n", "if tid % 48 < 20\n",
                                        "if warp == 1\n"};
    for (int count = 1 + dice_roll(dice, 5); count > 0; count--) {
        if (depth == 0 || dice_roll(dice, 3) > 0) {
            add_instruction(text, dice);
            continue;
        }
        buffer_add(text, heads[dice_roll(dice, COUNT_OF(heads))]);
        add_block(text, dice, depth - 1);
        buffer_add(text, "end\n");
    }
}

START_TEST(random_sketches_keep_the_rules)
{
    static const char *const gpus[] = {"toy", "g80", "h100", "toy", "c2050", "v100", "h100"};
    uint64_t dice = 1000 + (uint64_t)_i;
    Buffer text = {0};
    buffer_printf(&text, "grid %d\n", 1 + dice_roll(&dice, 12));
    buffer_printf(&text, "block %d\nsms 2\nmax-blocks 3\n", 1 + dice_roll(&dice, 250));
    if (_i % 7 == 3)
        buffer_add(&text,
                   "schedulers 2\nissue-cycles 2\nissue-cycles-load 0\ninterval-lsu 3\ninterval-fp32 3\n");
    // A few are long enough to pass several checkpoints.
    buffer_printf(&text, "NOP\nNOP\nrepeat %d\n", _i % 16 == 0 ? 300 : 2);
    add_block(&text, &dice, 2);
    buffer_add(&text, "end\n");
    Subject subject = simulate(write_file("k.warp", text.data),
                               (const char *const[]){"gpu", gpus[_i % 7], "policy",
                                                     setting_choice(SETTING_POLICY, _i % POLICY_COUNT),
                                                     "cycles", "200000", NULL});
    check_and_free(&subject, &dice);
    buffer_free(&text);
}
END_TEST

static const struct {
    const char *path, *grid, *block, *args;
} kernels[] = {
    {"basics/kernels/reduce_tree.sass", "4000", "256", "ptr ptr"},
    {"basics/kernels/matmul_tiled.sass", "20x20", "16x16", "ptr ptr ptr i32:320"},
    {"basics/kernels/hmma_chain.sass", "1", "512", "ptr i32:100"},
    {"tuned/kernels/async_pipeline.sass", "264", "256", "ptr ptr i32:8"},
    {"tuned/kernels/conv_2d.sass", "16x64", "32x8", "ptr ptr ptr i32:512"},
    {"tuned/kernels/particles_aos.sass", "1024", "128", "ptr f32:0.01"},
    {"tuned/kernels/segment_sum.sass", "4096", "256", "ptr ptr i32:64 i32:512"},
    {"tuned/kernels/coulomb_slice.sass", "20x40", "16x8", "ptr i32:40 f32:0.1"},
};

START_TEST(compiled_kernels_keep_the_rules)
{
    char path[100];
    snprintf(path, sizeof path, "tests/accuracy/%s", kernels[_i].path);
    uint64_t dice = (uint64_t)_i;
    Subject subject = simulate(source_path(path),
                               (const char *const[]){"grid", kernels[_i].grid, "block", kernels[_i].block,
                                                     "args", kernels[_i].args, "dynamic-smem", "1024", NULL});
    for (int trial = 0; trial < 30; trial++)
        check_explanations(&subject, (Cycle)dice_roll(&dice, 3000));
    check_and_free(&subject, &dice);
}
END_TEST

START_TEST(clusters_keep_the_rules)
{
    static const char *const launches[][4] = {
        {"draws_tiles", "132", "2", "ptr:zeros ptr i32:400 i32:20 i32:7"},
        {"last_is_late", "16000", "4", "ptr i32:30 i32:10"},
        {"asks_its_neighbour", "9000", "3", "ptr"}};
    const char *const *launch = launches[_i];
    uint64_t dice = (uint64_t)_i;
    Subject subject =
        simulate(source_path("tests/data/kernels/clusters.sass.gz"),
                 (const char *const[]){"kernel", launch[0], "grid", launch[1], "cluster", launch[2], "args",
                                       launch[3], "block", _i ? "96" : "1", "sm", "1", NULL});
    for (int trial = 0; trial < 30; trial++)
        check_explanations(&subject, (Cycle)dice_roll(&dice, 5000));
    check_and_free(&subject, &dice);
}
END_TEST

// Here a deferred barrier learns when it opens while its warps still wait, for less long, for their loads.
START_TEST(a_later_timer_does_not_hide_an_earlier_one)
{
    Subject subject = simulate(source_path("tests/accuracy/tuned/kernels/gemm_coarsened.sass"),
                               (const char *const[]){"grid", "24x24", "block", "512", "args",
                                                     "ptr ptr ptr i32:1536 i32:384", "cycles", "8000", NULL});
    for (Cycle cycle = 6900; cycle < 7100; cycle += 5)
        check_explanations(&subject, cycle);
    uint64_t dice = 1;
    check_and_free(&subject, &dice);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("invariants");
    TCase *tests = test_case(suite, "invariants");
    tcase_add_loop_test(tests, random_sketches_keep_the_rules, 0, 70);
    tcase_add_loop_test(tests, compiled_kernels_keep_the_rules, 0, COUNT_OF(kernels));
    tcase_add_loop_test(tests, clusters_keep_the_rules, 0, 3);
    tcase_add_test(tests, a_later_timer_does_not_hide_an_earlier_one);
    return suite;
}
