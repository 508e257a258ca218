// One kernel, ready to schedule, whether it came from a sketch, a SASS listing or an instruction trace.
//
// A Program holds what the scheduler and the views need: what each instruction reads and writes, its control
// bits, its text and its source line. What the instructions *do* (values, control flow, addresses) is in
// `behaviour`, which only the executor of that kind of program reads. A finished Program never changes.
#pragma once

#include "gpu/opcodes.h"
#include "program/doubts.h"
#include "settings/suppose.h"

#include <stdint.h>

// Every register file in one numbering, so that one array covers them. RZ, URZ, PT and UPT never appear.
typedef uint16_t Register;
enum {
    REGISTER_R0 = 0,    // R0 to R255 (SASS stops at R254)
    REGISTER_UR0 = 256, // UR0 to UR79
    REGISTER_P0 = 336,  // P0 to P6
    REGISTER_UP0 = 344, // UP0 to UP6
    REGISTER_COUNT = 352,
    REGISTER_NONE = 0xffff,
    REGISTER_NAME_SIZE = 8,
    PREDICATE_COUNT = 7,
};

// Consecutive registers: a 128-bit load writes four.
typedef struct {
    Register first;
    uint16_t count;
} RegisterRange;

enum { SCOREBOARD_COUNT = 6, SCOREBOARD_NONE = 7 };

// The scheduling word that the compiler gives each instruction from sm_70 on.
typedef struct {
    uint8_t stall;            // cycles from this issue to the warp's next
    bool yield;               // the warp sits out the next cycle (the encoded bit is 0)
    uint8_t write_scoreboard; // raised until the result is written, or SCOREBOARD_NONE
    uint8_t read_scoreboard;  // raised until the sources are read, or SCOREBOARD_NONE
    uint8_t wait_mask;        // scoreboards that must be 0 before the issue
    uint8_t reuse;            // bit i: keep `ports[i]` in the reuse cache
} ControlBits;

// DEPBAR.LE SBx, n, {list} and WARPGROUP.DEPBAR.LE gsb0, n.
typedef struct {
    uint8_t scoreboard; // SCOREBOARD_NONE if there is only a list
    uint8_t at_most;
    uint8_t zero_mask;
} ScoreboardWait;

// What the modifiers say about an instruction's timing.
typedef struct {
    bool is_tf32;
    bool uses_tensor_pipe; // HFMA2.MMA
    bool is_wide_multiply; // IMAD.WIDE, IMAD.HI
    bool goes_to_l2;       // an access that skips L1, or a fence beyond the SM
    bool merges_lanes;     // an atomic that adds up the lanes on one address before it applies them
    bool adds_reals;       // an atomic on floating-point numbers
    bool defers;           // a barrier that blocks a little after it issues
    bool tests_mbarrier;
    bool ends_group; // the last wgmma of a group
} TimingModifiers;

enum {
    INSTRUCTION_BYTES = 16,
    INSTRUCTION_MAX_READS = 10,
    INSTRUCTION_MAX_WRITES = 4,
    INSTRUCTION_PORTS = 3
};

// The array of shared memory that an access means, where its source says.
typedef struct {
    const char *name;     // NULL if nothing is known; in a sketch, "" for the one without a name
    uint32_t start, size; // both 0 in a sketch, whose arrays are all apart
} SharedArray;

typedef struct {
    const char *text;     // "@P0 LDG.E R2, desc[UR4][R2.64]"
    const char *mnemonic; // "LDG.E"
    const char *name;     // "LDG": what a cell shows; an unfamiliar opcode keeps its own
    Opcode opcode;
    OpcodeClass class;
    Pipe pipe; // these three are the opcode's
    Space space;
    uint32_t pc; // bytes from the kernel's start; a sketch counts 16 an instruction
    TimingModifiers modifiers;
    uint32_t tensor_macs;      // m x n x k of a tensor instruction, for one warp; 0 if its shape is not given
    uint8_t access_bytes;      // per lane, for an instruction with a space
    bool is_wide;              // its result or a source has 64 bits: IMAD.WIDE, F2F.F64.F32
    bool reads_constant;       // an operand is c[bank][offset] (ULDC too, but not LDC, which is a load)
    uint32_t constant_address; // bank << 16 | offset, when `reads_constant`
    uint8_t read_count, write_count;
    RegisterRange reads[INSTRUCTION_MAX_READS]; // with the guard predicate
    RegisterRange writes[INSTRUCTION_MAX_WRITES];
    Register ports[INSTRUCTION_PORTS]; // the R register in source positions A, B, C (banks, reuse), or NONE
    ControlBits control;               // meaningful if the program `has_control_bits`
    ScoreboardWait scoreboard_wait;    // for CLASS_SCOREBOARD_WAIT and WARPGROUP.DEPBAR
    uint32_t file;                     // index into the program's `files`, if `line` is not 0
    uint32_t line;                     // of the CUDA source or the sketch, from 1; 0 if unknown
    uint32_t call; // where that line was inlined: 1 + an index into the program's `calls`, or 0
    SharedArray array;
    const char *label; // the function that starts here ("__internal_accurate_pow"), or NULL
} Instruction;

typedef struct {
    const char *path;
    const char **lines; // lines[0] is line 1; NULL if the file could not be read
    uint32_t line_count;
} SourceFile;

// The line from which inlined code was called.
typedef struct {
    uint32_t file, line;
    uint32_t call; // as an Instruction's
} CallSite;

typedef enum {
    OVERRIDE_LATENCY,     // `value` cycles, whatever unit or cache serves it: a sketch's `latency=`
    OVERRIDE_SUPPOSITION, // `value` is a SuppositionKind
} OverrideKind;

// A change to what one instruction costs. It leaves what the instruction computes as it is.
typedef struct {
    uint32_t instruction;
    OverrideKind kind;
    uint32_t value;
} Override;

// Its instructions, both included.
typedef struct {
    uint32_t first, last;
} ProgramLoop;

typedef enum { PROGRAM_SKETCH, PROGRAM_SASS, PROGRAM_TRACE } ProgramKind;

// What the input itself says about the launch. Settings win over it.
enum { PROGRAM_UNKNOWN = -1 };
typedef struct {
    int32_t registers;            // per thread, or PROGRAM_UNKNOWN
    int32_t shared_bytes;         // static, per block, or PROGRAM_UNKNOWN
    int32_t barriers;             // or PROGRAM_UNKNOWN
    int32_t dynamic_shared_bytes; // 0 if there are none, or they are unknown
    uint32_t grid[3];             // all 0 if unknown
    uint32_t block[3];            // all 0 if unknown
    uint32_t cluster[3];          // all 0 unless the code asks for one
    uint32_t max_threads;         // of a block, by __launch_bounds__; 0 if there are none
} ProgramLaunch;

ProgramLaunch program_unknown_launch(void);

typedef struct ProgramText ProgramText;

typedef struct {
    ProgramKind kind;
    const char *name;      // demangled; "" if it has none
    unsigned architecture; // 90 for sm_90 and sm_90a; 0 for a sketch
    bool has_control_bits; // otherwise dependences come from `reads` and `writes`
    const char *compiler;  // "nvcc" or "builtin", where warpstep had the source compiled; else NULL
    ProgramLaunch launch;

    Instruction *instructions;
    size_t instruction_count;
    SourceFile *files;
    size_t file_count;
    Notes inputs;             // the other files that it was made from: headers, and the data of arguments
    const char **assumptions; // sentences: what reading the input had to assume
    size_t assumption_count;
    Doubts doubts;               // those of them that bear on the answer
    const char *missing_numbers; // the assumption on arguments that are unknown numbers, or NULL
    CallSite *calls;
    size_t call_count, call_capacity;
    ProgramLoop *loops;
    size_t loop_count, loop_capacity;
    Override *overrides; // those that the input itself asks for, and the suppositions
    size_t override_count;

    void *behaviour; // the front end's own: a sketch's loops and expressions, decoded SASS, traced warps
    void (*free_behaviour)(void *behaviour);

    size_t instruction_capacity, override_capacity;
    ProgramText *texts;
} Program;

Program *program_new(ProgramKind kind);
void program_free(Program *program); // accepts NULL

// A NUL-terminated copy that lives as long as the program.
const char *program_keep_text(Program *program, const char *text, size_t length);

// Appends an instruction, filling in its texts (copied), what the opcode table and the modifiers say, and a
// pc of 16 x its index. It reads and writes nothing yet. The pointer is good until the next append.
Instruction *program_append(Program *program, Opcode opcode, const char *mnemonic, const char *text);

// These return false when the instruction has no room for another range, or the range leaves its file.
bool instruction_add_read(Instruction *instruction, Register first, unsigned count);
bool instruction_add_write(Instruction *instruction, Register first, unsigned count);
bool instruction_reads(const Instruction *instruction, Register reg);
bool instruction_writes(const Instruction *instruction, Register reg);

// Adds a source file with a copy of its text (NULL if unreadable) and returns its index.
uint32_t program_add_file(Program *program, const char *path, const char *text, size_t length);

// The source text behind an instruction, or NULL.
const char *program_source_line(const Program *program, const Instruction *instruction);
// The same by a file's own `path` and a line from 1.
const char *program_line_text(const Program *program, const char *path, uint32_t line);

// Adds a sentence, unless it is there already.
void program_assume(Program *program, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The same for one that lowers the confidence. Returns the program's copy.
const char *program_doubt(Program *program, Confidence left, const char *format, ...) PRINTF_LIKE(3, 4);

// Floating-point operations of one warp with all its lanes; a fused multiply-add counts two.
uint64_t instruction_flops(const Instruction *instruction);

// "R2", "UR4", "P0", "UP1". Returns `name`.
const char *register_name(Register reg, char name[REGISTER_NAME_SIZE]);

// The register that the whole of `text` names, in any case; REGISTER_NONE for anything else, RZ and PT too.
Register register_parse(const char *text, size_t length);

// LDSM and STSM: eight lanes give the rows of each matrix.
enum { MATRIX_ROW_BYTES = 16 };
static inline uint32_t instruction_matrix_lanes(const Instruction *instruction)
{
    unsigned matrices = instruction->access_bytes / 4U;
    return matrices >= 4 ? UINT32_MAX : matrices >= 2 ? (1U << 8 * matrices) - 1 : UINT8_MAX;
}
