#include "formats/kernel/kernel_file.h"

#include "base/alloc.h"
#include "base/text.h"
#include "formats/kernel/cubin.h"
#include "formats/kernel/listing_choice.h"
#include "formats/kernel/toolchain.h"
#include "formats/kernel/trace_set.h"
#include "gpu/machine.h"
#include "program/sass/listing_parser.h"
#include "settings/resolve.h"

#include <stdlib.h>
#include <string.h>

enum { SOURCE_LIMIT = 256 << 20, BINARY_LIMIT = 1 << 30 };
enum { LARGE_CUBIN_BYTES = 1 << 20 }; // from which listing all of it takes seconds

typedef struct {
    unsigned capability; // that it was made for; 0 for any
    uint64_t symbol;     // the one function that it has; 0 for all
    Listing *listing;
} MadeListing;

struct KernelFile {
    CodeFile code;
    bool fits_all; // one listing serves every GPU
    MadeListing *made;
    size_t made_count, made_capacity;
    TraceSet *traces;
};

static KernelFile *file_new(Input *input, const Host *host, CodeKind kind)
{
    KernelFile *file = alloc_new(1, sizeof *file);
    file->code.host = host;
    file->code.kind = kind;
    file->code.name = text_copy(input_name(input));
    file->code.path = input_path(input) ? host->real_path(input_path(input)) : NULL;
    return file;
}

static KernelFile *file_if(bool is_good, KernelFile *file)
{
    if (is_good)
        return file;
    kernel_file_free(file);
    return NULL;
}

KernelFile *sass_read(Input *input, const Host *host, Progress *progress, Error *error)
{
    KernelFile *file = file_new(input, host, CODE_CUBIN);
    MadeListing made = {.listing = listing_new(input_name(input))};
    file->fits_all = true;
    ARRAY_PUSH(file->made, file->made_count, file->made_capacity, made);
    return file_if(listing_parse(made.listing, input, progress, error), file);
}

static KernelFile *read_source(Input *input, const Host *host, CodeKind kind, Error *error)
{
    KernelFile *file = file_new(input, host, kind);
    return file_if(input_read_all(input, SOURCE_LIMIT, &file->code.bytes, error), file);
}

KernelFile *cuda_read(Input *input, const Host *host, Progress *progress, Error *error)
{
    (void)progress;
    return read_source(input, host, CODE_CUDA, error);
}

KernelFile *ptx_read(Input *input, const Host *host, Progress *progress, Error *error)
{
    (void)progress;
    return read_source(input, host, CODE_PTX, error);
}

KernelFile *binary_read(Input *input, const Host *host, Progress *progress, Error *error)
{
    (void)progress;
    const char *head;
    size_t length;
    if (!input_peek(input, &head, &length, error))
        return NULL;
    bool is_cubin = cubin_detect(head, length);
    KernelFile *file = file_new(input, host, is_cubin ? CODE_CUBIN : CODE_FAT_BINARY);
    file->fits_all = is_cubin;
    return file_if((file->code.path && !is_cubin) ||
                       input_read_all(input, BINARY_LIMIT, &file->code.bytes, error),
                   file);
}

KernelFile *accelsim_read(Input *input, const Host *host, Progress *progress, Error *error)
{
    KernelFile *file = alloc_new(1, sizeof *file);
    file->traces = trace_set_read(input, host, progress, error);
    return file_if(file->traces != NULL, file);
}

static Listing *listing_for(KernelFile *file, unsigned capability, const Settings *settings,
                            Progress *progress, Error *error)
{
    const Buffer *bytes = &file->code.bytes;
    bool lists_one = file->code.kind == CODE_CUBIN && bytes->length >= LARGE_CUBIN_BYTES &&
                     settings_has(settings, SETTING_KERNEL);
    uint64_t symbol = lists_one ? cubin_find_symbol(bytes->data, bytes->length, settings->kernel) : 0;
    for (const MadeListing *at = file->made; file->made && at < file->made + file->made_count; at++)
        if ((file->fits_all || at->capability == capability) && (!at->symbol || at->symbol == symbol))
            return at->listing;
    MadeListing made = {capability, symbol, toolchain_list(&file->code, capability, symbol, progress, error)};
    if (made.listing)
        ARRAY_PUSH(file->made, file->made_count, file->made_capacity, made);
    return made.listing;
}

// Of the GPU that the settings name; 0 if they name none, or toy.
static unsigned wanted_capability(const Settings *settings)
{
    Machine machine;
    return machine_resolve(settings, &machine, NULL) ? (unsigned)machine.capability : 0;
}

static void note_launch(Program *program, const Settings *settings, unsigned capability)
{
    if (capability && capability / 10 != program->architecture / 10)
        program_assume(program,
                       "The code is for sm_%u, and could not run on this GPU; it is modelled as if it did.",
                       program->architecture);
    if (!settings_has(settings, SETTING_BLOCK) && !settings_has(settings, SETTING_WARPS) &&
        !program->launch.block[0])
        program_assume(
            program,
            "No block was given, so it has 32 threads. Supply the launch, as in --block 256 --grid 1024.");
    bool uses_shared = false;
    for (size_t i = 0; i < program->instruction_count; i++)
        uses_shared |= program->instructions[i].space == SPACE_SHARED;
    bool is_sized = settings_has(settings, SETTING_SMEM) || settings_has(settings, SETTING_DYNAMIC_SMEM);
    if (uses_shared && !is_sized && program->launch.shared_bytes <= 0)
        program_assume(
            program,
            "The kernel uses shared memory of a size that its code does not give, so that does not limit "
            "occupancy. Supply --%s.",
            program->launch.shared_bytes ? "smem" : "dynamic-smem");
}

Program *kernel_file_program(KernelFile *file, const Settings *settings, Notes *kernels, Notes *warnings,
                             Progress *progress, Error *error)
{
    if (file->traces)
        return trace_set_program(file->traces, settings, kernels, warnings, progress, error);
    unsigned capability = wanted_capability(settings);
    Listing *listing = listing_for(file, capability, settings, progress, error);
    Program *program =
        listing ? listing_choose_program(listing, &file->code, capability, settings, kernels, error) : NULL;
    if (!program)
        return NULL;
    notes_add_all(warnings, &listing->warnings);
    note_launch(program, settings, capability);
    return program;
}

void kernel_file_free(KernelFile *file)
{
    if (!file)
        return;
    for (size_t i = 0; i < file->made_count; i++)
        listing_free(file->made[i].listing);
    free(file->made);
    free(file->code.name);
    free(file->code.path);
    buffer_free(&file->code.bytes);
    trace_set_free(file->traces);
    free(file);
}
