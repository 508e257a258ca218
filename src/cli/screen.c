#include "cli/screen.h"

#include "base/text.h"

#include <stdlib.h>

static bool apply(View *view, const char *option, const char *command, const char *value, Error *error)
{
    if (!value)
        return true;
    char *line = text_format("%s %s", command, value);
    Error cause;
    bool is_good = view_command(view, line, &cause);
    free(line);
    return is_good || error_usage(error, "--%s: %s", option, cause.message);
}

bool screen_apply_options(View *view, const Arguments *arguments, Error *error)
{
    return apply(view, "theme", "theme", arguments->options[OPTION_THEME], error) &&
           apply(view, "stops", "stops", arguments->options[OPTION_STOPS], error) &&
           apply(view, "vary", "sweep", arguments->options[OPTION_VARY], error) &&
           apply(view, "by", "by", arguments->options[OPTION_BY], error);
}
