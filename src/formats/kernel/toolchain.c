#include "formats/kernel/toolchain.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/kernel/tool_job.h"
#include "program/sass/listing_parser.h"

#include <stdlib.h>
#include <string.h>

bool architecture_is_better(unsigned candidate, unsigned best, unsigned capability)
{
    if (!capability)
        return best != DEFAULT_ARCHITECTURE && (candidate == DEFAULT_ARCHITECTURE || candidate > best);
    bool runs = candidate <= capability, best_runs = best && best <= capability;
    return runs ? !best_runs || candidate > best : !best_runs && (!best || candidate < best);
}

void toolchain_say_how_to_get(Error *error)
{
    error_append(
        error, "This gets all of NVIDIA's tools that warpstep uses, without root or a GPU:\n"
               "  micromamba create -y -p ~/cuda -c conda-forge cuda-nvcc-impl cuda-nvdisasm cuda-cuobjdump "
               "cuda-version=13.0 gxx=14 && export CUDA_HOME=~/cuda PATH=~/cuda/bin:$PATH");
}

static ToolOutcome run_tool(const ListingJob *job, const char *const argv[], Buffer *out)
{
    Buffer ignored = {0};
    ToolOutcome outcome =
        job->code->host->run_tool(job->scratch, argv, out ? out : &ignored, job->progress, job->error);
    if (outcome == TOOL_FAILED && job->error->kind != ERROR_CANCELLED)
        error_locate(job->error, job->code->name, 0);
    buffer_free(&ignored);
    return outcome;
}

static bool check_tool(const ListingJob *job, ToolOutcome outcome, const char *name, const char *purpose)
{
    if (outcome != TOOL_MISSING)
        return outcome == TOOL_DONE;
    error_at(job->error, job->code->name, 0,
             "%s is needed to %s, and is neither on PATH nor in $CUDA_HOME/bin.\n", name, purpose);
    job->error->kind = ERROR_NO_TOOL;
    toolchain_say_how_to_get(job->error);
    return error_append(job->error,
                        "\nA listing that cuobjdump -sass made on another machine opens without them.");
}

bool job_run_tool(const ListingJob *job, const char *const argv[], const char *purpose, Buffer *out)
{
    return check_tool(job, run_tool(job, argv, out), argv[0], purpose);
}

// cuobjdump, the second choice, leaves out line information, parameter layout and initial data.
bool job_disassemble(const ListingJob *job, const char *cubin, bool names_ptx, Buffer *text)
{
    char symbol[24];
    text_print(symbol, sizeof symbol, "%llu", (unsigned long long)job->request->symbol);
    const char *option = job->request->symbol ? "-fun" : names_ptx ? "-gp" : NULL;
    const char *first_choice[] = {
        "nvdisasm", "-hex", "-gi", cubin, option, job->request->symbol ? symbol : NULL, NULL};
    const char *second_choice[] = {"cuobjdump", "-sass", "-res-usage", cubin, NULL};
    ToolOutcome outcome = run_tool(job, first_choice, text);
    if (outcome == TOOL_MISSING)
        outcome = run_tool(job, second_choice, text);
    return check_tool(job, outcome, "nvdisasm", "list machine code");
}

bool job_parse(const ListingJob *job, const char *text)
{
    Input *input = input_from_memory(job->listing->name, text, strlen(text));
    bool parsed = listing_parse(job->listing, input, job->progress, job->error);
    input_close(input);
    return parsed;
}

bool job_save(const ListingJob *job, const char *name, const Buffer *content)
{
    char *path = path_join(job->scratch, name);
    bool saved = job->code->host->save(path, content->data, content->length, job->error);
    free(path);
    return saved;
}

bool job_load(const ListingJob *job, const char *name, Buffer *content)
{
    char *path = path_join(job->scratch, name);
    bool loaded = job->code->host->load(path, content, NULL);
    free(path);
    return loaded;
}

static bool list_cubin(const ListingJob *job, const char *cubin)
{
    Buffer text = {0};
    bool listed = job_disassemble(job, cubin, false, &text) && job_parse(job, buffer_text(&text));
    buffer_free(&text);
    return listed;
}

// cuobjdump calls what it extracts NAME.sm_90.cubin or NAME.sm_90.ptx. 0 for another kind of file.
static unsigned architecture_in_name(const char *name, const char *extension)
{
    unsigned number = 0;
    for (const char *at = strstr(name, ".sm_"); at && text_ends(name, extension); at = strstr(at + 1, ".sm_"))
        number = (unsigned)strtoul(at + strlen(".sm_"), NULL, 10);
    return number;
}

typedef struct {
    const char *option, *extension;
    Notes names;
    unsigned best; // of their architectures
} Extraction;

static bool extract(const ListingJob *job, const char *path, Extraction *found)
{
    if (!job_run_tool(job, (const char *const[]){"cuobjdump", found->option, "all", path, NULL},
                      "take the kernels out of it", NULL))
        return false;
    job->code->host->list(job->scratch, &found->names);
    for (size_t i = 0; i < found->names.count; i++) {
        unsigned architecture = architecture_in_name(found->names.items[i], found->extension);
        if (architecture && architecture_is_better(architecture, found->best, job->request->capability))
            found->best = architecture;
    }
    return true;
}

static bool list_extracted(const ListingJob *job, const Extraction *found)
{
    bool listed = true;
    for (size_t i = 0; listed && i < found->names.count; i++) {
        const char *name = found->names.items[i];
        if (architecture_in_name(name, found->extension) != found->best)
            continue;
        char *path = path_join(job->scratch, name);
        Buffer ptx = {0};
        listed = text_ends(name, ".ptx") ? job_load(job, name, &ptx) && job_compile(job, CODE_PTX, &ptx)
                                         : list_cubin(job, path);
        buffer_free(&ptx);
        free(path);
    }
    return listed;
}

// As the driver does, this takes the PTX where the machine code is not for the GPU.
static bool list_fat_binary(const ListingJob *job, const char *path)
{
    Extraction cubins = {.option = "-xelf", .extension = ".cubin"},
               ptx = {.option = "-xptx", .extension = ".ptx"};
    unsigned capability = job->request->capability;
    bool listed = extract(job, path, &cubins);
    bool is_readable = cubins.best >= LISTING_FIRST_ARCHITECTURE;
    if (listed && (!is_readable || capability / 10 > cubins.best / 10)) {
        listed = extract(job, path, &ptx) && ptx.best && list_extracted(job, &ptx);
        if (listed)
            notes_add(&job->listing->warnings,
                      "%s has no machine code for this GPU, so its PTX was compiled.", job->code->name);
        else if (job->error->kind != ERROR_CANCELLED && is_readable && job->listing->function_count == 0)
            listed = list_extracted(job, &cubins);
        else if (!ptx.best && cubins.best)
            error_at(
                job->error, job->code->name, 0,
                "its code is for sm_%u, and it holds no PTX; warpstep reads machine code from sm_%d on.\n"
                "Build it again with nvcc -arch=sm_90.",
                cubins.best, LISTING_FIRST_ARCHITECTURE);
        else if (!ptx.best && job->error->kind != ERROR_CANCELLED)
            error_at(job->error, job->code->name, 0, "it holds no machine code for a GPU, and no PTX");
    } else if (listed) {
        listed = list_extracted(job, &cubins);
    }
    notes_free(&cubins.names);
    notes_free(&ptx.names);
    return listed;
}

static unsigned target_of(const char *module, size_t length)
{
    const char *target = memmem(module, length, ".target sm_", strlen(".target sm_"));
    return target && memmem(module, length, ".entry", strlen(".entry"))
               ? (unsigned)MIN(strtoul(target + strlen(".target sm_"), NULL, 10), 1000)
               : 0;
}

// The next module's PTX in what cuobjdump -ptx printed, or NULL.
static const char *next_module(const char *at, size_t *length)
{
    const char *module = strstr(at, "\n.version "), *end = module ? strstr(module, "\nFatbin ") : NULL;
    *length = end ? (size_t)(end - module) : module ? strlen(module) : 0;
    return module;
}

static bool list_source(const ListingJob *job)
{
    const char *text = buffer_text(&job->code->bytes);
    if (job->code->kind != CODE_PTX || !strstr(text, "Fatbin ptx code:"))
        return job_compile(job, job->code->kind, &job->code->bytes);
    unsigned best = 0;
    size_t length;
    for (const char *at = text; (at = next_module(at, &length)); at += length)
        if (target_of(at, length) &&
            architecture_is_better(target_of(at, length), best, job->request->capability))
            best = target_of(at, length);
    bool listed = true;
    for (const char *at = text; listed && best && (at = next_module(at, &length)); at += length) {
        Buffer module = {0};
        buffer_append(&module, at, length);
        listed = target_of(at, length) != best || job_compile(job, CODE_PTX, &module);
        buffer_free(&module);
    }
    return listed;
}

static bool list_binary(const ListingJob *job)
{
    const CodeFile *code = job->code;
    const char *path = code->path ? code->path : "input";
    if (!code->path && !job_save(job, path, &code->bytes))
        return false;
    return code->kind == CODE_CUBIN ? list_cubin(job, path) : list_fat_binary(job, path);
}

Listing *toolchain_list(const CodeFile *code, const ListingRequest *request, Progress *progress, Error *error)
{
    Error fault = {0};
    ListingJob job = {code,     request, code->host->make_scratch(&fault), listing_new(code->name),
                      progress, &fault};
    bool is_source = code->kind == CODE_CUDA || code->kind == CODE_PTX;
    bool listed = job.scratch && (is_source ? list_source(&job) : list_binary(&job));
    code->host->remove_scratch(job.scratch);
    if (listed)
        return job.listing;
    if (error)
        *error = fault;
    listing_free(job.listing);
    return NULL;
}
