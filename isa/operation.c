#include "isa/operation.h"

#include <wchar.h>

static const Operation operations[] = {
#define VALU(id, d, a, b, c, needs, unit, flags, ...) \
    {#id, FAMILY_VALU, HAS_##needs, COST_##unit, T_##d, {T_##a, T_##b, T_##c}, .traits = (flags) | VECTOR_UNIT},
#define SALU(id, d, a, b, c, needs, flags, ...) \
    {#id, FAMILY_SALU, HAS_##needs, COST_SALU, T_##d, {T_##a, T_##b, T_##c}, .traits = (flags)},
#define ACCESS(does, size) .traits = (does)&TRANSPOSES ? CROSS_LANE : 0, .access = (does), .bytes = (size)
#define VMEM(id, size, needs, does, ...) {#id, FAMILY_VMEM, HAS_##needs, COST_VMEM, ACCESS(does, size)},
#define DS(id, size, needs, does, ...) {#id, FAMILY_DS, HAS_##needs, COST_LDS, ACCESS(does, size)},
#define SMEM(id, size, needs, does, ...) {#id, FAMILY_SMEM, HAS_##needs, COST_SMEM, .access = (does), .bytes = (size)},
#define MATRIX(id, d, a, b, n, k, count, needs, flags) \
    {#id, \
     FAMILY_MATRIX, \
     HAS_##needs, \
     COST_MATRIX, \
     T_##d, \
     {T_##a, T_##b, T_##d}, \
     (flags) | VECTOR_UNIT | CROSS_LANE, \
     .size = (n), \
     .depth = (k), \
     .blocks = (count)},
#define CONVERSION(id, to, from, count, flags) \
    {#id, FAMILY_CONVERSION, HAS_GFX950, COST_CONVERT, T_##to, {T_##from}, (flags) | VECTOR_UNIT, .size = (count)},
#define SPECIAL(id, operands, needs, unit, flags, ...) \
    {#id, FAMILY_SPECIAL, HAS_##needs, COST_##unit, .traits = (flags), .shape = (operands)},
#define GENERIC(id, flags, ...) {#id, FAMILY_GENERIC, .cost = COST_VALU, .traits = (flags)},
#include "isa/operations.def"
    {"", FAMILY_UNKNOWN, .cost = COST_VALU, .traits = EFFECTS | CROSS_LANE},
};

/* The names that earlier releases had for a row. */
static const struct {
    const char *name;
    OperationId id;
} older_names[] = {
    {"ATOMIC_FMIN_X2", OP_ATOMIC_MIN_F64},
    {"ATOMIC_FMAX_X2", OP_ATOMIC_MAX_F64},
    {"ATOMIC_CSUB_U32", OP_ATOMIC_CSUB},
    {"G_AMDGPU_ATOMIC_FMIN", OP_G_ATOMICRMW_FMIN},
    {"G_AMDGPU_ATOMIC_FMAX", OP_G_ATOMICRMW_FMAX},
    {"G_AMDGPU_ATOMIC_INC", OP_G_ATOMICRMW_UINC_WRAP},
    {"G_AMDGPU_ATOMIC_DEC", OP_G_ATOMICRMW_UDEC_WRAP},
    {"V_SET_INACTIVE_B64", OP_V_SET_INACTIVE_B32},
};

const Operation *operation(OperationId id) { return &operations[id]; }

/* Few names share one, and the C library searches wide characters many at a time. */
#define TAG(name, length) \
    (wchar_t)((u32)(length) << 24 ^ (u32)(name)[(length) / 2] << 16 ^ (u32)(name)[(length)*3 / 4] << 8 ^ \
              (u32)(name)[(length)-1])

static const wchar_t tags[OP_UNKNOWN] = {
#define ROW(id, ...) TAG(#id, sizeof #id - 1),
#include "isa/operations.def"
};

OperationId operation_find(const char *name)
{
    if (!*name)
        return OP_UNKNOWN;

    const wchar_t tag = TAG(name, strlen(name)), *end = tags + COUNT(tags);
    for (const wchar_t *at = tags; (at = wmemchr(at, tag, (size_t)(end - at))); at++)
        if (equals(operations[at - tags].name, name))
            return (OperationId)(at - tags);
    for (u32 i = 0; i < COUNT(older_names); i++)
        if (equals(older_names[i].name, name))
            return older_names[i].id;
    return OP_UNKNOWN;
}

MatrixLayout matrix_layout(const Operation *row, Target target)
{
    if (!(row->traits & WMMA))
        return LAYOUT_CDNA;
    return target_has(target, HAS_GFX12) ? LAYOUT_RDNA4 : LAYOUT_RDNA3;
}

u32 matrix_sum_bits(const Operation *row, MatrixLayout layout, u32 lanes)
{
    const u32 element_bits = layout == LAYOUT_RDNA3 ? 32 : type_bits(row->result);
    return (u32)row->size * row->size * row->blocks * element_bits / lanes;
}

u32 matrix_factor_bits(const Operation *row, MatrixLayout layout, u32 lanes, u32 side, u32 element_bits)
{
    const u32 line_bits = matrix_stored_depth(row, side) * element_bits;

    if (layout == LAYOUT_RDNA3)
        return line_bits;
    /* A factor too small to give each lane a word lies in the first lanes. */
    return MAX(line_bits * row->size * row->blocks / lanes, 32U);
}

ValueType matrix_format(u32 field)
{
    static const ValueType formats[] = {T_FP8, T_BF8, T_FP6, T_BF6, T_FP4};
    return field < COUNT(formats) ? formats[field] : T_NONE;
}
