#include "tui/keyboard.h"

#include "base/alloc.h"
#include "tui/terminal.h"

#include <curses.h>
#include <string.h>

enum { ESCAPE = 27, DELETE = 127, CONTROL_L = 'L' - '@' };

// How long after its start the rest of a split sequence may still come.
static const double SPLIT_SECONDS = 1.0;

static const struct {
    Key key;
    int code;
    const char *sequences[4]; // without the escape
} named_keys[] = {
    {VIEW_KEY_LEFT, KEY_LEFT, {"[D", "OD"}},
    {VIEW_KEY_RIGHT, KEY_RIGHT, {"[C", "OC"}},
    {VIEW_KEY_UP, KEY_UP, {"[A", "OA"}},
    {VIEW_KEY_DOWN, KEY_DOWN, {"[B", "OB"}},
    {VIEW_KEY_PAGE_UP, KEY_PPAGE, {"[5~"}},
    {VIEW_KEY_PAGE_DOWN, KEY_NPAGE, {"[6~"}},
    {VIEW_KEY_HOME, KEY_HOME, {"[H", "OH", "[1~", "[7~"}},
    {VIEW_KEY_END, KEY_END, {"[F", "OF", "[4~", "[8~"}},
    {VIEW_KEY_BACK_TAB, KEY_BTAB, {"[Z"}},
    {VIEW_KEY_ENTER, KEY_ENTER, {"OM"}},
    {VIEW_KEY_BACKSPACE, KEY_BACKSPACE, {NULL}},
};

static void post_key(Mailbox *mailbox, Key key)
{
    mailbox_post(mailbox, (Event){.kind = EVENT_KEY, .key = key});
}

static void post_report(Mailbox *mailbox, MEVENT report)
{
    Event event = {.kind = EVENT_MOUSE, .x = report.x, .y = report.y};
    if (report.bstate & BUTTON1_PRESSED)
        event.mouse = MOUSE_CLICK;
    else if (report.bstate & BUTTON4_PRESSED)
        event.mouse = MOUSE_WHEEL_UP;
#ifdef BUTTON5_PRESSED
    else if (report.bstate & BUTTON5_PRESSED)
        event.mouse = MOUSE_WHEEL_DOWN;
#endif
    else
        return;
    mailbox_post(mailbox, event);
}

// Curses gives one KEY_MOUSE for reports that arrive together, and hands them out newest first.
static void post_mouse(Mailbox *mailbox)
{
    MEVENT reports[8];
    size_t count = 0;
    while (count < COUNT_OF(reports) && getmouse(&reports[count]) == OK)
        count++;
    while (count > 0)
        post_report(mailbox, reports[--count]);
}

static void post_code(Mailbox *mailbox, int code)
{
    if (code == KEY_MOUSE)
        post_mouse(mailbox);
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        if (named_keys[i].code == code)
            post_key(mailbox, named_keys[i].key);
    }
}

static void post_sequence(Mailbox *mailbox, const char *sequence)
{
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        const char *const *known = named_keys[i].sequences;
        for (size_t j = 0; j < COUNT_OF(named_keys[i].sequences) && known[j]; j++) {
            if (strcmp(known[j], sequence) == 0)
                post_key(mailbox, named_keys[i].key);
        }
    }
}

static void post_character(Mailbox *mailbox, wint_t character)
{
    if (character == '\r' || character == '\n')
        post_key(mailbox, VIEW_KEY_ENTER);
    else if (character == '\t')
        post_key(mailbox, VIEW_KEY_TAB);
    else if (character == '\b' || character == DELETE)
        post_key(mailbox, VIEW_KEY_BACKSPACE);
    else if (character == CONTROL_L)
        terminal_repaint();
    else if (character < VIEW_KEY_LEFT)
        post_key(mailbox, (Key)character);
}

// The character that is already waiting, left unread; else 0.
static wint_t peek(void)
{
    wint_t next;
    int kind = get_wch(&next);
    if (kind == KEY_CODE_YES)
        ungetch((int)next);
    if (kind != OK)
        return 0;
    unget_wch((wchar_t)next);
    return next;
}

static bool opens_sequence(wint_t character)
{
    return character == '[' || character == 'O';
}

// ECMA-48: parameters run from '0' to '?', and a final byte from '@' to '~'.
static bool continue_sequence(Keyboard *keyboard, Mailbox *mailbox, wint_t character)
{
    if (character < ' ' || character > '~' || keyboard->length + 1 == sizeof keyboard->sequence ||
        progress_seconds() - keyboard->sequence_at > SPLIT_SECONDS) {
        keyboard->length = 0;
        return false;
    }
    keyboard->sequence[keyboard->length++] = (char)character;
    keyboard->sequence[keyboard->length] = '\0';
    if (character >= '@') {
        post_sequence(mailbox, keyboard->sequence);
        keyboard->length = 0;
    }
    return true;
}

static void begin_sequence(Keyboard *keyboard, wint_t opener)
{
    keyboard->sequence[0] = (char)opener;
    keyboard->length = 1;
    keyboard->sequence_at = progress_seconds();
}

static void take_character(Keyboard *keyboard, Mailbox *mailbox, wint_t character)
{
    bool follows_escape = keyboard->escape_at > 0 && progress_seconds() - keyboard->escape_at < SPLIT_SECONDS;
    keyboard->escape_at = 0;
    if (keyboard->length > 0 && continue_sequence(keyboard, mailbox, character))
        return;
    if (character == ESCAPE && opens_sequence(peek())) {
        get_wch(&character);
        begin_sequence(keyboard, character);
    } else if (character == ESCAPE) {
        post_key(mailbox, VIEW_KEY_ESCAPE);
        keyboard->escape_at = progress_seconds();
    } else if (follows_escape && opens_sequence(character) && peek() >= '0' && peek() <= 'Z') {
        begin_sequence(keyboard, character);
    } else {
        post_character(mailbox, character);
    }
}

bool keyboard_read(Keyboard *keyboard, Mailbox *mailbox)
{
    bool has_read = false;
    wint_t character;
    for (int kind; (kind = get_wch(&character)) != ERR; has_read = true) {
        if (kind == KEY_CODE_YES)
            post_code(mailbox, (int)character);
        else
            take_character(keyboard, mailbox, character);
    }
    return has_read;
}
