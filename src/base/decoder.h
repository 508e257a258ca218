// Turns a file's bytes into UTF-8 with "\n" line ends, whatever saved it. It starts zeroed.
#pragma once

#include "base/buffer.h"

#include <iconv.h>

typedef struct TextDecoder {
    bool started, binary, after_cr;
    bool transcodes;
    iconv_t from_utf16;
} TextDecoder;

// Moves what can be decoded from `raw` to the end of `text`. `ended` says that no more bytes will come.
bool decoder_feed(TextDecoder *decoder, Buffer *raw, bool ended, Buffer *text, Error *error);
void decoder_close(TextDecoder *decoder);
