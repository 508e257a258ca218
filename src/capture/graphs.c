#include "capture/graphs.h"

#include "base/alloc.h"
#include "capture/arguments.h"

#include <cupti.h>
#include <stdlib.h>

// Drivers before CUDA 12.3 lack these.
#pragma weak cuFuncGetName
#pragma weak cuKernelGetName

void graphs_start(Graphs *graphs)
{
    *graphs = (Graphs){.ids = interner_new(), .texts = interner_new()};
    pthread_mutex_init(&graphs->lock, NULL);
}

static NodeLaunch *node_of(Graphs *graphs, uint64_t id)
{
    uint32_t index = interner_add(graphs->ids, &id, sizeof id);
    while (graphs->count <= index)
        ARRAY_PUSH(graphs->nodes, graphs->count, graphs->capacity, (NodeLaunch){0});
    return &graphs->nodes[index];
}

static void note_kernel(Graphs *graphs, Modules *modules, CUgraphNode node)
{
    CUDA_KERNEL_NODE_PARAMS launch = {0};
    uint64_t id;
    const char *name = NULL;
    if (!cuFuncGetName || cuGraphKernelNodeGetParams(node, &launch) != CUDA_SUCCESS ||
        cuptiGetGraphNodeId(node, &id) != CUPTI_SUCCESS)
        return;
    CUfunction function = launch.func ? launch.func : (CUfunction)launch.kern;
    if (cuFuncGetName(&name, function) != CUDA_SUCCESS &&
        cuKernelGetName(&name, (CUkernel)function) != CUDA_SUCCESS)
        return;
    Buffer arguments = {0};
    arguments_describe(function, launch.kernelParams, launch.extra, &arguments);
    CodeName code = modules_use(modules, name, function);
    pthread_mutex_lock(&graphs->lock);
    *node_of(graphs, id) = (NodeLaunch){
        interner_text(graphs->texts, interner_add_text(graphs->texts, buffer_text(&arguments))), code};
    pthread_mutex_unlock(&graphs->lock);
    buffer_free(&arguments);
}

void graphs_note_instantiation(Graphs *graphs, Modules *modules, CUgraph graph)
{
    size_t count = 0;
    cuGraphGetNodes(graph, NULL, &count);
    CUgraphNode *nodes = (CUgraphNode *)alloc_new(count, sizeof(CUgraphNode));
    for (size_t i = 0; count && (i > 0 || cuGraphGetNodes(graph, nodes, &count) == CUDA_SUCCESS) && i < count;
         i++) {
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
        CUgraph child;
        cuGraphNodeGetType(nodes[i], &type);
        if (type == CU_GRAPH_NODE_TYPE_KERNEL)
            note_kernel(graphs, modules, nodes[i]);
        else if (type == CU_GRAPH_NODE_TYPE_GRAPH &&
                 cuGraphChildGraphNodeGetGraph(nodes[i], &child) == CUDA_SUCCESS)
            graphs_note_instantiation(graphs, modules, child);
    }
    free((void *)nodes);
}

void graphs_note_clone(Graphs *graphs, CUgraphNode clone, CUgraphNode original)
{
    uint64_t clone_id, original_id;
    if (cuptiGetGraphNodeId(clone, &clone_id) != CUPTI_SUCCESS ||
        cuptiGetGraphNodeId(original, &original_id) != CUPTI_SUCCESS)
        return;
    pthread_mutex_lock(&graphs->lock);
    // An executable graph keeps the arguments that it was made with.
    NodeLaunch launch = *node_of(graphs, original_id);
    *node_of(graphs, clone_id) = launch;
    pthread_mutex_unlock(&graphs->lock);
}

void graphs_note_change(Graphs *graphs)
{
    pthread_mutex_lock(&graphs->lock);
    graphs->has_changed = true;
    pthread_mutex_unlock(&graphs->lock);
}

NodeLaunch graphs_find(Graphs *graphs, uint64_t node)
{
    pthread_mutex_lock(&graphs->lock);
    NodeLaunch launch = graphs->has_changed ? (NodeLaunch){0} : *node_of(graphs, node);
    pthread_mutex_unlock(&graphs->lock);
    return launch;
}
