/* Recomputes cheap values at their uses, so that they are not live where registers are short. */
#include "opt/dce.h"
#include "opt/pass.h"
#include "opt/recomputing/choice.h"

enum { MOST_ROUNDS = 12 };

static void remove_what_is_left_unused(Arena *arena, const Survey *s, u32 surveyed_vregs)
{
    bool *may_go = NEW(arena, bool, s->function->vregs.count);

    memset(may_go, true, s->function->vregs.count);
    for (u32 vreg = 0; vreg < surveyed_vregs; vreg++)
        EACH(def, s->registers[vreg].defs)
            may_go[vreg] &= is_recomputable(s, *def);
    remove_unused(s->function, may_go);
}

typedef struct {
    u32 vreg, copy;
    Site site;
} Redirection;

static void recompute(Arena *arena, const Survey *s, Choices choices, PassContext *context)
{
    const u32 surveyed_vregs = s->function->vregs.count;
    VEC(Redirection) redirections = {0};

    EACH(each, choices) {
        const Candidate *choice = *each;
        const u32 vreg = choice->recipe.vreg;
        pass_remark(context, s->function, s->places.at[LAST(s->registers[vreg].defs)].inst,
                    arena_printf(arena, "%%%s is now made before %u of its uses", s->function->vregs.at[vreg].name,
                                 choice->sites.count));
        EACH(site, choice->sites)
            PUSH(arena, redirections, {vreg, recipe_write(s, &choice->recipe, *site), *site});
    }
    /* Only now, since recipes are copied from the code as it was surveyed. */
    EACH(each, redirections)
        site_redirect(s, each->vreg, each->site, each->copy);
    remove_what_is_left_unused(arena, s, surveyed_vregs);
}

static void rematerialize(Function *function, PassContext *context)
{
    const u32 given_vregs = function->vregs.count;
    bool goes_on = context->limits.is_set;

    for (u32 round = 0; goes_on && round < MOST_ROUNDS; round++) {
        Arena arena = {0};
        Survey survey;
        survey_take(&arena, &survey, function, context->limits.load);
        const Choices choices = choose_recipes(&arena, &survey, given_vregs);
        goes_on = choices.count;
        if (goes_on)
            recompute(&arena, &survey, choices, context);
        arena_free(&arena);
    }
}

const Pass pass_rematerialize = {"rematerialize", "recomputes cheap values at their uses, as far as the budget needs",
                                 has_register_classes, rematerialize, .uses_budget = true};
