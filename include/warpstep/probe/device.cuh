// The side of the probes that runs in the kernel.
#pragma once

#include "warpstep/probe/stamp.hpp"

#include <cstring>

namespace warpstep::detail
{

enum : uint32_t { MAX_SMS = 512, MAX_BLOCK_WARPS = 32 };

// All zeros while nothing is being captured.
struct Plan {
    Stamp *stamps;     // `capacity` for each log
    uint32_t *lengths; // of each log, counting what did not fit
    uint32_t capacity;
    uint32_t small_grid; // launches of fewer blocks are captured on every SM that has logs
    uint32_t zero;       // one that the compiler cannot see through
    struct {
        uint16_t logs; // from 1: which SLOTS_PER_SM logs are this SM's
        uint16_t chosen;
    } sms[MAX_SMS];
};

// Each source file has its own copy, so that no relocatable device code is needed.
static __constant__ Plan plan;

// All 64 bits are kept: only then does ptxas use CS2R, whose latency is fixed.
static __device__ __forceinline__ uint64_t read_clock()
{
    uint64_t cycle;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycle)::"memory");
    return cycle;
}

#define WARPSTEP_SPECIAL_REGISTER(name)                                                                      \
    static __device__ __forceinline__ uint32_t read_##name()                                                 \
    {                                                                                                        \
        uint32_t value;                                                                                      \
        asm volatile("mov.u32 %0, %%" #name ";" : "=r"(value));                                              \
        return value;                                                                                        \
    }
WARPSTEP_SPECIAL_REGISTER(smid)
WARPSTEP_SPECIAL_REGISTER(warpid)
WARPSTEP_SPECIAL_REGISTER(gridid)
#undef WARPSTEP_SPECIAL_REGISTER

// The paths of a divergent warp share no registers, so they number their stamps in shared memory.
struct Tally {
    uint64_t start_clock;
    uint32_t start_mask;
    uint32_t stamps;
};

__device__ __forceinline__ uint32_t warp_in_block()
{
    return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) / LANES;
}

// Not static: with -rdc=true, a kernel and its functions in other files must share the one array.
__device__ __forceinline__ Tally &warp_tally()
{
    __shared__ Tally tallies[MAX_BLOCK_WARPS];
    return tallies[warp_in_block()];
}

template <typename T> struct Words {
    uint32_t at[(sizeof(T) + 3) / 4] = {};
    __device__ explicit Words(const T &value)
    {
        memcpy(at, &value, sizeof value);
    }
};

// A clock read waits for nothing by itself. A branch on the value, never taken, holds it back until then.
template <typename T> static __device__ __forceinline__ void wait_for(const T &value)
{
    uint32_t bits = 0;
    for (uint32_t word : Words<T>(value).at)
        bits |= word;
    if (bits & plan.zero)
        __trap();
}

// Ties the value to this point, so that work on it is not moved above the clock read before.
template <typename T> static __device__ __forceinline__ void pin(T &value, uint64_t clock)
{
    Words<T> words(value);
    for (uint32_t &word : words.at)
        word |= uint32_t(clock) & plan.zero;
    memcpy(&value, words.at, sizeof value);
}

class Probe
{
  public:
    __device__ __forceinline__ Probe(const char *kernel, const char *exit_site)
        : kernel(kernel), exit_site(exit_site)
    {
        uint64_t clock = read_clock();
        auto sm = plan.sms[read_smid() % MAX_SMS];
        if (!sm.logs || !(sm.chosen || uint64_t(gridDim.x) * gridDim.y * gridDim.z < plan.small_grid))
            return;
        log = (sm.logs - 1) * SLOTS_PER_SM + read_warpid() % SLOTS_PER_SM;
        // Nothing needs this until the first stamp is stored, so its latency passes behind the kernel's own.
        first = __ldcg(plan.lengths + log);
        uint32_t mask = __activemask();
        if (leads(mask))
            warp_tally() = {clock, mask, 1};
        __syncwarp(mask);
    }

    Probe(const Probe &) = delete;

    __device__ __forceinline__ ~Probe()
    {
        if (log == NO_LOG)
            return;
        uint64_t clock = read_clock();
        uint32_t mask = __activemask();
        if (!leads(mask))
            return;
        Tally &tally = warp_tally();
        uint32_t index = first + atomicAdd(&tally.stamps, 1);
        uint32_t block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        store(index, {clock, clock, uint64_t(exit_site), mask, Kind::exit, 0});
        store(first, {tally.start_clock, uint64_t(read_gridid()) << 32 | block, uint64_t(kernel),
                      tally.start_mask, Kind::start, uint16_t(warp_in_block())});
        atomicMax(plan.lengths + log, index + 1);
    }

    __device__ __forceinline__ void mark(const char *site)
    {
        if (log == NO_LOG)
            return;
        Opening opening = open();
        add(Kind::mark, site, opening, opening.clock);
    }

    template <typename Read> __device__ __forceinline__ auto value(Kind kind, const char *site, Read read)
    {
        Opening opening = open();
        auto result = read();
        close(kind, site, opening, result);
        return result;
    }

    template <typename T, typename Work>
    __device__ __forceinline__ void stretch(const char *site, T &variable, Work work)
    {
        Opening opening = open();
        pin(variable, opening.clock);
        work();
        close(Kind::math, site, opening, variable);
    }

    // A warp runs on past a plain __syncthreads() until it needs something, and would stamp too early. The
    // count is known only once all have arrived.
    __device__ __forceinline__ void barrier(const char *site)
    {
        Opening opening = open();
        close(Kind::barrier, site, opening, __syncthreads_count(plan.zero));
    }

  private:
    enum : uint32_t { NO_LOG = UINT32_MAX };

    struct Opening {
        uint64_t clock;
        uint32_t mask;
        uint32_t number; // among the warp's stamps; 0 in all lanes but the one that stores it
    };

    const char *kernel, *exit_site;
    uint32_t log = NO_LOG;
    uint32_t first = 0; // where this warp's stamps begin in the log

    static __device__ __forceinline__ bool leads(uint32_t mask)
    {
        uint32_t lower_lanes;
        asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower_lanes));
        return !(mask & lower_lanes);
    }

    // The stamp's number is asked for first, so that the answer comes while the bracket is open.
    __device__ __forceinline__ Opening open()
    {
        uint32_t mask = 0, number = 0;
        if (log != NO_LOG) {
            mask = __activemask();
            if (leads(mask))
                number = atomicAdd(&warp_tally().stamps, 1);
            __syncwarp(mask);
        }
        return {read_clock(), mask, number};
    }

    template <typename T>
    __device__ __forceinline__ void close(Kind kind, const char *site, const Opening &opening,
                                          const T &result)
    {
        if (log == NO_LOG)
            return;
        wait_for(result);
        add(kind, site, opening, read_clock());
    }

    __device__ __forceinline__ void add(Kind kind, const char *site, const Opening &opening, uint64_t end)
    {
        store(opening.number ? first + opening.number : UINT32_MAX,
              {opening.clock, end, uint64_t(site), opening.mask, kind, 0});
    }

    __device__ __forceinline__ void store(uint32_t index, const Stamp &stamp) const
    {
        if (index < plan.capacity)
            plan.stamps[log * plan.capacity + index] = stamp;
    }
};

} // namespace warpstep::detail
