// Structs, unions and enumerations.
#include "program/cuda/translator.h"

static void add_field(Translator *t, Record *record, Member field, uint32_t alignment)
{
    alignment = MAX(alignment, type_alignment(field.type));
    field.offset = record->is_union ? 0 : (record->size + alignment - 1) / alignment * alignment;
    record->size = MAX(record->size, field.offset + type_size(field.type));
    record->alignment = MAX(record->alignment, alignment);
    const Type *element = field.type;
    while (element->kind == TYPE_ARRAY)
        element = element->target;
    if (element->kind == TYPE_REFERENCE)
        compiler_refuse(t->compiler, t->cursor.at, "a reference as a member");
    if (record->size > TYPE_MOST_BYTES ||
        !(type_is_scalar(element) || (element->record && element->record->is_complete)))
        compiler_fail(t->compiler, t->cursor.at, "this member's type is incomplete, or larger than 1 GiB");
    LIST_PUSH(t->compiler, record->fields, field);
}

static void read_fields(Translator *t, Record *record, const Specifiers *specifiers)
{
    do {
        Token *name;
        const Type *type = read_declarator(t, specifiers->type, &name);
        if (at(t, ":") || (!name && type->record && !*type->name))
            compiler_refuse(t->compiler, t->cursor.at, at(t, ":") ? "bit fields" : "unnamed members");
        Token *initialiser = at(t, "=") || at(t, "{") ? t->cursor.at : NULL;
        t->cursor.at = initialiser ? skip_to(t, initialiser, " , ; ") : t->cursor.at;
        if (name)
            add_field(t, record, (Member){name->text, type, 0, initialiser}, specifiers->alignment);
    } while (accept(t, ","));
}

static void read_members(Translator *t, const Type *type)
{
    Record *record = type->record;
    NameScope *outer = t->cursor.scope;
    if (at(t, ":"))
        compiler_refuse(t->compiler, t->cursor.at, "inheritance");
    expect(t, "{");
    t->cursor.scope = record->members = scope_new(t, outer);
    record->members->owner = type;
    scope_add(t, record->members, type->name, SYMBOL_TYPE)->value.type = type;
    while (!accept(t, "}")) {
        if (token_is_among(t->cursor.at, " public private protected ")) {
            advance(t);
            expect(t, ":");
            continue;
        }
        Token *template_parameters = accept(t, "template") ? t->cursor.at : NULL;
        t->cursor.at = template_parameters ? skip_angles(t, template_parameters) : t->cursor.at;
        if (accept(t, ";") || take_alias_or_assertion(t) || take_function(t, template_parameters))
            continue;
        Specifiers specifiers = read_specifiers(t);
        if (specifiers.is_static || specifiers.is_typedef)
            read_declarators(t, &specifiers);
        else
            read_fields(t, record, &specifiers);
        expect(t, ";");
    }
    t->cursor.scope = outer;
}

static void define_record(Translator *t, const Type *type, Specifiers attributes)
{
    Record *record = type->record;
    read_members(t, type);
    if (at(t, "__attribute__"))
        read_attributes(t, &attributes);
    record->alignment = MAX(MAX(record->alignment, attributes.alignment), 1U);
    record->size = MAX((record->size + record->alignment - 1) / record->alignment, 1U) * record->alignment;
    record->is_complete = true;
}

static const Type *new_record(Translator *t, const Token *keyword, const char *name)
{
    return NEW(t->compiler, Type, TYPE_STRUCT, name,
               .record = NEW(t->compiler, Record, .is_union = token_is(keyword, "union")));
}

const Type *read_record(Translator *t)
{
    const Token *keyword = advance(t);
    Specifiers attributes = {0};
    read_attributes(t, &attributes);
    const char *name = t->cursor.at->kind == TOKEN_NAME ? advance(t)->text : "";
    bool defines = at(t, "{") || at(t, ":");
    const Symbol *known = (defines ? scope_find_own : scope_find)(t, t->cursor.scope, name);
    if (known && known->kind == SYMBOL_BROKEN && !defines)
        compiler_fail_again(t->compiler, known->error);
    const Type *type =
        known && known->kind == SYMBOL_TYPE && known->value.type->record ? known->value.type : NULL;
    if (!type || (defines && type->record->members)) {
        type = new_record(t, keyword, name);
        scope_add(t, t->cursor.scope, name, SYMBOL_TYPE)->value.type = type;
    }
    if (defines)
        define_record(t, type, attributes);
    return type;
}

static bool is_open(const TemplateArguments *arguments)
{
    bool open = false;
    for (size_t i = 0; i < arguments->count; i++)
        open |= arguments->items[i].type->kind == TYPE_OPEN;
    return open;
}

const Type *record_instantiate(Translator *t, Symbol *pattern)
{
    TemplateArguments given = read_template_arguments(t);
    if (is_open(&given))
        return NEW(t->compiler, Type, TYPE_STRUCT, pattern->name,
                   .record = NEW(t->compiler, Record, .pattern = pattern, .arguments = given));
    NameScope *bound = template_bind(t, pattern->template_parameters, pattern->scope, &given);
    TemplateArguments arguments = template_close(t, pattern->template_parameters, bound);
    const char *name = compiler_format(t->compiler, "%s%s", pattern->name, template_text(t, &arguments));
    for (size_t i = 0; i < pattern->instances.count; i++)
        if (pattern->instances.items[i]->name == name && pattern->instances.items[i]->record->members)
            return pattern->instances.items[i];
    const Type *type = new_record(t, pattern->pattern, name);
    type->record->pattern = pattern;
    type->record->arguments = arguments;
    LIST_PUSH(t->compiler, pattern->instances, type);
    scope_add(t, bound, pattern->name, SYMBOL_TYPE)->value.type = type;
    ReadingPlace back = t->cursor;
    t->cursor = (ReadingPlace){pattern->pattern + 1, bound, .loops = back.loops};
    Specifiers attributes = {0};
    compiler_enter(t->compiler, back.at);
    read_attributes(t, &attributes);
    expect_name(t);
    define_record(t, type, attributes);
    compiler_leave(t->compiler);
    t->cursor = back;
    return type;
}

const Type *read_enumeration(Translator *t)
{
    advance(t);
    bool is_scoped = accept(t, "class") || accept(t, "struct");
    const char *name = t->cursor.at->kind == TOKEN_NAME ? advance(t)->text : "";
    const Type *type = accept(t, ":") ? read_specifiers(t).type : &type_int;
    if (!accept(t, "{"))
        return type;
    NameScope *outer = t->cursor.scope, *own = t->cursor.scope = scope_new(t, outer);
    Symbol *symbol = scope_add(t, outer, name, SYMBOL_TYPE);
    symbol->value.type = type;
    symbol->scope = own;
    for (uint64_t next = 0; !at(t, "}"); next++) {
        const char *item = expect_name(t)->text;
        next = accept(t, "=") ? (uint64_t)read_integer_constant(t) : next;
        const Type *fitting = type == &type_int && (int64_t)next != (int32_t)next
                                  ? type_integer(next >> 32 ? 8 : 4, next >> 32)
                                  : type;
        Value value = convert(t, integer_value(t, type_integer(8, true), next), fitting);
        scope_add(t, own, item, SYMBOL_VALUE)->value = value;
        if (!is_scoped)
            scope_add(t, outer, item, SYMBOL_VALUE)->value = value;
        if (!accept(t, ","))
            break;
    }
    expect(t, "}");
    t->cursor.scope = outer;
    return type;
}
