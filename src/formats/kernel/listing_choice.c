#include "formats/kernel/listing_choice.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/builtin.h"
#include "program/demangle.h"
#include "program/sass/arguments.h"
#include "program/sass/link.h"

#include <stdlib.h>
#include <string.h>

// A kernel, or a further launch of one.
typedef struct {
    size_t function;
    uint32_t source_line;
    char *name;
    const CudaKernel *launched; // what the source says of it, or NULL
} Candidate;

typedef struct {
    Candidate *items;
    size_t count, capacity;
} Candidates;

typedef struct {
    const CodeFile *code;
    Notes *found; // the paths of the source files that were read
} SourceSearch;

// The input itself; else the file where it was compiled, or beside the input if both have moved.
static bool load_source(const void *context, const char *path, Buffer *text)
{
    const SourceSearch *search = context;
    const CodeFile *code = search->code;
    if (code->kind == CODE_CUDA && strcmp(path_base_name(path), path_base_name(code->name)) == 0) {
        buffer_add(text, buffer_text(&code->bytes));
        return true;
    }
    char *as_named = path_beside(code->name, path), *beside = path_beside(code->name, path_base_name(path));
    const char *read = source_file_read(code->host, as_named, text) ? as_named
                       : source_file_read(code->host, beside, text) ? beside
                                                                    : NULL;
    if (read)
        notes_add(search->found, "%s", read);
    bool is_found = read != NULL;
    free(as_named);
    free(beside);
    return is_found;
}

static int compare_candidates(const void *first, const void *second)
{
    const Candidate *a = first, *b = second;
    return a->source_line != b->source_line ? (a->source_line < b->source_line ? -1 : 1)
           : a->function < b->function      ? -1
                                            : 1;
}

// In the order of the source where that is the input, else of the listing.
static Candidates listed_kernels(const Listing *listing, const CodeFile *code, unsigned capability)
{
    unsigned best = 0;
    for (size_t i = 0; i < listing->function_count; i++) {
        const ListedFunction *function = &listing->functions[i];
        if (function->count && function->architecture &&
            architecture_is_better(function->architecture, best, capability))
            best = function->architecture;
    }
    Candidates all = {0};
    for (size_t i = 0; i < listing->function_count; i++) {
        const ListedFunction *function = &listing->functions[i];
        if (!function->count || !function->is_kernel ||
            (function->architecture && function->architecture != best))
            continue;
        const char *symbol = listing_text(listing, function->name);
        uint32_t line = code->kind == CODE_CUDA
                            ? listing_place(listing, listing->instructions[function->first].place).line
                            : 0;
        ARRAY_PUSH(all.items, all.count, all.capacity,
                   (Candidate){i, line, *symbol ? demangle(symbol) : text_copy(path_base_name(listing->name)),
                               NULL});
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_candidates);
    return all;
}

// The one of the first `count` that has the name. Overloads are told apart by their parameters.
static Candidate *find_namesake(const Candidates *all, size_t count, const char *name)
{
    Candidate *found = NULL;
    size_t matches = 0;
    for (Candidate *each = all->items; count && each < all->items + count; each++) {
        if (strcmp(each->name, name) == 0)
            return each;
        if (kernel_names_agree(each->name, name))
            found = each, matches++;
    }
    return matches == 1 ? found : NULL;
}

static void add_launches(Candidates *all, const CudaUnit *unit)
{
    size_t kernels = all->count;
    const CudaKernel *launched;
    for (size_t i = 0; unit && (launched = cuda_unit_kernel(unit, i)); i++) {
        Candidate *known = find_namesake(all, kernels, launched->name);
        if (known && !known->launched) {
            known->launched = launched;
        } else if (known && launched->is_repeat) {
            Candidate again = {known->function, 0, text_copy(known->name), launched};
            ARRAY_PUSH(all->items, all->count, all->capacity, again);
        }
    }
}

static bool refuse_empty(const char *file, Error *error)
{
    return error_at(error, file, 1,
                    "there is no kernel's code in it (a template kernel has none until it is instantiated; "
                    "in source, --kernel 'NAME<32>' does that)");
}

static bool explain_absence(const Listing *listing, Error *error)
{
    for (size_t i = 0; i < listing->function_count; i++) {
        unsigned architecture = listing->functions[i].architecture;
        if (architecture && architecture < LISTING_FIRST_ARCHITECTURE)
            return error_at(error, listing->name, 1,
                            "this code is for sm_%u; warpstep reads machine code from sm_%d on.\n"
                            "Open its source or PTX, or make a usable listing with:\n  nvcc -arch=sm_90 "
                            "-cubin kernel.cu && nvdisasm -hex kernel.cubin",
                            architecture, LISTING_FIRST_ARCHITECTURE);
    }
    return refuse_empty(listing->name, error);
}

// `*index` is a symbol's match, which comes first as a recording names its kernels so, or the count.
static bool pick(const Candidates *all, const Settings *settings, Notes *kernels, size_t *index, Error *error)
{
    const char **names = alloc_new(all->count, sizeof *names);
    for (size_t i = 0; i < all->count; i++) {
        const CudaKernel *launched = all->items[i].launched;
        names[i] = all->items[i].name;
        // Not notes_add: a name may repeat, and must keep its index.
        notes_append(kernels, launched && launched->is_repeat
                                  ? text_format("%s, as line %u launches it", names[i], launched->line)
                                  : text_copy(names[i]));
    }
    bool picked = *index < all->count || settings_pick_kernel(settings, names, all->count, index, error);
    free(names);
    return picked;
}

static void take_launch(Program *program, const CudaKernel *launched, const Settings *settings)
{
    ProgramLaunch *launch = &program->launch;
    memcpy(launch->grid, &launched->grid, sizeof launch->grid);
    memcpy(launch->block, &launched->block, sizeof launch->block);
    launch->dynamic_shared_bytes = (int32_t)CLAMP(launched->dynamic_smem, 0, INT32_MAX);
    Buffer values = {0};
    for (size_t i = 0;
         launched->parameters && !settings_has(settings, SETTING_ARGS) && i < launched->parameters->count;
         i++) {
        const NamedParameter *parameter = &launched->parameters->items[i];
        if (parameter->value && !strchr(parameter->value, ' '))
            buffer_printf(&values, "%s%s=%s", values.length ? " " : ", with ", parameter->name,
                          strchr(parameter->value, ':') + 1);
    }
    program_assume(program,
                   "The launch is that of line %u%s. Flags such as --block and --args replace parts of it, "
                   "and the rest does not follow them.",
                   launched->line, buffer_text(&values));
    buffer_free(&values);
    if (!launch->grid[0] && !settings_has(settings, SETTING_GRID) &&
        !settings_has(settings, SETTING_THREADS) && !settings_has(settings, SETTING_WARPS))
        program_doubt(program, CONFIDENCE_LOW,
                      "The grid of line %u is no constant, so it has one block. Supply --grid.",
                      launched->line);
}

static Program *link_candidate(Listing *listing, Candidate chosen, const CodeFile *code,
                               const Settings *settings, const Snapshot *snapshot, Error *error)
{
    const CudaKernel *launched = chosen.launched;
    Notes sources = {0};
    KernelArguments arguments = {settings_has(settings, SETTING_ARGS) ? settings->args : NULL,
                                 launched ? launched->parameters : NULL, launched && launched->line,
                                 snapshot};
    Program *program = sass_link(listing, chosen.function, arguments,
                                 &(SourceLoader){load_source, &(SourceSearch){code, &sources}}, error);
    if (program) {
        notes_add_all(&program->inputs, &sources);
        notes_add_all(&program->inputs, &listing->headers);
    }
    notes_free(&sources);
    if (program && !arguments_load_files(program, code->host, error)) {
        error_locate(error, listing->name, 0);
        program_free(program);
        return NULL;
    }
    if (program && arguments.is_launched)
        take_launch(program, launched, settings);
    return program;
}

// Frees the candidates.
static Program *finish_choice(Program *program, Candidates *all, const Settings *settings)
{
    bool has_repeats = false;
    for (size_t i = 0; i < all->count; i++) {
        has_repeats |= all->items[i].launched && all->items[i].launched->is_repeat;
        free(all->items[i].name);
    }
    if (program && all->count > 1 && !settings_has(settings, SETTING_KERNEL))
        program_assume(program,
                       "This is the first of %zu %s. Pick another with --kernel NAME or --kernel INDEX.",
                       all->count, has_repeats ? "launches" : "kernels");
    free(all->items);
    return program;
}

Program *listing_choose_program(Listing *listing, const CodeFile *code, const CudaUnit *unit,
                                const ListingRequest *request, Notes *kernels, Error *error)
{
    const Settings *settings = request->settings;
    Candidates all = listed_kernels(listing, code, request->capability);
    add_launches(&all, unit);
    size_t index = settings_has(settings, SETTING_KERNEL) ? 0 : all.count;
    while (index < all.count &&
           strcmp(listing_text(listing, listing->functions[all.items[index].function].name),
                  settings->kernel) != 0)
        index++;
    bool picked = all.count
                      ? pick(&all, settings, kernels, &index, error) || error_locate(error, listing->name, 0)
                      : explain_absence(listing, error);
    return finish_choice(
        picked ? link_candidate(listing, all.items[index], code, settings, request->snapshot, error) : NULL,
        &all, settings);
}

Program *unit_choose_program(CudaUnit *unit, const CodeFile *code, const Settings *settings, Notes *kernels,
                             Notes *warnings, Error *error)
{
    Candidates all = {0};
    for (const CudaKernel *kernel; (kernel = cuda_unit_kernel(unit, all.count));)
        ARRAY_PUSH(all.items, all.count, all.capacity, (Candidate){0, 0, text_copy(kernel->name), kernel});
    size_t index = all.count;
    bool picked = all.count
                      ? pick(&all, settings, kernels, &index, error) || error_locate(error, code->name, 0)
                      : refuse_empty(code->name, error);
    Listing *listing = picked ? cuda_unit_compile(unit, index, error) : NULL;
    Program *program =
        listing ? link_candidate(listing, all.items[index], code, settings, NULL, error) : NULL;
    if (program)
        notes_add_all(warnings, &listing->warnings);
    listing_free(listing);
    return finish_choice(program, &all, settings);
}

bool listing_has_kernel(const Listing *listing, const Settings *settings)
{
    Notes names = {0};
    for (size_t i = 0; i < listing->function_count; i++)
        if (listing->functions[i].count && listing->functions[i].is_kernel)
            notes_append(&names, demangle(listing_text(listing, listing->functions[i].name)));
    bool has =
        settings_pick_kernel(settings, (const char *const *)names.items, names.count, &(size_t){0}, NULL);
    notes_free(&names);
    return has;
}
