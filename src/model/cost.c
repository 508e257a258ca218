#include "model/cost.h"

#include "base/alloc.h"
#include "base/text.h"
#include "exec/access_shape.h"
#include "gpu/machine.h"
#include "gpu/tensor_shape.h"

#include <string.h>

enum {
    REFERENCE_MACS = 16 * 8 * 16,
    QUARTERS = 4,
    MAX_TENSOR_QUARTERS = 4096,
    MAX_CODE_LINES = 8192, // a longer kernel's lines share numbers
};

const char *unit_name(Unit unit)
{
    static const char *const names[UNIT_COUNT] = {
        [UNIT_NONE] = "register file",   [UNIT_FP32] = "FP32 pipe",
        [UNIT_FMA_HEAVY] = "FMA pipe",   [UNIT_INTEGER] = "integer pipe",
        [UNIT_FP16] = "FP16 pipe",       [UNIT_FP64] = "FP64 pipe",
        [UNIT_TENSOR] = "tensor pipe",   [UNIT_GROUP_MMA] = "wgmma queue",
        [UNIT_UNIFORM] = "uniform pipe", [UNIT_SFU] = "SFU",
        [UNIT_MIO] = "load/store queue", [UNIT_LG] = "global memory queue",
    };
    return names[unit];
}

static void take_unit(Cost *cost, Unit unit, uint32_t interval)
{
    cost->unit = (uint8_t)(interval > 0 ? unit : UNIT_NONE);
    cost->interval = interval;
}

// How much of the tensor pipe a multiply takes, in quarters of one of 16x8x16 halves.
static uint32_t tensor_quarters(const Instruction *instruction, const TensorTiming *timing)
{
    Opcode opcode = instruction->opcode;
    if (instruction->tensor_macs == 0)
        return QUARTERS;
    uint64_t work = opcode == OP_DMMA                         ? timing->fp64
                    : instruction->modifiers.is_tf32          ? timing->tf32
                    : opcode == OP_BMMA || opcode == OP_BGMMA ? timing->bits
                    : opcode == OP_HMMA || opcode == OP_HGMMA ? timing->halves
                                                              : timing->narrow;
    uint64_t quarters = QUARTERS * work * instruction->tensor_macs / timing->halves / REFERENCE_MACS;
    return (uint32_t)CLAMP(quarters, 1, MAX_TENSOR_QUARTERS);
}

// A warp's quarter: the four read B once between them, and A unless that is in registers.
static uint32_t group_shared_bytes(const Instruction *instruction)
{
    TensorShape shape;
    if (!tensor_shape_parse(instruction->mnemonic, &shape))
        return 0;
    const char *first_source = strchr(instruction->text, ',');
    bool reads_a = first_source && text_starts(first_source, ", gdesc");
    return (shape.n / 4 + (reads_a ? shape.m : 0)) * shape.k * shape.input_bits / 8;
}

static void cost_tensor(Cost *cost, const Instruction *instruction, const Timing *timing)
{
    bool is_group = instruction->class == CLASS_GROUP_MMA;
    uint32_t work = timing->interval.tensor * tensor_quarters(instruction, &timing->tensor) * HUNDREDTHS;
    uint32_t rate = QUARTERS * (is_group ? timing->tensor.group_rate_percent : HUNDREDTHS);
    take_unit(cost, UNIT_TENSOR, (work + rate - 1) / rate);
    cost->latency = timing->latency.tensor;
    if (is_group) {
        cost->unit = UNIT_GROUP_MMA;
        cost->latency = MAX(timing->async.group_tail, cost->latency);
        cost->array_cycles =
            (uint16_t)(group_shared_bytes(instruction) / LINE_BYTES * timing->array.pass_cycles);
        cost->throttle = STATE_GMMA;
        cost->result_state = STATE_BARRIER; // as Nsight Compute counts WARPGROUP.DEPBAR
    } else {
        cost->excess = (uint16_t)MIN(cost->interval * timing->pipe.tensor_excess_percent, UINT16_MAX);
    }
}

// Each half of a split pipe has half the rate of the whole.
static void cost_fma(Cost *cost, const Instruction *instruction, const Timing *timing)
{
    bool is_half = instruction->pipe == PIPE_FP16 && timing->has.fp16_pipe;
    if (is_half && instruction->modifiers.uses_tensor_pipe) {
        take_unit(cost, UNIT_TENSOR, timing->pipe.fp16_interval);
    } else if (timing->has.split_fma) {
        take_unit(cost, instruction->pipe == PIPE_FMA ? UNIT_FP32 : UNIT_FMA_HEAVY,
                  2 * timing->interval.fp32);
        cost->takes_half = cost->unit != UNIT_NONE;
    } else {
        take_unit(cost, is_half ? UNIT_FP16 : UNIT_FP32,
                  is_half ? timing->pipe.fp16_interval : timing->interval.fp32);
    }
    if (instruction->modifiers.is_wide_multiply) {
        cost->interval *= timing->pipe.wide_intervals;
        cost->freeze = (uint8_t)timing->pipe.wide_freeze;
    }
}

static void cost_branch(Cost *cost, const Instruction *instruction, const ControlTiming *timing)
{
    Opcode opcode = instruction->opcode;
    cost->is_indirect = opcode == OP_RET || opcode == OP_BRX || opcode == OP_JMX ||
                        (opcode == OP_CALL && instruction->ports[0] != REGISTER_NONE);
    if (instruction->class == CLASS_BRANCH || opcode == OP_BSYNC || opcode == OP_WARPSYNC)
        cost->resolve = (uint8_t)(cost->is_indirect ? timing->indirect_resolve : timing->branch_resolve);
}

// For an access beyond shared and constant memory, this is only what it takes when no lane makes it.
static uint32_t queued_latency(const Instruction *instruction, const Timing *timing)
{
    Space space = instruction->space;
    if (space == SPACE_CONSTANT)
        return timing->latency.constant;
    if (space == SPACE_SHARED || space == SPACE_GENERIC || instruction->opcode == OP_SHFL)
        return timing->latency.shared;
    if (instruction->class == CLASS_FENCE && instruction->modifiers.goes_to_l2)
        return MAX(timing->lsu.special_latency,
                   timing->latency.l2 * timing->control.fence_percent / HUNDREDTHS);
    return instruction->pipe == PIPE_ADU ? timing->lsu.adu_latency : timing->lsu.special_latency;
}

static void cost_queued(Cost *cost, const Instruction *instruction, const Timing *timing)
{
    bool is_near = instruction->space == SPACE_NONE || instruction->space == SPACE_SHARED ||
                   instruction->space == SPACE_CONSTANT;
    cost->is_queued = true;
    take_unit(cost, UNIT_MIO, timing->interval.lsu);
    if (timing->has.lsu_queues)
        cost->unit = is_near ? UNIT_MIO : UNIT_LG;
    if (cost->unit == UNIT_LG) {
        cost->interval *= timing->lsu.lg_intervals;
        cost->dispatch = (uint8_t)timing->pipe.long_dispatch;
    }
    if (instruction->class == CLASS_STORE)
        cost->interval += instruction->access_bytes * timing->lsu.store_word / (uint32_t)sizeof(uint32_t);
    cost->latency = queued_latency(instruction, timing);
    bool is_short = is_near && instruction->class != CLASS_ASYNC_COMMIT &&
                    !instruction->modifiers.tests_mbarrier && instruction->opcode != OP_UTMACMDFLUSH;
    cost->result_state = is_short ? STATE_SHORT_SCOREBOARD : STATE_LONG_SCOREBOARD;
    cost->throttle = is_near                         ? STATE_MIO_THROTTLE
                     : instruction->pipe == PIPE_TEX ? STATE_TEX_THROTTLE
                                                     : STATE_LG_THROTTLE;
    cost->skips_l1 = instruction->modifiers.goes_to_l2;
}

// The part of a cost that the machine's timing decides.
static Cost cost_of(const Instruction *instruction, const Timing *timing)
{
    Cost cost = {
        .latency = timing->latency.alu,
        .issue_cycles = instruction->class == CLASS_LOAD ? timing->issue_cycles_load : timing->issue_cycles,
        .dispatch = 1,
        .pipe = (uint8_t)instruction->pipe,
        .class = (uint8_t)instruction->class,
        .throttle = STATE_MATH_PIPE_THROTTLE,
        .result_state = STATE_WAIT,
    };
    switch (instruction->pipe) {
    case PIPE_FMA:
    case PIPE_FMA_HEAVY:
    case PIPE_FP16:
        cost_fma(&cost, instruction, timing);
        break;
    case PIPE_ALU:
        take_unit(&cost, UNIT_INTEGER, timing->interval.integer);
        break;
    case PIPE_UNIFORM:
        // An H100 issues one UMOV a cycle.
        take_unit(&cost, UNIT_UNIFORM, instruction->opcode == OP_UMOV ? 0 : timing->pipe.uniform_interval);
        break;
    case PIPE_FP64:
        take_unit(&cost, UNIT_FP64, timing->interval.fp64);
        cost.latency = timing->latency.fp64;
        if (timing->has.shared_fp64) {
            cost.result_state = STATE_SHORT_SCOREBOARD;
            cost.throttle = STATE_TEX_THROTTLE;
        }
        break;
    case PIPE_XU:
        take_unit(&cost, UNIT_SFU, timing->interval.sfu);
        cost.dispatch = (uint8_t)timing->pipe.long_dispatch;
        cost.latency = timing->latency.sfu;
        cost.result_state = STATE_SHORT_SCOREBOARD;
        cost.throttle = timing->has.sfu_in_mio ? STATE_MIO_THROTTLE : STATE_MATH_PIPE_THROTTLE;
        break;
    case PIPE_TENSOR:
        cost_tensor(&cost, instruction, timing);
        break;
    case PIPE_LSU:
    case PIPE_TEX:
    case PIPE_ADU:
    case PIPE_TMA:
        cost_queued(&cost, instruction, timing);
        break;
    case PIPE_CBU:
        cost_branch(&cost, instruction, &timing->control);
        break;
    default:
        break;
    }
    cost.is_plain = instruction->class == CLASS_MATH && cost.result_state == STATE_WAIT;
    return cost;
}

static void apply_override(Cost *cost, const Override *override)
{
    switch (override->kind) {
    case OVERRIDE_LATENCY:
        cost->latency = override->value;
        cost->has_own_latency = true;
        break;
    case OVERRIDE_SUPPOSITION:
        cost->supposed |= (uint8_t)(1U << override->value);
        if (override->value == SUPPOSE_INSTANT)
            *cost = (Cost){.class = CLASS_MATH,
                           .result_state = STATE_WAIT,
                           .is_plain = true,
                           .supposed = cost->supposed};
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

static void list_registers(Cost *cost, const Instruction *instruction)
{
    add_registers(cost, instruction->writes, instruction->write_count, COST_MAX_REGISTERS / 2);
    cost->write_count = cost->register_count;
    add_registers(cost, instruction->reads, instruction->read_count, COST_MAX_REGISTERS);
    for (unsigned i = 0; i < cost->register_count; i++)
        cost->read_mask |= (uint64_t)instruction_reads(instruction, cost->registers[i]) << i;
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

// `compiled_for` is the timing that the compiler assumed.
static void follow_control_bits(Cost *cost, const Instruction *instruction, const Timing *compiled_for)
{
    const ControlBits *control = &instruction->control;
    cost->compiled_stall = (uint8_t)MAX(control->stall, control->yield ? 2 : 1);
    cost->stall = cost_supposes(cost, SUPPOSE_INSTANT) ? 0 : cost->compiled_stall;
    cost->wait_mask = control->wait_mask;
    cost->raises_scoreboards =
        control->write_scoreboard != SCOREBOARD_NONE || control->read_scoreboard != SCOREBOARD_NONE;
    if ((cost->is_plain || cost->pipe == PIPE_FP64) && control->write_scoreboard == SCOREBOARD_NONE)
        cost->latency_change = (int32_t)cost->latency - (int32_t)cost_of(instruction, compiled_for).latency;
}

// The answers that the inner loop would otherwise work out at every issue.
static void add_shortcuts(Cost *cost, const Instruction *instruction, const Timing *timing)
{
    const uint8_t *reads = cost->bank_reads[false];
    cost->strains_dispatch =
        cost->issue_cycles > 0 && MAX(cost->dispatch + cost->freeze, MAX(reads[0], reads[1])) > 1;
    cost->raises_scoreboards |= instruction->modifiers.ends_group || instruction->modifiers.tests_mbarrier ||
                                cost->class == CLASS_ASYNC_COMMIT;
    cost->is_simple = cost->is_plain && cost->write_count > 0 && cost->write_count <= 2 &&
                      cost->issue_cycles == 1 && !cost->raises_scoreboards;
    cost->waits_for_registers =
        !timing->has.control_bits && cost->class != CLASS_GROUP_MMA && cost->register_count > 0;
    cost->waits_for_more = (cost->waits_for_registers && cost->register_count > COST_FEW_REGISTERS) ||
                           (timing->has.constant_caches && instruction->reads_constant &&
                            !cost_supposes(cost, SUPPOSE_INSTANT)) ||
                           cost->class == CLASS_SCOREBOARD_WAIT || cost->class == CLASS_GROUP_WAIT;
}

// It goes by the machine's own rates, so that a slower pipe does not read more registers.
static uint8_t port_load(const Instruction *instruction, const Timing *built)
{
    Cost cost = cost_of(instruction, built);
    bool counts = cost.unit == UNIT_FP32 || cost.unit == UNIT_FMA_HEAVY || cost.unit == UNIT_INTEGER ||
                  cost.unit == UNIT_FP64;
    return (uint8_t)(counts ? cost.interval : 0);
}

Cost *costs_new(const Program *program, const Timing *timing, int capability)
{
    int architecture = (int)program->architecture;
    Timing built = timing_of(capability);
    Timing compiled_for = machine_name_for_capability(architecture) ? timing_of(architecture) : built;
    Cost *costs = alloc_new(program->instruction_count + 1, sizeof *costs);
    bool tests_mbarriers = false;
    for (size_t index = 0; index < program->instruction_count; index++) {
        costs[index] = cost_of(&program->instructions[index], timing);
        tests_mbarriers |= program->instructions[index].modifiers.tests_mbarrier;
    }
    for (size_t i = 0; i < program->override_count; i++)
        apply_override(&costs[program->overrides[i].instruction], &program->overrides[i]);

    Register cached[2][INSTRUCTION_PORTS];
    memset(cached, 0xff, sizeof cached);
    uint32_t vanished = 0; // bytes of instant code, which is not fetched
    for (size_t index = 0; index < program->instruction_count; index++) {
        const Instruction *instruction = &program->instructions[index];
        Cost *cost = &costs[index];
        list_registers(cost, instruction);
        bool is_instant = cost_supposes(cost, SUPPOSE_INSTANT);
        cost->port_load = is_instant ? 0 : port_load(instruction, &built);
        if (timing->has.control_bits)
            follow_control_bits(cost, instruction, &compiled_for);
        if (timing->has.control_bits && cost->is_plain && !is_instant)
            count_bank_reads(cost, instruction, cached);
        if (timing->has.instruction_caches)
            cost->code_line = (instruction->pc - vanished) / timing->fetch.line_bytes % MAX_CODE_LINES;
        if (!timing->has.control_bits && tests_mbarriers)
            cost->wait_mask = 1U << SCOREBOARD_MBARRIER;
        add_shortcuts(cost, instruction, timing);
        vanished += is_instant ? INSTRUCTION_BYTES : 0;
    }
    return costs;
}
