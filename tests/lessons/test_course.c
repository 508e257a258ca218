// The built-in lessons, each given at 80x24 with a clicker.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/course.h"
#include "host/posix.h"
#include "report/lesson.h"
#include "support/support.h"
#include "view/shell/view.h"

#include <stdlib.h>
#include <string.h>

static char *screen_of(View *view)
{
    Canvas canvas = {0};
    Buffer text = {0};
    view_finish(view);
    ck_assert_msg(!view_failure(view), "%s", view_failure(view)->message);
    view_draw(view, &canvas);
    canvas_to_text(&canvas, &text);
    canvas_free(&canvas);
    return buffer_take(&text);
}

// What is left of text when its wrapping and its markup are taken away.
static char *letters_of(const char *text)
{
    Buffer letters = {0};
    for (; *text; text++) {
        bool is_bullet = text_starts(text, "•");
        text += is_bullet ? strlen("•") - 1 : 0;
        if (!strchr(" \n*`-", *text) && !is_bullet)
            buffer_add_char(&letters, *text);
    }
    return buffer_take(&letters);
}

static void assert_tells_whole_step(View *view, size_t step, const char *screen, Buffer *told)
{
    size_t start = told->length;
    ck_assert(lesson_step_text(view_workspace(view), step, told, NULL, &(Error){0}));
    char *shown = letters_of(screen), *meant = letters_of(buffer_text(told) + start);
    ck_assert_msg(strstr(shown, meant), "step %zu is cut off:\n%s", step + 1, screen);
    free(shown);
    free(meant);
}

enum { STEPS_BACK = 2 };

// Forward with only PgDn; then a little way back, straying at each step. Returns all that the lesson said.
static char *give(const char *name)
{
    Workspace *workspace = workspace_new(&posix_host, name, &(Settings){0});
    View *view = view_new(workspace, 80, 24);
    view_finish(view);
    size_t count = workspace_lesson(workspace)->step_count;
    char **screens = alloc_new(count, sizeof *screens);
    Buffer told = {0};
    for (size_t step = 0; step < count; step++) {
        if (step > 0)
            view_key(view, VIEW_KEY_PAGE_DOWN);
        screens[step] = screen_of(view);
        assert_tells_whole_step(view, step, screens[step], &told);
    }
    for (size_t step = count - 1; step-- > count - 1 - STEPS_BACK;) {
        for (const char *key = "lj-p"; *key; key++)
            view_key(view, (Key)*key);
        view_key(view, VIEW_KEY_PAGE_UP);
        char *again = screen_of(view);
        ck_assert_str_eq(again, screens[step]);
        free(again);
    }
    for (size_t step = 0; step < count; step++)
        free(screens[step]);
    free(screens);
    view_free(view);
    workspace_free(workspace);
    return buffer_take(&told);
}

// The textbooks' answers, which the runs must arrive at.
static const struct {
    const char *name;
    const char *says[6];
} known[] = {
    {"states", {"15/16", "3 of 4, or **75%**"}},
    {"latency-hiding",
     {"knee** at 13 warps", "When it is 10", "When it is 14", "every pass (9", "**7 warps:**"}},
    {"ilp", {"in 25% of", "needs 16 warps", "alone:** 100%", "**3 warps:**"}},
    {"warps", {"1024 threads", "make 16 warps", "only 75%"}},
    {"occupancy",
     {"3 blocks, 24 warps", "2 blocks, 16 warps", "**6 blocks, 75%**", "**17 blocks", "says 19"}},
    {"memory", {"**32 passes**", "**1 pass**", "**4 sectors**", "takes 5", "**12 sectors,**"}},
};

static Course read_course(void)
{
    Course course;
    Error error;
    if (!course_read(&course, &error))
        course_free(&course);
    return course;
}

START_TEST(each_lesson_reads_whole_and_the_same_both_ways)
{
    Course course = read_course();
    const Lesson *lesson = course.entries[_i].lesson;
    ck_assert_uint_ge(lesson->step_count, 4);
    ck_assert_int_eq(lesson->steps[lesson->step_count - 1].kind, LESSON_ANSWER);
    char *told = give(course.entries[_i].name);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        for (const char *const *says = known[i].says;
             text_same(known[i].name, course.entries[_i].name) && *says; says++)
            assert_contains(told, *says);
    }
    free(told);
    course_free(&course);
}
END_TEST

START_TEST(the_list_is_in_teaching_order_and_fits_a_screen)
{
    static const char *const first[] = {"states ",    "stalls ",   "latency-hiding ", "ilp ",   "warps ",
                                        "occupancy ", "barriers ", "divergence ",     "memory "};
    Outcome outcome = run_warpstep("lessons");
    ck_assert_int_eq(outcome.status, 0);
    size_t count = 0;
    for (const char *line = outcome.out; *line; line = strchr(line, '\n') + 1, count++) {
        ck_assert(count >= COUNT_OF(first) || text_starts(line, first[count]));
        ck_assert_msg(strcspn(line, "\n") <= 80, "too long: %.80s", line);
    }
    ck_assert_uint_ge(count, COUNT_OF(first));
    ck_assert_str_eq(run_warpstep("render").out, run_warpstep("render", "states").out);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("course");
    TCase *tests = test_case(suite, "course");
    Course course = read_course();
    tcase_add_loop_test(tests, each_lesson_reads_whole_and_the_same_both_ways, 0, (int)course.count);
    course_free(&course);
    tcase_add_test(tests, the_list_is_in_teaching_order_and_fits_a_screen);
    return suite;
}
