#include "sim/hazards/allotment.h"

#include "isa/mir/assembly.h"
#include "isa/mir/print.h"
#include "isa/mir/query.h"

/* The registers of one file that the code needs, and the kernel's instruction that needs the last of them. */
typedef struct {
    u32 count;
    const Inst *inst;
} Need;

typedef struct {
    Arena *arena;
    const Function *kernel;
    const Allotment *allotment;
    Names seen;
    VEC(struct Callee {
        const Function *function;
        const Inst *call;
    }) reached;
    Need sgprs, vgprs, agprs;
    bool uses_vcc, uses_flat_scratch;
    Findings findings;
} Survey;

static void report(Survey *survey, const Inst *inst, const char *why, const char *message)
{
    PUSH(survey->arena, survey->findings, {RULE_DESCRIPTOR, why, inst, .message = message});
}

static const Function *function_named(const Module *module, const Operand *operand)
{
    const IrSymbol *symbol = operand->kind == OPERAND_SYMBOL ? ir_find(&module->ir, operand->symbol) : NULL;
    const Function *function = symbol ? module_find(module, symbol->name) : NULL;

    return function && !function->is_entry ? function : NULL;
}

static void reach(Survey *survey, const Function *function, const Inst *call)
{
    if (!function || names_get(&survey->seen, function->name))
        return;
    names_add(survey->arena, &survey->seen, function->name, strlen(function->name), survey);
    PUSH(survey->arena, survey->reached, {function, call});
}

static void count_register(Survey *survey, const Operand *operand, const Inst *inst)
{
    const u32 unit = operand->phys.unit;
    Need *need = unit >= UNIT_VGPR ? &survey->vgprs : &survey->sgprs;
    u32 first = unit >= UNIT_VGPR ? UNIT_VGPR : UNIT_SGPR;

    survey->uses_vcc |= phys_covers(phys_reg(UNIT_VCC, 64), unit);
    survey->uses_flat_scratch |= phys_covers(phys_reg(UNIT_FLAT_SCR, 64), unit) && !(operand->flags & IS_IMPLICIT);
    if (unit >= UNIT_AGPR) {
        need = &survey->agprs;
        first = UNIT_AGPR;
    }
    const u32 count = unit - first + operand_units(operand);
    if (unit_is_numbered(unit) && !(operand->flags & IS_IMPLICIT) && count > need->count)
        *need = (Need){count, inst};
}

/* llc does not look into inline assembly, so a register that only its text names is its author's affair. */
static void survey_function(Survey *survey, const Function *function, const Inst *call)
{
    const Function *source = function->emission->source ?: function;
    const bool has_assembly = function_assembles_text(source);
    UnitSet named = {0};

    EACH_INST(inst, source)
        EACH_OPERAND(operand, inst)
            for (u32 word = 0; word < operand_units(operand); word++)
                bit_set(named.bits, operand->phys.unit + word);
    EACH_INST(inst, function) {
        EACH_OPERAND(operand, inst) {
            if (operand->kind == OPERAND_PHYSICAL &&
                (!has_assembly || bit_test(named.bits, operand->phys.unit + operand_units(operand) - 1)))
                count_register(survey, operand, call ?: inst);
            if (inst->opcode->traits & CALLS)
                reach(survey, function_named(function->module, operand), call ?: inst);
        }
    }
}

/* They lie at the end of the allocation (AMDGPUBaseInfo.cpp, getNumExtraSGPRs). */
static u32 special_sgprs(const Survey *survey)
{
    const Target target = survey->kernel->target;

    if (survey->uses_flat_scratch || target_has(target, HAS_GFX940))
        return 6;
    if (target.xnack)
        return 4;
    return survey->uses_vcc ? 2 : 0;
}

static void check_count(Survey *survey, Need need, u32 allotted, const char *what, const char *why)
{
    if (need.count > allotted)
        report(survey, need.inst, why,
               arena_printf(survey->arena, "the code needs %u %s, and its descriptor asks for %u", need.count, what,
                            allotted));
}

static void check_registers(Survey *survey, const Inst *first)
{
    const Function *kernel = survey->kernel;
    const Allotment *allotment = survey->allotment;
    Need sgprs = survey->sgprs;

    if (kernel->preloaded_sgprs && allotment->user_sgprs > sgprs.count)
        sgprs = (Need){allotment->user_sgprs, first};
    if (sgprs.count)
        sgprs.count += special_sgprs(survey);
    check_count(survey, survey->vgprs, allotment->vgprs, "VGPRs", "too few VGPRs");
    check_count(survey, survey->agprs, allotment->agprs, "AGPRs", "too few AGPRs");
    check_count(survey, sgprs, allotment->sgprs, "SGPRs, with the preloaded and special ones", "too few SGPRs");
}

/* The frames along the deepest chain of direct calls. `known` has those that are done, and 0 for those under way. */
static u32 stack_need(Arena *arena, Names *known, const Function *function, u32 depth)
{
    u32 *need = names_get(known, function->name), deepest = 0;

    if (need || depth > MIR_MAX_NESTING)
        return need ? *need : 0;
    need = NEW(arena, u32, 1);
    names_add(arena, known, function->name, strlen(function->name), need);
    EACH_INST(inst, function) {
        if (!(inst->opcode->traits & CALLS) || inst->opcode->traits & TERMINATOR)
            continue;
        EACH_OPERAND(operand, inst) {
            const Function *callee = function_named(function->module, operand);
            const u32 below = callee ? stack_need(arena, known, callee, depth + 1) : 0;
            deepest = MAX(deepest, below);
        }
    }
    *need = (u32)MIN((u64)function->stack_size + deepest, UINT32_MAX);
    return *need;
}

static void check_scratch(Survey *survey, const Function *function, const Inst *first)
{
    const Allotment *allotment = survey->allotment;
    const u32 stack =
        allotment->has_dynamic_stack ? function->stack_size : stack_need(survey->arena, &(Names){0}, function, 0);

    check_count(survey, (Need){stack, first}, allotment->scratch_bytes, "bytes of scratch", "too little scratch");
}

static void check_against_source(Survey *survey, const Function *source, const Inst *first)
{
    const Function *kernel = survey->kernel;

    check_count(survey, (Need){source->lds_size, first}, survey->allotment->lds_bytes, "bytes of LDS",
                "too little LDS");
    if (source->target.lanes != kernel->target.lanes)
        report(survey, first, "the descriptor has another wave size than the code", NULL);
}

static void mark_units(UnitSet *set, PhysReg reg, u32 count)
{
    for (u32 word = 0; word < count; word++)
        bit_set(set->bits, reg.unit + word);
}

/* In the first block, it is plain that a scalar load's address is none that the launch or the code has set up. */
static void check_first_loads(Survey *survey)
{
    const Function *kernel = survey->kernel;
    UnitSet set = {0};

    for (Argument argument = 0; argument < ARG_GROUP_X; argument++)
        mark_units(&set, kernel->arguments[argument].reg, words_for(kernel->arguments[argument].reg.bits));
    mark_units(&set, kernel->arguments[ARG_PRELOAD].reg, kernel->preloaded_sgprs);
    for (const Inst *inst = kernel->blocks.at[0]->first; inst; inst = inst->next) {
        const Operand *base = inst->opcode->row->family == FAMILY_SMEM ? inst_operand(inst, ROLE_SADDR) : NULL;
        if (inst->opcode->traits & (CALLS | INDEXED) || inst_is(inst, OP_UNKNOWN))
            return;
        if (base && operand_reads(base) && base->phys.unit < USER_SGPRS && !bit_test(set.bits, base->phys.unit)) {
            report(survey, inst, "a missing user SGPR",
                   arena_printf(survey->arena, "loads through %s, where its descriptor asks for no pointer",
                                phys_text(survey->arena, base->phys)));
            return;
        }
        EACH_OPERAND(operand, inst)
            if (operand_defines(operand))
                mark_units(&set, operand->phys, operand_units(operand));
    }
}

static bool has_arguments_in_place(const Function *kernel, const Function *source)
{
    for (Argument argument = 0; argument < ARG_GROUP_X; argument++)
        if (source->arguments[argument].reg.bits &&
            !phys_equal(source->arguments[argument].reg, kernel->arguments[argument].reg))
            return false;
    return true;
}

Findings find_shortfalls(Arena *arena, const Function *function)
{
    const Emission *emission = function->emission;
    const Inst *first = function->blocks.count ? function->blocks.at[0]->first : NULL;

    if (!emission || !emission->allotment || !first)
        return (Findings){0};
    Survey survey = {arena, function, emission->allotment};
    reach(&survey, function, NULL);
    for (u32 i = 0; i < survey.reached.count; i++)
        survey_function(&survey, survey.reached.at[i].function, survey.reached.at[i].call);
    check_registers(&survey, first);
    check_scratch(&survey, emission->source ?: function, first);
    if (emission->source)
        check_against_source(&survey, emission->source, first);
    /* Its source may load through an undefined pointer. */
    if (!emission->source || !has_arguments_in_place(function, emission->source))
        check_first_loads(&survey);
    if (emission->misplaced_argument)
        report(&survey, first, "a misplaced argument", emission->misplaced_argument);
    return survey.findings;
}
