#include "program/cuda/macros.h"

#include "program/cuda/lexer.h"

typedef LIST(Tokens) MacroArguments;

MacroDefinition *macros_find(const Macros *macros, const char *name)
{
    compiler_spend(macros->compiler, NULL, 1 + macros->definitions.count / 16);
    for (size_t i = 0; i < macros->definitions.count; i++)
        if (macros->definitions.items[i].name == name)
            return &macros->definitions.items[i];
    return NULL;
}

void macros_undefine(Macros *macros, const char *name)
{
    MacroDefinition *known = macros_find(macros, name);
    if (known && !known->is_given)
        *known = macros->definitions.items[--macros->definitions.count];
}

void macros_define(Macros *macros, const Token *name, const Token *end, bool is_given)
{
    Compiler *compiler = macros->compiler;
    if (name == end || name->kind != TOKEN_NAME)
        compiler_fail(compiler, name - 1, "#define needs a name");
    MacroDefinition macro = {.name = name->text, .body = name + 1, .end = end, .is_given = is_given};
    macro.takes_arguments = macro.body < end && token_is(macro.body, "(") && !macro.body->follows_space;
    for (const Token *at = macro.body; macro.takes_arguments && !token_is(at, ")"); macro.body = ++at + 1) {
        if (at + 1 >= end)
            compiler_fail(compiler, name, "the parameters of the macro %s lack their ')'", name->text);
        macro.is_variadic |= token_is(at, "...");
        if (at->kind == TOKEN_NAME || (token_is(at, "...") && at[-1].kind != TOKEN_NAME))
            LIST_PUSH(compiler, macro.parameters,
                      at->kind == TOKEN_NAME ? at->text : compiler_format(compiler, "__VA_ARGS__"));
    }
    macros_undefine(macros, macro.name);
    if (!macros_find(macros, macro.name))
        LIST_PUSH(compiler, macros->definitions, macro);
}

// `pending` is a stack. In it, a TOKEN_END with a macro's name marks the end of that macro's expansion.
static const Token *peek(Macros *macros, Tokens *pending)
{
    for (; pending->count && LIST_LAST(*pending).kind == TOKEN_END; pending->count--)
        macros_find(macros, LIST_LAST(*pending).text)->is_active = false;
    return pending->count ? &LIST_LAST(*pending) : NULL;
}

static MacroArguments take_arguments(Macros *macros, const MacroDefinition *macro, const Token *call,
                                     Tokens *pending)
{
    Compiler *compiler = macros->compiler;
    MacroArguments arguments = {0};
    LIST_PUSH(compiler, arguments, (Tokens){0});
    pending->count--;
    for (int depth = 0;;) {
        if (!peek(macros, pending))
            compiler_fail(compiler, call, "the arguments of the macro %s lack their ')'", macro->name);
        Token token = pending->items[--pending->count];
        depth += token_is(&token, "(") - token_is(&token, ")");
        if (depth < 0)
            break;
        if (depth == 0 && token_is(&token, ",") &&
            !(macro->is_variadic && arguments.count == macro->parameters.count))
            LIST_PUSH(compiler, arguments, (Tokens){0});
        else
            LIST_PUSH(compiler, LIST_LAST(arguments), token);
    }
    if (macro->is_variadic && arguments.count < macro->parameters.count)
        LIST_PUSH(compiler, arguments, (Tokens){0});
    if (arguments.count != MAX(macro->parameters.count, (size_t)1))
        compiler_fail(compiler, call, "the macro %s takes %zu arguments, not %zu", macro->name,
                      macro->parameters.count, arguments.count);
    return arguments;
}

static const Tokens *argument_for(const MacroDefinition *macro, const MacroArguments *arguments,
                                  const Token *token)
{
    for (size_t i = 0; token < macro->end && i < macro->parameters.count; i++)
        if (macro->parameters.items[i] == token->text)
            return &arguments->items[i];
    return NULL;
}

static Token quoted(Compiler *compiler, const Tokens *argument, Token place)
{
    LIST(char) text = {0};
    for (size_t i = 0; i < argument->count; i++) {
        const Token *token = &argument->items[i];
        if (i > 0 && token->follows_space)
            LIST_PUSH(compiler, text, ' ');
        for (const char *at = token->text; *at; at++) {
            if (*at == '"' || *at == '\\')
                LIST_PUSH(compiler, text, '\\');
            LIST_PUSH(compiler, text, *at);
        }
    }
    place.kind = TOKEN_STRING;
    place.text = compiler_format(compiler, "\"%.*s\"", (int)text.count, text.count ? text.items : "");
    return place;
}

static void paste(Compiler *compiler, Tokens *out, const Token *right)
{
    Token left = out->items[--out->count];
    Tokens joined = lexer_split(compiler, compiler_format(compiler, "%s%s", left.text, right->text),
                                left.file, left.in_library);
    for (size_t i = 0; i + 1 < joined.count; i++) {
        joined.items[i].line = left.line;
        LIST_PUSH(compiler, *out, joined.items[i]);
    }
}

static Tokens substitute(Macros *macros, const MacroDefinition *macro, const MacroArguments *arguments,
                         const Token *call)
{
    Compiler *compiler = macros->compiler;
    Tokens out = {0};
    bool has_left = false; // for ## to join to
    for (const Token *at = macro->body; at < macro->end; at++) {
        bool is_joined = token_is(at, "##") && at + 1 < macro->end;
        at += is_joined;
        Token own = *at;
        own.file = call->file, own.line = call->line, own.in_library = call->in_library;
        const Tokens *argument = argument_for(macro, arguments, at);
        Tokens piece = argument ? *argument : (Tokens){&own, 1, 1};
        if (token_is(at, "#") && argument_for(macro, arguments, at + 1)) {
            own = quoted(compiler, argument_for(macro, arguments, ++at), own);
        } else if (argument && !is_joined && !(at + 1 < macro->end && token_is(at + 1, "##"))) {
            piece = (Tokens){0};
            macros_expand(macros, argument->items, argument->count, &piece);
        }
        if (is_joined && has_left && !piece.count && macro->is_variadic && out.count &&
            token_is(&LIST_LAST(out), ","))
            out.count--;
        for (size_t i = 0; i < piece.count; i++) {
            if (i == 0 && is_joined && has_left && out.count)
                paste(compiler, &out, piece.items);
            else
                LIST_PUSH(compiler, out, piece.items[i]);
        }
        has_left = piece.count || (is_joined && has_left);
    }
    return out;
}

static void push_all(Compiler *compiler, Tokens *pending, const Token *tokens, size_t count)
{
    compiler_spend(compiler, count ? tokens : NULL, count + 1);
    while (count > 0)
        LIST_PUSH(compiler, *pending, tokens[--count]);
}

void macros_expand(Macros *macros, const Token *tokens, size_t count, Tokens *out)
{
    Compiler *compiler = macros->compiler;
    Tokens pending = {0};
    compiler_enter(compiler, count ? tokens : NULL);
    push_all(compiler, &pending, tokens, count);
    while (peek(macros, &pending)) {
        Token token = pending.items[--pending.count];
        MacroDefinition *macro =
            token.kind == TOKEN_NAME && !token.is_final ? macros_find(macros, token.text) : NULL;
        token.is_final = macro && macro->is_active;
        if (token_is(&token, "__LINE__")) {
            token.kind = TOKEN_NUMBER;
            token.text = compiler_format(compiler, "%u", token.line);
        }
        if (!macro || token.is_final ||
            (macro->takes_arguments && !(peek(macros, &pending) && token_is(&LIST_LAST(pending), "(")))) {
            LIST_PUSH(compiler, *out, token);
            continue;
        }
        MacroArguments arguments =
            macro->takes_arguments ? take_arguments(macros, macro, &token, &pending) : (MacroArguments){0};
        Tokens body = substitute(macros, macro, &arguments, &token);
        macro->is_active = true;
        LIST_PUSH(compiler, pending, (Token){.text = macro->name});
        push_all(compiler, &pending, body.items, body.count);
    }
    compiler_leave(compiler);
}
