// A short sketch under a diagram, which shows opcodes but no registers, conditions or latencies.
#pragma once

#include "view/paper/drawing.h"
#include "workspace/run.h"

// The height that it takes across this width; 0 if the run is no sketch, or one too long to print.
double listing_height(const Run *run, double width);
void listing_draw(Drawing *drawing, Point at, double width, const Run *run);
// "latency-global 6, latency-alu 4": what a reader needs to work the run out: its
// settings, the slots, the latencies that its instructions have, and the sketch's lets.
void listing_say_givens(const Run *run, Buffer *out);
