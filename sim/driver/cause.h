/* What the alarms of one bug have in common. */
#pragma once

#include "sim/verify/verify.h"

/* Text that is not known is NULL. */
typedef struct {
    Verdict verdict;
    const char *kind; /* of an alarm: what differs, the rule that is broken, or how the optimizer died */
    bool is_hang;
} Cause;

/* Whether both are alarms of one kind. This is what reduction preserves. */
bool cause_is_same_kind(Cause a, Cause b);
/* Their names: sorted, each once, and without those that only carry values. */
const char *essential_operations(Arena *arena, const Function *reduced);
