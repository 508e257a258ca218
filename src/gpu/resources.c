#include "gpu/resources.h"

const ResourceInfo resource_table[RESOURCE_COUNT] = {
    [RESOURCE_FP32] = {"fp32", "FP32 pipe", "the FP32 pipe"},
    [RESOURCE_FMA_HEAVY] = {"fma_heavy", "FMA heavy half", "the FMA pipe's heavy half"},
    [RESOURCE_INTEGER] = {"integer", "integer pipe", "the integer pipe"},
    [RESOURCE_FP16] = {"fp16", "FP16 pipe", "the FP16 pipe"},
    [RESOURCE_FP64] = {"fp64", "FP64 pipe", "the FP64 pipe"},
    [RESOURCE_TENSOR] = {"tensor", "tensor pipe", "the tensor pipe"},
    [RESOURCE_UNIFORM] = {"uniform", "uniform pipe", "the uniform pipe"},
    [RESOURCE_SFU] = {"sfu", "SFU", "the SFU"},
    [RESOURCE_BLOCKS] = {"block_starts", "block starts", "the unit that starts blocks"},
    [RESOURCE_ARRAY] = {"l1", "L1", "the path through shared memory and L1"},
    [RESOURCE_ADU] = {"constants", "constants", "the unit for constants and barriers"},
    [RESOURCE_PORT_IN] = {"port_from_l2", "port from L2", "the SM's port from L2"},
    [RESOURCE_PORT_OUT] = {"port_to_l2", "port to L2", "the SM's port to L2"},
    [RESOURCE_L2] = {"l2", "L2", "L2 bandwidth"},
    [RESOURCE_DRAM] = {"dram", "DRAM", "DRAM bandwidth"},
    [RESOURCE_ATOMICS] = {"atomics", "atomics in L2", "L2's unit for atomics"},
};
