#include "view/lanes/cost.h"

#include "base/alloc.h"

#include <inttypes.h>

int touched_position(const Touched *touched, uint64_t unit)
{
    int at = 0;
    while (at < touched->count && touched->units[at] < unit)
        at++;
    return at;
}

bool touched_holds(const Touched *touched, uint64_t unit)
{
    int at = touched_position(touched, unit);
    return at < touched->count && touched->units[at] == unit;
}

static void touch(Touched *touched, uint64_t unit)
{
    if (touched->count == MOST_WORDS || touched_holds(touched, unit))
        return;
    int at = touched_position(touched, unit);
    for (int i = touched->count++; i > at; i--)
        touched->units[i] = touched->units[i - 1];
    touched->units[at] = unit;
}

Touched touched_by(const AccessDetail *access, uint32_t unit_bytes)
{
    Touched touched = {.count = 0};
    for (int lane = 0; lane < WARP_LANES; lane++)
        for (uint32_t offset = 0; (access->mask >> lane & 1) && offset < access->bytes; offset += WORD_BYTES)
            touch(&touched, (access->addresses[lane] + offset) / unit_bytes);
    return touched;
}

static Servers banks_of(const AccessDetail *access)
{
    uint32_t banks = CLAMP(access->banks, 1U, (uint32_t)MOST_BANKS);
    Servers servers = {.name = "bank", .count = (int)banks};
    for (int lane = 0; lane < WARP_LANES; lane++)
        servers.of_lane[lane] = (int)(access->addresses[lane] / WORD_BYTES % banks);
    Touched words = touched_by(access, WORD_BYTES);
    for (int i = 0; i < words.count; i++)
        servers.words[words.units[i] % banks]++;
    return servers;
}

Servers access_servers(const AccessDetail *access)
{
    if (access->space == ACCESS_SHARED)
        return banks_of(access);
    bool is_constant = access->space == ACCESS_CONSTANT;
    uint32_t bytes = MAX(is_constant ? access->bytes : access->sector_bytes, (uint32_t)WORD_BYTES);
    Servers servers = {.name = is_constant ? "pass" : "sector",
                       .sector_words = is_constant ? 0 : bytes / WORD_BYTES,
                       .sectors = touched_by(access, bytes)};
    servers.count = servers.sectors.count;
    for (int lane = 0; lane < WARP_LANES; lane++)
        servers.of_lane[lane] = touched_position(&servers.sectors, access->addresses[lane] / bytes);
    return servers;
}

const char *access_space_name(const AccessDetail *access)
{
    static const char *const spaces[] = {[ACCESS_GLOBAL] = "Global",
                                         [ACCESS_LOCAL] = "Local",
                                         [ACCESS_SHARED] = "Shared",
                                         [ACCESS_CONSTANT] = "Constant"};
    return spaces[access->space];
}

static const char *judge(const AccessDetail *access)
{
    bool is_broadcast =
        __builtin_popcount(access->mask) > 1 && touched_by(access, MAX(access->bytes, 1U)).count == 1;
    if (is_broadcast && access->is_atomic)
        return "Every lane updates one address, so they take turns.";
    if (is_broadcast)
        return access->is_store ? "All lanes write one address, and one of them wins."
                                : "All lanes share one address: a broadcast.";
    if (access->space == ACCESS_CONSTANT)
        return access->cost > 1 ? "Constant memory serves one address at a time." : "";
    if (access->space == ACCESS_SHARED)
        return access->cost > access->ideal_cost ? "A bank conflict: a bank gives one word a pass."
                                                 : "No bank conflict.";
    return access->cost > access->ideal_cost ? "Not coalesced: bytes move that no lane wants." : "Coalesced.";
}

void access_say_cost(const AccessDetail *access, Buffer *lead, Buffer *rest)
{
    bool by_pass = access->space == ACCESS_SHARED || access->space == ACCESS_CONSTANT;
    const char *plural = by_pass ? "es" : "s";
    buffer_printf(lead, "%" PRIu32 " %s%s", access->cost, by_pass ? "pass" : "sector",
                  access->cost == 1 ? "" : plural);
    if (access->cost > access->ideal_cost)
        buffer_printf(lead, " where %" PRIu32 " would do.", access->ideal_cost);
    else
        buffer_add(lead, ", the least possible.");
    buffer_printf(rest, "%s%s", judge(access),
                  (access->mask & ~access->known) ? " The addresses are assumed, not known." : "");
}
