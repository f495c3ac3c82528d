/* Tells the faults that a change has made from those that it has only carried over. */
#include "isa/mir/legality.h"
#include "isa/mir/print.h"
#include "isa/mir/query.h"
#include "isa/relatives.h"

/* One row, or two that differ only in the order of their sources. */
typedef u32 Kind;

enum { KIND_DUAL = OP_UNKNOWN + 1, KIND_COUNT };

typedef struct {
    Finding finding;
    Kind kind;
    bool is_paired;
} Fault;

typedef VEC(Fault) Faults;

typedef struct {
    Arena arena;
    const Function *original, *changed;
    Faults before, after;
    i32 gained[KIND_COUNT]; /* instructions, legal or not */
} Pairing;

static Kind kind_of(const Inst *inst)
{
    return inst->opcode->dual[0] ? KIND_DUAL : MIN(inst->opcode->id, operation_commuted(inst->opcode->id));
}

static Faults faults_of(Arena *arena, const Function *function)
{
    Faults faults = {0};

    EACH_INST(inst, function) {
        Breaches breaches;
        legality_breaches(function, inst, &breaches);
        for (u32 i = 0; i < breaches.count; i++)
            PUSH(arena, faults, {breaches.at[i], kind_of(inst), false});
    }
    return faults;
}

static const char *key_of(Arena *arena, const Function *function, const Fault *fault, bool by_text)
{
    return arena_printf(arena, "%u %u %s", fault->finding.rule, fault->kind,
                        by_text ? inst_text(arena, function, fault->finding.inst) : "");
}

/* Pairs faults of one rule and kind, one to one. */
static void pair_alike(Pairing *pairing, bool by_text)
{
    Arena *arena = &pairing->arena;
    Names waiting = {0};

    for (u32 i = 0; i < pairing->before.count; i++) {
        if (pairing->before.at[i].is_paired)
            continue;
        const char *key = key_of(arena, pairing->original, &pairing->before.at[i], by_text);
        Indexes *list = names_get(&waiting, key);
        if (!list) {
            list = NEW(arena, Indexes, 1);
            names_add(arena, &waiting, key, strlen(key), list);
        }
        PUSH(arena, *list, i);
    }
    EACH(fault, pairing->after) {
        Indexes *list = fault->is_paired ? NULL : names_get(&waiting, key_of(arena, pairing->changed, fault, by_text));
        if (list && list->count)
            fault->is_paired = pairing->before.at[list->at[--list->count]].is_paired = true;
    }
}

static u32 widest_operand(const Function *function, const Inst *inst)
{
    u32 words = 1;

    for (u32 i = 0; i < inst->explicit_count; i++)
        words = MAX(words, words_for(operand_bits(function, &inst->operands[i])));
    return words;
}

/* An illegal instruction that has gone may have become one of another kind, or one for each of its words. */
static void pair_renamed(Pairing *pairing)
{
    u32 spare[RULE_COUNT] = {0};

    EACH(fault, pairing->before)
        if (!fault->is_paired && pairing->gained[fault->kind] < 0)
            spare[fault->finding.rule] += widest_operand(pairing->original, fault->finding.inst);
    EACH(fault, pairing->after) {
        if (fault->is_paired || !spare[fault->finding.rule] || pairing->gained[fault->kind] <= 0)
            continue;
        spare[fault->finding.rule]--;
        fault->is_paired = true;
    }
}

static bool names_absent_file(const Fault *fault)
{
    return fault->finding.rule == RULE_OPCODE && fault->finding.operand;
}

/* AGPRs on a target without any are a fault of the registers, which shows wherever a pass takes them. */
static void pass_over_absent_file(Pairing *pairing)
{
    bool was_named = false;

    EACH(fault, pairing->before)
        was_named |= names_absent_file(fault);
    EACH(fault, pairing->after)
        fault->is_paired |= was_named && names_absent_file(fault);
}

/* Only selection may leave an opcode for finalize-isel. That adds one of its kind, and shrinking one does not. */
static void pass_over_selected(Pairing *pairing)
{
    i32 selected[KIND_COUNT] = {0};

    EACH(fault, pairing->after) {
        if (fault->is_paired || !legality_awaits_finalizing(pairing->changed, &fault->finding))
            continue;
        selected[fault->kind]++;
        fault->is_paired = !pairing->original->is_finalized && selected[fault->kind] <= pairing->gained[fault->kind];
    }
}

/* A copy in another block may have had its registers renamed. */
static bool is_copy(const Function *function, const Inst *a, const Inst *b)
{
    if (a->opcode->id != b->opcode->id || a->explicit_count != b->explicit_count)
        return false;
    for (u32 i = a->results; i < a->explicit_count; i++) {
        const Operand *x = &a->operands[i], *y = &b->operands[i];
        const bool is_renamed = a->block != b->block && operand_is_register(x) && operand_is_register(y) &&
                                operand_files(function, x) == operand_files(function, y);
        if (!is_renamed && !operand_same(x, y))
            return false;
    }
    return true;
}

static bool copies_a_paired_fault(const Pairing *pairing, const Fault *fault)
{
    EACH(other, pairing->after)
        if (other->is_paired && other->finding.rule == fault->finding.rule &&
            is_copy(pairing->changed, other->finding.inst, fault->finding.inst))
            return true;
    return false;
}

/* A copy makes the function longer, which a legal instruction that has been spoiled does not. */
static Finding first_new_fault(const Pairing *pairing)
{
    i32 copies[KIND_COUNT] = {0};
    const Fault *counted = NULL;

    EACH(fault, pairing->after) {
        if (fault->is_paired)
            continue;
        if (!counted || counted->finding.inst != fault->finding.inst)
            copies[fault->kind]++;
        counted = fault;
        if (copies[fault->kind] > pairing->gained[fault->kind] || !copies_a_paired_fault(pairing, fault))
            return fault->finding;
    }
    return (Finding){0};
}

static Finding regression_among(Pairing *pairing)
{
    pairing->before = faults_of(&pairing->arena, pairing->original);
    EACH_INST(inst, pairing->original)
        pairing->gained[kind_of(inst)]--;
    EACH_INST(inst, pairing->changed)
        pairing->gained[kind_of(inst)]++;
    /* Those that stand unchanged go first, so that what is left is the instruction to blame. */
    pair_alike(pairing, true);
    pair_alike(pairing, false);
    pair_renamed(pairing);
    pass_over_absent_file(pairing);
    pass_over_selected(pairing);
    return first_new_fault(pairing);
}

Finding legality_regression(const Function *original, const Function *changed)
{
    Pairing pairing = {.original = original, .changed = changed};

    pairing.after = faults_of(&pairing.arena, changed);
    const Finding regression = pairing.after.count ? regression_among(&pairing) : (Finding){0};
    arena_free(&pairing.arena);
    return regression;
}
