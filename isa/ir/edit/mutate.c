/* Small random changes to given functions, which keep them valid and near the pattern that they were written for. */
#include "isa/ir/edit/edit.h"

enum { MUTANTS_OF_ONE = 4, MOST_CHANGES = 3, MOST_DRAWS = 40 };

typedef struct {
    Editor *e;
    Random *random;
    LLVMValueRef instruction;
    u32 index; /* of an operand that may be replaced */
    LLVMValueRef operand;
    LLVMTypeRef type, element;
} Site;

/* Returns whether it changed anything. The builder stands before the instruction. */
typedef bool Mutation(const Site *site);

static bool is_integer(const Site *site) { return LLVMGetTypeKind(site->element) == LLVMIntegerTypeKind; }

static bool is_float(const Site *site)
{
    const LLVMTypeKind kind = LLVMGetTypeKind(site->element);
    return kind == LLVMHalfTypeKind || kind == LLVMBFloatTypeKind || kind == LLVMFloatTypeKind ||
           kind == LLVMDoubleTypeKind;
}

static bool set_operand(const Site *site, LLVMValueRef value)
{
    LLVMSetOperand(site->instruction, site->index, value);
    return value != site->operand;
}

static LLVMValueRef in_each_element(const Site *site, LLVMValueRef element)
{
    Values elements = {0};

    if (site->type == site->element)
        return element;
    for (u32 i = 0; i < LLVMGetVectorSize(site->type); i++)
        PUSH(&site->e->arena, elements, element);
    return LLVMConstVector(elements.at, elements.count);
}

static u32 width_of(const Site *site) { return MIN(LLVMGetIntTypeWidth(site->element), 64U); }

static LLVMValueRef integer(const Site *site, u64 value)
{
    return in_each_element(site, LLVMConstInt(site->element, value & low_bits(width_of(site)), false));
}

static u64 draw_integer(const Site *site)
{
    const u64 power = 1ULL << random_below(site->random, width_of(site)), sign = 1ULL << (width_of(site) - 1);
    const bool is_known = LLVMIsAConstantInt(site->operand) && LLVMGetIntTypeWidth(site->type) <= 64;
    const u64 old = is_known ? LLVMConstIntGetZExtValue(site->operand) : random_below(site->random, 64);
    const u64 values[] = {0,       1,       ~0ULL, sign, sign - 1, power,   power - 1,  -power,
                          old + 1, old - 1, -old,  ~old, old * 2,  old / 2, old ^ power};

    return PICK(site->random, values);
}

static bool use_constant(const Site *site)
{
    static const double floats[] = {
        0.0, -0.0, 1, -1, 0.5, 2, -2, 4, 255, __builtin_inf(), -__builtin_inf(), __builtin_nan("")};

    /* A constant is changed more readily than a value is lost. */
    if (!LLVMIsAConstant(site->operand) && !one_in(site->random, 4))
        return false;
    if (is_float(site))
        return set_operand(site, in_each_element(site, LLVMConstReal(site->element, PICK(site->random, floats))));
    return is_integer(site) && set_operand(site, integer(site, draw_integer(site)));
}

static bool use_other_value(const Site *site)
{
    LLVMValueRef picked = site->operand;
    Values known = {0};
    u32 found = 0;

    for (u32 i = 0; i < LLVMCountParams(site->e->function); i++)
        PUSH(&site->e->arena, known, LLVMGetParam(site->e->function, i));
    for (LLVMValueRef at = LLVMGetPreviousInstruction(site->instruction); at; at = LLVMGetPreviousInstruction(at))
        PUSH(&site->e->arena, known, at);
    EACH(value, known)
        if (LLVMTypeOf(*value) == site->type && one_in(site->random, ++found))
            picked = *value;
    return set_operand(site, picked);
}

static bool use_new_input(const Site *site)
{
    if (!is_integer(site) && !is_float(site))
        return false;
    set_operand(site, add_parameter(site->e, site->type));
    set_inreg(site->e, LLVMCountParams(site->e->function) - 1,
              !is_kernel(site->e->function) && one_in(site->random, 2));
    return true;
}

static bool swap_operands(const Site *site)
{
    LLVMValueRef before = site->index ? operand_of(site->instruction, site->index - 1) : NULL;

    if (!before || LLVMTypeOf(before) != site->type)
        return false;
    LLVMSetOperand(site->instruction, site->index - 1, site->operand);
    return set_operand(site, before);
}

static LLVMValueRef call_intrinsic(const Site *site, const char *name)
{
    LLVMTypeRef type = site->type;
    LLVMValueRef argument = site->operand;
    LLVMValueRef callee =
        LLVMGetIntrinsicDeclaration(site->e->module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);

    return LLVMBuildCall2(site->e->builder, LLVMGlobalGetValueType(callee), callee, &argument, 1, "");
}

/* With what the backend folds into an operand, or learns known bits from. */
static bool wrap_operand(const Site *site)
{
    static const LLVMOpcode masks[] = {LLVMAnd, LLVMAnd, LLVMOr, LLVMXor, LLVMAdd};
    static const LLVMOpcode shifts[] = {LLVMShl, LLVMLShr, LLVMAShr};
    static const char *const unary[] = {"llvm.fabs", "llvm.fabs", "llvm.canonicalize"};
    LLVMBuilderRef builder = site->e->builder;
    const bool takes_first = one_in(site->random, 2);

    if (LLVMIsAConstant(site->operand))
        return false;
    if (is_float(site))
        return set_operand(site, takes_first ? LLVMBuildFNeg(builder, site->operand, "")
                                             : call_intrinsic(site, PICK(site->random, unary)));
    if (!is_integer(site))
        return false;
    const LLVMOpcode opcode = takes_first ? PICK(site->random, masks) : PICK(site->random, shifts);
    const u64 constant = takes_first ? draw_integer(site) : random_below(site->random, width_of(site));
    return set_operand(site, LLVMBuildBinOp(builder, opcode, site->operand, integer(site, constant), ""));
}

static bool change_operation(const Site *site)
{
    static const LLVMOpcode of_integers[] = {LLVMAdd, LLVMSub, LLVMMul,  LLVMAnd, LLVMOr,
                                             LLVMXor, LLVMShl, LLVMLShr, LLVMAShr};
    static const LLVMOpcode of_floats[] = {LLVMFAdd, LLVMFSub, LLVMFMul};
    static const LLVMOpcode opposites[] = {
        [LLVMZExt] = LLVMSExt,     [LLVMSExt] = LLVMZExt,     [LLVMUIToFP] = LLVMSIToFP,
        [LLVMSIToFP] = LLVMUIToFP, [LLVMFPToUI] = LLVMFPToSI, [LLVMFPToSI] = LLVMFPToUI};
    LLVMBuilderRef builder = site->e->builder;
    LLVMValueRef old = site->instruction, first = operand_of(old, 0), new;
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(old);

    if (LLVMIsABinaryOperator(old))
        new = LLVMBuildBinOp(builder, is_float(site) ? PICK(site->random, of_floats) : PICK(site->random, of_integers),
                             first, operand_of(old, 1), "");
    else if (opcode == LLVMICmp)
        new = LLVMBuildICmp(builder, LLVMIntEQ + random_below(site->random, LLVMIntSLE - LLVMIntEQ + 1), first,
                            operand_of(old, 1), "");
    else if (opcode == LLVMFCmp)
        new = LLVMBuildFCmp(builder, LLVMRealOEQ + random_below(site->random, LLVMRealUNE), first, operand_of(old, 1),
                            "");
    else if (opcode < COUNT(opposites) && opposites[opcode])
        new = LLVMBuildCast(builder, opposites[opcode], first, LLVMTypeOf(old), "");
    else
        return false;
    LLVMReplaceAllUsesWith(old, new);
    erase(old);
    return true;
}

/* A second use, which a combine that rewrites the value must mind. */
static bool observe_operand(const Site *site)
{
    if (!LLVMIsAInstruction(site->operand) || !(is_integer(site) || is_float(site)))
        return false;
    LLVMBuildStore(site->e->builder, site->operand,
                   add_parameter(site->e, LLVMPointerTypeInContext(site->e->context, SPACE_GLOBAL)));
    return true;
}

static bool toggle_uniformity(const Site *site)
{
    LLVMValueRef function = site->e->function;

    for (u32 i = 0; !is_kernel(function) && i < LLVMCountParams(function); i++) {
        if (LLVMGetParam(function, i) == site->operand) {
            set_inreg(site->e, i, !attribute_at(function, i + 1, "inreg"));
            return true;
        }
    }
    return false;
}

static bool may_replace(LLVMValueRef instruction, u32 index)
{
    if (LLVMIsACallInst(instruction))
        return index < LLVMGetNumArgOperands(instruction) && !attribute_at(instruction, index + 1, "immarg");
    /* The other operands of these may have to be constants. */
    if (LLVMIsASwitchInst(instruction) || LLVMIsAGetElementPtrInst(instruction))
        return index == (LLVMIsASwitchInst(instruction) ? 0 : 1);
    return !LLVMIsAPHINode(instruction) && !LLVMIsAAllocaInst(instruction);
}

static void mutate_once(Editor *e, Random *random)
{
    static Mutation *const mutations[] = {use_constant,    use_constant,     use_constant,     use_other_value,
                                          use_new_input,   swap_operands,    wrap_operand,     wrap_operand,
                                          observe_operand, change_operation, change_operation, toggle_uniformity};
    Values instructions = {0};

    add_instructions(&e->arena, &instructions, e->function);
    for (u32 draw = 0; draw < MOST_DRAWS; draw++) {
        Site site = {e, random, instructions.at[random_below(random, instructions.count)]};
        const u32 operands = (u32)LLVMGetNumOperands(site.instruction);
        site.index = random_below(random, operands);
        if (!operands || !may_replace(site.instruction, site.index))
            continue;
        site.operand = operand_of(site.instruction, site.index);
        site.type = LLVMTypeOf(site.operand);
        site.element = LLVMGetTypeKind(site.type) == LLVMVectorTypeKind ? LLVMGetElementType(site.type) : site.type;
        LLVMPositionBuilderBefore(e->builder, site.instruction);
        if (is_plain_value(site.operand) && PICK(random, mutations)(&site))
            return;
    }
}

/* Where no change leaves it valid, that is the function as it is. */
static void print_mutant(Editor *original, Random *random)
{
    for (u32 draw = 0; draw < MOST_DRAWS; draw++) {
        Editor e = editor_open(original->module, name_of(original->function));
        for (u32 changes = 1 + random_below(random, MOST_CHANGES); changes; changes--)
            mutate_once(&e, random);
        const bool works = is_valid(&e);
        if (works)
            print_specimen(&e);
        editor_close(&e);
        if (works)
            return;
    }
    print_specimen(original);
}

void print_mutants(LLVMModuleRef module, u64 seed, u32 count)
{
    Random random = {seed};
    Arena arena = {0};
    Values defined = {0};

    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            PUSH(&arena, defined, function);
    for (u32 done = 0; defined.count && done < count; done += MUTANTS_OF_ONE) {
        Editor original = editor_open(module, name_of(defined.at[random_below(&random, defined.count)]));
        drop_unused_globals(&original);
        for (u32 i = done; i < MIN(done + MUTANTS_OF_ONE, count); i++)
            print_mutant(&original, &random);
        editor_close(&original);
    }
    arena_free(&arena);
}
