/* Generic floating-point opcodes, one element at a time. */
#pragma once

#include "sim/lower/generic/elements.h"

ElementFunction float_element;
/* `value` under the nnan, ninf and nsz among `flags`. */
Val with_value_flags(Lower *l, Val value, u32 bits, u16 flags);
