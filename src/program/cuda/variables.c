// Declarations of variables.
#include "program/cuda/translator.h"

enum { MOST_INITIALISED_BYTES = 1 << 20 };

static void name_value(Translator *t, const Token *name, Value value)
{
    if (name)
        scope_add(t, t->cursor.scope, name->text, SYMBOL_VALUE)->value = value;
}

void bind_variable(Translator *t, Token *name, const Type *type, Value value)
{
    bool is_reference = type->kind == TYPE_REFERENCE;
    type = is_reference ? type->target : type;
    if (is_reference && value.is_place && type_same(type, value.type)) {
        value.type = type;
        name_value(t, name, value);
        return;
    }
    Value place = new_local(t, name ? name : t->cursor.at, type);
    initialise_from(t, place, value);
    name_value(t, name, place);
}

// All calls of a function share its static variables.
static Object *find_static(Translator *t, const Token *name)
{
    for (size_t i = 0; t->cursor.frame && i < t->statics.count; i++)
        if (t->statics.items[i].name == name && t->statics.items[i].instance == t->cursor.frame->instance)
            return t->statics.items[i].object;
    return NULL;
}

// Whether host code might change a variable of the file's.
static bool is_written_later(const Token *name)
{
    for (const Token *token = name + 1; token->kind != TOKEN_END; token++) {
        if (token->text != name->text)
            continue;
        OperatorUse next = operator_at(token + 1);
        if (next.assigns || token_is_among(token + 1, " = ++ -- [ ") ||
            token_is_among(token - 1, " & ++ -- ") || operator_at(token - 2).tokens == 2 ||
            (token_is(token + 1, ".") && token_is(token + 3, "=")))
            return true;
    }
    return false;
}

static void declare_static(Translator *t, Token *name, const Type *type, const Specifiers *specifiers)
{
    bool has_value = token_is_among(t->cursor.at, " = { ( "), is_fixed = type->is_const && has_value;
    Space space = specifiers->space              ? specifiers->space
                  : t->cursor.frame && !is_fixed ? SPACE_GLOBAL
                                                 : SPACE_CONSTANT;
    if (!specifiers->space && !t->cursor.frame && !is_fixed &&
        !(is_fixed = has_value && !is_written_later(name)))
        compiler_fail(t->compiler, name, "'%s' is a variable of the host's, which a kernel cannot use",
                      name->text);
    if (has_value && (space == SPACE_SHARED || type_size(type) > MOST_INITIALISED_BYTES))
        compiler_fail(t->compiler, name,
                      space == SPACE_SHARED ? "a __shared__ variable takes no initialiser"
                                            : "the limit for initialised data is 1 MiB");
    Object *object = find_static(t, name);
    if (!object) {
        object = NEW(t->compiler, Object, name, space, type_size(type),
                     MAX(specifiers->alignment, type_alignment(type)),
                     has_value ? compiler_allocate(t->compiler, type_size(type) + 8, 1) : NULL, is_fixed,
                     .is_dynamic = specifiers->is_extern && space == SPACE_SHARED);
        if (t->cursor.frame)
            LIST_PUSH(t->compiler, t->statics, (StaticVariable){name, t->cursor.frame->instance, object});
    }
    Value place = place_of_object(t, object, type);
    Object *outer = t->defining;
    t->defining = object;
    if (has_value)
        initialise(t, place);
    t->defining = outer;
    name_value(t, name, place);
}

// `auto x = ...` and `float a[] = {...}` take their type from what follows.
static const Type *completed_type(Translator *t, const Type *type)
{
    Token *start = t->cursor.at;
    const Type *innermost = type;
    while (innermost->target)
        innermost = innermost->target;
    if (innermost->kind == TYPE_OPEN && token_is_among(advance(t), " = ( { ")) {
        type = type_fill_auto(t, type, type_of_expression(t, read_assignment));
    } else if (type->kind == TYPE_ARRAY && !type->length && (accept(t, "=") || at(t, "{"))) {
        Type *sized = (Type *)type_derive(t->compiler, TYPE_ARRAY, type->target);
        sized->length = count_initialisers(t, type->target);
        type = type_qualify(t->compiler, sized, type);
    }
    t->cursor.at = start;
    return type;
}

static void declare(Translator *t, Token *name, const Type *type, const Specifiers *specifiers)
{
    if (type->kind == TYPE_REFERENCE) {
        expect(t, "=");
        Value value = read_assignment(t);
        bind_variable(t, name, type_fill_auto(t, type, value.type), value);
        return;
    }
    type = type_qualify(t->compiler, completed_type(t, type), &(Type){.is_const = specifiers->is_constexpr});
    if (!type_is_scalar(type) && !specifiers->is_extern && (type->kind == TYPE_VOID || !type_size(type)))
        compiler_fail(t->compiler, name, "the size of '%s' is not known", name->text);
    if (specifiers->space || !t->cursor.frame || (specifiers->is_static && (!t->is_host || type->is_const))) {
        declare_static(t, name, type, specifiers);
        return;
    }
    Value place = new_local(t, name, type);
    place.node->object->alignment = MAX(place.node->object->alignment, specifiers->alignment);
    name_value(t, name, place);
    initialise(t, place);
}

void read_declarators(Translator *t, const Specifiers *specifiers)
{
    for (bool goes_on = !at(t, ";"); goes_on; goes_on = accept(t, ",")) {
        Token *name;
        const Type *type = read_declarator(t, specifiers->type, &name);
        Specifiers own = *specifiers;
        read_attributes(t, &own);
        if (!name)
            fail_expected(t, "a name");
        if (type->record && !*type->name && own.is_typedef)
            ((Type *)type)->name = name->text;
        if (own.is_typedef)
            scope_add(t, t->cursor.scope, name->text, SYMBOL_TYPE)->value.type = type;
        else
            declare(t, name, type, &own);
    }
}

void read_declaration(Translator *t)
{
    Specifiers specifiers = read_specifiers(t);
    read_declarators(t, &specifiers);
}
