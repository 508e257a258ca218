#include "formats/kernel/toolchain.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "program/sass/listing_parser.h"

#include <stdlib.h>
#include <string.h>

enum { OLDEST_COMPILED = 75 }; // by nvcc 13

typedef struct {
    const CodeFile *code;
    unsigned capability;
    uint64_t symbol;
    char *scratch;
    Listing *listing;
    Progress *progress;
    Error *error;
} ListingJob;

bool architecture_is_better(unsigned candidate, unsigned best, unsigned capability)
{
    if (!capability)
        return best != DEFAULT_ARCHITECTURE && (candidate == DEFAULT_ARCHITECTURE || candidate > best);
    bool runs = candidate <= capability, best_runs = best && best <= capability;
    return runs ? !best_runs || candidate > best : !best_runs && (!best || candidate < best);
}

static ToolOutcome run_tool(const ListingJob *job, const char *const argv[], Buffer *out)
{
    Buffer ignored = {0};
    ToolOutcome outcome =
        job->code->host->run_tool(job->scratch, argv, out ? out : &ignored, job->progress, job->error);
    if (outcome == TOOL_FAILED && job->error && job->error->kind != ERROR_CANCELLED)
        error_locate(job->error, job->code->name, 0);
    buffer_free(&ignored);
    return outcome;
}

static bool check_tool(const ListingJob *job, ToolOutcome outcome, const char *name, const char *purpose)
{
    if (outcome == TOOL_MISSING)
        error_at(job->error, job->code->name, 0,
                 "%s is needed to %s, and is neither on PATH nor in $CUDA_HOME/bin.\n"
                 "It is part of the CUDA toolkit (conda-forge: cuda-%s) and needs no GPU. A listing that "
                 "cuobjdump -sass made on another machine opens without it.",
                 name, purpose, name);
    return outcome == TOOL_DONE;
}

// cuobjdump, the second choice, leaves out line information, parameter layout and initial data.
static bool disassemble(const ListingJob *job, const char *cubin)
{
    char symbol[24];
    text_print(symbol, sizeof symbol, "%llu", (unsigned long long)job->symbol);
    const char *first_choice[] = {"nvdisasm", "-hex", "-gi", cubin, job->symbol ? "-fun" : NULL,
                                  symbol,     NULL};
    const char *second_choice[] = {"cuobjdump", "-sass", "-res-usage", cubin, NULL};
    Buffer text = {0};
    ToolOutcome outcome = run_tool(job, first_choice, &text);
    if (outcome == TOOL_MISSING)
        outcome = run_tool(job, second_choice, &text);
    bool listed = check_tool(job, outcome, "nvdisasm", "list machine code");
    Input *input = input_from_memory(job->listing->name, buffer_text(&text), text.length);
    listed = listed && listing_parse(job->listing, input, job->progress, job->error);
    input_close(input);
    buffer_free(&text);
    return listed;
}

// Frees the content.
static bool save_in_scratch(const ListingJob *job, const char *name, Buffer *content)
{
    char *path = path_join(job->scratch, name);
    bool saved = job->code->host->save(path, content->data, content->length, job->error);
    buffer_free(content);
    free(path);
    return saved;
}

// Absolute. Source that has no file of its own, as from a pipe, counts as lying in the working folder.
static char *beside_source(const CodeFile *code, const char *name)
{
    if (code->path)
        return path_beside(code->path, name);
    char *folder = code->host->real_path("."), *path = path_join(folder ? folder : ".", name);
    free(folder);
    return path;
}

// The tools get a copy with a plain name: nvcc hands its file names to a shell. #line keeps the real one.
static bool save_copy(const ListingJob *job, const char *name)
{
    Buffer content = {0};
    if (job->code->kind == CODE_CUDA) {
        char *real = beside_source(job->code, path_base_name(job->code->name));
        buffer_add(&content, "#line 1 \"");
        for (const char *c = real; *c; c++)
            buffer_add_char(&content, *c == '"' || *c == '\\' || (unsigned char)*c < ' ' ? '_' : *c);
        buffer_add(&content, "\"\n");
        free(real);
    }
    buffer_append(&content, buffer_text(&job->code->bytes), job->code->bytes.length);
    return save_in_scratch(job, name, &content);
}

// Headers are found in the source's folder. Its name too is kept from nvcc's shell: it goes in a file of
// options for the preprocessor, where a backslash quotes any character.
static bool save_include_option(const ListingJob *job, const char *name)
{
    char *folder = beside_source(job->code, "");
    Buffer option = {0};
    buffer_add(&option, "-I");
    for (const char *c = folder; *c; c++)
        buffer_printf(&option, "\\%c", *c);
    free(folder);
    return save_in_scratch(job, name, &option);
}

// PTX runs on later GPUs than its target. From sm_90 on, the suffix `a` admits that GPU's own instructions.
static char *architecture_option(const ListingJob *job)
{
    const char *text = buffer_text(&job->code->bytes);
    const char *target = job->code->kind == CODE_PTX ? strstr(text, ".target sm_") : NULL;
    unsigned least = target ? (unsigned)MIN(strtoul(target + strlen(".target sm_"), NULL, 10), 1000) : 0;
    unsigned number =
        MAX(job->capability ? MAX(job->capability, OLDEST_COMPILED) : DEFAULT_ARCHITECTURE, least);
    return text_format("-arch=sm_%u%s", number, number >= 90 ? "a" : "");
}

static bool compile(const ListingJob *job)
{
    const char *source = job->code->kind == CODE_PTX ? "kernel.ptx" : "kernel.cu";
    char *architecture = architecture_option(job);
    const char *argv[] = {"nvcc",         "-cubin", "-lineinfo", "-Xcompiler=@options", architecture, "-o",
                          "kernel.cubin", source,   NULL};
    bool listed = save_copy(job, source) && save_include_option(job, "options") &&
                  check_tool(job, run_tool(job, argv, NULL), "nvcc", "compile it") &&
                  disassemble(job, "kernel.cubin");
    free(architecture);
    return listed;
}

// cuobjdump calls what it extracts NAME.sm_90.cubin.
static unsigned architecture_in_name(const char *name)
{
    unsigned number = 0;
    for (const char *at = strstr(name, ".sm_"); at && text_ends(name, ".cubin"); at = strstr(at + 1, ".sm_"))
        number = (unsigned)strtoul(at + strlen(".sm_"), NULL, 10);
    return number;
}

static bool disassemble_extracted(const ListingJob *job)
{
    Notes names = {0};
    job->code->host->list(job->scratch, &names);
    unsigned best = 0;
    for (size_t i = 0; i < names.count; i++) {
        unsigned architecture = architecture_in_name(names.items[i]);
        best =
            architecture && architecture_is_better(architecture, best, job->capability) ? architecture : best;
    }
    bool listed = best || error_at(job->error, job->code->name, 0,
                                   "it holds no machine code for a GPU. If it holds PTX, "
                                   "extract that with cuobjdump -xptx all, and open it.");
    for (size_t i = 0; i < names.count; i++) {
        char *path = path_join(job->scratch, names.items[i]);
        listed = listed && (architecture_in_name(names.items[i]) != best || disassemble(job, path));
        free(path);
    }
    notes_free(&names);
    return listed;
}

static bool list_binary(const ListingJob *job)
{
    const CodeFile *code = job->code;
    const char *path = code->path ? code->path : "input";
    if (!code->path && !save_copy(job, path))
        return false;
    if (code->kind == CODE_CUBIN)
        return disassemble(job, path);
    const char *argv[] = {"cuobjdump", "-xelf", "all", path, NULL};
    return check_tool(job, run_tool(job, argv, NULL), "cuobjdump", "take the kernels out of it") &&
           disassemble_extracted(job);
}

Listing *toolchain_list(const CodeFile *code, unsigned capability, uint64_t symbol, Progress *progress,
                        Error *error)
{
    ListingJob job = {code,     capability, symbol, code->host->make_scratch(error), listing_new(code->name),
                      progress, error};
    bool listed = job.scratch &&
                  (code->kind == CODE_CUDA || code->kind == CODE_PTX ? compile(&job) : list_binary(&job));
    code->host->remove_scratch(job.scratch);
    if (listed)
        return job.listing;
    listing_free(job.listing);
    return NULL;
}
