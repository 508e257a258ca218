#include "formats/kernel/kernel_file.h"

#include "base/alloc.h"
#include "base/text.h"
#include "formats/kernel/cubin.h"
#include "formats/kernel/cuda_file.h"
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
    char *options;       // the macros, folders and instance that it was compiled with, or NULL
    Listing *listing;
} MadeListing;

struct KernelFile {
    CodeFile code;
    bool fits_all; // one listing serves every GPU
    bool lacks_tools;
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

static char *options_of(const ListingRequest *request)
{
    const Settings *settings = request->settings;
    Buffer text = {0};
    for (int i = 0; i < settings->macro_count; i++)
        buffer_printf(&text, "%s=%s\n", settings->macros[i].name, settings->macros[i].value);
    buffer_printf(&text, "%s%s", settings->includes, request->instance ? request->instance : "");
    return buffer_take(&text);
}

static Listing *listing_for(KernelFile *file, ListingRequest request, Progress *progress, Error *error)
{
    const Buffer *bytes = &file->code.bytes;
    if (file->code.kind == CODE_CUBIN && bytes->length >= LARGE_CUBIN_BYTES &&
        settings_has(request.settings, SETTING_KERNEL))
        request.symbol = cubin_find_symbol(bytes->data, bytes->length, request.settings->kernel);
    MadeListing made = {request.capability, request.symbol,
                        file->code.kind == CODE_CUDA ? options_of(&request) : NULL, NULL};
    for (const MadeListing *at = file->made; file->made && at < file->made + file->made_count; at++) {
        if ((file->fits_all || at->capability == made.capability) &&
            (!at->symbol || at->symbol == made.symbol) &&
            (!made.options || strcmp(at->options, made.options) == 0)) {
            free(made.options);
            return at->listing;
        }
    }
    made.listing = toolchain_list(&file->code, &request, progress, error);
    if (made.listing)
        ARRAY_PUSH(file->made, file->made_count, file->made_capacity, made);
    else
        free(made.options);
    return made.listing;
}

// `scan<32>` or `ns::scan<float, 32>`, and nothing that could end the declaration that it goes into.
static bool names_instance(const KernelFile *file, const Settings *settings)
{
    if (file->code.kind != CODE_CUDA || !settings_has(settings, SETTING_KERNEL))
        return false;
    const char *at = settings->kernel;
    while (text_is_name_character(*at) || (*at && strchr("<>,: *-", *at)))
        at++;
    return !*at && strchr(settings->kernel, '<') && text_ends(settings->kernel, ">");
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
        program_doubt(program, CONFIDENCE_MEDIUM,
                      "The code is for sm_%u, and could not run on this GPU; it is modelled as if it did.",
                      program->architecture);
    if (!settings_has(settings, SETTING_BLOCK) && !settings_has(settings, SETTING_WARPS) &&
        !program->launch.block[0])
        program_doubt(
            program, CONFIDENCE_LOW,
            "No block was given, so it has 32 threads. Supply the launch, as in --block 256 --grid 1024.");
    bool uses_shared = false;
    for (size_t i = 0; i < program->instruction_count; i++)
        uses_shared |= program->instructions[i].space == SPACE_SHARED;
    bool is_sized = settings_has(settings, SETTING_SMEM) || settings_has(settings, SETTING_DYNAMIC_SMEM) ||
                    program->launch.dynamic_shared_bytes;
    if (uses_shared && !is_sized && program->launch.shared_bytes <= 0)
        program_doubt(
            program, CONFIDENCE_MEDIUM,
            "The kernel uses shared memory of a size that its code does not give, so that does not limit "
            "occupancy. Supply --%s.",
            program->launch.shared_bytes ? "smem" : "dynamic-smem");
}

static Program *program_by_tools(KernelFile *file, ListingRequest request, Notes *kernels, Notes *warnings,
                                 Progress *progress, Error *error)
{
    const char *instance = request.instance;
    request.instance = NULL;
    Listing *listing = listing_for(file, request, progress, error);
    request.instance = instance;
    if (listing && instance && !listing_has_kernel(listing, request.settings))
        listing = listing_for(file, request, progress, error);
    if (!listing)
        return NULL;
    bool is_source = file->code.kind == CODE_CUDA;
    CudaFile *source = is_source ? cuda_file_open(&file->code, &request, NULL) : NULL;
    Program *program =
        listing_choose_program(listing, &file->code, cuda_file_unit(source), &request, kernels, error);
    cuda_file_close(source);
    if (!program)
        return NULL;
    notes_add_all(warnings, &listing->warnings);
    program->compiler = is_source ? setting_choice(SETTING_COMPILER, COMPILER_NVCC) : NULL;
    return program;
}

static Program *program_by_builtin(const KernelFile *file, const ListingRequest *request, Notes *kernels,
                                   Notes *warnings, Error *error)
{
    CudaFile *source = cuda_file_open(&file->code, request, error);
    Program *program = source ? unit_choose_program(cuda_file_unit(source), &file->code, request->settings,
                                                    kernels, warnings, error)
                              : NULL;
    cuda_file_close(source);
    if (program) {
        program->compiler = setting_choice(SETTING_COMPILER, COMPILER_BUILTIN);
        program_doubt(program, CONFIDENCE_MEDIUM,
                      "The built-in compiler made this code. It is like nvcc's, but its instructions, "
                      "registers and times differ.");
    } else if (file->lacks_tools && strstr(error->message, "nvcc")) {
        error_append(error, "\n");
        toolchain_say_how_to_get(error);
    }
    return program;
}

Program *kernel_file_program(KernelFile *file, const Settings *settings, const Snapshot *snapshot,
                             Notes *kernels, Notes *warnings, Progress *progress, Error *error)
{
    if (file->traces)
        return trace_set_program(file->traces, settings, kernels, warnings, progress, error);
    ListingRequest request = {wanted_capability(settings), 0, settings,
                              names_instance(file, settings) ? settings->kernel : NULL, snapshot};
    bool is_source = file->code.kind == CODE_CUDA;
    int64_t choice = settings_number(settings, SETTING_COMPILER, COMPILER_COUNT);
    Error fault = {0};
    Program *program = NULL;
    if (!is_source || choice == COMPILER_NVCC || (choice != COMPILER_BUILTIN && !file->lacks_tools)) {
        program = program_by_tools(file, request, kernels, warnings, progress, &fault);
        file->lacks_tools = !program && fault.kind == ERROR_NO_TOOL;
    }
    if (is_source && (choice == COMPILER_BUILTIN || (choice != COMPILER_NVCC && file->lacks_tools)))
        program = program_by_builtin(file, &request, kernels, warnings, &fault);
    if (!program) {
        if (error)
            *error = fault;
        return NULL;
    }
    if ((settings->macro_count || *settings->includes) && !is_source)
        notes_add(warnings, "-D and -I have no effect on code that is compiled already.");
    note_launch(program, settings, request.capability);
    return program;
}

bool kernel_file_mentions(const KernelFile *file, const char *name)
{
    const char *text = buffer_text(&file->code.bytes);
    for (const char *at = text; file->code.kind == CODE_CUDA && *name && (at = strstr(at, name)); at++)
        if ((at == text || !text_is_name_character(at[-1])) && !text_is_name_character(at[strlen(name)]))
            return true;
    return false;
}

void kernel_file_free(KernelFile *file)
{
    if (!file)
        return;
    for (size_t i = 0; i < file->made_count; i++) {
        listing_free(file->made[i].listing);
        free(file->made[i].options);
    }
    free(file->made);
    free(file->code.name);
    free(file->code.path);
    buffer_free(&file->code.bytes);
    trace_set_free(file->traces);
    free(file);
}
