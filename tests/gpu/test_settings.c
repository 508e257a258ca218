#include "base/alloc.h"
#include "base/text.h"
#include "settings/knob.h"
#include "settings/resolve.h"
#include "support/support.h"

static void set(Settings *settings, const char *name, const char *value)
{
    Error error = {0};
    ck_assert_msg(settings_set(settings, name, value, &error), "%s", error.message);
}

static void assert_value(const Settings *settings, const char *name, const char *expected)
{
    char text[SETTING_TEXT_MAX];
    settings_format(settings, name, text, sizeof text);
    ck_assert_str_eq(text, expected);
}

static const struct {
    const char *name, *typed, *canonical;
} spellings[] = {
    {"smem", "48KiB", "48KiB"},
    {"smem", "48kB", "48000"},
    {"SMEM", "1.5 kib", "1536"},
    {"dynamic_smem", "0", "0"},
    {"block", "16X16", "16x16"},
    {"block", "(32, 8, 1)", "32x8"},
    {"block", "16×16", "16x16"},
    {"block", "1,024", "1024"},
    {"grid", "256.0", "256"},
    {"gpu", "RTX 4090", "rtx4090"},
    {"gpu", "sm_90a", "sm_90"},
    {"gpu", "8.6", "sm_86"},
    {"policy", "Round_Robin", "round-robin"},
    {"link-bandwidth", "12.5GB/s", "12500MB/s"},
    {"cycles", "1e6", "1000000"},
    {"args", "‘ptr i32:4’", "ptr i32:4"},
    {"Chains", "-3", "-3"},
};

START_TEST(reads_values_as_people_write_them)
{
    Settings settings = {0};
    set(&settings, spellings[_i].name, spellings[_i].typed);
    assert_value(&settings, spellings[_i].name, spellings[_i].canonical);
}
END_TEST

static const struct {
    const char *name, *value, *message;
} refusals[] = {
    {"warps", "0", "from 1 to 256"},
    {"latency-global", "-5", "from 1 to 100000"},
    {"warps", "2.5", "warps:"},
    {"warps", "", "needs a value"},
    {"block", "16x0", "not a shape"},
    {"block", "1x2x3x4", "not a shape"},
    {"block", "99999999999", "not a shape"},
    {"grid", "2000000000x2000000000x2000000000", "out of range"},
    {"grid", "16,384", "reads two ways"},
    {"smem", "1TB", "smem"},
    {"gpu", "h1000", "did you mean 'h100'"},
    {"policy", "round-robbin", "did you mean 'round-robin'"},
    {"registers", "many", "did you mean 'regs'"},
    {"regsiters", "many", "did you mean 'regs'"},
    {"polcy", "round-robin", "did you mean 'policy'"},
};

START_TEST(names_the_limit_or_the_right_spelling)
{
    Settings settings = {0};
    Error error = {0};
    ck_assert(!settings_set(&settings, refusals[_i].name, refusals[_i].value, &error));
    assert_contains(error.message, refusals[_i].message);
}
END_TEST

START_TEST(judges_a_let_once_the_input_is_known)
{
    Settings flags = {0}, file = {0};
    Error error = {0};
    set(&file, "chains", "2");
    set(&flags, "chains", "4");
    ck_assert(settings_check_lets(&flags, &file, &error));
    set(&flags, "latency-globl", "100");
    ck_assert(!settings_check_lets(&flags, &file, &error));
    assert_contains(error.message, "'latency-globl'; did you mean 'latency-global'");
    ck_assert(settings_unset(&flags, "latency-globl"));
    settings_merge(&file, &flags);
    assert_value(&file, "chains", "4");
}
END_TEST

START_TEST(a_flag_displaces_the_files_launch)
{
    Settings file = {0}, flags = {0};
    set(&file, "grid", "8");
    set(&file, "block", "128");
    set(&flags, "warps", "3");
    settings_merge(&file, &flags);
    ck_assert(!settings_has(&file, SETTING_GRID) && !settings_has(&file, SETTING_BLOCK));
    set(&flags, "block", "64");
    settings_merge(&file, &flags);
    ck_assert(!settings_has(&file, SETTING_WARPS));
    assert_value(&file, "block", "64");
}
END_TEST

static void resolve(const Settings *settings, Machine *machine, Launch *launch, Settings *in_force)
{
    Error error = {0};
    ck_assert_msg(machine_resolve(settings, machine, &error), "%s", error.message);
    launch_describe(settings, machine, launch);
    settings_in_force(settings, machine, launch, in_force);
}

START_TEST(every_value_in_force_reads_back)
{
    for (int gpu = 0; machine_name(gpu); gpu++) {
        Settings settings = {0}, in_force;
        Machine machine;
        Launch launch;
        set(&settings, "gpu", machine_name(gpu));
        resolve(&settings, &machine, &launch, &in_force);
        ck_assert_str_eq(machine.name, machine_name(gpu));
        for (SettingId id = 0; id < SETTING_COUNT; id++) {
            char text[SETTING_TEXT_MAX];
            ck_assert_int_eq(setting_find(setting_info(id)->name), id);
            if (!settings_format(&in_force, setting_info(id)->name, text, sizeof text))
                continue;
            set(&settings, setting_info(id)->name, text);
            ck_assert_int_eq(settings.numbers[id], in_force.numbers[id]);
        }
    }
}
END_TEST

static bool turn(Settings *settings, const char *name, int direction)
{
    Settings in_force;
    Machine machine;
    Launch launch;
    resolve(settings, &machine, &launch, &in_force);
    return settings_step(settings, &in_force, name, direction);
}

START_TEST(knobs_start_from_the_value_in_force)
{
    Settings settings = {0};
    ck_assert(!turn(&settings, "warps", -1));
    ck_assert(turn(&settings, "warps", 1) && turn(&settings, "latency-global", 1) &&
              turn(&settings, "policy", 1));
    assert_value(&settings, "warps", "2");
    assert_value(&settings, "latency-global", "250");
    assert_value(&settings, "policy", "greedy-oldest");
    set(&settings, "block", "16x16");
    ck_assert(turn(&settings, "block", 1));
    assert_value(&settings, "block", "16x18");
    ck_assert(!turn(&settings, "args", 1));
}
END_TEST

START_TEST(warps_are_resident_together_on_every_gpu)
{
    for (int gpu = 0; machine_name(gpu); gpu++) {
        Settings settings = {0};
        Machine machine;
        Launch launch;
        Error error = {0};
        set(&settings, "gpu", machine_name(gpu));
        ck_assert(machine_resolve(&settings, &machine, &error));
        for (int warps = 1; warps <= machine.sm.max_warps; warps++) {
            settings_set_number(&settings, SETTING_WARPS, warps);
            int threads = 0;
            bool fits = launch_resolve(&settings, &machine, &launch, &error);
            for (int block = 0; block < launch_blocks_on_sm(&launch, 0); block++)
                threads += launch_threads_in_block(&launch, launch_nth_block_on_sm(&launch, 0, block));
            if (!fits || threads != warps * WARP_LANES || launch.blocks > launch.blocks_per_sm)
                ck_abort_msg("%d warps on %s", warps, machine.name);
        }
        settings_set_number(&settings, SETTING_WARPS, machine.sm.max_warps + 1);
        ck_assert(!launch_resolve(&settings, &machine, &launch, &error));
        assert_contains(error.message, "max-warps");
    }
}
END_TEST

static const struct {
    const char *name, *value, *message;
} misfits[] = {
    {"block", "2048", "limit of 1024 threads"},
    {"regs", "300", "limit of 255 registers"},
    {"smem", "228KiB", "limit of 232448 bytes"},
    {"block", "1x1x65", "limit of 64"},
    {"grid", "1x70000", "limit of 65535"},
    {"sm", "132", "has 132"},
    {"sm", "1", "gets no block"},
};

START_TEST(a_launch_that_cannot_fit_names_the_limit)
{
    Settings settings = {0};
    Machine machine;
    Launch launch;
    Error error = {0};
    set(&settings, "gpu", "h100");
    set(&settings, misfits[_i].name, misfits[_i].value);
    ck_assert(machine_resolve(&settings, &machine, &error));
    ck_assert(!launch_resolve(&settings, &machine, &launch, &error));
    assert_contains(error.message, misfits[_i].message);
}
END_TEST

static int pick(const char *wanted)
{
    static const char *const names[] = {"saxpy2(float *)", "void ns::saxpy<int>(int *)", "reduce", "reduce"};
    Settings settings = {0};
    size_t index = 0;
    set(&settings, "kernel", wanted);
    return settings_pick_kernel(&settings, names, 4, &index, NULL) ? (int)index : -1;
}

START_TEST(picks_a_kernel_by_index_name_or_part)
{
    ck_assert_int_eq(pick("3"), 3);
    ck_assert_int_eq(pick("saxpy"), 1);
    ck_assert_int_eq(pick("REDU"), 2);
    ck_assert_int_eq(pick("sax"), -1);
    ck_assert_int_eq(pick("4"), -1);
}
END_TEST

START_TEST(the_manual_lists_every_setting_and_gpu)
{
    const char *page = read_file(source_path("docs/settings.md"));
    char quoted[64];
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        assert_contains(page, text_print(quoted, sizeof quoted, "`%s`", setting_info(id)->name));
    for (int gpu = 0; machine_name(gpu); gpu++)
        assert_contains(page, text_print(quoted, sizeof quoted, "`%s`", machine_name(gpu)));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("settings");
    TCase *tests = test_case(suite, "settings");
    tcase_add_loop_test(tests, reads_values_as_people_write_them, 0, COUNT_OF(spellings));
    tcase_add_loop_test(tests, names_the_limit_or_the_right_spelling, 0, COUNT_OF(refusals));
    tcase_add_loop_test(tests, a_launch_that_cannot_fit_names_the_limit, 0, COUNT_OF(misfits));
    tcase_add_test(tests, judges_a_let_once_the_input_is_known);
    tcase_add_test(tests, a_flag_displaces_the_files_launch);
    tcase_add_test(tests, every_value_in_force_reads_back);
    tcase_add_test(tests, knobs_start_from_the_value_in_force);
    tcase_add_test(tests, warps_are_resident_together_on_every_gpu);
    tcase_add_test(tests, picks_a_kernel_by_index_name_or_part);
    tcase_add_test(tests, the_manual_lists_every_setting_and_gpu);
    return suite;
}
