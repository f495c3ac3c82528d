/* Calls of intrinsics. LangRef's become generic opcodes; the target's keep their names. */
#include "isa/ir/translator.h"

typedef Regs Translation(Translator *t, LLVMValueRef call, const char *opcode);

static u32 argument_count(LLVMValueRef call) { return LLVMGetNumArgOperands(call); }

static bool is_metadata(LLVMValueRef value) { return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMMetadataTypeKind; }

/* Those before any metadata. */
static u32 value_count(LLVMValueRef call)
{
    u32 count = 0;

    while (count < argument_count(call) && !is_metadata(operand_of(call, count)))
        count++;
    return count;
}

static const char *metadata_text(Translator *t, LLVMValueRef call, u32 index)
{
    unsigned length;
    const char *text = LLVMGetMDString(operand_of(call, index), &length);

    return text ? arena_text(&t->arena, text, length) : "";
}

static Regs arguments_of(Translator *t, LLVMValueRef call, u32 count)
{
    Regs arguments = {0};

    for (u32 i = 0; i < count; i++) {
        LLVMValueRef argument = operand_of(call, i);
        if (attribute_at(call, i + 1, "immarg") && LLVMIsAConstantInt(argument))
            PUSH(&t->arena, arguments, {arena_printf(&t->arena, "%lld", LLVMConstIntGetSExtValue(argument))});
        else
            PUSH(&t->arena, arguments, reg_of(t, argument));
    }
    return arguments;
}

static Regs with_first_arguments(Translator *t, LLVMValueRef call, const char *opcode, u32 count)
{
    const char *arguments = list_text(t, arguments_of(t, call, count));

    return emit_all(t, LLVMTypeOf(call),
                    arena_printf(&t->arena, "%s%s %s", float_flags_text(t, call), opcode, arguments));
}

static Regs plain(Translator *t, LLVMValueRef call, const char *opcode)
{
    return with_first_arguments(t, call, opcode, value_count(call));
}

static Regs floating(Translator *t, LLVMValueRef call, const char *opcode)
{
    return float_operation(t, call, opcode, value_count(call));
}

static Regs conversion(Translator *t, LLVMValueRef call, const char *opcode)
{
    return only(t, float_conversion(t, call, opcode));
}

static Regs sign(Translator *t, LLVMValueRef call, const char *opcode) { return only(t, float_sign(t, call, opcode)); }

static Regs float_class(Translator *t, LLVMValueRef call, const char *opcode)
{
    const Reg value = computable(t, operand_reg(t, call, 0), LLVMTypeOf(operand_of(call, 0)));

    return only(t, emit(t, with_bits(value.type, 1), "%s %s, %llu", opcode, value.name,
                        LLVMConstIntGetZExtValue(operand_of(call, 1))));
}

static Regs constrained_comparison(Translator *t, LLVMValueRef call, const char *opcode)
{
    return float_operation(t, call, arena_printf(&t->arena, "%s floatpred(%s),", opcode, metadata_text(t, call, 2)), 2);
}

static Regs rounded_truncation(Translator *t, LLVMValueRef call, const char *opcode)
{
    /* In the order of LLVM's numbers. */
    static const char *const modes[] = {"round.towardzero", "round.tonearest", "round.upward", "round.downward"};
    const Reg source = operand_reg(t, call, 0);

    for (u32 i = 0; i < COUNT(modes); i++)
        if (equals(metadata_text(t, call, 1), modes[i]) && !is_bfloat(LLVMTypeOf(call)))
            return only(t, emit(t, llt_of(t, LLVMTypeOf(call)), "%s %s, %u", opcode, source.name, i));
    refuse(t, "ROUNDING_OF_THIS_KIND");
}

/* Without `reassoc` the elements are taken in order, after the start value. */
static Regs float_reduction(Translator *t, LLVMValueRef call, const char *opcode)
{
    if (is_bfloat(LLVMTypeOf(call)))
        refuse(t, "REDUCTION_OF_BFLOAT");
    if (!(LLVMGetFastMathFlags(call) & LLVMFastMathAllowReassoc))
        return plain(t, call, arena_printf(&t->arena, "G_VECREDUCE_SEQ_%s", opcode));
    const char *flags = float_flags_text(t, call);
    const Reg start = operand_reg(t, call, 0);
    const Reg rest = emit(t, start.type, "%sG_VECREDUCE_%s %s", flags, opcode, operand_reg(t, call, 1).name);
    return only(t, binary(t, arena_printf(&t->arena, "%sG_%s", flags, opcode), start, rest));
}

static Regs bit_count(Translator *t, LLVMValueRef call, const char *opcode)
{
    const char *suffix = LLVMIsNull(operand_of(call, 1)) ? "" : "_ZERO_UNDEF";

    return with_first_arguments(t, call, arena_printf(&t->arena, "%s%s", opcode, suffix), 1);
}

static Regs absolute(Translator *t, LLVMValueRef call, const char *opcode)
{
    const Reg value = operand_reg(t, call, 0), zero = number(t, value.type, 0);

    if (LLVMIsNull(operand_of(call, 1)))
        return with_first_arguments(t, call, opcode, 1);
    /* The least integer gives poison, as its negation does. */
    return only(t, binary(t, "G_SMAX", value, binary(t, "nsw G_SUB", zero, value)));
}

static Regs block_move(Translator *t, LLVMValueRef call, const char *opcode)
{
    translate_block_move(t, call, opcode);
    return (Regs){0};
}

static Regs lifetime(Translator *t, LLVMValueRef call, const char *opcode)
{
    const char *object = find_by_address(&t->objects, operand_of(call, argument_count(call) - 1));

    if (object)
        emit_line(t, "%s %s", opcode, object);
    return (Regs){0};
}

static Regs first_argument(Translator *t, LLVMValueRef call, const char *opcode)
{
    (void)opcode;
    return regs_of(t, operand_of(call, 0));
}

static Regs assumption(Translator *t, LLVMValueRef call, const char *opcode)
{
    (void)opcode;
    translate_assumption(t, call);
    return (Regs){0};
}

static Regs no_effect(Translator *t, LLVMValueRef call, const char *opcode)
{
    (void)opcode;
    return leaves_of(t, LLVMTypeOf(call)).count ? regs_of(t, LLVMGetUndef(LLVMTypeOf(call))) : (Regs){0};
}

static const struct {
    const char *name; /* after "llvm." */
    Translation *translate;
    const char *opcode;
} rows[] = {
#define ROW(name, translate, opcode) {name, translate, opcode},
#include "isa/ir/intrinsics.def"
#undef ROW
};

/* Without the types that it is overloaded on. */
static const char *base_name(Translator *t, LLVMValueRef callee)
{
    const char *name = name_of(callee);
    const unsigned id = LLVMGetIntrinsicID(callee);

    for (const char *dot = strchr(name + strlen("llvm."), '.'); dot; dot = strchr(dot + 1, '.'))
        if (id && LLVMLookupIntrinsicID(name, (size_t)(dot - name)) == id)
            return arena_text(&t->arena, name, (size_t)(dot - name));
    return name;
}

static bool accesses_memory(LLVMValueRef callee)
{
    LLVMAttributeRef effects = attribute_at(callee, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, "memory");

    return !effects || LLVMGetEnumAttributeValue(effects);
}

/* Bit 31 of the last argument makes the access volatile (IntrinsicsAMDGPU.td). */
static const char *buffer_memory_text(Translator *t, LLVMValueRef call, const Intrinsic *intrinsic)
{
    LLVMValueRef policy = argument_count(call) ? operand_of(call, argument_count(call) - 1) : NULL;
    const u32 access = intrinsic->operation == OP_UNKNOWN ? 0 : operation(intrinsic->operation)->access;

    if (!(access & (LOADS | STORES)) || !policy || !LLVMIsAConstantInt(policy))
        return "";
    return arena_printf(&t->arena, " :: (%s%s%sunknown-size, align 1%s, addrspace %u)",
                        LLVMConstIntGetSExtValue(policy) < 0 ? "volatile " : "", access & LOADS ? "load " : "",
                        access & STORES ? "store " : "", alias_text(t, call), SPACE_BUFFER_RESOURCE);
}

/* An intrinsic that reads a value through its first argument takes that to be aligned for the value's type
 * (SIISelLowering.cpp, getTgtMemIntrinsic). */
static const char *pointer_memory_text(Translator *t, LLVMValueRef call)
{
    LLVMTypeRef type = LLVMTypeOf(call);

    if (!argument_count(call) || LLVMGetTypeKind(LLVMTypeOf(operand_of(call, 0))) != LLVMPointerTypeKind ||
        leaves_of(t, type).count != 1 || !accesses_memory(LLVMGetCalledValue(call)))
        return "";
    const Llt pointer = operand_reg(t, call, 0).type;
    if (pointer.bits > 64)
        return "";
    return arena_printf(&t->arena, " :: (load (%s), align %u, addrspace %u)",
                        llt_text(t, llt_of(t, leaves_of(t, type).at[0].type)),
                        LLVMABIAlignmentOfType(t->unit->layout, type), pointer.space);
}

static Regs named_intrinsic(Translator *t, LLVMValueRef call, const char *name)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    const Intrinsic *intrinsic = intrinsic_derive(&t->arena, name);
    const bool is_convergent = attribute_at(callee, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, "convergent");
    const char *arguments = list_text(t, arguments_of(t, call, value_count(call)));
    const char *memory = pointer_memory_text(t, call);
    const bool has_effects = accesses_memory(callee) || LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind;

    /* An llc that does not know it either makes a call of it. */
    if (!LLVMGetIntrinsicID(callee))
        leave_open(t, "whether a name that this LLVM lacks is an intrinsic's");
    /* An ALU intrinsic's operation is chosen by its first argument's size, and would be a half's. */
    if (value_count(call) && LLVMGetTypeKind(LLVMTypeOf(operand_of(call, 0))) == LLVMBFloatTypeKind &&
        intrinsic_alu_operation(intrinsic->id, 16) != OP_UNKNOWN)
        refuse(t, "INTRINSIC_ON_BFLOAT");
    if (is_bfloat(LLVMTypeOf(call)) && intrinsic->operation == OP_ATOMIC_ADD_F32)
        refuse(t, "ATOMIC_ON_BFLOAT");
    return emit_all(t, LLVMTypeOf(call),
                    arena_printf(&t->arena, "%sG_INTRINSIC%s%s intrinsic(@%s)%s%s%s", float_flags_text(t, call),
                                 is_convergent ? "_CONVERGENT" : "", has_effects ? "_W_SIDE_EFFECTS" : "", name,
                                 *arguments ? ", " : "", arguments,
                                 *memory ? memory : buffer_memory_text(t, call, intrinsic)));
}

static i32 row_named(const char *name)
{
    for (u32 i = 0; i < COUNT(rows); i++)
        if (equals(name, rows[i].name))
            return (i32)i;
    return -1;
}

Regs translate_intrinsic(Translator *t, LLVMValueRef call)
{
    const char *name = base_name(t, LLVMGetCalledValue(call)), *rest = name + strlen("llvm.");
    i32 row = row_named(rest);

    /* MODE decides the rounding, and no exception is observed, so most are as their plain twins. */
    if (row < 0 && skip_prefix(&rest, "experimental.constrained."))
        row = row_named(rest);
    return with_result_promises(
        t, call, row < 0 ? named_intrinsic(t, call, name) : rows[row].translate(t, call, rows[row].opcode));
}
