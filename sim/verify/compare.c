#include "sim/verify/search.h"

/* Outside HSA, or with no trap handler, LLVM makes a trap the end of the program (AMDGPUUsage, Trap Handler ABI). */
static bool trap_may_just_end(const Side *original)
{
    const Function *function = original->program->function;
    const Inst *trap = program_source(original->program, original->trapped->at).inst;

    if (inst_is(trap, OP_S_TRAP) || trap->opcode->traits & CALLS)
        return false;
    return inst_is(trap, OP_ENDPGM_TRAP) || function->module->ir.os != OS_HSA || !function->target.trap_handler;
}

static bool has_ended_program(const Side *side, u32 wave)
{
    const Shown *shown = &side->shown[wave];
    return shown->records[EVENT_EXIT].count && record_event(&LAST(shown->records[EVENT_EXIT]))->exit == EXIT_END;
}

/* Plain stores before a trap may be dropped. Nothing else is in order unless all the lanes trap together. */
static bool traps_differ(Search *search)
{
    const Side *original = search->sides[0], *changed = search->sides[1];
    const Wave *ours = original->trapped, *theirs = changed->trapped;

    if (!ours || (!theirs && !(trap_may_just_end(original) && has_ended_program(changed, ours->index))))
        return found(search, (Difference){DIFFERS_IN_TRAP,
                                          -1,
                                          {ours != NULL, theirs != NULL},
                                          .serials = {ours ? ours->at->serial : 0, theirs ? theirs->at->serial : 0}});
    if (original->setup->wave_count > 1 || wave_exec(ours) != original->setup->lanes[0] || ours->program->has_loops)
        return false;
    return events_differ(search, EVENT_CALL) || order_differs(search);
}

static bool outputs_differ(Search *search)
{
    for (search->wave = 0; search->wave < search->sides[0]->setup->wave_count; search->wave++) {
        for (u32 kind = EVENT_KINDS; kind--;)
            if (events_differ(search, kind))
                return true;
        if (exec_differs(search))
            return true;
    }
    return memory_differs(search);
}

static bool differs(Search *search)
{
    const Side *original = search->sides[0], *changed = search->sides[1];
    Loss loss;

    if (changed->stopped)
        return found(search, (Difference){DIFFERS_IN_ENDING, -1, .serials = {0, changed->stopped->at->serial}});
    if (original->trapped || changed->trapped)
        return traps_differ(search);
    if (outputs_differ(search))
        return true;
    if (find_loss(original, changed, &loss))
        return found(search, (Difference){DIFFERS_IN_PRESERVED, loss.lane, {loss.was, loss.is}, .loss = loss});
    return accesses_differ(search) || order_differs(search);
}

static void start_search(Search *search, Side *original, Side *changed, const Shadow *shadow)
{
    search->sides[0] = original;
    search->sides[1] = changed;
    search->shadow = shadow;
    search->new_shadow = NULL;
    search->doubts = NULL;
    search->wave = 0;
    search->difference.kind = search->added_store.kind = SAME;
    search->difference.excuse = EXCUSE_none;
    search->is_placed = 0;
}

Difference find_difference(Side *original, Side *changed, const Shadow *shadow, Doubts *doubts)
{
    Search search;

    start_search(&search, original, changed, shadow);
    if (doubts) {
        doubts->varying.count = doubts->frozen.count = 0;
        doubts->frozen_differs = false;
        search.doubts = doubts;
    }
    return differs(&search) ? search.difference : (Difference){.excuse = search.difference.excuse};
}

Difference find_new_poison(const Shadow *original, const Shadow *changed)
{
    Search search;

    start_search(&search, original->side, changed->side, original);
    search.new_shadow = changed;
    if (!outputs_differ(&search) || search.difference.kind != DIFFERS_IN_POISON)
        return (Difference){SAME};
    return search.difference;
}

static bool record_shows_something(const Record *record, const ShadowWave *shadow)
{
    const Event *event = record_event(record);

    if (event->kind == EVENT_CALL || event->exit == EXIT_TAIL_CALL)
        return true;
    for (u32 i = 0; i < event->words.count; i++) {
        const ObservedWord *word = &event->words.at[i];
        const u64 lanes = record->lanes ? record->lanes : !word->place.is_row;
        if (word->is_ambient)
            continue;
        EACH_BIT(lane, lanes)
            if (meant_bits(word) & (shadow ? ~shadow->observed.at[record->first + i * MAX_LANES + lane] : ~0U))
                return true;
    }
    return false;
}

bool shows_something(Side *side, const Shadow *shadow)
{
    if (side->trapped)
        return true;
    for (u32 wave = 0; wave < side->setup->wave_count; wave++)
        for (u32 kind = 0; kind < EVENT_KINDS; kind++)
            EACH(record, side->shown[wave].records[kind])
                if (record_shows_something(record, shadow ? &shadow->waves[wave] : NULL))
                    return true;
    return memory_shows_something(side, shadow);
}
