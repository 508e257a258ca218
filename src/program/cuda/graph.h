// A kernel in static single assignment form: blocks, and nodes that each give one value.
//
// A pure node belongs to no block until placement.c finds it one, and equal ones are one node. So making
// nodes already folds constants and removes common subexpressions.
#pragma once

#include "gpu/opcodes.h"
#include "program/cuda/compiler.h"

typedef struct BasicBlock BasicBlock;
typedef struct Node Node;
typedef LIST(Node *) Nodes;
typedef LIST(BasicBlock *) Blocks;

// Where code stands in the source, and the call that it was inlined at.
typedef struct Origin {
    const Token *token;
    const struct Origin *call;
} Origin;

// A variable, an array or a string.
typedef struct {
    Token *name; // where it was declared
    Space space;
    uint32_t size, alignment;
    uint8_t *data; // its first content, or NULL
    bool is_read_only, is_dynamic;
    // A local one lives in the translator's cells while `leaves` is set: the size of the scalar in each cell,
    // or 0.
    uint8_t *leaves;
    uint32_t first_cell, cell_bytes;
    bool is_placed;
    uint32_t address; // in its space; of a global one, the place that holds its address
} Object;

typedef enum {
    NODE_CONSTANT,
    NODE_BANK,    // the word, or two, at `value` in constant bank 0
    NODE_OBJECT,  // an object's address in its space
    NODE_POINTER, // a generic pointer to in[0] bytes into `object`; without one, to that address in `space`
    NODE_ADD,     // a - b is a + b * -1, and a << 2 is a * 4
    NODE_MULTIPLY,
    NODE_AND, // these three take predicates too
    NODE_OR,
    NODE_XOR,
    NODE_MINIMUM,
    NODE_MAXIMUM,
    NODE_LEFT,
    NODE_RIGHT,
    NODE_NEGATE, // of a real or a predicate
    NODE_ABSOLUTE,
    NODE_COMPARE, // `value` has the RELATION_ bits for which it holds
    NODE_SELECT,  // in[0] ? in[1] : in[2]
    NODE_EXTEND,  // from one word to two
    NODE_PART,    // the `size` bytes at offset `value`, widened to `words`
    NODE_PAIR,
    NODE_PURE, // the instruction in `format`
    NODE_PHI,  // from here on, nodes stay in their block
    NODE_LOAD, // in[0] is an address, to which `value` and the object's are added
    NODE_STORE,
    NODE_ATOMIC,
    NODE_EFFECT,  // the instruction in `format`, which keeps its place among accesses
    NODE_UNKNOWN, // of host code that was passed over
} NodeKind;

typedef enum { ARITHMETIC_UNSIGNED, ARITHMETIC_SIGNED, ARITHMETIC_REAL } Arithmetic;
enum { RELATION_LESS = 1, RELATION_EQUAL = 2, RELATION_GREATER = 4, RELATION_UNORDERED = 8 };
enum { PURE_INPUTS = 3 };

struct Node {
    NodeKind kind;
    Arithmetic arithmetic;
    uint8_t words; // of 32 bits; a predicate has 0
    uint8_t size;  // in bytes, of an access or a part
    Space space;
    uint64_t value;
    const char *format; // "MUFU.RCP %, %": its result, then its inputs
    Object *object;
    Node **in; // a phi has one for each edge into its block
    uint32_t count;

    uint32_t most;                // that one word can be, taken as unsigned
    bool varies;                  // the lanes of a warp may differ
    bool is_per_lane;             // even where its inputs agree
    bool is_pointer, is_restrict; // a kernel's parameter
    bool is_volatile, has_result, gives_predicate;
    bool needs_branch;  // an effect that no guard may replace the branch round
    uint32_t alignment; // that an access's type promises
    Node *guard;        // of an effect in a branch that was flattened
    BasicBlock *block;  // for a pure node, at first where it was written
    Origin origin;
    uint32_t order; // later than all its inputs', but for a phi; even, until vectorise.c
    Node *next_alike;

    // For the passes.
    uint32_t visit, uses, place;
    BasicBlock *earliest, *latest;
};

struct BasicBlock {
    uint32_t index;
    Nodes nodes; // its phis and effects; after placement, all
    Blocks before;
    Node *condition;     // if set, `next[1]` follows where it is false
    BasicBlock *next[2]; // none: the threads end here
    Origin origin;       // of its branch
    BasicBlock *dominator;
    uint32_t height; // in the tree of dominators
    uint32_t loops;  // that it is in
    bool heads_loop;
    BasicBlock *merged_into; // it was flattened, or dropped (then `is_dropped`)
    bool is_dropped;
};

enum { GRAPH_BUCKETS = 1 << 14 };

typedef struct {
    Compiler *compiler;
    Blocks blocks;     // each after all that lead to it, but for the ends of loops
    BasicBlock *block; // where new nodes are written; NULL in code that nothing reaches
    Origin origin;     // of new nodes
    Nodes pure;        // in the order of their making
    Node *buckets[GRAPH_BUCKETS];
    uint32_t order, visit;
} Graph;

// graph.c
// The node that is like `model`, whose `in` need not last. A pure one is not simplified: see node_fold.
Node *node_make(Graph *graph, const Node *model);
// Makes an effect, at the end of the present block.
Node *node_append(Graph *graph, const Node *model);
Node *node_constant(Graph *graph, unsigned words, uint64_t value);
Node *node_real(Graph *graph, unsigned words, double value);
double node_as_real(const Node *constant);
int64_t node_as_signed(const Node *constant);
// Forgets the pure nodes from the `count`th on, so that equal ones are made anew.
void graph_forget(Graph *graph, size_t count);
// The roots and what they need, as far as it was made from `order` on; sorted by order.
Nodes graph_needed(Graph *graph, Nodes roots, uint32_t order);
// The effects and conditions of the blocks from `first` on; loads too, if wanted.
Nodes graph_roots(Graph *graph, size_t first, bool with_loads);
BasicBlock *block_common_dominator(BasicBlock *a, BasicBlock *b);

static inline bool block_dominates(BasicBlock *above, BasicBlock *below)
{
    return block_common_dominator(above, below) == above;
}

static inline bool node_is_constant(const Node *node)
{
    return node->kind == NODE_CONSTANT;
}

static inline bool node_equals(const Node *node, uint64_t value)
{
    return node->kind == NODE_CONSTANT && node->value == (node->words == 2 ? value : (uint32_t)value);
}

static inline bool node_is_pinned(const Node *node)
{
    return node->kind >= NODE_PHI;
}

// fold.c: these give the simplest node for the value.
Node *node_binary(Graph *graph, NodeKind kind, Arithmetic arithmetic, Node *a, Node *b);
Node *node_add(Graph *graph, Node *a, Node *b);
Node *node_scale(Graph *graph, Node *a, int64_t factor);
Node *node_negate(Graph *graph, Node *a);
Node *node_absolute(Graph *graph, Node *a);
Node *node_extend(Graph *graph, Arithmetic arithmetic, Node *a);
Node *node_part(Graph *graph, Arithmetic arithmetic, Node *a, unsigned offset, unsigned size);
Node *node_pair(Graph *graph, Node *low, Node *high);
Node *node_pointer(Graph *graph, Space space, Object *object, Node *offset);
Node *node_pure(Graph *graph, const char *format, unsigned words, Node *a);
// Of a pointer node: its address in its space.
Node *node_address_in_space(Graph *graph, Node *pointer);
// Takes the constant term out of a sum, and returns the rest, which may be NULL.
Node *node_split_sum(Node *sum, int64_t *constant);

// logic.c: the same for predicates.
Node *node_compare(Graph *graph, Arithmetic arithmetic, unsigned relation, Node *a, Node *b);
Node *node_logic(Graph *graph, NodeKind kind, Node *a, Node *b);
Node *node_select(Graph *graph, Node *condition, Node *a, Node *b);
// 1 or 0.
Node *node_of_predicate(Graph *graph, Node *predicate);

// aliases.c
// Fills in the space, object, address and offset of an access through this pointer.
void access_aim(Graph *graph, Node *access, Node *pointer);
// Whether two effects must keep their order.
bool effects_conflict(const Node *a, const Node *b);
// What an earlier load or store says that the load would give, or NULL.
Node *load_known_value(Graph *graph, const Node *load);
