#include "../support/support.h"

#include "base/text.h"
#include "host/output_file.h"

#include <fcntl.h>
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

START_TEST(a_new_file_follows_the_umask)
{
    umask(027);
    ck_assert(output_save("new", "", 0, NULL));
    struct stat status;
    ck_assert(stat("new", &status) == 0 && (status.st_mode & 0777) == 0640);
    ck_assert_uint_eq(umask(0), 027);
}
END_TEST

START_TEST(pipes_and_devices_are_written_in_place)
{
    char got[8] = "";
    ck_assert_int_eq(mkfifo("fifo", 0600), 0);
    int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    ck_assert(output_save("fifo", "rows", 4, NULL) && read(reader, got, sizeof got) == 4);
    ck_assert_str_eq(got, "rows");
    ck_assert(output_save("/dev/null", "rows", 4, NULL));
    ck_assert_int_eq(posix_host.look("/dev/null").kind, FILE_SPECIAL);
    ck_assert_str_eq(folder_listing(), "fifo\n");
}
END_TEST

#define RUN_TOOL(...)                                                                                        \
    posix_host.run_tool(scratch, (const char *const[]){__VA_ARGS__, NULL}, &out, NULL, &error)

START_TEST(tools_get_arguments_as_text_and_run_in_the_scratch_folder)
{
    Buffer out = {0};
    Error error;
    char *scratch = posix_host.make_scratch(&error), expected[1024];
    write_file("mine", "");
    ck_assert_int_eq(RUN_TOOL("echo", "$(touch x); `id`"), TOOL_DONE);
    ck_assert_int_eq(RUN_TOOL("pwd", "-P"), TOOL_DONE);
    ck_assert_str_eq(out.data, text_print(expected, sizeof expected, "$(touch x); `id`\n%s\n", scratch));
    ck_assert_int_eq(RUN_TOOL("ls", "mine"), TOOL_FAILED);
    assert_contains(error.message, "mine");
    ck_assert_int_eq(RUN_TOOL("no-such-program"), TOOL_MISSING);
    ck_assert(path_exists("mine"));
    buffer_free(&out);
    posix_host.remove_scratch(scratch);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("output");
    TCase *tests = test_case(suite, "output");
    tcase_add_test(tests, a_full_disk_keeps_the_old_file);
    tcase_add_test(tests, a_killed_writer_keeps_the_old_file);
    tcase_add_test(tests, replacing_follows_links_and_keeps_permissions);
    tcase_add_test(tests, a_new_file_follows_the_umask);
    tcase_add_test(tests, pipes_and_devices_are_written_in_place);
    tcase_add_test(tests, tools_get_arguments_as_text_and_run_in_the_scratch_folder);
    return suite;
}
