#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/screen.h"
#include "view/paper/figure.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_SIDE = 2000 };

typedef struct {
    int width, height;
    FigureOptions figure;
    Key *keys;
    size_t key_count, key_capacity;
    size_t frame_count; // keys that follow those, each of which gives an animation a frame
} Request;

static bool read_pair(const char *text, const char *separators, uint64_t *first, uint64_t *second)
{
    char *head = text_copy_n(text, strcspn(text, separators));
    const char *tail = text + strlen(head);
    bool is_good = *tail && number_unsigned(head, NUMBER_POINT, first, NULL) &&
                   number_unsigned(tail + 1, NUMBER_POINT, second, NULL);
    free(head);
    return is_good;
}

static bool read_size(const char *text, Request *request, Error *error)
{
    uint64_t width = DEFAULT_COLUMNS, height = DEFAULT_ROWS;
    if (text && (!read_pair(text, "xX", &width, &height) || MIN(width, height) < 1 ||
                 MAX(width, height) > LARGEST_SIDE))
        return error_usage(error, "--size is COLUMNSxROWS, each from 1 to %d, not '%s'", LARGEST_SIDE, text);
    request->width = (int)width;
    request->height = (int)height;
    return true;
}

static bool read_range(const char *text, FigureOptions *figure, Error *error)
{
    figure->has_range = text != NULL;
    if (text && (!read_pair(text, ":", &figure->first, &figure->last) || figure->first > figure->last))
        return error_usage(error, "--range is FIRST:LAST, such as 0:15, not '%s'", text);
    return true;
}

static void add_key(Request *request, Key key)
{
    ARRAY_PUSH(request->keys, request->key_count, request->key_capacity, key);
}

static bool opens_prompt(Key key)
{
    Action action;
    return action_for_key(key, &action) &&
           (action == ACTION_COMMAND || action == ACTION_SEARCH || action == ACTION_SAVE);
}

// "]]]" and "nnn" are keys; "rigth" is a slip.
static bool looks_like_a_name(const char *word)
{
    return text_is_letter(word[0]) && word[strspn(word, (char[]){word[0], '\0'})] != '\0';
}

// In a prompt whole words may be typed, and the spaces after them count: ":set warps 4 enter".
static bool read_keys(char *words, Request *request, Error *error)
{
    bool is_in_prompt = false, keeps_spaces = false;
    char *rest = NULL;
    for (char *word = strtok_r(words, " \t\n", &rest); word; word = strtok_r(NULL, " \t\n", &rest)) {
        Key key;
        bool is_one_key = key_parse(word, &key);
        if (is_one_key && (key >= VIEW_KEY_LEFT || key == ' ')) {
            add_key(request, key);
            is_in_prompt &= key != VIEW_KEY_ENTER && key != VIEW_KEY_ESCAPE;
            keeps_spaces = false;
            continue;
        }
        if (!is_in_prompt && looks_like_a_name(word))
            return error_usage(error,
                               "--keys: '%s' is no key; use characters, or left right up down space enter "
                               "tab esc pgup pgdn",
                               word);
        if (keeps_spaces)
            add_key(request, ' ');
        for (const char *at = word; (key = unicode_next(&at)) != 0; is_in_prompt |= opens_prompt(key))
            add_key(request, key);
        keeps_spaces |= is_in_prompt && !is_one_key;
    }
    return true;
}

static bool read_request(const Arguments *arguments, Request *request, Error *error)
{
    const char *const *options = arguments->options;
    request->figure.mono = options[OPTION_MONO] != NULL;
    request->figure.blank = options[OPTION_BLANK] != NULL;
    request->figure.ascii = options[OPTION_ASCII] != NULL;
    char *words = text_copy(options[OPTION_KEYS] ? options[OPTION_KEYS] : "");
    bool is_good = read_size(options[OPTION_SIZE], request, error) &&
                   read_range(options[OPTION_RANGE], &request->figure, error) &&
                   read_keys(words, request, error) &&
                   (!options[OPTION_OUTPUT] || figure_check_path(options[OPTION_OUTPUT], error));
    free(words);
    size_t count = request->key_count;
    words = text_copy(options[OPTION_ANIMATE] ? options[OPTION_ANIMATE] : "");
    is_good = is_good && read_keys(words, request, error);
    request->frame_count = request->key_count - count;
    request->key_count = count;
    free(words);
    return is_good;
}

// A step that fails is a fault of the input, where a failed key is only part of the screen.
static bool is_lesson_sound(const View *view, Error *error)
{
    if (!workspace_lesson(view_workspace(view)) || !view_failure(view))
        return true;
    *error = *view_failure(view);
    return false;
}

// Only a figure has a range or blanks, and only a screen has so many columns of text.
static bool wants_screen(const Arguments *arguments)
{
    const char *const *options = arguments->options, *path = options[OPTION_OUTPUT];
    if (options[OPTION_SCREEN])
        return true;
    return !options[OPTION_RANGE] && !options[OPTION_BLANK] &&
           (!path || (options[OPTION_SIZE] && text_ends(path, ".txt")));
}

static bool render(View *view, const Arguments *arguments, const Request *request, Error *error)
{
    view_finish(view);
    if (!screen_apply_options(view, arguments, error) || !is_lesson_sound(view, error))
        return false;
    view_finish(view);
    // Some keys act on the layout, so the screen is drawn before each, as a terminal's would be.
    Canvas canvas = {0};
    for (size_t i = 0; i < request->key_count && !view_has_quit(view); i++) {
        view_draw(view, &canvas);
        view_key(view, request->keys[i]);
        view_finish(view);
    }
    canvas_free(&canvas);
    if (request->key_count > 0 && request->keys[request->key_count - 1] == VIEW_KEY_PAGE_DOWN &&
        !is_lesson_sound(view, error))
        return false;

    const char *path = arguments->options[OPTION_OUTPUT];
    if (request->frame_count)
        return figure_save_animation(view, path ? path : "-", &request->figure, wants_screen(arguments),
                                     request->keys + request->key_count, request->frame_count, error);
    if (wants_screen(arguments))
        return figure_save_screen(view, path ? path : "-", &request->figure, error);
    if (path && request->key_count == 0 && !arguments->options[OPTION_VARY] &&
        workspace_lesson(view_workspace(view)) && figure_holds_pages(path))
        return figure_save_handout(view, path, &request->figure, error);
    return figure_save(view, path ? path : "-", &request->figure, NULL, error);
}

int command_render(const Arguments *arguments)
{
    Request request = {0};
    Error error;
    Workspace *workspace =
        read_request(arguments, &request, &error) ? command_load(arguments, false, &error) : NULL;
    bool is_good = workspace != NULL;
    if (is_good) {
        View *view = view_new(workspace, request.width, request.height);
        is_good = render(view, arguments, &request, &error);
        view_free(view);
        workspace_free(workspace);
    }
    free(request.keys);
    return is_good ? EXIT_DONE : command_fail(&error);
}
