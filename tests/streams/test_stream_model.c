// CUDA's stream rules, in units of a millisecond.
#include "analysis/streams/explain.h"
#include "analysis/streams/verdict.h"
#include "base/alloc.h"
#include "base/text.h"
#include "streams/stream_program.h"
#include "support/dice.h"
#include "support/support.h"

#include <string.h>

enum { MS = 1000000 };

static Schedule *run(const char *settings, const char *calls, Error *error)
{
    Buffer text = {0};
    buffer_printf(&text, "%s%s", calls, settings);
    Settings effective;
    Schedule *schedule =
        stream_program_run("s.warp", text.data, text.length, NULL, &effective, NULL, NULL, error);
    buffer_free(&text);
    return schedule;
}

static Schedule *run_well(const char *settings, const char *calls)
{
    Error error = {0};
    Schedule *schedule = run(settings, calls, &error);
    ck_assert_msg(schedule, "%s\n%s", error.message, calls);
    return schedule;
}

static double span_of(const char *settings, const char *calls)
{
    Schedule *schedule = run_well(settings, calls);
    double span = (double)schedule_span_ns(schedule) / MS;
    schedule_free(schedule);
    return span;
}

#define STREAMS "repeat 4 as i\nstream s{i}\nend\n"
#define EACH(calls) "repeat 4 as i\n" calls "end\n"
#define IN "copy h2d 1ms on s{i}\n"
#define WORK "launch k 1ms on s{i}\n"
#define OUT "copy d2h 1ms on s{i}\n"

// Harris, "How to Overlap Data Transfers in CUDA C/C++"
START_TEST(the_order_of_issue_matters_on_old_gpus)
{
    const char *by_chunk = STREAMS EACH(IN WORK OUT), *by_stage = STREAMS EACH(IN) EACH(WORK) EACH(OUT);
    ck_assert_double_eq(span_of("", EACH("copy h2d 1ms\nlaunch k 1ms\ncopy d2h 1ms\n")), 12);
    ck_assert_double_eq(span_of("gpu c1060\n", by_chunk), 12);
    ck_assert_double_eq(span_of("gpu c1060\n", by_stage), 8);
    ck_assert_double_eq(span_of("gpu c2050\n", by_chunk), 6);
    ck_assert_double_eq(span_of("gpu c2050\n", by_stage), 9);
    const char *const later[] = {"gpu k20\n", "gpu h100\n", "gpu toy\n"};
    for (size_t i = 0; i < COUNT_OF(later); i++) {
        ck_assert_double_eq(span_of(later[i], by_chunk), 6);
        ck_assert_double_eq(span_of(later[i], by_stage), 6);
    }
    ck_assert_double_eq(span_of("copy-engines 1\n", by_chunk), 8);
    ck_assert_double_eq(span_of("gpu g80\n", by_stage), 12);
}
END_TEST

#define AB "stream a\nstream b\n"
#define SMALL(where) "launch k 1ms share=10% " where "\n"

// Measured on an H100, with the legacy and the per-thread default stream.
static const struct {
    const char *calls;
    double legacy, per_thread;
} MEASURED[] = {
    {AB SMALL("on a") SMALL("on b"), 1, 1},
    {AB SMALL("on a") SMALL("") SMALL("on b"), 3, 1},
    {"stream a non-blocking\nstream b non-blocking\n" SMALL("on a") SMALL("") SMALL("on b"), 1, 1},
    {AB SMALL("on a") "record e on a\nwait e on b\n" SMALL("on b"), 2, 2},
    {AB SMALL("on a") "wait e on b\n" SMALL("on b"), 1, 1},
    {AB SMALL("on a") "destroy a\n", 1, 1},
    {AB SMALL("on a") "destroy a\n" SMALL("on b"), 1, 1},
    {AB SMALL("on a") "sync a\n" SMALL("on b"), 2, 2},
};

START_TEST(spans_are_those_measured)
{
    ck_assert_double_eq(span_of("", MEASURED[_i].calls), MEASURED[_i].legacy);
    ck_assert_double_eq(span_of("default-stream per-thread\n", MEASURED[_i].calls), MEASURED[_i].per_thread);
    ck_assert_double_eq_tol(span_of("gpu h100\n", MEASURED[_i].calls), MEASURED[_i].legacy, 0.02);
}
END_TEST

// When the last operation of the file starts, and why.
static const struct {
    const char *calls;
    double start;
    const char *reason;
} STARTS[] = {
    {AB "copy h2d 1ms on a\nlaunch k 1ms on a\ncopy h2d 1ms on b\nlaunch m 1ms on b\n", 2,
     "before it in stream b"},
    {AB "launch k 2ms on a\nrecord e on a\ncopy h2d 1ms on b\nwait e on b\nlaunch m 1ms on b\n", 2,
     "event e, which was recorded after k on stream a"},
    {AB SMALL("on a") "record e on a\nwait e on b\n" SMALL("on a") "record e on a\n" SMALL("on b"), 1,
     "event e"},
    {AB SMALL("on a") "record e on a\n" SMALL("on a") "record e on a\nwait e on b\n" SMALL("on b"), 2,
     "event e"},
    {AB SMALL("on a") "record e on a\n" SMALL("on a") "sync e\n" SMALL("on b"), 1, "held in 'sync e'"},
    {AB SMALL("on a") SMALL(""), 1, "the legacy default stream waits for all blocking streams"},
    {AB SMALL("") SMALL("on b"), 1, "a blocking stream waits for the legacy default stream"},
    {AB SMALL("on a") "record e\n" SMALL("on b"), 1, "legacy default stream"},
    {AB SMALL("on a") "destroy a\n" SMALL(""), 1, "k on stream a"},
    {"default-stream per-thread\n" SMALL("") SMALL("on legacy"), 1, "legacy default stream"},
    {"stream a non-blocking\n" SMALL("on a") "sync device\n" SMALL(""), 1, "held in 'sync device'"},
    {AB "copy h2d 50MB on a\ncopy h2d 1ms on b\n", 1, "the copy engine"},
    {AB "copy h2d 1ms on a\ncopy d2h 1ms on b\n", 0, NULL},
    {AB "copy h2d 50MB on a pageable\nlaunch k 1ms on b\n", 2, "held in a pageable copy"},
    {AB "copy h2d 1KiB on a pageable\nlaunch k 1ms on b\n", 0, NULL},
    {AB "copy d2h 1ms on a blocking\nlaunch k 1ms on b\n", 1, "held in a blocking copy"},
    {AB "copy d2d 1ms on a blocking\nlaunch k 1ms on b\n", 0, NULL},
    {AB SMALL("on a") "record e\n" SMALL("on b"), 1, "through an event on the legacy default stream"},
    {AB "launch k 1ms on a share=60%\nlaunch m 1ms on b share=50%\n", 1, "room on the GPU"},
    {"repeat 3 as i\nstream s{i}\nlaunch k 1ms on s{i} share={100 / 3}%\nend\n", 0, NULL},
    {AB "stream c priority=-1\nlaunch k 1ms on a\nlaunch k 1ms on b\nlaunch urgent 1ms on c\n", 1,
     "k on stream a"},
    {AB "stream c\nlaunch k 1ms on a\nlaunch k 1ms on b\nlaunch patient 1ms on c\n", 2, "k on stream b"},
    {"host 1,5ms\nlaunch k 1ms\n", 1.5, "busy"},
    {"host 1.5 ms\nlaunch k 1ms\n", 1.5, "busy until 1.5 ms"},
    {"create-ns 500000\n" SMALL("") "stream a non-blocking\n" SMALL("on a"), 0.5, "busy"},
    {"thread 2\n" SMALL("") "end\n" SMALL(""), 1, "before it in the default stream"},
    {"default-stream per-thread\nthread 2\n" SMALL("") "sync default\nend\n" SMALL(""), 0, NULL},
    {"default-stream per-thread\nthread 2\n" SMALL("") "sync default\nend\njoin 2\n" SMALL(""), 1, "join 2"},
    {"gpu c1060\n" AB "launch k 1ms on a\ncopy d2h 1ms on a\ncopy h2d 1ms on b\n", 2, "ahead of it"},
    {"gpu c2050\n" AB "launch k 1ms on a\nlaunch k 1ms on b\ncopy d2h 1ms on a\n", 2,
     "signal their ends together"},
};

START_TEST(each_rule_holds_an_operation_and_says_so)
{
    Schedule *schedule = run_well("", STARTS[_i].calls);
    int last = schedule->operation_count - 1;
    Buffer why = {0};
    ck_assert_double_eq_tol((double)(schedule->operations[last].start_ns) / MS, STARTS[_i].start, 1e-9);
    ck_assert(explain_wait(schedule, last, &why) == (STARTS[_i].reason != NULL));
    assert_contains(buffer_text(&why), STARTS[_i].reason ? STARTS[_i].reason : "");
    buffer_free(&why);
    schedule_free(schedule);
}
END_TEST

static const char *const REFUSALS[][2] = {
    {"stream alpha\nlaunch k 1ms on alpah\n", "s.warp:2: unknown stream 'alpah'"},
    {"stream a\ndestroy a\nlaunch k 1ms on a\n", "s.warp:3: stream 'a' was destroyed on line 2"},
    {"stream a\nthread 2\nhost 1ms\nsync a\nend\ndestroy a\n",
     "s.warp:4: stream 'a' was destroyed on line 6"},
    {"stream a\nstream A\n", "s.warp:2: stream 'A' exists already"},
    {"launch k 1ms\nsync nothing\n", "s.warp:2: unknown stream"},
    {"repeat 2\nrecord e\nwait e\ndestroy e\nend\nwait e\n", "s.warp:6: event 'e' was destroyed on line 4"},
    {"destroy default\n", "cannot be destroyed"},
    {"launch k\n", "s.warp:1: give 'k' a time"},
    {"launch k 2\n", "with its unit"},
    {"launch k -2ms\n", "is not a time"},

    {"launch k 1ms share=0%\n", "share"},
    {"launch k 1ms shar=50%\n", "did you mean 'share'"},
    {"launch k 1ms priority=-1\n", "s.warp:1: there is no setting 'priority'"},
    {"launch k 1ms gird=4\n", "did you mean 'grid'"},
    {"copy 1ms\n", "expected 'copy h2d|d2h|d2d"},
    {"copy h2d 1ms pagable\n", "did you mean 'pageable'"},
    {"lanch k 1ms\n", "did you mean 'launch'"},
    {"launch k 1ms args='ptr\n", "quote"},
    {"repeat 1e12\nlaunch k 1ms\nend\n", "over the limit"},
    {"repeat 1e12\nend\n", "over the limit"},
    {"join 2\n", "has started no thread"},
    {"copy h2d 400000GB\n", "limit of an hour"},
};

START_TEST(a_fault_names_its_line)
{
    Error error = {0};
    ck_assert_ptr_null(run("", REFUSALS[_i][0], &error));
    assert_contains(error.message, REFUSALS[_i][1]);
}
END_TEST

static void write_random_calls(uint64_t *dice, int count, bool may_start_thread, Buffer *out)
{
    static const char *const streams[] = {"a", "b", "c", "default"};
    static const char *const calls[] = {
        "launch k 2ms on ",
        "launch k 1ms share=40% on ",
        "launch k 3ms share=50% on ",
        "launch k 0ms on ",
        "copy h2d 1ms on ",
        "copy d2h 2ms on ",
        "copy d2d 1ms on ",
        "copy h2d 1ms pageable on ",
        "record e on ",
        "wait e on ",
        "sync ",
        "host 1ms #",
        "sync device #",
    };
    while (count--) {
        if (may_start_thread && dice_roll(dice, 25) == 0) {
            buffer_add(out, "thread 2\n");
            write_random_calls(dice, 5, false, out);
            buffer_add(out, "end\n");
        }
        buffer_printf(out, "%s%s\n", calls[dice_roll(dice, COUNT_OF(calls))], streams[dice_roll(dice, 4)]);
    }
}

static bool must_follow(const Schedule *schedule, const Operation *first, const Operation *second)
{
    StreamKind a = schedule->streams[first->stream].kind, b = schedule->streams[second->stream].kind;
    return first->stream == second->stream || (a == STREAM_LEGACY && b == STREAM_BLOCKING) ||
           (a == STREAM_BLOCKING && b == STREAM_LEGACY);
}

static const char *broken_rule(const Schedule *schedule, int index)
{
    const Operation *operation = &schedule->operations[index];
    double filled = 0;
    if (operation->engine == SCHEDULE_NONE || operation->start_ns < schedule->calls[operation->call].start_ns)
        return "it never ran, or ran before it was asked for";
    for (const Operation *other = schedule->operations;
         other < schedule->operations + schedule->operation_count; other++) {
        if (other < operation && must_follow(schedule, other, operation) &&
            other->end_ns > operation->start_ns)
            return "it overtook";
        if (other->engine == operation->engine && other->start_ns <= operation->start_ns &&
            other->end_ns > operation->start_ns)
            filled += other->share > 0 ? other->share : 1;
    }
    if (filled > 1.0001)
        return "its engine is overfull";
    if (operation->wait == WAIT_NOTHING)
        return operation->start_ns > 0 ? "it started late for no reason" : NULL;
    if (operation->wait == WAIT_HOST_BUSY || operation->wait == WAIT_QUEUE)
        return NULL;
    return schedule->operations[operation->cause].end_ns != operation->start_ns
               ? "its cause ended at another time"
               : NULL;
}

START_TEST(random_programs_keep_the_rules)
{
    static const char *const machines[] = {
        "",           "default-stream per-thread\n", "copy-engines 1\n", "copy-engines 0\n", "gpu c1060\n",
        "gpu c2050\n"};
    uint64_t dice = 3;
    for (int round = 0; round < 600; round++) {
        Buffer text = {0}, why = {0};
        buffer_printf(&text,
                      "%slaunch-ns 0\ncreate-ns 0\nstream a\nstream b priority=-1\nstream c non-blocking\n",
                      machines[round % (int)COUNT_OF(machines)]);
        write_random_calls(&dice, 20, true, &text);
        Schedule *schedule = run_well("", text.data);
        for (int i = 0; i < schedule->operation_count; i++) {
            explain_wait(schedule, i, &why);
            if (broken_rule(schedule, i))
                ck_abort_msg("line %d: %s\n%s", schedule->operations[i].line, broken_rule(schedule, i),
                             text.data);
        }
        schedule_free(schedule);
        buffer_free(&text);
        buffer_free(&why);
    }
}
END_TEST

START_TEST(many_threads_that_wait_for_many_streams_take_little_room)
{
    ck_assert_double_eq(span_of("", "repeat 10000 as i\nstream s{i}\nlaunch k 1ms on s{i}\nend\n"
                                    "repeat 10000\nthread t\nsync default\nend\nend\nlaunch last 1ms\n"),
                        10001);
}
END_TEST

// A recording holds only times and calls. Given the model's, inference must find the model's reasons.
START_TEST(inference_finds_the_reasons_from_times_and_calls)
{
    Schedule *model = run_well(
        "launch-ns 1000\n", AB
        "copy h2d 1ms on a\ncopy h2d 1ms on b\nlaunch k 3ms on a\nrecord e on a\n"
        "wait e on b\ncopy d2h 1ms on b\nlaunch fence 1ms\nlaunch k 1ms on a\nsync a\nlaunch k 1ms on b\n");
    Schedule *measured = schedule_new(true);
    schedule_thread(measured, "main");
    for (int i = 0; i < model->stream_count; i++) {
        int stream = schedule_stream(measured, schedule_device(measured, "gpu"), model->streams[i].name);
        measured->streams[stream].kind = model->streams[i].kind;
    }
    for (const Operation *known = model->operations; known < model->operations + model->operation_count;
         known++) {
        Operation *operation = schedule_add_operation(measured, known->kind, known->name, known->stream);
        operation->start_ns = known->start_ns;
        operation->end_ns = known->end_ns;
    }
    for (int i = 0; i < model->call_count; i++) {
        HostCall *call = schedule_add_call(measured, model->calls[i].kind, 0);
        *call = model->calls[i];
        call->cause = SCHEDULE_NONE;
    }
    schedule_finish(measured);
    for (int i = 0; i < model->operation_count; i++) {
        ck_assert_int_eq(measured->operations[i].wait, model->operations[i].wait);
        ck_assert_int_eq(measured->operations[i].cause, model->operations[i].cause);
        ck_assert(measured->operations[i].critical == model->operations[i].critical);
    }
    ck_assert_int_eq(model->critical_count, 6);
    schedule_free(measured);
    schedule_free(model);
}
END_TEST

START_TEST(room_left_empty_is_owned_up_to)
{
    Schedule *whole = run_well("", STREAMS EACH("launch k 1ms on s{i} share = 50 %\n"));
    Schedule *ragged = run_well("", STREAMS EACH("launch k 1ms on s{i} share=60%\n"));
    ck_assert_double_eq((double)schedule_span_ns(whole), 2 * MS);
    ck_assert_double_eq((double)schedule_span_ns(ragged), 4 * MS);
    ck_assert_uint_eq(ragged->assumptions.count, whole->assumptions.count + 1);
    schedule_free(whole);
    schedule_free(ragged);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("stream_model");
    TCase *tests = test_case(suite, "stream_model");
    tcase_add_test(tests, the_order_of_issue_matters_on_old_gpus);
    tcase_add_loop_test(tests, spans_are_those_measured, 0, COUNT_OF(MEASURED));
    tcase_add_loop_test(tests, each_rule_holds_an_operation_and_says_so, 0, COUNT_OF(STARTS));
    tcase_add_loop_test(tests, a_fault_names_its_line, 0, COUNT_OF(REFUSALS));
    tcase_add_test(tests, random_programs_keep_the_rules);
    tcase_add_test(tests, many_threads_that_wait_for_many_streams_take_little_room);
    tcase_add_test(tests, inference_finds_the_reasons_from_times_and_calls);
    tcase_add_test(tests, room_left_empty_is_owned_up_to);
    return suite;
}
