#include "support.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/path.h"
#include "base/text.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 120, SANITIZER_STATUS = 99 };

// Check's fixtures take no argument, so what lives for a test hangs here, where LeakSanitizer can reach it.
static struct {
    char *root;
    void **items;
    size_t count, capacity;
} kept;

static void *keep(void *item)
{
    ARRAY_PUSH(kept.items, kept.count, kept.capacity, item);
    return item;
}

static void enter_scratch_folder(void)
{
    char *folder = keep(path_join(kept.root, "XXXXXX"));
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
}

TCase *test_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, enter_scratch_folder, NULL);
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    suite_add_tcase(suite, tests);
    return tests;
}

const char *source_path(const char *relative)
{
    return keep(path_join(SOURCE_ROOT, relative));
}

const char *warpstep_path(void)
{
    return WARPSTEP_PATH;
}

const char *write_bytes(const char *name, const void *bytes, size_t length)
{
    FILE *file = fopen(name, "wb");
    ck_assert_msg(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0, "cannot write %s",
                  name);
    return name;
}

const char *write_file(const char *name, const char *text)
{
    return write_bytes(name, text, strlen(text));
}

static const char *read_and_close(FILE *file)
{
    Buffer text = {0};
    char bytes[4096];
    ck_assert_int_eq(fseek(file, 0, SEEK_SET), 0);
    for (size_t got; (got = fread(bytes, 1, sizeof bytes, file)) > 0;)
        buffer_append(&text, bytes, got);
    fclose(file);
    return keep(buffer_take(&text));
}

const char *read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "cannot read %s", path);
    return read_and_close(file);
}

Outcome run_command(const char *const argv[], const char *stdin_path)
{
    FILE *out = tmpfile(), *err = tmpfile();
    ck_assert(out && err);
    pid_t child = fork();
    if (child == 0) {
        dup2(open(stdin_path ? stdin_path : "/dev/null", O_RDONLY), STDIN_FILENO);
        dup2(fileno(out), STDOUT_FILENO);
        dup2(fileno(err), STDERR_FILENO);
        execvp(argv[0], (char *const *)argv);
        _exit(127);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    Outcome outcome = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_and_close(out),
                       read_and_close(err)};
    ck_assert_msg(outcome.status != SANITIZER_STATUS, "%.3000s", outcome.err);
    return outcome;
}

json_t *outcome_json(Outcome outcome)
{
    ck_assert_msg(outcome.status == 0, "status %d: %.2000s", outcome.status, outcome.err);
    json_t *json = json_loads(outcome.out, 0, NULL);
    ck_assert_msg(json, "not JSON: %.2000s", outcome.out);
    return keep(json);
}

json_t *json_at(json_t *json, const char *path)
{
    for (size_t length; json && *path; path += length + (path[length] == '.')) {
        length = strcspn(path, ".");
        json = json_is_array(json) ? json_array_get(json, strtoul(path, NULL, 10))
                                   : json_object_getn(json, path, length);
    }
    return json;
}

double json_number_at(json_t *json, const char *path)
{
    ck_assert_msg(json_is_number(json_at(json, path)), "no number at %s", path);
    return json_number_value(json_at(json, path));
}

void assert_contains_at(const char *text, const char *part, const char *file, int line)
{
    ck_assert_msg(text && strstr(text, part), "%s:%d: \"%s\" is not in:\n%.3000s", file, line, part,
                  text ? text : "NULL");
}

int main(void)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "en_US.UTF-8");
    setenv("LC_ALL", setlocale(LC_CTYPE, NULL), 1);
    unsetenv("NO_COLOR");
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME"); // so that no test meets what another has cached
    setenv("ASAN_OPTIONS", "exitcode=99", 1);
    setenv("UBSAN_OPTIONS", "exitcode=99:halt_on_error=1:print_stacktrace=1", 1);
    kept.root = posix_host.make_scratch(NULL);
    // The host now holds back the signals that tests send to their children.
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (!kept.root)
        return EXIT_FAILURE;
    check_set_max_msg_size(1 << 16);
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    posix_host.remove_scratch(kept.root);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
