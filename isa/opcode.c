/* Finds the row and the form that an opcode's name spells. Nothing else looks into those names. */
#include "isa/opcode.h"

#include "isa/layout.h"

#include <ctype.h>

static const Operation dual_issue = {"V_DUAL", FAMILY_DUAL, HAS_GFX11, COST_VALU, .traits = VECTOR_UNIT};

#define IN(family) (1U << FAMILY_##family)

static const struct {
    const char *text;
    u32 form, families;
} suffixes[] = {
    {"e32", FORM_E32, IN(VALU) | IN(SPECIAL)},
    {"e64", FORM_E64, IN(VALU) | IN(SPECIAL) | IN(MATRIX) | IN(CONVERSION)},
    {"sdwa", FORM_SDWA, IN(VALU) | IN(SPECIAL)},
    {"dpp", FORM_DPP, IN(VALU)},
    {"dpp8", FORM_DPP8, IN(VALU)},
    {"t16", FORM_TRUE16, IN(VALU) | IN(SPECIAL) | IN(VMEM) | IN(DS)},
    {"fake16", FORM_FAKE16, IN(VALU) | IN(SPECIAL)},
    {"opsel", FORM_OP_SEL, IN(VALU)},
    {"nosdst", FORM_NO_SDST, IN(VALU)},
    {"gfx10", FORM_VARIANT, IN(VALU)},
    {"gfx11", FORM_VARIANT, IN(VALU)},
    {"gfx12", FORM_VARIANT, IN(VALU)},
    {"term", FORM_TERMINATOR, IN(SALU)},
    {"sideeffects", FORM_VARIANT, IN(SALU)},
    {"gfx9", FORM_NO_M0, IN(DS)},
    {"SADDR", FORM_SADDR, IN(VMEM)},
    {"SVS", FORM_SVS, IN(VMEM)},
    {"ST", FORM_NO_VADDR, IN(VMEM)},
    {"OFFSET", FORM_NO_VADDR, IN(VMEM)},
    {"OFFEN", FORM_OFFEN, IN(VMEM)},
    {"IDXEN", FORM_IDXEN, IN(VMEM)},
    {"BOTHEN", FORM_OFFEN | FORM_IDXEN, IN(VMEM)},
    {"ADDR64", FORM_ADDR64, IN(VMEM)},
    {"LDS", FORM_TO_LDS, IN(VMEM)},
    {"RTN", FORM_RETURNS, IN(VMEM)},
    {"agpr", FORM_AGPR, IN(VMEM) | IN(DS) | IN(SPECIAL)},
    {"VBUFFER", FORM_GFX12, IN(VMEM)},
    {"gfx80", FORM_UNPACKED, IN(VMEM)},
    {"TFE", FORM_STATUS, IN(VMEM)},
    {"exact", FORM_VARIANT, IN(VMEM)},
    {"IMM", FORM_IMM, IN(SMEM)},
    {"SGPR", FORM_SGPR, IN(SMEM)},
    {"ec", FORM_VARIANT, IN(SMEM)},
    {"mac", FORM_TIED, IN(MATRIX)},
    {"vgprcd", FORM_VGPR_RESULT, IN(MATRIX)},
    {"twoaddr", FORM_TIED, IN(MATRIX)},
    {"threeaddr", FORM_VARIANT, IN(MATRIX)},
    {"w32", FORM_VARIANT, IN(MATRIX) | IN(VMEM)},
    {"w64", FORM_WAVE64, IN(MATRIX) | IN(VMEM)},
    {"soft", FORM_VARIANT, IN(SPECIAL)},
    {"mode", FORM_VARIANT, IN(SPECIAL)},
    {"pseudo", FORM_VARIANT, IN(SPECIAL)},
    {"const", FORM_VARIANT, IN(SPECIAL)},
};

static const char *const segment_prefixes[] = {
    [SEGMENT_GLOBAL] = "GLOBAL_", [SEGMENT_FLAT] = "FLAT_",       [SEGMENT_SCRATCH] = "SCRATCH_",
    [SEGMENT_BUFFER] = "BUFFER_", [SEGMENT_TBUFFER] = "TBUFFER_",
};

static void erase(char *at, size_t count) { memmove(at, at + count, strlen(at + count) + 1); }

/* SI_SPILL_A96_SAVE becomes SI_SPILL_V_SAVE: one row serves every size, and both vector files. */
static void strip_spill_size(char *name)
{
    char *file = name + strlen("SI_SPILL_");
    const size_t kept = starts_with(file, "WWM") ? strlen("WWM") : 1;
    const char *direction = strrchr(name, '_');

    if (direction <= file + kept)
        return;
    if (*file == 'A')
        *file = 'V';
    erase(file + kept, (size_t)(direction - file) - kept);
}

/* From "_f8_f4". */
static void strip_element_bits(char *sizes, Opcode *opcode)
{
    for (u32 side = 0; side < 2; side++) {
        if (!starts_with(sizes, "_f") || !sizes[2] || !strchr("468", sizes[2]))
            return;
        opcode->element_bits[side] = (u8)(sizes[2] - '0');
        erase(sizes, strlen("_f8"));
    }
}

/* Rewrites the parts of a name that vary at its start or in its middle, so that only suffixes are left. */
static void strip_infixes(char *name, Opcode *opcode)
{
    char *returns = strstr(name, "_RTN_"), *to_lds = strstr(name, "_LOAD_LDS_"), *formats = strstr(name, "_F8F6F4_");

    if (starts_with(name, "V_CMPX_")) {
        erase(name + strlen("V_CMP"), 1);
        opcode->form |= FORM_CMPX;
    } else if (starts_with(name, "DS_") && returns) {
        erase(returns, strlen("_RTN"));
        opcode->form |= FORM_RETURNS;
    } else if (to_lds) {
        erase(to_lds + strlen("_LOAD"), strlen("_LDS"));
        opcode->form |= FORM_TO_LDS;
    } else if (formats) {
        strip_element_bits(formats + strlen("_F8F6F4"), opcode);
    } else if (strstr(name, "_w32_") || strstr(name, "_w64_")) {
        opcode->form |= FORM_GFX12; /* gfx11 has the wave's size last */
    } else if (starts_with(name, "SI_SPILL_") && (ends_with(name, "_SAVE") || ends_with(name, "_RESTORE"))) {
        strip_spill_size(name);
    }
    for (u32 segment = SEGMENT_GLOBAL; segment < COUNT(segment_prefixes); segment++) {
        if (starts_with(name, segment_prefixes[segment]) && operation_find(name) == OP_UNKNOWN) {
            erase(name, strlen(segment_prefixes[segment]));
            opcode->segment = (u8)segment;
        }
    }
}

static bool strip_suffix(char *name, u32 *form, u32 *families)
{
    char *tail = strrchr(name, '_');

    if (!tail)
        return false;
    *tail++ = '\0';
    if (tail[0] == 'V' && isdigit((u8)tail[1]) && strstr(name, "INDIRECT"))
        return true;
    for (u32 i = 0; i < COUNT(suffixes); i++) {
        if (equals(tail, suffixes[i].text)) {
            *form |= suffixes[i].form;
            *families &= suffixes[i].families;
            return true;
        }
    }
    return false;
}

/* V_DUAL_<x>_X_<y>_gfx11 or _gfx12: both results, then the sources of each half. Before LLVM 18 it had no suffix. */
static bool derive_dual(Arena *arena, char *name, Opcode *opcode)
{
    if (ends_with(name, "_gfx12"))
        opcode->form |= FORM_GFX12;
    if (ends_with(name, "_gfx11") || ends_with(name, "_gfx12"))
        *strrchr(name, '_') = '\0';

    char *middle = strstr(name + strlen("V_DUAL_"), "_X_");
    if (!middle)
        return false;
    *middle = '\0';
    opcode->dual[0] = opcode_derive(arena, arena_printf(arena, "V_%s", name + strlen("V_DUAL_")));
    opcode->dual[1] = opcode_derive(arena, arena_printf(arena, "V_%s", middle + strlen("_X_")));
    opcode->results = opcode->count = 2;
    for (u32 half = 0; half < 2; half++) {
        const Opcode *part = opcode->dual[half];
        if (part->row->family != FAMILY_VALU || part->results != 1 || part->count > 4 || opcode_is_vop3(part))
            return false;
        opcode->operands[half] = part->operands[0];
        for (u32 i = 1; i < part->count; i++) {
            OperandSpec source = part->operands[i];
            source.tied &= half == 0; /* only the first result can have a source tied to it */
            opcode->operands[opcode->count++] = source;
        }
    }
    opcode->id = OP_V_NOP; /* any row would do: only the halves mean anything */
    opcode->row = &dual_issue;
    opcode->traits = VECTOR_UNIT;
    return true;
}

static Traits traits_of_form(u32 form)
{
    Traits traits = 0;

    if (form & FORM_TERMINATOR)
        traits |= TERMINATOR;
    if (form & FORM_CMPX)
        traits |= WRITES_EXEC;
    if (form & (FORM_DPP | FORM_DPP8))
        traits |= CROSS_LANE;
    if (form & FORM_TO_LDS)
        traits |= CROSS_LANE | EFFECTS;
    return traits;
}

static bool derive(Arena *arena, char *name, Opcode *opcode)
{
    u32 families = ~0U;

    if (starts_with(name, "V_DUAL_") && strstr(name, "_X_"))
        return derive_dual(arena, name, opcode);
    strip_infixes(name, opcode);
    opcode->id = operation_find(name);
    while (opcode->id == OP_UNKNOWN) {
        if (!strip_suffix(name, &opcode->form, &families))
            return false;
        opcode->id = operation_find(name);
    }
    if (opcode->dialect & DIALECT_WHOLE_REGISTERS && opcode->form & FORM_TRUE16)
        opcode->form ^= FORM_TRUE16 | FORM_FAKE16;
    opcode->row = operation(opcode->id);
    opcode->traits = opcode->row->traits | traits_of_form(opcode->form);

    const bool suits_suffixes = families >> opcode->row->family & 1;
    const bool suits_prefix = (opcode->row->family == FAMILY_VMEM) == (opcode->segment != SEGMENT_NONE);
    return suits_suffixes && suits_prefix && opcode_lay_out(opcode);
}

const Opcode *opcode_derive(Arena *arena, const char *name) { return opcode_derive_in(arena, name, 0); }

const Opcode *opcode_derive_in(Arena *arena, const char *name, u8 dialect)
{
    Opcode blank = {.name = arena_text(arena, name, strlen(name)),
                    .id = OP_UNKNOWN,
                    .row = operation(OP_UNKNOWN),
                    .dialect = dialect};
    memset(blank.place, -1, sizeof blank.place);
    Opcode *opcode = arena_copy(arena, &blank, sizeof blank);

    if (!derive(arena, arena_text(arena, name, strlen(name)), opcode)) {
        *opcode = blank;
        opcode->variadic = true;
        opcode->traits = opcode->row->traits;
    }
    return opcode;
}

const char *opcode_name(Arena *arena, OperationId id, u32 encoding)
{
    for (u32 i = 0; i < COUNT(suffixes); i++)
        if (suffixes[i].form == encoding)
            return arena_printf(arena, "%s_%s", operation(id)->name, suffixes[i].text);
    return operation(id)->name;
}

const char *opcode_name_with_row(Arena *arena, const Opcode *opcode, OperationId id)
{
    return arena_printf(arena, "%s%s", operation(id)->name, opcode->name + strlen(opcode->row->name));
}
