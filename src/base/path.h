// File names, as text. Returned text is the caller's to free unless const.
#pragma once

const char *path_base_name(const char *path);
char *path_join(const char *folder, const char *name);
// `name` as seen from the folder that holds `file`; an absolute name stays as it is.
char *path_beside(const char *file, const char *name);
