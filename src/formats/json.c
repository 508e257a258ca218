#include "formats/json.h"

#include "base/text.h"
#include "base/unicode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { JSON_FORMAT = 1 };

static int append_json(const char *bytes, size_t length, void *buffer)
{
    buffer_append(buffer, bytes, length);
    return 0;
}

void report_add_json(Buffer *out, json_t *json, size_t flags)
{
    json_dump_callback(json, append_json, out, flags | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    json_decref(json);
}

json_t *report_json_text(const char *text)
{
    if (!text)
        return json_null();
    Buffer valid = {0};
    char bytes[5];
    for (uint32_t character; (character = unicode_next(&text));)
        buffer_append(&valid, bytes, unicode_encode(character, bytes));
    json_t *json = json_string(buffer_text(&valid));
    buffer_free(&valid);
    return json;
}

json_t *report_json_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *report_json_start(const char *kind, Provenance source, const Notes *assumptions)
{
    json_t *sentences = json_array();
    for (size_t i = 0; i < assumptions->count; i++)
        json_array_append_new(sentences, report_json_text(assumptions->items[i]));
    return json_pack("{s:i, s:s, s:s, s:o}", "format", JSON_FORMAT, "kind", kind, "source",
                     provenance_name(source), "assumptions", sentences);
}

static const json_t *member(const json_t *parent, const char *name, Suggestion *suggestion)
{
    if (json_is_array(parent))
        return text_is_digit(*name) ? json_array_get(parent, strtoul(name, NULL, 10)) : NULL;
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)parent, key, value)
    {
        if (text_same(key, name))
            return value;
        suggestion_offer(suggestion, key);
    }
    return NULL;
}

const json_t *report_json_at(const json_t *values, const char *path, Error *error)
{
    for (const char *part = path; values && *part;) {
        char name[128];
        size_t length = strcspn(part, ".");
        Suggestion suggestion = {.typed = text_print(name, sizeof name, "%.*s", (int)length, part)};
        values = member(values, name, &suggestion);
        if (!values) {
            error_set(error, "this run has no figure '%s'", path);
            suggestion_explain(&suggestion, error);
        }
        part += length + (part[length] == '.');
    }
    return values;
}
