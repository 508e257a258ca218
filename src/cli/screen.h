// The options that the viewer and `render` share.
#pragma once

#include "cli/command.h"
#include "view/shell/view.h"

enum { DEFAULT_COLUMNS = 80, DEFAULT_ROWS = 24 };

// Applies --theme, --stops and, once the input is open, --vary. A bad value is a usage error.
bool screen_apply_options(View *view, const Arguments *arguments, Error *error);
