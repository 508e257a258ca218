// Finds the instructions that the `suppose` setting means.
#pragma once

#include "program/program.h"

// Adds an override for each, and says so among the assumptions. Fails for a place that has no code.
bool program_suppose(Program *program, const char *text, Error *error);

// The file that a line number alone refers to: that of the kernel's own first line.
uint32_t program_main_file(const Program *program);

// Whether it computes, or steers a computation, and neither touches memory nor synchronises.
bool instruction_is_math(const Instruction *instruction);
