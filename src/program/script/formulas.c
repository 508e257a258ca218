#include "program/script/formulas.h"

#include "base/text.h"
#include "program/script/script.h"

static bool resolve_macro(void *context, const char *name, ExprName *meaning, Error *error)
{
    const Settings *settings = context;
    for (int i = 0; i < settings->macro_count; i++) {
        if (text_same(settings->macros[i].name, name)) {
            *meaning = (ExprName){0};
            return expr_evaluate_real(settings->macros[i].value, NULL, NULL, &meaning->constant, error);
        }
    }
    return error_set(error, "'%s' is no macro; give it with -D NAME=VALUE", name);
}

bool formulas_apply(Settings *settings, Error *error)
{
    Settings before = *settings;
    bool is_good = true;
    for (const Formula *at = before.formulas; is_good && at < before.formulas + before.formula_count; at++) {
        Buffer value = {0};
        Error cause = {0};
        is_good = (script_expand(at->text, resolve_macro, &before, &value, &cause) &&
                   settings_parse(settings, at->id, buffer_text(&value), &cause)) ||
                  error_usage(error, "--%s %s: %s", setting_info(at->id)->name, at->text, cause.message);
        buffer_free(&value);
    }
    for (int i = 0; i < before.formula_count; i++)
        settings->formulas[i] = before.formulas[i];
    settings->formula_count = before.formula_count;
    return is_good;
}
