// Turns what the terminal sends into events.
#pragma once

#include "tui/mailbox.h"

// Starts zeroed.
typedef struct {
    bool follows_escape; // the last character was a lone escape, which a slow link may have split off a key
} Keyboard;

// Call once, after keypad().
void keyboard_define_keys(void);

// Posts everything that has been typed. False if there was nothing.
bool keyboard_read(Keyboard *keyboard, Mailbox *mailbox);
