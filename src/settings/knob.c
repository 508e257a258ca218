#include "settings/knob.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "settings/resolve.h"
#include <inttypes.h>

static void offer(Settings *in_force, SettingId id, int64_t value)
{
    if (in_force->given[id] || value < setting_info(id)->min)
        return;
    in_force->given[id] = true;
    in_force->numbers[id] = value;
}

static void offer_launch(Settings *in_force, const Launch *launch)
{
    // Blocks that `warps` made itself are no grid of the user's: the knob counts their warps together.
    bool is_shorthand =
        in_force->given[SETTING_WARPS] && !in_force->given[SETTING_GRID] && !in_force->given[SETTING_THREADS];
    in_force->block = launch->block;
    in_force->grid = is_shorthand ? (Dim3){1, 1, 1} : launch->grid;
    offer(in_force, SETTING_WARPS, launch->block_warps);
    offer(in_force, SETTING_BLOCK, launch->block_threads);
    offer(in_force, SETTING_GRID, dim3_count(in_force->grid));
    if (launch->regs > 0)
        offer(in_force, SETTING_REGS, launch->regs);
    offer(in_force, SETTING_SMEM, launch->smem);
    offer(in_force, SETTING_DYNAMIC_SMEM, launch->dynamic_smem);
    offer(in_force, SETTING_BARRIERS, launch->barriers);
}

void settings_in_force(const Settings *given, const Machine *machine, const Launch *launch,
                       Settings *in_force)
{
    *in_force = *given;
    if (launch)
        offer_launch(in_force, launch);
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        int64_t value = 0;
        if (machine_setting(machine, id, &value))
            offer(in_force, id, value);
    }
    offer(in_force, SETTING_CYCLES, SETTINGS_DEFAULT_CYCLES);
    offer(in_force, SETTING_SM, 0);
}

// By ones while the value is small, then by 5, 50, 500 and so on.
static int64_t growing_step(int64_t value)
{
    if (value < 40)
        return 1;
    int64_t step = 5;
    while (value / 20 >= step)
        step *= 10;
    return step;
}

// The next multiple of the step; 0 takes a growing one.
static int64_t next_value(int64_t value, int64_t step, int direction)
{
    int64_t from = direction > 0 ? value : value - 1;
    step = step ? step : growing_step(from);
    return from / step * step + (direction > 0 ? step : 0);
}

// Where the knob of a setting without a value starts: at what a present-day GPU or kernel has.
static int64_t first_value(SettingId id)
{
    Settings settings = {0};
    Machine machine;
    int64_t value = id == SETTING_REGS ? 32 : setting_info(id)->min;
    settings_set_number(&settings, SETTING_GPU, machine_find("h100"));
    if (machine_resolve(&settings, &machine, NULL))
        machine_setting(&machine, id, &value);
    return value;
}

static bool step_let(Settings *changes, const Let *let, int direction)
{
    if (!let || (direction < 0 && let->value == 0) || let->value > INT64_MAX / 2 ||
        let->value < -INT64_MAX / 2)
        return false;
    return settings_set_let(changes, let->name, next_value(let->value, 0, direction), NULL);
}

// A power of two is most often a tile or a width, which must stay one.
static bool step_macro(Settings *changes, const Macro *macro, int direction)
{
    int64_t value;
    if (!number_integer(macro->value, NUMBER_POINT, &value, NULL) || value > INT32_MAX ||
        value < (direction < 0))
        return false;
    bool doubles = value >= 2 && (value & (value - 1)) == 0;
    value = !doubles ? next_value(value, 0, direction) : direction > 0 ? value * 2 : value / 2;
    char definition[SETTINGS_SHORT_TEXT];
    return settings_define(
        changes, text_print(definition, sizeof definition, "%s=%" PRId64, macro->name, value), NULL);
}

// The last dimension in use moves, so that 16x16 becomes 16x18: a warp more.
static bool step_shape(Settings *changes, SettingId id, Dim3 shape, int direction)
{
    const SettingInfo *info = setting_info(id);
    uint32_t *side = shape.z > 1 ? &shape.z : shape.y > 1 ? &shape.y : &shape.x;
    int64_t slice = dim3_count(shape) / *side;
    int64_t next = next_value(*side, info->step ? MAX(1, info->step / slice) : 0, direction);
    if (next < 1 || next > INT32_MAX || next > info->max / slice)
        return false;
    *side = (uint32_t)next;
    settings_set_shape(changes, id, shape);
    return true;
}

bool settings_step(Settings *changes, const Settings *in_force, const char *name, int direction)
{
    SettingId id = settings_find(in_force, name);
    if (settings_find_macro(in_force, name))
        return step_macro(changes, settings_find_macro(in_force, name), direction);
    if (id == SETTING_COUNT)
        return step_let(changes, settings_find_let(in_force, name), direction);
    const SettingInfo *info = setting_info(id);
    if (info->type == VALUE_TEXT)
        return false;
    if (!in_force->given[id]) {
        int64_t threads =
            settings_number(in_force, SETTING_GRID, 1) * settings_number(in_force, SETTING_BLOCK, 1);
        settings_set_number(changes, id, id == SETTING_THREADS ? MIN(threads, INT32_MAX) : first_value(id));
        return true;
    }
    if (info->type == VALUE_SHAPE)
        return step_shape(changes, id, settings_shape(in_force, id), direction);
    int64_t next = next_value(in_force->numbers[id], info->step, direction);
    int64_t least = id == SETTING_REGS ? 1 : info->min;
    if (info->type == VALUE_CHOICE ? !setting_choice(id, (int)next)
                                   : next < least || next > info->max || next == in_force->numbers[id])
        return false;
    if (id == SETTING_WARPS && !in_force->given[SETTING_THREADS] &&
        settings_number(in_force, SETTING_GRID, 1) > 1)
        settings_set_shape(changes, SETTING_GRID, in_force->grid);
    settings_set_number(changes, id, next);
    return true;
}
