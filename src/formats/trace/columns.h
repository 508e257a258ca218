// The columns of a state trace's CSV, for the reader and the writer.
#pragma once

// Numbers of the row's place come first; from COLUMN_WARP on they describe its cell.
typedef enum TraceColumn {
    COLUMN_CYCLE,
    COLUMN_DURATION,
    COLUMN_LAUNCH,
    COLUMN_SM,
    COLUMN_SCHEDULER,
    COLUMN_SLOT,
    COLUMN_BLOCK,
    COLUMN_WARP,
    COLUMN_STATE,
    COLUMN_REASON,
    COLUMN_INSTRUCTION,
    COLUMN_WAITS_FOR,
    COLUMN_OPERANDS,
    COLUMN_PC,
    COLUMN_MASK,
    COLUMN_LINE,
    COLUMN_EVIDENCE,
    COLUMN_WAITS_FOR_AT,
    COLUMN_COUNT
} TraceColumn;

const char *trace_column_name(TraceColumn column);
