// Calls, all of which are inlined.
#include "program/cuda/translator.h"

enum { DEEPEST_RECURSION = 16 };

Function *constructors_of(Translator *t, const Type *type)
{
    const NameScope *members = type->record ? type->record->members : NULL;
    const Symbol *symbol =
        members
            ? scope_find_own(t, members, compiler_intern(t->compiler, "operator new", strlen("operator new")))
            : NULL;
    return symbol ? symbol->function : NULL;
}

// With the parameters in scope, as `-> decltype(a + b)` needs them.
static const Type *read_result_type(Translator *t, const Function *function)
{
    Token *arrow = skip_to(t, skip_brackets(t, function->parameters), " -> { : "), *name;
    if (function->is_constructor)
        return &type_void;
    t->cursor.at = token_is(arrow, "->") ? arrow + 1 : function->start;
    return read_declarator(t, read_specifiers(t).type, &name);
}

static void make_room_for_result(Translator *t, CallFrame *frame, Token *place)
{
    if (frame->result_type->record)
        frame->result = new_local(t, place, frame->result_type);
}

void read_return(Translator *t)
{
    CallFrame *frame = t->cursor.frame;
    const Token *keyword = advance(t);
    Node *node = NULL;
    if (at(t, "{") && frame->result.type) {
        initialise(t, frame->result);
    } else if (!at(t, ";")) {
        Value value = read_expression(t);
        const Type *type = frame->result_type = type_fill_auto(t, frame->result_type, value.type);
        if (type->record && !frame->result.type)
            compiler_refuse(t->compiler, keyword, "a struct as an `auto` result");
        if (type->record)
            initialise_from(t, frame->result, value);
        else
            node = cast(t, value, type).node;
    }
    expect(t, ";");
    if (frame->returns)
        jump(t, frame->returns, node);
    else
        t->graph->block = NULL;
}

static void bind_parameters(Translator *t, const Instance *instance, const Values *arguments)
{
    for (size_t i = 0; i < instance->parameters.count; i++) {
        const FormalParameter *parameter = &instance->parameters.items[i];
        t->cursor.at =
            i >= arguments->count && parameter->default_value ? parameter->default_value : t->cursor.at;
        Value value = i < arguments->count ? arguments->items[i] : read_assignment(t);
        bind_variable(t, parameter->name, type_fill_auto(t, parameter->type, value.type), value);
    }
}

static void check_recursion(Translator *t, const CallFrame *frame)
{
    int depth = 0;
    for (const CallFrame *caller = frame; caller; caller = caller->caller)
        if (caller->function == frame->function && ++depth > DEEPEST_RECURSION)
            compiler_refuse(t->compiler, frame->function->name,
                            "recursion whose depth it cannot work out, or that goes deeper than 16");
}

static Node *read_body(Translator *t, const Function *function)
{
    CallFrame *frame = t->cursor.frame;
    t->cursor.at = function->body;
    if (function->is_constructor)
        initialise_members(t, frame->self, function->body);
    expect(t, "{");
    read_statements(t);
    return land(t, frame->returns, NULL);
}

Value call_instance(Translator *t, const Instance *instance, Values arguments, const Value *self)
{
    Function *function = instance->function;
    ReadingPlace back = t->cursor;
    Origin origin = t->graph->origin;
    if (function->is_kernel || (function->owner && !self))
        compiler_fail(t->compiler, back.at - 1,
                      function->is_kernel ? "a kernel is launched with <<<...>>>, not called"
                                          : "this method needs an object");
    CallFrame *frame = NEW(t->compiler, CallFrame, function, instance->arguments, .returns = new_target(t),
                           .caller = back.frame);
    frame->self = function->owner ? *self : (Value){0};
    frame->instance = function->owner
                          ? compiler_format(t->compiler, "%s%s", function->owner->name, instance->arguments)
                          : frame->instance;
    function->is_followed = true;
    check_recursion(t, frame);
    t->cursor = (ReadingPlace){
        back.at, scope_new(t, instance->scope), frame, .loops = back.loops,
        .call = function->name->in_library ? back.call : NEW(t->compiler, Origin, origin.token, origin.call)};
    // Code that nothing reaches needs only the result's type, but its cells would not keep the arguments.
    Savepoint mark = t->graph->block ? (Savepoint){0} : set_mark(t);
    bool is_reached = t->graph->block || (start_block(t), false);
    size_t cells = t->cells.count;
    bind_parameters(t, instance, &arguments);
    frame->result_type = read_result_type(t, function);
    make_room_for_result(t, frame, back.at);
    Value result = {.type = frame->result_type};
    if ((is_reached || result.type->kind == TYPE_OPEN) &&
        !fold_library_call(t, instance, &arguments, result.type, &result))
        result.node = read_body(t, function);
    if (!is_reached)
        go_back(t, &mark);
    else if (!frame->result.type && frame->result_type->kind != TYPE_REFERENCE)
        drop_cells(t, cells);
    t->cursor = back;
    t->graph->origin = origin;
    const Type *type = frame->result_type->kind == TYPE_OPEN ? &type_void : frame->result_type;
    if (type->record || type->kind == TYPE_VOID)
        return type->record ? frame->result : (Value){.type = type};
    Node *node = result.node && is_reached ? result.node : node_constant(t->graph, type_words(type), 0);
    return type->kind == TYPE_REFERENCE ? (Value){type->target, node, .is_place = true}
                                        : (Value){type, .node = node};
}

Value call(Translator *t, Function *overloads, const TemplateArguments *given, Values arguments,
           const Value *self)
{
    Instance instance;
    if (choose_overload(t, overloads, given, &arguments, self, &instance))
        return call_instance(t, &instance, arguments, self);
    if (t->compiler->error.kind != ERROR_NONE && !overloads->name->in_library)
        compiler_fail_again(t->compiler, &t->compiler->error);
    const char *types = "";
    for (size_t i = 0; i < MIN(arguments.count, (size_t)16); i++)
        types = compiler_format(t->compiler, "%s%s%s", types, i ? ", " : "",
                                type_name(t->compiler, arguments.items[i].type));
    compiler_fail(t->compiler, t->graph->origin.token, "no '%s' that is defined in this file takes (%s)",
                  overloads->name->text, types);
}

Value call_library(Translator *t, const char *name, Values arguments)
{
    const Symbol *symbol = scope_find_own(t, t->globals, compiler_format(t->compiler, "%s", name));
    if (!symbol || !symbol->function)
        compiler_fail(t->compiler, t->cursor.at, "the name %s is the compiler's own", name);
    return call(t, symbol->function, NULL, arguments, NULL);
}

bool call_operator(Translator *t, const char *symbol, Value first, const Value *second, Value *result)
{
    if (!first.type->record && !(second && second->type->record))
        return false;
    const char *name = compiler_format(t->compiler, "operator%s", symbol);
    Value both[] = {first, second ? *second : first};
    const Record *record = both[!first.type->record].type->record;
    const NameScope *scopes[] = {first.type->record ? record->members : NULL, t->cursor.scope,
                                 record->members ? record->members->outer : NULL};
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        const Symbol *found = scopes[i] ? (i == 0 ? scope_find_own : scope_find)(t, scopes[i], name) : NULL;
        Values arguments = {both + (i == 0), (size_t)(second != NULL) + (i > 0), 2};
        Instance instance;
        if (found && found->function && (i == 0 || !found->function->owner) &&
            choose_overload(t, found->function, NULL, &arguments, &first, &instance)) {
            *result = call_instance(t, &instance, arguments, &first);
            return true;
        }
    }
    return false;
}
