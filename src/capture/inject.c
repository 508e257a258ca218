// Where the driver enters the library, and where the program's end, however it comes, is caught.
#include "capture/recorder.h"

#include "base/alloc.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Signal handlers, exit handlers and CUPTI's buffer callback take no context.
static Recorder the_recorder;

// A child of fork inherits the handlers, but neither the flusher nor a usable CUDA.
static bool is_recording(void)
{
    return getpid() == the_recorder.sink.process && !the_recorder.ending;
}

static void on_exit_call(void)
{
    if (is_recording())
        flusher_finish(&the_recorder);
}

static void on_fatal_signal(int number)
{
    // The program may since have set a handler of its own, which calls the one that it found.
    struct sigaction current;
    if (sigaction(number, NULL, &current) != 0 || current.sa_handler != on_fatal_signal)
        return;
    if (is_recording()) {
        the_recorder.ending = true;
        flusher_wait(&the_recorder);
    }
    signal(number, SIG_DFL);
    raise(number);
}

// Only signals that would end the program as things stand.
static void catch_fatal_signals(void)
{
    static const int fatal[] = {SIGABRT, SIGBUS,  SIGFPE,  SIGHUP,  SIGILL,
                                SIGINT,  SIGPIPE, SIGQUIT, SIGSEGV, SIGTERM};
    struct sigaction ours = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK}, current;
    sigfillset(&ours.sa_mask);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (sigaction(fatal[i], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            sigaction(fatal[i], &ours, NULL);
}

static void CUPTIAPI on_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                               size_t length)
{
    (void)context, (void)stream, (void)size;
    activity_record(&the_recorder, buffer, length);
}

// proc(5): the ninth field of stat holds the kernel's flags, of which PF_FORKNOEXEC is 0x40.
static bool is_forked(void)
{
    char text[512] = "";
    FILE *file = fopen("/proc/self/stat", "re");
    if (!file)
        return false;
    const char *name_end = fgets(text, sizeof text, file) ? strrchr(text, ')') : NULL;
    fclose(file);
    unsigned flags;
    return name_end && sscanf(name_end, ") %*c %*d %*d %*d %*d %*d %u", &flags) == 1 && flags & 0x40;
}

static const char *start_recording(Recorder *recorder)
{
    CUptiResult result = calls_subscribe(recorder);
    if (result == CUPTI_SUCCESS)
        result = activity_enable(on_buffer);
    const char *failure = "CUPTI failed";
    if (result != CUPTI_SUCCESS) {
        cuptiGetResultString(result, &failure);
        return failure;
    }
    return flusher_start(recorder) ? NULL : "no thread could be started";
}

// The driver calls this once, from cuInit, when CUDA_INJECTION64_PATH names the library.
__attribute__((visibility("default"))) int InitializeInjection(void)
{
    const char *path = getenv(RECORDING_VARIABLE);
    Recorder *recorder = &the_recorder;
    if (!path || recorder->sink.path)
        return 1;
    sink_start(&recorder->sink, path);
    measurer_start(&recorder->measurer);
    modules_start(&recorder->modules, recorder->measurer.kernels != NULL);
    graphs_start(&recorder->graphs);
    recorder->forked = is_forked();
    const char *failure = start_recording(recorder);
    if (failure) {
        recorder->ending = true;
        sink_warn(&recorder->sink, "Process %d was not recorded: %s.", recorder->sink.process, failure);
        sink_flush(&recorder->sink);
        return 1;
    }
    atexit(on_exit_call);
    catch_fatal_signals();
    return 1;
}
