#include "host/posix.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "host/cache.h"
#include "host/cairo_writers.h"
#include "host/clock.h"
#include "host/input_file.h"
#include "host/interruption.h"
#include "host/jobs.h"
#include "host/output_file.h"
#include "host/process.h"
#include "host/sqlite.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

enum { OPEN_FOLDERS = 16 };

static bool load(const char *path, Buffer *bytes, Error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return error_set(error, "cannot open %s: %s", path, strerror(errno));
    char chunk[BUFSIZ];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        buffer_append(bytes, chunk, size);
    bool failed = ferror(file);
    fclose(file);
    return !failed || error_set(error, "cannot read %s", path);
}

static FileStatus look(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return (FileStatus){.kind = FILE_ABSENT};
    FileKind kind = S_ISREG(file.st_mode) ? FILE_PLAIN : S_ISDIR(file.st_mode) ? FILE_FOLDER : FILE_SPECIAL;
    return (FileStatus){kind, (uint64_t)file.st_size, file.st_ino,
                        (uint64_t)file.st_mtim.tv_sec * 1000000000 + (uint64_t)file.st_mtim.tv_nsec,
                        file.st_dev};
}

static void list(const char *folder, Notes *names)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        notes_append(names, text_copy(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
}

static char *real_path(const char *path)
{
    return realpath(path, NULL);
}

static void enter(const char *folder)
{
    int status = chdir(folder);
    (void)status;
}

// Callers see only the path.
typedef struct {
    sigset_t signals_before;
    char path[PATH_MAX];
} Scratch;

static char *make_scratch(Error *error)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *pattern = path_join(parent, "warpstep-XXXXXX");
    Scratch *scratch = alloc_new(1, sizeof *scratch);
    scratch->signals_before = interruption_hold();
    bool is_made = mkdtemp(pattern) && realpath(pattern, scratch->path);
    free(pattern);
    if (is_made)
        return scratch->path;
    error_at(error, parent, 0, "cannot make a temporary folder in it: %s", strerror(errno));
    interruption_release(&scratch->signals_before);
    free(scratch);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

static void remove_scratch(char *path)
{
    if (!path)
        return;
    Scratch *scratch = (Scratch *)(path - offsetof(Scratch, path));
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    interruption_release(&scratch->signals_before);
    free(scratch);
}

const Host posix_host = {
    .open = input_open,
    .load = load,
    .save = output_save,
    .look = look,
    .list = list,
    .real_path = real_path,
    .enter = enter,
    .make_scratch = make_scratch,
    .remove_scratch = remove_scratch,
    .run_tool = process_run,
#ifdef HAVE_SQLITE
    .read_table = sqlite_read_table,
#endif
    .recall = cache_recall,
    .remember = cache_remember,
    .run_jobs = jobs_run,
    .seconds = progress_seconds,
#ifdef HAVE_CAIRO
    .paper = &cairo_writers,
#endif
};
