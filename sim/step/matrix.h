/* Matrix products, and where their elements lie in registers. */
#pragma once

#include "isa/opcode.h"

/* Where an element of a matrix lies in its registers. */
typedef struct {
    u8 word, lane, shift;
} PackedSpot;

/* A matrix product: result = a * b + c, over rows laid out as the hardware has them. */
typedef struct {
    const Operation *row;
    MatrixLayout layout;
    ValueType types[2];
    u32 a[8], b[8], c[32], result[32];
    u32 steering[2]; /* the index of a sparse A, from bit 0 on, or a byte that scales each factor */
    u32 sum_words;
    u32 cbsz, abid, blgp; /* as far as they broadcast */
    u32 a_mods, b_mods, c_mods;
    bool clamps, is_scaled;
    const PackedSpot *spots;
} MatrixProduct;

static inline bool is_wmma(const MatrixProduct *product) { return product->layout != LAYOUT_CDNA; }

/* For each block: a's elements and b's, each by depth and then index, and then the sums by row. For each four depths, a
 * sparse A has its two elements and then their places in the index.
 * They depend on the row, the layout, the types, the broadcast fields and c_mods alone. */
const PackedSpot *matrix_spots(Arena *arena, const MatrixProduct *product, u32 lanes);
