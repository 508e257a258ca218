// Says in words what the cell under the cursor is, and why.
#include "base/alloc.h"
#include "view/canvas/symbols.h"
#include "view/diagram/diagram.h"
#include "view/diagram/story.h"

#include <stdlib.h>

enum { WIDEST_SENTENCE = 160 };

// What the scheduler does meanwhile. With several, the others may well issue.
static void tell_scheduler(Story *story)
{
    const IssueCell *issue = &story->issue;
    bool is_one_of_several = story->facts->schedulers > 1;
    const char *whose = is_one_of_several ? " of this scheduler" : "";
    if (issue->issued && provenance_sees_every_issue(story->facts->provenance))
        story_add(story, "%s issues meanwhile.", story_subject(story, &issue->cell, issue->slot, true).text);
    else if (issue->bubble && issue->stalled == issue->resident && issue->resident > 2)
        story_add(story, "All %u warps%s wait, so nothing issues.", issue->resident, whose);
    else if (issue->bubble && issue->stalled == 2 && issue->resident == 2)
        story_add(story, "Both warps%s wait, so nothing issues.", whose);
    else if (issue->bubble && issue->resident == 1 && story->detail.cell.state != STATE_UNUSED)
        story_add(story, "%s has no other warp, so nothing issues.",
                  is_one_of_several ? "This scheduler" : "The scheduler");
    else if (issue->bubble)
        story_add(story, "Nothing issues%s.", is_one_of_several ? " on this scheduler" : "");
}

static void tell_selected(Story *story, const char *name)
{
    const WarpCell *cell = &story->detail.cell;
    const InstructionLabel *instruction = facts_instruction(story->facts, cell->instruction);
    buffer_printf(&story->lead, "%s is selected.", name);
    story_add(story, "It issues %s", instruction ? instruction->text : "an instruction");
    if (cell->has_mask && cell->mask != UINT32_MAX)
        buffer_printf(&story->rest, " for %d of its %d lanes", __builtin_popcount(cell->mask), WARP_LANES);
    story_end_with_stretch(story);
    if (*story->detail.note)
        story_add(story, "%s", story->detail.note);

    if (!provenance_sees_every_issue(story->facts->provenance))
        story_add(story, "Only the issues of probes were seen.");
    else if (story->issue.eligible > 1)
        story_add(story, "It was picked from %u eligible warps.", story->issue.eligible);
    else if (story->issue.resident > 1)
        story_add(story, "No other warp is eligible.");
}

static void tell_eligible(Story *story, const char *name)
{
    ShortText next = opcode_label(story->facts, story->detail.cell.instruction);
    buffer_printf(&story->lead, "%s is eligible (not selected).", name);
    story_add(story, "%s is ready to issue", *next.text ? next.text : "It");
    if (story->issue.issued)
        buffer_printf(&story->rest, ", but the scheduler issues one warp at a time and picked %s",
                      story_subject(story, &story->issue.cell, story->issue.slot, false).text);
    if (story->issue.issued && story->facts->policy)
        buffer_printf(&story->rest, " (%s)", story->facts->policy);
    buffer_add_char(&story->rest, '.');
}

static void tell_active(Story *story, const char *name)
{
    ShortText work = opcode_label(story->facts, story->detail.cell.instruction);
    buffer_printf(&story->lead, "%s is active.", name);
    story_add(story, "Whether it issues or stalls was not observed. It is %s%s",
              *work.text ? "at " : "resident", work.text);
    story_end_with_stretch(story);
}

static void tell_unused(Story *story)
{
    Cycle cycle = story->cursor.cycle;
    if (cycle >= timeline_end(story->timeline)) {
        buffer_add(&story->lead, timeline_is_complete(story->timeline) ? "This run has ended."
                                                                       : "The run is not this far yet.");
        return;
    }
    buffer_printf(&story->lead, "Slot %u is unused.",
                  facts_slot_number(story->facts, story->cursor.slot.slot));
    Span span = timeline_span(story->timeline, story->cursor.slot, cycle);
    WarpCell before =
        span.start ? timeline_cell(story->timeline, story->cursor.slot, span.start - 1) : span.cell;
    ShortText name = warp_label(&before);
    if (before.state != STATE_UNUSED)
        story_add(story, "%s left it after cycle %s.", *name.text ? name.text : "Its warp",
                  view_cycle_label(story->view, span.start - 1).text);
    if (span.end < timeline_end(story->timeline))
        story_add(story, "A warp arrives at cycle %s.", view_cycle_label(story->view, span.end).text);
    tell_scheduler(story);
}

static void tell(Story *story)
{
    WarpState state = story->detail.cell.state;
    ShortText name = story_subject(story, &story->detail.cell, story->cursor.slot.slot, true);
    if (story->facts->deadlock && story->cursor.cycle + 1 == timeline_end(story->timeline)) {
        buffer_add(&story->lead, "Deadlock.");
        buffer_add(&story->rest, story->facts->deadlock);
    } else if (state_is_stalled(state)) {
        story_tell_stall(story, name.text);
        tell_scheduler(story);
    } else if (state == STATE_SELECTED) {
        tell_selected(story, name.text);
    } else if (state == STATE_NOT_SELECTED) {
        tell_eligible(story, name.text);
    } else if (state == STATE_ACTIVE) {
        tell_active(story, name.text);
    } else {
        tell_unused(story);
    }
}

int explanation_rows(int width)
{
    return width >= 130 ? 2 : width >= 60 ? 3 : 4;
}

int explanation_draw(View *view, Canvas *canvas, Rect rect)
{
    Story *story = alloc_new(1, sizeof *story);
    story->view = view;
    story->timeline = view_timeline(view);
    story->facts = timeline_facts(story->timeline);
    const Run *run = workspace_run(view->workspace);
    story->program = run->kind == RUN_MODEL ? run->program : NULL;
    story->cursor = view->place.cursor;
    timeline_detail(story->timeline, story->cursor.slot, story->cursor.cycle, &story->detail);
    story->issue = timeline_issue(story->timeline, story->cursor.slot.scheduler, story->cursor.cycle);
    tell(story);
    rect.width = MIN(rect.width, WIDEST_SENTENCE);
    int rows = widget_statement(canvas, rect, buffer_text(&story->lead), buffer_text(&story->rest));
    buffer_free(&story->lead);
    buffer_free(&story->rest);
    free(story);
    return rows;
}
