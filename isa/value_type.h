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
} ValueType;

u32 type_bits(ValueType type);
static inline bool type_is_float(ValueType type) { return type >= T_F16; }
bool is_inline_constant(i64 value, ValueType type);
/* What the hardware reads for an immediate, which a literal's 32 bits may cut short. */
u64 constant_as_encoded(i64 value, ValueType type);
