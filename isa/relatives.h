/* Rows that can stand in for one another. */
#pragma once

#include "isa/operation.h"

/* The row that computes the same with its first two sources swapped, or OP_UNKNOWN. */
OperationId operation_commuted(OperationId id);
