// What each SASS opcode is: its pipe, its class, the memory that it touches and the roles of its operands.
#pragma once

#include "gpu/opcode_list.h"

#include <stdbool.h>
#include <stddef.h>

// Execution pipes, as Nsight Compute names them. A GPU's timing gives each its rate and latency.
typedef enum {
    PIPE_NONE,      // NOP, DEPBAR: only an issue
    PIPE_FMA,       // FADD FMUL FFMA: either half of the FMA pipe
    PIPE_FMA_HEAVY, // IMAD IMUL IDP: only its heavy half
    PIPE_ALU,       // integer, logic, compare, move
    PIPE_FP16,
    PIPE_FP64,
    PIPE_XU, // the special function unit: MUFU, conversions, POPC
    PIPE_TENSOR,
    PIPE_LSU, // loads, stores, atomics, shuffles, S2R, barriers
    PIPE_TEX,
    PIPE_ADU, // constant loads
    PIPE_CBU, // branches and convergence
    PIPE_UNIFORM,
    PIPE_TMA,
    PIPE_COUNT
} Pipe;

typedef enum {
    SPACE_NONE,
    SPACE_GLOBAL,
    SPACE_LOCAL,
    SPACE_SHARED,
    SPACE_CONSTANT,
    SPACE_TEXTURE,
    SPACE_GENERIC, // the address decides, so the executor names the real space at each issue
    SPACE_COUNT
} Space;

typedef enum {
    CLASS_MATH,    // fixed latency
    CLASS_SPECIAL, // variable latency without a memory access (the short scoreboard): MUFU, S2R, SHFL
    CLASS_LOAD,
    CLASS_STORE,
    CLASS_ATOMIC,
    CLASS_ASYNC_COPY,      // LDGSTS: global to shared, writing no register
    CLASS_ASYNC_COMMIT,    // LDGDEPBAR: ends a group of copies, which a scoreboard counts
    CLASS_BULK_COPY,       // the tensor memory accelerator
    CLASS_SCOREBOARD_WAIT, // DEPBAR
    CLASS_GROUP_MMA,       // wgmma
    CLASS_GROUP_WAIT,      // WARPGROUP.ARRIVE, WARPGROUP.DEPBAR
    CLASS_BRANCH,
    CLASS_CONVERGE, // BSSY, BSYNC, WARPSYNC
    CLASS_BARRIER,
    CLASS_FENCE,
    CLASS_SLEEP,
    CLASS_EXIT,
    CLASS_NOP,
} OpcodeClass;

// Which leading operands an instruction writes; it reads the rest. An address is always read.
typedef enum {
    ROLES_NONE,
    ROLES_RESULT,      // the first
    ROLES_TWO_RESULTS, // the first two: ISETP P0, PT, ...
    ROLES_CARRY,       // the first, and predicates straight after it: IADD3 R0, P0, P1, ...
    ROLES_PRED_RESULT, // any leading predicates, then one register: LOP3.LUT P0, R1, ...
    ROLES_VOTE,        // all but the last
} OperandRoles;

typedef enum {
    OP_UNKNOWN, // timed as integer arithmetic; its results are unknown
#define OPCODE_ENUM(name, pipe, class, space, roles) OP_##name,
    OPCODE_LIST(OPCODE_ENUM)
#undef OPCODE_ENUM
        OP_COUNT
} Opcode;

typedef struct {
    const char *name; // upper case, without modifiers
    Pipe pipe;
    OpcodeClass class;
    Space space;
    OperandRoles roles;
} OpcodeInfo;

// A plain word that a sketch may use for an opcode: `load` for LDG.
typedef struct {
    const char *word;
    Opcode opcode;
    const char *modifiers; // that it stands for too, or NULL
} OpcodeAlias;

const OpcodeInfo *opcode_info(Opcode opcode);

// The opcode of a mnemonic, in any case, with or without modifiers ("ldg.e.128"); OP_UNKNOWN if there is
// none.
Opcode opcode_find(const char *mnemonic, size_t length);

// As opcode_find, but plain aliases come first, so `ret` is EXIT.
Opcode opcode_find_or_alias(const char *mnemonic, size_t length);

const OpcodeAlias *opcode_aliases(size_t *count);

// Whether `modifier` ("WIDE") is one of the dotted parts after a mnemonic's opcode, in any case.
bool mnemonic_has(const char *mnemonic, const char *modifier);

// The bytes that a lane moves in a memory instruction, from its modifiers: LDG.E.128 gives 16, a bare LDG 4.
unsigned mnemonic_access_bytes(const char *mnemonic);
