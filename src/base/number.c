#include "base/number.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIGIT_LIMIT = 96, EXPONENT_LIMIT = 9999 };

// A number as written: digits x 10^(exponent - decimals).
typedef struct Decimal {
    char digits[DIGIT_LIMIT + 1];
    int count;
    int decimals;
    int exponent;
    bool has_exponent;
    bool negative;
} Decimal;

static int take_digits(const char **at, Decimal *decimal)
{
    int taken = 0;
    for (; text_is_digit(**at) && decimal->count < DIGIT_LIMIT; taken++)
        decimal->digits[decimal->count++] = *(*at)++;
    return taken;
}

static bool take_sign(const char **at)
{
    bool negative = **at == '-';
    *at += negative || **at == '+';
    return negative;
}

// Groups must be real ones: three digits after one to three (or India's twos before the last).
static bool take_whole_part(const char **at, char group_mark, Decimal *decimal)
{
    int first = take_digits(at, decimal), last = 3;
    char mark = **at;
    if (mark != group_mark && mark != ' ' && mark != '\'' && mark != '_')
        return true;
    if (first < 1 || first > 3 || decimal->digits[0] == '0')
        return false;
    while (**at == mark) {
        ++*at;
        last = take_digits(at, decimal);
        if (last != 3 && !(last == 2 && mark == ','))
            return false;
    }
    return last == 3;
}

static bool take_exponent(const char **at, Decimal *decimal)
{
    if (text_lower(**at) != 'e')
        return true;
    ++*at;
    bool negative = take_sign(at);
    for (; text_is_digit(**at) && decimal->exponent <= EXPONENT_LIMIT; ++*at) {
        decimal->exponent = decimal->exponent * 10 + (**at - '0');
        decimal->has_exponent = true;
    }
    decimal->exponent *= negative ? -1 : 1;
    return decimal->has_exponent;
}

static bool read_decimal(const char *text, NumberStyle style, Decimal *decimal)
{
    *decimal = (Decimal){.negative = take_sign(&text)};
    if (!take_whole_part(&text, style == NUMBER_COMMA ? '.' : ',', decimal))
        return false;
    if (*text == (style == NUMBER_COMMA ? ',' : '.')) {
        text++;
        decimal->decimals = take_digits(&text, decimal);
    }
    return decimal->count > 0 && take_exponent(&text, decimal) && !*text;
}

typedef struct BothWays {
    Decimal as[2]; // by NUMBER_POINT and NUMBER_COMMA
    bool valid[2];
} BothWays;

static bool read_both_ways(const char *text, BothWays *ways)
{
    char copy[2 * DIGIT_LIMIT];
    ways->valid[0] = ways->valid[1] = false;
    if (strlen(text) >= sizeof copy)
        return false;
    text_assign(copy, sizeof copy, text);
    text_straighten(copy);
    const char *plain = text_trim(copy);
    for (NumberStyle style = NUMBER_POINT; style <= NUMBER_COMMA; style++)
        ways->valid[style] = read_decimal(plain, style, &ways->as[style]);
    return ways->valid[NUMBER_POINT] || ways->valid[NUMBER_COMMA];
}

NumberStyle number_style_of(const char *text)
{
    BothWays ways;
    read_both_ways(text, &ways);
    if (ways.valid[NUMBER_POINT] == ways.valid[NUMBER_COMMA])
        return NUMBER_UNSURE;
    return ways.valid[NUMBER_POINT] ? NUMBER_POINT : NUMBER_COMMA;
}

static bool is_whole(const Decimal *decimal)
{
    int fraction = decimal->decimals - decimal->exponent;
    for (int i = decimal->count - 1; i >= 0 && fraction > 0; i--, fraction--)
        if (decimal->digits[i] != '0')
            return false;
    return true;
}

static bool read_one_way(const char *text, NumberStyle style, bool whole, Decimal *decimal, Error *error)
{
    BothWays ways;
    if (!read_both_ways(text, &ways))
        return *text ? error_set(error, "'%.60s' is not a number", text)
                     : error_set(error, "a number is missing");
    const Decimal *point = &ways.as[NUMBER_POINT], *comma = &ways.as[NUMBER_COMMA];
    if (!ways.valid[NUMBER_POINT] || !ways.valid[NUMBER_COMMA]) {
        style = ways.valid[NUMBER_POINT] ? NUMBER_POINT : NUMBER_COMMA;
    } else if (point->decimals == comma->decimals) {
        style = NUMBER_POINT;
    } else if (style == NUMBER_UNSURE) {
        if (!whole || is_whole(point) == is_whole(comma))
            return error_set(
                error,
                "'%.60s' is ambiguous: its mark could be a decimal mark or a thousands separator; "
                "leave thousands separators out",
                text);
        style = is_whole(point) ? NUMBER_POINT : NUMBER_COMMA;
    }
    *decimal = ways.as[style];
    return true;
}

static bool too_large(const char *text, Error *error)
{
    return error_set(error, "'%.60s' is too large", text);
}

static bool read_hex(const char *text, const char *digits, uint64_t *value, Error *error)
{
    size_t count = strspn(digits, "0123456789abcdefABCDEF");
    if (count == 0 || digits[count])
        return error_set(error, "'%.60s' is not a number", text);
    if (count - strspn(digits, "0") > 16)
        return too_large(text, error);
    *value = strtoull(digits, NULL, 16);
    return true;
}

static bool read_magnitude(const char *text, NumberStyle style, uint64_t *value, bool *negative, Error *error)
{
    const char *at = text;
    *negative = take_sign(&at);
    if (at[0] == '0' && text_lower(at[1]) == 'x')
        return read_hex(text, at + 2, value, error);

    uint64_t sum = 0;
    int count = 0;
    for (; text_is_digit(at[count]) && count < 19; count++)
        sum = sum * 10 + (uint64_t)(at[count] - '0');
    if (count > 0 && !at[count]) {
        *value = sum;
        return true;
    }

    Decimal decimal = {0};
    if (!read_one_way(text, style, true, &decimal, error))
        return false;
    if (!is_whole(&decimal))
        return error_set(error, "'%.60s' is not a whole number%s", text,
                         number_style_of(text) == NUMBER_UNSURE && !decimal.has_exponent
                             ? "; if its mark stands between thousands, leave it out"
                             : "");
    int zeros = decimal.exponent - decimal.decimals;
    // "1e6" is how people type a million; "3.4456E+10" and "3E+10" are what spreadsheets leave of a number.
    if (zeros > 0 && (decimal.decimals > 1 || strstr(text, "E+")))
        return error_set(
            error,
            "'%.60s' has lost precision: it was rounded to scientific notation, as spreadsheets do; "
            "go back to the original file, or format the column as whole numbers before saving",
            text);
    *value = 0;
    *negative = decimal.negative;
    for (int i = 0; i < decimal.count + zeros; i++) {
        uint64_t digit = i < decimal.count ? (uint64_t)(decimal.digits[i] - '0') : 0;
        if (__builtin_mul_overflow(*value, 10, value) || __builtin_add_overflow(*value, digit, value))
            return too_large(text, error);
    }
    return true;
}

bool number_unsigned(const char *text, NumberStyle style, uint64_t *value, Error *error)
{
    bool negative;
    if (!read_magnitude(text, style, value, &negative, error))
        return false;
    return !negative || *value == 0 || error_set(error, "'%.60s' is negative", text);
}

bool number_integer(const char *text, NumberStyle style, int64_t *value, Error *error)
{
    uint64_t magnitude = 0;
    bool negative;
    if (!read_magnitude(text, style, &magnitude, &negative, error))
        return false;
    if (magnitude > (uint64_t)INT64_MAX + negative)
        return too_large(text, error);
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

bool number_real(const char *text, NumberStyle style, double *value, Error *error)
{
    Decimal decimal = {0};
    if (!read_one_way(text, style, false, &decimal, error))
        return false;
    char plain[DIGIT_LIMIT + 16];
    snprintf(plain, sizeof plain, "%s%se%d", decimal.negative ? "-" : "", decimal.digits,
             decimal.exponent - decimal.decimals);
    *value = strtod(plain, NULL);
    return isfinite(*value) || too_large(text, error);
}

bool number_typed_integer(const char *text, int64_t *value, Error *error)
{
    return number_integer(text, NUMBER_POINT, value, error) &&
           (strchr(text, ',') || number_integer(text, NUMBER_UNSURE, value, error));
}
