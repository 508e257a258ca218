// Templates' parameters: binding and deducing them.
#include "program/cuda/translator.h"

#include <inttypes.h>

static TemplateArgument read_template_argument(Translator *t)
{
    if (starts_type(t))
        return (TemplateArgument){read_type(t), NULL};
    Angles outer = t->cursor.angles;
    t->cursor.angles = ANGLES_TEMPLATE;
    Value value = load(t, read_assignment(t));
    t->cursor.angles = outer;
    if (!type_is_integer(value.type) || !node_is_constant(value.node))
        compiler_fail(t->compiler, t->cursor.at, "a template's argument is a type or a constant integer");
    return (TemplateArgument){value.type, value.node};
}

TemplateArguments read_template_arguments(Translator *t)
{
    TemplateArguments arguments = {0};
    compiler_enter(t->compiler, t->cursor.at);
    expect(t, "<");
    while (!at(t, ">") && (arguments.count == 0 || accept(t, ","))) {
        TemplateArgument argument = read_template_argument(t);
        LIST_PUSH(t->compiler, arguments, argument);
    }
    expect(t, ">");
    compiler_leave(t->compiler);
    return arguments;
}

// `typename T` or `int N`, up to any `=`. `*type` is NULL for the first.
static const char *read_template_parameter(Translator *t, const Type **type)
{
    if (at(t, "template"))
        compiler_refuse(t->compiler, t->cursor.at, "a template as a template's parameter");
    *type = accept(t, "typename") || accept(t, "class") ? NULL : read_specifiers(t).type;
    return expect_name(t)->text;
}

static void settle(Translator *t, Symbol *parameter, TemplateArgument argument, const Type *value_type)
{
    if (!value_type != !argument.constant)
        compiler_fail(t->compiler, t->cursor.at, "the template's parameter %s takes a %s", parameter->name,
                      value_type ? "value" : "type");
    parameter->kind = value_type ? SYMBOL_VALUE : SYMBOL_TYPE;
    parameter->value = (Value){argument.type, .node = argument.constant};
    if (value_type && type_is_integer(value_type))
        parameter->value = convert(t, parameter->value, value_type);
}

static void pass_default(Translator *t)
{
    while (!at(t, ",") && !at(t, ">") && t->cursor.at->kind != TOKEN_END)
        t->cursor.at = at(t, "<") ? skip_angles(t, t->cursor.at) : skip_brackets(t, t->cursor.at);
}

NameScope *template_bind(Translator *t, Token *list, NameScope *outer, const TemplateArguments *given)
{
    ReadingPlace back = t->cursor;
    NameScope *bound = scope_new(t, outer);
    t->cursor = (ReadingPlace){list + 1, bound, .loops = back.loops};
    size_t count = 0;
    do {
        const Type *value_type;
        const char *name = read_template_parameter(t, &value_type);
        Symbol *parameter = scope_add(t, bound, name, SYMBOL_TYPE);
        parameter->value.type = NEW(t->compiler, Type, TYPE_OPEN, name, .parameter = parameter);
        if (given && count < given->count)
            settle(t, parameter, given->items[count], value_type);
        count++;
        pass_default(t);
    } while (accept(t, ","));
    if (given && given->count > count)
        compiler_fail(t->compiler, back.at, "this template takes only %zu arguments", count);
    t->cursor = back;
    return bound;
}

TemplateArguments template_close(Translator *t, Token *list, NameScope *bound)
{
    ReadingPlace back = t->cursor;
    TemplateArguments all = {0};
    t->cursor = (ReadingPlace){list + 1, bound, .loops = back.loops};
    do {
        const Type *value_type;
        const char *name = read_template_parameter(t, &value_type);
        Symbol *parameter = scope_find_own(t, bound, name);
        TemplateArgument argument = {parameter->value.type, parameter->value.node};
        if (argument.type->kind == TYPE_OPEN && !accept(t, "="))
            compiler_fail(t->compiler, back.at, "nothing gives the template's parameter %s", name);
        settle(t, parameter, argument.type->kind == TYPE_OPEN ? read_template_argument(t) : argument,
               value_type);
        LIST_PUSH(t->compiler, all, (TemplateArgument){parameter->value.type, parameter->value.node});
        pass_default(t);
    } while (accept(t, ","));
    t->cursor = back;
    return all;
}

static bool deduce_parameter(Symbol *parameter, TemplateArgument argument)
{
    Value *known = &parameter->value;
    if (known->type->kind != TYPE_OPEN)
        return known->node ? argument.constant && known->node->value == argument.constant->value
                           : type_same(known->type, argument.type);
    parameter->kind = argument.constant ? SYMBOL_VALUE : SYMBOL_TYPE;
    *known = (Value){argument.type, .node = argument.constant};
    return true;
}

bool template_deduce(Translator *t, const Type *pattern, const Type *actual)
{
    if (pattern->parameter)
        return deduce_parameter(pattern->parameter,
                                (TemplateArgument){pattern->is_const && actual->kind != TYPE_ARRAY
                                                       ? type_decay(t->compiler, actual)
                                                       : actual,
                                                   NULL});
    if (pattern->kind != actual->kind)
        return true;
    if (pattern->open_length && pattern->open_length->parameter &&
        !deduce_parameter(pattern->open_length->parameter,
                          (TemplateArgument){&type_int, node_constant(t->graph, 1, actual->length)}))
        return false;
    const Record *open = pattern->record, *closed = actual->record;
    for (size_t i = 0;
         open && open->pattern == closed->pattern && i < MIN(open->arguments.count, closed->arguments.count);
         i++)
        if (open->arguments.items[i].type->parameter &&
            !deduce_parameter(open->arguments.items[i].type->parameter, closed->arguments.items[i]))
            return false;
    return !pattern->target || template_deduce(t, pattern->target, actual->target);
}

const char *template_text(Translator *t, const TemplateArguments *arguments)
{
    const char *text = "";
    for (size_t i = 0; i < arguments->count; i++) {
        TemplateArgument argument = arguments->items[i];
        const char *item =
            !argument.constant ? type_name(t->compiler, argument.type)
            : argument.type->kind == TYPE_BOOL
                ? (argument.constant->value ? "true" : "false")
                : compiler_format(t->compiler, "%" PRId64,
                                  argument.type->is_signed ? node_as_signed(argument.constant)
                                                           : (int64_t)argument.constant->value);
        text = compiler_format(t->compiler, "%s%s%s", text, i ? ", " : "", item);
    }
    return compiler_format(t->compiler, "<%s>", text);
}

const Type *type_fill_auto(Translator *t, const Type *declared, const Type *actual)
{
    if (declared->kind == TYPE_REFERENCE)
        return declared->target->kind == TYPE_OPEN ? type_derive(t->compiler, TYPE_REFERENCE, actual)
                                                   : declared;
    const Type *innermost = declared;
    while (innermost->target)
        innermost = innermost->target;
    return innermost->kind == TYPE_OPEN ? type_qualify(t->compiler, type_decay(t->compiler, actual), declared)
                                        : declared;
}
