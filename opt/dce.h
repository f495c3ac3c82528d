/* Cleaning up after another pass. */
#pragma once

#include "isa/mir/mir.h"

/* Removes the writes of those virtual registers that `may_go` and that nothing reads. The caller knows that whatever
 * else these instructions write is dead. */
void remove_unused(Function *function, const bool *may_go);
