// Statements, but for loops.
#include "program/cuda/translator.h"

typedef struct {
    NameScope *scope;
    size_t cells;
} Nesting;

static Nesting open_scope(Translator *t)
{
    Nesting outer = {t->cursor.scope, t->cells.count};
    t->cursor.scope = scope_new(t, outer.scope);
    return outer;
}

static void close_scope(Translator *t, Nesting outer)
{
    t->cursor.scope = outer.scope;
    drop_cells(t, outer.cells);
}

// `float(x) + 1;` is no declaration.
bool at_declaration(Translator *t)
{
    return starts_type(t) &&
           !(token_is(t->cursor.at + 1, "(") && !token_is_among(t->cursor.at + 2, " * & ") &&
             !token_is_among(t->cursor.at, " decltype __align__ alignas __attribute__ "));
}

static Value read_tested(Translator *t)
{
    if (!at_declaration(t))
        return read_expression(t);
    read_declaration(t);
    if (accept(t, ";"))
        return read_expression(t);
    if (!t->cursor.scope->symbols || t->cursor.scope->symbols->kind != SYMBOL_VALUE)
        fail_expected(t, "a condition");
    return t->cursor.scope->symbols->value;
}

Node *read_condition(Translator *t)
{
    return truth_of(t, read_or_pass(t, read_tested));
}

static void read_if(Translator *t)
{
    accept(t, "constexpr");
    expect(t, "(");
    Node *condition = read_condition(t);
    expect(t, ")");
    Fork fork = fork_begin(t, condition);
    read_inner_statement(t);
    fork_switch(t, &fork, NULL);
    if (accept(t, "else"))
        read_inner_statement(t);
    fork_end(t, &fork, NULL, NULL);
}

static void read_switch(Translator *t)
{
    expect(t, "(");
    Value value = load(t, read_or_pass(t, read_tested));
    expect(t, ")");
    ReadingPlace outer = t->cursor;
    Token *end = skip_brackets(t, outer.at);
    JumpTarget *breaks = new_target(t), *otherwise = breaks;
    Labels labels = {0};
    for (size_t i = 0; i < outer.labels.count; i++)
        LIST_PUSH(t->compiler, labels, outer.labels.items[i]);
    int depth = 0;
    for (Token *token = outer.at; token < end;
         token = token_is(token, "switch") ? skip_statement(t, token) : token + 1) {
        depth += token_is(token, "{") - token_is(token, "}");
        if (!token_is_among(token, " case default "))
            continue;
        if (depth != 1 || !token_is_among(token - 1, " { } ; : "))
            compiler_refuse(t->compiler, token, "a case inside another statement");
        JumpTarget *target = new_target(t);
        LIST_PUSH(t->compiler, labels, (Label){token, target});
        t->cursor.at = token + 1;
        if (token_is(token, "default"))
            otherwise = target;
        else
            branch(t, truth_of(t, apply_operator(t, OPERATOR_EQUAL, value, read_assignment(t))), target);
    }
    jump(t, otherwise, NULL);
    t->cursor.at = outer.at;
    t->cursor.breaks = breaks;
    t->cursor.labels = labels;
    Nesting nesting = open_scope(t);
    expect(t, "{");
    read_statements(t);
    expect(t, "}");
    close_scope(t, nesting);
    t->cursor.breaks = outer.breaks;
    t->cursor.labels = outer.labels;
    land(t, breaks, NULL);
}

static bool is_label(const Token *token)
{
    return token_is(token, "case") || (token->kind == TOKEN_NAME && token_is(token + 1, ":"));
}

static JumpTarget *find_label(const Translator *t, const Token *name)
{
    const Labels *labels = &t->cursor.labels;
    bool is_case = token_is_among(name, " case default ");
    for (size_t i = labels->count; i-- > 0;)
        if (is_case ? labels->items[i].at == name : labels->items[i].at->text == name->text)
            return labels->items[i].target;
    return NULL;
}

static void read_jump(Translator *t)
{
    const Token *keyword = advance(t);
    JumpTarget *target = token_is(keyword, "goto")    ? find_label(t, expect_name(t))
                         : token_is(keyword, "break") ? t->cursor.breaks
                                                      : t->cursor.continues;
    if (!target && token_is(keyword, "goto"))
        compiler_refuse(t->compiler, keyword, "a goto into a block");
    if (!target)
        compiler_fail(t->compiler, keyword, "this %s is in no loop", keyword->text);
    expect(t, ";");
    jump(t, target, NULL);
}

static void read_simple(Translator *t)
{
    size_t cells = t->cells.count;
    if (take_alias_or_assertion(t))
        return;
    if (at_declaration(t)) {
        read_declaration(t);
    } else if (!at(t, ";")) {
        read_expression(t);
        drop_cells(t, cells);
    }
    expect(t, ";");
}

void read_statement(Translator *t)
{
    compiler_enter(t->compiler, t->cursor.at);
    if (at(t, "[") && token_is(t->cursor.at + 1, "["))
        t->cursor.at = skip_brackets(t, t->cursor.at);
    if (at(t, "return")) {
        read_return(t);
    } else if (token_is_among(t->cursor.at, " break continue goto ")) {
        read_jump(t);
    } else if (token_is_among(t->cursor.at, " { if switch for while do #unroll ")) {
        Nesting outer = open_scope(t);
        if (accept(t, "{")) {
            read_statements(t);
            expect(t, "}");
        } else {
            (accept(t, "if") ? read_if : accept(t, "switch") ? read_switch : read_loop)(t);
        }
        close_scope(t, outer);
    } else {
        read_simple(t);
    }
    compiler_leave(t->compiler);
}

// What nothing reaches is not read, so `if constexpr` needs no more. Only a declaration may matter behind a
// label.
static void read_or_skip(Translator *t, bool may_matter)
{
    if (!t->graph->block && !(may_matter && at_declaration(t)))
        t->cursor.at = skip_statement(t, t->cursor.at);
    else
        (t->is_host ? read_statement_or_pass : read_statement)(t);
}

void read_inner_statement(Translator *t)
{
    Nesting outer = open_scope(t);
    read_or_skip(t, false);
    close_scope(t, outer);
}

static Token *skip_label(Translator *t, Token *label)
{
    return skip_brackets(t, skip_to(t, label, " : "));
}

static bool has_goto(const Token *from, const Token *end, const Token *label)
{
    while (from < end && !(token_is(from, "goto") && (!label || from[1].text == label->text)))
        from++;
    return from < end;
}

void read_statements(Translator *t)
{
    Labels outer = t->cursor.labels;
    Token *end = skip_to(t, t->cursor.at, " } ");
    t->cursor.labels.capacity = outer.count; // a push then copies the list
    bool has_labels = outer.count > 0;
    for (Token *token = has_goto(t->cursor.at, end, NULL) ? t->cursor.at : end; token < end;
         token = is_label(token) ? skip_label(t, token) : skip_statement(t, token))
        if (is_label(token) && !token_is_among(token, " case default "))
            has_labels = (LIST_PUSH(t->compiler, t->cursor.labels, (Label){token, new_target(t)}), true);
    while (t->cursor.at < end) {
        Token *label = t->cursor.at;
        if (!is_label(label)) {
            read_or_skip(t, has_labels);
            continue;
        }
        JumpTarget *target = find_label(t, label);
        if (target)
            land(t, target, NULL);
        t->cursor.at = skip_label(t, label);
        if (has_goto(t->cursor.at, end, label))
            read_loop_of_label(t, label);
    }
    t->cursor.labels = outer;
}
