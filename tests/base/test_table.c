#include "../support/support.h"

#include "base/alloc.h"
#include "formats/csv/row.h"
#include "formats/csv/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static bool has_count_column(const Row *row)
{
    return row_find(row, "count") >= 0;
}

static bool note_comment(void *context, const char *text, int64_t line, Error *error)
{
    (void)line, (void)error;
    if (text[0] == '#')
        buffer_printf(context, "[%s]", text);
    return true;
}

// The comments and rows as one line of text, or the error.
static void assert_reads_as(Input *input, const char *expected)
{
    Buffer seen = {0};
    Error error = {0};
    Table *table = table_open(input, has_count_column, note_comment, &seen, &error);
    Row row;
    int64_t count;
    while (table && table_next(table, &row, &error) == READ_ITEM &&
           table_integer(table, &row, row_find(table_header(table), "count"), &count, &error))
        buffer_printf(&seen, "%s=%" PRId64 " ", row_guarded_text(&row, row_find(table_header(table), "name")),
                      count);
    if (error.kind == ERROR_NONE)
        ck_assert_str_eq(buffer_text(&seen), expected);
    else
        assert_contains(error.message, expected);
    buffer_free(&seen);
    table_close(table);
    input_close(input);
}

static Input *text_input(const char *text)
{
    return input_from_memory("t.csv", text, strlen(text));
}

static const char clean[] = "# by: a, b\nname,count\nLDG,1200\nFMUL,3\n";
static const char clean_rows[] = "[# by: a, b]LDG=1200 FMUL=3 ";

static const char *const saved_forms[] = {
    clean,
    "```\n# by: a, b\n| name | count |\n|:---|---:|\n| LDG | 1200 |\n| FMUL | 3 |\n```\n",
    "\xEF\xBB\xBF# by: a, b\r\nname,count\r\nLDG,1200\r\nFMUL,3",
    "# by: a, b\rname,count\rLDG,1200\rFMUL,3\r",
    "sep=;\n# by: a, b;\nName;COUNT\nLDG;1.200,0\nFMUL;3,0\n",
    "\"# by: a, b\"\t\t\nname\tcount\t\nLDG\t1200\t\n\t\t\nFMUL\t3\t\n",
    "My \"best\" run\n\n\"# by: a, b\",,\n,count,name\n0,\"1,200\", LDG \n\n1,3.0,\u00a0FMUL\n",
    "# by: a, b\n#,name,count\n1,LDG,1200\n==PROF== Profiling \"k\"\n2,FMUL,3\n",
};

START_TEST(saved_forms_read_like_the_clean_file)
{
    assert_reads_as(text_input(saved_forms[_i]), clean_rows);
}
END_TEST

START_TEST(utf16_is_known_by_its_mark)
{
    bool big_endian = _i & 1, marked = _i & 2;
    Buffer wide = {0};
    buffer_add(&wide, !marked ? "" : big_endian ? "\xFE\xFF" : "\xFF\xFE");
    for (const char *at = clean; *at; at++)
        buffer_append(&wide, big_endian ? (char[]){0, *at} : (char[]){*at, 0}, 2);
    assert_reads_as(input_from_memory("t.csv", wide.data, wide.length),
                    marked ? clean_rows : "UTF-16 without its mark");
    buffer_free(&wide);
}
END_TEST

static const char *const faults[][2] = {
    {"name,count\nLDG,1\n\"open,2\nFMUL,3\n", "t.csv:3: an open quote"},
    {"name,count\nL\"DG,1\n", "t.csv:2: a stray quote"},
    {"name,count\r\n\r\nLDG,many\r\n", "t.csv:3: count: 'many' is not a number"},
    {"name,count\n\"two\nlines\",1\nLDG,\n", "t.csv:4: count: a number is missing"},
    {"name;count\nLDG;1.000\n", "t.csv:2: count: '1.000' is ambiguous"},
    {"count,name\n1,LDG\n#REF!,FMUL\n", "t.csv:3: count: '#REF!' is not a number"},
    {"name,total\n", "t.csv:1: no header"},
};

START_TEST(faults_name_file_line_and_cause)
{
    assert_reads_as(text_input(faults[_i][0]), faults[_i][1]);
}
END_TEST

static size_t write_gzip(const char *path, const char *mode, const char *text)
{
    gzFile file = gzopen(path, mode);
    gzputs(file, text);
    gzflush(file, Z_FINISH);
    size_t size = (size_t)gzoffset(file);
    gzclose(file);
    return size;
}

START_TEST(gzip_is_transparent_and_damage_is_an_error)
{
    size_t size = write_gzip("t", "wb", clean);
    char *bytes = alloc_copy(read_file("t"), size);
    write_gzip("t", "ab", "EXIT,9\n");
    assert_reads_as(input_open("t", NULL, NULL), "[# by: a, b]LDG=1200 FMUL=3 EXIT=9 ");
    assert_reads_as(input_open(write_bytes("cut", bytes, size - 3), NULL, NULL), "damaged gzip");
    bytes[size - 6] ^= 1;
    assert_reads_as(input_open(write_bytes("flipped", bytes, size), NULL, NULL), "damaged gzip");
    free(bytes);
}
END_TEST

START_TEST(limits_and_nul_bytes_are_refused)
{
    Buffer text = {0};
    buffer_add(&text, "name,count\nLDG,1\n");
    buffer_repeat(&text, "xxxxxxxxxxxxxxxx", INPUT_LINE_LIMIT / 16 + 1);
    assert_reads_as(text_input(text.data), "t.csv:3: the line is longer than the limit");
    buffer_free(&text);
    static const char damaged[] = "name,count\nLDG,1\0 2\n";
    assert_reads_as(input_from_memory("t.csv", damaged, sizeof damaged - 1), "t.csv:2: a NUL byte");
}
END_TEST

START_TEST(written_text_stays_text_and_reads_back)
{
    static const char *const labels[] = {"=1+1", "'quoted'", "@P0 BRA", "a,\"b\"\nc"};
    Buffer csv = {0};
    buffer_add(&csv, "count,name\n");
    CsvRow row = {.out = &csv};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        csv_row_integer(&row, -(int64_t)i);
        csv_row_text(&row, labels[i]);
        csv_row_end(&row);
    }
    assert_contains(csv.data, "0,'=1+1\n");
    assert_reads_as(text_input(csv.data), "=1+1=0 'quoted'=-1 @P0 BRA=-2 a,\"b\"\nc=-3 ");
    buffer_free(&csv);
}
END_TEST

START_TEST(a_gzip_bomb_is_refused_early)
{
    Buffer comment = {0};
    buffer_repeat(&comment, "################", 1 << 16);
    buffer_add(&comment, "\n");
    Buffer bomb = {0};
    size_t size = write_gzip("t", "wb", comment.data);
    const char *member = read_file("t");
    for (int i = 0; i < 1000; i++)
        buffer_append(&bomb, member, size);
    Input *input = input_open(write_bytes("bomb", bomb.data, bomb.length), NULL, NULL);
    Error error = {0};
    Line line = {0};
    while (input_next_line(input, &line, &error) == READ_ITEM)
        ck_assert_int_lt(line.number, 32);
    assert_contains(error.message, "200 times its size");
    input_close(input);
    buffer_free(&bomb);
    buffer_free(&comment);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("table");
    TCase *tests = test_case(suite, "table");
    tcase_add_loop_test(tests, saved_forms_read_like_the_clean_file, 0, COUNT_OF(saved_forms));
    tcase_add_loop_test(tests, utf16_is_known_by_its_mark, 0, 4);
    tcase_add_loop_test(tests, faults_name_file_line_and_cause, 0, COUNT_OF(faults));
    tcase_add_test(tests, gzip_is_transparent_and_damage_is_an_error);
    tcase_add_test(tests, limits_and_nul_bytes_are_refused);
    tcase_add_test(tests, written_text_stays_text_and_reads_back);
    tcase_add_test(tests, a_gzip_bomb_is_refused_early);
    return suite;
}
