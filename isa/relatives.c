#include "isa/relatives.h"

typedef struct {
    OperationId from, to;
} Pair;

/* clang-format off */
#define ORDERINGS(T) {OP_V_CMP_LT_##T, OP_V_CMP_GT_##T}, {OP_V_CMP_LE_##T, OP_V_CMP_GE_##T}
#define NEGATED_ORDERINGS(T) {OP_V_CMP_NLT_##T, OP_V_CMP_NGT_##T}, {OP_V_CMP_NLE_##T, OP_V_CMP_NGE_##T}
#define WIDENED(name) {OP_ATOMIC_##name, OP_ATOMIC_##name##_X2}

/* These hold both ways. */
static const Pair mirrors[] = {
    {OP_V_SUB_U32, OP_V_SUBREV_U32}, {OP_V_SUB_CO_U32, OP_V_SUBREV_CO_U32}, {OP_V_SUBB_U32, OP_V_SUBBREV_U32},
    {OP_V_SUB_U16, OP_V_SUBREV_U16}, {OP_V_SUB_F32, OP_V_SUBREV_F32},       {OP_V_SUB_F16, OP_V_SUBREV_F16},
    ORDERINGS(U16), ORDERINGS(U32), ORDERINGS(U64),
    ORDERINGS(I16), ORDERINGS(I32), ORDERINGS(I64),
    ORDERINGS(F16), ORDERINGS(F32), ORDERINGS(F64),
    NEGATED_ORDERINGS(F16), NEGATED_ORDERINGS(F32), NEGATED_ORDERINGS(F64),
};

static const Pair untied[] = {
    {OP_V_FMAC_F32, OP_V_FMA_F32}, {OP_V_FMAC_F64, OP_V_FMA_F64}, {OP_V_MAC_F32, OP_V_MAD_F32},
};

static const Pair unpacked[] = {
    {OP_V_PK_ADD_F32, OP_V_ADD_F32}, {OP_V_PK_MUL_F32, OP_V_MUL_F32}, {OP_V_PK_FMA_F32, OP_V_FMA_F32},
};

static const Pair widened[] = {
    WIDENED(SWAP), WIDENED(CMPSWAP), WIDENED(FCMPSWAP),
    WIDENED(ADD),  WIDENED(SUB),     WIDENED(INC),  WIDENED(DEC),
    WIDENED(SMIN), WIDENED(UMIN),    WIDENED(SMAX), WIDENED(UMAX),
    WIDENED(AND),  WIDENED(OR),      WIDENED(XOR),
};
/* clang-format on */

static OperationId follow(const Pair *pairs, u32 count, OperationId id)
{
    for (u32 i = 0; i < count; i++)
        if (pairs[i].from == id)
            return pairs[i].to;
    return OP_UNKNOWN;
}

OperationId operation_commuted(OperationId id)
{
    if (operation(id)->traits & COMMUTES)
        return id;
    for (u32 i = 0; i < COUNT(mirrors); i++) {
        if (mirrors[i].from == id)
            return mirrors[i].to;
        if (mirrors[i].to == id)
            return mirrors[i].from;
    }
    return OP_UNKNOWN;
}

OperationId operation_untied(OperationId id) { return follow(untied, COUNT(untied), id); }
OperationId operation_unpacked(OperationId id) { return follow(unpacked, COUNT(unpacked), id); }
OperationId operation_widened(OperationId id) { return follow(widened, COUNT(widened), id); }
