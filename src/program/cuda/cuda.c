#include "program/cuda/cuda.h"

#include "program/cuda/machine.h"
#include "program/cuda/preprocessor.h"
#include "program/cuda/translator.h"
#include "program/sass/resources.h"

#include <stdlib.h>

// The CUDA C++ Programming Guide's technical specifications, from sm_70 on.
enum {
    SM_REGISTERS = 65536,
    MOST_REGISTERS = 255,
    FEWEST_REGISTERS = 24,
    REGISTER_UNIT = 8,
    MOST_KERNELS = 4096
};

struct CudaUnit {
    const CudaSource *source;
    Compiler compiler;
    Graph graph;
    Translator translator;
    LIST(KernelLaunch) kernels;
    Notes headers, warnings;
    size_t wanted;
    Listing *listing;
};

static bool are_same_launch(const CudaKernel *a, const CudaKernel *b)
{
    bool same = a->name == b->name && memcmp(&a->grid, &b->grid, sizeof a->grid) == 0 &&
                memcmp(&a->block, &b->block, sizeof a->block) == 0 && a->dynamic_smem == b->dynamic_smem;
    for (size_t i = 0; same && a->parameters && i < a->parameters->count; i++)
        same = a->parameters->items[i].value == b->parameters->items[i].value;
    return same;
}

static void add_kernel(CudaUnit *unit, KernelLaunch kernel, bool may_repeat)
{
    for (size_t i = 0; i < unit->kernels.count; i++) {
        const CudaKernel *known = &unit->kernels.items[i].described;
        kernel.described.is_repeat |= known->name == kernel.described.name;
        if (are_same_launch(known, &kernel.described) || (kernel.described.is_repeat && !may_repeat))
            return;
    }
    if (unit->kernels.count == MOST_KERNELS)
        compiler_refuse(&unit->compiler, NULL, "more kernels and launches than its limit of 4096");
    LIST_PUSH(&unit->compiler, unit->kernels, kernel);
}

typedef struct {
    CudaUnit *unit;
    Function *function;
    Token *name; // of an explicit instantiation, or NULL
} Wanted;

static void add_unlaunched(void *context)
{
    const Wanted *wanted = context;
    Translator *t = &wanted->unit->translator;
    Function alone = *wanted->function;
    KernelLaunch kernel;
    alone.next = NULL;
    t->cursor = (ReadingPlace){wanted->name ? wanted->name + 1 : alone.name, alone.scope, .loops = 0};
    TemplateArguments given = wanted->name ? read_template_arguments(t) : (TemplateArguments){0};
    if (!choose_overload(t, &alone, &given, NULL, NULL, &kernel.instance))
        compiler_fail_again(t->compiler, &t->compiler->error);
    kernel.instance.function = wanted->function;
    kernel.described = describe_kernel(t, &kernel.instance, NULL);
    add_kernel(wanted->unit, kernel, false);
}

// A kernel whose parameters cannot be read is listed all the same, and tells its error when it is asked for.
static void list_instances(CudaUnit *unit, Function *function)
{
    Translator *t = &unit->translator;
    for (size_t i = 0; i < t->launches.count; i++)
        if (t->launches.items[i].instance.function == function)
            add_kernel(unit, t->launches.items[i], false);
    for (size_t i = 0; function->template_parameters && i < t->instantiations.count; i++)
        if (t->instantiations.items[i]->text == function->name->text &&
            token_is(t->instantiations.items[i] + 1, "<"))
            compiler_attempt(&unit->compiler, add_unlaunched,
                             &(Wanted){unit, function, t->instantiations.items[i]});
    if (!function->template_parameters &&
        !compiler_attempt(&unit->compiler, add_unlaunched, &(Wanted){unit, function, NULL}))
        add_kernel(unit,
                   (KernelLaunch){{.function = function},
                                  {function->qualified_name, .dynamic_smem = PROGRAM_UNKNOWN}},
                   false);
}

static void read_source(void *context)
{
    CudaUnit *unit = context;
    Translator *t = &unit->translator;
    t->cursor.at = preprocess(&unit->compiler, unit->source, &unit->headers, &unit->warnings).items;
    read_unit(t);
    follow_host_code(t);
    start_afresh(t);
    for (size_t i = 0; i < t->functions.count; i++)
        if (t->functions.items[i]->is_kernel)
            list_instances(unit, t->functions.items[i]);
    for (size_t i = 0; i < t->launches.count; i++)
        add_kernel(unit, t->launches.items[i], true);
}

CudaUnit *cuda_unit_new(const CudaSource *source, Error *error)
{
    CudaUnit *unit = alloc_new(1, sizeof *unit);
    unit->source = source;
    unit->compiler = compiler_new(source->path);
    unit->graph.compiler = &unit->compiler;
    unit->translator = (Translator){&unit->compiler, .graph = &unit->graph};
    if (compiler_attempt(&unit->compiler, read_source, unit))
        return unit;
    if (error)
        *error = unit->compiler.error;
    cuda_unit_free(unit);
    return NULL;
}

void cuda_unit_free(CudaUnit *unit)
{
    if (!unit)
        return;
    compiler_free(&unit->compiler);
    notes_free(&unit->headers);
    notes_free(&unit->warnings);
    free(unit);
}

const CudaKernel *cuda_unit_kernel(const CudaUnit *unit, size_t index)
{
    return index < unit->kernels.count ? &unit->kernels.items[index].described : NULL;
}

static unsigned register_limit(const KernelFacts *facts)
{
    uint64_t threads = ((uint64_t)facts->most_threads + 31) / 32 * 32 * MAX(facts->least_blocks, 1U);
    return threads ? (unsigned)CLAMP(SM_REGISTERS / threads / REGISTER_UNIT * REGISTER_UNIT,
                                     (uint64_t)FEWEST_REGISTERS, (uint64_t)MOST_REGISTERS)
                   : MOST_REGISTERS;
}

static void add_function(CudaUnit *unit, const KernelFacts *facts, const MachineCode *machine)
{
    Listing *listing = unit->listing;
    ListedFunction function = {interner_add_text(listing->texts, cuda_unit_kernel(unit, unit->wanted)->name),
                               .architecture = machine->architecture,
                               .is_kernel = true,
                               .is_unlinked = true,
                               .count = listing->instruction_count,
                               .launch = program_unknown_launch(),
                               .has_layout = true};
    function.launch.registers = (int32_t)machine->registers;
    function.launch.shared_bytes = (int32_t)machine->space_bytes[SPACE_SHARED];
    function.launch.max_threads = facts->most_threads;
    for (size_t i = 0; i < facts->parameters.count; i++)
        ARRAY_PUSH(function.parameters, function.parameter_count, function.parameter_capacity,
                   facts->parameters.items[i]);
    ARRAY_PUSH(listing->functions, listing->function_count, listing->function_capacity, function);
    notes_add_all(&listing->headers, &unit->headers);
    notes_add_all(&listing->warnings, &unit->warnings);
}

static void compile(void *context)
{
    CudaUnit *unit = context;
    const Instance *instance = &unit->kernels.items[unit->wanted].instance;
    if (!instance->scope)
        add_unlaunched(&(Wanted){unit, instance->function, NULL});
    KernelFacts facts = translate_kernel(&unit->translator, instance);
    MachineCode machine = {&unit->compiler, &unit->graph, unit->source->architecture,
                           .most_registers = register_limit(&facts)};
    lay_out_objects(&machine);
    vectorise(&machine);
    place_nodes(&machine);
    find_regions(&machine);
    select_instructions(&machine);
    coalesce(&machine);
    schedule(&machine);
    allocate_registers(&machine);
    write_listing(&machine, unit->listing);
    set_control_bits(&machine, unit->listing);
    add_function(unit, &facts, &machine);
}

Listing *cuda_unit_compile(CudaUnit *unit, size_t index, Error *error)
{
    unit->wanted = index;
    unit->listing = listing_new(unit->source->path);
    if (compiler_attempt(&unit->compiler, compile, unit))
        return unit->listing;
    if (error)
        *error = unit->compiler.error;
    listing_free(unit->listing);
    return NULL;
}
