#include "program/sketch/sketch.h"

#include "program/sketch/steps.h"

enum { SHORT_LOOP = 16, MANY_PASSES = 8 }; // nvcc unrolls such a loop several times

// Whether the body is straight code in which a global load has an address that no register steers.
static bool would_be_unrolled(const Program *program, const Step *loop, const Step *end)
{
    bool has_load = false;
    for (const Step *step = loop + 1; step < end; step++) {
        if (step->kind != STEP_PLAIN && step->kind != STEP_ACCESS)
            return false;
        const Instruction *instruction = &program->instructions[step->instruction];
        has_load |= step->value && instruction->class == CLASS_LOAD && instruction->space == SPACE_GLOBAL;
    }
    return has_load && end - loop <= SHORT_LOOP && loop->fixed_count >= MANY_PASSES;
}

void sketch_note_rolled_loads(Program *program)
{
    const SketchSteps *sketch = program->behaviour;
    for (const Step *step = sketch->steps; step < sketch->steps + sketch->count; step++) {
        if (step->kind == STEP_LOOP && would_be_unrolled(program, step, &sketch->steps[step->target])) {
            program_doubt(program, CONFIDENCE_MEDIUM,
                          "The loop on line %d runs as it is written. A compiler would unroll it and overlap "
                          "the loads of "
                          "several passes, which can be several times as fast.",
                          step->line);
            return;
        }
    }
}
