/* Finds each step's stencil, and how long its result is needed. */
#include "sim/exec/jit/run.h"

static RunStep of_lane_function(const Binder *binder, Snippets *snippets, const BoundStep *bound)
{
    static const StepForm plain = {.result = SHAPE_ROW, .operands = {SHAPE_ROW, SHAPE_ROW, SHAPE_ROW}};
    const Stencils *all = snippets->stencils;
    const Step *step = &bound->step;
    const StepForm *form = form_of(binder, bound) ?: &plain;
    const LaneStencils *own = form == &plain ? &all->lanes[step->lane_function] : &all->forms[form_number(form)];
    RunStep taken = {step, .settle = own->settle, .is_joined = own->is_joined, .result = form->result,
                     .mask = step->mask};

    /* A shortcut needs a branch. */
    if (!own->for_no_k || (form == &plain && bound->run))
        return (RunStep){0};
    if (step->lane_function != LANE_mov)
        taken.snippet = snippet_of(snippets, step->k ? own->for_any_k : own->for_no_k);
    memcpy(taken.operands, form->operands, sizeof taken.operands);
    return taken;
}

/* A strip's bits of a mask are found from its first slot. */
static bool is_whole_mask(const Binder *binder, const u32 *slots)
{
    return binder->executable->program->lanes == CHUNK || slots[1] == slots[0] + 1;
}

static RunStep of_kind(const Binder *binder, Snippets *snippets, const BoundStep *bound)
{
    const Plumbing *plumbing = &snippets->stencils->plumbing;
    const LaneId copy_of_mask = binder->executable->program->lanes == CHUNK ? LANE_mov : LANE_mov_b64;
    const Step *step = &bound->step;

    if (step_computes_row(step))
        return of_lane_function(binder, snippets, bound);
    if (step->kind == STEP_BROADCAST)
        return (RunStep){step, .result = SHAPE_ROW, .operands = {SHAPE_SCALAR}, .mask = step->mask};
    if (step->kind == STEP_UNPACK)
        return (RunStep){step, snippet_of(snippets, plumbing->unpack), .result = SHAPE_ROW, .operands = {SHAPE_MASK},
                         .mask = step->mask};
    if (step->kind == STEP_PACK && is_whole_mask(binder, step->src[1]))
        return (RunStep){step, snippet_of(snippets, plumbing->pack), .result = SHAPE_MASK, .operands = {SHAPE_ROW},
                         .mask = step->src[1][0]};
    if (step_applies(step, copy_of_mask))
        return (RunStep){step, .result = SHAPE_MASK, .operands = {SHAPE_MASK}, .mask = SLOT_ALL};
    return (RunStep){0};
}

static RunStep describe(const Binder *binder, Snippets *snippets, const BoundStep *bound)
{
    const RunStep taken = of_kind(binder, snippets, bound);

    for (u32 source = 0; source < STEP_SOURCES; source++)
        if (taken.operands[source] == SHAPE_MASK && !is_whole_mask(binder, bound->step.src[source]))
            return (RunStep){0};
    if (taken.result == SHAPE_MASK && !is_whole_mask(binder, bound->step.dst))
        return (RunStep){0};
    return taken.snippet && !taken.snippet->code.count ? (RunStep){0} : taken;
}

/* What the steps after the present one do with a slot. */
typedef struct {
    u32 last_read;      /* before it is next overwritten; 0 for none */
    u32 overwritten_in; /* the stretch, under `mask` */
    u32 mask;
} Fate;

/* A stretch is straight steps among which EXEC stays the same. */
typedef struct {
    Binder *binder;
    SLOT_TABLE(Fate) fates;
    u32 stretch;
} Walk;

static bool ends_stretch(const Step *step)
{
    return !step_has(step, STEP_IS_PURE) || step->dst[0] - SLOT_EXEC < 2 || step->dst[1] - SLOT_EXEC < 2;
}

/* Returns the last step that may read what this one writes there. */
static u32 note_write(const Walk *walk, const RunStep *taken, const Step *step, u32 slot)
{
    Fate *fate = &BY_SLOT(walk->fates, slot);
    const bool is_temporary = BY_SLOT(walk->binder->slots, slot).is_temporary;
    const bool is_hidden =
        fate->overwritten_in == walk->stretch && (fate->mask == SLOT_ALL || fate->mask == step->mask);
    const u32 last_read = is_temporary || (is_hidden && taken->result == SHAPE_ROW) ? fate->last_read : UINT32_MAX;

    if (step->mask == SLOT_ALL || (is_temporary ? step->may_ignore_mask : step->mask == SLOT_EXEC))
        *fate = (Fate){0, walk->stretch, step->mask};
    return last_read;
}

/* No temporary lives across a backward jump, so one pass from the end serves. */
const RunStep *describe_steps(Binder *binder, Snippets *snippets)
{
    const Executable *executable = binder->executable;
    RunStep *all = NEW(&binder->scratch, RunStep, executable->steps.count);
    Walk walk = {binder, NEW_SLOT_TABLE(&binder->scratch, Fate, executable->program->slot_numbers), 1};

    for (u32 at = executable->steps.count; at--;) {
        const Step *step = step_at(binder, at);
        all[at] = describe(binder, snippets, &executable->steps.at[at]);
        walk.stretch += ends_stretch(step);
        for (u32 word = 0; word < COUNT(step->dst); word++)
            all[at].last_reads[word] = note_write(&walk, &all[at], step, step->dst[word]);
        step_list_reads(&binder->scratch, step, executable->program->lanes, &binder->reads);
        EACH(slot, binder->reads)
            BY_SLOT(walk.fates, *slot).last_read = BY_SLOT(walk.fates, *slot).last_read ?: at;
    }
    return all;
}
