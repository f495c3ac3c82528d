/* The compute intrinsics, llvm.amdgcn.*. Most are a row of the opcode table under another name. */
#include "isa/mir/query.h"
#include "sim/lower/operations.h"

static u32 argument_place(const Lower *l, u32 index) { return inst_first_source(l->inst) + index; }
static Wide argument(Lower *l, u32 index) { return source_at(l, argument_place(l, index)); }
static Val value(Lower *l, u32 index) { return narrow(argument(l, index)); }
static u32 field(Lower *l, u32 index) { return immediate_at(l, argument_place(l, index)); }
static bool has_argument(const Lower *l, u32 index) { return argument_place(l, index) < l->inst->explicit_count; }

void lower_alu_intrinsic(Lower *l, const Inst *inst)
{
    const OperationId id = intrinsic_alu_operation(inst_intrinsic(inst)->id, argument(l, 0).bits);
    const Operation *row = operation(id);
    Computation computation = {id};
    u32 count = 0;

    if (id == OP_UNKNOWN) {
        unsupported(l, "%s of this type", inst_name(inst));
        return;
    }
    for (; count < 3 && row->sources[count]; count++)
        computation.sources[count] = value(l, count);
    if (row->traits & READS_VCC)
        computation.condition = value(l, count);
    else if (row->traits & TRUTH_TABLE)
        computation.k = (u8)field(l, count);
    else
        computation.clamps = has_argument(l, count) && field(l, count);
    Val result = compute_row(l, computation);
    if (computation.clamps && row->result == T_F32 && honours_float_clamp(l, id))
        result = emit(l, LANE_clamp_f32, result, NOTHING, NOTHING, mode_bit(l, MODE_DX10_CLAMP));
    set_result(l, 0, result);
}

void lower_division_scale(Lower *l, const Inst *inst)
{
    Val flag;
    const OperationId id = argument(l, 0).bits == 64 ? OP_V_DIV_SCALE_F64 : OP_V_DIV_SCALE_F32;

    (void)inst;
    set_result(l, 0,
               compute_row(l, (Computation){id, {value(l, !field(l, 2)), value(l, 1), value(l, 0)}, .carry = &flag}));
    set_result(l, 1, flag);
}

/* LLVM's 2.5 ulp division: a huge divisor is scaled down so that its reciprocal stays normal. */
void lower_fast_division(Lower *l, const Inst *inst)
{
    const Val is_huge =
        COMPARE(f32, with_sign_modifiers(l, value(l, 1), 32, MOD_ABS), GREATER, constant(f32_bits(0x1p96F)));
    const Val scale = choose(l, is_huge, constant(f32_bits(0x1p-32F)), constant(f32_bits(1)));
    const Val reciprocal =
        compute_row(l, (Computation){OP_V_RCP_F32, {arithmetic(l, LANE_mul_f32, 0, value(l, 1), scale, NOTHING, 0)}});

    (void)inst;
    set_result(l, 0,
               arithmetic(l, LANE_mul_f32, 0, scale,
                          arithmetic(l, LANE_mul_f32, 0, value(l, 0), reciprocal, NOTHING, 0), NOTHING, 0));
}

void lower_clamped_rsq(Lower *l, const Inst *inst)
{
    const u32 bits = argument(l, 0).bits == 64 ? 64 : 32;
    const u64 largest = infinity_bits(format_of(bits)) - 1;
    const Val root = compute_row(l, (Computation){bits == 64 ? OP_V_RSQ_F64 : OP_V_RSQ_F32, {value(l, 0)}});
    const Val below = emit(l, lane_for_size(LANE_min_f16, bits), root, constant(largest), NOTHING, 0);

    (void)inst;
    set_result(l, 0,
               emit(l, lane_for_size(LANE_max_f16, bits), below, constant(largest | 1ULL << (bits - 1)), NOTHING, 0));
}

void lower_multiply24(Lower *l, const Inst *inst)
{
    const bool is_signed = l->argument == LANE_mad_i64;
    const Val a = bit_field(l, value(l, 0), 0, 24, is_signed), b = bit_field(l, value(l, 1), 0, 24, is_signed);

    (void)inst;
    set_result(l, 0, emit(l, l->argument, a, b, NOTHING, 0));
}

/* As in V_BFE, and as LLVM folds these, the offset and the width count modulo the size. */
void lower_field_extract(Lower *l, const Inst *inst)
{
    const bool is_signed = l->argument == LANE_bfe_i32;
    const Val whole = value(l, 0), offset = value(l, 1), width = value(l, 2);

    (void)inst;
    if (argument(l, 0).bits == 64) {
        const Val control = OP2(pack, offset, OP2(and, width, constant(63)));
        set_result(l, 0, emit(l, is_signed ? LANE_field_i64 : LANE_field_u64, whole, control, NOTHING, 0));
    } else {
        set_result(l, 0, emit(l, l->argument, whole, offset, width, 0));
    }
}

void lower_mixed_sign_dot(Lower *l, const Inst *inst)
{
    const u32 signs = (field(l, 0) ? K_FIRST_SIGNED : 0) | (field(l, 2) ? K_SECOND_SIGNED : 0);

    (void)inst;
    set_result(
        l, 0,
        compute_row(
            l, (Computation){l->argument, {value(l, 1), value(l, 3), value(l, 4)}, .k = signs, .clamps = field(l, 5)}));
}

/* The second argument picks a byte, or a half for a pair. */
void lower_from_fp8(Lower *l, const Inst *inst)
{
    const bool is_pair = operation(l->argument)->result == T_V2F32;
    const u64 offset = is_pair ? field(l, 1) % 2 * 16ULL : field(l, 1) * 8ULL;

    (void)inst;
    set_result(l, 0, compute_row(l, (Computation){l->argument, {OP2(lshr, value(l, 0), constant(offset))}}));
}

/* The result replaces the part of the third argument that the fourth picks. */
static void convert_into_part(Lower *l, u32 bits)
{
    const Val converted = compute_row(l, (Computation){l->argument, {value(l, 0), value(l, 1)}});
    set_result(l, 0, with_field(l, value(l, 2), converted, field(l, 3) * bits % 32, bits));
}

void lower_to_fp8(Lower *l, const Inst *inst)
{
    (void)inst;
    convert_into_part(l, 8);
}

void lower_to_fp8_pair(Lower *l, const Inst *inst)
{
    (void)inst;
    convert_into_part(l, 16);
}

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
static Val by_bpermute(Lower *l, u32 word) { return backward_permute(l, value(l, 0), word_of(argument(l, 1), word)); }
static Val by_permute(Lower *l, u32 word) { return forward_permute(l, value(l, 0), word_of(argument(l, 1), word)); }

static Val by_permlane16(Lower *l, u32 word)
{
    const Val old = word_of(argument(l, 0), word);
    const bool crosses = l->argument;

    return permlane16(l, old, word_of(argument(l, 1), word), pair(value(l, 2), value(l, 3)), crosses, field(l, 4),
                      field(l, 5));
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
void lower_ds_bpermute(Lower *l, const Inst *inst) { move_words(l, inst, by_bpermute); }
void lower_ds_permute(Lower *l, const Inst *inst) { move_words(l, inst, by_permute); }
void lower_row_permute(Lower *l, const Inst *inst) { move_words(l, inst, by_permlane16); }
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

/* Subtracting gives the negated sum. */
void lower_wave_reduction(Lower *l, const Inst *inst)
{
    const bool negates = l->argument == LANE_sub_u64;
    const LaneId lane = negates ? LANE_add_u64 : l->argument;
    const Val extended = narrow(wide_resize(l, argument(l, 0), 64, EXTEND_SIGN));
    const Val total = wave_reduce(l, lane, extended, constant(identity_of(lane)));

    (void)inst;
    set_result(l, 0, negates ? OP2(sub_u64, NOTHING, total) : total);
}

void lower_identity(Lower *l, const Inst *inst) { write_generic(l, inst->operands, argument(l, 0)); }

void lower_wave_size(Lower *l, const Inst *inst)
{
    (void)inst;
    set_result(l, 0, constant(l->target.lanes));
}

void lower_aperture_test(Lower *l, const Inst *inst)
{
    const Val aperture = high(narrow(cast_address(l, wide_zero(l, 32), l->argument, SPACE_FLAT, false)));

    (void)inst;
    set_result(l, 0, COMPARE(u32, high(value(l, 0)), EQUAL, aperture));
}

void lower_nonnull_cast(Lower *l, const Inst *inst)
{
    write_generic(
        l, inst->operands,
        cast_address(l, argument(l, 0), type_of(l, operand_at(l, 2)).space, type_of(l, operand_at(l, 0)).space, false));
}

void lower_make_descriptor(Lower *l, const Inst *inst)
{
    enum { BASE_BITS = 48 };
    const Wide descriptor = wide_zero(l, pointer_bits(SPACE_BUFFER_RESOURCE));

    wide_place(l, descriptor, wide_slice(l, argument(l, 0), 0, BASE_BITS), 0);
    wide_place(l, descriptor, wide_resize(l, argument(l, 1), 64 - BASE_BITS, EXTEND_ZERO), BASE_BITS);
    descriptor.words[2] = low(value(l, 2));
    descriptor.words[3] = low(value(l, 3));
    write_generic(l, inst->operands, descriptor);
}

void lower_counter(Lower *l, const Inst *inst)
{
    if (type_of(l, operand_at(l, 2)).space != SPACE_LDS)
        unsupported(l, "%s in GDS", inst_name(inst));
    set_result(l, 0, append_counter(l, uniform(l, value(l, 0)), l->argument));
}

/* The three numbers say which arguments are the factors and the addend. */
static void multiply_arguments(Lower *l, MatrixProduct product, u32 a_at, u32 b_at, u32 c_at)
{
    const Wide a = argument(l, a_at), b = argument(l, b_at), c = argument(l, c_at);
    const Val index = product.row->traits & SPARSE ? value(l, c_at + 1) : NOTHING;
    const Wide sums = multiply_matrices(l, product, a, b, c, index);
    const Val lanes_off = mask_op(l, LANE_xor, exec_mask(l), constant(target_all_lanes(l->target)));

    write_generic(l, l->inst->operands, wide_undefined_if(l, sums, any_set(l, lanes_off), EXCUSE_matrix_lanes_off));
}

void lower_mfma(Lower *l, const Inst *inst)
{
    MatrixProduct product = {operation(inst_intrinsic(inst)->operation)};
    const bool is_sparse = product.row->traits & SPARSE;
    const u32 fields = is_sparse ? 4 : 3;

    product.cbsz = field(l, fields);
    product.abid = field(l, fields + 1);
    product.blgp = is_sparse ? 0 : field(l, fields + 2);
    multiply_arguments(l, product, 0, 1, 2);
}

void lower_wmma(Lower *l, const Inst *inst)
{
    MatrixProduct product = {operation(inst_intrinsic(inst)->operation)};

    if (type_is_float(product.row->result)) {
        product.c_mods = has_argument(l, 3) && field(l, 3) ? MOD_OP_SEL : 0;
        multiply_arguments(l, product, 0, 1, 2);
        return;
    }
    /* Each integer factor follows a flag that makes it signed. */
    product.a_mods = field(l, 0) ? MOD_NEG : 0;
    product.b_mods = field(l, 2) ? MOD_NEG : 0;
    product.clamps = field(l, 5);
    multiply_arguments(l, product, 1, 3, 4);
}

static bool is_withheld(const Function *function, Argument argument)
{
    const IrSymbol *ir = function->ir;
    const char *waiver = launch_argument(argument)->waiver;

    /* A kernel always has these, and is marked as not needing them even where it does. */
    if ((argument == ARG_ITEM_X || argument == ARG_GROUP_X) && ir && function_is_kernel(function))
        return false;
    if (waiver && argument != ARG_LDS_KERNEL_ID && ir_attribute(ir, waiver))
        return true;
    if (argument_is_group_id(argument))
        return ir && !function_is_kernel(function) && !function->arguments[argument].reg.bits &&
               !function->target.architected_sgprs;
    if (!argument_is_item_id(argument))
        return false;
    /* An id needs no register where the workgroup's shape makes it 0. */
    const bool is_always_zero = ir && ir->required_block[argument - ARG_ITEM_X] == 1;
    return !function->arguments[argument].reg.bits && !is_always_zero;
}

static Val given_value_of(Lower *l, Argument argument)
{
    if (argument == ARG_KERNARG_PTR && !l->function->is_entry && l->function->ir)
        return NOTHING;
    if (argument == ARG_LDS_KERNEL_ID && l->function != l->program->function)
        return read_unit(l, launch_argument(argument)->reg.unit);
    const Val given = launch_value(l, argument);
    return poison_if(l, given.shape[1] ? given : with_promised_result(l, given, 32),
                     constant(is_withheld(l->function, argument)), EXCUSE_withheld_input);
}

void lower_launch_argument(Lower *l, const Inst *inst)
{
    (void)inst;
    set_result(l, 0, given_value_of(l, l->argument));
}

void lower_assumption(Lower *l, const Inst *inst)
{
    (void)inst;
    undefined_if(l, COMPARE(u32, value(l, 0), EQUAL, NOTHING), EXCUSE_false_assumption);
}
