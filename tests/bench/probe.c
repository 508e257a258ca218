// The parts of the benchmark that must run at the speed of C:
//   probe trace ROWS ordered|reversed|wide|sparse   prints a trace
//   probe libcsv FILE                               parses it with empty callbacks
//   probe keys INPUT [NAME VALUE]...                prints the milliseconds that each of many keys takes
#include "base/alloc.h"
#include "host/posix.h"
#include "view/shell/view.h"

#include <csv.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SCHEDULERS = 4, SLOTS = 8, WIDE_SMS = 132, PASS_CYCLES = 512 };

// Each warp repeats a load, a wait for it, a multiply and a wait at a barrier.
static int print_trace(uint64_t rows, const char *shape)
{
    static const struct {
        unsigned start, duration;
        const char *rest;
    } phases[] = {
        {0, 1, "selected,,LDG,"},
        {1, 399, "stalled,long_scoreboard,FFMA,LDG"},
        {400, 1, "selected,,FFMA,"},
        {401, PASS_CYCLES - 401, "stalled,barrier,LDG,BAR"},
    };
    uint64_t sms = strcmp(shape, "wide") == 0 ? WIDE_SMS : 1, warps = sms * SCHEDULERS * SLOTS;
    uint64_t pass_cycles = strcmp(shape, "sparse") == 0 ? UINT64_C(1000000000000) : PASS_CYCLES;
    bool reversed = strcmp(shape, "reversed") == 0;
    puts("# warpstep-trace: 1\n# source: drawn\n"
         "cycle,duration,sm,scheduler,slot,block,warp,state,reason,instruction,waits_for");
    for (uint64_t n = 0; n < rows; n++) {
        uint64_t row = reversed ? rows - 1 - n : n, step = row / warps, phase = step % COUNT_OF(phases);
        unsigned warp = (unsigned)(row % warps / sms), sm = (unsigned)(row % sms), slot = warp / SCHEDULERS;
        printf("%" PRIu64 ",%u,%u,%u,%u,%u,%u,%s\n",
               step / COUNT_OF(phases) * pass_cycles + phases[phase].start + slot, phases[phase].duration, sm,
               warp % SCHEDULERS, slot, sm, warp, phases[phase].rest);
    }
    return EXIT_SUCCESS;
}

static void ignore_field(void *bytes, size_t length, void *context)
{
    (void)bytes, (void)length, (void)context;
}

static void ignore_row(int terminator, void *context)
{
    (void)terminator, (void)context;
}

static int parse_only(const char *path)
{
    FILE *file = fopen(path, "rb");
    struct csv_parser parser;
    if (!file || csv_init(&parser, CSV_STRICT))
        return EXIT_FAILURE;
    char bytes[64 << 10];
    for (size_t got; (got = fread(bytes, 1, sizeof bytes, file)) > 0;)
        csv_parse(&parser, bytes, got, ignore_field, ignore_row, NULL);
    csv_free(&parser);
    return fclose(file);
}

static void time_keys(View *view, Canvas *canvas, const char *keys)
{
    for (; *keys; keys++) {
        double start = posix_host.seconds();
        view_key(view, (Key)*keys);
        view_settle(view);
        view_draw(view, canvas);
        printf("%c %.3f\n", *keys, (posix_host.seconds() - start) * 1e3);
    }
}

// Steps, stops and every zoom, at places all over the run.
static int measure_keys(char **words)
{
    static const char keys[] =
        "llhhjknnNsS.,------------------++++++++++++++++++f+++hl+++hl++++++++++++++++++++";
    Settings settings = {0};
    for (char **setting = words + 1; setting[0] && setting[1]; setting += 2)
        settings_set(&settings, setting[0], setting[1], NULL);
    Workspace *workspace = workspace_new(&posix_host, words[0], &settings);
    if (!workspace_work(workspace, NULL, &(Error){0}))
        return EXIT_FAILURE;
    View *view = view_new(workspace, 80, 24);
    Canvas canvas = {0};
    view_finish(view);
    time_keys(view, &canvas, "G");
    Cursor last = view_cursor(view);
    for (uint64_t place = 1; place < 10; place += 2) {
        view_move_cursor(view, (Cursor){last.cycle / 10 * place, last.slot});
        time_keys(view, &canvas, keys);
        time_keys(view, &canvas, "gG");
    }
    canvas_free(&canvas);
    view_free(view);
    workspace_free(workspace);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "trace") == 0)
        return print_trace(strtoull(argv[2], NULL, 10), argv[3]);
    if (argc == 3 && strcmp(argv[1], "libcsv") == 0)
        return parse_only(argv[2]);
    return argc >= 3 && strcmp(argv[1], "keys") == 0 ? measure_keys(argv + 2) : EXIT_FAILURE;
}
