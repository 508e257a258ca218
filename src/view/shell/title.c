// The title bar, and the words that name a run.
#include "base/alloc.h"
#include "base/text.h"
#include "base/unicode.h"
#include "view/shell/state.h"

#include <string.h>

enum { WIDEST_KERNEL_NAME = 32 };

static void add_part(Buffer *text, const char *format, ...) PRINTF_LIKE(2, 3);
static void add_part(Buffer *text, const char *format, ...)
{
    if (text->length)
        buffer_add(text, " · ");
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(text, format, arguments);
    va_end(arguments);
}

Provenance title_provenance(const Run *run)
{
    if (run->kind == RUN_STREAMS)
        return run->schedule->measured ? PROVENANCE_MEASURED : PROVENANCE_MODEL;
    if (run->kind == RUN_PROFILE)
        return PROVENANCE_SAMPLED;
    return run->timeline ? timeline_facts(run->timeline)->provenance : PROVENANCE_COUNT;
}

static void add_setting(Buffer *text, const Run *run, const char *name)
{
    ShortText value = what_if_value(run, name);
    if (setting_find(name) == SETTING_WARPS && *value.text)
        add_part(text, "%s warp%s", value.text, strcmp(value.text, "1") ? "s" : "");
    else if (*value.text)
        add_part(text, "%s %s", name, value.text);
}

static void add_if_different(Buffer *text, const Run *run, const Run *other, const char *name)
{
    if (strcmp(what_if_value(run, name).text, what_if_value(other, name).text) != 0)
        add_setting(text, run, name);
}

void title_add_differences(Buffer *text, const Run *run, const Run *other)
{
    if (strcmp(run->name, other->name) != 0)
        add_part(text, "%s", run->name);
    if (title_provenance(run) != title_provenance(other) && title_provenance(run) != PROVENANCE_COUNT)
        add_part(text, "%s", provenance_name(title_provenance(run)));
    if (run->kind == RUN_TRACE && other->kind == RUN_TRACE && run->timeline && other->timeline) {
        uint32_t sm = timeline_facts(run->timeline)->sm;
        if (sm != timeline_facts(other->timeline)->sm)
            add_part(text, "SM %u", sm);
        add_if_different(text, run, other, setting_info(SETTING_KERNEL)->name);
    }
    if (!run_is_modelled(run) || !run_is_modelled(other))
        return;
    // Another kernel brings its own registers and arguments, which would crowd out its name.
    const char *kernel = setting_info(SETTING_KERNEL)->name;
    bool is_other_kernel = strcmp(what_if_value(run, kernel).text, what_if_value(other, kernel).text) != 0;
    const Settings *ours = is_other_kernel ? &run->overrides : &run->settings;
    const Settings *theirs = is_other_kernel ? &other->overrides : &other->settings;
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        if ((settings_has(ours, id) || settings_has(theirs, id)) && id != SETTING_SOURCE &&
            !(is_other_kernel && id == SETTING_ARGS))
            add_if_different(text, run, other, setting_info(id)->name);
    for (int i = 0; i < run->settings.let_count; i++)
        add_if_different(text, run, other, run->settings.lets[i].name);
    for (int i = 0; i < run->settings.macro_count; i++)
        add_if_different(text, run, other, run->settings.macros[i].name);
}

static void add_launch(Buffer *text, const Run *run)
{
    const Launch *launch = &run->launch;
    if (launch->blocks > 1 && !settings_has(&run->settings, SETTING_WARPS))
        add_part(text, "%s blocks of %s", dim3_text(launch->grid).text, dim3_text(launch->block).text);
    else
        add_setting(text, run, setting_info(SETTING_WARPS)->name);
}

static void add_gpu(Buffer *text, const Run *run)
{
    add_part(text, "%s%s", run->machine.name,
             run->machine.invented     ? " (altered)"
             : run->machine.capability ? ""
                                       : " GPU");
}

void title_describe_run(Buffer *text, const View *view, const Run *run, bool is_brief)
{
    const RunFacts *facts = run_has_warps(run) && run->timeline ? timeline_facts(run->timeline) : NULL;
    SettingId knob = setting_find(view_knob(view));
    bool names_kernel = !is_brief && facts && facts->kernel && *facts->kernel &&
                        (run->kernels.count > 1 || !text_starts(run->name, facts->kernel));
    if (names_kernel && run->kernels.count > 1)
        add_part(
            text, "%.*s",
            (int)MIN(unicode_fit(facts->kernel, WIDEST_KERNEL_NAME), 1 + strcspn(facts->kernel + 1, "(")),
            facts->kernel);
    if (run->kind == RUN_MODEL && settings_has(&run->settings, SETTING_SUPPOSE))
        add_setting(text, run, setting_info(SETTING_SUPPOSE)->name);
    if (!is_brief && run_is_modelled(run))
        add_gpu(text, run);
    else if (facts && facts->gpu && !run_is_modelled(run))
        add_part(text, "%s", facts->gpu);
    if (run->kind == RUN_MODEL)
        add_launch(text, run);
    if (!is_brief && run->kind == RUN_MODEL && run->program->compiler)
        add_part(text, "%s", run->program->compiler);
    if (run_is_modelled(run) && knob != SETTING_WARPS && knob != SETTING_SM && knob != SETTING_SUPPOSE &&
        (knob != SETTING_MAX_BLOCKS || settings_has(&run->settings, knob)) &&
        (is_brief || (knob != SETTING_GPU && knob != SETTING_POLICY)))
        add_setting(text, run, view_knob(view));
    if (facts && (run->kind == RUN_MODEL ? run->launch.sms > 1 && run->launch.blocks > 1
                                         : facts->provenance != PROVENANCE_DRAWN || facts->sm))
        add_part(text, "SM %u", facts->sm);
    if (names_kernel && run->kernels.count < 2)
        add_part(text, "%s", facts->kernel);
    if (!is_brief && facts && facts->policy)
        add_part(text, "%s", facts->policy);
}

static void draw_badge(Canvas *canvas, Rect *bar, Provenance provenance)
{
    static const Role badges[PROVENANCE_COUNT] = {
        [PROVENANCE_MODEL] = ROLE_BADGE_MODEL,      [PROVENANCE_MEASURED] = ROLE_BADGE_MEASURED,
        [PROVENANCE_SAMPLED] = ROLE_BADGE_SAMPLED,  [PROVENANCE_DRAWN] = ROLE_BADGE_DRAWN,
        [PROVENANCE_STAMPED] = ROLE_BADGE_MEASURED,
    };
    char text[24];
    text_print(text, sizeof text, " %s ", provenance_name(provenance));
    for (char *letter = text; *letter; letter++)
        *letter = text_upper(*letter);
    canvas_text(canvas, rect_take_right(bar, canvas_text_width(text)).x, 0, badges[provenance], text);
}

void title_draw(const View *view, Canvas *canvas, Rect bar)
{
    const Run *run = view_run(view);
    const Lesson *lesson = lesson_steps_current(view) ? workspace_lesson(view->workspace) : NULL;
    canvas_fill(canvas, bar, ROLE_BAR, " ");
    if (run && title_provenance(run) != PROVENANCE_COUNT)
        draw_badge(canvas, &bar, title_provenance(run));
    if (run_is_doubtful(run) || run_is_doubtful(workspace_baseline(view->workspace)))
        canvas_text(canvas, rect_take_right(&bar, canvas_text_width(" low confidence ")).x, bar.y, ROLE_ALERT,
                    " low confidence ");
    if (bar.width >= 50)
        rect_take_left(&bar, canvas_text(canvas, bar.x, bar.y, ROLE_BRAND, " warpstep ") - bar.x);
    if (!run)
        return;
    Buffer rest = {0};
    buffer_add(&rest, " ");
    if (lesson)
        add_part(&rest, "step %zu of %zu", view->lesson.step + 1, lesson->step_count);
    title_describe_run(&rest, view, run, lesson != NULL);
    const char *name = lesson && lesson->title && *lesson->title ? lesson->title : run->name;
    int right = bar.x + bar.width - 1, rest_width = canvas_text_width(buffer_text(&rest));
    int x = canvas_fit(canvas, bar.x + 1, bar.y, MAX(bar.width - 1 - rest_width, bar.width / 2), ALIGN_LEFT,
                       ROLE_BAR_KEY, name);
    canvas_fit(canvas, x, bar.y, right - x, ALIGN_LEFT, ROLE_BAR, buffer_text(&rest) + 1);
    buffer_free(&rest);
}
