#include "sim/driver/blame.h"

#include "isa/mir/excerpt.h"

/* The code is right before stage `first` and wrong after `last`. After those between, it could not be judged. */
typedef struct {
    u32 first, last;
} Suspects;

static void remove_at(Indexes *list, u32 place)
{
    list->count--;
    memmove(list->at + place, list->at + place + 1, (list->count - place) * sizeof *list->at);
}

/* A duty that a later stage starts is not owed yet. */
static VerifyOptions options_after(Stages stages, u32 stage, VerifyOptions options)
{
    Duties later = 0;

    for (u32 i = stage + 1; i < stages.count; i++)
        later |= stages.at[i].starts;
    for (u32 i = 0; i <= stage; i++)
        later &= (Duties)~stages.at[i].starts;
    options.owed.changed = options.owed.original | (options.owed.changed & (Duties)~later);
    return options;
}

static Suspects bisect(Transformation *t, Stages stages, const Function *reference, Verdict alarm,
                       VerifyOptions options)
{
    Indexes open = {0}; /* the stages that can still be judged, of which the last is wrong */
    u32 good = 0;       /* how many at the front are right */

    options.skips_explanation = true;
    for (u32 stage = 0; stage < stages.count; stage++)
        PUSH(t->arena, open, stage);
    while (good + 1 < open.count) {
        const u32 middle = (good + open.count - 1) / 2;
        const Function *code = transformation_code_after(t, open.at[middle]);
        const Judgement seen = code ? verify(t->arena, reference, code, options_after(stages, open.at[middle], options))
                                    : (Judgement){VERDICT_INCONCLUSIVE};
        if (seen.verdict == alarm)
            open.count = middle + 1;
        else if (seen.verdict == VERDICT_MATCH || seen.change_never_ran || (code && alarm == VERDICT_ILLEGAL))
            good = middle + 1;
        else
            remove_at(&open, middle);
    }
    return (Suspects){good ? open.at[good - 1] + 1 : 0, LAST(open)};
}

Blame blame(Transformation *t, const Function *reference, const Judgement *alarm, VerifyOptions options)
{
    const Stages stages = transformation_stages(t);

    if (!stages.count)
        return (Blame){0};
    /* Code may be illegal for a while, until a later pass mends it. */
    options.skips_legality = alarm->verdict != VERDICT_ILLEGAL;
    /* Trials follow from the new code, and a rare fault must show at every stage that has it. */
    options.inputs_as_for = t->result;
    if (alarm->counterexample)
        options.stored_trial = alarm->counterexample->trial;

    const Suspects suspects = bisect(t, stages, reference, alarm->verdict, options);
    const Stage faulty = stages.at[suspects.last];
    const Function *before = suspects.first ? transformation_code_after(t, suspects.first - 1) : reference;
    const Function *after = transformation_code_after(t, suspects.last);
    Blame found = {faulty.selects ? "isel" : faulty.pass};

    if (!after)
        return found;
    const u32 line = after == t->result
                         ? alarm->line
                         : verify(t->arena, reference, after, options_after(stages, suspects.last, options)).line;
    found.excerpt = change_excerpt(t->arena, faulty.selects ? NULL : before, after, line);
    if (found.excerpt && suspects.first < suspects.last)
        found.excerpt =
            arena_printf(t->arena, "(the code could not be judged from %s on, so an earlier pass may be at fault)\n%s",
                         stages.at[suspects.first].pass, found.excerpt);
    return found;
}
