#include "program/sass/listing_parser.h"

#include "base/alloc.h"
#include "base/text.h"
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

static bool line_marks_listing(const char *line, size_t length)
{
    static const char *const OPENINGS[] = {"code for sm_", ".headerflags", ".elftype", "Fatbin elf code",
                                           ".text."};
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++)
        if (text_starts(line, OPENINGS[i]))
            return true;
    size_t address = address_length(line);
    // A sketch may end its lines in semicolons too, but has no addresses and no parameter bank.
    return memchr(line, ';', length) && (address || memmem(line, length, "c[0x0][", 7)) &&
           starts_with_opcode(line + address + strspn(line + address, " \t"));
}

bool listing_detect(const char *head, size_t length)
{
    for (const char *line = head; line < head + length && *line;) {
        line += strspn(line, " \t\n");
        size_t line_length = strcspn(line, "\n");
        if (line_marks_listing(line, line_length))
            return true;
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

static bool add_instruction(ListingState *state, char *text, int64_t address, const Line *line, Error *error)
{
    Listing *listing = state->listing;
    size_t length = strcspn(text, ";");
    if (!text[length] && line->cut) {
        notes_add(&listing->warnings, "%s:%lld: the last line is cut off, and was left out", listing->name,
                  (long long)line->number);
        return true;
    }
    if (!text[length])
        return error_set(error, "an instruction must end in a semicolon");
    if (length > LISTING_MAX_STATEMENT || listing->instruction_count == LISTING_MAX_INSTRUCTIONS)
        return error_set(error, "a listing holds at most %d instructions, each of at most %d bytes",
                         LISTING_MAX_INSTRUCTIONS, LISTING_MAX_STATEMENT);
    if (state->part != PART_CODE)
        enter_code(state, "", 0);
    ListedFunction *function = &listing->functions[state->function];
    int64_t previous = function->count ? listing->instructions[listing->instruction_count - 1].address
                                       : -(int64_t)INSTRUCTION_BYTES;
    if (address >= 0 && address <= previous)
        return error_set(error, "the address 0x%llx does not follow 0x%llx; is a 'Function :' line missing?",
                         (long long)address, (long long)previous);
    ListedInstruction instruction = {
        .text = interner_add(listing->texts, text, tidy_statement(text, length)),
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

    take_encoding(state, text + length + 1);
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
    size_t word = strcspn(text, " \t");
    if (text_starts(text, "Function") && strchr(" \t:", text[strlen("Function")])) {
        take_function_line(state, text + strlen("Function"));
    } else if (text_starts(text, "code for") || text_starts(text, "Fatbin ") ||
               text_starts(text, "Resource usage")) {
        listing_begin_module(state, text);
        state->part = text_starts(text, "Fatbin ptx") ? PART_SKIPPED : state->part;
    } else if (text_starts(text, "REG:")) {
        listing_resource_usage(state, text);
    } else if (!text[word] && text[word - 1] == ':') {
        take_label(state, text, word - 1);
    } else {
        return false;
    }
    return true;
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
    size_t skip = address_length(text);
    int64_t address = skip ? (int64_t)strtoul(text + 2, NULL, 16) : -1;
    text = text_trim(text + skip);
    if (!*text || take_heading(state, text))
        return true;
    bool too_old = state->architecture && state->architecture < LISTING_FIRST_ARCHITECTURE;
    bool may_be_code = !too_old && (state->part == PART_CODE || state->part == PART_OUTSIDE);
    if (*text == '.')
        listing_directive(state, text);
    else if (text_starts(text, "/*") && may_be_code)
        take_encoding(state, text);
    else if (may_be_code &&
             (skip || (strchr(text, ';') && (state->part == PART_CODE || starts_with_opcode(text)))))
        return add_instruction(state, text, address, line, error);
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
