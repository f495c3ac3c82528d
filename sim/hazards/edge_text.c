/* Says in words what an edge lacks. */
#include "sim/hazards/edges.h"

const Inst *deed_inst(const History *history, const Deed *deed)
{
    return deed->serial ? history->side->program->sources.at[deed->serial].inst : NULL;
}

const Inst *last_instruction(const Function *function)
{
    const Inst *last = NULL;

    EACH_INST(inst, function)
        last = inst;
    return last;
}

static const char *access_noun(const History *history, const Deed *deed)
{
    if (deed_facts(history, deed)->loads_into_lds)
        return "load into LDS";
    if (deed->is_atomic)
        return "atomic";
    return deed->stores ? "store" : "load";
}

const char *deed_text(Arena *arena, const History *history, u32 wave, Moment moment)
{
    const Deed *deed = &history->waves[wave].deeds.at[moment];
    const Inst *inst = deed_inst(history, deed);

    if (!inst)
        return moment ? "the function's end" : "the function's start";
    if (deed->kind == DEED_BARRIER)
        return arena_printf(arena, "the barrier at line %u", inst->line);
    if (deed->kind == DEED_OUTSIDE)
        return arena_printf(arena, "the callee at line %u", inst->line);
    return arena_printf(arena, "the %s at line %u (%s)", access_noun(history, deed), inst->line, inst_name(inst));
}

const char *lack_name(Lacks lacks)
{
    static const char *const names[] = {"a release does not write back",
                                        "a release does not wait for its write-back",
                                        "an access is not complete in time",
                                        "an access has not left the wave at a barrier",
                                        "an acquire does not invalidate the outer cache",
                                        "an acquire does not invalidate the inner cache",
                                        "an acquire invalidates before its load is complete",
                                        "an acquire invalidates the inner cache before the outer",
                                        "a scalar load follows an acquire",
                                        "an access follows its barrier's signal"};
    return names[__builtin_ctz(lacks)];
}

static const char *wait_text(Arena *arena, const Edge *edge, const Deed *deed)
{
    const Target target = edge->history->side->program->function->target;
    return arena_printf(arena, "a wait on %s", counter_name(queue_counter(deed->queue, target), target));
}

static const char *operation_text(Arena *arena, const Edge *edge, CacheAction action)
{
    const SyncProgram *side = edge->history->side;
    return cache_operation_text(arena, side->program->function->target, side->model[edge->scope].operations[action]);
}

const char *lack_text(Arena *arena, const Edge *edge, Lacks lacks)
{
    const Deed *earlier = edge_deed(edge, MIN(edge->access, edge->partner));
    const Target target = edge->history->side->program->function->target;

    if (!edge->history->side->is_expanded && lacks != LACKS_VECTOR_LOAD && lacks != LACKS_SIGNAL)
        return edge->half == HALF_RELEASE ? "a release" : "an acquire";
    switch ((Lack)(lacks & -lacks)) {
    case LACKS_WRITE_BACK:
        return operation_text(arena, edge, CACHE_WRITE_BACK);
    case LACKS_WRITE_BACK_WAIT:
        return arena_printf(arena, "a wait on %s after the write-back",
                            counter_name(write_back_counter(target), target));
    case LACKS_WAIT:
        return wait_text(arena, edge, earlier);
    case LACKS_SENDING:
        return arena_printf(arena, "%s or vm_vsrc", wait_text(arena, edge, earlier));
    case LACKS_OUTER_INVALIDATION:
        return operation_text(arena, edge, CACHE_INVALIDATE_OUTER);
    case LACKS_INNER_INVALIDATION:
        return operation_text(arena, edge, CACHE_INVALIDATE_INNER);
    case LACKS_WAIT_TO_INVALIDATE:
        return arena_printf(arena, "%s before the invalidation", wait_text(arena, edge, earlier));
    case LACKS_INVALIDATION_ORDER:
        return arena_printf(arena, "%s after %s", operation_text(arena, edge, CACHE_INVALIDATE_INNER),
                            operation_text(arena, edge, CACHE_INVALIDATE_OUTER));
    case LACKS_SIGNAL:
        return "a signal";
    case LACKS_VECTOR_LOAD:
        break;
    }
    return "an invalidation of the scalar cache";
}
