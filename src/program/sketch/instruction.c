// One line of a sketch as an instruction: its guard, its opcode and its `latency=`.
#include "base/alloc.h"
#include "program/sketch/compiler.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_MNEMONIC = 96, MAX_LATENCY_CYCLES = 1000000 };

typedef struct {
    char *text; // split in place as it is read
    char *guard, *mnemonic, *operands;
    int64_t latency_cycles;
} Parts;

// Ends the first word of `*text` and returns it, leaving `*text` at the next.
static char *take_word(char **text)
{
    char *word = *text;
    char *end = word + strcspn(word, " \t");
    *text = end + strspn(end, " \t");
    *end = '\0';
    return word;
}

static bool take_latency(SketchCompiler *compiler, Parts *parts)
{
    for (char *at = parts->text; (at = (char *)text_find(at, "latency")); at++) {
        char *equals = at + strlen("latency");
        equals += strspn(equals, " \t");
        if (*equals != '=' || at == parts->text || !strchr(" \t,", at[-1]))
            continue;
        *at = '\0';
        if (text_ends(equals, " cycles"))
            equals[strlen(equals) - strlen(" cycles")] = '\0';
        if (!scope_evaluate(&compiler->scope, equals + 1, &parts->latency_cycles, compiler->error))
            return false;
        return (parts->latency_cycles >= 1 && parts->latency_cycles <= MAX_LATENCY_CYCLES) ||
               error_set(compiler->error, "latency= takes 1 to %d cycles", MAX_LATENCY_CYCLES);
    }
    return true;
}

static bool has_same_letters(const char *name, const char *typed)
{
    for (const char *c = name; *c; c++)
        if (!strchr(typed, *c) && !strchr(typed, text_lower(*c)))
            return false;
    return strlen(name) == strlen(typed);
}

static bool refuse_word(SketchCompiler *compiler, const char *word)
{
    char opcode[MAX_MNEMONIC];
    text_print(opcode, sizeof opcode, "%.*s", (int)strcspn(word, ".=:"), word);
    Suggestion suggestion = {.typed = opcode};
    // Of two that are as near, one with the same letters is likelier: LGD is LDG, not LD.
    for (int known = OP_UNKNOWN + 1; known < OP_COUNT; known++)
        if (has_same_letters(opcode_info((Opcode)known)->name, opcode))
            suggestion_offer(&suggestion, opcode_info((Opcode)known)->name);
    scope_offer_words(&suggestion);
    size_t alias_count;
    const OpcodeAlias *aliases = opcode_aliases(&alias_count);
    for (size_t i = 0; i < alias_count; i++)
        suggestion_offer(&suggestion, aliases[i].word);
    for (int known = OP_UNKNOWN + 1; known < OP_COUNT; known++)
        suggestion_offer(&suggestion, opcode_info((Opcode)known)->name);
    error_set(compiler->error, "'%s' is no instruction or setting", *opcode ? opcode : word);
    if (register_parse(opcode, strlen(opcode)) != REGISTER_NONE)
        return error_append(compiler->error, "; the opcode comes first, as in 'add R1, R2, R3'");
    return suggestion_explain(&suggestion, compiler->error);
}

// An alias gives way to the opcode's own name; modifiers stay.
static void spell_mnemonic(Opcode opcode, const char *typed, char mnemonic[MAX_MNEMONIC])
{
    size_t count;
    const char *modifiers = typed + strcspn(typed, ".");
    for (const OpcodeAlias *alias = opcode_aliases(&count); count > 0; count--, alias++)
        if (alias->modifiers && text_same(alias->word, typed))
            modifiers = alias->modifiers;
    text_print(mnemonic, MAX_MNEMONIC, "%s%s", opcode_info(opcode)->name, modifiers);
    for (char *c = mnemonic; *c; c++)
        *c = text_upper(*c);
}

static bool read_guard(SketchCompiler *compiler, const char *guard, Operands *operands)
{
    const char *name = guard + strspn(guard, "@!");
    Register predicate = register_parse(name, strlen(name));
    if (text_same(name, "PT"))
        return true;
    if (predicate == REGISTER_NONE || predicate < REGISTER_P0)
        return error_set(compiler->error, "'%.40s' is not a predicate such as @P0; for a condition use 'if'",
                         guard);
    program_assume(compiler->program, "A sketch computes no values, so an instruction with a predicate runs "
                                      "in every lane, and an EXIT with one is not taken.");
    if (operands->step.kind == STEP_EXIT)
        operands->step.kind = STEP_PLAIN;
    return instruction_add_read(&operands->uses, predicate, 1) ||
           error_set(compiler->error, "too many operands");
}

static void emit(SketchCompiler *compiler, Opcode opcode, const char *mnemonic, const char *text,
                 const Parts *parts, Operands *operands)
{
    const Instruction *uses = &operands->uses;
    spills_add(compiler, OP_LDL, uses->reads, uses->read_count);
    operands->step.instruction = (uint32_t)compiler->program->instruction_count;
    Instruction *instruction = program_append(compiler->program, opcode, mnemonic, text);
    instruction->line = (uint32_t)compiler->line;
    Program *program = compiler->program;
    if (parts->latency_cycles > 0)
        ARRAY_PUSH(program->overrides, program->override_count, program->override_capacity,
                   (Override){operands->step.instruction, OVERRIDE_LATENCY, (uint32_t)parts->latency_cycles});
    instruction->reads_constant = uses->reads_constant;
    instruction->array = uses->array;
    instruction->scoreboard_wait = uses->scoreboard_wait;
    instruction->modifiers.ends_group = instruction->class == CLASS_GROUP_MMA;
    instruction->constant_address = uses->constant_address;
    instruction->read_count = uses->read_count;
    instruction->write_count = uses->write_count;
    memcpy(instruction->reads, uses->reads, sizeof uses->reads);
    memcpy(instruction->writes, uses->writes, sizeof uses->writes);
    if (instruction->class == CLASS_BRANCH)
        program_assume(compiler->program, "A branch in a sketch takes an issue and jumps nowhere; "
                                          "'repeat' and 'if' steer the warp.");
    compiler_add_step(compiler, operands->step);
    spills_add(compiler, OP_STL, uses->writes, uses->write_count);
}

static bool compile_parts(SketchCompiler *compiler, Parts *parts)
{
    if (!take_latency(compiler, parts))
        return false;
    parts->operands = text_trim(parts->text);
    if (*parts->operands == '@')
        parts->guard = take_word(&parts->operands);
    parts->mnemonic = take_word(&parts->operands);
    if (text_starts(parts->mnemonic, "__syncthreads"))
        parts->mnemonic = "BAR";
    Opcode opcode = opcode_find_or_alias(parts->mnemonic, strlen(parts->mnemonic));
    if (opcode == OP_UNKNOWN)
        return refuse_word(compiler, parts->mnemonic);

    char mnemonic[MAX_MNEMONIC];
    spell_mnemonic(opcode, parts->mnemonic, mnemonic);
    char *text = text_format("%s%s%s%s%s", parts->guard ? parts->guard : "", parts->guard ? " " : "",
                             mnemonic, *parts->operands ? " " : "", parts->operands);
    Operands operands = {0};
    bool read = operands_read(compiler, opcode, mnemonic, parts->operands, &operands) &&
                (!parts->guard || read_guard(compiler, parts->guard, &operands));
    if (read) {
        emit(compiler, opcode, mnemonic, text, parts, &operands);
    } else {
        expr_free(operands.step.value);
        expr_free(operands.step.threads);
    }
    free(text);
    return read;
}

bool compiler_add_instruction(SketchCompiler *compiler, const ScriptLine *line)
{
    Buffer text = {0};
    bool added = script_expand(line->text, scope_resolve, &compiler->scope, &text, compiler->error) &&
                 compile_parts(compiler, &(Parts){.text = text.data});
    buffer_free(&text);
    return added;
}
