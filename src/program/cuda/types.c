#include "program/cuda/types.h"

const Type type_void = {TYPE_VOID, "void", .size = 1}, type_bool = {TYPE_BOOL, "bool", .size = 1},
           type_int = {TYPE_INTEGRAL, "int", 4, .is_signed = true},
           type_float = {TYPE_REAL, "float", .size = 4}, type_double = {TYPE_REAL, "double", .size = 8},
           type_auto = {TYPE_OPEN, .name = "auto"}, type_unknown = {TYPE_UNKNOWN, .name = "?"};

const Type *type_integer(uint32_t size, bool is_signed)
{
    static const Type types[][2] = {
        {{TYPE_INTEGRAL, "unsigned char", .size = 1}, {TYPE_INTEGRAL, "char", 1, .is_signed = true}},
        {{TYPE_INTEGRAL, "unsigned short", .size = 2}, {TYPE_INTEGRAL, "short", 2, .is_signed = true}},
        {{TYPE_INTEGRAL, "unsigned int", .size = 4}, {TYPE_INTEGRAL, "int", 4, .is_signed = true}},
        {{TYPE_INTEGRAL, "unsigned long", .size = 8}, {TYPE_INTEGRAL, "long", 8, .is_signed = true}},
    };
    return &types[__builtin_ctz(size)][is_signed];
}

const Type *type_derive(Compiler *compiler, TypeKind kind, const Type *target)
{
    unsigned depth = 0;
    for (const Type *inner = target; inner; inner = inner->target)
        if (++depth > COMPILER_MOST_DEPTH)
            compiler_refuse(compiler, NULL, "a type that is nested deeper than its limit of 160 levels");
    return target->kind == TYPE_REFERENCE && kind == TYPE_REFERENCE
               ? target
               : NEW(compiler, Type, kind, .size = 8, .target = target);
}

const Type *type_qualify(Compiler *compiler, const Type *type, const Type *like)
{
    if (!like->is_const && !like->is_volatile && !like->is_restrict)
        return type;
    Type *copy = NEW(compiler, Type, 0);
    *copy = *type;
    copy->is_const |= like->is_const;
    copy->is_volatile |= like->is_volatile;
    copy->is_restrict |= like->is_restrict;
    if (type->kind == TYPE_ARRAY)
        copy->target = type_qualify(compiler, type->target, like);
    return copy;
}

const Type *type_decay(Compiler *compiler, const Type *type)
{
    if (type->kind == TYPE_ARRAY)
        return type_derive(compiler, TYPE_POINTER, type->target);
    if (!type->is_const && !type->is_volatile)
        return type;
    Type *copy = NEW(compiler, Type, 0);
    *copy = *type;
    copy->is_const = copy->is_volatile = false;
    return copy;
}

bool type_same(const Type *a, const Type *b)
{
    return a->kind == b->kind && a->size == b->size && a->is_signed == b->is_signed &&
           a->length == b->length && a->record == b->record &&
           (!a->target || type_same(a->target, b->target));
}

uint32_t type_size(const Type *type)
{
    return type->kind == TYPE_ARRAY ? type->length * type_size(type->target)
           : type->record           ? type->record->size
                                    : type->size;
}

uint32_t type_alignment(const Type *type)
{
    return type->kind == TYPE_ARRAY ? type_alignment(type->target)
                                    : MAX(type->record ? type->record->alignment : type->size, 1U);
}

const char *type_name(Compiler *compiler, const Type *type)
{
    if (type->kind == TYPE_ARRAY)
        return compiler_format(compiler, "%s[%u]", type_name(compiler, type->target), type->length);
    if (!type->target)
        return type->name;
    return compiler_format(
        compiler, "%s%s%s%c", type_name(compiler, type->target), type->target->is_const ? " const" : "",
        type->target->is_volatile ? " volatile" : "", type->kind == TYPE_POINTER ? '*' : '&');
}

const Type *type_promote(const Type *type)
{
    return type_is_integer(type) && type->size < 4 ? &type_int : type;
}

const Type *type_common(const Type *a, const Type *b)
{
    a = type_promote(a), b = type_promote(b);
    if (a->kind != b->kind)
        return a->kind == TYPE_REAL ? a : b;
    return a->size != b->size ? (a->size > b->size ? a : b) : a->is_signed ? b : a;
}

const Member *type_field(const Type *type, const char *name)
{
    for (size_t i = 0; type->record && i < type->record->fields.count; i++)
        if (type->record->fields.items[i].name == name)
            return &type->record->fields.items[i];
    return NULL;
}

static void add_leaves(Compiler *compiler, const Type *type, uint32_t offset, Leaves *leaves)
{
    compiler_spend(compiler, NULL, 8);
    compiler_enter(compiler, NULL);
    if (type_is_scalar(type))
        LIST_PUSH(compiler, *leaves, (Leaf){type, offset});
    for (uint32_t i = 0; i < type->length; i++)
        add_leaves(compiler, type->target, offset + i * type_size(type->target), leaves);
    const Member *largest = NULL;
    for (size_t i = 0; type->record && i < type->record->fields.count; i++) {
        const Member *field = &type->record->fields.items[i];
        if (!type->record->is_union)
            add_leaves(compiler, field->type, offset + field->offset, leaves);
        else if (!largest || type_size(field->type) > type_size(largest->type))
            largest = field;
    }
    if (largest)
        add_leaves(compiler, largest->type, offset, leaves);
    compiler_leave(compiler);
}

Leaves type_leaves(Compiler *compiler, const Type *type)
{
    Leaves leaves = {0};
    add_leaves(compiler, type, 0, &leaves);
    return leaves;
}
