/* The intrinsics in which a lane sees others. */
#include "sim/lower/machine/cross_lane.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/float/arithmetic.h"
#include "sim/lower/intrinsics/arguments.h"
#include "sim/lower/lowerings.h"

void lower_ballot(Lower *l, const Inst *inst)
{
    (void)inst;
    set_result(l, 0, mask_of_lanes(l, low(value(l, 0))));
}

static void refuse_predicate(Lower *l, u32 predicate)
{
    unsupported(l, "%s with predicate %d", inst_name(l->inst), (i32)predicate);
}

void lower_integer_ballot(Lower *l, const Inst *inst)
{
    /* In the order of LLVM's numbers: eq, ne, ugt, uge, ult, ule, then the signed four. */
    static const u8 relations[] = {EQUAL,   LESS | GREATER,  GREATER, GREATER | EQUAL, LESS, LESS | EQUAL,
                                   GREATER, GREATER | EQUAL, LESS,    LESS | EQUAL};
    enum { ICMP_EQ = 32, ICMP_SGT = 38 };
    const u32 predicate = field(l, 2);

    (void)inst;
    if (predicate < ICMP_EQ || predicate >= ICMP_EQ + COUNT(relations)) {
        refuse_predicate(l, predicate);
        return;
    }
    const Val vote =
        wide_compare(l, argument(l, 0), relations[predicate - ICMP_EQ], argument(l, 1), predicate >= ICMP_SGT);
    set_result(l, 0, mask_of_lanes(l, low(vote)));
}

void lower_float_ballot(Lower *l, const Inst *inst)
{
    /* What each bit of LLVM's number stands for. */
    static const u8 relation_of_bit[] = {EQUAL, GREATER, LESS, UNORDERED};
    const u32 predicate = field(l, 2), bits = MIN(argument(l, 0).bits, 64U);
    u32 relations = 0;

    (void)inst;
    if (predicate >> COUNT(relation_of_bit)) {
        refuse_predicate(l, predicate);
        return;
    }
    EACH_BIT(bit, predicate)
        relations |= relation_of_bit[bit];
    const Val a = value(l, 0), b = value(l, 1);
    const Val vote = arithmetic(l, lane_for_size(LANE_compare_f16, bits), 0, a, b, NOTHING, relations);
    set_result(l, 0, mask_of_lanes(l, low(vote)));
}

void lower_inverse_ballot(Lower *l, const Inst *inst)
{
    (void)inst;
    set_result(l, 0, lanes_of_mask_value(l, uniform(l, value(l, 0))));
}

void lower_quad_vote(Lower *l, const Inst *inst)
{
    (void)inst;
    set_result(l, 0, lanes_of_mask_value(l, OP1(wqm, mask_of_lanes(l, low(value(l, 0))))));
}

void lower_scalar_bits(Lower *l, const Inst *inst)
{
    (void)inst;
    set_result(l, 0, emit(l, l->argument, uniform(l, value(l, 0)), NOTHING, NOTHING, 0));
}

/* Values of any size move between lanes a word at a time. */
typedef Val WordMove(Lower *l, u32 word);

static void move_words(Lower *l, const Inst *inst, WordMove *move)
{
    const Wide result = wide_zero(l, round_up(llt_bits(type_of(l, operand_at(l, 0))), 32));

    for (u32 i = 0; i < words_for(result.bits); i++)
        result.words[i] = low(move(l, i));
    write_generic(l, inst->operands, result);
}

/* Lanes that are not written keep the first argument. The fields follow the source. */
static Val by_dpp_from(Lower *l, u32 source, u32 word)
{
    const Dpp dpp = {field(l, source + 1), field(l, source + 2), field(l, source + 3), field(l, source + 4)};
    Val enabled;
    const Val moved = dpp_move(l, word_of(argument(l, source), word), dpp, &enabled);

    return choose(l, enabled, moved, word_of(argument(l, 0), word));
}

static Val by_mov_dpp(Lower *l, u32 word) { return by_dpp_from(l, 0, word); }
static Val by_update_dpp(Lower *l, u32 word) { return by_dpp_from(l, 1, word); }
static Val by_dpp8(Lower *l, u32 word) { return dpp8_move(l, word_of(argument(l, 0), word), field(l, 1), false); }
static Val by_swizzle(Lower *l, u32 word) { return swizzle(l, word_of(argument(l, 0), word), field(l, 1)); }
static Val by_bpermute_fi(Lower *l, u32 word)
{
    return fetching_permute(l, value(l, 0), word_of(argument(l, 1), word));
}
static Val by_bpermute(Lower *l, u32 word) { return backward_permute(l, value(l, 0), word_of(argument(l, 1), word)); }
static Val by_permute(Lower *l, u32 word) { return forward_permute(l, value(l, 0), word_of(argument(l, 1), word)); }

static Val by_permlane16(Lower *l, u32 word)
{
    const Val old = word_of(argument(l, 0), word);
    const bool crosses = l->argument;

    return permlane16(l, old, word_of(argument(l, 1), word), row_selector(l, pair(value(l, 2), value(l, 3))), crosses,
                      field(l, 4), field(l, 5));
}

static Val by_permlane16_var(Lower *l, u32 word)
{
    const bool crosses = l->argument;

    return permlane16(l, word_of(argument(l, 0), word), word_of(argument(l, 1), word), value(l, 2), crosses,
                      field(l, 3), field(l, 4));
}

/* In wave32 the instruction does nothing, so that its result is never written. */
static Val by_permlane64(Lower *l, u32 word)
{
    const Val source = word_of(argument(l, 0), word);
    return l->target.lanes == 64 ? permlane64(l, source) : undef();
}

void lower_mov_dpp(Lower *l, const Inst *inst) { move_words(l, inst, by_mov_dpp); }
void lower_update_dpp(Lower *l, const Inst *inst) { move_words(l, inst, by_update_dpp); }
void lower_mov_dpp8(Lower *l, const Inst *inst) { move_words(l, inst, by_dpp8); }
void lower_ds_swizzle(Lower *l, const Inst *inst) { move_words(l, inst, by_swizzle); }
void lower_ds_bpermute_fi(Lower *l, const Inst *inst) { move_words(l, inst, by_bpermute_fi); }
void lower_ds_bpermute(Lower *l, const Inst *inst) { move_words(l, inst, by_bpermute); }
void lower_ds_permute(Lower *l, const Inst *inst) { move_words(l, inst, by_permute); }
void lower_row_permute(Lower *l, const Inst *inst) { move_words(l, inst, by_permlane16); }
void lower_variable_row_permute(Lower *l, const Inst *inst) { move_words(l, inst, by_permlane16_var); }
void lower_half_exchange(Lower *l, const Inst *inst) { move_words(l, inst, by_permlane64); }

static u64 identity_of(LaneId lane)
{
    switch (lane) {
    case LANE_min_u64:
    case LANE_and_b64:
        return UINT64_MAX;
    case LANE_min_i64:
        return INT64_MAX;
    case LANE_max_i64:
        return (u64)INT64_MIN;
    default:
        return 0;
    }
}

/* For the pseudos too. Subtracting gives the negated sum. */
void lower_wave_reduction(Lower *l, const Inst *inst)
{
    const bool negates = l->argument == LANE_sub_u64;
    const LaneId lane = negates ? LANE_add_u64 : l->argument;
    const Wide source = wide_slice(l, argument(l, 0), 0, llt_bits(type_of(l, operand_at(l, 0))));
    const Val extended = narrow(wide_resize(l, source, 64, EXTEND_SIGN));
    const Val total = wave_reduce(l, lane, extended, constant(identity_of(lane)));

    (void)inst;
    set_result(l, 0, negates ? OP2(sub_u64, NOTHING, total) : total);
}

void lower_identity(Lower *l, const Inst *inst) { write_generic(l, inst->operands, argument(l, 0)); }
