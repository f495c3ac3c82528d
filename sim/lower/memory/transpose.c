/* A group of lanes loads the rows of a tile, one piece after another, and each lane is given one column. The manuals
 * say no more than that (CDNA4 ISA, 11.4; RDNA4 ISA, 11.6). The order of the lanes is that of AMD's emulator (rocjitsu,
 * ds_transpose.h), except for elements of 4 and 6 bits, which are taken to follow the same rule as the wider ones. */
#include "sim/lower/memory/transpose.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/machine/cross_lane.h"

typedef struct {
    u8 element_bits;
    u8 columns;       /* and lanes in a group */
    u8 loading_lanes; /* any further ones are given the later rows of these lanes' columns */
} Tile;

static const Tile tiles[] = {
    [OP_LOAD_TR_B64] = {8, 8, 32},        [OP_LOAD_TR_B128] = {16, 8, 32},      [OP_DS_READ_B64_TR_B4] = {4, 16, 64},
    [OP_DS_READ_B96_TR_B6] = {6, 16, 64}, [OP_DS_READ_B64_TR_B8] = {8, 16, 64}, [OP_DS_READ_B64_TR_B16] = {16, 16, 64},
};

/* Each lane's element of this number, among the `count` that it is given. */
static Wide element_of(Lower *l, Wide loaded, Tile tile, u32 number, u32 count)
{
    const u32 in_piece = loaded.bits / tile.element_bits, pieces_in_row = tile.columns / in_piece;
    const Wide piece = wide_zero(l, loaded.bits);
    u32 sources[MAX_LANES], shifts[MAX_LANES];

    for (u32 lane = 0; lane < MAX_LANES; lane++) {
        const u32 column = lane % tile.columns, row = number + lane / tile.loading_lanes * count;
        sources[lane] = (lane - column + row * pieces_in_row + column / in_piece) % tile.loading_lanes;
        shifts[lane] = column % in_piece * tile.element_bits;
    }
    const Val source = row_constant(l, sources);
    for (u32 i = 0; i < words_for(loaded.bits); i++)
        piece.words[i] = active_permute(l, loaded.words[i], source);
    return wide_slice(l, wide_shift(l, piece, row_constant(l, shifts), SHIFT_RIGHT), 0, tile.element_bits);
}

Wide transposing_load(Lower *l, Address address, OperationId row)
{
    const Tile tile = tiles[row];
    const u32 sharers = MAX((u32)l->target.lanes / tile.loading_lanes, 1U);

    if (sharers > 1)
        address.mask = mask_slot(l, mask_op(l, LANE_and, exec_mask(l), constant(low_bits(tile.loading_lanes))));
    const Wide loaded = load_from(l, address, operation(row)->bytes), result = wide_zero(l, loaded.bits / sharers);
    const u32 count = result.bits / tile.element_bits;
    for (u32 i = 0; i < count; i++)
        wide_place(l, result, element_of(l, loaded, tile, i, count), i * tile.element_bits);
    return result;
}
