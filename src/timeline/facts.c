#include "timeline/facts.h"

#include "base/text.h"

#include <string.h>

const char *provenance_name(Provenance provenance)
{
    static const char *const names[PROVENANCE_COUNT] = {
        [PROVENANCE_MODEL] = "model", [PROVENANCE_MEASURED] = "measured", [PROVENANCE_SAMPLED] = "sampled",
        [PROVENANCE_DRAWN] = "drawn", [PROVENANCE_STAMPED] = "measured",
    };
    return names[provenance];
}

bool provenance_sees_every_issue(Provenance provenance)
{
    return provenance != PROVENANCE_MEASURED && provenance != PROVENANCE_SAMPLED;
}

const char *evidence_name(Evidence evidence)
{
    static const char *const names[EVIDENCE_COUNT] = {
        [EVIDENCE_UNSTATED] = "",
        [EVIDENCE_MEASURED] = "measured",
        [EVIDENCE_INFERRED] = "inferred",
    };
    return names[evidence];
}

uint32_t facts_scheduler_number(const RunFacts *facts, uint32_t scheduler)
{
    bool named = facts->scheduler_numbers && scheduler < facts->schedulers;
    return named ? facts->scheduler_numbers[scheduler] : scheduler;
}

uint32_t facts_slot_number(const RunFacts *facts, uint32_t slot)
{
    return facts->slot_numbers && slot < facts->slots ? facts->slot_numbers[slot] : slot;
}

const InstructionLabel *facts_instruction(const RunFacts *facts, uint32_t index)
{
    return index < facts->instruction_count ? &facts->instructions[index] : NULL;
}

ShortText warp_cell_label(const WarpCell *cell)
{
    ShortText label = {""};
    bool has_block = cell->block != ID_NONE && cell->block != 0;
    if (cell->warp != ID_NONE && has_block)
        text_print(label.text, sizeof label.text, "B%u W%u", cell->block, cell->warp);
    else if (cell->warp != ID_NONE)
        text_print(label.text, sizeof label.text, "W%u", cell->warp);
    return label;
}

ShortText facts_opcode_label(const RunFacts *facts, uint32_t instruction)
{
    ShortText label = {""};
    const InstructionLabel *known = facts_instruction(facts, instruction);
    if (!known)
        return label;
    text_assign(label.text, sizeof label.text, known->opcode);
    char *modifiers = strchr(label.text, '.');
    if (modifiers && modifiers != label.text)
        *modifiers = '\0';
    return label;
}

void sums_repeat(void *sums, const void *now, const void *then, size_t bytes, double times)
{
    for (size_t i = 0; i < bytes / sizeof(uint64_t); i++) {
        double more = times * (double)(((const uint64_t *)now)[i] - ((const uint64_t *)then)[i]);
        ((uint64_t *)sums)[i] += more < 0x1p62 ? (uint64_t)(more + 0.5) : UINT64_C(1) << 62;
    }
}

uint8_t short_wait_family(const char *mnemonic)
{
    Opcode opcode = opcode_find(mnemonic, strlen(mnemonic));
    const OpcodeInfo *info = opcode_info(opcode);
    if (info->space == SPACE_CONSTANT)
        return FAMILY_MEMORY;
    bool computes = info->pipe == PIPE_XU || info->pipe == PIPE_FP64 || info->pipe == PIPE_TENSOR;
    return computes || opcode == OP_S2R || opcode == OP_S2UR ? FAMILY_MATH : FAMILY_SHARED;
}
