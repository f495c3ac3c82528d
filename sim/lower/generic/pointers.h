/* Casts between address spaces. */
#pragma once

#include "sim/lower/lower.h"

Wide cast_address(Lower *l, Wide pointer, u32 from, u32 to, bool may_be_null);
