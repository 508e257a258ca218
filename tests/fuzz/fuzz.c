// The libFuzzer harness. FUZZ_TARGET names a format of formats/formats.h, `flags` or `keys`; what a reader
// accepts is also run, reported and drawn, since a parser's faults often show only there.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/builtin.h"
#include "formats/formats.h"
#include "formats/kernel/cubin.h"
#include "host/posix.h"
#include "report/run.h"
#include "view/shell/view.h"
#include "workspace/state.h"
#include "workspace/sweep.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TICKS = 24, MOST_KEYS = 32 };

// Inputs may ask for days of work, which is no fault.
static bool spend_tick(void *context, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    return ++*(int *)context < MOST_TICKS;
}

static Settings short_run(void)
{
    Settings settings = {0};
    settings_set_number(&settings, SETTING_CYCLES, 600);
    return settings;
}

static void report(const Run *run)
{
    Buffer text = {0};
    run_report_text(run, &text);
    buffer_free(&text);
    json_decref(run_report_json(run));
}

static void catch_up(View *view, Canvas *canvas, Progress *progress)
{
    *(int *)progress->context = 0;
    workspace_work(view_workspace(view), progress, &(Error){0});
    view_settle(view);
    view_draw(view, canvas);
}

static void show(Document *document, bool draws, Progress *progress)
{
    Settings settings = short_run();
    Workspace *workspace = alloc_new(1, sizeof *workspace);
    workspace->host = document->host;
    if (workspace_adopt(workspace, document, &settings, progress, &(Error){0})) {
        static const Key keys[] = {'n', VIEW_KEY_PAGE_DOWN, 'G', VIEW_KEY_TAB, VIEW_KEY_TAB, VIEW_KEY_TAB};
        View *view = view_new(workspace, 80, 24);
        Canvas canvas = {0};
        view_set_progress(view, progress);
        workspace_work(workspace, progress, &(Error){0});
        for (size_t i = 0; draws && i < COUNT_OF(keys); i++) {
            catch_up(view, &canvas, progress);
            view_key(view, keys[i]);
        }
        report(workspace_run(workspace));
        canvas_free(&canvas);
        view_free(view);
    }
    workspace_free(workspace);
}

static void fuzz_reader(const InputFormat *format, const uint8_t *bytes, size_t length, Progress *progress)
{
    Error error;
    Input *input = input_from_memory("fuzz", bytes, length);
    Document *document = document_new(&posix_host, "fuzz");
    input = format->convert ? format->convert(input) : input;
    const InputFormat *detected = format_detect(&input, &error);
    format = format->convert && detected ? detected : format;
    document->kind = format->kind;
    // The rest of a binary is for the CUDA tools to read.
    if (detected == format && cubin_detect((const char *)bytes, length))
        cubin_find_symbol((const char *)bytes, length, "loop");
    if (format->read && (detected == format || !format->is_binary) &&
        format->read(input, document, progress, &error)) {
        document->is_whole = true;
        // Drawing costs far more than reading, so only some inputs get it.
        show(document, length % 16 == 0, progress);
    }
    document_release(document);
    input_close(input);
}

// Lines of "NAME VALUE", as flags and sweeps of a compiled kernel.
static void fuzz_flags(const uint8_t *bytes, size_t length, Progress *progress)
{
    static const char listing[] =
        "\tcode for sm_90\n\t\tFunction : k\n/*0000*/ LDC R1, c[0x0][0x210] ;\n/*0010*/ EXIT ;\n";
    char *text = text_copy_n((const char *)bytes, length), *rest = text;
    Settings settings = {0}, limit = short_run();
    const char *vary = "warps";
    Error error;
    while (rest) {
        char *value = strsep(&rest, "\n");
        const char *name = strsep(&value, " ");
        if (value && !strchr(value, '@'))
            settings_set(&settings, name, value, &error);
        else if (!value)
            vary = name;
    }
    settings_merge(&settings, &limit);
    Document *document = document_from_memory(&posix_host, "fuzz", listing, sizeof listing - 1, &error);
    Run *run = run_new(document, &settings, progress, &error);
    if (run && run_finish(run, progress, &error)) {
        report(run);
        sweep_release(sweep_new(run, vary, &error));
    }
    run_release(run);
    document_release(document);
    free(text);
}

// A built-in input, a size, then keys, clicks and resizes.
static void fuzz_keys(const uint8_t *bytes, size_t length, Progress *progress)
{
    if (length < 3)
        return;
    char *path = text_format(BUILTIN_PREFIX "%s", builtin_files[bytes[0] % builtin_file_count].path);
    Settings settings = short_run();
    Workspace *workspace = workspace_new(&posix_host, path, &settings);
    View *view = view_new(workspace, 1 + bytes[1] % 160, 1 + bytes[2] % 50);
    Canvas canvas = {0};
    view_set_progress(view, progress);
    bool opened = workspace_read(workspace, NULL, &(Error){0});
    for (size_t i = 3; opened && i < MIN(length, (size_t)MOST_KEYS); i++) {
        catch_up(view, &canvas, progress);
        // Without a slash, a file that these keys save stays in the working folder.
        if (bytes[i] == '/')
            view_command(view, action_info(ACTION_SEARCH)->command, &(Error){0});
        else if (bytes[i] < 0x80)
            view_key(view, bytes[i]);
        else if (bytes[i] < 0xE0)
            view_key(view, VIEW_KEY_LEFT + bytes[i] % (VIEW_KEY_BACKSPACE - VIEW_KEY_LEFT + 1U));
        else if (bytes[i] < 0xF0)
            view_mouse(view, (MouseEvent)(bytes[i] % 3), bytes[i - 2] % 100, bytes[i - 1] % 30);
        else if (bytes[i] < 0xF8)
            view_tick(view, 1 << (bytes[i] & 7) << 4);
        else
            view_resize(view, 1 + bytes[i - 2] % 160, 1 + bytes[i - 1] % 50);
    }
    canvas_free(&canvas);
    view_free(view);
    workspace_free(workspace);
    free(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const char *target = getenv("FUZZ_TARGET");
    int ticks = 0;
    Progress progress = {spend_tick, &ticks};
    setlocale(LC_CTYPE, "C.UTF-8");
    for (size_t i = 0; target && format_at(i); i++) {
        if (strcmp(format_at(i)->name, target) == 0) {
            fuzz_reader(format_at(i), bytes, length, &progress);
            return 0;
        }
    }
    if (target && strcmp(target, "flags") == 0)
        fuzz_flags(bytes, length, &progress);
    else if (target && strcmp(target, "keys") == 0)
        fuzz_keys(bytes, length, &progress);
    else
        abort();
    return 0;
}
