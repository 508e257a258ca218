#include "analysis/occupancy_words.h"

#include "analysis/occupancy_curve.h"
#include "base/text.h"
#include "base/units.h"

#define N(count) units_count(count).text

// "a, b and c", an item at a time.
typedef struct {
    Buffer items[8];
    int count;
} List;

static Buffer *next_item(List *list)
{
    return &list->items[list->count++];
}

static void finish_list(List *list, Buffer *out)
{
    for (int i = 0; i < list->count; i++) {
        buffer_add(out, i == 0 ? "" : i + 1 < list->count ? ", " : " and ");
        buffer_add(out, buffer_text(&list->items[i]));
        buffer_free(&list->items[i]);
    }
}

static void add_counted(Buffer *out, int64_t count, const char *noun)
{
    buffer_printf(out, "%s %s%s", N(count), noun, text_plural(count));
}

static void add_amount(Buffer *out, Limit limit, int amount)
{
    if (limit == LIMIT_REGISTERS) {
        add_counted(out, amount, "register");
        buffer_add(out, " a thread");
    } else if (limit == LIMIT_SHARED_MEMORY) {
        buffer_printf(out, "%s shared", units_bytes(amount).text);
    } else {
        add_counted(out, amount, limit == LIMIT_BARRIERS ? "barrier" : "thread");
    }
}

void occupancy_say_needs(const Occupancy *occupancy, Buffer *out)
{
    const BlockNeeds *needs = &occupancy->needs;
    List list = {0};
    add_amount(next_item(&list), LIMIT_WARPS, needs->threads);
    if (needs->regs)
        add_amount(next_item(&list), LIMIT_REGISTERS, needs->regs);
    if (needs->smem)
        add_amount(next_item(&list), LIMIT_SHARED_MEMORY, needs->smem);
    if (needs->barriers)
        add_amount(next_item(&list), LIMIT_BARRIERS, needs->barriers);
    finish_list(&list, out);
}

void occupancy_say_limiters(const Occupancy *occupancy, Buffer *out)
{
    List list = {0};
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (occupancy_is_limited_by(occupancy, limit))
            buffer_add(next_item(&list), limit_words(limit));
    finish_list(&list, out);
}

void occupancy_say_result(const Occupancy *occupancy, Buffer *out)
{
    if (occupancy->blocks == 0) {
        char why[256];
        occupancy_explain_misfit(occupancy, why, sizeof why);
        buffer_printf(out, "No block fits: %s.", why);
        return;
    }
    add_counted(out, occupancy->blocks, "block");
    buffer_printf(out, " an SM, %d of %d warps: %s occupancy, limited by ", occupancy->warps,
                  occupancy->sm.max_warps, units_percent(occupancy->fraction).text);
    occupancy_say_limiters(occupancy, out);
    buffer_add(out, ".");
}

static void say_division(const LimitUse *use, Buffer *out)
{
    buffer_printf(out, "%s / %s = %s", N(use->capacity), N(use->taken), N(use->blocks));
}

static void say_registers(const Occupancy *occupancy, Buffer *out)
{
    const SmLimits *sm = &occupancy->sm;
    const LimitUse *use = &occupancy->limits[LIMIT_REGISTERS];
    int regs = occupancy->needs.regs;
    if (sm->allocation == ALLOCATE_BY_WARP) {
        buffer_printf(out, "%d x %d = %s a warp", regs, occupancy->sm.warp_size,
                      N(regs * occupancy->sm.warp_size));
        if (occupancy->warp_regs != regs * occupancy->sm.warp_size)
            buffer_printf(out, ", rounded up to %s", N(occupancy->warp_regs));
        buffer_printf(out, "; %s / %s = %d warps a %s; %d x %d / %d = %d",
                      N(sm->max_regs / sm->warp_granularity), N(occupancy->warp_regs),
                      occupancy->partition_warps, sm->warp_granularity == 4 ? "quarter" : "half",
                      sm->warp_granularity, occupancy->partition_warps, occupancy->block_warps, use->blocks);
        return;
    }
    buffer_printf(out, "%d x %s = %s a block", regs, N(occupancy->needs.threads), N(use->asked));
    if (use->taken != use->asked)
        buffer_printf(out, ", rounded up to %s (warps by %d, registers by %d)", N(use->taken),
                      sm->warp_granularity, sm->reg_unit);
    buffer_add(out, "; ");
    say_division(use, out);
}

static void say_shared_memory(const Occupancy *occupancy, Buffer *out)
{
    const LimitUse *use = &occupancy->limits[LIMIT_SHARED_MEMORY];
    int reserved = occupancy->sm.reserved_smem;
    buffer_printf(out, "%s B", N(use->asked));
    if (reserved)
        buffer_printf(out, " + %s reserved", N(reserved));
    if (use->taken != use->asked + reserved)
        buffer_printf(out, ", rounded up to %s", N(use->taken));
    buffer_add(out, "; ");
    say_division(use, out);
}

void occupancy_say_working(const Occupancy *occupancy, Limit limit, Buffer *out)
{
    const LimitUse *use = &occupancy->limits[limit];
    if (use->blocks == 0) {
        char why[256];
        occupancy_explain_limit_misfit(occupancy, limit, why, sizeof why);
        buffer_add(out, why);
    } else if (use->capacity == 0) {
        buffer_add(out, "no limit on this machine");
    } else if (use->taken == 0) {
        buffer_add(out, limit == LIMIT_REGISTERS ? "not known: set regs" : "none used");
    } else if (limit == LIMIT_WARPS) {
        buffer_printf(out, "%s threads / %d %s ", N(occupancy->needs.threads), occupancy->sm.warp_size,
                      occupancy->needs.threads % occupancy->sm.warp_size ? "rounds up to" : "=");
        add_counted(out, use->taken, "warp");
        buffer_add(out, "; ");
        say_division(use, out);
    } else if (limit == LIMIT_BLOCKS) {
        buffer_printf(out, "an SM holds at most %s", N(use->capacity));
    } else if (limit == LIMIT_REGISTERS) {
        say_registers(occupancy, out);
    } else if (limit == LIMIT_SHARED_MEMORY) {
        say_shared_memory(occupancy, out);
    } else {
        say_division(use, out);
    }
}

void occupancy_break_working(Buffer *working, int columns)
{
    size_t line = 0, last_step = 0;
    for (size_t i = 1; i <= working->length; i++) {
        if (i < working->length && working->data[i - 1] != ';')
            continue;
        if ((int)(i - line) > columns && last_step > line) {
            working->data[last_step] = '\n';
            line = last_step + 1;
        }
        last_step = i;
    }
}

static const char *plain_oversight(const Occupancy *occupancy, Limit limit)
{
    if (limit == LIMIT_WARPS)
        return "that a block takes whole warps";
    if (limit == LIMIT_REGISTERS)
        return "how registers are rounded";
    return occupancy->sm.reserved_smem ? "the shared memory that each block reserves"
                                       : "how shared memory is rounded";
}

void occupancy_say_plain(const Occupancy *occupancy, Buffer *out)
{
    if (occupancy->blocks == 0 || occupancy->plain_blocks == occupancy->blocks)
        return;
    Limit tightest = 0;
    while (occupancy->limits[tightest].plain_blocks != occupancy->plain_blocks)
        tightest++;
    const LimitUse *use = &occupancy->limits[tightest];
    buffer_printf(out, "Plain division says %d blocks, %s (", occupancy->plain_blocks,
                  units_percent(occupancy_plain_fraction(occupancy)).text);
    if (tightest == LIMIT_WARPS)
        buffer_printf(out, "%s / %s threads", N(use->capacity * occupancy->sm.warp_size),
                      N(occupancy->needs.threads));
    else if (tightest == LIMIT_BLOCKS)
        buffer_add(out, "the limit on blocks");
    else
        buffer_printf(out, "%s / %s %s", N(use->capacity), N(use->asked),
                      tightest == LIMIT_SHARED_MEMORY ? "bytes" : limit_words(tightest));
    buffer_add(out, "): it leaves out ");
    List list = {0};
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (occupancy_is_limited_by(occupancy, limit))
            buffer_add(next_item(&list), plain_oversight(occupancy, limit));
    finish_list(&list, out);
    buffer_add(out, ".");
}

// What no block asked for, though it may have been handed out.
static int64_t unasked(const Occupancy *occupancy, Limit limit)
{
    const LimitUse *use = &occupancy->limits[limit];
    return use->capacity && use->asked ? use->capacity - use->asked * occupancy->blocks : 0;
}

static void add_rounding(const Occupancy *occupancy, Limit limit, const char *where, Buffer *out)
{
    const LimitUse *use = &occupancy->limits[limit];
    if (use->taken != use->asked)
        buffer_printf(out, " (%s %s)", N((use->taken - use->asked) * occupancy->blocks), where);
}

void occupancy_say_waste(const Occupancy *occupancy, Buffer *out)
{
    if (occupancy->blocks == 0)
        return;
    List list = {0};
    int empty_lanes = occupancy->block_warps * occupancy->sm.warp_size - occupancy->needs.threads;
    if (unasked(occupancy, LIMIT_WARPS))
        add_counted(next_item(&list), unasked(occupancy, LIMIT_WARPS), "warp slot");
    if (empty_lanes)
        buffer_printf(next_item(&list), "%d lane%s of each block's last warp", empty_lanes,
                      text_plural(empty_lanes));
    if (unasked(occupancy, LIMIT_REGISTERS)) {
        Buffer *item = next_item(&list);
        add_counted(item, unasked(occupancy, LIMIT_REGISTERS), "register");
        add_rounding(occupancy, LIMIT_REGISTERS, "lost to rounding", item);
    }
    if (unasked(occupancy, LIMIT_SHARED_MEMORY)) {
        Buffer *item = next_item(&list);
        buffer_printf(item, "%s bytes of shared memory", N(unasked(occupancy, LIMIT_SHARED_MEMORY)));
        add_rounding(occupancy, LIMIT_SHARED_MEMORY, "reserved or rounded", item);
    }
    if (list.count == 0)
        return;
    buffer_add(out, "Unused: ");
    finish_list(&list, out);
    buffer_add(out, ".");
}

static void say_headroom(const Occupancy *occupancy, Buffer *out)
{
    List list = {0};
    for (Limit limit = LIMIT_REGISTERS; limit <= LIMIT_SHARED_MEMORY; limit++) {
        int most = occupancy_most_allowed(occupancy, limit, occupancy->blocks);
        if (limit == LIMIT_REGISTERS && occupancy->sm.max_thread_regs && most > occupancy->sm.max_thread_regs)
            most = occupancy->sm.max_thread_regs;
        if (occupancy->limits[limit].capacity && most >= 0)
            add_amount(next_item(&list), limit, most);
    }
    buffer_add(out, list.count ? "That holds up to " : "Every slot is filled");
    finish_list(&list, out);
    buffer_add(out, ".");
}

// Every limiter has to give way, and the slots and the block limit cannot.
static bool say_next_block(const Occupancy *occupancy, Buffer *out)
{
    int wanted = occupancy->blocks + 1;
    int most[LIMIT_COUNT];
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        most[limit] = limit == LIMIT_WARPS ? -1 : occupancy_most_allowed(occupancy, limit, wanted);
        if (occupancy_is_limited_by(occupancy, limit) && most[limit] < 0)
            return false;
    }
    List list = {0};
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (occupancy_is_limited_by(occupancy, limit))
            add_amount(next_item(&list), limit, most[limit]);
    buffer_add(out,
               wanted == 1 ? "A block would fit with at most " : "One more block would fit with at most ");
    finish_list(&list, out);
    buffer_add(out, ".");
    return true;
}

void occupancy_say_advice(const Occupancy *occupancy, Buffer *out)
{
    if (occupancy->warps == occupancy->sm.max_warps) {
        say_headroom(occupancy, out);
        return;
    }
    bool has_spoken = say_next_block(occupancy, out);
    Occupancy best = occupancy_of_best_block(occupancy);
    if (best.warps > occupancy->warps)
        buffer_printf(out, "%sBlocks of %d threads would give %s.", has_spoken ? " " : "", best.needs.threads,
                      units_percent(best.fraction).text);
}

void occupancy_say_waves(const Occupancy *occupancy, const Launch *launch, Buffer *out)
{
    int64_t wave = (int64_t)occupancy->blocks * launch->sms;
    if (wave == 0)
        return;
    if (launch->sms > 1)
        buffer_printf(out, "%d SMs hold %s blocks, %s threads, at once.%s", launch->sms, N(wave),
                      N(wave * occupancy->needs.threads), launch->blocks > 1 ? " " : "");
    if (launch->blocks == 1)
        return;
    int64_t waves = (launch->blocks + wave - 1) / wave;
    int64_t last = launch->blocks - (waves - 1) * wave;
    buffer_printf(out, "The grid's %s blocks run in ", N(launch->blocks));
    add_counted(out, waves, "wave");
    if (last == wave)
        buffer_add(out, waves > 1 ? ", all full." : ", which is full.");
    else
        buffer_printf(out, "%s %s full.", waves > 1 ? "; the last, the tail, is" : ", which is",
                      units_percent((double)last / (double)wave).text);
}
