#include "opt/scheduling/sweep.h"

Sweep sweep_new(Arena *arena, const Region *region, End from)
{
    const u32 nodes = region->nodes.count, values = region->values.count;
    const Sweep sweep = {region,
                         from,
                         NEW(arena, u32, nodes),
                         .is_placed = NEW(arena, bool, nodes),
                         .waiting = NEW(arena, u32, nodes),
                         .untouched = NEW(arena, u32, values),
                         .last_left = NEW(arena, u32, values),
                         .now = region->load_at[from]};

    for (u32 node = 0; node < nodes; node++) {
        sweep.waiting[node] = region->nodes.at[node].toward[from].count;
        EACH(touch, region->nodes.at[node].touches) {
            sweep.untouched[touch->value]++;
            sweep.last_left[touch->value] ^= node;
        }
    }
    return sweep;
}

/* The values that a node would bring to life, and those that it would end. */
typedef struct {
    Load opened, closed;
    Load passed; /* of those, the ones that are dead by the time that it writes */
} Effect;

static Effect effect_of(const Sweep *sweep, const Node *node)
{
    Effect effect = {{0}};

    EACH(touch, node->touches) {
        const Value *value = &sweep->region->values.at[touch->value];
        const u32 untouched = sweep->untouched[touch->value];
        const bool opens = untouched == value->nodes.count && !value->is_live_at[sweep->from];
        const bool closes = untouched == 1 && !value->is_live_at[other_end(sweep->from)];
        if (opens)
            effect.opened += value->load;
        if (closes)
            effect.closed += value->load;
        if (!touch->is_held && (sweep->from == TOP ? closes : opens))
            effect.passed += value->load;
    }
    return effect;
}

Load sweep_change(const Sweep *sweep, u32 node)
{
    const Effect effect = effect_of(sweep, &sweep->region->nodes.at[node]);
    return effect.opened - effect.closed;
}

Load sweep_place(Sweep *sweep, u32 index)
{
    const Node *node = &sweep->region->nodes.at[index];
    const Effect effect = effect_of(sweep, node);
    const Load here = sweep->now + effect.opened - effect.passed;

    sweep->now += effect.opened - effect.closed;
    sweep->order[sweep->count++] = index;
    sweep->is_placed[index] = true;
    EACH(touch, node->touches) {
        sweep->untouched[touch->value]--;
        sweep->last_left[touch->value] ^= index;
    }
    EACH(edge, node->toward[other_end(sweep->from)])
        sweep->waiting[edge->node]--;
    sweep->work += 1 + node->touches.count + node->toward[other_end(sweep->from)].count;
    return here;
}

void sweep_rewind(Sweep *sweep, u32 count)
{
    while (sweep->count > count) {
        const u32 index = sweep->order[--sweep->count];
        const Node *node = &sweep->region->nodes.at[index];
        sweep->is_placed[index] = false;
        EACH(touch, node->touches) {
            sweep->untouched[touch->value]++;
            sweep->last_left[touch->value] ^= index;
        }
        EACH(edge, node->toward[other_end(sweep->from)])
            sweep->waiting[edge->node]++;
        sweep->now -= sweep_change(sweep, index);
    }
}

const u32 *sweep_order(Arena *arena, const Sweep *sweep)
{
    u32 *order = NEW(arena, u32, sweep->count);

    for (u32 i = 0; i < sweep->count; i++)
        order[sweep->from == TOP ? i : sweep->count - 1 - i] = sweep->order[i];
    return order;
}

Fit fit_of(const Region *region, const u32 *order, Load limit)
{
    Arena arena = {0};
    Sweep sweep = sweep_new(&arena, region, TOP);
    Fit fit = {{0}};

    for (u32 i = 0; i < region->nodes.count; i++) {
        const Load here = sweep_place(&sweep, order[i]);
        fit.peak = load_max(fit.peak, here);
        fit.area += (u64)load_excess(here, limit);
    }
    fit.excess = load_excess(fit.peak, limit);
    arena_free(&arena);
    return fit;
}
