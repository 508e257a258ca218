#include "cli/arguments.h"
#include "cli/help.h"
#include "formats/recording/exchange.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// base/alloc.h aborts when memory runs out; that is a refusal, not a crash.
static void on_abort(int signal_number)
{
    static const char message[] =
        "warpstep: out of memory: the input is too large for the memory that is free\n";
    if (errno == ENOMEM && write(STDERR_FILENO, message, sizeof message - 1) >= 0)
        _exit(EXIT_BAD_INPUT);
    signal(signal_number, SIG_DFL);
}

static int print_help(const Command *command)
{
    Buffer text = {0};
    help_text(command, &text);
    return command_print(&text);
}

static int refuse(const Command *command, Error *error)
{
    Buffer usage = {0};
    help_usage(command, &usage);
    if (*command->name)
        error_append(error, "\nUsage: %s", usage.data);
    else
        error_append(error, "\nTry: warpstep --help");
    buffer_free(&usage);
    return command_fail(error);
}

int main(int argc, char **argv)
{
    // Only character widths follow the locale: numbers and case must not.
    setlocale(LC_CTYPE, "");
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort}, NULL);
    if (argc == 2 && (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0))
        return puts("warpstep " WARPSTEP_VERSION) < 0;

    if (argc == 4 && strcmp(argv[1], HELPER_FLAG) == 0)
        return command_record_helper(argv[2], argv[3]);
    if (argc > 1 && strcmp(argv[1], "help") == 0)
        return print_help(arguments_command(argv[2]));

    const Command *command;
    Arguments arguments;
    Error error;
    if (!arguments_parse(argv + (argc > 0), &command, &arguments, &error))
        return refuse(command, &error);
    return arguments.options[OPTION_HELP] ? print_help(command) : command->run(&arguments);
}
