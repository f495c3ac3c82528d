/* Whether an access to LDS may meet what a load into LDS writes. */
#pragma once

#include "isa/mir/alias_scopes.h"
#include "isa/mir/bounds.h"

/* The bytes that the instruction may touch in any lane. */
Bounds lds_bytes_of(const BoundsFinder *finder, const Inst *inst);

typedef struct {
    AliasScopes scopes;
    Bounds bytes;
} LdsReach;

bool lds_may_meet(const LdsReach *load, const LdsReach *access);
