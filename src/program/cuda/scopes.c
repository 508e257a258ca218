// What names stand for.
#include "base/text.h"
#include "program/cuda/translator.h"

NameScope *scope_new(Translator *t, NameScope *outer)
{
    return NEW(t->compiler, NameScope, outer, .prefix = outer ? outer->prefix : "");
}

Symbol *scope_add(Translator *t, NameScope *scope, const char *name, NameKind kind)
{
    return scope->symbols = NEW(t->compiler, Symbol, name, kind, .next = scope->symbols);
}

static Symbol *find_declared(Translator *t, const NameScope *scope, const char *name)
{
    size_t count = 0;
    Symbol *symbol = scope->symbols;
    for (; symbol && symbol->name != name; symbol = symbol->next)
        count++;
    compiler_spend(t->compiler, t->cursor.at, count / 256);
    return symbol;
}

Symbol *scope_find_own(Translator *t, const NameScope *scope, const char *name)
{
    Symbol *symbol = find_declared(t, scope, name);
    for (size_t i = 0; !symbol && i < scope->used.count; i++)
        symbol = find_declared(t, scope->used.items[i], name);
    return symbol;
}

Symbol *scope_find(Translator *t, const NameScope *scope, const char *name)
{
    Symbol *symbol = NULL;
    for (; scope && !symbol; scope = scope->outer)
        symbol = scope_find_own(t, scope, name);
    return symbol;
}

static NameScope *scope_inside(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_TYPE && symbol->value.type->record     ? symbol->value.type->record->members
           : symbol->kind == SYMBOL_SCOPE || symbol->kind == SYMBOL_TYPE ? symbol->scope
                                                                         : NULL;
}

Symbol *read_name(Translator *t)
{
    const NameScope *within = accept(t, "::") ? t->globals : NULL;
    for (;;) {
        accept(t, "template");
        const Token *name = expect_name(t);
        Symbol *symbol =
            within ? scope_find_own(t, within, name->text) : scope_find(t, t->cursor.scope, name->text);
        if (symbol && symbol->kind == SYMBOL_BROKEN)
            compiler_fail_again(t->compiler, symbol->error);
        // Inside a template, its name alone is the instance.
        const Record *own = symbol && symbol->kind == SYMBOL_TYPE ? symbol->value.type->record : NULL;
        if (at(t, "<") && own && own->pattern && own->pattern->name == name->text)
            symbol = (Symbol *)own->pattern;
        if (symbol && symbol->kind == SYMBOL_TEMPLATE)
            symbol = NEW(t->compiler, Symbol, name->text, SYMBOL_TYPE,
                         .value.type = record_instantiate(t, symbol));
        if (!symbol || !at(t, "::") || !(within = scope_inside(symbol)))
            return symbol;
        advance(t);
    }
}

void fail_undeclared(Translator *t, const Token *name)
{
    static const char *const libraries[][2] = {
        {" half half2 __half __half2 __nv_bfloat16 __nv_bfloat162 __float2half __half2float ",
         "half precision"},
        {" wmma nvcuda ", "tensor cores"},
        {" cg cooperative_groups thread_block this_thread_block ", "cooperative groups"},
        {" cub thrust cuda curandState ", "CUDA's libraries"},
        {" tex1D tex2D tex3D tex1Dfetch cudaTextureObject_t ", "textures"},
        {" malloc free ", "malloc and free"},
    };
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (token_is_among(name, libraries[i][0]))
            compiler_refuse(t->compiler, name,
                            compiler_format(t->compiler, "%s ('%s')", libraries[i][1], name->text));
    Suggestion suggestion = {.typed = name->text};
    for (const NameScope *scope = t->is_host ? NULL : t->cursor.scope; scope; scope = scope->outer)
        for (const Symbol *symbol = scope->symbols; symbol; symbol = symbol->next)
            suggestion_offer(&suggestion, symbol->name);
    Error error;
    error_at(&error, name->file, name->line, "'%.60s' is not declared", name->text);
    suggestion_explain(&suggestion, &error);
    error_append(&error,
                 "\nIf a system header declares it, the built-in compiler lacks it; nvcc would take it.");
    compiler_fail_again(t->compiler, &error);
}
