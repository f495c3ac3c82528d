/* What the alarms of one bug have in common. */
#pragma once

#include "sim/verify/verify.h"

/* Text that is not known is NULL. */
typedef struct {
    Verdict verdict;
    const char *kind;       /* of an alarm: what differs, the rule that is broken, or how the optimizer died */
    const char *pass;       /* from blame */
    const char *operations; /* from reduction: the names of those that the alarm needs */
    bool is_hang;
} Cause;

/* Whether both are alarms of one kind. This is what reduction preserves. */
bool cause_is_same_kind(Cause a, Cause b);
/* Whether the kind alone tells repeats, so that they need not be reduced. */
bool cause_is_known_by_kind(Cause cause);
/* For `operations`: sorted, each once, and without those that only carry values. */
const char *essential_operations(Arena *arena, const Function *reduced);
/* Equal for alarms that count as one. */
const char *cause_signature(Arena *arena, Cause cause);
