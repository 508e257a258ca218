// Tells a sketch from other text.
#include "program/sketch/sketch.h"

#include "program/script/scope.h"

#include <string.h>

static bool looks_like_sketch(const ScriptLine *line)
{
    const char *word = line->word;
    size_t operand = strcspn(line->rest, ", \t");
    return scope_declares(line) || opcode_find_or_alias(word, strlen(word)) != OP_UNKNOWN ||
           text_same(word, "__syncthreads") || register_parse(word, strlen(word)) != REGISTER_NONE ||
           text_same(word, "repeat") || text_same(word, "if") || text_same(word, "else") ||
           text_same(word, "end") || register_parse(line->rest, operand) != REGISTER_NONE;
}

bool sketch_detect(const char *head, size_t length)
{
    ScriptTally tally = script_tally(head, length, looks_like_sketch);
    return tally.matching > 0 && tally.matching * 3 >= tally.lines;
}

static bool is_no_instruction(const ScriptLine *line)
{
    return scope_declares(line) || text_same(line->word, "end");
}

static bool is_guarded_or_sketch(const ScriptLine *line)
{
    return line->word[0] == '@' || looks_like_sketch(line);
}

bool sketch_is_certain(const char *head, size_t length)
{
    ScriptTally tally = script_tally(head, length, is_guarded_or_sketch);
    return tally.matching == tally.lines && script_tally(head, length, is_no_instruction).matching > 0;
}
