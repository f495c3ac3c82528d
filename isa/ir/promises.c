/* Attributes and metadata that promise something of a value. One that breaks its promise is poison (LangRef, "Parameter
 * Attributes"). */
#include "isa/ir/translator.h"

#include <stdlib.h>

typedef struct {
    u64 low, high; /* the first is in it, and the second is not; it may wrap */
} Interval;

typedef struct {
    VEC(Interval) ranges;
    u64 align, excluded_classes;
    bool is_nonnull;
} Promises;

static Reg poison_unless(Translator *t, Reg holds, Reg value)
{
    return selected(t, holds, value, poison(t, value.type));
}

static Reg within_ranges(Translator *t, Reg value, const Promises *promises)
{
    Reg holds = {0};

    EACH(range, promises->ranges) {
        const Reg distance = with_number(t, "G_SUB", value, range->low);
        const Reg is_in = compared(t, "G_ICMP intpred(ult)", distance, number(t, value.type, range->high - range->low));
        holds = holds.name ? binary(t, "G_OR", holds, is_in) : is_in;
    }
    return poison_unless(t, holds, value);
}

static Reg leaf_with_promises(Translator *t, Reg value, LLVMTypeRef type, const Promises *promises)
{
    if (promises->excluded_classes) {
        const Reg is_excluded = emit(t, with_bits(value.type, 1), "G_IS_FPCLASS %s, %u",
                                     computable(t, value, type).name, (u32)promises->excluded_classes);
        return selected(t, is_excluded, poison(t, value.type), value);
    }
    if (value.type.bits > 64)
        return value;
    if (promises->ranges.count)
        value = within_ranges(t, value, promises);
    if (promises->is_nonnull)
        value = poison_unless(t, compared(t, "G_ICMP intpred(ne)", value, number(t, value.type, 0)), value);
    if (promises->align > 1)
        value = emit(t, value.type, "G_ASSERT_ALIGN %s, %llu", value.name, (unsigned long long)promises->align);
    return value;
}

static Regs with_promises(Translator *t, Regs value, LLVMTypeRef type, const Promises *promises)
{
    const Leaves leaves = leaves_of(t, type);
    Regs kept = {0};

    for (u32 i = 0; i < leaves.count; i++)
        PUSH(&t->arena, kept, leaf_with_promises(t, value.at[i], leaves.at[i].type, promises));
    return kept;
}

/* The C API cannot take a range attribute apart, so it is printed on a declaration of its own: "range(i8 1, -5)". */
static Interval interval_of(Translator *t, LLVMAttributeRef range)
{
    LLVMContextRef context = t->unit->context;
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    LLVMValueRef bearer =
        LLVMAddFunction(module, "f", LLVMFunctionType(LLVMInt8TypeInContext(context), NULL, 0, false));
    char *comma;

    LLVMAddAttributeAtIndex(bearer, LLVMAttributeReturnIndex, range);
    char *text = LLVMPrintValueToString(bearer);
    const u64 low = (u64)strtoll(strchr(strstr(text, "range("), ' '), &comma, 10);
    const Interval interval = {low, (u64)strtoll(comma + 1, NULL, 10)};
    LLVMDisposeMessage(text);
    LLVMDisposeModule(module);
    return interval;
}

static u64 attribute_value(LLVMValueRef owner, LLVMAttributeIndex index, const char *name)
{
    LLVMAttributeRef attribute = attribute_at(owner, index, name);

    return attribute ? LLVMGetEnumAttributeValue(attribute) : 0;
}

static Promises of_attributes(Translator *t, LLVMValueRef owner, LLVMAttributeIndex index)
{
    LLVMAttributeRef range = attribute_at(owner, index, "range");
    Promises promises = {.align = attribute_value(owner, index, "align"),
                         attribute_value(owner, index, "nofpclass"),
                         attribute_at(owner, index, "nonnull") != NULL};

    if (range)
        PUSH(&t->arena, promises.ranges, interval_of(t, range));
    return promises;
}

static u64 node_value(LLVMValueRef node, u32 index)
{
    return node ? LLVMConstIntGetZExtValue(operand_of(node, index)) : 0;
}

static bool calls_definition(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);

    return LLVMIsAFunction(callee) && !LLVMIsDeclaration(callee);
}

Regs with_return_promises(Translator *t, LLVMValueRef value)
{
    const Promises promises = of_attributes(t, t->function, LLVMAttributeReturnIndex);

    return with_promises(t, regs_of(t, value), LLVMTypeOf(value), &promises);
}

/* Only the callee could rely on most of these, so an outside one is shown the value as it is. */
Regs with_argument_promises(Translator *t, LLVMValueRef call, u32 index)
{
    LLVMValueRef argument = operand_of(call, index);
    Promises promises = of_attributes(t, call, index + 1);

    if (!calls_definition(call) || attribute_at(call, index + 1, "byval") || LLVMIsAAllocaInst(argument))
        promises = (Promises){.excluded_classes = promises.excluded_classes};
    return with_promises(t, regs_of(t, argument), LLVMTypeOf(argument), &promises);
}

/* What a launch or an outside callee gives is drawn so that it keeps its promises. */
Regs with_result_promises(Translator *t, LLVMValueRef call, Regs result)
{
    const bool is_computed = LLVMIsAIntrinsicInst(call) ? LLVMGetNumArgOperands(call) : calls_definition(call);
    LLVMValueRef ranges = metadata_of(t->unit, call, "range");
    Promises promises = {.excluded_classes = attribute_value(call, LLVMAttributeReturnIndex, "nofpclass")};

    if (is_computed)
        promises = of_attributes(t, call, LLVMAttributeReturnIndex);
    result = with_promises(t, result, LLVMTypeOf(call), &promises);
    if (!is_computed || !ranges || result.at[0].type.bits > 64)
        return result;
    Promises listed = {0};
    for (u32 i = 0; i < LLVMGetMDNodeNumOperands(ranges); i += 2)
        PUSH(&t->arena, listed.ranges, {node_value(ranges, i), node_value(ranges, i + 1)});
    return with_promises(t, result, LLVMTypeOf(call), &listed);
}

/* !range and !nonnull go with the access itself, so that memory can be filled to suit them. */
Regs with_load_promises(Translator *t, LLVMValueRef load, Regs loaded)
{
    const Promises promises = {.align = node_value(metadata_of(t->unit, load, "align"), 0),
                               node_value(metadata_of(t->unit, load, "nofpclass"), 0)};

    return with_promises(t, loaded, LLVMTypeOf(load), &promises);
}

static Reg bundle_condition(Translator *t, LLVMOperandBundleRef bundle)
{
    size_t length;
    const char *tag = LLVMGetOperandBundleTag(bundle, &length), *name = arena_text(&t->arena, tag, length);
    const bool is_alignment = equals(name, "align");

    if (!is_alignment && !equals(name, "nonnull"))
        return (Reg){0};
    const Reg pointer = reg_of(t, LLVMGetOperandBundleArgAtIndex(bundle, 0));
    Reg address = reinterpreted(t, pointer, scalar_type(pointer.type.bits));
    const u32 bits = address.type.bits;
    if (!is_alignment)
        return compared(t, "G_ICMP intpred(ne)", address, number(t, address.type, 0));
    if (LLVMGetNumOperandBundleArgs(bundle) > 2)
        address = binary(t, "G_SUB", address,
                         resized(t, reg_of(t, LLVMGetOperandBundleArgAtIndex(bundle, 2)), bits, "G_SEXT"));
    const Reg align = resized(t, reg_of(t, LLVMGetOperandBundleArgAtIndex(bundle, 1)), bits, "G_ZEXT");
    return compared(t, "G_ICMP intpred(eq)", binary(t, "G_AND", address, with_number(t, "G_SUB", align, 1)),
                    number(t, address.type, 0));
}

void emit_assumption(Translator *t, Reg condition)
{
    emit_line(t, "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.assume), %s", condition.name);
}

void translate_assumption(Translator *t, LLVMValueRef call)
{
    Regs conditions = only(t, operand_reg(t, call, 0));

    for (u32 i = 0; i < LLVMGetNumOperandBundles(call); i++) {
        LLVMOperandBundleRef bundle = LLVMGetOperandBundleAtIndex(call, i);
        const Reg condition = bundle_condition(t, bundle);
        LLVMDisposeOperandBundle(bundle);
        if (condition.name)
            PUSH(&t->arena, conditions, condition);
    }
    EACH(condition, conditions)
        emit_assumption(t, *condition);
}
