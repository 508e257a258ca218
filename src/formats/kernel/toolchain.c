#include "formats/kernel/toolchain.h"

#include "base/alloc.h"
#include "base/output.h"
#include "base/path.h"
#include "base/text.h"
#include "host/process.h"
#include "program/sass/listing_parser.h"

#include <dirent.h>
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
} Job;

bool architecture_is_better(unsigned candidate, unsigned best, unsigned capability)
{
    if (!capability)
        return best != DEFAULT_ARCHITECTURE && (candidate == DEFAULT_ARCHITECTURE || candidate > best);
    bool runs = candidate <= capability, best_runs = best && best <= capability;
    return runs ? !best_runs || candidate > best : !best_runs && (!best || candidate < best);
}

static char *find_tool(const Job *job, const char *name, const char *purpose)
{
    char *path = process_find(name);
    if (!path)
        error_at(job->error, job->code->name, 0,
                 "%s is needed to %s, and is neither on PATH nor in $CUDA_HOME/bin.\n"
                 "It is part of the CUDA toolkit (conda-forge: cuda-%s) and needs no GPU. A listing that "
                 "cuobjdump -sass made on another machine opens without it.",
                 name, purpose, name);
    return path;
}

// Takes over the tool's path, which is argv[0].
static bool run_tool(const Job *job, const char *folder, const char *const argv[], Buffer *out)
{
    if (!argv[0])
        return false;
    Buffer ignored = {0};
    bool ran = process_run_in(folder, argv, out ? out : &ignored, job->progress, job->error);
    if (!ran && job->error && job->error->kind != ERROR_CANCELLED)
        error_locate(job->error, job->code->name, 0);
    buffer_free(&ignored);
    free((char *)argv[0]);
    return ran;
}

// cuobjdump, the second choice, leaves out line information, parameter layout and initial data.
static bool disassemble(const Job *job, const char *cubin)
{
    char *nvdisasm = process_find("nvdisasm"), *cuobjdump = nvdisasm ? NULL : process_find("cuobjdump");
    char symbol[24];
    text_print(symbol, sizeof symbol, "%llu", (unsigned long long)job->symbol);
    if (!nvdisasm && !cuobjdump)
        nvdisasm = find_tool(job, "nvdisasm", "list machine code");
    const char *first_choice[] = {nvdisasm, "-hex", "-gi", cubin, job->symbol ? "-fun" : NULL, symbol, NULL};
    const char *second_choice[] = {cuobjdump, "-sass", "-res-usage", cubin, NULL};
    Buffer text = {0};
    bool listed = run_tool(job, job->scratch, cuobjdump ? second_choice : first_choice, &text);
    Input *input = input_from_memory(job->listing->name, buffer_text(&text), text.length);
    listed = listed && listing_parse(job->listing, input, job->progress, job->error);
    input_close(input);
    buffer_free(&text);
    return listed;
}

// The tools get a copy with a plain name: nvcc hands its file names to a shell. #line keeps the real one.
static char *save_copy(const Job *job, const char *name)
{
    Buffer content = {0};
    if (job->code->kind == CODE_CUDA) {
        buffer_add(&content, "#line 1 \"");
        for (const char *c = path_base_name(job->code->name); *c; c++)
            buffer_add_char(&content, *c == '"' || *c == '\\' || (unsigned char)*c < ' ' ? '_' : *c);
        buffer_add(&content, "\"\n");
    }
    buffer_append(&content, buffer_text(&job->code->bytes), job->code->bytes.length);
    char *path = path_join(job->scratch, name);
    bool saved = output_save(path, content.data, content.length, job->error);
    buffer_free(&content);
    if (saved)
        return path;
    free(path);
    return NULL;
}

// PTX runs on later GPUs than its target. From sm_90 on, the suffix `a` admits that GPU's own instructions.
static char *architecture_option(const Job *job)
{
    const char *text = buffer_text(&job->code->bytes);
    const char *target = job->code->kind == CODE_PTX ? strstr(text, ".target sm_") : NULL;
    unsigned least = target ? (unsigned)MIN(strtoul(target + strlen(".target sm_"), NULL, 10), 1000) : 0;
    unsigned number =
        MAX(job->capability ? MAX(job->capability, OLDEST_COMPILED) : DEFAULT_ARCHITECTURE, least);
    return text_format("-arch=sm_%u%s", number, number >= 90 ? "a" : "");
}

static bool compile(const Job *job)
{
    const CodeFile *code = job->code;
    char *source = save_copy(job, code->kind == CODE_PTX ? "kernel.ptx" : "kernel.cu");
    if (!source)
        return false;
    char *cubin = path_join(job->scratch, "kernel.cubin"), *architecture = architecture_option(job);
    char *folder = code->path ? path_beside(code->path, ".") : text_copy(".");
    const char *argv[] = {find_tool(job, "nvcc", "compile it"),
                          "-cubin",
                          "-lineinfo",
                          "-I.",
                          architecture,
                          "-o",
                          cubin,
                          source,
                          NULL};
    bool listed = run_tool(job, folder, argv, NULL) && disassemble(job, cubin);
    free(folder);
    free(architecture);
    free(cubin);
    free(source);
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

static bool disassemble_extracted(const Job *job)
{
    struct dirent **entries = NULL;
    int count = scandir(job->scratch, &entries, NULL, alphasort);
    unsigned best = 0;
    for (int i = 0; i < count; i++) {
        unsigned architecture = architecture_in_name(entries[i]->d_name);
        best =
            architecture && architecture_is_better(architecture, best, job->capability) ? architecture : best;
    }
    bool listed = best || error_at(job->error, job->code->name, 0,
                                   "it holds no machine code for a GPU. If it holds PTX, "
                                   "extract that with cuobjdump -xptx all, and open it.");
    for (int i = 0; i < count; i++) {
        char *path = path_join(job->scratch, entries[i]->d_name);
        listed = listed && (architecture_in_name(entries[i]->d_name) != best || disassemble(job, path));
        free(path);
        free(entries[i]);
    }
    free(entries);
    return listed;
}

static bool list_binary(const Job *job)
{
    const CodeFile *code = job->code;
    char *path = code->path ? text_copy(code->path) : save_copy(job, "input");
    bool listed = path != NULL;
    if (listed && code->kind == CODE_CUBIN) {
        listed = disassemble(job, path);
    } else if (listed) {
        const char *argv[] = {find_tool(job, "cuobjdump", "take the kernels out of it"), "-xelf", "all", path,
                              NULL};
        listed = run_tool(job, job->scratch, argv, NULL) && disassemble_extracted(job);
    }
    free(path);
    return listed;
}

Listing *toolchain_list(const CodeFile *code, unsigned capability, uint64_t symbol, Progress *progress,
                        Error *error)
{
    Job job = {code, capability, symbol, path_make_scratch(error), listing_new(code->name), progress, error};
    bool listed = job.scratch &&
                  (code->kind == CODE_CUDA || code->kind == CODE_PTX ? compile(&job) : list_binary(&job));
    path_remove_scratch(job.scratch);
    if (listed)
        return job.listing;
    listing_free(job.listing);
    return NULL;
}
