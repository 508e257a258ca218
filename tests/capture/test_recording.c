// The reader of recordings, on tables written here.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/recording/recording.h"
#include "formats/recording/rows.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#define CODE "0123456789abcdef"
#define HEADER                                                                                               \
    "# warpstep-recording: 1\n"                                                                              \
    "kind,process,thread,call,device,stream,start_ns,end_ns,name,detail,event,grid,block,code,arguments\n"
#define STREAMS                                                                                              \
    "stream,9,,,,7,,,,legacy\n"                                                                              \
    "stream,9,,,,13,,,,blocking\n"                                                                           \
    "stream,9,,,,14,,,,blocking\n"

static Schedule *try_read(const char *text, Error *error)
{
    Input *input = input_open(write_file(RECORDING_FILE, text), NULL, error);
    Schedule *schedule = recording_read(input, &posix_host, NULL, error);
    input_close(input);
    return schedule;
}

static Schedule *read_text(const char *text)
{
    Error error;
    Schedule *schedule = try_read(text, &error);
    ck_assert_msg(schedule, "%s", error.message);
    return schedule;
}

START_TEST(an_event_explains_a_wait_whatever_the_order_of_rows)
{
    Schedule *schedule = read_text(HEADER "kernel,9,,1,0,13,100000,500000,first\n"
                                          "kernel,9,,4,0,14,501000,600000,second\n"
                                          "launch,9,50,4,0,14,93000,94000\n"
                                          "wait,9,50,3,0,14,92000,92500,,,777\n"
                                          "record,9,50,2,0,13,91000,91500,,,777\n"
                                          "launch,9,50,1,0,13,90000,90500\n" STREAMS);
    ck_assert(schedule->measured);
    ck_assert_int_eq(schedule->operations[1].wait, WAIT_EVENT);
    ck_assert_int_eq(schedule->operations[1].cause, 0);
    ck_assert_str_eq(schedule->operations[1].wait_event, "e1");
    ck_assert_int_eq(schedule->last_end_ns - schedule->first_start_ns, 500000);
    schedule_free(schedule);
}
END_TEST

START_TEST(the_default_stream_and_a_synchronisation_explain_waits)
{
    Schedule *schedule = read_text(HEADER STREAMS "enqueue,9,50,1,0,,1000,2000\n"
                                                  "copy_h2d,9,,1,0,13,3000,400000,,pageable\n"
                                                  "enqueue,9,50,2,0,,4000,5000\n"
                                                  "memset,9,,2,0,7,401000,450000\n"
                                                  "sync_device,9,50,3,0,,6000,452000\n"
                                                  "launch,9,50,4,0,14,453000,455000\n"
                                                  "kernel,9,,4,0,14,460000,470000,k\n");
    ck_assert(schedule->operations[0].pageable);
    ck_assert_int_eq(schedule->operations[1].wait, WAIT_DEFAULT_STREAM);
    ck_assert_str_eq(schedule->streams[schedule->operations[1].stream].name, "default");
    ck_assert_int_eq(schedule->operations[2].wait, WAIT_HOST_BLOCKED);
    schedule_free(schedule);
}
END_TEST

START_TEST(processes_share_neither_streams_nor_calls)
{
    Schedule *schedule = read_text(HEADER "launch,9,9,1,0,13,10,20\n"
                                          "launch,10,10,1,0,13,30,40\n"
                                          "kernel,10,,1,0,13,100,300,b\n"
                                          "kernel,9,,1,0,13,100,200,a\n");
    ck_assert_int_eq(schedule->stream_count, 2);
    ck_assert_str_eq(schedule->streams[schedule->operations[0].stream].name, "10/13");
    ck_assert_int_eq(schedule->calls[0].operation, 1);
    ck_assert_int_eq(schedule->calls[1].operation, 0);
    ck_assert_int_eq(schedule->thread_count, 2);
    schedule_free(schedule);
}
END_TEST

START_TEST(processes_share_a_gpu_but_not_its_order)
{
    Schedule *schedule = read_text("kind,process,thread,call,device,stream,start_ns,end_ns,name,detail,uuid\n"
                                   "device,9,,,0,,,,H100,sm_90,aa11\ndevice,10,,,1,,,,H100,sm_90,aa11\n"
                                   "device,11,,,0,,,,H100,sm_90,bb22\n"
                                   "stream,9,,,,7,,,,legacy\nstream,10,,,,13,,,,blocking\n"
                                   "launch,9,9,1,0,7,10,20\nlaunch,10,10,1,1,13,30,40\n"
                                   "sync_device,9,9,2,0,,50,210\n"
                                   "kernel,9,,1,0,7,100,200,a\nkernel,10,,1,1,13,205,300,b\n"
                                   "kernel,11,,1,0,7,100,400,c\n");
    ck_assert_int_eq(schedule->device_count, 2);
    ck_assert_int_eq(schedule->operations[1].engine, schedule->operations[0].engine);
    ck_assert_int_eq(schedule->operations[1].wait, WAIT_ROOM);
    ck_assert_int_eq(schedule->calls[2].cause, 0);
    schedule_free(schedule);
}
END_TEST

static const char *const devices[][2] = {
    {"NVIDIA H100 80GB HBM3,sm_90", "gpu h100\n"}, {"NVIDIA GeForce RTX 4090,sm_89", "gpu rtx4090\n"},
    {"NVIDIA A100-SXM4-80GB,sm_80", "gpu a100\n"}, {"NVIDIA A40,sm_86", "gpu a40\n"},
    {"NVIDIA RTX A2000,sm_86", "gpu sm_86\n"},
};

START_TEST(a_kernel_keeps_its_launch)
{
    char *text =
        text_format(HEADER "device,9,,,0,,,,%s\n"
                           "launch,9,9,1,0,13,10,20,,,,,," CODE ",ptr:0000e0c1af7f0000 val:feffffff\n"
                           "kernel,9,,1,0,13,100,200,_Z1kPfi,,,4x2x1,64x1x1\n",
                    devices[_i][0]);
    Schedule *schedule = read_text(text);
    ck_assert_ptr_null(schedule->operations[0].code_path);
    assert_contains(schedule->warnings.items[0], "code is not beside");
    schedule_free(schedule);

    write_file(CODE ".cubin", "");
    write_file(CODE ".sass", "");
    schedule = read_text(text);
    const Operation *kernel = &schedule->operations[0];
    assert_contains(kernel->code_path, CODE ".sass");
    assert_contains(kernel->code_settings, "kernel _Z1kPfi\n");
    assert_contains(kernel->code_settings, devices[_i][1]);
    assert_contains(kernel->code_settings, "block 64\ngrid 4x2\nargs ptr i32:-2\n");
    schedule_free(schedule);
    free(text);
}
END_TEST

START_TEST(only_an_unusual_clock_is_held_and_no_dynamic_memory_is_a_size)
{
    write_file(CODE ".sass", "");
    char *text = text_format("# warpstep-recording: 1\n"
                             "kind,process,call,device,stream,start_ns,end_ns,name,detail,grid,block,code,"
                             "dynamic_smem,sms,clock_khz\n"
                             "device,9,,0,,,,NVIDIA H100 80GB HBM3,sm_90,,,,,132,%d\n"
                             "kernel,9,1,0,13,100,200,k,,1x1x1,64x1x1," CODE ",0\n",
                             _i ? 1500000 : 1980000);
    Schedule *schedule = read_text(text);
    ck_assert_int_eq(strstr(schedule->operations[0].code_settings, "clock-mhz") != NULL, _i);
    assert_contains(schedule->operations[0].code_settings, "dynamic-smem 0\n");
    schedule_free(schedule);
    free(text);
}
END_TEST

static const char *const conversions[][3] = {
    {"val:ff pad:00 val:0201 val:00000040 val:0000000000000080",
     "i8:-1 i16:258 i32:1073741824 i64:-9223372036854775808", "ff000201000000400000000000000080"},
    {"val:01 pad:000000 val:0a0b0c0d0e0f101112131415 ptr:0000e0c1af7f0000", "",
     "010000000a0b0c0d0e0f1011121314150000e0c1af7f0000"},
    {"", "", ""},
};

START_TEST(arguments_are_typed_unless_one_is_a_structure)
{
    Buffer hex = {0}, args = {0};
    ck_assert(recorded_arguments_convert(conversions[_i][0], &hex, &args, NULL));
    ck_assert_str_eq(buffer_text(&hex), conversions[_i][2]);
    buffer_free(&hex);
    ck_assert_str_eq(buffer_text(&args), conversions[_i][1]);
    buffer_free(&args);
}
END_TEST

START_TEST(huge_arguments_are_kept_whole)
{
    Buffer recorded = {0}, hex = {0}, args = {0};
    buffer_add(&recorded, "val:");
    buffer_repeat(&recorded, "ab", 32000);
    ck_assert(recorded_arguments_convert(recorded.data, &hex, &args, NULL));
    ck_assert_uint_eq(hex.length, 64000);
    buffer_free(&hex);
    buffer_free(&args);
    buffer_free(&recorded);
}
END_TEST

START_TEST(what_a_crash_loses_is_said)
{
    Schedule *schedule = read_text(HEADER "launch,9,9,1,0,13,10,20\n"
                                          "launch,9,9,2,0,13,30,40\n"
                                          "kernel,9,,1,0,13,100,200,a\n"
                                          "kernel,9,,2,0,13,200,30");
    ck_assert_int_eq(schedule->operation_count, 1);
    ck_assert_uint_eq(schedule->warnings.count, 2);
    assert_contains(schedule->warnings.items[0], "cut off");
    assert_contains(schedule->warnings.items[1], "1 launched kernel ");
    schedule_free(schedule);

    schedule = read_text(HEADER "kernel,9,,1,0,13,100,200,a,,,,,,");
    ck_assert_uint_eq(schedule->warnings.count, 0);
    schedule_free(schedule);
}
END_TEST

static const char *const faults[][2] = {
    {"# warpstep-recording: 2\nkind,process,call,stream,start_ns,end_ns\n",
     ":1: this is a recording of format 2"},
    {HEADER, "no kernel, copy or memset"},
    {HEADER "warning,9,,,,,,,,CUPTI is busy.\n", "CUPTI is busy."},
    {HEADER "kernal,9,,1,0,13,1,2\n", ":3: kind: 'kernal'"},
    {HEADER "kernel,9,,1,0,13,2,1\n", ":3: this kernel ends before it starts"},
    {HEADER "kernel,9,,1,0,13,1\n", ":3: a kernel row needs start_ns and end_ns"},
    {HEADER "memset,9,,1,0,,1,2\n", ":3: a memset row needs a stream"},
    {HEADER "kernel,9,,1,0,13,-5,2\n", ":3: start_ns: -5 is not between"},
    {HEADER "kernel,9,,1,0,x,1,2\n", ":3: stream:"},
    {HEADER "kernel,9,,1,0,13,1,2,k,,,0x4\n", ":3: grid:"},
    {HEADER "kernel,9,,1,0,13,1,2,k,,,1,32,../secret\n", ":3: code:"},
    {HEADER "launch,9,9,1,0,13,1,2,,,,,,,val:abc\n", ":3: arguments:"},
};

START_TEST(a_fault_is_named_with_its_line)
{
    Error error;
    ck_assert(recording_detect(faults[_i][0], strlen(faults[_i][0])));
    ck_assert_ptr_null(try_read(faults[_i][0], &error));
    assert_contains(error.message, faults[_i][1]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("recording");
    TCase *reading = test_case(suite, "reading");
    tcase_add_test(reading, an_event_explains_a_wait_whatever_the_order_of_rows);
    tcase_add_test(reading, the_default_stream_and_a_synchronisation_explain_waits);
    tcase_add_test(reading, processes_share_neither_streams_nor_calls);
    tcase_add_test(reading, processes_share_a_gpu_but_not_its_order);
    tcase_add_loop_test(reading, a_kernel_keeps_its_launch, 0, COUNT_OF(devices));
    tcase_add_loop_test(reading, only_an_unusual_clock_is_held_and_no_dynamic_memory_is_a_size, 0, 2);
    tcase_add_loop_test(reading, arguments_are_typed_unless_one_is_a_structure, 0, COUNT_OF(conversions));
    tcase_add_test(reading, huge_arguments_are_kept_whole);
    tcase_add_test(reading, what_a_crash_loses_is_said);
    tcase_add_loop_test(reading, a_fault_is_named_with_its_line, 0, COUNT_OF(faults));
    return suite;
}
