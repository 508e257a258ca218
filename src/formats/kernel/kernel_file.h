// Files that hold real kernels: SASS listings, CUDA and PTX source, cubins and executables, and Accel-Sim
// instruction traces. Each gives a Program for the kernel that the settings pick.
#pragma once

#include "base/host.h"
#include "program/program.h"
#include "program/sass/snapshot.h"
#include "settings/settings.h"

typedef struct KernelFile KernelFile;

// What cuobjdump -sass or nvdisasm printed, or bare SASS lines that end in `;` under a pc comment.
bool sass_detect(const char *head, size_t length);
KernelFile *sass_read(Input *input, const Host *host, Progress *progress, Error *error);

// These two are compiled when a program is first asked for, for the architecture of `gpu` (default sm_90).
bool cuda_detect(const char *head, size_t length);
KernelFile *cuda_read(Input *input, const Host *host, Progress *progress, Error *error);
bool ptx_detect(const char *head, size_t length);
KernelFile *ptx_read(Input *input, const Host *host, Progress *progress, Error *error);

// A cubin, fatbin, object file, library or executable.
bool binary_detect(const char *head, size_t length);
KernelFile *binary_read(Input *input, const Host *host, Progress *progress, Error *error);

// A .traceg or .trace file, or a kernelslist.g that names some.
bool accelsim_detect(const char *head, size_t length);
KernelFile *accelsim_read(Input *input, const Host *host, Progress *progress, Error *error);

// The kernel that `kernel` picks (by index, demangled or mangled name), for `gpu`, bound to `args`. Adds the
// names to pick from to `kernels`, and what is amiss in the file to `warnings`. The caller frees the program,
// which does not need the file. Its `architecture` and `launch` are defaults, to go under the settings.
// `snapshot` may be NULL, and else outlives the program.
// Tools run once for each architecture, so calls on one file must not overlap.
Program *kernel_file_program(KernelFile *file, const Settings *settings, const Snapshot *snapshot,
                             Notes *kernels, Notes *warnings, Progress *progress, Error *error);
// Whether it is CUDA source that holds this word, which may then be a macro.
bool kernel_file_mentions(const KernelFile *file, const char *name);

void kernel_file_free(KernelFile *file);
