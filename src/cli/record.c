// `warpstep record`: runs a program with the capture library injected into it.
#include "cli/command.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "formats/recording/exchange.h"
#include "formats/recording/recording.h"
#include "host/recording_folder.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY_NAME "libwarpstep-capture.so"
#define INSTALLED_LIBRARY WARPSTEP_LIBDIR "/warpstep/" LIBRARY_NAME
#define LIBRARY_VARIABLE "WARPSTEP_CAPTURE_LIBRARY"

// As shells have them.
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

#ifndef __linux__
extern char **environ;
#endif

static char *library_beside_program(void)
{
    // Installed under a relative libdir, or an absolute one; copied beside the program; in a build folder.
    static const char *const places[] = {("../" INSTALLED_LIBRARY), (INSTALLED_LIBRARY), LIBRARY_NAME,
                                         ("src/capture/" LIBRARY_NAME)};
    char *program = realpath("/proc/self/exe", NULL), *library = NULL;
    for (size_t i = 0; program && !library && i < COUNT_OF(places); i++) {
        char *path = path_beside(program, places[i]);
        library = realpath(path, NULL);
        free(path);
    }
    free(program);
    return library;
}

// An absolute path, since the program may change its folder.
static char *find_library(Error *error)
{
    const char *named = getenv(LIBRARY_VARIABLE);
    char *library = named ? realpath(named, NULL) : library_beside_program();
    if (library)
        return library;
    if (named)
        error_at(error, named, 0, "%s, but " LIBRARY_VARIABLE " names it", strerror(errno));
    else
        error_set(error, "this warpstep was built without " LIBRARY_NAME);
    error_append(
        error, "\nRecording needs that library, which builds on Linux with CUDA 12.4 or later and its CUPTI."
               "\nWith the toolkit's nvcc on PATH, in warpstep's sources:"
               "\n  meson setup build -Dcapture=enabled && meson install -C build");
    return NULL;
}

static void summarise_captures(const Schedule *schedule, const char *folder, Buffer *text)
{
    int measured = 0, with_memory = 0;
    for (const Operation *kernel = schedule->operations;
         kernel < schedule->operations + schedule->operation_count; kernel++) {
        if (kernel->capture_note)
            buffer_printf(text, "warning: %.60s: %s\n", kernel->name, kernel->capture_note);
        if (!kernel->capture)
            continue;
        char *stamps = text_format("%s/%s" RECORDING_STAMPS, folder, kernel->capture),
             *memory = text_format("%s/%s" RECORDING_MEMORY, folder, kernel->capture);
        measured += path_exists(stamps);
        with_memory += path_exists(memory);
        free(stamps);
        free(memory);
    }
    if (measured)
        buffer_printf(text,
                      "warpstep: measured the warps of %d launch%s; to see one: warpstep %s --kernel NAME\n",
                      measured, measured == 1 ? "" : "es", folder);
    else
        buffer_add(text, "warning: no launch was measured. --kernel takes a part of a kernel's name, without "
                         "its brackets; "
                         "a kernel that only graphs launch cannot be measured.\n");
    if (with_memory)
        buffer_printf(
            text,
            "warpstep: %d of them come%s with parts of the program's own data; --no-memory leaves that out\n",
            with_memory, with_memory == 1 ? "s" : "");
}

static void summarise(const char *folder, const char *library, bool measures)
{
    Error error;
    char *table = path_join(folder, RECORDING_FILE);
    Input *input = posix_host.open(table, NULL, &error);
    Schedule *schedule = input ? recording_read(input, &posix_host, NULL, &error) : NULL;
    Buffer text = {0}, shown = {0};
    for (size_t i = 0; schedule && i < schedule->warnings.count; i++)
        buffer_printf(&text, "warning: %s\n", schedule->warnings.items[i]);
    if (schedule)
        buffer_printf(&text, "warpstep: recorded %s operation%s; to see them: warpstep %s\n",
                      units_count(schedule->operation_count).text, text_plural(schedule->operation_count),
                      folder);
    else // the driver says nothing when it cannot load the library
        buffer_printf(&text,
                      "warning: %s\nIf the program did use a GPU, look for a missing library in: ldd %s\n",
                      error.message, library);
    if (schedule && measures)
        summarise_captures(schedule, folder, &text);
    unicode_add_harmless(&shown, buffer_text(&text));
    fputs(buffer_text(&shown), stderr);
    buffer_free(&shown);
    buffer_free(&text);
    if (schedule)
        schedule_free(schedule);
    if (input)
        input_close(input);
    free(table);
}

// The next of the blocked signals; 0 for one from the terminal, which reaches the program by itself.
static int take_signal(const sigset_t *signals)
{
#ifdef SI_KERNEL
    siginfo_t about;
    int number = sigwaitinfo(signals, &about);
    return number > 0 && about.si_code != SI_KERNEL ? number : 0;
#else
    int number;
    return sigwait(signals, &number) == 0 ? number : 0;
#endif
}

// Signals are the program's to answer: they are passed on, and never end this process before it.
static int wait_for_program(pid_t program, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(program, &status, WNOHANG) == 0) {
        int number = take_signal(signals);
        if (number && number != SIGCHLD)
            kill(program, number);
    }
    return status;
}

static int spawn_and_wait(char *const argv[], int *status)
{
    static const int taken[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        sigaddset(&signals, taken[i]);
    signal(SIGCHLD, SIG_DFL); // were it ignored, the exit status would be lost
    sigprocmask(SIG_BLOCK, &signals, &before);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t program;
    int failure = posix_spawnp(&program, argv[0], NULL, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    if (!failure)
        *status = wait_for_program(program, &signals);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return failure;
}

static void set_variable(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

static bool ask_for_measuring(const char *const *options, Error *error)
{
    int64_t launch = 0;
    if (!options[OPTION_KERNEL] && (options[OPTION_LAUNCH] || options[OPTION_NO_MEMORY]))
        return error_usage(error, "--launch and --no-memory go with --kernel");
    if (options[OPTION_LAUNCH] &&
        (!number_typed_integer(options[OPTION_LAUNCH], &launch, NULL) || launch < 0))
        return error_usage(error, "--launch counts a kernel's launches from 0, so it cannot be '%.40s'",
                           options[OPTION_LAUNCH]);
    char *self = realpath("/proc/self/exe", NULL);
    set_variable(HELPER_VARIABLE, self);
    set_variable(KERNELS_VARIABLE, options[OPTION_KERNEL]);
    set_variable(LAUNCH_VARIABLE, setting_number_text(SETTING_KERNEL, launch).text);
    set_variable(NO_MEMORY_VARIABLE, options[OPTION_NO_MEMORY] ? "1" : NULL);
    free(self);
    return true;
}

static int record_into(const char *table, const char *library, const Arguments *arguments)
{
    setenv("CUDA_INJECTION64_PATH", library, 1);
    setenv(RECORDING_VARIABLE, table, 1);
    int status = 0, failure = spawn_and_wait(arguments->child, &status);
    if (failure) {
        Error error;
        error_at(&error, arguments->child[0], 0, "%s", strerror(failure));
        unlink(table);
        command_fail(&error);
        return failure == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    }
    if (WIFSIGNALED(status))
        recording_note_signal(table, WTERMSIG(status));
    summarise(arguments->options[OPTION_OUTPUT], library, arguments->options[OPTION_KERNEL]);
    return WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

int command_record(const Arguments *arguments)
{
    Error error;
    const char *folder = arguments->options[OPTION_OUTPUT];
    if (!folder || !arguments->child || !arguments->child[0]) {
        error_usage(&error, "record needs a folder and a program: warpstep record -o DIR -- PROGRAM [ARGS]");
        return command_fail(&error);
    }
    char *library = ask_for_measuring(arguments->options, &error) ? find_library(&error) : NULL;
    char *table =
        library ? recording_create(folder, arguments->child, arguments->options[OPTION_FORCE], &error) : NULL;
    int status = table ? record_into(table, library, arguments) : command_fail(&error);
    free(table);
    free(library);
    return status;
}
