#include "host/process.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"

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

enum { POLL_MS = 20, QUOTED_BYTES = 1000, COMPLAINT_LIMIT = 1 << 20 };

static char *program_in(const char *folder, size_t length, const char *subfolder, const char *name)
{
    char *path = text_format("%.*s%s/%s", (int)length, folder, subfolder, name);
    if (length > 0 && access(path, X_OK) == 0 && !path_is_folder(path))
        return path;
    free(path);
    return NULL;
}

char *process_find(const char *name)
{
    char *found = NULL;
    for (const char *at = getenv("PATH"); at && *at && !found;) {
        size_t length = strcspn(at, ":");
        found = program_in(at, length, "", name);
        at += length + (at[length] == ':');
    }
    // A toolkit that the user names is the only one meant.
    const char *toolkit = getenv("CUDA_HOME") ? getenv("CUDA_HOME") : getenv("CUDA_PATH");
    toolkit = toolkit ? toolkit : "/usr/local/cuda";
    return found ? found : program_in(toolkit, strlen(toolkit), "/bin", name);
}

// Returns 0 or an errno. On success `streams` read the child's standard output and error.
static int spawn(const char *folder, const char *const argv[], pid_t *child, struct pollfd streams[2])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (folder)
        posix_spawn_file_actions_addchdir_np(&actions, folder);
    int pipes[2][2] = {{-1, -1}, {-1, -1}}, fault = 0;
    for (int i = 0; i < 2 && !fault; i++) {
        fault = pipe(pipes[i]) == 0 ? 0 : errno;
        fcntl(pipes[i][0], F_SETFD, FD_CLOEXEC);
        fcntl(pipes[i][1], F_SETFD, FD_CLOEXEC);
        posix_spawn_file_actions_adddup2(&actions, pipes[i][1], STDOUT_FILENO + i);
    }
    // The viewer's worker blocks signals; the child must not inherit that.
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    if (!fault)
        fault = posix_spawn(child, argv[0], &actions, &attributes, (char *const *)argv, environ);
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
        if (!progress_tick(progress, "running a CUDA tool", -1))
            return error_cancelled(error);
    }
    return true;
}

bool process_run(const char *const argv[], Buffer *out, Progress *progress, Error *error)
{
    return process_run_in(NULL, argv, out, progress, error);
}

bool process_run_in(const char *folder, const char *const argv[], Buffer *out, Progress *progress,
                    Error *error)
{
    pid_t child = 0;
    struct pollfd streams[2];
    int fault = spawn(folder, argv, &child, streams);
    if (fault)
        return error_set(error, "cannot run %s: %s", argv[0], strerror(fault));

    Buffer complaints = {0};
    bool done = collect(streams, out, &complaints, progress, error);
    if (!done)
        kill(child, SIGKILL);
    for (int i = 0; i < 2; i++)
        if (streams[i].fd >= 0)
            close(streams[i].fd);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (done && status != 0) {
        const char *said = complaints.length ? text_trim(complaints.data) : buffer_text(out);
        done = error_set(error, "%s failed%s%.*s", path_base_name(argv[0]), *said ? ":\n" : "", QUOTED_BYTES,
                         said);
    }
    buffer_free(&complaints);
    return done;
}
