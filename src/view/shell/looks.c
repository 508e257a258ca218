// What the diagram shows of a run, and what it points at.
#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "view/shell/axis.h"
#include "view/shell/commands.h"
#include "view/shell/slides.h"

#include <string.h>

static const char *const mix_names[MIX_COUNT] = {"on", "only", "off"};
static const char *const colour_names[COLOUR_BY_COUNT] = {"state", "line", "loop"};

static size_t find_name(const char *const *names, size_t count, const char *name)
{
    size_t index = 0;
    while (index < count && !text_same(names[index], name))
        index++;
    return index;
}

bool looks_set_mix(View *view, const char *argument, Error *error)
{
    size_t choice = find_name(mix_names, MIX_COUNT, argument);
    if (choice == MIX_COUNT)
        return error_set(error, "mix takes on, only or off");
    view->place.mix = (MixChoice)choice;
    return true;
}

void looks_turn_mix(View *view)
{
    view->place.mix = (view->place.mix + 1) % MIX_COUNT;
    bool is_close = view_timeline(view) && axis_usual_columns(view).is_close_up;
    view_say(view, "mix %s%s", mix_names[view->place.mix], is_close ? ", once zoomed out" : "");
}

static bool can_colour(const View *view, ColourBy by)
{
    const RunFacts *facts = view_timeline(view) ? timeline_facts(view_timeline(view)) : NULL;
    bool has_lines = false;
    for (uint32_t i = 0; facts && i < facts->instruction_count; i++)
        has_lines |= facts->instructions[i].line > 0;
    return by == COLOUR_BY_LINE   ? has_lines
           : by == COLOUR_BY_LOOP ? facts && facts->program && facts->program->loop_count > 0
                                  : true;
}

bool looks_set_colour(View *view, const char *argument, Error *error)
{
    ColourBy by = (ColourBy)find_name(colour_names, COLOUR_BY_COUNT, argument);
    if (by == COLOUR_BY_COUNT)
        return error_set(error, "colour takes state, line or loop");
    if (!can_colour(view, by))
        return error_set(error, "this run knows of no %ss", colour_names[by]);
    view->place.colour_by = by;
    return true;
}

void looks_turn_colour(View *view)
{
    ColourBy before = view->place.colour_by, *by = &view->place.colour_by;
    do
        *by = (*by + 1) % COLOUR_BY_COUNT;
    while (!can_colour(view, *by));
    if (*by == before)
        view_say(view, "no lines or loops are known");
    else
        view_say(view, "coloured by %s", colour_names[*by]);
}

// "3" or "3:7".
static bool read_range(char *text, Range *range)
{
    char *last = strchr(text, ':');
    if (last)
        *last++ = '\0';
    return number_unsigned(text, NUMBER_POINT, &range->first, NULL) &&
           number_unsigned(last ? last : text, NUMBER_POINT, &range->last, NULL) &&
           range->first <= range->last;
}

bool looks_set_highlight(View *view, const char *argument, Error *error)
{
    static const char *const kinds[] = {"slots", "cycles", "lines"};
    Highlight highlight = {.slots.last = UINT64_MAX, .cycles.last = UINT64_MAX};
    Range *ranges[] = {&highlight.slots, &highlight.cycles, &highlight.lines};
    for (const char *rest = text_same(argument, "none") ? "" : argument; *rest;) {
        char word[16], value[48];
        rest = command_split_word(command_split_word(rest, word, sizeof word), value, sizeof value);
        size_t kind = find_name(kinds, COUNT_OF(kinds), word);
        if (kind == COUNT_OF(kinds) || !read_range(value, ranges[kind]))
            return error_set(
                error, "highlight takes none, or slots, cycles and lines, such as: slots 3 cycles 10:24");
        *(ranges[kind] == &highlight.lines ? &highlight.has_lines : &highlight.has_cells) = true;
    }
    view->place.highlight = highlight;
    return true;
}

bool looks_set_source(View *view, const char *argument, Error *error)
{
    char text[48];
    Range lines = {0};
    text_assign(text, sizeof text, argument);
    if (!text_same(text, "none") && (!read_range(text, &lines) || lines.first == 0))
        return error_set(error, "source takes lines, such as 12:20, or none");
    const SourceFile *file = snippet_source_file(view);
    if (lines.first && !file)
        return error_set(error, "no CUDA source is at hand");
    if (lines.first && lines.last > file->line_count)
        return error_set(error, "the source has only %u lines", file->line_count);
    view->place.source = lines;
    return true;
}

const Range *looks_highlighted_lines(const View *view)
{
    const LessonStep *step = lesson_steps_current(view);
    return view->place.highlight.has_lines && !(step && step->code) ? &view->place.highlight.lines : NULL;
}
