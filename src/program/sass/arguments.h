// The `args` setting: a kernel's parameters, and the buffers that its pointers lead to.
#pragma once

#include "base/host.h"
#include "program/sass/listing.h"
#include "program/sass/parameter_names.h"
#include "program/sass/snapshot.h"

enum { ARGUMENT_FILE_LIMIT = 256 << 20 };

typedef struct {
    const char *text;               // the setting, or NULL
    const ParameterNames *declared; // where the source has been read; else NULL
    bool is_launched;         // its host code launches the kernel, so `declared` has what values it gives
    const Snapshot *snapshot; // of a recorded launch, or NULL; `text` replaces its parameters
} KernelArguments;

// Writes the parameters into the program's constant bank 0. With none given, pointers get buffers of unknown
// content, the rest stays unknown, and an assumption says what to supply. Errors name no place.
bool arguments_bind(Program *program, const ListedFunction *kernel, KernelArguments arguments, Error *error);
// Then fills the buffers for which `args` named a file.
bool arguments_load_files(Program *program, const Host *host, Error *error);
