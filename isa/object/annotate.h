/* Gives emitted code what MIR states and an encoding does not: what accesses promise, which operands are undefined,
 * the registers that calls and returns pass, and the tuples that are indexed. */
#pragma once

#include "isa/mir/mir.h"

/* `peer` may be NULL. Sets `source`, if the code is the peer's, and `obstacle` in the function's emission. */
void annotate(Function *function, Emission *emission, const Function *peer, bool is_from_peer);
