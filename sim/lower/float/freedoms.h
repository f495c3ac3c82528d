/* What float operations leave open. Errors and choices are steps that each draw takes its own way. */
#pragma once

#include "sim/lower/float/mode.h"

/* float_freedoms.c */
Val with_float_freedoms(Lower *l, FloatUse use);
