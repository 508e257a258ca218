// Where variables lie.
#include "program/cuda/machine.h"
#include "program/sass/resources.h"

#include <stdlib.h>

enum {
    MOST_STATIC_SHARED = 48 << 10,
    MOST_CONSTANT = 64 << 10,
    MOST_LOCAL = 512 << 10
}; // the CUDA C++ Programming Guide

// Dynamic shared memory follows the static.
static int by_declaration(const void *one, const void *other)
{
    const Object *a = *(Object *const *)one, *b = *(Object *const *)other;
    return a->is_dynamic != b->is_dynamic ? a->is_dynamic - b->is_dynamic
           : a->name != b->name           ? (a->name > b->name) - (a->name < b->name)
                                          : (a->address > b->address) - (a->address < b->address);
}

static void give_address(MachineCode *machine, Object *object)
{
    static const uint32_t limits[SPACE_COUNT] = {[SPACE_GLOBAL] = MOST_CONSTANT,
                                                 [SPACE_SHARED] = MOST_STATIC_SHARED,
                                                 [SPACE_CONSTANT] = MOST_CONSTANT,
                                                 [SPACE_LOCAL] = MOST_LOCAL};
    static const char *const names[SPACE_COUNT] = {[SPACE_GLOBAL] = "constant",
                                                   [SPACE_SHARED] = "static shared",
                                                   [SPACE_CONSTANT] = "constant",
                                                   [SPACE_LOCAL] = "local"};
    uint32_t *used = &machine->space_bytes[object->space];
    bool is_global = object->space == SPACE_GLOBAL;
    uint32_t alignment = is_global ? 8
                         : object->is_dynamic || (object->space == SPACE_LOCAL && object->size >= 16)
                             ? MAX(object->alignment, 16U)
                             : object->alignment;
    object->address = (*used + alignment - 1) / alignment * alignment;
    *used = object->address + (is_global ? 8 : object->is_dynamic ? 0 : object->size);
    if (*used > limits[object->space])
        compiler_fail(machine->compiler, object->name,
                      "with this, the kernel has %u bytes of %s memory, and the limit is %u", *used,
                      names[object->space], limits[object->space]);
    object->address += object->space == SPACE_SHARED ? resources_reserved_shared(machine->architecture) : 0;
}

void lay_out_objects(MachineCode *machine)
{
    Nodes needed = graph_needed(machine->graph, graph_roots(machine->graph, 0, false), 0);
    bool escapes = false;
    for (size_t i = 0; i < needed.count; i++) {
        const Node *node = needed.items[i];
        if (node->kind == NODE_POINTER && node->space == SPACE_CONSTANT)
            compiler_refuse(machine->compiler, node->origin.token,
                            "a pointer that may lead to constant memory or elsewhere");
        escapes |= node->kind == NODE_POINTER && node->space != SPACE_GLOBAL &&
                   !(node->object && token_is(node->object->name, "("));
        if (node->object && !node->object->is_placed) {
            node->object->is_placed = true;
            node->object->address = (uint32_t)machine->objects.count;
            LIST_PUSH(machine->compiler, machine->objects, node->object);
        }
    }
    if (machine->objects.count)
        qsort(machine->objects.items, machine->objects.count, sizeof(Object *), by_declaration);
    for (size_t i = 0; i < machine->objects.count; i++)
        give_address(machine, machine->objects.items[i]);
    // Unless the kernel makes a generic pointer to another space, all of them lead to global memory.
    Nodes accesses = graph_roots(machine->graph, 0, true);
    for (size_t i = 0; !escapes && i < accesses.count; i++)
        if (accesses.items[i] && accesses.items[i]->space == SPACE_GENERIC)
            accesses.items[i]->space = SPACE_GLOBAL;
}
