// Reading and writing places. A local variable stays in cells as long as every access names one of its
// scalars outright. Any other access goes to local memory, and kernel.c then starts again with all of the
// variable there.
#include "program/cuda/translator.h"

enum { MOST_CELLS = 1024 };

Value place_of_object(Translator *t, Object *object, const Type *type)
{
    return (Value){type, node_pointer(t->graph, object->space, object, node_constant(t->graph, 1, 0)), true,
                   object->alignment};
}

Value new_local(Translator *t, Token *name, const Type *type)
{
    Object *object = NEW(t->compiler, Object, name, SPACE_LOCAL, type_size(type), type_alignment(type),
                         .first_cell = (uint32_t)t->cells.count, .cell_bytes = 8);
    Leaves leaves =
        name->in_memory || object->size > MOST_CELLS * 4 ? (Leaves){0} : type_leaves(t->compiler, type);
    for (size_t i = 0; i < leaves.count; i++)
        object->cell_bytes = MIN(object->cell_bytes, leaves.items[i].type->size);
    uint32_t count = leaves.count ? (object->size + object->cell_bytes - 1) / object->cell_bytes : 0;
    object->leaves = count ? compiler_allocate(t->compiler, count, 1) : NULL;
    for (size_t i = 0; count && i < leaves.count; i++)
        object->leaves[leaves.items[i].offset / object->cell_bytes] = (uint8_t)leaves.items[i].type->size;
    t->owners.count = t->cells.count;
    for (uint32_t i = 0; i < count; i++) {
        LIST_PUSH(t->compiler, t->cells, NULL);
        LIST_PUSH(t->compiler, t->owners, object);
    }
    return place_of_object(t, object, type);
}

Value place_within(Translator *t, Value place, const Type *type, uint32_t offset)
{
    uint32_t known = MAX(place.alignment, type_alignment(place.type)) | offset;
    return (Value){type_qualify(t->compiler, type, place.type),
                   node_add(t->graph, place.node, node_constant(t->graph, 2, offset)), true, known & -known};
}

static Object *object_at(const Node *address, uint32_t size, uint32_t *offset)
{
    Object *object =
        address->kind == NODE_POINTER && node_is_constant(address->in[0]) ? address->object : NULL;
    *offset = object ? (uint32_t)address->in[0]->value : 0;
    return object && (uint64_t)*offset + size <= object->size ? object : NULL;
}

static Node **cell_at(Translator *t, const Node *address, uint32_t size)
{
    uint32_t offset;
    const Object *object = object_at(address, size, &offset);
    if (!object || !object->leaves || offset % object->cell_bytes ||
        object->leaves[offset / object->cell_bytes] != size)
        return NULL;
    size_t index = object->first_cell + offset / object->cell_bytes;
    return index < t->cells.count && t->owners.items[index] == object ? &t->cells.items[index] : NULL;
}

Node *unknown_node(Translator *t, unsigned words)
{
    return node_make(t->graph, &(Node){NODE_UNKNOWN, .words = (uint8_t)words});
}

void forget_variable(Translator *t, const Node *address)
{
    const Object *object = address->kind == NODE_POINTER ? address->object : NULL;
    for (size_t i = 0; object && i < t->cells.count; i++)
        if (t->owners.items[i] == object)
            t->cells.items[i] = unknown_node(t, object->leaves[i - object->first_cell] == 8 ? 2 : 1);
}

static Node access_of(Translator *t, NodeKind kind, Value place, Node **inputs)
{
    const Type *type = place.type;
    Node access = {kind,
                   type->is_signed && type->size < 4 ? ARITHMETIC_SIGNED : ARITHMETIC_UNSIGNED,
                   (uint8_t)type_words(type),
                   (uint8_t)type->size,
                   .in = inputs,
                   .count = kind == NODE_STORE ? 2 : 1,
                   .is_volatile = type->is_volatile,
                   .alignment = MAX(place.alignment, type->size)};
    access_aim(t->graph, &access, place.node);
    access.is_per_lane = access.space == SPACE_LOCAL;
    return access;
}

static Node *load_scalar(Translator *t, Value place)
{
    const Type *type = place.type;
    Node *inputs[1], **cell = cell_at(t, place.node, type->size), *node = cell ? *cell : NULL;
    uint32_t offset;
    const Object *object = object_at(place.node, type->size, &offset);
    if (!node && object && object->is_read_only) {
        uint64_t bytes = 0;
        memcpy(&bytes, object->data + offset, type->size);
        node = node_constant(t->graph, type_words(type), bytes);
    }
    if (!node && (t->is_host || !t->graph->block))
        return unknown_node(t, type_words(type));
    if (node || cell)
        return !node            ? node_constant(t->graph, type_words(type), 0)
               : type->size < 4 ? node_part(t->graph, arithmetic_of(type), node, 0, type->size)
                                : node;
    Node access = access_of(t, NODE_LOAD, place, inputs);
    node = load_known_value(t->graph, &access);
    return node ? node : node_append(t->graph, &access);
}

Value load(Translator *t, Value value)
{
    if (!value.is_place || value.type->kind == TYPE_STRUCT)
        return value;
    if (value.type->kind != TYPE_ARRAY && !type_is_scalar(value.type))
        compiler_fail(t->compiler, t->cursor.at, "a %s has no value", type_name(t->compiler, value.type));
    return (Value){type_decay(t->compiler, value.type),
                   .node = value.type->kind == TYPE_ARRAY ? value.node : load_scalar(t, value)};
}

static void store_scalar(Translator *t, Value place, Node *node)
{
    uint32_t offset;
    Node **cell = cell_at(t, place.node, place.type->size), *inputs[] = {NULL, node};
    const Object *object = object_at(place.node, place.type->size, &offset);
    if (object && object == t->defining && object->data) {
        if (!node_is_constant(node))
            compiler_refuse(t->compiler, object->name,
                            "initial data that it cannot work out as plain numbers");
        memcpy(object->data + offset, &node->value, place.type->size);
    } else if (cell) {
        *cell = t->graph->block ? node : *cell;
    } else if (t->is_host) {
        forget_variable(t, place.node);
    } else if (place.node->kind == NODE_POINTER && place.node->space == SPACE_CONSTANT) {
        compiler_fail(t->compiler, t->cursor.at, "a kernel cannot write to constant memory");
    } else {
        Node access = access_of(t, NODE_STORE, place, inputs);
        node_append(t->graph, &access);
    }
}

void store(Translator *t, Value place, Value value)
{
    if (type_is_scalar(place.type)) {
        store_scalar(t, place, value.node);
        return;
    }
    Leaves leaves = type_leaves(t->compiler, place.type);
    Node **nodes = compiler_allocate(t->compiler, leaves.count, sizeof *nodes);
    for (size_t i = 0; i < leaves.count; i++)
        nodes[i] = load_scalar(t, place_within(t, value, leaves.items[i].type, leaves.items[i].offset));
    for (size_t i = 0; i < leaves.count; i++)
        store_scalar(t, place_within(t, place, leaves.items[i].type, leaves.items[i].offset), nodes[i]);
}
