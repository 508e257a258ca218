// What the parts of the Nsight Compute reader share.
#pragma once

#include "analysis/profile/profile.h"
#include "base/intern.h"
#include "formats/csv/table.h"

// What is gathered of a launch while the file is read.
typedef struct {
    uint8_t ranks[NCU_VALUE_COUNT]; // of the name that gave each metric; 0 if none has
    ProfileSums sums;
    size_t instruction_capacity;
    bool has_source;
} Draft;

typedef struct {
    Profile *profile;
    Draft *drafts; // a kernel each
    size_t kernel_capacity, draft_capacity;
    Table *table;
    const char *file;
    Notes *warnings;
    Error *error;
    NumberStyle style; // as the metrics themselves have proved it, if they have
    bool is_forbidden; // ncu said ERR_NVGPUCTRPERM
    bool has_source_header;
    int64_t cut_line; // of a last row that was left out, or 0
} NcuReader;

// As it is shown, and as pages are matched by. The caller frees it.
char *reader_kernel_name(const char *text);

// Appends a launch, which is then the last. Fails past NCU_MAX_LAUNCHES.
bool reader_add_kernel(NcuReader *reader, const char *name, int64_t line);

void reader_warn_cut(NcuReader *reader, const Row *row);

// A count or ratio as ncu prints it, under the column or metric called `name`; NaN for "n/a" and its kin.
bool reader_number(NcuReader *reader, const char *text, const char *name, int64_t line, double *value);

// --- metrics.c: the names of metrics, old and new ---

typedef enum { SLOT_NONE, SLOT_METRIC, SLOT_STATE, SLOT_DEVICE_NAME } SlotKind;

// Where the values under one name go.
typedef struct {
    SlotKind kind;
    int index; // into ProfileKernel.metrics, or a WarpState; STATE_COUNT for a strange one
    StatesOrigin origin;
    uint8_t rank; // a higher one wins
    double scale; // from the file's unit to ours
} MetricSlot;

// `unit` is NULL where the file has lost it. Fails for a unit that is not known.
bool metric_find(const char *name, const char *unit, MetricSlot *slot, Error *error);
bool metric_store(NcuReader *reader, size_t kernel, MetricSlot slot, const char *name, const char *text,
                  int64_t line);

// --- rules.c ---

// Takes what metrics there are from the wording of a piece of the profiler's advice.
void rule_store(NcuReader *reader, size_t kernel, const char *description);

// --- counter_pages.c: the details and raw pages ---

typedef struct CounterPage CounterPage;

bool counter_page_is_header(const Row *row);
// For the table's present header.
CounterPage *counter_page_new(const Row *header);
bool counter_page_take(CounterPage *page, NcuReader *reader, const Row *row);
void counter_page_free(CounterPage *page);

// --- source_page.c ---

typedef struct SourcePage SourcePage;

bool source_page_is_header(const Row *row);
// A row such as "Kernel Name","saxpy" that stands above a header.
bool source_page_is_title(const Row *row);
SourcePage *source_page_new(void);
// Takes titles and headers too.
bool source_page_take(SourcePage *page, NcuReader *reader, const Row *row);
void source_page_free(SourcePage *page);

// --- failures.c ---

bool ncu_refuse_forbidden(const char *file, int64_t line, Error *error);
bool ncu_refuse_source_page(const char *file, int64_t line, Error *error);
