// The Occupancy view: each limit with its arithmetic, and the curves over what a block asks for.
#include "analysis/occupancy_words.h"
#include "analysis/profile/profile.h"
#include "base/alloc.h"
#include "base/text.h"
#include "settings/resolve.h"
#include "view/occupancy/occupancy.h"

enum {
    NAME_WIDTH = 16,
    BLOCKS_WIDTH = 5,
    PLOT_FEWEST_ROWS = 7,
    PLOT_MOST_ROWS = 18,
    PLOT_FEWEST_COLUMNS = 25
};

typedef struct {
    int focus; // 0 for every curve, else 1 + the CurveAxis that is shown alone
} OccupancyState;

static const char *const axis_names[CURVE_COUNT] = {"block", "regs", "smem"};

// The launch on screen: the model's, or the one that a profile describes.
static bool find_launch(const View *view, Machine *machine, Launch *launch)
{
    const Run *run = view_run(view);
    if (run_is(run, RUN_MODEL)) {
        *machine = run->machine;
        *launch = run->launch;
        return true;
    }
    size_t index;
    Settings settings;
    if (!run_is(run, RUN_PROFILE) || !profile_pick(run->profile, &run->settings, &index, NULL) ||
        !profile_launch_settings(&run->profile->kernels[index], &settings) ||
        !machine_resolve(&settings, machine, NULL))
        return false;
    launch_describe(&settings, machine, launch);
    return true;
}

static bool applies(const View *view)
{
    Machine machine;
    Launch launch;
    return find_launch(view, &machine, &launch);
}

static void draw_words(Canvas *canvas, Rect *rect, Style style, Buffer *words)
{
    if (words->length)
        rect_take_top(rect, widget_paragraph(canvas, *rect, style, words->data));
    buffer_free(words);
}

// With `is_brief`, a limit that sets no bound is left out.
static void draw_limits(Canvas *canvas, Rect *rect, const Occupancy *occupancy, bool is_brief, bool is_hidden)
{
    Rect titles = rect_take_top(rect, !is_brief);
    if (titles.height)
        canvas_printf(canvas, titles.x, titles.y, ROLE_MUTED, "%-*s%*s  working", NAME_WIDTH - 1, "  limit",
                      BLOCKS_WIDTH + 1, "blocks");
    for (Limit limit = 0; limit < LIMIT_COUNT && rect->height > 0; limit++) {
        const LimitUse *use = &occupancy->limits[limit];
        bool is_free = use->blocks == OCCUPANCY_UNLIMITED;
        if (is_free && (is_brief || limit == LIMIT_BARRIERS))
            continue;
        bool is_limiter = !is_hidden && occupancy_is_limited_by(occupancy, limit);
        Style style = is_limiter ? ROLE_WARNING | STYLE_BOLD : ROLE_TEXT;
        const char *blocks = is_free ? "-" : "?";
        canvas_printf(canvas, rect->x, rect->y, style, "%s %-*s%*s", is_limiter ? "▸" : " ", NAME_WIDTH - 2,
                      limit_words(limit), BLOCKS_WIDTH,
                      is_free || is_hidden ? blocks : units_count(use->blocks).text);
        Buffer words = {0};
        if (is_hidden && !is_free)
            buffer_printf(
                &words, "an SM has %s",
                (limit == LIMIT_SHARED_MEMORY ? units_bytes(use->capacity) : units_count(use->capacity))
                    .text);
        else
            occupancy_say_working(occupancy, limit, &words);
        Rect room = *rect;
        rect_take_left(&room, NAME_WIDTH + BLOCKS_WIDTH + 2);
        occupancy_break_working(&words, room.width);
        rect_take_top(
            rect, MAX(1, widget_paragraph(canvas, room, is_limiter ? ROLE_TEXT : ROLE_MUTED, words.data)));
        buffer_free(&words);
    }
}

// Where no block fits any more, a little of the flat end says enough, and the steps get the room.
static void trim(OccupancyCurve *curve)
{
    size_t kept = curve->count;
    while (kept > 1 && curve->y[kept - 1] == 0 && curve->x[kept - 1] > curve->present_x)
        kept--;
    curve->count = MIN(curve->count, kept + kept / 4 + 1);
}

int occupancy_curves(const Occupancy *occupancy, CurveAxis only, OccupancyCurve curves[CURVE_COUNT])
{
    int count = 0;
    for (CurveAxis axis = 0; axis < CURVE_COUNT; axis++) {
        occupancy_curve(occupancy, axis, &curves[count]);
        trim(&curves[count]);
        count += curves[count].count > 0 && (only == CURVE_COUNT || only == axis);
    }
    return count;
}

static void draw_curve(Canvas *canvas, Rect rect, const Occupancy *occupancy, const OccupancyCurve *curve)
{
    char label[80];
    text_print(label, sizeof label, "%s: %s", units_real(curve->present_x).text,
               units_percent(occupancy->fraction).text);
    PlotSeries series = {NULL, curve->x, curve->y, curve->count, STYLE_INK(HUE_ELIGIBLE), false};
    PlotMark mark = {curve->present_x, label, ROLE_WARNING};
    widget_plot(canvas, rect, &(Plot){NULL, curve->x_title, true, 0, &series, 1, &mark, 1});
}

static void draw_curves(Canvas *canvas, Rect rect, const Occupancy *occupancy, int focus)
{
    OccupancyCurve curves[CURVE_COUNT];
    int count = occupancy_curves(occupancy, focus ? (CurveAxis)(focus - 1) : CURVE_COUNT, curves);
    if (count == 0)
        widget_paragraph(canvas, rect, ROLE_MUTED, "This machine has no such limit, so there is no curve.");
    count = MIN(count, MAX(1, (rect.width + 1) / PLOT_FEWEST_COLUMNS));
    for (int i = 0; i < count; i++) {
        Rect part = rect_take_left(&rect, (rect.width + 1) / (count - i) - 1);
        rect_take_left(&rect, 1);
        Rect clip = canvas_clip(canvas, part);
        draw_curve(canvas, part, occupancy, &curves[i]);
        canvas->clip = clip;
    }
}

// The most telling first, as many as fit whole.
static void draw_remarks(Canvas *canvas, Rect *rect, int rows, const Occupancy *occupancy,
                         const Launch *launch)
{
    Buffer remarks[4] = {0};
    occupancy_say_plain(occupancy, &remarks[0]);
    occupancy_say_advice(occupancy, &remarks[1]);
    occupancy_say_waves(occupancy, launch, &remarks[2]);
    occupancy_say_waste(occupancy, &remarks[3]);
    for (size_t i = 0; i < COUNT_OF(remarks); i++) {
        int needed = remarks[i].length ? widget_paragraph(NULL, *rect, ROLE_TEXT, remarks[i].data) : 0;
        if (needed <= rows) {
            rows -= needed;
            draw_words(canvas, rect, ROLE_TEXT, &remarks[i]);
        }
        buffer_free(&remarks[i]);
    }
}

static void draw(View *view, Canvas *canvas, Rect rect)
{
    const OccupancyState *state = pane_state(view, &occupancy_pane);
    Machine machine;
    Launch launch;
    if (!find_launch(view, &machine, &launch))
        return;
    Occupancy occupancy = occupancy_compute(&machine.sm, occupancy_needs(&launch));
    bool is_hidden = view_hides_answer(view), is_roomy = rect.height >= 26;
    Buffer words = {0};
    if (is_hidden)
        buffer_add(&words, "How many blocks fit on an SM?");
    else
        occupancy_say_result(&occupancy, &words);
    draw_words(canvas, &rect, ROLE_TEXT | STYLE_BOLD, &words);
    buffer_printf(&words, "Worked out for %s%s: ", machine.title,
                  machine.invented ? " with your limits" : "");
    occupancy_say_needs(&occupancy, &words);
    draw_words(canvas, &rect, ROLE_MUTED, &words);
    rect_take_top(&rect, is_roomy);
    draw_limits(canvas, &rect, &occupancy, rect.height < 16, is_hidden);
    if (is_hidden)
        return;
    rect_take_top(&rect, is_roomy);
    bool has_plots = state->focus || rect.height >= PLOT_FEWEST_ROWS + 3;
    draw_remarks(canvas, &rect, rect.height - (has_plots ? PLOT_FEWEST_ROWS + 1 + 3 * !!state->focus : 0),
                 &occupancy, &launch);
    rect_take_top(&rect, rect.height > PLOT_FEWEST_ROWS + 1);
    if (rect.height >= PLOT_FEWEST_ROWS || state->focus)
        draw_curves(canvas, rect_take_top(&rect, PLOT_MOST_ROWS), &occupancy, state->focus);
}

// The knob follows the curve that is shown alone.
static void focus_on(View *view, int focus)
{
    OccupancyState *state = pane_state(view, &occupancy_pane);
    state->focus = focus;
    if (focus && view_run(view)->kind == RUN_MODEL)
        view_obey(view, "knob %s", axis_names[focus - 1]);
}

static bool act(View *view, Action action)
{
    const OccupancyState *state = pane_state(view, &occupancy_pane);
    if (action != ACTION_BACK && action != ACTION_FORWARD)
        return false;
    focus_on(view, (state->focus + (action == ACTION_FORWARD ? 1 : CURVE_COUNT)) % (CURVE_COUNT + 1));
    return true;
}

static CommandResult command(View *view, const char *name, const char *argument, Error *error)
{
    if (!text_same(name, "curve"))
        return COMMAND_UNKNOWN;
    for (int focus = 0; focus <= CURVE_COUNT; focus++) {
        if (text_same(argument, focus ? axis_names[focus - 1] : "all")) {
            focus_on(view, focus);
            return COMMAND_DONE;
        }
    }
    error_set(error, "curve takes block, regs, smem or all");
    return COMMAND_FAILED;
}

const Pane occupancy_pane = {
    .name = "occupancy",
    .title = "Occupancy",
    .hints = "←→|one curve|[ ]|what if|w|settings",
    .state_size = sizeof(OccupancyState),
    .applies = applies,
    .draw = draw,
    .act = act,
    .command = command,
    .draw_paper = occupancy_draw_paper,
    .fills_height = true,
    .varies_settings = true,
};
