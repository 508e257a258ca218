#include "formats/ptxas.h"

#include "base/alloc.h"
#include "base/text.h"
#include "gpu/machine.h"
#include "program/demangle.h"
#include "settings/resolve.h"

#include <stdlib.h>
#include <string.h>

// A parallel build mixes the lines of its compilers, but each keeps to its own order; so a "Used" line
// belongs to the entry that has waited longest.
typedef struct {
    PtxasLog *log;
    size_t capacity;
    size_t finished;  // kernels that have had their "Used" line
    size_t described; // the kernel that a stack line is about; SIZE_MAX for a device function
    bool is_interleaved;
    char *linked;   // the symbol that nvlink or cuobjdump last named, or NULL
    int capability; // that cuobjdump last named
} PtxasReader;

static const char *after(const char *text, const char *words)
{
    const char *found = text_find(text, words);
    return found ? found + strlen(words) : NULL;
}

static const char *used_registers(const char *line)
{
    const char *rest = after(line, "Used ");
    return rest && text_is_digit(*rest) && text_find(rest, " register") ? rest : NULL;
}

static bool has_message_of(const char *head, size_t length, const char *tool)
{
    // At the start of a line or behind a build tool's prefix, but not in a comment of a source file.
    for (const char *at = head; (at = memmem(at, length - (size_t)(at - head), tool, strlen(tool))); at++) {
        const char *start = at, *end = at + strlen(tool);
        while (start > head && start[-1] != '\n' && at - start < 80)
            start--;
        start += strspn(start, " \t");
        bool is_comment = *start == '/' || *start == '*' || (*start == '#' && !text_is_digit(start[1]));
        if (!is_comment && end[strspn(end, " \t")] == ':')
            return true;
    }
    return false;
}

bool ptxas_detect(const char *head, size_t length)
{
    return has_message_of(head, length, "ptxas info") || has_message_of(head, length, "nvlink info") ||
           (strstr(head, "Resource usage:") && strstr(head, " REG:"));
}

// The amount before `words`, in "36992 bytes smem" or the early compilers' "2048+16 bytes smem".
static bool read_amount(const char *line, const char *words, int64_t most, int *amount, Error *error)
{
    const char *end = text_find(line, words);
    if (!end)
        return true;
    const char *at = end;
    while (at > line && (text_is_digit(at[-1]) || at[-1] == '+'))
        at--;
    int64_t sum = 0;
    bool is_number = at < end && (at == line || !strchr(",.-", at[-1]));
    for (char *next; is_number && at < end && sum <= most; at = next + 1) {
        is_number = text_is_digit(*at);
        int64_t part = strtoll(at, &next, 10);
        sum += MIN(part, most + 1);
    }
    if (!is_number)
        return error_set(error, "expected a whole number before '%s'", words + 1);
    if (sum > most)
        return error_set(error, "the number before '%s' is over the limit of %lld", words + 1,
                         (long long)most);
    *amount = (int)sum;
    return true;
}

static bool add_kernel(PtxasReader *reader, const char *symbol, size_t length, int capability, Error *error)
{
    PtxasLog *log = reader->log;
    if (log->count == PTXAS_MAX_KERNELS)
        return error_set(error, "more kernels than the limit of %d", PTXAS_MAX_KERNELS);
    PtxasKernel kernel = {.symbol = text_copy_n(symbol, length),
                          .capability = capability,
                          .barriers = -1,
                          .stack_bytes = -1,
                          .spill_store_bytes = -1,
                          .spill_load_bytes = -1};
    kernel.name = demangle(kernel.symbol);
    ARRAY_PUSH(log->kernels, log->count, reader->capacity, kernel);
    return true;
}

// 'NAME' for 'sm_86'; the earliest compilers leave the architecture out.
static bool read_entry(PtxasReader *reader, const char *rest, Error *error)
{
    const char *end = strstr(rest, "' for '");
    long capability = 0;
    if (end)
        capability = strtol(end + strcspn(end, "0123456789"), NULL, 10);
    else
        end = strrchr(rest, '\'');
    if (!end)
        end = rest + strlen(rest);
    reader->is_interleaved |= reader->finished < reader->log->count;
    return add_kernel(reader, rest, (size_t)(end - rest), (int)MIN(capability, 9999), error);
}

static void read_subject(PtxasReader *reader, const char *symbol)
{
    enum { MOST_WAITING = 256 };
    reader->described = SIZE_MAX;
    for (size_t i = reader->finished; i < MIN(reader->log->count, reader->finished + MOST_WAITING); i++)
        if (strcmp(reader->log->kernels[i].symbol, symbol) == 0 && reader->described == SIZE_MAX)
            reader->described = i;
}

static bool read_stack(PtxasReader *reader, const char *line, Error *error)
{
    if (reader->described == SIZE_MAX)
        return true;
    PtxasKernel *kernel = &reader->log->kernels[reader->described];
    return read_amount(line, " bytes stack frame", INT32_MAX, &kernel->stack_bytes, error) &&
           read_amount(line, " bytes spill stores", INT32_MAX, &kernel->spill_store_bytes, error) &&
           read_amount(line, " bytes spill loads", INT32_MAX, &kernel->spill_load_bytes, error);
}

static bool read_usage(PtxasReader *reader, const char *line, Error *error)
{
    static const char unnamed[] = "(unnamed)"; // the "Used" line was pasted alone
    if (reader->finished == reader->log->count && !add_kernel(reader, unnamed, strlen(unnamed), 0, error))
        return false;
    PtxasKernel *kernel = &reader->log->kernels[reader->finished++];
    return read_amount(line, " register", setting_info(SETTING_REGS)->max, &kernel->regs, error) &&
           read_amount(line, " barrier", setting_info(SETTING_BARRIERS)->max, &kernel->barriers, error) &&
           read_amount(line, " bytes smem", setting_info(SETTING_SMEM)->max, &kernel->smem, error);
}

// Linking gives the final figures, with those of all that the kernel calls. They replace ptxas's.
static PtxasKernel *linked_kernel(PtxasReader *reader, int capability, Error *error)
{
    enum { MOST_SEARCHED = 4096 };
    PtxasLog *log = reader->log;
    for (size_t i = log->count; i-- > 0 && log->count - i < MOST_SEARCHED;)
        if (strcmp(log->kernels[i].symbol, reader->linked) == 0 &&
            (!capability || log->kernels[i].capability == capability))
            return &log->kernels[i];
    if (!add_kernel(reader, reader->linked, strlen(reader->linked), capability, error))
        return NULL;
    reader->finished = log->count;
    return &log->kernels[log->count - 1];
}

static int number_after(const char *text, const char *words, int64_t most)
{
    const char *digits = after(text, words);
    return digits ? (int)CLAMP(strtoll(digits, NULL, 10), 0, most) : 0;
}

// nvlink's "used 174 registers, ... (target: sm_80)", or cuobjdump's "REG:8 STACK:0 SHARED:0".
static bool read_linked_usage(PtxasReader *reader, const char *line, Error *error)
{
    enum { RESERVED_BYTES = 1024, FIRST_RESERVING = 90 }; // as program/sass/resources.c has it
    bool is_dump = text_starts(line, "REG:");
    PtxasKernel *kernel =
        linked_kernel(reader, is_dump ? reader->capability : number_after(line, "sm_", 9999), error);
    int64_t most_regs = setting_info(SETTING_REGS)->max, most_smem = setting_info(SETTING_SMEM)->max;
    if (kernel && is_dump) {
        kernel->regs = number_after(line, "REG:", most_regs);
        kernel->smem = number_after(line, "SHARED:", most_smem);
        kernel->stack_bytes = number_after(line, "STACK:", INT32_MAX);
    }
    if (!kernel || !read_amount(line, " register", most_regs, &kernel->regs, error) ||
        !read_amount(line, " barrier", setting_info(SETTING_BARRIERS)->max, &kernel->barriers, error) ||
        !read_amount(line, " bytes smem", most_smem, &kernel->smem, error))
        return false;
    if (kernel->capability >= FIRST_RESERVING && kernel->smem >= RESERVED_BYTES)
        kernel->smem -= RESERVED_BYTES;
    return true;
}

static bool read_linked_line(PtxasReader *reader, const char *line, Error *error)
{
    const char *name = text_starts(line, "Function ") ? line + strlen("Function ")
                                                      : after(line, "Function properties for '");
    if (text_starts(line, "arch = ")) {
        reader->capability = number_after(line, "sm_", 9999);
    } else if (name) {
        free(reader->linked);
        reader->linked =
            text_copy_n(name, strchr(name, '\'') ? strcspn(name, "'") : strlen(name) - text_ends(name, ":"));
    } else if (reader->linked &&
               (used_registers(line) || (text_starts(line, "REG:") && text_find(line, "CONSTANT[0]")))) {
        return read_linked_usage(reader, line, error); // only a kernel has parameters, in bank 0
    }
    return true;
}

static bool read_line(PtxasReader *reader, char *line, Error *error)
{
    text_straighten(line);
    line = text_trim(line);
    if (text_find(line, "nvlink") || text_starts(line, "REG:") || text_starts(line, "arch = ") ||
        (text_starts(line, "Function ") && text_ends(line, ":")))
        return read_linked_line(reader, line, error);
    const char *rest = after(line, "Compiling entry function '");
    if (rest)
        return read_entry(reader, rest, error);
    if ((rest = after(line, "Function properties for ")))
        read_subject(reader, rest);
    else if (text_find(line, " bytes stack frame"))
        return read_stack(reader, line, error);
    else if (text_find(line, "ptxas") && used_registers(line))
        return read_usage(reader, line, error);
    return true;
}

static void free_kernel(PtxasKernel *kernel)
{
    free(kernel->name);
    free(kernel->symbol);
}

static bool finish(PtxasReader *reader, const char *file, Notes *warnings, Error *error)
{
    PtxasLog *log = reader->log;
    if (reader->is_interleaved)
        notes_add(warnings,
                  "%s: the lines of several kernels are mixed, so figures may be under the wrong name; "
                  "build with one job to be sure",
                  file);
    if (reader->finished < log->count)
        notes_add(warnings, "%s: the log ends before the figures of %.200s", file,
                  log->kernels[reader->finished].name);
    while (log->count > reader->finished)
        free_kernel(&log->kernels[--log->count]);
    return log->count > 0 ||
           error_at(error, file, 0,
                    "this ptxas log has no kernel's 'Used N registers' line. Make one with:\n"
                    "  nvcc -arch=sm_90 -Xptxas -v -c kernel.cu 2> ptxas.log");
}

PtxasLog *ptxas_read(Input *input, Notes *warnings, Progress *progress, Error *error)
{
    PtxasReader reader = {.log = alloc_new(1, sizeof(PtxasLog)), .described = SIZE_MAX};
    const char *file = input_name(input);
    Line line;
    ReadStep step = READ_ERROR;
    bool is_good = true;
    while (is_good && (step = input_next_line(input, &line, error)) == READ_ITEM) {
        if (line.cut && used_registers(line.text) && !text_ends(line.text, "]") &&
            !text_ends(line.text, "smem"))
            notes_add(warnings, "%s:%lld: the last line may be cut off before its shared memory", file,
                      (long long)line.number);
        is_good = read_line(&reader, line.text, error) || error_locate(error, file, line.number);
        if (is_good && line.number % 1024 == 0 && !progress_tick(progress, "reading", input_fraction(input)))
            is_good = error_cancelled(error);
    }
    free(reader.linked);
    if (is_good && step == READ_END && finish(&reader, file, warnings, error))
        return reader.log;
    ptxas_free(reader.log);
    return NULL;
}

void ptxas_free(PtxasLog *log)
{
    if (!log)
        return;
    for (size_t i = 0; i < log->count; i++)
        free_kernel(&log->kernels[i]);
    free(log->kernels);
    free(log);
}

bool ptxas_pick(const PtxasLog *log, const Settings *settings, size_t *index, Error *error)
{
    const char **names = alloc_new(log->count, sizeof *names);
    bool is_symbol = settings_has(settings, SETTING_KERNEL) && text_starts(settings->kernel, "_Z");
    for (size_t i = 0; i < log->count; i++)
        names[i] = is_symbol ? log->kernels[i].symbol : log->kernels[i].name;
    bool is_found = settings_pick_kernel(settings, names, log->count, index, error);
    free((void *)names);
    Machine machine;
    bool is_index = settings_has(settings, SETTING_KERNEL) && text_is_digit(settings->kernel[0]);
    if (!is_found || is_index || !machine_resolve(settings, &machine, NULL))
        return is_found;
    for (size_t i = log->count; i-- > 0;)
        if (log->kernels[i].capability == machine.capability &&
            strcmp(log->kernels[i].symbol, log->kernels[*index].symbol) == 0)
            *index = i;
    return true;
}

bool ptxas_settings(const PtxasKernel *kernel, const Settings *overrides, Settings *settings, Error *error)
{
    *settings = (Settings){0};
    const char *gpu = machine_name_for_capability(kernel->capability);
    if (gpu)
        settings_set_number(settings, SETTING_GPU, machine_find(gpu));
    else if (kernel->capability && !settings_has(overrides, SETTING_GPU))
        return error_set(error,
                         "the log is for sm_%d, whose limits warpstep does not know; name a GPU with --gpu",
                         kernel->capability);
    settings_set_number(settings, SETTING_REGS, kernel->regs);
    settings_set_number(settings, SETTING_SMEM, kernel->smem);
    settings_set_number(settings, SETTING_BARRIERS, MAX(kernel->barriers, 0));
    settings_merge(settings, overrides);
    return true;
}
