// The line at which commands, searches and file names are typed.
#include "base/alloc.h"
#include "base/text.h"
#include "base/unicode.h"
#include "view/shell/commands.h"
#include "view/shell/overlays.h"

#include <stdlib.h>
#include <string.h>

enum { CONTROL_U = 0x15, CONTROL_W = 0x17, LONGEST_STEM = 200 };

void prompt_open(View *view, const char *label, const char *command, const char *text)
{
    Prompt *prompt = &view->prompt;
    prompt->is_open = true;
    prompt->label = label;
    prompt->command = command;
    text_assign(prompt->text, sizeof prompt->text, text);
}

// Offers a name that no file has yet.
void prompt_save(View *view)
{
    const char *name = workspace_run(view->workspace)->name;
    if (!text_is_letter(*name) && !text_is_digit(*name))
        name = "figure";
    int stem = (int)MIN(strcspn(name, "."), LONGEST_STEM);
    char path[VIEW_PROMPT_SIZE];
    text_print(path, sizeof path, "%.*s.svg", stem, name);
    for (int number = 2; host_has(workspace_host(view->workspace), path); number++)
        text_print(path, sizeof path, "%.*s-%d.svg", stem, name, number);
    prompt_open(view, "save as: ", "save ", path);
}

static void run(View *view)
{
    Prompt *prompt = &view->prompt;
    prompt->is_open = false;
    if (!*prompt->text)
        return;
    memcpy(prompt->last, prompt->text, sizeof prompt->last);
    view_obey(view, "%s%s", prompt->command, prompt->text);
}

typedef struct {
    const char *typed;
    char common[SETTING_NAME_MAX]; // what all that match start with
    int matches;
} WordCompletion;

static void offer(WordCompletion *completion, const char *candidate)
{
    if (!text_starts(candidate, completion->typed))
        return;
    if (completion->matches++ == 0)
        text_assign(completion->common, sizeof completion->common, candidate);
    size_t same = 0;
    while (candidate[same] && candidate[same] == completion->common[same])
        same++;
    completion->common[same] = '\0';
}

static void offer_arguments(const View *view, WordCompletion *completion, const char *line)
{
    const Run *run = workspace_run(view->workspace);
    for (size_t i = 0; text_starts(line, "view ") && i < pane_count(); i++)
        offer(completion, pane_at(i)->name);
    for (Theme theme = 0; text_starts(line, "theme ") && theme < THEME_COUNT; theme++)
        offer(completion, theme_name(theme));
    if (!text_starts(line, "set ") && !text_starts(line, "unset ") && !text_starts(line, "knob ") &&
        !text_starts(line, "sweep "))
        return;
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        offer(completion, setting_info(id)->name);
    for (int i = 0; run && i < run->settings.let_count; i++)
        offer(completion, run->settings.lets[i].name);
}

static void complete(View *view)
{
    char *text = view->prompt.text, *space = strrchr(text, ' '), *word = space ? space + 1 : text;
    WordCompletion completion = {.typed = word};
    for (size_t i = 0; !space && i < view_command_count(); i++)
        offer(&completion, view_command_at(i)->name);
    if (space && space == strchr(text, ' '))
        offer_arguments(view, &completion, text);
    if (completion.matches)
        text_print(word, sizeof view->prompt.text - (size_t)(word - text), "%s%s", completion.common,
                   completion.matches == 1 ? " " : "");
}

static size_t without_last_character(const char *text, size_t length)
{
    do
        length--;
    while (length > 0 && ((unsigned char)text[length] & 0xc0) == 0x80);
    return length;
}

static size_t without_last_word(const char *text, size_t length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    while (length > 0 && text[length - 1] != ' ')
        length--;
    return length;
}

void prompt_key(View *view, Key key)
{
    Prompt *prompt = &view->prompt;
    size_t length = strlen(prompt->text);
    if (key == VIEW_KEY_ENTER)
        run(view);
    else if (key == VIEW_KEY_ESCAPE || (key == VIEW_KEY_BACKSPACE && !length))
        prompt->is_open = false;
    else if (key == VIEW_KEY_BACKSPACE)
        prompt->text[without_last_character(prompt->text, length)] = '\0';
    else if (key == CONTROL_U || key == CONTROL_W)
        prompt->text[key == CONTROL_W ? without_last_word(prompt->text, length) : 0] = '\0';
    else if (key == VIEW_KEY_UP)
        memcpy(prompt->text, prompt->last, sizeof prompt->text);
    else if (key == VIEW_KEY_TAB && !*prompt->command)
        complete(view);
    else if (key >= ' ' && key < VIEW_KEY_LEFT && unicode_harmless(key) == key &&
             length + 5 <= sizeof prompt->text)
        unicode_encode(key, prompt->text + length);
}

static const ViewCommand *command_being_typed(const Prompt *prompt)
{
    char *line = text_format("%s%s", prompt->command, prompt->text);
    line[strcspn(line, " ")] = '\0';
    const ViewCommand *found = view_command_find(line);
    free(line);
    return found;
}

void prompt_draw(const View *view, Canvas *canvas, Rect row)
{
    const Prompt *prompt = &view->prompt;
    int x =
        canvas_fit(canvas, row.x, row.y, row.width / 2, ALIGN_LEFT, ROLE_ACCENT | STYLE_BOLD, prompt->label);
    const char *tail = prompt->text;
    while (*tail && x + canvas_text_width(tail) >= row.width)
        unicode_next(&tail);
    x = canvas_text(canvas, x, row.y, ROLE_TEXT, tail);
    canvas->caret_x = MIN(x, row.width - 1);
    canvas->caret_y = row.y;
    const ViewCommand *command = command_being_typed(prompt);
    if (command && x + 4 + canvas_text_width(command->help) < row.width)
        canvas_fit(canvas, x, row.y, row.width - x - 1, ALIGN_RIGHT, ROLE_MUTED, command->help);
}
