/* The edits that reduction tries. None need keep what the function does. */
#include "isa/ir/edit/edit.h"

/* A page has about so many instructions in all its specimens, within bounds. */
enum { PAGE_INSTRUCTIONS = 60000, FEWEST_IN_PAGE = 32, MOST_IN_PAGE = 1500 };

/* Returns whether it changed anything. It may erase its instruction, and only a ONE_AT_A_TIME edit erases others. */
typedef bool Cut(Editor *e, LLVMValueRef instruction, u32 variant);

static bool is_in_subject(const Editor *e, LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)) == e->function;
}

static bool replace(LLVMValueRef instruction, LLVMValueRef value)
{
    LLVMReplaceAllUsesWith(instruction, value);
    erase(instruction);
    return true;
}

/* An access through null would be undefined behaviour. */
static bool is_pointer(LLVMValueRef value) { return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind; }

enum { ANY_INPUT, UNIFORM_INPUT, ZERO };

static bool make_leaf(Editor *e, LLVMValueRef instruction, u32 leaf)
{
    if (LLVMIsATerminatorInst(instruction))
        return false;
    if (!LLVMGetFirstUse(instruction)) {
        erase(instruction);
        return true;
    }
    if (!is_plain_value(instruction))
        return false;
    if (leaf == ZERO || !is_in_subject(e, instruction))
        return !is_pointer(instruction) && replace(instruction, LLVMConstNull(LLVMTypeOf(instruction)));
    replace(instruction, add_parameter(e, LLVMTypeOf(instruction)));
    set_inreg(e, LLVMCountParams(e->function) - 1, leaf == UNIFORM_INPUT && !is_kernel(e->function));
    return true;
}

static bool bypass(Editor *e, LLVMValueRef instruction, u32 index)
{
    LLVMValueRef source = index < (u32)LLVMGetNumOperands(instruction) ? operand_of(instruction, index) : NULL;

    (void)e;
    return source && source != instruction && LLVMTypeOf(source) == LLVMTypeOf(instruction) &&
           !LLVMIsAFunction(source) && replace(instruction, source);
}

static bool take_branch(Editor *e, LLVMValueRef instruction, u32 side)
{
    if ((!LLVMIsABranchInst(instruction) && !LLVMIsASwitchInst(instruction)) || LLVMGetNumSuccessors(instruction) < 2)
        return false;
    LLVMPositionBuilderBefore(e->builder, instruction);
    LLVMBuildBr(e->builder, LLVMGetSuccessor(instruction, side));
    erase(instruction);
    return true;
}

static void drop_metadata(LLVMValueRef instruction)
{
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMInstructionGetAllMetadataOtherThanDebugLoc(instruction, &count);

    for (u32 i = 0; i < count; i++)
        LLVMSetMetadata(instruction, LLVMValueMetadataEntriesGetKind(entries, i), NULL);
    LLVMDisposeValueMetadataEntries(entries);
}

static void drop_attribute(LLVMValueRef function, LLVMAttributeIndex index, LLVMAttributeRef attribute)
{
    unsigned length;

    if (LLVMIsStringAttribute(attribute)) {
        const char *kind = LLVMGetStringAttributeKind(attribute, &length);
        LLVMRemoveStringAttributeAtIndex(function, index, kind, length);
    } else {
        LLVMRemoveEnumAttributeAtIndex(function, index, LLVMGetEnumAttributeKind(attribute));
    }
}

static bool drop_flags(Editor *e, LLVMValueRef instruction, u32 unused)
{
    (void)e, (void)unused;
    drop_metadata(instruction);
    if (LLVMCanValueUseFastMathFlags(instruction))
        LLVMSetFastMathFlags(instruction, LLVMFastMathNone);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMTrunc:
        LLVMSetNSW(instruction, false);
        LLVMSetNUW(instruction, false);
        break;
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMLShr:
    case LLVMAShr:
        LLVMSetExact(instruction, false);
        break;
    case LLVMOr:
        LLVMSetIsDisjoint(instruction, false);
        break;
    case LLVMZExt:
        LLVMSetNNeg(instruction, false);
        break;
    case LLVMLoad:
    case LLVMStore:
        LLVMSetVolatile(instruction, false);
        break;
    default:
        break;
    }
    return true;
}

/* A kernel returns nothing, so each work-item stores the value in its place of a new array. */
static void store_for_work_item(Editor *e, LLVMValueRef value)
{
    static const char name[] = "llvm.amdgcn.workitem.id.x";
    LLVMValueRef array = add_parameter(e, LLVMPointerTypeInContext(e->context, SPACE_GLOBAL));
    LLVMValueRef id = LLVMGetIntrinsicDeclaration(e->module, LLVMLookupIntrinsicID(name, strlen(name)), NULL, 0);
    LLVMValueRef item = LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(id), id, NULL, 0, "");

    LLVMBuildStore(e->builder, value, LLVMBuildGEP2(e->builder, LLVMTypeOf(value), array, &item, 1, ""));
    LLVMBuildRetVoid(e->builder);
}

static void return_instead(Editor *e, LLVMValueRef value)
{
    LLVMValueRef added = LLVMBuildRet(e->builder, value);

    set_result_type(e, LLVMTypeOf(value));
    EACH_BLOCK_OF(block, e->function) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        if (end == added || !LLVMIsAReturnInst(end))
            continue;
        erase(end);
        LLVMPositionBuilderAtEnd(e->builder, block);
        LLVMBuildRet(e->builder, LLVMConstNull(LLVMTypeOf(value)));
    }
}

enum { WITH_EFFECTS, WITHOUT_EFFECTS };

/* Ends the function after the instruction, with its value as the result. */
static bool stop_after(Editor *e, LLVMValueRef instruction, u32 effects)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);

    if (!is_plain_value(instruction) || LLVMIsATerminatorInst(instruction) || LLVMIsAAllocaInst(instruction) ||
        !is_in_subject(e, instruction))
        return false;
    while (LLVMGetLastInstruction(block) != instruction)
        erase(LLVMGetLastInstruction(block));
    const Values all = effects == WITH_EFFECTS ? (Values){0} : all_instructions(e);
    EACH(each, all)
        if (!is_plain_value(*each) && !LLVMIsATerminatorInst(*each))
            erase(*each);
    LLVMPositionBuilderAtEnd(e->builder, block);
    if (is_kernel(e->function))
        store_for_work_item(e, instruction);
    else
        return_instead(e, instruction);
    return true;
}

/* Keeps one element of a vector that is returned, and computes that alone. */
static bool keep_element(Editor *e, LLVMValueRef instruction, u32 element)
{
    if (!LLVMIsAReturnInst(instruction) || !LLVMGetNumOperands(instruction) || !is_in_subject(e, instruction))
        return false;
    LLVMValueRef vector = LLVMIsAInstruction(operand_of(instruction, 0));
    if (!vector || LLVMGetTypeKind(LLVMTypeOf(vector)) != LLVMVectorTypeKind ||
        element >= LLVMGetVectorSize(LLVMTypeOf(vector)))
        return false;
    LLVMPositionBuilderBefore(e->builder, instruction);
    stop_after(
        e,
        LLVMBuildExtractElement(e->builder, vector, LLVMConstInt(LLVMInt32TypeInContext(e->context), element, 0), ""),
        WITH_EFFECTS);
    run_passes(e, "function(scalarizer)");
    const Values all = all_instructions(e);
    EACH(each, all)
        if (LLVMIsAExtractElementInst(*each) && LLVMIsAArgument(operand_of(*each, 0)))
            make_leaf(e, *each, ANY_INPUT);
    return true;
}

static bool run_llvm_pass(Editor *e, LLVMValueRef unused, u32 which)
{
    static const char *const passes[] = {"function(instsimplify)", "function(simplifycfg)", "function(sroa)",
                                         "function(early-cse)", "cgscc(inline)"};
    const unsigned noinline = LLVMGetEnumAttributeKindForName("noinline", strlen("noinline"));

    (void)unused;
    for (LLVMValueRef function = LLVMGetFirstFunction(e->module); function; function = LLVMGetNextFunction(function))
        if (which == COUNT(passes) - 1)
            LLVMRemoveEnumAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, noinline);
    run_passes(e, passes[which]);
    return true;
}

enum { EVERY_ATTRIBUTE, ATTRIBUTE_VARIANTS = 24 };

/* The function's own come first, and then those of its result and parameters. */
static bool drop_attributes(Editor *e, LLVMValueRef unused, u32 which)
{
    u32 seen = 0;

    (void)unused;
    for (LLVMAttributeIndex index = (LLVMAttributeIndex)LLVMAttributeFunctionIndex;
         index != LLVMCountParams(e->function) + 1; index++) {
        const u32 count = LLVMGetAttributeCountAtIndex(e->function, index);
        LLVMAttributeRef *attributes = NEW(&e->arena, LLVMAttributeRef, count);
        LLVMGetAttributesAtIndex(e->function, index, attributes);
        for (u32 i = 0; i < count; i++)
            if (++seen == which || which == EVERY_ATTRIBUTE)
                drop_attribute(e->function, index, attributes[i]);
    }
    return seen >= which;
}

static bool make_callable(Editor *e, LLVMValueRef unused, u32 inputs)
{
    if (LLVMGetFunctionCallConv(e->function) == LLVMCCallConv)
        return false;
    drop_attributes(e, unused, EVERY_ATTRIBUTE);
    LLVMGlobalClearMetadata(e->function);
    LLVMSetFunctionCallConv(e->function, LLVMCCallConv);
    for (u32 i = 0; i < LLVMCountParams(e->function); i++)
        set_inreg(e, i, inputs == UNIFORM_INPUT);
    return true;
}

static bool only_tidy(Editor *e, LLVMValueRef unused, u32 variant)
{
    (void)e, (void)unused, (void)variant;
    return true;
}

typedef enum { ONCE, ONE_AT_A_TIME, IN_RUNS } Reach;

static const struct {
    Cut *cut;
    Reach reach;
    u32 variants;
} cuts[] = {
    {only_tidy, ONCE, 1},       {make_callable, ONCE, 2},       {drop_attributes, ONCE, ATTRIBUTE_VARIANTS},
    {run_llvm_pass, ONCE, 5},   {stop_after, ONE_AT_A_TIME, 2}, {keep_element, ONE_AT_A_TIME, 2},
    {bypass, ONE_AT_A_TIME, 3}, {make_leaf, IN_RUNS, 3},        {take_branch, IN_RUNS, 2},
    {drop_flags, IN_RUNS, 1},
};

typedef struct {
    u32 cut, variant, first, length;
    bool keeps_parameters; /* that are unused, since the others' registers may matter */
} Attempt;

typedef VEC(Attempt) Attempts;

/* Coarse ones first. A step of `length` gives runs of that length, and single instructions that far apart. */
static void list_attempts(Arena *arena, Attempts *attempts, u32 instructions, bool keeps_parameters)
{
    const u32 longest = round_up_to_power(instructions);

    for (u32 length = longest; length; length /= 2) {
        for (u32 cut = 0; cut < COUNT(cuts); cut++) {
            const Reach reach = cuts[cut].reach;
            for (u32 first = 0; first < instructions; first += length) {
                const bool is_new = length == longest || reach == IN_RUNS || (reach != ONCE && first / length % 2);
                for (u32 variant = 0; is_new && variant < cuts[cut].variants; variant++)
                    PUSH(arena, *attempts, {cut, variant, first, reach == IN_RUNS ? length : 1, keeps_parameters});
            }
        }
    }
}

static void print_if_smaller(LLVMModuleRef module, const char *function, Attempt attempt, u64 size)
{
    Editor e = editor_open(module, function);
    const Values all = all_instructions(&e);
    bool has_changed = false;

    for (u32 i = MIN(attempt.first + attempt.length, all.count); i-- > attempt.first;)
        has_changed |= cuts[attempt.cut].cut(&e, all.at[i], attempt.variant);
    if (has_changed) {
        drop_dead_code(&e);
        if (!attempt.keeps_parameters)
            drop_unused_parameters(&e);
        drop_unused_globals(&e);
        rename_values(&e);
        if (is_valid(&e) && specimen_size(&e) < size)
            print_specimen(&e);
    }
    editor_close(&e);
}

static bool has_unused_parameter(LLVMValueRef function)
{
    for (u32 i = 0; i < LLVMCountParams(function); i++)
        if (!LLVMGetFirstUse(LLVMGetParam(function, i)))
            return true;
    return false;
}

void print_cuts(LLVMModuleRef module, const char *function, u64 page)
{
    Editor whole = editor_open(module, function);
    const u32 instructions = all_instructions(&whole).count;
    const u64 per_page = MIN(MAX(PAGE_INSTRUCTIONS / instructions, (u32)FEWEST_IN_PAGE), (u32)MOST_IN_PAGE);
    Attempts attempts = {0};

    list_attempts(&whole.arena, &attempts, instructions, false);
    const u64 pages = (attempts.count + per_page - 1) / per_page;
    if (page >= pages && has_unused_parameter(whole.function)) {
        attempts.count = 0;
        list_attempts(&whole.arena, &attempts, instructions, true);
        page -= pages;
    }
    if (page < pages)
        putchar('\0');
    const u64 size = specimen_size(&whole);
    for (u64 i = page * per_page; i < MIN((page + 1) * per_page, attempts.count); i++)
        print_if_smaller(module, function, attempts.at[i], size);
    editor_close(&whole);
}
