// What stands outside functions. A declaration that cannot be read matters only to the code that uses it.
#include "program/cuda/translator.h"

static const char ATTRIBUTE_WORDS[] = " __launch_bounds__ __align__ alignas __attribute__ decltype noexcept "
                                      "__declspec __cluster_dims__ __maxnreg__ ";

// The name of the function that is declared from `start` on, or NULL. `*parameters` is its `(`.
static Token *find_function_name(Translator *t, Token *start, Token **parameters)
{
    Token *name = NULL;
    for (Token *token = start;
         token->kind != TOKEN_END && !token_is_among(token, " ; = { } : typedef using ");) {
        if (token_is(token, "operator")) {
            *parameters = skip_to(t, token + (token_is(token + 1, "(") ? 3 : 1), " ( ");
            return token_is(*parameters, "(") ? token : NULL;
        }
        if (token_is(token, "(") && !(name && token_is_among(name, ATTRIBUTE_WORDS))) {
            // A value follows in `dim3 block(16, 16)`, and a declarator in `float (*rows)[16]`.
            const Symbol *first = scope_find(t, t->cursor.scope, token[1].text);
            bool is_variable = token[1].kind == TOKEN_NUMBER || token_is_among(token + 1, " ( * - ") ||
                               (first && first->kind == SYMBOL_VALUE);
            *parameters = token;
            return is_variable ? NULL : name;
        }
        name = token->kind == TOKEN_NAME ? token : name;
        token = token_is(token, "<") ? skip_angles(t, token) : skip_brackets(t, token);
    }
    return NULL;
}

// Behind the parameters: the `{`, `:` or `;`, and then the end of it all.
static Token *pass_function(Translator *t, Token *parameters, Token **body)
{
    Token *token = skip_to(t, skip_brackets(t, parameters), " { : ; ");
    *body = token_is_among(token, " { : ") ? token : NULL;
    while (*body && token->kind != TOKEN_END &&
           !(token_is(token, "{") && (token == *body || token[-1].kind != TOKEN_NAME)))
        token = skip_brackets(t, token);
    return skip_brackets(t, token);
}

static void break_name(Translator *t, NameScope *scope, const char *name)
{
    scope_add(t, scope, name, SYMBOL_BROKEN)->error =
        memcpy(compiler_allocate(t->compiler, 1, sizeof(Error)), &t->compiler->error, sizeof(Error));
}

static const char *function_name(Translator *t, const Function *function)
{
    const char *name = function->is_constructor ? "operator new" : function->name->text;
    for (const Token *part = function->name + 1;
         token_is(function->name, "operator") && part < function->parameters; part++)
        name = compiler_format(t->compiler, "%s%s", name, part->text);
    return compiler_format(t->compiler, "%s", name);
}

// A method that is defined outside its struct belongs in it.
static NameScope *home_of(Translator *t, const Function *function, bool is_friend)
{
    NameScope *scope = t->cursor.scope;
    if (function->name == function->start || !token_is(function->name - 1, "::"))
        return is_friend ? scope->outer : scope;
    const Symbol *owner = scope_find(t, scope, function->name[-2].text);
    return !owner                                                    ? NULL
           : owner->kind == SYMBOL_SCOPE                             ? owner->scope
           : owner->kind == SYMBOL_TYPE && owner->value.type->record ? owner->value.type->record->members
                                                                     : NULL;
}

bool take_function(Translator *t, Token *template_parameters)
{
    Function *function = NEW(t->compiler, Function, .template_parameters = template_parameters,
                             .start = t->cursor.at, .scope = t->cursor.scope);
    if (!(function->name = find_function_name(t, function->start, &function->parameters)))
        return false;
    bool is_static = false, is_friend = false;
    for (const Token *token = function->start; token < function->name; token++) {
        if (t->cursor.scope->owner && token_is_among(token, " virtual ~ "))
            compiler_refuse(t->compiler, token, token_is(token, "~") ? "destructors" : "virtual functions");
        function->is_kernel |= token_is(token, "__global__");
        is_static |= token_is(token, "static");
        is_friend |= token_is(token, "friend");
    }
    t->cursor.at = pass_function(t, function->parameters, &function->body);
    NameScope *home = home_of(t, function, is_friend);
    if (!home)
        return true;
    const Type *owner = home->owner;
    function->scope = is_friend ? function->scope : home;
    function->owner = is_static ? NULL : owner;
    function->is_constructor =
        owner &&
        function->name->text == (owner->record->pattern ? owner->record->pattern->name : owner->name);
    const char *name = function_name(t, function);
    function->qualified_name = compiler_format(t->compiler, "%s%s", home->prefix, function->name->text);
    Symbol *symbol = scope_find_own(t, home, name);
    if (!symbol || (symbol->kind != SYMBOL_FUNCTION && symbol->kind != SYMBOL_BROKEN))
        symbol = scope_add(t, home, name, SYMBOL_FUNCTION);
    function->next = symbol->function;
    symbol->function = function;
    if (function->body && !owner && !function->name->in_library)
        LIST_PUSH(t->compiler, t->functions, function);
    return true;
}

static void read_using(Translator *t)
{
    NameScope *scope = t->cursor.scope;
    if (token_is(t->cursor.at + 1, "=")) {
        const char *name = advance(t)->text;
        advance(t);
        const Type *type = read_type(t);
        scope_add(t, scope, name, SYMBOL_TYPE)->value.type = type;
        return;
    }
    bool is_namespace = accept(t, "namespace");
    const Symbol *used = read_name(t);
    if (used && is_namespace && used->kind == SYMBOL_SCOPE)
        LIST_PUSH(t->compiler, scope->used, used->scope);
    if (used && !is_namespace) {
        Symbol *copy = scope_add(t, scope, used->name, used->kind), *next = copy->next;
        *copy = *used;
        copy->next = next;
    }
    t->cursor.at = skip_to(t, t->cursor.at, " ; ");
}

bool take_alias_or_assertion(Translator *t)
{
    const Token *start = t->cursor.at;
    if (accept(t, "using")) {
        read_using(t);
    } else if (accept(t, "static_assert")) {
        Token *end = skip_brackets(t, t->cursor.at);
        expect(t, "(");
        if (!read_integer_constant(t))
            compiler_fail(t->compiler, start, "this static_assert fails%s%s", at(t, ",") ? ": " : "",
                          at(t, ",") ? t->cursor.at[1].text : "");
        t->cursor.at = end;
    } else {
        return false;
    }
    expect(t, ";");
    return true;
}

static void read_template(Translator *t)
{
    Token *list = t->cursor.at, *parameters;
    if (!at(t, "<")) {
        Token *name = find_function_name(t, list, &parameters);
        if (name)
            LIST_PUSH(t->compiler, t->instantiations, name);
        t->cursor.at = skip_statement(t, list);
        return;
    }
    t->cursor.at = skip_angles(t, list);
    if (token_is(list + 1, ">"))
        compiler_refuse(t->compiler, list, "a template's specialisation");
    if (!token_is_among(t->cursor.at, " struct class union ")) {
        if (!take_function(t, list))
            compiler_refuse(t->compiler, list, "a template of a variable or an alias");
        return;
    }
    Token *end = skip_to(t, t->cursor.at, " { : < ; ");
    if (token_is(end, "<"))
        compiler_refuse(t->compiler, list, "a template's specialisation");
    Symbol *symbol = scope_add(t, t->cursor.scope, end[-1].text, SYMBOL_TEMPLATE);
    symbol->scope = t->cursor.scope;
    symbol->template_parameters = list;
    symbol->pattern = t->cursor.at;
    t->cursor.at = skip_statement(t, end->kind == TOKEN_END ? end : end - 1);
}

static void read_one(void *context)
{
    Translator *t = context;
    if (accept(t, "template")) {
        read_template(t);
    } else if (!take_alias_or_assertion(t) && !take_function(t, NULL)) {
        read_declaration(t);
        expect(t, ";");
    }
}

// Any name that stands where a declared one does, and is not yet known, gets the error. A specialised one
// gets it too.
static void pass_broken(Translator *t, Token *start)
{
    bool is_template = token_is(start, "template") && token_is(start + 1, "<");
    Token *token = is_template ? skip_angles(t, start + 1) : start;
    for (; token->kind != TOKEN_END && !token_is_among(token, " ; } "); token = skip_brackets(t, token)) {
        if (token_is(token, "__global__") || token_is(start, "static_assert"))
            compiler_fail_again(t->compiler, &t->compiler->error);
        if (token_is(token, "{") && token > start && token_is_among(token - 1, " ) const ")) {
            t->cursor.at = skip_brackets(t, token);
            return;
        }
        token = token_is(token, "=") ? skip_to(t, token, " , ; ") - 1 : token;
        if (token->kind != TOKEN_NAME || !token_is_among(token + 1, " ; , = [ ( { : < "))
            continue;
        const Symbol *known = scope_find_own(t, t->cursor.scope, token->text);
        bool is_unfinished = known && known->kind == SYMBOL_TYPE && known->value.type->record &&
                             !known->value.type->record->is_complete;
        if (!known || is_unfinished || (is_template && token_is_among(token + 1, " < ( ")) ||
            known->kind == SYMBOL_VALUE)
            break_name(t, t->cursor.scope, token->text);
    }
    t->cursor.at = token + (token->kind != TOKEN_END);
}

static void read_declarations(Translator *t);

static void read_namespace(Translator *t)
{
    NameScope *outer = t->cursor.scope;
    const char *name = t->cursor.at->kind == TOKEN_NAME ? advance(t)->text : NULL;
    if (!at(t, "{")) {
        t->cursor.at = skip_brackets(t, skip_to(t, t->cursor.at, " ; { "));
        return;
    }
    Symbol *symbol = name ? scope_find_own(t, outer, name) : NULL;
    if (name && (!symbol || symbol->kind != SYMBOL_SCOPE)) {
        symbol = scope_add(t, outer, name, SYMBOL_SCOPE);
        symbol->scope = scope_new(t, outer);
        symbol->scope->prefix = compiler_format(t->compiler, "%s%s::", outer->prefix, name);
    }
    t->cursor.scope = symbol ? symbol->scope : outer;
    compiler_enter(t->compiler, advance(t));
    read_declarations(t);
    compiler_leave(t->compiler);
    expect(t, "}");
    t->cursor.scope = outer;
}

static void read_declarations(Translator *t)
{
    while (t->cursor.at->kind != TOKEN_END && !at(t, "}")) {
        ReadingPlace start = t->cursor;
        if (at(t, "extern") && start.at[1].kind == TOKEN_STRING && token_is(start.at + 2, "{")) {
            t->cursor.at += 2;
            read_namespace(t);
        } else if (accept(t, "namespace")) {
            read_namespace(t);
        } else if (!accept(t, ";") && !compiler_attempt(t->compiler, read_one, t)) {
            t->cursor = start;
            start_afresh(t);
            pass_broken(t, start.at);
        }
    }
}

void read_unit(Translator *t)
{
    t->cursor.scope = t->globals = scope_new(t, NULL);
    scope_add(t, t->globals, compiler_format(t->compiler, "std"), SYMBOL_SCOPE)->scope = t->globals;
    start_afresh(t);
    read_declarations(t);
    if (t->cursor.at->kind != TOKEN_END)
        compiler_fail(t->compiler, t->cursor.at, "this '}' closes nothing");
}
