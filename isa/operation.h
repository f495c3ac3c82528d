/* The table of operations: one row for all the opcodes that differ only in form. */
#pragma once

#include "isa/target.h"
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

/* Traits of a row. */
enum {
    VOP1 = 1 << 0, /* VOP1, VOP2 and VOPC rows also have VOP3, SDWA and DPP forms */
    VOP2 = 1 << 1,
    VOPC = 1 << 2,
    VOP3 = 1 << 3,
    VOP3P = 1 << 4,
    LITERAL_ADDEND = 1 << 5, /* MADAK */
    LITERAL_FACTOR = 1 << 6, /* MADMK */
    COMMUTES = 1 << 7,
    INT_CLAMP = 1 << 8,
    NO_CLAMP = 1 << 9,
    NO_OMOD = 1 << 10,
    OP_SEL = 1 << 11,
    ACCUMULATES = 1 << 12, /* the last source is tied to the result */
    KEEPS_REST = 1 << 13,  /* writes part of the result, whose old value is a tied operand */
    CARRY_OUT = 1 << 14,
    SELECTS = 1 << 15, /* CNDMASK: integer sources that take float modifiers */
    MIXED = 1 << 16,
    REVERSED = 1 << 17, /* the first two sources change places */
    FLUSHES = 1 << 18,  /* never keeps denormals */
    KEEPS_DENORMALS = 1 << 19,
    READS_VCC = 1 << 20,
    READS_SCC = 1 << 21,
    WRITES_SCC = 1 << 22,
    WRITES_EXEC = 1 << 23,
    SIMM16 = 1 << 24,
    EFFECTS = 1 << 25,
    TERMINATOR = 1 << 26,
    CROSS_LANE = 1 << 27, /* sees lanes other than its own, or inactive ones */
    VECTOR_UNIT = 1 << 28,
    META = 1 << 29, /* debug information and the like: its operands are not real uses */
    CALLS = 1 << 30,
};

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
    u32 traits;
    u16 access;
    u8 bytes;
    u8 size, depth, blocks; /* of a matrix product: size x size x depth */
    const char *shape;
} Operation;

const Operation *operation(OperationId id);
/* OP_UNKNOWN where no row has the name. */
OperationId operation_find(const char *name);
