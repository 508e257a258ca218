// Listings in their several forms, `args`, the CUDA tools (as stand-ins) and Accel-Sim traces.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/kernel/cubin.h"
#include "formats/kernel/kernel_file.h"
#include "program/sass/code.h"
#include "support/kernel_runner.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SAXPY source_path("traces/kernels/saxpy.sass")
#define FUNCTIONS source_path("traces/kernels/functions.sass.gz")
#define LAUNCHES source_path("tests/data/kernels/launches.sass.gz")
#define TRACE source_path("tests/data/kernels/copy.traceg")

static void assert_refused(Outcome outcome, const char *part)
{
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, part);
}

static bool assumes(json_t *report, const char *part)
{
    size_t i;
    json_t *sentence;
    json_array_foreach(json_at(report, "assumptions"), i, sentence)
    {
        if (strstr(json_string_value(sentence), part))
            return true;
    }
    return false;
}

static const char *edited(const char *path, const char *script)
{
    return write_file(
        "edited",
        run_command((const char *const[]){"/usr/bin/env", "sed", "-E", script, path, NULL}, NULL).out);
}

static json_t *report_saxpy(const char *path)
{
    return warpstep_json("report", path, "--block", "64", "--args", "ptr ptr f32:2 i32:20", "--json");
}

START_TEST(stripped_listings_run_the_same_instructions)
{
    static const char *const EDITS[] = {
        "s|/\\* 0x.*||",
        "s|/\\*[^;]*\\*/||",
        "/sm_90|SM90|Function/d;s|/\\* 0x.*||",
        "s|/\\* 0x.*|// \\| 2 : ^ \\||",
    };
    json_t *whole = report_saxpy(SAXPY), *stripped = report_saxpy(edited(SAXPY, EDITS[_i]));
    ck_assert_int_eq(json_number_at(whole, "instructions"), 19 + 8);
    ck_assert_int_eq(json_number_at(stripped, "instructions"), 19 + 8);
    ck_assert(!assumes(whole, "no encodings") && assumes(stripped, "no encodings"));
    ck_assert_double_gt(json_number_at(stripped, "states.long_scoreboard"), 0.2);
}
END_TEST

START_TEST(a_damaged_listing_names_its_line)
{
    assert_refused(run_warpstep("report", edited(SAXPY, "s/R7, R7, UR4/R7, R999, UR4/")),
                   "edited:15: cannot read the operand 'R999'");
    assert_refused(run_warpstep("report", edited(SAXPY, "s/@P0 EXIT ;/@P0 EXIT/")),
                   "edited:21: an instruction must end");
    assert_refused(run_warpstep("report", edited(SAXPY, "s/sm_90/sm_61/;s/SM90/SM61/g")), "from sm_70 on");
}
END_TEST

START_TEST(a_cut_listing_opens_with_a_warning)
{
    const char *text = read_file(SAXPY);
    write_bytes("cut", text, (size_t)(strstr(text, "FFMA R7") + 7 - text));
    Outcome outcome = run_warpstep("report", "cut");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.err, "cut off");
    assert_contains(outcome.out, "The listing ends before");
}
END_TEST

START_TEST(kernels_are_picked_by_name_and_architecture)
{
    write_file("two", "code for sm_80\nFunction : _Z3onePf\n/*0000*/ EXIT;\nFunction : _Z3twoi\n/*0000*/ "
                      "NOP;\n/*0010*/ EXIT;\n"
                      "code for sm_90\nFunction : _Z3twoi\n/*0000*/ NOP;\n/*0010*/ NOP;\n/*0020*/ EXIT;\n");
    ck_assert_int_eq(json_number_at(warpstep_json("report", "two", "--json"), "instructions"), 3);
    ck_assert_int_eq(
        json_number_at(warpstep_json("report", "two", "--json", "--gpu", "rtx3090", "--kernel", "_Z3twoi"),
                       "instructions"),
        2);
    assert_refused(run_warpstep("report", "two", "--gpu", "a100", "--kernel", "three"), "one(float*)");
}
END_TEST

START_TEST(nvdisasm_gives_resources_functions_and_source)
{
    const Program *program = kernel_load(FUNCTIONS, "called", NULL);
    ck_assert_int_eq(program->launch.registers, 24);
    const Instruction *callee = program->instructions;
    while (!callee->label)
        callee++;
    ck_assert_str_eq(callee->label, "grow(int)");
    assert_contains(program_source_line(program, callee), "int grow(int x)");
    const Program *sums =
        kernel_load(source_path("tests/data/kernels/values.sm_90.sass.gz"), "block_sums", NULL);
    ck_assert_int_eq(sums->launch.shared_bytes, 67 * 4);
    ck_assert_int_eq(sums->launch.barriers, 1);
}
END_TEST

static uint64_t parameter(const char *args, unsigned offset, unsigned size)
{
    const SassCode *code = kernel_load(SAXPY, NULL, args)->behaviour;
    uint64_t value;
    ck_assert(known_bytes_get(&code->banks[0], code->parameter_base + offset, size, &value));
    return value;
}

START_TEST(arguments_are_packed_as_the_driver_does)
{
    ck_assert_uint_eq(parameter("i8:-1 i64:0x123456789", 8, 8), 0x123456789);
    ck_assert_uint_eq(parameter("i8:-1 i16:-2 f32:0.5", 2, 2), 0xfffe);
    ck_assert_uint_eq(parameter("i8:-1 i16:-2 f32:0.5", 4, 4), 0x3f000000);
    ck_assert_uint_eq(parameter("f64:2, bytes:0102 bytes:0304", 8, 4), 0x04030201);
    ck_assert_uint_ne(parameter("ptr ptr", 0, 8), parameter("ptr ptr", 8, 8));
}
END_TEST

START_TEST(wrong_arguments_say_what_is_expected)
{
    static const char *const FAULTS[][2] = {
        {"i32:1 i32:1", "--args 'ptr i32:N'"},
        {"ptr f64:1", "parameter 2 has 4 bytes"},
        {"ptr i32:1 i32:1", "only 2 parameters"},
        {"ptr i32:4294967296", "32 bits"},
        {"ptr int:3", "expected ptr"},
        {"ptr:@absent", "cannot open absent"},
    };
    assert_refused(run_warpstep("report", FUNCTIONS, "--kernel", "called", "--args", FAULTS[_i][0]),
                   FAULTS[_i][1]);
}
END_TEST

START_TEST(without_arguments_it_runs_and_says_what_to_supply)
{
    json_t *report = warpstep_json("report", SAXPY, "--json");
    ck_assert_int_eq(json_number_at(report, "instructions"), 19);
    ck_assert(assumes(report, "--args 'ptr ptr f32:X i32:N'") && assumes(report, "--block"));
    ck_assert(!assumes(report, "An address"));
}
END_TEST

// A change of kernel drops `args`, so each step must set them again.
START_TEST(lessons_run_their_kernels_with_arguments)
{
    static const char *const LESSONS[] = {"math", "functions"};
    char path[64];
    text_print(path, sizeof path, "traces/lessons/%s.lesson", LESSONS[_i]);
    const char *change = strstr(read_file(source_path(path)), ":set kernel");
    ck_assert_ptr_nonnull(change);
    for (; change; change = strstr(change + 1, ":set kernel"))
        ck_assert(text_starts(strchr(change, '\n') + 1, ":set args"));
}
END_TEST

// Leaves only these stand-ins to be found.
static void add_tool(const char *name, const char *commands)
{
    char folder[1024], path[64], script[1024];
    mkdir("bin", 0700);
    text_print(script, sizeof script, "#!/bin/sh\nPATH=/usr/bin:/bin\n%s\n", commands);
    chmod(write_file(text_print(path, sizeof path, "bin/%s", name), script), 0700);
    setenv("CUDA_HOME", getcwd(folder, sizeof folder), 1);
    setenv("PATH", "/nowhere", 1);
    setenv("LISTING", SAXPY, 1);
}

START_TEST(source_goes_through_nvcc_and_nvdisasm)
{
    write_file("$(odd) name", read_file(source_path("traces/kernels/saxpy.cu")));
    add_tool("nvdisasm", "cat \"$LISTING\"");
    assert_refused(run_warpstep("report", "$(odd) name", "--compiler", "nvcc"), "nvcc is needed");
    add_tool("nvcc", "echo \"$@\" > \"$CUDA_HOME/options\"");
    ck_assert_int_eq(json_number_at(report_saxpy("$(odd) name"), "instructions"), 27);
    assert_contains(read_file("options"), "-arch=sm_90");
    ck_assert_ptr_null(strstr(read_file("options"), "odd"));
    warpstep_json("report", write_file("k", ".version 8.0\n.target sm_75\n"), "--gpu", "a100", "--json");
    assert_contains(read_file("options"), "-arch=sm_80");
    assert_contains(read_file("options"), ".ptx");
    add_tool("nvcc", "echo 'k.cu(4): error: no such thing' >&2; exit 2");
    assert_refused(run_warpstep("report", "$(odd) name"), "k.cu(4): error");
}
END_TEST

START_TEST(nothing_runs_from_the_folder_of_the_source)
{
    write_file("k.cu", read_file(source_path("traces/kernels/saxpy.cu")));
    add_tool("nvdisasm", "cat \"$LISTING\"");
    add_tool("nvcc", "test ! -e k.cu && sed 's/\\\\//g' options > \"$CUDA_HOME/included\"");
    chmod(write_file("nvcc", "#!/bin/sh\nexit 1\n"), 0700);
    setenv("PATH", ":.", 1);
    report_saxpy("k.cu");
    char folder[1024];
    assert_contains(read_file("included"), getcwd(folder, sizeof folder));
}
END_TEST

START_TEST(an_executable_gives_the_cubin_that_suits_the_gpu)
{
    write_bytes("program", "\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\3\0\x3e\0", 20);
    add_tool("nvdisasm", "echo \"$@\" > \"$CUDA_HOME/options\"; cat \"$LISTING\"");
    assert_refused(run_warpstep("report", "program"), "cuobjdump is needed");
    add_tool("cuobjdump", "touch p.1.sm_75.cubin p.2.sm_80.cubin p.3.sm_90.cubin p.4.sm_120.cubin");
    report_saxpy("program");
    assert_contains(read_file("options"), "sm_90.cubin");
    warpstep_json("report", "program", "--gpu", "rtx4090", "--json");
    assert_contains(read_file("options"), "sm_80.cubin");
    add_tool("cuobjdump", "true");
    assert_refused(run_warpstep("report", "program"), "no machine code");
}
END_TEST

START_TEST(a_cubins_symbol_is_found_within_bounds)
{
    // Two section headers at 64, symbols at 192 and their names at 264.
    char image[280] = {0x7f,
                       'E',
                       'L',
                       'F',
                       [18] = (char)190,
                       [40] = 64,
                       [60] = 2,
                       [68] = 2,
                       [88] = (char)192,
                       [96] = 72,
                       [104] = 1,
                       [152] = 8,
                       1,
                       [216] = 1,
                       [240] = 3,
                       [265] = 'a',
                       [267] = 'b'};
    ck_assert(cubin_detect(image, sizeof image));
    ck_assert_uint_eq(cubin_find_symbol(image, sizeof image, "b"), 2);
    for (size_t length = 1; length <= 268; length++) {
        char *cut = alloc_copy(image, length);
        ck_assert_uint_eq(cubin_find_symbol(cut, length, "b"), 0);
        free(cut);
    }
}
END_TEST

static void check_trace(const char *path)
{
    json_t *report = warpstep_json("report", path, "--json");
    ck_assert_int_eq(json_number_at(report, "instructions"), 12);
    ck_assert_double_eq(json_number_at(report, "sectors_per_request"), (8 + 3) / 2.0);
    ck_assert_double_eq(json_number_at(report, "bank_conflict_ways"), 2);
    ck_assert_double_gt(json_number_at(report, "states.long_scoreboard"), 0.5);
}

START_TEST(accel_sim_traces_replay_in_each_version)
{
    check_trace(TRACE);
    check_trace(edited(TRACE, "s/version = 4/version = 5/;s/^0.*/&16 /"));
    check_trace(edited(TRACE, "s/lineinfo = 0/lineinfo = 1/;s/^0/17 0/"));
    check_trace(edited(TRACE, "21,26s/^/0 0 0 0 /;30,35s/^/0 0 0 1 /;/^(warp|insts|thread|#)/d"));
    write_file("kernel-1.traceg", read_file(TRACE));
    check_trace(write_file("kernelslist.g", "MemcpyHtoD,0x7f0010000000,8192\nkernel-1.traceg\n"));
}
END_TEST

START_TEST(a_damaged_trace_names_its_line)
{
    assert_refused(run_warpstep("report", edited(TRACE, "23s/ 0x7f.*//")),
                   "edited:23: the row ends before its address");
    assert_refused(run_warpstep("report", edited(TRACE, "22d")), "edited:27: the warp before");
    assert_refused(run_warpstep("report", edited(TRACE, "s/warp = 1/warp = 2/")),
                   "edited:28: the block has no warp 2");
    assert_refused(run_warpstep("report", TRACE, "--block", "32"), "blocks of 64 threads");
}
END_TEST

static json_t *report_launch(const char *kernel, const char *block, const char *args)
{
    return warpstep_json("report", LAUNCHES, "--kernel", kernel, "--block", block, "--args", args, "--json");
}

static double instructions_with(const char *kernel, const char *args)
{
    return json_number_at(report_launch(kernel, "32", args), "instructions");
}

START_TEST(the_padding_of_a_structure_needs_no_word)
{
    double hundred = instructions_with("padded", "ptr i32:32 i32:0 i32:100");
    ck_assert_double_gt(hundred, 400);
    ck_assert_double_eq(instructions_with("padded", "ptr i32:32 i32:100"), hundred);
    ck_assert(
        assumes(report_launch("unpadded", "32", "ptr i32:32 i32:100"), "more parameters than args gives"));
}
END_TEST

START_TEST(a_launch_that_a_gpu_would_not_finish_is_flagged)
{
    ck_assert(assumes(report_launch("bounded", "256", "ptr i32:1"), "allow 128 threads a block, not 256"));
    ck_assert(assumes(report_launch("bounded", "128", "ptr i32:0"), "fail an assert"));
    ck_assert_uint_eq(json_array_size(json_at(report_launch("bounded", "128", "ptr i32:1"), "assumptions")),
                      0);
}
END_TEST

START_TEST(source_is_known_by_a_kernel_in_a_macro)
{
    const char *source = "#define KERNEL __global__ void\nKERNEL k(float *out) {}\n",
               *sketch = "# as a __global__ function\nFFMA R1, R1, R2, R3\n";
    ck_assert(cuda_detect(source, strlen(source)));
    ck_assert(!cuda_detect(sketch, strlen(sketch)));
}
END_TEST

START_TEST(compiled_code_is_kept_until_a_header_changes)
{
    char folder[1024], cache[1100];
    setenv("XDG_CACHE_HOME", text_print(cache, sizeof cache, "%s/cache", getcwd(folder, sizeof folder)), 1);
    write_file("k.cu", "#define TILE 8\n__global__ void k() {}\n");
    write_file("k.cuh", "");
    add_tool("nvdisasm", "cat \"$LISTING\"");
    add_tool("nvcc", "cat kernel.cu >> \"$CUDA_HOME/compiled\"; echo \"k.o : $CUDA_HOME/k.cuh\" > headers");
    warpstep_json("report", "k.cu", "-D", "TILE=16", "--json");
    assert_contains(read_file("compiled"), "#define TILE 16");
    ck_assert_ptr_null(strstr(read_file("compiled"), "#define TILE 8"));
    write_file("compiled", "");
    warpstep_json("report", "k.cu", "-D", "TILE=16", "--json");
    ck_assert_str_eq(read_file("compiled"), "");
    write_file("k.cuh", "// changed\n");
    warpstep_json("sweep", "k.cu", "-D", "TILE=16", "--vary", "TILE=16,32", "--json");
    assert_contains(read_file("compiled"), "#define TILE 16");
    assert_contains(read_file("compiled"), "#define TILE 32");
}
END_TEST

// The cubin's line table merges the two calls. The PTX keeps them apart.
START_TEST(inlined_code_is_blamed_at_its_call)
{
    write_file("inlined.cu", read_file(source_path("tests/data/answers/inlined.cu")));
    add_tool("nvdisasm", "cat \"$ANSWERS/inlined.sass\"");
    add_tool("nvcc", "cp \"$ANSWERS/inlined.ptx\" kernel.ptx");
    setenv("ANSWERS", source_path("tests/data/answers"), 1);
    assert_contains(run_warpstep("report", "inlined.cu", "--block", "256", "--grid", "2048", "--args",
                                 "ptr ptr", "--json")
                        .out,
                    "of the time goes to line 5");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("kernel_files");
    TCase *tests = test_case(suite, "kernel files");
    tcase_add_loop_test(tests, stripped_listings_run_the_same_instructions, 0, 4);
    tcase_add_test(tests, a_damaged_listing_names_its_line);
    tcase_add_test(tests, a_cut_listing_opens_with_a_warning);
    tcase_add_test(tests, kernels_are_picked_by_name_and_architecture);
    tcase_add_test(tests, nvdisasm_gives_resources_functions_and_source);
    tcase_add_test(tests, arguments_are_packed_as_the_driver_does);
    tcase_add_loop_test(tests, wrong_arguments_say_what_is_expected, 0, 6);
    tcase_add_test(tests, without_arguments_it_runs_and_says_what_to_supply);
    tcase_add_loop_test(tests, lessons_run_their_kernels_with_arguments, 0, 2);
    tcase_add_test(tests, source_goes_through_nvcc_and_nvdisasm);
    tcase_add_test(tests, nothing_runs_from_the_folder_of_the_source);
    tcase_add_test(tests, an_executable_gives_the_cubin_that_suits_the_gpu);
    tcase_add_test(tests, a_cubins_symbol_is_found_within_bounds);
    tcase_add_test(tests, accel_sim_traces_replay_in_each_version);
    tcase_add_test(tests, a_damaged_trace_names_its_line);
    tcase_add_test(tests, the_padding_of_a_structure_needs_no_word);
    tcase_add_test(tests, a_launch_that_a_gpu_would_not_finish_is_flagged);
    tcase_add_test(tests, source_is_known_by_a_kernel_in_a_macro);
    tcase_add_test(tests, compiled_code_is_kept_until_a_header_changes);
    tcase_add_test(tests, inlined_code_is_blamed_at_its_call);
    return suite;
}
