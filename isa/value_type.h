/* The types of operands, and the constants that each can encode. */
#pragma once

#include "isa/base.h"

typedef enum {
    T_NONE,
    T_I16,
    T_I32,
    T_I64,
    T_MASK, /* one bit for each lane */
    T_V2I16,
    T_I4,
    T_I8,
    T_F16, /* floats from here on */
    T_BF16,
    T_F32,
    T_F64,
    T_V2F16,
    T_V2BF16,
    T_V2F32,
    T_XF32,
    T_FP8,
    T_BF8,
    T_FP6,
    T_BF6,
    T_FP4,
} ValueType;

/* The classes of floats, as V_CMP_CLASS, llvm.is.fpclass and nofpclass number them. */
enum {
    FCLASS_SNAN = 1 << 0,
    FCLASS_QNAN = 1 << 1,
    FCLASS_NEG_INF = 1 << 2,
    FCLASS_NEG_NORMAL = 1 << 3,
    FCLASS_NEG_DENORMAL = 1 << 4,
    FCLASS_NEG_ZERO = 1 << 5,
    FCLASS_POS_ZERO = 1 << 6,
    FCLASS_POS_DENORMAL = 1 << 7,
    FCLASS_POS_NORMAL = 1 << 8,
    FCLASS_POS_INF = 1 << 9,
    FCLASS_COUNT = 10,

    FCLASS_NAN = FCLASS_SNAN | FCLASS_QNAN,
    FCLASS_INF = FCLASS_NEG_INF | FCLASS_POS_INF,
    FCLASS_NORMAL = FCLASS_NEG_NORMAL | FCLASS_POS_NORMAL,
    FCLASS_DENORMAL = FCLASS_NEG_DENORMAL | FCLASS_POS_DENORMAL,
    FCLASS_ZERO = FCLASS_NEG_ZERO | FCLASS_POS_ZERO,
    FCLASS_ALL = (1 << FCLASS_COUNT) - 1,
};

enum { LEAST_INLINE_INTEGER = -16, MOST_INLINE_INTEGER = 64 };

u32 type_bits(ValueType type);
static inline bool type_is_float(ValueType type) { return type >= T_F16; }
/* One half of a pair; any other type itself. */
ValueType type_element(ValueType type);
static inline bool type_is_pair(ValueType type) { return type_element(type) != type; }
bool is_inline_constant(i64 value, ValueType type);
/* What the hardware reads for an immediate, which a literal's 32 bits may cut short. */
u64 constant_as_encoded(i64 value, ValueType type);
