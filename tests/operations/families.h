/* The checks of each family of operations. */
#pragma once

#include "tests/operations/reference.h"

void check_valu(Check *c);
void check_salu(Check *c);
void check_memory_rows(Check *c);
void check_formatted_accesses(Check *c);
void check_scalar_memory(Check *c);
void check_generic_memory(Check *c);
void check_transposing_loads(Check *c);
void check_loads_to_lds(Check *c);
void check_matrices(Check *c);
void check_conversions(Check *c);
void check_generic_arithmetic(Check *c);
void check_generic_shapes(Check *c);
void check_inert(Check *c);
void check_pseudos(Check *c);
void check_cross_lane(Check *c);
void check_control(Check *c);
void check_device(Check *c);
void check_intrinsics(Check *c);

/* NULL past the last. */
const Reference *valu_reference_at(u32 index);
/* For a generic opcode or an intrinsic that does what this row does. */
Lanewise lanewise_for_valu(const char *row);
/* What an atomic of this name leaves in memory that held source A, for the data in B and C. */
Lanewise lanewise_for_atomic(const char *name, u32 bits, u32 elements);
/* Runs the row itself, or else the intrinsic of that name. */
void check_matrix_row(Check *c, const Operation *row, const char *intrinsic);
void check_conversion_row(Check *c, const Operation *row, const char *intrinsic);
/* For generic code: the list of sources, which are %a, %b and %c. */
const char *take_sources(Check *c, const Lanewise *lanewise);
/* Draws the sources, and gives the list of results. `second_bits` is 0 where there is only one. */
const char *expect_generic_results(Check *c, Lanewise *lanewise, u32 second_bits);
