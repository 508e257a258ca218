// Follows host code, as far as it can be read, to learn what the kernels are launched with.
#include "base/text.h"
#include "program/cuda/translator.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    Translator *t;
    Value (*read)(Translator *t);
    Value value;
    const Symbol *newest; // in the scope, before it
} Reading;

static bool takes_references(Translator *t, const Token *name)
{
    const Symbol *symbol = scope_find(t, t->cursor.scope, name->text);
    for (const Function *function = symbol ? symbol->function : NULL; function; function = function->next)
        for (const Token *token = function->parameters, *end = skip_brackets(t, function->parameters);
             token < end; token++)
            if (token_is(token, "&"))
                return true;
    return false;
}

static void forget_what_may_change(Translator *t, Token *start, const Token *end)
{
    const Token *by_reference = start;
    for (Token *token = start; token < end; token++) {
        const Symbol *symbol = token->kind == TOKEN_NAME ? scope_find(t, t->cursor.scope, token->text) : NULL;
        if (symbol && token_is(token + 1, "(") && takes_references(t, token))
            by_reference = MAX(by_reference, skip_brackets(t, token + 1));
        if (!symbol || symbol->kind != SYMBOL_VALUE || !symbol->value.is_place ||
            symbol->value.type->is_const)
            continue;
        Token *next = token + 1;
        while (token_is(next, ".") || token_is(next, "["))
            next = token_is(next, ".") ? next + 2 : skip_brackets(t, next);
        if (token < by_reference || operator_at(next).assigns || token_is_among(next, " = ++ -- ") ||
            token_is_among(token - 1, " & ++ -- ") || operator_at(token - 2).tokens == 2 ||
            symbol->value.type->kind == TYPE_ARRAY)
            forget_variable(t, symbol->value.node);
    }
}

static void try_reading(void *context)
{
    Reading *reading = context;
    reading->value = reading->read(reading->t);
}

static bool attempt(Reading *reading, Token *end)
{
    Translator *t = reading->t;
    ReadingPlace start = t->cursor;
    Savepoint mark = set_mark(t);
    if (compiler_attempt(t->compiler, try_reading, reading))
        return true;
    go_back(t, &mark);
    t->cursor = start;
    t->defining = NULL;
    // The variables that it declared are gone.
    while (start.scope->symbols && start.scope->symbols != reading->newest)
        start.scope->symbols = start.scope->symbols->next;
    forget_what_may_change(t, start.at, end);
    t->cursor.at = end;
    return false;
}

Value read_or_pass(Translator *t, Value (*read)(Translator *t))
{
    Reading reading = {t, read, .newest = t->cursor.scope->symbols};
    if (!t->is_host)
        return read(t);
    Token *end = skip_to(t, t->cursor.at, read == read_assignment ? " , ; " : " ; ");
    return attempt(&reading, end) ? reading.value : (Value){&type_unknown, .node = unknown_node(t, 1)};
}

static Value read_any_statement(Translator *t)
{
    read_statement(t);
    return (Value){.type = &type_void};
}

void read_statement_or_pass(Translator *t)
{
    bool returns = at(t, "return");
    if (!attempt(&(Reading){t, read_any_statement, .newest = t->cursor.scope->symbols},
                 skip_statement(t, t->cursor.at)) &&
        returns)
        jump(t, t->cursor.frame->returns,
             type_is_scalar(t->cursor.frame->result_type)
                 ? unknown_node(t, type_words(t->cursor.frame->result_type))
                 : NULL);
}

// The shortest that reads back the same.
static const char *real_text(Translator *t, const Node *constant)
{
    for (int digits = 6;; digits++) {
        const char *text = compiler_format(t->compiler, "%.*g", digits, node_as_real(constant));
        if (node_real(t->graph, constant->words, strtod(text, NULL))->value == constant->value)
            return text;
    }
}

// As `args` spells it; "" if it is no constant.
static const char *argument_text(Translator *t, const Type *type, Value value)
{
    if (type->kind == TYPE_POINTER)
        return node_equals(convert(t, value, type).node, 0) ? "ptr:null" : "";
    if (type->record) {
        Leaves leaves = type_leaves(t->compiler, type);
        const char *text = "";
        value = convert(t, value, type);
        for (size_t i = 0; i < MIN(leaves.count, (size_t)32); i++) {
            const Type *leaf = leaves.items[i].type;
            const char *word = argument_text(t, leaf, place_within(t, value, leaf, leaves.items[i].offset));
            if (!*word && leaf->kind != TYPE_POINTER)
                return "";
            text = compiler_format(t->compiler, "%s%s%s", text, i ? " " : "", *word ? word : "ptr");
        }
        return leaves.count <= 32 ? text : "";
    }
    const Node *node = convert(t, value, type).node;
    if (!node || !node_is_constant(node))
        return "";
    if (type->kind == TYPE_REAL && isfinite(node_as_real(node)))
        return compiler_format(t->compiler, "f%u:%s", 8 * type->size, real_text(t, node));
    if (type->is_signed)
        return compiler_format(t->compiler, "i%u:%" PRId64, 8 * type->size, node_as_signed(node));
    return compiler_format(t->compiler, "u%u:%" PRIu64, 8 * type->size,
                           node->value & UINT64_MAX >> (64 - 8 * type->size));
}

CudaKernel describe_kernel(Translator *t, const Instance *instance, const Values *arguments)
{
    CudaKernel kernel = {instance_name(t, instance), .dynamic_smem = PROGRAM_UNKNOWN};
    if (instance->parameters.count > NAMED_PARAMETERS_MAX)
        return kernel;
    kernel.parameters = NEW(t->compiler, ParameterNames, .count = instance->parameters.count);
    for (size_t i = 0; i < instance->parameters.count; i++) {
        const FormalParameter *formal = &instance->parameters.items[i];
        NamedParameter *named = &kernel.parameters->items[i];
        const Type *type = formal->type;
        text_assign(named->name, sizeof named->name, formal->name ? formal->name->text : "");
        named->kind =
            type->kind == TYPE_POINTER ? "ptr"
            : type_is_number(type)
                ? compiler_format(t->compiler, "%c%u", type->kind == TYPE_REAL ? 'f' : 'i', 8 * type->size)
                : NULL;
        const char *value =
            arguments && i < arguments->count ? argument_text(t, type, arguments->items[i]) : "";
        named->value = *value ? value : NULL;
    }
    return kernel;
}

static Value read_setting(Translator *t)
{
    Token *end = t->cursor.at;
    while (end->kind != TOKEN_END && !token_is_among(end, " , ; ") &&
           !(token_is(end, ">") && token_is(end + 1, ">") && token_is(end + 2, ">")))
        end = skip_brackets(t, end);
    Reading reading = {t, read_assignment, .newest = t->cursor.scope->symbols};
    return attempt(&reading, end) ? reading.value : (Value){&type_unknown, .node = unknown_node(t, 1)};
}

static Dim3 shape_of(Translator *t, Value value)
{
    const Symbol *dim3 = scope_find_own(t, t->globals, compiler_format(t->compiler, "dim3"));
    uint32_t sides[3];
    value = convert(t, value, dim3->value.type);
    for (uint32_t i = 0; i < COUNT_OF(sides); i++) {
        const Node *side = load(t, place_within(t, value, &type_int, 4 * i)).node;
        if (!node_is_constant(side) || !(sides[i] = (uint32_t)side->value))
            return (Dim3){0};
    }
    return (Dim3){sides[0], sides[1], sides[2]};
}

void read_launch(Translator *t, Function *overloads, const TemplateArguments *given)
{
    const Token *open = advance(t);
    if (!t->is_host)
        compiler_refuse(t->compiler, open, "a launch from a kernel");
    t->cursor.angles = ANGLES_LAUNCH;
    Dim3 grid = shape_of(t, read_setting(t));
    expect(t, ",");
    Dim3 block = shape_of(t, read_setting(t));
    const Node *bytes = accept(t, ",") ? convert(t, read_setting(t), &type_int).node : NULL;
    if (accept(t, ","))
        read_setting(t);
    for (int i = 0; i < 3; i++)
        expect(t, ">");
    t->cursor.angles = ANGLES_NONE;
    if (!at(t, "("))
        fail_expected(t, "'('");
    Values arguments = read_arguments(t);
    KernelLaunch launch;
    if (!t->graph->block || !choose_overload(t, overloads, given, &arguments, NULL, &launch.instance) ||
        !launch.instance.function->is_kernel)
        return;
    launch.described = describe_kernel(t, &launch.instance, &arguments);
    launch.described.line = open->line;
    launch.described.grid = grid;
    launch.described.block = block;
    launch.described.dynamic_smem = !bytes                    ? 0
                                    : node_is_constant(bytes) ? (int64_t)bytes->value
                                                              : PROGRAM_UNKNOWN;
    LIST_PUSH(t->compiler, t->launches, launch);
}

typedef struct {
    Translator *t;
    Function *function;
} HostEntry;

// Its parameters are unknown, but for the `argc` of a program that is started without arguments.
static void follow(void *context)
{
    Translator *t = ((HostEntry *)context)->t;
    Function *function = ((HostEntry *)context)->function;
    CallFrame *frame = NEW(t->compiler, CallFrame, function, "", &type_void, .returns = new_target(t));
    t->cursor = (ReadingPlace){function->body + 1, scope_new(t, function->scope), frame, .loops = 0};
    for (Token *token = function->parameters + 1; token < function->body; token++)
        if (token->kind == TOKEN_NAME && token_is_among(token + 1, " , ) [ = "))
            scope_add(t, t->cursor.scope, token->text, SYMBOL_VALUE)->value =
                (Value){&type_unknown, .node = unknown_node(t, 1)};
    if (token_is(function->name, "main") && token_is(function->parameters + 1, "int"))
        bind_variable(t, function->parameters + 2, &type_int, integer_value(t, &type_int, 1));
    read_statements(t);
}

static bool has_launch(Translator *t, const Function *function)
{
    for (const Token *token = function->body, *end = skip_brackets(t, function->body); token < end; token++)
        if (token_is(token, "<<<"))
            return true;
    return false;
}

static void follow_all(void *context)
{
    Translator *t = context;
    bool launches = false;
    for (size_t i = 0; i < t->functions.count; i++)
        launches |= has_launch(t, t->functions.items[i]);
    for (int round = 0; launches && round < 2; round++) {
        for (size_t i = 0; i < t->functions.count; i++) {
            Function *function = t->functions.items[i];
            bool is_entry = round == 0 ? token_is(function->name, "main")
                                       : !function->is_followed && !function->is_kernel &&
                                             !function->template_parameters && has_launch(t, function);
            function->is_followed |= is_entry;
            start_afresh(t);
            if (is_entry)
                compiler_attempt(t->compiler, follow, &(HostEntry){t, function});
        }
    }
}

// Host code gets a share of the steps, so that it cannot keep a kernel from being compiled.
void follow_host_code(Translator *t)
{
    uint64_t steps = t->compiler->steps;
    t->compiler->steps = MAX(steps, (uint64_t)COMPILER_MOST_STEPS / 20 * 19);
    t->is_host = true;
    compiler_attempt(t->compiler, follow_all, t);
    t->is_host = false;
    t->compiler->steps = steps;
}
