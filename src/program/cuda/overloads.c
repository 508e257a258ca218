// Which function a call means.
#include "program/cuda/translator.h"

// What it costs to pass an argument. The sum ranks the overloads.
enum {
    COST_LIBRARY = 1,
    COST_TEMPLATE = 2,
    COST_QUALIFIER = 4,
    COST_PROMOTION = 64,
    COST_CONVERSION = 1024,
    COST_CONSTRUCTION = 16384,
    COST_IMPOSSIBLE = -1
};

typedef struct {
    Translator *t;
    const TemplateArguments *given;
    const Values *arguments;
    Instance instance;
    int cost;
} Overload;

static void read_parameters(Translator *t, Instance *instance)
{
    t->cursor = (ReadingPlace){instance->function->parameters + 1, instance->scope, .loops = t->cursor.loops};
    instance->parameters.count = 0;
    t->cursor.at += at(t, "void") && token_is(t->cursor.at + 1, ")");
    while (!at(t, ")") && (instance->parameters.count == 0 || accept(t, ","))) {
        FormalParameter parameter = {0};
        parameter.type = read_declarator(t, read_specifiers(t).type, &parameter.name);
        parameter.type =
            parameter.type->kind == TYPE_ARRAY ? type_decay(t->compiler, parameter.type) : parameter.type;
        parameter.default_value = accept(t, "=") ? t->cursor.at : NULL;
        t->cursor.at = parameter.default_value ? skip_to(t, t->cursor.at, " , ") : t->cursor.at;
        LIST_PUSH(t->compiler, instance->parameters, parameter);
    }
    expect(t, ")");
}

static int passing_cost(Translator *t, const Type *to, Value argument)
{
    const Type *from = argument.type;
    if (from->kind == TYPE_UNKNOWN)
        return 0;
    if (to->kind == TYPE_REFERENCE) {
        to = to->target;
        if (type_same(to, from))
            return from->is_const && !to->is_const  ? COST_IMPOSSIBLE
                   : to->is_const != from->is_const ? COST_QUALIFIER
                                                    : 0;
        if (!to->is_const)
            return COST_IMPOSSIBLE;
    }
    from = type_decay(t->compiler, from);
    if (type_same(to, from))
        return to->target && to->target->is_const != from->target->is_const ? COST_QUALIFIER : 0;
    if (type_is_number(to) && type_is_number(from))
        return type_same(to, type_promote(from)) ||
                       (to->kind == TYPE_REAL && from->kind == TYPE_REAL && to->size > from->size)
                   ? COST_PROMOTION
                   : COST_CONVERSION;
    if (to->kind == TYPE_POINTER && from->kind == TYPE_POINTER)
        return to->target->kind == TYPE_VOID || from->target->kind == TYPE_VOID ? COST_CONVERSION
                                                                                : COST_IMPOSSIBLE;
    if (to->kind == TYPE_POINTER || from->kind == TYPE_POINTER)
        return to->kind == TYPE_BOOL || (type_is_integer(from) && node_equals(argument.node, 0))
                   ? COST_CONVERSION
                   : COST_IMPOSSIBLE;
    return constructors_of(t, to) ? COST_CONSTRUCTION : COST_IMPOSSIBLE;
}

static bool deduce_all(Overload *candidate)
{
    Translator *t = candidate->t;
    const Instance *instance = &candidate->instance;
    for (size_t i = 0;
         candidate->arguments && i < MIN(candidate->arguments->count, instance->parameters.count); i++) {
        const Type *pattern = instance->parameters.items[i].type,
                   *actual = candidate->arguments->items[i].type;
        bool is_reference = pattern->kind == TYPE_REFERENCE;
        if (actual->kind != TYPE_UNKNOWN &&
            !template_deduce(t, is_reference ? pattern->target : pattern,
                             is_reference ? actual : type_decay(t->compiler, actual)))
            return false;
    }
    return true;
}

static void weigh(void *context)
{
    Overload *candidate = context;
    Translator *t = candidate->t;
    Instance *instance = &candidate->instance;
    Token *list = instance->function->template_parameters;
    if (!list && candidate->given && candidate->given->count)
        return;
    instance->scope = list ? template_bind(t, list, instance->scope, candidate->given) : instance->scope;
    Token *caller = t->cursor.at;
    read_parameters(t, instance);
    if (list) {
        t->cursor.at = caller;
        if (!deduce_all(candidate))
            return;
        TemplateArguments all = template_close(t, list, instance->scope);
        instance->arguments = template_text(t, &all);
        read_parameters(t, instance);
    }
    size_t count = candidate->arguments ? candidate->arguments->count : instance->parameters.count;
    if (count > instance->parameters.count ||
        (count < instance->parameters.count && !instance->parameters.items[count].default_value))
        return;
    int sum = (list ? COST_TEMPLATE : 0) + (instance->function->name->in_library ? COST_LIBRARY : 0);
    for (size_t i = 0; candidate->arguments && i < count; i++) {
        int cost = passing_cost(t, instance->parameters.items[i].type, candidate->arguments->items[i]);
        if (cost == COST_IMPOSSIBLE)
            return;
        sum += cost;
    }
    candidate->cost = sum;
}

bool choose_overload(Translator *t, Function *overloads, const TemplateArguments *given,
                     const Values *arguments, const Value *self, Instance *chosen)
{
    ReadingPlace back = t->cursor;
    Origin origin = t->graph->origin;
    int best = COST_IMPOSSIBLE;
    bool is_tied = false;
    *chosen = (Instance){0};
    t->compiler->error.kind = ERROR_NONE;
    for (Function *function = overloads; function; function = function->next) {
        Overload candidate = {
            t, given, arguments, {function, function->scope, .arguments = ""}, COST_IMPOSSIBLE};
        if (function->body)
            compiler_attempt(t->compiler, weigh, &candidate);
        t->cursor = back;
        if (candidate.cost == COST_IMPOSSIBLE)
            continue;
        if (function->owner && self &&
            self->type->is_const != token_is(skip_brackets(t, function->parameters), "const"))
            candidate.cost += COST_QUALIFIER;
        is_tied = candidate.cost == best || (is_tied && candidate.cost > best);
        if (best == COST_IMPOSSIBLE || candidate.cost < best) {
            best = candidate.cost;
            *chosen = candidate.instance;
        }
    }
    t->graph->origin = origin;
    if (is_tied && arguments)
        compiler_fail(t->compiler, back.at - 1,
                      "several overloads of '%s' fit these arguments equally; cast them to say which",
                      overloads->name->text);
    return chosen->function;
}

const char *instance_name(Translator *t, const Instance *instance)
{
    const char *list = "";
    for (size_t i = 0; i < MIN(instance->parameters.count, (size_t)NAMED_PARAMETERS_MAX); i++)
        list = compiler_format(t->compiler, "%s%s%s", list, i ? ", " : "",
                               type_name(t->compiler, instance->parameters.items[i].type));
    return compiler_format(t->compiler, "%s%s%s(%s)", *instance->arguments ? "void " : "",
                           instance->function->qualified_name, instance->arguments, list);
}
