// Divergence. The lanes of a warp are split into paths, of which one runs until it waits, yields or exits.
// Paths join only where the code says so: at BSYNC, WARPSYNC and block barriers.
#pragma once

#include "exec/sass/warp.h"

// Sends some lanes of the running path to an instruction. If others stay, they run first.
void paths_send(SassWarp *warp, uint32_t lanes, uint32_t target);

// The same for a backward branch, where lanes that go round again may run first.
void paths_loop(SassWarp *warp, uint32_t lanes, uint32_t target);

// Ends some lanes of the running path.
void paths_end(SassStep *step, uint32_t lanes);

// Makes lanes of the running path wait, as `wait.wait`, `wait.barrier` and `wait.awaited` say.
void paths_wait(SassStep *step, uint32_t lanes, Path wait);

// Lets another path run.
void paths_yield(SassWarp *warp);

// Frees the paths whose wait is over, and makes a ready one the running one.
void paths_settle(SassStep *step);
