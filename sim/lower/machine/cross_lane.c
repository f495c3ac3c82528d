#include "sim/lower/machine/cross_lane.h"

#include "isa/dpp.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/freedoms.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"
#include "sim/lower/lowerings.h"

static Val is_active(Lower *l, Val lane) { return permute(l, lanes_of_mask_value(l, exec_mask(l)), lane); }

static Val permute_pair(Lower *l, Val value, Val from_lane)
{
    const Val lo = permute(l, low(value), from_lane);
    return pair(lo, permute(l, high(value), from_lane));
}

/* For a word that came from a lane, on or off. Only a machine register is sure to hold a value in one that is off. */
static Val fetched(Lower *l, Val word, Val from_lane)
{
    if (!inst_is_generic(l->inst))
        return word;
    const Val lane = OP2(and, from_lane, constant(l->target.lanes - 1U));
    const Val is_off = OP2(and, OP2(xor, low(OP2(lshr_b64, exec_mask(l), lane)), constant(1)), constant(1));
    return undefined_bits_if(l, word, UINT32_MAX, is_off, EXCUSE_source_lane_off);
}

Val active_permute(Lower *l, Val word, Val from_lane)
{
    const Val active = is_active(l, from_lane);
    return choose(l, active, permute_pair(l, word, from_lane), NOTHING);
}

Val dpp_move(Lower *l, Val value, Dpp dpp, Val *enabled)
{
    u32 sources[MAX_LANES], exists[MAX_LANES], unmasked[MAX_LANES];

    for (u32 lane = 0; lane < MAX_LANES; lane++) {
        sources[lane] = dpp_source_lane(dpp.control, lane, l->target.lanes);
        exists[lane] = sources[lane] < DPP_OUT_OF_RANGE;
        unmasked[lane] = dpp_writes_lane(dpp.row_mask, dpp.bank_mask, lane);
    }
    if (sources[0] == DPP_UNKNOWN_CONTROL)
        unsupported(l, "DPP control %#x", dpp.control);

    const Val from = row_constant(l, sources), bound = OP2(and, is_active(l, from), row_constant(l, exists));
    *enabled = dpp.zeroes_unbound ? row_constant(l, unmasked) : OP2(and, bound, row_constant(l, unmasked));
    return choose(l, bound, permute_pair(l, value, from), NOTHING);
}

Val dpp8_move(Lower *l, Val value, u32 selectors, bool fetches_inactive)
{
    u32 sources[MAX_LANES];

    for (u32 lane = 0; lane < MAX_LANES; lane++)
        sources[lane] = dpp8_source_lane(selectors, lane);
    const Val from = row_constant(l, sources);
    return fetches_inactive ? permute_pair(l, value, from) : active_permute(l, value, from);
}

void lower_move_dpp64(Lower *l, const Inst *inst)
{
    const Dpp dpp = {immediate_at(l, 3), immediate_at(l, 4), immediate_at(l, 5), immediate_at(l, 6)};
    Val enabled;
    const Val moved = dpp_move(l, narrow(read_bits(l, operand_at(l, 2))), dpp, &enabled);

    write_value(l, inst->operands, choose(l, enabled, moved, narrow(read_bits(l, operand_at(l, 1)))));
}

static Val word_at(Lower *l, u32 index) { return low(read_as(l, operand_at(l, index), T_I32)); }

void lower_read_first_lane(Lower *l, const Inst *inst)
{
    const Wide value = source_at(l, inst_first_source(inst)), result = wide_zero(l, value.bits);

    for (u32 i = 0; i < words_for(value.bits); i++)
        result.words[i] = first_lane(l, value.words[i]);
    write_generic(l, operand_at(l, 0), result);
}

void lower_read_lane(Lower *l, const Inst *inst)
{
    const u32 first = inst_first_source(inst);
    const Wide value = source_at(l, first), result = wide_zero(l, value.bits);
    const Val lane = uniform(l, word_at(l, first + 1));

    for (u32 i = 0; i < words_for(value.bits); i++)
        result.words[i] = fetched(l, read_lane(l, value.words[i], lane), lane);
    write_generic(l, operand_at(l, 0), result);
}

void write_all_lanes(Lower *l, const Operand *result, Wide value)
{
    const u32 exec = l->exec;

    l->exec = SLOT_ALL;
    write_generic(l, result, value);
    l->exec = exec;
}

void lower_write_lane(Lower *l, const Inst *inst)
{
    const u32 first = inst_first_source(inst);
    const Wide old = source_at(l, first + 2), value = wide_resize(l, source_at(l, first), old.bits, EXTEND_ZERO),
               written = wide_zero(l, old.bits);
    const Val lane = OP2(and, uniform(l, word_at(l, first + 1)), constant(l->target.lanes - 1U));

    l->program->writes_idle_lanes |=
        register_of(l, operand_at(l, 0)) && (inst_is_generic(inst) || inst_is(inst, OP_V_WRITELANE_B32));
    for (u32 i = 0; i < words_for(value.bits); i++)
        written.words[i] = uniform(l, value.words[i]);
    write_all_lanes(l, operand_at(l, 0),
                    wide_select(l, lanes_of_mask_value(l, OP2(shl_b64, constant(1), lane)), written, old));
}

Val row_selector(Lower *l, Val selectors)
{
    const Val shift = OP2(shl, OP2(and, lane_ids(l), constant(DPP_ROW_LANES - 1)), constant(2));
    return low(OP2(lshr_b64, uniform(l, selectors), shift));
}

Val permlane16(Lower *l, Val old, Val word, Val selector, bool crosses, bool fetches_inactive, bool zeroes_unbound)
{
    const u32 last = DPP_ROW_LANES - 1;
    const Val row = OP2(xor, OP2(and, lane_ids(l), constant(~last)), constant(crosses ? DPP_ROW_LANES : 0));
    const Val from = OP3(and_or, selector, constant(last), row), moved = permute_pair(l, word, from);

    if (fetches_inactive)
        return fetched(l, moved, from);
    return choose(l, is_active(l, from), moved, zeroes_unbound ? NOTHING : old);
}

void lower_permlane16_var(Lower *l, const Inst *inst)
{
    const bool crosses = l->argument;

    write_value(l, inst->operands,
                permlane16(l, word_at(l, 5), word_at(l, 2), word_at(l, 4), crosses, immediate_at(l, 1) & MOD_OP_SEL,
                           immediate_at(l, 3) & MOD_OP_SEL));
}

void lower_permlane16(Lower *l, const Inst *inst)
{
    const Val selector = row_selector(l, pair(word_at(l, 4), word_at(l, 6)));
    write_value(l, operand_at(l, 0),
                permlane16(l, word_at(l, 7), word_at(l, 2), selector, inst_is(inst, OP_V_PERMLANEX16_B32_e64),
                           immediate_at(l, 1) & MOD_OP_SEL, immediate_at(l, 3) & MOD_OP_SEL));
}

Val permlane64(Lower *l, Val word)
{
    const Val from = OP2(xor, lane_ids(l), constant(32));
    return fetched(l, permute_pair(l, word, from), from);
}

void lower_permlane64(Lower *l, const Inst *inst)
{
    (void)inst;
    if (l->target.lanes == 64)
        write_value(l, operand_at(l, 0), permlane64(l, word_at(l, 1)));
}

/* The upper rows of the first register trade places with the lower rows of the second. */
void lower_permlane_swap(Lower *l, const Inst *inst)
{
    const u32 first = inst_first_source(inst);
    const Val distance = constant(l->argument);
    const Val a = word_at(l, first), b = word_at(l, first + 1);
    const Val is_upper = OP2(and, lane_ids(l), distance), partner = OP2(xor, lane_ids(l), distance);
    /* Generic code has no values in the lanes that are off. */
    const Val exists = inst_is_generic(inst) ? is_active(l, partner) : constant(1);

    write_value(l, operand_at(l, 0), choose(l, is_upper, choose(l, exists, permute(l, b, partner), undef()), a));
    write_value(l, operand_at(l, 1), choose(l, is_upper, b, choose(l, exists, permute(l, a, partner), undef())));
}

/* On gfx10 and gfx11, each half of a wave64 permutes by itself. */
static Val addressed_lane(Lower *l, Val address)
{
    const Val lane = OP2(lshr, address, constant(2));
    const bool is_halved = target_has(l->target, HAS_GFX10) && target_has(l->target, HAS_BEFORE_GFX12);

    return is_halved ? OP3(bfi, constant(31), lane, lane_ids(l)) : lane;
}

Val backward_permute(Lower *l, Val address, Val word)
{
    return active_permute(l, low(word), addressed_lane(l, address));
}

Val fetching_permute(Lower *l, Val address, Val word)
{
    const Val from = addressed_lane(l, address);
    return fetched(l, permute(l, low(word), from), from);
}

Val forward_permute(Lower *l, Val address, Val word)
{
    const u32 to = row_slot(l, addressed_lane(l, address)), from = row_slot(l, word);
    const Val result = new_temp(l, ROW);
    Step *step = emit_step(l, STEP_SCATTER);

    step->dst[0] = result.at[0];
    step->src[0][0] = from;
    step->src[1][0] = to;
    step->src[2][0] = l->exec;
    step->src[2][1] = l->exec + 1;
    return result;
}

static Val permute_address(Lower *l) { return OP2(add, word_at(l, 1), constant((u16)immediate_at(l, 3))); }

void lower_backward_permute(Lower *l, const Inst *inst)
{
    write_value(l, inst->operands, backward_permute(l, permute_address(l), word_at(l, 2)));
}
void lower_fetching_permute(Lower *l, const Inst *inst)
{
    write_value(l, inst->operands, fetching_permute(l, permute_address(l), word_at(l, 2)));
}
void lower_forward_permute(Lower *l, const Inst *inst)
{
    write_value(l, inst->operands, forward_permute(l, permute_address(l), word_at(l, 2)));
}

Val swizzle(Lower *l, Val word, u32 pattern)
{
    u32 sources[MAX_LANES];

    for (u32 lane = 0; lane < MAX_LANES; lane++)
        sources[lane] = swizzle_source_lane(pattern, lane);
    return active_permute(l, low(word), row_constant(l, sources));
}

void lower_swizzle(Lower *l, const Inst *inst)
{
    write_value(l, inst->operands, swizzle(l, word_at(l, 1), immediate_at(l, 2)));
}

Val wave_reduce(Lower *l, LaneId lane, Val value, Val identity)
{
    value = choose(l, lanes_of_mask_value(l, exec_mask(l)), value, identity);
    for (u32 distance = 1; distance < l->target.lanes; distance *= 2)
        value = emit(l, lane, value, permute_pair(l, value, OP2(xor, lane_ids(l), constant(distance))), NOTHING, 0);
    const Val lo = read_lane(l, low(value), NOTHING);
    return pair(lo, read_lane(l, high(value), NOTHING));
}

void lower_whole_wave_copy(Lower *l, const Inst *inst) { write_all_lanes(l, inst->operands, source_at(l, 1)); }

void lower_set_inactive(Lower *l, const Inst *inst)
{
    /* Before LLVM 20 the pseudo had only its two values. */
    const bool has_modifiers = !inst_is_generic(inst) && inst->explicit_count > 3;
    const u32 first = inst_is_generic(inst) || has_modifiers ? 2 : 1;
    /* si-wqm fills in the mask, and leaves the operand's undef flag as it was. */
    Operand mask = has_modifiers ? *operand_at(l, 5) : (Operand){0};
    mask.flags &= (u16)~IS_UNDEF;
    const Val active = has_modifiers && l->routine->enters_whole_wave ? read_lane_bits(l, &mask)
                                                                      : lanes_of_mask_value(l, mask_at(l, SLOT_EXEC));
    const Wide kept = source_at(l, first), filler = source_at(l, first + 1 + has_modifiers);

    write_all_lanes(l, operand_at(l, 0), wide_select(l, active, kept, filler));
}

void lower_enter_whole_wave(Lower *l, const Inst *inst)
{
    write_mask(l, operand_at(l, 0), exec_mask(l));
    write_exec(l, inst_is(inst, OP_ENTER_STRICT_WWM) ? constant(~0ULL) : OP1(wqm, exec_mask(l)));
}
