#include "formats/trace/about.h"

#include "analysis/metrics.h"
#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "gpu/machine.h"
#include "settings/resolve.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT_KEY "warpstep-trace"

typedef enum AboutKeyKind { KEY_TEXT, KEY_SIZE, KEY_COUNT, KEY_NOTE, KEY_FLAG } AboutKeyKind;

// A line that stands for one field of RunFacts.
typedef struct AboutKey {
    const char *name;
    AboutKeyKind kind;
    size_t offset;
    uint32_t limit; // of a size
} AboutKey;

static const AboutKey keys[] = {
    {"gpu", KEY_TEXT, offsetof(RunFacts, gpu), 0},
    {"slots", KEY_SIZE, offsetof(RunFacts, slots), TIMELINE_MAX_ROWS},
    {"schedulers", KEY_SIZE, offsetof(RunFacts, schedulers), TIMELINE_MAX_SCHEDULERS},
    {"sm-slots", KEY_SIZE, offsetof(RunFacts, sm_slots), TIMELINE_MAX_ROWS},
    {"kernel", KEY_TEXT, offsetof(RunFacts, kernel), 0},
    {"policy", KEY_TEXT, offsetof(RunFacts, policy), 0},
    {"credit", KEY_TEXT, offsetof(RunFacts, credit), 0},
    {"instructions", KEY_COUNT, offsetof(RunFacts, counts.instructions), 0},
    {"lane-issues", KEY_COUNT, offsetof(RunFacts, counts.lane_issues), 0},
    {"active-lanes", KEY_COUNT, offsetof(RunFacts, counts.active_lanes), 0},
    {"load-requests", KEY_COUNT, offsetof(RunFacts, counts.load_requests), 0},
    {"load-sectors", KEY_COUNT, offsetof(RunFacts, counts.load_sectors), 0},
    {"shared-requests", KEY_COUNT, offsetof(RunFacts, counts.shared_requests), 0},
    {"shared-passes", KEY_COUNT, offsetof(RunFacts, counts.shared_passes), 0},
    {"store-requests", KEY_COUNT, offsetof(RunFacts, counts.store_requests), 0},
    {"store-sectors", KEY_COUNT, offsetof(RunFacts, counts.store_sectors), 0},
    {"least-load-sectors", KEY_COUNT, offsetof(RunFacts, counts.least_load_sectors), 0},
    {"least-store-sectors", KEY_COUNT, offsetof(RunFacts, counts.least_store_sectors), 0},
    {"least-shared-passes", KEY_COUNT, offsetof(RunFacts, counts.least_shared_passes), 0},
    {"busiest-unit", KEY_TEXT, offsetof(RunFacts, busiest_unit), 0},
    {"busiest-unit-cycles", KEY_COUNT, offsetof(RunFacts, busiest_unit_cycles), 0},
    {"deadlock", KEY_TEXT, offsetof(RunFacts, deadlock), 0},
    {"cut-short", KEY_FLAG, offsetof(RunFacts, hit_cycle_limit), 0},
    {"assumption", KEY_NOTE, offsetof(RunFacts, assumptions), 0},
    {"warning", KEY_NOTE, offsetof(RunFacts, warnings), 0},
};

bool trace_about_is_announced(const char *head, size_t length)
{
    for (const char *at = head, *end = head + length; at < end; at++) {
        const char *start = at + strspn(at, " \"");
        if (*start == '#' && text_starts(start + 1 + strspn(start + 1, " "), FORMAT_KEY ":"))
            return true;
        if (!(at = memchr(at, '\n', (size_t)(end - at))))
            break;
    }
    return false;
}

static bool read_size(const AboutKey *key, const char *value, uint32_t *size, Error *error)
{
    uint64_t number;
    if (!number_unsigned(value, NUMBER_UNSURE, &number, error))
        return false;
    if (number < 1 || number > key->limit)
        return error_set(error, "%" PRIu64 " is outside the limits of 1 to %" PRIu32, number, key->limit);
    if (*size && *size != number)
        return error_set(error, "an earlier line says %" PRIu32, *size);
    *size = (uint32_t)number;
    return true;
}

static bool read_field(Trace *trace, const AboutKey *key, const char *value, Error *error)
{
    void *field = (char *)&trace_about(trace)->facts + key->offset;
    switch (key->kind) {
    case KEY_SIZE:
        return read_size(key, value, field, error);
    case KEY_COUNT:
        return number_unsigned(value, NUMBER_UNSURE, field, error);
    case KEY_TEXT:
        *(const char **)field = *value ? trace_text(trace, value) : NULL;
        break;
    case KEY_NOTE:
        notes_add(field, "%s", value);
        break;
    case KEY_FLAG:
        *(bool *)field = text_same(value, "yes");
        break;
    }
    return true;
}

static Provenance provenance_named(const char *name)
{
    Provenance provenance = 0;
    while (provenance < PROVENANCE_COUNT && !text_same(name, provenance_name(provenance)))
        provenance++;
    return provenance;
}

static bool read_source(AboutReader *reader, const char *name, const char *value, Error *error)
{
    RunFacts *facts = &trace_about(reader->trace)->facts;
    Provenance provenance = provenance_named(value);
    // "Source: a textbook" is a remark, not a misspelt value.
    if (provenance == PROVENANCE_COUNT && strcmp(name, "Source") == 0) {
        notes_add(&facts->warnings,
                  "'Source: %.60s' is read as a remark, not as model, measured, sampled or drawn.", value);
        return true;
    }
    if (provenance == PROVENANCE_COUNT)
        return error_set(error, "'%.60s' is not model, measured, sampled or drawn", value);
    if (reader->has_source && facts->provenance != provenance)
        return error_set(error, "an earlier line says %s", provenance_name(facts->provenance));
    facts->provenance = provenance;
    reader->has_source = true;
    return true;
}

static bool read_format(const char *value, Error *error)
{
    uint64_t format;
    if (!number_unsigned(value, NUMBER_UNSURE, &format, NULL) || format != 1)
        return error_set(error, "the file is in format %.20s, and this program reads format 1", value);
    return true;
}

static bool read_dropped(Trace *trace, const char *value, Error *error)
{
    int64_t dropped;
    if (!number_integer(value, NUMBER_POINT, &dropped, error))
        return false;
    if (dropped > 0)
        notes_add(&trace_about(trace)->facts.warnings,
                  "The probe buffer overflowed and dropped %s stamp%s, so the trace is incomplete.",
                  units_count(dropped).text, text_plural(dropped));
    return true;
}

static void look_up_gpu(TraceAbout *about)
{
    Settings settings = {0};
    Machine machine;
    bool known = about->facts.gpu && settings_set(&settings, "gpu", about->facts.gpu, NULL) &&
                 machine_resolve(&settings, &machine, NULL);
    about->gpu_schedulers = known ? (uint32_t)machine.sm.schedulers : 0;
}

// "kernel 2" and "launch 2" name that launch.
static bool names_launch(const char *name, uint64_t *launch)
{
    size_t word = strlen("kernel");
    return (text_starts(name, "kernel") || text_starts(name, "launch")) && name[word] &&
           number_unsigned(name + word + 1, NUMBER_POINT, launch, NULL) && *launch < TRACE_LAUNCH_NAME_LIMIT;
}

static bool read_pair(AboutReader *reader, const char *name, const char *value, Error *error)
{
    uint64_t launch;
    if (text_same_name(name, FORMAT_KEY))
        return read_format(value, error);
    if (text_same_name(name, "source"))
        return read_source(reader, name, value, error);
    if (text_same_name(name, "dropped"))
        return read_dropped(reader->trace, value, error);
    if (names_launch(name, &launch))
        trace_name_launch(reader->trace, (uint32_t)launch, value);
    for (const AboutKey *key = keys; key < keys + COUNT_OF(keys); key++) {
        if (text_same_name(name, key->name) && !read_field(reader->trace, key, value, error))
            return false;
    }
    if (text_same_name(name, "gpu"))
        look_up_gpu(trace_about(reader->trace));
    return true;
}

bool trace_about_read(void *context, const char *text, int64_t line, Error *error)
{
    AboutReader *reader = context;
    if (text[0] != '#' || !strchr(text, ':'))
        return true;
    char *copy = text_copy(text + strspn(text, "#"));
    char *colon = strchr(copy, ':');
    *colon = '\0';
    const char *name = text_trim(copy);
    Error cause;
    bool read = read_pair(reader, name, text_trim(colon + 1), &cause) ||
                error_at(error, reader->file, line, "%s: %s", name, cause.message);
    free(copy);
    return read;
}

// One line, in which no cell that a spreadsheet might make of it starts as a formula.
static void write_text(Buffer *out, const char *name, const char *text)
{
    buffer_printf(out, "# %s: ", name);
    for (uint32_t before = 0, character; (character = unicode_next(&text)); before = character) {
        char encoded[5];
        if ((before == ',' || before == ';') && character < 0x80 && strchr("=+-@\"", (int)character))
            buffer_add_char(out, ' ');
        buffer_append(out, encoded, unicode_encode(unicode_harmless(character), encoded));
    }
    buffer_add_char(out, '\n');
}

static void write_field(const RunFacts *facts, const AboutKey *key, Buffer *out)
{
    const void *field = (const char *)facts + key->offset;
    uint64_t number = key->kind == KEY_SIZE    ? *(const uint32_t *)field
                      : key->kind == KEY_COUNT ? *(const uint64_t *)field
                                               : 0;
    if (number)
        buffer_printf(out, "# %s: %" PRIu64 "\n", key->name, number);
    if (key->kind == KEY_TEXT && *(const char *const *)field)
        write_text(out, key->name, *(const char *const *)field);
    if (key->kind == KEY_FLAG && *(const bool *)field)
        write_text(out, key->name, "yes");
    for (size_t index = 0; key->kind == KEY_NOTE && index < ((const Notes *)field)->count; index++)
        write_text(out, key->name, ((const Notes *)field)->items[index]);
}

static bool is_counted_out(const uint32_t *numbers, uint32_t count)
{
    return !numbers || numbers[count - 1] == count - 1 || (numbers[0] == 1 && numbers[count - 1] == count);
}

bool trace_about_states_slots(const RunFacts *facts)
{
    return is_counted_out(facts->slot_numbers, facts->slots) &&
           is_counted_out(facts->scheduler_numbers, facts->schedulers);
}

void trace_about_write(const Timeline *timeline, Buffer *out)
{
    RunFacts facts = *timeline_facts(timeline);
    // Leave out the counts that the rows give, so that they still follow an edited file. The model alone
    // knows more of lanes than its masks tell.
    if (facts.counts.instructions == timeline_metrics(timeline).state_cycles[STATE_SELECTED])
        facts.counts.instructions = 0;
    if (facts.provenance != PROVENANCE_MODEL || facts.warp_size != WARP_LANES)
        facts.counts.lane_issues = facts.counts.active_lanes = 0;
    if (facts.sm_slots == facts_row_count(&facts))
        facts.sm_slots = 0;
    if (!trace_about_states_slots(&facts))
        facts.slots = facts.schedulers = 0;
    buffer_printf(out, "# " FORMAT_KEY ": 1\n# source: %s\n", provenance_name(facts.provenance));
    for (const AboutKey *key = keys; key < keys + COUNT_OF(keys); key++)
        write_field(&facts, key, out);
}
