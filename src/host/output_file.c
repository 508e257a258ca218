#include "host/output_file.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "host/interruption.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Output output;
    char *name;               // as the user gave it
    char *target, *temporary; // NULL when writing in place; the target is behind any symbolic link
    FILE *stream;
    sigset_t signals_before; // while there is a temporary file
    int fault;               // errno of the first failure
} OutputFile;

static bool check(OutputFile *file, bool succeeded)
{
    if (!succeeded && !file->fault)
        file->fault = errno;
    return !file->fault;
}

static bool write_bytes(Output *output, const void *bytes, size_t length)
{
    OutputFile *file = (OutputFile *)output;
    if (file->temporary && interruption_is_pending())
        file->fault = EINTR;
    return check(file, file->fault || length == 0 || fwrite(bytes, 1, length, file->stream) == length);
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

// The mask can only be read by setting it; the stand-in errs on the private side.
static mode_t new_file_mode(void)
{
    mode_t mask = umask(077);
    umask(mask);
    return 0666 & ~mask;
}

static int open_target(OutputFile *file, const char *path)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (descriptor_named(path) >= 0)
        return fcntl(descriptor_named(path), F_DUPFD_CLOEXEC, 0);
    if (exists && !S_ISREG(old.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC);
    file->target = exists ? realpath(path, NULL) : text_copy(path);
    if (!file->target || (exists && access(path, W_OK) != 0))
        return -1;
    file->temporary = path_beside(file->target, ".warpstep-XXXXXX");
    file->signals_before = interruption_hold();
    int fd = mkostemp(file->temporary, O_CLOEXEC);
    if (fd >= 0)
        fchmod(fd, exists ? old.st_mode & 0777 : new_file_mode());
    return fd;
}

static bool conclude(OutputFile *file, Error *error)
{
    bool written =
        !file->fault || error_at(error, file->name, 0, "cannot write it: %s", strerror(file->fault));
    if (file->temporary)
        interruption_release(&file->signals_before);
    free(file->temporary);
    free(file->target);
    free(file->name);
    free(file);
    return written;
}

Output *output_open(const char *path, Error *error)
{
    OutputFile *file = alloc_new(1, sizeof *file);
    file->output.write = write_bytes;
    file->name = text_copy(strcmp(path, "-") == 0 ? "stdout" : path);
    int fd = open_target(file, path);
    if (check(file, fd >= 0 && (file->stream = fdopen(fd, "w"))))
        return &file->output;
    if (fd >= 0)
        close(fd);
    conclude(file, error);
    return NULL;
}

bool output_commit(Output *output, Error *error)
{
    OutputFile *file = (OutputFile *)output;
    check(file, fflush(file->stream) == 0 && (!file->target || fsync(fileno(file->stream)) == 0));
    bool is_whole = check(file, fclose(file->stream) == 0);
    if (file->target && !(is_whole && check(file, rename(file->temporary, file->target) == 0)))
        unlink(file->temporary);
    return conclude(file, error);
}

bool output_save(const char *path, const void *bytes, size_t length, Error *error)
{
    Output *output = output_open(path, error);
    if (!output)
        return false;
    output_write(output, bytes, length);
    return output_commit(output, error);
}
