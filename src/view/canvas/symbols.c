#include "view/canvas/symbols.h"

#include "base/alloc.h"
#include "base/text.h"

#include <string.h>

static const struct {
    const char *glyph;
    Hue hue;
} families[FAMILY_COUNT] = {
    [FAMILY_UNUSED] = {" ", HUE_UNUSED},     [FAMILY_ACTIVE] = {"?", HUE_ACTIVE},
    [FAMILY_SELECTED] = {"▶", HUE_SELECTED}, [FAMILY_ELIGIBLE] = {"○", HUE_ELIGIBLE},
    [FAMILY_STALLED] = {"×", HUE_STALLED},   [FAMILY_MEMORY] = {"·", HUE_MEMORY},
    [FAMILY_SHARED] = {":", HUE_SHARED},     [FAMILY_MATH] = {"~", HUE_MATH},
    [FAMILY_SYNC] = {"|", HUE_SYNC},         [FAMILY_FETCH] = {"^", HUE_FETCH},
};

const char *family_glyph(StateFamily family)
{
    return families[family].glyph;
}

Hue family_hue(StateFamily family)
{
    return families[family].hue;
}

const char *cause_mark(WarpState stall)
{
    Condition condition = state_table[stall].condition;
    return condition == CONDITION_BARRIER ? "◀ held here"
           : condition == CONDITION_UNIT  ? "◀ in the way"
                                          : "◀ producer";
}

ShortText warp_label(const WarpCell *cell)
{
    ShortText label = {""};
    bool has_block = cell->block != ID_NONE && cell->block != 0;
    if (cell->warp != ID_NONE && has_block)
        text_print(label.text, sizeof label.text, "B%u W%u", cell->block, cell->warp);
    else if (cell->warp != ID_NONE)
        text_print(label.text, sizeof label.text, "W%u", cell->warp);
    return label;
}

ShortText opcode_label(const RunFacts *facts, uint32_t instruction)
{
    ShortText label = {""};
    const InstructionLabel *known = facts_instruction(facts, instruction);
    if (!known)
        return label;
    text_assign(label.text, sizeof label.text, known->opcode);
    char *modifiers = strchr(label.text, '.');
    if (modifiers && modifiers != label.text)
        *modifiers = '\0';
    return label;
}

ShortText count_label(uint64_t count)
{
    return units_count((int64_t)MIN(count, INT64_MAX));
}
