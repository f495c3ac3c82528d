#include "sim/lower/float/fast_math.h"

#include "sim/lower/build/registers.h"
#include "sim/lower/float/mode.h"
#include "sim/lower/lowerings.h"

enum { MOST_VISITS = 64 };

typedef enum { KIND_OTHER, KIND_SUM, KIND_PRODUCT, KIND_PRODUCT_AND_SUM, KIND_QUOTIENT, KIND_ROOT, KIND_MOVE } Kind;

static Kind kind_of(const Inst *inst)
{
    if (inst->opcode->traits & FORWARDS)
        return KIND_MOVE;
    if (inst_calls(inst, INTRINSIC_rcp))
        return KIND_QUOTIENT;
    switch (float_family(arithmetic_lane(inst))) {
    case LANE_add_f16:
    case LANE_sub_f16:
        return KIND_SUM;
    case LANE_mul_f16:
        return KIND_PRODUCT;
    case LANE_fma_f16:
    case LANE_mad_f16:
        return KIND_PRODUCT_AND_SUM;
    case LANE_div_f16:
        return KIND_QUOTIENT;
    case LANE_sqrt_f16:
        return KIND_ROOT;
    default:
        return KIND_OTHER;
    }
}

static bool adds(Kind kind) { return kind == KIND_SUM || kind == KIND_PRODUCT_AND_SUM; }
static bool multiplies(Kind kind) { return kind == KIND_PRODUCT || kind == KIND_PRODUCT_AND_SUM; }

bool is_doubling(const Inst *inst)
{
    const Operand *first = NULL;

    if (float_family(arithmetic_lane(inst)) != LANE_add_f16)
        return false;
    EACH_OPERAND(operand, inst) {
        if (operand->kind != OPERAND_VIRTUAL || !operand_reads(operand))
            continue;
        if (first)
            return first->index == operand->index && first->sub.offset == operand->sub.offset;
        first = operand;
    }
    return false;
}

static u8 links_between(const Function *function, const Inst *producer, const Inst *consumer)
{
    const u16 shared = (producer->flags & consumer->flags) | function->float_flags;
    const Kind from = kind_of(producer), to = kind_of(consumer);
    u8 links = 0;

    if (from == KIND_OTHER || from == KIND_MOVE)
        return 0;
    if (shared & FLAG_REASSOC)
        links |= LINK_REGROUPS;
    if (shared & FLAG_CONTRACT && ((multiplies(from) && adds(to)) || (adds(from) && multiplies(to))))
        links |= LINK_FUSES;
    if (shared & FLAG_CONTRACT && adds(to) && is_doubling(producer))
        links |= LINK_FUSES;
    if (shared & FLAG_CONTRACT && from == KIND_ROOT && to == KIND_QUOTIENT)
        links |= LINK_INVERSE_ROOT;
    return links;
}

static void add_links(const Lower *l, const Inst *inst, u8 links)
{
    Register *result = inst->results ? register_of(l, inst->operands) : NULL;

    if (result)
        result->links |= links;
}

/* Looks through the moves behind an operand. */
static void link_to_producers(const Lower *l, const Inst *consumer)
{
    const Inst *waiting[MOST_VISITS] = {consumer};

    for (u32 next = 0, count = 1; next < count; next++) {
        EACH_OPERAND(operand, waiting[next]) {
            const Register *source = operand_reads(operand) ? register_of(l, operand) : NULL;
            if (!source || !source->def)
                continue;
            const u8 links = links_between(l->function, source->def, consumer);
            add_links(l, source->def, links);
            add_links(l, consumer, links);
            if (kind_of(source->def) == KIND_MOVE && count < MOST_VISITS)
                waiting[count++] = source->def;
        }
    }
}

void link_fast_math(Lower *l, Routine *routine)
{
    u32 regrouping = 0, fusing = 0;

    EACH_INST(inst, routine->function) {
        const u16 flags = inst->flags | routine->function->float_flags;
        const Kind kind = flags & (FLAG_REASSOC | FLAG_CONTRACT) ? kind_of(inst) : KIND_OTHER;
        if (kind == KIND_OTHER || kind == KIND_MOVE)
            continue;
        regrouping += (flags & FLAG_REASSOC) != 0;
        fusing += (flags & FLAG_CONTRACT) != 0;
        link_to_producers(l, inst);
    }
    routine->links = (regrouping > 1 ? LINK_REGROUPS : 0) | (fusing > 1 ? LINK_FUSES : 0);
}

u8 fast_math_links(const Lower *l)
{
    const Register *result = l->inst->results ? register_of(l, l->inst->operands) : NULL;
    const u16 flags = float_flags(l);
    const u8 allowed = (flags & FLAG_REASSOC ? LINK_REGROUPS : 0) | (flags & FLAG_CONTRACT ? LINK_FUSES : 0);

    if (l->regroups_itself)
        return LINK_REGROUPS;
    /* Without SSA, any two operations may be a pair. G_FMULADD is one by itself. */
    const u8 links = result && result->def_count == 1 ? result->links : l->routine->links & allowed;
    return links | (inst_is(l->inst, OP_G_FMULADD) ? LINK_FUSES : 0);
}

/* MIR has lost !fpmath, but its divisions are the IR's in the same order until some pass splits or merges them. */
u32 allowed_ulps(Lower *l, OperationId id)
{
    const IrSymbol *ir = l->function->ir;
    Ordinals *ordinals = &l->routine->ordinals[id == OP_G_FSQRT];

    if (!ir || !inst_is(l->inst, id))
        return 0;
    const Indexes *listed = id == OP_G_FDIV ? &ir->division_ulps : &ir->root_ulps;
    if (!listed->count)
        return 0;
    if (!ordinals->last) {
        EACH_INST(inst, l->function)
            ordinals->total += inst_is(inst, id);
        EACH(ulps, *listed)
            ordinals->largest = MAX(ordinals->largest, *ulps);
    }
    if (ordinals->last != l->inst)
        ordinals->seen++;
    ordinals->last = l->inst;
    return ordinals->total == listed->count ? listed->at[ordinals->seen - 1] : ordinals->largest;
}
