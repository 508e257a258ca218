// The part of a recording that `warpstep record` writes itself; the capture library adds the rest.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

// Makes the folder if need be, and in it a table without rows, whose absolute path the caller frees. A
// recording that is there already is an error, unless `replace` is set: then its files, and no others, go.
char *recording_create(const char *folder, char *const command[], bool replace, Error *error);

// Says in the table that the program ended by this signal.
void recording_note_signal(const char *table, int number);

// Saves one of a measured launch's files, gzipped.
bool recording_save_part(const char *stem, const char *ending, const Buffer *text, Error *error);
