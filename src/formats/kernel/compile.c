// Source through nvcc. nvcc hands its arguments to a shell, so none of the user's text goes among them:
// macros go into a copy of the source, and folders into a file of options.
#include "formats/kernel/tool_job.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "program/sass/ptx_calls.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// What a compilation gives, and what is cached: these texts, each ending in a NUL.
enum {
    PART_HEADERS, // a line for each: its status, a tab and its path
    PART_WARNING,
    PART_PTX,
    PART_LISTING,
    PART_COUNT
};

typedef struct {
    CodeKind kind;
    Buffer source, options;
    unsigned architecture;
} Compilation;

// Absolute. Source that has no file of its own, as from a pipe, counts as lying in the working folder.
static char *beside_source(const CodeFile *code, const char *name)
{
    if (code->path)
        return path_beside(code->path, name);
    char *folder = code->host->real_path("."), *path = path_join(folder ? folder : ".", name);
    free(folder);
    return path;
}

// The file's own one-line definition of a macro gives way to the user's.
static bool defines_given_macro(const char *line, size_t length, const Settings *settings)
{
    const char *at = line + strspn(line, " \t");
    if (*at != '#' || (length > 0 && line[length - 1] == '\\'))
        return false;
    at += 1 + strspn(at + 1, " \t");
    if (strncmp(at, "define", strlen("define")) != 0)
        return false;
    at += strlen("define") + strspn(at + strlen("define"), " \t");
    char name[SETTING_NAME_MAX];
    text_print(name, sizeof name, "%.*s", (int)strcspn(at, " \t\n"), at);
    return settings_find_macro(settings, name) != NULL;
}

static void add_cuda(const ListingJob *job, const Buffer *text, Buffer *out)
{
    const Settings *settings = job->request->settings;
    const Macro *macros = settings->macros, *end = macros + settings->macro_count;
    for (const Macro *macro = macros; macro < end; macro++)
        buffer_printf(out, "#define %s %s\n", macro->name, macro->value);
    char *real = beside_source(job->code, path_base_name(job->code->name));
    buffer_add(out, "#line 1 \"");
    for (const char *c = real; *c; c++)
        buffer_add_char(out, *c == '"' || *c == '\\' || (unsigned char)*c < ' ' ? '_' : *c);
    buffer_add(out, "\"\n");
    free(real);
    for (const char *line = buffer_text(text); *line;) {
        size_t length = strcspn(line, "\n");
        buffer_append(out, line, defines_given_macro(line, length, settings) ? 0 : length);
        buffer_add_char(out, '\n');
        line += length + (line[length] == '\n');
    }
    // A header's definition would win without a word.
    for (const Macro *macro = macros; macro < end; macro++)
        if (*macro->value && !macro->value[strspn(macro->value, "0123456789")])
            buffer_printf(out,
                          "\n#if defined(%s) && %s != %s\n#error \"%s is defined again, so -D has no effect: "
                          "put #ifndef round that definition\"\n#endif\n",
                          macro->name, macro->name, macro->value, macro->name);
    if (job->request->instance)
        buffer_printf(out, "\nvoid *warpstep_instance = (void *)%s;\n", job->request->instance);
}

// In a file of options, a backslash quotes any character.
static void add_include(const char *folder, Buffer *options)
{
    buffer_add(options, "-I");
    for (const char *c = folder; *c; c++)
        buffer_printf(options, "\\%c", *c);
    buffer_add_char(options, '\n');
}

static bool add_includes(const ListingJob *job, Buffer *options)
{
    char *own = beside_source(job->code, ""), *names = text_copy(job->request->settings->includes),
         *rest = names;
    add_include(own, options);
    bool found = true;
    while (found && *rest) {
        const char *name = strsep(&rest, "\n");
        char *folder = job->code->host->real_path(name);
        found = folder || error_set(job->error, "-I %s: there is no such folder", name);
        add_include(folder ? folder : "", options);
        free(folder);
    }
    free(names);
    free(own);
    return found;
}

// PTX runs on later GPUs than its target.
static unsigned wanted_architecture(const ListingJob *job, CodeKind kind, const Buffer *source)
{
    const char *target = kind == CODE_PTX ? strstr(buffer_text(source), ".target sm_") : NULL;
    unsigned least = target ? (unsigned)MIN(strtoul(target + strlen(".target sm_"), NULL, 10), 1000) : 0;
    unsigned capability = job->request->capability;
    return MAX(capability ? MAX(capability, LISTING_FIRST_ARCHITECTURE) : DEFAULT_ARCHITECTURE, least);
}

// From sm_90 on, the suffix `a` admits that GPU's own instructions.
static bool run_nvcc(const ListingJob *job, CodeKind kind, unsigned architecture, bool is_specific)
{
    char option[32];
    text_print(option, sizeof option, "-arch=sm_%u%s", architecture,
               is_specific && architecture >= 90 ? "a" : "");
    const char *cuda[] = {"nvcc",  "-cubin", "-lineinfo",    "-Xcompiler=@options",
                          option,  "-o",     "kernel.cubin", "kernel.cu",
                          "-keep", "-MD",    "-MF",          "headers",
                          NULL};
    const char *ptx[] = {"nvcc", "-cubin", "-lineinfo", option, "-o", "kernel.cubin", "kernel.ptx", NULL};
    return job_run_tool(job, kind == CODE_PTX ? ptx : cuda, "compile it", NULL);
}

// Each release of nvcc has its own range of architectures.
static bool run_nvcc_for_nearest(const ListingJob *job, const Compilation *compilation, Buffer *warning)
{
    Buffer list = {0};
    unsigned best = 0;
    bool is_listed =
        job_run_tool(job, (const char *const[]){"nvcc", "--list-gpu-code", NULL}, "compile it", &list);
    for (const char *at = buffer_text(&list); (at = strstr(at, "sm_")); at++) {
        unsigned number = (unsigned)strtoul(at + strlen("sm_"), NULL, 10);
        if (number >= LISTING_FIRST_ARCHITECTURE &&
            architecture_is_better(number, best, compilation->architecture))
            best = number;
    }
    buffer_free(&list);
    if (best != compilation->architecture)
        buffer_printf(warning, "This nvcc cannot compile for sm_%u, so the code is for sm_%u.",
                      compilation->architecture, best);
    return is_listed && best && run_nvcc(job, compilation->kind, best, false);
}

static void add_header_line(const Host *host, const char *path, Buffer *out)
{
    FileStatus file = host->look(path);
    buffer_printf(out, "%" PRIu64 " %" PRIu64 " %" PRIu64 "\t%s\n", file.size, file.identity,
                  file.modified_ns, path);
}

// From a rule for make, in which a backslash quotes a space or ends a line.
static void add_headers(const ListingJob *job, const char *rule, Buffer *out)
{
    Buffer path = {0};
    for (const char *at = rule; *at; at++) {
        bool is_quoted = *at == '\\' && at[1] == ' ';
        at += is_quoted;
        if (is_quoted || !(text_is_space(*at) || *at == '\\')) {
            buffer_add_char(&path, *at);
            continue;
        }
        if (*buffer_text(&path) == '/')
            add_header_line(job->code->host, path.data, out);
        buffer_truncate(&path, 0);
    }
    buffer_free(&path);
}

static bool compile(const ListingJob *job, const Compilation *compilation, Buffer *result)
{
    bool is_cuda = compilation->kind == CODE_CUDA;
    Buffer parts[PART_COUNT] = {0}, rule = {0};
    bool done = job_save(job, is_cuda ? "kernel.cu" : "kernel.ptx", &compilation->source) &&
                job_save(job, "options", &compilation->options);
    if (done && !run_nvcc(job, compilation->kind, compilation->architecture, true))
        done = (text_find(job->error->message, "gpu architecture") ||
                text_find(job->error->message, "gpu-architecture")) &&
               run_nvcc_for_nearest(job, compilation, &parts[PART_WARNING]);
    if (done && is_cuda && job_load(job, "headers", &rule))
        add_headers(job, buffer_text(&rule), &parts[PART_HEADERS]);
    bool has_ptx = done && is_cuda && job_load(job, "kernel.ptx", &parts[PART_PTX]);
    done = done && job_disassemble(job, "kernel.cubin", has_ptx, &parts[PART_LISTING]);
    for (size_t part = 0; part < PART_COUNT; part++) {
        buffer_append(result, buffer_text(&parts[part]), strlen(buffer_text(&parts[part])) + 1);
        buffer_free(&parts[part]);
    }
    buffer_free(&rule);
    return done;
}

// Lists the user's own among the headers. False if any has changed since the compilation.
static bool check_headers(const Host *host, const char *headers, Notes *own)
{
    Buffer now = {0};
    for (const char *at = headers; (at = strchr(at, '\t')); at++) {
        char *path = text_copy_n(at + 1, strcspn(at + 1, "\n"));
        add_header_line(host, path, &now);
        if (own && !text_starts(path, "/usr/") && !strstr(path, "/targets/"))
            notes_add(own, "%s", path);
        free(path);
    }
    bool is_fresh = strcmp(buffer_text(&now), headers) == 0;
    buffer_free(&now);
    return is_fresh;
}

static bool take_result(const ListingJob *job, const Buffer *result)
{
    const char *parts[PART_COUNT], *at = result->data;
    for (size_t part = 0; part < PART_COUNT; part++) {
        parts[part] = at;
        at = MIN(at + strlen(at) + 1, result->data + result->length);
    }
    check_headers(job->code->host, parts[PART_HEADERS], &job->listing->headers);
    if (*parts[PART_WARNING])
        notes_add(&job->listing->warnings, "%s", parts[PART_WARNING]);
    if (!job_parse(job, parts[PART_LISTING]))
        return false;
    listing_take_calls_from_ptx(job->listing, parts[PART_PTX]);
    return true;
}

bool job_compile(const ListingJob *job, CodeKind kind, const Buffer *source)
{
    const Host *host = job->code->host;
    Compilation compilation = {.kind = kind, .architecture = wanted_architecture(job, kind, source)};
    if (kind == CODE_CUDA)
        add_cuda(job, source, &compilation.source);
    else
        buffer_add(&compilation.source, buffer_text(source));
    bool done = add_includes(job, &compilation.options);
    char *key = text_format("%u\n%s\n%s", compilation.architecture, compilation.options.data,
                            compilation.source.data);
    Buffer result = {0};
    if (done && !(host->recall(key, &result) && result.length && check_headers(host, result.data, NULL))) {
        buffer_truncate(&result, 0);
        done = compile(job, &compilation, &result);
        // The toolkit's headers stand for the toolkit itself. Without them, nothing would tell of an upgrade.
        if (done && *result.data)
            host->remember(key, &result);
    }
    done = done && take_result(job, &result);
    free(key);
    buffer_free(&result);
    buffer_free(&compilation.source);
    buffer_free(&compilation.options);
    return done;
}
