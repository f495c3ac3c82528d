/* Lowers a function to steps. */
#pragma once

#include "sim/lower/layout.h"

/* Never fails: what has no semantics becomes a step that says so. */
Program *lower_function(const Function *function, const Layout *layout);
/* With layout_alone. */
Program *lower_alone(const Function *function);
