// What the capture library runs warpstep for: see formats/recording/exchange.h.
#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/command.h"
#include "formats/recording/capture_files.h"
#include "formats/recording/layout.h"
#include "host/output_file.h"
#include "host/posix.h"
#include "host/recording_folder.h"
#include "workspace/measuring.h"

#include <stdlib.h>
#include <string.h>

static bool load(const char *folder, const char *name, Buffer *bytes)
{
    char *path = path_join(folder, name);
    bool is_loaded = posix_host.load(path, bytes, NULL);
    free(path);
    return is_loaded;
}

static bool save(const char *folder, const char *name, const void *bytes, size_t length, Error *error)
{
    char *path = path_join(folder, name);
    bool is_saved = output_save(path, bytes, length, error);
    free(path);
    return is_saved;
}

static bool stamp(const char *folder, const StampRequest *request, const char *kernel, Error *error)
{
    Buffer cubin = {0}, listing = {0};
    StampReply *reply = alloc_new(1, sizeof *reply);
    load(folder, EXCHANGE_ORIGINAL, &cubin);
    measuring_stamp(&posix_host, folder, request, kernel, &cubin, &listing, reply);
    bool is_done = save(folder, EXCHANGE_LISTING, listing.data, listing.length, error) &&
                   save(folder, EXCHANGE_STAMPED, cubin.data, cubin.length, error) &&
                   save(folder, EXCHANGE_REPLY, reply, sizeof *reply, error);
    buffer_free(&cubin);
    buffer_free(&listing);
    free(reply);
    return is_done;
}

static bool keep_stamps(const char *folder, const StampRequest *request, RecordedLaunch *launch, Error *error)
{
    Buffer text = {0};
    if (!load(folder, EXCHANGE_STAMPS, &text))
        return true;
    Input *input = input_from_memory(EXCHANGE_STAMPS, text.data, text.length);
    bool is_kept = stamps_read(input, &launch->stamps, NULL, error) &&
                   recording_save_part(request->target, RECORDING_STAMPS, &text, error);
    input_close(input);
    buffer_free(&text);
    return is_kept;
}

static bool keep_memory(const char *folder, const StampRequest *request, RecordedLaunch *launch, Error *error)
{
    Buffer bytes = {0};
    bool has_memory = load(folder, EXCHANGE_DUMP, &bytes) && measuring_read_dump(&bytes, &launch->snapshot) &&
                      launch->snapshot.count;
    buffer_free(&bytes);
    if (!has_memory)
        return true;
    load(folder, EXCHANGE_PARAMETERS, &launch->snapshot.parameters);
    measuring_mark_pages(launch);
    memory_write(&launch->snapshot, &bytes);
    bool is_kept = recording_save_part(request->target, RECORDING_MEMORY, &bytes, error);
    buffer_free(&bytes);
    return is_kept;
}

static bool keep(const char *folder, const StampRequest *request, Error *error)
{
    Buffer listing = {0};
    load(folder, EXCHANGE_LISTING, &listing);
    RecordedLaunch *launch = measuring_launch(&posix_host, request, &listing, error);
    bool is_kept = launch && recording_save_part(request->target, RECORDING_LISTING, &listing, error) &&
                   keep_stamps(folder, request, launch, error) && keep_memory(folder, request, launch, error);
    launch_release(launch);
    buffer_free(&listing);
    return is_kept;
}

int command_record_helper(const char *step, const char *folder)
{
    Error error;
    Buffer bytes = {0};
    const StampRequest *request =
        load(folder, EXCHANGE_REQUEST, &bytes) && bytes.length > sizeof *request ? (void *)bytes.data : NULL;
    bool is_done = !request ? error_at(&error, folder, 0, "it holds no request of the capture library")
                   : strcmp(step, HELPER_STAMP) == 0
                       ? stamp(folder, request, bytes.data + sizeof *request, &error)
                       : keep(folder, request, &error);
    buffer_free(&bytes);
    return is_done ? EXIT_DONE : command_fail(&error);
}
