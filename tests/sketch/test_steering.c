// However a warp diverges, each of its threads runs just the lines that it would run alone.
#include "base/text.h"
#include "exec/sketch/sketch_executor.h"
#include "program/script/script.h"
#include "program/sketch/sketch.h"
#include "support/dice.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

static void write_block(uint64_t *dice, int depth, int counters, Buffer *out)
{
    for (int count = dice_roll(dice, 4); count > 0; count--) {
        int kind = dice_roll(dice, depth ? 12 : 7);
        char term[48];
        text_print(term, sizeof term, "(%s + c%d) %% %d", dice_roll(dice, 4) ? "lane" : "1",
                   dice_roll(dice, counters), 1 + dice_roll(dice, 4));
        if (kind < 7) {
            buffer_add(out, kind ? "NOP\n" : "EXIT\n");
            continue;
        }
        buffer_printf(out, kind < 9 ? "repeat %s as c%d\n" : "if %s\n", term, counters);
        write_block(dice, depth - 1, counters + (kind < 9), out);
        if (kind > 9) {
            buffer_add(out, kind == 10 ? "else\n" : "else if lane > 12\n");
            write_block(dice, depth - 1, counters, out);
        }
        buffer_add(out, "end\n");
    }
}

typedef struct {
    int lane;
    int64_t counters[8];
    uint64_t history; // a hash of the lines that it has run
    bool has_exited;
} Thread;

static bool resolve(void *context, const char *name, ExprName *meaning, Error *error)
{
    (void)error;
    const Thread *thread = context;
    meaning->constant = name[0] == 'c' ? (double)thread->counters[name[1] - '0'] : thread->lane;
    return true;
}

static int64_t value_for(Thread *thread, const char *text, size_t length)
{
    char *source = text_copy_n(text, length);
    int64_t value = 0;
    if (!expr_evaluate_integer(source, resolve, thread, &value, NULL))
        ck_abort_msg("%s", source);
    free(source);
    return value;
}

static void run_alone(const Script *script, size_t first, size_t end, Thread *thread)
{
    for (size_t at = first; at < end && !thread->has_exited; at = script_block_end(script, at) + 1) {
        const ScriptLine *line = &script->lines[at];
        if (text_same(line->word, "repeat")) {
            const char *as = strstr(line->rest, " as c");
            int64_t count = value_for(thread, line->rest, (size_t)(as - line->rest));
            for (int64_t *pass = &thread->counters[as[5] - '0'], i = 0; (*pass = i) < count; i++)
                run_alone(script, at + 1, line->closer, thread);
        } else if (text_same(line->word, "if")) {
            const ScriptLine *other = &script->lines[line->closer];
            if (value_for(thread, line->rest, strlen(line->rest)))
                run_alone(script, at + 1, line->closer, thread);
            else if (other->closer && (!*other->rest || thread->lane > 12))
                run_alone(script, line->closer + 1, other->closer, thread);
        } else if (!text_same(line->word, "let")) {
            thread->history = thread->history * 1000003 + (uint64_t)line->number;
            thread->has_exited = text_same(line->word, "exit");
        }
    }
}

static void run_together(const Program *program, uint32_t lanes, uint64_t histories[EXECUTOR_LANES])
{
    Launch launch = {.warp_size = WARP_LANES,
                     .grid = {1, 1, 1},
                     .block = {32, 1, 1},
                     .blocks = 1,
                     .block_threads = 32,
                     .block_warps = 1};
    Pages *pages = pages_new();
    ExecutorSetup setup = {
        .program = program, .launch = &launch, .pages = pages, .warp_slots = 1, .block_slots = 1};
    Executor *executor = sketch_executor_new(&setup, NULL, NULL);
    Effect effect = {.next = executor->start(executor, pages, &(WarpPlace){.lanes = lanes})};
    while (effect.next != EXECUTOR_DONE) {
        uint32_t line = program->instructions[effect.next].line;
        if (!executor->execute(executor, pages, 0, 0, &effect, NULL) || !effect.mask)
            ck_abort_msg("line %u failed, or issued with no lane", line);
        for (int lane = 0; lane < EXECUTOR_LANES; lane++)
            histories[lane] = effect.mask >> lane & 1 ? histories[lane] * 1000003 + line : histories[lane];
    }
    executor->free(executor);
    pages_free(pages);
}

START_TEST(threads_run_as_they_would_alone)
{
    uint64_t dice = 7;
    for (int round = 0; round < 150; round++) {
        Buffer text = {0};
        buffer_add(&text, "let c0 = 0\n");
        write_block(&dice, 4, 1, &text);
        write_block(&dice, 4, 1, &text);
        buffer_add(&text, "NOP\n");
        Settings settings;
        Script script;
        Error error = {0};
        Program *program = sketch_compile("k", text.data, text.length, NULL, &settings, &error);
        ck_assert_msg(program && script_parse(&script, "k", text.data, text.length, &error), "%s",
                      error.message);
        int threads = round % 2 ? 32 : 19;
        uint64_t histories[EXECUTOR_LANES] = {0};
        run_together(program, UINT32_MAX >> (32 - threads), histories);
        for (int lane = 0; lane < EXECUTOR_LANES; lane++) {
            Thread thread = {.lane = lane, .has_exited = lane >= threads};
            run_alone(&script, 0, script.count, &thread);
            if (thread.history != histories[lane])
                ck_abort_msg("lane %d of\n%s", lane, text.data);
        }
        script_free(&script);
        program_free(program);
        buffer_free(&text);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("steering");
    tcase_add_test(test_case(suite, "steering"), threads_run_as_they_would_alone);
    return suite;
}
