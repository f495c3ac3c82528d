/* The !alias.scope and !noalias lists of an instruction's memory operands, as the numbers of their scopes' nodes. */
#pragma once

#include "isa/mir/mir.h"

typedef struct {
    Indexes scopes, excluded;
} AliasScopes;

AliasScopes inst_alias_scopes(Arena *arena, const Function *function, const Inst *inst);
/* Whether one excludes a scope of the other. Domains are not read, so this holds wherever LangRef's rule does. */
bool scopes_keep_apart(AliasScopes a, AliasScopes b);
