// What the model says about why a warp waits.
#include "../support/support.h"

#include "base/alloc.h"
#include "formats/document.h"
#include "host/posix.h"
#include "timeline/timeline.h"
#include "workspace/run.h"

#include <stdlib.h>

static WarpDetail *detail_with(const char *path, const char *args, uint32_t slot, Cycle cycle)
{
    static WarpDetail detail;
    Settings *overrides = alloc_new(1, sizeof *overrides);
    ck_assert(!args || settings_set(overrides, "args", args, NULL));
    Document *document = document_open(&posix_host, path, NULL, NULL);
    Run *run = run_new(document, overrides, NULL, NULL);
    ck_assert(run && run_finish(run, NULL, NULL));
    timeline_detail(run->timeline, (SlotId){0, slot}, cycle, &detail);
    run_release(run);
    document_release(document);
    free(overrides);
    return &detail;
}

#define detail_of(path, slot, cycle) detail_with(path, NULL, slot, cycle)

START_TEST(a_stall_names_the_register_that_ends_last)
{
    WarpDetail *detail =
        detail_of(write_file("k.warp", "LDS R2, [tid * 8]\nLDG R1, [R0]\nFMUL R3, R2, R1\n"), 0, 10);
    ck_assert_int_eq(detail->cause.kind, CAUSE_READ_AFTER_WRITE);
    ck_assert_uint_eq(detail->cause.reg, REGISTER_R0 + 1);
    ck_assert_str_eq(detail->cause.resource, "R1");
    ck_assert_uint_eq(detail->cause.producer, 1);
    ck_assert_uint_eq(detail->cause.issued, 1);
    ck_assert_uint_eq(detail->cause.ready, 201);
    ck_assert_uint_eq(detail->pending_count, 2);
    ck_assert_str_eq(detail->pending[0].resource, "R2");
    ck_assert_int_eq(detail->conditions[CONDITION_DEPENDENCY], ANSWER_NO);
    ck_assert_int_eq(detail->conditions[CONDITION_UNIT], ANSWER_YES);
    ck_assert_uint_eq(detail->access.cost, 4);
}
END_TEST

START_TEST(a_busy_pipe_names_the_warp_that_took_it)
{
    WarpDetail *detail =
        detail_of(write_file("k.warp", "warps 2\ninterval-fp64 16\nDADD R2, R4, R6\n"), 1, 5);
    ck_assert_int_eq(detail->cause.state, STATE_MATH_PIPE_THROTTLE);
    ck_assert_str_eq(detail->cause.resource, "FP64 pipe");
    ck_assert_uint_eq(detail->cause.producer_slot.slot, 0);
    ck_assert_uint_eq(detail->cause.ready, 16);
}
END_TEST

START_TEST(a_barrier_shows_who_has_arrived_who_is_late_and_who_has_left)
{
    const char *sketch =
        "warps 4\nif warp == 1\nLDG R1, [R0]\nMOV R2, R1\nend\nif warp == 2\nEXIT\nend\nBAR 3\n";
    BarrierDetail barrier = detail_of(write_file("k.warp", sketch), 0, 50)->barrier;
    ck_assert_uint_eq(barrier.number, 3);
    ck_assert_uint_eq(barrier.arrived, 0x9);
    ck_assert_uint_eq(barrier.late, 0x2);
    ck_assert_uint_eq(barrier.exited, 0x4);
    ck_assert_uint_eq(barrier.threads_arrived, 64);
    ck_assert_uint_eq(barrier.threads_expected, 96);
}
END_TEST

START_TEST(a_stall_count_names_the_register_behind_it)
{
    int named = 0;
    for (Cycle cycle = 1000; cycle < 1016; cycle++) {
        WarpDetail *detail = detail_with(source_path("tests/accuracy/basics/kernels/fma_chain.sass"),
                                         "ptr f32:1 i32:20", 0, cycle);
        named += detail->cell.state == STATE_WAIT && detail->pending_count > 0 &&
                 detail->cause.kind == CAUSE_READ_AFTER_WRITE;
    }
    ck_assert_int_ge(named, 1);
}
END_TEST

START_TEST(a_write_waits_for_the_write_before_it)
{
    Wait cause = detail_of(write_file("k.warp", "LDG R1, [R0]\nMOV R1, R2\n"), 0, 10)->cause;
    ck_assert_int_eq(cause.kind, CAUSE_WRITE_AFTER_WRITE);
    ck_assert_uint_eq(cause.reg, REGISTER_R0 + 1);
}
END_TEST

START_TEST(a_barrier_that_an_exit_opens_names_that_exit)
{
    const char *sketch =
        "warps 2\nlatency-global 30\nif warp == 1\nLDG R1, [R0]\nMOV R2, R1\nEXIT\nend\nBAR\nNOP\n";
    Run *run = run_open_kernel(&posix_host, write_file("k.warp", sketch), &(Settings){0}, NULL, NULL);
    ck_assert(run && run_finish(run, NULL, NULL));
    SlotId slot;
    Cycle cycle;
    ck_assert(timeline_cause(run->timeline, (SlotId){0, 0}, 10, &slot, &cycle));
    ck_assert_uint_eq(slot.slot, 1);
    WarpCell cell = timeline_cell(run->timeline, slot, cycle);
    ck_assert_int_eq(cell.state, STATE_SELECTED);
    ck_assert_str_eq(facts_opcode_label(timeline_facts(run->timeline), cell.instruction).text, "EXIT");
    run_release(run);
}
END_TEST

// The state is Nsight Compute's word for a stall, and the cause is the model's: neither may be missing.
START_TEST(every_stall_of_compiled_code_has_a_cause_that_issued_before_it)
{
    Settings *settings = alloc_new(1, sizeof *settings);
    ck_assert(settings_set(settings, "block", "256", NULL));
    Run *run = run_open_kernel(&posix_host, source_path("tests/accuracy/basics/kernels/reduce_tree.sass"),
                               settings, NULL, NULL);
    ck_assert(run && run_finish(run, NULL, NULL));
    static WarpDetail detail;
    uint32_t kinds = 0;
    for (Cycle cycle = 0; cycle < timeline_end(run->timeline); cycle += 3) {
        timeline_detail(run->timeline, (SlotId){0, 0}, cycle, &detail);
        if (!state_is_stalled(detail.cell.state))
            continue;
        const Wait *cause = &detail.cause;
        kinds |= 1U << cause->kind;
        ck_assert_int_eq(cause->state, detail.cell.state);
        ck_assert_msg(cause->kind != CAUSE_UNSTATED, "cycle %d", (int)cycle);
        if (cause->issued != CYCLE_NONE)
            ck_assert_uint_eq(timeline_cell(run->timeline, cause->producer_slot, cause->issued).instruction,
                              cause->producer);
    }
    ck_assert_int_ge(__builtin_popcount(kinds), 4);
    run_release(run);
    free(settings);
}
END_TEST

static const char *verdict_of(const char *sketch)
{
    json_t *report = warpstep_json("report", write_file("k.warp", sketch), "--gpu", "h100", "--json");
    return json_string_value(json_at(report, "verdict"));
}

START_TEST(the_verdict_judges_an_access_by_its_width)
{
    const char *wide = verdict_of("LDG.128 R4, [tid * 16]\nSTS.128 [tid * 16], R4\nSTG.128 [tid * 16], R4\n");
    ck_assert(!strstr(wide, "coalesced") && !strstr(wide, "conflicts"));
    const char *apart = verdict_of("LDG.64 R4, [tid * 16]\nSTS.64 [tid * 16], R4\nSTG [tid * 128], R4\n");
    assert_contains(apart, "on line 1, which touches 16 sectors an access, where 8 would do.");
    assert_contains(apart, "on line 3 touches 32 sectors an access, where 4 would do.");
    assert_contains(apart, "on line 2 has bank conflicts: 4 passes an access, where 2 would do.");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("why");
    TCase *tests = test_case(suite, "why");
    tcase_add_test(tests, a_stall_names_the_register_that_ends_last);
    tcase_add_test(tests, a_busy_pipe_names_the_warp_that_took_it);
    tcase_add_test(tests, a_barrier_shows_who_has_arrived_who_is_late_and_who_has_left);
    tcase_add_test(tests, a_stall_count_names_the_register_behind_it);
    tcase_add_test(tests, a_write_waits_for_the_write_before_it);
    tcase_add_test(tests, a_barrier_that_an_exit_opens_names_that_exit);
    tcase_add_test(tests, every_stall_of_compiled_code_has_a_cause_that_issued_before_it);
    tcase_add_test(tests, the_verdict_judges_an_access_by_its_width);
    return suite;
}
