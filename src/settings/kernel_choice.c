// What the `kernel` setting picks from a list of names.
#include "settings/settings.h"

#include "base/alloc.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 10 };

static bool is_exactly(const char *name, const char *wanted)
{
    return strcmp(name, wanted) == 0;
}

// `saxpy` in `void ns::saxpy<float>(float *)`, but not in `saxpy2(float *)`.
static bool has_word(const char *name, const char *wanted)
{
    for (const char *at = name; (at = strstr(at, wanted)); at++)
        if ((at == name || !text_is_name_character(at[-1])) && !text_is_name_character(at[strlen(wanted)]))
            return true;
    return false;
}

static bool has_part(const char *name, const char *wanted)
{
    return text_find(name, wanted) != NULL;
}

// A demangled name has its own spaces, and suffixes on its numbers: `scan<float,32>` is `scan<float, 32u>`.
static void write_plainly(const char *name, char *plain, size_t size)
{
    size_t length = 0;
    for (const char *at = name; *at && length + 1 < size; at++) {
        if (at > name && text_is_digit(at[-1]) && strchr(",>", at[strspn(at, "ulUL")]))
            at += strspn(at, "ulUL");
        if (!*at)
            break;
        if (*at != ' ' || (at > name && text_is_name_character(at[-1]) && text_is_name_character(at[1])))
            plain[length++] = *at;
    }
    plain[length] = '\0';
}

static bool is_instance(const char *name, const char *wanted)
{
    char plain_name[SETTING_TEXT_MAX], plain_wanted[SETTING_TEXT_MAX];
    write_plainly(name, plain_name, sizeof plain_name);
    write_plainly(wanted, plain_wanted, sizeof plain_wanted);
    return strchr(wanted, '<') && has_word(plain_name, plain_wanted);
}

bool kernel_names_agree(const char *a, const char *b)
{
    static const char UNNAMED[] = "(anonymous namespace)::";
    char plain[2][SETTING_TEXT_MAX];
    for (int i = 0; i < 2; i++) {
        const char *name = i ? b : a;
        name += text_starts(name, "void ") ? strlen("void ") : 0;
        write_plainly(name + (text_starts(name, UNNAMED) ? strlen(UNNAMED) : 0), plain[i], sizeof plain[i]);
        plain[i][strcspn(plain[i], "(")] = '\0';
    }
    return strcmp(plain[0], plain[1]) == 0;
}

static bool list_kernels(const char *const *names, size_t count, Error *error)
{
    for (size_t i = 0; i < MIN(count, MOST_LISTED); i++)
        error_append(error, "\n  %zu  %.100s", i, names[i]);
    if (count > MOST_LISTED)
        error_append(error, "\n  and %zu more", count - MOST_LISTED);
    return false;
}

bool settings_pick_kernel(const Settings *settings, const char *const *names, size_t count, size_t *index,
                          Error *error)
{
    static bool (*const tests[])(const char *, const char *) = {is_exactly, has_word, is_instance, has_part};
    const char *wanted = settings_has(settings, SETTING_KERNEL) ? settings->kernel : "0";
    if (wanted[strspn(wanted, "0123456789")] == '\0') {
        unsigned long long number = strtoull(wanted, NULL, 10);
        *index = number < count ? (size_t)number : 0;
        if (number < count)
            return true;
        error_set(error, "there is no kernel %.30s: there %s %zu, counted from 0", wanted,
                  count == 1 ? "is" : "are", count);
        return list_kernels(names, count, error);
    }
    for (size_t t = 0; t < COUNT_OF(tests); t++) {
        size_t first = count;
        for (size_t i = 0; i < count; i++) {
            if (!tests[t](names[i], wanted))
                continue;
            first = MIN(first, i);
            if (strcmp(names[first], names[i]) != 0) {
                error_set(error,
                          "several kernels match '%.60s'; give more of the name, or an index:", wanted);
                return list_kernels(names, count, error);
            }
        }
        *index = first < count ? first : 0;
        if (first < count)
            return true;
    }
    Suggestion suggestion = {.typed = wanted};
    for (size_t i = 0; i < count; i++)
        suggestion_offer(&suggestion, names[i]);
    error_set(error, "there is no kernel '%.60s'", wanted);
    suggestion_explain(&suggestion, error);
    return list_kernels(names, count, error);
}
