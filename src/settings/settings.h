// Every setting under its one name: the table, and a set of values for it.
// Flags, files, sweeps, `:set`, the what-if panel, help and completions all go through here.
#pragma once

#include "base/error.h"
#include "base/units.h"
#include "gpu/dim3.h"
#include "gpu/machine.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// In the order in which help and the what-if panel list them.
typedef enum {
    SETTING_WARPS,
    SETTING_BLOCK,
    SETTING_GRID,
    SETTING_THREADS,
    SETTING_CLUSTER,
    SETTING_REGS,
    SETTING_SMEM,
    SETTING_DYNAMIC_SMEM,
    SETTING_BARRIERS,
    SETTING_KERNEL,
    SETTING_ARGS,
    SETTING_COMPILER,
    SETTING_SOURCE,
    SETTING_GPU,
    SETTING_POLICY,
    SETTING_CYCLES,
    SETTING_SM,
    SETTING_SUPPOSE,
    SETTING_LATENCY_ALU,
    SETTING_LATENCY_SFU,
    SETTING_LATENCY_SHARED,
    SETTING_LATENCY_GLOBAL,
    SETTING_LATENCY_TENSOR,
    SETTING_LATENCY_FP64,
    SETTING_LATENCY_CONSTANT,
    SETTING_LATENCY_L1,
    SETTING_LATENCY_L2,
    SETTING_ISSUE_CYCLES,
    SETTING_ISSUE_CYCLES_LOAD,
    SETTING_INTERVAL_FP32, // cycles between two instructions on one scheduler's pipe
    SETTING_INTERVAL_INT,
    SETTING_INTERVAL_SFU,
    SETTING_INTERVAL_FP64,
    SETTING_INTERVAL_LSU,
    SETTING_INTERVAL_TENSOR,
    SETTING_MEMORY_BANDWIDTH, // bytes a second, of the whole GPU
    SETTING_CLOCK_MHZ,
    SETTING_PEAK_FLOPS,
    SETTING_SMS,
    SETTING_L2_SIZE,
    SETTING_SCHEDULERS,
    SETTING_WARP_SIZE,
    SETTING_MAX_WARPS,
    SETTING_MAX_THREADS,
    SETTING_MAX_BLOCKS,
    SETTING_MAX_REGS,
    SETTING_MAX_SMEM,
    SETTING_MAX_BLOCK_THREADS,
    SETTING_DEFAULT_STREAM,
    SETTING_COPY_ENGINES,
    SETTING_LINK_BANDWIDTH, // bytes a second
    SETTING_LAUNCH_NS,
    SETTING_CREATE_NS,
    SETTING_COUNT,
} SettingId;

typedef enum {
    VALUE_INTEGER,
    VALUE_BYTES,     // `48KiB`
    VALUE_BANDWIDTH, // `50GB/s`
    VALUE_FLOP_RATE, // `1.5TFLOP/s`
    VALUE_SHAPE,     // `16x16`
    VALUE_CHOICE,    // its number is the index for setting_choice
    VALUE_TEXT,
} ValueType;

typedef enum { COMPILER_NVCC, COMPILER_BUILTIN, COMPILER_COUNT } CompilerChoice;
typedef enum { FROM_MEASUREMENT, FROM_MODEL, FROM_COUNT } SourceChoice;

// What a setting has an effect on.
typedef enum {
    SCOPE_MODEL = 1 << 0,     // sketches, listings and instruction traces
    SCOPE_LISTING = 1 << 1,   // compiled kernels only
    SCOPE_TRACE = 1 << 2,     // warp traces
    SCOPE_STREAMS = 1 << 3,   // stream programs
    SCOPE_GPU_TRACE = 1 << 4, // recordings, nsys and nvprof
    SCOPE_PROFILE = 1 << 5,
    SCOPE_RECORDED = 1 << 6, // one launch of a recording

} SettingScope;

typedef struct {
    const char *name;   // `latency-global`
    const char *group;  // a heading for help: `Launch`, `Latencies`, ...
    const char *syntax; // `CYCLES`
    const char *help;   // one line, lower case, no full stop, at most 52 characters
    ValueType type;
    unsigned scopes;    // SettingScope bits
    int64_t min, max;   // of a number, or of a shape's count
    int64_t step;       // of the knob; 0 takes steps that grow with the value
    bool yields_to_let; // it is newer than stored sketches, which may have a `let` of its name
} SettingInfo;

enum {
    SETTING_NAME_MAX = 48,   // bytes, with the terminator
    SETTING_TEXT_MAX = 4096, // holds any formatted value
    SETTINGS_MAX_LETS = 64,
    SETTINGS_MAX_MACROS = 32,
    SETTINGS_MAX_FORMULAS = 6,
    SETTINGS_SHORT_TEXT = 200,
    SETTINGS_DEFAULT_CYCLES = 50000000,
};

// A sketch's or stream program's own parameter. Names are kept in lower case, with `_` for `-`.
typedef struct {
    char name[SETTING_NAME_MAX];
    int64_t value;
} Let;

// A definition for source code, as -D gives it. Its name keeps its case.
typedef struct {
    char name[SETTING_NAME_MAX];
    char value[SETTINGS_SHORT_TEXT];
} Macro;

// A value that follows the macros: `{TILE}x{TILE}`. program/script/formulas.h works it out.
typedef struct {
    SettingId id;
    char text[SETTINGS_SHORT_TEXT];
} Formula;

// Plain data: copy it freely. All zero means that nothing is given.
typedef struct {
    bool given[SETTING_COUNT];
    int64_t numbers[SETTING_COUNT]; // of every type but text; of a shape, its count
    Dim3 grid, block, threads, cluster;
    char kernel[SETTING_TEXT_MAX];
    char args[SETTING_TEXT_MAX];
    char suppose[SETTING_TEXT_MAX];
    Let lets[SETTINGS_MAX_LETS];
    int let_count;
    Macro macros[SETTINGS_MAX_MACROS];
    int macro_count;
    char includes[SETTING_TEXT_MAX]; // folders of headers, each followed by a newline
    Formula formulas[SETTINGS_MAX_FORMULAS];
    int formula_count;
    bool totals_only; // nobody will look at single cycles, so a long run may be extrapolated
} Settings;

// --- The table ---

const SettingInfo *setting_info(SettingId id);

// Ignores case, and takes `_` for `-`. SETTING_COUNT if there is no such setting.
SettingId setting_find(const char *name);

// The `index`th value of a VALUE_CHOICE setting; NULL past the last, and for other types.
const char *setting_choice(SettingId id, int index);

// The setting or let of `declared` (which may be NULL) that `name` is a slip for, or NULL.
const char *settings_suggest(const Settings *declared, const char *name);

// Sets the error for a name that is neither of those, with the suggestion. Returns false.
bool settings_refuse_name(const Settings *declared, const char *name, Error *error);

// A number as that setting spells it: `13`, `48KiB`, `round-robin`.
ShortText setting_number_text(SettingId id, int64_t value);

// --- Values ---

// Reads `value` for the setting called `name`. Any other name with a whole number for its value is kept as
// a let, for settings_check_lets to judge once the input is read. Errors name the limit or suggest a
// spelling, and carry no file or line. `warps` and `block` displace each other: the later one holds.
bool settings_set(Settings *settings, const char *name, const char *value, Error *error);
bool settings_parse(Settings *settings, SettingId id, const char *value, Error *error);

// For values that are known to be in range. A number makes a one-dimensional `grid` or `block`.
void settings_set_number(Settings *settings, SettingId id, int64_t value);
void settings_set_shape(Settings *settings, SettingId id, Dim3 shape);

// Where the value of a VALUE_SHAPE or a VALUE_TEXT setting is kept.
Dim3 settings_shape(const Settings *settings, SettingId id);
char *settings_text(const Settings *settings, SettingId id);

// As setting_find, but SETTING_COUNT where a let or a macro of these settings has that name.
SettingId settings_find(const Settings *settings, const char *name);

// Reads `NAME=VALUE`, or `NAME` for a value of 1.
bool settings_define(Settings *settings, const char *definition, Error *error);
const Macro *settings_find_macro(const Settings *settings, const char *name);
bool settings_add_include(Settings *settings, const char *folder, Error *error);
bool settings_set_formula(Settings *settings, SettingId id, const char *text, Error *error);

// Forgets a setting or a let. False if it was not given.
bool settings_unset(Settings *settings, const char *name);

static inline bool settings_has(const Settings *settings, SettingId id)
{
    return settings->given[id];
}

static inline int64_t settings_number(const Settings *settings, SettingId id, int64_t fallback)
{
    return settings->given[id] ? settings->numbers[id] : fallback;
}

// Fails for a name that is too long or is a setting's, and past SETTINGS_MAX_LETS.
bool settings_set_let(Settings *settings, const char *name, int64_t value, Error *error);
const Let *settings_find_let(const Settings *settings, const char *name);

// Fails, with a suggestion, if `given` holds a let that `declared` (the input's own settings) lacks.
bool settings_check_lets(const Settings *given, const Settings *declared, Error *error);

// Lays what is given in `over` on top of `base`. `warps` in `over` displaces `grid` and `block` in `base`.
void settings_merge(Settings *base, const Settings *over);

// Writes the value of a setting or let as settings_set reads it. False, with "" written, if it is not
// given. For the values in force, given or not, see settings_in_force in settings/knob.h.
bool settings_format(const Settings *settings, const char *name, char *text, size_t size);

// Picks from `count` kernels by `kernel`: an index from 0, a name, or a part that only one name holds.
// Without the setting it is the first. The error lists what there is.
bool settings_pick_kernel(const Settings *settings, const char *const *names, size_t count, size_t *index,
                          Error *error);

// Whether two tools mean one kernel, as far as the names tell without their parameters.
bool kernel_names_agree(const char *a, const char *b);
