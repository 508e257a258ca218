// The phrases that every explanation of a cell shares.
#include "view/diagram/story.h"

#include "view/canvas/symbols.h"

ShortText story_subject(const Story *story, const WarpCell *cell, uint32_t slot, bool opens_sentence)
{
    ShortText name = warp_label(cell);
    if (!*name.text)
        text_print(name.text, sizeof name.text, "%she warp in slot %u", opens_sentence ? "T" : "t",
                   facts_slot_number(story->facts, slot));
    return name;
}

void story_add(Story *story, const char *format, ...)
{
    if (story->rest.length)
        buffer_add_char(&story->rest, ' ');
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&story->rest, format, arguments);
    va_end(arguments);
}

void story_end_with_stretch(Story *story)
{
    Span span = timeline_span(story->timeline, story->cursor.slot, story->cursor.cycle);
    if (span.end - span.start > 1)
        buffer_printf(
            &story->rest, " from cycle %s to %s (%s cycles)", view_cycle_label(story->view, span.start).text,
            view_cycle_label(story->view, span.end - 1).text, count_label(span.end - span.start).text);
    buffer_add(&story->rest,
               span.cell.evidence == EVIDENCE_INFERRED ? ", as inferred between two probes." : ".");
}
