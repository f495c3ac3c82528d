/* Finds the row and the form that an intrinsic's name spells. Nothing else looks into those names. */
#include "isa/intrinsic.h"

#include <ctype.h>

enum { SIZES = 3 };

static const struct {
    const char *name;
    Traits traits;
    OperationId operations[SIZES];
    bool is_buffer;
    u32 form;
} rows[] = {
#define ALU(id, name, half, single, twice) {name, 0, {OP_##half, OP_##single, OP_##twice}},
#define BUFFER(id, name, operation, form) {name, 0, {OP_##operation}, true, form},
#define INTRINSIC(id, name, traits, ...) {name, traits, {OP_UNKNOWN, OP_UNKNOWN, OP_UNKNOWN}},
#include "isa/intrinsics.def"
    {"", 0, {OP_UNKNOWN, OP_UNKNOWN, OP_UNKNOWN}},
};

OperationId intrinsic_alu_operation(IntrinsicId id, u32 bits) { return rows[id].operations[MIN(bits / 32, SIZES - 1)]; }

/* Such as i32, v2f16 or p1. */
static bool is_type(const char *part)
{
    if (*part == 'v' && isdigit((u8)part[1]))
        part += 1 + strspn(part + 1, "0123456789");
    return (*part && strchr("ifp", *part) && isdigit((u8)part[1])) || starts_with(part, "bf16");
}

/* Hand-written MIR often keeps the types that IR appends to a name. */
static bool is_list_of_types(const char *rest)
{
    for (; *rest; rest = strchrnul(rest + 1, '.'))
        if (*rest != '.' || !is_type(rest + 1))
            return false;
    return true;
}

/* The longest wins, since a name may itself end as a type does: fdot2.f32.bf16 is not fdot2. */
static IntrinsicId find_row(const char *name, bool is_buffer)
{
    IntrinsicId best = INTRINSIC_UNKNOWN;

    for (IntrinsicId id = 0; id < INTRINSIC_UNKNOWN; id++) {
        const char *rest = name;
        if (rows[id].is_buffer == is_buffer && skip_prefix(&rest, rows[id].name) && is_list_of_types(rest) &&
            strlen(rows[id].name) > strlen(rows[best].name))
            best = id;
    }
    return best;
}

/* "mfma.f32.4x4x1f32" spells V_MFMA_F32_4X4X1F32, give or take separators and what follows a last dot. */
static bool spells(const char *name, const Operation *row)
{
    for (const char *letter = row->name + strlen("V_"); *letter; letter++) {
        if (*letter == '_')
            continue;
        name += strspn(name, ".");
        if (toupper((u8)*name) != *letter)
            return false;
        name++;
    }
    return !*name || *name == '.';
}

static OperationId find_spelled_operation(const char *name)
{
    OperationId best = OP_UNKNOWN;

    for (OperationId id = 0; id < OP_UNKNOWN; id++) {
        const Operation *row = operation(id);
        const bool has_intrinsic = row->family == FAMILY_MATRIX || row->family == FAMILY_CONVERSION;
        if (has_intrinsic && spells(name, row) && strlen(row->name) > strlen(operation(best)->name))
            best = id;
    }
    return best;
}

static void derive_spelled(const char *name, Intrinsic *intrinsic)
{
    intrinsic->operation = find_spelled_operation(name);
    if (operation(intrinsic->operation)->family == FAMILY_CONVERSION)
        intrinsic->id = INTRINSIC_conversion;
    else if (intrinsic->operation != OP_UNKNOWN)
        intrinsic->id = operation(intrinsic->operation)->traits & WMMA ? INTRINSIC_wmma : INTRINSIC_mfma;
}

static void derive_buffer(const char *name, u32 form, Intrinsic *intrinsic)
{
    skip_prefix(&name, "ptr.");
    skip_prefix(&name, "atomic.");
    intrinsic->id = find_row(name, true);
    intrinsic->operation = rows[intrinsic->id].operations[0];
    intrinsic->form = form | rows[intrinsic->id].form;
}

static void derive(const char *name, Intrinsic *intrinsic)
{
    const IntrinsicId id = find_row(name, false);

    if (id != INTRINSIC_UNKNOWN)
        intrinsic->id = id;
    else if (skip_prefix(&name, "amdgcn.raw."))
        derive_buffer(name, 0, intrinsic);
    else if (skip_prefix(&name, "amdgcn.struct."))
        derive_buffer(name, BUFFER_INDEXED, intrinsic);
    else if (skip_prefix(&name, "amdgcn."))
        derive_spelled(name, intrinsic);
}

const Intrinsic *intrinsic_derive(Arena *arena, const char *name)
{
    Intrinsic intrinsic = {name, INTRINSIC_UNKNOWN, .operation = OP_UNKNOWN};

    if (skip_prefix(&name, "llvm."))
        derive(name, &intrinsic);
    intrinsic.traits = rows[intrinsic.id].traits | (intrinsic.form & BUFFER_TO_LDS ? CROSS_LANE : 0);
    return arena_copy(arena, &intrinsic, sizeof intrinsic);
}
