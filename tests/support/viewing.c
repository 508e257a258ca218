#include "viewing.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/unicode.h"
#include "host/posix.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Viewing *viewing_open(const char *path)
{
    Viewing *viewing = alloc_new(1, sizeof *viewing);
    viewing->workspace = workspace_new(&posix_host, path, &(Settings){0});
    viewing->view = view_new(viewing->workspace, 80, 24);
    view_finish(viewing->view);
    const Error *failure = view_failure(viewing->view);
    ck_assert_msg(!failure, "%s", failure ? failure->message : "");
    return viewing;
}

void viewing_close(Viewing *viewing)
{
    view_free(viewing->view);
    workspace_free(viewing->workspace);
    canvas_free(&viewing->canvas);
    buffer_free(&viewing->text);
    free(viewing);
}

const char *viewing_screen(Viewing *viewing)
{
    view_draw(viewing->view, &viewing->canvas);
    buffer_truncate(&viewing->text, 0);
    canvas_to_text(&viewing->canvas, &viewing->text);
    return buffer_text(&viewing->text);
}

const char *viewing_press(Viewing *viewing, const char *keys)
{
    char *names = text_copy(keys), *rest = NULL;
    for (char *name = strtok_r(names, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
        Key key;
        ck_assert_msg(key_parse(name, &key), "no key is called %s", name);
        view_draw(viewing->view, &viewing->canvas);
        view_key(viewing->view, key);
        view_finish(viewing->view);
    }
    free(names);
    return viewing_screen(viewing);
}

const char *viewing_command(Viewing *viewing, const char *line)
{
    view_key(viewing->view, ':');
    while (*line)
        view_key(viewing->view, unicode_next(&line));
    return viewing_press(viewing, "enter");
}

void assert_golden(const char *relative_path, const char *text)
{
    const char *path = source_path(relative_path);
    if (getenv("WARPSTEP_REFRESH"))
        write_file(path, text);
    if (strcmp(read_file(path), text) == 0)
        return;
    fprintf(stderr, "%s", text);
    ck_abort_msg("%s differs from the text above; if that is meant, run ./dev golden", relative_path);
}
