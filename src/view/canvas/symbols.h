// How states and warps are written and coloured, wherever they appear.
#pragma once

#include "base/units.h"
#include "timeline/facts.h"
#include "view/canvas/theme.h"

// One column wide; each family has its own, so that colour is never the only signal.
const char *family_glyph(StateFamily family);
Hue family_hue(StateFamily family);

// "W3", or "B2 W3" outside block 0; "" where the warp is not known.
ShortText warp_label(const WarpCell *cell);
// The opcode without its modifiers, "LDG"; "" for ID_NONE.
ShortText opcode_label(const RunFacts *facts, uint32_t instruction);
// A count of cycles, "12,288".
ShortText count_label(uint64_t count);

// What marks, in a listing, the instruction that causes this kind of stall.
const char *cause_mark(WarpState stall);
