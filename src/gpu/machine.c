#include "gpu/machine.h"

#include "base/alloc.h"
#include "base/text.h"

#include <string.h>

// Lower case, with only letters and digits kept: `RTX 4090` and `sm_9.0` become `rtx4090` and `sm90`.
static void simplify(const char *name, char *simple, size_t size)
{
    size_t length = 0;
    for (; *name && length + 1 < size; name++)
        if (!strchr(" _-.", *name))
            simple[length++] = text_lower(*name);
    simple[length] = '\0';
}

int machine_find(const char *name)
{
    char typed[24];
    char wanted[32];
    simplify(name, typed, sizeof typed);
    const char *digits = typed + (text_starts(typed, "sm") || text_starts(typed, "cc") ? 2 : 0);
    int length = (int)strspn(digits, "0123456789");
    // The suffixes a and f add instructions, and leave the machine as it is.
    if (length > 0 && (!digits[length] || text_same(digits + length, "a") || text_same(digits + length, "f")))
        text_print(wanted, sizeof wanted, "sm%.*s", length, digits);
    else
        text_assign(wanted, sizeof wanted, typed);
    for (int i = 0; machine_name(i); i++) {
        char known[24];
        simplify(machine_name(i), known, sizeof known);
        if (strcmp(known, wanted) == 0)
            return i;
    }
    return -1;
}

int machine_slots(const Machine *machine)
{
    return (machine->sm.max_warps + machine->sm.schedulers - 1) / machine->sm.schedulers;
}

const char *policy_rule(Policy policy)
{
    static const char *const rules[POLICY_COUNT] = {
        [POLICY_GREEDY_FAIR] =
            "the one that issued last, else the lowest yet to issue, else the longest idle",
        [POLICY_GREEDY_OLDEST] =
            "the one that issued last, else the one that started first, which is the lower warp of a block",
        [POLICY_GREEDY_YOUNGEST] =
            "the one that issued last, else the one that started last, which is the higher warp of a block",
        [POLICY_ROUND_ROBIN] = "the next slot in turn after the one that issued last, starting with slot 0",
        [POLICY_TWO_LEVEL] =
            "the next in turn within a group of four slots, and the next group when all of those stall",
    };
    return rules[policy];
}

double machine_flops_a_cycle(const Machine *machine, uint32_t interval, double each)
{
    uint32_t cycles = MAX(interval, machine->timing.issue_cycles);
    return cycles ? each * machine->sm.schedulers * machine->sms / cycles : 0;
}

// Only the H100 SXM's groups are known.
int machine_cluster_sms(const Machine *machine, int size)
{
    int listed = 0, filled = 0;
    for (const uint32_t *sms = machine->timing.block.gpc_sms; sms < machine->timing.block.gpc_sms + MOST_GPCS;
         sms++) {
        listed += (int)*sms;
        filled += (int)*sms / size * size;
    }
    return listed == machine->sms ? filled : machine->sms / size * size;
}
