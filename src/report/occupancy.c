#include "report/occupancy.h"

#include "analysis/occupancy_curve.h"
#include "analysis/occupancy_words.h"
#include "base/alloc.h"
#include "base/unicode.h"
#include "base/units.h"
#include "report/common.h"
#include "settings/resolve.h"

enum { ASSUMED_BLOCK_THREADS = 256, SMEM_WITHOUT_OPT_IN = 48 * 1024, WORKING_COLUMN = 26 };

bool occupancy_case_init(OccupancyCase *subject, const Settings *settings, Error *error)
{
    *subject = (OccupancyCase){0};
    if (!machine_resolve(settings, &subject->machine, error))
        return false;
    launch_describe(settings, &subject->machine, &subject->launch);
    subject->occupancy = occupancy_compute(&subject->machine.sm, occupancy_needs(&subject->launch));

    Notes *assumptions = &subject->assumptions;
    if (!settings_has(settings, SETTING_GPU) && !subject->machine.invented)
        notes_add(assumptions, "The machine is toy, which limits only warps. Name a real one with --gpu, or "
                               "invent one with --max-warps, --max-blocks, --max-regs and --max-smem.");
    if (!settings_has(settings, SETTING_BLOCK) && !settings_has(settings, SETTING_WARPS))
        notes_add(assumptions, "A block has %d threads; give the real size with --block.",
                  subject->machine.sm.warp_size);
    if (subject->machine.like && !settings_has(settings, SETTING_SMS))
        notes_add(assumptions, "The number of SMs is the %s's; give yours with --sms.",
                  subject->machine.like);
    if (subject->launch.regs == 0 && subject->machine.sm.max_regs)
        notes_add(assumptions, "Registers set no limit; give a thread's count with --regs.");
    if (subject->machine.capability >= 70 && subject->occupancy.needs.smem > SMEM_WITHOUT_OPT_IN &&
        subject->occupancy.blocks)
        notes_add(assumptions, "Shared memory over 48 KiB is dynamic, and the kernel has opted in with "
                               "cudaFuncAttributeMaxDynamicSharedMemorySize.");
    return true;
}

bool occupancy_case_init_logged(OccupancyCase *subject, const PtxasKernel *kernel, const Settings *flags,
                                Error *error)
{
    Settings settings;
    if (!ptxas_settings(kernel, flags, &settings, error))
        return false;
    bool has_block = settings_has(flags, SETTING_BLOCK) || settings_has(flags, SETTING_WARPS);
    if (!has_block)
        settings_set_number(&settings, SETTING_BLOCK, ASSUMED_BLOCK_THREADS);
    if (!occupancy_case_init(subject, &settings, error))
        return false;
    subject->kernel = kernel->name;
    if (!has_block)
        notes_add(&subject->assumptions, "A block has %d threads: the log does not say, so give --block.",
                  ASSUMED_BLOCK_THREADS);
    if (!settings_has(flags, SETTING_DYNAMIC_SMEM))
        notes_add(
            &subject->assumptions,
            "There is no dynamic shared memory: the log does not say, so give --dynamic-smem if there is.");
    return true;
}

void occupancy_case_free(OccupancyCase *subject)
{
    notes_free(&subject->assumptions);
}

static void add_limits(const Occupancy *occupancy, Buffer *out)
{
    buffer_add(out, "\n  limit           blocks  working\n");
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        int blocks = occupancy->limits[limit].blocks;
        if (limit == LIMIT_BARRIERS && blocks == OCCUPANCY_UNLIMITED)
            continue;
        buffer_printf(out, "%c %-14s%8s  ", occupancy_is_limited_by(occupancy, limit) ? '>' : ' ',
                      limit_words(limit), blocks == OCCUPANCY_UNLIMITED ? "-" : units_count(blocks).text);
        Buffer working = {0};
        occupancy_say_working(occupancy, limit, &working);
        occupancy_break_working(&working, REPORT_COLUMNS - WORKING_COLUMN);
        report_add_hanging(out, buffer_text(&working), WORKING_COLUMN);
        buffer_free(&working);
    }
    buffer_add(out, "\n");
}

// The usual block sizes, or the last amount before each step down.
static void add_curve(const Occupancy *occupancy, CurveAxis axis, Buffer *out)
{
    OccupancyCurve curve;
    occupancy_curve(occupancy, axis, &curve);
    Buffer steps = {0};
    for (size_t i = 0; i < curve.count; i++) {
        int amount = (int)curve.x[i];
        bool is_usual = __builtin_popcount((unsigned)(amount % 3 ? amount : amount / 3)) == 1;
        bool ends_step = i + 1 == curve.count || curve.y[i + 1] != curve.y[i];
        if (axis == CURVE_BLOCK ? !is_usual : !ends_step || curve.y[i] == 0)
            continue;
        buffer_add(&steps, steps.length ? "  " : "");
        if (axis == CURVE_SMEM) {
            BlockNeeds needs = occupancy->needs;
            needs.smem = (int)(curve.x[i] * 1024);
            int blocks = occupancy_compute(&occupancy->sm, needs).blocks;
            buffer_printf(&steps, "%d", occupancy_most_allowed(occupancy, LIMIT_SHARED_MEMORY, blocks));
        } else {
            buffer_printf(&steps, "%d", amount);
        }
        buffer_printf(&steps, ":%s", units_percent(curve.y[i]).text);
    }
    static const char *const titles[CURVE_COUNT] = {"threads a block", "registers, up to",
                                                    "shared bytes, up to"};
    if (steps.length) {
        buffer_printf(out, "  %-20s", titles[axis]);
        report_add_hanging(out, buffer_text(&steps), 22);
    }
    buffer_free(&steps);
}

void report_occupancy_text(const OccupancyCase *subject, Buffer *out)
{
    const Occupancy *occupancy = &subject->occupancy;
    Buffer words = {0};
    occupancy_say_result(occupancy, &words);
    report_add_paragraph(out, &words);
    buffer_printf(&words, "%s%s%s%s (source: model), blocks of ", subject->kernel ? subject->kernel : "",
                  subject->kernel ? " on " : "On ", subject->machine.title,
                  subject->machine.invented ? " with your limits" : "");
    occupancy_say_needs(occupancy, &words);
    buffer_add(&words, ".");
    report_add_paragraph(out, &words);
    add_limits(occupancy, out);
    void (*const sentences[])(const Occupancy *, Buffer *) = {occupancy_say_plain, occupancy_say_advice,
                                                              occupancy_say_waste};
    for (size_t i = 0; i < COUNT_OF(sentences); i++) {
        sentences[i](occupancy, &words);
        report_add_paragraph(out, &words);
    }
    occupancy_say_waves(occupancy, &subject->launch, &words);
    report_add_paragraph(out, &words);
    buffer_add(out, "\nOccupancy if one thing changes\n");
    for (CurveAxis axis = 0; axis < CURVE_COUNT; axis++)
        add_curve(occupancy, axis, out);
    report_add_assumptions(out, &subject->assumptions);
}

static json_t *json_said(Buffer *words)
{
    json_t *json = words->length ? report_json_text(buffer_text(words)) : json_null();
    buffer_free(words);
    return json;
}

static json_t *json_unless(int value, int absent)
{
    return value == absent ? json_null() : json_integer(value);
}

static json_t *json_answer(const OccupancyCase *subject)
{
    const Occupancy *occupancy = &subject->occupancy;
    json_t *limiters = json_array();
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (occupancy_is_limited_by(occupancy, limit))
            json_array_append_new(limiters, json_string(limit_key(limit)));
    char why[256];
    occupancy_explain_misfit(occupancy, why, sizeof why);
    return json_pack("{s:o, s:s, s:i, s:o, s:i, s:i, s:i, s:i, s:f, s:o, s:s?}", "name",
                     report_json_text(subject->kernel), "gpu", subject->machine.name, "threads",
                     occupancy->needs.threads, "regs", json_unless(occupancy->needs.regs, 0), "smem",
                     occupancy->needs.smem, "barriers", occupancy->needs.barriers, "blocks",
                     occupancy->blocks, "warps", occupancy->warps, "occupancy", occupancy->fraction,
                     "limited_by", limiters, "why", occupancy->blocks ? NULL : why);
}

static json_t *json_limits(const Occupancy *occupancy)
{
    json_t *limits = json_object();
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        const LimitUse *use = &occupancy->limits[limit];
        Buffer working = {0};
        occupancy_say_working(occupancy, limit, &working);
        json_object_set_new(limits, limit_key(limit),
                            json_pack("{s:o, s:o, s:o}", "blocks",
                                      json_unless(use->blocks, OCCUPANCY_UNLIMITED), "plain_blocks",
                                      json_unless(use->plain_blocks, OCCUPANCY_UNLIMITED), "working",
                                      json_said(&working)));
    }
    return limits;
}

json_t *report_occupancy_json(const OccupancyCase *subject)
{
    const Occupancy *occupancy = &subject->occupancy;
    json_t *json = report_json_start("occupancy", PROVENANCE_MODEL, &subject->assumptions);
    json_object_update_new(json, json_answer(subject));
    Buffer advice = {0};
    occupancy_say_advice(occupancy, &advice);
    json_int_t gpu_threads = (json_int_t)subject->machine.sms * occupancy->blocks * occupancy->needs.threads;
    json_object_update_new(
        json, json_pack("{s:i, s:i, s:I, s:i, s:f, s:o, s:o}", "max_warps", occupancy->sm.max_warps, "sms",
                        subject->machine.sms, "gpu_threads", gpu_threads, "plain_blocks",
                        occupancy->plain_blocks, "plain_occupancy", occupancy_plain_fraction(occupancy),
                        "limits", json_limits(occupancy), "advice", json_said(&advice)));
    return json;
}

static void add_log_row(size_t index, const PtxasKernel *kernel, const OccupancyCase *subject, Buffer *out)
{
    const Occupancy *occupancy = &subject->occupancy;
    buffer_printf(out, "%3zu  %-7s %4d %7d %6s %6d %9s  ", index, subject->machine.name,
                  occupancy->needs.regs, occupancy->needs.smem,
                  kernel->spill_store_bytes < 0 ? "?" : units_count(kernel->spill_store_bytes).text,
                  occupancy->blocks, units_percent(occupancy->fraction).text);
    occupancy_say_limiters(occupancy, out);
    size_t shown = unicode_fit(kernel->name, REPORT_COLUMNS - 8);
    buffer_printf(out, "\n     %.*s%s\n", (int)shown, kernel->name, kernel->name[shown] ? "..." : "");
}

bool report_log_text(const PtxasLog *log, const Settings *flags, Buffer *out, Error *error)
{
    buffer_add(out, "\nEvery kernel of the log (--kernel picks one)\n"
                    "  #  gpu     regs    smem spills blocks occupancy  limited by\n");
    for (size_t i = 0; i < log->count; i++) {
        OccupancyCase subject;
        if (!occupancy_case_init_logged(&subject, &log->kernels[i], flags, error))
            return false;
        add_log_row(i, &log->kernels[i], &subject, out);
        occupancy_case_free(&subject);
    }
    return true;
}

json_t *report_log_json(const PtxasLog *log, const Settings *flags, Error *error)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < log->count; i++) {
        const PtxasKernel *kernel = &log->kernels[i];
        OccupancyCase subject;
        if (!occupancy_case_init_logged(&subject, kernel, flags, error)) {
            json_decref(rows);
            return NULL;
        }
        json_t *row = json_answer(&subject);
        json_object_set_new(row, "stack_bytes", json_unless(kernel->stack_bytes, -1));
        json_object_set_new(row, "spill_store_bytes", json_unless(kernel->spill_store_bytes, -1));
        json_object_set_new(row, "spill_load_bytes", json_unless(kernel->spill_load_bytes, -1));
        json_array_append_new(rows, row);
        occupancy_case_free(&subject);
    }
    return rows;
}
