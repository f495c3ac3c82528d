#include "sim/driver/blame.h"

#include "isa/mir/excerpt.h"
#include "isa/mir/legality.h"
#include "sim/driver/ir_program.h"
#include "sim/driver/llc/flags.h"
#include "sim/driver/llc/outline.h"
#include "sim/hazards/breaches.h"

/* The code is right before stage `first` and wrong after `last`. After those between, it could not be judged. */
typedef struct {
    u32 first, last;
} Suspects;

static void remove_at(Indexes *list, u32 place)
{
    list->count--;
    memmove(list->at + place, list->at + place + 1, (list->count - place) * sizeof *list->at);
}

/* What to look for in the code after each stage. */
typedef struct {
    Transformation *t;
    Stages stages;
    const Function *reference;
    Verdict alarm;
    u32 line; /* of the alarm, in the result */
    VerifyOptions options;
    Duties only; /* where set, the breach of these duties, which takes no run */
} Search;

/* A duty that a later stage starts is not owed yet. */
static Owed owed_after(const Search *search, u32 stage)
{
    const Owed owed = search->options.owed;
    Duties later = 0;

    for (u32 i = stage + 1; i < search->stages.count; i++)
        later |= search->stages.at[i].starts;
    for (u32 i = 0; i <= stage; i++)
        later &= (Duties)~search->stages.at[i].starts;
    return (Owed){owed.original, owed.changed & (Duties)~later};
}

static Judgement judge_stage(const Search *search, u32 stage)
{
    Arena *arena = search->t->arena;
    VerifyOptions options = search->options;

    options.owed = owed_after(search, stage);
    if (search->only && !(options.owed.changed & search->only))
        return (Judgement){VERDICT_MATCH};
    const Function *code = transformation_code_after(search->t, stage);
    if (!code)
        return (Judgement){VERDICT_INCONCLUSIVE};
    if (search->only) {
        const Owed owed = {options.owed.original, options.owed.changed & search->only};
        const Finding breach = first_new_breach(arena, search->reference, code, owed);
        return breach.rule ? (Judgement){VERDICT_ILLEGAL, .line = breach.inst->line} : (Judgement){VERDICT_MATCH};
    }
    const Judgement seen = verify(arena, search->reference, code, options);
    if (seen.verdict == search->alarm && code->origin.is_ir && ir_leaves_open(search->reference, code))
        return (Judgement){VERDICT_INCONCLUSIVE};
    if (seen.verdict != search->alarm && (seen.change_never_ran || search->alarm == VERDICT_ILLEGAL))
        return (Judgement){VERDICT_MATCH};
    return seen;
}

/* Among the stages from `first` to `last`, after which the code is wrong. */
static Suspects bisect(Search search, u32 first, u32 last)
{
    Indexes open = {0}; /* the stages that can still be judged, of which the last is wrong */
    u32 good = 0;       /* how many at the front are right */

    search.options.skips_explanation = true;
    for (u32 stage = first; stage <= last; stage++)
        PUSH(search.t->arena, open, stage);
    while (good + 1 < open.count) {
        const u32 middle = (good + open.count - 1) / 2;
        const Verdict seen = judge_stage(&search, open.at[middle]).verdict;
        if (seen == search.alarm)
            open.count = middle + 1;
        else if (seen == VERDICT_MATCH)
            good = middle + 1;
        else
            remove_at(&open, middle);
    }
    return (Suspects){good ? open.at[good - 1] + 1 : first, LAST(open)};
}

/* Passes on IR are tried only where the first machine code is already wrong, and against the IR itself. */
static Suspects find_suspects(const Search *search)
{
    const Stages stages = search->stages;
    u32 on_ir = 0;

    while (on_ir + 1 < stages.count && stages.at[on_ir].is_on_ir)
        on_ir++;
    const Suspects machine = bisect(*search, on_ir, stages.count - 1);
    if (!on_ir || machine.first > on_ir || search->only || !search->reference->origin.is_ir)
        return machine;
    /* Selection is the likeliest, and one run of llc can tell. */
    Search quiet = *search;
    quiet.options.skips_explanation = true;
    if (judge_stage(&quiet, on_ir - 1).verdict == VERDICT_MATCH)
        return machine;
    const Suspects early = bisect(*search, 0, on_ir);
    return early.last < on_ir ? early : machine;
}

/* The lines of the function's definition in the IR that it was translated from. */
static Strings ir_lines(Arena *arena, const Function *function)
{
    const Module *module = function->module;
    const Outline outline =
        outline_of(arena, arena_text(arena, module->text + module->ir_start, module->ir_end - module->ir_start));
    const Definition *definition = names_get(&outline.by_name, function->name);

    if (!definition)
        return (Strings){0};
    return split_text(arena, arena_text(arena, definition->start, (size_t)(definition->end - definition->start)), "\n");
}

static const char *excerpt_of(const Search *search, Suspects suspects, const Function *before, const Function *after)
{
    Transformation *t = search->t;
    const Stage faulty = search->stages.at[suspects.last];

    if (faulty.is_on_ir)
        return text_excerpt(t->arena, before ? ir_lines(t->arena, before) : (Strings){0}, ir_lines(t->arena, after));
    const u32 line = after == t->result ? search->line : judge_stage(search, suspects.last).line;
    return change_excerpt(t->arena, faulty.selects ? NULL : before, after, line);
}

static Blame find_stage(const Search *search)
{
    Transformation *t = search->t;

    if (!search->stages.count)
        return (Blame){0};
    const Suspects suspects = find_suspects(search);
    const Stage faulty = search->stages.at[suspects.last];
    const bool follows_a_peer = suspects.first && search->stages.at[suspects.first - 1].is_on_ir == faulty.is_on_ir;
    const Function *before = follows_a_peer ? transformation_code_after(t, suspects.first - 1) : search->reference;
    const Function *after = transformation_code_after(t, suspects.last);
    Blame found = {faulty.selects ? "isel" : faulty.pass, .before = before, .after = after};

    if (!after)
        return found;
    found.excerpt = excerpt_of(search, suspects, before, after);
    if (found.excerpt && suspects.first < suspects.last)
        found.excerpt =
            arena_printf(t->arena, "(the code could not be judged from %s on, so an earlier pass may be at fault)\n%s",
                         search->stages.at[suspects.first].pass, found.excerpt);
    return found;
}

Blame blame(Transformation *t, const Function *reference, const Judgement *alarm, VerifyOptions options)
{
    /* Code may be illegal for a while, until a later pass mends it. */
    options.skips_legality = alarm->verdict != VERDICT_ILLEGAL || !legality_regression(reference, t->result).rule;
    options.skips_ordering = alarm->verdict != VERDICT_ILLEGAL || !options.skips_legality;
    /* Trials follow from the new code, and a rare fault must show at every stage that has it. */
    options.inputs_as_for = t->result;
    if (alarm->counterexample)
        options.stored_trial = alarm->counterexample->trial;
    return find_stage(&(Search){t, transformation_stages(t), reference, alarm->verdict, alarm->line, options});
}

Blame blame_breach(Transformation *t, const Function *reference, Finding breach, Owed owed)
{
    /* A release waits for a load into LDS only once waits are inserted. */
    static const Duties duties[RULE_COUNT] = {
        [RULE_WAIT] = OWES_WAITS, [RULE_HAZARD] = OWES_HAZARDS, [RULE_ORDERING] = OWES_ORDERING | OWES_WAITS};

    return find_stage(&(Search){t,
                                transformation_stages(t),
                                reference,
                                VERDICT_ILLEGAL,
                                breach.inst->line,
                                {.owed = owed},
                                duties[breach.rule]});
}
