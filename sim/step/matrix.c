#include "sim/step/matrix.h"

static u32 broadcast_lane(u32 lane, u32 pattern)
{
    const u32 lanes[] = {lane, lane % 32, lane % 32 + 32, (lane + 16) % 64};
    return pattern < 4 ? lanes[pattern] : lane % 16 + (pattern % 4) * 16;
}

static ElementSpot dense_factor_spot(const MatrixProduct *product, u32 side, u32 block, u32 index, u32 k)
{
    const Operation *row = product->row;
    const bool is_f64 = row->sources[side] == T_F64;

    if (is_wmma(product))
        return (ElementSpot){index, k};
    if (!side && !is_f64)
        block = ((block >> product->cbsz % 8 << product->cbsz % 8) + product->abid % (1U << product->cbsz % 8)) %
                row->blocks;

    ElementSpot spot = factor_spot(row, row->depth, block, index, k);
    spot.lane = side && !is_f64 ? broadcast_lane(spot.lane, product->blgp % 8) : spot.lane;
    return spot;
}

static ElementSpot sum_spot(u32 lanes, const MatrixProduct *product, u32 block, u32 i, u32 j)
{
    const Operation *row = product->row;
    const u32 size = row->size, height = row->result == T_F64 ? 1 : 4, stacked = 64 / size;
    const u32 side_by_side = (64 * height + size * size - 1) / (size * size);

    if (is_wmma(product)) {
        const u32 word = i * 16 / lanes;
        return (ElementSpot){(i * 16 + j) % lanes,
                             type_bits(row->result) == 16 ? word * 2 + !!(product->c_mods & MOD_OP_SEL) : word};
    }
    return (ElementSpot){(block % side_by_side + i / height % stacked * side_by_side) * size + j,
                         block * (size * size / 64) + i / (height * stacked) * height + i % height};
}

static PackedSpot packed(ElementSpot spot, ValueType type)
{
    const u32 bit = spot.element * type_bits(type);
    return (PackedSpot){(u8)(bit / 32), (u8)spot.lane, (u8)(bit % 32)};
}

/* For each block: a's elements and b's, each by depth and then index, and then the sums by row. */
const PackedSpot *matrix_spots(Arena *arena, const MatrixProduct *product, u32 lanes)
{
    const Operation *row = product->row;
    const u32 size = row->size, factors = size * row->depth;
    PackedSpot *spots = NEW(arena, PackedSpot, row->blocks * (2 * factors + size * size)), *next = spots;

    for (u32 block = 0; block < row->blocks; block++) {
        for (u32 side = 0; side < 2; side++)
            for (u32 at = 0; at < factors; at++)
                *next++ = packed(dense_factor_spot(product, side, block, at % size, at / size), row->sources[side]);
        for (u32 at = 0; at < size * size; at++)
            *next++ = packed(sum_spot(lanes, product, block, at / size, at % size), row->result);
    }
    return spots;
}
