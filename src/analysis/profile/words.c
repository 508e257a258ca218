// A profile in words, for the report and the viewer alike.
#include "analysis/profile/profile.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

void profile_say_launch(const ProfileKernel *kernel, Buffer *out)
{
    size_t start = out->length;
    if (kernel->grid.x && kernel->block.x)
        buffer_printf(out, "%s block%s of %s threads", dim3_text(kernel->grid).text,
                      text_plural(dim3_count(kernel->grid)), dim3_text(kernel->block).text);
    if (!isnan(kernel->metrics[NCU_REGS]))
        buffer_printf(out, "%s%.0f registers", out->length > start ? ", " : "", kernel->metrics[NCU_REGS]);
    double smem = kernel->metrics[NCU_STATIC_SMEM] + kernel->metrics[NCU_DYNAMIC_SMEM];
    if (smem > 0 && smem < 1e15)
        buffer_printf(out, "%s%s shared", out->length > start ? ", " : "", units_bytes(llround(smem)).text);
    if (kernel->gpu || kernel->capability)
        buffer_add(out, out->length > start ? ", on " : "on ");
    if (kernel->gpu)
        buffer_add(out, kernel->gpu);
    else if (kernel->capability)
        buffer_printf(out, "sm_%d", kernel->capability);
}

const char *profile_say_missing(const ProfileKernel *kernel, Buffer *out)
{
    bool lacks_schedulers = isnan(kernel->metrics[METRIC_ISSUE_EFFICIENCY]);
    bool lacks_states = kernel->states_origin >= STATES_FROM_RULES;
    if (lacks_schedulers && lacks_states)
        buffer_add(out, "This export has neither the scheduler statistics nor the warp states. For both:");
    else if (lacks_schedulers)
        buffer_add(out,
                   "This export does not hold the warps per scheduler or the issue efficiency. For those:");
    else if (lacks_states)
        buffer_add(out,
                   "This export has no stall reasons of its own: the details page needs --print-details all "
                   "for them. The raw page always has them:");
    else if (!kernel->instruction_count)
        buffer_add(out, "For the stalls of each instruction, open the source page:");
    else
        return NULL;
    return lacks_schedulers || lacks_states ? NCU_RAW_COMMAND : NCU_SOURCE_COMMAND;
}

static void say_place(const ProfileKernel *kernel, size_t index, Buffer *out)
{
    const ProfileInstruction *instruction = &kernel->instructions[index];
    buffer_printf(out, "%s at 0x%04" PRIx64, instruction->text, profile_offset(kernel, index));
    if (instruction->place)
        buffer_printf(out, " (%s)", instruction->place);
}

void profile_say_instruction(const ProfileKernel *kernel, size_t index, Buffer *out)
{
    const ProfileInstruction *instruction = &kernel->instructions[index];
    double total = kernel->metrics[METRIC_SAMPLES];
    WarpState stall = states_main_stall(instruction->states);
    if (instruction->caused_samples > instruction->samples) {
        buffer_printf(out, "%s of all samples are of warps that wait for this instruction.",
                      units_percent(instruction->caused_samples / total).text);
        return;
    }
    if (stall == STATE_UNUSED) {
        buffer_add(out, instruction->samples > 0 ? "No sample here names a stall." : "No sample fell here.");
        return;
    }
    buffer_printf(out, "%s of all samples are stalled here on ",
                  units_percent(instruction->states[stall] / total).text);
    state_say_stall(stall, out);
    if (instruction->producer < 0) {
        buffer_printf(out, ": the warp is %s.", state_table[stall].meaning);
        return;
    }
    if (*instruction->awaited)
        buffer_printf(out, ", waiting for %s from ", instruction->awaited);
    else
        buffer_add(out, instruction->is_producer_guessed ? ", probably after " : ", after ");
    say_place(kernel, (size_t)instruction->producer, out);
    buffer_add(out, ".");
}

const char *profile_states_origin(const ProfileKernel *kernel)
{
    if (kernel->states_origin == STATES_FROM_RULES)
        return "those that the advice names";
    return kernel->states_origin == STATES_SAMPLED ? "sampled" : "averaged";
}
