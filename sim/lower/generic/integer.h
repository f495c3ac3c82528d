/* Generic integer opcodes, one element at a time and at any width. */
#pragma once

#include "sim/lower/generic/elements.h"

ElementFunction integer_element;
