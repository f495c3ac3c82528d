/* Elements of a tuple or a vector that are chosen at run time. */
#pragma once

#include "sim/lower/lower.h"

Wide indexed_element(Lower *l, Wide vector, u32 bits, Val index);
Wide with_indexed_element(Lower *l, Wide vector, Wide element, Val index);
