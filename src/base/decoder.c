#include "base/decoder.h"

#include "base/alloc.h"

#include <errno.h>
#include <string.h>

enum { SIGNATURE_BYTES = 4, BINARY_PROBE_BYTES = 256 };

static void drop_start(Buffer *buffer, size_t length)
{
    if (length == 0)
        return;
    memmove(buffer->data, buffer->data + length, buffer->length - length);
    buffer_truncate(buffer, buffer->length - length);
}

// By its byte-order mark, which is dropped.
static const char *utf16_name(Buffer *raw)
{
    const char *bytes = buffer_text(raw);
    bool little = strncmp(bytes, "\xFF\xFE", 2) == 0;
    if (!little && strncmp(bytes, "\xFE\xFF", 2) != 0)
        return NULL;
    drop_start(raw, 2);
    return little ? "UTF-16LE" : "UTF-16BE";
}

static bool start(TextDecoder *decoder, Buffer *raw, Error *error)
{
    decoder->started = true;
    const char *utf16 = utf16_name(raw);
    if (utf16) {
        decoder->from_utf16 = iconv_open("UTF-8", utf16);
        decoder->transcodes = decoder->from_utf16 != (iconv_t)-1;
        return decoder->transcodes ||
               error_set(error, "this system cannot convert %s; save it as UTF-8", utf16);
    }
    if (strncmp(buffer_text(raw), "\xEF\xBB\xBF", 3) == 0)
        drop_start(raw, 3);
    // A stray NUL in text is for the line reader to place; binary formats have several at once.
    size_t nuls = 0;
    for (size_t i = 0; i < MIN(raw->length, (size_t)BINARY_PROBE_BYTES); i++)
        nuls += raw->data[i] == '\0';
    decoder->binary = nuls >= 2;
    return true;
}

static void add_text(TextDecoder *decoder, const char *bytes, size_t length, Buffer *text)
{
    const char *end = bytes + length;
    while (bytes < end) {
        bytes += decoder->after_cr && *bytes == '\n';
        const char *cr = memchr(bytes, '\r', (size_t)(end - bytes));
        buffer_append(text, bytes, (size_t)((cr ? cr : end) - bytes));
        decoder->after_cr = cr != NULL;
        if (!cr)
            return;
        buffer_add_char(text, '\n');
        bytes = cr + 1;
    }
}

static bool transcode(TextDecoder *decoder, Buffer *raw, Buffer *text, Error *error)
{
    char *in = raw->data;
    size_t left = raw->length;
    for (bool more = left > 0; more;) {
        char utf8[4096], *out = utf8;
        size_t room = sizeof utf8;
        bool stopped = iconv(decoder->from_utf16, &in, &left, &out, &room) == (size_t)-1;
        if (stopped && errno == EILSEQ)
            return error_set(error, "it is not valid UTF-16");
        more = stopped && errno == E2BIG;
        add_text(decoder, utf8, sizeof utf8 - room, text);
    }
    drop_start(raw, raw->length - left);
    return true;
}

bool decoder_feed(TextDecoder *decoder, Buffer *raw, bool ended, Buffer *text, Error *error)
{
    if (!decoder->started && raw->length < SIGNATURE_BYTES && !ended)
        return true;
    if (!decoder->started && !start(decoder, raw, error))
        return false;
    if (decoder->transcodes)
        return transcode(decoder, raw, text, error);
    if (decoder->binary)
        buffer_append(text, raw->data, raw->length);
    else
        add_text(decoder, buffer_text(raw), raw->length, text);
    buffer_truncate(raw, 0);
    return true;
}

void decoder_close(TextDecoder *decoder)
{
    if (decoder->transcodes)
        iconv_close(decoder->from_utf16);
}
