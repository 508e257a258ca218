// C's types.
#pragma once

#include "program/cuda/compiler.h"

typedef enum {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INTEGRAL,
    TYPE_REAL,
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_OPEN,    // `auto`, or a template's parameter that has yet to be deduced
    TYPE_UNKNOWN, // of host code that was passed over
} TypeKind;

typedef struct Type Type;
typedef struct NameScope NameScope;
typedef struct Symbol Symbol;
typedef struct Node Node;

// Of a template: a type, or with `constant` a value of that type.
typedef struct {
    const Type *type;
    Node *constant;
} TemplateArgument;
typedef LIST(TemplateArgument) TemplateArguments;

typedef struct {
    const char *name;
    const Type *type;
    uint32_t offset;
    Token *initialiser; // its `=` or `{`, or NULL
} Member;

typedef struct {
    LIST(Member) fields;
    uint32_t size, alignment;
    bool is_union, is_complete;
    NameScope *members;
    const Symbol *pattern; // the template that it is an instance of
    TemplateArguments arguments;
} Record;

struct Type {
    TypeKind kind;
    const char *name;
    uint32_t size; // of a scalar
    bool is_signed, is_const, is_volatile, is_restrict;
    const Type *target;      // of a pointer, reference or array
    uint32_t length;         // of an array; 0 if not given
    const Type *open_length; // the template's parameter that stands for it
    Record *record;
    Symbol *parameter; // of a TYPE_OPEN that is not `auto`
};

enum { TYPE_MOST_BYTES = 1 << 30 };

extern const Type type_void, type_bool, type_int, type_float, type_double, type_auto, type_unknown;

const Type *type_integer(uint32_t size, bool is_signed);
const Type *type_derive(Compiler *compiler, TypeKind kind, const Type *target);
// Adds the qualifiers of `like`.
const Type *type_qualify(Compiler *compiler, const Type *type, const Type *like);
// What a value of the type is once it is read: without qualifiers, and an array as a pointer.
const Type *type_decay(Compiler *compiler, const Type *type);
// Apart from their own qualifiers.
bool type_same(const Type *a, const Type *b);
uint32_t type_size(const Type *type);
uint32_t type_alignment(const Type *type);
// As a demangler spells it.
const char *type_name(Compiler *compiler, const Type *type);
const Type *type_promote(const Type *type);
// By the usual arithmetic conversions.
const Type *type_common(const Type *a, const Type *b);
const Member *type_field(const Type *type, const char *name);

typedef struct {
    const Type *type;
    uint32_t offset;
} Leaf;
typedef LIST(Leaf) Leaves;

// The scalars in it, in order. A union counts as its largest member.
Leaves type_leaves(Compiler *compiler, const Type *type);

static inline bool type_is_integer(const Type *type)
{
    return type->kind == TYPE_BOOL || type->kind == TYPE_INTEGRAL;
}

static inline bool type_is_number(const Type *type)
{
    return type_is_integer(type) || type->kind == TYPE_REAL;
}

static inline bool type_is_scalar(const Type *type)
{
    return type_is_number(type) || type->kind == TYPE_POINTER;
}

static inline unsigned type_words(const Type *type)
{
    return type->size == 8 ? 2 : 1;
}
