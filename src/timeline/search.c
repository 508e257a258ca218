// Finds stops: skips each stretch whose summary rules one out, and replays the others.
#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "timeline/internal.h"
#include "timeline/stops.h"

#include <inttypes.h>
#include <stdlib.h>

#define STALL_STATES (~((1U << STATE_STALLED) - 1))

enum { FIRST_REACH_CYCLES = 8, LAST_REACH_CYCLES = 512 };

typedef struct Search {
    ChangeSink sink;
    Timeline *timeline;
    const StopRule *rule;
    Direction direction;
    Cycle from; // the part of a stretch that is being looked at
    Cycle to;
    uint64_t reach;
    WarpCell *cells;

    bool *matches; // by instruction, for STOP_INSTRUCTION
    uint64_t match_digest[CHANGE_SET_INSTRUCTION_WORDS];
    bool any_match;
    bool match_issues;

    bool found;
    Stop best;
} Search;

static bool label_matches(const InstructionLabel *label, const char *text)
{
    uint64_t pc;
    if (label->has_pc && text_starts(text, "0x") && number_unsigned(text, NUMBER_POINT, &pc, NULL) &&
        pc == label->pc)
        return true;
    if (text_find(label->text, text))
        return true;
    if (label->line == 0)
        return false;
    char *place = text_format("%s:%" PRIu32, label->file ? label->file : "", label->line);
    bool names_line = text_find(text, ":") && text_ends(place, text);
    free(place);
    return names_line;
}

static void match_instructions(Search *search)
{
    const RunFacts *facts = timeline_facts(search->timeline);
    const StopRule *rule = search->rule;
    search->matches = alloc_new(facts->instruction_count, sizeof *search->matches);
    search->match_issues = !search->timeline->source.store;
    for (uint32_t each = 0; each < facts->instruction_count; each++) {
        if (rule->instruction == ID_NONE ? !label_matches(&facts->instructions[each], rule->text)
                                         : each != rule->instruction)
            continue;
        search->matches[each] = search->any_match = true;
        search->match_digest[change_set_word(each)] |= change_set_bit(each);
        search->match_issues |= first_pass_instruction(&search->timeline->pass, each)->issues > 0;
    }
}

static bool looks_at(const Search *search, uint32_t scheduler)
{
    return search->rule->scheduler == ALL_SCHEDULERS || search->rule->scheduler == scheduler;
}

static void offer(Search *search, Stop stop)
{
    if (stop.cycle < search->from || stop.cycle >= search->to || !looks_at(search, stop.slot.scheduler))
        return;
    const RunFacts *facts = timeline_facts(search->timeline);
    bool better = stop.cycle == search->best.cycle
                      ? facts_row(facts, stop.slot) < facts_row(facts, search->best.slot)
                      : (stop.cycle < search->best.cycle) == (search->direction == DIRECTION_FORWARD);
    if (better || !search->found)
        search->best = stop;
    search->found = true;
}

static bool is_match(const Search *search, uint32_t instruction)
{
    return instruction != ID_NONE && search->matches[instruction];
}

static bool is_stop(const Search *search, uint32_t row, const WarpCell *before, const WarpCell *cell)
{
    const StopRule *rule = search->rule;
    bool same_warp = before->block == cell->block && before->warp == cell->warp;
    switch (rule->kind) {
    case STOP_STALL:
        return state_is_stalled(cell->state) && !(same_warp && state_is_stalled(before->state));
    case STOP_REASON:
        return rule->states >> cell->state & 1 &&
               (!same_warp || before->state != cell->state || cell->state == STATE_SELECTED);
    case STOP_WARP:
        return cell->state != STATE_UNUSED && cell->warp == rule->warp &&
               (rule->block == ID_NONE || rule->block == cell->block);
    case STOP_INSTRUCTION:
        if (search->match_issues)
            return cell->state == STATE_SELECTED && is_match(search, cell->instruction);
        return is_match(search, cell->instruction) || is_match(search, cell->waits_for);
    default:
        return row == facts_row(timeline_facts(search->timeline), rule->slot);
    }
}

static void on_change(ChangeSink *sink, Cycle cycle, uint32_t row, const WarpCell *cell)
{
    Search *search = (Search *)sink;
    WarpCell *before = &search->cells[row];
    if (warp_cell_starts_span(before, cell) && is_stop(search, row, before, cell))
        offer(search, (Stop){search->rule->kind, cycle,
                             facts_slot_of_row(timeline_facts(search->timeline), row), *cell, 0, NULL});
    *before = *cell;
}

static void on_bubble(void *context, uint32_t scheduler, Cycle start, Cycle end)
{
    Search *search = context;
    if (end - start >= search->rule->min_cycles)
        offer(search, (Stop){STOP_BUBBLE, start, {scheduler, 0}, WARP_CELL_UNUSED, end - start, NULL});
}

static Cycle open_bubble_start(const Search *search, uint32_t scheduler)
{
    return search->timeline->pass.tally.schedulers[scheduler].bubble_since;
}

// Replays to the stretch's end, where the summary knows how a run that is still open goes on.
static void look_for_bubbles(Search *search, size_t index)
{
    Timeline *timeline = search->timeline;
    Tally tally;
    tally_init(&tally, timeline_facts(timeline));
    tally.on_bubble = on_bubble;
    tally.context = search;
    // From a cycle early, so that a run that is under way does not seem to start here.
    Cycle from = search->from - (search->from > timeline_start(timeline));
    timeline_replay_tally(timeline, from, timeline_stretch_end(timeline, index), &tally);
    for (uint32_t scheduler = 0; scheduler < tally.scheduler_count; scheduler++) {
        Cycle start = tally.schedulers[scheduler].bubble_since;
        Cycle end = timeline->pass.pyramid.milestones[index].bubbles[scheduler].last_end;
        if (start != CYCLE_NONE)
            on_bubble(search, scheduler, start, end > start ? end : timeline_end(timeline));
    }
    tally_free(&tally);
}

static bool may_hold_bubble(const Search *search, size_t index)
{
    const Pyramid *pyramid = &search->timeline->pass.pyramid;
    for (uint32_t scheduler = 0; scheduler < pyramid->scheduler_count; scheduler++) {
        Cycle open = open_bubble_start(search, scheduler);
        uint64_t longest = pyramid->milestones[index].bubbles[scheduler].longest;
        if (looks_at(search, scheduler) && ((longest > 0 && longest >= search->rule->min_cycles) ||
                                            (open >= search->from && open < search->to)))
            return true;
    }
    return false;
}

static bool may_hold_instruction(const Search *search, const ChangeSet *changed)
{
    uint64_t common = 0;
    for (size_t word = 0; word < CHANGE_SET_INSTRUCTION_WORDS; word++)
        common |= changed->issued[word] & search->match_digest[word];
    return search->match_issues ? common != 0 : search->any_match;
}

static bool may_hold_stop(const Search *search, size_t index)
{
    const StopRule *rule = search->rule;
    const ChangeSet *changed = &search->timeline->pass.pyramid.milestones[index].changed;
    switch (rule->kind) {
    case STOP_BUBBLE:
        return may_hold_bubble(search, index);
    case STOP_STALL:
        return changed->states_entered & STALL_STATES;
    case STOP_REASON:
        return changed->states_entered & rule->states;
    case STOP_WARP:
        return changed->warps & change_set_bit(rule->warp) &&
               (rule->block == ID_NONE || changed->blocks & change_set_bit(rule->block));
    case STOP_INSTRUCTION:
        return may_hold_instruction(search, changed);
    case STOP_CHANGE:
        return timeline_has_slot(search->timeline, rule->slot) &&
               changed->rows & change_set_bit(facts_row(timeline_facts(search->timeline), rule->slot));
    case STOP_DEADLOCK:
    case STOP_MISTAKE:
        break;
    }
    return false;
}

// Most stops are close by. While spans are at hand, look a little way first and then ever further.
static void keep_close(Search *search)
{
    if (search->to - search->from <= search->reach)
        return;
    bool forward = search->direction == DIRECTION_FORWARD;
    Cycle from = forward ? search->from : search->to - search->reach;
    if (!timeline_store_holding(search->timeline, from, from + search->reach)) {
        search->reach = UINT64_MAX;
        return;
    }
    search->from = from;
    search->to = from + search->reach;
    search->reach = search->reach < LAST_REACH_CYCLES ? search->reach * 4 : UINT64_MAX;
}

// False if cancelled. A tick may move the milestones, so the place is kept as a range of cycles.
static bool look_through(Search *search, Cycle from, Cycle to, Progress *progress)
{
    Timeline *timeline = search->timeline;
    const Pyramid *pyramid = &timeline->pass.pyramid;
    bool forward = search->direction == DIRECTION_FORWARD;
    double length = (double)(to - from);
    while (from < to && !search->found) {
        size_t index = pyramid_find(pyramid, forward ? from : to - 1);
        search->from = MAX(from, pyramid->milestones[index].cycle);
        search->to = MIN(to, timeline_stretch_end(timeline, index));
        bool may_hold = may_hold_stop(search, index);
        if (may_hold && search->rule->kind != STOP_BUBBLE)
            keep_close(search);
        from = forward ? search->to : from;
        to = forward ? to : search->from;
        if (!may_hold)
            continue;
        if (search->rule->kind == STOP_BUBBLE)
            look_for_bubbles(search, index);
        else
            timeline_replay(timeline, search->from, search->to, search->cells, &search->sink);
        if (!search->found && !progress_tick(progress, "searching", 1 - (double)(to - from) / length))
            return false;
    }
    return true;
}

static Stop deadlock_stop(Timeline *timeline)
{
    const RunFacts *facts = timeline_facts(timeline);
    Stop stop = {STOP_DEADLOCK, timeline_end(timeline) - 1, {0, 0}, WARP_CELL_UNUSED, .cycles = 0};
    for (uint32_t row = 0; row < facts_row_count(facts) && !state_is_stalled(stop.cell.state); row++) {
        WarpCell cell = timeline_cell(timeline, facts_slot_of_row(facts, row), stop.cycle);
        if (state_is_stalled(cell.state)) {
            stop.slot = facts_slot_of_row(facts, row);
            stop.cell = cell;
        }
    }
    return stop;
}

static FindResult find_by_rule(Timeline *timeline, const StopRule *rule, Cycle from, Cycle to,
                               Direction direction, Stop *stop, Progress *progress)
{
    const RunFacts *facts = timeline_facts(timeline);
    from = MAX(from, timeline_start(timeline));
    to = MIN(to, timeline_end(timeline));
    if (from >= to)
        return FIND_NONE;
    bool deadlock = facts->deadlock && timeline_is_complete(timeline) && to == timeline_end(timeline) &&
                    rule->kind != STOP_CHANGE;
    Search search = {.sink = {.change = on_change},
                     .timeline = timeline,
                     .rule = rule,
                     .direction = direction,
                     .reach = FIRST_REACH_CYCLES};
    bool finished = true;
    if (!deadlock || direction == DIRECTION_FORWARD) {
        search.cells = alloc_new(facts_row_count(facts), sizeof *search.cells);
        if (rule->kind == STOP_INSTRUCTION)
            match_instructions(&search);
        finished = look_through(&search, from, to - deadlock, progress);
        free(search.cells);
        free(search.matches);
    }
    if (!finished)
        return FIND_CANCELLED;
    if (!search.found && !deadlock)
        return FIND_NONE;
    *stop = search.found ? search.best : deadlock_stop(timeline);
    return FIND_FOUND;
}

FindResult timeline_find(Timeline *timeline, const StopRule *rule, Cycle from, Cycle to, Direction direction,
                         Stop *stop, Progress *progress)
{
    const RunFacts *facts = timeline_facts(timeline);
    const Mistake *all = facts->findings.mistakes, *nearest = NULL;
    for (const Mistake *at = all; rule->kind != STOP_CHANGE && at < all + facts->findings.mistake_count; at++)
        if (at->cycle >= from && at->cycle < MIN(to, timeline_end(timeline)) &&
            (!nearest || direction == DIRECTION_BACKWARD))
            nearest = at;
    if (nearest && direction == DIRECTION_FORWARD)
        to = nearest->cycle;
    else if (nearest)
        from = nearest->cycle + 1;
    FindResult result = find_by_rule(timeline, rule, from, to, direction, stop, progress);
    if (result != FIND_NONE || !nearest)
        return result;
    SlotId slot = facts_slot_of_row(facts, nearest->row);
    *stop =
        (Stop){STOP_MISTAKE, nearest->cycle, slot, timeline_cell(timeline, slot, nearest->cycle), 0, nearest};
    return FIND_FOUND;
}
