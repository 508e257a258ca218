#include "view/lanes/paper.h"

#include "base/alloc.h"
#include "base/text.h"
#include "view/lanes/cost.h"
#include "view/lanes/history.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_ISSUES = 12, FAN_HEIGHT = 70 };

static void draw_issue(LaneSheet *sheet, const RunFacts *facts, LaneIssue issue, uint32_t threads,
                       bool is_current)
{
    for (int lane = 0; lane < WARP_LANES; lane++) {
        LaneLook look = sheet->is_blank ? LANE_OPEN : issue.mask >> lane & 1 ? LANE_RUNS : LANE_IDLE;
        lane_sheet_fill(sheet, lane_sheet_box(sheet, lane), threads >> lane & 1 ? look : LANE_ABSENT, "");
    }
    char remark[32];
    text_print(remark, sizeof remark, "%s of %d lanes",
               sheet->is_blank ? "__" : units_count(__builtin_popcount(issue.mask)).text, WARP_LANES);
    lane_sheet_end_row(sheet, opcode_label(facts, issue.instruction).text, remark, is_current);
}

static void draw_issues(LaneSheet *sheet, const View *view, const RunFacts *facts, const WarpDetail *detail)
{
    LaneHistory history = lanes_history(view, MOST_ISSUES);
    bool has_idle_lanes = history.count || detail->active_lanes != UINT32_MAX;
    if (!has_idle_lanes && detail->access.space != ACCESS_NONE)
        return;
    char lead[96];
    text_print(lead, sizeof lead, "%s at cycle %" PRIu64 ".", warp_label(&detail->cell).text,
               view_cycle_number(view, view_cursor(view).cycle));
    lane_sheet_statement(sheet, lead, history.count ? "Its issues in order, the present one in bold." : "");
    if (!history.count)
        history = (LaneHistory){{{detail->cell.instruction, detail->active_lanes}}, 1, 0};
    lane_sheet_ruler(sheet);
    for (int i = 0; i < history.count; i++)
        draw_issue(sheet, facts, history.issues[i],
                   detail->existing_lanes ? detail->existing_lanes : UINT32_MAX, i == history.current);
    lane_sheet_key(sheet, "runs", "sits out");
}

// Sectors that do not adjoin stand further apart. Returns the x of a word, counted from its sector's first.
static double word_x(const Servers *servers, int sector, double word)
{
    const uint64_t *units = servers->sectors.units;
    double at = 0, length = 0;
    for (int i = 0; i < servers->count; i++) {
        length += i == 0 ? 0 : units[i] == units[i - 1] + 1 ? 0.5 : 2;
        at = i == sector ? length + word : at;
        length += servers->sector_words;
    }
    double pitch = fmin((LANE_RIGHT - LANE_LEFT - 2) / length, LANE_PITCH);
    return LANE_LEFT + at * pitch;
}

static void draw_sectors(LaneSheet *sheet, const AccessDetail *access, const Servers *servers)
{
    Touched words = touched_by(access, WORD_BYTES);
    Box box = lane_sheet_box(sheet, 0);
    for (int i = 0; i < servers->count; i++) {
        for (uint32_t word = 0; word < servers->sector_words; word++) {
            box.x = word_x(servers, i, word);
            box.width = word_x(servers, i, word + 1) - box.x;
            bool is_wanted = touched_holds(&words, servers->sectors.units[i] * servers->sector_words + word);
            Ink ink = sheet->looks.families[is_wanted ? FAMILY_SELECTED : FAMILY_SYNC].box.fill;
            drawing_box(sheet->drawing, box, (Brush){ink, box.width > 4 ? INK_PAPER : NO_INK, 0.6, false});
        }
        box.x = word_x(servers, i, 0);
        box.width = word_x(servers, i, servers->sector_words) - box.x;
        drawing_box(sheet->drawing, box, (Brush){NO_INK, INK_TEXT, 0.7, false});
    }
    char remark[32];
    lane_sheet_end_row(
        sheet, "sectors",
        text_print(remark, sizeof remark, "%" PRIu32 " bytes each", servers->sector_words * WORD_BYTES),
        false);
    lane_sheet_key(sheet, "a word that a lane wants", "moved for nothing");
}

// Banks, or the passes of constant memory.
static void draw_units(LaneSheet *sheet, const AccessDetail *access, const Servers *servers)
{
    bool has_banks = access->space == ACCESS_SHARED;
    char number[16];
    for (int i = 0; i < servers->count; i++) {
        bool is_used = !sheet->is_blank && (!has_banks || servers->words[i]);
        lane_sheet_fill(sheet, lane_sheet_box(sheet, i), is_used ? LANE_RUNS : LANE_OPEN,
                        text_print(number, sizeof number, "%d", i + !has_banks));
    }
    lane_sheet_end_row(sheet, servers->name, "", false);
    for (int i = 0; has_banks && !sheet->is_blank && i < servers->count; i++)
        drawing_label(sheet->drawing, lane_sheet_box(sheet, i),
                      (Lettering){10, INK_TEXT, ANCHOR_MIDDLE, true},
                      text_print(number, sizeof number, "%.0d", servers->words[i]));
    if (has_banks)
        lane_sheet_end_row(sheet, "words", "one a pass", false);
}

static double target_x(const LaneSheet *sheet, const AccessDetail *access, const Servers *servers, int lane)
{
    if (servers->sector_words)
        return word_x(servers, servers->of_lane[lane],
                      (double)(access->addresses[lane] / WORD_BYTES % servers->sector_words) + 0.5);
    Box box = lane_sheet_box(sheet, servers->of_lane[lane]);
    return box.x + box.width / 2;
}

static void draw_access(LaneSheet *sheet, const RunFacts *facts, const AccessDetail *access)
{
    const InstructionLabel *label = facts_instruction(facts, access->instruction);
    char text[48];
    lane_sheet_statement(sheet, text_print(text, sizeof text, "%s memory:", access_space_name(access)),
                         label ? label->text : "");
    Servers servers = access_servers(access);
    for (int lane = 0; lane < WARP_LANES; lane++) {
        Box box = lane_sheet_box(sheet, lane);
        bool takes_part = access->mask >> lane & 1;
        if (takes_part && !sheet->is_blank)
            drawing_line(sheet->drawing, (Point){box.x + box.width / 2, box.y + box.height},
                         (Point){target_x(sheet, access, &servers, lane), box.y + LANE_PITCH + FAN_HEIGHT},
                         INK_MUTED, 0.7);
        lane_sheet_fill(sheet, box, takes_part ? LANE_PRESENT : LANE_ABSENT,
                        text_print(text, sizeof text, "%d", lane));
    }
    lane_sheet_end_row(sheet, "lane", "", false);
    sheet->y += FAN_HEIGHT;
    // How many sectors or passes there are is the answer; how many banks, the machine.
    if (!sheet->is_blank && servers.sector_words)
        draw_sectors(sheet, access, &servers);
    else if (!sheet->is_blank || access->space == ACCESS_SHARED)
        draw_units(sheet, access, &servers);
    Buffer lead = {0}, rest = {0};
    if (sheet->is_blank)
        buffer_printf(&lead, "______ %s", servers.sector_words ? "sectors" : "passes");
    else
        access_say_cost(access, &lead, &rest);
    sheet->y += 6;
    lane_sheet_statement(sheet, lead.data, buffer_text(&rest));
    buffer_free(&lead);
    buffer_free(&rest);
}

bool lanes_figure_draw(LaneSheet *sheet, const View *view)
{
    Timeline *timeline = workspace_run(view_workspace(view))->timeline;
    WarpDetail *detail = alloc_new(1, sizeof *detail);
    timeline_detail(timeline, view_cursor(view).slot, view_cursor(view).cycle, detail);
    bool is_known = detail->cell.state != STATE_UNUSED && detail->has_lanes;
    if (is_known)
        draw_issues(sheet, view, timeline_facts(timeline), detail);
    if (is_known && detail->access.space != ACCESS_NONE)
        draw_access(sheet, timeline_facts(timeline), &detail->access);
    free(detail);
    return is_known;
}
