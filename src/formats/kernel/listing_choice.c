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

enum { SOURCE_FILE_LIMIT = 8 << 20 };

typedef struct {
    size_t function;
    uint32_t source_line;
} Candidate;

typedef struct {
    const CodeFile *code;
    Notes *found; // the paths of the source files that were read
} SourceSearch;

// A listing may name any path, so only plain files are opened: a pipe or a device could block.
static bool read_source_file(const Host *host, const char *path, Buffer *text)
{
    if (!builtin_find(path) && (host->look(path).kind != FILE_PLAIN || strcmp(path, "-") == 0))
        return false;
    Input *input = builtin_open(host, path, NULL, NULL);
    bool read = input && input_read_all(input, SOURCE_FILE_LIMIT, text, NULL) && !input_is_binary(input);
    input_close(input);
    if (!read)
        buffer_free(text);
    return read;
}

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
    const char *read = read_source_file(code->host, as_named, text) ? as_named
                       : read_source_file(code->host, beside, text) ? beside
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

// In the order of the source where that is the input, else of the listing. Returns how many there are.
static size_t find_candidates(const Listing *listing, const CodeFile *code, unsigned capability,
                              Candidate *candidates)
{
    unsigned best = 0;
    for (const ListedFunction *at = listing->functions; at < listing->functions + listing->function_count;
         at++) {
        if (at->count && at->architecture && architecture_is_better(at->architecture, best, capability))
            best = at->architecture;
    }
    size_t count = 0;
    for (size_t i = 0; i < listing->function_count; i++) {
        const ListedFunction *function = &listing->functions[i];
        if (function->count && function->is_kernel &&
            (function->architecture == best || !function->architecture))
            candidates[count++] =
                (Candidate){i, code->kind == CODE_CUDA
                                   ? listing_place(listing, listing->instructions[function->first].place).line
                                   : 0};
    }
    qsort(candidates, count, sizeof *candidates, compare_candidates);
    return count;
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
    return error_at(error, listing->name, 1,
                    "there is no kernel's code in it (a template kernel has none until it is instantiated; "
                    "in source, --kernel 'NAME<32>' does that)");
}

// The symbol itself comes first, as a recording names its kernels so.
static bool pick(const Listing *listing, const Candidate *candidates, size_t count, const Settings *settings,
                 Notes *kernels, size_t *index, Error *error)
{
    char **names = alloc_new(count, sizeof *names);
    *index = count;
    for (size_t i = 0; i < count; i++) {
        const char *symbol = listing_text(listing, listing->functions[candidates[i].function].name);
        names[i] = *symbol ? demangle(symbol) : text_copy(path_base_name(listing->name));
        if (*index == count && settings_has(settings, SETTING_KERNEL) &&
            strcmp(symbol, settings->kernel) == 0)
            *index = i;
    }
    bool picked = *index < count ||
                  settings_pick_kernel(settings, (const char *const *)names, count, index, error) ||
                  error_locate(error, listing->name, 0);
    // Not notes_add: a name may repeat, and must keep its index.
    for (size_t i = 0; i < count; i++)
        notes_append(kernels, names[i]);
    free(names);
    return picked;
}

Program *listing_choose_program(Listing *listing, const CodeFile *code, unsigned capability,
                                const Settings *settings, Notes *kernels, Error *error)
{
    Candidate *candidates = alloc_new(listing->function_count + 1, sizeof *candidates);
    size_t count = listing->function_count ? find_candidates(listing, code, capability, candidates) : 0,
           index = 0;
    Program *program = NULL;
    Notes sources = {0};
    if (count ? pick(listing, candidates, count, settings, kernels, &index, error)
              : explain_absence(listing, error))
        program = sass_link(listing, candidates[index].function,
                            settings_has(settings, SETTING_ARGS) ? settings->args : NULL,
                            &(SourceLoader){load_source, &(SourceSearch){code, &sources}}, error);
    if (program)
        notes_add_all(&program->inputs, &sources);
    notes_free(&sources);
    if (program && !arguments_load_files(program, code->host, error)) {
        error_locate(error, listing->name, 0);
        program_free(program);
        program = NULL;
    }
    if (program && count > 1 && !settings_has(settings, SETTING_KERNEL))
        program_assume(program,
                       "This is the first of %zu kernels. Pick another with --kernel NAME or --kernel INDEX.",
                       count);
    free(candidates);
    return program;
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
