/* Turns each row of lanes.def into lane_<name>, an inline function from bits to bits. */
#pragma once

#include "sim/step/buffer_format.h"
#include "sim/step/buffer_layout.h"
#include "sim/step/exponentials.h"
#include "sim/step/lane_math.h"
#include "sim/step/lanes.h"

/* For each type: the bits that hold it, the value that they mean, and the bits of a result. */
/* clang-format off */
typedef u32 BitsNO, BitsBOOL, BitsU16, BitsI16, BitsU32, BitsI32, BitsPAIR, BitsF16, BitsB16, BitsF32, BitsB32;
typedef u64 BitsU64, BitsI64, BitsF64, BitsB64;
#define READ_NO(x)   (x)
#define READ_U16(x)  ((x) & 0xffff)
#define READ_I16(x)  ((i32)((x) << 16) >> 16)
#define READ_U32(x)  (x)
#define READ_I32(x)  ((i32)(x))
#define READ_U64(x)  (x)
#define READ_I64(x)  ((i64)(x))
#define READ_F16(x)  f16_value(x)
#define READ_F32(x)  f32_value(x)
#define READ_F64(x)  f64_value(x)
#define READ_B16(x)  ((x) & 0xffff)
#define READ_B32(x)  (x)
#define READ_B64(x)  (x)
#define YIELD_BOOL(x) ((u32)(x))
#define YIELD_U16(x)  ((u32)(x) & 0xffff)
#define YIELD_I16(x)  ((u32)(x) & 0xffff)
#define YIELD_U32(x)  ((u32)(x))
#define YIELD_I32(x)  ((u32)(x))
#define YIELD_PAIR(x) ((u32)(x))
#define YIELD_U64(x)  ((u64)(x))
#define YIELD_I64(x)  ((u64)(x))
#define YIELD_F16(x)  f16_bits(x)
#define YIELD_F32(x)  f32_result((float)(x))
#define YIELD_F64(x)  f64_result((double)(x))
#define YIELD_B16(x)  ((u32)(x))
#define YIELD_B32(x)  ((u32)(x))
#define YIELD_B64(x)  (x)
/* clang-format on */

LANE_INLINE u32 f32_result(float value) { return isnan(value) ? (u32)default_nan(FORMAT_f32) : f32_bits(value); }
LANE_INLINE u64 f64_result(double value) { return isnan(value) ? default_nan(FORMAT_f64) : f64_bits(value); }

/* The step through a second macro lets a type be a macro's result. */
#define LANE(name, ...) LANE_FUNCTION(lane_##name, __VA_ARGS__)
#define LANE_FUNCTION(function, R, A, B, C, speed, flow, ...) \
    LANE_INLINE Bits##R function(Bits##A a_bits, Bits##B b_bits, Bits##C c_bits, u32 k) \
    { \
        const __auto_type a = READ_##A(a_bits); \
        const __auto_type b = READ_##B(b_bits); \
        const __auto_type c = READ_##C(c_bits); \
        (void)a, (void)b, (void)c, (void)k; \
        return YIELD_##R((__VA_ARGS__)); \
    }
#include "sim/step/lanes.def"
#undef LANE
