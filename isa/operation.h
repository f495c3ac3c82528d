/* The table of operations: one row for all the opcodes that differ only in form. */
#pragma once

#include "isa/target.h"
#include "isa/traits.h"
#include "isa/value_type.h"

typedef enum {
#define ROW(name, ...) OP_##name,
#include "isa/operations.def"
    OP_UNKNOWN, /* no row: it reads and prints, but is a barrier and cannot run */
} OperationId;

typedef enum {
    FAMILY_UNKNOWN,
    FAMILY_VALU,
    FAMILY_DUAL,
    FAMILY_SALU,
    FAMILY_VMEM,
    FAMILY_DS,
    FAMILY_SMEM,
    FAMILY_MATRIX,
    FAMILY_SPECIAL, /* the row spells out its operands */
    FAMILY_GENERIC,
} Family;

typedef enum {
    COST_FREE, /* emits no code */
    COST_VALU,
    COST_CONVERT,
    COST_MULTIPLY,
    COST_TRANS,
    COST_F64,
    COST_F64_TRANS,
    COST_MATRIX,
    COST_SALU,
    COST_BRANCH,
    COST_WAIT,
    COST_SMEM,
    COST_VMEM,
    COST_LDS,
    COST_COUNT,
} CostClass;

/* What a memory row does. */
enum {
    LOADS = 1 << 0,
    STORES = 1 << 1,
    ATOMIC = LOADS | STORES,
    SIGNED = 1 << 2,
    D16 = 1 << 3,
    D16_HI = 1 << 4,
    TWO_VALUES = 1 << 5,    /* compare-and-swap, masked or */
    COMPARE_FIRST = 1 << 6, /* the older order of those two values */
    TWO_ADDRESSES = 1 << 7,
    STRIDE64 = 1 << 8,
    FORMATTED = 1 << 9,
    BY_LANE = 1 << 10, /* ADDTID: the lane number is the address */
    THROUGH_DESCRIPTOR = 1 << 11,
};

typedef struct {
    const char *name;
    u8 family, feature, cost;
    u8 result, sources[3];
    Traits traits;
    u16 access;
    u8 bytes;
    u8 size, depth, blocks; /* of a matrix product: size x size x depth */
    const char *shape;      /* of a special row: its operands, as special.def spells them */
} Operation;

const Operation *operation(OperationId id);
/* OP_UNKNOWN where no row has the name. */
OperationId operation_find(const char *name);

static inline u32 operation_source_count(const Operation *row)
{
    u32 count = 0;

    while (count < COUNT(row->sources) && row->sources[count])
        count++;
    return count;
}

enum { MFMA_LANES = 64 };

/* How many bits of a matrix row's sum each lane holds. */
u32 matrix_sum_bits(const Operation *row, u32 lanes);
/* The value that a SIMM16 row takes its immediate for. */
static inline i64 simm16_value(const Operation *row, i64 immediate)
{
    return row->traits & ZERO_EXTENDS ? (i64)(u16)immediate : (i64)(i16)immediate;
}
