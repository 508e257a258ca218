#include "../support/support.h"

#include "base/output.h"
#include "host/process.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *folder_listing(void)
{
    return run_command((const char *const[]){"ls", "-A", NULL}, NULL).out;
}

static void write_a_megabyte(Output *output)
{
    static const char zeros[4096];
    for (int i = 0; i < 256; i++)
        output_write(output, zeros, sizeof zeros);
}

START_TEST(a_full_disk_keeps_the_old_file)
{
    write_file("out.csv", "old");
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000});
    Error error;
    Output *output = output_open("out.csv", &error);
    write_a_megabyte(output);
    ck_assert(!output_commit(output, &error));
    assert_contains(error.message, "out.csv: cannot write it");
    ck_assert_str_eq(read_file("out.csv"), "old");
    ck_assert_str_eq(folder_listing(), "out.csv\n");
}
END_TEST

START_TEST(a_killed_writer_keeps_the_old_file)
{
    write_file("out.csv", "old");
    pid_t writer = fork();
    if (writer == 0) {
        write_a_megabyte(output_open("out.csv", NULL));
        raise(SIGKILL);
    }
    waitpid(writer, NULL, 0);
    ck_assert_str_eq(read_file("out.csv"), "old");
}
END_TEST

START_TEST(replacing_follows_links_and_keeps_permissions)
{
    ck_assert(chmod(write_file("real", "old"), 0600) == 0 && symlink("real", "link") == 0);
    ck_assert(output_save("link", "new", 3, NULL));
    struct stat status;
    ck_assert(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
    ck_assert(stat("real", &status) == 0 && (status.st_mode & 0777) == 0600);
    ck_assert_str_eq(read_file("real"), "new");
}
END_TEST

START_TEST(children_get_arguments_as_text)
{
    char *echo = process_find("echo"), *ls = process_find("ls");
    Buffer out = {0};
    Error error;
    ck_assert(process_run((const char *const[]){echo, "$(touch x); `id`", NULL}, &out, NULL, &error));
    ck_assert_str_eq(out.data, "$(touch x); `id`\n");
    ck_assert(!process_run((const char *const[]){ls, "absent", NULL}, &out, NULL, &error));
    assert_contains(error.message, "absent");
    ck_assert_ptr_null(process_find("no-such-program"));
    buffer_free(&out);
    free(echo);
    free(ls);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("output");
    TCase *tests = test_case(suite, "output");
    tcase_add_test(tests, a_full_disk_keeps_the_old_file);
    tcase_add_test(tests, a_killed_writer_keeps_the_old_file);
    tcase_add_test(tests, replacing_follows_links_and_keeps_permissions);
    tcase_add_test(tests, children_get_arguments_as_text);
    return suite;
}
