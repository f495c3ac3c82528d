/* Rows that can stand in for one another. Each function gives OP_UNKNOWN for a row with no such relative. */
#pragma once

#include "isa/operation.h"

/* Computes the same with its first two sources swapped. */
OperationId operation_commuted(OperationId id);
/* Takes its addend as a source like any other, where the given row accumulates. */
OperationId operation_untied(OperationId id);
/* Computes one half of a packed f32 row. */
OperationId operation_unpacked(OperationId id);
/* The same memory atomic on 64 bits. */
OperationId operation_widened(OperationId id);
