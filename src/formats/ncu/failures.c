// What ncu leaves behind when there is nothing to read, and the command that would do better.
#include "formats/ncu/ncu.h"

#include "base/alloc.h"
#include "base/text.h"
#include "formats/ncu/reader.h"

#include <string.h>

#define AGAIN(command, page)                                                                                 \
    " Profile again with:\n  " command                                                                       \
    "\nor, from a report that you kept:\n  ncu --import report.ncu-rep --csv --page " page " > profile.csv"

typedef enum {
    SIGN_NONE,
    SIGN_BANNER,
    SIGN_ERROR,
    SIGN_NO_KERNELS,
    SIGN_REPORT,
    SIGN_SESSION,
    SIGN_TABLE,
    SIGN_SOURCE_TABLE,
    SIGN_FORBIDDEN
} FailureSign;

typedef struct {
    FailureSign sign; // the most telling
    int64_t line;
    const char *text; // of that line, which ends in a newline or a NUL
} FailureEvidence;

static bool line_has(const char *line, const char *words)
{
    return memmem(line, strcspn(line, "\n"), words, strlen(words)) != NULL;
}

static FailureSign sign_of(const char *line, bool follows_rule)
{
    bool is_banner = text_starts(line, "==PROF==") || text_starts(line, "==WARNING==");
    bool is_error = text_starts(line, "==ERROR==");
    if ((is_banner || is_error || text_starts(line, "ERR_")) && line_has(line, "ERR_NVGPUCTRPERM"))
        return SIGN_FORBIDDEN;
    if (follows_rule && (text_starts(line, "Address ") || text_starts(line, "Line No ")) &&
        line_has(line, " Source"))
        return SIGN_SOURCE_TABLE;
    if (text_starts(line, "Metric Name ") && line_has(line, " Metric Unit"))
        return SIGN_TABLE;
    if (text_starts(line + (*line == '"'), "Session Attribute"))
        return SIGN_SESSION;
    if (follows_rule && ((text_starts(line, "Metric Name") && line_has(line, "Metric Value")) ||
                         (line_has(line, "__") && (line_has(line, ".avg") || line_has(line, ".sum"))) ||
                         text_starts(line, "device__attribute") || text_starts(line, "DRAM Frequency") ||
                         text_starts(line, "Memory Frequency") || text_starts(line, "Block Limit ") ||
                         text_starts(line, "Block Size ") || text_starts(line, "One or More Eligible")))
        return SIGN_TABLE;
    if (is_banner && line_has(line, "Report: "))
        return SIGN_REPORT;
    if (is_banner && line_has(line, "No kernels were profiled"))
        return SIGN_NO_KERNELS;
    return is_error ? SIGN_ERROR : is_banner ? SIGN_BANNER : SIGN_NONE;
}

static FailureEvidence examine(const char *head, size_t length)
{
    FailureEvidence finding = {0};
    bool follows_rule = false;
    int64_t number = 1;
    for (const char *line = head; line < head + length; number++) {
        line += strspn(line, " \t");
        FailureSign sign = sign_of(line, follows_rule);
        if (sign > finding.sign)
            finding = (FailureEvidence){sign, number, line};
        follows_rule = text_starts(line, "-----");
        line += strcspn(line, "\n") + 1;
    }
    return finding;
}

bool ncu_failure_detect(const char *head, size_t length)
{
    return examine(head, length).sign != SIGN_NONE;
}

bool ncu_printed_details_detect(const char *head, size_t length)
{
    return examine(head, length).sign == SIGN_TABLE;
}

bool ncu_printed_source_detect(const char *head, size_t length)
{
    return examine(head, length).sign == SIGN_SOURCE_TABLE;
}

bool ncu_refuse_source_page(const char *file, int64_t line, Error *error)
{
    return error_at(
        error, file, line,
        "this source page has no samples by instruction: it needs the SASS view (--print-source sass "
        "or cuda,sass) and the source counters. Make one with:\n  " NCU_SOURCE_COMMAND);
}

bool ncu_refuse_forbidden(const char *file, int64_t line, Error *error)
{
    return error_at(
        error, file, line,
        "ncu was not allowed to read the GPU's performance counters (ERR_NVGPUCTRPERM), so nothing "
        "was profiled. Run it as root:\n  sudo " NCU_RAW_COMMAND "\n"
        "In a container, add --cap-add=SYS_ADMIN. To allow all users, load the nvidia module with "
        "NVreg_RestrictProfilingToAdminUsers=0.\nWithout any rights, this records the launches for "
        "the model:\n  warpstep record -o recording -- ./your-program");
}

Profile *ncu_failure_read(Input *input, Notes *warnings, Progress *progress, Error *error)
{
    (void)warnings;
    (void)progress;
    const char *file = input_name(input);
    const char *head = NULL;
    size_t length = 0;
    if (!input_peek(input, &head, &length, error))
        return NULL;
    FailureEvidence found = examine(head, length);
    int quoted = found.text ? (int)MIN(strcspn(found.text, "\n"), 400) : 0;
    if (found.sign == SIGN_FORBIDDEN)
        ncu_refuse_forbidden(file, found.line, error);
    else if (found.sign == SIGN_SESSION)
        error_at(
            error, file, found.line,
            "this is Nsight Compute's session page, which holds no metrics." AGAIN(NCU_RAW_COMMAND, "raw"));
    else if (found.sign == SIGN_REPORT)
        error_at(error, file, found.line,
                 "this is only ncu's log; the metrics went into the report that it names (%.*s). Open that "
                 "file, or export it with:\n  ncu --import report.ncu-rep --csv --page raw > profile.csv",
                 quoted, found.text);
    else
        error_at(
            error, file, found.line,
            "ncu profiled no kernel, so there are no rows (%.*s). Check that the program runs and launches "
            "one, then:\n  ncu --target-processes all --set full --csv --page raw --log-file profile.csv "
            "./your-program",
            quoted, found.text ? found.text : "");
    return NULL;
}
