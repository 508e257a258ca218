// The few functions that library/ cannot write in C.
#include "program/cuda/lexer.h"
#include "program/cuda/translator.h"

#include <math.h>

typedef struct {
    const Type *type; // in angle brackets
    const char *text; // a first argument that is a string
    Values arguments;
} IntrinsicCall;

typedef Value Intrinsic(Translator *t, const IntrinsicCall *use);

static Node *argument(const IntrinsicCall *use, size_t index)
{
    return use->arguments.items[index].node;
}

// A bool stands for a predicate.
static Value make_instruction(Translator *t, const IntrinsicCall *use, Node model)
{
    Node *inputs[4];
    model.format = use->text;
    model.has_result = use->type->kind != TYPE_VOID;
    model.words = (uint8_t)type_words(use->type);
    model.in = inputs;
    for (; model.count < MIN(use->arguments.count, COUNT_OF(inputs)); model.count++) {
        Value value = use->arguments.items[model.count];
        inputs[model.count] = value.type->kind == TYPE_BOOL ? truth_of(t, value) : value.node;
    }
    model.arithmetic = use->arguments.count && use->arguments.items[0].type->kind == TYPE_REAL
                           ? ARITHMETIC_REAL
                           : ARITHMETIC_UNSIGNED;
    model.gives_predicate = use->type->kind == TYPE_BOOL;
    model.is_per_lane = strstr(use->text, "SR_TID") || strstr(use->text, "SR_LANE") ||
                        strstr(use->text, "SHFL") || strstr(use->text, "MATCH");
    model.most = strstr(use->text, "SR_TID") ? 1023 : strstr(use->text, "SR_CTAID") ? INT32_MAX : 0;
    if (node_is_pinned(&model))
        return (Value){use->type, .node = node_append(t->graph, &model)};
    model.words = model.gives_predicate ? 0 : model.words;
    Node *node = node_make(t->graph, &model);
    return (Value){use->type, .node = model.gives_predicate ? node_of_predicate(t->graph, node) : node};
}

static Value pure_instruction(Translator *t, const IntrinsicCall *use)
{
    return make_instruction(t, use, (Node){.kind = NODE_PURE});
}

static Value lane_instruction(Translator *t, const IntrinsicCall *use)
{
    return make_instruction(t, use, (Node){NODE_EFFECT, .needs_branch = true});
}

static Value ordered_instruction(Translator *t, const IntrinsicCall *use)
{
    return make_instruction(t, use, (Node){NODE_EFFECT, .needs_branch = true, .is_volatile = true});
}

static Value atomic(Translator *t, const IntrinsicCall *use)
{
    Node *inputs[] = {NULL, argument(use, 1), use->arguments.count > 2 ? argument(use, 2) : NULL};
    Node access = {NODE_ATOMIC,
                   arithmetic_of(use->type),
                   (uint8_t)type_words(use->type),
                   (uint8_t)use->type->size,
                   .format = use->text,
                   .in = inputs,
                   .count = (uint32_t)use->arguments.count,
                   .is_per_lane = true,
                   .is_volatile = true,
                   .has_result = true};
    access_aim(t->graph, &access, argument(use, 0));
    return (Value){use->type, .node = node_append(t->graph, &access)};
}

static Value reinterpret(Translator *t, const IntrinsicCall *use)
{
    return (Value){use->type, .node = use->arguments.count == 2
                                          ? node_pair(t->graph, argument(use, 0), argument(use, 1))
                                          : argument(use, 0)};
}

static Value high_word(Translator *t, const IntrinsicCall *use)
{
    return (Value){use->type, .node = node_part(t->graph, ARITHMETIC_UNSIGNED, argument(use, 0), 4, 4)};
}

static Value shared_address(Translator *t, const IntrinsicCall *use)
{
    return (Value){use->type, .node = node_address_in_space(t->graph, argument(use, 0))};
}

static Value extreme(Translator *t, const IntrinsicCall *use)
{
    return (Value){use->type,
                   .node = node_binary(t->graph, use->text[1] == 'i' ? NODE_MINIMUM : NODE_MAXIMUM,
                                       arithmetic_of(use->type), argument(use, 0), argument(use, 1))};
}

static Value absolute(Translator *t, const IntrinsicCall *use)
{
    return (Value){use->type, .node = node_absolute(t->graph, argument(use, 0))};
}

// What the compiler knows of a value.
static Value is(Translator *t, const IntrinsicCall *use)
{
    const Node *node = argument(use, 0);
    bool holds = *use->text == 'c'   ? node_is_constant(node)
                 : *use->text == 'u' ? !node->varies
                 : *use->text == 'n' ? node->most <= INT32_MAX
                                     : node->kind == NODE_POINTER && node->space == SPACE_SHARED;
    return integer_value(t, &type_bool, holds);
}

// The launch's shape lies at a place that depends on the GPU; selection.c adds that.
static Value shape(Translator *t, const IntrinsicCall *use)
{
    uint64_t axis = argument(use, 0)->value;
    return (Value){use->type,
                   .node = node_make(t->graph, &(Node){NODE_BANK, .words = 1, .size = 4, .value = 4 * axis,
                                                       .format = use->text,
                                                       .most = *use->text == 'b' ? 1024 : INT32_MAX})};
}

// The arguments go to local memory, as nvcc puts them.
static Value read_printf(Translator *t)
{
    Token *open = t->cursor.at;
    Values arguments = read_arguments(t);
    if (t->is_host || arguments.count == 0)
        return integer_value(t, &type_int, 0);
    open->in_memory = true;
    Value list = new_local(
        t, open,
        NEW(t->compiler, Type, TYPE_ARRAY, .target = &type_double, .length = (uint32_t)arguments.count));
    for (uint32_t i = 1, offset = 0; i < arguments.count; i++) {
        Value value = load(t, arguments.items[i]);
        if (!type_is_scalar(value.type))
            compiler_fail(t->compiler, open, "printf takes numbers and pointers");
        value = convert(t, value, value.type->kind == TYPE_REAL ? &type_double : type_promote(value.type));
        offset = (offset + value.type->size - 1) / value.type->size * value.type->size;
        store(t, place_within(t, list, value.type, offset), value);
        offset += value.type->size;
    }
    Node *inputs[] = {convert(t, arguments.items[0], type_derive(t->compiler, TYPE_POINTER, &type_void)).node,
                      list.node};
    node_append(t->graph,
                &(Node){NODE_EFFECT, .in = inputs, .count = 2, .is_volatile = true, .needs_branch = true});
    return integer_value(t, &type_int, arguments.count - 1);
}

bool read_intrinsic(Translator *t, Value *result)
{
    static const struct {
        const char *name;
        Intrinsic *make;
    } intrinsics[] = {{"__pure", pure_instruction},
                      {"__lanes", lane_instruction},
                      {"__ordered", ordered_instruction},
                      {"__atomic", atomic},
                      {"__bits", reinterpret},
                      {"__high", high_word},
                      {"__shared_address", shared_address},
                      {"__extreme", extreme},
                      {"__absolute", absolute},
                      {"__is", is},
                      {"__shape", shape}};
    if (at(t, "printf") && token_is(t->cursor.at + 1, "(")) {
        advance(t);
        *result = read_printf(t);
        return true;
    }
    size_t index = t->cursor.at->in_library && t->cursor.at->text[1] == '_' ? 0 : COUNT_OF(intrinsics);
    while (index < COUNT_OF(intrinsics) && !at(t, intrinsics[index].name))
        index++;
    if (index == COUNT_OF(intrinsics))
        return false;
    advance(t);
    IntrinsicCall use = {.type = at(t, "<")
                                     ? type_decay(t->compiler, read_template_arguments(t).items[0].type)
                                 : intrinsics[index].make == is ? &type_bool
                                                                : &type_void};
    use.arguments = read_arguments(t);
    const Node *first = argument(&use, 0);
    if (use.arguments.items[0].type->kind == TYPE_ARRAY) {
        use.text = compiler_format(t->compiler, "%s", (const char *)first->object->data);
        use.arguments.items++, use.arguments.count--;
    }
    for (size_t i = 0; i < use.arguments.count; i++)
        use.arguments.items[i] = load(t, use.arguments.items[i]);
    if (!t->graph->block)
        *result = integer_value(t, use.type, 0);
    else
        *result = intrinsics[index].make(t, &use);
    return true;
}

bool fold_library_call(Translator *t, const Instance *instance, const Values *arguments, const Type *type,
                       Value *result)
{
    static const struct {
        const char *names;
        double (*function)(double);
    } functions[] = {{" ceil ceilf ", ceil}, {" floor floorf ", floor}, {" round roundf ", round},
                     {" sqrt sqrtf ", sqrt}, {" exp expf ", exp},       {" log logf ", log},
                     {" log2 log2f ", log2}, {" sin sinf ", sin},       {" cos cosf ", cos},
                     {" atan atanf ", atan}, {" acos acosf ", acos},    {" pow powf ", NULL}};
    const Token *name = instance->function->name;
    size_t index = name->in_library && type->kind == TYPE_REAL ? 0 : COUNT_OF(functions);
    while (index < COUNT_OF(functions) && !token_is_among(name, functions[index].names))
        index++;
    double values[2] = {0};
    for (size_t i = 0; index < COUNT_OF(functions) && i < MIN(arguments->count, COUNT_OF(values)); i++) {
        Value own = scope_find_own(t, t->cursor.scope, instance->parameters.items[i].name->text)->value;
        const Node *node = convert(t, own, type).node;
        if (!node_is_constant(node))
            return false;
        values[i] = node_as_real(node);
    }
    if (index < COUNT_OF(functions))
        result->node = node_real(t->graph, type_words(type),
                                 functions[index].function ? functions[index].function(values[0])
                                                           : pow(values[0], values[1]));
    return index < COUNT_OF(functions);
}
