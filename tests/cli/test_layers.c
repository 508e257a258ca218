// The shape of src/. Each check gives its faults as text, and is also shown a tree that has one.
#include "../support/support.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

// A file may include those of its own line and of earlier lines. A name is a folder, or a file with or
// without its ending, and a file belongs to the longest name that fits it. "exec/*" stands for the subfolders
// that are not named elsewhere; those know nothing of each other.
static const char *const parts[] = {
    "base",
    "gpu",
    "settings",
    "program/script",
    "program",
    "program/*",
    "program/cuda",
    "program/stamp",
    "timeline",
    "exec",
    "exec/*",
    "model",
    "model/chip",
    "model/sm",
    "model/simulation",
    "model/weak_spots",
    "model/steady",
    "model/model.c",
    "streams",
    "analysis",
    "formats/csv",
    "formats",
    "formats/recording",
    "formats/*",
    "formats/document formats/formats formats/launch",
    "workspace",
    "report",
    "view/canvas",
    "view/paper",
    "view/shell",
    "view/*",
    "view",
    "host",
    "tui",
    "cli",
};

// The capture library is loaded into the user's program, and takes along only what this allows.
static const char capture_includes[] =
    "^(capture/|base/|formats/csv/row\\.h|formats/recording/(layout|exchange|capture_files)\\.h|formats/"
    "kernel/cubin\\.h|gpu/dim3\\.h|host/output_file\\.h)";

// All that the core may call outside itself. None of these touches a file, a process, a thread or a clock.
static const char pure_symbols[] =
    "^_?_?(calloc|malloc|realloc|free|abort|qsort|bsearch|errno_location|setjmp|longjmp(_chk)?|v?snprintf|l?"
    "l?abs"
    "|mem(chr|cmp|cpy|mem|move|set)|bcmp|stpcpy|str(n?cmp|n?cpy|n?len|r?chr|c?spn|pbrk|sep|str|tok_r)"
    "|(isoc23_)?strto(d|f|u?ll?)"
    "|(a?cos|a?sin|sincos|a?tan|atan2|tanh|exp|exp2|log|log2|log10|pow|sqrt|hypot|fma|fmax|fmin|fmod|ceil|"
    "floor"
    "|trunc|l?l?round|l?l?rint|nearbyint|nextafter|ldexp|frexp|ilogb)f?|fe[gs]etround"
    "|lzma_(code|end|stream_decoder)|yajl_[a-z_]+|iconv(_open|_close)?|cplus_demangle_v3|csv_(init|parse|"
    "fini|free|write|[gs]et_[a-z_]+)"
    "|json_(array|object|string|integer|real|number|true|false|null|pack|sprintf|delete|deep_copy|equal"
    "|dump_callback)[a-z_]*|(u8|u32|uc)_[a-z0-9_]+"
    // What compilers and sanitizers add.
    "|GLOBAL_OFFSET_TABLE_|cpu_(model|features2|indicator_init)|[a-z]+[dt]i[234]|stack_chk_fail"
    "|(mem[a-z]+|str[a-z]+|v?snprintf)_chk|aarch64_.*|(asan|ubsan|tsan|sanitizer|gcov)_.*)(@.*)?$";

// The output of a script that is run in `folder`, with `argument` as $1.
static const char *script_output(const char *folder, const char *script, const char *argument)
{
    char *whole = text_format("cd \"$0\" && { %s; }", script);
    Outcome outcome = run_command((const char *const[]){"sh", "-c", whole, folder, argument, NULL}, NULL);
    free(whole);
    ck_assert_str_eq(outcome.err, "");
    return outcome.out;
}

// A tree with one file in it.
static const char *planted(const char *path, const char *text)
{
    script_output(".", "mkdir -p \"$(dirname \"$1\")\"", path);
    write_file(path, text);
    return ".";
}

typedef struct {
    int line;      // in `parts`; -1 for a file that belongs to none
    size_t length; // of the start of the path that names the part
} Part;

static Part part_of(const char *path)
{
    Part best = {-1, 0};
    for (int line = 0; line < (int)COUNT_OF(parts); line++) {
        for (const char *name = parts[line]; *name; name += strcspn(name, " "), name += *name == ' ') {
            size_t fixed = strcspn(name, " *");
            if (strncmp(path, name, fixed) != 0)
                continue;
            bool is_any = name[fixed] == '*';
            size_t length = is_any ? fixed + strcspn(path + fixed, "/.") : fixed;
            bool fits = path[length] == '/' || (!is_any && strchr(".", path[length]));
            if (fits && (length > best.length || (length == best.length && !is_any)))
                best = (Part){line, length};
        }
    }
    return best;
}

static bool may_include(const char *file, const char *header)
{
    Part from = part_of(file), to = part_of(header);
    return from.line >= 0 && to.line >= 0 &&
           (to.line < from.line || (to.line == from.line && (!strchr(parts[to.line], '*') ||
                                                             strncmp(file, header, to.length + 1) == 0)));
}

static const char *includes_out_of_order(const char *root)
{
    char *lines = text_copy(script_output(root,
                                          "grep -r '^ *# *include \"' . | grep -Ev '^./(capture|tools)/' | "
                                          "sed -E 's|^./([^:]*):[^\"]*\"([^\"]*)\".*|\\1 \\2|'",
                                          NULL));
    ck_assert_str_ne(lines, "");
    Buffer faults = {0};
    for (char *rest = lines; *rest;) {
        const char *file = strsep(&rest, " "), *header = strsep(&rest, "\n");
        if (!may_include(file, header))
            buffer_printf(&faults, "%s includes %s\n", file, header);
    }
    write_file("faults", buffer_text(&faults));
    buffer_free(&faults);
    free(lines);
    return read_file("faults");
}

static const char *includes_beyond_capture(const char *root)
{
    return script_output(root, "sed -n 's/^#include \"//p' capture/*.[ch] | grep -Ev \"$1\"",
                         capture_includes);
}

// capture/ has no other way to tell of a fault, and tools/ runs only in the build.
static const char *printing_and_exits(const char *root)
{
    return script_output(
        root, "grep -rnE \"$1\" . | grep -Ev '^./(cli|tui|capture|tools)/'",
        "(^|[^_a-z])(v?[fd]?printf|puts|putchar|perror|v?(err|warn)x?|_?[eE]xit|quick_exit)\\("
        "|[(,] *(stdout|stderr) *[,)]|write\\((STD(OUT|ERR)_FILENO|[12]),|curses\\.h");
}

static const char *impure_symbols(const char *archive)
{
    char *folder = path_beside(warpstep_path(), "src");
    char *script = text_format("nm %s | awk '$1 == \"U\" { used[$2] } NF == 3 { own[$3] } "
                               "END { for (s in used) if (!(s in own)) print s }' | grep -Ev \"$1\"",
                               archive);
    const char *symbols = script_output(folder, script, pure_symbols);
    free(script);
    free(folder);
    return symbols;
}

static const char *types_of_one_name(const char *root)
{
    return script_output(
        root,
        "grep -r '' . | grep -E '^[^:]*\\.[ch]:' | sed -nE "
        "-e 's/^([^:]*):(typedef .*)?\\} ([A-Z][A-Za-z0-9]*);.*/\\3 \\1/p' "
        "-e 's/^([^:]*):(struct|union|enum) ([A-Z][A-Za-z0-9]*) \\{.*/\\3 \\1/p' "
        "-e '/:typedef (struct|union|enum) /d' "
        "-e 's/^([^:]*):typedef [^(]*(\\(\\*| \\*?)([A-Z][A-Za-z0-9]*)[[;()].*/\\3 \\1/p' | "
        "awk '{ n[$1]++; at[$1] = at[$1] \" \" $2 } END { for (t in n) if (n[t] > 1) print t at[t] }'",
        NULL);
}

#define assert_none(faults) assert_none_at(faults, #faults)
static void assert_none_at(const char *faults, const char *check)
{
    ck_assert_msg(!*faults, "%s:\n%.4000s", check, faults);
}

static const char *const bad_includes[][2] = {
    {"base/a.c", "gpu/b.h"},
    {"formats/kernel/a.c", "host/process.h"},
    {"model/chip/a.c", "model/sm/sm.h"},
    {"exec/sass/a.c", "exec/sketch/b.h"},
    {"formats/trace/a.c", "formats/document.h"},
    {"view/canvas/a.c", "view/shell/view.h"},
    {"view/shell/a.c", "view/map/b.h"},
    {"view/map/a.c", "view/lanes/b.h"},
    {"view/map/a.c", "../lanes/b.h"},
    {"unlisted/a.c", "base/b.h"},
};

START_TEST(includes_run_upward)
{
    assert_none(includes_out_of_order(source_path("src")));
    assert_none(includes_beyond_capture(source_path("src")));
}
END_TEST

START_TEST(a_bad_include_is_found)
{
    char line[80];
    text_print(line, sizeof line, "#include \"%s\"\n", bad_includes[_i][1]);
    assert_contains(includes_out_of_order(planted(bad_includes[_i][0], line)), bad_includes[_i][1]);
    assert_contains(includes_beyond_capture(planted("capture/a.c", "#include \"gpu/b.h\"\n")), "gpu/b.h");
}
END_TEST

START_TEST(only_the_front_ends_print_or_exit)
{
    static const char *const calls[] = {"fputs(s, stderr);", "fwrite(s, 1, n, stdout);",
                                        "putchar(c);",       "printf(s);",
                                        "_exit(1);",         "write(STDOUT_FILENO, s, n);"};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_contains(printing_and_exits(planted("host/a.c", calls[i])), calls[i]);
    assert_none(printing_and_exits(source_path("src")));
}
END_TEST

START_TEST(the_core_makes_no_system_call)
{
    assert_contains(impure_symbols("libsystem.a"), "posix_spawnp");
    assert_none(impure_symbols("libcore.a"));
}
END_TEST

START_TEST(no_two_types_share_a_name)
{
    static const char *const twins[] = {"typedef struct {\n} Twin;\n",
                                        "typedef enum { A } Twin;\n",
                                        "struct Twin {\n};\n",
                                        "typedef int Twin;\n",
                                        "typedef bool Twin(Other *other);\n",
                                        "typedef Other (*Twin)(void);\n"};
    planted("base/a.h", "typedef struct Twin Twin;\nstruct Twin {\n};\n");
    assert_none(types_of_one_name("."));
    for (size_t i = 0; i < COUNT_OF(twins); i++)
        assert_contains(types_of_one_name(planted("gpu/b.c", twins[i])), "Twin ");
    assert_none(types_of_one_name(source_path("src")));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("layers");
    TCase *tests = test_case(suite, "layers");
    tcase_add_test(tests, includes_run_upward);
    tcase_add_loop_test(tests, a_bad_include_is_found, 0, COUNT_OF(bad_includes));
    tcase_add_test(tests, only_the_front_ends_print_or_exit);
    tcase_add_test(tests, the_core_makes_no_system_call);
    tcase_add_test(tests, no_two_types_share_a_name);
    return suite;
}
