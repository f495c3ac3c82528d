#include "isa/mir/alias_scopes.h"

#include <ctype.h>
#include <stdlib.h>

/* Stands for the scopes of a list that the module's IR does not define. They may be any. */
static const u32 UNKNOWN_SCOPE = UINT32_MAX;

static void add_list(Arena *arena, const IrModule *ir, const char *name, Indexes *scopes)
{
    const size_t length = *name == '!' ? 1 + strspn(name + 1, "0123456789") : 0;
    const char *list = length > 1 ? names_find(&ir->numbered, name, length) : NULL;

    if (!list) {
        PUSH(arena, *scopes, UNKNOWN_SCOPE);
        return;
    }
    for (const char *at = list; *at && *at != '\n'; at++)
        if (*at == '!' && isdigit((u8)at[1]))
            PUSH(arena, *scopes, (u32)strtoul(at + 1, NULL, 10));
}

static Indexes lists_after(Arena *arena, const IrModule *ir, const char *trailer, const char *key)
{
    Indexes scopes = {0};

    for (const char *at = strstr(trailer, key); at; at = strstr(at + 1, key))
        add_list(arena, ir, at + strlen(key), &scopes);
    return scopes;
}

AliasScopes inst_alias_scopes(Arena *arena, const Function *function, const Inst *inst)
{
    const IrModule *ir = &function->module->ir;

    if (!inst->memory)
        return (AliasScopes){0};
    return (AliasScopes){lists_after(arena, ir, inst->trailer, "!alias.scope "),
                         lists_after(arena, ir, inst->trailer, "!noalias ")};
}

static bool share_a_scope(Indexes a, Indexes b)
{
    EACH(ours, a)
        EACH(theirs, b)
            if (*ours == *theirs || *ours == UNKNOWN_SCOPE || *theirs == UNKNOWN_SCOPE)
                return true;
    return false;
}

bool scopes_keep_apart(AliasScopes a, AliasScopes b)
{
    return share_a_scope(a.scopes, b.excluded) || share_a_scope(b.scopes, a.excluded);
}
