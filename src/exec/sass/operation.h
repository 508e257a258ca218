// A SASS instruction, decoded once into what its execution needs.
#pragma once

#include "program/sass/code.h"
#include "program/sass/roles.h"

// clang-format off
#define MODIFIER_LIST(M)                                                                                     \
    M(X) M(EX) M(HI) M(WIDE) M(SX32) M(U32) M(U64) M(S32) M(S64) M(S8) M(S16) M(L) M(W)                      \
    M(SH) M(RELU) M(PAND) M(AND) M(OR) M(XOR) M(MIN) M(MAX) M(ADD) M(INC) M(DEC) M(EXCH)                     \
    M(CAS) M(CAST) M(POPC) M(FTZ) M(SAT) M(F32) M(BF16_V2) M(H_AND) M(BF) M(IDX) M(UP) M(DOWN)               \
    M(ALL) M(ANY) M(DIV) M(CONV) M(U) M(ABS) M(CLEAR) M(ARV) M(RED) M(S) M(G) M(ARRIVE) M(SYNCS)
// clang-format on

typedef enum {
#define MODIFIER_ENUM(name) MOD_##name,
    MODIFIER_LIST(MODIFIER_ENUM)
#undef MODIFIER_ENUM
        MOD_COUNT
} Modifier;

// A comparison holds if the bit of its operands' order is set.
enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4, ORDER_NONE = 8 };

// Truth tables over a = 0xf0, b = 0xcc and c = 0xaa, as LOP3 and PLOP3 have them.
enum { TABLE_AND = 0xf0 & 0xcc, TABLE_OR = 0xf0 | 0xcc, TABLE_XOR = 0xf0 ^ 0xcc, TABLE_SELECT = 0xca };

// How an opcode reads its immediates and signs.
typedef enum { TYPE_INTEGER, TYPE_SINGLE, TYPE_DOUBLE, TYPE_DOUBLE_HIGH, TYPE_HALVES } OperandType;

// What takes the place of an unknown result; see unknown/unknown.h.
typedef enum {
    STAND_IN_UNWANTED, // the result steers nothing
    STAND_IN_COMPUTED, // from the stand-ins of the sources
    STAND_IN_ABSENT,
    STAND_IN_INDEX,
    STAND_IN_HALVES,
    STAND_IN_SINGLE,
    STAND_IN_DOUBLE,
} StandIn;

// How a word of global memory ties the blocks together; see unknown/others.h.
typedef enum {
    TIE_NONE,
    TIE_FLAG,   // a loop reads it until another block has set it; of a branch: it leaves such a loop
    TIE_TICKET, // a counter from which all blocks draw their work
    TIE_TALLY,  // a counter of the blocks that have finished
} Tie;

enum { NO_REGISTER = UINT16_MAX, PREDICATE_TRUE = 7, UNIFORM_PREDICATES = 8, WARP_PREDICATES = 16 };
enum { OPERATION_SOURCES = 3, OPERATION_CONDITIONS = 3, OPERATION_PREDICATE_RESULTS = 2 };

// A register, or else a value that is fixed for the launch. It reads as ((raw & keep) ^ flip) + add, which
// covers negation, absolute value and inversion for every type.
typedef struct {
    uint16_t index; // in SassWarp.registers, or NO_REGISTER
    uint8_t words;
    bool is_known; // of a fixed value
    bool is_altered;
    Halves halves;
    uint64_t value, keep, flip, add;
} Source;

#define SOURCE_ZERO ((Source){.index = NO_REGISTER, .words = 1, .is_known = true})

static inline bool source_is_fixed(const Source *source)
{
    return source->index == NO_REGISTER && source->is_known;
}

typedef struct {
    uint8_t predicate; // P0 to P6, PREDICATE_TRUE, then UP0 to UP6
    bool invert;
} PredicateSource;

typedef struct {
    Source base, uniform;
    uint32_t scale;
    int64_t offset;
    uint8_t bank;
} Address;

typedef struct SassStep SassStep;
typedef struct LaneBatch LaneBatch;
typedef struct SassOperation SassOperation;
// Does all that one instruction does. `step->enabled` is not 0, and the path has already moved past it.
typedef void Handler(SassStep *step);
typedef void LaneFunction(const SassOperation *operation, LaneBatch *batch);
typedef void WordFunction(uint32_t parameter, const uint32_t *const sources[], uint32_t *restrict results);

struct SassOperation {
    Handler *run;
    LaneFunction *lanewise; // for the handler compute_lanewise
    WordFunction *wordwise; // for words_compute
    const Instruction *instruction;
    const SassInstruction *sass;
    const Operand *operands;
    Opcode opcode; // the per-thread twin of a uniform opcode
    uint64_t modifiers;
    OperandType operand_type;
    StandIn stand_in;
    bool decides; // what it reads bears on a path or an address, so a recording keeps that
    Tie tie;
    uint8_t tally_sides; // bit i: the address of a tally depends on side i of the block's index

    PredicateSource guard;
    // For an unguarded `wordwise` operation, the registers that its one result needs, repeated to fill the
    // array.
    bool has_needs;
    uint16_t needs[OPERATION_SOURCES];

    uint16_t result; // an index in SassWarp.registers, or NO_REGISTER
    uint8_t result_words;
    uint8_t predicate_results[OPERATION_PREDICATE_RESULTS];
    bool sets_carries; // `lanewise` gives the predicate results too
    uint8_t source_count, condition_count;
    Source sources[OPERATION_SOURCES];
    PredicateSource conditions[OPERATION_CONDITIONS];
    Address addresses[2];

    uint32_t parameter; // a truth table, shift, comparison, function or special register, by opcode
    int rounding;       // for fesetround
    float scale;        // FMUL.M2
    NumberType to, from;
    const char *assumption; // what running it at all assumes
    uint32_t stake;         // of a guess at this branch
};

static inline bool operation_has(const SassOperation *operation, Modifier modifier)
{
    return operation->modifiers >> modifier & 1;
}

static inline bool operation_is_signed(const SassOperation *operation)
{
    return !operation_has(operation, MOD_U32) && !operation_has(operation, MOD_U64);
}

// Of a comparison.
static inline bool tests_equality(const SassOperation *operation)
{
    return operation->parameter == ORDER_EQUAL || operation->parameter == (ORDER_LESS | ORDER_GREATER);
}

// Where a warp keeps each kind of register in SassWarp.registers. R registers come first.
typedef struct {
    uint16_t uniform, convergence, count;
} RegisterLayout;

RegisterLayout operation_layout(const Program *program);

static inline uint16_t layout_index(const RegisterLayout *layout, Register reg)
{
    return reg < REGISTER_UR0 ? reg : (uint16_t)(layout->uniform + reg - REGISTER_UR0);
}

// Fills in `operation`, which starts zeroed, for the instruction at `index`. It cannot fail: an unfamiliar
// instruction makes its results unknown. `banks` are the constants of this launch.
void operation_decode(const Program *program, size_t index, const RegisterLayout *layout,
                      const KnownBytes *banks, SassOperation *operation);

// Picks `run` and `lanewise` for a decoded operation, and reads the modifiers that are its opcode's own.
void operation_choose_handler(SassOperation *operation);
