#include "formats/xz.h"

#include "base/alloc.h"
#include "formats/converted.h"

#include <stdlib.h>
#include <string.h>

#ifdef HAVE_LZMA
#include <lzma.h>

// Traces repeat themselves, and pack far better than other text.
enum { MEMORY_LIMIT = 1 << 30, UNPACKED_FREELY = 16 << 20, RATIO_LIMIT = 2000 };

typedef struct {
    Converter converter;
    lzma_stream stream;
    lzma_action action;
    uint8_t chunk[64 << 10];
} Unpacker;

static const char *cause_of(lzma_ret result, const lzma_stream *stream)
{
    if (result != LZMA_OK && result != LZMA_STREAM_END)
        return result == LZMA_BUF_ERROR        ? "damaged xz data: the file is cut off"
               : result == LZMA_MEMLIMIT_ERROR ? "unpacking it needs more than the limit of 1 GiB of memory"
                                               : "damaged xz data";
    if (stream->total_out > (uint64_t)INPUT_INFLATED_LIMIT)
        return "it unpacks to more than the limit of 64 GiB";
    if (stream->total_out > UNPACKED_FREELY + RATIO_LIMIT * stream->total_in)
        return "it unpacks to more than the limit of 2,000 times its size; if it is what you meant to open, "
               "unxz it first";
    return NULL;
}

static ReadStep unpack(Converter *converter, Input *from, Buffer *out, Error *error)
{
    Unpacker *unpacker = (Unpacker *)converter;
    lzma_stream *stream = &unpacker->stream;
    if (stream->avail_in == 0 && unpacker->action == LZMA_RUN) {
        const char *bytes;
        ReadStep step = input_next_bytes(from, &bytes, &stream->avail_in, error);
        if (step == READ_ERROR)
            return step;
        stream->next_in = (const uint8_t *)bytes;
        unpacker->action = step == READ_END ? LZMA_FINISH : LZMA_RUN;
    }
    stream->next_out = unpacker->chunk;
    stream->avail_out = sizeof unpacker->chunk;
    lzma_ret result = lzma_code(stream, unpacker->action);
    buffer_append(out, unpacker->chunk, sizeof unpacker->chunk - stream->avail_out);
    const char *cause = cause_of(result, stream);
    if (cause)
        error_at(error, input_name(from), 0, "%s", cause);
    return cause ? READ_ERROR : result == LZMA_STREAM_END ? READ_END : READ_ITEM;
}

static void free_unpacker(Converter *converter)
{
    lzma_end(&((Unpacker *)converter)->stream);
    free(converter);
}

Input *xz_unpack(Input *packed)
{
    Unpacker *unpacker = alloc_new(1, sizeof *unpacker);
    unpacker->converter = (Converter){unpack, free_unpacker};
    if (lzma_stream_decoder(&unpacker->stream, MEMORY_LIMIT, LZMA_CONCATENATED) != LZMA_OK)
        abort(); // out of memory, as base/alloc.h has it
    return converted_input(packed, &unpacker->converter);
}
#else
static ReadStep refuse(Converter *converter, Input *from, Buffer *out, Error *error)
{
    (void)converter, (void)out;
    error_at(error, input_name(from), 0,
             "this file is packed with xz, and this warpstep was built without liblzma.\n"
             "This opens it: xzcat FILE | warpstep -");
    return READ_ERROR;
}

static void free_refuser(Converter *converter)
{
    free(converter);
}

Input *xz_unpack(Input *packed)
{
    return converted_input(packed, alloc_copy(&(Converter){refuse, free_refuser}, sizeof(Converter)));
}
#endif

bool xz_detect(const char *head, size_t length)
{
    static const char signature[] = "\xFD"
                                    "7zXZ";
    return length >= sizeof signature && memcmp(head, signature, sizeof signature) == 0;
}
