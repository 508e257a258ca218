// Conversions, and operators on values.
#include "program/cuda/translator.h"

#include <math.h>

Arithmetic arithmetic_of(const Type *type)
{
    return type->kind == TYPE_REAL ? ARITHMETIC_REAL
           : type->is_signed       ? ARITHMETIC_SIGNED
                                   : ARITHMETIC_UNSIGNED;
}

Value integer_value(Translator *t, const Type *type, uint64_t number)
{
    return (Value){type, .node = node_constant(t->graph, type_words(type), number)};
}

Node *truth_of(Translator *t, Value value)
{
    value = value.type->record ? convert(t, value, &type_bool) : load(t, value);
    if (value.type->kind == TYPE_UNKNOWN)
        return unknown_node(t, 0);
    if (!type_is_scalar(value.type))
        compiler_fail(t->compiler, t->cursor.at, "a %s is neither true nor false",
                      type_name(t->compiler, value.type));
    unsigned relation =
        RELATION_LESS | RELATION_GREATER | (value.type->kind == TYPE_REAL ? RELATION_UNORDERED : 0);
    return node_compare(t->graph, arithmetic_of(value.type), relation, value.node,
                        integer_value(t, value.type, 0).node);
}

static const char *sass_type(const Type *type)
{
    static const char *const names[][2] = {{"U32", "U64"}, {"S32", "S64"}, {"F32", "F64"}};
    return names[arithmetic_of(type)][type->size == 8];
}

// As the GPU does it: towards zero, and as near as the type allows.
static uint64_t truncate_real(double real, const Type *type)
{
    double limit = ldexp(1, (type->size == 8 ? 64 : 32) - type->is_signed);
    uint64_t most = UINT64_MAX >> ((type->size == 8 ? 0 : 32) + type->is_signed);
    if (real >= limit || isnan(real))
        return isnan(real) ? 0 : most;
    return real >= 0          ? (uint64_t)real
           : !type->is_signed ? 0
           : real <= -limit   ? ~most
                              : (uint64_t)(int64_t)real;
}

static Node *convert_constant(Graph *graph, const Node *node, const Type *from, const Type *to)
{
    if (from->kind == TYPE_REAL)
        return to->kind == TYPE_REAL
                   ? node_real(graph, type_words(to), node_as_real(node))
                   : node_constant(graph, type_words(to), truncate_real(node_as_real(node), to));
    if (to->size == 4)
        return node_real(graph, 1,
                         (double)(from->is_signed ? (float)node_as_signed(node) : (float)node->value));
    return node_real(graph, 2, from->is_signed ? (double)node_as_signed(node) : (double)node->value);
}

static Node *convert_real(Translator *t, Node *node, const Type *from, const Type *to)
{
    if (node_is_constant(node))
        return convert_constant(t->graph, node, from, to);
    // The ALU takes the commonest one; the others go to the special function unit.
    const char *opcode = from->kind != TYPE_REAL ? (MAX(from->size, to->size) == 4 ? "I2FP" : "I2F")
                         : to->kind == TYPE_REAL ? "F2F"
                                                 : "F2I";
    const char *format = compiler_format(t->compiler, "%s.%s.%s%s %%, %%", opcode, sass_type(to),
                                         sass_type(from), to->kind == TYPE_REAL ? "" : ".TRUNC");
    return node_pure(t->graph, format, type_words(to), node);
}

static Node *convert_scalar(Translator *t, Value value, const Type *to)
{
    const Type *from = value.type;
    Node *node = value.node;
    if (to->kind == TYPE_BOOL)
        return from->kind == TYPE_BOOL ? node : node_of_predicate(t->graph, truth_of(t, value));
    if (from->kind == TYPE_REAL || to->kind == TYPE_REAL) {
        node = type_same(from, to) ? node : convert_real(t, node, from, to);
        if (to->size >= 4)
            return node;
    }
    // A signed counter does not overflow, so unrolled passes share its widened value.
    int64_t term;
    Node *rest = to->size == 8 && from->size == 4 && from->is_signed ? node_split_sum(node, &term) : NULL;
    if (rest && rest->kind == NODE_PHI && rest->most <= INT32_MAX)
        return node_add(t->graph, node_extend(t->graph, ARITHMETIC_SIGNED, rest),
                        node_constant(t->graph, 2, (uint64_t)term));
    if (to->size == 8)
        return from->size == 8 ? node : node_extend(t->graph, arithmetic_of(from), node);
    return node_part(t->graph, arithmetic_of(to), node, 0, to->size);
}

Value convert(Translator *t, Value value, const Type *type)
{
    value = load(t, value);
    if (type->kind == TYPE_VOID)
        return (Value){.type = type};
    if (value.type->kind == TYPE_UNKNOWN && type_is_scalar(type))
        return (Value){type, .node = unknown_node(t, type_words(type))};
    if (type->record && type_same(type, value.type))
        return value;
    if (type->record && (constructors_of(t, type) || value.type->kind == TYPE_UNKNOWN)) {
        Value place = new_local(t, t->cursor.at, type);
        compiler_enter(t->compiler, t->cursor.at);
        initialise_from(t, place, value);
        compiler_leave(t->compiler);
        return place;
    }
    if (!type_is_scalar(type) || !type_is_scalar(value.type) ||
        (type->kind == TYPE_REAL && value.type->kind == TYPE_POINTER) ||
        (type->kind == TYPE_POINTER && value.type->kind == TYPE_REAL))
        compiler_fail(t->compiler, t->cursor.at - 1, "cannot convert %s to %s%s",
                      type_name(t->compiler, value.type), type_name(t->compiler, type),
                      value.type->record ? " (if a conversion operator does, nvcc would take it)" : "");
    return (Value){type_decay(t->compiler, type), .node = convert_scalar(t, value, type)};
}

// A signed index does not overflow, so its constant term can go to the access.
Value offset_pointer(Translator *t, Value pointer, Value index, int sign)
{
    Graph *graph = t->graph;
    int64_t step = sign * (int64_t)type_size(pointer.type->target), term = 0;
    Node *count = index.node;
    if (pointer.node->kind == NODE_POINTER) {
        count = node_add(graph, pointer.node->in[0],
                         node_scale(graph, node_part(graph, ARITHMETIC_UNSIGNED, count, 0, 4), step));
        return (Value){pointer.type,
                       .node = node_pointer(graph, pointer.node->space, pointer.node->object, count)};
    }
    if (count->words == 1) {
        Node *rest = index.type->is_signed ? node_split_sum(count, &term) : count;
        bool is_split = rest && term > -(1 << 24) && term < 1 << 24;
        count = node_add(graph, node_extend(graph, arithmetic_of(index.type), is_split ? rest : count),
                         node_constant(graph, 2, is_split ? (uint64_t)term : 0));
    }
    return (Value){pointer.type, .node = node_add(graph, pointer.node, node_scale(graph, count, step))};
}

static Value divide_integers(Translator *t, Operator which, Value a, Value b)
{
    Graph *graph = t->graph;
    const Type *type = a.type;
    if (node_is_constant(a.node) && node_is_constant(b.node) && b.node->value &&
        !(type->is_signed && node_as_signed(b.node) == -1)) {
        uint64_t quotient = type->is_signed ? (uint64_t)(node_as_signed(a.node) / node_as_signed(b.node))
                                            : a.node->value / b.node->value;
        return integer_value(t, type,
                             which == OPERATOR_DIVIDE ? quotient : a.node->value - quotient * b.node->value);
    }
    if (type->size == 4 && a.node->most <= INT32_MAX && b.node->most <= INT32_MAX)
        a.type = b.type = type_integer(4, false);
    uint64_t divisor = node_is_constant(b.node) ? b.node->value : 0;
    if (a.type->is_signed || !divisor || divisor & (divisor - 1))
        return (Value){type, .node = call_library(t, which == OPERATOR_DIVIDE ? "__quotient" : "__remainder",
                                                  (Values){(Value[]){a, b}, 2, 2})
                                         .node};
    return (Value){type,
                   .node = which == OPERATOR_DIVIDE
                               ? node_binary(graph, NODE_RIGHT, ARITHMETIC_UNSIGNED, a.node,
                                             node_constant(graph, 1, (uint64_t)__builtin_ctzll(divisor)))
                               : node_binary(graph, NODE_AND, ARITHMETIC_UNSIGNED, a.node,
                                             integer_value(t, type, divisor - 1).node)};
}

static Value divide_reals(Translator *t, Value a, Value b)
{
    int exponent;
    double divisor = node_is_constant(b.node) ? node_as_real(b.node) : (double)NAN;
    if (node_is_constant(a.node) && node_is_constant(b.node))
        return (Value){a.type, .node = node_real(t->graph, a.node->words, node_as_real(a.node) / divisor)};
    if (fabs(frexp(divisor, &exponent)) == 0.5 && exponent > -120 && exponent < 120)
        return (Value){a.type, .node = node_binary(t->graph, NODE_MULTIPLY, ARITHMETIC_REAL, a.node,
                                                   node_real(t->graph, a.node->words, 1 / divisor))};
    return call_library(t, "__quotient", (Values){(Value[]){a, b}, 2, 2});
}

static Value compare(Translator *t, Operator which, Value a, Value b)
{
    static const unsigned relations[OPERATOR_COUNT] = {[OPERATOR_EQUAL] = RELATION_EQUAL,
                                                       [OPERATOR_UNEQUAL] = RELATION_LESS | RELATION_GREATER,
                                                       [OPERATOR_LESS] = RELATION_LESS,
                                                       [OPERATOR_GREATER] = RELATION_GREATER,
                                                       [OPERATOR_AT_MOST] = RELATION_LESS | RELATION_EQUAL,
                                                       [OPERATOR_AT_LEAST] =
                                                           RELATION_GREATER | RELATION_EQUAL};
    unsigned relation =
        relations[which] | (which == OPERATOR_UNEQUAL && a.type->kind == TYPE_REAL ? RELATION_UNORDERED : 0);
    return (Value){&type_bool,
                   .node = node_of_predicate(
                       t->graph, node_compare(t->graph, arithmetic_of(a.type), relation, a.node, b.node))};
}

static bool apply_to_pointers(Translator *t, Operator which, Value a, Value b, Value *result)
{
    const Type *difference = type_integer(8, true);
    bool is_first = a.type->kind == TYPE_POINTER, are_both = a.type->kind == b.type->kind;
    if (which >= OPERATOR_EQUAL && which <= OPERATOR_AT_LEAST) {
        *result = compare(t, which, convert(t, a, is_first ? a.type : b.type),
                          convert(t, b, is_first ? a.type : b.type));
    } else if (type_is_integer(is_first ? b.type : a.type) &&
               (which == OPERATOR_PLUS || (which == OPERATOR_MINUS && is_first))) {
        *result = offset_pointer(t, is_first ? a : b, is_first ? b : a, which == OPERATOR_PLUS ? 1 : -1);
    } else if (are_both && which == OPERATOR_MINUS) {
        bool in_one =
            a.node->kind == NODE_POINTER && b.node->kind == NODE_POINTER && a.node->object == b.node->object;
        Node *bytes = node_add(t->graph, in_one ? a.node->in[0] : a.node,
                               node_scale(t->graph, in_one ? b.node->in[0] : b.node, -1));
        Value distance = {difference,
                          .node = in_one ? node_extend(t->graph, ARITHMETIC_SIGNED, bytes) : bytes};
        *result = divide_integers(t, OPERATOR_DIVIDE, distance,
                                  integer_value(t, difference, type_size(a.type->target)));
    } else {
        return false;
    }
    return true;
}

static bool apply_to_numbers(Translator *t, Operator which, Value a, Value b, Value *result)
{
    static const NodeKind kinds[OPERATOR_COUNT] = {
        [OPERATOR_OR] = NODE_OR,     [OPERATOR_XOR] = NODE_XOR,       [OPERATOR_AND] = NODE_AND,
        [OPERATOR_LEFT] = NODE_LEFT, [OPERATOR_RIGHT] = NODE_RIGHT,   [OPERATOR_PLUS] = NODE_ADD,
        [OPERATOR_MINUS] = NODE_ADD, [OPERATOR_TIMES] = NODE_MULTIPLY};
    bool is_shift = which == OPERATOR_LEFT || which == OPERATOR_RIGHT;
    const Type *common = type_common(a.type, b.type), *type = is_shift ? type_promote(a.type) : common;
    if (common->kind == TYPE_REAL && (is_shift || which <= OPERATOR_AND || which == OPERATOR_REMAINDER))
        return false;
    a = convert(t, a, type);
    b = convert(t, b, is_shift ? &type_int : type);
    if (which == OPERATOR_MINUS)
        b.node = type->kind == TYPE_REAL ? node_negate(t->graph, b.node) : node_scale(t->graph, b.node, -1);
    if (kinds[which])
        *result =
            (Value){type, .node = node_binary(t->graph, kinds[which], arithmetic_of(type), a.node, b.node)};
    else
        *result = which < OPERATOR_DIVIDE   ? compare(t, which, a, b)
                  : type->kind == TYPE_REAL ? divide_reals(t, a, b)
                                            : divide_integers(t, which, a, b);
    return true;
}

Value apply_operator(Translator *t, Operator which, Value a, Value b)
{
    Value result;
    if (call_operator(t, operator_text(which), a, &b, &result))
        return result;
    a = load(t, a), b = load(t, b);
    bool are_numbers = type_is_number(a.type) && type_is_number(b.type);
    if (!type_is_scalar(a.type) || !type_is_scalar(b.type) ||
        !(are_numbers ? apply_to_numbers : apply_to_pointers)(t, which, a, b, &result))
        compiler_fail(t->compiler, t->cursor.at - 1, "'%s' does not take %s and %s", operator_text(which),
                      type_name(t->compiler, a.type), type_name(t->compiler, b.type));
    return result;
}
