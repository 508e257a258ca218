// What a zoomed-out cell shows of the many cycles that it stands for.
#include "base/alloc.h"
#include "view/canvas/symbols.h"
#include "view/diagram/diagram.h"

// Up to so many cycles a column, one issue colours the column; beyond, every column would have one.
enum { LARGEST_ZOOM_OF_ISSUES = 16 };

static StateFamily commonest_family(const SlotTotals *totals)
{
    StateFamily commonest = FAMILY_ACTIVE;
    for (StateFamily family = FAMILY_ACTIVE; family < FAMILY_COUNT; family++)
        if (totals->cycles[family] > totals->cycles[commonest])
            commonest = family;
    return totals->cycles[commonest] ? commonest : FAMILY_UNUSED;
}

FarCell far_cell_of(const SlotTotals *totals, uint64_t cycles, uint64_t zoom)
{
    FarCell cell = {.has_issue = totals->cycles[FAMILY_SELECTED] > 0};
    cell.family = zoom <= LARGEST_ZOOM_OF_ISSUES ? slot_totals_family(totals) : commonest_family(totals);
    cell.is_inferred = cell.family == FAMILY_SELECTED
                           ? totals->inferred_cycles >= cycles
                           : 2 * totals->inferred_cycles >= MAX(totals->cycles[cell.family], 1);
    return cell;
}

void far_cells_choose_glyphs(FarCell *row, int count)
{
    // Issues are marked all or none: where most columns have one, marks would only hide the states.
    int resident = 0, issuing = 0;
    for (int i = 0; i < count; i++) {
        resident += row[i].family != FAMILY_UNUSED;
        issuing += row[i].has_issue;
    }
    bool marks_issues = 2 * issuing <= resident;
    for (int i = 0; i < count; i++) {
        bool is_marked = marks_issues && row[i].has_issue && row[i].family != FAMILY_SELECTED;
        row[i].glyph = is_marked ? "▸" : family_glyph(row[i].family);
    }
    // An inferred stretch is a broken line, which shows without colour. Its ends keep their glyphs.
    for (int i = 1; i + 1 < count; i++)
        if (row[i].is_inferred && row[i - 1].glyph == row[i].glyph && row[i + 1].glyph == row[i].glyph &&
            !row[i].has_issue)
            row[i].glyph = family_glyph(FAMILY_UNUSED);
}
