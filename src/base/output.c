#include "base/output.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FLUSH_BYTES = 64 << 10, NAME_ATTEMPTS = 100 };

struct Output {
    char *name;      // as the user gave it
    char *target;    // behind any symbolic link; NULL when writing in place
    char *temporary; // NULL while the file has no name
    int fd;
    int fault; // errno of the first failure
    Buffer pending;
};

typedef bool Claim(Output *output, const char *name);

static bool create_named(Output *output, const char *name)
{
    output->fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return output->fd >= 0;
}

static bool link_unnamed(Output *output, const char *name)
{
    char self[40];
    snprintf(self, sizeof self, "/proc/self/fd/%d", output->fd);
    return linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool claim_temporary_name(Output *output, Claim *claim)
{
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        char base[48];
        snprintf(base, sizeof base, ".warpstep-%ld-%d.tmp", (long)getpid(), attempt);
        char *name = path_beside(output->target, base);
        if (claim(output, name)) {
            output->temporary = name;
            return true;
        }
        int fault = errno;
        free(name);
        if ((errno = fault) != EEXIST)
            break;
    }
    return false;
}

// Where the system allows, the file has no name until it is whole, so that even SIGKILL leaves nothing
// behind.
static bool open_temporary(Output *output)
{
#ifdef O_TMPFILE
    if (path_is_folder("/proc/self/fd")) {
        char *folder = path_beside(output->target, ".");
        output->fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
        free(folder);
    }
#endif
    return output->fd >= 0 || claim_temporary_name(output, create_named);
}

// These may lead to a regular file that the shell has open, which a rename would take from it.
static int descriptor_named(const char *path)
{
    int64_t number;
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    bool is_numbered =
        text_starts(path, "/dev/fd/") && number_integer(path_base_name(path), NUMBER_POINT, &number, NULL);
    return is_numbered && number >= 0 && number <= INT_MAX ? (int)number : -1;
}

static bool open_target(Output *output, const char *path)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (descriptor_named(path) >= 0)
        return (output->fd = fcntl(descriptor_named(path), F_DUPFD_CLOEXEC, 0)) >= 0;
    if (exists && !S_ISREG(old.st_mode))
        return (output->fd = open(path, O_WRONLY | O_CLOEXEC)) >= 0;
    output->target = exists ? realpath(path, NULL) : text_copy(path);
    if (!output->target || (exists && access(path, W_OK) != 0) || !open_temporary(output))
        return false;
    if (exists)
        fchmod(output->fd, old.st_mode & 0777);
    return true;
}

static bool give_up(Output *output, int fault, Error *error)
{
    error_at(error, output->name, 0, "cannot write it: %s", strerror(fault));
    output_discard(output);
    return false;
}

Output *output_open(const char *path, Error *error)
{
    Output *output = alloc_new(1, sizeof *output);
    output->name = text_copy(strcmp(path, "-") == 0 ? "stdout" : path);
    output->fd = -1;
    if (open_target(output, path))
        return output;
    give_up(output, errno, error);
    return NULL;
}

static void flush(Output *output)
{
    for (size_t done = 0; done < output->pending.length && !output->fault;) {
        ssize_t written = write(output->fd, output->pending.data + done, output->pending.length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            output->fault = errno;
    }
    buffer_truncate(&output->pending, 0);
}

bool output_write(Output *output, const void *bytes, size_t length)
{
    buffer_append(&output->pending, bytes, length);
    if (output->pending.length >= FLUSH_BYTES)
        flush(output);
    return !output->fault;
}

bool output_drain(Output *output, Buffer *buffer)
{
    bool written = output_write(output, buffer->data, buffer->length);
    buffer_truncate(buffer, 0);
    return written;
}

bool output_commit(Output *output, Error *error)
{
    flush(output);
    if (output->fault)
        return give_up(output, output->fault, error);
    if (output->target) {
        if (fsync(output->fd) != 0 || (!output->temporary && !claim_temporary_name(output, link_unnamed)) ||
            rename(output->temporary, output->target) != 0)
            return give_up(output, errno, error);
        free(output->temporary);
        output->temporary = NULL;
    }
    output_discard(output);
    return true;
}

void output_discard(Output *output)
{
    if (!output)
        return;
    if (output->fd >= 0)
        close(output->fd);
    if (output->temporary)
        unlink(output->temporary);
    buffer_free(&output->pending);
    free(output->temporary);
    free(output->target);
    free(output->name);
    free(output);
}

bool output_save(const char *path, const void *bytes, size_t length, Error *error)
{
    Output *output = output_open(path, error);
    if (!output)
        return false;
    output_write(output, bytes, length);
    return output_commit(output, error);
}
