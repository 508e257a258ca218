// The parts of a GPU that can be the limit of a run.
#pragma once

typedef enum {
    RESOURCE_FP32,
    RESOURCE_FMA_HEAVY,
    RESOURCE_INTEGER,
    RESOURCE_FP16,
    RESOURCE_FP64,
    RESOURCE_TENSOR,
    RESOURCE_UNIFORM,
    RESOURCE_SFU,
    RESOURCE_BLOCKS,
    // Accesses queue for these.
    RESOURCE_ARRAY,
    RESOURCE_ADU,
    RESOURCE_PORT_IN,
    RESOURCE_PORT_OUT,
    RESOURCE_L2,
    RESOURCE_DRAM,
    RESOURCE_ATOMICS,
    RESOURCE_COUNT
} Resource;

typedef struct {
    const char *key;    // in JSON
    const char *label;  // in a table
    const char *phrase; // in a sentence
} ResourceInfo;

extern const ResourceInfo resource_table[RESOURCE_COUNT];
