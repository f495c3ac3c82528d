/* Instructions in which a lane sees others: DPP, lane reads and writes, permutes and whole-wave mode. */
#pragma once

#include "sim/lower/lower.h"

typedef struct {
    u32 control, row_mask, bank_mask;
    bool zeroes_unbound;
} Dpp;
/* Sets `enabled` to 1 in the lanes that write. */
Val dpp_move(Lower *l, Val value, Dpp dpp, Val *enabled);
Val dpp8_move(Lower *l, Val value, u32 selectors, bool fetches_inactive);
Val active_permute(Lower *l, Val word, Val from_lane);
Val backward_permute(Lower *l, Val address, Val word);
Val fetching_permute(Lower *l, Val address, Val word); /* which reads lanes that are off too */
Val forward_permute(Lower *l, Val address, Val word);
Val swizzle(Lower *l, Val word, u32 pattern);
/* Each lane of a row has four bits of the selectors, which this leaves lowest. */
Val row_selector(Lower *l, Val selectors);
Val permlane16(Lower *l, Val old, Val word, Val selector, bool crosses, bool fetches_inactive, bool zeroes_unbound);
Val permlane64(Lower *l, Val word);
Val wave_reduce(Lower *l, LaneId lane, Val value, Val identity);
void write_all_lanes(Lower *l, const Operand *result, Wide value);
