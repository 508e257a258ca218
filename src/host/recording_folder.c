#include "host/recording_folder.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/csv/row.h"
#include "formats/recording/rows.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { COMMAND_COLUMNS = 2000 }; // of the comment, so that the header is soon found

static bool belongs_to_recording(const char *name)
{
    const char *ending = recording_code_name_end(name);
    static const char *const endings[] = {".cubin", ".sass", RECORDING_LISTING, RECORDING_STAMPS,
                                          RECORDING_MEMORY};
    bool has_ending = false;
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        has_ending |= strcmp(ending, endings[i]) == 0;
    return strcmp(name, RECORDING_FILE) == 0 || has_ending;
}

static void remove_recording(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (belongs_to_recording(entry->d_name))
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

// As mkdir -p. A failure shows when the table cannot be made.
static void make_folders(const char *folder)
{
    char *path = text_format("%s/", folder);
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    free(path);
}

static void add_header(Buffer *out, char *const command[])
{
    buffer_printf(out, "# " RECORDING_SIGNATURE ": %d\n# command:", RECORDING_VERSION);
    for (; *command; command++) {
        buffer_add_char(out, ' ');
        for (const char *rest = *command; *rest;) {
            char character[5];
            buffer_append(out, character, unicode_encode(unicode_harmless(unicode_next(&rest)), character));
        }
    }
    buffer_truncate(out, unicode_fit(out->data, COMMAND_COLUMNS));
    buffer_add_char(out, '\n');
    CsvRow row = {.out = out};
    for (int column = 0; column < RECORDING_COLUMN_COUNT; column++)
        csv_row_text(&row, recording_column_names[column]);
    csv_row_end(&row);
}

// In place, not through host/output_file: others append to this file, and "wx" refuses one that exists.
static bool write_text(const char *path, const char *mode, Buffer *text)
{
    FILE *file = fopen(path, mode);
    bool written = file && fputs(text->data, file) >= 0;
    written = file && fclose(file) == 0 && written;
    buffer_free(text);
    return written;
}

char *recording_create(const char *folder, char *const command[], bool replace, Error *error)
{
    if (!*folder || strcmp(folder, "-") == 0) {
        error_usage(error, "a recording is a folder: give -o its name");
        return NULL;
    }
    make_folders(folder);
    if (replace)
        remove_recording(folder);
    Buffer header = {0};
    add_header(&header, command);
    char *path = path_join(folder, RECORDING_FILE);
    char *table = write_text(path, "wx", &header) ? realpath(path, NULL) : NULL;
    if (!table && errno == EEXIST)
        error_at(error, folder, 0,
                 "this folder holds a recording; choose another, or add --force to replace it");
    else if (!table)
        error_at(error, path, 0, "%s", strerror(errno));
    free(path);
    return table;
}

void recording_note_signal(const char *table, int number)
{
    char *sentence =
        text_format("The program ended by signal %d (%s), so its last operations may be missing.", number,
                    strsignal(number));
    Buffer text = {0};
    CsvRow row = {.out = &text};
    csv_row_text(&row, recording_kind_names[RECORDED_WARNING]);
    for (int column = RECORDING_KIND + 1; column < RECORDING_COLUMN_COUNT; column++)
        csv_row_text(&row, column == RECORDING_DETAIL ? sentence : "");
    csv_row_end(&row);
    write_text(table, "a", &text);
    free(sentence);
}

bool recording_save_part(const char *stem, const char *ending, const Buffer *text, Error *error)
{
    char *path = text_format("%s%s", stem, ending);
    gzFile file = gzopen(path, "wbe");
    bool is_saved = file && gzfwrite(text->data, 1, text->length, file) == text->length;
    is_saved = (file && gzclose(file) == Z_OK && is_saved) ||
               error_at(error, path, 0, "cannot write it: %s", strerror(errno));
    if (!is_saved)
        unlink(path);
    free(path);
    return is_saved;
}
