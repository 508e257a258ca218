#include "settings/suppose.h"

#include "base/number.h"
#include "base/text.h"
#include "gpu/opcodes.h"

#include <stdlib.h>
#include <string.h>

const char *supposition_name(SuppositionKind kind)
{
    static const char *const names[SUPPOSE_COUNT] = {"coalesced", "conflict-free", "cached", "instant"};
    return names[kind];
}

static bool read_kind(const char *word, Supposition *supposition, Error *error)
{
    Suggestion suggestion = {.typed = word};
    for (supposition->kind = 0; supposition->kind < SUPPOSE_COUNT; supposition->kind++) {
        if (text_same_name(word, supposition_name(supposition->kind)))
            return true;
        suggestion_offer(&suggestion, supposition_name(supposition->kind));
    }
    error_set(error, "suppose: '%.40s' is not coalesced, conflict-free, cached or instant", word);
    return suggestion_explain(&suggestion, error);
}

static bool read_place(char *place, Supposition *supposition, Error *error)
{
    char *space = strrchr(place, ' '), *last = space ? space + 1 : place;
    if (text_same(last, SUPPOSE_MATH) ||
        (!strchr(last, ':') && opcode_find(last, strlen(last)) != OP_UNKNOWN)) {
        text_assign(supposition->opcode, sizeof supposition->opcode, last);
        *last = '\0';
        if (!*text_trim(place))
            return true;
    }
    char *colon = strrchr(place, ':');
    const char *digits = colon                         ? colon + 1
                         : text_starts(place, "line ") ? text_trim(place + strlen("line "))
                                                       : place;
    uint64_t number = 0;
    supposition->has_pc = !colon && text_starts(digits, "0x");
    if (!number_unsigned(digits, NUMBER_POINT, &number, NULL) || number > UINT32_MAX ||
        (number == 0 && !supposition->has_pc))
        return error_set(error, "suppose: '%.60s' is no place such as 12, file.cu:12, 0x01d0 or LDG", place);
    *(supposition->has_pc ? &supposition->pc : &supposition->line) = (uint32_t)number;
    text_print(supposition->file, sizeof supposition->file, "%.*s", colon ? (int)(colon - place) : 0, place);
    return true;
}

static bool read_one(char *text, Supposition *supposition, Error *error)
{
    *supposition = (Supposition){0};
    char *at = (char *)text_find(text, " at ");
    if (at)
        *at = '\0';
    return read_kind(text_trim(text), supposition, error) &&
           (!at || read_place(text_trim(at + strlen(" at ")), supposition, error));
}

bool suppositions_parse(const char *text, Suppositions *list, Error *error)
{
    list->count = 0;
    char *copy = text_copy(text), *rest = text_same(text, "none") ? NULL : copy;
    bool is_good = true;
    while (rest && is_good)
        is_good = list->count < SUPPOSITIONS_MAX
                      ? read_one(strsep(&rest, ","), &list->items[list->count++], error)
                      : error_set(error, "suppose: more than the limit of %d", SUPPOSITIONS_MAX);
    free(copy);
    return is_good;
}
