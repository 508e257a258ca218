// The behaviour of a PROGRAM_SASS: its operands, and the memory that it starts with.
#pragma once

#include "program/sass/listing.h"
#include "program/sass/operand.h"
#include "program/sass/snapshot.h"

// Where things lie in the modelled address space, clear of the addresses that a real driver gives out.
#define ADDRESS_SHARED_WINDOW UINT64_C(0x100000000000)
#define ADDRESS_LOCAL_WINDOW UINT64_C(0x110000000000)
#define ADDRESS_HEAP UINT64_C(0x120000000000)
#define ADDRESS_ASSUMED UINT64_C(0x130000000000) // stands in for addresses that are not known
#define ADDRESS_MALLOC UINT64_C(0x140000000000)  // the function, which no listing holds
#define ADDRESS_ASSERT (ADDRESS_MALLOC + 16)     // what a failed assert calls

#define ADDRESS_EXTERNAL (ADDRESS_MALLOC + 32) // any other such
#define ADDRESS_PRINTF (ADDRESS_MALLOC + 48)
#define ADDRESS_PARAMETERS UINT64_C(0x150000000000) // constant bank 0, as generic addresses reach it
#define ADDRESS_BUFFERS UINT64_C(0x200000000000)
enum { BUFFER_ADDRESS_BITS = 36, CONSTANT_BANK_BYTES = 65536 };

#define NO_TARGET UINT32_MAX

typedef enum { CONTENT_UNKNOWN, CONTENT_ZEROS, CONTENT_IOTA, CONTENT_BYTES } BufferContent;

// What a pointer argument or a __device__ variable points into.
typedef struct {
    BufferContent content;
    KnownBytes data; // CONTENT_BYTES; the rest is unknown
    char *path;      // of the file that an argument names for it, or NULL
} DeviceBuffer;

// Which way a branch goes in lanes whose condition is unknown. A later one wins over an earlier.
typedef enum {
    GUESS_ORDINARY,   // as ordinary numbers would send it, else straight on
    GUESS_SKIP_CALL,  // the same, else past a call: the slow paths of division and roots are subroutines
    GUESS_SKIP_ALARM, // past a trap, or a call of assert or printf
    GUESS_STAY,       // an early exit, in a loop that has a later one
    GUESS_LEAVE_LOOP, // the loop's last exit
} BranchGuess;

typedef struct {
    Operand guard;
    uint32_t first_operand;
    uint8_t operand_count, result_count;
    uint32_t target;    // the index of the instruction that a branch or call names, or NO_TARGET
    bool falls_through; // the next instruction may follow it, if only on return from a call
    BranchGuess guess;
    bool guess_taken;
} SassInstruction;

typedef struct {
    SassInstruction *instructions; // beside the program's
    Operand *operands;
    size_t operand_count, operand_capacity;
    KnownBytes banks[CONSTANT_BANKS]; // bank 0 has the parameters, but not yet the launch's shape
    uint32_t parameter_base;
    DeviceBuffer *buffers; // the Nth starts at sass_buffer_address(N)
    size_t buffer_count, buffer_capacity;
    const Snapshot *snapshot; // of a recorded launch, or NULL; it outlives the program

} SassCode;

static inline uint64_t sass_buffer_address(size_t index)
{
    return ADDRESS_BUFFERS + ((uint64_t)index << BUFFER_ADDRESS_BITS);
}

static inline const Operand *sass_operands(const SassCode *code, size_t index)
{
    return code->operands + code->instructions[index].first_operand;
}

// Takes over the buffer's data and returns its address.
uint64_t sass_add_buffer(SassCode *code, DeviceBuffer buffer);
void sass_code_free(void *behaviour);

// The index of the instruction at that address, or NO_TARGET.
uint32_t sass_index_of(const Program *program, uint64_t pc);

// Whether it is a guard or a predicate operand that is always true.
static inline bool operand_is_true(const Operand *operand)
{
    return operand->reg == REGISTER_NONE && !operand->invert;
}
