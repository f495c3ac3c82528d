/* The compute intrinsics, llvm.amdgcn.*. Most are a row of the opcode table under another name. */
#include "isa/mir/query.h"
#include "sim/lower/operations.h"

#include <ctype.h>

#define BY_SIZE(name) \
    { \
        OP_V_##name##_F16, OP_V_##name##_F32, OP_V_##name##_F64 \
    }
#define TWO_SIZES(name) \
    { \
        OP_V_##name##_F16, OP_V_##name##_F32, OP_UNKNOWN \
    }
#define ONLY(name) \
    { \
        OP_V_##name, OP_V_##name, OP_V_##name \
    }

/* The row is chosen by the size of the first argument. An immediate after the sources asks for clamping. */
static const struct {
    const char *name;
    u16 rows[3];
} alu_intrinsics[] = {
    {"rcp", BY_SIZE(RCP)},
    {"rsq", BY_SIZE(RSQ)},
    {"sqrt", BY_SIZE(SQRT)},
    {"fract", BY_SIZE(FRACT)},
    {"frexp.mant", BY_SIZE(FREXP_MANT)},
    {"div.fixup", BY_SIZE(DIV_FIXUP)},
    {"class", BY_SIZE(CMP_CLASS)},
    {"frexp.exp", {OP_V_FREXP_EXP_I16_F16, OP_V_FREXP_EXP_I32_F32, OP_V_FREXP_EXP_I32_F64}},
    {"div.fmas", {OP_UNKNOWN, OP_V_DIV_FMAS_F32, OP_V_DIV_FMAS_F64}},
    {"sin", TWO_SIZES(SIN)},
    {"cos", TWO_SIZES(COS)},
    {"log", TWO_SIZES(LOG)},
    {"exp2", TWO_SIZES(EXP)},
    {"fmed3", TWO_SIZES(MED3)},
    {"fmad.ftz", TWO_SIZES(MAD)},
    {"trig.preop", ONLY(TRIG_PREOP_F64)},
    {"fmul.legacy", ONLY(MUL_LEGACY_F32)},
    {"fma.legacy", ONLY(FMA_LEGACY_F32)},
    {"cubeid", ONLY(CUBEID_F32)},
    {"cubesc", ONLY(CUBESC_F32)},
    {"cubetc", ONLY(CUBETC_F32)},
    {"cubema", ONLY(CUBEMA_F32)},
    {"alignbyte", ONLY(ALIGNBYTE_B32)},
    {"perm", ONLY(PERM_B32)},
    {"lerp", ONLY(LERP_U8)},
    {"sffbh", ONLY(FFBH_I32)},
    {"mbcnt.lo", ONLY(MBCNT_LO_U32_B32)},
    {"mbcnt.hi", ONLY(MBCNT_HI_U32_B32)},
    {"prng.b32", ONLY(PRNG_B32)},
    {"mulhi.u24", ONLY(MUL_HI_U32_U24)},
    {"mulhi.i24", ONLY(MUL_HI_I32_I24)},
    {"sad.u8", ONLY(SAD_U8)},
    {"sad.hi.u8", ONLY(SAD_HI_U8)},
    {"sad.u16", ONLY(SAD_U16)},
    {"msad.u8", ONLY(MSAD_U8)},
    {"qsad.pk.u16.u8", ONLY(QSAD_PK_U16_U8)},
    {"mqsad.pk.u16.u8", ONLY(MQSAD_PK_U16_U8)},
    {"cvt.pkrtz", ONLY(CVT_PKRTZ_F16_F32)},
    {"cvt.pk.i16", ONLY(CVT_PK_I16_I32)},
    {"cvt.pk.u16", ONLY(CVT_PK_U16_U32)},
    {"cvt.pknorm.i16", ONLY(CVT_PKNORM_I16_F32)},
    {"cvt.pknorm.u16", ONLY(CVT_PKNORM_U16_F32)},
    {"cvt.pk.u8.f32", ONLY(CVT_PK_U8_F32)},
    {"cvt.off.f32.i4", ONLY(CVT_OFF_F32_I4)},
    {"fdot2", ONLY(DOT2_F32_F16)},
    {"fdot2.f32.bf16", ONLY(DOT2_F32_BF16)},
    {"fdot2.f16.f16", ONLY(DOT2_F16_F16)},
    {"fdot2.bf16.bf16", ONLY(DOT2_BF16_BF16)},
    {"sdot2", ONLY(DOT2_I32_I16)},
    {"udot2", ONLY(DOT2_U32_U16)},
    {"sdot4", ONLY(DOT4_I32_I8)},
    {"udot4", ONLY(DOT4_U32_U8)},
    {"sdot8", ONLY(DOT8_I32_I4)},
    {"udot8", ONLY(DOT8_U32_U4)},
    {"bitop3", {OP_V_BITOP3_B16, OP_V_BITOP3_B32, OP_UNKNOWN}},
};

static const struct {
    const char *name;
    Argument argument;
} launch_intrinsics[] = {
    {"workitem.id.x", ARG_ITEM_X},
    {"workitem.id.y", ARG_ITEM_Y},
    {"workitem.id.z", ARG_ITEM_Z},
    {"workgroup.id.x", ARG_GROUP_X},
    {"workgroup.id.y", ARG_GROUP_Y},
    {"workgroup.id.z", ARG_GROUP_Z},
    {"kernarg.segment.ptr", ARG_KERNARG_PTR},
    {"implicitarg.ptr", ARG_IMPLICIT_PTR},
    {"dispatch.ptr", ARG_DISPATCH_PTR},
    {"queue.ptr", ARG_QUEUE_PTR},
    {"dispatch.id", ARG_DISPATCH_ID},
    {"lds.kernel.id", ARG_LDS_KERNEL_ID},
};

static u32 argument_place(const Lower *l, u32 index) { return l->inst->results + 1 + index; }
static Wide argument(Lower *l, u32 index) { return source_at(l, argument_place(l, index)); }
static Val value(Lower *l, u32 index) { return narrow(argument(l, index)); }
static u32 field(Lower *l, u32 index) { return immediate_at(l, argument_place(l, index)); }
static bool has_argument(const Lower *l, u32 index) { return argument_place(l, index) < l->inst->explicit_count; }
static bool named(const Inst *inst, const char *part) { return strstr(inst_intrinsic(inst), part); }

static void lower_alu(Lower *l, OperationId id)
{
    const Operation *row = operation(id);
    Computation computation = {id};
    u32 count = 0;

    if (id == OP_UNKNOWN) {
        unsupported(l, "llvm.%s of this type", inst_intrinsic(l->inst));
        return;
    }
    for (; count < 3 && row->sources[count]; count++)
        computation.sources[count] = value(l, count);
    if (row->traits & READS_VCC)
        computation.condition = value(l, count);
    else if (id == OP_V_BITOP3_B16 || id == OP_V_BITOP3_B32)
        computation.k = field(l, count) & 0xff;
    else
        computation.clamps = has_argument(l, count) && field(l, count);
    const Val result = compute_row(l, computation);
    set_result(l, 0,
               computation.clamps && row->result == T_F32 && honours_float_clamp(l, id)
                   ? emit(l, LANE_clamp_f32, result, NOTHING, NOTHING, mode_bit(l, MODE_DX10_CLAMP))
                   : result);
}

static void lower_division_scale(Lower *l, const Inst *inst)
{
    Val flag;
    const OperationId id = argument(l, 0).bits == 64 ? OP_V_DIV_SCALE_F64 : OP_V_DIV_SCALE_F32;

    (void)inst;
    set_result(l, 0,
               compute_row(l, (Computation){id, {value(l, !field(l, 2)), value(l, 1), value(l, 0)}, .carry = &flag}));
    set_result(l, 1, flag);
}

/* LLVM's 2.5 ulp division: a huge divisor is scaled down so that its reciprocal stays normal. */
static void lower_fast_division(Lower *l, const Inst *inst)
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

static void lower_clamped_rsq(Lower *l, const Inst *inst)
{
    const u32 bits = argument(l, 0).bits == 64 ? 64 : 32;
    const u64 largest = infinity_bits(format_of(bits)) - 1;
    const Val root = compute_row(l, (Computation){bits == 64 ? OP_V_RSQ_F64 : OP_V_RSQ_F32, {value(l, 0)}});
    const Val below = emit(l, lane_for_size(LANE_min_f16, bits), root, constant(largest), NOTHING, 0);

    (void)inst;
    set_result(l, 0,
               emit(l, lane_for_size(LANE_max_f16, bits), below, constant(largest | 1ULL << (bits - 1)), NOTHING, 0));
}

static void lower_multiply24(Lower *l, const Inst *inst)
{
    const bool is_signed = named(inst, ".i24");
    const Val a = bit_field(l, value(l, 0), 0, 24, is_signed), b = bit_field(l, value(l, 1), 0, 24, is_signed);
    set_result(l, 0, emit(l, is_signed ? LANE_mad_i64 : LANE_mad_u64, a, b, NOTHING, 0));
}

/* As in V_BFE, and as LLVM folds these, the offset and the width count modulo the size. */
static void lower_field_extract(Lower *l, const Inst *inst)
{
    const bool is_signed = named(inst, "sbfe");
    const Val whole = value(l, 0), offset = value(l, 1), width = value(l, 2);

    if (argument(l, 0).bits == 64) {
        const Val control = OP2(pack, offset, OP2(and, width, constant(63)));
        set_result(l, 0, emit(l, is_signed ? LANE_field_i64 : LANE_field_u64, whole, control, NOTHING, 0));
    } else {
        set_result(l, 0, emit(l, is_signed ? LANE_bfe_i32 : LANE_bfe_u32, whole, offset, width, 0));
    }
}

static void lower_mixed_sign_dot(Lower *l, const Inst *inst)
{
    const u32 signs = (field(l, 0) ? K_FIRST_SIGNED : 0) | (field(l, 2) ? K_SECOND_SIGNED : 0);
    set_result(l, 0,
               compute_row(l, (Computation){named(inst, "dot4") ? OP_V_DOT4_I32_IU8 : OP_V_DOT8_I32_IU4,
                                            {value(l, 1), value(l, 3), value(l, 4)},
                                            .k = signs,
                                            .clamps = field(l, 5)}));
}

static void lower_from_fp8(Lower *l, const Inst *inst)
{
    const bool is_pair = named(inst, ".pk.");
    const OperationId id = (OperationId)(is_pair ? OP_V_CVT_PK_F32_FP8 : OP_V_CVT_F32_FP8) + named(inst, "bf8");
    set_result(
        l, 0,
        compute_row(
            l, (Computation){
                   id, {OP2(lshr, value(l, 0), constant(is_pair ? (field(l, 1) & 1) * 16ULL : field(l, 1) * 8ULL))}}));
}

static void lower_to_fp8(Lower *l, const Inst *inst)
{
    const bool is_pair = named(inst, ".pk.");
    const OperationId id = (OperationId)(is_pair ? OP_V_CVT_PK_FP8_F32 : OP_V_CVT_SR_FP8_F32) + named(inst, "bf8");
    const Val converted = compute_row(l, (Computation){id, {value(l, 0), value(l, 1)}});

    set_result(l, 0,
               with_field(l, value(l, 2), converted, is_pair ? (field(l, 3) & 1) * 16 : field(l, 3) % 4 * 8,
                          is_pair ? 16 : 8));
}

static void lower_ballot(Lower *l, const Inst *inst)
{
    /* LLVM's numbers for eq, ne, ugt, uge, ult, ule, then the signed four. A float predicate has bits for equal,
     * greater, less, unordered. */
    static const u8 integer_relations[] = {2, 5, 4, 6, 1, 3, 4, 6, 1, 3};
    enum { FLOAT_PREDICATES = 16, FIRST_INTEGER_PREDICATE = 32, FIRST_SIGNED_PREDICATE = 38 };
    const u32 predicate = named(inst, "cmp") ? field(l, 2) : 0, bits = argument(l, 0).bits;
    const u32 relation = predicate - FIRST_INTEGER_PREDICATE;
    Val vote = value(l, 0);

    const bool compares_integers = named(inst, "icmp");
    if (compares_integers ? relation >= COUNT(integer_relations) : predicate >= FLOAT_PREDICATES)
        unsupported(l, "llvm.%s with predicate %d", inst_intrinsic(inst), (i32)predicate);
    else if (compares_integers)
        vote = wide_compare(l, argument(l, 0), integer_relations[relation], argument(l, 1),
                            predicate >= FIRST_SIGNED_PREDICATE);
    else if (named(inst, "fcmp"))
        vote = arithmetic(l, lane_for_size(LANE_compare_f16, MIN(bits, 64U)), 0, vote, value(l, 1), NOTHING,
                          (predicate & 8) | (predicate & 3) << 1 | (predicate >> 2 & 1));
    set_result(l, 0, mask_of_lanes(l, low(vote)));
}

static void lower_inverse_ballot(Lower *l, const Inst *inst)
{
    (void)inst;
    set_result(l, 0, lanes_of_mask_value(l, uniform(l, value(l, 0))));
}

static void lower_quad_vote(Lower *l, const Inst *inst)
{
    (void)inst;
    set_result(l, 0, lanes_of_mask_value(l, OP1(wqm, mask_of_lanes(l, low(value(l, 0))))));
}

static void lower_scalar_bits(Lower *l, const Inst *inst)
{
    set_result(l, 0,
               emit(l,
                    named(inst, "wqm")        ? LANE_wqm
                    : named(inst, "quadmask") ? LANE_quadmask
                                              : LANE_replicate_bits,
                    uniform(l, value(l, 0)), NOTHING, NOTHING, 0));
}

static Val dpp_word(Lower *l, const Inst *inst, u32 word)
{
    const u32 first = named(inst, "update");
    const Dpp dpp = {field(l, first + 1), field(l, first + 2), field(l, first + 3), field(l, first + 4)};
    Val enabled;
    const Val moved = dpp_move(l, word_of(argument(l, first), word), dpp, &enabled);

    return choose(l, enabled, moved, word_of(argument(l, 0), word));
}

static Val moved_word(Lower *l, const Inst *inst, u32 word)
{
    const Val first = word_of(argument(l, 0), word);

    if (named(inst, "dpp8"))
        return dpp8_move(l, first, field(l, 1), false);
    if (named(inst, "dpp"))
        return dpp_word(l, inst, word);
    if (named(inst, "swizzle"))
        return swizzle(l, first, field(l, 1));
    /* In wave32 the instruction does nothing, so that its result is never written. */
    if (named(inst, "permlane64"))
        return l->target.lanes == 64 ? permlane64(l, first) : undef();
    if (named(inst, "permlane"))
        return permlane16(l, first, word_of(argument(l, 1), word), pair(value(l, 2), value(l, 3)), named(inst, "x16"),
                          field(l, 4), field(l, 5));
    return (named(inst, "bpermute") ? backward_permute : forward_permute)(l, value(l, 0),
                                                                          word_of(argument(l, 1), word));
}

static void lower_lane_move(Lower *l, const Inst *inst)
{
    const Wide result = wide_zero(l, round_up(llt_bits(type_of(l, operand_at(l, 0))), 32));

    for (u32 i = 0; i < words_for(result.bits); i++)
        result.words[i] = low(moved_word(l, inst, i));
    write_generic(l, operand_at(l, 0), result);
}

static void lower_wave_reduction(Lower *l, const Inst *inst)
{
    static const struct {
        const char *name;
        u16 lane;
        u64 identity;
    } operations[] = {
        {".umax", LANE_max_u64, 0},        {".umin", LANE_min_u64, ~0ULL}, {".max", LANE_max_i64, 1ULL << 63},
        {".min", LANE_min_i64, INT64_MAX}, {".add", LANE_add_u64, 0},      {".sub", LANE_add_u64, 0},
        {".and", LANE_and_b64, ~0ULL},     {".or", LANE_or_b64, 0},        {".xor", LANE_xor_b64, 0}};

    for (u32 i = 0; i < COUNT(operations); i++) {
        if (named(inst, operations[i].name)) {
            const Val total =
                wave_reduce(l, operations[i].lane, narrow(wide_resize(l, argument(l, 0), 64, EXTEND_SIGN)),
                            constant(operations[i].identity));
            set_result(l, 0, named(inst, ".sub") ? OP2(sub_u64, NOTHING, total) : total);
            return;
        }
    }
    unsupported(l, "llvm.%s", inst_intrinsic(inst));
}

static void lower_identity(Lower *l, const Inst *inst) { write_generic(l, inst->operands, argument(l, 0)); }

static void lower_wave_size(Lower *l, const Inst *inst)
{
    (void)inst;
    set_result(l, 0, constant(l->target.lanes));
}

static void lower_aperture_test(Lower *l, const Inst *inst)
{
    cast_address(l, wide_zero(l, 32), SPACE_LDS, SPACE_FLAT, false);
    set_result(
        l, 0,
        COMPARE(u32, high(value(l, 0)), EQUAL, constant(named(inst, "shared") ? APERTURE_SHARED : APERTURE_PRIVATE)));
}

static void lower_nonnull_cast(Lower *l, const Inst *inst)
{
    write_generic(
        l, inst->operands,
        cast_address(l, argument(l, 0), type_of(l, operand_at(l, 2)).space, type_of(l, operand_at(l, 0)).space, false));
}

static void lower_make_descriptor(Lower *l, const Inst *inst)
{
    const Wide descriptor = wide_zero(l, 128);

    wide_place(l, descriptor, wide_slice(l, argument(l, 0), 0, 48), 0);
    wide_place(l, descriptor, wide_resize(l, argument(l, 1), 16, EXTEND_ZERO), 48);
    descriptor.words[2] = low(value(l, 2));
    descriptor.words[3] = low(value(l, 3));
    write_generic(l, inst->operands, descriptor);
}

static void lower_counter(Lower *l, const Inst *inst)
{
    if (type_of(l, operand_at(l, 2)).space != SPACE_LDS)
        unsupported(l, "llvm.%s in GDS", inst_intrinsic(inst));
    set_result(l, 0, append_counter(l, uniform(l, value(l, 0)), named(inst, "consume")));
}

/* "mfma.f32.4x4x1f32" is the row V_MFMA_F32_4X4X1F32, give or take separators and a suffix of types. */
static const Operation *matrix_row(const char *name)
{
    const Operation *best = NULL;

    for (OperationId id = OP_V_MFMA_F32_32X32X1F32; operation(id)->family == FAMILY_MATRIX; id++) {
        const char *row = operation(id)->name + 2, *at = name;
        while (*row && (*row == '_' || *at == '.' || *row == toupper((u8)*at))) {
            const bool skips = *row == '_' || *at == '.';
            const bool row_moves = *row == '_' || !skips;
            at += *at == '.' || !skips;
            row += row_moves;
        }
        if (!*row && (!*at || *at == '.') && (!best || strlen(operation(id)->name) > strlen(best->name)))
            best = operation(id);
    }
    return best;
}

static void lower_matrix_intrinsic(Lower *l, const Inst *inst)
{
    MatrixProduct product = {matrix_row(inst_intrinsic(inst) + strlen("amdgcn."))};
    const bool is_sparse = named(inst, "smfmac"), has_signs = named(inst, ".iu");

    if (!product.row) {
        unsupported(l, "llvm.%s", inst_intrinsic(inst));
        return;
    }
    if (has_signs) {
        product.a_mods = field(l, 0) ? MOD_NEG : 0;
        product.b_mods = field(l, 2) ? MOD_NEG : 0;
        product.clamps = field(l, 5);
    } else if (named(inst, "wmma")) {
        product.c_mods = has_argument(l, 3) && field(l, 3) ? MOD_OP_SEL : 0;
    } else {
        product.cbsz = field(l, 3U + is_sparse);
        product.abid = field(l, 4U + is_sparse);
        product.blgp = is_sparse ? 0 : field(l, 5);
    }
    const Wide a = argument(l, has_signs), b = argument(l, has_signs ? 3 : 1), c = argument(l, has_signs ? 4 : 2);
    Wide sums = multiply_matrices(l, product, a, b, c, is_sparse ? value(l, 3) : NOTHING);
    const Val lanes_off = mask_op(l, LANE_xor, exec_mask(l), constant(target_all_lanes(l->target)));
    sums = wide_undefined_if(l, sums, any_set(l, lanes_off), EXCUSE_matrix_lanes_off);
    write_generic(l, inst->operands, sums);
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

/* A name that ends in a dot stands for all that start with it. */
static const struct {
    const char *name;
    Lowering *lower;
} other_intrinsics[] = {
    {"div.scale", lower_division_scale},
    {"fdiv.fast", lower_fast_division},
    {"rsq.clamp", lower_clamped_rsq},
    {"mul.u24", lower_multiply24},
    {"mul.i24", lower_multiply24},
    {"ubfe", lower_field_extract},
    {"sbfe", lower_field_extract},
    {"sudot4", lower_mixed_sign_dot},
    {"sudot8", lower_mixed_sign_dot},
    {"cvt.f32.fp8", lower_from_fp8},
    {"cvt.f32.bf8", lower_from_fp8},
    {"cvt.pk.f32.fp8", lower_from_fp8},
    {"cvt.pk.f32.bf8", lower_from_fp8},
    {"cvt.pk.fp8.f32", lower_to_fp8},
    {"cvt.pk.bf8.f32", lower_to_fp8},
    {"cvt.sr.fp8.f32", lower_to_fp8},
    {"cvt.sr.bf8.f32", lower_to_fp8},
    {"ballot", lower_ballot},
    {"icmp", lower_ballot},
    {"fcmp", lower_ballot},
    {"inverse.ballot", lower_inverse_ballot},
    {"wqm.vote", lower_quad_vote},
    {"s.wqm", lower_scalar_bits},
    {"s.quadmask", lower_scalar_bits},
    {"s.bitreplicate", lower_scalar_bits},
    {"readfirstlane", lower_read_first_lane},
    {"readlane", lower_read_lane},
    {"writelane", lower_write_lane},
    {"update.dpp", lower_lane_move},
    {"mov.dpp", lower_lane_move},
    {"mov.dpp8", lower_lane_move},
    {"ds.swizzle", lower_lane_move},
    {"ds.bpermute", lower_lane_move},
    {"ds.permute", lower_lane_move},
    {"permlane16", lower_lane_move},
    {"permlanex16", lower_lane_move},
    {"permlane64", lower_lane_move},
    {"permlane16.swap", lower_permlane_swap},
    {"permlane32.swap", lower_permlane_swap},
    {"wave.reduce.", lower_wave_reduction},
    {"set.inactive", lower_set_inactive},
    {"strict.wwm", lower_identity},
    {"wwm", lower_identity},
    {"wqm", lower_identity},
    {"softwqm", lower_identity},
    {"mfma.", lower_matrix_intrinsic},
    {"smfmac.", lower_matrix_intrinsic},
    {"wmma.", lower_matrix_intrinsic},
    {"wavefrontsize", lower_wave_size},
    {"groupstaticsize", lower_static_lds_size},
    {"s.getpc", lower_get_pc},
    {"is.shared", lower_aperture_test},
    {"is.private", lower_aperture_test},
    {"addrspacecast.nonnull", lower_nonnull_cast},
    {"make.buffer.rsrc", lower_make_descriptor},
    {"s.buffer.load", lower_scalar_buffer_load},
    {"ds.append", lower_counter},
    {"ds.consume", lower_counter},
    {"s.setreg", lower_set_mode},
    {"s.getreg", lower_get_mode},
    {"s.barrier", lower_barrier},
    {"wave.barrier", lower_fence},
    {"s.dcache.", lower_fence},
    {"buffer.wbinvl1", lower_fence},
    {"buffer.wbinvl1.", lower_fence},
    {"unreachable", lower_unreachable_lanes},
    {"endpgm", lower_end},
    {"s.waitcnt", lower_nothing},
    {"s.sleep", lower_nothing},
    {"s.nop", lower_nothing},
    {"s.setprio", lower_nothing},
    {"s.incperflevel", lower_nothing},
    {"s.decperflevel", lower_nothing},
    {"sched.", lower_nothing},
    {"iglp.opt", lower_nothing},
};

static bool is_type_suffix(const char *part)
{
    part += *part == 'v' && isdigit((u8)part[1]) ? 1 + strspn(part + 1, "0123456789") : 0;
    return (*part && strchr("ifp", *part) && isdigit((u8)part[1])) || starts_with(part, "bf16");
}

static bool lower_named(Lower *l, const Inst *inst, const char *name)
{
    for (u32 i = 0; i < COUNT(alu_intrinsics); i++) {
        if (equals(name, alu_intrinsics[i].name)) {
            lower_alu(l, alu_intrinsics[i].rows[MIN(argument(l, 0).bits / 32, 2U)]);
            return true;
        }
    }
    for (u32 i = 0; i < COUNT(launch_intrinsics); i++) {
        if (equals(name, launch_intrinsics[i].name)) {
            set_result(l, 0, given_value_of(l, launch_intrinsics[i].argument));
            return true;
        }
    }
    for (u32 i = 0; i < COUNT(other_intrinsics); i++) {
        if ((ends_with(other_intrinsics[i].name, ".") ? starts_with : equals)(name, other_intrinsics[i].name)) {
            other_intrinsics[i].lower(l, inst);
            return true;
        }
    }
    return lower_control_intrinsic(l, inst, name) || lower_memory_intrinsic(l, inst, name);
}

void lower_intrinsic(Lower *l, const Inst *inst)
{
    const char *full = inst_intrinsic(inst), *rest = full ? full : "";

    if (equals(rest, "donothing") || equals(rest, "sideeffect"))
        return;
    if (equals(rest, "assume")) {
        undefined_if(l, COMPARE(u32, value(l, 0), EQUAL, NOTHING), EXCUSE_false_assumption);
        return;
    }
    if (skip_prefix(&rest, "amdgcn.")) {
        /* Hand-written MIR often keeps the types that IR appends to a name. */
        char *name = arena_text(&l->scratch, rest, strlen(rest));
        for (char *dot = name; dot;
             dot = (dot = strrchr(name, '.')) && is_type_suffix(dot + 1) ? memset(dot, 0, 1) : NULL)
            if (lower_named(l, inst, name))
                return;
    }
    unsupported(l, "llvm.%s", full ? full : "?");
}
