/* The types of generated IR, and the classes of them that idioms ask for. */
#pragma once

#include "isa/base.h"

typedef enum {
    KIND_I1,
    KIND_I8,
    KIND_I16,
    KIND_I32,
    KIND_I64,
    KIND_ODD,  /* another width below 64 */
    KIND_HUGE, /* above 64 */
    KIND_F16,
    KIND_BF16,
    KIND_F32,
    KIND_F64,
    KIND_POINTER, /* to memory that is only read; 16-byte aligned */
    KIND_COUNT,
} Kind;

typedef struct {
    Kind kind;
    u32 bits;  /* of an element */
    u32 count; /* 0 for a scalar */
    u32 space;
} IrType;

typedef enum {
    I1 = 1 << KIND_I1,
    I8 = 1 << KIND_I8,
    I16 = 1 << KIND_I16,
    I32 = 1 << KIND_I32,
    I64 = 1 << KIND_I64,
    ODD = 1 << KIND_ODD,
    I128 = 1 << KIND_HUGE,
    F16 = 1 << KIND_F16,
    BF16 = 1 << KIND_BF16,
    F32 = 1 << KIND_F32,
    F64 = 1 << KIND_F64,
    POINTER = 1 << KIND_POINTER,
    WORDS = I16 | I32 | I64,
    BYTES = I8 | WORDS,
    INTS = BYTES | ODD | I128, /* of two bits or more */
    BITS = INTS | I1,
    IEEE = F16 | F32 | F64,
    FLOATS = IEEE | BF16,
    DATA = BYTES | FLOATS, /* without padding in memory */
    NUMBERS = BITS | FLOATS,

    /* Without one of these, a first type has any shape, and a second type has the first's. */
    SCALAR = 1 << KIND_COUNT,
    VECTOR = SCALAR << 1,
    PAIR = SCALAR << 2,
    QUAD = SCALAR << 3,
    ANY_SHAPE = SCALAR | VECTOR,

    /* Of a second type, against the first. */
    NARROWER = SCALAR << 4,
    WIDER = SCALAR << 5,
    SAME_ELEMENT = SCALAR << 6,
    SAME_SIZE = SCALAR << 7,
} TypeClass;

enum { MOST_TYPE_BITS = 512 };

static inline bool is_floating(IrType type) { return 1 << type.kind & FLOATS; }
static inline u32 element_count(IrType type) { return MAX(type.count, 1U); }
static inline u32 total_bits(IrType type) { return type.bits * element_count(type); }
static inline bool is_same_type(IrType a, IrType b)
{
    return a.kind == b.kind && a.bits == b.bits && a.count == b.count && a.space == b.space;
}

IrType integer_type(u32 bits, u32 count);
IrType element_of(IrType type);
/* As an intrinsic's name has it: i32, v2f16, p1. */
IrType ir_type_named(const char *name);
const char *ir_type_name(Arena *arena, IrType type);
const char *ir_type_text(Arena *arena, IrType type);

bool type_is_in(IrType type, TypeClass class);
IrType draw_type(Random *random, TypeClass class);
/* Returns whether what it drew suits `first`. */
bool draw_second_type(Random *random, TypeClass class, IrType first, IrType *second);
