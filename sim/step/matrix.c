/* The layouts are those of AMD's matrix instruction calculator, and for gfx950, of its emulator rocjitsu. */
#include "sim/step/matrix.h"

/* One lane's registers, counted in elements. */
typedef struct {
    u32 lane, element;
} ElementSpot;

static u32 broadcast_lane(u32 lane, u32 pattern)
{
    const u32 lanes[] = {lane, lane % 32, lane % 32 + 32, (lane + 16) % 64};
    return pattern < 4 ? lanes[pattern] : lane % 16 + (pattern % 4) * 16;
}

/* A lane holds at most 128 bits in one run of depths, unless its elements are narrower than bytes. */
static ElementSpot cdna_factor_spot(const MatrixProduct *product, u32 side, u32 block, u32 index, u32 k)
{
    enum { LONGEST_RUN_BITS = 128 };
    const Operation *row = product->row;
    const u32 bits = type_bits(product->types[side]), groups = (u32)MFMA_LANES / row->size / row->blocks;
    const u32 in_one_lane = matrix_stored_depth(row, side) / groups;
    const u32 run = bits < 8 ? in_one_lane : MIN(in_one_lane, LONGEST_RUN_BITS / bits);

    if (!side)
        block = ((block >> product->cbsz % 8 << product->cbsz % 8) + product->abid % (1U << product->cbsz % 8)) %
                row->blocks;

    const u32 lane = (k / run % groups * row->blocks + block) * row->size + index;
    return (ElementSpot){side ? broadcast_lane(lane, product->blgp % 8) : lane, k / run / groups * run + k % run};
}

/* What wave32 has in the second half of its registers, wave64 has in its upper lanes. */
static ElementSpot spread_over(ElementSpot spot, u32 in_one_lane)
{
    return (ElementSpot){spot.lane + spot.element / in_one_lane * 32, spot.element % in_one_lane};
}

/* The halves of a wave32 take runs of depths by turns: two each of 16-bit elements, and else one. */
static ElementSpot rdna4_factor_spot(const MatrixProduct *product, u32 lanes, u32 side, u32 index, u32 k)
{
    const Operation *row = product->row;
    const u32 bits = type_bits(product->types[side]), run = matrix_stored_depth(row, side) / (bits == 16 ? 4 : 2);
    const ElementSpot spot = {k / run % 2 * row->size + index, k / run / 2 * run + k % run};

    return spread_over(spot, matrix_factor_bits(row, LAYOUT_RDNA4, lanes, side, bits) / bits);
}

/* `k` counts the elements that are stored. */
static ElementSpot factor_spot(const MatrixProduct *product, u32 lanes, u32 side, u32 block, u32 index, u32 k)
{
    switch (product->layout) {
    case LAYOUT_RDNA3:
        return (ElementSpot){index, k};
    case LAYOUT_RDNA4:
        return rdna4_factor_spot(product, lanes, side, index, k);
    default:
        return cdna_factor_spot(product, side, block, index, k);
    }
}

static ElementSpot sum_spot(u32 lanes, const MatrixProduct *product, u32 block, u32 i, u32 j)
{
    const Operation *row = product->row;
    const u32 size = row->size, height = row->result == T_F64 ? 1 : 4, stacked = 64 / size;
    const u32 side_by_side = (64 * height + size * size - 1) / (size * size);

    if (product->layout == LAYOUT_RDNA4)
        return spread_over((ElementSpot){i / (size / 2) * size + j, i % (size / 2)}, size * size / lanes);
    if (product->layout == LAYOUT_RDNA3) {
        const u32 word = i * 16 / lanes;
        return (ElementSpot){(i * 16 + j) % lanes,
                             type_bits(row->result) == 16 ? word * 2 + !!(product->c_mods & MOD_OP_SEL) : word};
    }
    return (ElementSpot){(block % side_by_side + i / height % stacked * side_by_side) * size + j,
                         block * (size * size / 64) + i / (height * stacked) * height + i % height};
}

static PackedSpot packed(ElementSpot spot, u32 bits)
{
    const u32 bit = spot.element * bits;
    return (PackedSpot){(u8)(bit / 32), (u8)spot.lane, (u8)(bit % 32)};
}

static PackedSpot packed_factor(const MatrixProduct *product, u32 lanes, u32 side, u32 block, u32 index, u32 k)
{
    enum { PLACE_BITS = 2 };
    const u32 bits = type_bits(product->types[side]);

    if (side || !(product->row->traits & SPARSE))
        return packed(factor_spot(product, lanes, side, block, index, k), bits);
    return packed(factor_spot(product, lanes, side, block, index, k / 4 * 2 + k % 2), k % 4 < 2 ? bits : PLACE_BITS);
}

const PackedSpot *matrix_spots(Arena *arena, const MatrixProduct *product, u32 lanes)
{
    const Operation *row = product->row;
    const u32 size = row->size, factors = size * row->depth;
    PackedSpot *spots = NEW(arena, PackedSpot, row->blocks * (2 * factors + size * size)), *next = spots;

    for (u32 block = 0; block < row->blocks; block++) {
        for (u32 side = 0; side < 2; side++)
            for (u32 at = 0; at < factors; at++)
                *next++ = packed_factor(product, lanes, side, block, at % size, at / size);
        for (u32 at = 0; at < size * size; at++)
            *next++ = packed(sum_spot(lanes, product, block, at / size, at % size), type_bits(row->result));
    }
    return spots;
}
