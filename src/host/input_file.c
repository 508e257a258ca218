// gzread waits until its buffer is full, and cannot be cancelled, so it is never given a pipe. What a pipe
// sends goes, a piece at a time, through a spool: a nameless file, which zlib reads as one that is growing.
#include "host/input_file.h"

#include "base/alloc.h"
#include "host/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_BYTES = 64 << 10, GZIP_FIRST_BYTE = 0x1F };

typedef struct {
    ByteSource source;
    gzFile reader; // of `fd`, or of the spool
    int fd, spool;
    Progress *progress;
    int64_t size;    // of a plain file
    int64_t spooled; // before what the spool now holds
    int64_t given;
    bool is_stdin, is_drained; // nothing more will come for the reader
    char chunk[CHUNK_BYTES];
} InputFile;

// Replaces the spool's content, all of which has been read. A piece never ends on what may be the first byte
// of a gzip member, which zlib would take alone for something else.
static bool refill_spool(InputFile *file, Error *error)
{
    file->spooled += lseek(file->spool, 0, SEEK_CUR);
    bool works = ftruncate(file->spool, 0) == 0;
    for (off_t length = 0; works && !file->is_drained;) {
        if (!progress_wait(file->progress, "waiting for input", file->fd))
            return error_cancelled(error);
        ssize_t got = read(file->fd, file->chunk, CHUNK_BYTES);
        if (got < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (got < 0)
            return error_set(error, "cannot read it: %s", strerror(errno));
        errno = ENOSPC; // a short write sets none
        works = pwrite(file->spool, file->chunk, (size_t)got, length) == got;
        length += got;
        file->is_drained = got == 0;
        if (got > 0 && (file->chunk[got - 1] != GZIP_FIRST_BYTE || length > INPUT_INFLATED_FREELY))
            break;
    }
    return (works && lseek(file->spool, 0, SEEK_SET) == 0) ||
           error_set(error, "cannot pass it through a temporary file: %s", strerror(errno));
}

static bool check_inflation(const InputFile *file, int64_t compressed, Error *error)
{
    if (file->given > INPUT_INFLATED_LIMIT)
        return error_set(error, "it decompresses to more than the limit of %d GiB",
                         (int)(INPUT_INFLATED_LIMIT >> 30));
    if ((file->given - INPUT_INFLATED_FREELY) / INPUT_INFLATION_LIMIT > compressed)
        return error_set(error,
                         "it decompresses to more than the limit of %d times its size, as a gzip bomb does; "
                         "if it is what you meant to open, gunzip it first",
                         INPUT_INFLATION_LIMIT);
    return true;
}

static bool check_end(const InputFile *file, Error *error)
{
    int fault;
    const char *message = gzerror(file->reader, &fault), *cause = strstr(message, ": "); // after "<fd:3>"
    return fault == Z_OK ||
           error_set(error, "%s%s", fault == Z_ERRNO ? "cannot read it" : "damaged gzip data",
                     cause ? cause : "");
}

static bool read_bytes(ByteSource *source, Buffer *out, Error *error)
{
    InputFile *file = (InputFile *)source;
    int got = gzread(file->reader, file->chunk, CHUNK_BYTES);
    // The end of a plain file is tried twice as well: the first time, zlib may miss that a member is cut off.
    for (bool is_last = false; got == 0 && !is_last; is_last = file->is_drained) {
        if (!file->is_drained && !refill_spool(file, error))
            return false;
        gzclearerr(file->reader);
        got = gzread(file->reader, file->chunk, CHUNK_BYTES);
    }
    if (got <= 0)
        return check_end(file, error);
    buffer_append(out, file->chunk, (size_t)got);
    file->given += got;
    int64_t consumed = file->spooled + gzoffset(file->reader);
    bool is_gzip = !gzdirect(file->reader);
    source->is_plain_file = !source->is_pipe && !file->is_stdin && !is_gzip;
    source->fraction = file->size > 0 ? (double)consumed / (double)file->size : -1;
    return !is_gzip || check_inflation(file, consumed, error);
}

static void close_file(ByteSource *source)
{
    InputFile *file = (InputFile *)source;
    gzclose(file->reader);
    if (source->is_pipe)
        close(file->fd);
    free(file);
}

static int open_spool(void)
{
    FILE *stream = tmpfile();
    int fd = stream ? fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0) : -1;
    if (stream)
        fclose(stream);
    return fd;
}

Input *input_open(const char *path, Progress *progress, Error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    int fd =
        is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        error_at(error, path, 0, "cannot open it: %s", strerror(errno));
        return NULL;
    }
    bool is_pipe = !S_ISREG(status.st_mode);
    int spool = is_pipe ? open_spool() : -1;
    gzFile reader = gzdopen(is_pipe ? spool : fd, "r");
    if (!reader) {
        error_at(error, path, 0, "cannot pass it through a temporary file: %s", strerror(errno));
        close(fd);
        return NULL;
    }
    InputFile *file = alloc_new(1, sizeof *file);
    *file = (InputFile){.source = {read_bytes, close_file, .is_pipe = is_pipe, .fraction = is_pipe ? -1 : 0},
                        .reader = reader,
                        .fd = fd,
                        .spool = spool,
                        .progress = progress,
                        .size = is_pipe ? 0 : status.st_size,
                        .is_stdin = is_stdin,
                        .is_drained = !is_pipe};
    return input_new(is_stdin ? "stdin" : path, &file->source);
}
