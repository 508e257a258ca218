// Expressions, from the comma down to the unary operators.
#include "program/cuda/translator.h"

const Type *type_of_expression(Translator *t, Value (*read)(Translator *t))
{
    Savepoint mark = set_mark(t);
    if (!t->graph->block)
        start_block(t);
    const Type *type = read(t).type;
    go_back(t, &mark);
    return type;
}

static void check_writable(Translator *t, Value place)
{
    if (!place.is_place || place.type->is_const || place.type->kind == TYPE_ARRAY)
        compiler_fail(t->compiler, t->cursor.at - 1,
                      place.type->is_const ? "this assigns to what is const"
                                           : "this assigns to what is no variable");
}

Value step_variable(Translator *t, Value place, Operator which, bool gives_old)
{
    check_writable(t, place);
    if (place.type->record)
        compiler_refuse(t->compiler, t->cursor.at - 1, "++ and -- on a struct");
    Value old = load(t, place);
    store(t, place, convert(t, apply_operator(t, which, old, integer_value(t, &type_int, 1)), place.type));
    return gives_old ? old : place;
}

static bool at_bracketed_type(Translator *t)
{
    Token *open = t->cursor.at;
    if (!accept(t, "("))
        return false;
    // `(float(x))` and `(int(x) + 1)` start with a type too.
    const Token *close = skip_brackets(t, open) - 1;
    bool is_type = starts_type(t) && (read_type(t), t->cursor.at == close);
    t->cursor.at = open;
    return is_type;
}

static const Type *read_bracketed_type(Translator *t)
{
    expect(t, "(");
    const Type *type = read_type(t);
    expect(t, ")");
    return type;
}

static Value apply_sign(Translator *t, const Token *sign, Value value)
{
    Value result;
    if (call_operator(t, sign->text, value, NULL, &result))
        return result;
    if (token_is(sign, "!"))
        return (Value){&type_bool,
                       .node = node_of_predicate(t->graph, node_negate(t->graph, truth_of(t, value)))};
    value = load(t, value);
    if (!type_is_number(value.type) || (token_is(sign, "~") && value.type->kind == TYPE_REAL))
        compiler_fail(t->compiler, sign, "'%s' does not take %s", sign->text,
                      type_name(t->compiler, value.type));
    value = convert(t, value, type_promote(value.type));
    if (token_is(sign, "~"))
        return apply_operator(t, OPERATOR_XOR, value, integer_value(t, value.type, UINT64_MAX));
    if (token_is(sign, "-"))
        value.node = value.type->kind == TYPE_REAL ? node_negate(t->graph, value.node)
                                                   : node_scale(t->graph, value.node, -1);
    return value;
}

static Value read_prefixed(Translator *t)
{
    const Token *token = t->cursor.at;
    if (at_bracketed_type(t)) {
        const Type *type = read_bracketed_type(t);
        if (at(t, "{"))
            compiler_refuse(t->compiler, token, "compound literals");
        return cast(t, read_unary(t), type);
    }
    if (!token_is_among(token, " + - ! ~ * & ++ -- sizeof alignof "))
        return read_postfix(t);
    advance(t);
    if (token->kind == TOKEN_NAME) {
        const Type *type = at_bracketed_type(t) ? read_bracketed_type(t) : type_of_expression(t, read_unary);
        return integer_value(t, type_integer(8, false),
                             token_is(token, "sizeof") ? type_size(type) : type_alignment(type));
    }
    Value value = read_unary(t);
    if (token->text[1])
        return step_variable(t, value, *token->text == '+' ? OPERATOR_PLUS : OPERATOR_MINUS, false);
    if (*token->text == '&' && !value.is_place)
        compiler_fail(t->compiler, token, "only a variable has an address");
    return *token->text == '&'
               ? (Value){type_derive(t->compiler, TYPE_POINTER, value.type), .node = value.node}
           : *token->text == '*' ? dereference(t, value)
                                 : apply_sign(t, token, value);
}

Value read_unary(Translator *t)
{
    compiler_enter(t->compiler, t->cursor.at);
    Value value = read_prefixed(t);
    compiler_leave(t->compiler);
    return value;
}

static OperatorUse next_operator(const Translator *t)
{
    const Token *token = t->cursor.at;
    bool closes =
        token_is(token, ">") &&
        (t->cursor.angles == ANGLES_TEMPLATE ||
         (t->cursor.angles == ANGLES_LAUNCH && token_is(token + 1, ">") && token_is(token + 2, ">")));
    return closes ? (OperatorUse){0} : operator_at(token);
}

static Value read_binary(Translator *t, int least_level);

static Value read_logical(Translator *t, OperatorUse use, Value left)
{
    bool is_or = use.which == OPERATOR_OR_ELSE;
    Node *known = truth_of(t, left);
    Fork fork = fork_begin(t, is_or ? node_negate(t->graph, known) : known);
    Node *right = node_of_predicate(t->graph, truth_of(t, read_binary(t, use.level + 1)));
    fork_switch(t, &fork, right);
    return (Value){&type_bool, .node = fork_end(t, &fork, right, node_constant(t->graph, 1, is_or))};
}

static Value read_binary(Translator *t, int least_level)
{
    Value left = read_unary(t);
    for (OperatorUse use; (use = next_operator(t)).level >= least_level && !use.assigns;) {
        t->cursor.at += use.tokens;
        left = load(t, left);
        left = use.which <= OPERATOR_AND_THEN
                   ? read_logical(t, use, left)
                   : apply_operator(t, use.which, left, read_binary(t, use.level + 1));
    }
    return left;
}

// A struct is copied to `result`, which must be made before the arms part.
static Value read_arm(Translator *t, Value (*read)(Translator *t), const Value *result)
{
    Value value = load(t, read(t));
    if (result->type)
        initialise_from(t, *result, value);
    return result->type ? (Value){.type = &type_void} : value;
}

static Value read_choice(Translator *t, Node *condition, Value result)
{
    Token *start = t->cursor.at;
    Savepoint mark = set_mark(t);
    Fork fork = fork_begin(t, condition);
    Value first = read_arm(t, read_expression, &result);
    if (first.type->record) {
        go_back(t, &mark);
        t->cursor.at = start;
        return read_choice(t, condition, new_local(t, start, first.type));
    }
    fork_switch(t, &fork, first.node);
    expect(t, ":");
    Value second = read_arm(t, read_assignment, &result);
    const Type *type =
        type_is_number(first.type) && type_is_number(second.type) && !type_same(first.type, second.type)
            ? type_common(first.type, second.type)
        : second.type->kind == TYPE_POINTER ? second.type
                                            : first.type;
    Node *one = convert(t, first, type).node, *other = convert(t, second, type).node;
    Node *chosen = fork_end(t, &fork, one, other);
    return result.type ? result : (Value){type, .node = chosen};
}

static Value assign(Translator *t, Value place, OperatorUse use)
{
    Value value, result;
    if (at(t, "{") && !use.assigns) {
        value = new_local(t, t->cursor.at, place.type);
        initialise(t, value);
    } else {
        value = read_assignment(t);
    }
    const char *symbol = use.assigns ? compiler_format(t->compiler, "%s=", operator_text(use.which)) : "=";
    if (place.type->record && call_operator(t, symbol, place, &value, &result))
        return result;
    check_writable(t, place);
    value = load(t, value);
    store(t, place, convert(t, use.assigns ? apply_operator(t, use.which, place, value) : value, place.type));
    return place;
}

Value read_assignment(Translator *t)
{
    compiler_enter(t->compiler, t->cursor.at);
    Value value = read_binary(t, 1);
    OperatorUse use = next_operator(t);
    if (accept(t, "?")) {
        value = read_choice(t, truth_of(t, value), (Value){0});
    } else if (use.assigns || at(t, "=")) {
        t->cursor.at += MAX(use.tokens, 1);
        value = assign(t, value, use);
    }
    compiler_leave(t->compiler);
    return value;
}

Value read_expression(Translator *t)
{
    Angles outer = t->cursor.angles;
    t->cursor.angles = ANGLES_NONE;
    Value value = read_assignment(t);
    while (accept(t, ","))
        value = read_assignment(t);
    t->cursor.angles = outer;
    return value;
}

int64_t read_integer_constant(Translator *t)
{
    const Token *start = t->cursor.at;
    Value value = load(t, read_assignment(t));
    if (!type_is_integer(value.type) || !node_is_constant(value.node))
        compiler_fail(t->compiler, start, "this must be a constant integer");
    return value.type->is_signed ? node_as_signed(value.node) : (int64_t)value.node->value;
}
