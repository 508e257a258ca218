#include "capture/helper.h"

#include "base/path.h"
#include "base/text.h"
#include "formats/recording/exchange.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

char *helper_make_folder(Error *error)
{
    char *folder = path_join(getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir, "warpstep-XXXXXX");
    char *absolute = mkdtemp(folder) ? realpath(folder, NULL) : NULL;
    if (!absolute)
        error_set(error, "%s cannot be made: %s", folder, strerror(errno));
    free(folder);
    return absolute;
}

void helper_remove_folder(char *folder)
{
    DIR *listing = folder ? opendir(folder) : NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing) {
        closedir(listing);
        rmdir(folder);
    }
    free(folder);
}

FILE *helper_open(const char *folder, const char *name, const char *mode)
{
    char *path = path_join(folder, name);
    FILE *file = fopen(path, mode);
    free(path);
    return file;
}

bool helper_save(const char *folder, const char *name, const void *bytes, size_t size, Error *error)
{
    FILE *file = helper_open(folder, name, "we");
    bool is_written = file && (size == 0 || fwrite(bytes, size, 1, file) == 1);
    return (file && fclose(file) == 0 && is_written) ||
           error_set(error, "%s/%s cannot be written: %s", folder, name, strerror(errno));
}

static void read_all(FILE *file, Buffer *bytes)
{
    char chunk[1 << 16];
    while (!feof(file) && (!ferror(file) || errno == EINTR)) {
        clearerr(file);
        buffer_append(bytes, chunk, fread(chunk, 1, sizeof chunk, file));
    }
    fclose(file);
}

bool helper_load(const char *folder, const char *name, Buffer *bytes)
{
    FILE *file = helper_open(folder, name, "re");
    if (file)
        read_all(file, bytes);
    return file != NULL;
}

// The program may reap children itself, so the end of the pipe tells that this one has ended.
bool helper_run(const char *program, const char *step, const char *folder, Error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, "%s cannot be run: %s", program, strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t child;
    int fault =
        posix_spawn(&child, program, &actions, NULL,
                    (char *const *)(const char *const[]){program, HELPER_FLAG, step, folder, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    Buffer said = {0};
    FILE *output = fdopen(ends[0], "r");
    if (output)
        read_all(output, &said);
    int status = 0;
    while (!fault && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    bool is_done = (!fault && !status && !said.length) || error_set(error, "%s failed: %.300s", program,
                                                                    fault         ? strerror(fault)
                                                                    : said.length ? text_trim(said.data)
                                                                                  : "it was ended");
    buffer_free(&said);
    return is_done;
}
