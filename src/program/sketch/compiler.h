// What the parts of the sketch compiler share.
#pragma once

#include "program/program.h"
#include "program/script/scope.h"
#include "program/sketch/steps.h"

enum { SKETCH_REGISTERS = REGISTER_UR0 - REGISTER_R0 };

// Which registers live in local memory, for want of room.
typedef struct {
    bool spilled[SKETCH_REGISTERS];
    int used_count, spilled_count;
} Spills;

typedef struct {
    const Script *script;
    Scope scope;
    Program *program;
    SketchSteps *steps;
    const Spills *spills;
    int line;               // being compiled
    uint32_t parent, depth; // for the next step
    size_t lines_compiled;
    Error *error;
} SketchCompiler;

// Appends a step at the present line and depth, which then owns its expressions. Returns its index.
uint32_t compiler_add_step(SketchCompiler *compiler, Step step);

// Compiles the line as an instruction. Its error has no place yet.
bool compiler_add_instruction(SketchCompiler *compiler, const ScriptLine *line);

// An instruction's operands, read.
typedef struct {
    Instruction uses; // only the registers and the constant operand
    Step step;
} Operands;

// `text` is split in place. On failure too, the caller frees the step's expressions.
bool operands_read(SketchCompiler *compiler, Opcode opcode, const char *mnemonic, char *text,
                   Operands *operands);

// Chooses the registers that the compiled program must do without, if it may have only `limit`.
void spills_choose(Spills *spills, const Program *program, int limit);

// Adds a load (before an instruction) or a store (after it) for each spilled register in the ranges.
void spills_add(SketchCompiler *compiler, Opcode load_or_store, const RegisterRange *ranges, unsigned count);
