/* What a release and an acquire take on each target, by scope. */
#pragma once

#include "isa/opcode.h"

/* A wave sees its own accesses in order, so SCOPE_WAVE takes nothing. */
typedef enum { SCOPE_WAVE, SCOPE_WORKGROUP, SCOPE_AGENT, SCOPE_SYSTEM, SCOPES } Scope;

typedef enum { ATOMIC_LOAD, ATOMIC_STORE, ATOMIC_UPDATE, ATOMIC_KINDS } AtomicKind;

/* What an instruction can do to the caches. An acquire's two invalidations go in this order, or the inner cache could
 * fill again from the outer. */
typedef enum { CACHE_WRITE_BACK, CACHE_INVALIDATE_OUTER, CACHE_INVALIDATE_INNER, CACHE_ACTIONS } CacheAction;

typedef struct {
    OperationId id;
    u8 policy;
    bool is_needed;
} CacheOperation;

typedef struct {
    bool drains_global, drains_lds; /* earlier accesses there must be complete */
    u8 policies[ATOMIC_KINDS];      /* the cache policy bits of an atomic in global memory */
    CacheOperation operations[CACHE_ACTIONS];
    bool barrier_needs_sent; /* at a barrier, accesses to either must have left the wave, and no more: vm_vsrc(0) */
} ScopeRules;

/* By scope. NULL for a processor that has no rows. */
const ScopeRules *memory_model_of(Target target);

/* The widest scope that these bits are enough for. */
Scope policy_reach(const ScopeRules *model, AtomicKind kind, u32 policy);
Scope cache_operation_reach(const ScopeRules *model, CacheAction action, OperationId id, u32 policy);
/* The narrowest scope that calls for just this operation. */
Scope cache_operation_purpose(const ScopeRules *model, CacheAction action, OperationId id, u32 policy);

const char *scope_name(Scope scope);
/* As assembly spells them, such as "sc0 sc1". */
const char *policy_text(Arena *arena, Target target, u32 policy);
const char *cache_operation_text(Arena *arena, Target target, CacheOperation wanted);
