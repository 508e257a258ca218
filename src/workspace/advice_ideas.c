// Which changes to try.
#include "workspace/advice.h"

#include "analysis/occupancy_curve.h"
#include "analysis/verdict.h"
#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "program/suppose.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_CONSIDERED = 32, MOST_FIXES = 8, MOST_CEILINGS = 3, FEW_WAVES = 3 };
static const double LEAST_BLAME = 0.02; // for a fault other than waste
static const double SAME_WORK = 0.15;   // how far the work of two grids may differ
static const double LEAST_KEPT =
    0.6; // of its registers or shared memory, that a kernel can be asked to live with

// The opcode that a fault is in, where the line may have other work that must stay.
static const char *part_of_line(const Program *program, const BlameRow *row, Fault fault)
{
    if (fault_table[fault].is_in_math)
        return blame_has(row, TRAIT_MEMORY) ? SUPPOSE_MATH : NULL;
    return fault == FAULT_BARRIER        ? "BAR"
           : fault == FAULT_LOCAL_MEMORY ? "LDL"
           : fault != FAULT_ATOMICS      ? NULL
           : program->instructions[row->instruction].class == CLASS_ATOMIC
               ? program->instructions[row->instruction].name
               : NULL;
}

static void add_place(const Program *program, const BlameRow *row, Buffer *out)
{
    if (!row->line)
        buffer_printf(out, " at 0x%04" PRIx32, program->instructions[row->instruction].pc);
    else if (row->file == program->files[program_main_file(program)].path)
        buffer_printf(out, " at %" PRIu32, row->line);
    else
        buffer_printf(out, " at %s:%" PRIu32, path_base_name(row->file), row->line);
}

char *advice_supposition(const Run *run, const BlameRow *row, Fault fault)
{
    Buffer text = {0};
    if (settings_has(&run->settings, SETTING_SUPPOSE) && !text_same(run->settings.suppose, "none"))
        buffer_printf(&text, "%s, ", run->settings.suppose);
    buffer_add(&text, supposition_name(fault_table[fault].supposition));
    if (row->instruction == ID_NONE)
        return buffer_take(&text);
    add_place(run->program, row, &text);
    const char *part = row->line ? part_of_line(run->program, row, fault) : NULL;
    if (part && strcmp(part, "LDL") == 0) {
        buffer_add(&text, " STL, instant");
        add_place(run->program, row, &text);
    }
    if (part)
        buffer_printf(&text, " %s", part);
    return buffer_take(&text);
}

static void add_item(Advice *advice, AdviceItem item)
{
    item.speedup = NAN;
    for (size_t i = 0; i < advice->count; i++) {
        if (advice->items[i].setting == item.setting && strcmp(advice->items[i].value, item.value) == 0) {
            free(item.value);
            free(item.finding);
            return;
        }
    }
    ARRAY_PUSH(advice->items, advice->count, advice->capacity, item);
}

// A row without an instruction stands for the whole kernel.
static void add_fault(Advice *advice, const Blame *blame, const BlameRow *row, Fault fault)
{
    Buffer finding = {0};
    if (row->instruction == ID_NONE)
        buffer_add(&finding, "the kernel");
    else
        blame_say_place(blame, row, &finding);
    *finding.data = text_upper(*finding.data);
    buffer_add_char(&finding, ' ');
    fault_say(fault, row, &finding);
    buffer_add_char(&finding, '.');
    add_item(advice, (AdviceItem){.setting = SETTING_SUPPOSE,
                                  .value = advice_supposition(advice->baseline, row, fault),
                                  .line = row->line,
                                  .file = row->file,
                                  .instruction = row->instruction,
                                  .finding = buffer_take(&finding),
                                  .remedy = fault_table[fault].remedy,
                                  .is_ceiling = fault_is_ceiling(fault)});
}

static void add_faults(Advice *advice, Fault first, Fault end, size_t most)
{
    Blame blame = blame_new(advice->baseline->timeline);
    BlameRow worst[LINES_CONSIDERED];
    size_t count = blame_culprits(&blame, worst, LINES_CONSIDERED), limit = advice->count + most;
    // Without lines, the copies of an unrolled access can only be mended all together.
    blame.whole.instruction = ID_NONE;
    for (Fault fault = first; blame.line_count == 0 && fault <= FAULT_CONFLICTS; fault++)
        if (fault_applies(fault, &blame.whole))
            add_fault(advice, &blame, &blame.whole, fault);
    for (const BlameRow *row = worst; row < worst + count; row++) {
        bool is_notable = row->blame >= LEAST_BLAME;
        for (Fault fault = first; fault < end && advice->count < limit; fault++) {
            bool is_waste = fault <= FAULT_CONFLICTS;
            // An access is better mended than cached, and the arithmetic of its address is not worth a run.
            bool is_eclipsed =
                ((fault == FAULT_REREADING || fault == FAULT_STREAMING) &&
                 fault_applies(FAULT_SCATTERED, row)) ||
                (fault == FAULT_ARITHMETIC &&
                 !instruction_is_math(&advice->baseline->program->instructions[row->instruction]));
            if (fault_applies(fault, row) && !is_eclipsed && (is_waste ? blame.line_count > 0 : is_notable))
                add_fault(advice, &blame, row, fault);
        }
    }
    blame_free(&blame);
}

static void add_launch_change(Advice *advice, SettingId setting, const char *value, char *finding,
                              const char *remedy)
{
    add_item(advice, (AdviceItem){.setting = setting,
                                  .value = text_copy(value),
                                  .instruction = ID_NONE,
                                  .finding = finding,
                                  .remedy = remedy});
}

// Only a kernel that strides over its data does the same work on another grid, which advice_is_valid finds
// out.
static void add_grid(Advice *advice)
{
    const Launch *launch = &advice->baseline->launch;
    Dim3 grid = launch->grid;
    int64_t wave = (int64_t)launch->blocks_per_sm * launch->sms;
    grid.x = (uint32_t)(wave / ((int64_t)grid.y * grid.z));
    if (launch->sms == 1 || grid.x == 0 || launch->blocks >= FEW_WAVES * wave || launch->blocks % wave == 0 ||
        grid.x == launch->grid.x)
        return;
    double idle = advice->metrics.idle_sms;
    char *finding = idle > 0 ? text_format("%.0f of the %d SMs have no block; a grid of %s fills them all.",
                                           idle, launch->sms, dim3_text(grid).text)
                             : text_format("The grid is %s waves; one of %s fills the GPU exactly.",
                                           units_real(advice->metrics.waves).text, dim3_text(grid).text);
    add_launch_change(advice, SETTING_GRID, dim3_text(grid).text, finding,
                      "Launch that grid: the kernel strides over its data, so the work stays the same.");
}

static void add_occupancy(Advice *advice)
{
    const Run *run = advice->baseline;
    const Launch *launch = &run->launch;
    Occupancy now = occupancy_compute(&run->machine.sm, occupancy_needs(launch));
    const struct {
        Limit limit;
        SettingId setting;
        int others; // bytes that the setting does not hold
        const char *unit, *remedy;
    } ways[] = {
        {LIMIT_REGISTERS, SETTING_REGS, 0, "registers a thread",
         "Ask for it with __launch_bounds__; the gain holds only if ptxas then reports no spills."},
        {LIMIT_SHARED_MEMORY, launch->dynamic_smem > launch->smem ? SETTING_DYNAMIC_SMEM : SETTING_SMEM,
         MIN(launch->smem, launch->dynamic_smem), "bytes of shared memory",
         "Shrink a shared array, or let two that are never live together overlap."},
    };
    for (size_t i = 0; i < COUNT_OF(ways) && advice->metrics.waves > 1; i++) {
        BlockNeeds needs = now.needs;
        int *amount = ways[i].limit == LIMIT_REGISTERS ? &needs.regs : &needs.smem, before = *amount;
        *amount = occupancy_most_allowed(&now, ways[i].limit, now.blocks + 1);
        if (*amount < LEAST_KEPT * before || *amount <= ways[i].others ||
            occupancy_compute(&run->machine.sm, needs).blocks <= now.blocks)
            continue;
        char value[16];
        add_launch_change(
            advice, ways[i].setting, text_print(value, sizeof value, "%d", *amount - ways[i].others),
            text_format("With %d %s in place of %d, an SM would hold %d blocks in place of %d.", *amount,
                        ways[i].unit, before, occupancy_compute(&run->machine.sm, needs).blocks, now.blocks),
            ways[i].remedy);
    }
}

void advice_add_fixes(Advice *advice)
{
    add_faults(advice, 0, FAULT_BARRIER, MOST_FIXES);
    add_grid(advice);
    add_occupancy(advice);
}

// One wasteful access can hide the cost of another.
static void add_all_waste(Advice *advice)
{
    const Settings *own = &advice->baseline->settings;
    size_t skip = settings_has(own, SETTING_SUPPOSE) && !text_same(own->suppose, "none")
                      ? strlen(own->suppose) + strlen(", ")
                      : 0;
    AdviceItem all = {.setting = SETTING_SUPPOSE,
                      .remedy = "Mend them together, as each hides the cost of the others."};
    Buffer value = {0}, lines = {0};
    size_t count = 0;
    for (const AdviceItem *item = advice->items; item < advice->items + advice->count; item++) {
        if (!item->line || (item->remedy != fault_table[FAULT_SCATTERED].remedy &&
                            item->remedy != fault_table[FAULT_CONFLICTS].remedy))
            continue;
        buffer_printf(&value, "%s%s", count ? ", " : "", item->value + (count ? skip : 0));
        buffer_printf(&lines, "%s%" PRIu32, count ? ", " : "", item->line);
        if (count++ == 0) {
            all.line = item->line;
            all.file = item->file;
            all.instruction = item->instruction;
        }
    }
    if (count > 1) {
        all.value = buffer_take(&value);
        all.finding = text_format("Lines %s all have accesses that cost more than they need.", lines.data);
        all.is_combined = true;
        add_item(advice, all);
    }
    buffer_free(&value);
    buffer_free(&lines);
}

void advice_add_follow_ups(Advice *advice)
{
    bool has_gain = false;
    for (size_t i = 0; i < advice->count; i++)
        has_gain |= advice_gains(&advice->items[i]);
    if (advice->count > 0)
        add_all_waste(advice);
    if (!has_gain)
        add_faults(advice, FAULT_BARRIER, FAULT_COUNT, MOST_CEILINGS);
}

// What the launch reads, or else computes.
static double work_of(const Run *run)
{
    const RunFacts *facts = timeline_facts(run->timeline);
    const RunCounts *counts = &facts->counts;
    uint64_t work = counts->least_load_sectors ? counts->least_load_sectors : counts->active_lanes;
    return (double)work * facts->launch.scale;
}

// Without a stride, the work follows the grid.
bool advice_is_valid(const Advice *advice, const AdviceItem *item, const Run *run)
{
    if (item->setting != SETTING_GRID)
        return true;
    double more_blocks = fabs((double)run->launch.blocks / (double)advice->baseline->launch.blocks - 1);
    return fabs(work_of(run) / work_of(advice->baseline) - 1) <= fmin(SAME_WORK, more_blocks / 4);
}
