// The arguments and code of the kernels in graphs, which have no launch calls to tell them. Safe from any
// thread.
#pragma once

#include "base/intern.h"
#include "capture/modules.h"

typedef struct NodeLaunch {
    const char *arguments; // NULL if they are not known
    CodeName code;
} NodeLaunch;

typedef struct Graphs {
    pthread_mutex_t lock;
    Interner *ids, *texts;
    NodeLaunch *nodes; // by id
    size_t count, capacity;
    bool has_changed; // some executable graph has, so no arguments can be trusted
} Graphs;

void graphs_start(Graphs *graphs);
// Before the driver clones its nodes.
void graphs_note_instantiation(Graphs *graphs, Modules *modules, CUgraph graph);
void graphs_note_clone(Graphs *graphs, CUgraphNode clone, CUgraphNode original);
void graphs_note_change(Graphs *graphs);
// By the number that CUPTI gives the node that ran.
NodeLaunch graphs_find(Graphs *graphs, uint64_t node);
