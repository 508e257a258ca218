// The folder through which the library talks to warpstep: see formats/recording/exchange.h.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <stdio.h>

// Errors read after "because". The caller frees the name with helper_remove_folder, which accepts NULL.
char *helper_make_folder(Error *error);
void helper_remove_folder(char *folder);

FILE *helper_open(const char *folder, const char *name, const char *mode);
bool helper_save(const char *folder, const char *name, const void *bytes, size_t size, Error *error);
bool helper_load(const char *folder, const char *name, Buffer *bytes);

// Returns once the step has ended. It says nothing unless it fails.
bool helper_run(const char *program, const char *step, const char *folder, Error *error);
