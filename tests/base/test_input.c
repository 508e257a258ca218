#include "../support/support.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static void add_member(Buffer *packed, const char *text)
{
    gzFile file = gzopen("member", "wb");
    ck_assert(gzputs(file, text) >= 0 && gzclose(file) == Z_OK && posix_host.load("member", packed, NULL));
}

// A pipe on standard input that pauses after every `piece` bytes: more comes only when the reader waits.
typedef struct {
    const Buffer *bytes;
    size_t piece, sent;
    int fd;
    Progress progress;
} SlowPipe;

static bool send_piece(void *context, const char *doing, double fraction)
{
    (void)doing, (void)fraction;
    SlowPipe *slow = context;
    size_t length = MIN(slow->piece, slow->bytes->length - slow->sent);
    ck_assert_int_eq(write(slow->fd, slow->bytes->data + slow->sent, length), length);
    slow->sent += length;
    if (slow->piece && slow->sent == slow->bytes->length)
        close(slow->fd);
    return slow->piece > 0;
}

static Input *open_slowly(SlowPipe *slow)
{
    int ends[2];
    ck_assert(pipe(ends) == 0 && dup2(ends[0], STDIN_FILENO) == 0);
    slow->fd = ends[1];
    slow->progress = (Progress){send_piece, slow};
    return input_open("-", &slow->progress, NULL);
}

// `expected` is the whole text, or a part of the error.
static void assert_gives(Input *input, const char *expected)
{
    Buffer text = {0};
    Error error;
    if (input_read_all(input, 24 << 20, &text, &error))
        ck_assert_str_eq(buffer_text(&text), expected);
    else
        assert_contains(error.message, expected);
    buffer_free(&text);
    input_close(input);
}

static Input *open_bytes(const Buffer *bytes, size_t length)
{
    return input_open(write_bytes("t", bytes->data, length), NULL, NULL);
}

START_TEST(gzip_members_are_joined_wherever_a_pipe_pauses)
{
    Buffer packed = {0};
    add_member(&packed, "one\n");
    size_t first = packed.length;
    add_member(&packed, "two\n");
    assert_gives(open_bytes(&packed, packed.length), "one\ntwo\n");
    const size_t pieces[] = {1, first - 1, first, first + 1, first + 2};
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        assert_gives(open_slowly(&(SlowPipe){.bytes = &packed, .piece = pieces[i]}), "one\ntwo\n");
    buffer_free(&packed);
}
END_TEST

START_TEST(damaged_gzip_is_an_error)
{
    Buffer packed = {0};
    add_member(&packed, "one\ntwo\n");
    for (size_t length = 2; length < packed.length; length++)
        assert_gives(open_bytes(&packed, length), "t:1: damaged gzip");
    packed.data[packed.length - 6] ^= 1;
    assert_gives(open_bytes(&packed, packed.length), "damaged gzip data: incorrect data check");
    buffer_truncate(&packed, packed.length - 9);
    assert_gives(open_slowly(&(SlowPipe){.bytes = &packed, .piece = 10}), "stdin:1: damaged gzip");
    buffer_free(&packed);
}
END_TEST

START_TEST(a_paused_pipe_gives_its_lines_and_can_be_cancelled)
{
    Buffer bytes = {0};
    (_i ? add_member : buffer_add)(&bytes, "early\n");
    SlowPipe slow = {.bytes = &bytes};
    Input *input = open_slowly(&slow);
    ck_assert_int_eq(write(slow.fd, bytes.data, bytes.length), bytes.length);
    Line line;
    Error error;
    ck_assert_int_eq(input_next_line(input, &line, &error), READ_ITEM);
    ck_assert_str_eq(line.text, "early");
    ck_assert_int_eq(input_next_line(input, &line, &error), READ_ERROR);
    ck_assert_int_eq(error.kind, ERROR_CANCELLED);
    input_close(input);
    buffer_free(&bytes);
}
END_TEST

START_TEST(a_gzip_bomb_is_refused_early)
{
    Buffer text = {0}, member = {0}, bomb = {0};
    buffer_repeat(&text, "################", 1 << 16);
    add_member(&member, text.data);
    for (int i = 0; i < 1000; i++)
        buffer_append(&bomb, member.data, member.length);
    assert_gives(open_bytes(&bomb, bomb.length), "200 times its size");
    assert_gives(open_slowly(&(SlowPipe){.bytes = &bomb, .piece = 4096}), "200 times its size");
    buffer_free(&text);
    buffer_free(&member);
    buffer_free(&bomb);
}
END_TEST

START_TEST(utf16_is_known_by_its_mark)
{
    Buffer wide = {0};
    buffer_add(&wide, _i ? "\xFE\xFF" : "\xFF\xFE");
    for (const char *at = "FADD R1, R0, R0\r\n"; *at; at++)
        buffer_append(&wide, _i ? (char[]){0, *at} : (char[]){*at, 0}, 2);
    assert_gives(open_bytes(&wide, wide.length), "FADD R1, R0, R0\n");
    Outcome unmarked = run_warpstep("report", write_bytes("t", wide.data + 2, wide.length - 2));
    ck_assert_int_eq(unmarked.status, 1);
    assert_contains(unmarked.err, "UTF-16, it lacks its byte-order mark");
    buffer_free(&wide);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("input");
    TCase *tests = test_case(suite, "input");
    tcase_add_test(tests, gzip_members_are_joined_wherever_a_pipe_pauses);
    tcase_add_test(tests, damaged_gzip_is_an_error);
    tcase_add_loop_test(tests, a_paused_pipe_gives_its_lines_and_can_be_cancelled, 0, 2);
    tcase_add_test(tests, a_gzip_bomb_is_refused_early);
    tcase_add_loop_test(tests, utf16_is_known_by_its_mark, 0, 2);
    return suite;
}
