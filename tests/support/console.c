#include "console.h"

#include "base/alloc.h"
#include "base/unicode.h"
#include "support.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>
#ifdef __APPLE__
#include <util.h>
#else
#include <pty.h>
#endif

enum { SILENCE_MS = 20000, MOST_ARGUMENTS = 16 };

static void set_environment(const ConsoleSetup *setup)
{
    static const char *const disturbing[] = {"LINES", "COLUMNS", "NO_COLOR", "COLORFGBG", "ESCDELAY"};
    for (size_t i = 0; i < COUNT_OF(disturbing); i++)
        unsetenv(disturbing[i]);
    setenv("TERM", "xterm-256color", 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    for (size_t i = 0; i < COUNT_OF(setup->environment) && setup->environment[i]; i++) {
        if (strchr(setup->environment[i], '='))
            putenv((char *)setup->environment[i]);
        else
            unsetenv(setup->environment[i]);
    }
}

static void become_program(const ConsoleSetup *setup, const char *const arguments[])
{
    const char *argv[MOST_ARGUMENTS] = {warpstep_path()};
    for (size_t i = 0; i + 2 < MOST_ARGUMENTS && arguments[i]; i++)
        argv[i + 1] = arguments[i];
    setpgid(0, 0);
    tcsetpgrp(STDOUT_FILENO, getpid());
    static const int inherited[] = {SIGTTOU, SIGTSTP, SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(inherited); i++)
        signal(inherited[i], SIG_DFL);
    signal(SIGHUP, setup->ignores_hang_up ? SIG_IGN : SIG_DFL);
    dup2(setup->data_fd, STDIN_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    set_environment(setup);
    execv(argv[0], (char *const *)argv);
    _exit(127);
}

// Ctrl-Z stops only a process whose parent is in its session, which is why there is a shell at all.
static void become_shell(const ConsoleSetup *setup, const char *const arguments[], int report_fd)
{
    signal(SIGTTOU, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    struct termios before, after;
    tcgetattr(STDOUT_FILENO, &before);
    pid_t program = fork();
    if (program == 0)
        become_program(setup, arguments);
    int status = 0;
    bool is_running = write(report_fd, &program, sizeof program) > 0;
    while (is_running && waitpid(program, &status, WUNTRACED) == program) {
        tcsetpgrp(STDOUT_FILENO, getpgrp());
        if (tcgetattr(STDOUT_FILENO, &after) == 0 &&
            (after.c_lflag != before.c_lflag || after.c_iflag != before.c_iflag))
            dprintf(STDOUT_FILENO, "[modes changed]");
        char line[16];
        is_running =
            WIFSTOPPED(status) && dprintf(STDOUT_FILENO, "[stopped]") > 0 && read(0, line, sizeof line) > 0;
        tcsetpgrp(STDOUT_FILENO, program);
        kill(program, SIGCONT);
    }
    _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

Console *console_start_with(ConsoleSetup setup, const char *const arguments[])
{
    Console *console = alloc_new(1, sizeof *console);
    struct winsize size = {.ws_col = setup.columns ? setup.columns : 80,
                           .ws_row = setup.rows ? setup.rows : 24};
    int report[2];
    ck_assert_int_eq(pipe(report), 0);
    console->shell = forkpty(&console->master, NULL, NULL, &size);
    ck_assert_int_ge(console->shell, 0);
    if (console->shell == 0)
        become_shell(&setup, arguments, report[1]);
    fcntl(console->master, F_SETFD, FD_CLOEXEC);
    ck_assert_int_eq(read(report[0], &console->program, sizeof console->program), sizeof console->program);
    close(report[0]);
    close(report[1]);

    console->terminal = vterm_new(size.ws_row, size.ws_col);
    vterm_set_utf8(console->terminal, 1);
    vterm_screen_enable_altscreen(vterm_obtain_screen(console->terminal), 1);
    vterm_screen_reset(vterm_obtain_screen(console->terminal), 1);
    return console;
}

void console_type(Console *console, const char *bytes)
{
    ck_assert_int_eq(write(console->master, bytes, strlen(bytes)), strlen(bytes));
}

void console_resize(Console *console, int columns, int rows)
{
    vterm_set_size(console->terminal, rows, columns);
    ck_assert_int_eq(ioctl(console->master, TIOCSWINSZ, &(struct winsize){.ws_col = columns, .ws_row = rows}),
                     0);
}

void console_hang_up(Console *console)
{
    close(console->master);
    console->master = -1;
}

// libvterm corrupts a character that is split across two writes, so a last, unfinished one is held back.
static size_t whole_length(const Buffer *raw)
{
    for (size_t back = 1; back <= 3 && back <= raw->length; back++) {
        unsigned char byte = (unsigned char)raw->data[raw->length - back];
        if ((byte & 0xC0) != 0x80)
            return back < (byte >= 0xF0   ? 4U
                           : byte >= 0xE0 ? 3U
                           : byte >= 0xC0 ? 2U
                                          : 1U)
                       ? raw->length - back
                       : raw->length;
    }
    return raw->length;
}

static bool receive(Console *console)
{
    char bytes[65536];
    if (poll(&(struct pollfd){.fd = console->master, .events = POLLIN}, 1, SILENCE_MS) <= 0)
        return false;
    ssize_t length = read(console->master, bytes, sizeof bytes);
    if (length <= 0)
        return false;
    buffer_append(&console->raw, bytes, (size_t)length);
    size_t whole = whole_length(&console->raw);
    vterm_input_write(console->terminal, console->raw.data + console->fed, whole - console->fed);
    console->fed = whole;
    return true;
}

VTermScreenCell console_cell(const Console *console, VTermPos position)
{
    VTermScreenCell cell;
    ck_assert(vterm_screen_get_cell(vterm_obtain_screen(console->terminal), position, &cell));
    return cell;
}

const char *console_screen(Console *console)
{
    int rows, columns;
    vterm_get_size(console->terminal, &rows, &columns);
    Buffer *text = &console->text;
    buffer_truncate(text, 0);
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns;) {
            VTermScreenCell cell;
            vterm_screen_get_cell(vterm_obtain_screen(console->terminal), (VTermPos){row, column}, &cell);
            char encoded[5];
            buffer_append(text, encoded, unicode_encode(cell.chars[0] ? cell.chars[0] : ' ', encoded));
            column += MAX(cell.width, 1);
        }
        while (text->length > 0 && text->data[text->length - 1] == ' ')
            buffer_truncate(text, text->length - 1);
        buffer_add_char(text, '\n');
    }
    return buffer_text(text);
}

static void keep_waiting(Console *console, const char *how, const char *text)
{
    if (receive(console))
        return;
    fprintf(stderr, "waited %s:\n%s\nbut the screen is:\n%s", how, text, console_screen(console));
    kill(console->program, SIGKILL);
    ck_abort_msg("the screen never came");
}

void console_expect(Console *console, const char *text)
{
    while (!strstr(console_screen(console), text))
        keep_waiting(console, "for", text);
}

void console_expect_gone(Console *console, const char *text)
{
    while (strstr(console_screen(console), text))
        keep_waiting(console, "for the end of", text);
}

void console_expect_screen(Console *console, const char *screen)
{
    while (strcmp(console_screen(console), screen) != 0)
        keep_waiting(console, "for", screen);
}

VTermPos console_find(Console *console, const char *text)
{
    console_expect(console, text);
    const char *at = console_screen(console), *found = strstr(at, text);
    VTermPos position = {0, 0};
    while (at < found)
        position = unicode_next(&at) == '\n' ? (VTermPos){position.row + 1, 0}
                                             : (VTermPos){position.row, position.col + 1};
    return position;
}

int console_finish(Console *console)
{
    while (console->master >= 0 && receive(console))
        continue;
    int status;
    ck_assert_int_eq(waitpid(console->shell, &status, 0), console->shell);
    return WEXITSTATUS(status);
}

void console_free(Console *console)
{
    if (console->master >= 0)
        close(console->master);
    vterm_free(console->terminal);
    buffer_free(&console->raw);
    buffer_free(&console->text);
    free(console);
}
