#include "formats/tool_input.h"

#include "base/text.h"

#include <stdlib.h>

enum { COPY_LIMIT_BYTES = 1 << 30 };

char *tool_input_path(const Host *host, Input *input, const char *extension, const char *scratch,
                      Error *error)
{
    char *path = input_path(input) ? host->real_path(input_path(input)) : NULL;
    if (path && text_ends(path, extension))
        return path;
    free(path);
    path = text_format("%s/report%s", scratch, extension);
    Buffer bytes = {0};
    bool copied = input_read_all(input, COPY_LIMIT_BYTES, &bytes, error) &&
                  host->save(path, bytes.data, bytes.length, error);
    buffer_free(&bytes);
    if (copied)
        return path;
    free(path);
    return NULL;
}
