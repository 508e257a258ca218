// A sketch's code and givens, for a worksheet or a handout.
#include "analysis/verdict.h"
#include "base/alloc.h"
#include "base/text.h"
#include "base/unicode.h"
#include "timeline/timeline.h"
#include "view/paper/paper.h"

enum {
    SIZE = 10,
    PITCH = 14,
    COLUMN_WIDTH = 250,
    FEW_ROWS = 8,
    MOST_ROWS = 12,
    MOST_PROBLEM_ROWS = 100,
    TEXT_COLUMNS = 78
};

static int rows_of(const Run *run, double width)
{
    int lines = (int)run->outline.count, columns = MAX(1, (int)(width / COLUMN_WIDTH));
    int rows = lines <= FEW_ROWS ? lines : (lines + columns - 1) / columns;
    return rows <= MOST_PROBLEM_ROWS ? rows : 0;
}

double listing_height(const Run *run, double width)
{
    int rows = rows_of(run, width);
    return rows && rows <= MOST_ROWS ? (rows + 1) * PITCH : 0;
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

static void say_givens(const Run *run, Buffer *givens)
{
    Settings in_force;
    run_settings_in_force(run, &in_force);
    bool is_used[SETTING_COUNT] = {
        [SETTING_MAX_WARPS] = true, [SETTING_SCHEDULERS] = true, [SETTING_ISSUE_CYCLES] = true};
    for (size_t i = 0; i < run->program->instruction_count; i++)
        is_used[latency_setting(&run->program->instructions[i])] |=
            run->program->instructions[i].write_count > 0;
    // The heading has the others.
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        bool is_in_heading = id == SETTING_GPU || id == SETTING_WARPS || id == SETTING_POLICY;
        if (is_used[id] || (settings_has(&run->settings, id) && !is_in_heading))
            add_given(&in_force, setting_info(id)->name, givens);
    }
    for (int i = 0; i < in_force.let_count; i++)
        add_given(&in_force, in_force.lets[i].name, givens);
}

static void say_rules(const Run *run, Buffer *rules)
{
    sentence_add(
        rules,
        "A warp issues in order, and waits for any earlier result that an instruction reads or overwrites.");
    sentence_add(rules, "A result is ready its latency after its issue.");
    sentence_add(rules, "Of the eligible warps, a scheduler takes %s.", policy_rule(run->machine.policy));
    if (run->outline.steering_count)
        sentence_add(rules, "The lines if, else and repeat take no cycle.");
    if (run->outline.guard_row)
        sentence_add(rules, "A warp whose threads disagree runs the if first.");
}

void listing_draw_problem(Paper *paper, const Run *run)
{
    double width = paper->drawing->width - 2 * FIGURE_MARGIN, top = paper->y + FIGURE_MARGIN - FIGURE_LEADING;
    listing_draw(paper->drawing, (Point){FIGURE_MARGIN, top}, width, run);
    paper->y = top + (rows_of(run, width) + 1) * PITCH;
    Buffer givens = {0}, rules = {0};
    say_givens(run, &givens);
    say_rules(run, &rules);
    paper_statement(paper, "Given:", givens.data);
    paper_statement(paper, "Rules:", rules.data);
    buffer_free(&givens);
    buffer_free(&rules);
}

void listing_write_problem(const Run *run, Buffer *out)
{
    Buffer words = {0};
    buffer_add(out, "\nEach warp runs\n");
    for (uint32_t i = 0; i < run->outline.count; i++) {
        OutlineRow row = outline_row(&run->outline, i);
        buffer_add(out, "  ");
        unicode_add_harmless(out, outline_text(&row, timeline_facts(run->timeline)).text);
        buffer_add_char(out, '\n');
    }
    Buffer givens = {0}, rules = {0};
    say_givens(run, &givens);
    say_rules(run, &rules);
    buffer_printf(&words, "Given: %s\nRules: %s", givens.data, rules.data);
    unicode_add_wrapped(out, words.data, 0, TEXT_COLUMNS);
    buffer_free(&givens);
    buffer_free(&rules);
    buffer_free(&words);
}
