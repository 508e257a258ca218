// What the core asks of the system that it runs on. Only host/ fills this table in. Its functions are called
// from one thread at a time, and never from a job's `work`. Returned text is the caller's to free.
#pragma once

#include "base/input.h"

typedef enum FileKind { FILE_ABSENT, FILE_PLAIN, FILE_FOLDER, FILE_SPECIAL } FileKind;

typedef struct FileStatus {
    FileKind kind;
    uint64_t size, identity, modified_ns; // saving the file changes at least one of these
    uint64_t device; // with `identity`, it tells one file from another, whatever their names
} FileStatus;

typedef enum ToolOutcome { TOOL_DONE, TOOL_FAILED, TOOL_MISSING } ToolOutcome;

// Pieces of work that can run side by side. Only `work` runs on other threads than the caller's.
typedef struct JobList {
    size_t count;
    void *context;
    // Sets a job up, or gives NULL if nothing is left to do for that index.
    void *(*start)(void *context, size_t index);
    // Touches nothing but its job, and ends soon after a tick returns false.
    void (*work)(void *job, Progress *progress);
    // Called once for every job that was started, in the order in which they end.
    void (*finish)(void *context, void *job);
} JobList;

// A row of a database's table. NULL cells are null pointers.
typedef struct TableRow {
    int count;
    const char *const *names, *const *cells;
} TableRow;
typedef bool RowHandler(void *context, const TableRow *row, Error *error);

typedef struct Host {
    // "-" is standard input. Gzip is undone. `progress` is ticked while a pipe has nothing to give.
    Input *(*open)(const char *path, Progress *progress, Error *error);
    // Appends a plain file's bytes exactly as they are. Errors name no place.
    bool (*load)(const char *path, Buffer *bytes, Error *error);
    // The file appears whole or not at all. "-" is standard output.
    bool (*save)(const char *path, const void *bytes, size_t length, Error *error);
    // Follows links.
    FileStatus (*look)(const char *path);
    // Appends the names in a folder, sorted.
    void (*list)(const char *folder, Notes *names);
    // Absolute and without links, as a tool needs it; NULL if there is no such file.
    char *(*real_path)(const char *path);
    // Makes a folder the working one, if it exists.
    void (*enter)(const char *folder);

    // The absolute path of a new, private folder; NULL on failure.
    char *(*make_scratch)(Error *error);
    // Removes the folder with all in it, and frees the name. NULL is fine.
    void (*remove_scratch)(char *scratch);
    // Finds the user's tool that argv[0] names, runs it in a scratch folder with no shell and no standard
    // input, and appends its standard output. A failure quotes its standard error. Cancelling kills it.
    ToolOutcome (*run_tool)(const char *scratch, const char *const argv[], Buffer *out, Progress *progress,
                            Error *error);

    // Hands over each row of one table of an SQLite file; a table that it lacks has none. Errors name no
    // file. NULL where there is no libsqlite3.
    bool (*read_table)(const char *path, const char *table, RowHandler *handler, void *context, Error *error);
    // A cache of what the tools made, kept between runs. It may forget anything at any time.
    bool (*recall)(const char *key, Buffer *value);
    void (*remember)(const char *key, const Buffer *value);

    // One job to a core. Returns once all that were started have finished, also when cancelled.
    bool (*run_jobs)(const JobList *jobs, Progress *progress, Error *error);
    // A monotonic clock, for pacing work; results never depend on it.
    double (*seconds)(void);
    // Of view/paper/writers.h; NULL where PNG and PDF cannot be made.
    const struct PaperWriters *paper;
} Host;

static inline bool host_has(const Host *host, const char *path)
{
    return host->look(path).kind != FILE_ABSENT;
}
