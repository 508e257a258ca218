#include "program/sass/code.h"

#include "base/alloc.h"

#include <stdlib.h>

uint64_t sass_add_buffer(SassCode *code, DeviceBuffer buffer)
{
    ARRAY_PUSH(code->buffers, code->buffer_count, code->buffer_capacity, buffer);
    return sass_buffer_address(code->buffer_count - 1);
}

void sass_code_free(void *behaviour)
{
    SassCode *code = behaviour;
    for (size_t i = 0; i < CONSTANT_BANKS; i++)
        known_bytes_free(&code->banks[i]);
    for (size_t i = 0; i < code->buffer_count; i++) {
        known_bytes_free(&code->buffers[i].data);
        free(code->buffers[i].path);
    }
    free(code->buffers);
    free(code->operands);
    free(code->instructions);
    free(code);
}

uint32_t sass_index_of(const Program *program, uint64_t pc)
{
    size_t low = 0, high = program->instruction_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (program->instructions[middle].pc < pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low < program->instruction_count && program->instructions[low].pc == pc ? (uint32_t)low
                                                                                   : NO_TARGET;
}
