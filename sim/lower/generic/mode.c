/* The generic opcodes that read and write MODE, as AMDGPUUsage defines their intrinsics. */
#include "sim/lower/float/mode.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/lowerings.h"

/* FLT_ROUNDS for each value of MODE's two fields for rounding. */
static const u8 flt_rounds[] = {1, 11, 14, 17, 8, 2, 15, 18, 9, 12, 3, 19, 10, 13, 16, 0};

void lower_get_float_mode(Lower *l, const Inst *inst)
{
    enum { EXCEPTION_MASKS = 0x7f000 };
    const u32 overflow = target_has(l->target, HAS_GFX9) ? 1U << MODE_FP16_OVERFLOW : 0;

    (void)inst;
    set_result(l, 0, OP2(and, read_unit(l, UNIT_MODE), constant(low_bits(MODE_IEEE + 1) | EXCEPTION_MASKS | overflow)));
}

void lower_get_rounding(Lower *l, const Inst *inst)
{
    const Val fields = bit_field(l, read_unit(l, UNIT_MODE), MODE_ROUND_F32, MODE_PAIR_BITS, false);
    Val result = NOTHING;

    (void)inst;
    for (u32 i = 0; i < COUNT(flt_rounds); i++)
        result = choose(l, COMPARE(u32, fields, EQUAL, constant(i)), constant(flt_rounds[i]), result);
    set_result(l, 0, result);
}

/* The first active lane's value counts. One that is not in the table leaves the rounding undefined. */
void lower_set_rounding(Lower *l, const Inst *inst)
{
    const Val wanted = first_lane(l, low(value_of(l, 0)));
    Val fields = constant(COUNT(flt_rounds));

    (void)inst;
    for (u32 i = 0; i < COUNT(flt_rounds); i++)
        fields = choose(l, COMPARE(u32, wanted, EQUAL, constant(flt_rounds[i])), constant(i), fields);
    undefined_if(l, COMPARE(u32, fields, EQUAL, constant(COUNT(flt_rounds))), EXCUSE_no_such_rounding);
    write_unit(l, UNIT_MODE, with_field(l, read_unit(l, UNIT_MODE), fields, MODE_ROUND_F32, MODE_PAIR_BITS));
}
