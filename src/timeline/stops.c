// Stop rules and stops as text. The search itself is in search.c.
#include "timeline/stops.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

StopRule stop_rule(StopKind kind)
{
    return (StopRule){
        .kind = kind, .scheduler = ALL_SCHEDULERS, .min_cycles = 1, .block = ID_NONE, .instruction = ID_NONE};
}

// Moves past a word, or its first letter, and the number after it: "warp 3", "W3".
static bool take_numbered(const char **text, const char *word, uint32_t *number)
{
    if (text_lower(**text) != word[0])
        return false;
    const char *at = *text + (text_starts(*text, word) ? strlen(word) : 1);
    at += strspn(at, " ");
    if (!text_is_digit(*at))
        return false;
    char *end;
    unsigned long long value = strtoull(at, &end, 10);
    if (value >= ID_NONE)
        return false;
    *number = (uint32_t)value;
    *text = end + strspn(end, " .,:");
    return true;
}

static bool parse_warp(const char *text, StopRule *rule)
{
    *rule = stop_rule(STOP_WARP);
    take_numbered(&text, "block", &rule->block);
    return take_numbered(&text, "warp", &rule->warp) && !*text;
}

static bool parse_bubble(const char *text, StopRule *rule)
{
    *rule = stop_rule(STOP_BUBBLE);
    if (!text_starts(text, "bubble"))
        return false;
    text += strlen("bubble");
    text += text_lower(*text) == 's';
    text += strspn(text, " >=");
    if (*text && !number_unsigned(text, NUMBER_POINT, &rule->min_cycles, NULL))
        return false;
    rule->min_cycles = MAX(rule->min_cycles, 1);
    return true;
}

static uint32_t states_of_family(StateFamily family)
{
    uint32_t states = 0;
    for (WarpState state = 0; state < STATE_COUNT; state++)
        states |= (uint32_t)(state_family(state) == family) << state;
    return states;
}

static bool parse_reason(const char *text, StopRule *rule)
{
    *rule = stop_rule(STOP_REASON);
    StateFamily family;
    WarpState state;
    if (family_parse(text, &family))
        rule->states = states_of_family(family);
    else if (state_parse(text, strlen(text), &state))
        rule->states = 1U << state;
    return rule->states != 0;
}

bool stop_rule_parse(const char *text, StopRule *rule)
{
    char copy[STOP_TEXT_SIZE];
    if (strlen(text) >= sizeof copy)
        return false;
    text_assign(copy, sizeof copy, text);
    text = text_trim(copy);
    if (!*text)
        return false;
    if (text_same(text, "stall") || text_same(text, "stalls") || text_same(text, "stalled")) {
        *rule = stop_rule(STOP_STALL);
    } else if (text_same(text, "deadlock") || text_same(text, "race") || text_same(text, "mistake")) {
        *rule = stop_rule(STOP_DEADLOCK);
    } else if (!parse_bubble(text, rule) && !parse_warp(text, rule) && !parse_reason(text, rule)) {
        *rule = stop_rule(STOP_INSTRUCTION);
        text_assign(rule->text, sizeof rule->text, text);
    }
    return true;
}

static void describe_states(uint32_t states, Buffer *out)
{
    const char *joint = "";
    for (WarpState state = 0; state < STATE_COUNT; state++) {
        if (!(states >> state & 1))
            continue;
        if (states != 1U << state && states == states_of_family(state_family(state))) {
            buffer_printf(out, "%s stalls", family_name(state_family(state)));
            return;
        }
        buffer_printf(out, "%s%s %s", joint, state_table[state].label,
                      state_is_stalled(state) ? "stalls" : "cells");
        joint = " and ";
    }
}

void stop_rule_describe(const StopRule *rule, Buffer *out)
{
    switch (rule->kind) {
    case STOP_BUBBLE:
        buffer_add(out, "bubbles");
        if (rule->min_cycles > 1)
            buffer_printf(out, " of %" PRIu64 " cycles or more", rule->min_cycles);
        break;
    case STOP_STALL:
        buffer_add(out, "new stalls");
        break;
    case STOP_REASON:
        describe_states(rule->states, out);
        break;
    case STOP_WARP:
        buffer_printf(out, "changes of W%" PRIu32, rule->warp);
        if (rule->block != ID_NONE)
            buffer_printf(out, " in block %" PRIu32, rule->block);
        break;
    case STOP_INSTRUCTION:
        buffer_printf(out, "issues of %s", rule->text[0] ? rule->text : "this instruction");
        break;
    case STOP_CHANGE:
        buffer_add(out, "changes in this slot");
        break;
    case STOP_DEADLOCK:
    case STOP_MISTAKE:
        buffer_add(out, "deadlocks and mistakes");
        break;
    }
}

static void describe_cell(const Stop *stop, const RunFacts *facts, Buffer *out)
{
    const WarpCell *cell = &stop->cell;
    const InstructionLabel *label = facts_instruction(facts, cell->instruction);
    if (cell->warp == ID_NONE || cell->state == STATE_UNUSED)
        buffer_printf(out, "slot %" PRIu32, facts_slot_number(facts, stop->slot.slot));
    else
        buffer_printf(out, "W%" PRIu32, cell->warp);

    if (cell->state == STATE_UNUSED)
        buffer_add(out, " empties");
    else if (cell->state == STATE_SELECTED)
        buffer_printf(out, " issues%s%s", label && *label->opcode ? " " : "", label ? label->opcode : "");
    else if (cell->state == STATE_STALLED)
        buffer_add(out, " stalls");
    else if (state_is_stalled(cell->state))
        buffer_printf(out, " stalls on %s", state_table[cell->state].plain);
    else
        buffer_printf(out, " is %s", state_table[cell->state].plain);
}

void stop_describe(const Stop *stop, const RunFacts *facts, Buffer *out)
{
    if (stop->kind == STOP_DEADLOCK)
        buffer_add(out, "deadlock");
    else if (stop->kind == STOP_MISTAKE)
        buffer_add(out, mistake_name(stop->mistake->kind));
    else if (stop->kind == STOP_BUBBLE && stop->cycles > 1)
        buffer_printf(out, "bubble of %s cycles", units_count((int64_t)MIN(stop->cycles, INT64_MAX)).text);
    else if (stop->kind == STOP_BUBBLE)
        buffer_add(out, "bubble");
    else
        describe_cell(stop, facts, out);
}
