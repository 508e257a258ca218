// The list of panes, in the order of their tabs.
#include "base/alloc.h"
#include "view/shell/state.h"

// A view's folder defines NAME_pane.
// clang-format off
#define EACH_PANE(X) \
    X(diagram)       \
    X(streams)       \
    X(profile)       \
    X(code)          \
    X(lanes) \
 X(output)         \
    X(metrics)       \
    X(occupancy)     \
    X(map)           \
    X(sweep)         \
    X(advice)        \
    X(roofline)
// clang-format on

#define DECLARE(name) extern const Pane name##_pane;
#define ADDRESS(name) &name##_pane,
EACH_PANE(DECLARE)
static const Pane *const panes[] = {EACH_PANE(ADDRESS)};
_Static_assert(COUNT_OF(panes) <= VIEW_MAX_PANES, "the View has a state and a tab for each pane");

size_t pane_count(void)
{
    return COUNT_OF(panes);
}

const Pane *pane_at(size_t index)
{
    return panes[index];
}
