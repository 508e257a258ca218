// Compiles a sketch (.warp): settings, `let`s, instructions, `repeat` and `if`. See docs/sketches.md.
#pragma once

#include "base/error.h"
#include "program/program.h"
#include "settings/settings.h"

enum { SKETCH_MAX_INSTRUCTIONS = 65536 }; // once loops that name registers by their counter are unrolled

// Lenient, so that a misspelt sketch gets its error: ask after every other format, stream programs included.
bool sketch_detect(const char *head, size_t length);
// Whether every line is a sketch's and one is no instruction, so that this is no listing, whatever SASS it
// quotes.
bool sketch_is_certain(const char *head, size_t length);

// `name` is the file's, for errors. `overrides` (may be NULL) wins over the file; its lets that the file
// lacks are ignored. `effective` gets the file's settings and lets with the overrides applied. Pass only what
// the user chose as overrides, so that `let b = a * 2` follows `a`. NULL on failure.
Program *sketch_compile(const char *name, const char *text, size_t length, const Settings *overrides,
                        Settings *effective, Error *error);

// Notes a doubt if a short loop waits for its own loads in each pass, as compiled code would not.
void sketch_note_rolled_loads(Program *program);
