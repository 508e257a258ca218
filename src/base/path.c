#include "base/path.h"

#include "base/text.h"

const char *path_base_name(const char *path)
{
    const char *base = path;
    for (const char *at = path; *at; at++)
        if (at[0] == '/' && at[1] && at[1] != '/')
            base = at + 1;
    return base;
}

char *path_join(const char *folder, const char *name)
{
    return text_format("%s%s%s", folder, text_ends(folder, "/") ? "" : "/", name);
}

char *path_beside(const char *file, const char *name)
{
    int folder_length = name[0] == '/' ? 0 : (int)(path_base_name(file) - file);
    return text_format("%.*s%s", folder_length, file, name);
}
