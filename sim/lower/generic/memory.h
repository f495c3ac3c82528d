/* What generic accesses share with those through a descriptor. */
#pragma once

#include "sim/lower/memory/access.h"

/* Where the pointer in this operand points. */
Address address_at(Lower *l, u32 index);
/* The function of a 32-bit atomic row, for values of another type. */
LaneId atomic_for_type(Lower *l, OperationId row, Llt type);
