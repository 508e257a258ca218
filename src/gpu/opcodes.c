#include "gpu/opcodes.h"

#include "base/alloc.h"
#include "base/text.h"

#include <string.h>

static const OpcodeInfo OPCODES[OP_COUNT] = {{"?", PIPE_ALU, CLASS_MATH, SPACE_NONE, ROLES_CARRY},
#define OPCODE_ROW(name, pipe, class, space, roles)                                                          \
    {#name, PIPE_##pipe, CLASS_##class, SPACE_##space, ROLES_##roles},
                                             OPCODE_LIST(OPCODE_ROW)};

static const OpcodeAlias ALIASES[] = {
    {"load", OP_LDG, NULL},
    {"store", OP_STG, NULL},
    {"add", OP_FADD, NULL},
    {"sub", OP_FADD, NULL},
    {"mul", OP_FMUL, NULL},
    {"fma", OP_FFMA, NULL},
    {"mad", OP_FFMA, NULL},
    {"mma", OP_HMMA, NULL},
    {"sfu", OP_MUFU, NULL},
    {"sync", OP_BAR, NULL},
    {"ret", OP_EXIT, NULL},
    {"atomic", OP_ATOMG, NULL},
    {"copy_async", OP_LDGSTS, NULL},
    {"commit", OP_LDGDEPBAR, NULL},
    {"wait_copies", OP_DEPBAR, NULL},
    {"mbarrier", OP_SYNCS, ".INIT"},
    {"arrive", OP_SYNCS, ".ARRIVE"},
    {"await", OP_SYNCS, ".PHASECHK"},
    {"bulk", OP_UBLKCP, ".S.G"},
    {"wgmma", OP_HGMMA, ".64x128x16.F32"},
    {"wait_wgmma", OP_WARPGROUP, ".DEPBAR"},
};

const OpcodeInfo *opcode_info(Opcode opcode)
{
    return &OPCODES[opcode];
}

// Whether the dotted part that starts at `part`, within `length` bytes, is `word`.
static bool part_is(const char *part, size_t length, const char *word)
{
    size_t i = 0;
    for (; word[i]; i++)
        if (i == length || text_upper(part[i]) != text_upper(word[i]))
            return false;
    return i == length || part[i] == '.' || part[i] == '\0';
}

Opcode opcode_find(const char *mnemonic, size_t length)
{
    for (int opcode = OP_UNKNOWN + 1; opcode < OP_COUNT; opcode++)
        if (part_is(mnemonic, length, OPCODES[opcode].name))
            return (Opcode)opcode;
    return OP_UNKNOWN;
}

Opcode opcode_find_or_alias(const char *mnemonic, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(ALIASES); i++)
        if (part_is(mnemonic, length, ALIASES[i].word))
            return ALIASES[i].opcode;
    return opcode_find(mnemonic, length);
}

const OpcodeAlias *opcode_aliases(size_t *count)
{
    *count = COUNT_OF(ALIASES);
    return ALIASES;
}

bool mnemonic_has(const char *mnemonic, const char *modifier)
{
    for (const char *dot = strchr(mnemonic, '.'); dot; dot = strchr(dot + 1, '.'))
        if (part_is(dot + 1, SIZE_MAX, modifier))
            return true;
    return false;
}

unsigned mnemonic_access_bytes(const char *mnemonic)
{
    static const struct {
        const char *modifier;
        unsigned bytes;
    } WIDTHS[] = {{"U8", 1},  {"S8", 1},  {"U16", 2},   {"S16", 2},  {"64", 8},     {"U64", 8},
                  {"S64", 8}, {"F64", 8}, {"F32x2", 8}, {"128", 16}, {"F32x4", 16}, {"256", 32}};
    for (size_t i = 0; i < COUNT_OF(WIDTHS); i++)
        if (mnemonic_has(mnemonic, WIDTHS[i].modifier))
            return WIDTHS[i].bytes;
    // LDSM and STSM count their 8x8 matrices, a register each.
    return mnemonic_has(mnemonic, "4") ? 16 : mnemonic_has(mnemonic, "2") ? 8 : 4;
}
