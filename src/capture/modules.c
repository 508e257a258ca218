#include "capture/modules.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "host/output_file.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

struct Module {
    unsigned char *cubin;
    bool is_saved;
    size_t size;
    CodeName name; // empty until it is used
    pthread_t loader;
    CUmodule owner;
};

struct Definition {
    size_t module;
    size_t earlier;      // as Modules.latest
    CUfunction function; // that was first launched with it, or NULL
};

void modules_start(Modules *modules, bool keeps_cubins)
{
    *modules = (Modules){.kernels = interner_new(), .keeps_cubins = keeps_cubins};
    modules->launches = alloc_new(RECENT_LAUNCHES, sizeof *modules->launches);
    pthread_mutex_init(&modules->lock, NULL);
}

static size_t *latest_definition(Modules *modules, const char *kernel)
{
    uint32_t id = interner_add_text(modules->kernels, kernel);
    while (modules->latest_count <= id)
        ARRAY_PUSH(modules->latest, modules->latest_count, modules->latest_capacity, 0);
    return &modules->latest[id];
}

static bool read_at(const Module *module, uint64_t offset, void *out, size_t size)
{
    if (offset > module->size || size > module->size - offset)
        return false;
    memcpy(out, module->cubin + offset, size);
    return true;
}

// Each kernel's code is the section ".text.NAME".
static void define_kernels(Modules *modules, size_t index)
{
    static const char prefix[] = ".text.";
    const Module *module = &modules->items[index];
    Elf64_Ehdr file;
    Elf64_Shdr names, section;
    if (!read_at(module, 0, &file, sizeof file) || memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 ||
        !read_at(module, file.e_shoff + file.e_shstrndx * sizeof names, &names, sizeof names))
        return;
    for (size_t i = 0; i < file.e_shnum; i++) {
        if (!read_at(module, file.e_shoff + i * sizeof section, &section, sizeof section))
            return;
        uint64_t offset = names.sh_offset + section.sh_name;
        if (offset >= module->size || !memchr(module->cubin + offset, '\0', module->size - offset))
            return;
        const char *name = (const char *)module->cubin + offset;
        if (!text_starts(name, prefix))
            continue;
        size_t *latest = latest_definition(modules, name + strlen(prefix));
        ARRAY_PUSH(modules->definitions, modules->definition_count, modules->definition_capacity,
                   (Definition){index, *latest, NULL});
        *latest = modules->definition_count;
    }
}

void modules_add(Modules *modules, const void *cubin, size_t size)
{
    Module module = {.cubin = alloc_copy(cubin, size), .size = size, .loader = pthread_self()};
    pthread_mutex_lock(&modules->lock);
    ARRAY_PUSH(modules->items, modules->count, modules->capacity, module);
    define_kernels(modules, modules->count - 1);
    pthread_mutex_unlock(&modules->lock);
}

size_t modules_count(Modules *modules)
{
    pthread_mutex_lock(&modules->lock);
    size_t count = modules->count;
    pthread_mutex_unlock(&modules->lock);
    return count;
}

void modules_claim(Modules *modules, size_t since, CUmodule owner)
{
    pthread_mutex_lock(&modules->lock);
    for (size_t i = since; i < modules->count; i++)
        if (pthread_equal(modules->items[i].loader, pthread_self()))
            modules->items[i].owner = owner;
    pthread_mutex_unlock(&modules->lock);
}

// The runtime API's functions name no module, and two files may have static kernels of one name. It loads a
// kernel's code just before its first launch, so a function keeps the latest definition that no other has
// taken by then.
static Module *find_module(Modules *modules, const char *kernel, CUfunction function, CUmodule owner)
{
    size_t latest = *latest_definition(modules, kernel);
    Definition *own = NULL, *untaken = NULL;
    for (size_t at = latest; at && function; at = modules->definitions[at - 1].earlier) {
        Definition *definition = &modules->definitions[at - 1];
        if (owner && modules->items[definition->module].owner == owner)
            return &modules->items[definition->module];
        own = !own && definition->function == function ? definition : own;
        untaken = !untaken && !definition->function ? definition : untaken;
    }
    if (!own && (own = untaken))
        own->function = function;
    return latest ? &modules->items[(own ? own : &modules->definitions[latest - 1])->module] : NULL;
}

// Asked before locking, since the driver holds locks of its own while it calls modules_add.
static CUmodule owner_of(CUfunction function)
{
    CUmodule owner;
    return function && cuFuncGetModule(&owner, function) == CUDA_SUCCESS ? owner : NULL;
}

bool modules_copy(Modules *modules, const char *kernel, CUfunction function, Buffer *cubin)
{
    CUmodule owner = owner_of(function);
    pthread_mutex_lock(&modules->lock);
    const Module *module = find_module(modules, kernel, function, owner);
    if (module)
        buffer_append(cubin, module->cubin, module->size);
    pthread_mutex_unlock(&modules->lock);
    return module != NULL;
}

CodeName modules_use(Modules *modules, const char *kernel, CUfunction function)
{
    CUmodule owner = owner_of(function);
    pthread_mutex_lock(&modules->lock);
    Module *module = find_module(modules, kernel, function, owner);
    // Named by content, so that processes which load the same code share one file.
    if (module && !module->name.text[0])
        text_print(module->name.text, sizeof module->name.text, "%08lx%08lx",
                   crc32_z(0, module->cubin, module->size), adler32_z(1, module->cubin, module->size));
    CodeName name = module ? module->name : (CodeName){""};
    pthread_mutex_unlock(&modules->lock);
    return name;
}

void modules_note_launch(Modules *modules, uint32_t call, const char *kernel)
{
    pthread_mutex_lock(&modules->lock);
    modules->launches[call % RECENT_LAUNCHES].call = call;
    modules->launches[call % RECENT_LAUNCHES].kernel = interner_add_text(modules->kernels, kernel);
    pthread_mutex_unlock(&modules->lock);
}

const char *modules_kernel_of_call(Modules *modules, uint32_t call)
{
    pthread_mutex_lock(&modules->lock);
    uint32_t kernel = modules->launches[call % RECENT_LAUNCHES].kernel;
    const char *name = kernel && modules->launches[call % RECENT_LAUNCHES].call == call
                           ? interner_text(modules->kernels, kernel)
                           : NULL;
    pthread_mutex_unlock(&modules->lock);
    return name;
}

static bool take_unsaved(Modules *modules, size_t *next, Module *taken)
{
    pthread_mutex_lock(&modules->lock);
    while (*next < modules->count && (modules->items[*next].is_saved || !modules->items[*next].name.text[0]))
        ++*next;
    bool found = *next < modules->count;
    if (found) {
        *taken = modules->items[*next];
        modules->items[*next].is_saved = true;
    }
    pthread_mutex_unlock(&modules->lock);
    return found;
}

void modules_save(Modules *modules, Sink *sink)
{
    Module module;
    for (size_t next = 0; take_unsaved(modules, &next, &module);) {
        char *name = text_format("%s.cubin", module.name.text), *path = path_beside(sink->path, name);
        Error error;
        if (access(path, F_OK) != 0 && !output_save(path, module.cubin, module.size, &error))
            sink_warn(sink, "A kernel's code was not saved: %s.", error.message);
        free(path);
        free(name);
        if (!modules->keeps_cubins)
            free(module.cubin);
    }
}
