#include "timeline/window.h"

#include "base/alloc.h"

#include <stdlib.h>

typedef struct Filler {
    ChangeSink sink;
    Window *window;
    WarpCell *cells;
    Cycle *since;
} Filler;

static void on_change(ChangeSink *sink, Cycle cycle, uint32_t row, const WarpCell *cell)
{
    Filler *filler = (Filler *)sink;
    const WarpCell *held = &filler->cells[row];
    if (held->state != STATE_UNUSED) {
        uint64_t duration = cycle - filler->since[row];
        uint32_t mark = marks_add(&filler->window->marks, held, duration);
        span_track_add(&filler->window->store.tracks[row],
                       (StoredSpan){filler->since[row], (uint32_t)duration, mark, held->block});
    }
    filler->cells[row] = *cell;
    filler->since[row] = cycle;
}

void window_fill(Window *window, const SpanSource *source, Cycle from, Cycle to)
{
    uint32_t rows = facts_row_count(source->facts);
    window_free(window);
    *window = (Window){.store = {alloc_new(rows, sizeof(SpanTrack)), rows, NULL}, .from = from, .to = to};

    Filler filler = {
        {.change = on_change}, window, alloc_new(rows, sizeof(WarpCell)), alloc_new(rows, sizeof(Cycle))};
    for (uint32_t row = 0; row < rows; row++)
        filler.since[row] = from > 0 ? from - 1 : 0;
    source->replay(source->self, from, to, filler.cells, &filler.sink);
    for (uint32_t row = 0; row < rows; row++)
        on_change(&filler.sink, to, row, &WARP_CELL_UNUSED);
    window->store.marks = window->marks.items;
    free(filler.cells);
    free(filler.since);
}

void window_free(Window *window)
{
    for (uint32_t row = 0; row < window->store.row_count; row++)
        free(window->store.tracks[row].spans);
    free(window->store.tracks);
    marks_free(&window->marks);
}
