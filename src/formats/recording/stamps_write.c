#include "base/text.h"
#include "formats/csv/row.h"
#include "formats/recording/capture_files.h"

#include <math.h>

static void write_row(const StampedWarp *warp, uint64_t cycle, const Stamp *stamp, Buffer *out)
{
    char pc[16] = "", mask[16] = "", dropped[16] = "";
    if (stamp)
        text_print(pc, sizeof pc, "0x%04x", stamp->pc);
    if (stamp && stamp->mask)
        text_print(mask, sizeof mask, "0x%08x", stamp->mask);
    if (!stamp && warp->dropped)
        text_print(dropped, sizeof dropped, "%u", warp->dropped);
    CsvRow row = {.out = out};
    csv_row_unsigned(&row, warp->block);
    csv_row_unsigned(&row, warp->warp);
    csv_row_unsigned(&row, warp->slot);
    csv_row_unsigned(&row, cycle);
    csv_row_text(&row, pc);
    csv_row_text(&row, mask);
    csv_row_text(&row, dropped);
    csv_row_end(&row);
}

void stamps_write(const Stamps *stamps, Buffer *out)
{
    buffer_printf(out, "# sm: %u\n# slowdown_ppm: %ld\n", stamps->sm, lround(stamps->slowdown * 1e6));
    for (size_t i = 0; i < stamps->site_count; i++)
        buffer_printf(out, "# site: 0x%04x\n", stamps->sites[i]);
    csv_row_of(out, stamp_column_names, STAMP_COLUMNS);
    buffer_add_char(out, '\n');
    for (const StampedWarp *warp = stamps->warps; warp < stamps->warps + stamps->warp_count; warp++) {
        write_row(warp, warp->start, NULL, out);
        for (const Stamp *stamp = stamps->items + warp->first;
             stamp < stamps->items + warp->first + warp->count; stamp++)
            write_row(warp, stamp->cycle, stamp, out);
    }
}
