#include "formats/ncu/import.h"

#include "base/alloc.h"
#include "formats/tool_input.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name; // for messages
    const Host *host;
    char *scratch, *report;
    Progress *progress;
    bool lacks_ncu;
} Import;

// A .ncu-repz file is a zstd frame, which says no more of what it holds.
static bool is_compressed(const char *head, size_t length)
{
    return length >= 4 && memcmp(head, "\x28\xB5\x2F\xFD", 4) == 0;
}

bool ncu_report_detect(const char *head, size_t length)
{
    return (length >= 4 && memcmp(head, "NVR", 4) == 0) || is_compressed(head, length);
}

// `view` is that of a source page; NULL for the default.
static bool print_page(Import *import, const char *page, const char *view, Buffer *out, Error *error)
{
    const char *const argv[] = {
        "ncu", "--import", import->report, "--csv", "--page", page, view ? "--print-source" : NULL,
        view,  NULL};
    ToolOutcome outcome = import->host->run_tool(import->scratch, argv, out, import->progress, error);
    import->lacks_ncu = outcome == TOOL_MISSING;
    return outcome == TOOL_DONE;
}

static bool print_pages(Import *import, Buffer *pages, Notes *warnings, Error *error)
{
    if (!print_page(import, "raw", NULL, pages, error))
        return error && error->kind != ERROR_CANCELLED && error_locate(error, import->name, 0);
    buffer_add_char(pages, '\n');
    size_t raw_length = pages->length;
    Error cause = {0};
    if (print_page(import, "source", NULL, pages, &cause))
        return true;
    if (cause.kind == ERROR_CANCELLED)
        return error_cancelled(error);
    buffer_truncate(pages, raw_length);
    notes_add(warnings, "there are no stalls by instruction: %s", cause.message);
    return true;
}

static Profile *read_pages(const Import *import, const Buffer *pages, Notes *warnings, Error *error)
{
    Input *printed = input_from_memory(import->name, buffer_text(pages), pages->length);
    bool has_rows = ncu_detect(buffer_text(pages), MIN(pages->length, (size_t)INPUT_HEAD_BYTES));
    Profile *profile = (has_rows ? ncu_read : ncu_failure_read)(printed, warnings, import->progress, error);
    input_close(printed);
    return profile;
}

// Both are in order of address.
static void move_places(ProfileKernel *from, ProfileKernel *to)
{
    size_t next = 0;
    for (size_t i = 0; i < to->instruction_count && next < from->instruction_count; i++) {
        if (to->instructions[i].address == from->instructions[next].address && !to->instructions[i].place) {
            to->instructions[i].place = from->instructions[next].place;
            from->instructions[next++].place = NULL;
        }
    }
}

// The view with CUDA's lines needs a kernel built with -lineinfo, so only the lines are taken from it.
// False if cancelled.
static bool add_places(Import *import, Profile *profile)
{
    Buffer page = {0};
    Notes ignored = {0};
    Error cause = {0};
    Profile *lined = print_page(import, "source", "cuda,sass", &page, &cause)
                         ? read_pages(import, &page, &ignored, &cause)
                         : NULL;
    for (size_t i = 0, next = 0; lined && i < profile->kernel_count && next < lined->kernel_count; i++)
        if (strcmp(profile->kernels[i].name, lined->kernels[next].name) == 0)
            move_places(&lined->kernels[next++], &profile->kernels[i]);
    profile_free(lined);
    notes_free(&ignored);
    buffer_free(&page);
    return cause.kind != ERROR_CANCELLED;
}

static Profile *read_through_ncu(Import *import, Input *input, const char *extension, Notes *warnings,
                                 Error *error)
{
    import->scratch = import->host->make_scratch(error);
    import->report =
        import->scratch ? tool_input_path(import->host, input, extension, import->scratch, error) : NULL;
    Buffer pages = {0};
    Profile *profile = import->report && print_pages(import, &pages, warnings, error)
                           ? read_pages(import, &pages, warnings, error)
                           : NULL;
    buffer_free(&pages);
    if (profile && !add_places(import, profile)) {
        error_cancelled(error);
        profile_free(profile);
        profile = NULL;
    }
    free(import->report);
    import->host->remove_scratch(import->scratch);
    return profile;
}

Profile *ncu_import(Input *input, const Host *host, Notes *warnings, Progress *progress, Error *error)
{
    const char *head;
    size_t length;
    if (!input_peek(input, &head, &length, error))
        return NULL;
    bool is_zstd = is_compressed(head, length);
    Import import = {.name = input_name(input), .host = host, .progress = progress};
    Profile *profile = read_through_ncu(&import, input, is_zstd ? ".ncu-repz" : ".ncu-rep", warnings, error);
    if (!profile && import.lacks_ncu)
        error_at(
            error, import.name, 0,
            "this is an Nsight Compute report, which only ncu can read, and ncu is not on the PATH. Where it "
            "is installed, export the report with:\n  ncu --import %s --csv --page raw > profile.csv\n"
            "and for stalls by instruction, the same with --page source.",
            input_path(input) ? input_path(input) : "report.ncu-rep");
    if (!profile && is_zstd && error && error->kind != ERROR_CANCELLED)
        error_append(error, "\nIf it is some other file packed with zstd, unpack it first: zstd -d FILE");
    return profile;
}
