/* Applies a generic operation to each element of a vector. */
#pragma once

#include "sim/lower/lower.h"

enum { MOST_SOURCES = 5, MOST_RESULTS = 2 };

/* Fills `results` from one element of each source. */
typedef void ElementFunction(Lower *l, OperationId id, const Wide *sources, Wide *results);
void for_each_element(Lower *l, OperationId id, u32 first_source, ElementFunction *function);
