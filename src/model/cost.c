#include "model/cost.h"

#include "base/alloc.h"

#include <string.h>

enum {
    REFERENCE_MACS = 16 * 8 * 16,
    MAX_CODE_LINES = 8192, // a longer kernel's lines share numbers
};

const char *unit_name(Unit unit)
{
    static const char *const names[UNIT_COUNT] = {
        [UNIT_NONE] = "register file",   [UNIT_FP32] = "FP32 pipe",         [UNIT_FMA_HEAVY] = "FMA pipe",
        [UNIT_INTEGER] = "integer pipe", [UNIT_FP16] = "FP16 pipe",         [UNIT_FP64] = "FP64 pipe",
        [UNIT_TENSOR] = "tensor pipe",   [UNIT_UNIFORM] = "uniform pipe",   [UNIT_SFU] = "SFU",
        [UNIT_MIO] = "load/store queue", [UNIT_LG] = "global memory queue",
    };
    return names[unit];
}

static void take_unit(Cost *cost, Unit unit, uint32_t interval)
{
    cost->unit = (uint8_t)(interval > 0 ? unit : UNIT_NONE);
    cost->interval = interval;
}

// How much of the tensor pipe a multiply takes, in quarters of one of 16x8x16 halves. The ratios between
// types were measured on an H100 for TF32 and 8-bit integers; the rest follow its data sheet (unverified).
static uint32_t tensor_quarters(const Instruction *instruction)
{
    if (instruction->tensor_macs == 0)
        return 4;
    uint64_t quarters = 4ULL * instruction->tensor_macs;
    if (instruction->opcode == OP_DMMA)
        quarters *= 16;
    else if (mnemonic_has(instruction->mnemonic, "TF32"))
        quarters *= 2;
    else if (instruction->opcode == OP_BMMA || instruction->opcode == OP_BGMMA)
        quarters /= 16;
    else if (instruction->opcode != OP_HMMA && instruction->opcode != OP_HGMMA)
        quarters /= 2;
    return (uint32_t)CLAMP(quarters / REFERENCE_MACS, 1, 4096);
}

static void cost_tensor(Cost *cost, const Instruction *instruction, const Machine *machine)
{
    uint32_t quarters = tensor_quarters(instruction);
    cost->latency = machine->latency.tensor;
    if (instruction->class != CLASS_GROUP_MMA) {
        take_unit(cost, UNIT_TENSOR, (machine->interval.tensor * quarters + 3) / 4);
        cost->excess = (uint16_t)MIN(cost->interval * machine->timing->tensor_excess, UINT16_MAX);
        return;
    }
    // wgmma reaches the data sheet's rate, half as much again as mma does (Luo et al., arXiv
    // 2402.13499; unverified).
    take_unit(cost, UNIT_TENSOR, (machine->interval.tensor * quarters + 5) / 6);
    cost->latency += cost->interval;
    cost->result_state = STATE_GMMA;
    cost->throttle = STATE_GMMA;
    cost->ends_group = strstr(instruction->text, "gsb") != NULL;
}

static void cost_fma(Cost *cost, const Instruction *instruction, const Machine *machine)
{
    const Timing *timing = machine->timing;
    uint32_t interval = machine->interval.fp32;
    bool is_half = instruction->pipe == PIPE_FP16 && timing->fp16_interval > 0;
    if (is_half && mnemonic_has(instruction->mnemonic, "MMA"))
        take_unit(cost, UNIT_TENSOR, timing->fp16_interval);
    else if (is_half && !timing->has_split_fma)
        take_unit(cost, UNIT_FP16, timing->fp16_interval);
    else if (instruction->pipe == PIPE_FMA || !timing->has_split_fma)
        take_unit(cost, UNIT_FP32, interval);
    else
        take_unit(cost, UNIT_FMA_HEAVY, 2 * interval);
    cost->takes_half = timing->has_split_fma && (cost->unit == UNIT_FP32 || cost->unit == UNIT_FMA_HEAVY);
    if (cost->takes_half && cost->unit == UNIT_FP32)
        cost->interval *= 2;
    if (instruction->opcode == OP_IMAD && timing->wide_freeze > 0 &&
        (mnemonic_has(instruction->mnemonic, "HI") || mnemonic_has(instruction->mnemonic, "WIDE"))) {
        cost->interval *= 2;
        cost->freeze = (uint8_t)timing->wide_freeze;
    }
}

static uint32_t resolve_cycles(const Instruction *instruction, const ControlTiming *timing)
{
    Opcode opcode = instruction->opcode;
    if (opcode == OP_RET || opcode == OP_BRX || opcode == OP_JMX ||
        (opcode == OP_CALL && instruction->ports[0] != REGISTER_NONE))
        return timing->indirect_resolve;
    bool resolves = instruction->class == CLASS_BRANCH || opcode == OP_BSYNC || opcode == OP_WARPSYNC;
    return resolves ? timing->branch_resolve : 0;
}

static void cost_queued(Cost *cost, const Instruction *instruction, const Machine *machine)
{
    bool is_near = instruction->space == SPACE_NONE || instruction->space == SPACE_SHARED ||
                   instruction->space == SPACE_CONSTANT;
    if (is_near || machine->timing->queue.lg == 0) {
        take_unit(cost, UNIT_MIO, machine->interval.lsu);
    } else {
        take_unit(cost, UNIT_LG, 2 * machine->interval.lsu); // its addresses are twice as wide
        cost->dispatch = (uint8_t)machine->timing->long_dispatch;
    }
    // A store's data follows its address, at two bytes a lane and cycle.
    if (instruction->class == CLASS_STORE && machine->timing->queue.mio > 0)
        cost->interval += instruction->access_bytes / 2U;
    cost->latency = instruction->pipe == PIPE_ADU ? machine->latency.constant : machine->latency.shared;
    cost->result_state = is_near ? STATE_SHORT_SCOREBOARD : STATE_LONG_SCOREBOARD;
    cost->throttle = is_near                         ? STATE_MIO_THROTTLE
                     : instruction->pipe == PIPE_TEX ? STATE_TEX_THROTTLE
                                                     : STATE_LG_THROTTLE;
    const char *mnemonic = instruction->mnemonic;
    cost->skips_l1 = mnemonic_has(mnemonic, "BYPASS") || mnemonic_has(mnemonic, "GPU") ||
                     (mnemonic_has(mnemonic, "SYS") && mnemonic_has(mnemonic, "STRONG"));
    if (instruction->class == CLASS_FENCE && (cost->skips_l1 || mnemonic_has(mnemonic, "SYS"))) {
        cost->skips_l1 = true;
        cost->latency = MAX(cost->latency, 2 * machine->latency.l2);
    }
    cost->merges_lanes = mnemonic_has(mnemonic, "POPC");
    cost->adds_reals = strstr(mnemonic, ".F") != NULL;
    cost->defers = mnemonic_has(mnemonic, "DEFER_BLOCKING");
    if (instruction->class == CLASS_ASYNC_COMMIT || mnemonic_has(mnemonic, "PHASECHK"))
        cost->result_state = STATE_LONG_SCOREBOARD;
}

static void cost_pipe(Cost *cost, const Instruction *instruction, const Machine *machine)
{
    const PipeIntervals *interval = &machine->interval;
    switch (instruction->pipe) {
    case PIPE_FMA:
    case PIPE_FMA_HEAVY:
    case PIPE_FP16:
        cost_fma(cost, instruction, machine);
        break;
    case PIPE_ALU:
        take_unit(cost, UNIT_INTEGER, interval->integer);
        break;
    case PIPE_UNIFORM:
        // An H100 issues one UMOV a cycle.
        take_unit(cost, UNIT_UNIFORM, instruction->opcode == OP_UMOV ? 0 : machine->timing->interval.integer);
        break;
    case PIPE_FP64:
        take_unit(cost, UNIT_FP64, interval->fp64);
        cost->latency = machine->latency.fp64;
        break;
    case PIPE_XU:
        take_unit(cost, UNIT_SFU, interval->sfu);
        cost->dispatch = (uint8_t)MAX(machine->timing->long_dispatch, 1U);
        cost->latency = machine->latency.sfu;
        cost->result_state = STATE_SHORT_SCOREBOARD;
        cost->throttle = machine->timing->queue.mio > 0 ? STATE_MIO_THROTTLE : STATE_MATH_PIPE_THROTTLE;
        break;
    case PIPE_TENSOR:
        cost_tensor(cost, instruction, machine);
        break;
    case PIPE_LSU:
    case PIPE_TEX:
    case PIPE_ADU:
    case PIPE_TMA:
        cost_queued(cost, instruction, machine);
        break;
    default:
        break;
    }
}

static void add_registers(Cost *cost, const RegisterRange *ranges, unsigned count, unsigned limit)
{
    for (const RegisterRange *range = ranges; range < ranges + count; range++) {
        // A range too long to list is a matrix, whose registers are all written together.
        unsigned listed = MIN(range->count, 8U);
        for (unsigned i = 0; i < listed && cost->register_count < limit; i++) {
            uint16_t reg = (uint16_t)(range->first + i);
            unsigned at = 0;
            while (at < cost->register_count && cost->registers[at] != reg)
                at++;
            if (at == cost->register_count)
                cost->registers[cost->register_count++] = reg;
        }
    }
}

static Cost cost_of(const Instruction *instruction, const Machine *machine)
{
    Cost cost = {
        .latency = machine->latency.alu,
        .issue_cycles = instruction->class == CLASS_LOAD ? machine->issue_cycles_load : machine->issue_cycles,
        .dispatch = 1,
        .resolve = (uint8_t)resolve_cycles(instruction, &machine->timing->control),
        .pipe = (uint8_t)instruction->pipe,
        .class = (uint8_t)instruction->class,
        .throttle = STATE_MATH_PIPE_THROTTLE,
        .result_state = STATE_WAIT,
    };
    cost_pipe(&cost, instruction, machine);
    cost.is_plain = instruction->class == CLASS_MATH && cost.result_state == STATE_WAIT;
    if (instruction->latency_cycles > 0)
        cost.latency = instruction->latency_cycles;
    add_registers(&cost, instruction->writes, instruction->write_count, COST_MAX_REGISTERS / 2);
    cost.write_count = cost.register_count;
    add_registers(&cost, instruction->reads, instruction->read_count, COST_MAX_REGISTERS);
    return cost;
}

// Registers lie in two banks by their parity. An operand is not read again if the warp's earlier instructions
// left it in the reuse cache, which holds one for each bank and position (Huerta et al., arXiv 2503.20481,
// section 5.3). `cached` follows the listing from top to bottom.
static void count_bank_reads(Cost *cost, const Instruction *instruction,
                             Register cached[2][INSTRUCTION_PORTS])
{
    // Inferred from an H100's cycle counts: these two read a register twice if they name it twice.
    bool merges_repeats = instruction->opcode != OP_FMUL && instruction->opcode != OP_FADD;
    for (unsigned port = 0; port < INSTRUCTION_PORTS; port++) {
        Register reg = instruction->ports[port];
        if (reg == REGISTER_NONE)
            continue;
        bool is_repeat = merges_repeats && ((port > 0 && reg == instruction->ports[port - 1]) ||
                                            (port > 1 && reg == instruction->ports[0]));
        cost->bank_reads[false][reg % 2] += !is_repeat;
        if (!is_repeat && cached[reg % 2][port] != reg)
            cost->bank_reads[true][reg % 2]++;
        cached[reg % 2][port] = instruction->control.reuse >> port & 1 ? reg : REGISTER_NONE;
    }
}

void costs_fill(Cost *costs, const Program *program, const Machine *machine, bool uses_control)
{
    Register cached[2][INSTRUCTION_PORTS];
    memset(cached, 0xff, sizeof cached);
    bool is_compiled = program->kind != PROGRAM_SKETCH;
    for (size_t index = 0; index < program->instruction_count; index++) {
        const Instruction *instruction = &program->instructions[index];
        ControlBits control =
            uses_control ? instruction->control
                         : (ControlBits){.write_counter = COUNTER_NONE, .read_counter = COUNTER_NONE};
        Cost cost = cost_of(instruction, machine);
        cost.stall = (uint8_t)(uses_control ? MAX(control.stall, control.yield ? 2 : 1) : 0);
        if (uses_control && cost.is_plain)
            count_bank_reads(&cost, instruction, cached);
        cost.code_line = is_compiled ? instruction->pc / CODE_LINE_BYTES % MAX_CODE_LINES : 0;
        cost.strains_dispatch =
            is_compiled && cost.issue_cycles > 0 &&
            MAX(cost.dispatch + cost.freeze, MAX(cost.bank_reads[false][0], cost.bank_reads[false][1])) > 1;
        cost.raises_counters = control.write_counter != COUNTER_NONE ||
                               control.read_counter != COUNTER_NONE || cost.ends_group ||
                               cost.class == CLASS_ASYNC_COMMIT;
        cost.is_simple = cost.is_plain && cost.write_count > 0 && cost.write_count <= 2 &&
                         cost.issue_cycles == 1 && !cost.raises_counters;
        cost.waits_for_registers = !uses_control && cost.class != CLASS_GROUP_MMA && cost.register_count > 0;
        cost.waits_for_more = (cost.waits_for_registers && cost.register_count > COST_FEW_REGISTERS) ||
                              (is_compiled && instruction->reads_constant) ||
                              cost.class == CLASS_COUNTER_WAIT || cost.class == CLASS_GROUP_WAIT;
        cost.wait_mask = control.wait_mask & ((1 << COUNTER_COUNT) - 1);
        costs[index] = cost;
    }
}
