// Runs the README and each page of docs/. A fenced block that names a file ("```warp NAME") is saved under
// that name; each command of an `sh` block must then succeed.
#include "../support/support.h"

#include "base/path.h"
#include "base/text.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static glob_t find_pages(void)
{
    glob_t pages;
    glob(SOURCE_ROOT "/README.md", 0, NULL, &pages);
    glob(SOURCE_ROOT "/docs/*.md", GLOB_APPEND, NULL, &pages);
    return pages;
}

static void run_block(const char *page, const char *info, const char *body)
{
    const char *name = strchr(info, ' ');
    if (name) {
        write_file(name + 1, body);
    } else if (strcmp(info, "sh") == 0) {
        Outcome outcome =
            run_command((const char *const[]){"bash", "-e", "-o", "pipefail", "-x", "-c", body, NULL}, NULL);
        ck_assert_msg(outcome.status == 0, "%s: status %d\n%.3000s", page, outcome.status, outcome.err);
    }
}

// As GitHub makes anchors: lower case, hyphens for spaces, no punctuation.
static bool has_heading(const char *text, const char *anchor, size_t length)
{
    for (const char *at = text; (at = strstr(at, "\n#"));) {
        at += 1 + strspn(at + 1, "# ");
        size_t matched = 0;
        bool same = true;
        for (; *at && *at != '\n'; at++)
            if (isalnum((unsigned char)*at) || *at == ' ' || *at == '-')
                same = same && matched < length && anchor[matched++] == (*at == ' ' ? '-' : tolower(*at));
        if (same && matched == length)
            return true;
    }
    return false;
}

static void check_links(const char *page, const char *text)
{
    for (const char *link = text; (link = strstr(link, "]("));) {
        link += 2;
        size_t length = strcspn(link, ")#");
        char *target = text_copy_n(link, length),
             *path = length ? path_beside(page, target) : text_copy(page);
        const char *anchor = link + length + 1;
        if (!strchr(target, ':')) {
            ck_assert_msg(path_exists(path), "%s links to %s", page, target);
            ck_assert_msg(link[length] != '#' || has_heading(read_file(path), anchor, strcspn(anchor, ")")),
                          "%s links to %.40s", page, link);
        }
        free(path);
        free(target);
    }
}

static void check_source_paths(const char *page, const char *text)
{
    for (const char *at = text; (at = strstr(at, "`src/"));) {
        at++;
        char *path = text_copy_n(at, strcspn(at, "`"));
        ck_assert_msg(path_exists(source_path(path)), "%s names %s", page, path);
        free(path);
    }
}

START_TEST(the_commands_and_links_of_a_page_work)
{
    ck_assert(mkdir("bin", 0700) == 0 && symlink(warpstep_path(), "bin/warpstep") == 0);
    ck_assert(symlink(source_path("traces"), "traces") == 0 && symlink(source_path("tests"), "tests") == 0);
    char *search_path = text_format("bin:%s", getenv("PATH"));
    setenv("PATH", search_path, 1);
    glob_t pages = find_pages();
    const char *page = pages.gl_pathv[_i], *text = read_file(page);
    check_links(page, text);
    check_source_paths(page, text);
    for (const char *fence = text; (fence = strstr(fence, "\n```"));) {
        const char *info = fence + 4, *body = info + strcspn(info, "\n"), *end = strstr(body, "\n```");
        ck_assert_msg(end, "%s: a block is never closed", page);
        char *info_text = text_copy_n(info, (size_t)(body - info)),
             *body_text = text_copy_n(body + 1, (size_t)(end - body));
        run_block(page, info_text, body_text);
        free(info_text);
        free(body_text);
        fence = end + 4;
    }
    globfree(&pages);
    free(search_path);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("docs");
    glob_t pages = find_pages();
    tcase_add_loop_test(test_case(suite, "docs"), the_commands_and_links_of_a_page_work, 0,
                        (int)pages.gl_pathc);
    globfree(&pages);
    return suite;
}
