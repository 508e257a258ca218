// The front end: it parses and makes the graph in one pass, with no tree between.
//
// A function's body stays as tokens until it is called, and is then read in place, with its arguments. That
// inlines every call and instantiates templates. A loop is unrolled by reading its body again. Variables live
// in cells that hold their present node; where paths join, cells that differ get a phi.
#pragma once

#include "program/cuda/cuda.h"
#include "program/cuda/graph.h"
#include "program/cuda/operators.h"
#include "program/cuda/types.h"

// Of an expression. A struct or an array is always a place.
typedef struct {
    const Type *type;
    Node *node; // of a place, its address; NULL for void
    bool is_place;
    uint32_t alignment; // of a place, where more is known than its type says
} Value;
typedef LIST(Value) Values;

typedef struct Function {
    Token *name, *template_parameters, *start, *parameters; // the second may be NULL; the last is its `(`
    Token *body; // its `{`, or a constructor's `:`; NULL in a prototype
    NameScope *scope;
    const Type *owner; // of a method that has `this`
    bool is_kernel, is_constructor, is_followed;
    const char *qualified_name;
    struct Function *next; // of the same name
} Function;

typedef enum {
    SYMBOL_VALUE,
    SYMBOL_TYPE,
    SYMBOL_FUNCTION,
    SYMBOL_TEMPLATE,
    SYMBOL_SCOPE,
    SYMBOL_BROKEN
} NameKind;

struct Symbol {
    const char *name;
    NameKind kind;
    Value value; // a type's has only `type`
    Function *function;
    NameScope *scope;                     // a namespace or enumeration itself; where a template was declared
    Token *template_parameters, *pattern; // of a struct's template
    LIST(const Type *) instances;
    const Error *error; // of a declaration that could not be read, for whoever uses it
    Symbol *next;
};

struct NameScope {
    NameScope *outer;
    Symbol *symbols;
    LIST(NameScope *) used; // by `using namespace`
    const char *prefix;     // "ns::", or NULL
    const Type *owner;      // whose members these are
};

// A jump that has yet to land.
typedef struct {
    BasicBlock *from;
    Node **cells, *value;
    size_t cell_count;
} Edge;

typedef struct {
    LIST(Edge) edges;
} JumpTarget;

typedef struct {
    JumpTarget *target;
    size_t edge, cell_count;
} Jump;

typedef struct {
    const Token *at; // the name of a label, or a `case`
    JumpTarget *target;
} Label;
typedef LIST(Label) Labels;

// One inlined call.
typedef struct CallFrame {
    const Function *function;
    const char *instance; // its template's arguments, as text
    const Type *result_type;
    Value result, self;  // where a struct is returned; `*this`
    JumpTarget *returns; // NULL in a kernel
    const struct CallFrame *caller;
} CallFrame;

typedef enum { ANGLES_NONE, ANGLES_TEMPLATE, ANGLES_LAUNCH } Angles; // what a `>` may close

// Where the parser stands. Saving and restoring this moves it to another function and back.
typedef struct {
    Token *at;
    NameScope *scope;
    CallFrame *frame;
    JumpTarget *breaks, *continues;
    Labels labels; // that a goto or the switch may lead to
    Angles angles;
    const Origin *call;
    uint32_t loops;
} ReadingPlace;

// A function with its template's arguments and its parameters' types.
typedef struct {
    Token *name; // may be NULL
    const Type *type;
    Token *default_value;
} FormalParameter;

typedef struct {
    Function *function;
    NameScope *scope;      // binds the template's parameters
    const char *arguments; // "<32>", or ""
    LIST(FormalParameter) parameters;
} Instance;

typedef struct {
    Instance instance;
    CudaKernel described;
} KernelLaunch;

typedef struct {
    const Token *name;
    const char *instance;
    Object *object;
} StaticVariable;

typedef struct {
    Compiler *compiler;
    Graph *graph;
    ReadingPlace cursor;
    NameScope *globals;
    Nodes cells;
    LIST(const Object *) owners;  // of each cell
    LIST(Jump) jumps;             // every edge so far, in order
    LIST(Function *) functions;   // of the user's, outside structs
    LIST(Token *) instantiations; // the names behind `template __global__ void`
    LIST(KernelLaunch) launches;
    LIST(StaticVariable) statics;
    Object *defining; // stores to it give its first content
    bool is_host;
    uint32_t loops_made;
} Translator;

// cursor.c
static inline bool at(const Translator *t, const char *text)
{
    return token_is(t->cursor.at, text);
}
Token *advance(Translator *t);
bool accept(Translator *t, const char *text);
void expect(Translator *t, const char *text);
Token *expect_name(Translator *t);
noreturn void fail_expected(Translator *t, const char *what);
// These give the token behind: the bracket's partner; a template's `>`; the next `,` or closing bracket; a
// statement.
Token *skip_brackets(Translator *t, Token *open);
Token *skip_angles(Translator *t, Token *open);
Token *skip_statement(Translator *t, Token *start);
// The first of `stops` outside brackets, or the bracket that closes round `start`.
Token *skip_to(Translator *t, Token *start, const char *stops);

// scopes.c
NameScope *scope_new(Translator *t, NameScope *outer);
Symbol *scope_add(Translator *t, NameScope *scope, const char *name, NameKind kind);
Symbol *scope_find_own(Translator *t, const NameScope *scope, const char *name);
Symbol *scope_find(Translator *t, const NameScope *scope, const char *name);
// Reads a name with its qualifiers and, of a struct, its template's arguments. NULL, behind the name, if it
// is unknown.
Symbol *read_name(Translator *t);
noreturn void fail_undeclared(Translator *t, const Token *name);

// type_names.c
typedef struct {
    const Type *type;
    Space space;
    bool is_typedef, is_static, is_extern, is_constexpr;
    uint32_t alignment, most_threads, least_blocks; // the last two by __launch_bounds__
} Specifiers;
bool starts_type(Translator *t);
Specifiers read_specifiers(Translator *t);
void read_attributes(Translator *t, Specifiers *specifiers);
// `*name` becomes NULL for an abstract one.
const Type *read_declarator(Translator *t, const Type *type, Token **name);
const Type *read_type(Translator *t);

// records.c
// At `struct`, `class`, `union` or `enum`.
const Type *read_record(Translator *t);
const Type *read_enumeration(Translator *t);
const Type *record_instantiate(Translator *t, Symbol *pattern);

// templates.c
// At the `<`.
TemplateArguments read_template_arguments(Translator *t);
// Binds the parameters behind `list` in a new scope. Those that are not given stay open.
NameScope *template_bind(Translator *t, Token *list, NameScope *outer, const TemplateArguments *given);
// Gives open parameters their defaults, and returns all. Fails if one stays open.
TemplateArguments template_close(Translator *t, Token *list, NameScope *bound);
bool template_deduce(Translator *t, const Type *pattern, const Type *actual);
const char *template_text(Translator *t, const TemplateArguments *arguments);
// A declared type in which `auto` stands for what the value has there.
const Type *type_fill_auto(Translator *t, const Type *declared, const Type *actual);

// declarations.c
void read_unit(Translator *t);
// If a function is declared here, notes it in the scope and passes it.
bool take_function(Translator *t, Token *template_parameters);
// `using` and `static_assert`, which may stand anywhere.
bool take_alias_or_assertion(Translator *t);

// variables.c
// Up to its `;`, which it leaves.
void read_declaration(Translator *t);
void read_declarators(Translator *t, const Specifiers *specifiers);
// A parameter.
void bind_variable(Translator *t, Token *name, const Type *type, Value value);

// initialisers.c
// At `=`, `{` or `(`; with none of them, only constructors and members' own initialisers run.
void initialise(Translator *t, Value place);
void initialise_from(Translator *t, Value place, Value value);
void initialise_members(Translator *t, Value self, Token *list);
// How many items the list at `{` gives an array of these.
uint32_t count_initialisers(Translator *t, const Type *element);

// places.c
Value new_local(Translator *t, Token *name, const Type *type);
Value place_of_object(Translator *t, Object *object, const Type *type);
Value place_within(Translator *t, Value place, const Type *type, uint32_t offset);
// Reads a scalar, and turns an array into a pointer. Anything else stays as it is.
Value load(Translator *t, Value value);
// The value has the place's type.
void store(Translator *t, Value place, Value value);
// Host code has done something unknown to the variable that the address lies in.
void forget_variable(Translator *t, const Node *address);
Node *unknown_node(Translator *t, unsigned words);

// arithmetic.c
Arithmetic arithmetic_of(const Type *type);
Value integer_value(Translator *t, const Type *type, uint64_t number);
Value convert(Translator *t, Value value, const Type *type);
Node *truth_of(Translator *t, Value value);
Value apply_operator(Translator *t, Operator which, Value a, Value b);
Value offset_pointer(Translator *t, Value pointer, Value index, int sign);

// expressions.c
Value read_expression(Translator *t);
Value read_assignment(Translator *t);
Value read_unary(Translator *t);
int64_t read_integer_constant(Translator *t);
// Reads with `read`, and takes back all that the code would do.
const Type *type_of_expression(Translator *t, Value (*read)(Translator *t));
Value step_variable(Translator *t, Value place, Operator which, bool gives_old);

// primaries.c
Value read_postfix(Translator *t);
// From `(` or `{` to its partner.
Values read_arguments(Translator *t);
Value dereference(Translator *t, Value pointer);
Value cast(Translator *t, Value value, const Type *type);

// overloads.c
// The best of the overloads for these arguments. `given` may be NULL; without `arguments`, any that it can
// complete.
bool choose_overload(Translator *t, Function *overloads, const TemplateArguments *given,
                     const Values *arguments, const Value *self, Instance *chosen);
const char *instance_name(Translator *t, const Instance *instance);

// calls.c
Value call(Translator *t, Function *overloads, const TemplateArguments *given, Values arguments,
           const Value *self);
Value call_instance(Translator *t, const Instance *instance, Values arguments, const Value *self);
Value call_library(Translator *t, const char *name, Values arguments);
// `second` may be NULL. False if neither is a struct.
bool call_operator(Translator *t, const char *symbol, Value first, const Value *second, Value *result);
Function *constructors_of(Translator *t, const Type *type);
void read_return(Translator *t);

// intrinsics.c
// If the name at the cursor is one of the compiler's own functions, reads the call.
bool read_intrinsic(Translator *t, Value *result);
// A maths function of constants.
bool fold_library_call(Translator *t, const Instance *instance, const Values *arguments, const Type *type,
                       Value *result);

// statements.c
void read_statement(Translator *t);
// The body of an `if` or a loop.
void read_inner_statement(Translator *t);
bool at_declaration(Translator *t);
// Up to the `}`, which it leaves.
void read_statements(Translator *t);
Node *read_condition(Translator *t);

// loops.c
void read_loop(Translator *t);
// The rest of the block, to whose first label a goto leads back.
void read_loop_of_label(Translator *t, const Token *label);

// flow.c
typedef struct {
    size_t blocks, nodes, pure, jumps, launches;
    BasicBlock *block;
    Nodes cells;
    uint32_t order;
} Savepoint;

BasicBlock *start_block(Translator *t);
void link_blocks(Translator *t, BasicBlock *from, int side, BasicBlock *to);
Node *new_phi(Translator *t, Node **inputs, size_t count);
JumpTarget *new_target(Translator *t);
void jump(Translator *t, JumpTarget *target, Node *value);
void branch(Translator *t, Node *condition, JumpTarget *target);
// Goes on where the target's edges, and the present block, meet. Returns the phi of their values.
Node *land(Translator *t, JumpTarget *target, Node *value);
void drop_cells(Translator *t, size_t count);
Savepoint set_mark(Translator *t);
// Takes back all since the mark, but for the cursor.
void go_back(Translator *t, const Savepoint *mark);
// About how many instructions the code since the mark takes.
unsigned cost_since(Translator *t, const Savepoint *mark, Node *value);

// The two arms of an `if`, a `?:`, an `&&` or an `||`.
typedef struct {
    Node *condition;
    Savepoint mark;
    JumpTarget *otherwise, *join;
    BasicBlock *arms[2];
    bool is_straight; // the first arm is one block that runs to its end
    unsigned cost;
} Fork;
Fork fork_begin(Translator *t, Node *condition);
void fork_switch(Translator *t, Fork *fork, Node *value);
// Turns short arms into guarded code. `first` replaces the first arm's value.
Node *fork_end(Translator *t, Fork *fork, Node *first, Node *second);

// host.c
// Finds the launches.
void follow_host_code(Translator *t);
// In host code, what cannot be read is passed over, and what it may have changed is unknown.
Value read_or_pass(Translator *t, Value (*read)(Translator *t));
void read_statement_or_pass(Translator *t);
void read_launch(Translator *t, Function *overloads, const TemplateArguments *given);
CudaKernel describe_kernel(Translator *t, const Instance *instance, const Values *arguments);

// kernel.c
typedef struct {
    LIST(Parameter) parameters;
    uint32_t most_threads, least_blocks;
} KernelFacts;
// Leaves the kernel in the graph.
KernelFacts translate_kernel(Translator *t, const Instance *instance);
void start_afresh(Translator *t);
