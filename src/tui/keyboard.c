#include "tui/keyboard.h"

#include "base/alloc.h"
#include "tui/terminal.h"

#include <curses.h>

enum { ESCAPE = 27, DELETE = 127, CONTROL_L = 'L' - '@' };

// Terminals often send another form of a key than their terminfo entry lists, so curses is taught them all.
static const struct {
    Key key;
    int code;
    const char *sequences[4];
} named_keys[] = {
    {VIEW_KEY_LEFT, KEY_LEFT, {"\033[D", "\033OD"}},
    {VIEW_KEY_RIGHT, KEY_RIGHT, {"\033[C", "\033OC"}},
    {VIEW_KEY_UP, KEY_UP, {"\033[A", "\033OA"}},
    {VIEW_KEY_DOWN, KEY_DOWN, {"\033[B", "\033OB"}},
    {VIEW_KEY_PAGE_UP, KEY_PPAGE, {"\033[5~"}},
    {VIEW_KEY_PAGE_DOWN, KEY_NPAGE, {"\033[6~"}},
    {VIEW_KEY_HOME, KEY_HOME, {"\033[H", "\033OH", "\033[1~", "\033[7~"}},
    {VIEW_KEY_END, KEY_END, {"\033[F", "\033OF", "\033[4~", "\033[8~"}},
    {VIEW_KEY_BACK_TAB, KEY_BTAB, {"\033[Z"}},
    {VIEW_KEY_ENTER, KEY_ENTER, {"\033OM"}},
    {VIEW_KEY_BACKSPACE, KEY_BACKSPACE, {NULL}},
};

void keyboard_define_keys(void)
{
    for (size_t i = 0; i < COUNT_OF(named_keys); i++)
        for (size_t j = 0; j < COUNT_OF(named_keys[i].sequences) && named_keys[i].sequences[j]; j++)
            define_key(named_keys[i].sequences[j], named_keys[i].code);
}

static void post_key(Mailbox *mailbox, Key key)
{
    mailbox_post(mailbox, (Event){.kind = EVENT_KEY, .key = key});
}

static void post_report(Mailbox *mailbox, MEVENT report)
{
    Event event = {.kind = EVENT_MOUSE, .x = report.x, .y = report.y};
    if (report.bstate & (BUTTON1_PRESSED | BUTTON1_CLICKED | BUTTON1_DOUBLE_CLICKED | BUTTON1_TRIPLE_CLICKED))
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

// Curses passes on the characters of a sequence that it does not know, or that came too late after its
// escape. Its `[` must not turn the knob. ECMA-48: the final byte is the first from '@' up.
static void take_sequence(Mailbox *mailbox, wint_t opener)
{
    char sequence[32] = {ESCAPE, (char)opener};
    wint_t next = ' ';
    for (size_t at = 2; next < '@' && at + 1 < sizeof sequence && peek() >= ' ' && get_wch(&next) == OK; at++)
        sequence[at] = (char)next;
    post_code(mailbox, key_defined(sequence));
}

static void take_character(Keyboard *keyboard, Mailbox *mailbox, wint_t character)
{
    bool follows_escape = keyboard->follows_escape;
    keyboard->follows_escape = false;
    if (character == ESCAPE && opens_sequence(peek())) {
        get_wch(&character);
        take_sequence(mailbox, character);
    } else if (character == ESCAPE) {
        post_key(mailbox, VIEW_KEY_ESCAPE);
        keyboard->follows_escape = true;
    } else if (follows_escape && opens_sequence(character) && peek() >= '0' && peek() <= 'Z') {
        take_sequence(mailbox, character);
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
