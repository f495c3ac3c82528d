/* lit's conditions: features, in which {{...}} is a regular expression, joined by !, &&, || and parentheses. */
#pragma once

#include "isa/base.h"

typedef enum { TRUTH_FAILS, TRUTH_HOLDS, TRUTH_MALFORMED } Truth;

/* "*" always holds. */
Truth condition_truth(const char *condition, Strings features);
