// The list of panes.
#include "base/alloc.h"
#include "view/shell/state.h"

static const Pane *const panes[] = {&diagram_pane, &streams_pane,   &profile_pane, &code_pane, &lanes_pane,
                                    &metrics_pane, &occupancy_pane, &map_pane,     &sweep_pane};
_Static_assert(COUNT_OF(panes) <= VIEW_MAX_PANES, "the View has a state and a tab for each pane");

size_t pane_count(void)
{
    return COUNT_OF(panes);
}

const Pane *pane_at(size_t index)
{
    return panes[index];
}

void *pane_state(const View *view, const Pane *pane)
{
    size_t index = 0;
    while (panes[index] != pane)
        index++;
    return view->pane_states[index];
}

const Pane *view_pane(const View *view)
{
    if (!workspace_run(view->workspace))
        return &diagram_pane;
    if (view->pane && view->pane->applies(view))
        return view->pane;
    for (size_t i = 0; i < COUNT_OF(panes); i++)
        if (panes[i]->applies(view))
            return panes[i];
    return &diagram_pane;
}
