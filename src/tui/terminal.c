#include "tui/terminal.h"

#include "base/alloc.h"
#include "base/text.h"
#include "tui/keyboard.h"
#include "tui/signals.h"

#include <curses.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>
#include <wchar.h>

enum { ESCAPE_DELAY_MS = 25, LARGEST_SIDE = 2000 };

// Standard input may be the data. The terminal's own name comes first, as macOS cannot poll /dev/tty.
static int open_keyboard(void)
{
    if (isatty(STDIN_FILENO))
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    const char *name = ttyname(STDOUT_FILENO);
    int fd = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    return fd >= 0 ? fd : open("/dev/tty", O_RDWR | O_CLOEXEC);
}

static const char *capability(const char *name)
{
    const char *text = tigetstr(name);
    return text && (intptr_t)text != -1 ? text : "";
}

// Loads a type's description as `cur_term`, for the caller to delete.
static bool describe(const char *type)
{
    int status;
    return setupterm(type, STDOUT_FILENO, &status) == OK;
}

// $TERM, its stand-in where terminfo lacks it, or NULL where neither can draw a screen.
static const char *usable_type(void)
{
    const char *type = getenv("TERM");
    if (!type || !*type || strcmp(type, "dumb") == 0 || strcmp(type, "unknown") == 0)
        return NULL;
    if (!describe(type)) {
        type = TERMINAL_STAND_IN;
        if (!describe(type))
            return NULL;
    }
    bool can_address = *capability("cup");
    del_curterm(cur_term);
    return can_address ? type : NULL;
}

bool tui_is_possible(void)
{
    if (!isatty(STDOUT_FILENO) || !usable_type())
        return false;
    int fd = open_keyboard();
    return fd >= 0 && close(fd) == 0;
}

// COLORFGBG is "foreground;background", in which 7 and 15 are the whites.
bool tui_background_is_light(void)
{
    const char *colours = getenv("COLORFGBG");
    return colours && (text_ends(colours, ";15") || text_ends(colours, ";7"));
}

static bool locale_is_utf8(void)
{
    return text_same(nl_langinfo(CODESET), "UTF-8");
}

// LC_CTYPE alone: the rest of a locale would change how numbers are read and written.
static bool choose_unicode(TuiChoice choice)
{
    static const char *const utf8_locales[] = {"C.UTF-8", "en_US.UTF-8", "UTF-8"};
    setlocale(LC_CTYPE, "");
    for (size_t i = 0; choice == TUI_ON && i < COUNT_OF(utf8_locales) && !locale_is_utf8(); i++)
        setlocale(LC_CTYPE, utf8_locales[i]);
    return choice != TUI_OFF && locale_is_utf8();
}

static void choose_palette(Terminal *terminal, TuiChoice choice)
{
    const char *no_colour = getenv("NO_COLOR");
    bool is_wanted = choice == TUI_AUTO ? !no_colour || !*no_colour : choice == TUI_ON;
    if (!is_wanted || !has_colors() || start_color() != OK || COLORS < 8 || COLOR_PAIRS <= ROLE_COUNT)
        return;
    terminal->has_default_colours = use_default_colors() == OK;
    // A direct-colour terminal takes numbers above 7 for RGB values.
    terminal->palette = COLORS == 256 ? PALETTE_256 : PALETTE_8;
}

static void guard_against_crashes(const char *type)
{
    if (!describe(type))
        return;
    Buffer reset = {0};
    if (*capability("kmous"))
        buffer_add(&reset, "\033[?1006;1000l");
    static const char *const resets[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < COUNT_OF(resets); i++)
        buffer_append(&reset, capability(resets[i]),
                      strcspn(capability(resets[i]), "$")); // "$<2>" is a delay
    del_curterm(cur_term);
    signals_guard_terminal(STDOUT_FILENO, buffer_text(&reset));
    buffer_free(&reset);
}

bool terminal_open(Terminal *terminal, const TuiOptions *options, Error *error)
{
    *terminal = (Terminal){.palette = PALETTE_MONO, .theme = THEME_COUNT};
    terminal->is_ascii = !choose_unicode(options->unicode);
    const char *type = usable_type(), *named = getenv("TERM");
    int fd = type && named ? open_keyboard() : -1;
    terminal->keyboard = fd >= 0 ? fdopen(fd, "r") : NULL;
    if (!terminal->keyboard)
        return error_set(error, "there is no terminal to draw on");
    terminal->unknown_type = strcmp(type, named) != 0 ? named : NULL;
    guard_against_crashes(type);
    terminal->screen = newterm(type, stdout, terminal->keyboard);
    if (!terminal->screen) {
        fclose(terminal->keyboard);
        return error_set(error, "cannot start the terminal as %s", type);
    }
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    keyboard_define_keys();
    nodelay(stdscr, TRUE);
    typeahead(-1);
    mouseinterval(0);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_DELAY_MS);
    choose_palette(terminal, options->colour);
    return true;
}

// After a report that is outside its mask, curses waits for more input whatever nodelay() says. So the mask
// has every report, and with the mouse off one that is still on its way is not taken for a report.
static void want_mouse(Terminal *terminal, bool is_wanted)
{
    if (terminal->has_mouse == is_wanted)
        return;
    mousemask(is_wanted ? ALL_MOUSE_EVENTS | REPORT_MOUSE_POSITION : 0, NULL);
    keyok(KEY_MOUSE, is_wanted);
    terminal->has_mouse = is_wanted;
}

bool terminal_is_in_front(void)
{
    pid_t front = tcgetpgrp(STDOUT_FILENO);
    return front <= 0 || front == getpgrp();
}

void terminal_leave(Terminal *terminal)
{
    if (!terminal_is_in_front())
        return;
    want_mouse(terminal, false);
    endwin();
}

void terminal_return(Terminal *terminal)
{
    // After a stop that we could not catch, the shell has changed modes behind curses' back.
    if (!isendwin())
        terminal_leave(terminal);
    reset_prog_mode();
    terminal_repaint();
}

void terminal_close(Terminal *terminal)
{
    if (terminal_is_in_front())
        flushinp();
    terminal_leave(terminal);
    delscreen(terminal->screen);
    fclose(terminal->keyboard);
}

void terminal_read_size(int *width, int *height)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0 &&
        is_term_resized(size.ws_row, size.ws_col)) {
        resize_term(MIN(size.ws_row, LARGEST_SIDE), MIN(size.ws_col, LARGEST_SIDE));
        clearok(curscr, TRUE);
    }
    getmaxyx(stdscr, *height, *width);
}

void terminal_repaint(void)
{
    clearok(curscr, TRUE);
    refresh();
}

static short colour_number(const Terminal *terminal, int colour, short instead_of_default)
{
    return colour == COLOUR_DEFAULT && !terminal->has_default_colours ? instead_of_default : (short)colour;
}

static bool can_stack(const Terminal *terminal)
{
    return terminal->palette == PALETTE_256 && COLOR_PAIRS > ROLE_COUNT + HUE_COUNT * HUE_COUNT;
}

static short stacked_pair(Hue lower, Hue upper)
{
    return (short)(ROLE_COUNT + 1 + lower * HUE_COUNT + upper);
}

static void set_pair(const Terminal *terminal, short pair, Paint paint)
{
    init_pair(pair, colour_number(terminal, paint.foreground, COLOR_WHITE),
              colour_number(terminal, paint.background, COLOR_BLACK));
}

// A pair for each role, so that 64 pairs are enough.
static void set_theme(Terminal *terminal, Theme theme)
{
    terminal->theme = theme;
    for (int role = 0; role < ROLE_COUNT; role++) {
        Paint paint = terminal->paints[role] = theme_paint(theme, terminal->palette, (Role)role);
        if (terminal->palette != PALETTE_MONO)
            set_pair(terminal, (short)(role + 1), paint);
    }
    for (Hue lower = 0; lower < HUE_COUNT && can_stack(terminal); lower++)
        for (Hue upper = 0; upper < HUE_COUNT; upper++)
            set_pair(terminal, stacked_pair(lower, upper), theme_paint_stacked(theme, lower, upper));
}

static cchar_t translate(const Terminal *terminal, const CanvasCell *cell)
{
    Style role = cell->style & STYLE_ROLE_MASK;
    Paint paint = terminal->paints[role];
    Style either = cell->style | paint.attributes;
    attr_t attributes = (either & STYLE_BOLD ? A_BOLD : 0) | (either & STYLE_UNDERLINE ? A_UNDERLINE : 0) |
                        (either & STYLE_DIM ? A_DIM : 0) |
                        ((cell->style ^ paint.attributes) & STYLE_REVERSE ? A_REVERSE : 0);
    bool is_coloured = terminal->palette != PALETTE_MONO &&
                       (paint.foreground != COLOUR_DEFAULT || paint.background != COLOUR_DEFAULT);
    wchar_t text[] = {(wchar_t)cell->glyph, (wchar_t)cell->mark, 0};
    if (wcwidth(text[0]) < 1)
        text[0] = '?';
    cchar_t character;
    if (style_block(cell->style) && can_stack(terminal) && !terminal->is_ascii)
        setcchar(&character, (wchar_t[]){(wchar_t)style_block(cell->style), 0}, 0,
                 stacked_pair(style_lower(cell->style), style_upper(cell->style)), NULL);
    else
        setcchar(&character, text, attributes, (short)(is_coloured ? role + 1 : 0), NULL);
    return character;
}

void terminal_show(Terminal *terminal, const Frame *frame)
{
    const Canvas *canvas = &frame->canvas;
    if (canvas->theme != terminal->theme)
        set_theme(terminal, canvas->theme);
    want_mouse(terminal, frame->wants_mouse);
    erase();
    for (int y = 0; y < MIN(canvas->height, LINES); y++) {
        for (int x = 0; x < MIN(canvas->width, COLS); x++) {
            const CanvasCell *cell = canvas_cell(canvas, x, y);
            if (cell->glyph == 0)
                continue;
            cchar_t character = translate(terminal, cell);
            mvadd_wch(y, x, &character);
        }
    }
    bool has_caret = canvas->cells && canvas->caret_x >= 0 && move(canvas->caret_y, canvas->caret_x) == OK;
    leaveok(stdscr, !has_caret);
    curs_set(has_caret);
    refresh();
}
