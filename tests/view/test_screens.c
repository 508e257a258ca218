// Golden screens, and the tables of docs/keys.md. `./dev golden` writes them afresh.
#include "base/alloc.h"
#include "base/text.h"
#include "support/support.h"
#include "support/viewing.h"
#include "view/shell/commands.h"

#include <string.h>

static const struct {
    const char *name, *input, *keys;
    int width, height;
    bool is_ascii;
} screens[] = {
    {"figure", "traces/light-cycles.csv", "right right", 80, 24, false},
    {"bubble", "tests/data/view/four.warp", "down n", 80, 24, false},
    {"ascii", "tests/data/view/four.warp", "down n", 80, 24, true},
    {"small", "tests/data/view/four.warp", "down n", 40, 12, false},
    {"baseline", "tests/data/view/four.warp", "p ] ] n", 80, 24, false},
    {"what-if", "tests/data/view/thirteen.warp", "f w left", 80, 24, false},
    {"zoomed-out", "tests/data/view/thirteen.warp", "- - - -", 80, 24, false},
    {"wide", "tests/data/view/straggler.warp", "n", 160, 36, false},
    {"stops", "tests/data/view/straggler.warp", "b", 80, 24, false},
    {"measured", "traces/h100/smooth.csv", "] n n", 80, 24, false},
    {"details-first", "tests/data/view/thirteen.warp", "d", 80, 24, false},
    {"crowded-baseline", "tests/data/view/thirteen.warp", "- - - - p [ [ [ [ [ [", 80, 24, false},
    {"measured-far", "traces/h100/smooth.csv", "f", 80, 24, false},
    {"code", "tests/data/view/straggler.warp", "n tab", 80, 24, false},
    {"code-measured", "traces/h100/smooth.csv", "n tab", 80, 24, false},
    {"lanes-barrier", "tests/data/view/straggler.warp", "n tab tab", 80, 24, false},
    {"lanes-banks", "tests/data/view/accesses.warp", "tab tab", 80, 24, false},
    {"lanes-sectors", "tests/data/view/accesses.warp", "right tab tab", 80, 24, false},
    {"map", "tests/data/view/four.warp", "backtab backtab down", 80, 24, false},
    {"figures", "tests/data/view/four.warp", "tab tab tab", 80, 32, false},
    {"sweep", "tests/data/view/four.warp", "backtab backtab", 80, 24, false},
    {"advice", "tests/data/view/accesses.warp", "backtab", 80, 24, false},
    {"help", "tests/data/view/four.warp", "?", 80, 24, false},
    {"lesson", "tests/data/view/short.lesson", "", 80, 24, false},
    {"question", "tests/data/view/short.lesson", "pgdn", 80, 24, false},
};

START_TEST(a_screen_is_as_recorded)
{
    Viewing *viewing = viewing_open(source_path(screens[_i].input));
    viewing->canvas.is_ascii = screens[_i].is_ascii;
    view_resize(viewing->view, screens[_i].width, screens[_i].height);
    char path[100];
    assert_golden(text_print(path, sizeof path, "tests/data/view/screens/%s.txt", screens[_i].name),
                  viewing_press(viewing, screens[_i].keys));
    viewing_close(viewing);
}

// A compiled kernel, on the machine whose timing is not calibrated.
static const struct {
    const char *name, *view;
    int width, height;
} kernel_screens[] = {
    {"code-beside-source", "view code", 160, 36},
    {"code-between-source", "view code", 80, 24},
    {"lanes-registers", "view lanes", 80, 30},
};

START_TEST(a_kernels_screen_is_as_recorded)
{
    Viewing *viewing = viewing_open(source_path("tests/data/view/scale.sass"));
    view_resize(viewing->view, kernel_screens[_i].width, kernel_screens[_i].height);
    viewing_command(viewing, "set gpu toy");
    viewing_command(viewing, "set block 64");
    viewing_command(viewing, "search LDG");
    viewing_command(viewing, "forward 100");
    char path[100];
    assert_golden(text_print(path, sizeof path, "tests/data/view/screens/%s.txt", kernel_screens[_i].name),
                  viewing_command(viewing, kernel_screens[_i].view));
    viewing_close(viewing);
}

static void add_key_table(Buffer *page)
{
    buffer_add(page, "| | Keys | Action | Command |\n|---|---|---|---|\n");
    for (Action action = 0; action < ACTION_COUNT; action++) {
        const ActionInfo *info = action_info(action);
        bool starts_group = action == 0 || strcmp(info->group, action_info(action - 1)->group) != 0;
        buffer_printf(page, "| %s | `", starts_group ? info->group : "");
        for (const char *letter = info->keys; *letter; letter++)
            buffer_add(page, *letter == ' ' ? "` `" : (char[]){*letter, '\0'});
        buffer_printf(page, "` | %s | `%s` |\n", info->help, info->command);
    }
}

static void add_command_table(Buffer *page)
{
    buffer_add(page, "\n| Command | Does |\n|---|---|\n");
    for (size_t i = 0; i < view_command_count(); i++) {
        const ViewCommand *command = view_command_at(i);
        buffer_printf(page, "| `%s%s%s` | %s |\n", command->name, *command->syntax ? " " : "",
                      command->syntax, command->help);
    }
}

START_TEST(the_manual_lists_every_key_and_command)
{
    static const char marker[] =
        "<!-- ./dev golden writes the rest of this page from the viewer's tables. -->\n";
    const char *old = read_file(source_path("docs/keys.md")), *tables = strstr(old, marker);
    ck_assert_ptr_nonnull(tables);
    Buffer page = {0};
    buffer_append(&page, old, (size_t)(tables - old) + strlen(marker));
    add_key_table(&page);
    add_command_table(&page);
    assert_golden("docs/keys.md", buffer_text(&page));
    buffer_free(&page);
}

START_TEST(no_two_actions_share_a_key_or_a_name)
{
    for (Action action = 0, found; action < ACTION_COUNT; action++) {
        char names[40], *rest = NULL;
        text_assign(names, sizeof names, action_info(action)->keys);
        for (char *name = strtok_r(names, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
            Key key;
            ck_assert(key_parse(name, &key) && action_for_key(key, &found) && found == action);
        }
        ck_assert(action_for_command(action_info(action)->command, &found) && found == action);
        for (size_t i = 0; i < view_command_count(); i++)
            ck_assert_str_ne(view_command_at(i)->name, action_info(action)->command);
    }
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("screens");
    TCase *tests = test_case(suite, "screens");
    tcase_add_loop_test(tests, a_screen_is_as_recorded, 0, (int)COUNT_OF(screens));
    tcase_add_loop_test(tests, a_kernels_screen_is_as_recorded, 0, (int)COUNT_OF(kernel_screens));
    tcase_add_test(tests, the_manual_lists_every_key_and_command);
    tcase_add_test(tests, no_two_actions_share_a_key_or_a_name);
    return suite;
}
