#include "program/program.h"

#include "base/alloc.h"
#include "base/text.h"
#include "gpu/dim3.h"
#include "gpu/tensor_shape.h"

#include <stdlib.h>
#include <string.h>

struct ProgramText {
    ProgramText *next;
    char text[];
};

typedef struct {
    const char *prefix;
    Register first;
    unsigned count;
} RegisterFile;

static const RegisterFile REGISTER_FILES[] = {
    {"R", REGISTER_R0, REGISTER_UR0 - REGISTER_R0},
    {"UR", REGISTER_UR0, REGISTER_P0 - REGISTER_UR0},
    {"P", REGISTER_P0, PREDICATE_COUNT},
    {"UP", REGISTER_UP0, PREDICATE_COUNT},
};

ProgramLaunch program_unknown_launch(void)
{
    return (ProgramLaunch){
        .registers = PROGRAM_UNKNOWN, .shared_bytes = PROGRAM_UNKNOWN, .barriers = PROGRAM_UNKNOWN};
}

Program *program_new(ProgramKind kind)
{
    Program *program = alloc_new(1, sizeof *program);
    program->kind = kind;
    program->name = "";
    program->launch = program_unknown_launch();
    return program;
}

void program_free(Program *program)
{
    if (!program)
        return;
    if (program->free_behaviour)
        program->free_behaviour(program->behaviour);
    for (ProgramText *text = program->texts, *next; text; text = next) {
        next = text->next;
        free(text);
    }
    for (size_t i = 0; i < program->file_count; i++)
        free(program->files[i].lines);
    free(program->files);
    free(program->loops);
    free(program->assumptions);
    free(program->overrides);
    free(program->calls);
    notes_free(&program->inputs);
    doubts_free(&program->doubts);
    free(program->instructions);
    free(program);
}

static char *keep_text(Program *program, const char *text, size_t length)
{
    ProgramText *kept = alloc_new(1, sizeof *kept + length + 1);
    memcpy(kept->text, text, length);
    kept->next = program->texts;
    program->texts = kept;
    return kept->text;
}

const char *program_keep_text(Program *program, const char *text, size_t length)
{
    return keep_text(program, text, length);
}

static TimingModifiers timing_modifiers(const Instruction *instruction)
{
    const char *mnemonic = instruction->mnemonic;
    bool is_system_wide = mnemonic_has(mnemonic, "SYS") &&
                          (instruction->class == CLASS_FENCE || mnemonic_has(mnemonic, "STRONG"));
    return (TimingModifiers){
        .is_tf32 = mnemonic_has(mnemonic, "TF32"),
        .uses_tensor_pipe = mnemonic_has(mnemonic, "MMA"),
        .is_wide_multiply = instruction->opcode == OP_IMAD &&
                            (mnemonic_has(mnemonic, "HI") || mnemonic_has(mnemonic, "WIDE")),
        .goes_to_l2 = is_system_wide || mnemonic_has(mnemonic, "BYPASS") || mnemonic_has(mnemonic, "GPU"),
        .merges_lanes = mnemonic_has(mnemonic, "POPC"),
        .adds_reals = strstr(mnemonic, ".F") != NULL,
        .defers = mnemonic_has(mnemonic, "DEFER_BLOCKING"),
        .tests_mbarrier = mnemonic_has(mnemonic, "PHASECHK"),
        .ends_group = instruction->class == CLASS_GROUP_MMA && strstr(instruction->text, "gsb"),
    };
}

static void apply_modifiers(Instruction *instruction)
{
    const char *mnemonic = instruction->mnemonic;
    TensorShape shape;
    instruction->modifiers = timing_modifiers(instruction);
    if (instruction->space != SPACE_NONE)
        instruction->access_bytes = (uint8_t)mnemonic_access_bytes(mnemonic);
    if (instruction->pipe == PIPE_TENSOR && tensor_shape_parse(mnemonic, &shape))
        instruction->tensor_macs = shape.m * shape.n * shape.k;
    instruction->is_wide = instruction->pipe == PIPE_FP64 || mnemonic_has(mnemonic, "WIDE") ||
                           (instruction->opcode != OP_SHF && instruction->opcode != OP_USHF &&
                            mnemonic_access_bytes(mnemonic) == 8);
}

Instruction *program_append(Program *program, Opcode opcode, const char *mnemonic, const char *text)
{
    const OpcodeInfo *info = opcode_info(opcode);
    Instruction instruction = {
        .text = keep_text(program, text, strlen(text)),
        .mnemonic = keep_text(program, mnemonic, strlen(mnemonic)),
        .name = opcode == OP_UNKNOWN ? keep_text(program, mnemonic, strcspn(mnemonic, ".")) : info->name,
        .opcode = opcode,
        .class = info->class,
        .pipe = info->pipe,
        .space = info->space,
        .pc = (uint32_t)program->instruction_count * INSTRUCTION_BYTES,
        .ports = {REGISTER_NONE, REGISTER_NONE, REGISTER_NONE},
        .control = {.write_scoreboard = SCOREBOARD_NONE, .read_scoreboard = SCOREBOARD_NONE},
        .scoreboard_wait = {.scoreboard = SCOREBOARD_NONE},
    };
    apply_modifiers(&instruction);
    ARRAY_PUSH(program->instructions, program->instruction_count, program->instruction_capacity, instruction);
    return &program->instructions[program->instruction_count - 1];
}

static const RegisterFile *file_of(Register reg)
{
    size_t i = COUNT_OF(REGISTER_FILES) - 1;
    while (reg < REGISTER_FILES[i].first)
        i--;
    return &REGISTER_FILES[i];
}

static bool add_range(RegisterRange *ranges, uint8_t *used, unsigned room, Register first, unsigned count)
{
    const RegisterFile *file = file_of(first);
    if (first + count > file->first + file->count)
        return false;
    for (unsigned i = 0; i < *used; i++)
        if (ranges[i].first == first && ranges[i].count >= count)
            return true;
    if (*used == room)
        return false;
    ranges[(*used)++] = (RegisterRange){first, (uint16_t)count};
    return true;
}

bool instruction_add_read(Instruction *instruction, Register first, unsigned count)
{
    return add_range(instruction->reads, &instruction->read_count, INSTRUCTION_MAX_READS, first, count);
}

bool instruction_add_write(Instruction *instruction, Register first, unsigned count)
{
    return add_range(instruction->writes, &instruction->write_count, INSTRUCTION_MAX_WRITES, first, count);
}

static bool ranges_hold(const RegisterRange *ranges, unsigned count, Register reg)
{
    for (unsigned i = 0; i < count; i++)
        if (reg >= ranges[i].first && reg < ranges[i].first + ranges[i].count)
            return true;
    return false;
}

bool instruction_reads(const Instruction *instruction, Register reg)
{
    return ranges_hold(instruction->reads, instruction->read_count, reg);
}

bool instruction_writes(const Instruction *instruction, Register reg)
{
    return ranges_hold(instruction->writes, instruction->write_count, reg);
}

uint32_t program_add_file(Program *program, const char *path, const char *text, size_t length)
{
    SourceFile file = {.path = keep_text(program, path, strlen(path))};
    size_t count = 0, capacity = 0;
    for (char *line = text ? keep_text(program, text, length) : NULL; line && *line;) {
        char *end = strchr(line, '\n');
        if (end)
            *end++ = '\0';
        ARRAY_PUSH(file.lines, count, capacity, line);
        line = end;
    }
    file.line_count = (uint32_t)count;
    program->files = alloc_resize(program->files, program->file_count + 1, sizeof file);
    program->files[program->file_count] = file;
    return (uint32_t)program->file_count++;
}

const char *program_line_text(const Program *program, const char *path, uint32_t line)
{
    for (const SourceFile *file = program->files; file && file < program->files + program->file_count; file++)
        if (file->path == path && line > 0 && line <= file->line_count)
            return file->lines[line - 1];
    return NULL;
}

const char *program_source_line(const Program *program, const Instruction *instruction)
{
    return instruction->file < program->file_count
               ? program_line_text(program, program->files[instruction->file].path, instruction->line)
               : NULL;
}

static const char *assume(Program *program, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

static const char *assume(Program *program, const char *format, va_list arguments)
{
    Buffer sentence = {0};
    buffer_vprintf(&sentence, format, arguments);
    size_t at = 0;
    while (at < program->assumption_count && strcmp(program->assumptions[at], buffer_text(&sentence)) != 0)
        at++;
    if (at == program->assumption_count) {
        program->assumptions = alloc_resize(program->assumptions, at + 1, sizeof *program->assumptions);
        program->assumptions[program->assumption_count++] =
            keep_text(program, buffer_text(&sentence), sentence.length);
    }
    buffer_free(&sentence);
    return program->assumptions[at];
}

void program_assume(Program *program, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    assume(program, format, arguments);
    va_end(arguments);
}

const char *program_doubt(Program *program, Confidence left, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *sentence = assume(program, format, arguments);
    va_end(arguments);
    if (left != CONFIDENCE_HIGH)
        notes_add(&program->doubts.reasons[left], "%s", sentence);
    return sentence;
}

uint64_t instruction_flops(const Instruction *instruction)
{
    static const uint8_t of_lane[OP_COUNT] = {
        [OP_FADD] = 1,    [OP_FADD32I] = 1, [OP_FMUL] = 1,  [OP_FMUL32I] = 1, [OP_FFMA] = 2,
        [OP_FFMA32I] = 2, [OP_FADD2] = 2,   [OP_FMUL2] = 2, [OP_FFMA2] = 4,   [OP_DADD] = 1,
        [OP_DMUL] = 1,    [OP_DFMA] = 2,    [OP_HADD2] = 2, [OP_HMUL2] = 2,   [OP_HFMA2] = 4,
    };
    // ptxas also uses these two to move a constant, and to widen a half.
    if ((instruction->opcode == OP_HFMA2 && strstr(instruction->text, "-RZ, RZ")) ||
        (instruction->opcode == OP_HADD2 && mnemonic_has(instruction->mnemonic, "F32")))
        return 0;
    return 2 * (uint64_t)instruction->tensor_macs + (uint64_t)of_lane[instruction->opcode] * WARP_LANES;
}

const char *register_name(Register reg, char name[REGISTER_NAME_SIZE])
{
    const RegisterFile *file = file_of(reg);
    return text_print(name, REGISTER_NAME_SIZE, "%s%d", file->prefix, reg - file->first);
}

Register register_parse(const char *text, size_t length)
{
    bool uniform = length > 0 && text_upper(text[0]) == 'U';
    size_t at = uniform + 1u;
    if (length <= at || length > at + 3)
        return REGISTER_NONE;
    char letter = text_upper(text[uniform]);
    if (letter != 'R' && letter != 'P')
        return REGISTER_NONE;
    unsigned number = 0;
    for (; at < length; at++) {
        if (!text_is_digit(text[at]))
            return REGISTER_NONE;
        number = number * 10 + (unsigned)(text[at] - '0');
    }
    const RegisterFile *file = &REGISTER_FILES[(letter == 'P' ? 2 : 0) + uniform];
    return number < file->count ? (Register)(file->first + number) : REGISTER_NONE;
}
