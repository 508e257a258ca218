#include "host/process.h"

#include "base/alloc.h"
#include "base/text.h"
#include "host/interruption.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; // NOLINT(readability-redundant-declaration): only glibc's headers declare it

#ifndef O_PATH
#define O_PATH O_RDONLY
#endif

enum { POLL_MS = 20, QUOTED_BYTES = 1000, COMPLAINT_LIMIT = 1 << 20 };

// EACCES comes of any folder on PATH that the user may not enter.
static bool is_missing(int fault)
{
    return fault == ENOENT || fault == ENOTDIR || fault == EACCES;
}

// Absolute. A toolkit that the user names is the only one meant.
static char *path_in_toolkit(const char *tool)
{
    const char *named = getenv("CUDA_HOME") ? getenv("CUDA_HOME") : getenv("CUDA_PATH");
    char *toolkit = realpath(named ? named : "/usr/local/cuda", NULL);
    char *path = toolkit ? text_format("%s/bin/%s", toolkit, tool) : NULL;
    free(toolkit);
    return path;
}

// Returns 0 or an errno. On success `streams` read the child's standard output and error.
static int spawn(const char *const argv[], pid_t *child, struct pollfd streams[2])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    int pipes[2][2] = {{-1, -1}, {-1, -1}}, fault = 0;
    for (int i = 0; i < 2 && !fault; i++) {
        fault = pipe(pipes[i]) == 0 ? 0 : errno;
        fcntl(pipes[i][0], F_SETFD, FD_CLOEXEC);
        fcntl(pipes[i][1], F_SETFD, FD_CLOEXEC);
        posix_spawn_file_actions_adddup2(&actions, pipes[i][1], STDOUT_FILENO + i);
    }
    // In a group of its own, so that cancelling reaches the programs that it starts in turn.
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    if (!fault)
        fault = posix_spawnp(child, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < 2; i++) {
        close(pipes[i][1]);
        if (fault)
            close(pipes[i][0]);
        streams[i] = (struct pollfd){.fd = pipes[i][0], .events = POLLIN};
    }
    return fault;
}

// posix_spawn can set the child's folder only from glibc 2.29 on, so this process steps in and out again. No
// other thread uses a path meanwhile: see base/host.h.
static int spawn_in(const char *folder, const char *const argv[], pid_t *child, struct pollfd streams[2])
{
    int home = open(".", O_PATH | O_CLOEXEC);
    bool may_leave = home >= 0 || errno == EACCES; // then no relative path works, before or after
    int fault = may_leave && chdir(folder) == 0 ? spawn(argv, child, streams) : errno;
    if (home >= 0 && fchdir(home) != 0)
        abort(); // every relative path would now name another file
    close(home);
    return fault;
}

static int spawn_tool(const char *folder, const char *const argv[], pid_t *child, struct pollfd streams[2])
{
    int fault = spawn_in(folder, argv, child, streams);
    char *path = is_missing(fault) ? path_in_toolkit(argv[0]) : NULL;
    if (!path)
        return fault;
    // nvcc finds the rest of the toolkit from argv[0].
    size_t count = 1;
    while (argv[count])
        count++;
    const char **with_path = alloc_copy(argv, (count + 1) * sizeof *argv);
    with_path[0] = path;
    fault = spawn_in(folder, with_path, child, streams);
    free(with_path);
    free(path);
    return fault;
}

static void drain(struct pollfd *stream, Buffer *into)
{
    char bytes[16 << 10];
    ssize_t got = stream->revents ? read(stream->fd, bytes, sizeof bytes) : -1;
    if (got > 0) {
        buffer_append(into, bytes, (size_t)got);
    } else if (stream->revents && (got == 0 || errno != EINTR)) {
        close(stream->fd);
        stream->fd = -1;
    }
}

static bool collect(struct pollfd streams[2], Buffer *out, Buffer *complaints, Progress *progress,
                    Error *error)
{
    while (streams[0].fd >= 0 || streams[1].fd >= 0) {
        if (poll(streams, 2, POLL_MS) > 0) {
            drain(&streams[0], out);
            drain(&streams[1], complaints);
            buffer_truncate(complaints, COMPLAINT_LIMIT);
        }
        if (out->length > PROCESS_OUTPUT_LIMIT)
            return error_set(error, "a tool printed more than the limit of 1 GiB");
        if (interruption_is_pending() || !progress_tick(progress, "running a CUDA tool", -1))
            return error_cancelled(error);
    }
    return true;
}

ToolOutcome process_run(const char *scratch, const char *const argv[], Buffer *out, Progress *progress,
                        Error *error)
{
    pid_t child = 0;
    struct pollfd streams[2];
    int fault = spawn_tool(scratch, argv, &child, streams);
    if (fault) {
        error_set(error, "cannot run %s: %s", argv[0], strerror(fault));
        return is_missing(fault) ? TOOL_MISSING : TOOL_FAILED;
    }
    Buffer complaints = {0};
    bool done = collect(streams, out, &complaints, progress, error);
    if (!done)
        kill(-child, SIGKILL);
    for (int i = 0; i < 2; i++)
        if (streams[i].fd >= 0)
            close(streams[i].fd);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (done && status != 0) {
        const char *said = complaints.length ? text_trim(complaints.data) : buffer_text(out);
        done = error_set(error, "%s failed%s%.*s", argv[0], *said ? ":\n" : "", QUOTED_BYTES, said);
    }
    buffer_free(&complaints);
    return done ? TOOL_DONE : TOOL_FAILED;
}
