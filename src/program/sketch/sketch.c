// Turns a sketch's blocks into steps. Loops stay loops, unless their counter stands between braces.
#include "program/sketch/sketch.h"

#include "base/alloc.h"
#include "base/number.h"
#include "program/sketch/compiler.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINES_COMPILED = 4 * SKETCH_MAX_INSTRUCTIONS };

#define VARIABLE(name, index)                                                                                \
    {                                                                                                        \
        name,                                                                                                \
        {                                                                                                    \
            .is_variable = true, .slot = (index)                                                             \
        }                                                                                                    \
    }
static const Binding BUILTINS[] = {
    VARIABLE("tid", SLOT_TID),
    VARIABLE("lane", SLOT_LANE),
    VARIABLE("warp", SLOT_WARP),
    VARIABLE("block", SLOT_BLOCK),
    VARIABLE("gid", SLOT_GID),
    VARIABLE("warps", SLOT_BLOCK_WARPS),
    VARIABLE("blockDim", SLOT_BLOCK_THREADS),
    VARIABLE("gridDim", SLOT_GRID_BLOCKS),
    VARIABLE("threadIdx.x", SLOT_TID_X),
    VARIABLE("threadIdx.y", SLOT_TID_Y),
    VARIABLE("threadIdx.z", SLOT_TID_Z),
    VARIABLE("blockIdx.x", SLOT_BLOCK_X),
    VARIABLE("blockIdx.y", SLOT_BLOCK_Y),
    VARIABLE("blockIdx.z", SLOT_BLOCK_Z),
    VARIABLE("blockDim.x", SLOT_BLOCK_DIM_X),
    VARIABLE("blockDim.y", SLOT_BLOCK_DIM_Y),
    VARIABLE("blockDim.z", SLOT_BLOCK_DIM_Z),
    VARIABLE("gridDim.x", SLOT_GRID_DIM_X),
    VARIABLE("gridDim.y", SLOT_GRID_DIM_Y),
    VARIABLE("gridDim.z", SLOT_GRID_DIM_Z),
    {"warpSize", {.constant = WARP_LANES}},
};

static bool compile_lines(SketchCompiler *compiler, size_t first, size_t end, bool in_block);

uint32_t compiler_add_step(SketchCompiler *compiler, Step step)
{
    SketchSteps *steps = compiler->steps;
    step.line = compiler->line;
    step.parent = compiler->parent;
    step.depth = compiler->depth;
    ARRAY_PUSH(steps->steps, steps->count, steps->capacity, step);
    return (uint32_t)steps->count - 1;
}

static bool fail_here(SketchCompiler *compiler)
{
    return error_locate(compiler->error, compiler->script->name, compiler->line);
}

// Compiles the block that the line at `index` opens, under the step `opener`.
static bool compile_under(SketchCompiler *compiler, uint32_t opener, size_t index,
                          bool (*compile)(SketchCompiler *compiler, size_t index))
{
    uint32_t parent = compiler->parent;
    compiler->parent = opener;
    compiler->depth++;
    compiler->steps->depth = MAX(compiler->steps->depth, compiler->depth);
    bool compiled = compile(compiler, index);
    compiler->depth--;
    compiler->parent = parent;
    return compiled;
}

static bool compile_body(SketchCompiler *compiler, size_t index)
{
    return compile_lines(compiler, index + 1, compiler->script->lines[index].closer, true);
}

static void close_step(SketchCompiler *compiler, uint32_t opener, StepKind kind)
{
    uint32_t closer = compiler_add_step(compiler, (Step){.kind = kind, .opener = opener});
    compiler->steps->steps[opener].target = closer;
}

// Compiles a condition or a count, and tells the loops around it whether it reads their counters.
static Expr *compile_steering(SketchCompiler *compiler, const char *text)
{
    Buffer expanded = {0};
    Expr *expr = NULL;
    int64_t number;
    if (number_typed_integer(text, &number, NULL))
        buffer_printf(&expanded, "%" PRId64, number); // without its thousands separators
    if (expanded.length || script_expand(text, scope_resolve, &compiler->scope, &expanded, compiler->error))
        expr = expr_compile(buffer_text(&expanded), scope_resolve, &compiler->scope, compiler->error);
    buffer_free(&expanded);
    Step *steps = compiler->steps->steps;
    for (uint32_t outer = compiler->parent; expr && outer != STEP_NONE; outer = steps[outer].parent)
        steps[outer].counter_steers |= expr_slots_read(expr) >> (SLOT_COUNTERS + steps[outer].depth) & 1;
    return expr;
}

// For an `if` line, or an `else if`.
static bool compile_if(SketchCompiler *compiler, size_t index)
{
    const ScriptLine *line = &compiler->script->lines[index];
    compiler->line = line->number;
    char *text = script_condition(line);
    Expr *condition = compile_steering(compiler, text);
    free(text);
    if (!condition)
        return fail_here(compiler);

    uint32_t opener = compiler_add_step(compiler, (Step){.kind = STEP_IF, .value = condition});
    if (!compile_under(compiler, opener, index, compile_body))
        return false;
    close_step(compiler, opener, STEP_ELSE);
    uint32_t otherwise = compiler->steps->steps[opener].target;
    const ScriptLine *next = &compiler->script->lines[line->closer];
    if (next->closer &&
        !compile_under(compiler, otherwise, line->closer, *next->rest ? compile_if : compile_body))
        return false;
    close_step(compiler, otherwise, STEP_END_IF);
    return true;
}

// Whether a line of the block has `name` between braces, itself or through a `let` of the block.
static bool braces_need(const Script *script, size_t first, size_t end, const char *name, int *budget)
{
    for (size_t i = first; i < end; i++) {
        const ScriptLine *line = &script->lines[i];
        for (const char *open = strchr(line->text, '{'); open; open = strchr(open + 1, '{'))
            if (script_mentions(open, strcspn(open, "}"), name))
                return true;
        bool is_let = text_same(line->word, "let");
        if ((!is_let && !text_same(line->word, "repeat")) ||
            !script_mentions(line->rest, strlen(line->rest), name))
            continue;
        // An inner loop that is unrolled needs a count that is known, and so does what a `let` feeds.
        char derived[EXPR_MAX_NAME];
        const char *as = text_find(line->rest, " as ");
        const char *start = is_let ? line->rest : as ? as + 4 + strspn(as + 4, " ") : "";
        text_print(derived, sizeof derived, "%.*s", (int)strcspn(start, "=: \t"), start);
        if (*derived &&
            (--*budget < 0 || braces_need(script, i + 1, is_let ? end : line->closer, derived, budget)))
            return true;
    }
    return false;
}

static bool count_line(SketchCompiler *compiler)
{
    if (++compiler->lines_compiled <= MAX_LINES_COMPILED &&
        compiler->program->instruction_count <= SKETCH_MAX_INSTRUCTIONS)
        return true;
    return error_set(compiler->error,
                     "the sketch grows past the limit of %d instructions (a loop whose counter stands "
                     "between braces is written out in full)",
                     SKETCH_MAX_INSTRUCTIONS);
}

static bool unroll(SketchCompiler *compiler, size_t index, const RepeatHeader *header)
{
    Scope *scope = &compiler->scope;
    int64_t count = INT64_MAX;
    if (!header->forever) {
        Expr *expr = compile_steering(compiler, header->count);
        if (!expr)
            return fail_here(compiler);
        bool known = expr_slots_read(expr) == 0 && expr_evaluate(expr, NULL, &count);
        expr_free(expr);
        if (!known)
            return error_at(compiler->error, compiler->script->name, compiler->line,
                            "'%s' stands between braces, so this loop's count must be one fixed number",
                            header->counter);
    }
    if (!scope_bind(scope, header->counter, (ExprName){0}, compiler->error))
        return fail_here(compiler);
    for (int64_t pass = 0; pass < count; pass++) {
        scope->bindings[scope->count - 1].meaning.constant = (double)pass;
        if (!count_line(compiler))
            return fail_here(compiler);
        if (!compile_body(compiler, index))
            return false;
    }
    return true;
}

static bool compile_loop(SketchCompiler *compiler, size_t index, const RepeatHeader *header)
{
    Expr *count = header->forever ? NULL : compile_steering(compiler, header->count);
    if (!count && !header->forever)
        return fail_here(compiler);
    int64_t fixed = 0;
    if (!count || expr_slots_read(count) || !expr_evaluate(count, NULL, &fixed))
        fixed = 0;
    uint32_t opener =
        compiler_add_step(compiler, (Step){.kind = STEP_LOOP, .value = count, .fixed_count = MAX(fixed, 0)});
    ExprName counter = {.is_variable = true, .slot = SLOT_COUNTERS + (int)compiler->depth};
    if (*header->counter && !scope_bind(&compiler->scope, header->counter, counter, compiler->error))
        return fail_here(compiler);
    Program *program = compiler->program;
    uint32_t first = (uint32_t)program->instruction_count;
    if (!compile_under(compiler, opener, index, compile_body))
        return false;
    close_step(compiler, opener, STEP_END_LOOP);
    if (program->instruction_count > first)
        ARRAY_PUSH(program->loops, program->loop_count, program->loop_capacity,
                   (ProgramLoop){first, (uint32_t)program->instruction_count - 1});
    return true;
}

static bool compile_repeat(SketchCompiler *compiler, size_t index)
{
    const ScriptLine *line = &compiler->script->lines[index];
    RepeatHeader header;
    if (!repeat_header_read(line->rest, &header, compiler->error))
        return fail_here(compiler);
    size_t names = compiler->scope.count;
    int budget = SCRIPT_MAX_DEPTH;
    bool unrolled =
        *header.counter && braces_need(compiler->script, index + 1, line->closer, header.counter, &budget);
    bool compiled = unrolled ? unroll(compiler, index, &header) : compile_loop(compiler, index, &header);
    scope_leave(&compiler->scope, names);
    return compiled;
}

static bool compile_line(SketchCompiler *compiler, size_t index, bool in_block)
{
    const ScriptLine *line = &compiler->script->lines[index];
    compiler->line = line->number;
    if (text_same(line->word, "if"))
        return compile_if(compiler, index);
    if (text_same(line->word, "repeat"))
        return compile_repeat(compiler, index);
    bool compiled = scope_declares(line) ? scope_declare(&compiler->scope, line, in_block, compiler->error)
                                         : compiler_add_instruction(compiler, line);
    return compiled || fail_here(compiler);
}

static bool compile_lines(SketchCompiler *compiler, size_t first, size_t end, bool in_block)
{
    size_t names = compiler->scope.count;
    for (size_t index = first; index < end; index = script_block_end(compiler->script, index) + 1) {
        if (!compile_line(compiler, index, in_block))
            return false;
        if (!count_line(compiler))
            return fail_here(compiler);
    }
    scope_leave(&compiler->scope, names);
    return true;
}

static void free_steps(void *behaviour)
{
    SketchSteps *steps = behaviour;
    for (size_t i = 0; i < steps->count; i++) {
        expr_free(steps->steps[i].value);
        expr_free(steps->steps[i].threads);
    }
    free(steps->steps);
    free(steps);
}

static Program *compile(const Script *script, const Settings *overrides, const Spills *spills,
                        Settings *effective, Error *error)
{
    SketchCompiler compiler = {
        .script = script,
        .scope = {.overrides = overrides, .builtins = BUILTINS, .builtin_count = COUNT_OF(BUILTINS)},
        .program = program_new(PROGRAM_SKETCH),
        .steps = alloc_new(1, sizeof(SketchSteps)),
        .spills = spills,
        .parent = STEP_NONE,
        .error = error,
    };
    compiler.program->behaviour = compiler.steps;
    compiler.program->free_behaviour = free_steps;
    bool compiled = compile_lines(&compiler, 0, script->count, false);
    if (compiled && compiler.program->instruction_count == 0)
        compiled = error_at(error, script->name, compiler.line,
                            "the sketch has no instructions; add one, such as 'FADD R1, R1, R2'");
    if (compiled && !scope_check_warp_size(&compiler.scope, error))
        compiled = error_locate(error, script->name, 0);
    compiler_add_step(&compiler, (Step){.kind = STEP_END});
    if (compiled)
        scope_effective(&compiler.scope, effective);
    scope_free(&compiler.scope);
    if (compiled)
        return compiler.program;
    program_free(compiler.program);
    return NULL;
}

Program *sketch_compile(const char *name, const char *text, size_t length, const Settings *overrides,
                        Settings *effective, Error *error)
{
    Script script;
    Spills spills = {0};
    Settings chosen = overrides ? *overrides : (Settings){0}; // `effective` may be the same object
    Program *program = script_parse(&script, name, text, length, error)
                           ? compile(&script, &chosen, &spills, effective, error)
                           : NULL;
    int limit = program ? (int)settings_number(effective, SETTING_REGS, 0) : 0;
    if (limit > 0)
        spills_choose(&spills, program, limit);
    if (spills.spilled_count) {
        program_free(program);
        program = compile(&script, &chosen, &spills, effective, error);
    }
    script_free(&script);
    if (!program)
        return NULL;
    if (spills.spilled_count)
        program_assume(program,
                       "The sketch names %d registers and regs is %d, so the %d least used spill to local "
                       "memory: each use costs an LDL and each write an STL.",
                       spills.used_count, limit, spills.spilled_count);
    program_add_file(program, name, text, length);
    return program;
}
