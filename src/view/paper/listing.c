// A sketch's code and givens, for a worksheet or a handout.
#include "base/alloc.h"
#include "base/unicode.h"
#include "timeline/timeline.h"
#include "view/paper/paper.h"

enum { SIZE = 10, PITCH = 14, COLUMN_WIDTH = 250, FEW_ROWS = 8, MOST_ROWS = 12 };

static int rows_of(const Run *run, double width)
{
    int lines = (int)run->outline.count, columns = MAX(1, (int)(width / COLUMN_WIDTH));
    int rows = lines <= FEW_ROWS ? lines : (lines + columns - 1) / columns;
    return rows <= MOST_ROWS ? rows : 0;
}

double listing_height(const Run *run, double width)
{
    return rows_of(run, width) ? (rows_of(run, width) + 1) * PITCH : 0;
}

void listing_draw(Drawing *drawing, Point at, double width, const Run *run)
{
    int rows = rows_of(run, width);
    if (!rows)
        return;
    drawing_text(drawing, at, (Lettering){SIZE, INK_TEXT, ANCHOR_START, true}, "Each warp runs");
    int letters =
        (int)((rows < (int)run->outline.count ? COLUMN_WIDTH - SIZE : width) / (SIZE * DRAWING_ADVANCE));
    for (int i = 0; i < (int)run->outline.count; i++) {
        OutlineRow row = outline_row(&run->outline, (uint32_t)i);
        OutlineText line = outline_text(&row, timeline_facts(run->timeline));
        int column = i / rows, length = (int)unicode_fit(line.text, letters - 1);
        drawing_text(drawing, (Point){at.x + column * COLUMN_WIDTH, at.y + (i % rows + 1) * PITCH},
                     (Lettering){SIZE, row.steering ? INK_MUTED : INK_TEXT, ANCHOR_START, false}, "%.*s%s",
                     length, line.text, line.text[length] ? "…" : "");
    }
}

static SettingId latency_setting(const Instruction *instruction)
{
    if (instruction->space == SPACE_SHARED)
        return SETTING_LATENCY_SHARED;
    if (instruction->space != SPACE_NONE)
        return instruction->space == SPACE_CONSTANT ? SETTING_LATENCY_CONSTANT : SETTING_LATENCY_GLOBAL;
    switch (instruction->pipe) {
    case PIPE_TENSOR:
        return SETTING_LATENCY_TENSOR;
    case PIPE_FP64:
        return SETTING_LATENCY_FP64;
    case PIPE_XU:
        return SETTING_LATENCY_SFU;
    default:
        return SETTING_LATENCY_ALU;
    }
}

static void add_given(const Settings *settings, const char *name, Buffer *out)
{
    char value[SETTING_TEXT_MAX];
    settings_format(settings, name, value, sizeof value);
    if (*value)
        buffer_printf(out, "%s%s %s", out->length ? ", " : "", name, value);
}

void listing_draw_problem(Paper *paper, const Run *run)
{
    double width = paper->drawing->width - 2 * FIGURE_MARGIN, top = paper->y + FIGURE_MARGIN - FIGURE_LEADING;
    if (!rows_of(run, width))
        return;
    listing_draw(paper->drawing, (Point){FIGURE_MARGIN, top}, width, run);
    paper->y = top + listing_height(run, width);
    Buffer givens = {0};
    Settings in_force;
    run_settings_in_force(run, &in_force);
    bool is_used[SETTING_COUNT] = {[SETTING_MAX_WARPS] = true};
    for (size_t i = 0; i < run->program->instruction_count; i++)
        is_used[latency_setting(&run->program->instructions[i])] |=
            run->program->instructions[i].write_count > 0;
    // The heading has the others.
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        bool is_in_heading = id == SETTING_GPU || id == SETTING_WARPS || id == SETTING_POLICY;
        if (is_used[id] || (settings_has(&run->settings, id) && !is_in_heading))
            add_given(&in_force, setting_info(id)->name, &givens);
    }
    for (int i = 0; i < in_force.let_count; i++)
        add_given(&in_force, in_force.lets[i].name, &givens);
    if (givens.length)
        paper_statement(paper, "Given:", givens.data);
    buffer_free(&givens);
}
