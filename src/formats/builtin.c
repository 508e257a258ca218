#include "formats/builtin.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static char *without_dots(const char *path)
{
    Buffer plain = {0};
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", 2) == 0) {
            const char *slash = strrchr(buffer_text(&plain), '/');
            buffer_truncate(&plain, slash ? (size_t)(slash - plain.data) : 0);
        } else if (length > 1 || (length == 1 && *path != '.')) {
            buffer_printf(&plain, "%s%.*s", plain.length ? "/" : "", (int)length, path);
        }
    }
    return buffer_take(&plain);
}

const BuiltinFile *builtin_find(const char *path)
{
    if (!text_starts(path, BUILTIN_PREFIX))
        return NULL;
    char *wanted = without_dots(path + strlen(BUILTIN_PREFIX));
    const BuiltinFile *found = NULL;
    for (size_t i = 0; i < builtin_file_count && !found; i++)
        if (strcmp(builtin_files[i].path, wanted) == 0)
            found = &builtin_files[i];
    free(wanted);
    return found;
}

Input *builtin_open(const Host *host, const char *path, Progress *progress, Error *error)
{
    const BuiltinFile *file = builtin_find(path);
    return file ? input_from_memory(path, file->bytes, file->length) : host->open(path, progress, error);
}

bool source_file_read(const Host *host, const char *path, Buffer *text)
{
    enum { SOURCE_FILE_LIMIT = 8 << 20 };
    if (!builtin_find(path) && (host->look(path).kind != FILE_PLAIN || strcmp(path, "-") == 0))
        return false;
    Input *input = builtin_open(host, path, NULL, NULL);
    bool read = input && input_read_all(input, SOURCE_FILE_LIMIT, text, NULL) && !input_is_binary(input);
    input_close(input);
    if (!read)
        buffer_free(text);
    return read;
}
