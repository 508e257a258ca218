// Seeded properties: every answer of a timeline equals the one from counting a plain grid of cells.
#include "analysis/metrics.h"
#include "base/alloc.h"
#include "host/posix.h"
#include "support/support.h"
#include "support/timelines.h"
#include "timeline/stops.h"
#include "workspace/run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Check logs every assertion that passes, which is too slow for a loop over cells.
#define REQUIRE(condition)                                                                                   \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            ck_abort_msg("%s", #condition);                                                                  \
    } while (0)

typedef struct Grid {
    uint32_t schedulers;
    uint32_t rows;
    Cycle start;
    Cycle end;
    bool measured;
    WarpCell *cells;
    uint64_t seed;
} Grid;

static uint32_t below(Grid *grid, uint64_t bound)
{
    grid->seed = grid->seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((grid->seed >> 33) % bound);
}

static WarpCell *place(const Grid *grid, uint32_t row, Cycle cycle)
{
    return &grid->cells[(cycle - grid->start) * grid->rows + row];
}

static WarpCell at(const Grid *grid, uint32_t row, Cycle cycle)
{
    return cycle >= grid->start && cycle < grid->end ? *place(grid, row, cycle) : WARP_CELL_UNUSED;
}

static SlotId slot_of(const Grid *grid, uint32_t row)
{
    return (SlotId){row % grid->schedulers, row / grid->schedulers};
}

static SchedulerTotals count_cycle(const Grid *grid, uint32_t scheduler, Cycle cycle)
{
    uint64_t resident = 0, stalled = 0, selected = 0;
    for (uint32_t row = scheduler; row < grid->rows; row += grid->schedulers) {
        WarpState state = at(grid, row, cycle).state;
        resident += state != STATE_UNUSED;
        stalled += state_is_stalled(state);
        selected += state == STATE_SELECTED;
    }
    bool bubble = resident > 0 && (grid->measured ? stalled == resident : selected == 0);
    return (SchedulerTotals){resident > 0, selected > 0, bubble, resident};
}

static void check_totals(Grid *grid, Timeline *timeline, Cycle from, Cycle to)
{
    uint32_t row = below(grid, grid->rows);
    uint32_t scheduler = row % grid->schedulers;
    SlotTotals slot = {0};
    SchedulerTotals sum = {0};
    for (Cycle cycle = from; cycle < to; cycle++) {
        SchedulerTotals one = count_cycle(grid, scheduler, cycle);
        sum = (SchedulerTotals){sum.active_cycles + one.active_cycles, sum.issue_cycles + one.issue_cycles,
                                sum.bubble_cycles + one.bubble_cycles, sum.warp_cycles + one.warp_cycles};
        slot.cycles[state_family(at(grid, row, cycle).state)]++;
        slot.inferred_cycles += at(grid, row, cycle).evidence == EVIDENCE_INFERRED;
    }
    SlotTotals slot_answer = timeline_slot_totals(timeline, slot_of(grid, row), from, to);
    SchedulerTotals answer = timeline_scheduler_totals(timeline, scheduler, from, to);
    REQUIRE(memcmp(&slot, &slot_answer, sizeof slot) == 0);
    REQUIRE(memcmp(&sum, &answer, sizeof sum) == 0);
}

static uint64_t bubbles_from(const Grid *grid, uint32_t scheduler, Cycle cycle)
{
    uint64_t length = 0;
    while (count_cycle(grid, scheduler, cycle + length).bubble_cycles)
        length++;
    return length;
}

static bool stops_at(const Grid *grid, const RunFacts *facts, const StopRule *rule, uint32_t row, Cycle cycle)
{
    WarpCell before = at(grid, row, cycle - 1), cell = at(grid, row, cycle);
    bool same_warp = before.warp == cell.warp && before.block == cell.block;
    if (rule->scheduler != ALL_SCHEDULERS && rule->scheduler != row % grid->schedulers)
        return false;
    switch (rule->kind) {
    case STOP_BUBBLE:
        return row < grid->schedulers && !count_cycle(grid, row, cycle - 1).bubble_cycles &&
               bubbles_from(grid, row, cycle) >= rule->min_cycles;
    case STOP_STALL:
        return state_is_stalled(cell.state) && !(state_is_stalled(before.state) && same_warp);
    case STOP_REASON:
        return cell.state == STATE_BARRIER && !(before.state == STATE_BARRIER && same_warp);
    case STOP_WARP:
        return cell.warp == rule->warp && warp_cell_starts_span(&before, &cell);
    default:
        return cell.state == STATE_SELECTED && strstr(facts->instructions[cell.instruction].text, rule->text);
    }
}

static void check_stop(Grid *grid, Timeline *timeline, const char *typed, Cycle cursor, Direction direction)
{
    StopRule rule;
    REQUIRE(stop_rule_parse(typed, &rule));
    rule.scheduler = below(grid, 2) ? ALL_SCHEDULERS : below(grid, grid->schedulers);
    bool forward = direction == DIRECTION_FORWARD;
    Stop stop;
    FindResult result = timeline_find(timeline, &rule, forward ? cursor + 1 : 0,
                                      forward ? CYCLE_NONE : cursor, direction, &stop, NULL);
    Cycle step = forward ? 1 : CYCLE_NONE;
    for (Cycle cycle = cursor + step; cycle >= grid->start && cycle < grid->end; cycle += step) {
        for (uint32_t row = 0; row < grid->rows; row++) {
            if (!stops_at(grid, timeline_facts(timeline), &rule, row, cycle))
                continue;
            ck_assert_msg(result == FIND_FOUND && stop.cycle == cycle, "%s from %" PRIu64, typed, cursor);
            REQUIRE(facts_row(timeline_facts(timeline), stop.slot) == row);
            REQUIRE(rule.kind != STOP_BUBBLE || stop.cycles == bubbles_from(grid, row, cycle));
            return;
        }
    }
    REQUIRE(result == FIND_NONE);
}

static bool changes_at(const Grid *grid, uint32_t row, Cycle cycle)
{
    WarpCell before = at(grid, row, cycle - 1), cell = at(grid, row, cycle);
    return warp_cell_starts_span(&before, &cell);
}

static void check_span(Grid *grid, Timeline *timeline, Cycle cycle)
{
    uint32_t row = below(grid, grid->rows);
    Cycle start = cycle, end = cycle + 1;
    while (start > grid->start && !changes_at(grid, row, start))
        start--;
    while (end < grid->end && !changes_at(grid, row, end))
        end++;
    Span span = timeline_span(timeline, slot_of(grid, row), cycle);
    REQUIRE(span.start == start && span.end == end && span.cell.state == at(grid, row, cycle).state);
}

static void check_bubble_figures(const Grid *grid, const Timeline *timeline)
{
    uint64_t runs = 0, longest = 0;
    for (uint32_t scheduler = 0; scheduler < grid->schedulers; scheduler++) {
        for (Cycle cycle = grid->start, length; cycle < grid->end; cycle += length + 1) {
            length = bubbles_from(grid, scheduler, cycle);
            runs += length > 0;
            longest = MAX(longest, length);
        }
    }
    ck_assert_uint_eq(timeline_metrics(timeline).bubble_runs, runs);
    ck_assert_uint_eq(timeline_metrics(timeline).longest_bubble, longest);
}

static void check_answers(Grid *grid, Timeline *timeline)
{
    static const char *const rules[] = {"bubble", "bubble 9", "bubble 60", "stall", "barrier", "W1", "LDG"};
    uint64_t length = grid->end - grid->start;
    check_totals(grid, timeline, grid->start, grid->end + 3);
    if (timeline_is_complete(timeline))
        check_bubble_figures(grid, timeline);
    for (size_t round = 0; round < 6 * COUNT_OF(rules); round++) {
        Cycle cycle = grid->start + below(grid, length);
        check_totals(grid, timeline, cycle, cycle + below(grid, round % 2 ? 5 : 900));
        check_stop(grid, timeline, rules[round % COUNT_OF(rules)], cycle, round % 2);
        check_span(grid, timeline, cycle);
    }
}

// Fills one slot of the grid with random spans, and lists a row of the file for each.
static void draw_row(Grid *grid, uint32_t row, char **lines, size_t *count)
{
    static const WarpState states[] = {STATE_UNUSED,       STATE_SELECTED, STATE_SELECTED,
                                       STATE_NOT_SELECTED, STATE_ACTIVE,   STATE_WAIT,
                                       STATE_BARRIER,      STATE_STALLED,  STATE_LONG_SCOREBOARD};
    for (Cycle cycle = grid->start, end; cycle < grid->end; cycle = end) {
        WarpState state =
            row == 0 && cycle == grid->start ? STATE_SELECTED : states[below(grid, COUNT_OF(states))];
        end = cycle + 1 + (state == STATE_SELECTED ? 0 : below(grid, below(grid, 40) ? 6 : 200));
        end = MIN(end, grid->end);
        state = row == 0 && end == grid->end ? STATE_WAIT : state;
        WarpCell cell = WARP_CELL_UNUSED;
        if (state != STATE_UNUSED)
            cell = (WarpCell){(uint32_t)((cycle - grid->start) / 500),
                              row,
                              below(grid, 30) == 0,
                              ID_NONE,
                              0,
                              (uint8_t)state,
                              (uint8_t)below(grid, EVIDENCE_COUNT),
                              false};
        for (Cycle each = cycle; each < end; each++)
            *place(grid, row, each) = cell;
        Buffer line = {0};
        buffer_printf(&line, "%" PRIu64 ",%" PRIu64 ",%u,%u,%u,%u,%s,%s,%s\n", cycle, end - cycle,
                      row % grid->schedulers, row / grid->schedulers, cell.block % 1000, row,
                      state_name(state), cell.instruction ? "LDG,0x1" : "ADD,0x0",
                      evidence_name(cell.evidence));
        lines[(*count)++] = buffer_take(&line);
    }
}

enum { IN_ORDER, REVERSED, SHUFFLED, ORDER_COUNT };

static Timeline *draw_trace(Grid *grid, int order)
{
    char **lines = alloc_new((grid->end - grid->start) * grid->rows, sizeof *lines);
    size_t count = 0;
    for (uint32_t row = 0; row < grid->rows; row++)
        draw_row(grid, row, lines, &count);
    Buffer text = {0};
    buffer_printf(&text,
                  "# source: %s\ncycle,duration,scheduler,slot,block,warp,state,instruction,pc,evidence\n",
                  grid->measured ? "measured" : "drawn");
    for (size_t index = 0; index < count; index++) {
        size_t left = count - index;
        size_t pick = order == IN_ORDER ? index : order == REVERSED ? left - 1 : below(grid, left);
        buffer_add(&text, lines[pick]);
        free(lines[pick]);
        if (order == SHUFFLED)
            lines[pick] = lines[left - 1];
    }
    Timeline *timeline = timeline_from_text(text.data);
    buffer_free(&text);
    free(lines);
    return timeline;
}

START_TEST(a_trace_in_any_order_answers_as_its_grid_does)
{
    Cycle start = _i % 2 ? UINT64_C(18000000000000000000) : 0;
    uint32_t schedulers = 1 + (uint32_t)_i % 4;
    Grid grid = {schedulers, schedulers * 3, start, start + 3000, _i >= 3, NULL, (uint64_t)_i};
    grid.cells = alloc_new(3000 * (size_t)grid.rows, sizeof *grid.cells);
    Timeline *timeline = draw_trace(&grid, _i % ORDER_COUNT);
    ck_assert_uint_eq(timeline_start(timeline), grid.start);
    ck_assert_uint_eq(timeline_end(timeline), grid.end);
    for (Cycle cycle = grid.start; cycle < grid.end; cycle++) {
        uint32_t row = below(&grid, grid.rows);
        WarpCell cell = timeline_cell(timeline, slot_of(&grid, row), cycle), drawn = at(&grid, row, cycle);
        REQUIRE(cell.state == drawn.state && cell.block == drawn.block &&
                cell.instruction == drawn.instruction);
        REQUIRE(timeline_issue(timeline, 0, cycle).bubble == count_cycle(&grid, 0, cycle).bubble_cycles);
    }
    check_answers(&grid, timeline);
    timeline_free(timeline);
    free(grid.cells);
}
END_TEST

static bool paint(void *context, SlotId slot, const Span *span)
{
    Grid *grid = context;
    for (Cycle cycle = span->start; cycle < span->end; cycle++)
        *place(grid, slot.slot * grid->schedulers + slot.scheduler, cycle) = span->cell;
    return true;
}

// Long enough that milestones are thinned and that one window cannot hold it. Asked once when half done.
START_TEST(a_model_run_answers_as_its_grid_does)
{
    write_file("long.warp", "schedulers 2\nmax-warps 6\nblock 96\ngrid 8\nlatency-global 90\nrepeat 90\n"
                            "LDG R1, [R0]\nrepeat warp + 1\nFFMA R2, R1, R2, R2\nend\nBAR\nend\n");
    Error error = {0};
    Run *run = run_open_kernel(&posix_host, "long.warp", &(Settings){0}, NULL, &error);
    ck_assert_msg(run, "%s", error.message);
    Timeline *timeline = run->timeline;
    ck_assert(timeline_reach(timeline, _i ? CYCLE_NONE : 9000, NULL, &error));
    ck_assert(timeline_is_complete(timeline) == (_i == 1));
    ck_assert_uint_gt(timeline_end(timeline), _i ? 33000 : 9000);

    Grid grid = {2, 6, 0, timeline_end(timeline), false, NULL, 7};
    grid.cells = alloc_new(grid.end * grid.rows, sizeof *grid.cells);
    for (size_t index = 0; index < grid.end * grid.rows; index++)
        grid.cells[index] = WARP_CELL_UNUSED;
    ck_assert(timeline_visit(timeline, 0, CYCLE_NONE, paint, &grid, NULL));
    check_answers(&grid, timeline);
    free(grid.cells);
    run_release(run);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("timeline");
    TCase *properties = test_case(suite, "properties");
    tcase_add_loop_test(properties, a_trace_in_any_order_answers_as_its_grid_does, 0, 6);
    tcase_add_loop_test(properties, a_model_run_answers_as_its_grid_does, 0, 2);
    return suite;
}
