/* What lowering computes with: constants, scalars and rows, of any width. */
#pragma once

#include "sim/step/program.h"

typedef enum { CONSTANT, SCALAR, ROW } Shape;

/* For the low word and the high one. The compiler would pass an array through memory in pieces, and the host is slow to
 * load what it has just stored so. */
typedef u32 ByWord __attribute__((vector_size(2 * sizeof(u32))));

/* Up to 64 bits. `at` is a slot, or the value of a constant; all zero is the constant 0. */
typedef struct {
    ByWord at, shape;
} Val;

/* Any number of bits, as 32-bit values. Bits past the end of the last are zero. */
typedef struct {
    Val *words;
    u32 bits;
} Wide;

static inline Val constant(u64 value) { return (Val){.at = {(u32)value, (u32)(value >> 32)}}; }
static inline Val low(Val value) { return (Val){{value.at[0]}, {value.shape[0]}}; }
static inline Val high(Val value) { return (Val){{value.at[1]}, {value.shape[1]}}; }
static inline Val pair(Val lo, Val hi) { return (Val){{lo.at[0], hi.at[0]}, {lo.shape[0], hi.shape[0]}}; }
static inline Val scalar_at(u32 slot) { return (Val){{slot}, {SCALAR}}; }
static inline Val value_at(Place place) { return (Val){{place.slot}, {place.is_row ? ROW : SCALAR}}; }
static inline Val undef(void) { return scalar_at(SLOT_UNDEF); }
static inline bool is_constant(Val value) { return !value.shape[0] && !value.shape[1]; }
static inline bool is_row(Val value) { return value.shape[0] == ROW || value.shape[1] == ROW; }
static inline bool never(Val condition) { return is_constant(condition) && !condition.at[0]; }
static inline u64 constant_value(Val value) { return value.at[0] + value.at[1] * (1ULL << 32); }
#define NOTHING ((Val){{0}, {0}})
