// The Host's `read_table`, where there is libsqlite3.
#pragma once

#include "base/host.h"

bool sqlite_read_table(const char *path, const char *table, RowHandler *handler, void *context, Error *error);
