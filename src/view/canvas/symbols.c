#include "view/canvas/symbols.h"

#include "base/alloc.h"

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

ShortText count_label(uint64_t count)
{
    return units_count((int64_t)MIN(count, INT64_MAX));
}

const char *eighths_glyph(long eighths)
{
    static const char *const glyphs[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    return glyphs[CLAMP(eighths, 0, (long)COUNT_OF(glyphs) - 1)];
}
