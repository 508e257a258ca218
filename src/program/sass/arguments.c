#include "program/sass/arguments.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "program/sass/code.h"
#include "program/sass/parameter_names.h"
#include "program/sass/signature.h"

#include <stdlib.h>
#include <string.h>

static const char SEPARATORS[] = " \t\n";
static const char KINDS[] =
    "ptr, ptr:zeros, ptr:iota, ptr:@FILE, i8:, i16:, i32:, i64:, f32:, f64: or bytes:";

typedef struct {
    SassCode *code;
    const ListedFunction *kernel;
    const Signature *signature;
    const ParameterNames *declared; // or NULL
    size_t parameter;               // of the kernel's layout, the one that `offset` is in
    uint32_t offset;
    uint32_t alignment; // of the structure so far: the size of its largest field
    bool skips_padding; // at the end of a structure
    bool is_trial;      // it only counts
} Packer;

static bool parse_pointer(Packer *packer, const char *content, uint64_t *value, Error *error)
{
    DeviceBuffer buffer = {.content = CONTENT_UNKNOWN};
    if (text_same(content, "null") || packer->is_trial) {
        *value = 0;
        return true;
    }
    if (text_same(content, "zeros") || text_same(content, "iota"))
        buffer.content = text_same(content, "zeros") ? CONTENT_ZEROS : CONTENT_IOTA;
    else if (*content == '@')
        buffer = (DeviceBuffer){.content = CONTENT_BYTES, .path = text_copy(content + 1)};
    else if (*content)
        return error_set(error, "a pointer's content is zeros, iota, null or @FILE");
    *value = sass_add_buffer(packer->code, buffer);
    return true;
}

// Signed or unsigned, whichever fits.
static bool parse_integer(const char *text, unsigned bits, uint64_t *value, Error *error)
{
    int64_t negative = 0;
    if (*text == '-' ? !number_integer(text, NUMBER_POINT, &negative, error)
                     : !number_unsigned(text, NUMBER_POINT, value, error))
        return false;
    if (*text == '-')
        *value = (uint64_t)negative;
    bool fits = bits == 64 || (*text == '-' ? negative >= -(INT64_C(1) << (bits - 1)) : *value >> bits == 0);
    return fits || error_set(error, "%s does not fit in %u bits", text, bits);
}

static bool parse_real(const char *text, unsigned bits, uint64_t *value, Error *error)
{
    double real;
    if (!number_real(text, NUMBER_POINT, &real, error))
        return false;
    float single = (float)real;
    memcpy(value, bits == 32 ? (void *)&single : (void *)&real, bits / 8);
    return true;
}

static void put(Packer *packer, const void *bytes, uint32_t size)
{
    if (!packer->is_trial)
        known_bytes_put(&packer->code->banks[0], packer->code->parameter_base + packer->offset, bytes, size);
    packer->offset += size;
}

// A structure, or all the recorded parameters with their padding.
static bool put_raw_bytes(Packer *packer, const char *hex, Error *error)
{
    size_t length = strlen(hex);
    if (length % 2 || strspn(hex, "0123456789abcdefABCDEF") != length)
        return error_set(error, "expected pairs of hexadecimal digits");
    const Parameter *next = packer->kernel->parameters;
    size_t count = packer->kernel->parameter_count, at = 0;
    while (at < count && next[at].offset + next[at].size <= packer->offset)
        at++;
    packer->offset = at < count ? MAX(packer->offset, next[at].offset) : packer->offset;
    for (size_t i = 0; i < length; i += 2) {
        uint8_t byte = (uint8_t)strtoul((char[]){hex[i], hex[i + 1], '\0'}, NULL, 16);
        put(packer, &byte, 1);
    }
    return true;
}

// Less than the structure's alignment is left of it, and the code does not read that.
static void skip_padding(Packer *packer, uint32_t size)
{
    Parameter place = packer->kernel->parameters[packer->parameter];
    packer->alignment = packer->offset - size == place.offset ? size : MAX(packer->alignment, size);
    uint32_t left = place.offset + place.size - packer->offset;
    if (left < packer->alignment &&
        (left < 4 || packer->signature->parameters[packer->parameter].may_be_padded))
        packer->offset += left;
}

// Aligns to the value's size. A structure takes as many values as fill it.
static bool put_value(Packer *packer, uint64_t value, uint32_t size, Error *error)
{
    const ListedFunction *kernel = packer->kernel;
    uint32_t before = packer->offset;
    packer->offset = (packer->offset + size - 1) / size * size;
    for (; kernel->has_layout; packer->parameter++) {
        if (packer->parameter == kernel->parameter_count)
            return error_set(error, "the kernel has only %zu parameter%s", kernel->parameter_count,
                             text_plural((int64_t)kernel->parameter_count));
        Parameter place = kernel->parameters[packer->parameter];
        uint32_t end = place.offset + place.size;
        packer->offset = MAX(packer->offset, place.offset);
        const char *kind = packer->signature->parameters[packer->parameter].kind;
        if (packer->offset < end && size < place.size && kind && strcmp(kind, "ptr") == 0)
            return error_set(error, "parameter %zu is a pointer", packer->parameter + 1);
        if (packer->offset + size <= end)
            break;
        if (before < end && (place.size <= sizeof value || before <= place.offset))
            return error_set(error, "parameter %zu has %u bytes", packer->parameter + 1, place.size);
        packer->offset = end;
    }
    put(packer, &value, size);
    if (packer->skips_padding)
        skip_padding(packer, size);
    return true;
}

static bool put_argument(Packer *packer, const char *argument, Error *error)
{
    size_t kind = strcspn(argument, ":");
    const char *text = argument + kind + (argument[kind] == ':');
    uint64_t value = 0;
    if (kind == strlen("ptr") && text_starts(argument, "ptr"))
        return parse_pointer(packer, text, &value, error) && put_value(packer, value, sizeof value, error);
    if (text_starts(argument, "bytes:"))
        return put_raw_bytes(packer, text, error);
    char *end, letter = text_lower(*argument);
    unsigned long bits = strtoul(argument + 1, &end, 10);
    bool sized = *end == ':' && (bits == 32 || bits == 64 || (letter != 'f' && (bits == 8 || bits == 16)));
    if (!sized || !strchr("iuf", letter))
        return error_set(error, "expected %s", KINDS);
    return (letter == 'f' ? parse_real : parse_integer)(text, (unsigned)bits, &value, error) &&
           put_value(packer, value, (uint32_t)bits / 8, error);
}

static bool put_arguments(Packer *packer, const char *args, Error *error)
{
    for (args += strspn(args, SEPARATORS); *args; args += strspn(args, SEPARATORS)) {
        size_t length = strcspn(args, SEPARATORS);
        char *argument = text_copy_n(args, length - (length > 1 && args[length - 1] == ','));
        Error cause = {0};
        bool put = put_argument(packer, argument, &cause) ||
                   error_set(error, "args: '%.60s': %s", argument, cause.message);
        free(argument);
        if (!put)
            return false;
        args += length;
    }
    return true;
}

static bool fills_last_parameter(Packer trial, bool skips_padding, const char *args)
{
    Error ignored = {0};
    trial.is_trial = true;
    trial.skips_padding = skips_padding;
    Parameter last = trial.kernel->parameters[trial.kernel->parameter_count - 1];
    return put_arguments(&trial, args, &ignored) && trial.offset >= last.offset + last.size;
}

// A cubin gives a structure's size but not its fields, so only the number of words tells padding from a
// field.
static bool leaves_out_padding(const Packer *packer, const char *args)
{
    return packer->kernel->has_layout && packer->kernel->parameter_count > 0 &&
           !fills_last_parameter(*packer, false, args) && fills_last_parameter(*packer, true, args);
}

static void assume_pointers(Packer *packer, const Signature *signature)
{
    for (size_t i = 0; i < signature->pointer_count; i++) {
        if (signature->pointers[i] < packer->offset)
            continue;
        uint64_t address = sass_add_buffer(packer->code, (DeviceBuffer){.content = CONTENT_UNKNOWN});
        packer->offset = signature->pointers[i];
        put(packer, &address, sizeof address);
    }
}

static bool is_named(const char *args)
{
    args += strspn(args, SEPARATORS);
    return args[strcspn(args, "=: \t\n")] == '=';
}

// Sorts `n=1024 x=ptr:iota` into the value of each parameter.
static bool sort_by_name(char *args, const ParameterNames *names, const char *values[], Error *error)
{
    char *rest = NULL;
    for (char *value = strtok_r(args, SEPARATORS, &rest); value; value = strtok_r(NULL, SEPARATORS, &rest)) {
        Suggestion suggestion = {.typed = strsep(&value, "=")};
        if (!value)
            return error_set(error, "args: '%.60s' has no name; give all of them by name, or none",
                             suggestion.typed);
        size_t index = 0;
        for (; index < names->count && strcmp(names->items[index].name, suggestion.typed) != 0; index++)
            suggestion_offer(&suggestion, names->items[index].name);
        if (index == names->count) {
            error_set(error, "args: the kernel has no parameter '%.60s'", suggestion.typed);
            return suggestion_explain(&suggestion, error);
        }
        values[index] = value;
    }
    return true;
}

// As `args` spells it. NULL for a structure.
static const char *kind_of(const Packer *packer, const ParameterNames *names, size_t index)
{
    const GuessedParameter *guess = &packer->signature->parameters[index];
    if (names->items[index].kind)
        return names->items[index].kind;
    return guess->kind || guess->place.size != sizeof(uint32_t) ? guess->kind : "i32";
}

// A pointer that is left out leads to unknown content. Numbers that are left out go in `missing`.
static bool put_by_name(Packer *packer, const ParameterNames *names, const char *args, Buffer *missing,
                        Error *error)
{
    const char *values[NAMED_PARAMETERS_MAX] = {0};
    char *copy = text_copy(args);
    bool is_good = sort_by_name(copy, names, values, error);
    for (size_t index = 0; is_good && index < names->count; index++) {
        const char *kind = kind_of(packer, names, index),
                   *value = values[index] ? values[index] : names->items[index].value;
        bool is_pointer = kind && strcmp(kind, "ptr") == 0;
        packer->parameter = index;
        packer->offset = packer->signature->parameters[index].place.offset;
        if (!value && !is_pointer) {
            if (packer->offset < packer->signature->bytes_read)
                buffer_printf(missing, "%s%s=%s", missing->length ? " " : "", names->items[index].name,
                              kind ? "N" : "bytes:HEX");
            continue;
        }
        bool has_kind = value && (strchr(value, ':') || text_starts(value, "ptr") || !kind);
        char *argument = has_kind ? text_copy(value) : text_format("%s:%s", kind, value ? value : "");
        is_good = put_arguments(packer, argument, error);
        free(argument);
    }
    free(copy);
    return is_good;
}

static bool find_names(const Program *program, const Packer *packer, ParameterNames *names)
{
    if (!packer->declared)
        return parameter_names_find(program, packer->signature->count, names);
    *names = *packer->declared;
    return true;
}

static bool bind_by_name(Program *program, Packer *packer, const char *args, Error *error)
{
    ParameterNames names;
    if (!find_names(program, packer, &names))
        return error_set(error, "args: the parameters' names are in the kernel's source, which is not at "
                                "hand; give the values in order");
    Buffer missing = {0};
    bool bound = put_by_name(packer, &names, args, &missing, error);
    if (missing.length)
        program->missing_numbers = program_doubt(
            program, CONFIDENCE_HIGH, "Some arguments are unknown. Add '%s' to --args.", missing.data);
    buffer_free(&missing);
    return bound;
}

static void note_missing(Program *program, const Packer *packer, const char *expected)
{
    const Signature *signature = packer->signature;
    ParameterNames names;
    bool has_names = find_names(program, packer, &names), lacks_numbers = false;
    Buffer named = {0};
    for (size_t index = 0; index < signature->count; index++) {
        const GuessedParameter *guess = &signature->parameters[index];
        const char *kind = has_names ? kind_of(packer, &names, index) : guess->kind;
        if (kind && strcmp(kind, "ptr") == 0)
            continue;
        lacks_numbers |= guess->place.offset >= packer->offset;
        if (has_names && kind)
            buffer_printf(&named, "%s%s=N", named.length ? " " : ", or by name '", names.items[index].name);
    }
    const char *sentence = program_doubt(
        program, CONFIDENCE_HIGH,
        "%s: pointers lead to buffers of unknown content, and numbers are unknown. Supply --args '%s'%s%s.",
        packer->offset ? "The kernel reads more parameters than args gives" : "No args were given", expected,
        buffer_text(&named), named.length ? "'" : "");
    program->missing_numbers = lacks_numbers ? sentence : NULL;
    buffer_free(&named);
}

bool arguments_bind(Program *program, const ListedFunction *kernel, KernelArguments arguments, Error *error)
{
    SassCode *code = program->behaviour;
    if (!arguments.text && arguments.snapshot && arguments.snapshot->parameters.length) {
        const Buffer *recorded = &arguments.snapshot->parameters;
        known_bytes_put(&code->banks[0], code->parameter_base, recorded->data, recorded->length);
        return true;
    }
    Signature signature = signature_guess(program, kernel);
    Packer packer = {.code = code, .kernel = kernel, .signature = &signature};
    char *expected = signature_text(&signature);
    const char *args = arguments.text ? arguments.text : "";
    packer.declared =
        arguments.declared && arguments.declared->count == signature.count ? arguments.declared : NULL;
    bool by_name = is_named(args) || (!arguments.text && packer.declared && arguments.is_launched);
    packer.skips_padding = !by_name && leaves_out_padding(&packer, args);
    bool bound = by_name ? bind_by_name(program, &packer, args, error) : put_arguments(&packer, args, error);
    if (!bound && signature.count)
        error_append(error, "\nThis kernel seems to take --args '%s'.", expected);
    if (bound && !by_name && packer.offset < signature.bytes_read) {
        note_missing(program, &packer, expected);
        assume_pointers(&packer, &signature);
    }
    free(expected);
    signature_free(&signature);
    return bound;
}

static bool load_file(const Host *host, DeviceBuffer *buffer, Error *error)
{
    FileStatus file = host->look(buffer->path);
    if (file.kind == FILE_FOLDER || file.kind == FILE_SPECIAL || file.size > ARGUMENT_FILE_LIMIT)
        return error_set(error, "%s must be a plain file of at most %d MiB", buffer->path,
                         ARGUMENT_FILE_LIMIT >> 20);
    Buffer bytes = {0};
    bool loaded = host->load(buffer->path, &bytes, error);
    known_bytes_put(&buffer->data, 0, bytes.data, bytes.length);
    buffer_free(&bytes);
    return loaded;
}

bool arguments_load_files(Program *program, const Host *host, Error *error)
{
    SassCode *code = program->behaviour;
    Error cause = {0};
    for (DeviceBuffer *buffer = code->buffers; buffer && buffer < code->buffers + code->buffer_count;
         buffer++) {
        if (!buffer->path)
            continue;
        notes_add(&program->inputs, "%s", buffer->path);
        if (!load_file(host, buffer, &cause))
            return error_set(error, "args: 'ptr:@%.55s': %s", buffer->path, cause.message);
    }
    return true;
}
