/* Matrix products, and where their elements lie in registers. */
#pragma once

#include "isa/opcode.h"

/* One lane's registers, counted in elements. */
typedef struct {
    u32 lane, element;
} ElementSpot;

/* Where an element of a matrix lies in its registers. */
typedef struct {
    u8 word, lane, shift;
} PackedSpot;

/* A matrix product: result = a * b + c, over rows laid out as the hardware has them. */
typedef struct {
    const Operation *row;
    u32 a[8], b[8], c[32], result[32], index;
    u32 sum_words;
    u32 cbsz, abid, blgp;
    u32 a_mods, b_mods, c_mods;
    u32 byte_format; /* K_OCP or 0 */
    bool clamps;
    const PackedSpot *spots;
} MatrixProduct;

static inline bool is_wmma(const MatrixProduct *product) { return product->row->traits & WMMA; }

static inline ElementSpot factor_spot(const Operation *row, u32 depth, u32 block, u32 index, u32 k)
{
    const u32 in_one_lane = depth * row->size * row->blocks / MFMA_LANES;
    return (ElementSpot){(k / in_one_lane * row->blocks + block) * row->size + index, k % in_one_lane};
}

/* They depend on the row, the broadcast fields and c_mods alone. */
const PackedSpot *matrix_spots(Arena *arena, const MatrixProduct *product, u32 lanes);
