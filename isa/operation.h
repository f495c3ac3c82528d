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
    FAMILY_CONVERSION, /* to or from several narrow floats */
    FAMILY_SPECIAL,    /* the row spells out its operands */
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
    TRANSPOSES = 1 << 12,  /* lanes exchange the elements that they load */
    PICKS_WORDS = 1 << 13, /* M0 has a bit for each word that it moves */
};

typedef struct {
    const char *name;
    u8 family, feature, cost;
    u8 result, sources[3];
    Traits traits;
    u16 access;
    u8 bytes;
    u8 size, depth, blocks; /* of a matrix product: size x size x depth. A conversion has `size` elements. */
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

static inline bool operation_has_floats(const Operation *row)
{
    return type_is_float(row->result) || type_is_float(row->sources[0]);
}

enum { MFMA_LANES = 64 };

/* How matrices lie in registers. RDNA3 repeats the factors in each 16 lanes, and gives each sum a whole word. */
typedef enum { LAYOUT_CDNA, LAYOUT_RDNA3, LAYOUT_RDNA4 } MatrixLayout;

MatrixLayout matrix_layout(const Operation *row, Target target);
/* How many bits of a matrix row's sum, or of A (side 0) or B, each lane holds. */
u32 matrix_sum_bits(const Operation *row, MatrixLayout layout, u32 lanes);
u32 matrix_factor_bits(const Operation *row, MatrixLayout layout, u32 lanes, u32 side, u32 element_bits);
/* A sparse A stores two of every four elements. */
static inline u32 matrix_stored_depth(const Operation *row, u32 side)
{
    return row->traits & SPARSE && !side ? row->depth / 2U : row->depth;
}
/* What CBSZ or BLGP names in a row that PICKS_FORMATS, or T_NONE. */
ValueType matrix_format(u32 field);

/* Without random bits to take the place of one, a conversion from f32 has its elements in two sources by turns. */
static inline u32 conversion_data_sources(const Operation *row)
{
    return row->sources[0] == T_F32 && !(row->traits & STOCHASTIC) ? 2 : 1;
}
static inline u32 conversion_source_bits(const Operation *row)
{
    return row->size * type_bits(row->sources[0]) / conversion_data_sources(row);
}
static inline u32 conversion_result_bits(const Operation *row) { return row->size * type_bits(row->result); }

/* The value that a SIMM16 row takes its immediate for. */
static inline i64 simm16_value(const Operation *row, i64 immediate)
{
    return row->traits & ZERO_EXTENDS ? (i64)(u16)immediate : (i64)(i16)immediate;
}
