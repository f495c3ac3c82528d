/* The two searches for a region's order. Results live in the region's arena. */
#pragma once

#include "opt/scheduling/sweep.h"

/* An order within the limit, or else the nearest to it that was found. */
const u32 *order_to_fit(Region *region, const u32 *present, Load limit);
/* The quickest order found that keeps to the limit, as `fitting` must. It may be `fitting` itself. */
const u32 *order_to_shorten(Region *region, const u32 *fitting, Load limit);
/* How many cycles one wave would take. */
u64 order_cycles(const Region *region, const u32 *order);
