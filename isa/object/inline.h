/* Turns the text of inline assembly into instructions, by way of a code object. */
#pragma once

#include "isa/mir/mir.h"
#include "isa/object/listing.h"

/* Fills the module's `assembly`, for the functions that have a target. Comments alone take no run of llvm-mc. */
void assemble_inline(Module *module, const LlvmMc *mc);
