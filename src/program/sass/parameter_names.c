#include "program/sass/parameter_names.h"

#include "base/text.h"

#include <string.h>

// The source on one line, without its comments.
static void add_code(const SourceFile *file, Buffer *out)
{
    bool in_comment = false;
    for (uint32_t line = 0; line < file->line_count; line++) {
        for (const char *at = file->lines[line]; *at && (in_comment || !text_starts(at, "//")); at++) {
            if (text_starts(at, in_comment ? "*/" : "/*")) {
                in_comment = !in_comment;
                at++;
            } else if (!in_comment) {
                buffer_add_char(out, *at);
            }
        }
        buffer_add_char(out, ' ');
    }
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (text_is_name_character(text[length]))
        length++;
    return length;
}

// `scale` of "void ns::scale<4>(float *)".
static void bare_name(const char *name, char *bare, size_t size)
{
    name += text_starts(name, "void ") ? strlen("void ") : 0;
    name += text_starts(name, "(anonymous namespace)") ? strlen("(anonymous namespace)") : 0;
    const char *end = name + strcspn(name, "<("), *start = end;
    while (start > name && text_is_name_character(start[-1]))
        start--;
    text_print(bare, size, "%.*s", (int)(end - start), start);
}

// Reads up to the comma or the bracket that ends a parameter, and returns that.
static const char *read_parameter(const char *at, NamedParameter *parameter)
{
    *parameter = (NamedParameter){0};
    bool is_default = false;
    for (int depth = 0; *at && (depth > 0 || !strchr(",)", *at));) {
        size_t length = word_length(at);
        if (depth == 0 && !is_default && length) {
            text_print(parameter->name, sizeof parameter->name, "%.*s", (int)length, at);
            if (!parameter->kind)
                parameter->kind = strcmp(parameter->name, "float") == 0    ? "f32"
                                  : strcmp(parameter->name, "double") == 0 ? "f64"
                                                                           : NULL;
        } else if (depth == 0 && !is_default && strchr("*[", *at)) {
            parameter->kind = "ptr";
        }
        is_default |= depth == 0 && *at == '=';
        depth += (strchr("(<[", *at) != NULL) - (strchr(")>]", *at) != NULL);
        at += length ? length : 1;
    }
    return at;
}

// `at` follows a `__global__`.
static bool read_declaration(const char *at, const char *bare, ParameterNames *names)
{
    for (size_t length; *at && !strchr(";{", *at); at += length ? length : 1) {
        length = word_length(at);
        const char *open = at + length + strspn(at + length, " \t");
        if (length != strlen(bare) || strncmp(at, bare, length) != 0 || *open != '(')
            continue;
        for (names->count = 0; *open && *open != ')' && names->count < NAMED_PARAMETERS_MAX;)
            open = read_parameter(open + 1, &names->items[names->count++]);
        return *open == ')';
    }
    return false;
}

bool parameter_names_find(const Program *program, size_t count, ParameterNames *names)
{
    char bare[256];
    bare_name(program->name, bare, sizeof bare);
    bool found = false;
    for (size_t file = 0; *bare && !found && file < program->file_count; file++) {
        Buffer code = {0};
        add_code(&program->files[file], &code);
        for (const char *at = buffer_text(&code); !found && (at = strstr(at, "__global__"));) {
            at += strlen("__global__");
            found = read_declaration(at, bare, names) && names->count == count;
        }
        buffer_free(&code);
    }
    return found;
}
