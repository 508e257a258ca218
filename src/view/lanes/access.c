// A memory instruction: its cost in words, and its banks or sectors on the screen.
#include "base/alloc.h"
#include "view/lanes/lanes.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_BANK_ROWS = 4 };

static Access as_issued(const AccessDetail *detail)
{
    Access access = {.space = detail->space, .width = detail->bytes, .lanes = detail->mask};
    access.kind = detail->is_atomic ? ACCESS_ATOMIC : detail->is_store ? ACCESS_STORE : ACCESS_LOAD;
    memcpy(access.addresses, detail->addresses, sizeof access.addresses);
    return access;
}

AccessMap access_map(const AccessDetail *access)
{
    Access issued = as_issued(access);
    // Some atomics merge the lanes on one word. The model's cost shows whether this one did.
    bool is_serial = access->is_atomic && access->cost > shape_banks(&issued, access->banks, false).actual;
    return shape_map(&issued, access->banks, is_serial);
}

const char *access_unit_name(const AccessDetail *access)
{
    return access->space == ACCESS_SHARED ? "bank" : access->space == ACCESS_CONSTANT ? "pass" : "sector";
}

const char *access_space_name(const AccessDetail *access)
{
    static const char *const spaces[] = {[ACCESS_GLOBAL] = "Global",
                                         [ACCESS_LOCAL] = "Local",
                                         [ACCESS_SHARED] = "Shared",
                                         [ACCESS_CONSTANT] = "Constant"};
    return spaces[access->space];
}

static const char *judge(const AccessDetail *access)
{
    // A local address is an offset in each thread's own memory.
    Access issued = as_issued(access);
    uint32_t lanes = (uint32_t)__builtin_popcount(access->mask);
    bool is_broadcast = access->space != ACCESS_LOCAL && lanes > 1 && shape_collisions(&issued) == lanes;
    if (is_broadcast && access->is_atomic)
        return "Every lane updates one address, so they take turns.";
    if (is_broadcast)
        return access->is_store ? "All lanes write one address, and one of them wins."
                                : "All lanes share one address: a broadcast.";
    if (access->space == ACCESS_CONSTANT)
        return access->cost > 1 ? "Constant memory serves one address at a time." : "";
    if (access->space == ACCESS_SHARED)
        return access->cost > access->ideal_cost ? "A bank conflict: a bank gives one word a pass."
                                                 : "No bank conflict.";
    return access->cost > access->ideal_cost ? "Not coalesced: bytes move that no lane wants." : "Coalesced.";
}

void access_say_cost(const AccessDetail *access, Buffer *lead, Buffer *rest)
{
    bool by_pass = access->space == ACCESS_SHARED || access->space == ACCESS_CONSTANT;
    const char *plural = by_pass ? "es" : "s";
    buffer_printf(lead, "%" PRIu32 " %s%s", access->cost, by_pass ? "pass" : "sector",
                  access->cost == 1 ? "" : plural);
    if (access->cost > access->ideal_cost)
        buffer_printf(lead, " where %" PRIu32 " would do.", access->ideal_cost);
    else
        buffer_add(lead, ", the least possible.");
    buffer_printf(rest, "%s%s", judge(access),
                  (access->mask & ~access->known) ? " The addresses are assumed, not known." : "");
}

// Numbers of two digits would run together, so then every second lane steps down a row.
static void take_units(Canvas *canvas, Rect *rect, const AccessDetail *access, const AccessMap *map)
{
    int first = access->space == ACCESS_CONSTANT;
    bool is_staggered = false;
    for (int lane = 0; lane < WARP_LANES; lane++)
        is_staggered |= (access->mask >> lane & 1) && first + map->of_lane[lane] > 9;
    Rect rows = rect_take_top(rect, 1 + is_staggered);
    canvas_text(canvas, rows.x, rows.y, ROLE_MUTED, access_unit_name(access));
    for (int lane = 0; lane < WARP_LANES; lane++)
        if (access->mask >> lane & 1)
            canvas_printf(canvas, rows.x + LANES_LABEL_COLUMNS + lane * LANE_COLUMNS,
                          rows.y + (rows.height > 1 ? lane % 2 : 0),
                          STYLE_FILL(map->has_sectors ? HUE_MEMORY : HUE_SHARED), "%-2d",
                          (first + map->of_lane[lane]) % 100);
}

static void draw_banks(Canvas *canvas, Rect *rect, const AccessMap *banks)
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

static void draw_sectors(Canvas *canvas, Rect *rect, const AccessMap *map)
{
    int pitch = SECTOR_WORDS + 1;
    int in_a_row = MAX(1, (rect->width - LANES_LABEL_COLUMNS + 1) / pitch);
    in_a_row = in_a_row > 4 ? in_a_row / 2 * 2 : in_a_row;
    rect_take_top(rect, rect->height > 6);
    Rect rows = rect_take_top(rect, MIN((map->count + in_a_row - 1) / in_a_row, MAX(rect->height - 1, 1)));
    canvas_text(canvas, rows.x, rows.y, ROLE_MUTED, "moved");
    for (int i = 0; i < MIN(map->count, rows.height * in_a_row); i++) {
        for (int word = 0; word < SECTOR_WORDS; word++) {
            bool used = map->words[i] >> word & 1;
            canvas_text(canvas, rows.x + LANES_LABEL_COLUMNS + i % in_a_row * pitch + word,
                        rows.y + i / in_a_row, used ? STYLE_FILL(HUE_MEMORY) : STYLE_FILL(HUE_UNUSED),
                        used ? "■" : "·");
        }
    }
    Rect key = rect_take_top(rect, 1);
    if (key.height)
        canvas_printf(canvas, key.x + LANES_LABEL_COLUMNS, key.y, ROLE_MUTED,
                      "%d bytes each: ■ a word that a lane wants, · moved for nothing", SECTOR_BYTES);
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
    AccessMap map = access_map(access);
    take_units(canvas, rect, access, &map);
    if (access->space == ACCESS_SHARED)
        draw_banks(canvas, rect, &map);
    else if (map.has_sectors)
        draw_sectors(canvas, rect, &map);
}
