// Specifiers and declarators.
#include "program/cuda/translator.h"

static const char TYPE_WORDS[] = " void bool char short int long signed unsigned float double auto ";
static const char OTHER_WORDS[] =
    " const volatile struct class union enum typename decltype typedef static extern constexpr register "
    "__shared__ __constant__ __device__ __managed__ __align__ alignas __attribute__ ";
static const char IGNORED_WORDS[] = " inline __forceinline__ __noinline__ __inline__ __host__ __global__ "
                                    "register typename explicit friend mutable __grid_constant__ noexcept ";

bool starts_type(Translator *t)
{
    Token *start = t->cursor.at;
    if (start->kind != TOKEN_NAME && !token_is(start, "::"))
        return false;
    if (token_is_among(start, TYPE_WORDS) || token_is_among(start, OTHER_WORDS))
        return true;
    const Symbol *symbol = read_name(t);
    t->cursor.at = start;
    return symbol && symbol->kind == SYMBOL_TYPE;
}

static uint32_t read_alignment(Translator *t)
{
    expect(t, "(");
    int64_t bytes = starts_type(t) ? type_alignment(read_type(t)) : read_integer_constant(t);
    if (bytes < 1 || bytes > 4096 || bytes & (bytes - 1))
        compiler_fail(t->compiler, t->cursor.at, "an alignment is a power of two up to 4096");
    expect(t, ")");
    return (uint32_t)bytes;
}

static void read_gnu_attribute(Translator *t, Specifiers *specifiers)
{
    Token *end = skip_brackets(t, t->cursor.at);
    while (t->cursor.at < end) {
        if (token_is_among(t->cursor.at, " packed __packed__ vector_size "))
            compiler_refuse(t->compiler, t->cursor.at, "this attribute");
        if (token_is_among(advance(t), " aligned __aligned__ "))
            specifiers->alignment = read_alignment(t);
    }
}

void read_attributes(Translator *t, Specifiers *specifiers)
{
    for (;;) {
        if (accept(t, "__align__") || accept(t, "alignas")) {
            specifiers->alignment = read_alignment(t);
        } else if (accept(t, "__attribute__")) {
            read_gnu_attribute(t, specifiers);
        } else if (accept(t, "__launch_bounds__")) {
            expect(t, "(");
            specifiers->most_threads = (uint32_t)read_integer_constant(t);
            specifiers->least_blocks = accept(t, ",") ? (uint32_t)read_integer_constant(t) : 0;
            expect(t, ")");
        } else if (at(t, "[") && token_is(t->cursor.at + 1, "[")) {
            t->cursor.at = skip_brackets(t, t->cursor.at);
        } else if (token_is_among(t->cursor.at, IGNORED_WORDS)) {
            advance(t);
        } else {
            return;
        }
    }
}

static bool take_qualifier(Translator *t, Type *qualifiers)
{
    bool *flag = at(t, "const")                                 ? &qualifiers->is_const
                 : at(t, "volatile")                            ? &qualifiers->is_volatile
                 : at(t, "__restrict__") || at(t, "__restrict") ? &qualifiers->is_restrict
                                                                : NULL;
    return flag && (*flag = advance(t));
}

static bool take_storage(Translator *t, Specifiers *specifiers)
{
    if (accept(t, "extern")) {
        t->cursor.at += t->cursor.at->kind == TOKEN_STRING;
        return specifiers->is_extern = true;
    }
    bool *flag = at(t, "typedef")     ? &specifiers->is_typedef
                 : at(t, "static")    ? &specifiers->is_static
                 : at(t, "constexpr") ? &specifiers->is_constexpr
                                      : NULL;
    Space space = at(t, "__shared__")                           ? SPACE_SHARED
                  : at(t, "__constant__")                       ? SPACE_CONSTANT
                  : at(t, "__device__") || at(t, "__managed__") ? SPACE_GLOBAL
                                                                : SPACE_NONE;
    specifiers->space = MAX(specifiers->space, space);
    if (flag)
        *flag = true;
    return (flag || space) && advance(t);
}

// `unsigned long int`, in any order.
static const Type *add_type_word(const Type *so_far, const Token *word)
{
    static const Type *const whole[] = {&type_void, &type_bool, &type_float, &type_double, &type_auto};
    for (size_t i = 0; i < COUNT_OF(whole); i++)
        if (token_is(word, whole[i]->name))
            return whole[i];
    const Type *old = so_far ? so_far : &type_int;
    uint32_t size = token_is(word, "char")    ? 1
                    : token_is(word, "short") ? 2
                    : token_is(word, "long")  ? 8
                                              : old->size;
    return old->kind == TYPE_INTEGRAL ? type_integer(size, old->is_signed && !token_is(word, "unsigned"))
                                      : old;
}

static const Type *read_named_type(Translator *t)
{
    if (token_is_among(t->cursor.at, " struct class union "))
        return read_record(t);
    if (at(t, "enum"))
        return read_enumeration(t);
    if (accept(t, "decltype")) {
        expect(t, "(");
        const Type *type = type_of_expression(t, read_expression);
        expect(t, ")");
        return type;
    }
    if (t->cursor.at->kind != TOKEN_NAME && !at(t, "::"))
        fail_expected(t, "a type");
    const Symbol *symbol = read_name(t);
    if (!symbol)
        fail_undeclared(t, t->cursor.at - 1);
    if (symbol->kind != SYMBOL_TYPE)
        compiler_fail(t->compiler, t->cursor.at - 1, "'%s' is no type", symbol->name);
    return symbol->value.type;
}

Specifiers read_specifiers(Translator *t)
{
    Specifiers specifiers = {0};
    Type qualifiers = {0};
    compiler_enter(t->compiler, t->cursor.at);
    for (;;) {
        read_attributes(t, &specifiers);
        if (token_is_among(t->cursor.at, TYPE_WORDS))
            specifiers.type = add_type_word(specifiers.type, advance(t));
        else if (take_qualifier(t, &qualifiers) || take_storage(t, &specifiers))
            continue;
        else if (specifiers.type)
            break;
        else
            specifiers.type = read_named_type(t);
    }
    compiler_leave(t->compiler);
    specifiers.type = type_qualify(t->compiler, specifiers.type, &qualifiers);
    return specifiers;
}

static const Type *read_dimensions(Translator *t, const Type *element)
{
    const Token *open = t->cursor.at;
    if (!accept(t, "["))
        return element;
    compiler_enter(t->compiler, open);
    const Type *open_length = starts_type(t) && token_is(t->cursor.at + 1, "]") ? read_type(t) : NULL;
    int64_t length = at(t, "]") ? 0 : read_integer_constant(t);
    expect(t, "]");
    element = read_dimensions(t, element);
    if (length < 0 || length > TYPE_MOST_BYTES / MAX(type_size(element), 1U))
        compiler_fail(t->compiler, open, "an array has from 0 bytes to 1 GiB");
    Type *array = (Type *)type_derive(t->compiler, TYPE_ARRAY, element);
    array->length = (uint32_t)length;
    array->open_length = open_length;
    array->is_const = element->is_const;
    compiler_leave(t->compiler);
    return array;
}

const Type *read_declarator(Translator *t, const Type *type, Token **name)
{
    while (token_is_among(t->cursor.at, " * & && ")) {
        Type qualifiers = {0};
        type = type_derive(t->compiler, token_is(advance(t), "*") ? TYPE_POINTER : TYPE_REFERENCE, type);
        while (take_qualifier(t, &qualifiers))
            type = type_qualify(t->compiler, type, &qualifiers);
    }
    if (!at(t, "(") || !token_is_among(t->cursor.at + 1, " * & ") ||
        !token_is_among(skip_brackets(t, t->cursor.at), " [ ( ")) {
        *name = t->cursor.at->kind == TOKEN_NAME && !at(t, "operator") ? advance(t) : NULL;
        return read_dimensions(t, type);
    }
    // float (*rows)[16]: what stands outside applies first.
    Token *inner = t->cursor.at + 1;
    t->cursor.at = skip_brackets(t, t->cursor.at);
    if (at(t, "("))
        compiler_refuse(t->compiler, inner, "pointers to functions");
    type = read_dimensions(t, type);
    Token *end = t->cursor.at;
    t->cursor.at = inner;
    compiler_enter(t->compiler, inner);
    type = read_declarator(t, type, name);
    compiler_leave(t->compiler);
    expect(t, ")");
    t->cursor.at = end;
    return type;
}

const Type *read_type(Translator *t)
{
    Token *name;
    const Type *type = read_declarator(t, read_specifiers(t).type, &name);
    if (name)
        compiler_fail(t->compiler, name, "expected only a type, without the name '%s'", name->text);
    return type;
}
