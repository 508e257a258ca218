#include "exec/sass/paths.h"

#include <string.h>

// A path that spins on a lock yields on every round. After this many, lanes that wait for it go on without
// it, as one of them may hold the lock.
enum { YIELD_PATIENCE = 32 };

// Moves lanes of the running path into a new one beneath it, unless they are all that it has.
static Path *split_off(SassWarp *warp, uint32_t lanes)
{
    Path *path = running_path(warp);
    if (lanes != path->lanes) {
        path[1] = *path;
        path[1].lanes &= ~lanes;
        path->lanes = lanes;
        warp->path_count++;
    }
    return path;
}

void paths_send(SassWarp *warp, uint32_t lanes, uint32_t target)
{
    if (lanes)
        split_off(warp, lanes)->next = target;
}

static Path take_path(SassWarp *warp, uint32_t index)
{
    Path path = warp->paths[index];
    warp->path_count--;
    memmove(&warp->paths[index], &warp->paths[index + 1], (warp->path_count - index) * sizeof path);
    return path;
}

// The lanes that go round again run first if they are at most half as many as those that leave. Lanes that
// were put off twice in a row then leave together. NVIDIA documents no order: this one is fitted to the
// instruction counts of an H100 on loops of uneven length (gcd_divide and mandelbrot, in tests/accuracy).
void paths_loop(SassWarp *warp, uint32_t lanes, uint32_t target)
{
    uint32_t leaving = running_path(warp)->lanes & ~lanes;
    if (!lanes || !leaving || 2 * __builtin_popcount(lanes) > __builtin_popcount(leaving)) {
        paths_send(warp, lanes, target);
        return;
    }
    Path *put_off = split_off(warp, leaving);
    running_path(warp)->next = target;
    if (put_off > warp->paths && put_off[-1].wait == WAIT_NOTHING && put_off[-1].next == put_off->next)
        put_off[-1].lanes |= take_path(warp, warp->path_count - 2).lanes;
}

static uint32_t awaited_lanes(const SassWarp *warp, const Path *path)
{
    if (path->wait != WAIT_CONVERGENCE)
        return path->awaited;
    const LaneRegister *members = &warp->registers[path->barrier];
    uint32_t lane = first_lane(path->lanes);
    return members->known >> lane & 1 ? members->lanes[lane] : 0;
}

// The lanes that wait for the same thing as `path`. Recursion reuses a barrier's name, but not its members.
static uint32_t fellow_waiters(const SassWarp *warp, const Path *path)
{
    uint32_t lanes = 0, awaited = awaited_lanes(warp, path);
    for (const Path *other = warp->paths; other < warp->paths + warp->path_count; other++)
        if (other->wait == path->wait && other->barrier == path->barrier &&
            awaited_lanes(warp, other) == awaited)
            lanes |= other->lanes;
    return lanes;
}

// Makes the paths of these lanes ready, and joins those that are at the same instruction.
static void release(SassWarp *warp, uint32_t lanes)
{
    warp->yields = 0;
    for (uint32_t i = 0; i < warp->path_count; i++) {
        if (!(warp->paths[i].lanes & lanes))
            continue;
        warp->paths[i].wait = WAIT_NOTHING;
        for (uint32_t other = warp->path_count - 1; other > i; other--)
            if (warp->paths[other].lanes & lanes && warp->paths[other].next == warp->paths[i].next)
                warp->paths[i].lanes |= take_path(warp, other).lanes;
    }
}

static void release_complete_waits(SassWarp *warp)
{
    for (uint32_t i = 0; i < warp->path_count; i++) {
        const Path *path = &warp->paths[i];
        if (path->wait != WAIT_CONVERGENCE && path->wait != WAIT_WARP)
            continue;
        uint32_t arrived = fellow_waiters(warp, path);
        if (!(awaited_lanes(warp, path) & warp->live & ~arrived))
            release(warp, arrived);
    }
}

// The newest path below `end` that waits in that way, or NULL.
static const Path *find_path(const SassWarp *warp, uint32_t end, PathWait wait)
{
    for (uint32_t i = end; i-- > 0;)
        if (warp->paths[i].wait == wait)
            return &warp->paths[i];
    return NULL;
}

// With no path ready, the warp arrives at the block barrier where some wait; failing that, a wait is broken.
static void break_standstill(SassStep *step)
{
    SassWarp *warp = step->warp;
    const Path *at_barrier = find_path(warp, warp->path_count, WAIT_BARRIER);
    uint32_t lanes = fellow_waiters(warp, at_barrier ? at_barrier : running_path(warp));
    if (at_barrier) {
        step->effect->kind = EFFECT_BARRIER;
        step->effect->barrier = at_barrier->barrier;
        step->effect->barrier_threads = at_barrier->awaited;
        if (lanes != warp->live)
            effect_assume(step->effect, STAKE_SLIGHT,
                          "Only some threads of a warp reach a barrier, which is undefined; the "
                          "warp counts as arrived.");
    }
    release(warp, lanes);
}

void paths_settle(SassStep *step)
{
    SassWarp *warp = step->warp;
    if (warp->path_count == 0)
        return;
    release_complete_waits(warp);
    if (!find_path(warp, warp->path_count, WAIT_NOTHING))
        break_standstill(step);
    Path ready = take_path(warp, (uint32_t)(find_path(warp, warp->path_count, WAIT_NOTHING) - warp->paths));
    warp->paths[warp->path_count++] = ready;
}

void paths_end(SassStep *step, uint32_t lanes)
{
    SassWarp *warp = step->warp;
    if (!lanes)
        return;
    warp->live &= ~lanes;
    running_path(warp)->lanes &= ~lanes;
    if (!running_path(warp)->lanes)
        warp->path_count--;
    paths_settle(step);
}

void paths_wait(SassStep *step, uint32_t lanes, Path wait)
{
    if (!lanes)
        return;
    Path *path = split_off(step->warp, lanes);
    path->wait = wait.wait;
    path->barrier = wait.barrier;
    path->awaited = wait.awaited;
    paths_settle(step);
}

void paths_yield(SassWarp *warp)
{
    uint32_t others = warp->path_count - 1;
    const Path *waiting = find_path(warp, others, WAIT_CONVERGENCE);
    if (waiting && ++warp->yields >= YIELD_PATIENCE)
        release(warp, fellow_waiters(warp, waiting));
    if (!find_path(warp, warp->path_count - 1, WAIT_NOTHING))
        return;
    Path yielding = *running_path(warp);
    memmove(warp->paths + 1, warp->paths, (warp->path_count - 1) * sizeof yielding);
    warp->paths[0] = yielding;
}
