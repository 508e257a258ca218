#include "formats/converted.h"

#include "base/alloc.h"

#include <stdlib.h>

typedef struct {
    ByteSource source;
    Input *from;
    Converter *converter;
    bool has_ended;
} ConvertedSource;

static bool read_converted(ByteSource *source, Buffer *out, Error *error)
{
    enum { ENOUGH_BYTES = 16 << 10 };
    ConvertedSource *converted = (ConvertedSource *)source;
    for (size_t before = out->length; !converted->has_ended && out->length - before < ENOUGH_BYTES;) {
        ReadStep step = converted->converter->step(converted->converter, converted->from, out, error);
        if (step == READ_ERROR)
            return false;
        converted->has_ended = step == READ_END;
    }
    source->fraction = input_fraction(converted->from);
    return true;
}

static void close_converted(ByteSource *source)
{
    ConvertedSource *converted = (ConvertedSource *)source;
    converted->converter->free(converted->converter);
    input_close(converted->from);
    free(converted);
}

Input *converted_input(Input *from, Converter *converter)
{
    ConvertedSource converted = {
        {.read = read_converted, .close = close_converted, .locates_errors = true}, from, converter, false};
    return input_new(input_name(from), alloc_copy(&converted, sizeof converted));
}
