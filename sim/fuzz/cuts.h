/* The smaller functions that reduction tries in place of one of MIR. */
#pragma once

#include "isa/mir/mir.h"

typedef void TakeCut(void *context, const Function *smaller);

/* Every cut lowers it. */
u64 function_size(const Function *function);
/* Gives each cut of the page that adds no illegal code. Coarse ones come first. Returns false past the last page. */
bool offer_cuts(const Function *function, u32 page, TakeCut *take, void *context);
