#include "sim/lower/control/events.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"

/* Those of any other kind are moved when they are whole, so that they take no more room than they need. */
static Arena *arena_for(Lower *l, EventKind kind)
{
    return kind == EVENT_RESULTS ? &l->program->steps.arena : &l->values;
}

Event *new_event(Lower *l, EventKind kind)
{
    return arena_copy(arena_for(l, kind), &(Event){.kind = (u8)kind}, sizeof(Event));
}

void observe_operand(Lower *l, Event *event, const Operand *operand, u32 position)
{
    const Register *reg = register_of(l, operand);
    const bool is_lane_bit = reg && (reg->is_mask || reg->is_lane_bool);
    Operand narrowed = *operand;

    if (operand->kind == OPERAND_PHYSICAL && operand->flags & IS_IMPLICIT &&
        (operand->phys.unit == UNIT_VCC || operand->phys.unit == UNIT_EXEC))
        narrowed.phys.bits = MIN(operand->phys.bits, l->target.lanes);
    Wide value;
    if (is_lane_bit)
        value = wide(l, read_lane_bits(l, operand), 1);
    else
        value = reg ? read_generic(l, operand) : read_bits(l, &narrowed);
    /* Most events have one word, and there is one for every instruction. */
    if (!event->words.capacity) {
        event->words.capacity = words_for(value.bits);
        event->words.at = NEW(arena_for(l, event->kind), ObservedWord, event->words.capacity);
    }
    for (u32 i = 0; i < words_for(value.bits); i++) {
        const u32 valid = (u32)low_bits(value.bits - i * 32);
        const Place place = place_of(l, value.words[i]);
        PUSH(arena_for(l, event->kind), event->words,
             {place, valid, (u16)position, (u16)i, reg ? 0 : (u16)(operand->phys.unit + i + 1), is_lane_bit,
              .is_undef = !reg && operand->flags & IS_UNDEF, .operand = operand});
    }
}

void observe_unit(Lower *l, Event *event, u32 unit)
{
    const Operand operand = physical(phys_reg(unit, 32), 0);
    observe_operand(l, event, arena_copy(l->arena, &operand, sizeof operand), event->words.count);
}

void observe_value(Lower *l, Event *event, Val word, u32 number)
{
    const Place place = place_of(l, word);
    PUSH(arena_for(l, event->kind), event->words,
         {place, ~0U, (u16)number, .unit = (u16)(number + 1), .is_ambient = true});
}

/* The two sides may state different modes to start from, which is no change that the code makes. */
void observe_mode(Lower *l, Event *event)
{
    const u32 stated_apart = l->program->function->mode ^ l->layout->shown_mode;

    observe_value(l, event, OP2(xor, read_unit(l, UNIT_MODE), constant(stated_apart)), OBSERVED_MODE);
    LAST(event->words).valid = (u32)low_bits(MODE_IEEE + 1);
}

Event *observe_uses(Lower *l, EventKind kind, u32 first)
{
    Event *event = new_event(l, kind);

    for (u32 i = first, position = 0; i < l->inst->count; i++)
        if (operand_is_register(&l->inst->operands[i]) && !(l->inst->operands[i].flags & IS_DEF))
            observe_operand(l, event, &l->inst->operands[i], position++);
    return event;
}

void emit_event(Lower *l, const Event *event)
{
    Event *kept = arena_copy(l->arena, event, sizeof *event);

    kept->words.at = arena_copy(l->arena, event->words.at, event->words.count * sizeof(ObservedWord));
    kept->words.capacity = event->words.count;
    emit_step(l, STEP_EVENT)->event = kept;
}

void end_lifetime(Lower *l, const Inst *inst)
{
    if (l->function != l->program->function || !l->routine->has_calls || !inst->count ||
        inst->operands[0].kind != OPERAND_FRAME)
        return;
    Event *event = new_event(l, EVENT_OBJECT_DIES);
    event->object = inst->operands[0].index;
    event->only_outermost = true;
    emit_event(l, event);
}
