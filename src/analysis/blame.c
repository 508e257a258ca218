#include "analysis/blame.h"

#include "base/alloc.h"
#include "base/intern.h"
#include "base/path.h"
#include "program/suppose.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

// The share of each instruction in filling the queues of the memory system. Accesses wait at the busiest
// stage and hardly at the others, so a stage's weight rises steeply with its load.
static double *shares_of_queues(const RunFacts *facts)
{
    double *shares = alloc_new((size_t)facts->instruction_count + 1, sizeof *shares), weights = 0;
    for (Resource stage = RESOURCE_ARRAY; facts->instruction_counts && stage < RESOURCE_COUNT; stage++) {
        double demand = 0, weight = pow((double)facts->counts.most_busy[stage], 4);
        for (uint32_t index = 0; weight > 0 && index < facts->instruction_count; index++)
            demand += (double)facts->instruction_counts[index].demand[stage];
        for (uint32_t index = 0; demand > 0 && index < facts->instruction_count; index++)
            shares[index] += weight * (double)facts->instruction_counts[index].demand[stage] / demand;
        weights += demand > 0 ? weight : 0;
    }
    for (uint32_t index = 0; index < facts->instruction_count; index++)
        shares[index] = ratio(shares[index], weights);
    return shares;
}

// The wait for a wgmma has the name of a barrier, but no warp is late for it.
static bool is_product(const Timeline *timeline, uint32_t index)
{
    const Program *program = timeline_facts(timeline)->program;
    return program && program->instructions[index].class == CLASS_GROUP_MMA;
}

// The cycles of all barriers, over the lateness that they are to be shared by.
static double barrier_rate(const Timeline *timeline, uint32_t count)
{
    double bubbles = 0, lateness = 0;
    for (uint32_t index = 0; index < count; index++) {
        InstructionTally tally = timeline_instruction_tally(timeline, index);
        bubbles += is_product(timeline, index) ? 0 : (double)tally.bubbles[CHARGE_BARRIER];
        for (Charge charge = 0; charge < CHARGE_COUNT; charge++)
            lateness += (double)tally.lateness[charge];
    }
    return ratio(bubbles, lateness);
}

static double *shares_of_time(const Timeline *timeline)
{
    const RunFacts *facts = timeline_facts(timeline);
    uint32_t count = facts->instruction_count;
    double *shares = alloc_new((size_t)count + 1, sizeof *shares), *of_queues = shares_of_queues(facts);
    double rate = barrier_rate(timeline, count), queued = 0, all = 0;
    bool knows_queues = false;
    for (uint32_t index = 0; index < count; index++)
        knows_queues |= of_queues[index] > 0;
    for (uint32_t index = 0; index < count; index++) {
        InstructionTally tally = timeline_instruction_tally(timeline, index);
        double charges[CHARGE_COUNT];
        for (Charge charge = 0; charge < CHARGE_COUNT; charge++)
            charges[charge] =
                (charge == CHARGE_BARRIER && !is_product(timeline, index) ? 0
                                                                          : (double)tally.bubbles[charge]) +
                rate * (double)tally.lateness[charge];
        double own = (double)tally.state_cycles[STATE_SELECTED] * CYCLE_PARTS + charges[CHARGE_ISSUE] +
                     charges[CHARGE_RESULT] + charges[CHARGE_QUEUE] + charges[CHARGE_BARRIER];
        const InstructionCounts *counts = knows_queues ? &facts->instruction_counts[index] : NULL;
        double passed_on =
            !counts || counts->latency == 0
                ? 0
                : charges[CHARGE_QUEUE] +
                      charges[CHARGE_RESULT] * fmin(1, (double)counts->queued / (double)counts->latency);
        shares[index] = own - passed_on;
        queued += passed_on;
        all += own;
    }
    for (uint32_t index = 0; index < count; index++)
        shares[index] = ratio(shares[index] + queued * of_queues[index], all);
    free(of_queues);
    return shares;
}

// nvcc starts every integer division with a conversion that rounds up, and checks real ones with FCHK.
static unsigned traits_of(const char *mnemonic)
{
    Opcode opcode = opcode_find(mnemonic, strlen(mnemonic));
    const OpcodeInfo *info = opcode_info(opcode);
    bool is_math = instruction_is_math(&(Instruction){.pipe = info->pipe, .class = info->class});
    bool divides = opcode == OP_MUFU &&
                   (strstr(mnemonic, ".RCP") || strstr(mnemonic, ".RSQ") || strstr(mnemonic, ".SQRT"));
    const bool has[] = {
        [TRAIT_GLOBAL_LOAD] =
            info->class == CLASS_LOAD && (info->space == SPACE_GLOBAL || info->space == SPACE_GENERIC),
        [TRAIT_MEMORY] = !is_math,
        [TRAIT_ATOMIC] = info->class == CLASS_ATOMIC,
        [TRAIT_BARRIER] = info->class == CLASS_BARRIER,
        [TRAIT_FENCE] = info->class == CLASS_FENCE,
        [TRAIT_INTEGER_DIVISION] = opcode == OP_I2F && mnemonic_has(mnemonic, "RP"),
        [TRAIT_DIVISION] = divides || opcode == OP_FCHK,
        [TRAIT_FUNCTION] = (opcode == OP_MUFU && !divides) || opcode == OP_F2I,
        [TRAIT_WIDENING] = opcode == OP_F2F && strstr(mnemonic, "F64"),
        [TRAIT_MATH] = is_math,
    };
    unsigned traits = 0;
    for (unsigned trait = 0; trait < COUNT_OF(has); trait++)
        traits |= (unsigned)has[trait] << trait;
    return traits;
}

BlameRow blame_of_instruction(const Blame *blame, uint32_t instruction)
{
    const RunFacts *facts = timeline_facts(blame->timeline);
    const InstructionLabel *label = &facts->instructions[instruction];
    InstructionTally tally = timeline_instruction_tally(blame->timeline, instruction);
    return (BlameRow){
        .warp_size = timeline_facts(blame->timeline)->warp_size,
        .file = label->file,
        .line = label->line,
        .instruction = instruction,
        .blame = blame->shares[instruction],
        .own_blame = blame->shares[instruction],
        .issues = tally.issues,
        .masked_issues = tally.masked_issues,
        .active_lanes = tally.active_lanes,
        .counts = facts->instruction_counts ? facts->instruction_counts[instruction] : (InstructionCounts){0},
        .traits = tally.issues || blame->shares[instruction] > 0 ? traits_of(label->opcode) : 0,
    };
}

static void add_row(const Blame *blame, BlameRow *sum, const BlameRow *part)
{
    if (!sum->traits || part->blame > blame->shares[sum->instruction])
        sum->instruction = part->instruction;
    sum->blame += part->blame;
    sum->issues += part->issues;
    sum->masked_issues += part->masked_issues;
    sum->active_lanes += part->active_lanes;
    sum->traits |= part->traits;
    sums_repeat(&sum->counts, &part->counts, &(InstructionCounts){0}, sizeof sum->counts, 1);
}

enum { MOST_LEVELS = 16 };

// Finds the rows of source lines as they are met.
typedef struct {
    Blame *blame;
    const RunFacts *facts;
    Interner *files, *places;
    size_t capacity;
} LineFinder;

static size_t find_line(LineFinder *finder, const char *file, uint32_t line)
{
    Blame *blame = finder->blame;
    uint32_t place[] = {interner_add_text(finder->files, file ? file : ""), line};
    size_t index = interner_add(finder->places, place, sizeof place) - 1;
    if (index == blame->line_count)
        ARRAY_PUSH(
            blame->lines, blame->line_count, finder->capacity,
            (BlameRow){.file = file, .line = line, .warp_size = timeline_facts(blame->timeline)->warp_size});
    return index;
}

// The rows of an instruction's own line and of the calls that lead to it, each once. Returns how many.
static size_t find_levels(LineFinder *finder, uint32_t instruction, size_t levels[MOST_LEVELS])
{
    const Program *program = finder->facts->program;
    const InstructionLabel *label = &finder->facts->instructions[instruction];
    size_t count = 0;
    if (label->line)
        levels[count++] = find_line(finder, label->file, label->line);
    for (uint32_t call = program && count ? program->instructions[instruction].call : 0;
         call && count < MOST_LEVELS;) {
        const CallSite *site = &program->calls[call - 1];
        size_t row = find_line(finder, program->files[site->file].path, site->line), seen = 0;
        while (seen < count && levels[seen] != row)
            seen++;
        if (seen == count)
            levels[count++] = row;
        call = site->call;
    }
    return count;
}

// A line is named by its call if another call leads to it too.
static void find_own_blame(LineFinder *finder)
{
    Blame *blame = finder->blame;
    size_t *callers = alloc_new(blame->line_count + 1, sizeof *callers), levels[MOST_LEVELS]; // 1 + its row
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t index = 0; index < finder->facts->instruction_count; index++) {
            size_t count = blame->shares[index] > 0 ? find_levels(finder, index, levels) : 0, home = 0;
            for (size_t level = 0; pass == 0 && level + 1 < count; level++) {
                size_t *caller = &callers[levels[level]];
                *caller = !*caller || *caller == levels[level + 1] + 1 ? levels[level + 1] + 1 : SIZE_MAX;
            }
            for (size_t level = 0; level + 1 < count; level++)
                home = callers[levels[level]] == SIZE_MAX ? level + 1 : home;
            if (pass == 1 && count > 0)
                blame->lines[levels[home]].own_blame += blame->shares[index];
        }
    }
    free(callers);
}

static int by_blame(const void *first, const void *second)
{
    const BlameRow *a = first, *b = second;
    if (a->blame != b->blame)
        return a->blame > b->blame ? -1 : 1;
    if (a->own_blame != b->own_blame)
        return a->own_blame > b->own_blame ? -1 : 1;
    return a->line != b->line ? (a->line > b->line) - (a->line < b->line)
                              : (a->instruction > b->instruction) - (a->instruction < b->instruction);
}

Blame blame_new(const Timeline *timeline)
{
    Blame blame = {.timeline = timeline, .shares = shares_of_time(timeline)};
    LineFinder finder = {&blame, timeline_facts(timeline), interner_new(), interner_new(), 0};
    for (uint32_t index = 0; index < finder.facts->instruction_count; index++) {
        BlameRow row = blame_of_instruction(&blame, index);
        size_t levels[MOST_LEVELS];
        if (!row.traits)
            continue;
        add_row(&blame, &blame.whole, &row);
        for (size_t level = find_levels(&finder, index, levels); level-- > 0;)
            add_row(&blame, &blame.lines[levels[level]], &row);
    }
    find_own_blame(&finder);
    if (blame.lines)
        qsort(blame.lines, blame.line_count, sizeof *blame.lines, by_blame);
    interner_free(finder.files);
    interner_free(finder.places);
    return blame;
}

void blame_free(Blame *blame)
{
    free(blame->shares);
    free(blame->lines);
}

const BlameRow *blame_of_line(const Blame *blame, const char *file, uint32_t line)
{
    for (size_t index = 0; index < blame->line_count; index++) {
        const BlameRow *row = &blame->lines[index];
        if (row->line == line && strcmp(row->file ? row->file : "", file ? file : "") == 0)
            return row;
    }
    return NULL;
}

size_t blame_culprits(const Blame *blame, BlameRow *worst, size_t capacity)
{
    size_t count = 0,
           rows = blame->line_count ? blame->line_count : timeline_facts(blame->timeline)->instruction_count;
    for (uint32_t index = 0; index < rows; index++) {
        double own = blame->line_count ? blame->lines[index].own_blame : blame->shares[index];
        size_t at = count;
        while (at > 0 && worst[at - 1].own_blame < own)
            at--;
        if (own == 0 || at == capacity)
            continue;
        count = MIN(count + 1, capacity);
        memmove(&worst[at + 1], &worst[at], (count - 1 - at) * sizeof *worst);
        worst[at] = blame->line_count ? blame->lines[index] : blame_of_instruction(blame, index);
    }
    return count;
}

static double mean(uint64_t sum, uint64_t count)
{
    return count ? (double)sum / (double)count : NAN;
}

double blame_lane_utilisation(const BlameRow *row)
{
    return mean(row->active_lanes, row->masked_issues) / row->warp_size;
}

double blame_sectors_per_request(const BlameRow *row)
{
    return mean(row->counts.sectors, row->counts.global_requests);
}

double blame_bank_conflict_ways(const BlameRow *row)
{
    return mean(row->counts.passes, row->counts.shared_requests);
}

void blame_say_place(const Blame *blame, const BlameRow *row, Buffer *out)
{
    const RunFacts *facts = timeline_facts(blame->timeline);
    const InstructionLabel *label = &facts->instructions[row->instruction];
    if (!row->line) {
        buffer_printf(out, label->has_pc ? "%.60s at 0x%04" PRIx64 : "%.60s", label->opcode, label->pc);
        return;
    }
    const Program *program = facts->program;
    buffer_printf(out, "line %" PRIu32, row->line);
    if (program && row->file && row->file != program->files[program_main_file(program)].path)
        buffer_printf(out, " of %.60s", path_base_name(row->file));
}
