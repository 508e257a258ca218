// A kernel as a whole: its parameters, and which variables need memory.
#include "program/cuda/translator.h"

enum { MOST_PARAMETER_BYTES = 32764 }; // the CUDA C++ Programming Guide

void start_afresh(Translator *t)
{
    t->graph->blocks.count = t->cells.count = t->jumps.count = 0;
    t->cursor.loops = 0;
    t->defining = NULL;
    graph_forget(t->graph, 0);
    start_block(t);
}

static Node *parameter_node(Translator *t, const Type *type, uint32_t offset)
{
    Node *word = node_make(
        t->graph, &(Node){NODE_BANK, .words = (uint8_t)type_words(type), .value = offset / 4 * 4,
                          .is_pointer = type->kind == TYPE_POINTER, .is_restrict = type->is_restrict});
    return type->size < 4 ? node_part(t->graph, arithmetic_of(type), word, offset % 4, type->size) : word;
}

static void take_parameters(Translator *t, const Instance *instance, KernelFacts *facts)
{
    uint32_t offset = 0;
    for (size_t i = 0; i < instance->parameters.count; i++) {
        const FormalParameter *formal = &instance->parameters.items[i];
        const Type *type = formal->type;
        offset = (offset + type_alignment(type) - 1) / type_alignment(type) * type_alignment(type);
        if ((!type_is_scalar(type) && !type->record) || offset + type_size(type) > MOST_PARAMETER_BYTES)
            compiler_fail(t->compiler, instance->function->name,
                          "a kernel takes values and pointers, of at most %d bytes in all",
                          MOST_PARAMETER_BYTES);
        LIST_PUSH(t->compiler, facts->parameters, (Parameter){offset, type_size(type)});
        Value place = new_local(t, formal->name ? formal->name : instance->function->parameters, type);
        Leaves leaves = type_leaves(t->compiler, type);
        for (const Leaf *leaf = leaves.items; leaf && leaf < leaves.items + leaves.count; leaf++)
            store(t, place_within(t, place, leaf->type, leaf->offset),
                  (Value){leaf->type, .node = parameter_node(t, leaf->type, offset + leaf->offset)});
        if (formal->name)
            scope_add(t, t->cursor.scope, formal->name->text, SYMBOL_VALUE)->value = place;
        offset += type_size(type);
    }
}

static KernelFacts read_kernel(Translator *t, const Instance *instance)
{
    const Function *function = instance->function;
    start_afresh(t);
    t->cursor = (ReadingPlace){
        function->start, scope_new(t, instance->scope),
        NEW(t->compiler, CallFrame, function, instance->arguments, .result_type = &type_void), .loops = 0};
    Specifiers specifiers = read_specifiers(t);
    if (t->cursor.at != function->name && !token_is(function->name - 1, "::"))
        fail_expected(t, "the kernel's name");
    KernelFacts facts = {.most_threads = specifiers.most_threads, .least_blocks = specifiers.least_blocks};
    take_parameters(t, instance, &facts);
    t->cursor.at = function->body;
    expect(t, "{");
    read_statements(t);
    expect(t, "}");
    if (t->graph->block)
        t->graph->block->origin = t->graph->origin;
    return facts;
}

// True if the code uses the memory of a variable that it also keeps in cells.
static bool move_to_memory(Translator *t)
{
    Nodes needed = graph_needed(t->graph, graph_roots(t->graph, 0, false), 0);
    bool moves = false;
    for (size_t i = 0; i < needed.count; i++) {
        const Object *object = needed.items[i]->object;
        if (object && object->leaves)
            moves = object->name->in_memory = true;
    }
    return moves;
}

KernelFacts translate_kernel(Translator *t, const Instance *instance)
{
    KernelFacts facts;
    do
        facts = read_kernel(t, instance);
    while (move_to_memory(t));
    return facts;
}
