/* The intrinsics that give what a launch has decided. */
#include "isa/mir/query.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/control/calls.h"
#include "sim/lower/lowerings.h"

static bool is_withheld(const Function *function, Argument argument)
{
    const IrSymbol *ir = function->ir;
    const char *waiver = launch_argument(argument)->waiver;

    /* A kernel always has these, and is marked as not needing them even where it does. */
    if ((argument == ARG_ITEM_X || argument == ARG_GROUP_X) && ir && function_is_kernel(function))
        return false;
    if (waiver && argument != ARG_LDS_KERNEL_ID && ir_attribute(ir, waiver))
        return true;
    if (argument_is_group_id(argument))
        return ir && !function_is_kernel(function) && !function->arguments[argument].reg.bits &&
               !function->target.architected_sgprs;
    if (!argument_is_item_id(argument))
        return false;
    /* An id needs no register where the workgroup's shape makes it 0. */
    const bool is_always_zero = ir && ir->required_block[argument - ARG_ITEM_X] == 1;
    return !function->arguments[argument].reg.bits && !is_always_zero;
}

static Val given_value_of(Lower *l, Argument argument)
{
    if (argument == ARG_KERNARG_PTR && !l->function->is_entry && l->function->ir)
        return NOTHING;
    if (argument == ARG_LDS_KERNEL_ID && l->function != l->program->function)
        return read_unit(l, launch_argument(argument)->reg.unit);
    const Val given = launch_value(l, argument);
    return poison_if(l, given.shape[1] ? given : with_promised_result(l, given, 32),
                     constant(is_withheld(l->function, argument)), EXCUSE_withheld_input);
}

void lower_launch_argument(Lower *l, const Inst *inst)
{
    (void)inst;
    set_result(l, 0, given_value_of(l, l->argument));
}

void lower_wave_size(Lower *l, const Inst *inst)
{
    (void)inst;
    set_result(l, 0, constant(l->target.lanes));
}
