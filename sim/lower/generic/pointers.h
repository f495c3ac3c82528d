/* Casts between address spaces. */
#pragma once

#include "sim/lower/lower.h"

/* For a generic instruction that the new code may do by way of an aperture. */
void provide_apertures(Lower *l);
Wide cast_address(Lower *l, Wide pointer, u32 from, u32 to, bool may_be_null);
