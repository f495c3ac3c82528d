/* Generic opcodes whose row names another that does the work. */
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/generic/elements.h"
#include "sim/lower/generic/float.h"
#include "sim/lower/generic/integer.h"
#include "sim/lower/lowerings.h"
#include "sim/lower/machine/compute.h"

void lower_reduction(Lower *l, const Inst *inst)
{
    const OperationId id = l->argument;
    const Operand *vector = operand_at(l, inst->explicit_count - 1);
    const Llt type = type_of(l, vector);
    const Wide whole = read_generic(l, vector);
    ElementFunction *const combine = float_lane(id) ? float_element : integer_element;
    const bool has_start = inst->explicit_count > 2;
    Wide total = has_start ? source_at(l, 1) : wide_slice(l, whole, 0, type.bits);

    /* Without SEQ in its name, a float reduction may go in any order. */
    l->regroups_itself = inst_is(inst, OP_G_VECREDUCE_FADD) || inst_is(inst, OP_G_VECREDUCE_FMUL);
    for (u32 i = has_start ? 0 : 1; i < llt_elements(type); i++) {
        if (!type.bits || l->unsupported)
            break;
        const Wide in[MOST_SOURCES] = {total, wide_slice(l, whole, i * type.bits, type.bits)};
        Wide out[MOST_RESULTS] = {{.bits = type.bits}};
        combine(l, id, in, out);
        if (out[0].words)
            total = out[0];
    }
    l->regroups_itself = false;
    write_generic(l, operand_at(l, 0), wide_resize(l, total, llt_bits(type_of(l, operand_at(l, 0))), EXTEND_ANY));
}

void lower_as_valu(Lower *l, const Inst *inst)
{
    Val carry;
    Computation computation = {l->argument, .carry = inst->results > 1 ? &carry : NULL};

    for (u32 i = 0; i < operation_source_count(operation(computation.id)); i++)
        computation.sources[i] = narrow(source_at(l, inst->results + i));
    set_result(l, 0, compute_row(l, computation));
    if (computation.carry)
        set_result(l, 1, carry);
}
