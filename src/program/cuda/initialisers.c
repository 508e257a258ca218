// Giving a variable its first value.
#include "program/cuda/lexer.h"
#include "program/cuda/translator.h"

static void read_item(Translator *t, Value place);

static size_t part_count(const Type *type)
{
    return type->record ? MIN(type->record->fields.count, type->record->is_union ? 1 : SIZE_MAX)
                        : type->length;
}

static Value part_of(Translator *t, Value whole, size_t index)
{
    const Type *type = whole.type;
    if (type->record)
        return place_within(t, whole, type->record->fields.items[index].type,
                            type->record->fields.items[index].offset);
    return place_within(t, whole, type->target, (uint32_t)index * type_size(type->target));
}

static void fill_by_default(Translator *t, Value place, bool with_zeros);

static void fill_part_by_default(Translator *t, Value whole, size_t index, bool with_zeros)
{
    const Record *record = whole.type->record;
    if (!record || !record->fields.items[index].initialiser) {
        fill_by_default(t, part_of(t, whole, index), with_zeros);
        return;
    }
    ReadingPlace back = t->cursor;
    t->cursor.at = record->fields.items[index].initialiser;
    t->cursor.scope = record->members;
    t->cursor.frame = NEW(t->compiler, CallFrame, .instance = "", .self = whole, .caller = back.frame);
    initialise(t, part_of(t, whole, index));
    t->cursor = back;
}

static void fill_by_default(Translator *t, Value place, bool with_zeros)
{
    const Type *element = place.type;
    while (element->kind == TYPE_ARRAY)
        element = element->target;
    Function *constructors = constructors_of(t, place.type);
    Instance instance;
    compiler_enter(t->compiler, t->cursor.at);
    compiler_spend(t->compiler, t->cursor.at, 8);
    if (constructors && choose_overload(t, constructors, NULL, &(Values){0}, &place, &instance))
        call_instance(t, &instance, (Values){0}, &place);
    else if (type_is_scalar(place.type) && with_zeros)
        store(t, place, integer_value(t, place.type, 0));
    else if (with_zeros || (element->record && !t->is_host))
        for (size_t i = 0; i < part_count(place.type); i++)
            fill_part_by_default(t, place, i, with_zeros);
    compiler_leave(t->compiler);
}

void initialise_from(Translator *t, Value place, Value value)
{
    Function *constructors = constructors_of(t, place.type);
    if (value.type->kind == TYPE_UNKNOWN)
        forget_variable(t, place.node);
    else if (constructors && !type_same(place.type, value.type))
        call(t, constructors, NULL, (Values){&value, 1, 1}, &place);
    else
        store(t, place, convert(t, value, place.type));
}

static void construct(Translator *t, Value place)
{
    Values arguments = read_arguments(t);
    Function *constructors = constructors_of(t, place.type);
    if (arguments.count == 0)
        fill_by_default(t, place, true);
    else if (arguments.count == 1)
        initialise_from(t, place, arguments.items[0]);
    else if (constructors)
        call(t, constructors, NULL, arguments, &place);
    else
        compiler_fail(t->compiler, t->cursor.at - 1, "%s has no constructor",
                      type_name(t->compiler, place.type));
}

// From the items of a list, which may be that of an enclosing array or struct.
static void read_parts(Translator *t, Value whole)
{
    size_t index = 0;
    for (; index < part_count(whole.type) && !at(t, "}"); index++) {
        if (index > 0 && (expect(t, ","), at(t, "}")))
            break;
        if (at(t, "."))
            compiler_refuse(t->compiler, t->cursor.at, "designated initialisers");
        read_item(t, part_of(t, whole, index));
    }
    for (; index < part_count(whole.type); index++)
        fill_part_by_default(t, whole, index, true);
}

static void read_text_into(Translator *t, Value array)
{
    size_t length;
    const char *text = lexer_unquote(t->compiler, advance(t), &length);
    for (size_t i = 0; i < array.type->length; i++)
        initialise_from(t, part_of(t, array, i),
                        integer_value(t, &type_int, i < length ? (uint64_t)text[i] : 0));
}

static bool is_aggregate(Translator *t, const Type *type)
{
    return !type_is_scalar(type) && !constructors_of(t, type);
}

static bool gives_whole(Translator *t, const Type *type)
{
    Token *start = t->cursor.at;
    bool is_whole =
        !is_aggregate(t, type) || (type->record && type_same(type_of_expression(t, read_assignment), type));
    t->cursor.at = start;
    return is_whole;
}

static void read_item(Translator *t, Value place)
{
    compiler_enter(t->compiler, t->cursor.at);
    if (t->cursor.at->kind == TOKEN_STRING && place.type->kind == TYPE_ARRAY &&
        place.type->target->size == 1) {
        read_text_into(t, place);
    } else if (at(t, "{") && is_aggregate(t, place.type)) {
        advance(t);
        read_parts(t, place);
        accept(t, ",");
        expect(t, "}");
    } else if (at(t, "{")) {
        construct(t, place);
    } else if (t->is_host || gives_whole(t, place.type)) {
        initialise_from(t, place, read_or_pass(t, read_assignment));
    } else {
        read_parts(t, place);
    }
    compiler_leave(t->compiler);
}

void initialise(Translator *t, Value place)
{
    if (at(t, "(")) {
        construct(t, place);
    } else if (accept(t, "=") && !at(t, "{") && place.type->kind != TYPE_ARRAY) {
        initialise_from(t, place, read_or_pass(t, read_assignment));
    } else if (at(t, "{") || token_is(t->cursor.at - 1, "=")) {
        read_item(t, place);
    } else {
        fill_by_default(t, place, false);
    }
}

void initialise_members(Translator *t, Value self, Token *list)
{
    const Record *record = self.type->record;
    for (size_t i = 0; i < record->fields.count; i++) {
        Token *token = list;
        while (token_is_among(token, " : , ") && token[1].text != record->fields.items[i].name) {
            if (!type_field(self.type, token[1].text))
                compiler_refuse(t->compiler, token + 1, "a constructor that calls another");
            token = skip_brackets(t, token + 2);
        }
        t->cursor.at = token + 2;
        if (token_is_among(token, " : , "))
            initialise(t, part_of(t, self, i));
        else
            fill_part_by_default(t, self, i, false);
    }
    for (t->cursor.at = list; token_is_among(t->cursor.at, " : , ");)
        t->cursor.at = skip_brackets(t, t->cursor.at + 2);
}

uint32_t count_initialisers(Translator *t, const Type *element)
{
    size_t count = 0;
    if (t->cursor.at->kind == TOKEN_STRING) {
        lexer_unquote(t->compiler, t->cursor.at, &count);
        return (uint32_t)count + 1;
    }
    expect(t, "{");
    size_t each = at(t, "{") || at(t, "}") || gives_whole(t, element)
                      ? 1
                      : MAX(type_leaves(t->compiler, element).count, (size_t)1);
    for (; !at(t, "}") && (count == 0 || (accept(t, ",") && !at(t, "}"))); count++)
        t->cursor.at = skip_to(t, t->cursor.at, " , ");
    return (uint32_t)MIN((count + each - 1) / each, TYPE_MOST_BYTES / MAX(type_size(element), 1U));
}
