#include "program/sass/operand.h"

#include "base/alloc.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TOKEN_SIZE = 96 };

static const Operand BLANK = {
    .reg = REGISTER_NONE, .uniform = REGISTER_NONE, .descriptor = REGISTER_NONE, .words = 1, .scale = 1};

static bool parse_integer(const char *text, int64_t *value)
{
    const char *digits = text + (*text == '-' || *text == '+');
    if (!text_is_digit(*digits))
        return false;
    char *end;
    uint64_t magnitude = strtoull(digits, &end, text_starts(digits, "0x") ? 16 : 10);
    *value = (int64_t)(*text == '-' ? 0 - magnitude : magnitude);
    return *end == '\0' && end - digits <= 18;
}

// As strtod, whose decimal mark would follow the locale.
static bool parse_real(const char *text, double *value)
{
    if (text_same(text, "INF") || text_same(text, "QNAN") || text_same(text, "SNAN") ||
        text_same(text, "NAN")) {
        *value = text_same(text, "INF") ? INFINITY : NAN;
        return true;
    }
    const char *point = strchr(text, '.');
    size_t decimals = point ? strspn(point + 1, "0123456789") : 0;
    size_t whole = strspn(text, "0123456789");
    const char *rest = text + whole + (point ? decimals + 1 : 0);
    int64_t exponent = 0;
    if (!whole || (point && point != text + whole) ||
        (*rest && (text_lower(*rest) != 'e' || !parse_integer(rest + 1, &exponent))))
        return false;
    char plain[2 * TOKEN_SIZE];
    text_print(plain, sizeof plain, "%.*s%.*se%d", (int)whole, text, (int)decimals, point ? point + 1 : "",
               (int)CLAMP(exponent, -9999, 9999) - (int)decimals);
    *value = strtod(plain, NULL);
    return true;
}

static void apply_suffix(const char *suffix, Operand *operand)
{
    if (text_same(suffix, "reuse"))
        operand->reuse = true;
    else if (text_same(suffix, "H0_H0") || text_same(suffix, "H0"))
        operand->halves = HALVES_LOW;
    else if (text_same(suffix, "H1_H1") || text_same(suffix, "H1"))
        operand->halves = HALVES_HIGH;
    else if (text_same(suffix, "H0_H1"))
        operand->halves = HALVES_SWAPPED;
    else if (text_same(suffix, "F32"))
        operand->halves = HALVES_FLOAT;
    else if (text_same(suffix, "64"))
        operand->words = 2;
    else if (text_same(suffix, "U32"))
        operand->narrow_base = true;
    else if (text_upper(suffix[0]) == 'X' && text_is_digit(suffix[1]))
        operand->scale = (uint8_t)strtoul(suffix + 1, NULL, 10);
    else if (text_upper(suffix[0]) == 'B' && suffix[1] >= '0' && suffix[1] <= '3')
        operand->byte = (uint8_t)(suffix[1] - '0');
}

// Applies the dotted suffixes that start at `dot`, and cuts them off.
static void take_suffixes(char *dot, Operand *operand)
{
    for (char *last; dot && (last = strrchr(dot, '.'));) {
        apply_suffix(last + 1, operand);
        *last = '\0';
    }
}

// R5, UR4, P0, RZ, PT and the like.
static bool parse_register(const char *text, OperandKind *kind, Register *reg)
{
    const char *plain = text + (text_upper(*text) == 'U');
    *reg = register_parse(text, strlen(text));
    *kind = text_upper(*plain) == 'P' ? OPERAND_PREDICATE : OPERAND_REGISTER;
    if (*reg == REGISTER_UR0 - 1) // R255 is RZ
        *reg = REGISTER_NONE;
    else if (*reg == REGISTER_NONE)
        return text_same(plain, "RZ") || text_same(plain, "PT");
    return true;
}

// The sum between brackets: R2.64+UR4+-0x10.
static bool parse_sum(char *text, Operand *operand)
{
    for (char *term = text, *next; term; term = next) {
        next = strchr(term, '+');
        if (next)
            *next++ = '\0';
        int64_t number;
        char *minus = *term ? strchr(term + 1, '-') : NULL;
        if (minus && parse_integer(minus, &number)) {
            operand->value = (int64_t)((uint64_t)operand->value + (uint64_t)number);
            *minus = '\0';
        }
        take_suffixes(strchr(term, '.'), operand);
        OperandKind kind;
        Register reg;
        if (parse_integer(term, &number))
            operand->value = (int64_t)((uint64_t)operand->value + (uint64_t)number);
        else if (parse_register(term, &kind, &reg) && kind == OPERAND_REGISTER)
            *(text_upper(*term) == 'U' ? &operand->uniform : &operand->reg) = reg;
        else
            return false;
    }
    return true;
}

// [sum], c[bank][sum], desc[UR4][sum] or gdesc[UR4].
static bool parse_bracketed(char *text, Operand *operand)
{
    char *first = strchr(text, '['), *close = strchr(first, ']');
    char *second = close && close[1] == '[' ? close + 1 : NULL;
    char *end = second ? strchr(second, ']') : close;
    if (!end)
        return false;
    take_suffixes(strchr(end, '.'), operand);
    *first++ = *close = *end = '\0';
    int64_t bank;
    if (text_same(text, "c") && second) {
        operand->kind = OPERAND_CONSTANT;
        if (!parse_integer(first, &bank) || bank < 0 || bank >= CONSTANT_BANKS)
            return false;
        operand->bank = (uint8_t)bank;
        return parse_sum(second + 1, operand);
    }
    if (*text)
        operand->descriptor = register_parse(first, strlen(first));
    if (*text && !(text_same(text, "desc") && second))
        return true;
    operand->kind = OPERAND_ADDRESS;
    return parse_sum(second ? second + 1 : first, operand);
}

// `(name), 32@lo(name) or 32@hi((function + label@srel)). A label's address already holds its function's.
static void parse_symbol(const char *text, size_t length, const SymbolResolver *symbols, Operand *operand)
{
    size_t end = length;
    while (end > 0 && (text[end - 1] == ')' || text[end - 1] == ']'))
        end--;
    if (end > 5 && strncmp(text + end - 5, "@srel", 5) == 0)
        end -= 5;
    size_t start = end;
    while (start > 0 && !strchr("( ", text[start - 1]))
        start--;
    uint64_t address;
    text_print(operand->name, sizeof operand->name, "%.*s", (int)(end - start), text + start);
    if (text[length - 1] == ']' || !symbols ||
        !symbols->find(symbols->context, text + start, end - start, &address))
        return;
    operand->kind = OPERAND_INTEGER;
    operand->is_symbol = true;
    operand->value = (int64_t)(text_starts(text, "32@hi") ? address >> 32 : address);
}

static bool parse_numbered(const char *text, const char *prefix, int64_t limit, int64_t *number)
{
    return text_starts(text, prefix) && parse_integer(text + strlen(prefix), number) && *number >= 0 &&
           *number < limit;
}

static bool parse_word(char *text, Operand *operand)
{
    if (text_starts(text, "SR_") || text_same(text, "SRZ")) {
        operand->kind = OPERAND_SPECIAL;
        text_assign(operand->name, sizeof operand->name, text);
        return true;
    }
    take_suffixes(strchr(text, '.'), operand);
    if (parse_register(text, &operand->kind, &operand->reg))
        return true;
    operand->kind = OPERAND_OTHER;
    if (text_same(text, "PR") || text_same(text, "UPR")) {
        operand->kind = OPERAND_PREDICATES;
        operand->reg = text_same(text, "PR") ? REGISTER_P0 : REGISTER_UP0;
    } else if (parse_numbered(text, "B", CONVERGENCE_BARRIERS, &operand->value)) {
        operand->kind = OPERAND_CONVERGENCE;
    } else if (parse_numbered(text, "SB", SCOREBOARD_COUNT, &operand->value) ||
               parse_numbered(text, "gsb", SCOREBOARD_COUNT, &operand->value)) {
        operand->kind = OPERAND_SCOREBOARD;
    }
    // What is spelt like a register must be one.
    const char *plain = text + (text_upper(*text) == 'U');
    return !(*plain && strchr("RPrp", *plain) && text_is_digit(plain[1]));
}

static bool parse_operand(const char *token, size_t length, const SymbolResolver *symbols, Operand *operand)
{
    *operand = BLANK;
    if (memchr(token, '(', length)) {
        parse_symbol(token, length, symbols, operand);
        return true;
    }
    if (length >= TOKEN_SIZE)
        return false;
    char text[TOKEN_SIZE] = "";
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        char c = token[i];
        operand->absolute |= c == '|';
        operand->negate |= !kept && c == '-';
        operand->invert |= !kept && (c == '~' || c == '!');
        if (c != '|' && c != ' ' && (kept || !strchr("+-~!", c)))
            text[kept++] = c;
    }
    if (*text == '{') {
        operand->kind = OPERAND_SCOREBOARDS;
        for (const char *c = text; *c; c++)
            operand->value |= *c >= '0' && *c < '0' + SCOREBOARD_COUNT ? 1 << (*c - '0') : 0;
    } else if (text_starts(text, "0x")) {
        operand->kind = OPERAND_INTEGER;
        if (!parse_integer(text, &operand->value))
            return false;
        operand->value = (int64_t)(operand->negate ? 0 - (uint64_t)operand->value : (uint64_t)operand->value);
        operand->negate = false;
    } else if (parse_real(text, &operand->real)) {
        operand->kind = OPERAND_REAL;
        operand->real = operand->negate ? -operand->real : operand->real;
        operand->negate = false;
    } else {
        return strchr(text, '[') ? parse_bracketed(text, operand) : parse_word(text, operand);
    }
    return true;
}

// Up to the next comma or space outside brackets; 0 if a bracket stays open.
static size_t token_length(const char *text)
{
    int depth = 0;
    size_t length = 0;
    for (; text[length]; length++) {
        char c = text[length];
        depth += (c == '[' || c == '(' || c == '{') - (c == ']' || c == ')' || c == '}');
        if (depth == 0 && (c == ',' || (c == ' ' && text[length + 1] != '[')))
            break;
    }
    return depth == 0 ? length : 0;
}

static bool parse_head(const char **text, const SymbolResolver *symbols, Statement *statement, Error *error)
{
    statement->guard = BLANK;
    statement->guard.kind = OPERAND_PREDICATE;
    size_t length = strcspn(*text, " ");
    if (**text == '@') {
        if (!parse_operand(*text + 1, length - 1, symbols, &statement->guard) ||
            statement->guard.kind != OPERAND_PREDICATE)
            return error_set(error, "the guard '%.*s' is not a predicate", (int)length, *text);
        *text += length + strspn(*text + length, " ");
        length = strcspn(*text, " ");
    }
    bool plain = text_is_letter(**text) && length < MNEMONIC_SIZE;
    for (size_t i = 0; plain && i < length; i++)
        plain = text_is_letter((*text)[i]) || text_is_digit((*text)[i]) || strchr("._", (*text)[i]);
    if (!plain)
        return error_set(error, "expected an opcode, not '%.*s'", (int)MIN(length, MNEMONIC_SIZE), *text);
    text_print(statement->mnemonic, MNEMONIC_SIZE, "%.*s", (int)length, *text);
    *text += length;
    return true;
}

bool statement_parse(const char *text, const SymbolResolver *symbols, Statement *statement, Error *error)
{
    statement->count = 0;
    if (!parse_head(&text, symbols, statement, error))
        return false;
    // A scheduling remark (&wr=0, ?WAIT4) ends the operands.
    for (text += strspn(text, ", "); *text && !strchr("&?", *text); text += strspn(text, ", ")) {
        size_t length = token_length(text);
        if (length == 0)
            return error_set(error, "the brackets in '%.60s' do not match", text);
        if (statement->count == STATEMENT_MAX_OPERANDS)
            return error_set(error, "an instruction has at most %d operands", STATEMENT_MAX_OPERANDS);
        if (!parse_operand(text, length, symbols, &statement->operands[statement->count++]))
            return error_set(error, "cannot read the operand '%.*s'", (int)MIN(length, TOKEN_SIZE), text);
        text += length;
    }
    return true;
}
