/* The rows follow the code sequences of LLVM's AMDGPUUsage.rst: "Memory Model GFX90A", "Memory Model GFX942",
 * "Memory Model GFX10-GFX11" and "Memory Model GFX12". What a barrier needs in CU mode is from Mesa
 * (aco_insert_waitcnt.cpp, finish_barrier_internal). */
#include "isa/memory_model.h"

enum { GLC = 1, DLC = 4, SC0 = 1, SC1 = 16 };
/* gfx12 has a number in place of bits. A search from the widest scope down reads it all the same. */
enum { SCOPE_FIELD_SHIFT = 3, SE = 1 << SCOPE_FIELD_SHIFT, DEV = 2 << SCOPE_FIELD_SHIFT, SYS = 3 << SCOPE_FIELD_SHIFT };

/* clang-format off */
#define NONE {0}
#define DO(name, policy) {OP_BUFFER_##name, policy, true}
#define GLOBAL(name, policy) {OP_GLOBAL_##name, policy, true}

static const struct {
    Feature since;
    bool is_spread; /* the waves of a workgroup may have different inner caches: tgsplit, or WGP mode */
    ScopeRules rules[SCOPES];
} models[] = {
    /*                       global LDS     load       store      update  write-back           outer           inner */
    {HAS_GFX940, false, {
        [SCOPE_WORKGROUP] = {false, true,  {SC0,       SC0,       0},    {NONE,                NONE,           NONE}},
        [SCOPE_AGENT]     = {true,  true,  {SC1,       SC1,       0},    {DO(WBL2, SC1),       NONE,           DO(INV, SC1)}},
        [SCOPE_SYSTEM]    = {true,  true,  {SC0 | SC1, SC0 | SC1, SC1},  {DO(WBL2, SC0 | SC1), NONE,           DO(INV, SC0 | SC1)}}}},
    {HAS_GFX940, true, {
        [SCOPE_WORKGROUP] = {true,  false, {SC0,       SC0,       0},    {NONE,                NONE,           DO(INV, SC0)}},
        [SCOPE_AGENT]     = {true,  false, {SC1,       SC1,       0},    {DO(WBL2, SC1),       NONE,           DO(INV, SC1)}},
        [SCOPE_SYSTEM]    = {true,  false, {SC0 | SC1, SC0 | SC1, SC1},  {DO(WBL2, SC0 | SC1), NONE,           DO(INV, SC0 | SC1)}}}},
    {HAS_GFX90A, false, {
        [SCOPE_WORKGROUP] = {false, true,  {0,         0,         0},    {NONE,                NONE,           NONE}},
        [SCOPE_AGENT]     = {true,  true,  {GLC,       0,         0},    {NONE,                NONE,           DO(WBINVL1_VOL, 0)}},
        [SCOPE_SYSTEM]    = {true,  true,  {GLC,       0,         0},    {DO(WBL2, 0),         DO(INVL2, 0),   DO(WBINVL1_VOL, 0)}}}},
    {HAS_GFX90A, true, {
        [SCOPE_WORKGROUP] = {true,  false, {GLC,       0,         0},    {NONE,                NONE,           DO(WBINVL1_VOL, 0)}},
        [SCOPE_AGENT]     = {true,  false, {GLC,       0,         0},    {NONE,                NONE,           DO(WBINVL1_VOL, 0)}},
        [SCOPE_SYSTEM]    = {true,  false, {GLC,       0,         0},    {DO(WBL2, 0),         DO(INVL2, 0),   DO(WBINVL1_VOL, 0)}}}},
    {HAS_GFX12, false, {
        [SCOPE_WORKGROUP] = {false, true,  {0,         0,         0},    {NONE,                NONE,           NONE}, true},
        [SCOPE_AGENT]     = {true,  true,  {DEV,       DEV,       DEV},  {NONE,                NONE,           GLOBAL(INV, DEV)}},
        [SCOPE_SYSTEM]    = {true,  true,  {SYS,       SYS,       SYS},  {GLOBAL(WB, SYS),     NONE,           GLOBAL(INV, SYS)}}}},
    {HAS_GFX12, true, {
        [SCOPE_WORKGROUP] = {true,  true,  {SE,        SE,        SE},   {NONE,                NONE,           GLOBAL(INV, SE)}},
        [SCOPE_AGENT]     = {true,  true,  {DEV,       DEV,       DEV},  {NONE,                NONE,           GLOBAL(INV, DEV)}},
        [SCOPE_SYSTEM]    = {true,  true,  {SYS,       SYS,       SYS},  {GLOBAL(WB, SYS),     NONE,           GLOBAL(INV, SYS)}}}},
    {HAS_GFX11, false, {
        [SCOPE_WORKGROUP] = {false, true,  {0,         0,         0},    {NONE,                NONE,           NONE}, true},
        [SCOPE_AGENT]     = {true,  true,  {GLC,       0,         0},    {NONE,                DO(GL1_INV, 0), DO(GL0_INV, 0)}},
        [SCOPE_SYSTEM]    = {true,  true,  {GLC,       0,         0},    {NONE,                DO(GL1_INV, 0), DO(GL0_INV, 0)}}}},
    {HAS_GFX11, true, {
        [SCOPE_WORKGROUP] = {true,  true,  {GLC,       0,         0},    {NONE,                NONE,           DO(GL0_INV, 0)}},
        [SCOPE_AGENT]     = {true,  true,  {GLC,       0,         0},    {NONE,                DO(GL1_INV, 0), DO(GL0_INV, 0)}},
        [SCOPE_SYSTEM]    = {true,  true,  {GLC,       0,         0},    {NONE,                DO(GL1_INV, 0), DO(GL0_INV, 0)}}}},
    {HAS_GFX10, false, {
        [SCOPE_WORKGROUP] = {false, true,  {0,         0,         0},    {NONE,                NONE,           NONE}, true},
        [SCOPE_AGENT]     = {true,  true,  {GLC | DLC, 0,         0},    {NONE,                DO(GL1_INV, 0), DO(GL0_INV, 0)}},
        [SCOPE_SYSTEM]    = {true,  true,  {GLC | DLC, 0,         0},    {NONE,                DO(GL1_INV, 0), DO(GL0_INV, 0)}}}},
    {HAS_GFX10, true, {
        [SCOPE_WORKGROUP] = {true,  true,  {GLC,       0,         0},    {NONE,                NONE,           DO(GL0_INV, 0)}},
        [SCOPE_AGENT]     = {true,  true,  {GLC | DLC, 0,         0},    {NONE,                DO(GL1_INV, 0), DO(GL0_INV, 0)}},
        [SCOPE_SYSTEM]    = {true,  true,  {GLC | DLC, 0,         0},    {NONE,                DO(GL1_INV, 0), DO(GL0_INV, 0)}}}},
};
/* clang-format on */

const ScopeRules *memory_model_of(Target target)
{
    const bool is_spread = target_has(target, HAS_GFX10) ? !target.cu_mode : target.tg_split;

    for (u32 i = 0; i < COUNT(models); i++)
        if (target_has(target, models[i].since) && models[i].is_spread == is_spread)
            return models[i].rules;
    return NULL;
}

Scope policy_reach(const ScopeRules *model, AtomicKind kind, u32 policy)
{
    Scope scope = SCOPE_SYSTEM;

    while (model[scope].policies[kind] & ~policy)
        scope--;
    return scope;
}

/* BUFFER_WBINVL1 drops every line, and so the volatile ones too. LLVM uses it under Mesa and PAL. */
static bool serves_as(CacheOperation wanted, OperationId id, u32 policy)
{
    const bool is_same = id == wanted.id || (id == OP_BUFFER_WBINVL1 && wanted.id == OP_BUFFER_WBINVL1_VOL) ||
                         (id == OP_GLOBAL_WBINV && (wanted.id == OP_GLOBAL_WB || wanted.id == OP_GLOBAL_INV));
    return wanted.is_needed && is_same && !(wanted.policy & ~policy);
}

Scope cache_operation_reach(const ScopeRules *model, CacheAction action, OperationId id, u32 policy)
{
    for (Scope scope = SCOPE_SYSTEM; scope > SCOPE_WAVE; scope--)
        if (serves_as(model[scope].operations[action], id, policy))
            return scope;
    return SCOPE_WAVE;
}

Scope cache_operation_purpose(const ScopeRules *model, CacheAction action, OperationId id, u32 policy)
{
    const Scope reach = cache_operation_reach(model, action, id, policy);

    for (Scope scope = SCOPE_WORKGROUP; scope < reach; scope++) {
        const CacheOperation wanted = model[scope].operations[action];
        if (serves_as(wanted, id, policy) && wanted.policy == model[reach].operations[action].policy)
            return scope;
    }
    return reach;
}

const char *scope_name(Scope scope)
{
    static const char *const names[SCOPES] = {"wavefront", "workgroup", "agent", "system"};
    return names[scope];
}

const char *policy_text(Arena *arena, Target target, u32 policy)
{
    static const char *const scopes[] = {"", "scope:SCOPE_SE", "scope:SCOPE_DEV", "scope:SCOPE_SYS"};

    if (target_has(target, HAS_GFX12))
        return scopes[(policy & SYS) >> SCOPE_FIELD_SHIFT];
    if (policy == (GLC | DLC))
        return "glc dlc";
    if (!target_has(target, HAS_GFX940))
        return policy & GLC ? "glc" : "";
    return arena_printf(arena, "%s%s%s", policy & SC0 ? "sc0" : "", policy == (SC0 | SC1) ? " " : "",
                        policy & SC1 ? "sc1" : "");
}

const char *cache_operation_text(Arena *arena, Target target, CacheOperation wanted)
{
    return arena_printf(arena, "%s%s%s", operation(wanted.id)->name, wanted.policy ? " " : "",
                        policy_text(arena, target, wanted.policy));
}
