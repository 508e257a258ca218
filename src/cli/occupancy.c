#include "cli/command.h"

#include "analysis/profile/profile.h"
#include "formats/document.h"
#include "formats/launch.h"
#include "host/posix.h"
#include "report/occupancy.h"

// `log` (which may be NULL) adds a row for each of its kernels.
static int print_case(const Arguments *arguments, OccupancyCase *subject, const PtxasLog *log)
{
    Error error;
    Buffer text = {0};
    json_t *json = NULL;
    bool is_good;
    if (arguments->options[OPTION_JSON]) {
        json = report_occupancy_json(subject);
        json_t *kernels = log ? report_log_json(log, &arguments->settings, &error) : NULL;
        is_good = !log || (kernels && json_object_set_new(json, "kernels", kernels) == 0);
    } else {
        report_occupancy_text(subject, &text);
        is_good = !log || log->count == 1 || settings_has(&arguments->settings, SETTING_KERNEL) ||
                  report_log_text(log, &arguments->settings, &text, &error);
    }
    occupancy_case_free(subject);
    if (is_good)
        return json ? command_print_json(json) : command_print(&text);
    json_decref(json);
    buffer_free(&text);
    return command_fail(&error);
}

static int fail_as_usage(Error *error)
{
    error->kind = ERROR_USAGE;
    return command_fail(error);
}

static int print_settings(const Arguments *arguments, const Settings *settings, const char *kernel,
                          bool is_compiled)
{
    Error error;
    OccupancyCase subject;
    if (!settings_check_lets(&arguments->settings, settings == &arguments->settings ? NULL : settings,
                             &error) ||
        !occupancy_case_init(&subject, settings, &error))
        return fail_as_usage(&error);
    subject.kernel = kernel && *kernel ? kernel : NULL;
    if (is_compiled && !settings_has(settings, SETTING_SMEM))
        notes_add(&subject.assumptions,
                  "There is no static shared memory: the file does not say, so give --smem if there is.");
    return print_case(arguments, &subject, NULL);
}

static int fail_in(const Document *document, Error *error)
{
    error_locate(error, document->path, 0);
    return command_fail(error);
}

static int print_log(const Arguments *arguments, const Document *document)
{
    Error error;
    OccupancyCase subject;
    size_t index;
    if (!settings_check_lets(&arguments->settings, NULL, &error))
        return fail_as_usage(&error);
    if (!ptxas_pick(document->ptxas, &arguments->settings, &index, &error) ||
        !occupancy_case_init_logged(&subject, &document->ptxas->kernels[index], &arguments->settings, &error))
        return fail_in(document, &error);
    return print_case(arguments, &subject, document->ptxas);
}

static int print_profile(const Arguments *arguments, const Document *document)
{
    Error error;
    Settings settings;
    size_t index;
    if (!profile_pick(document->profile, &arguments->settings, &index, &error))
        return fail_in(document, &error);
    profile_launch_settings(&document->profile->kernels[index], &settings);
    settings_merge(&settings, &arguments->settings);
    settings.let_count = 0;
    return print_settings(arguments, &settings, document->profile->kernels[index].name, true);
}

static int print_kernel(const Arguments *arguments, Document *document)
{
    Error error;
    Run *run = run_blank(document, &arguments->settings);
    int status =
        run_compile(run, NULL, &error)
            ? print_settings(arguments, &run->settings, run->program->name, document->kind != DOCUMENT_SKETCH)
            : command_fail(&error);
    run_release(run);
    return status;
}

static int print_document(const Arguments *arguments, Document *document)
{
    command_warn(&document->warnings);
    if (document->kind == DOCUMENT_PTXAS_LOG)
        return print_log(arguments, document);
    if (document->kind == DOCUMENT_PROFILE)
        return print_profile(arguments, document);
    if (document->kind == DOCUMENT_SKETCH || document->kind == DOCUMENT_KERNELS ||
        document_has_launches(document))
        return print_kernel(arguments, document);
    Error error;
    error_set(&error,
              "this does not say what a block needs. Occupancy reads a ptxas log, a sketch, a kernel or an "
              "Nsight Compute profile; or leave the file out and give --gpu, --block, --regs and --smem");
    return fail_in(document, &error);
}

int command_occupancy(const Arguments *arguments)
{
    if (!arguments->inputs[0])
        return print_settings(arguments, &arguments->settings, NULL, false);
    Error error;
    Document *document = document_open(&posix_host, arguments->inputs[0], NULL, &error);
    int status = document ? print_document(arguments, document) : command_fail(&error);
    document_release(document);
    return status;
}
