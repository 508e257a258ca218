#include "workspace/measuring.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/sass/sass_executor.h"
#include "formats/kernel/cubin.h"
#include "formats/kernel/kernel_file.h"
#include "settings/resolve.h"
#include "workspace/run.h"

#include <stdlib.h>
#include <string.h>

enum { MARKING_SECONDS = 10 }; // for each run; what it has not reached by then stays unknown

static Document *open_listing(const Host *host, const Buffer *listing, Error *error)
{
    Document *document =
        document_from_memory(host, EXCHANGE_LISTING, buffer_text(listing), listing->length, error);
    if (!document || document->kind == DOCUMENT_KERNELS)
        return document;
    document_release(document);
    error_set(error, "nvdisasm printed no listing of it");
    return NULL;
}

RecordedLaunch *measuring_launch(const Host *host, const StampRequest *request, const Buffer *listing,
                                 Error *error)
{
    Document *code = open_listing(host, listing, error);
    if (!code)
        return NULL;
    RecordedLaunch *launch = alloc_new(1, sizeof *launch);
    Settings *settings = &launch->settings;
    const char *gpu = machine_name_for_capability(request->capability);
    launch->references = 1;
    launch->code = code;
    if (gpu)
        settings_parse(settings, SETTING_GPU, gpu, NULL);
    settings_set_number(settings, SETTING_SMS, request->sms);
    settings_set_shape(settings, SETTING_GRID, request->grid);
    settings_set_shape(settings, SETTING_BLOCK, request->block);
    if (request->cluster.x)
        settings_set_shape(settings, SETTING_CLUSTER, request->cluster);
    settings_set_number(settings, SETTING_REGS, request->registers);
    settings_set_number(settings, SETTING_SMEM, request->shared_bytes);
    settings_set_number(settings, SETTING_DYNAMIC_SMEM, request->dynamic_shared_bytes);
    return launch;
}

static bool disassemble(const Host *host, const char *scratch, const char *const argv[], Buffer *text,
                        Error *error)
{
    ToolOutcome outcome = host->run_tool(scratch, argv, text, NULL, error);
    return outcome == TOOL_MISSING ? error_set(error, "nvdisasm is neither on PATH nor in $CUDA_HOME/bin")
                                   : outcome == TOOL_DONE;
}

// The code is taken back out of the patched file.
static bool check_cubin(const Host *host, const char *scratch, const Splice *splice, const Program *program,
                        const char *code, size_t size, Error *error)
{
    char architecture[16];
    text_print(architecture, sizeof architecture, "SM%u%s", program->architecture,
               program->architecture == 90 ? "a" : "");
    char *path = path_join(scratch, "code.bin");
    Buffer text = {0};
    Notes ignored = {0};
    bool is_listed =
        host->save(path, code, size, error) &&
        disassemble(host, scratch, (const char *const[]){"nvdisasm", "-hex", "-b", architecture, path, NULL},
                    &text, error);
    Document *document = is_listed ? open_listing(host, &text, error) : NULL;
    Program *listed = document ? kernel_file_program(document->kernels, &(Settings){0}, NULL, &ignored,
                                                     &ignored, NULL, error)
                               : NULL;
    bool is_good = listed && splice_check(splice, program, listed, error);
    program_free(listed);
    document_release(document);
    notes_free(&ignored);
    buffer_free(&text);
    free(path);
    return is_good;
}

static bool stamp(const Run *run, const char *scratch, const StampRequest *request, const char *kernel,
                  Buffer *cubin, StampReply *reply, Error *error)
{
    Machine machine;
    Launch launch;
    CubinCode place;
    if (!machine_resolve(&run->settings, &machine, error))
        return false;
    launch_describe(&run->settings, &machine, &launch);
    if (!cubin_find_code(cubin->data, cubin->length, kernel, &place) ||
        place.size != run->program->instruction_count * INSTRUCTION_BYTES)
        return error_set(error, "it calls functions that were compiled apart from it");
    if (place.is_relocated)
        return error_set(error, "the loader fills addresses into its code");
    Encoding *code = alloc_copy(cubin->data + place.offset, place.size);
    Splice *splice = splice_new(run->program, code, &machine.sm, &launch, request->log, error);
    bool is_stamped = splice &&
                      ((cubin_replace_code(cubin, kernel, splice->code, splice->count * sizeof *code,
                                           splice->room.registers) &&
                        cubin_find_code(cubin->data, cubin->length, kernel, &place)) ||
                       error_set(error, "its cubin does not say how many registers it has")) &&
                      check_cubin(run->document->host, scratch, splice, run->program,
                                  cubin->data + place.offset, place.size, error);
    if (is_stamped)
        memcpy(reply->levels, splice->levels, sizeof reply->levels);
    reply->entry = place.offset;
    splice_free(splice);
    free(code);
    return is_stamped;
}

void measuring_stamp(const Host *host, const char *scratch, const StampRequest *request, const char *kernel,
                     Buffer *cubin, Buffer *listing, StampReply *reply)
{
    Error error;
    ShortText symbol =
        setting_number_text(SETTING_KERNEL, (int64_t)cubin_find_symbol(cubin->data, cubin->length, kernel));
    const char *const argv[] = {"nvdisasm", "-hex", "-gi", EXCHANGE_ORIGINAL, "-fun", symbol.text, NULL};
    RecordedLaunch *launch = disassemble(host, scratch, argv, listing, &error)
                                 ? measuring_launch(host, request, listing, &error)
                                 : NULL;
    Run *run = launch ? run_blank(launch->code, &launch->settings) : NULL;
    reply->has_listing = run && run_compile(run, NULL, &error);
    reply->depends_on_data = reply->has_listing && sass_depends_on_data(run->program);
    if (!reply->has_listing || !stamp(run, scratch, request, kernel, cubin, reply, &error))
        text_assign(reply->refusal, sizeof reply->refusal, error.message);
    run_release(run);
    launch_release(launch);
}

bool measuring_read_dump(const Buffer *dump, Snapshot *snapshot)
{
    DumpHeader header;
    for (size_t at = 0; dump->length - at >= sizeof header; at += header.name_bytes + header.bytes) {
        memcpy(&header, dump->data + at, sizeof header);
        at += sizeof header;
        if (header.name_bytes > dump->length - at || header.bytes > dump->length - at - header.name_bytes)
            return false;
        char *variable = header.name_bytes ? text_copy_n(dump->data + at, header.name_bytes) : NULL;
        snapshot_add(snapshot, variable, header.address, dump->data + at + header.name_bytes, header.bytes);
        free(variable);
    }
    return snapshot_finish(snapshot);
}

typedef struct {
    const Host *host;
    double end;
} TimeLimit;

static bool is_in_time(void *context, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    const TimeLimit *limit = context;
    return limit->host->seconds() < limit->end;
}

void measuring_mark_pages(RecordedLaunch *launch)
{
    const Host *host = launch->code->host;
    for (size_t i = 0; i < launch->snapshot.global_count; i++) {
        Extent *extent = &launch->snapshot.extents[i];
        extent->is_read = alloc_new(extent->bytes.length / SNAPSHOT_PAGE_BYTES + 1, sizeof(bool));
    }
    for (SourceChoice source = 0; launch->snapshot.global_count && source < FROM_COUNT; source++) {
        Settings settings = {0};
        settings_set_number(&settings, SETTING_SOURCE, source);
        Run *run = run_of_launch(launch, &settings, NULL, NULL);
        if (run)
            run_finish(run, &(Progress){is_in_time, &(TimeLimit){host, host->seconds() + MARKING_SECONDS}},
                       NULL);
        run_release(run);
    }
}
