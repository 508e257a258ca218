#include "program/suppose.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

static CallSite place_of(const Instruction *instruction)
{
    return (CallSite){instruction->file, instruction->line, instruction->call};
}

uint32_t program_main_file(const Program *program)
{
    for (size_t index = 0; index < program->instruction_count; index++) {
        CallSite place = place_of(&program->instructions[index]);
        while (place.call)
            place = program->calls[place.call - 1];
        if (place.line)
            return place.file;
    }
    return 0;
}

bool instruction_is_math(const Instruction *instruction)
{
    return instruction->pipe != PIPE_LSU && instruction->pipe != PIPE_TEX && instruction->pipe != PIPE_TMA &&
           instruction->class != CLASS_EXIT && instruction->class != CLASS_SLEEP &&
           instruction->class != CLASS_SCOREBOARD_WAIT;
}

static bool is_file(const Program *program, uint32_t file, const char *name)
{
    const char *path = file < program->file_count ? program->files[file].path : "";
    return text_ends(path, name) && text_same(path_base_name(path), path_base_name(name));
}

// Inlined code lies on its own line, and on that of each call that leads to it.
static bool lies_on_line(const Program *program, uint32_t main_file, const Instruction *instruction,
                         const Supposition *supposition)
{
    for (CallSite place = place_of(instruction);; place = program->calls[place.call - 1]) {
        if (place.line == supposition->line &&
            (*supposition->file ? is_file(program, place.file, supposition->file) : place.file == main_file))
            return true;
        if (!place.call)
            return false;
    }
}

static bool has_opcode(const Instruction *instruction, const char *opcode)
{
    if (text_same(opcode, SUPPOSE_MATH))
        return instruction_is_math(instruction);
    return text_starts(instruction->mnemonic, opcode) && strchr(".", instruction->mnemonic[strlen(opcode)]);
}

static bool can_be(const Instruction *instruction, SuppositionKind kind)
{
    Space space = instruction->space;
    bool is_far =
        space == SPACE_GLOBAL || space == SPACE_LOCAL || space == SPACE_GENERIC || space == SPACE_TEXTURE;
    switch (kind) {
    case SUPPOSE_COALESCED:
        return is_far;
    case SUPPOSE_CONFLICT_FREE:
        return space == SPACE_SHARED || space == SPACE_GENERIC || space == SPACE_CONSTANT ||
               instruction->class == CLASS_ATOMIC;
    case SUPPOSE_CACHED:
        return is_far && (instruction->class == CLASS_LOAD || instruction->class == CLASS_ASYNC_COPY);
    default:
        return instruction->class != CLASS_EXIT;
    }
}

static bool refuse_place(const Program *program, const Supposition *supposition, Error *error)
{
    if (supposition->has_pc)
        return error_set(error, "suppose: no instruction lies at 0x%04x", supposition->pc);
    if (program->file_count == 0)
        return error_set(error,
                         "suppose: this code has no source lines. Compile it with -lineinfo and list it with "
                         "nvdisasm -hex -gi, or name an address or an opcode");
    return error_set(error, "suppose: this kernel has no code on line %u of %s", supposition->line,
                     *supposition->file ? supposition->file
                                        : path_base_name(program->files[program_main_file(program)].path));
}

static bool apply(Program *program, const Supposition *supposition, Error *error)
{
    static const char *const needs[SUPPOSE_COUNT] = {"global access", "shared access or atomic",
                                                     "global load", "instruction"};
    uint32_t main_file = program_main_file(program);
    size_t before = program->override_count;
    bool has_place = !supposition->line && !supposition->has_pc;
    for (uint32_t index = 0; index < program->instruction_count; index++) {
        const Instruction *instruction = &program->instructions[index];
        if ((supposition->line && !lies_on_line(program, main_file, instruction, supposition)) ||
            (supposition->has_pc && instruction->pc != supposition->pc))
            continue;
        has_place = true;
        if ((!*supposition->opcode || has_opcode(instruction, supposition->opcode)) &&
            can_be(instruction, supposition->kind))
            ARRAY_PUSH(program->overrides, program->override_count, program->override_capacity,
                       (Override){index, OVERRIDE_SUPPOSITION, supposition->kind});
    }
    if (has_place && program->override_count == before)
        program_assume(program, "Supposing '%s' changes nothing, since the place has no %s.",
                       supposition_name(supposition->kind), needs[supposition->kind]);
    return has_place || refuse_place(program, supposition, error);
}

bool program_suppose(Program *program, const char *text, Error *error)
{
    Suppositions list;
    if (!suppositions_parse(text, &list, error))
        return false;
    if (list.count > 0)
        program_assume(program, "This is not the code as it stands: the run supposes '%s'.", text);
    for (size_t i = 0; i < list.count; i++)
        if (!apply(program, &list.items[i], error))
            return false;
    return true;
}
