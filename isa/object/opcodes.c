#include "isa/object/opcodes.h"

#include <ctype.h>

/* Rows that a generation's manual, and so LLVM's encoding, calls something else. */
static const struct {
    Feature from, until;
    const char *encoded, *row;
} renamings[] = {
#define RENAMED(from, until, encoded, row) {HAS_##from, HAS_##until, #encoded, #row},
#include "isa/object/renamings.def"
#undef RENAMED
};

/* Suffixes that say nothing that the target does not. */
static const char *const generations[] = {"vi",    "gfx7",  "gfx9",  "gfx90a", "gfx940", "gfx950",
                                          "gfx10", "gfx11", "gfx12", "acd",    "format", "alt"};

static bool is_generation(const char *suffix)
{
    for (u32 i = 0; i < COUNT(generations); i++)
        if (equals(suffix, generations[i]))
            return true;
    return false;
}

typedef struct {
    const char *stem;     /* the part in capitals */
    const char *suffixes; /* each with its underscore */
    bool has_vgpr_result;
} Name;

static const char *replaced(Arena *arena, const char *text, const char *old, const char *new)
{
    const char *found = strstr(text, old);
    return found ? arena_printf(arena, "%.*s%s%s", (int)(found - text), text, new, found + strlen(old)) : text;
}

/* Some start with the mnemonic, and repeat themselves from there. */
static const char *without_repetition(const char *name)
{
    for (const char *at = name; *at; at++)
        if (isdigit((u8)*at) && starts_with(at + 1, "V_"))
            return at + 1;
    return name;
}

static Name split_name(Arena *arena, const char *text)
{
    const char *at = text;

    while (*at && !(*at == '_' && islower((u8)at[1])))
        at++;
    Name name = {arena_text(arena, text, (size_t)(at - text)), ""};
    while (skip_prefix(&at, "_")) {
        const char *suffix = arena_text(arena, at, strcspn(at, "_"));
        at += strlen(suffix);
        if (equals(suffix, "vcd"))
            name.has_vgpr_result = true;
        else if (!is_generation(suffix))
            name.suffixes = arena_printf(arena, "%s_%s", name.suffixes, suffix);
    }
    return name;
}

/* What may follow a row's name, and is no part of a longer one. */
static bool are_suffixes(const char *text)
{
    return !*text || (*text == '_' && islower((u8)text[1])) || starts_with(text, "_IMM") || starts_with(text, "_SGPR");
}

static const char *renamed(Arena *arena, const char *name, Target target)
{
    for (u32 i = 0; i < COUNT(renamings); i++) {
        const char *rest = name;
        if (skip_prefix(&rest, renamings[i].encoded) && are_suffixes(rest) && target_has(target, renamings[i].from) &&
            !target_has(target, renamings[i].until))
            return arena_printf(arena, "%s%s", renamings[i].row, rest);
    }
    return name;
}

/* The encodings of DPP and SDWA differ by the wave's size only in how VCC is spelled. */
static const char *vector_suffixes(Arena *arena, Name name, Target target)
{
    const char *suffixes = replaced(arena, name.suffixes, "_e32_dpp", "_dpp");

    if (strstr(suffixes, "_dpp") || strstr(suffixes, "_sdwa"))
        suffixes = replaced(arena, replaced(arena, suffixes, "_w32", ""), "_w64", "");
    if (starts_with(name.stem, "V_CMPX_") && target_has(target, HAS_GFX10))
        suffixes = arena_printf(arena, "_nosdst%s", suffixes);
    return name.has_vgpr_result ? arena_printf(arena, "%s_vgprcd", suffixes) : suffixes;
}

static const Opcode *dual_opcode(Arena *arena, const char *name)
{
    return opcode_derive(arena, replaced(arena, replaced(arena, name, "_NUM_", "_"), "_NUM_", "_"));
}

const Opcode *opcode_without_offset_register(Arena *arena, const Opcode *opcode)
{
    return opcode_derive(arena, replaced(arena, opcode->name, "_SGPR", "_IMM"));
}

const Opcode *opcode_untied(Arena *arena, const Opcode *opcode)
{
    return opcode_derive(arena, replaced(arena, opcode->name, "_twoaddr", "_threeaddr"));
}

const Opcode *opcode_of_encoding(Arena *arena, const char *encoding, Target target)
{
    if (starts_with(encoding, "V_DUAL_"))
        return dual_opcode(arena, encoding);

    const Name name = split_name(arena, without_repetition(encoding));
    const char *stem = name.stem, *suffixes = vector_suffixes(arena, name, target);
    if (starts_with(stem, "SCRATCH_") && ends_with(stem, "_VE"))
        stem = replaced(arena, stem, "_VE", "");

    /* A row with one encoding may leave it out of the name, or have it in MIR alone. */
    const char *const spellings[] = {
        starts_with(stem, "DS_") && target_has(target, HAS_GFX9) ? arena_printf(arena, "%s_gfx9", suffixes) : suffixes,
        suffixes, arena_printf(arena, "%s_e64", suffixes), replaced(arena, suffixes, "_e64", ""),
        replaced(arena, suffixes, "_e32", "")};
    for (u32 i = 0; i < COUNT(spellings); i++) {
        const Opcode *opcode =
            opcode_derive(arena, renamed(arena, arena_printf(arena, "%s%s", stem, spellings[i]), target));
        if (opcode->id != OP_UNKNOWN)
            return opcode;
    }
    return opcode_derive(arena, arena_printf(arena, "%s%s", stem, suffixes));
}
