/* Tells the waits that only a fence explains from those that a loaded register may need. */
#pragma once

#include "isa/mir/ordering.h"

typedef struct FenceWaits FenceWaits;

FenceWaits *fence_waits_new(Arena *arena, const Function *function);
/* The ORDERS_ bit of each space whose counter the wait drains while, on every path, no result is on its way. */
u8 spaces_fenced_by(FenceWaits *waits, const Inst *wait);
