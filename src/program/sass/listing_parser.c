#include "program/sass/listing_parser.h"

#include "base/alloc.h"
#include "base/text.h"
#include "program/sass/dialects.h"
#include "program/sass/listing_state.h"

#include <stdlib.h>
#include <string.h>

enum { TICK_LINES = 4096, CONTROL_SHIFT = 41, CONTROL_MASK = (1 << 21) - 1 };

static const char HEX_DIGITS[] = "0123456789abcdefABCDEF";

// The length of a leading `/*0a10*/`, or 0.
static size_t address_length(const char *text)
{
    size_t digits = strncmp(text, "/*", 2) == 0 ? strspn(text + 2, HEX_DIGITS) : 0;
    return digits > 0 && digits <= 8 && strncmp(text + 2 + digits, "*/", 2) == 0 ? digits + 4 : 0;
}

static bool starts_with_opcode(const char *text)
{
    if (*text == '@')
        text += strcspn(text, " \t\n");
    text += strspn(text, " \t");
    return opcode_find(text, strcspn(text, " \t;\n")) != OP_UNKNOWN;
}

static bool line_marks_listing(const char *line, size_t length, bool follows_label)
{
    static const char *const OPENINGS[] = {"code for sm_", ".headerflags", ".elftype", ".text."};
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++)
        if (text_starts(line, OPENINGS[i]))
            return true;
    char start[256];
    LinePrefix prefix =
        dialect_read_prefix(text_print(start, sizeof start, "%.*s", (int)MIN(length, sizeof start), line));
    const char *code = line + prefix.length + strspn(line + prefix.length, " \t");
    size_t address = address_length(code);
    // A sketch may end its lines in semicolons too, but has no addresses and no labels.
    bool is_ended = memchr(line, ';', length);
    return (prefix.length || (address && is_ended) ||
            ((is_ended || follows_label) && memmem(line, length, "c[0x0][", 7))) &&
           starts_with_opcode(code + address + strspn(code + address, " \t"));
}

bool listing_detect(const char *head, size_t length)
{
    bool follows_label = false;
    for (const char *line = head; line < head + length && *line;) {
        line += strspn(line, " \t\n");
        size_t line_length = strcspn(line, "\n");
        if (line_marks_listing(line, line_length, follows_label))
            return true;
        follows_label |= line_length && line[line_length - 1] == ':' && !memchr(line, '#', line_length) &&
                         !memmem(line, line_length, "//", 2);
        line += line_length;
    }
    return false;
}

// `//## File "a.cu", line 4`. Inlined code has a line for each level, innermost first.
static void take_source_line(ListingState *state, const char *text)
{
    const char *open = strchr(text, '"'), *close = open ? strstr(open + 1, "\", line ") : NULL;
    if (!close)
        return;
    uint32_t line = (uint32_t)strtoul(close + strlen("\", line "), NULL, 10);
    if (text_starts(open, "\".nv_debug_ptx_txt")) {
        state->ptx_line = line;
        return;
    }
    state->level_count = MIN(state->level_count + 1, INLINE_LEVELS);
    state->levels[state->level_count - 1] = (ListedPlace){
        .file = interner_add(state->listing->texts, open + 1, (size_t)(close - open - 1)), .line = line};
}

static PlaceId settle_place(ListingState *state)
{
    state->place = state->level_count ? 0 : state->place;
    while (state->level_count > 0) {
        ListedPlace level = state->levels[--state->level_count];
        const char *file = listing_text(state->listing, level.file);
        state->place = listing_add_place(state->listing, file, strlen(file), level.line, state->place);
    }
    return state->place;
}

static void take_comment(ListingState *state, const char *text)
{
    const char *attribute = strstr(text, "nvinfo : ");
    if (text_starts(text, "//## File"))
        take_source_line(state, text);
    else if (attribute)
        listing_begin_attribute(state, attribute + strlen("nvinfo : "));
}

// Takes each `/* 0x0123456789abcdef */` in `text` as the next word of the last instruction.
static void take_encoding(ListingState *state, const char *text)
{
    Listing *listing = state->listing;
    if (state->part != PART_CODE || listing->functions[state->function].count == 0)
        return;
    ListedInstruction *instruction = &listing->instructions[listing->instruction_count - 1];
    for (text = strstr(text, "/*"); text && instruction->words < 2; text = strstr(text + 2, "/*")) {
        const char *number = text + 2 + strspn(text + 2, " ");
        if (!text_starts(number, "0x") || strspn(number + 2, HEX_DIGITS) != 16)
            continue;
        uint64_t word = strtoull(number, NULL, 16);
        if (instruction->words++ == 0)
            instruction->immediate = (uint32_t)(word >> 32);
        else
            instruction->control = (uint32_t)(word >> CONTROL_SHIFT) & CONTROL_MASK;
        instruction->has_control |= instruction->words == 2;
    }
}

// Single spaces, and no (*"remark"*). Returns the new length.
static size_t tidy_statement(char *text, size_t length)
{
    const char *remark = memmem(text, length, "(*", 2);
    size_t kept = 0;
    for (size_t i = 0; i < (remark ? (size_t)(remark - text) : length); i++) {
        bool space = text_is_space(text[i]);
        if (text[i] == ',' && kept > 0 && text[kept - 1] == ' ')
            kept--;
        if (!space || (kept > 0 && text[kept - 1] != ' '))
            text[kept++] = space ? ' ' : text[i];
    }
    return kept > 0 && text[kept - 1] == ' ' ? kept - 1 : kept;
}

static void enter_code(ListingState *state, const char *name, size_t length)
{
    state->part = PART_CODE;
    state->place = 0;
    listing_enter_function(state, name, length);
}

static bool add_instruction(ListingState *state, const char *text, LinePrefix prefix, const Line *line,
                            Error *error)
{
    Listing *listing = state->listing;
    size_t length = strcspn(text, ";");
    int64_t address = prefix.offset;
    if (!text[length] && line->cut && state->has_semicolons) {
        notes_add(&listing->warnings, "%s:%lld: the last line is cut off, and was left out", listing->name,
                  (long long)line->number);
        return true;
    }
    if (!text[length] && state->has_semicolons)
        return error_set(error, "an instruction must end in a semicolon");
    state->has_semicolons = text[length] != '\0';
    if (length > LISTING_MAX_STATEMENT || listing->instruction_count == LISTING_MAX_INSTRUCTIONS)
        return error_set(error, "a listing holds at most %d instructions, each of at most %d bytes",
                         LISTING_MAX_INSTRUCTIONS, LISTING_MAX_STATEMENT);
    // Compiler Explorer heads a function with its label alone.
    const char *label = listing_text(listing, state->label);
    bool is_heading =
        *label && (state->part != PART_CODE || address == 0 || strchr(label, '(') ||
                   text_starts(label, "_Z") || (strstr(text, "R1, c[0x0]") && !text_starts(text, "@")));
    if (state->part != PART_CODE || is_heading)
        enter_code(state, label, strlen(label));
    if (is_heading)
        listing_add_symbol(state, SYMBOL_CODE, label, strlen(label));
    state->label = 0;
    ListedFunction *function = &listing->functions[state->function];
    int64_t previous = function->count ? listing->instructions[listing->instruction_count - 1].address
                                       : -(int64_t)INSTRUCTION_BYTES;
    if (address >= 0 && address <= previous)
        return error_set(error, "the address 0x%llx does not follow 0x%llx; is a 'Function :' line missing?",
                         (long long)address, (long long)previous);
    char *plain = dialect_plain_statement(text, prefix);
    ListedInstruction instruction = {
        .text = interner_add(listing->texts, plain, tidy_statement(plain, strlen(plain))),
        .control = prefix.control,
        .has_control = prefix.has_control,
        .address = (uint32_t)(address >= 0 ? address : previous + INSTRUCTION_BYTES),
        .listing_line = (uint32_t)line->number,
        .place = settle_place(state),
        .ptx_line = state->ptx_line,
    };
    if (function->count++ == 0) {
        function->first = listing->instruction_count;
        function->architecture = state->architecture;
    }
    ARRAY_PUSH(listing->instructions, listing->instruction_count, listing->instruction_capacity, instruction);

    free(plain);
    take_encoding(state, text + length);
    return true;
}

static void take_label(ListingState *state, const char *text, size_t length)
{
    size_t prefix = strlen(".text.");
    if (text_starts(text, ".text.") &&
        (state->part != PART_CODE || state->listing->functions[state->function].count))
        enter_code(state, text + prefix, length - prefix);
    else if (state->part == PART_OUTSIDE && text_starts(text, ".L"))
        enter_code(state, "", 0);
    else if (!state->has_headings && *text != '.' && *text != '$' && !text_starts(text, "LBB"))
        state->label = interner_add(state->listing->texts, text, length);
    if (*text == '$')
        state->place = 0; // a subroutine, which may have no lines of its own
    if (state->part == PART_CODE || state->part == PART_DATA)
        listing_add_symbol(state, state->part == PART_CODE ? SYMBOL_CODE : SYMBOL_DATA, text, length);
}

// `Function : name` opens code, and `Function name:` its resource usage.
static void take_function_line(ListingState *state, char *rest)
{
    rest = text_trim(rest);
    if (*rest == ':') {
        rest = text_trim(rest + 1);
        enter_code(state, rest, strlen(rest));
    } else if (text_ends(rest, ":")) {
        state->part = PART_OUTSIDE;
        listing_enter_function(state, rest, strlen(rest) - 1);
    }
}

// Lines that are neither directives nor instructions. False if this one is none of them.
static bool take_heading(ListingState *state, char *text)
{
    static const char dump[] = "Dump of assembler code for function ";
    size_t length = strlen(text);
    if (text_starts(text, dump)) {
        enter_code(state, text + strlen(dump), length - strlen(dump) - (text[length - 1] == ':'));
    } else if (text_starts(text, "End of assembler dump")) {
        state->part = PART_OUTSIDE;
    } else if (text_starts(text, "Function") && strchr(" \t:", text[strlen("Function")])) {
        state->has_headings = true;
        take_function_line(state, text + strlen("Function"));
    } else if (text_starts(text, "code for") || text_starts(text, "Fatbin ") ||
               text_starts(text, "Resource usage")) {
        listing_begin_module(state, text);
        state->part = text_starts(text, "Fatbin ptx") ? PART_SKIPPED : state->part;
    } else if (text_starts(text, "REG:")) {
        listing_resource_usage(state, text);
    } else if (text[length - 1] == ':' && (!strpbrk(text, " \t") || strchr(text, '('))) {
        take_label(state, text, length - 1);
    } else {
        return false;
    }
    return true;
}

// Without semicolons, only its capitals tell an instruction from prose.
static bool is_statement(const ListingState *state, const char *text)
{
    if (strchr(text, ';'))
        return state->part == PART_CODE || starts_with_opcode(text);
    size_t capitals = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return !state->has_semicolons && (state->part == PART_CODE || state->label || strstr(text, "c[0x0][")) &&
           (*text == '@' || (capitals > 1 && strchr(". \t", text[capitals])));
}

static bool take_line(ListingState *state, const Line *line, Error *error)
{
    text_straighten(line->text);
    char *text = text_trim(line->text);
    if (text_starts(text, "//") || *text == '#') {
        take_comment(state, text);
        return true;
    }
    char *comment = strstr(text, "//");
    if (comment)
        *comment = '\0';
    LinePrefix prefix = dialect_read_prefix(text);
    text = text_trim(text + prefix.length);
    size_t skip = address_length(text);
    prefix.offset = skip ? (int64_t)strtoul(text + 2, NULL, 16) : prefix.offset;
    text = text_trim(text + skip);
    if (!*text || take_heading(state, text))
        return true;
    bool too_old = state->architecture && state->architecture < LISTING_FIRST_ARCHITECTURE;
    bool may_be_code = !too_old && (state->part == PART_CODE || state->part == PART_OUTSIDE);
    if (*text == '.')
        listing_directive(state, text);
    else if (text_starts(text, "/*") && may_be_code)
        take_encoding(state, text);
    else if (may_be_code && (skip || prefix.length || is_statement(state, text)))
        return add_instruction(state, text, prefix, line, error);
    else if (may_be_code && state->part == PART_CODE)
        notes_add(&state->listing->warnings, "%s:%lld: this line is no instruction, and was left out",
                  state->listing->name, (long long)line->number);
    else if (too_old && state->part == PART_CODE)
        state->listing->functions[state->function].architecture = state->architecture;
    return true;
}

static bool parse_lines(ListingState *state, Input *input, Progress *progress, Error *error)
{
    Line line;
    ReadStep step;
    while ((step = input_next_line(input, &line, error)) == READ_ITEM) {
        bool taken = take_line(state, &line, error);
        if (taken && state->listing->function_count > LISTING_MAX_FUNCTIONS)
            taken = error_set(error, "a listing holds at most %d functions", LISTING_MAX_FUNCTIONS);
        if (!taken)
            return error_locate(error, input_name(input), line.number);
        if (line.number % TICK_LINES == 0 && !progress_tick(progress, "reading", input_fraction(input)))
            return error_cancelled(error);
    }
    listing_begin_attribute(state, "");
    return step == READ_END;
}

bool listing_parse(Listing *listing, Input *input, Progress *progress, Error *error)
{
    ListingState state = {
        .listing = listing,
        .module = listing->module_count,
        .module_start = listing->instruction_count,
        .function = SIZE_MAX,
    };
    bool parsed = parse_lines(&state, input, progress, error);
    listing->module_count = state.module + 1;
    free(state.function_named);
    return parsed;
}
