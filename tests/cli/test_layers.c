#include "../support/support.h"

#include "base/alloc.h"
#include "base/text.h"

static const char *const layers[] = {"base",  "gpu",     "settings", "program", "timeline",  "exec",
                                     "model", "streams", "analysis", "formats", "workspace", "report",
                                     "view",  "host",    "tui",      "cli"};

static void assert_absent(const char *layer, const char *pattern)
{
    char folder[32];
    const char *path = source_path(text_print(folder, sizeof folder, "src/%s", layer));
    Outcome found = run_command((const char *const[]){"grep", "-rnE", pattern, path, NULL}, NULL);
    ck_assert_msg(found.status == 1, "%.2000s%s", found.out, found.err);
}

START_TEST(a_layer_includes_only_those_above_it)
{
    for (size_t below = (size_t)_i + 1; below < COUNT_OF(layers); below++) {
        char pattern[64];
        assert_absent(layers[_i], text_print(pattern, sizeof pattern, "#include \"%s/", layers[below]));
    }
}
END_TEST

START_TEST(only_the_front_ends_print_or_exit)
{
    assert_absent(layers[_i], "(^|[^_a-z])(printf|fprintf|puts|perror|exit)\\(|curses\\.h");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("layers");
    TCase *tests = test_case(suite, "layers");
    tcase_add_loop_test(tests, a_layer_includes_only_those_above_it, 0, COUNT_OF(layers));
    tcase_add_loop_test(tests, only_the_front_ends_print_or_exit, 0, COUNT_OF(layers) - 2);
    return suite;
}
