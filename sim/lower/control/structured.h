/* The pseudos and intrinsics of structured control flow, which set lanes aside and bring them back. */
#pragma once

#include "sim/lower/lower.h"

void restore_exec_early(Lower *l, const Block *block);
