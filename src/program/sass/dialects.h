// Lines of SASS as other tools than NVIDIA's disassemblers print them: Triton, CuAssembler and cuda-gdb.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// What stands before an instruction.
typedef struct LinePrefix {
    unsigned length; // 0 if the line has none
    int64_t offset;  // in its function, or -1
    uint64_t base;   // the function's address in memory, or 0
    bool has_control;
    uint32_t control; // laid out as in the encoding
} LinePrefix;

LinePrefix dialect_read_prefix(const char *line);
// The instruction as nvdisasm would print it, without its semicolon. The caller frees it.
char *dialect_plain_statement(const char *text, LinePrefix prefix);
