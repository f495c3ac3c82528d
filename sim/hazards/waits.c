#include "sim/hazards/waits.h"

#include "isa/mir/print.h"
#include "sim/hazards/wait_paths.h"

typedef struct {
    Arena *arena, scratch;
    const Function *function;
    Flight *flight;
    WaitSurvey survey;
    Names reported; /* by the address of the load */
    /* What was complete before the waits that no instruction has followed yet. */
    u64 before_waits[QUEUES];
    bool follows_wait;
} Surveyor;

static bool is_unmet(const Surveyor *s, const Need *need)
{
    return need->number > flight_progress(s->flight)->completed[need->queue];
}

static u32 count_for(const Surveyor *s, const Need *need)
{
    const u64 younger = flight_progress(s->flight)->issued[need->queue] - need->number;
    return count_that_completes(need->queue, (u32)MIN(younger, ANY_COUNT), s->function->target);
}

/* Such as "vmcnt(1) lgkmcnt(0)". */
static const char *wait_for_all(const Surveyor *s, Needs needs)
{
    const char *text = "";

    for (Counter counter = 0; counter < COUNTERS; counter++) {
        u32 count = ANY_COUNT;
        EACH(need, needs)
            if (is_unmet(s, need) && queue_counter(need->queue, s->function->target) == counter)
                count = MIN(count, count_for(s, need));
        if (count != ANY_COUNT)
            text = arena_printf(s->arena, "%s%s%s(%u)", text, *text ? " " : "",
                                counter_name(counter, s->function->target), count);
    }
    return text;
}

static Finding finding_of(const Surveyor *s, const Inst *inst, const Need *need, Needs all)
{
    static const struct {
        const char *why, *verb;
    } purposes[] = {
        [NEED_TO_READ] = {"a result is read while it may be in flight", "reads "},
        [NEED_TO_OVERWRITE] = {"a result is overwritten while it may be in flight", "overwrites "},
        [NEED_TO_ACCESS_LDS] = {"LDS is accessed while a load into it may be in flight", "accesses LDS"},
        [NEED_TO_RETURN] = {"a function returns while an access may be in flight", "returns"},
    };
    const Inst *load = need->operation;
    const char *name = need->operand ? phys_text(s->arena, need->operand->phys) : "";
    const char *culprit =
        load ? arena_printf(s->arena, "%s at line %u", load->opcode->name, load->line) : "what the caller loaded";

    return (Finding){RULE_WAIT,
                     load ? purposes[need->purpose].why : "a function starts without waiting for its caller's loads",
                     inst,
                     need->operand,
                     load,
                     arena_printf(s->arena, "%s%s while %s may be in flight; a wait for %s would do",
                                  purposes[need->purpose].verb, name, culprit, wait_for_all(s, all))};
}

/* Returns whether it is the first time. */
static bool mark_reported(Surveyor *s, const Inst *load)
{
    const uintptr_t address = (uintptr_t)load;

    if (names_find(&s->reported, (const char *)&address, sizeof address))
        return false;
    char *key = arena_copy(&s->scratch, &address, sizeof address);
    names_add(&s->scratch, &s->reported, key, sizeof address, key);
    return true;
}

static void check_needs(Surveyor *s, const Inst *inst, Needs needs)
{
    const Need *worst = NULL;

    EACH(need, needs)
        if (is_unmet(s, need) && mark_reported(s, need->operation) &&
            (!worst || count_for(s, need) < count_for(s, worst)))
            worst = need;
    if (worst)
        PUSH(s->arena, s->survey.missing, finding_of(s, inst, worst, needs));
}

/* The memory legalizer of older releases puts final waits after atomic and volatile accesses. */
static bool was_just_awaited(const Surveyor *s, Needs needs)
{
    EACH(need, needs)
        if (!is_unmet(s, need) && need->number > s->before_waits[need->queue] &&
            !(need->operation && inst_is_ordered_access(need->operation)))
            return true;
    return false;
}

static void note_placing(Surveyor *s, const Inst *inst, Needs needs)
{
    const CostClass unit = inst->opcode->row->cost;

    if (operation_waits(inst->opcode->id) && !s->follows_wait) {
        memcpy(s->before_waits, flight_progress(s->flight)->completed, sizeof s->before_waits);
        s->follows_wait = true;
    } else if (s->follows_wait && (needs.count || (unit != COST_WAIT && unit != COST_FREE))) {
        s->survey.placed += was_just_awaited(s, needs);
        s->follows_wait = false;
    }
}

WaitSurvey survey_waits(Arena *arena, const Function *function)
{
    Surveyor s = {arena, .function = function};

    s.flight = flight_new(&s.scratch, function);
    const BlockStart *starts = block_starts(&s.scratch, function, s.flight);
    for (u32 block = 0; block < function->blocks.count; block++) {
        if (!starts[block].is_reached)
            continue;
        flight_restore(s.flight, starts[block].pendings);
        s.follows_wait = false;
        for (const Inst *inst = function->blocks.at[block]->first; inst; inst = inst->next) {
            const Needs needs = flight_take_needs(s.flight, inst);
            check_needs(&s, inst, needs);
            note_placing(&s, inst, needs);
            flight_issue(s.flight, inst);
        }
    }
    arena_free(&s.scratch);
    return s.survey;
}
