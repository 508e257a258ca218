#include "base/units.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct UnitSize {
    const char *name;
    double size;
} UnitSize;

double units_ns_in(const char *unit)
{
    static const UnitSize prefixes[] = {{"n", 1},        {"u", 1e3}, {"\u00b5", 1e3},
                                        {"\u03bc", 1e3}, {"m", 1e6}, {"", 1e9}};
    const UnitSize *prefix = prefixes;
    while (!text_starts(unit, prefix->name))
        prefix++;
    unit += strlen(prefix->name);
    return text_same(unit, "s") || text_same(unit, "sec") || text_same(unit, "second") ? prefix->size : 0;
}

double units_bytes_in(const char *unit, int kilo)
{
    static const char prefixes[] = "kmgt";
    const char *prefix = *unit ? strchr(prefixes, text_lower(*unit)) : NULL;
    bool is_binary = prefix && text_lower(unit[1]) == 'i';
    unit += (prefix != NULL) + is_binary;
    if (!text_same(unit, "B") && !text_same(unit, "byte") && !text_same(unit, "bytes"))
        return 0;
    return prefix ? pow(is_binary ? KIB : kilo, (double)(prefix - prefixes + 1)) : 1;
}

static double typed_bytes_in(const char *unit)
{
    return *unit ? units_bytes_in(unit, 1000) : 1;
}

// Reads the first `length` bytes of `text` as a number that is not negative and a unit.
static bool parse_quantity(const char *text, size_t length, double (*size_of)(const char *unit),
                           double *value)
{
    char copy[80];
    if (length >= sizeof copy)
        return false;
    text_assign(copy, length + 1, text);
    text_straighten(copy);
    char *number = text_trim(copy), *unit = number + strlen(number);
    while (unit > number && !text_is_digit(unit[-1]))
        unit--;
    double size = size_of(text_trim(unit));
    *unit = '\0';
    if (size == 0 || !number_real(number, NUMBER_POINT, value, NULL))
        return false;
    *value *= size;
    return *value >= 0 && *value < 0x1p62;
}

bool units_parse_bytes(const char *text, int64_t *bytes, Error *error)
{
    double value;
    if (number_integer(text, NUMBER_POINT, bytes, NULL) && *bytes >= 0)
        return true;
    if (!parse_quantity(text, strlen(text), typed_bytes_in, &value))
        return error_set(error, "'%.60s' is not a size, such as 4096, 48KiB or 64MB", text);
    *bytes = llround(value);
    return true;
}

bool units_parse_time(const char *text, double *ns, Error *error)
{
    return parse_quantity(text, strlen(text), units_ns_in, ns) ||
           error_set(error, "'%.60s' is not a time, such as 500ns, 20us or 2ms", text);
}

bool units_parse_bandwidth(const char *text, double *bytes_per_second, Error *error)
{
    return (text_ends(text, "/s") &&
            parse_quantity(text, strlen(text) - 2, typed_bytes_in, bytes_per_second)) ||
           error_set(error, "'%.60s' is not a bandwidth, such as 50GB/s", text);
}

static double flops_in(const char *unit)
{
    static const UnitSize prefixes[] = {{"k", 1e3},  {"m", 1e6},  {"g", 1e9},
                                        {"t", 1e12}, {"p", 1e15}, {"", 1}};
    const UnitSize *prefix = prefixes;
    while (!text_starts(unit, prefix->name))
        prefix++;
    unit += strlen(prefix->name);
    return text_same(unit, "FLOP/s") || text_same(unit, "FLOPS") ? prefix->size : 0;
}

bool units_parse_flop_rate(const char *text, double *flops_a_second, Error *error)
{
    return parse_quantity(text, strlen(text), flops_in, flops_a_second) ||
           error_set(error, "'%.60s' is not a rate of FLOPs, such as 1.5TFLOP/s", text);
}

ShortText units_count(int64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    ShortText result = {{0}};
    char *out = result.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && digits[i - 1] != '-' && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

static ShortText rounded(double value, int decimals, const char *suffix)
{
    ShortText result = {"unknown"};
    if (isnan(value))
        return result;
    char digits[32];
    int length = fabs(value) < 1e15 ? snprintf(digits, sizeof digits, "%.*f", decimals, value)
                                    : snprintf(digits, sizeof digits, "%.3g", value);
    if (strchr(digits, '.') && !strchr(digits, 'e')) {
        while (digits[length - 1] == '0')
            length--;
        digits[length - (digits[length - 1] == '.')] = '\0';
    }
    text_print(result.text, sizeof result.text, "%s%s", strcmp(digits, "-0") == 0 ? "0" : digits, suffix);
    return result;
}

ShortText units_percent(double fraction)
{
    if (fraction > 0 && fraction < 0.0005)
        return (ShortText){"<0.1%"};
    if (fraction < 1 && fraction >= 0.9995)
        return (ShortText){">99.9%"};
    return rounded(fraction * 100, 1, "%");
}

ShortText units_real(double value)
{
    return rounded(value, 2, "");
}

ShortText units_bytes(int64_t bytes)
{
    static const UnitSize steps[] = {
        {" GiB", 0x1p30}, {" GB", 1e9}, {" MiB", 0x1p20}, {" MB", 1e6}, {" KiB", 0x1p10}};
    double value = (double)bytes;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (bytes != 0 && fmod(value, steps[i].size) == 0 && value / steps[i].size < 10000)
            return rounded(value / steps[i].size, 0, steps[i].name);
    if (value >= 1e6)
        return value >= 1e9 ? rounded(value / 1e9, 2, " GB") : rounded(value / 1e6, 2, " MB");
    ShortText result;
    text_print(result.text, sizeof result.text, "%s B", units_count(bytes).text);
    return result;
}

ShortText units_time(double ns)
{
    static const UnitSize steps[] = {{" s", 1e9}, {" ms", 1e6}, {" us", 1e3}};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (fabs(ns) >= steps[i].size)
            return rounded(ns / steps[i].size, 2, steps[i].name);
    return rounded(ns, 0, " ns");
}

ShortText units_scaled(double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t step = 0;
    for (; value >= 999.5 && step + 1 < sizeof prefixes / sizeof *prefixes; step++)
        value /= 1000;
    ShortText out = {"unknown"};
    if (!isnan(value))
        text_print(out.text, sizeof out.text, "%.3g %s%s", value, prefixes[step], unit);
    return out;
}
