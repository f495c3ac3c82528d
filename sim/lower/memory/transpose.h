/* Loads whose lanes exchange elements, so that a matrix arrives transposed. */
#pragma once

#include "sim/lower/memory/access.h"

/* `row` is one that TRANSPOSES. All lanes should be on; one that is off gives zeros to the others. */
Wide transposing_load(Lower *l, Address address, OperationId row);
