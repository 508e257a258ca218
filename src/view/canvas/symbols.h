// How states and warps are written and coloured, wherever they appear.
#pragma once

#include "base/units.h"
#include "timeline/facts.h"
#include "view/canvas/theme.h"

// One column wide; each family has its own, so that colour is never the only signal.
const char *family_glyph(StateFamily family);
Hue family_hue(StateFamily family);

// A count of cycles, "12,288".
ShortText count_label(uint64_t count);

// What marks, in a listing, the instruction that causes this kind of stall.
const char *cause_mark(WarpState stall);

// A cell filled from its foot by so many eighths: blank up to 0, and full from 8.
const char *eighths_glyph(long eighths);
