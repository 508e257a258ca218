// The Lanes view as a figure: which lanes run, and a line from each to its bank or sector.
#include "base/alloc.h"
#include "base/text.h"
#include "view/lanes/lanes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_ISSUES = 12, FAN_HEIGHT = 70 };

static void draw_issue(Paper *paper, const RunFacts *facts, LaneIssue issue, LaneMask threads,
                       bool is_current)
{
    for (int lane = 0; lane < facts->warp_size; lane++) {
        LaneLook look = paper->hides_answer ? LANE_OPEN : issue.mask >> lane & 1 ? LANE_RUNS : LANE_IDLE;
        lane_row_fill(paper, lane_row_box(paper, lane), threads >> lane & 1 ? look : LANE_ABSENT, "");
    }
    char remark[32];
    text_print(remark, sizeof remark, "%s of %d lanes",
               paper->hides_answer ? "__" : units_count(lanes_count(issue.mask)).text, facts->warp_size);
    lane_row_end(paper, facts_opcode_label(facts, issue.instruction).text, remark, is_current);
}

static void draw_issues(Paper *paper, const View *view, const RunFacts *facts, const WarpDetail *detail)
{
    LaneHistory history = lanes_history(view, MOST_ISSUES);
    bool has_idle_lanes = history.count || lanes_count(detail->active_lanes) < facts->warp_size;
    if (!has_idle_lanes && detail->access.space != ACCESS_NONE)
        return;
    char lead[96];
    text_print(lead, sizeof lead, "%s at cycle %" PRIu64 ".", warp_cell_label(&detail->cell).text,
               view_cycle_number(view, view_cursor(view).cycle));
    lane_row_statement(paper, lead, history.count ? "Its issues in order, the present one in bold." : "");
    if (!history.count)
        history = (LaneHistory){{{detail->cell.instruction, detail->active_lanes}}, 1, 0};
    lane_row_ruler(paper);
    for (int i = 0; i < history.count; i++)
        draw_issue(paper, facts, history.issues[i],
                   detail->existing_lanes ? detail->existing_lanes : UINT32_MAX, i == history.current);
    lane_row_key(paper, "runs", "sits out");
}

// Sectors that do not adjoin stand further apart. Returns the x of a word, counted from its sector's first.
static double word_x(const AccessMap *map, int sector, double word)
{
    const uint64_t *units = map->sectors;
    double at = 0, length = 0;
    for (int i = 0; i < map->count; i++) {
        length += i == 0 ? 0 : units[i] == units[i - 1] + 1 ? 0.5 : 2;
        at = i == sector ? length + word : at;
        length += SECTOR_WORDS;
    }
    double pitch = fmin((LANE_RIGHT - LANE_LEFT - 2) / length, LANE_PITCH);
    return LANE_LEFT + at * pitch;
}

static void draw_sectors(Paper *paper, const AccessMap *map)
{
    Box box = lane_row_box(paper, 0);
    for (int i = 0; i < map->count; i++) {
        for (uint32_t word = 0; word < SECTOR_WORDS; word++) {
            box.x = word_x(map, i, word);
            box.width = word_x(map, i, word + 1) - box.x;
            bool is_wanted = map->words[i] >> word & 1;
            Ink ink = paper->looks.families[is_wanted ? FAMILY_SELECTED : FAMILY_SYNC].box.fill;
            drawing_box(paper->drawing, box, (Brush){ink, box.width > 4 ? INK_PAPER : NO_INK, 0.6, false});
        }
        box.x = word_x(map, i, 0);
        box.width = word_x(map, i, SECTOR_WORDS) - box.x;
        drawing_box(paper->drawing, box, (Brush){NO_INK, INK_TEXT, 0.7, false});
    }
    char remark[32];
    lane_row_end(paper, "sectors", text_print(remark, sizeof remark, "%d bytes each", SECTOR_BYTES), false);
    lane_row_key(paper, "a word that a lane wants", "moved for nothing");
}

// Banks, or the passes of constant memory.
static void draw_units(Paper *paper, const AccessDetail *access, const AccessMap *map)
{
    bool has_banks = access->space == ACCESS_SHARED;
    char number[16];
    for (int i = 0; i < map->count; i++) {
        bool is_used = !paper->hides_answer && (!has_banks || map->words[i]);
        lane_row_fill(paper, lane_row_box(paper, i), is_used ? LANE_RUNS : LANE_OPEN,
                      text_print(number, sizeof number, "%d", i + !has_banks));
    }
    lane_row_end(paper, access_unit_name(access), "", false);
    for (int i = 0; has_banks && !paper->hides_answer && i < map->count; i++)
        drawing_label(paper->drawing, lane_row_box(paper, i), (Lettering){10, INK_TEXT, ANCHOR_MIDDLE, true},
                      text_print(number, sizeof number, "%.0d", map->words[i]));
    if (has_banks)
        lane_row_end(paper, "words", "one a pass", false);
}

static double target_x(const Paper *paper, const AccessMap *map, int lane)
{
    if (map->has_sectors)
        return word_x(map, map->of_lane[lane], map->word_of_lane[lane] + 0.5);
    Box box = lane_row_box(paper, map->of_lane[lane]);
    return box.x + box.width / 2;
}

static void draw_access(Paper *paper, const RunFacts *facts, const AccessDetail *access)
{
    const InstructionLabel *label = facts_instruction(facts, access->instruction);
    char text[48];
    lane_row_statement(paper, text_print(text, sizeof text, "%s memory:", access_space_name(access)),
                       label ? label->text : "");
    AccessMap map = access_map(access);
    for (int lane = 0; lane < WARP_LANES; lane++) {
        Box box = lane_row_box(paper, (int)access->first_lane + lane);
        bool takes_part = access->mask >> lane & 1;
        if (takes_part && !paper->hides_answer)
            drawing_line(paper->drawing, (Point){box.x + box.width / 2, box.y + box.height},
                         (Point){target_x(paper, &map, lane), box.y + LANE_PITCH + FAN_HEIGHT}, INK_MUTED,
                         0.7);
        lane_row_fill(paper, box, takes_part ? LANE_PRESENT : LANE_ABSENT,
                      text_print(text, sizeof text, "%d", lane));
    }
    lane_row_end(paper, "lane", "", false);
    paper->y += FAN_HEIGHT;
    // How many sectors or passes there are is the answer; how many banks, the machine.
    if (!paper->hides_answer && map.has_sectors)
        draw_sectors(paper, &map);
    else if (!paper->hides_answer || access->space == ACCESS_SHARED)
        draw_units(paper, access, &map);
    Buffer lead = {0}, rest = {0};
    if (paper->hides_answer)
        buffer_printf(&lead, "______ %s", map.has_sectors ? "sectors" : "passes");
    else
        access_say_cost(access, &lead, &rest);
    paper->y += 6;
    lane_row_statement(paper, lead.data, buffer_text(&rest));
    buffer_free(&lead);
    buffer_free(&rest);
}

bool lanes_draw_paper(View *view, Paper *paper, Error *error)
{
    (void)error;
    Timeline *timeline = view_timeline(view);
    WarpDetail *detail = alloc_new(1, sizeof *detail);
    timeline_detail(timeline, view_cursor(view).slot, view_cursor(view).cycle, detail);
    if (detail->cell.state != STATE_UNUSED && detail->has_lanes) {
        paper_begin(paper, LANE_FIGURE_WIDTH);
        draw_issues(paper, view, timeline_facts(timeline), detail);
        if (detail->access.space != ACCESS_NONE)
            draw_access(paper, timeline_facts(timeline), &detail->access);
    }
    free(detail);
    return true;
}
