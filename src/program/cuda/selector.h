// Private to instruction selection.
#pragma once

#include "program/cuda/machine.h"

// Where each word of a value is to be had.
typedef struct {
    Arg words[4];
} Location;

// Predicates are never kept beyond a block: each is worked out where it is wanted, in the register least
// lately used.
typedef struct {
    const Node *holds;
    uint64_t used;
    unsigned readers; // that have asked for it, and are yet to be emitted
} PredicateRegister;

typedef struct {
    MachineCode *machine;
    BasicBlock *block;
    Origin origin;
    Location *locations; // by Node.place
    Arg *incoming;       // of a phi: what its edges copy to
    PredicateRegister predicates[PREDICATE_REGISTERS];
    uint64_t clock;
    int alu_lead; // instructions of this block on the ALU, less those on the FMA pipe
} Selector;

// operands.c
Emitted *emit_args(Selector *s, const char *format, unsigned results, const Arg *args, size_t count);
#define EMIT(s, format, results, ...)                                                                        \
    emit_args(s, format, results, (Arg[]){__VA_ARGS__}, sizeof((Arg[]){__VA_ARGS__}) / sizeof(Arg))
Arg immediate(uint64_t value);
Arg bank_arg(unsigned bank, uint32_t offset, unsigned words);
Arg part_of_arg(Arg whole, unsigned word);
void locate(Selector *s, const Node *node, Arg whole);
// A new register, which becomes the node's location.
Arg result_of(Selector *s, const Node *node);
Arg word_of(const Selector *s, const Node *node, unsigned word);
// The words as one operand, copied if they do not lie together.
Arg gather_words(Selector *s, const Arg *words, unsigned count, bool wants_register);
Arg operand_of(Selector *s, const Node *node);
Arg register_of(Selector *s, const Node *node);
// With its sign and absolute value.
Arg real_of(Selector *s, const Node *node);
// Whether the one instruction that uses the node may do its work too.
bool is_absorbed(const Selector *s, const Node *node);
Arg new_predicate(Selector *s, const Node *holds);
// Good for one instruction.
Arg predicate_of(Selector *s, const Node *node);
void set_guard(Selector *s, Emitted *emitted, Arg guard);
// The instruction in the node's `format`.
Emitted *emit_formatted(Selector *s, const Node *node, Arg result);

// select_arithmetic.c
void select_pure(Selector *s, const Node *node);
// select_accesses.c
void select_access(Selector *s, const Node *node);
void select_pointer(Selector *s, const Node *node);
void select_printf(Selector *s, const Node *node);
