#include "isa/layout.h"

#include <ctype.h>

static OperandSpec *add(Opcode *opcode, Role role, u8 files, u32 bits, Takes takes)
{
    OperandSpec *spec = &opcode->operands[opcode->count];

    *spec = (OperandSpec){{(u16)bits, files, 0}, (u8)role, bits == 64 ? T_I64 : T_I32, (u8)takes, false};
    opcode->place[role] = (i8)opcode->count++;
    return spec;
}

static OperandSpec *add_register(Opcode *opcode, Role role, u8 files, u32 bits)
{
    return add(opcode, role, files, bits, TAKES_REGISTER);
}

static void add_field(Opcode *opcode, Role role) { add(opcode, role, 0, 0, TAKES_IMMEDIATE); }

/* Fields whose roles follow one another. */
static void add_fields(Opcode *opcode, Role first, Role last)
{
    for (Role role = first; role <= last; role++)
        add_field(opcode, role);
}

/* These repeat what the source modifiers say, and the encoder ignores them. */
static void add_repeated_modifiers(Opcode *opcode, u32 count)
{
    for (u32 i = 0; i < count; i++)
        add_field(opcode, ROLE_OTHER);
}

static OperandSpec *add_mask(Opcode *opcode, Role role)
{
    OperandSpec *spec = add_register(opcode, role, FILE_SGPR, 0);
    spec->type = T_MASK;
    return spec;
}

static void end_results(Opcode *opcode) { opcode->results = opcode->count; }

static bool has_float_source(const Operation *row) { return type_is_float(row->sources[0]) || row->traits & SELECTS; }

static OperandSpec *add_value(Opcode *opcode, Role role, u8 files, ValueType type, Takes takes)
{
    const bool true16 =
        opcode->form & FORM_TRUE16 && !(opcode->form & FORM_SDWA) && !(role_is_source(role) && opcode->traits & MIXED);
    const bool half = type_bits(type) == 16;
    OperandSpec *spec = add(opcode, role, files, half && !true16 ? 32 : type_bits(type), takes);

    spec->type = (u8)type;
    if (half && opcode->form & (FORM_TRUE16 | FORM_FAKE16) && !opcode_is_vop3(opcode))
        spec->class.limits = CLASS_LO128;
    return spec;
}

/* gfx12 widens a pair of 8-bit floats from a half, with op_sel for its only modifier. */
static bool widens_half(const Opcode *opcode)
{
    return opcode->row->result == T_V2F32 && opcode->form & (FORM_TRUE16 | FORM_FAKE16);
}

/* Its factors take no modifiers. */
static bool is_fp8_dot(const Operation *row)
{
    return row->traits & VOP3P && row->result == T_F32 && row->sources[0] == T_I32;
}

/* Some 32-bit sources shrink to a half in the 16-bit forms. */
static ValueType source_type(const Opcode *opcode, u32 source)
{
    const bool shift = source == 2 && opcode->traits & ALIGNS;
    const bool classes = source == 1 && opcode->id == OP_V_CMP_CLASS_F16;

    if (widens_half(opcode))
        return T_F16;
    if ((shift || classes) && opcode->form & (FORM_TRUE16 | FORM_FAKE16 | FORM_OP_SEL))
        return T_I16;
    return opcode->row->sources[source];
}

static bool has_op_sel(const Opcode *opcode)
{
    if (opcode->dialect & DIALECT_WHOLE_REGISTERS && opcode->traits & ACCUMULATES)
        return true;
    if (opcode->dialect & DIALECT_FEWER_FIELDS)
        return opcode->traits & OP_SEL && opcode->id != OP_V_MAXMIN_F16 && opcode->id != OP_V_MINMAX_F16;
    return opcode->traits & OP_SEL || opcode->form & (FORM_OP_SEL | FORM_TRUE16) || widens_half(opcode) ||
           (opcode->traits & ALIGNS && opcode->form & FORM_FAKE16);
}

static bool has_modifiers(const Opcode *opcode, u32 source)
{
    const Operation *row = opcode->row;
    const u32 ignored = opcode->dialect & DIALECT_FEWER_FIELDS ? FORM_TRUE16 | FORM_FAKE16 | FORM_NO_SDST : 0;
    const u32 form = opcode->form & ~ignored;

    if (form & FORM_SDWA)
        return source < 2;
    if (is_fp8_dot(row))
        return source == 2 || form & (FORM_DPP | FORM_DPP8);
    if (!opcode_is_vop3(opcode) && (!(form & (FORM_DPP | FORM_DPP8)) || source == 2))
        return false;
    if (row->traits & VOPC && row->sources[1] != row->sources[0] && source == 1)
        return form & (FORM_TRUE16 | FORM_FAKE16 | FORM_NO_SDST);
    if (form & (FORM_DPP | FORM_DPP8) && !(form & (FORM_TRUE16 | FORM_FAKE16)) && !(row->traits & ACCUMULATES))
        return has_float_source(row) || (opcode->dialect & DIALECT_MORE_FIELDS && row->traits & OP_SEL);
    return has_float_source(row) || row->traits & (VOP3P | ACCUMULATES) || has_op_sel(opcode);
}

static void add_valu_source(Opcode *opcode, u32 source)
{
    const u32 form = opcode->form;
    const Traits traits = opcode->traits;
    const ValueType type = source_type(opcode, source);
    const bool vop3 = opcode_is_vop3(opcode), dpp = form & (FORM_DPP | FORM_DPP8);
    const bool tied = source == 2 && traits & ACCUMULATES;
    const Role role = ROLE_SRC0 + source;

    if (type == T_MASK) {
        if (vop3)
            add_mask(opcode, role)->class.limits = CLASS_NO_EXEC | CLASS_NO_M0;
        return;
    }
    if (has_modifiers(opcode, source))
        add_field(opcode, ROLE_MODS0 + source);
    if ((source == 1 && traits & LITERAL_FACTOR) || (source == 2 && traits & LITERAL_ADDEND))
        add_value(opcode, role, 0, type, TAKES_KIMM);
    else if (tied || (dpp && !source) || (source && !vop3 && !(form & FORM_SDWA)))
        add_value(opcode, role, FILE_VGPR, type, TAKES_REGISTER)->tied = tied;
    else if (traits & PSEUDO_SCALAR)
        add_value(opcode, role, FILE_SGPR, type, TAKES_LITERAL);
    else
        add_value(opcode, role, FILE_VGPR | FILE_SGPR, type,
                  dpp || form & FORM_SDWA || traits & MIXED ? TAKES_INLINE : TAKES_LITERAL);
}

/* A result that keeps the rest of its register takes all of that, unless it can name its half. */
static ValueType result_type(const Opcode *opcode)
{
    const bool names_half = opcode->form & FORM_TRUE16 && !(opcode->traits & MIXED);
    return opcode->traits & KEEPS_REST && !names_half ? T_I32 : opcode->row->result;
}

static void add_vop3_fields(Opcode *opcode)
{
    const Operation *row = opcode->row;
    const Traits traits = row->traits | (widens_half(opcode) ? NO_CLAMP | NO_OMOD : 0);
    const bool floats = operation_has_floats(row);
    const bool alignment = has_op_sel(opcode) && traits & ALIGNS;

    if (!(traits & NO_CLAMP) &&
        (floats || alignment || traits & (INT_CLAMP | CARRY_OUT | OP_SEL | VOP3P) || opcode->form & FORM_OP_SEL))
        add_field(opcode, ROLE_CLAMP);
    if (floats && !(traits & (NO_OMOD | VOPC | VOP3P)))
        add_field(opcode, ROLE_OMOD);
    if (traits & TRUTH_TABLE)
        add_field(opcode, ROLE_TRUTH_TABLE);
    if (traits & KEEPS_REST)
        add_value(opcode, ROLE_DST_IN, FILE_VGPR, result_type(opcode), TAKES_REGISTER)->tied = true;
    if (traits & PICKS_BYTE)
        add_field(opcode, ROLE_BYTE_SEL);
    const bool is_integer_dot = row->sources[0] == T_I32 && !(opcode->dialect & DIALECT_MORE_FIELDS);
    if (traits & VOP3P)
        add_repeated_modifiers(opcode, traits & MIXED || is_integer_dot ? 2 : 4);
    else if (has_op_sel(opcode) || opcode->id == OP_V_PK_FMAC_F16)
        add_field(opcode, ROLE_OP_SEL);
}

static void add_sdwa_fields(Opcode *opcode)
{
    const Operation *row = opcode->row;

    if (!(opcode->form & FORM_NO_SDST))
        add_field(opcode, ROLE_CLAMP);
    if (type_is_float(row->result))
        add_field(opcode, ROLE_OMOD);
    if (!(row->traits & (VOPC | NO_DST_SEL)))
        add_fields(opcode, ROLE_DST_SEL, ROLE_DST_UNUSED);
    add_fields(opcode, ROLE_SEL0, row->sources[1] ? ROLE_SEL1 : ROLE_SEL0);
}

static bool has_encoding(const Opcode *opcode)
{
    const bool names_one = opcode->form & (FORM_E32 | FORM_E64 | FORM_SDWA);

    /* These have just one, which their names leave out. */
    if (opcode->traits & (VOP3P | LITERAL_ADDEND | LITERAL_FACTOR))
        return !names_one;
    if (!names_one && !(opcode->form & (FORM_DPP | FORM_DPP8)))
        return false;
    return opcode_is_vop3(opcode) || opcode->traits & (VOP1 | VOP2 | VOPC);
}

static bool names_mask_result(const Opcode *opcode)
{
    if (opcode->traits & VOPC)
        return (opcode_is_vop3(opcode) || opcode->form & FORM_SDWA) && !(opcode->form & FORM_NO_SDST);
    return opcode->traits & CARRY_OUT && opcode_is_vop3(opcode);
}

static bool lay_out_valu(Opcode *opcode)
{
    const Operation *row = opcode->row;
    const u32 form = opcode->form;
    const Traits traits = row->traits;
    const bool vop3 = opcode_is_vop3(opcode), dpp = form & (FORM_DPP | FORM_DPP8);

    if (!has_encoding(opcode) || (traits & PSEUDO_SCALAR && form != FORM_E64))
        return false;
    if (traits & PSEUDO_SCALAR)
        add_value(opcode, ROLE_DST, FILE_SGPR, row->result, TAKES_REGISTER)->class.limits = CLASS_NO_EXEC;
    else if (!(traits & VOPC))
        add_value(opcode, ROLE_DST, FILE_VGPR, result_type(opcode), TAKES_REGISTER);
    if (names_mask_result(opcode))
        add_mask(opcode, ROLE_SDST);
    end_results(opcode);
    if (dpp && !(traits & VOPC) && (vop3 || !(traits & ACCUMULATES)))
        add_value(opcode, ROLE_OLD, FILE_VGPR, row->result, TAKES_REGISTER)->tied =
            !(traits & (ACCUMULATES | MIXED | KEEPS_REST));
    for (u32 source = 0; source < operation_source_count(row); source++)
        add_valu_source(opcode, source);
    if (vop3)
        add_vop3_fields(opcode);
    if (form & FORM_SDWA)
        add_sdwa_fields(opcode);
    if (dpp)
        add_fields(opcode, ROLE_DPP_CTRL, form & FORM_DPP ? ROLE_BOUND_CTRL : ROLE_DPP_CTRL);
    if (form & FORM_DPP8)
        add_field(opcode, ROLE_FETCH_INACTIVE);
    /* The exponent is an integer, but takes the inline constants of a half. */
    if (opcode->id == OP_V_LDEXP_F16)
        opcode->operands[opcode->place[ROLE_SRC1]].type = T_F16;
    return true;
}

static Takes scalar_source_takes(const Operation *row, u32 source)
{
    if ((source == 1 && row->traits & LITERAL_FACTOR) || (source == 2 && row->traits & LITERAL_ADDEND))
        return TAKES_KIMM;
    return row->traits & SIMM16 ? TAKES_REGISTER : TAKES_LITERAL;
}

static void lay_out_salu(Opcode *opcode)
{
    const Operation *row = opcode->row;
    const u32 count = operation_source_count(row);

    if (row->result)
        add_register(opcode, ROLE_DST, FILE_SGPR, MAX(type_bits(row->result), 32U));
    end_results(opcode);
    for (u32 source = 0; source < count; source++) {
        const bool last = source + 1 == count, simm16 = row->traits & SIMM16;
        const bool tied = row->traits & ACCUMULATES && last != simm16;
        const Takes takes = tied ? TAKES_REGISTER : scalar_source_takes(row, source);
        if (simm16 && last)
            add_field(opcode, ROLE_SRC0 + source);
        else
            add_value(opcode, ROLE_SRC0 + source, takes == TAKES_KIMM ? 0 : FILE_SGPR, row->sources[source], takes)
                ->tied = tied;
    }
}

/* Whether AGPRs may hold the data depends on the target, so the legality checker narrows this. */
static OperandSpec *add_data(Opcode *opcode, Role role, u32 bytes)
{
    return add_register(opcode, role, FILE_VECTOR, opcode->form & FORM_TRUE16 ? 16 : words_for(bytes * 8) * 32);
}

static bool keeps_other_half(const Opcode *opcode)
{
    const u16 access = opcode->row->access;
    return access & (D16 | D16_HI) && access & LOADS && !(access & FORMATTED) && !(opcode->form & FORM_TRUE16);
}

static void add_flat_operands(Opcode *opcode, u32 data_bytes)
{
    const bool scratch = opcode->segment == SEGMENT_SCRATCH, stores = opcode->row->access & STORES;
    const bool scalar = opcode->form & (FORM_SADDR | FORM_SVS);
    const bool vector = scratch ? !(opcode->form & (FORM_SADDR | FORM_NO_VADDR)) : !(opcode->row->access & BY_LANE);
    const bool scalar_first = scalar && !scratch && !stores;

    if (scratch && stores)
        add_data(opcode, ROLE_DATA0, data_bytes);
    if (scalar_first)
        add_register(opcode, ROLE_SADDR, FILE_SGPR, 64)->class.limits = CLASS_NO_EXEC;
    if (vector)
        add_register(opcode, ROLE_VADDR, FILE_VGPR, scratch || scalar ? 32 : 64);
    if (!scratch && stores)
        add_data(opcode, ROLE_DATA0, data_bytes);
    if (scalar && !scalar_first)
        add_register(opcode, ROLE_SADDR, FILE_SGPR, scratch ? 32 : 64)->class.limits =
            scratch ? CLASS_NO_EXEC_HI : CLASS_NO_EXEC;
    add_field(opcode, ROLE_OFFSET0);
    add_field(opcode, ROLE_CACHE_POLICY);
}

static void add_buffer_operands(Opcode *opcode, u32 data_bytes)
{
    const u32 form = opcode->form;

    if (opcode->row->access & STORES)
        add_data(opcode, ROLE_DATA0, data_bytes)->tied = form & FORM_RETURNS;
    if (!(form & FORM_NO_VADDR))
        add_register(opcode, ROLE_VADDR, FILE_VGPR,
                     form & FORM_ADDR64 || (form & FORM_OFFEN && form & FORM_IDXEN) ? 64 : 32);
    add_register(opcode, ROLE_RSRC, FILE_SGPR, 128);
    add(opcode, ROLE_SOFFSET, FILE_SGPR, 32, form & FORM_GFX12 ? TAKES_REGISTER : TAKES_INLINE);
    add_field(opcode, ROLE_OFFSET0);
    if (opcode->segment == SEGMENT_TBUFFER)
        add_field(opcode, ROLE_FORMAT);
    add_field(opcode, ROLE_CACHE_POLICY);
    if ((opcode->row->access & ATOMIC) != ATOMIC)
        add_field(opcode, ROLE_SWIZZLED);
}

static bool can_load_to_lds(const Opcode *opcode)
{
    const Operation *row = opcode->row;

    if (opcode->segment == SEGMENT_FLAT || opcode->segment == SEGMENT_TBUFFER ||
        row->access & (STORES | D16 | D16_HI | BY_LANE | TRANSPOSES | PICKS_WORDS))
        return false;
    return row->bytes <= 4 || (row->bytes >= 12 && !(row->access & FORMATTED) && opcode->segment != SEGMENT_SCRATCH);
}

static bool suits_segment(const Opcode *opcode)
{
    const u16 access = opcode->row->access;

    if (opcode->form & FORM_STATUS && (opcode->segment != SEGMENT_BUFFER || (access & ATOMIC) == ATOMIC))
        return false;
    if (opcode->form & FORM_UNPACKED && !(access & FORMATTED && access & D16))
        return false;
    if (access & (TRANSPOSES | BY_LANE))
        return opcode->segment == SEGMENT_GLOBAL;
    if (access & PICKS_WORDS)
        return opcode->segment == SEGMENT_GLOBAL || opcode->segment == SEGMENT_SCRATCH;
    return !(opcode->form & FORM_WAVE64) && (opcode_is_buffer(opcode) || !(access & FORMATTED));
}

/* In wave64, a transposing load spreads what half of the lanes load over all of them. */
static u32 register_bytes(const Opcode *opcode)
{
    const u32 bytes = opcode->row->bytes * (opcode->form & FORM_UNPACKED ? 2U : 1U);

    if (opcode->form & FORM_STATUS)
        return round_up(bytes, 4) + 4;
    return opcode->form & FORM_WAVE64 ? bytes / 2 : bytes;
}

static bool lay_out_vmem(Opcode *opcode)
{
    const Operation *row = opcode->row;
    const bool buffer = opcode_is_buffer(opcode);
    const u32 bytes = register_bytes(opcode), data_bytes = row->access & TWO_VALUES ? bytes * 2 : bytes;

    if (opcode->form & FORM_TO_LDS && !can_load_to_lds(opcode))
        return false;
    if (!(row->access & STORES || opcode->form & FORM_TO_LDS) || opcode->form & FORM_RETURNS)
        add_data(opcode, ROLE_DST, buffer ? data_bytes : bytes);
    end_results(opcode);
    if (buffer)
        add_buffer_operands(opcode, data_bytes);
    else
        add_flat_operands(opcode, data_bytes);
    if (keeps_other_half(opcode))
        add_data(opcode, ROLE_DST_IN, 4)->tied = true;
    return suits_segment(opcode);
}

static void lay_out_ds(Opcode *opcode)
{
    const Operation *row = opcode->row;
    const bool two = row->access & TWO_ADDRESSES;

    if (!(row->access & STORES) || opcode->form & FORM_RETURNS)
        add_data(opcode, ROLE_DST, two ? row->bytes * 2U : row->bytes);
    end_results(opcode);
    if (!(row->access & BY_LANE))
        add_register(opcode, ROLE_VADDR, FILE_VGPR, 32);
    if (row->access & STORES)
        add_data(opcode, ROLE_DATA0, row->bytes);
    if (row->access & STORES && (two || row->access & TWO_VALUES))
        add_data(opcode, ROLE_DATA1, row->bytes);
    add_fields(opcode, ROLE_OFFSET0, two ? ROLE_OFFSET1 : ROLE_OFFSET0);
    add_field(opcode, ROLE_GDS);
    if (keeps_other_half(opcode))
        add_data(opcode, ROLE_DST_IN, 4)->tied = true;
}

static bool lay_out_smem(Opcode *opcode)
{
    const Operation *row = opcode->row;
    const bool loads = row->access & LOADS;
    OperandSpec *data = add_register(opcode, loads ? ROLE_DST : ROLE_DATA0, FILE_SGPR, MAX(row->bytes * 8U, 32U));

    if (row->bytes <= 8)
        data->class.limits |= CLASS_NO_EXEC;
    if (row->bytes <= 4)
        data->class.limits |= CLASS_NO_M0;
    opcode->results = loads;
    if (row->access & THROUGH_DESCRIPTOR)
        add_register(opcode, ROLE_RSRC, FILE_SGPR, 128);
    else
        add_register(opcode, ROLE_SADDR, FILE_SGPR, 64);
    if (opcode->form & FORM_SGPR)
        add_register(opcode, ROLE_SOFFSET, FILE_SGPR, 32);
    if (opcode->form & FORM_IMM)
        add_field(opcode, ROLE_OFFSET0);
    add_field(opcode, ROLE_CACHE_POLICY);
    return opcode->form & (FORM_SGPR | FORM_IMM);
}

/* Factors of 8-bit floats take no modifiers, and gfx12 gives none to a sum of integers or a sparse product's. */
static bool lay_out_wmma(Opcode *opcode)
{
    const Operation *row = opcode->row;
    const MatrixLayout layout = opcode->form & FORM_GFX12 ? LAYOUT_RDNA4 : LAYOUT_RDNA3;
    const u32 lanes = opcode->form & FORM_WAVE64 ? 64 : 32, sum_bits = matrix_sum_bits(row, layout, lanes);
    const u32 element_bits = type_bits(row->sources[0]);
    const bool is_fp8 = row->sources[0] == T_FP8 || row->sources[0] == T_BF8, is_integer = row->result == T_I32;
    const bool is_sparse = row->traits & SPARSE;

    add_register(opcode, ROLE_DST, FILE_VGPR, sum_bits);
    end_results(opcode);
    for (u32 side = 0; side < 2; side++) {
        if (!is_fp8)
            add_field(opcode, ROLE_MODS0 + side);
        add_register(opcode, ROLE_SRC0 + side, FILE_VGPR, matrix_factor_bits(row, layout, lanes, side, element_bits));
    }
    if (layout == LAYOUT_RDNA3 || !(is_integer || is_sparse))
        add_field(opcode, ROLE_MODS2);
    OperandSpec *sum = add(opcode, ROLE_SRC2, FILE_VGPR, sum_bits, is_sparse ? TAKES_REGISTER : TAKES_INLINE);
    sum->tied = opcode->form & FORM_TIED;
    sum->type = layout == LAYOUT_RDNA4 ? row->result : T_I32;
    if (is_sparse)
        add_register(opcode, ROLE_SPARSE_INDEX, FILE_VGPR, 32);
    if (is_sparse && 2 * matrix_factor_bits(row, layout, lanes, 0, element_bits) / element_bits < 32)
        add_field(opcode, ROLE_INDEX_KEY);
    if (is_integer)
        add_field(opcode, ROLE_CLAMP);
    if (layout == LAYOUT_RDNA3)
        add_repeated_modifiers(opcode, type_bits(row->result) == 16 ? 4 : 2);
    else if (!(is_fp8 && is_sparse))
        add_repeated_modifiers(opcode, is_integer ? 1 : 2);
    return layout == LAYOUT_RDNA4 || row->feature != HAS_GFX12;
}

static void add_mfma_fields(Opcode *opcode)
{
    add_field(opcode, ROLE_CBSZ);
    if (!(opcode->traits & PICKS_FORMATS))
        add_field(opcode, ROLE_ABID);
    add_field(opcode, ROLE_BLGP);
    if (!(opcode->traits & SCALED))
        return;
    add(opcode, ROLE_SCALE0, FILE_VGPR, 32, TAKES_INLINE);
    add(opcode, ROLE_SCALE1, FILE_VGPR, 32, TAKES_INLINE);
    add_fields(opcode, ROLE_MODS0, ROLE_MODS1);
}

static bool lay_out_mfma(Opcode *opcode)
{
    const Operation *row = opcode->row;
    const bool sparse = row->traits & SPARSE;
    const u8 dense_files = opcode->form & FORM_VGPR_RESULT ? FILE_VGPR : FILE_AGPR;
    const u8 files = sparse ? FILE_VECTOR : dense_files;
    const u32 sum_bits = matrix_sum_bits(row, LAYOUT_CDNA, MFMA_LANES);

    add_register(opcode, ROLE_DST, files, sum_bits);
    end_results(opcode);
    for (u32 side = 0; side < 2; side++) {
        const u32 element_bits = opcode->element_bits[side] ?: type_bits(row->sources[side]);
        add_register(opcode, ROLE_SRC0 + side, FILE_VECTOR,
                     matrix_factor_bits(row, LAYOUT_CDNA, MFMA_LANES, side, element_bits));
    }
    if (sparse) {
        add_register(opcode, ROLE_SPARSE_INDEX, FILE_VGPR, 32);
        add_fields(opcode, ROLE_CBSZ, ROLE_ABID);
    }
    OperandSpec *sum = add(opcode, ROLE_SRC2, files, sum_bits, sparse ? TAKES_REGISTER : TAKES_INLINE);
    sum->tied = sparse || opcode->form & FORM_TIED;
    sum->type = row->result;
    if (!sparse)
        add_mfma_fields(opcode);
    return !(row->traits & PICKS_FORMATS) || opcode->element_bits[1];
}

/* What a word of a conversion's data is, as far as inline constants go. */
static ValueType conversion_word_type(const Operation *row)
{
    if (type_bits(row->sources[0]) < 16)
        return T_I32;
    if (type_bits(row->sources[0]) == 32 || row->size == 1)
        return row->sources[0];
    return row->sources[0] == T_F16 ? T_V2F16 : T_V2BF16;
}

static bool lay_out_conversion(Opcode *opcode)
{
    const Operation *row = opcode->row;
    const u32 data_sources = conversion_data_sources(row), result_bits = conversion_result_bits(row);
    const u32 count = data_sources + !!(row->traits & STOCHASTIC) + !!(row->traits & SCALED);
    const bool has_modifiers = row->size <= 2;

    add_register(opcode, ROLE_DST, FILE_VGPR, MAX(result_bits, 32U));
    end_results(opcode);
    for (u32 source = 0; source < count; source++) {
        const bool is_data = source < data_sources;
        if (has_modifiers)
            add_field(opcode, ROLE_MODS0 + source);
        if (is_data && conversion_source_bits(row) > 32)
            add_register(opcode, ROLE_SRC0 + source, FILE_VGPR, conversion_source_bits(row));
        else
            add_value(opcode, ROLE_SRC0 + source, FILE_VGPR | FILE_SGPR, is_data ? conversion_word_type(row) : T_I32,
                      TAKES_LITERAL);
    }
    /* The third source's op_sel helps to pick a byte of the result. */
    if (result_bits == 8 && count < 3)
        add_field(opcode, ROLE_MODS2);
    if (result_bits < 32)
        add_register(opcode, ROLE_DST_IN, FILE_VGPR, 32)->tied = row->traits & KEEPS_REST;
    if (has_modifiers)
        add_field(opcode, ROLE_OP_SEL);
    return opcode->form == FORM_E64;
}

/* 0 for a letter that names none. */
static u8 files_of_letter(char letter)
{
    switch (letter) {
    case 's':
        return FILE_SGPR;
    case 'v':
        return FILE_VGPR;
    case 'a':
        return FILE_AGPR;
    case 'd':
        return FILE_VECTOR;
    default:
        return 0;
    }
}

/* Adds one operand as special.def spells it, and returns the text after it. */
static const char *add_spelled(Opcode *opcode, const char *at, Role role)
{
    u8 files = 0;
    u32 bits = 0;
    Takes takes = TAKES_REGISTER;

    if (*at == 'm') {
        add_mask(opcode, role);
        return at + 1;
    }
    if (*at == '*' || *at == 'i' || *at == 'b') {
        add(opcode, ROLE_OTHER, 0, 0, *at == '*' ? TAKES_ANYTHING : TAKES_IMMEDIATE);
        return at + 1;
    }
    for (; files_of_letter(*at); at++)
        files |= files_of_letter(*at);
    for (; isdigit((u8)*at); at++)
        bits = bits * 10 + (u32)(*at - '0');
    if (skip_prefix(&at, "k"))
        takes = TAKES_INLINE;
    else if (skip_prefix(&at, "l"))
        takes = TAKES_LITERAL;
    add(opcode, role, files, bits, takes)->tied = skip_prefix(&at, "=");
    return at;
}

static void lay_out_special(Opcode *opcode)
{
    Role role = ROLE_DST;

    for (const char *at = opcode->row->shape; *at;) {
        if (*at == ';') {
            end_results(opcode);
            role = ROLE_SRC0;
        }
        opcode->variadic |= *at == '+';
        if (strchr("; +", *at)) {
            at++;
            continue;
        }
        at = add_spelled(opcode, at, role <= ROLE_SRC2 ? role : ROLE_OTHER);
        if (opcode->operands[opcode->count - 1].role == role)
            role++;
    }
}

bool opcode_lay_out(Opcode *opcode)
{
    switch (opcode->row->family) {
    case FAMILY_VALU:
        return lay_out_valu(opcode);
    case FAMILY_VMEM:
        return lay_out_vmem(opcode);
    case FAMILY_SMEM:
        return lay_out_smem(opcode);
    case FAMILY_SALU:
        lay_out_salu(opcode);
        return true;
    case FAMILY_DS:
        lay_out_ds(opcode);
        return true;
    case FAMILY_MATRIX:
        return opcode->traits & WMMA ? lay_out_wmma(opcode) : lay_out_mfma(opcode);
    case FAMILY_CONVERSION:
        return lay_out_conversion(opcode);
    case FAMILY_SPECIAL:
        lay_out_special(opcode);
        return !(opcode->form & FORM_SDWA) || opcode->id == OP_V_NOP;
    default:
        opcode->variadic = true;
        return true;
    }
}
