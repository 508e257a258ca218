// A profile in words, for the report and the viewer alike.
#pragma once

#include "report/profile.h"

typedef enum { FIGURE_COUNTED, FIGURE_REAL, FIGURE_SHARE, FIGURE_TIME } FigureStyle;

typedef struct {
    const char *key;   // in JSON
    const char *label; // at most 26 characters
    FigureStyle style;
    bool is_core; // listed even where it is unknown
} MetricInfo;

// For those below METRIC_SHOWN_COUNT.
const MetricInfo *metric_info(Metric metric);
ShortText metric_text(Metric metric, double value);
// "+12%" for amounts, "-3.5 pt" for shares; "" unless both are known.
ShortText metric_change(FigureStyle style, double from, double to);

// "memory (long_scoreboard)"
ShortText profile_state_label(WarpState state);

typedef struct {
    char text[64];
} StallWords;

// Reads after "stalled on": "a busy pipe (math_pipe_throttle)".
StallWords profile_stall_words(WarpState stall);

// These append plain sentences without line breaks.

// "1024 blocks of 16x16 threads, 32 registers, on sm_90"; nothing where the file does not say.
void profile_say_launch(const ProfileKernel *kernel, Buffer *out);
// One short sentence on what limits the launch.
void profile_say_headline(const ProfileKernel *kernel, Buffer *out);
// Warps per scheduler, the cause of the bubbles, and whether more warps would help.
void profile_say_verdict(const ProfileKernel *kernel, Buffer *out);
// What the export lacks. Returns the command that gives it, or NULL if nothing was said.
const char *profile_say_missing(const ProfileKernel *kernel, Buffer *out);
// What an instruction waits for, or what waits for it.
void profile_say_instruction(const ProfileKernel *kernel, size_t index, Buffer *out);
// "raw.csv (source: sampled), saxpy"
void profile_say_side(const ProfileSide *side, Buffer *out);
// How the second side differs from the first.
void profile_say_difference(const ProfileSide *a, const ProfileSide *b, Buffer *out);

// The states that either kernel has a share of, largest first. `b` may be NULL. Returns how many.
size_t profile_order_states(const ProfileKernel *a, const ProfileKernel *b, WarpState order[STATE_COUNT]);
