#include "view/lanes/access.h"

#include "base/alloc.h"
#include "view/canvas/widgets.h"
#include "view/lanes/cost.h"

#include <inttypes.h>

enum { MOST_BANK_ROWS = 4 };

// Numbers of two digits would run together, so then every second lane steps down a row.
static void take_servers(Canvas *canvas, Rect *rect, const AccessDetail *access, const Servers *servers,
                         Hue hue)
{
    int first = access->space == ACCESS_CONSTANT;
    bool is_staggered = false;
    for (int lane = 0; lane < WARP_LANES; lane++)
        is_staggered |= (access->mask >> lane & 1) && first + servers->of_lane[lane] > 9;
    Rect rows = rect_take_top(rect, 1 + is_staggered);
    canvas_text(canvas, rows.x, rows.y, ROLE_MUTED, servers->name);
    for (int lane = 0; lane < WARP_LANES; lane++)
        if (access->mask >> lane & 1)
            canvas_printf(canvas, rows.x + LANES_LABEL_COLUMNS + lane * LANE_COLUMNS,
                          rows.y + (rows.height > 1 ? lane % 2 : 0), STYLE_FILL(hue), "%-2d",
                          (first + servers->of_lane[lane]) % 100);
}

static void draw_banks(Canvas *canvas, Rect *rect, const Servers *banks)
{
    int tallest = 0;
    for (int bank = 0; bank < banks->count; bank++)
        tallest = MAX(tallest, banks->words[bank]);
    rect_take_top(rect, rect->height > MOST_BANK_ROWS + 1);
    Rect stacks = rect_take_top(rect, CLAMP(MIN(tallest, rect->height - 1), 1, MOST_BANK_ROWS));
    Rect axis = rect_take_top(rect, 1);
    canvas_text(canvas, stacks.x, stacks.y, ROLE_MUTED, "words");
    canvas_text(canvas, axis.x, axis.y, ROLE_MUTED, "in bank");
    for (int bank = 0; bank < banks->count; bank++) {
        int x = stacks.x + LANES_LABEL_COLUMNS + bank * LANE_COLUMNS,
            height = MIN(banks->words[bank], stacks.height);
        canvas_fill(canvas, (Rect){x, axis.y - height, LANE_COLUMNS, height}, STYLE_INK(HUE_SHARED), "█");
        if (height)
            canvas_printf(canvas, x, axis.y - height, STYLE_FILL(HUE_SHARED) | STYLE_BOLD, "%-2d",
                          banks->words[bank]);
        if (bank % 4 == 0)
            canvas_printf(canvas, x, axis.y, ROLE_MUTED, "%-2d", bank);
    }
}

static void draw_sectors(Canvas *canvas, Rect *rect, const AccessDetail *access, const Servers *servers)
{
    Touched words = touched_by(access, WORD_BYTES);
    int sector_words = (int)servers->sector_words, pitch = sector_words + 1;
    int in_a_row = MAX(1, (rect->width - LANES_LABEL_COLUMNS + 1) / pitch);
    in_a_row = in_a_row > 4 ? in_a_row / 2 * 2 : in_a_row;
    rect_take_top(rect, rect->height > 6);
    Rect rows =
        rect_take_top(rect, MIN((servers->count + in_a_row - 1) / in_a_row, MAX(rect->height - 1, 1)));
    canvas_text(canvas, rows.x, rows.y, ROLE_MUTED, "moved");
    for (int i = 0; i < MIN(servers->count, rows.height * in_a_row); i++) {
        for (int word = 0; word < sector_words; word++) {
            bool used =
                touched_holds(&words, servers->sectors.units[i] * (uint64_t)sector_words + (uint64_t)word);
            canvas_text(canvas, rows.x + LANES_LABEL_COLUMNS + i % in_a_row * pitch + word,
                        rows.y + i / in_a_row, used ? STYLE_FILL(HUE_MEMORY) : STYLE_FILL(HUE_UNUSED),
                        used ? "■" : "·");
        }
    }
    Rect key = rect_take_top(rect, 1);
    if (key.height)
        canvas_printf(canvas, key.x + LANES_LABEL_COLUMNS, key.y, ROLE_MUTED,
                      "%" PRIu32 " bytes each: ■ a word that a lane wants, · moved for nothing",
                      servers->sector_words * WORD_BYTES);
}

void lanes_draw_access(Canvas *canvas, Rect *rect, const AccessDetail *access)
{
    Buffer lead = {0}, rest = {0};
    access_say_cost(access, &lead, &rest);
    rect_take_top(rect, widget_statement(canvas, *rect, lead.data, buffer_text(&rest)));
    buffer_free(&lead);
    buffer_free(&rest);
    if (rect->height < 1)
        return;
    Servers servers = access_servers(access);
    take_servers(canvas, rect, access, &servers, servers.sector_words ? HUE_MEMORY : HUE_SHARED);
    if (access->space == ACCESS_SHARED)
        draw_banks(canvas, rect, &servers);
    else if (servers.sector_words)
        draw_sectors(canvas, rect, access, &servers);
}
