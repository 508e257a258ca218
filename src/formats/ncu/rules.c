// The default details page has no stall metrics, but the advice in it quotes the largest.
#include "formats/ncu/reader.h"

#include "base/alloc.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

// From the rule CPIStall of Nsight Compute 2023.1 and 2026.1.
static const struct {
    const char *words;
    WarpState state;
} phrases[] = {
    {"dependency on a L1TEX", STATE_LONG_SCOREBOARD},
    {"queue for local and global", STATE_LG_THROTTLE},
    {"local/global instruction queue", STATE_LG_THROTTLE}, // unverified
    {"dependency on a MIO", STATE_SHORT_SCOREBOARD},
    {"dependency on an MIO", STATE_SHORT_SCOREBOARD}, // unverified
    {"MIO (memory input/output) instruction queue", STATE_MIO_THROTTLE},
    {"MIO instruction queue", STATE_MIO_THROTTLE}, // unverified
    {"queue for texture", STATE_TEX_THROTTLE},
    {"CTA barrier", STATE_BARRIER},
    {"memory barrier", STATE_MEMBAR},
    {"fixed latency", STATE_WAIT},
    {"execution pipe", STATE_MATH_PIPE_THROTTLE},
    {"immediate constant", STATE_IMC_MISS},
    {"instruction cache", STATE_NO_INSTRUCTION},
    {"branch target", STATE_BRANCH_RESOLVING},
    {"scheduler to select", STATE_NOT_SELECTED},
    {"EXIT", STATE_DRAIN},
    {"dispatch stall", STATE_DISPATCH_STALL},
    {"sleep state", STATE_SLEEPING},
    {"WARPGROUP", STATE_GMMA},
    {"miscellaneous", STATE_MISC},
};

// The percentage that follows `words`, as a share; NaN if there is none.
static double share_after(const char *text, const char *words)
{
    const char *at = text_find(text, words);
    char digits[16];
    double percent = 0;
    if (!at)
        return NAN;
    at += strlen(words);
    text_assign(digits, MIN(sizeof digits, strcspn(at, "% ") + 1), at);
    bool is_share = number_real(digits, NUMBER_UNSURE, &percent, NULL) && percent >= 0 && percent <= 100;
    return is_share ? percent / 100 : NAN;
}

void rule_store(NcuReader *reader, size_t kernel, const char *description)
{
    double *metrics = reader->profile->kernels[kernel].metrics;
    double excess = share_after(description, "excessive sectors (");
    if (!isnan(excess))
        metrics[METRIC_EXCESS_SECTORS] = excess;
    double busiest = share_after(description, "highest-utilized pipeline (");
    if (!isnan(busiest) && (text_starts(description, "FP64") || text_starts(description, "Tensor")))
        metrics[text_starts(description, "FP64") ? NCU_FP64_PIPE : NCU_TENSOR_PIPE] = busiest;
    const char *stall = text_find(description, "being stalled");
    if (!stall)
        return;
    char sentence[256];
    text_assign(sentence, MIN(sizeof sentence, strcspn(stall, ".") + 1), stall);
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (text_find(sentence, phrases[i].words)) {
            reader->drafts[kernel].sums.states[STATES_FROM_RULES][phrases[i].state] =
                share_after(stall, "represents about ");
            return;
        }
    }
}
