// One SASS statement, split into its guard, mnemonic and operands.
#pragma once

#include "base/error.h"
#include "program/program.h"

typedef enum {
    OPERAND_OTHER,       // anything without a value here: `2D`, `gsb0`, a symbol that is defined elsewhere
    OPERAND_REGISTER,    // R or UR; `reg` is REGISTER_NONE for RZ and URZ
    OPERAND_PREDICATE,   // P or UP; `reg` is REGISTER_NONE for PT and UPT
    OPERAND_PREDICATES,  // PR or UPR: the whole file that starts at `reg`
    OPERAND_INTEGER,     // written in hexadecimal, or a resolved symbol
    OPERAND_REAL,        // written in decimal
    OPERAND_CONSTANT,    // c[bank][reg + uniform + value]
    OPERAND_ADDRESS,     // desc[descriptor][reg * scale + uniform + value]
    OPERAND_SPECIAL,     // SR_TID.X, by `name`
    OPERAND_CONVERGENCE, // B0 to B15, by `value`
    OPERAND_SCOREBOARD,  // SB0 to SB5 or gsb0, by `value`
    OPERAND_SCOREBOARDS, // {1,2}: `value` is the mask
} OperandKind;

// Which halves of a register a 16-bit operation takes as its low and its high lane.
typedef enum { HALVES_BOTH, HALVES_LOW, HALVES_HIGH, HALVES_SWAPPED, HALVES_FLOAT } Halves;

enum { OPERAND_NAME_SIZE = 24, STATEMENT_MAX_OPERANDS = 12, MNEMONIC_SIZE = 96, CONVERGENCE_BARRIERS = 16 };
enum { CONSTANT_BANKS = 32 };

typedef struct {
    OperandKind kind;
    Register reg, uniform, descriptor;
    uint8_t words; // the consecutive registers or constant words that it stands for
    uint8_t scale, bank;
    uint8_t byte;          // .B1: the byte at which a narrow source starts
    Halves halves;         // .H0_H0
    bool negate, absolute; // -R1, |R1|
    bool invert;           // ~R1, !P0
    bool reuse;
    bool narrow_base; // [R0.U32+UR4]
    bool is_symbol;
    int64_t value;
    double real;
    char name[OPERAND_NAME_SIZE];
} Operand;

typedef struct {
    Operand guard; // PT if there is none
    char mnemonic[MNEMONIC_SIZE];
    Operand operands[STATEMENT_MAX_OPERANDS];
    unsigned count;
} Statement;

// Gives the address of a label or another symbol; false if it has none.
typedef struct {
    bool (*find)(void *context, const char *name, size_t length, uint64_t *address);
    void *context;
} SymbolResolver;

// `text` has no final semicolon; `symbols` may be NULL. Errors name no place.
bool statement_parse(const char *text, const SymbolResolver *symbols, Statement *statement, Error *error);
