// Loops, and unrolling them as nvcc would.
#include "program/cuda/translator.h"

// In instructions. All are fitted to nvcc's listings of the tuned kernels.
enum {
    LONGEST_WRITTEN_OUT = 320,
    LONGEST_ON_REQUEST = 40000, // by `#pragma unroll`
    LONGEST_BY_FOUR = 60,       // of one pass
    LONGEST_BY_SIXTEEN = 10,
    MOST_PASSES = 1024,
};
enum { UNROLL_UNASKED = -1, UNROLL_FULLY = 0, LARGEST_STEP = 1 << 24 };

typedef struct {
    Token *keyword, *condition, *step, *body; // the second and third may be NULL
    const Token *label;                       // that heads a loop of gotos
    int64_t unroll;
    JumpTarget *exits;
} Loop;

// How far a cell changes from pass to pass.
typedef enum { CELL_FIXED, CELL_NOT_NEGATIVE, CELL_IN_OBJECT, CELL_IN_SPACE, CELL_ANY } Change;

// `cell` goes by `step` for as long as it stands in `relation` to `limit`.
typedef struct {
    size_t cell;
    Node *step, *limit;
    Arithmetic arithmetic;
    unsigned relation;
} Counter;

// A loop that stays one.
typedef struct {
    Change *changes;
    unsigned passes;        // written out in it
    const Counter *counter; // with more than one, this says whether there are as many again
    BasicBlock *head;
    Node **phis, *again;
} RolledLoop;

static Node *read_test(Translator *t, const Loop *loop)
{
    if (!loop->condition || !t->graph->block)
        return node_constant(t->graph, 0, 1);
    size_t cells = t->cells.count;
    t->cursor.at = loop->condition;
    if (at_declaration(t))
        compiler_refuse(t->compiler, loop->condition, "a declaration as a loop's condition");
    Node *holds = read_condition(t);
    if (!at(t, ";"))
        expect(t, ")");
    drop_cells(t, cells);
    return holds;
}

// One pass, up to the next test. Returns whether to go round again.
static Node *read_pass(Translator *t, const Loop *loop)
{
    ReadingPlace outer = t->cursor;
    JumpTarget *continues = new_target(t);
    size_t cells = t->cells.count;
    t->cursor.at = loop->body;
    if (loop->label) {
        t->cursor.scope = scope_new(t, outer.scope);
        t->cursor.labels.capacity = outer.labels.count;
        LIST_PUSH(t->compiler, t->cursor.labels, (Label){loop->label, continues});
        read_statements(t);
        drop_cells(t, cells);
        jump(t, loop->exits, NULL);
    } else {
        t->cursor.breaks = loop->exits;
        t->cursor.continues = continues;
        read_inner_statement(t);
    }
    t->cursor = outer;
    land(t, continues, NULL);
    if (loop->step && t->graph->block) {
        t->cursor.at = loop->step;
        read_or_pass(t, read_expression);
        expect(t, ")");
        drop_cells(t, cells);
    }
    return read_test(t, loop);
}

static bool write_out(Translator *t, const Loop *loop)
{
    if (loop->unroll == 1 || loop->keyword->stays_rolled || !loop->condition)
        return false;
    Savepoint start = set_mark(t);
    unsigned cost = 0, limit = loop->unroll == UNROLL_UNASKED ? LONGEST_WRITTEN_OUT : LONGEST_ON_REQUEST;
    for (int64_t passes = 1;; passes++) {
        Savepoint mark = set_mark(t);
        Node *again = read_pass(t, loop);
        if (!t->graph->block || node_equals(again, 0))
            return true;
        cost += cost_since(t, &mark, NULL);
        loop->keyword->stays_rolled = cost > limit && !t->is_host && !loop->keyword->in_library;
        if (!node_is_constant(again) || cost > limit || passes == MOST_PASSES || passes == loop->unroll)
            break;
    }
    go_back(t, &start);
    return false;
}

static Change change_between(const Node *first, const Node *next)
{
    if (first == next)
        return CELL_FIXED;
    if (!first || !next || first->kind != NODE_POINTER || next->kind != NODE_POINTER ||
        first->space != next->space)
        return CELL_ANY;
    return first->object == next->object  ? CELL_IN_OBJECT
           : first->space == SPACE_GLOBAL ? CELL_ANY
                                          : CELL_IN_SPACE;
}

// What a phi holds of a cell that changes so.
static Node *carried(Translator *t, size_t cell, Change change)
{
    Node *node = t->cells.items[cell];
    const Object *owner = t->owners.items[cell];
    if (!node)
        return node_constant(t->graph, owner->leaves[cell - owner->first_cell] == 8 ? 2 : 1, 0);
    return change == CELL_IN_OBJECT  ? node->in[0]
           : change == CELL_IN_SPACE ? node_address_in_space(t->graph, node)
                                     : node;
}

static void open_loop(Translator *t, RolledLoop *rolled)
{
    BasicBlock *before = t->graph->block;
    t->cursor.loops++;
    rolled->head = start_block(t);
    rolled->head->heads_loop = true;
    link_blocks(t, before, 0, rolled->head);
    rolled->phis = compiler_allocate(t->compiler, t->cells.count, sizeof(Node *));
    for (size_t cell = 0; cell < t->cells.count; cell++) {
        Change change = rolled->changes[cell];
        Node *first = t->cells.items[cell], *entering = change ? carried(t, cell, change) : NULL;
        if (!entering)
            continue;
        Node *phi = rolled->phis[cell] = new_phi(t, (Node *[]){entering, entering}, 2);
        phi->most = change == CELL_NOT_NEGATIVE ? INT32_MAX : phi->most;
        t->cells.items[cell] =
            change == CELL_ANY || change == CELL_NOT_NEGATIVE
                ? phi
                : node_pointer(t->graph, first->space, change == CELL_IN_OBJECT ? first->object : NULL, phi);
    }
}

static Node *counter_holds(Translator *t, const Counter *counter, unsigned passes_ahead)
{
    Node *limit =
        node_add(t->graph, counter->limit, node_scale(t->graph, counter->step, -(int64_t)passes_ahead));
    return node_compare(t->graph, counter->arithmetic, counter->relation, t->cells.items[counter->cell],
                        limit);
}

static bool is_invariant(Translator *t, Node *node, uint32_t order)
{
    Nodes needed = graph_needed(t->graph, (Nodes){&node, 1, 1}, order);
    for (size_t i = 0; i < needed.count; i++)
        if (node_is_pinned(needed.items[i]))
            return false;
    return true;
}

// The head of a loop runs at least once, so a load there that nothing in the loop can change may go before
// it.
static void hoist_loads(Translator *t, BasicBlock *head, uint32_t order)
{
    Nodes effects = graph_roots(t->graph, head->index, false);
    size_t kept = 0;
    for (size_t i = 0; i < head->nodes.count; i++) {
        Node *node = head->nodes.items[i];
        bool moves = node->kind == NODE_LOAD && !node->is_volatile && !node->guard &&
                     is_invariant(t, node->in[0], order);
        for (size_t other = 0; moves && other < effects.count; other++)
            moves = !effects.items[other] || !node_is_pinned(effects.items[other]) ||
                    !effects_conflict(effects.items[other], node);
        compiler_spend(t->compiler, t->cursor.at, effects.count / 16);
        if (moves)
            LIST_PUSH(t->compiler, head->before.items[0]->nodes, node);
        else
            head->nodes.items[kept++] = node;
    }
    head->nodes.count = kept;
}

// A signed counter that grows does not overflow, and one that shrinks is held by the test.
static bool stays_not_negative(const Node *next, const Node *test)
{
    if (!next || next->words != 1)
        return false;
    if (next->most <= INT32_MAX || test->kind != NODE_COMPARE || test->in[0] != next ||
        test->arithmetic != ARITHMETIC_SIGNED)
        return next->most <= INT32_MAX;
    bool grows = (next->kind == NODE_ADD || next->kind == NODE_MULTIPLY) && next->in[0]->kind == NODE_PHI &&
                 next->in[0]->most <= INT32_MAX && next->in[1]->most <= INT32_MAX;
    return grows || (!(test->value & RELATION_LESS) && test->in[1]->most <= INT32_MAX);
}

// It assumes that no cell changes, and reads the loop again whenever one does. Leaves the loop to be closed.
static void read_rolled(Translator *t, const Loop *loop, RolledLoop *rolled, const Savepoint *start)
{
    for (bool has_grown = true; has_grown;) {
        go_back(t, start);
        open_loop(t, rolled);
        for (unsigned pass = 0; pass < rolled->passes; pass++)
            rolled->again = read_pass(t, loop);
        t->cursor.loops--;
        has_grown = false;
        for (size_t cell = 0; t->graph->block && !node_equals(rolled->again, 0) && cell < t->cells.count;
             cell++) {
            Change change = change_between(start->cells.items[cell], t->cells.items[cell]);
            bool is_first_reading = rolled->changes[cell] == CELL_FIXED;
            const Node *first = start->cells.items[cell];
            if (change == CELL_ANY && first && first->words == 1 && first->most <= INT32_MAX &&
                (is_first_reading || stays_not_negative(t->cells.items[cell], rolled->again)))
                change = CELL_NOT_NEGATIVE;
            has_grown |= change > rolled->changes[cell];
            rolled->changes[cell] = MAX(rolled->changes[cell], change);
        }
    }
}

static void close_loop(Translator *t, const RolledLoop *rolled, const Savepoint *start)
{
    BasicBlock *end = t->graph->block;
    Node *again =
        end && rolled->counter ? counter_holds(t, rolled->counter, rolled->passes - 1) : rolled->again;
    t->loops_made++;
    if (!end || node_equals(again, 0)) {
        for (size_t i = 0; i < rolled->head->nodes.count; i++)
            rolled->head->nodes.items[i]->count -= rolled->head->nodes.items[i]->kind == NODE_PHI;
    } else {
        for (size_t cell = 0; cell < t->cells.count; cell++)
            if (rolled->phis[cell])
                rolled->phis[cell]->in[1] = carried(t, cell, rolled->changes[cell]);
        end->origin = t->graph->origin;
        link_blocks(t, end, 0, rolled->head);
        hoist_loads(t, rolled->head, start->order);
    }
    if (end && !node_equals(again, 1)) {
        end->condition = node_is_constant(again) ? NULL : again;
        link_blocks(t, end, end->condition != NULL, start_block(t));
    } else {
        t->graph->block = NULL;
    }
}

static bool find_counter(Translator *t, const RolledLoop *rolled, const Savepoint *start, Counter *counter)
{
    const Node *test = rolled->again;
    if (test->kind != NODE_COMPARE || test->arithmetic == ARITHMETIC_REAL ||
        !is_invariant(t, test->in[1], start->order))
        return false;
    Node *next = test->in[0];
    for (size_t cell = 0; next->kind == NODE_ADD && cell < t->cells.count; cell++) {
        if (t->cells.items[cell] != next || next->in[0] != rolled->phis[cell] ||
            !is_invariant(t, next->in[1], start->order))
            continue;
        *counter = (Counter){cell, next->in[1], test->in[1], test->arithmetic, (unsigned)test->value};
        int64_t step = node_is_constant(counter->step) ? node_as_signed(counter->step) : 1;
        return step > -LARGEST_STEP && step < LARGEST_STEP &&
               (counter->relation & ~(unsigned)RELATION_EQUAL) ==
                   (step > 0 ? RELATION_LESS : RELATION_GREATER);
    }
    return false;
}

// Whether so many passes are left. It goes by the distance, which cannot overflow.
static Node *has_passes(Translator *t, const Counter *counter, unsigned passes)
{
    Graph *graph = t->graph;
    int sign = counter->relation & RELATION_LESS ? 1 : -1;
    Node *stride = node_scale(graph, counter->step, sign);
    Node *distance = node_scale(
        graph, node_add(graph, counter->limit, node_scale(graph, t->cells.items[counter->cell], -1)), sign);
    Node *is_far =
        node_compare(graph, ARITHMETIC_UNSIGNED, RELATION_GREATER | (counter->relation & RELATION_EQUAL),
                     distance, node_scale(graph, stride, passes - 1));
    return node_logic(graph, NODE_AND, is_far,
                      node_compare(graph, ARITHMETIC_UNSIGNED, RELATION_LESS, stride,
                                   node_constant(graph, stride->words, LARGEST_STEP)));
}

// Barriers and shuffles need all lanes in the same copy of a pass.
static bool only_runs_to_its_end(Translator *t, const RolledLoop *rolled, const Counter *counter,
                                 const Savepoint *start)
{
    const Node *first = start->cells.items[counter->cell];
    bool is_uniform = first && !first->varies && !counter->limit->varies && !counter->step->varies;
    for (size_t i = rolled->head->index; i < t->graph->blocks.count; i++) {
        const BasicBlock *block = t->graph->blocks.items[i];
        if (block != t->graph->block && !block->next[0])
            return false;
        for (size_t at = 0; at < block->nodes.count; at++)
            if (block->nodes.items[at]->kind == NODE_EFFECT && !is_uniform)
                return false;
    }
    return t->graph->block && !t->is_host;
}

// Takes `passes` at a time while so many are left.
static void read_unrolled(Translator *t, const Loop *loop, RolledLoop rolled, const Counter *counter,
                          unsigned passes)
{
    JumpTarget *rest = new_target(t);
    rolled.passes = passes;
    rolled.counter = counter;
    branch(t, node_negate(t->graph, has_passes(t, counter, passes)), rest);
    if (t->graph->block) {
        Savepoint start = set_mark(t);
        rolled.changes = compiler_allocate(t->compiler, t->cells.count, sizeof(Change));
        read_rolled(t, loop, &rolled, &start);
        close_loop(t, &rolled, &start);
        if (t->graph->block)
            branch(t, node_negate(t->graph, counter_holds(t, counter, 0)), loop->exits);
    }
    land(t, rest, NULL);
}

static void read_passes(Translator *t, const Loop *loop)
{
    Savepoint start = set_mark(t);
    RolledLoop rolled = {compiler_allocate(t->compiler, t->cells.count, sizeof(Change)), .passes = 1};
    uint32_t loops_made = t->loops_made;
    read_rolled(t, loop, &rolled, &start);
    unsigned cost = t->graph->block ? cost_since(t, &start, NULL) : 0;
    unsigned passes = loop->unroll > 0 ? (unsigned)MIN(loop->unroll, 64)
                      : cost <= LONGEST_BY_FOUR && t->loops_made == loops_made ? 4
                                                                               : 1;
    Counter counter;
    if (passes > 1 && find_counter(t, &rolled, &start, &counter) &&
        only_runs_to_its_end(t, &rolled, &counter, &start) &&
        (loop->unroll > 0 || node_is_constant(counter.step))) {
        go_back(t, &start);
        if (loop->unroll <= 0 && cost <= LONGEST_BY_SIXTEEN)
            read_unrolled(t, loop, rolled, &counter, 16);
        if (t->graph->block)
            read_unrolled(t, loop, rolled, &counter, passes);
        if (!t->graph->block)
            return;
        start = set_mark(t);
        rolled.changes = compiler_allocate(t->compiler, t->cells.count, sizeof(Change));
        read_rolled(t, loop, &rolled, &start);
    }
    close_loop(t, &rolled, &start);
}

static void read_for_header(Translator *t, Loop *loop)
{
    if (token_is(skip_to(t, t->cursor.at, " ; "), ")"))
        compiler_refuse(t->compiler, loop->keyword, "a for over a range");
    (t->is_host ? read_statement_or_pass : read_statement)(t);
    loop->condition = at(t, ";") ? NULL : t->cursor.at;
    t->cursor.at = skip_to(t, t->cursor.at, " ; ");
    expect(t, ";");
    loop->step = at(t, ")") ? NULL : t->cursor.at;
}

void read_loop(Translator *t)
{
    Loop loop = {.unroll = UNROLL_UNASKED, .exits = new_target(t)};
    if (accept(t, "#unroll")) {
        expect(t, "(");
        loop.unroll = at(t, ")") ? UNROLL_FULLY : read_integer_constant(t);
        expect(t, ")");
        if (!token_is_among(t->cursor.at, " for while do ")) {
            read_statement(t);
            return;
        }
    }
    Token *end = skip_statement(t, t->cursor.at);
    loop.keyword = advance(t);
    bool tests_first = !token_is(loop.keyword, "do");
    loop.body = tests_first ? skip_brackets(t, t->cursor.at) : t->cursor.at;
    if (!tests_first) {
        t->cursor.at = skip_statement(t, loop.body);
        expect(t, "while");
    }
    expect(t, "(");
    loop.condition = t->cursor.at;
    if (token_is(loop.keyword, "for"))
        read_for_header(t, &loop);
    Node *enters = tests_first ? read_test(t, &loop) : node_constant(t->graph, 0, 1);
    branch(t, node_negate(t->graph, enters), loop.exits);
    if (t->graph->block &&
        !(node_is_constant(enters) && !token_is_among(loop.condition ? loop.condition : end, " true 1 ") &&
          write_out(t, &loop)))
        read_passes(t, &loop);
    land(t, loop.exits, NULL);
    t->cursor.at = end;
}

void read_loop_of_label(Translator *t, const Token *label)
{
    Loop loop = {t->cursor.at, .body = t->cursor.at, .label = label, .unroll = 1, .exits = new_target(t)};
    Token *end = skip_to(t, loop.body, " } ");
    for (size_t i = 0; i < t->cursor.labels.count; i++)
        if (t->cursor.labels.items[i].at > label && t->cursor.labels.items[i].at < end &&
            t->cursor.labels.items[i].target->edges.count)
            compiler_refuse(t->compiler, t->cursor.labels.items[i].at, "a jump into a loop");
    if (t->graph->block)
        read_passes(t, &loop);
    land(t, loop.exits, NULL);
    t->cursor.at = end;
}
