// Where stamps go.
#pragma once

#include "program/program.h"

// Why a stamp might stand before an instruction. Where they must be thinned, later ones are kept.
typedef enum {
    SITE_NONE,
    SITE_PATH,    // behind a branch, or at the head of a loop
    SITE_ARRIVAL, // at a barrier
    SITE_RELEASE, // behind a barrier
    SITE_WAIT,    // where a wait for memory, an mbarrier or a wgmma ends
    SITE_EXIT,
} SiteKind;

typedef struct {
    SiteKind kind;
    uint32_t loop_length;  // in instructions, of the innermost loop around it; 0 outside loops
    uint8_t pending, slow; // scoreboards that may be raised once its own wait is over; those by far memory
    bool follows_deferral; // the barrier before it lets arithmetic through
    bool may_be_divergent;
} Site;

// From stamps at the ends alone to stamps at every site.
enum { STAMP_LEVELS = 5 };

// One for each instruction. The caller frees them.
Site *sites_find(const Program *program);
// Whether each instruction has a stamp at that level. The caller frees the array.
bool *sites_thin(const Site *sites, size_t count, unsigned level);
