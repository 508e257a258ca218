#include "program/demangle.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#ifdef DEMANGLE_HEADER
#include DEMANGLE_HEADER
#endif

char *demangle(const char *symbol)
{
#ifdef DEMANGLE_HEADER
    char *plain = cplus_demangle_v3(symbol, DMGL_PARAMS | DMGL_ANSI);
    if (plain)
        return plain;
#endif
    return text_copy(symbol);
}

const char *demangle_into(Program *program, const char *symbol)
{
    char *plain = demangle(symbol);
    const char *kept = program_keep_text(program, plain, strlen(plain));
    free(plain);
    return kept;
}
