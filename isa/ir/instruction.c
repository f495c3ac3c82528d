/* Instructions and constant expressions, by LangRef. */
#include "isa/ir/translator.h"

typedef enum { WRAPS = 1, MAY_BE_EXACT = 2, MAY_BE_DISJOINT = 4, MAY_BE_NNEG = 8 } FlagKinds;
typedef enum { SPECIAL, INTEGER, FLOAT_PAIR, FLOAT_CONVERSION } Shape;

typedef struct {
    const char *opcode;
    Shape shape;
    FlagKinds flags;
} Row;

static const Row rows[] = {
    [LLVMAdd] = {"G_ADD", INTEGER, WRAPS},
    [LLVMSub] = {"G_SUB", INTEGER, WRAPS},
    [LLVMMul] = {"G_MUL", INTEGER, WRAPS},
    [LLVMShl] = {"G_SHL", INTEGER, WRAPS},
    [LLVMUDiv] = {"G_UDIV", INTEGER, MAY_BE_EXACT},
    [LLVMSDiv] = {"G_SDIV", INTEGER, MAY_BE_EXACT},
    [LLVMLShr] = {"G_LSHR", INTEGER, MAY_BE_EXACT},
    [LLVMAShr] = {"G_ASHR", INTEGER, MAY_BE_EXACT},
    [LLVMURem] = {"G_UREM", INTEGER},
    [LLVMSRem] = {"G_SREM", INTEGER},
    [LLVMAnd] = {"G_AND", INTEGER},
    [LLVMOr] = {"G_OR", INTEGER, MAY_BE_DISJOINT},
    [LLVMXor] = {"G_XOR", INTEGER},
    [LLVMTrunc] = {"G_TRUNC", INTEGER, WRAPS},
    [LLVMZExt] = {"G_ZEXT", INTEGER, MAY_BE_NNEG},
    [LLVMSExt] = {"G_SEXT", INTEGER},
    [LLVMPtrToInt] = {"G_PTRTOINT", INTEGER},
    [LLVMIntToPtr] = {"G_INTTOPTR", INTEGER},
#if LLVM_VERSION_MAJOR >= 22
    [LLVMPtrToAddr] = {"G_PTRTOINT", INTEGER},
#endif
    [LLVMExtractElement] = {"G_EXTRACT_VECTOR_ELT", INTEGER},
    [LLVMInsertElement] = {"G_INSERT_VECTOR_ELT", INTEGER},
    [LLVMFAdd] = {"G_FADD", FLOAT_PAIR},
    [LLVMFSub] = {"G_FSUB", FLOAT_PAIR},
    [LLVMFMul] = {"G_FMUL", FLOAT_PAIR},
    [LLVMFDiv] = {"G_FDIV", FLOAT_PAIR},
    [LLVMFRem] = {"G_FREM", FLOAT_PAIR},
    [LLVMFPToUI] = {"G_FPTOUI", FLOAT_CONVERSION},
    [LLVMFPToSI] = {"G_FPTOSI", FLOAT_CONVERSION},
    [LLVMUIToFP] = {"G_UITOFP", FLOAT_CONVERSION, MAY_BE_NNEG},
    [LLVMSIToFP] = {"G_SITOFP", FLOAT_CONVERSION},
    [LLVMFPTrunc] = {"G_FPTRUNC", FLOAT_CONVERSION},
    [LLVMFPExt] = {"G_FPEXT", FLOAT_CONVERSION},
};

const char *float_flags_text(Translator *t, LLVMValueRef value)
{
    static const struct {
        LLVMFastMathFlags flag;
        const char *word;
    } words[] = {{LLVMFastMathNoNaNs, "nnan"},
                 {LLVMFastMathNoInfs, "ninf"},
                 {LLVMFastMathNoSignedZeros, "nsz"},
                 {LLVMFastMathAllowReciprocal, "arcp"},
                 {LLVMFastMathAllowContract, "contract"},
                 {LLVMFastMathApproxFunc, "afn"},
                 {LLVMFastMathAllowReassoc, "reassoc"}};
    const char *text = "";

    if (!LLVMIsAInstruction(value) || !LLVMCanValueUseFastMathFlags(value))
        return text;
    for (u32 i = 0; i < COUNT(words); i++)
        if (LLVMGetFastMathFlags(value) & words[i].flag)
            text = arena_printf(&t->arena, "%s%s ", text, words[i].word);
    return text;
}

/* The C API shows no flags of a constant expression. */
static const char *flagged_opcode(Translator *t, LLVMValueRef value, Row row)
{
    const FlagKinds kinds = LLVMIsAInstruction(value) ? row.flags : 0;

    return arena_printf(&t->arena, "%s%s%s%s%s%s", kinds & WRAPS && LLVMGetNUW(value) ? "nuw " : "",
                        kinds & WRAPS && LLVMGetNSW(value) ? "nsw " : "",
                        kinds & MAY_BE_EXACT && LLVMGetExact(value) ? "exact " : "",
                        kinds & MAY_BE_DISJOINT && LLVMGetIsDisjoint(value) ? "disjoint " : "",
                        kinds & MAY_BE_NNEG && LLVMGetNNeg(value) ? "nneg " : "", row.opcode);
}

static Regs plain_operation(Translator *t, LLVMValueRef value, const char *opcode)
{
    Regs sources = {0};

    for (u32 i = 0; i < (u32)LLVMGetNumOperands(value); i++)
        PUSH(&t->arena, sources, operand_reg(t, value, i));
    return emit_all(t, LLVMTypeOf(value), arena_printf(&t->arena, "%s %s", opcode, list_text(t, sources)));
}

static Reg integer_comparison(Translator *t, LLVMValueRef value)
{
    static const char *const predicates[] = {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
    const Reg a = operand_reg(t, value, 0), b = operand_reg(t, value, 1);

    return compared(t,
                    arena_printf(&t->arena, "%sG_ICMP intpred(%s)", LLVMGetICmpSameSign(value) ? "samesign " : "",
                                 predicates[LLVMGetICmpPredicate(value) - LLVMIntEQ]),
                    a, b);
}

static Regs float_comparison(Translator *t, LLVMValueRef value)
{
    static const char *const predicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                             "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};

    return float_operation(
        t, value, arena_printf(&t->arena, "G_FCMP floatpred(%s),", predicates[LLVMGetFCmpPredicate(value)]), 2);
}

static Regs selection(Translator *t, LLVMValueRef value)
{
    const Reg condition = operand_reg(t, value, 0);
    const Regs chosen = regs_of(t, operand_of(value, 1)), otherwise = regs_of(t, operand_of(value, 2));
    const Leaves leaves = leaves_of(t, LLVMTypeOf(value));
    const char *flags = float_flags_text(t, value);
    Regs results = {0};

    for (u32 i = 0; i < leaves.count; i++) {
        /* Flags would read a bfloat as a half. */
        const bool widens = *flags && is_bfloat(leaves.at[i].type);
        const Reg a = widens ? computable(t, chosen.at[i], leaves.at[i].type) : chosen.at[i];
        const Reg b = widens ? computable(t, otherwise.at[i], leaves.at[i].type) : otherwise.at[i];
        const Reg result = emit(t, a.type, "%sG_SELECT %s, %s, %s", flags, condition.name, a.name, b.name);
        PUSH(&t->arena, results, widens ? resized(t, with_number(t, "G_LSHR", result, 16), 16, NULL) : result);
    }
    return results;
}

static Regs frozen(Translator *t, LLVMValueRef value)
{
    const Regs sources = regs_of(t, operand_of(value, 0));
    Regs results = {0};

    EACH(source, sources)
        PUSH(&t->arena, results, emit(t, source->type, "G_FREEZE %s", source->name));
    return results;
}

static Reg shuffle(Translator *t, LLVMValueRef value)
{
    const Reg a = operand_reg(t, value, 0), b = operand_reg(t, value, 1);
    Regs mask = {0};

    if (!LLVMIsAInstruction(value))
        refuse(t, "CONSTANT_OF_THIS_KIND");
    for (u32 i = 0; i < LLVMGetNumMaskElements(value); i++) {
        const int chosen = LLVMGetMaskValue(value, i);
        PUSH(&t->arena, mask, {chosen < 0 ? "undef" : arena_printf(&t->arena, "%d", chosen)});
    }
    return emit(t, llt_of(t, LLVMTypeOf(value)), "G_SHUFFLE_VECTOR %s, %s, shufflemask(%s)", a.name, b.name,
                list_text(t, mask));
}

/* How many of the aggregate's leaves come before the member that extractvalue or insertvalue names. */
static u32 leaves_before(Translator *t, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(operand_of(value, 0));
    u32 count = 0;

    for (u32 level = 0; level < LLVMGetNumIndices(value); level++) {
        const u32 index = LLVMGetIndices(value)[level];
        if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
            type = LLVMGetElementType(type);
            count += index * leaves_of(t, type).count;
            continue;
        }
        for (u32 i = 0; i < index; i++)
            count += leaves_of(t, LLVMStructGetTypeAtIndex(type, i)).count;
        type = LLVMStructGetTypeAtIndex(type, index);
    }
    return count;
}

static Regs extracted_member(Translator *t, LLVMValueRef value)
{
    const Regs whole = regs_of(t, operand_of(value, 0));
    const u32 count = leaves_of(t, LLVMTypeOf(value)).count;

    return count ? (Regs){whole.at + leaves_before(t, value), count, count} : (Regs){0};
}

static Regs with_member(Translator *t, LLVMValueRef value)
{
    const Regs old = regs_of(t, operand_of(value, 0)), member = regs_of(t, operand_of(value, 1));
    const u32 first = leaves_before(t, value);
    Regs whole = {0};

    for (u32 i = 0; i < old.count; i++)
        PUSH(&t->arena, whole, i >= first && i < first + member.count ? member.at[i - first] : old.at[i]);
    return whole;
}

static Regs special_operation(Translator *t, LLVMValueRef value, LLVMOpcode opcode)
{
    LLVMTypeRef type = LLVMTypeOf(value);

    switch (opcode) {
    case LLVMICmp:
        return only(t, integer_comparison(t, value));
    case LLVMFCmp:
        return float_comparison(t, value);
    case LLVMFNeg:
        return only(t, float_sign(t, value, "G_FNEG"));
    case LLVMSelect:
        return selection(t, value);
    case LLVMFreeze:
        return frozen(t, value);
    case LLVMShuffleVector:
        return only(t, shuffle(t, value));
    case LLVMExtractValue:
        return extracted_member(t, value);
    case LLVMInsertValue:
        return with_member(t, value);
    case LLVMBitCast:
        return only(t, reinterpreted(t, operand_reg(t, value, 0), llt_of(t, type)));
    case LLVMAddrSpaceCast:
        return only(t, cast_pointer(t, operand_reg(t, value, 0), llt_of(t, type)));
    case LLVMGetElementPtr:
        return only(t, translate_address(t, value));
    case LLVMAlloca:
        return only(t, translate_alloca(t, value));
    case LLVMLoad:
        return with_load_promises(t, value,
                                  load_value(t, value, type, operand_reg(t, value, 0), LLVMGetAlignment(value)));
    case LLVMStore: {
        const Regs stored = regs_of(t, operand_of(value, 0));
        store_value(t, value, LLVMTypeOf(operand_of(value, 0)), stored, operand_reg(t, value, 1),
                    LLVMGetAlignment(value));
        return (Regs){0};
    }
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return translate_atomic(t, value);
    case LLVMFence:
        translate_fence(t, value);
        return (Regs){0};
    case LLVMCall:
        return LLVMIsAIntrinsicInst(value) ? translate_intrinsic(t, value) : translate_call(t, value);
    default:
        refuse(t, opcode == LLVMVAArg ? "VARIADIC_ARGUMENTS" : "EXCEPTION_HANDLING");
    }
}

Regs translate_operation(Translator *t, LLVMValueRef value, LLVMOpcode opcode)
{
    const Row row = opcode < COUNT(rows) ? rows[opcode] : (Row){.shape = SPECIAL};

    switch (row.shape) {
    case INTEGER:
        return plain_operation(t, value, flagged_opcode(t, value, row));
    case FLOAT_PAIR:
        return float_operation(t, value, row.opcode, 2);
    case FLOAT_CONVERSION:
        return only(t, float_conversion(t, value, flagged_opcode(t, value, row)));
    default:
        return special_operation(t, value, opcode);
    }
}
