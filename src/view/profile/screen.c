// The Profile view: a launch's verdict and states, and its stalls by instruction. It never draws cycles.
#include "analysis/profile/profile.h"
#include "analysis/verdict.h"
#include "base/alloc.h"
#include "base/text.h"
#include "report/run.h"
#include "view/canvas/symbols.h"
#include "view/canvas/widgets.h"
#include "view/shell/pane.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_HOTSPOTS = 256, MOST_JUMPS = 32, BAR_WIDTH = 8, STALL_WIDTH = 19 };

typedef struct {
    bool is_placed; // the cursor has been put on the worst instruction of `kernel`
    size_t kernel;
    bool is_flipped; // between the summary and the listing, from the one that the kernel opens with
    ListCursor cursor;
    Rect list_rect;
    int jumps[MOST_JUMPS]; // where `enter` came from
    int jump_count;
} ProfileState;

static bool applies(const View *view)
{
    const Run *run = workspace_run(view_workspace(view)),
              *baseline = workspace_baseline(view_workspace(view));
    return run && (run->kind == RUN_PROFILE || (run->timeline && run_is(baseline, RUN_PROFILE)));
}

// The chosen launch; NULL if the run is no profile.
static const ProfileKernel *chosen_kernel(const View *view, ProfileState *state)
{
    const Run *run = workspace_run(view_workspace(view));
    size_t index = 0, worst = 0;
    if (run->kind != RUN_PROFILE || !profile_pick(run->profile, &run->settings, &index, NULL))
        return NULL;
    const ProfileKernel *kernel = &run->profile->kernels[index];
    if (!state->is_placed || state->kernel != index ||
        (size_t)state->cursor.chosen >= kernel->instruction_count) {
        profile_hotspots(kernel, &worst, 1);
        *state = (ProfileState){.is_placed = true,
                                .kernel = index,
                                .is_flipped = state->is_flipped,
                                .cursor = {(int)worst, MAX(0, (int)worst - 6)}};
    }
    return kernel;
}

static const Run *compared_run(const View *view)
{
    const Run *baseline = workspace_baseline(view_workspace(view));
    return baseline && (baseline->kind == RUN_PROFILE || baseline->timeline) ? baseline : NULL;
}

static bool shows_listing(const View *view, const ProfileState *state, const ProfileKernel *kernel)
{
    if (!kernel || !kernel->instruction_count)
        return false;
    bool opens_with_listing = isnan(kernel->metrics[METRIC_ISSUE_EFFICIENCY]) && !compared_run(view);
    return opens_with_listing != state->is_flipped;
}

enum { METRICS_WIDTH = 34, STATES_FEWEST_COLUMNS = 36, STATES_MOST_COLUMNS = 100, STATE_LABEL_WIDTH = 21 };

static const double LEAST_SHOWN_SHARE = 0.001;

static void draw_state(Canvas *canvas, Rect row, WarpState state, const char *side, double share)
{
    bool is_wide = row.width >= 64;
    char label[64], value[48];
    StateFamily family = state_family(state);
    if (*side == 'B')
        text_assign(label, sizeof label, "");
    else
        text_print(label, sizeof label, "%s %s", family_glyph(family),
                   is_wide ? state_with_family(state).text : state_name(state));
    text_print(value, sizeof value, "%s%*s", side, *side ? 8 : 6, units_percent(share).text);
    widget_meter(canvas, row.x, row.y, row.width, STATE_LABEL_WIDTH + (is_wide ? 10 : 0), label, share,
                 STYLE_INK(family_hue(family)), value);
}

// The largest states, a bar a row. Returns the rows used.
static int draw_states(Canvas *canvas, Rect rect, const ProfileKernel *kernel)
{
    WarpState order[STATE_COUNT];
    int count = (int)states_by_share(kernel->states, order);
    int rows = 0;
    rect.width = MIN(rect.width, STATES_MOST_COLUMNS);
    for (; rows < count && rect.height > 0 && kernel->states[order[rows]] >= LEAST_SHOWN_SHARE; rows++)
        draw_state(canvas, rect_take_top(&rect, 1), order[rows], "", kernel->states[order[rows]]);
    return rows;
}

static void draw_heading(Canvas *canvas, Rect *rect, const char *title)
{
    Rect row = rect_take_top(rect, 1);
    if (row.height)
        widget_heading(canvas, row.x, row.y, row.width, title);
}

static void draw_metrics(Canvas *canvas, Rect rect, const Metrics *metrics)
{
    draw_heading(canvas, &rect, "averages");
    for (Metric metric = 0; metric < METRIC_COUNT && rect.height > 0; metric++) {
        if (!metric_is_listed(metrics, metric))
            continue;
        Rect row = rect_take_top(&rect, 1);
        ShortText text = metric_text(metrics, metric);
        canvas_fit(canvas, row.x, row.y, row.width - canvas_text_width(text.text) - 1, ALIGN_LEFT, ROLE_MUTED,
                   metric_table[metric].label);
        Role role = isnan(metrics->values[metric]) ? ROLE_MUTED : ROLE_TEXT;
        canvas_fit(canvas, row.x, row.y, row.width, ALIGN_RIGHT, role, text.text);
    }
}

static void draw_missing(Canvas *canvas, Rect rect, const ProfileKernel *kernel)
{
    Buffer words = {0};
    const char *command = profile_say_missing(kernel, &words);
    if (command) {
        rect_take_top(&rect, widget_paragraph(canvas, rect, ROLE_MUTED, words.data));
        widget_paragraph(canvas, rect, ROLE_ACCENT, command);
    }
    buffer_free(&words);
}

static void draw_summary(Canvas *canvas, Rect rect, const ProfileKernel *kernel)
{
    Buffer lead = {0}, rest = {0};
    Metrics metrics = profile_metrics(kernel);
    verdict_headline(&metrics, &lead);
    verdict_explanation(&metrics, NULL, &rest);
    int rows = widget_statement(NULL, rect, lead.data, rest.data);
    widget_statement(canvas, rect_take_top(&rect, MIN(rows, MAX(2, rect.height - 7))), lead.data, rest.data);
    buffer_free(&lead);
    buffer_free(&rest);
    rect_take_top(&rect, rect.height > 10);
    if (rect.width >= METRICS_WIDTH + STATES_FEWEST_COLUMNS + 2) {
        draw_metrics(canvas, rect_take_left(&rect, METRICS_WIDTH), &metrics);
        rect_take_left(&rect, 2);
    }
    char title[64];
    draw_heading(canvas, &rect,
                 text_print(title, sizeof title, "warp states, %s", profile_states_origin(kernel)));
    int used = draw_states(canvas, rect, kernel);
    rect_take_top(&rect, used + (used > 0));
    if (rect.height >= 5)
        draw_missing(canvas, rect, kernel);
}

static void draw_compared_metrics(Canvas *canvas, Rect *rect, const Metrics *a, const Metrics *b)
{
    static const TableColumn columns[] = {
        {"", 27, ALIGN_LEFT}, {"A", 13, ALIGN_RIGHT}, {"B", 13, ALIGN_RIGHT}, {"change", 10, ALIGN_RIGHT}};
    Rect row = rect_take_top(rect, 1);
    if (row.height)
        widget_table_row(canvas, row.x, row.y, row.width, columns, COUNT_OF(columns), NULL, ROLE_MUTED);
    for (Metric metric = 0; metric < METRIC_COUNT && rect->height > 0; metric++) {
        const MetricInfo *info = &metric_table[metric];
        double from = a->values[metric], to = b->values[metric];
        if (isnan(from + to) && info->listing != LISTED_ALWAYS)
            continue;
        ShortText texts[] = {metric_text(a, metric), metric_text(b, metric),
                             comparison_change(info->format, from, to)};
        const char *const cells[] = {info->label, texts[0].text, texts[1].text, texts[2].text};
        row = rect_take_top(rect, 1);
        widget_table_row(canvas, row.x, row.y, row.width, columns, COUNT_OF(columns), cells, ROLE_TEXT);
    }
}

static void draw_comparison(Canvas *canvas, Rect rect, Comparison comparison)
{
    const Metrics *a = &comparison.a.metrics, *b = &comparison.b.metrics;
    Buffer words = {0};
    comparison_say(&comparison, &words);
    rect_take_top(&rect, widget_paragraph(canvas, rect, ROLE_TEXT | STYLE_BOLD, words.data));
    for (int i = 0; i < 2 && rect.height > 0; i++) {
        buffer_truncate(&words, 0);
        buffer_add(&words, i ? "B: " : "A: ");
        comparison_say_run(i ? &comparison.b : &comparison.a, &words);
        Rect row = rect_take_top(&rect, 1);
        canvas_fit(canvas, row.x, row.y, row.width, ALIGN_LEFT, ROLE_MUTED, words.data);
    }
    buffer_free(&words);
    Rect metrics = rect_take_top(&rect, rect.height - rect.height / 5 * 2);
    draw_compared_metrics(canvas, &metrics, a, b);
    rect.y -= metrics.height;
    rect.height += metrics.height;
    rect.width = MIN(rect.width, STATES_MOST_COLUMNS);
    WarpState order[STATE_COUNT];
    size_t count = comparison_states(&comparison, order);
    rect_take_top(&rect, rect.height % 2);
    for (size_t i = 0; i < count && rect.height >= 2; i++) {
        draw_state(canvas, rect_take_top(&rect, 1), order[i], "A", a->states[order[i]]);
        draw_state(canvas, rect_take_top(&rect, 1), order[i], "B", b->states[order[i]]);
    }
}

static void draw_title(Canvas *canvas, Rect row, const Profile *profile, size_t index)
{
    Buffer launch = {0};
    profile_say_launch(&profile->kernels[index], &launch);
    int x = row.x, end = row.x + row.width;
    if (profile->kernel_count > 1)
        x = canvas_printf(canvas, x, row.y, ROLE_MUTED, "#%zu of %zu ", index, profile->kernel_count);
    int room = MAX((end - x) / 3, end - x - canvas_text_width(buffer_text(&launch)) - 1);
    x = canvas_fit(canvas, x, row.y, room, ALIGN_LEFT, ROLE_ACCENT | STYLE_BOLD,
                   profile->kernels[index].name) +
        1;
    canvas_fit(canvas, x, row.y, end - x, ALIGN_LEFT, ROLE_MUTED, buffer_text(&launch));
    buffer_free(&launch);
}

static void draw_instruction(Canvas *canvas, Rect row, const ProfileKernel *kernel, int index, int chosen,
                             double most)
{
    const ProfileInstruction *instruction = &kernel->instructions[index];
    bool is_chosen = index == chosen, is_producer = kernel->instructions[chosen].producer == index;
    WarpState stall = states_main_stall(instruction->states);
    Style ink = STYLE_INK(family_hue(stall == STATE_UNUSED ? FAMILY_SELECTED : state_family(stall)));
    Style style = is_chosen ? ROLE_HIGHLIGHT : is_producer ? ROLE_ACCENT | STYLE_BOLD : ROLE_TEXT;
    int x = canvas_printf(canvas, row.x, row.y, is_producer ? style : ROLE_MUTED, "%s %04" PRIx64 " ",
                          is_chosen     ? "▸"
                          : is_producer ? "←"
                                        : " ",
                          profile_offset(kernel, (size_t)index));
    if (instruction->samples > 0) {
        widget_bar(canvas, x, row.y, BAR_WIDTH, instruction->samples / most, ink);
        canvas_printf(canvas, x + BAR_WIDTH, row.y, ROLE_TEXT, "%7s",
                      units_percent(instruction->samples / kernel->metrics[METRIC_SAMPLES]).text);
    }
    x += BAR_WIDTH + 8;
    if (stall != STATE_UNUSED && row.width >= 70)
        canvas_text(canvas, x, row.y, ROLE_MUTED, state_name(stall));
    x += row.width >= 70 ? STALL_WIDTH : 0;
    int end = row.x + row.width;
    if (is_chosen)
        canvas_fill(canvas, (Rect){x, row.y, end - x, 1}, style, " ");
    x = canvas_fit(canvas, x, row.y, end - x, ALIGN_LEFT, style, instruction->text) + 2;
    if (instruction->place && canvas_text_width(instruction->place) <= end - x)
        canvas_fit(canvas, x, row.y, end - x, ALIGN_RIGHT, is_chosen ? style : ROLE_MUTED,
                   instruction->place);
}

static void draw_listing(Canvas *canvas, Rect rect, ProfileState *state, const ProfileKernel *kernel)
{
    Buffer words = {0};
    Metrics metrics = profile_metrics(kernel);
    verdict_headline(&metrics, &words);
    widget_paragraph(canvas, rect_take_top(&rect, 1), ROLE_TEXT | STYLE_BOLD, words.data);
    rect_take_top(&rect, draw_states(canvas, (Rect){rect.x, rect.y, rect.width, rect.height / 6}, kernel));
    buffer_truncate(&words, 0);
    profile_say_instruction(kernel, (size_t)state->cursor.chosen, &words);
    widget_paragraph(canvas, rect_take_bottom(&rect, rect.height > 6 ? 2 : 0), ROLE_TEXT | STYLE_BOLD,
                     words.data);
    buffer_free(&words);
    draw_heading(canvas, &rect, "samples by instruction, with the main stall");
    size_t worst = 0;
    profile_hotspots(kernel, &worst, 1);
    widget_scroll(canvas, rect, &state->cursor, (int)kernel->instruction_count);
    rect_take_right(&rect, 2);
    state->list_rect = rect;
    for (int i = state->cursor.top; i < (int)kernel->instruction_count && rect.height > 0; i++)
        draw_instruction(canvas, rect_take_top(&rect, 1), kernel, i, state->cursor.chosen,
                         kernel->instructions[worst].samples);
}

static void draw(View *view, Canvas *canvas, Rect rect)
{
    ProfileState *state = pane_state(view, &profile_pane);
    const Run *run = workspace_run(view_workspace(view)), *baseline = compared_run(view);
    const ProfileKernel *kernel = chosen_kernel(view, state);
    bool is_listing = shows_listing(view, state, kernel);
    if (baseline && !is_listing) {
        draw_comparison(canvas, rect, runs_compare(baseline, run));
        return;
    }
    if (!kernel || rect.height == 0)
        return;
    draw_title(canvas, rect_take_top(&rect, 1), run->profile, state->kernel);
    if (is_listing)
        draw_listing(canvas, rect, state, kernel);
    else
        draw_summary(canvas, rect, kernel);
}

static void step_launch(View *view, const ProfileState *state, int direction)
{
    size_t count = workspace_run(view_workspace(view))->profile->kernel_count;
    if (direction < 0 ? state->kernel == 0 : state->kernel + 1 == count) {
        view_say(view, "this is the %s launch", direction < 0 ? "first" : "last");
        return;
    }
    view_obey(view, "set kernel %zu", direction < 0 ? state->kernel - 1 : state->kernel + 1);
}

// Through the instructions from the most sampled down. From one that is not among them, to the worst.
static void step_hotspot(View *view, ProfileState *state, const ProfileKernel *kernel, int direction)
{
    size_t worst[MOST_HOTSPOTS];
    int count = (int)profile_hotspots(kernel, worst, MOST_HOTSPOTS);
    int from = state->jump_count ? state->jumps[0] : state->cursor.chosen, rank = 0;
    for (int i = 0; i < count; i++)
        rank = (int)worst[i] == from ? CLAMP(i + direction, 0, count - 1) : rank;
    if (count == 0)
        return;
    state->cursor.chosen = (int)worst[rank];
    state->jump_count = 0;
    view_say(view, "number %d by samples", rank + 1);
}

static void jump_to_producer(View *view, ProfileState *state, const ProfileKernel *kernel)
{
    int producer = kernel->instructions[state->cursor.chosen].producer;
    if (producer < 0) {
        view_say(view, "it waits for no instruction");
        return;
    }
    if (state->jump_count < MOST_JUMPS)
        state->jumps[state->jump_count++] = state->cursor.chosen;
    state->cursor.chosen = producer;
}

static bool act_in_listing(View *view, ProfileState *state, const ProfileKernel *kernel, Action action)
{
    int *chosen = &state->cursor.chosen, last = (int)kernel->instruction_count - 1;
    if (action == ACTION_UP || action == ACTION_DOWN)
        *chosen += action == ACTION_UP ? -1 : 1;
    else if (action == ACTION_PAGE_BACK || action == ACTION_PAGE_FORWARD)
        *chosen += (action == ACTION_PAGE_BACK ? -1 : 1) * state->list_rect.height;
    else if (action == ACTION_START || action == ACTION_END)
        *chosen = action == ACTION_START ? 0 : last;
    else if (action == ACTION_NEXT_STOP || action == ACTION_NEXT_STALL)
        step_hotspot(view, state, kernel, 1);
    else if (action == ACTION_PREVIOUS_STOP || action == ACTION_PREVIOUS_STALL)
        step_hotspot(view, state, kernel, -1);
    else if (action == ACTION_ENTER)
        jump_to_producer(view, state, kernel);
    else if (action == ACTION_ESCAPE && state->jump_count)
        *chosen = state->jumps[--state->jump_count];
    else
        return false;
    *chosen = CLAMP(*chosen, 0, last);
    return true;
}

static bool act(View *view, Action action)
{
    ProfileState *state = pane_state(view, &profile_pane);
    const ProfileKernel *kernel = chosen_kernel(view, state);
    bool is_listing = shows_listing(view, state, kernel);
    if (!kernel)
        return false;
    if (action == ACTION_BACK || action == ACTION_FORWARD)
        step_launch(view, state, action == ACTION_BACK ? -1 : 1);
    else if (is_listing && action != ACTION_FIT)
        return act_in_listing(view, state, kernel, action);
    else if (action != ACTION_FIT && action != ACTION_ENTER && action != ACTION_NEXT_STOP)
        return false;
    else if (kernel->instruction_count)
        state->is_flipped = !state->is_flipped;
    else
        view_say(view, "instructions are on ncu's --page source");
    return true;
}

// `search` finds an instruction's text, source line or main stall; `goto` an offset.
static CommandResult command(View *view, const char *name, const char *argument, Error *error)
{
    ProfileState *state = pane_state(view, &profile_pane);
    const ProfileKernel *kernel = chosen_kernel(view, state);
    bool is_search = text_same(name, "search");
    if (!kernel || !kernel->instruction_count || (!is_search && !text_same(name, "goto")))
        return COMMAND_UNKNOWN;
    char *end = NULL;
    uint64_t offset = strtoull(argument, &end, 16);
    for (size_t step = 1; step <= kernel->instruction_count; step++) {
        size_t index = ((size_t)state->cursor.chosen + step) % kernel->instruction_count;
        const ProfileInstruction *instruction = &kernel->instructions[index];
        if (is_search ? text_find(instruction->text, argument) ||
                            (instruction->place && text_find(instruction->place, argument)) ||
                            text_same_name(state_name(states_main_stall(instruction->states)), argument)
                      : !*end && profile_offset(kernel, index) == offset) {
            state->cursor.chosen = (int)index;
            state->is_flipped ^= !shows_listing(view, state, kernel);
            return COMMAND_DONE;
        }
    }
    error_set(error, is_search ? "no instruction matches '%.60s'" : "no instruction is at offset '%.60s'",
              argument);
    return COMMAND_FAILED;
}

static void click(View *view, Rect rect, int x, int y)
{
    (void)rect;
    ProfileState *state = pane_state(view, &profile_pane);
    const ProfileKernel *kernel = chosen_kernel(view, state);
    if (shows_listing(view, state, kernel) && rect_contains(state->list_rect, x, y))
        state->cursor.chosen =
            MIN(state->cursor.top + y - state->list_rect.y, (int)kernel->instruction_count - 1);
}

const Pane profile_pane = {
    .name = "profile",
    .title = "Profile",
    .hints = "←→|launch|n|next worst|enter|producer|f|summary/code",
    .state_size = sizeof(ProfileState),
    .applies = applies,
    .draw = draw,
    .act = act,
    .command = command,
    .click = click,
};
