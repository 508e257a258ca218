#include "program/stamp/sites.h"

#include "base/alloc.h"
#include "program/sass/code.h"
#include "program/stamp/stamps.h"

#include <stdlib.h>

enum { TEST_REACH = 24 }; // instructions from an mbarrier's test to the branch on it

static unsigned bit_of(uint8_t scoreboard)
{
    return scoreboard < SCOREBOARD_COUNT ? 1U << scoreboard : 0;
}

static bool goes_far(const Instruction *instruction)
{
    return instruction->space == SPACE_GLOBAL || instruction->space == SPACE_GENERIC ||
           instruction->space == SPACE_TEXTURE || instruction->class == CLASS_ASYNC_COMMIT;
}

// In the order of the listing, with what loops carry round. A miss costs only precision.
static void follow_scoreboards(const Program *program, Site *sites)
{
    const SassCode *code = program->behaviour;
    uint8_t(*carried)[2] = alloc_new(program->instruction_count, sizeof *carried);
    for (int pass = 0; pass < 2; pass++) {
        unsigned pending = 0, slow = 0;
        for (size_t i = 0; i < program->instruction_count; i++) {
            const ControlBits *control = &program->instructions[i].control;
            if ((slow | carried[i][1]) & control->wait_mask)
                sites[i].kind = SITE_WAIT;
            sites[i].pending = (uint8_t)((pending | carried[i][0]) & ~(unsigned)control->wait_mask);
            sites[i].slow = (uint8_t)((slow | carried[i][1]) & ~(unsigned)control->wait_mask);
            pending = sites[i].pending | bit_of(control->write_scoreboard) | bit_of(control->read_scoreboard);
            slow =
                sites[i].slow | (goes_far(&program->instructions[i]) ? bit_of(control->write_scoreboard) : 0);
            uint32_t target = code->instructions[i].target;
            if (target != NO_TARGET) {
                carried[target][0] |= (uint8_t)pending;
                carried[target][1] |= (uint8_t)slow;
            }
            if (!code->instructions[i].falls_through)
                pending = slow = 0;
        }
    }
    free(carried);
}

static bool tests_mbarrier(const Program *program, size_t branch)
{
    Register guard = ((const SassCode *)program->behaviour)->instructions[branch].guard.reg;
    for (size_t i = branch; guard != REGISTER_NONE && i-- > 0 && branch - i < TEST_REACH;)
        if (instruction_writes(&program->instructions[i], guard))
            return program->instructions[i].modifiers.tests_mbarrier;
    return false;
}

static SiteKind kind_behind(const Program *program, size_t index)
{
    const Instruction *before = &program->instructions[index];
    const SassInstruction *sass = &((const SassCode *)program->behaviour)->instructions[index];
    if ((before->opcode == OP_BAR && !mnemonic_has(before->mnemonic, "ARV")) ||
        before->opcode == OP_UCGABAR_WAIT)
        return SITE_RELEASE;
    if (before->opcode == OP_DEPBAR ||
        (before->opcode == OP_WARPGROUP && mnemonic_has(before->mnemonic, "DEPBAR")))
        return SITE_WAIT;
    if (before->opcode != OP_BRA || !sass->falls_through)
        return SITE_NONE;
    return tests_mbarrier(program, index) ? SITE_WAIT : sass->target > index ? SITE_PATH : SITE_NONE;
}

// Only a conditional branch closes a loop; the others come back from code that lies out of line.
static void mark_loop(const Program *program, size_t branch, Site *sites)
{
    const SassInstruction *sass = &((const SassCode *)program->behaviour)->instructions[branch];
    if (program->instructions[branch].opcode != OP_BRA || sass->target >= branch ||
        tests_mbarrier(program, branch))
        return;
    bool is_left_before = branch > 0 && sass[-1].target == branch + 1;
    if (!sass->falls_through && !is_left_before)
        return;
    uint32_t length = (uint32_t)branch + 1 - sass->target;
    sites[sass->target].kind = MAX(sites[sass->target].kind, SITE_PATH);
    for (size_t i = sass->target; i <= branch; i++)
        sites[i].loop_length = sites[i].loop_length ? MIN(sites[i].loop_length, length) : length;
}

Site *sites_find(const Program *program)
{
    const SassCode *code = program->behaviour;
    Site *sites = alloc_new(program->instruction_count, sizeof *sites);
    follow_scoreboards(program, sites);
    for (size_t i = 0; i < program->instruction_count; i++)
        mark_loop(program, i, sites);
    bool is_collective = false;
    uint64_t divergent_until = 0;
    for (size_t i = 0; i < program->instruction_count; i++) {
        const Instruction *instruction = &program->instructions[i];
        SiteKind own = instruction->opcode == OP_EXIT  ? SITE_EXIT
                       : instruction->opcode == OP_BAR ? SITE_ARRIVAL
                                                       : SITE_NONE;
        sites[i].kind = MAX(MAX(sites[i].kind, own), i > 0 ? kind_behind(program, i - 1) : SITE_NONE);
        sites[i].follows_deferral = i > 0 && instruction[-1].modifiers.defers;
        sites[i].may_be_divergent = instruction->pc < divergent_until;
        if (is_collective)
            sites[i].kind = SITE_NONE;
        if (instruction->opcode == OP_BSSY && code->instructions[i].operand_count > 1)
            divergent_until =
                MAX(divergent_until,
                    (uint64_t)sass_operands(code, i)[code->instructions[i].operand_count - 1].value);
        is_collective = mnemonic_has(instruction->mnemonic, "COLLECTIVE") ||
                        (is_collective && instruction->opcode != OP_ENDCOLLECTIVE);
    }
    return sites;
}

static bool is_crowded(const Site *sites, const bool *is_chosen, size_t count, size_t index, size_t spacing)
{
    for (size_t i = index - MIN(index, spacing); i < MIN(count, index + spacing); i++)
        if (is_chosen[i] && sites[i].kind != SITE_EXIT && sites[i].loop_length == sites[index].loop_length)
            return true;
    return false;
}

bool *sites_thin(const Site *sites, size_t count, unsigned level)
{
    // The least instructions between two stamps. A loop of under half as many has none.
    static const size_t spacings[STAMP_LEVELS] = {0, 512, 96, 24, 0};
    bool *is_chosen = alloc_new(count, sizeof *is_chosen);
    size_t spacing = spacings[level], chosen = 0;
    for (SiteKind kind = SITE_EXIT; kind >= (level > 0 ? SITE_PATH : SITE_EXIT); kind--) {
        // The last of several waits ends them all.
        for (size_t i = count; i-- > 0;) {
            if (sites[i].kind != kind)
                continue;
            bool is_tight = sites[i].loop_length > 0 && sites[i].loop_length < spacing / 2;
            is_chosen[i] = kind == SITE_EXIT || (chosen < STAMP_MAX_SITES && !is_tight &&
                                                 !is_crowded(sites, is_chosen, count, i, spacing));
            chosen += is_chosen[i];
        }
    }
    return is_chosen;
}
