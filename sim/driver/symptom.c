#include "sim/driver/symptom.h"

#include "sim/verify/divergence.h"

#include <ctype.h>

static const char *symptom_in(Arena *arena, Comparison *comparison, const Counterexample *counterexample)
{
    const Divergence divergence = find_divergence(comparison, arena, counterexample);
    const char *text = divergence.operation;

    if (!text)
        return counterexample->kind;
    for (u32 i = 0; i < divergence.merged.count; i++)
        text = arena_printf(arena, "%s%s%s", text, i ? ", " : "(", divergence.merged.at[i]);
    return arena_printf(arena, "%s%s%s", equals(counterexample->kind, "poison") ? "poison from " : "", text,
                        divergence.merged.count ? ")" : "");
}

/* NULL where the stage's two ends do not differ by themselves. */
static const char *symptom_of_stage(Arena *arena, const Judgement *alarm, Blame blamed, VerifyOptions options)
{
    options.skips_legality = options.skips_ordering = options.skips_explanation = true;
    options.stored_trial = alarm->counterexample->trial;

    Comparison *comparison = comparison_new(blamed.before, blamed.after, options);
    const Judgement seen = comparison_judge(comparison, arena);
    const char *symptom = seen.counterexample ? symptom_in(arena, comparison, seen.counterexample) : NULL;
    comparison_free(comparison);
    return symptom;
}

const char *mismatch_symptom(Arena *arena, Comparison *whole, const Judgement *alarm, Blame blamed,
                             VerifyOptions options)
{
    if (!whole)
        return "the launch's results";

    const char *symptom = blamed.before && blamed.after ? symptom_of_stage(arena, alarm, blamed, options) : NULL;
    return symptom ?: symptom_in(arena, whole, alarm->counterexample);
}

const char *cause_name(Arena *arena, const char *pass, const char *symptom)
{
    char *name = arena_printf(arena, "%s%s%s", pass ?: "", pass ? ": " : "", symptom);
    char *end = name;

    for (const char *at = name; *at; at++) {
        const bool is_blank = isspace((u8)*at) || iscntrl((u8)*at) || *at == '#';
        if (!is_blank)
            *end++ = *at;
        else if (end > name && end[-1] != ' ')
            *end++ = ' ';
    }
    end -= end > name && end[-1] == ' ';
    *end = '\0';
    return name;
}

bool cause_covers(const char *cause, const char *reduced)
{
    const size_t pass = strcspn(cause, " ");

    if (equals(cause, reduced))
        return true;
    if (!cause[pass] || strncmp(cause, reduced, pass + 1) != 0 || cause[pass - 1] != ':')
        return false;
    const char *first = reduced + pass + 1;
    const size_t length = strcspn(first, "(");
    for (const char *at = cause + pass + 1; *at; at += strspn(at, "(), ")) {
        const size_t own = strcspn(at, "(),");
        if (own == length && !strncmp(at, first, length))
            return true;
        at += own;
    }
    return false;
}
