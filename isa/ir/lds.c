/* mirsim's layout of LDS. The variables that callable functions use come first, at the same addresses in each kernel
 * that reaches one. A kernel's own follow, and then the arrays without a size, which share an address. */
#include "isa/ir/translator.h"

#include <stdlib.h>
#include <xxhash.h>

enum { LARGEST_NATURAL_ALIGN = 16, LARGEST_VARIABLE = 1 << 24, LARGEST_LDS = 1 << 28 };

typedef struct {
    LLVMValueRef global;
    u32 size, align;
    bool is_shared;
    u32 address; /* where it is shared and has a size */
} Variable;

/* What one function does with LDS. */
typedef struct {
    Names addresses; /* of its own variables */
    u32 size, variables, dynamic_align;
    const Variable *last;
    bool reaches_shared;
} Use;

typedef struct LdsLayout {
    Names variables, uses;
    VEC(Use *) all_uses;
    u32 shared_size, shared_dynamic_align;
} LdsLayout;

typedef VEC(LLVMValueRef) Values;

static bool is_kernel(LLVMValueRef function)
{
    return convention_of(LLVMGetFunctionCallConv(function)) == CONVENTION_KERNEL;
}

static bool is_callable(LLVMValueRef function)
{
    return convention_row(convention_of(LLVMGetFunctionCallConv(function)))->start == STARTED_BY_CALL;
}

static Use *use_of_function(Unit *unit, LLVMValueRef function)
{
    Use *use = find_by_address(&unit->lds->uses, function);

    if (use)
        return use;
    const char *reserved = is_kernel(function) ? text_attribute(&unit->arena, function, "amdgpu-lds-size") : NULL;
    use = NEW(&unit->arena, Use, 1);
    use->size = (u32)MIN(strtoul(reserved ?: "0", NULL, 10), LARGEST_LDS);
    add_by_address(&unit->arena, &unit->lds->uses, function, use);
    PUSH(&unit->arena, unit->lds->all_uses, use);
    return use;
}

/* The functions that name the value, directly or through constants. */
static void add_users(Unit *unit, LLVMValueRef value, Values *functions)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user))
            PUSH(&unit->arena, *functions, LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)));
        else if (!LLVMIsAGlobalObject(user))
            add_users(unit, user, functions);
    }
}

static bool calls_through_pointer(LLVMValueRef function)
{
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst; inst = LLVMGetNextInstruction(inst))
            if (LLVMIsACallInst(inst) && !LLVMIsAGlobalValue(LLVMGetCalledValue(inst)) &&
                !LLVMIsAInlineAsm(LLVMGetCalledValue(inst)))
                return true;
    return false;
}

static void mark_callers(Unit *unit, Values pending)
{
    if (!pending.count)
        return;
    for (LLVMValueRef function = LLVMGetFirstFunction(unit->module); function; function = LLVMGetNextFunction(function))
        if (calls_through_pointer(function))
            PUSH(&unit->arena, pending, function);
    while (pending.count) {
        LLVMValueRef function = pending.at[--pending.count];
        Use *use = use_of_function(unit, function);
        if (!use->reaches_shared)
            add_users(unit, function, &pending);
        use->reaches_shared = true;
    }
}

/* The most aligned first, which wastes least. */
static int by_alignment(const void *first, const void *second)
{
    const Variable *a = first, *b = second;

    if (a->align != b->align)
        return a->align > b->align ? -1 : 1;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return strcmp(name_of(a->global), name_of(b->global));
}

static Variable describe(const Unit *unit, LLVMValueRef global)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    const u32 size = (u32)MIN(LLVMABISizeOfType(unit->layout, type), LARGEST_VARIABLE);
    const u32 asked = LLVMGetAlignment(global) ?: LLVMABIAlignmentOfType(unit->layout, type);

    return (Variable){global, size,
                      MAX(MIN(asked, (u32)LARGEST_VARIABLE), MIN(round_up_to_power(size), (u32)LARGEST_NATURAL_ALIGN))};
}

static u32 append(u32 *size, const Variable *variable)
{
    const u32 address = round_up(*size, variable->align);

    *size = MIN(address + variable->size, (u32)LARGEST_LDS);
    return address;
}

static void share_if_called(Unit *unit, Variable *variable, Values *sharers)
{
    LdsLayout *lds = unit->lds;
    Values users = {0};

    add_users(unit, variable->global, &users);
    EACH(user, users)
        variable->is_shared |= is_callable(*user);
    if (!variable->is_shared)
        return;
    EACH(user, users)
        PUSH(&unit->arena, *sharers, *user);
    if (variable->size)
        variable->address = append(&lds->shared_size, variable);
    else
        lds->shared_dynamic_align = MAX(lds->shared_dynamic_align, variable->align);
}

static void place_in_kernels(Unit *unit, const Variable *variable)
{
    Values users = {0};

    add_users(unit, variable->global, &users);
    EACH(user, users) {
        Use *use = use_of_function(unit, *user);
        if (use->last == variable)
            continue;
        use->last = variable;
        if (!variable->size) {
            use->dynamic_align = MAX(use->dynamic_align, variable->align);
            continue;
        }
        const u32 address = append(&use->size, variable);
        use->variables++;
        add_by_address(&unit->arena, &use->addresses, variable->global,
                       arena_copy(&unit->arena, &address, sizeof address));
    }
}

/* Where a callable function uses an array without a size, all its kernels must start that at one address. */
static void align_ends(LdsLayout *lds)
{
    u32 end = lds->shared_size, align = lds->shared_dynamic_align;

    EACH(use, lds->all_uses) {
        if ((*use)->reaches_shared) {
            end = MAX(end, (*use)->size);
            align = MAX(align, (*use)->dynamic_align);
        }
    }
    EACH(use, lds->all_uses) {
        if ((*use)->reaches_shared && lds->shared_dynamic_align)
            (*use)->size = round_up(end, align);
        else
            (*use)->size = round_up((*use)->size, (*use)->dynamic_align);
    }
}

void lay_out_lds(Unit *unit)
{
    LdsLayout *lds = unit->lds = NEW(&unit->arena, LdsLayout, 1);
    VEC(Variable) variables = {0};
    Values sharers = {0};

    for (LLVMValueRef global = LLVMGetFirstGlobal(unit->module); global; global = LLVMGetNextGlobal(global))
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == SPACE_LDS &&
            LLVMTypeIsSized(LLVMGlobalGetValueType(global)) && !metadata_of(unit, global, "absolute_symbol"))
            PUSH(&unit->arena, variables, describe(unit, global));
    if (!variables.count)
        return;
    qsort(variables.at, variables.count, sizeof *variables.at, by_alignment);
    EACH(variable, variables) {
        add_by_address(&unit->arena, &lds->variables, variable->global, variable);
        share_if_called(unit, variable, &sharers);
    }
    mark_callers(unit, sharers);
    EACH(use, lds->all_uses)
        (*use)->size = MAX((*use)->size, lds->shared_size);
    EACH(variable, variables)
        if (!variable->is_shared)
            place_in_kernels(unit, variable);
    align_ends(lds);
}

bool lds_address(Translator *t, LLVMValueRef global, u32 *address)
{
    const Variable *variable = find_by_address(&t->unit->lds->variables, global);

    if (LLVMIsAGlobalAlias(global) && LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == SPACE_LDS)
        refuse(t, "ALIAS_OF_LDS");
    if (!variable)
        return false;
    const Use *use = use_of_function(t->unit, t->function);
    if (!variable->size)
        *address = use->size;
    else if (variable->is_shared)
        *address = variable->address;
    else
        *address = *(const u32 *)find_by_address(&use->addresses, global);
    t->choices += XXH3_64bits_withSeed(name_of(global), strlen(name_of(global)), *address);
    return true;
}

u32 lds_size(Translator *t)
{
    const Use *use = use_of_function(t->unit, t->function);

    t->places_lds = use->reaches_shared || use->variables + (use->dynamic_align != 0) > 1;
    if (t->places_lds)
        leave_open(t, "where its LDS variables lie");
    return use->size;
}
