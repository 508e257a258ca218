#include "cli/command.h"

#include "base/alloc.h"
#include "report/map.h"
#include "settings/resolve.h"
#include "workspace/warp_order.h"

#include <stdlib.h>

static int print_map(const Arguments *arguments, const Settings *settings, const Machine *machine,
                     const ThreadMap *map)
{
    Error error;
    GridPicture *picture = alloc_new(1, sizeof *picture);
    MapReport report = {map, machine, picture, NULL, 0};
    OrderedWarp *order = NULL;
    bool is_good = thread_map_survey(map, PICTURE_MAX_COLUMNS, PICTURE_MAX_ROWS, picture, NULL, &error);
    if (is_good && arguments->options[OPTION_LIST]) {
        report.order = order =
            warp_order_run(settings, machine, &map->launch, &report.order_count, NULL, &error);
        is_good = order != NULL;
    }
    int status;
    if (!is_good) {
        status = command_fail(&error);
    } else if (arguments->options[OPTION_JSON]) {
        status = command_print_json(report_map_json(&report));
    } else {
        Buffer text = {0};
        report_map_text(&report, &text);
        status = command_print(&text);
    }
    free(order);
    free(picture);
    return status;
}

int command_map(const Arguments *arguments)
{
    const char *extent = arguments->options[OPTION_EXTENT], *guard = arguments->options[OPTION_IF];
    Settings settings = arguments->settings;
    Error error;
    Machine machine;
    Launch launch;
    ThreadMap map;
    if (!machine_resolve(&settings, &machine, &error) ||
        !thread_map_cover(extent, &machine, &settings, &error) ||
        !launch_resolve(&settings, &machine, &launch, &error) ||
        !thread_map_init(&map, &launch, extent, guard, &settings, &error)) {
        error.kind = ERROR_USAGE;
        return command_fail(&error);
    }
    int status = print_map(arguments, &settings, &machine, &map);
    thread_map_free(&map);
    return status;
}
