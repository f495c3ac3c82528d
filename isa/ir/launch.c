/* What a launch hands to a kernel, and each caller on to its callee (AMDGPUUsage, "Non-Kernel Functions"). */
#include "isa/ir/translator.h"

/* A kernel asks for each by its meaning, so its own registers do not matter. */
static const char *const intrinsics[ARG_COUNT] = {
    [ARG_DISPATCH_PTR] = "dispatch.ptr",    [ARG_QUEUE_PTR] = "queue.ptr",    [ARG_DISPATCH_ID] = "dispatch.id",
    [ARG_IMPLICIT_PTR] = "implicitarg.ptr", [ARG_GROUP_X] = "workgroup.id.x", [ARG_GROUP_Y] = "workgroup.id.y",
    [ARG_GROUP_Z] = "workgroup.id.z",       [ARG_ITEM_X] = "workitem.id.x",   [ARG_ITEM_Y] = "workitem.id.y",
    [ARG_ITEM_Z] = "workitem.id.z",
};

static bool waives(LLVMValueRef function, Argument argument)
{
    const char *waiver = launch_argument(argument)->waiver;

    return waiver && LLVMGetStringAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, waiver,
                                                   (unsigned)strlen(waiver));
}

bool waives_launch_argument(LLVMValueRef function)
{
    for (Argument argument = 0; argument < ARG_COUNT; argument++)
        if (waives(function, argument))
            return true;
    return false;
}

static bool is_given(const Translator *t, Argument argument)
{
    const bool is_kernel = t->convention == CONVENTION_KERNEL;

    if (!launch_argument(argument)->reg.bits || (!is_kernel && t->convention != CONVENTION_C))
        return false;
    if (argument_is_group_id(argument) && t->target.architected_sgprs)
        return false;
    return !waives(t->function, argument) || (is_kernel && (argument == ARG_ITEM_X || argument == ARG_GROUP_X));
}

static const char *register_name(Translator *t, PhysReg reg)
{
    if (reg.unit >= UNIT_VGPR)
        return arena_printf(&t->arena, "$vgpr%u", reg.unit - UNIT_VGPR);
    return reg.bits == 32 ? arena_printf(&t->arena, "$sgpr%u", reg.unit)
                          : arena_printf(&t->arena, "$sgpr%u_sgpr%u", reg.unit, reg.unit + 1);
}

static bool makes_calls(LLVMValueRef function)
{
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst; inst = LLVMGetNextInstruction(inst))
            if (LLVMIsACallInst(inst) && !LLVMIsAIntrinsicInst(inst) && !LLVMIsAInlineAsm(LLVMGetCalledValue(inst)))
                return true;
    return false;
}

void take_launch_arguments(Translator *t)
{
    if (t->convention != CONVENTION_C || !makes_calls(t->function))
        return;
    for (Argument argument = 0; argument < ARG_COUNT; argument++) {
        const PhysReg reg = launch_argument(argument)->reg;
        t->stem = arena_printf(&t->arena, "%%%s", launch_argument(argument)->key);
        if (is_given(t, argument))
            t->launch[argument] = emit(t, scalar_type(reg.bits), "COPY %s", register_name(t, reg));
    }
}

/* As the register holds it. The name is NULL where the function has none to give. */
static Reg value_to_pass(Translator *t, Argument argument)
{
    const LaunchArgument *row = launch_argument(argument);

    if (t->convention != CONVENTION_KERNEL || !is_given(t, argument))
        return t->launch[argument];
    if (argument == ARG_QUEUE_PTR && release_predates(t->unit->release, SINCE_PASSED_QUEUE))
        return (Reg){0};
    if (argument == ARG_LDS_KERNEL_ID) {
        LLVMValueRef id = metadata_of(t->unit, t->function, "llvm.amdgcn.lds.kernel.id");
        return id && LLVMGetMDNodeNumOperands(id) == 1 ? reg_of(t, operand_of(id, 0)) : (Reg){0};
    }
    const Reg value =
        emit(t, scalar_type(row->reg.bits), "G_INTRINSIC intrinsic(@llvm.amdgcn.%s)", intrinsics[argument]);
    return row->mask & 1 ? value : with_number(t, "G_SHL", value, (u64)__builtin_ctz(row->mask));
}

static bool is_wanted(LLVMValueRef call, Argument argument)
{
    const char *waiver = launch_argument(argument)->waiver;
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));

    if (!waiver || (callee && waives(callee, argument)))
        return false;
    return !LLVMGetCallSiteStringAttribute(call, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, waiver,
                                           (unsigned)strlen(waiver));
}

/* The bits of an id that is not passed are undefined. */
static Reg packed_ids(Translator *t, LLVMValueRef call)
{
    Reg packed = {0};
    u32 missing = 0;

    for (Argument id = ARG_ITEM_X; id <= ARG_ITEM_Z; id++) {
        const u32 mask = launch_argument(id)->mask;
        const Reg value = is_wanted(call, id) ? value_to_pass(t, id) : (Reg){0};
        if (!value.name) {
            missing |= mask;
            continue;
        }
        const Reg field = with_number(t, "G_AND", value, mask);
        packed = packed.name ? binary(t, "G_OR", packed, field) : field;
    }
    if (!packed.name || !missing)
        return packed;
    return binary(t, "G_OR", packed, with_number(t, "G_AND", undefined(t, packed.type), missing));
}

static bool may_run_callee(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));

    return !callee || !LLVMIsDeclaration(callee);
}

const char *pass_launch_arguments(Translator *t, LLVMValueRef call)
{
    Reg values[ARG_COUNT] = {[ARG_ITEM_X] = packed_ids(t, call)};
    const char *uses = "";

    for (Argument argument = 0; argument < ARG_COUNT; argument++)
        if (!argument_is_item_id(argument) && is_wanted(call, argument))
            values[argument] = value_to_pass(t, argument);
    for (Argument argument = 0; argument < ARG_COUNT; argument++) {
        const PhysReg place = launch_argument(argument)->reg;
        const char *reg = register_name(t, place);
        /* A callee may still hand on what it was not given. */
        if (!values[argument].name && place.bits && is_wanted(call, argument) && may_run_callee(call) &&
            !(argument_is_item_id(argument) && argument != ARG_ITEM_X))
            emit_line(t, "%s = COPY %s", reg, undefined(t, scalar_type(place.bits)).name);
        if (!values[argument].name)
            continue;
        emit_line(t, "%s = COPY %s", reg, values[argument].name);
        uses = arena_printf(&t->arena, "%s, implicit %s", uses, reg);
    }
    return uses;
}

/* Only its ids are listed, for they say how many dimensions its launch may have. */
static ArgumentPlace kernel_place(const Translator *t, Argument argument)
{
    const LaunchArgument *row = launch_argument(argument);

    if (argument_is_group_id(argument))
        return (ArgumentPlace){row->reg, row->mask};
    if (!argument_is_item_id(argument))
        return (ArgumentPlace){0};
    if (target_has(t->target, HAS_PACKED_IDS))
        return (ArgumentPlace){phys_reg(UNIT_VGPR, 32), row->mask};
    return (ArgumentPlace){phys_reg(UNIT_VGPR + argument - ARG_ITEM_X, 32), ~0U};
}

Strings launch_argument_lines(Translator *t)
{
    Strings lines = {0};

    for (Argument argument = 0; argument < ARG_COUNT; argument++) {
        const LaunchArgument *row = launch_argument(argument);
        const ArgumentPlace place =
            t->convention == CONVENTION_KERNEL ? kernel_place(t, argument) : (ArgumentPlace){row->reg, row->mask};
        if (is_given(t, argument) && place.reg.bits)
            PUSH(&t->arena, lines,
                 arena_printf(&t->arena, "%s: { reg: '%s', mask: %u }", row->key, register_name(t, place.reg),
                              place.mask));
    }
    return lines;
}
