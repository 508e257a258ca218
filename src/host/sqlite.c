#include "host/sqlite.h"

#ifdef HAVE_SQLITE
#include "base/alloc.h"
#include "base/text.h"

#include <sqlite3.h>
#include <stdlib.h>

enum { LONGEST_CELL = 16 << 20 };

// An immutable file gets no journal or lock beside it.
static char *address_of(const char *path)
{
    Buffer address = {0};
    buffer_add(&address, "file:");
    for (const char *c = path; *c; c++)
        buffer_printf(&address, text_is_name_character(*c) || *c == '/' ? "%c" : "%%%02x", (unsigned char)*c);
    buffer_add(&address, "?immutable=1");
    return buffer_take(&address);
}

// The file may come from anyone, so nothing that it defines is run: only a plain table's own cells are read.
static int allow_reading(void *table, int action, const char *object, const char *column,
                         const char *database, const char *view)
{
    (void)column, (void)database;
    return !view && (action == SQLITE_SELECT || (action == SQLITE_READ && text_same(object, table)))
               ? SQLITE_OK
               : SQLITE_DENY;
}

static int hand_over(sqlite3_stmt *rows, RowHandler *handler, void *context, Error *error)
{
    int count = sqlite3_column_count(rows), status;
    const char **names = alloc_new(2 * (size_t)count, sizeof *names), **cells = names + count;
    while ((status = sqlite3_step(rows)) == SQLITE_ROW) {
        for (int i = 0; i < count; i++) {
            names[i] = names[i] ? names[i] : sqlite3_column_name(rows, i);
            cells[i] = (const char *)sqlite3_column_text(rows, i);
        }
        if (!handler(context, &(TableRow){count, names, cells}, error))
            break;
    }
    free(names);
    return status;
}

bool sqlite_read_table(const char *path, const char *table, RowHandler *handler, void *context, Error *error)
{
    char *address = address_of(path), *query = text_format("SELECT * FROM %s", table);
    sqlite3 *database = NULL;
    sqlite3_stmt *rows = NULL;
    int status = sqlite3_open_v2(address, &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
    if (status == SQLITE_OK) {
        sqlite3_limit(database, SQLITE_LIMIT_LENGTH, LONGEST_CELL);
        sqlite3_set_authorizer(database, allow_reading, (void *)table);
        status = sqlite3_prepare_v2(database, query, -1, &rows, NULL);
    }
    if (status == SQLITE_OK)
        status = hand_over(rows, handler, context, error);
    bool is_read = status == SQLITE_DONE || text_starts(sqlite3_errmsg(database), "no such table");
    if (!is_read && status != SQLITE_ROW)
        error_set(error, "cannot read the database's table %s: %s", table, sqlite3_errmsg(database));
    sqlite3_finalize(rows);
    sqlite3_close(database);
    free(query);
    free(address);
    return is_read;
}
#endif
