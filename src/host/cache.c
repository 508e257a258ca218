// An entry is its whole key, a NUL and its value. A key has one place among a few, so the folder never grows.
#include "host/cache.h"

#include "base/alloc.h"
#include "base/text.h"
#include "host/posix.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { CACHE_PLACES = 128, LARGEST_ENTRY = 8 << 20 };

// With all in the environment that picks the tools or changes what they do.
static void add_whole_key(const char *key, Buffer *out)
{
    static const char *const names[] = {"PATH",
                                        "CUDA_HOME",
                                        "CUDA_PATH",
                                        "CPATH",
                                        "CPLUS_INCLUDE_PATH",
                                        "NVCC_PREPEND_FLAGS",
                                        "NVCC_APPEND_FLAGS",
                                        "NVCC_CCBIN"};
    buffer_add(out, WARPSTEP_VERSION "\n");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        buffer_printf(out, "%s\n", getenv(names[i]) ? getenv(names[i]) : "");
    buffer_append(out, key, strlen(key) + 1);
}

// NULL if the user has no home.
static char *path_of(const Buffer *key, bool makes_folders)
{
    const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char *base = chosen && *chosen == '/' ? text_copy(chosen)
                 : home && *home          ? text_format("%s/.cache", home)
                                          : NULL;
    if (!base)
        return NULL;
    char *folder = text_format("%s/warpstep", base);
    if (makes_folders) {
        mkdir(base, 0700);
        mkdir(folder, 0700);
    }
    char *path =
        text_format("%s/%lu", folder, crc32(0, (const Bytef *)key->data, (uInt)key->length) % CACHE_PLACES);
    free(folder);
    free(base);
    return path;
}

bool cache_recall(const char *key, Buffer *value)
{
    Buffer whole = {0}, entry = {0};
    add_whole_key(key, &whole);
    char *path = path_of(&whole, false);
    bool found = path && posix_host.load(path, &entry, NULL) && entry.length >= whole.length &&
                 memcmp(entry.data, whole.data, whole.length) == 0;
    if (found)
        buffer_append(value, entry.data + whole.length, entry.length - whole.length);
    free(path);
    buffer_free(&whole);
    buffer_free(&entry);
    return found;
}

void cache_remember(const char *key, const Buffer *value)
{
    Buffer entry = {0};
    add_whole_key(key, &entry);
    char *path = path_of(&entry, true);
    buffer_append(&entry, value->data, value->length);
    if (path && entry.length <= LARGEST_ENTRY)
        posix_host.save(path, entry.data, entry.length, NULL);
    free(path);
    buffer_free(&entry);
}
