#include "sim/lower/generic/pointers.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/generic/elements.h"
#include "sim/lower/lowerings.h"

/* gfx8 has no aperture registers, and its code reads them from memory through these. */
void provide_apertures(Lower *l)
{
    if (target_has(l->target, HAS_GFX9))
        return;
    launch_value(l, ARG_QUEUE_PTR);
    launch_value(l, ARG_IMPLICIT_PTR);
}

Wide cast_address(Lower *l, Wide pointer, u32 from, u32 to, bool may_be_null)
{
    const bool from_segment = from == SPACE_LDS || from == SPACE_PRIVATE,
               to_segment = to == SPACE_LDS || to == SPACE_PRIVATE;
    const Val value = narrow(pointer), segment_null = constant(~0U);

    if (from_segment && to == SPACE_FLAT) {
        provide_apertures(l);
        l->program->uses_apertures = true;
        const Val flat = pair(value, constant(from == SPACE_LDS ? APERTURE_SHARED : APERTURE_PRIVATE));
        return wide(l, may_be_null ? choose(l, COMPARE(u32, value, EQUAL, segment_null), NOTHING, flat) : flat, 64);
    }
    if (from == SPACE_FLAT && to_segment)
        return wide(l, may_be_null ? choose(l, any_set(l, value), low(value), segment_null) : low(value), 32);
    if (from_segment || to_segment || from == SPACE_REGION || to == SPACE_REGION)
        return wide_poison_if(l, wide_undef(l, 64), constant(1), EXCUSE_invalid_cast);
    if (pointer.bits > 64 || pointer_bits(to) > 64)
        unsupported(l, "a cast of a buffer pointer");
    return wide(l, from == SPACE_CONSTANT32 ? pair(value, constant(l->function->high_address_bits)) : value, 64);
}

static void cast_element(Lower *l, OperationId id, const Wide *in, Wide *out)
{
    (void)id;
    const Register *source = register_of(l, operand_at(l, 1));
    *out = cast_address(l, in[0], type_of(l, operand_at(l, 1)).space, type_of(l, operand_at(l, 0)).space, true);
    if (source && source->def_count == 1 && inst_is(source->def, OP_G_IMPLICIT_DEF))
        *out = wide_undefined_if(l, *out, constant(1), EXCUSE_cast_of_undefined);
}

void lower_address_cast(Lower *l, const Inst *inst) { for_each_element(l, inst->opcode->id, 1, cast_element); }
