#include "isa/mir/signature.h"

typedef struct {
    u32 next_sgpr, sgpr_end, next_vgpr, vgpr_end;
    bool skips_launch_sgprs;
} Allocator;

static Allocator allocator_for(Target target, Convention convention)
{
    const ConventionRow *row = convention_row(convention);
    const bool is_c = convention == CONVENTION_C;
    const u32 first_sgpr = is_c && !target.flat_scratch ? SCRATCH_DESCRIPTOR_SGPRS : row->first_sgpr;

    return (Allocator){first_sgpr, row->sgpr_end, 0, row->vgprs, .skips_launch_sgprs = is_c};
}

static bool next_register(Allocator *allocator, bool is_scalar, u32 *unit)
{
    if (allocator->skips_launch_sgprs && allocator->next_sgpr == SCRATCH_DESCRIPTOR_SGPRS)
        allocator->next_sgpr = launch_argument(ARG_LDS_KERNEL_ID)->reg.unit + 1U; /* the last of them */
    if (is_scalar && allocator->next_sgpr < allocator->sgpr_end)
        *unit = UNIT_SGPR + allocator->next_sgpr++;
    else if (allocator->next_vgpr < allocator->vgpr_end)
        *unit = UNIT_VGPR + allocator->next_vgpr++;
    else
        return false;
    return true;
}

ArgumentRegisters place_arguments(Target target, Convention convention, IrArguments arguments)
{
    Allocator allocator = allocator_for(target, convention);
    ArgumentRegisters registers = {0};

    EACH(argument, arguments) {
        u32 word = 0, unit;
        if (argument->is_copied) {
            registers.stack_bytes =
                round_up(registers.stack_bytes, argument->promise.align) + round_up(argument->size, 4);
            continue;
        }
        for (; word < argument->registers; word++) {
            if (!next_register(&allocator, argument->is_scalar, &unit))
                break;
            registers.at[registers.count++] = (ArgumentRegister){argument, word, unit};
        }
        registers.stack_bytes += (argument->registers - word) * 4;
    }
    return registers;
}

i32 find_argument_register(const ArgumentRegisters *registers, u32 unit)
{
    for (u32 i = 0; i < registers->count; i++)
        if (registers->at[i].unit == unit)
            return (i32)i;
    return -1;
}

void fit_registers(const IrArgument *argument, u32 *words, u32 count)
{
    const Promise *promise = &argument->promise;
    const bool is_packed = promise->bits == 16 && argument->elements > 1;
    const u32 step = promise->bits > 32 ? 2 : 1;

    for (u32 i = 0; i + step <= count; i += step) {
        const u64 fitted = promise_fit(promise, words[i] | (step == 2 ? (u64)words[i + 1] << 32 : 0));
        const u32 upper = is_packed ? (u32)promise_fit(promise, words[i] >> 16) : 0;
        words[i] = is_packed ? (u16)fitted | upper << 16 : (u32)fitted;
        if (step == 2)
            words[i + 1] = (u32)(fitted >> 32);
    }
}

static void add_promises(IrArgument *known, const IrArgument *more)
{
    Promise *promise = &known->promise;

    if (!promise->range_count) {
        memcpy(promise->ranges, more->promise.ranges, sizeof promise->ranges);
        promise->range_count = more->promise.range_count;
    }
    promise->excluded_classes |= more->promise.excluded_classes;
    promise->align = MAX(promise->align, more->promise.align);
    promise->is_nonnull |= more->promise.is_nonnull;
    promise->extends_zero |= more->promise.extends_zero;
    promise->extends_sign |= more->promise.extends_sign;
    known->is_captured &= more->is_captured;
    known->effects &= more->effects;
}

static void add_call(Arena *arena, IrCall *known, const IrCall *more, bool is_first)
{
    if (is_first) {
        known->result = more->result;
        EACH(argument, more->arguments)
            PUSH(arena, known->arguments, *argument);
    }
    known->effects &= more->effects;
    add_promises(&known->result, &more->result);
    for (u32 i = 0; i < MIN(known->arguments.count, more->arguments.count); i++)
        add_promises(&known->arguments.at[i], &more->arguments.at[i]);
}

IrCall describe_call(Arena *arena, const Function *caller, const char *callee)
{
    const IrModule *module = &caller->module->ir;
    const IrSymbol *declared = callee ? ir_find(module, callee) : NULL;
    IrCall known = {callee, .effects = READS_MEMORY | WRITES_MEMORY};
    u32 sources = 0;

    if (declared && declared->is_function) {
        add_call(arena, &known, &(IrCall){callee, declared->result, declared->arguments, declared->effects}, true);
        sources++;
    }
    if (!caller->ir)
        return known;
    EACH(call, caller->ir->calls) {
        const bool is_same_callee = call->callee ? declared && ir_find(module, call->callee) == declared : !callee;
        if (!is_same_callee)
            continue;
        add_call(arena, &known, call, sources == 0);
        sources++;
    }
    /* Calls through pointers may each have a signature of their own. */
    if (!callee && sources > 1)
        known.arguments.count = 0;
    return known;
}
