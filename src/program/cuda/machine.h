// The back end: from the graph to SASS. Its passes are declared in the order in which they run.
#pragma once

#include "program/cuda/graph.h"
#include "program/sass/listing.h"

typedef enum { ARG_NONE, ARG_REGISTER, ARG_PREDICATE, ARG_INTEGER, ARG_REAL, ARG_BANK, ARG_BLOCK } ArgKind;

// An operand. Until they are allocated, registers are numbered as `MachineCode.words` are.
typedef struct {
    ArgKind kind;
    uint8_t words;
    bool negate, absolute;
    uint64_t value; // of a bank: bank << 16 | offset
} Arg;

enum { MOST_ARGS = 6, PREDICATE_REGISTERS = 7, CALL_REGISTERS = 10 };

typedef struct {
    const char *format; // each % takes an arg
    Arg args[MOST_ARGS], guard;
    uint8_t count, results;
    const Node *effect; // if it must keep its order among some
    bool is_fixed;      // nothing moves past it
    Origin origin;
} Emitted;
typedef LIST(Emitted) Code;

typedef struct {
    uint32_t from, to; // instruction N reads at 2N and writes at 2N + 1
} LiveRange;

typedef struct {
    uint32_t position, source; // the word that it copies, or NO_WORD
} Writing;
#define NO_WORD UINT32_MAX

// One virtual register. Those of a group get consecutive, aligned real ones.
typedef struct {
    uint32_t first, width; // of its group
    uint32_t same_as;
    LIST(LiveRange) ranges;
    LIST(Writing) writings;
    uint32_t weight;  // its uses, those in loops counting more
    bool is_reloaded; // it only carries a spilled value to one instruction
} VirtualRegister;

// Lanes that part after `open` wait for each other at `join`.
typedef struct {
    BasicBlock *open, *join;
    unsigned barrier;
} Region;

typedef struct {
    Compiler *compiler;
    Graph *graph;
    unsigned architecture;
    Nodes nodes;            // those that are needed, in order
    LIST(Object *) objects; // that they use
    uint32_t space_bytes[SPACE_COUNT];
    LIST(Region) regions;
    Code *code; // by block
    LIST(VirtualRegister) words;
    uint64_t **live_out; // by block, a bit for each word
    bool calls;
    unsigned most_registers, registers;
} MachineCode;

// layout.c: gives objects their addresses, and pointers of unknown origin their space.
void lay_out_objects(MachineCode *machine);
// vectorise.c: neighbouring accesses become wide ones.
void vectorise(MachineCode *machine);
// placement.c: drops dead code, and puts each pure node in a block, outside loops where it can.
void place_nodes(MachineCode *machine);
bool block_only_exits(const BasicBlock *block);
// convergence.c
void find_regions(MachineCode *machine);
bool region_is_left(const Region *region, BasicBlock *from, const BasicBlock *to);
// selection.c
void select_instructions(MachineCode *machine);
Arg new_register(MachineCode *machine, unsigned words);
extern const char COPY_FORMAT[];
// liveness.c: it also drops instructions whose results nobody wants.
void find_liveness(MachineCode *machine);
// coalescing.c: removes copies.
void coalesce(MachineCode *machine);
// schedule.c: issues loads early, as far as registers allow.
void schedule(MachineCode *machine);
// allocation.c
void allocate_registers(MachineCode *machine);
// What that would take without spills; one more than the limit if it needs some.
unsigned registers_needed(MachineCode *machine);
// output.c: adds the kernel's instructions and data to the listing's last function.
void write_listing(MachineCode *machine, Listing *listing);
// control_bits.c: for the instructions that output.c has listed.
void set_control_bits(MachineCode *machine, Listing *listing);

static inline bool bit_is_set(const uint64_t *bits, size_t index)
{
    return bits[index / 64] >> index % 64 & 1;
}

static inline const OpcodeInfo *emitted_info(const Emitted *emitted)
{
    return opcode_info(opcode_find(emitted->format, strcspn(emitted->format, " ")));
}

// Runs the statement that follows with `word` at each virtual register of an arg.
#define FOR_EACH_WORD(word, arg)                                                                             \
    for (uint32_t word = (uint32_t)(arg).value;                                                              \
         (arg).kind == ARG_REGISTER && (word) < (arg).value + (arg).words; (word)++)
