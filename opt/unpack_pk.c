/* Where VGPR pressure is over the budget, splits packed f32 operations, whose aligned pairs are harder to allocate than
 * two registers that live and die apart. */
#include "isa/mir/allocation.h"
#include "isa/mir/edit.h"
#include "isa/mir/query.h"
#include "isa/relatives.h"
#include "opt/pass.h"
#include "opt/webs.h"

typedef struct {
    u32 whole, halves[2];
    Inst *rebuild; /* the first of the instructions that put the pair together again */
} Split;

typedef struct {
    Function *function;
    PassContext *context;
    u32 vgpr_limit;
    VEC(Inst *) candidates;
    u32 region_start; /* among the candidates */
    bool region_exceeds_limit, is_ssa;
    const Block *block;
    VEC(Split) splits;
} Unpacker;

static bool bounds_region(const Inst *inst)
{
    const OperationId id = inst->opcode->id;
    return inst->opcode->traits & (CALLS | WRITES_MODE) || inst_writes_exec(inst) ||
           (id == OP_SCHED_BARRIER && inst->count && !inst->operands[0].value);
}

static void close_region(Unpacker *unpacker)
{
    if (!unpacker->region_exceeds_limit)
        unpacker->candidates.count = unpacker->region_start;
    unpacker->region_start = unpacker->candidates.count;
    unpacker->region_exceeds_limit = false;
}

static void find_candidate(void *context, const Inst *inst, Pressure pressure, const u64 *live)
{
    Unpacker *unpacker = context;

    (void)live;
    if (inst->block != unpacker->block || bounds_region(inst))
        close_region(unpacker);
    unpacker->block = inst->block;
    unpacker->region_exceeds_limit |= pressure.vgprs > unpacker->vgpr_limit;
    if (operation_unpacked(inst->opcode->id) != OP_UNKNOWN && !inst_is_bundled(inst) && inst->count < MAX_EXPLICIT &&
        !legality_of(unpacker->function, inst).rule)
        PUSH(&unpacker->context->scratch, unpacker->candidates, (Inst *)inst);
}

static Operand half_of(Operand operand, u32 half)
{
    operand.flags &= (u16)~IS_KILLED;
    operand.text = NULL;
    if (operand.kind == OPERAND_VIRTUAL)
        operand.sub = subreg_compose(operand.sub, subreg_word(half));
    else if (operand.kind == OPERAND_PHYSICAL)
        operand.phys = phys_part(operand.phys, subreg_word(half));
    else if (half)
        operand.value =
            operand.value < 0 && operand.value >= LEAST_INLINE_INTEGER ? -1 : 0; /* a constant is only 32 bits */
    return operand;
}

static Inst *build_half(Function *function, Inst *packed, u32 half, Operand result)
{
    Operand operands[2 * MAX_EXPLICIT] = {result};
    u32 count = 1;

    for (u32 source = 0; source < operation_source_count(packed->opcode->row); source++) {
        const u32 modifiers = inst_field(packed, ROLE_MODS0 + source);
        operands[count++] = immediate(modifiers & (half ? MOD_NEG_HI : MOD_NEG) ? MOD_NEG : 0);
        operands[count++] =
            half_of(*inst_operand(packed, ROLE_SRC0 + source), (modifiers & (half ? MOD_OP_SEL_HI : MOD_OP_SEL)) != 0);
    }
    operands[count++] = immediate(inst_field(packed, ROLE_CLAMP));
    operands[count++] = immediate(0);
    for (u32 i = packed->explicit_count; i < packed->count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it has operands */
        operands[count] = packed->operands[i];
        operands[count++].flags &= (u16)~IS_KILLED;
    }
    Inst *inst = inst_build(function, packed, operation_unpacked(packed->opcode->id), operands, count);
    inst->flags = packed->flags;
    inst->flag_text = packed->flag_text;
    inst->trailer = packed->trailer;
    return inst;
}

static bool reads(const Inst *inst, const Operand *word)
{
    for (u32 i = inst->results; i < inst->explicit_count; i++)
        if (operand_same(&inst->operands[i], word))
            return true;
    return false;
}

static Inst *rebuild_pair(const Unpacker *unpacker, Inst *place, u32 pair, const u32 *halves)
{
    Function *function = unpacker->function;
    const Operand index[] = {{OPERAND_SUBREG_INDEX, .sub = subreg_word(0)},
                             {OPERAND_SUBREG_INDEX, .sub = subreg_word(1)}};
    Operand low = half_of(def_of(pair), 0);

    if (unpacker->is_ssa)
        return inst_build(function, place, OP_REG_SEQUENCE,
                          OPERANDS(def_of(pair), use_of(halves[0]), index[0], use_of(halves[1]), index[1]));
    low.flags |= IS_UNDEF;
    Inst *first = inst_build(function, place, OP_COPY, OPERANDS(low, use_of(halves[0])));
    inst_build(function, place, OP_COPY, OPERANDS(half_of(def_of(pair), 1), use_of(halves[1])));
    return first;
}

/* A whole virtual result gets two new registers and is put together again on the spot, which is always sound. */
static void unpack(Unpacker *unpacker, Inst *packed)
{
    Function *function = unpacker->function;
    const Operand *result = packed->operands;
    const bool in_place = result->kind == OPERAND_PHYSICAL || result->sub.bits;
    Split split = {result->index};
    Inst *parts[2];

    for (u32 half = 0; half < 2; half++) {
        split.halves[half] = in_place ? 0 : function_new_vreg(function, "vgpr_32", (Llt){0});
        Operand part = in_place ? half_of(*result, half) : def_of(split.halves[half]);
        part.flags &= (u16) ~(half ? IS_UNDEF | IS_DEAD : IS_DEAD);
        parts[half] = build_half(function, packed, half, part);
    }
    const bool loses_source = in_place && (reads(parts[1], parts[0]->operands) ||
                                           (result->flags & IS_UNDEF && reads(parts[1], parts[1]->operands)));
    if (loses_source || legality_of(function, parts[0]).rule || legality_of(function, parts[1]).rule) {
        inst_erase(parts[0]);
        inst_erase(parts[1]);
        return;
    }
    if (!in_place) {
        split.rebuild = rebuild_pair(unpacker, packed, split.whole, split.halves);
        PUSH(&unpacker->context->scratch, unpacker->splits, split);
    }
    pass_remark(unpacker->context, function, packed, "split into two 32-bit operations");
    inst_erase(packed);
}

static bool is_rebuild(const Unpacker *unpacker, const Split *split, const Inst *inst)
{
    return inst == split->rebuild || (!unpacker->is_ssa && inst == split->rebuild->next);
}

/* Whether every other mention can do with the halves. A pair rebuilt at its user has only that user's lanes. */
static bool can_redirect(const Unpacker *unpacker, const Split *split, const Mentions *own)
{
    EACH(mention, own->mentions) {
        const Operand *operand = mention->operand;
        const bool is_half = operand->sub.bits == 32,
                   rebuildable = !operand->sub.bits && !(operand->flags & IS_DEF) && !operand->tied_to;
        if (is_rebuild(unpacker, split, mention->inst))
            continue;
        if (inst_is_bundled(mention->inst) || mention->inst->opcode->traits & META)
            return false;
        if (!is_half &&
            !(rebuildable && can_insert_before(mention->inst) && !(mention->inst->opcode->traits & CROSS_LANE)))
            return false;
    }
    return true;
}

static void redirect(Unpacker *unpacker, const Split *split, const Mentions *own)
{
    Function *function = unpacker->function;
    const Inst *last_user = NULL;
    u32 pair = 0;

    EACH(mention, own->mentions) {
        Operand *operand = mention->operand;
        if (is_rebuild(unpacker, split, mention->inst))
            continue;
        if (operand->sub.bits) {
            operand->index = split->halves[operand->sub.offset / 32 % 2];
            operand->sub = (SubReg){0};
            operand->flags &= (u16) ~(operand->flags & IS_DEF ? IS_UNDEF | IS_DEAD : IS_KILLED);
            continue;
        }
        if (mention->inst != last_user) {
            pair = function_new_vreg(function, function->vregs.at[split->whole].class_name, (Llt){0});
            rebuild_pair(unpacker, mention->inst, pair, split->halves);
        }
        operand->index = pair;
        last_user = mention->inst;
    }
    if (!unpacker->is_ssa)
        inst_erase(split->rebuild->next);
    inst_erase(split->rebuild);
}

/* With its halves renamed, the second operation would read what the first has just written. */
static bool reads_own_result(const Split *split)
{
    const Operand low = half_of(use_of(split->whole), 0);
    return reads(split->rebuild->prev, &low);
}

static void unpack_above(Function *function, PassContext *context, u32 vgpr_limit)
{
    const Liveness liveness = liveness_compute(&context->scratch, function);
    Unpacker unpacker = {function, context, vgpr_limit};

    pressure_walk(&liveness, find_candidate, &unpacker);
    close_region(&unpacker);
    if (!unpacker.candidates.count)
        return;
    const Mentions *before = find_mentions(&context->scratch, function);
    const u32 first_new_vreg = function->vregs.count;
    unpacker.is_ssa = is_in_ssa_form(function);
    for (u32 i = unpacker.candidates.count; i--;)
        unpack(&unpacker, unpacker.candidates.at[i]);

    const Mentions *after = find_mentions(&context->scratch, function);
    EACH(split, unpacker.splits) {
        u32 full_defs = 0;
        EACH(mention, before[split->whole].mentions)
            full_defs += mention->operand->flags & IS_DEF && !mention->operand->sub.bits;
        if (full_defs == 1 && !reads_own_result(split) &&
            plain_class(function, &(Operand){OPERAND_VIRTUAL, .index = split->whole}) &&
            can_redirect(&unpacker, split, &after[split->whole]))
            redirect(&unpacker, split, &after[split->whole]);
    }
    if (!unpacker.is_ssa)
        split_webs(function, first_new_vreg);
}

static u32 vgprs_once_clean(const Function *function, u32 vgpr_limit)
{
    Function *trial = function_clone(function);
    PassContext context = {0};

    unpack_above(trial, &context, vgpr_limit);
    arena_free(&context.scratch);
    pass_run(&pass_dce, trial, &context);
    const u32 vgprs = allocation_estimate(trial).vgprs;
    function_free(trial);
    return vgprs;
}

static bool has_packed_f32(const Function *function)
{
    if (!target_has(function->target, HAS_GFX90A) || !has_virtual_registers(function))
        return false;
    EACH_INST(inst, function)
        if (operation_unpacked(inst->opcode->id) != OP_UNKNOWN)
            return true;
    return false;
}

static void unpack_pk(Function *function, PassContext *context)
{
    const Limits *limits = &context->limits;
    const u32 budget = limits->may_unpack ? load_registers(limits->load).vgprs : NO_VGPR_LIMIT;

    if (budget < limits->unpack_above && has_packed_f32(function) &&
        vgprs_once_clean(function, budget) < vgprs_once_clean(function, limits->unpack_above))
        unpack_above(function, context, budget);
    else if (limits->unpack_above != NO_VGPR_LIMIT)
        unpack_above(function, context, limits->unpack_above);
}

const Pass pass_unpack_pk = {"unpack-pk", "splits packed f32 operations where that helps to meet the budget",
                             has_packed_f32, unpack_pk, .uses_budget = true};
