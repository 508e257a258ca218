// The `args` setting: a kernel's parameters, and the buffers that its pointers lead to.
#pragma once

#include "base/host.h"
#include "program/sass/listing.h"

enum { ARGUMENT_FILE_LIMIT = 256 << 20 };

// Writes the parameters into the program's constant bank 0. With `args` NULL, pointers get buffers of unknown
// content, the rest stays unknown, and an assumption says what to supply. Errors name no place.
bool arguments_bind(Program *program, const ListedFunction *kernel, const char *args, Error *error);
// Then fills the buffers for which `args` named a file.
bool arguments_load_files(Program *program, const Host *host, Error *error);
