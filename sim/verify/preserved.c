#include "sim/verify/preserved.h"

#include "isa/mir/convention.h"
#include "isa/mir/query.h"

void list_preserved(Side *side)
{
    const Program *program = side->program;
    const Function *function = program->function;

    if (!function_saves_registers(function) || !function_preserves(function, UNIT_STACK_POINTER))
        return;
    EACH(input, program->inputs)
        if (bit_test(program->written_units, input->unit) &&
            (input->unit >= UNIT_VGPR || (input->unit < SGPR_COUNT && function_preserves(function, input->unit))))
            PUSH(&side->arena, side->preserved, *input);
    side->entry_values.at = NEW(&side->arena, u32, side->preserved.count * MAX_LANES);
}

/* The lanes in which the register must come back as it was. */
static u64 owed_lanes(const Side *side, u32 unit)
{
    if (unit < UNIT_VGPR)
        return 1;
    const u64 all = low_bits(side->program->lanes);
    return function_preserves(side->program->function, unit) ? all : all & ~side->setup->lanes[0];
}

void note_entry_values(Side *side)
{
    const Wave *wave = side->waves[0];

    for (u32 i = 0; i < side->preserved.count; i++) {
        const Place place = side->preserved.at[i].place;
        memcpy(side->entry_values.at + (size_t)i * MAX_LANES, wave->file + place.slot,
               (place.is_row ? wave->lanes : 1) * sizeof(u32));
    }
    for (u32 i = 0; i < COUNT(side->return_address); i++)
        side->return_address[i] = wave->file[side->program->units[UNIT_RETURN_ADDRESS + i].slot];
}

static const Event *last_return(const Side *side)
{
    const Shown *shown = &side->shown[0];
    const Event *exit = shown->records[EVENT_EXIT].count ? record_event(&LAST(shown->records[EVENT_EXIT])) : NULL;

    return exit && (exit->exit == EXIT_RETURN || exit->exit == EXIT_TAIL_CALL) ? exit : NULL;
}

static u64 changed_lanes(const Wave *wave, Place place, const u32 *entry)
{
    const u32 *values = wave->file + place.slot, count = place.is_row ? wave->lanes : 1;
    u64 lanes = 0;

    if (!memcmp(values, entry, count * sizeof *values))
        return 0;
    for (u32 lane = 0; lane < count; lane++)
        lanes |= (u64)(values[lane] != entry[lane]) << lane;
    return lanes;
}

/* A register that is no input is overwritten before anything can see it, and only in the lanes that are on. */
static u64 lanes_lost_by(const Side *original, u32 unit, const u32 *entry)
{
    const Program *program = original->program;

    if (!bit_test(program->written_units, unit))
        return 0;
    EACH(input, program->inputs)
        if (input->unit == unit)
            return changed_lanes(original->waves[0], input->place, entry);
    return unit >= UNIT_VGPR ? original->setup->lanes[0] : 1;
}

static bool is_written_by_name(const Function *function, u32 unit)
{
    EACH_INST(inst, function)
        EACH_OPERAND(operand, inst)
            if (operand_defines(operand) && operand_covers(operand, unit) && !(inst->opcode->traits & CALLS))
                return true;
    return false;
}

/* Scalars are saved before the prologue is made, so an original from in between may have lost one for good. Code from
 * before allocation loses the return address only to its calls, and has the stack pointer restored for it. */
static bool may_lose_scalar(const Side *original, u32 unit, const u32 *entry)
{
    const Program *program = original->program;
    const Function *function = program->function;

    if (!lanes_lost_by(original, unit, entry))
        return false;
    if (function_saves_registers(function))
        return true;
    if (unit == program->stack_unit)
        return !program->grows_stack;
    return !function->vregs.count || is_written_by_name(function, unit);
}

static u64 excused_lanes(const Side *original, u32 unit, const u32 *entry)
{
    if (unit < UNIT_VGPR)
        return may_lose_scalar(original, unit, entry);
    const u64 active = original->setup->lanes[0], lost = lanes_lost_by(original, unit, entry);
    const bool loses_active = lost & active && function_saves_registers(original->program->function);

    return (loses_active ? active : 0) | (lost & ~active || original->program->writes_idle_lanes ? ~active : 0);
}

static u64 result_lanes(const Side *side, const Event *exit, u32 unit)
{
    EACH(word, exit->words)
        if (word->unit == unit + 1)
            return unit >= UNIT_VGPR ? side->setup->lanes[0] : 1;
    return 0;
}

static bool returns_elsewhere(const Side *side, const Event *exit, Loss *loss)
{
    if (!exit->return_address[0].slot)
        return false;
    for (u32 i = 0; i < COUNT(exit->return_address); i++) {
        *loss = (Loss){UNIT_RETURN_ADDRESS + i, -1, side->return_address[i],
                       side->waves[0]->file[exit->return_address[i].slot], .is_return_address = true};
        if (loss->is != loss->was)
            return true;
    }
    return false;
}

static bool loses_return_address(const Side *original, const Side *changed, Loss *loss)
{
    const Event *ours = last_return(original);
    Loss unused;

    if (!changed->entry_values.at || !returns_elsewhere(changed, last_return(changed), loss))
        return false;
    if (ours && ours->return_address[0].slot)
        return !returns_elsewhere(original, ours, &unused);
    return !may_lose_scalar(original, loss->unit, &loss->was);
}

bool find_loss(const Side *original, const Side *changed, Loss *loss)
{
    const Event *exit = last_return(changed);

    if (!exit)
        return false;
    if (loses_return_address(original, changed, loss))
        return true;
    for (u32 i = 0; i < changed->preserved.count; i++) {
        const Input input = changed->preserved.at[i];
        const u32 *entry = changed->entry_values.at + (size_t)i * MAX_LANES;
        const bool is_spent = exit->return_address[0].slot && input.unit - UNIT_RETURN_ADDRESS < 2;
        u64 lanes = is_spent ? 0 : changed_lanes(changed->waves[0], input.place, entry);
        if (lanes)
            lanes &= owed_lanes(changed, input.unit) & ~result_lanes(changed, exit, input.unit);
        if (lanes)
            lanes &= ~excused_lanes(original, input.unit, entry);
        if (!lanes)
            continue;
        const u32 lane = (u32)__builtin_ctzll(lanes);
        *loss = (Loss){input.unit, input.place.is_row ? (i32)lane : -1, entry[lane],
                       wave_word(changed->waves[0], input.place, lane),
                       input.place.is_row && !(changed->setup->lanes[0] >> lane & 1)};
        return true;
    }
    return false;
}
