// Laying the user's settings over a machine.
#include "settings/resolve.h"

#include "base/alloc.h"
#include "gpu/machine_table.h"

#include <math.h>

// The field that a setting stands for: one of the three is set, or none.
typedef struct {
    uint32_t *cycles;
    int *count;
    int64_t *rate;
} MachineField;

static MachineField field_of(Machine *machine, SettingId id)
{
    const MachineField fields[SETTING_COUNT] = {
        [SETTING_LATENCY_ALU] = {.cycles = &machine->timing.latency.alu},
        [SETTING_LATENCY_SFU] = {.cycles = &machine->timing.latency.sfu},
        [SETTING_LATENCY_SHARED] = {.cycles = &machine->timing.latency.shared},
        [SETTING_LATENCY_GLOBAL] = {.cycles = &machine->timing.latency.global},
        [SETTING_LATENCY_TENSOR] = {.cycles = &machine->timing.latency.tensor},
        [SETTING_LATENCY_FP64] = {.cycles = &machine->timing.latency.fp64},
        [SETTING_LATENCY_CONSTANT] = {.cycles = &machine->timing.latency.constant},
        [SETTING_LATENCY_L1] = {.cycles = &machine->timing.latency.l1},
        [SETTING_LATENCY_L2] = {.cycles = &machine->timing.latency.l2},
        [SETTING_ISSUE_CYCLES] = {.cycles = &machine->timing.issue_cycles},
        [SETTING_ISSUE_CYCLES_LOAD] = {.cycles = &machine->timing.issue_cycles_load},
        [SETTING_INTERVAL_FP32] = {.cycles = &machine->timing.interval.fp32},
        [SETTING_INTERVAL_INT] = {.cycles = &machine->timing.interval.integer},
        [SETTING_INTERVAL_SFU] = {.cycles = &machine->timing.interval.sfu},
        [SETTING_INTERVAL_FP64] = {.cycles = &machine->timing.interval.fp64},
        [SETTING_INTERVAL_LSU] = {.cycles = &machine->timing.interval.lsu},
        [SETTING_INTERVAL_TENSOR] = {.cycles = &machine->timing.interval.tensor},
        [SETTING_MEMORY_BANDWIDTH] = {.rate = &machine->memory_bandwidth},
        [SETTING_SMS] = {.count = &machine->sms},
        [SETTING_L2_SIZE] = {.rate = machine->timing.has.data_caches ? &machine->l2_bytes : NULL},
        [SETTING_SCHEDULERS] = {.count = &machine->sm.schedulers},
        [SETTING_WARP_SIZE] = {.count = &machine->sm.warp_size},
        [SETTING_MAX_WARPS] = {.count = &machine->sm.max_warps},
        [SETTING_MAX_BLOCKS] = {.count = &machine->sm.max_blocks},
        [SETTING_MAX_REGS] = {.count = &machine->sm.max_regs},
        [SETTING_MAX_SMEM] = {.count = &machine->sm.max_smem},
        [SETTING_MAX_BLOCK_THREADS] = {.count = &machine->sm.max_block_threads},
        [SETTING_COPY_ENGINES] = {.count = &machine->streams.copy_engines},
        [SETTING_LAUNCH_NS] = {.count = &machine->streams.launch_ns},
        [SETTING_CREATE_NS] = {.count = &machine->streams.create_ns},
        [SETTING_LINK_BANDWIDTH] = {.rate = &machine->streams.link_bandwidth},
    };
    return fields[id];
}

// With a multiply-add in every lane of every scheduler, as often as the FP32 pipe takes one.
static double flops_a_cycle(const Machine *machine)
{
    return machine_flops_a_cycle(machine, MAX(machine->timing.interval.fp32, 1U),
                                 2.0 * machine->sm.warp_size);
}

bool machine_setting(const Machine *machine, SettingId id, int64_t *value)
{
    Machine copy = *machine;
    MachineField field = field_of(&copy, id);
    if (field.cycles)
        *value = *field.cycles;
    else if (field.count)
        *value = *field.count;
    else if (field.rate)
        *value = *field.rate;
    else if (id == SETTING_GPU)
        *value = machine_find(machine->name);
    else if (id == SETTING_POLICY)
        *value = machine->policy;
    else if (id == SETTING_DEFAULT_STREAM)
        *value = machine->streams.default_stream;
    else if (id == SETTING_CLOCK_MHZ)
        *value = machine->clock_hz / HZ_PER_MHZ;
    else if (id == SETTING_PEAK_FLOPS)
        *value = llround(flops_a_cycle(machine) * (double)machine->clock_hz);
    else if (id == SETTING_MAX_THREADS)
        *value = machine->sm.max_warps * machine->sm.warp_size;
    else
        return false;
    return true;
}

static void apply_fields(const Settings *settings, Machine *machine)
{
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        MachineField field = settings->given[id] ? field_of(machine, id) : (MachineField){0};
        if (field.cycles)
            *field.cycles = (uint32_t)settings->numbers[id];
        if (field.count)
            *field.count = (int)settings->numbers[id];
        if (field.rate)
            *field.rate = settings->numbers[id];
    }
}

// What a block may take follows a limit that the user has changed.
static void follow_limits(const Settings *settings, const Machine *built, Machine *machine)
{
    SmLimits *sm = &machine->sm;
    if (settings_has(settings, SETTING_MAX_THREADS))
        sm->max_warps = (int)(settings->numbers[SETTING_MAX_THREADS] / sm->warp_size);
    if (sm->max_regs != built->sm.max_regs)
        sm->max_block_regs = sm->max_regs;
    if (sm->max_smem != built->sm.max_smem)
        sm->max_block_smem = sm->max_smem - sm->reserved_smem;
    if (machine->capability == 0 && !settings_has(settings, SETTING_MAX_BLOCK_THREADS))
        sm->max_block_threads = sm->max_warps * sm->warp_size;
    for (SettingId id = SETTING_SCHEDULERS; id <= SETTING_MAX_BLOCK_THREADS; id++) {
        int64_t own = 0;
        machine_setting(built, id, &own);
        machine->invented |=
            settings_has(settings, id) && (machine->capability == 0 || settings->numbers[id] != own);
    }
    machine->validated &= !machine->invented && machine->sms == built->sms;
}

// The timings whose default is another timing. A cache is no slower than DRAM unless the user says so.
static void follow_timing(const Settings *settings, Timing *timing)
{
    Latencies *latency = &timing->latency;
    if (!settings_has(settings, SETTING_ISSUE_CYCLES_LOAD))
        timing->issue_cycles_load = timing->issue_cycles;
    if (!settings_has(settings, SETTING_LATENCY_L1))
        latency->l1 = MIN(latency->l1, latency->global);
    if (!settings_has(settings, SETTING_LATENCY_L2))
        latency->l2 = MIN(latency->l2, latency->global);
    if (!timing->has.data_caches)
        latency->l1 = latency->l2 = 0;
    if (timing->has.passes_at_lsu_rate)
        timing->array.pass_cycles = timing->array.constant_cycles = timing->interval.lsu;
}

static bool set_clock_by_peak(const Settings *settings, Machine *machine, Error *error)
{
    if (settings_has(settings, SETTING_CLOCK_MHZ))
        return error_set(error, "peak-flops sets the clock, so give either it or clock-mhz");
    machine->clock_hz = llround((double)settings->numbers[SETTING_PEAK_FLOPS] / flops_a_cycle(machine));
    int64_t fastest = setting_info(SETTING_CLOCK_MHZ)->max;
    if (machine->clock_hz > fastest * HZ_PER_MHZ)
        return error_set(
            error, "this peak-flops would take a clock above %d GHz; give the machine more sms or schedulers",
            (int)(fastest / 1000));
    return machine->clock_hz >= HZ_PER_MHZ ||
           error_set(error, "this peak-flops would take a clock below 1 MHz; give the machine fewer sms");
}

bool machine_resolve(const Settings *settings, Machine *machine, Error *error)
{
    Machine built = *machine = machine_as_built((int)settings_number(settings, SETTING_GPU, 0));
    apply_fields(settings, machine);
    follow_limits(settings, &built, machine);
    follow_timing(settings, &machine->timing);
    machine->clock_hz =
        settings_number(settings, SETTING_CLOCK_MHZ, machine->clock_hz / HZ_PER_MHZ) * HZ_PER_MHZ;
    if (settings_has(settings, SETTING_PEAK_FLOPS) && !set_clock_by_peak(settings, machine, error))
        return false;
    machine->policy = (Policy)settings_number(settings, SETTING_POLICY, machine->policy);
    machine->streams.default_stream =
        (DefaultStream)settings_number(settings, SETTING_DEFAULT_STREAM, DEFAULT_STREAM_LEGACY);

    const SmLimits *sm = &machine->sm;
    if (settings_number(settings, SETTING_MAX_THREADS, 0) % sm->warp_size != 0)
        return error_set(error, "max-threads must be a whole number of warps: a multiple of %d",
                         sm->warp_size);
    if (sm->schedulers > sm->max_warps)
        return error_set(error, "%d schedulers need a warp slot each, and max-warps is %d", sm->schedulers,
                         sm->max_warps);
    if (sm->max_smem && sm->max_smem <= sm->reserved_smem)
        return error_set(error, "max-smem must be more than the %d bytes that %s reserves for each block",
                         sm->reserved_smem, machine->name);
    return true;
}
