/* The intrinsics that test or make pointers, and the counters in LDS. */
#include "sim/lower/generic/pointers.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/intrinsics/arguments.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/memory/access.h"

void lower_aperture_test(Lower *l, const Inst *inst)
{
    const Val aperture = high(narrow(cast_address(l, wide_zero(l, 32), l->argument, SPACE_FLAT, false)));

    (void)inst;
    set_result(l, 0, COMPARE(u32, high(value(l, 0)), EQUAL, aperture));
}

void lower_nonnull_cast(Lower *l, const Inst *inst)
{
    write_generic(
        l, inst->operands,
        cast_address(l, argument(l, 0), type_of(l, operand_at(l, 2)).space, type_of(l, operand_at(l, 0)).space, false));
}

void lower_make_descriptor(Lower *l, const Inst *inst)
{
    enum { BASE_BITS = 48 };
    const Wide descriptor = wide_zero(l, pointer_bits(SPACE_BUFFER_RESOURCE));

    wide_place(l, descriptor, wide_slice(l, argument(l, 0), 0, BASE_BITS), 0);
    wide_place(l, descriptor, wide_resize(l, argument(l, 1), 64 - BASE_BITS, EXTEND_ZERO), BASE_BITS);
    descriptor.words[2] = low(value(l, 2));
    descriptor.words[3] = low(value(l, 3));
    /* A fat pointer has its offset, here 0, below the descriptor. */
    const u32 bits = type_of(l, operand_at(l, 0)).bits;
    const Wide result = wide_zero(l, bits);
    wide_place(l, result, descriptor, bits - pointer_bits(SPACE_BUFFER_RESOURCE));
    write_generic(l, inst->operands, result);
}

void lower_counter(Lower *l, const Inst *inst)
{
    if (type_of(l, operand_at(l, 2)).space != SPACE_LDS)
        unsupported(l, "%s in GDS", inst_name(inst));
    set_result(l, 0, append_counter(l, uniform(l, value(l, 0)), l->argument));
}
