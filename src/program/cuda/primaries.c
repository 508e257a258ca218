// Literals, names, and what follows them: calls, indices and members.
#include "program/cuda/lexer.h"
#include "program/cuda/translator.h"

Value dereference(Translator *t, Value pointer)
{
    pointer = load(t, pointer);
    if (pointer.type->kind != TYPE_POINTER)
        compiler_fail(t->compiler, t->cursor.at - 1, "a %s is no pointer or array",
                      type_name(t->compiler, pointer.type));
    return (Value){pointer.type->target, pointer.node, .is_place = true};
}

Value cast(Translator *t, Value value, const Type *type)
{
    if (type->kind != TYPE_REFERENCE)
        return convert(t, value, type);
    if (!value.is_place)
        compiler_fail(t->compiler, t->cursor.at - 1, "only a variable can be cast to a reference");
    return (Value){type->target, value.node, .is_place = true};
}

Values read_arguments(Translator *t)
{
    const char *close = token_is(advance(t), "(") ? ")" : "}";
    Angles outer = t->cursor.angles;
    Values arguments = {0};
    t->cursor.angles = ANGLES_NONE;
    while (!at(t, close) && (arguments.count == 0 || accept(t, ","))) {
        Value argument = read_or_pass(t, read_assignment);
        LIST_PUSH(t->compiler, arguments, argument);
    }
    expect(t, close);
    t->cursor.angles = outer;
    return arguments;
}

static Value read_string(Translator *t)
{
    Token *first = t->cursor.at;
    LIST(uint8_t) bytes = {0};
    while (t->cursor.at->kind == TOKEN_STRING) {
        size_t length;
        const char *text = lexer_unquote(t->compiler, advance(t), &length);
        for (size_t i = 0; i < length; i++)
            LIST_PUSH(t->compiler, bytes, (uint8_t)text[i]);
    }
    LIST_PUSH(t->compiler, bytes, 0);
    Type *type = NEW(t->compiler, Type, TYPE_ARRAY, .size = 8, .target = type_integer(1, true),
                     .length = (uint32_t)bytes.count);
    return place_of_object(
        t, NEW(t->compiler, Object, first, SPACE_GLOBAL, type->length, 1, bytes.items, .is_read_only = true),
        type);
}

static Value read_number(Translator *t)
{
    const Token *token = advance(t);
    Number number = lexer_number(t->compiler, token);
    if (number.is_real)
        return (Value){number.is_long ? &type_double : &type_float,
                       .node = node_real(t->graph, number.is_long ? 2 : 1, number.real)};
    return integer_value(t,
                         type_integer(token->kind == TOKEN_CHARACTER ? 1
                                      : number.is_long               ? 8
                                                                     : 4,
                                      !number.is_unsigned),
                         number.integer);
}

static Value read_call(Translator *t, Function *overloads, const Value *self)
{
    bool is_template = false;
    for (const Function *function = overloads; function; function = function->next)
        is_template |= function->template_parameters != NULL;
    TemplateArguments given = is_template && at(t, "<") ? read_template_arguments(t) : (TemplateArguments){0};
    if (at(t, "<<<")) {
        read_launch(t, overloads, &given);
        return (Value){.type = &type_void};
    }
    if (!at(t, "("))
        compiler_refuse(t->compiler, t->cursor.at - 1, "pointers to functions");
    return call(t, overloads, &given, read_arguments(t), self);
}

static Value read_member(Translator *t, Value whole)
{
    const Token *name = expect_name(t);
    const Member *field = type_field(whole.type, name->text);
    if (field)
        return place_within(t, whole, field->type, field->offset);
    const Record *record = whole.type->record;
    const Symbol *symbol = record && record->members ? scope_find_own(t, record->members, name->text) : NULL;
    if (!symbol || (symbol->kind != SYMBOL_FUNCTION && symbol->kind != SYMBOL_VALUE))
        compiler_fail(t->compiler, name, "%s has no member '%s'", type_name(t->compiler, whole.type),
                      name->text);
    return symbol->kind == SYMBOL_VALUE ? symbol->value : read_call(t, symbol->function, &whole);
}

// float(x), or dim3(2, 3).
static Value read_construction(Translator *t)
{
    Token *start = t->cursor.at;
    const Type *type = read_specifiers(t).type;
    if (!at(t, "(") && !at(t, "{"))
        fail_expected(t, "'(' behind this type");
    Value place = new_local(t, start, type);
    initialise(t, place);
    return load(t, place);
}

// In a method, a member comes before all but local names.
static bool names_member(Translator *t, const Value *self, const char *name)
{
    for (const NameScope *scope = t->cursor.scope; self && scope; scope = scope->outer) {
        if (scope->owner)
            return type_field(self->type, name);
        if (scope_find_own(t, scope, name))
            break;
    }
    return false;
}

static Value read_named(Translator *t)
{
    const Value *self = t->cursor.frame && t->cursor.frame->self.type ? &t->cursor.frame->self : NULL;
    Value result;
    if (self && accept(t, "this"))
        return (Value){type_derive(t->compiler, TYPE_POINTER, self->type), .node = self->node};
    if (names_member(t, self, t->cursor.at->text))
        return read_member(t, *self);
    if (token_is_among(t->cursor.at, " threadIdx blockIdx blockDim gridDim warpSize ") &&
        !scope_find(t, t->cursor.scope, t->cursor.at->text))
        return call_library(t, compiler_format(t->compiler, "__%s", advance(t)->text), (Values){0});
    if (read_intrinsic(t, &result))
        return result;
    if (starts_type(t))
        return read_construction(t);
    if (token_is_among(t->cursor.at, " asm __asm__ __asm new delete try throw dynamic_cast "))
        fail_expected(t, "a value");
    const Symbol *symbol = read_name(t);
    if (!symbol || (symbol->kind != SYMBOL_FUNCTION && symbol->kind != SYMBOL_VALUE))
        fail_undeclared(t, t->cursor.at - 1);
    return symbol->kind == SYMBOL_VALUE ? symbol->value : read_call(t, symbol->function, self);
}

static Value read_bracketed(Translator *t)
{
    expect(t, "(");
    Value value = read_expression(t);
    expect(t, ")");
    return value;
}

static Value read_primary(Translator *t)
{
    const Token *token = t->cursor.at;
    if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_CHARACTER)
        return read_number(t);
    if (token->kind == TOKEN_STRING)
        return read_string(t);
    if (at(t, "("))
        return read_bracketed(t);
    if (at(t, "["))
        compiler_refuse(t->compiler, token, "lambdas");
    if (accept(t, "true") || accept(t, "false") || accept(t, "nullptr"))
        return integer_value(
            t, *token->text == 'n' ? type_derive(t->compiler, TYPE_POINTER, &type_void) : &type_bool,
            *token->text == 't');
    if (accept(t, "static_cast") || accept(t, "reinterpret_cast") || accept(t, "const_cast")) {
        expect(t, "<");
        const Type *type = read_type(t);
        expect(t, ">");
        return cast(t, read_bracketed(t), type);
    }
    if (token->kind != TOKEN_NAME && !at(t, "::"))
        fail_expected(t, "a value");
    return read_named(t);
}

static Value read_index(Translator *t, Value whole)
{
    whole = load(t, whole);
    Value index = read_expression(t), result;
    expect(t, "]");
    return call_operator(t, "[]", whole, &index, &result)
               ? result
               : dereference(t, apply_operator(t, OPERATOR_PLUS, whole, index));
}

static Value call_object(Translator *t, Value object)
{
    const Record *record = object.type->record;
    const Symbol *symbol =
        record && record->members
            ? scope_find_own(t, record->members, compiler_format(t->compiler, "operator()"))
            : NULL;
    if (!symbol)
        compiler_fail(t->compiler, t->cursor.at, "a %s is no function", type_name(t->compiler, object.type));
    return read_call(t, symbol->function, &object);
}

Value read_postfix(Translator *t)
{
    for (Value value = read_primary(t);;) {
        if (accept(t, "["))
            value = read_index(t, value);
        else if (accept(t, "."))
            value = read_member(t, value);
        else if (accept(t, "->"))
            value = read_member(t, dereference(t, value));
        else if (at(t, "++") || at(t, "--"))
            value = step_variable(t, value, *advance(t)->text == '+' ? OPERATOR_PLUS : OPERATOR_MINUS, true);
        else if (at(t, "("))
            value = call_object(t, value);
        else
            return value;
    }
}
