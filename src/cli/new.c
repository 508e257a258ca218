#include "base/text.h"
#include "cli/command.h"
#include "formats/builtin.h"

#include <string.h>

int command_new(const Arguments *arguments)
{
    const char *path = arguments->inputs[0];
    const BuiltinFile *sketch = builtin_find(text_ends(path, ".cu") ? BUILTIN_PREFIX "cuda/new.cu"
                                                                    : BUILTIN_PREFIX "sketches/new.warp");
    Error error;
    if (path_exists(path) && !arguments->options[OPTION_FORCE]) {
        error_at(&error, path, 0, "it exists already; --force replaces it");
        return command_fail(&error);
    }
    if (!output_save(path, sketch->bytes, sketch->length, &error))
        return command_fail(&error);
    Buffer text = {0};
    if (strcmp(path, "-") != 0)
        buffer_printf(&text, "Wrote %s. Open it with `warpstep %s`; it reloads as you edit it.\n", path,
                      path);
    return command_print(&text);
}
