// What the menus offer.
#include "analysis/metrics.h"
#include "analysis/profile/profile.h"
#include "base/text.h"
#include "formats/course.h"
#include "formats/trace/trace.h"
#include "view/shell/overlays.h"

#include <math.h>
#include <string.h>

enum { LINE_SIZE = 160 };

static void add_stop(View *view, const char *label, const char *detail, const char *rule_text)
{
    char command[LINE_SIZE];
    menu_add(&view->menu, label, detail, text_print(command, sizeof command, "stops %s", rule_text));
    StopRule rule;
    const StopRule *present = &view->place.stops;
    if (stop_rule_parse(rule_text, &rule) && rule.kind == present->kind && rule.states == present->states &&
        rule.min_cycles == present->min_cycles && rule.warp == present->warp &&
        strcmp(rule.text, present->text) == 0)
        menu_choose_last(&view->menu);
}

void choose_stops(View *view)
{
    Timeline *timeline = view_timeline(view);
    if (!timeline) {
        prompt_open(view, ":", "", "stops ");
        return;
    }
    menu_open(view, "Stop at");
    add_stop(view, "each bubble", "no warp of this scheduler can issue", "bubble");
    menu_add(&view->menu, "long bubbles…", "of at least so many cycles", "stops bubble ");
    add_stop(view, "any new stall", "of any warp", "stall");
    Metrics metrics = timeline_metrics(timeline);
    WarpState order[STATE_COUNT];
    size_t count = states_by_share(metrics.states, order);
    for (size_t i = 0; i < count; i++) {
        char detail[LINE_SIZE];
        const StateInfo *state = &state_table[order[i]];
        if (order[i] > STATE_STALLED)
            add_stop(view, state->label, text_print(detail, sizeof detail, "a new stall on %s", state->plain),
                     state->name);
    }
    WarpCell cell = timeline_cell(timeline, view->place.cursor.slot, view->place.cursor.cycle);
    ShortText warp = warp_cell_label(&cell),
              opcode = facts_opcode_label(timeline_facts(timeline), warp_cell_shown(&cell));
    if (*warp.text)
        add_stop(view, warp.text, "each change of this warp", warp.text);
    if (*opcode.text)
        add_stop(view, opcode.text, "each issue of this instruction", opcode.text);
    menu_add(&view->menu, "another…", "type a reason, a warp or an instruction", "stops ");
    menu_add(&view->menu, "nothing", "play to the end", "stops none");
}

static void add_sm(View *view, uint32_t sm, int64_t count, const char *unit)
{
    char label[LINE_SIZE], detail[LINE_SIZE], command[LINE_SIZE];
    menu_add(&view->menu, text_print(label, sizeof label, "SM %u", sm),
             text_print(detail, sizeof detail, "%s %s%s", units_count(count).text, unit, text_plural(count)),
             text_print(command, sizeof command, "set sm %u", sm));
    if (sm == timeline_facts(view_timeline(view))->sm)
        menu_choose_last(&view->menu);
}

void choose_sm(View *view)
{
    const Run *run = view_run(view);
    size_t shown = 0;
    if (!view_timeline(view) || (run->kind != RUN_MODEL && !what_if_shown_part(run, &shown))) {
        view_say(view, "no SM to choose%s", workspace_has_work(view->workspace) ? " yet" : " here");
        return;
    }
    menu_open(view, "SM");
    for (int sm = 0; run->kind == RUN_MODEL && sm < run->launch.sms && launch_blocks_on_sm(&run->launch, sm);
         sm++)
        add_sm(view, (uint32_t)sm, launch_blocks_on_sm(&run->launch, sm), "block");
    for (size_t i = 0; run->kind != RUN_MODEL && i < trace_part_count(run->trace); i++) {
        TracePart part = trace_part(run->trace, i);
        if (part.launch == trace_part(run->trace, shown).launch)
            add_sm(view, part.sm, (int64_t)part.rows, "row");
    }
}

void choose_scheduler(View *view)
{
    Timeline *timeline = view_timeline(view);
    if (!timeline) {
        view_say(view, "no scheduler to choose here");
        return;
    }
    menu_open(view, "Scheduler");
    const RunFacts *facts = timeline_facts(timeline);
    for (uint32_t scheduler = 0; scheduler < facts->schedulers; scheduler++) {
        uint32_t number = facts_scheduler_number(facts, scheduler),
                 slots = timeline_slots_used(timeline, scheduler);
        SchedulerTotals totals =
            timeline_scheduler_totals(timeline, scheduler, timeline_start(timeline), timeline_end(timeline));
        if (!totals.active_cycles)
            continue;
        char label[LINE_SIZE], detail[LINE_SIZE];
        text_print(detail, sizeof detail, "%u slot%s used, bubbles %s", slots, text_plural(slots),
                   units_percent((double)totals.bubble_cycles / (double)totals.active_cycles).text);
        text_print(label, sizeof label, "scheduler %u", number);
        menu_add(&view->menu, label, detail, label);
        if (scheduler == view->place.cursor.slot.scheduler)
            menu_choose_last(&view->menu);
    }
}

static void add_kernel(View *view, size_t number, const char *name, bool is_shown)
{
    char label[LINE_SIZE], command[LINE_SIZE];
    menu_add(&view->menu, text_print(label, sizeof label, "%zu", number), name ? name : "",
             text_print(command, sizeof command, "set kernel %zu", number));
    if (is_shown)
        menu_choose_last(&view->menu);
}

static void add_launches(View *view, const Trace *trace, size_t shown)
{
    for (size_t i = 0; i < trace_part_count(trace); i++) {
        TracePart part = trace_part(trace, i);
        if (i == 0 || part.launch != trace_part(trace, i - 1).launch)
            add_kernel(view, part.launch, part.kernel, part.launch == trace_part(trace, shown).launch);
    }
}

static void add_profiled_launches(View *view, const Run *run)
{
    size_t shown = 0;
    profile_pick(run->profile, &run->settings, &shown, NULL);
    for (size_t i = 0; i < run->profile->kernel_count; i++) {
        const ProfileKernel *kernel = &run->profile->kernels[i];
        double duration_ns = kernel->metrics[METRIC_DURATION_NS];
        char detail[LINE_SIZE];
        text_print(detail, sizeof detail, "%9s  %s", isnan(duration_ns) ? "" : units_time(duration_ns).text,
                   kernel->name);
        add_kernel(view, i, detail, i == shown);
    }
}

void choose_kernel(View *view)
{
    const Run *run = view_run(view);
    const Notes *kernels = &run->kernels;
    size_t shown = 0;
    if (what_if_shown_part(run, &shown)) {
        menu_open(view, "Launch");
        add_launches(view, run->trace, shown);
    } else if (run->kind == RUN_PROFILE) {
        menu_open(view, "Launch");
        add_profiled_launches(view, run);
    } else if (kernels->count) {
        menu_open(view, "Kernel");
        settings_pick_kernel(&run->settings, (const char *const *)kernels->items, kernels->count, &shown,
                             NULL);
        for (size_t i = 0; i < kernels->count; i++)
            add_kernel(view, i, kernels->items[i], i == shown);
    } else {
        view_say(view, "no other kernel here");
    }
}

void choose_lesson(View *view)
{
    const Lesson *open = workspace_lesson(view->workspace);
    Course course = {0};
    Error error = {0};
    bool is_read = course_read(&course, &error);
    if (is_read)
        menu_open(view, "Lessons");
    else
        view_fail(view, &error);
    for (size_t i = 0; is_read && i < course.count; i++) {
        const CourseEntry *entry = &course.entries[i];
        char command[LINE_SIZE];
        menu_add(&view->menu, entry->name, entry->lesson->summary ? entry->lesson->summary : "",
                 text_print(command, sizeof command, "open %s", entry->name));
        // After a lesson's last step, the next lesson is the one to offer.
        bool is_finished = open && view->lesson.step + 1 == open->step_count && i + 1 < course.count;
        if (open && strcmp(open->file, entry->lesson->file) == 0)
            view->menu.list.chosen = (int)i + is_finished;
    }
    course_free(&course);
}
