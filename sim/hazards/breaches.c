#include "sim/hazards/breaches.h"

#include "isa/mir/print.h"
#include "sim/hazards/allotment.h"
#include "sim/hazards/hazards.h"
#include "sim/hazards/order_alone.h"
#include "sim/hazards/waits.h"

Findings find_breaches(Arena *arena, const Function *function, Duties duties)
{
    Findings all = find_shortfalls(arena, function);
    const Findings waits = duties & OWES_WAITS ? survey_waits(arena, function).missing : (Findings){0};
    const Findings hazards = duties & OWES_HAZARDS ? find_hazards(arena, function) : (Findings){0};
    const Findings atomics = find_unhonoured_atomics(arena, function, duties);

    EACH(wait, waits)
        PUSH(arena, all, *wait);
    EACH(hazard, hazards)
        PUSH(arena, all, *hazard);
    EACH(atomic, atomics)
        PUSH(arena, all, *atomic);
    return all;
}

/* How closely two breaches must agree to count as one. */
typedef enum { SAME_TEXT, SAME_EARLIER_TEXT, SAME_OPERATIONS, LIKENESSES } Likeness;

typedef struct {
    const Function *function;
    Findings findings;
    bool *is_paired;
} Side;

typedef struct {
    Arena arena;
    Side before, after;
} Pairing;

/* A load that lacks its wait is one fault, whichever instruction comes to use it first. */
static const char *key_of(Arena *arena, const Function *function, const Finding *finding, Likeness likeness)
{
    const Inst *earlier = finding->earlier;
    const char *why = finding->rule == RULE_WAIT ? "" : finding->why;

    if (likeness == SAME_OPERATIONS)
        return arena_printf(arena, "%s\n%s", why, earlier ? earlier->opcode->row->name : "");
    return arena_printf(arena, "%s\n%s\n%s", why, earlier ? inst_text(arena, function, earlier) : "",
                        likeness == SAME_TEXT ? inst_text(arena, function, finding->inst) : "");
}

static void pair_alike(Pairing *p, Likeness likeness)
{
    Names waiting = {0};

    for (u32 i = 0; i < p->before.findings.count; i++) {
        if (p->before.is_paired[i])
            continue;
        const char *key = key_of(&p->arena, p->before.function, &p->before.findings.at[i], likeness);
        Indexes *list = names_get(&waiting, key);
        if (!list) {
            list = NEW(&p->arena, Indexes, 1);
            names_add(&p->arena, &waiting, key, strlen(key), list);
        }
        PUSH(&p->arena, *list, i);
    }
    for (u32 i = 0; i < p->after.findings.count; i++) {
        if (p->after.is_paired[i])
            continue;
        Indexes *list = names_get(&waiting, key_of(&p->arena, p->after.function, &p->after.findings.at[i], likeness));
        if (list && list->count)
            p->after.is_paired[i] = p->before.is_paired[list->at[--list->count]] = true;
    }
}

/* A pass that duplicates code duplicates its faults, and the function then has more of one of their instructions. */
static void pass_over_copies(Pairing *p)
{
    i32 *gained = NEW(&p->arena, i32, OP_UNKNOWN + 1);
    Names old = {0};

    EACH_INST(inst, p->before.function)
        gained[inst->opcode->id]--;
    EACH_INST(inst, p->after.function)
        gained[inst->opcode->id]++;
    EACH(finding, p->before.findings) {
        const char *key = key_of(&p->arena, p->before.function, finding, SAME_TEXT);
        if (!names_get(&old, key))
            names_add(&p->arena, &old, key, strlen(key), finding);
    }
    for (u32 i = 0; i < p->after.findings.count; i++) {
        const Finding *finding = &p->after.findings.at[i];
        if (p->after.is_paired[i] || !names_get(&old, key_of(&p->arena, p->after.function, finding, SAME_TEXT)))
            continue;
        i32 *spare = &gained[finding->inst->opcode->id];
        if (*spare <= 0 && finding->earlier)
            spare = &gained[finding->earlier->opcode->id];
        p->after.is_paired[i] = (*spare)-- > 0;
    }
}

static Side side_of(Arena *arena, const Function *function, Findings findings)
{
    return (Side){function, findings, NEW(arena, bool, findings.count)};
}

Finding first_new_breach(Arena *arena, const Function *original, const Function *changed, Owed owed)
{
    const Findings findings = find_breaches(arena, changed, owed.changed);
    Finding first = {0};
    Pairing p = {0};

    if (!findings.count)
        return first;
    if (!original || !(owed.original & owed.changed))
        return findings.at[0];
    p.before = side_of(&p.arena, original, find_breaches(&p.arena, original, owed.original & owed.changed));
    p.after = side_of(&p.arena, changed, findings);
    for (Likeness likeness = 0; likeness < LIKENESSES; likeness++)
        pair_alike(&p, likeness);
    pass_over_copies(&p);
    for (u32 i = findings.count; i-- > 0;)
        if (!p.after.is_paired[i])
            first = findings.at[i];
    arena_free(&p.arena);
    return first;
}
