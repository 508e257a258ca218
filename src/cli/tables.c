#include "cli/tables.h"

#include "base/alloc.h"
#include "view/canvas/theme.h"

static const char *theme_choice(int index)
{
    return index < THEME_COUNT ? theme_name((Theme)index) : NULL;
}

static const char *colour_choice(int index)
{
    static const char *const choices[] = {"auto", "always", "never", NULL};
    return choices[index];
}

static const Option options[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "write here; the extension picks the format", NULL},
    [OPTION_JSON] = {"json", 0, NULL, "print JSON", NULL},
    [OPTION_CSV] = {"csv", 0, NULL, "print CSV", NULL},
    [OPTION_SIZE] = {"size", 0, "COLSxROWS", "the screen's size (default 80x24)", NULL},
    [OPTION_KEYS] = {"keys", 0, "KEYS", "press these first, as in 'n n right'", NULL},
    [OPTION_RANGE] = {"range", 0, "A:B", "draw cycles A to B", NULL},
    [OPTION_MONO] = {"mono", 0, NULL, "black and white, for print", NULL},
    [OPTION_BLANK] = {"blank", 0, NULL, "leave the cells empty, as a worksheet", NULL},
    [OPTION_SCREEN] = {"screen", 0, NULL, "save the whole screen, not a drawn figure", NULL},
    [OPTION_ANIMATE] = {"animate", 0, "KEYS", "an SVG with a frame after each of these keys", NULL},
    [OPTION_VARY] = {"vary", 0, "NAME=VALUES", "what to vary: warps=1:16[:STEP] or policy=a,b", NULL},
    [OPTION_BY] = {"by", 0, "KEY", "rank and plot by this figure; default: time", NULL},
    [OPTION_EXPECT] = {"expect", 0, "EXPR", "exit with 3 unless it holds: 'cycles < 500'", NULL},
    [OPTION_FIRST] = {"first", 0, "FLAGS", "settings for the first input alone", NULL},
    [OPTION_SECOND] = {"second", 0, "FLAGS", "settings for the second input alone", NULL},
    [OPTION_DEFINE] = {"define", 'D', "NAME=VALUE", "a macro for source, which is then a setting", NULL},
    [OPTION_INCLUDE] = {"include", 'I', "DIR", "look for the source's headers here too", NULL},
    [OPTION_EXTENT] = {"extent", 0, "WxH", "guard threads by the global x and y", NULL},
    [OPTION_IF] = {"if", 0, "EXPR", "guard threads by a C expression: 'tid < 40'", NULL},
    [OPTION_LIST] = {"list", 0, NULL, "list each thread, in the order of running", NULL},
    [OPTION_FORCE] = {"force", 0, NULL, "replace what is there already", NULL},
    [OPTION_KERNEL] = {"kernel", 0, "NAMES", "measure these kernels' warps too: a,b or all", NULL},
    [OPTION_LAUNCH] = {"launch", 0, "N", "measure this launch of each; default: 0, the first", NULL},
    [OPTION_NO_MEMORY] = {"no-memory", 0, NULL, "save none of the program's data with them", NULL},
    [OPTION_THEME] = {"theme", 0, "NAME", "", theme_choice},
    [OPTION_COLOR] = {"color", 0, "WHEN", "; wins over NO_COLOR", colour_choice},
    [OPTION_ASCII] = {"ascii", 0, NULL, "draw with ASCII alone", NULL},
    [OPTION_UNICODE] = {"unicode", 0, NULL, "draw with Unicode whatever the locale says", NULL},
    [OPTION_NO_MOUSE] = {"no-mouse", 0, NULL, "leave the mouse to the terminal, to copy text", NULL},
    [OPTION_STOPS] = {"stops", 0, "STOPS", "where play and `n` stop, as `:stops` takes it", NULL},
    [OPTION_HELP] = {"help", 'h', NULL, "show this help", NULL},
};

enum {
    LOOKS = OPTION_BIT(OPTION_THEME) | OPTION_BIT(OPTION_ASCII) | OPTION_BIT(OPTION_UNICODE) |
            OPTION_BIT(OPTION_STOPS),
    TERMINAL = LOOKS | OPTION_BIT(OPTION_MONO) | OPTION_BIT(OPTION_COLOR) | OPTION_BIT(OPTION_NO_MOUSE),
    FIGURE = OPTION_BIT(OPTION_SCREEN) | OPTION_BIT(OPTION_ANIMATE) | OPTION_BIT(OPTION_SIZE) |
             OPTION_BIT(OPTION_KEYS) | OPTION_BIT(OPTION_RANGE) | OPTION_BIT(OPTION_MONO) |
             OPTION_BIT(OPTION_BLANK) | OPTION_BIT(OPTION_VARY) | OPTION_BIT(OPTION_BY),
    GUARD = OPTION_BIT(OPTION_EXTENT) | OPTION_BIT(OPTION_IF),
    JSON = OPTION_BIT(OPTION_JSON),
    OUTPUT = OPTION_BIT(OPTION_OUTPUT),
    FORCE = OPTION_BIT(OPTION_FORCE),
};

static const Command commands[] = {
    {"", "[INPUT]", "open the viewer; with no INPUT, the first lesson", command_view, .most_inputs = 1,
     .options = TERMINAL | JSON, .takes_settings = true},
    {"report", "INPUT [--json] [--expect EXPR]", "print a verdict, then the figures", command_report, 1, 1,
     JSON | OPTION_BIT(OPTION_EXPECT), .takes_settings = true},
    {"advise", "INPUT [--json]", "list what to change in a kernel, and for what gain", command_advise, 1, 1,
     JSON, .takes_settings = true},
    {"render", "INPUT [--keys KEYS] [-o F.txt|svg|png|pdf]",
     "print the screen, or draw a figure or a handout", command_render, 0, 1, FIGURE | LOOKS | OUTPUT,
     .takes_settings = true},
    {"export", "INPUT -o F.csv|json", "write the trace CSV, or a trace for Perfetto", command_export, 1, 1,
     OUTPUT | JSON | OPTION_BIT(OPTION_CSV), OUTPUT, .takes_settings = true},
    {"sweep", "INPUT --vary NAME=A:B[:STEP]|NAME=a,b,c", "run many values of a setting and find the best",
     command_sweep, 1, 1, OPTION_BIT(OPTION_VARY) | OPTION_BIT(OPTION_BY) | JSON | OPTION_BIT(OPTION_CSV),
     OPTION_BIT(OPTION_VARY), .takes_settings = true},
    {"compare", "A [B] [--first FLAGS] [--second FLAGS]",
     "set two inputs, or two settings of one, side by side", command_view, 1, 2,
     TERMINAL | JSON | OPTION_BIT(OPTION_FIRST) | OPTION_BIT(OPTION_SECOND), .takes_settings = true},
    {"occupancy", "[INPUT] [--json]", "work out how many blocks fit an SM, and why", command_occupancy, 0, 1,
     JSON, .takes_settings = true},
    {"map", "[--grid G] --block B [--extent WxH] [--if EXPR]",
     "show how threads fall into blocks, warps and lanes", command_map, 0, 0,
     GUARD | JSON | OPTION_BIT(OPTION_LIST), .takes_settings = true},
    {"record", "-o DIR [--kernel NAME|all] -- PROGRAM [ARGS]", "measure a CUDA program's streams and warps",
     command_record, 0, 0,
     OUTPUT | FORCE | OPTION_BIT(OPTION_KERNEL) | OPTION_BIT(OPTION_LAUNCH) | OPTION_BIT(OPTION_NO_MEMORY),
     OUTPUT, .takes_child = true},
    {"lessons", "", "list the built-in lessons", command_lessons, .most_inputs = 0},
    {"new", "FILE", "write a sketch, or a .cu file, to start from", command_new, 1, 1, .options = FORCE},
    {"manual", "", "print the manual page, for man(1)", command_manual, .options = OUTPUT},
    {"completions", "bash|zsh", "print a shell's completion script", command_completions, 1, 1,
     .options = OUTPUT},
};

const Option *option_at(OptionId id)
{
    return &options[id];
}

const Command *command_at(size_t index)
{
    return index < COUNT_OF(commands) ? &commands[index] : NULL;
}

bool command_takes(const Command *command, OptionId id)
{
    bool is_for_source = id == OPTION_DEFINE || id == OPTION_INCLUDE;
    return id == OPTION_HELP || (is_for_source && command->takes_settings && command->most_inputs > 0) ||
           (command->options & OPTION_BIT(id));
}

const char *command_title(const Command *command)
{
    return *command->name ? command->name : "the viewer";
}

void option_describe(const Option *option, Buffer *out)
{
    for (int i = 0; option->choice && option->choice(i); i++)
        buffer_printf(out, "%s%s", i == 0 ? "" : option->choice(i + 1) ? ", " : " or ", option->choice(i));
    buffer_add(out, option->help);
}

void option_synopsis(const Option *option, Buffer *out)
{
    if (option->letter)
        buffer_printf(out, "-%c, ", option->letter);
    buffer_printf(out, "--%s%s%s", option->name, option->value ? " " : "",
                  option->value ? option->value : "");
}
