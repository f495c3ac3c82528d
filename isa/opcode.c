/* Finds the row and the form that an opcode's name spells. */
#include "isa/opcode.h"

#include <ctype.h>

static const Operation operations[] = {
#define VALU(id, d, a, b, c, needs, unit, flags, ...) \
    {#id, FAMILY_VALU, HAS_##needs, COST_##unit, T_##d, {T_##a, T_##b, T_##c}, .traits = (flags) | VECTOR_UNIT},
#define SALU(id, d, a, b, needs, flags, ...) \
    {#id, FAMILY_SALU, HAS_##needs, COST_SALU, T_##d, {T_##a, T_##b}, .traits = (flags)},
#define VMEM(id, size, does, ...) {#id, FAMILY_VMEM, .cost = COST_VMEM, .access = (does), .bytes = (size)},
#define DS(id, size, does, ...) {#id, FAMILY_DS, .cost = COST_LDS, .access = (does), .bytes = (size)},
#define SMEM(id, size, does, ...) {#id, FAMILY_SMEM, .cost = COST_SMEM, .access = (does), .bytes = (size)},
#define MATRIX(id, d, a, b, n, k, count, needs) \
    { \
        #id, \
        FAMILY_MATRIX, \
        HAS_##needs, \
        COST_MATRIX, \
        T_##d, \
        {T_##a, T_##b, T_##d}, \
        VECTOR_UNIT | CROSS_LANE, \
        .size = (n), \
        .depth = (k), \
        .blocks = (count)},
#define SPECIAL(id, operands, needs, unit, flags, ...) \
    {#id, FAMILY_SPECIAL, HAS_##needs, COST_##unit, .traits = (flags), .shape = (operands)},
#define GENERIC(id, flags, ...) {#id, FAMILY_GENERIC, .cost = COST_VALU, .traits = (flags)},
#include "isa/operations.def"
    {"", FAMILY_UNKNOWN, .cost = COST_VALU, .traits = EFFECTS | CROSS_LANE},
};

static const Operation dual_issue = {"V_DUAL", FAMILY_DUAL, HAS_GFX11, COST_VALU, .traits = VECTOR_UNIT};

#define IN(family) (1U << FAMILY_##family)

static const struct {
    const char *text;
    u32 form, families;
} suffixes[] = {
    {"e32", FORM_E32, IN(VALU) | IN(SPECIAL)},
    {"e64", FORM_E64, IN(VALU) | IN(SPECIAL) | IN(MATRIX)},
    {"sdwa", FORM_SDWA, IN(VALU) | IN(SPECIAL)},
    {"dpp", FORM_DPP, IN(VALU)},
    {"dpp8", FORM_DPP8, IN(VALU)},
    {"t16", FORM_TRUE16, IN(VALU) | IN(SPECIAL) | IN(VMEM) | IN(DS)},
    {"fake16", FORM_FAKE16, IN(VALU) | IN(SPECIAL)},
    {"opsel", FORM_OP_SEL, IN(VALU)},
    {"nosdst", FORM_NO_SDST, IN(VALU)},
    {"gfx11", FORM_VARIANT, IN(VALU)},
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
    {"RTN", FORM_RETURNS, IN(VMEM)},
    {"agpr", FORM_AGPR, IN(VMEM) | IN(DS) | IN(SPECIAL)},
    {"exact", FORM_VARIANT, IN(VMEM)},
    {"IMM", FORM_IMM, IN(SMEM)},
    {"SGPR", FORM_SGPR, IN(SMEM)},
    {"ec", FORM_VARIANT, IN(SMEM)},
    {"mac", FORM_TIED, IN(MATRIX)},
    {"vgprcd", FORM_VGPR_RESULT, IN(MATRIX)},
    {"twoaddr", FORM_TIED, IN(MATRIX)},
    {"threeaddr", FORM_VARIANT, IN(MATRIX)},
    {"w32", FORM_VARIANT, IN(MATRIX)},
    {"w64", FORM_WAVE64, IN(MATRIX)},
    {"soft", FORM_VARIANT, IN(SPECIAL)},
    {"mode", FORM_VARIANT, IN(SPECIAL)},
    {"pseudo", FORM_VARIANT, IN(SPECIAL)},
    {"const", FORM_VARIANT, IN(SPECIAL)},
};

static const char *const segment_prefixes[] = {
    [SEGMENT_GLOBAL] = "GLOBAL_", [SEGMENT_FLAT] = "FLAT_",       [SEGMENT_SCRATCH] = "SCRATCH_",
    [SEGMENT_BUFFER] = "BUFFER_", [SEGMENT_TBUFFER] = "TBUFFER_",
};

/* The names that earlier releases had for a row. */
static const struct {
    const char *name;
    OperationId id;
} older_names[] = {
    {"ATOMIC_FMIN_X2", OP_ATOMIC_MIN_F64},
    {"ATOMIC_FMAX_X2", OP_ATOMIC_MAX_F64},
    {"G_AMDGPU_ATOMIC_FMIN", OP_G_ATOMICRMW_FMIN},
    {"G_AMDGPU_ATOMIC_FMAX", OP_G_ATOMICRMW_FMAX},
    {"G_AMDGPU_ATOMIC_INC", OP_G_ATOMICRMW_UINC_WRAP},
    {"G_AMDGPU_ATOMIC_DEC", OP_G_ATOMICRMW_UDEC_WRAP},
    {"V_SET_INACTIVE_B64", OP_V_SET_INACTIVE_B32},
};

const Operation *operation(OperationId id) { return &operations[id]; }

static OperationId find_row(const char *name)
{
    const size_t length = strlen(name);
    u32 id = 0;

    /* Names differ mostly in their tails, so two characters spare nearly every full comparison. */
    while (id < OP_UNKNOWN && !(length > 2 && operations[id].name[0] == name[0] && operations[id].name[2] == name[2] &&
                                equals(operations[id].name, name)))
        id++;
    for (u32 i = 0; id == OP_UNKNOWN && i < COUNT(older_names); i++)
        if (equals(older_names[i].name, name))
            id = older_names[i].id;
    return id;
}

static void erase(char *at, size_t count) { memmove(at, at + count, strlen(at + count) + 1); }

/* Rewrites the parts of a name that vary in its middle, so that only suffixes are left. */
static void strip_infixes(char *name, Opcode *opcode)
{
    const char *spill = name;
    char *returns = strstr(name, "_RTN_");

    if (starts_with(name, "V_CMPX_")) {
        erase(name + 5, 1);
        opcode->form |= FORM_CMPX;
    } else if (starts_with(name, "DS_") && returns) {
        erase(returns, 4);
        opcode->form |= FORM_RETURNS;
    } else if (skip_prefix(&spill, "SI_SPILL_") && (ends_with(name, "_SAVE") || ends_with(name, "_RESTORE"))) {
        char *file = name + (spill - name);
        const size_t kept = starts_with(file, "WWM") ? 3 : 1;
        const char *direction = strrchr(name, '_');
        if (direction > file + kept) {
            *file = (char)(*file == 'A' ? 'V' : *file);
            erase(file + kept, (size_t)(direction - file) - kept);
        }
    }
    for (u32 segment = SEGMENT_GLOBAL; segment < COUNT(segment_prefixes); segment++) {
        const char *rest = name;
        if (skip_prefix(&rest, segment_prefixes[segment]) && find_row(name) == OP_UNKNOWN) {
            erase(name, (size_t)(rest - name));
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

/* V_DUAL_<x>_X_<y>_gfx11: both results, then the sources of each half. Before LLVM 18 it had no suffix. */
static bool derive_dual(Arena *arena, char *name, Opcode *opcode)
{
    if (ends_with(name, "_gfx11"))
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
            opcode->operands[opcode->count] = part->operands[i];
            opcode->operands[opcode->count++].tied &= half == 0;
        }
    }
    opcode->id = OP_V_NOP; /* any row would do: only the halves mean anything */
    opcode->row = &dual_issue;
    opcode->traits = VECTOR_UNIT;
    return true;
}

static bool derive(Arena *arena, char *name, Opcode *opcode)
{
    u32 families = ~0U;

    if (starts_with(name, "V_DUAL_") && strstr(name, "_X_"))
        return derive_dual(arena, name, opcode);
    strip_infixes(name, opcode);
    while ((opcode->id = find_row(name)) == OP_UNKNOWN)
        if (!strip_suffix(name, &opcode->form, &families))
            return false;
    if (opcode->dialect & DIALECT_WHOLE_REGISTERS && opcode->form & FORM_TRUE16)
        opcode->form ^= FORM_TRUE16 | FORM_FAKE16;
    opcode->row = &operations[opcode->id];
    opcode->traits = opcode->row->traits | (opcode->form & FORM_TERMINATOR ? TERMINATOR : 0) |
                     (opcode->form & FORM_CMPX ? WRITES_EXEC : 0) |
                     (opcode->form & (FORM_DPP | FORM_DPP8) ? CROSS_LANE : 0);
    return families >> opcode->row->family & 1 &&
           (opcode->row->family == FAMILY_VMEM) == (opcode->segment != SEGMENT_NONE) && opcode_lay_out(opcode);
}

const Opcode *opcode_derive(Arena *arena, const char *name) { return opcode_derive_in(arena, name, 0); }

const Opcode *opcode_derive_in(Arena *arena, const char *name, u8 dialect)
{
    Opcode blank = {.name = arena_text(arena, name, strlen(name)),
                    .id = OP_UNKNOWN,
                    .row = &operations[OP_UNKNOWN],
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

static bool valu_form_exists_on(const Opcode *opcode, Target target)
{
    const u32 form = opcode->form, traits = opcode->traits;
    const bool is_short = !opcode_is_vop3(opcode), gfx10 = target_has(target, HAS_GFX10);
    const bool wide = type_bits(opcode->row->result) == 64 || type_bits(opcode->row->sources[0]) == 64;

    if (form & (FORM_TRUE16 | FORM_FAKE16) && !target_has(target, HAS_GFX11))
        return false;
    if (form & FORM_SDWA && !target_has(target, HAS_SDWA))
        return false;
    if (form & (FORM_DPP | FORM_DPP8) &&
        (is_short ? wide && !target_has(target, HAS_GFX90A) : !target_has(target, HAS_GFX11)))
        return false;
    if (form & (FORM_NO_SDST | FORM_DPP8) && !gfx10)
        return false;
    if (is_short && traits & CARRY_OUT && !opcode->row->sources[2] && gfx10)
        return false;
    return !(is_short && traits & VOP3);
}

static bool memory_form_exists_on(const Opcode *opcode, Target target)
{
    const bool gfx9 = target_has(target, HAS_GFX9), scratch = opcode->segment == SEGMENT_SCRATCH;

    if (opcode->form & FORM_ADDR64 || (opcode->form & FORM_TRUE16 && !target_has(target, HAS_GFX11)))
        return false;
    if (opcode->segment == SEGMENT_FLAT && opcode->form & FORM_SADDR)
        return false;
    if (scratch && opcode->form & FORM_SVS && !target_has(target, HAS_SCRATCH_SVS))
        return false;
    if (scratch && opcode->form & FORM_NO_VADDR && !target_has(target, HAS_GFX10) && !target_has(target, HAS_GFX940))
        return false;
    const u16 access = opcode->row->access;
    return gfx9 ||
           !(scratch || opcode->segment == SEGMENT_GLOBAL || (access & (D16 | D16_HI) && !(access & FORMATTED)));
}

bool opcode_exists_on(const Opcode *opcode, Target target)
{
    if (opcode->id == OP_V_DOT2_F32_BF16 && target_has(target, HAS_GFX950))
        return true;
    if (!target_has(target, opcode->row->feature))
        return false;
    switch (opcode->row->family) {
    case FAMILY_VALU:
        return valu_form_exists_on(opcode, target);
    case FAMILY_DUAL:
        return target.lanes == 32;
    case FAMILY_VMEM:
    case FAMILY_DS:
        return memory_form_exists_on(opcode, target);
    case FAMILY_SMEM:
        return opcode->row->bytes != 12 && !(opcode->row->access & STORES && target_has(target, HAS_GFX11));
    case FAMILY_MATRIX:
        return !(opcode->form & FORM_VGPR_RESULT) || target_has(target, HAS_GFX90A);
    default:
        return true;
    }
}

OperationId operation_commuted(OperationId id)
{
    static const OperationId mirrors[][2] = {
        {OP_V_SUB_U32, OP_V_SUBREV_U32}, {OP_V_SUB_CO_U32, OP_V_SUBREV_CO_U32}, {OP_V_SUBB_U32, OP_V_SUBBREV_U32},
        {OP_V_SUB_U16, OP_V_SUBREV_U16}, {OP_V_SUB_F32, OP_V_SUBREV_F32},       {OP_V_SUB_F16, OP_V_SUBREV_F16},
    };
    const Operation *row = &operations[id];

    if (row->traits & COMMUTES)
        return id;
    for (u32 i = 0; i < COUNT(mirrors); i++)
        if (mirrors[i][0] == id || mirrors[i][1] == id)
            return mirrors[i][mirrors[i][0] == id];
    if (!(row->traits & VOPC) || row->sources[0] != row->sources[1])
        return OP_UNKNOWN;

    /* A comparison mirrors by trading the L of LT and LE for a G, and back. */
    char name[32];
    snprintf(name, sizeof name, "%s", row->name);
    char *relation = name + strlen("V_CMP_") + (name[strlen("V_CMP_")] == 'N');
    if ((relation[0] == 'L' || relation[0] == 'G') && (relation[1] == 'T' || relation[1] == 'E'))
        relation[0] = relation[0] == 'L' ? 'G' : 'L';
    return find_row(name);
}
