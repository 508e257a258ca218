// The files of traces/, embedded in the program so that lessons and samples open from any folder.
#pragma once

#include "base/host.h"

// Such a file's path starts with this: "builtin:lessons/states.lesson". path_beside works on it.
#define BUILTIN_PREFIX "builtin:"

// Among these files, it marks the lessons.
#define BUILTIN_LESSON_EXTENSION ".lesson"

typedef struct BuiltinFile {
    const char *path;           // below traces/, without the prefix
    const unsigned char *bytes; // inflated, if the file is gzip
    size_t length;
} BuiltinFile;

// Sorted by path.
extern const BuiltinFile builtin_files[];
extern const size_t builtin_file_count;

// NULL unless `path` has the prefix and names a file. ".." in it is resolved.
const BuiltinFile *builtin_find(const char *path);
// The host's `open` that also takes built-in paths. Readers that open further files use this.
Input *builtin_open(const Host *host, const char *path, Progress *progress, Error *error);

// Source text that another file names, built in or not. Only plain files are opened: a pipe or a device could
// block.
bool source_file_read(const Host *host, const char *path, Buffer *text);
