#include "base/byte_source.h"

#include "base/alloc.h"
#include "base/input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_BYTES = 64 << 10, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

struct ByteSource {
    int fd; // -1 for memory
    const unsigned char *memory;
    Progress *progress;
    int64_t size; // -1 for a pipe
    int64_t consumed;
    int64_t inflated;
    bool started, gzip, inside_member;
    z_stream stream; // next_in and avail_in track `chunk` for plain bytes too
    unsigned char chunk[CHUNK_BYTES];
    unsigned char plain[CHUNK_BYTES];
};

ByteSource *byte_source_from_fd(int fd, Progress *progress)
{
    ByteSource *source = alloc_new(1, sizeof *source);
    struct stat status;
    source->fd = fd;
    source->progress = progress;
    source->size = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
    return source;
}

ByteSource *byte_source_from_memory(const void *bytes, size_t length)
{
    ByteSource *source = alloc_new(1, sizeof *source);
    source->fd = -1;
    source->memory = bytes;
    source->size = (int64_t)length;
    return source;
}

void byte_source_close(ByteSource *source)
{
    if (source->gzip)
        inflateEnd(&source->stream);
    if (source->fd >= 0)
        close(source->fd);
    free(source);
}

// Adds to the unread bytes, which must start the chunk; adds none at the end.
static bool fill(ByteSource *source, Error *error)
{
    unsigned char *into = source->chunk + source->stream.avail_in;
    size_t room = CHUNK_BYTES - source->stream.avail_in;
    ssize_t got = -1;
    if (source->fd < 0) {
        got = (ssize_t)MIN((int64_t)room, source->size - source->consumed);
        if (got > 0)
            memcpy(into, source->memory + source->consumed, (size_t)got);
    }
    while (got < 0) {
        if (source->size < 0 && !progress_wait(source->progress, "waiting for input", source->fd))
            return error_cancelled(error);
        got = read(source->fd, into, room);
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return error_set(error, "cannot read it: %s", strerror(errno));
    }
    source->consumed += got;
    source->stream.next_in = source->chunk;
    source->stream.avail_in += (uInt)got;
    return true;
}

static bool start(ByteSource *source, Error *error)
{
    source->started = true;
    if (!fill(source, error) || (source->stream.avail_in == 1 && !fill(source, error)))
        return false;
    source->gzip = source->stream.avail_in >= 2 && source->chunk[0] == 0x1F && source->chunk[1] == 0x8B;
    if (source->gzip && inflateInit2(&source->stream, GZIP_WINDOW_BITS) != Z_OK)
        return error_set(error, "cannot start zlib");
    return true;
}

static bool check_inflation(const ByteSource *source, Error *error)
{
    int64_t compressed = source->consumed - source->stream.avail_in;
    if (source->inflated > INPUT_INFLATED_LIMIT)
        return error_set(error, "it decompresses to more than the limit of %d GiB",
                         (int)(INPUT_INFLATED_LIMIT >> 30));
    if ((source->inflated - INPUT_INFLATED_FREELY) / INPUT_INFLATION_LIMIT > compressed)
        return error_set(error,
                         "it decompresses to more than the limit of %d times its size, as a gzip bomb does; "
                         "if it is what you meant to open, gunzip it first",
                         INPUT_INFLATION_LIMIT);
    return true;
}

static bool inflate_some(ByteSource *source, Buffer *out, Error *error)
{
    z_stream *stream = &source->stream;
    stream->next_out = source->plain;
    stream->avail_out = CHUNK_BYTES;
    while (stream->avail_out == CHUNK_BYTES) {
        if (stream->avail_in == 0 && !fill(source, error))
            return false;
        if (stream->avail_in == 0 && !source->inside_member)
            return true;
        int status = inflate(stream, Z_NO_FLUSH);
        source->inside_member = status != Z_STREAM_END;
        if (status == Z_STREAM_END)
            inflateReset(stream);
        else if (status != Z_OK)
            return error_set(error, "damaged gzip data: %s", stream->msg ? stream->msg : "it ends too early");
    }
    size_t made = CHUNK_BYTES - stream->avail_out;
    source->inflated += (int64_t)made;
    buffer_append(out, source->plain, made);
    return check_inflation(source, error);
}

bool byte_source_read(ByteSource *source, Buffer *out, Error *error)
{
    if (!source->started && !start(source, error))
        return false;
    if (source->gzip)
        return inflate_some(source, out, error);
    if (source->stream.avail_in == 0 && !fill(source, error))
        return false;
    buffer_append(out, source->chunk, source->stream.avail_in);
    source->stream.avail_in = 0;
    return true;
}

bool byte_source_is_pipe(const ByteSource *source)
{
    return source->size < 0;
}

bool byte_source_is_gzip(const ByteSource *source)
{
    return source->gzip;
}

double byte_source_fraction(const ByteSource *source)
{
    return source->size > 0 ? (double)source->consumed / (double)source->size : -1;
}
