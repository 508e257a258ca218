#include "formats/trace/columns.h"

const char *trace_column_name(TraceColumn column)
{
    static const char *const names[COLUMN_COUNT] = {
        [COLUMN_CYCLE] = "cycle",
        [COLUMN_DURATION] = "duration",
        [COLUMN_LAUNCH] = "launch",
        [COLUMN_SM] = "sm",
        [COLUMN_SCHEDULER] = "scheduler",
        [COLUMN_SLOT] = "slot",
        [COLUMN_BLOCK] = "block",
        [COLUMN_WARP] = "warp",
        [COLUMN_STATE] = "state",
        [COLUMN_REASON] = "reason",
        [COLUMN_INSTRUCTION] = "instruction",
        [COLUMN_WAITS_FOR] = "waits_for",
        [COLUMN_OPERANDS] = "operands",
        [COLUMN_PC] = "pc",
        [COLUMN_MASK] = "mask",
        [COLUMN_LINE] = "line",
        [COLUMN_EVIDENCE] = "evidence",
        [COLUMN_WAITS_FOR_AT] = "waits_for_at",
    };
    return names[column];
}
