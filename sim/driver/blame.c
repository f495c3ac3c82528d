#include "sim/driver/blame.h"

#include "isa/mir/excerpt.h"

static const Function *function_after(LlcCache *compilation, LlcPass step, const char *name)
{
    return snapshot_function(llc_after(compilation, step), name);
}

static bool selects(LlcPass step) { return equals(step.pass, "amdgpu-isel") || equals(step.pass, "irtranslator"); }

Blame blame_pass(Arena *arena, LlcCache *compilation, const Function *reference, Verdict verdict, VerifyOptions options)
{
    const LlcPipeline pipeline = llc_pipeline(compilation);
    Indexes open = {0}; /* the steps that can still be judged, of which the last is wrong */
    u32 good = 0;       /* how many at the front are right */

    if (!pipeline.count)
        return (Blame){0};
    for (u32 i = 0; i < pipeline.count; i++)
        PUSH(arena, open, i);
    /* Code may be illegal for a while, until a later pass mends it. */
    options.skips_legality = verdict != VERDICT_ILLEGAL;
    options.skips_explanation = true;
    /* Trials borrow constants from the new code, and a rare fault must show at every stage that has it. */
    options.inputs_as_for = snapshot_function(llc_result(compilation), reference->name);
    while (good + 1 < open.count) {
        const u32 middle = (good + open.count - 1) / 2;
        const Function *function = function_after(compilation, pipeline.at[open.at[middle]], reference->name);
        const Verdict seen = function ? verify(arena, reference, function, options).verdict : VERDICT_INCONCLUSIVE;
        if (seen == verdict)
            open.count = middle + 1;
        else if (seen == VERDICT_MATCH || (function && verdict == VERDICT_ILLEGAL))
            good = middle + 1;
        else
            memmove(open.at + middle, open.at + middle + 1, (--open.count - middle) * sizeof(u32));
    }

    const u32 faulty = LAST(open), first_suspect = good ? open.at[good - 1] + 1 : 0;
    const LlcPass step = pipeline.at[faulty];
    const Function *before =
        first_suspect ? function_after(compilation, pipeline.at[first_suspect - 1], reference->name) : reference;
    const Function *after = function_after(compilation, step, reference->name);
    options.skips_explanation = false;
    const char *excerpt = after ? change_excerpt(arena, selects(step) ? NULL : before, after,
                                                 verify(arena, reference, after, options).line)
                                : NULL;
    if (excerpt && first_suspect < faulty)
        excerpt =
            arena_printf(arena, "(the code could not be judged from %s on, so an earlier pass may be at fault)\n%s",
                         pipeline.at[first_suspect].pass, excerpt);
    return (Blame){selects(step) ? "isel" : arena_printf(arena, "%s", step.pass), excerpt};
}
