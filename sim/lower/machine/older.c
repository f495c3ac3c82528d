/* Pseudos that only earlier releases have. */
#include "sim/lower/build/emit.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/float/mode.h"
#include "sim/lower/lowerings.h"

enum { TOWARD_POSITIVE = 1, TOWARD_NEGATIVE = 2 }; /* as in the MODE register */

static void truncate_toward(Lower *l, u32 direction)
{
    const Val value = narrow(read_bits(l, operand_at(l, 1)));

    set_rounding(l, constant(direction), 0);
    const Val result = OP1(f16_from_f32, value);
    set_rounding(l, NOTHING, 0);
    write_bits(l, operand_at(l, 0), wide(l, result, 16));
}

void lower_truncate_up(Lower *l, const Inst *inst)
{
    (void)inst;
    truncate_toward(l, TOWARD_POSITIVE);
}

void lower_truncate_down(Lower *l, const Inst *inst)
{
    (void)inst;
    truncate_toward(l, TOWARD_NEGATIVE);
}
