#include "sim/fuzz/instruction.h"

#include "isa/dpp.h"
#include "isa/fields.h"
#include "isa/mir/edit.h"
#include "isa/mir/legality.h"
#include "isa/mir/print.h"

enum { ALL_ROWS_OR_BANKS = 0xf, BYTE_VALUES = 256 };

i64 random_constant(Draft *d, ValueType type)
{
    static const i64 integers[] = {0,   0,     1,     -1,     2,      7,         8,         8,   16,
                                   16,  24,    31,    32,     64,     65,        -16,       -17, 255,
                                   255, 65535, 65535, 0xff00, -65536, INT32_MIN, INT32_MAX, 4660};
    /* 0, 1, 2, 0.5, -4, 10, -0 and 1/(2 pi) */
    static const i64 singles[] = {0,          0x3f800000, 0x40000000, 0x3f000000, (i32)0xc0800000,
                                  0x41200000, INT32_MIN,  0x3e22f983};
    static const i64 halves[] = {0, 0x3c00, 0x4000, 0x3800, 0x4400, 0x4900};        /* 0, 1, 2, 0.5, 4 and 10 */
    static const i64 doubles[] = {0, 0x3ffLL << 52, 0x400LL << 52, 0x4024LL << 48}; /* 0, 1, 2 and 10 */

    if (type == T_F64)
        return PICK(&d->random, doubles);
    if (type == T_F32 || type == T_V2F32)
        return PICK(&d->random, singles);
    if (type_is_float(type))
        return PICK(&d->random, halves);
    const i64 value = PICK(&d->random, integers);
    if (type == T_I16)
        return (i16)value;
    /* 64-bit operands get no negative literals. */
    if (type == T_I64 && value < LEAST_INLINE_INTEGER)
        return MOST_INLINE_INTEGER + 1;
    return value;
}

static bool may_have_halves(ValueType type) { return type >= T_V2I16 && type != T_F32; }

static i64 random_packed_modifiers(Draft *d, const Operation *row, ValueType type)
{
    const u32 selects = MOD_OP_SEL | MOD_OP_SEL_HI, all = selects | MOD_NEG | MOD_NEG_HI;

    if (one_in(&d->random, 2) || type_bits(type) != type_bits(row->result) || !may_have_halves(type))
        return MOD_OP_SEL_HI;
    return draft_below(d, all + 1) & (type_is_float(type) ? all : selects);
}

static i64 random_modifiers(Draft *d, const Opcode *opcode, u32 source)
{
    const ValueType type = opcode->row->sources[source];
    const bool is_single_float = type_is_float(type) && type < T_V2F16;

    if (opcode->traits & VOP3P)
        return random_packed_modifiers(d, opcode->row, type);
    if (opcode->form & FORM_SDWA && !type_is_float(type))
        return opcode->traits & SELECTS || one_in(&d->random, 2) ? 0 : MOD_SEXT;
    if (is_single_float && one_in(&d->random, 3))
        return draft_below(d, (MOD_NEG | MOD_ABS) + 1);
    return 0;
}

static i64 random_select(Draft *d, const Operation *row)
{
    /* No float is as small as a byte. */
    const u32 first = type_is_float(row->sources[0]) ? SDWA_WORD_0 : SDWA_BYTE_0;

    if (one_in(&d->random, 2))
        return SDWA_DWORD;
    return first + draft_below(d, SDWA_DWORD - first + 1);
}

static i64 random_field(Draft *d, const Opcode *opcode, Role role)
{
    enum { REVERSED_QUAD = 0x1b, SWAPPED_PAIRS = 0xb1 };
    static const i64 controls[] = {DPP_QUAD_PERM + REVERSED_QUAD,
                                   DPP_QUAD_PERM + SWAPPED_PAIRS,
                                   DPP_ROW_SHL + 1,
                                   DPP_ROW_SHR + 1,
                                   DPP_ROW_SHR + 4,
                                   DPP_ROW_ROR + 3,
                                   DPP_ROW_MIRROR,
                                   DPP_ROW_HALF_MIRROR};
    const Operation *row = opcode->row;

    switch (role) {
    case ROLE_MODS0:
    case ROLE_MODS1:
    case ROLE_MODS2:
        return random_modifiers(d, opcode, role - ROLE_MODS0);
    case ROLE_CLAMP:
        return (row->traits & INT_CLAMP || row->result == T_F32) && one_in(&d->random, 8);
    case ROLE_DST_SEL:
    case ROLE_SEL0:
    case ROLE_SEL1:
        return random_select(d, row);
    case ROLE_DPP_CTRL:
        return PICK(&d->random, controls);
    case ROLE_ROW_MASK:
    case ROLE_BANK_MASK:
        return one_in(&d->random, 4) ? draft_below(d, ALL_ROWS_OR_BANKS + 1) : ALL_ROWS_OR_BANKS;
    case ROLE_BOUND_CTRL:
        return draft_below(d, 2);
    case ROLE_TRUTH_TABLE:
    case ROLE_SRC0:
    case ROLE_SRC1:
        return draft_below(d, BYTE_VALUES);
    default:
        return 0;
    }
}

static Operand random_operand(Draft *d, const Opcode *opcode, u32 index)
{
    const OperandSpec *spec = &opcode->operands[index];
    const u32 bits = spec->type == T_MASK ? d->function->target.lanes : spec->class.bits;
    const bool takes_constant =
        (spec->takes == TAKES_INLINE || spec->takes == TAKES_LITERAL) && !(opcode->form & FORM_SDWA);

    if (index < opcode->results)
        return def_of(draft_register(d, spec->class.files, bits));
    if (spec->takes == TAKES_IMMEDIATE)
        return immediate(random_field(d, opcode, spec->role));
    if (spec->takes == TAKES_KIMM || (takes_constant && one_in(&d->random, 4)))
        return immediate(random_constant(d, spec->type));
    return draft_pick(d, spec->class.files & FILE_VGPR && !one_in(&d->random, 4) ? FILE_VGPR : spec->class.files, bits);
}

static bool is_left_out(OperationId id)
{
    static const OperationId left_out[] = {
        /* These read their own result, which SSA cannot say. */
        OP_S_CMOV_B32, OP_S_CMOV_B64, OP_S_CMOVK_I32,
        /* Operations on packed bytes and nibbles. */
        OP_V_SAT_PK_U8_I16, OP_V_ASHR_PK_I8_I32, OP_V_ASHR_PK_U8_I32, OP_V_CVT_PK_U8_F32, OP_V_DOT8_I32_I4,
        OP_V_DOT8_U32_U4, OP_V_DOT8_I32_IU4, OP_V_QSAD_PK_U16_U8, OP_V_MQSAD_PK_U16_U8,
        /* Conversions of 8-bit floats. */
        OP_V_CVT_F32_FP8, OP_V_CVT_F32_BF8, OP_V_CVT_PK_F32_FP8, OP_V_CVT_PK_F32_BF8, OP_V_CVT_PK_FP8_F32,
        OP_V_CVT_PK_BF8_F32, OP_V_CVT_SR_FP8_F32, OP_V_CVT_SR_BF8_F32,
        /* Widening multiply-adds. */
        OP_V_MAD_U64_U32, OP_V_MAD_I64_I32};

    for (u32 i = 0; i < COUNT(left_out); i++)
        if (id == left_out[i])
            return true;
    return false;
}

static bool suits_target(const Draft *d, const Opcode *opcode)
{
    const Operation *row = opcode->row;
    const Target target = d->function->target;
    bool has_halves = type_bits(row->result) == 16;

    for (u32 i = 0; i < COUNT(row->sources); i++)
        has_halves |= type_bits(row->sources[i]) == 16;
    if (opcode->id == OP_UNKNOWN || is_left_out(opcode->id) || row->traits & WRITES_EXEC ||
        !opcode_exists_on(opcode, target))
        return false;
    /* gfx11 wants other forms of these, and SDWA and DPP have none for 64-bit values or tied sources. */
    if (target_has(target, HAS_GFX11) && (has_halves || row->traits & ALIGNS))
        return false;
    if (opcode->form & (FORM_SDWA | FORM_DPP) && (type_bits(row->result) == 64 || type_bits(row->sources[0]) == 64 ||
                                                  row->traits & (ACCUMULATES | VOP3) || row->result == T_V2F16))
        return false;
    return !(opcode->form & FORM_DPP && row->traits & VOPC) && (d->has_vcc || !opcode_reads_vcc(opcode)) &&
           (d->has_scc || !(opcode->traits & READS_SCC));
}

static const Opcode *random_opcode(Draft *d)
{
    static const OperationId common[] = {
        OP_V_AND_B32,     OP_V_OR_B32,  OP_V_XOR_B32,     OP_V_LSHLREV_B32, OP_V_LSHRREV_B32, OP_V_ASHRREV_I32,
        OP_V_BFE_U32,     OP_V_BFE_I32, OP_V_ADD_U32,     OP_V_SUB_U32,     OP_V_ADD_CO_U32,  OP_V_ADDC_U32,
        OP_V_CNDMASK_B32, OP_V_ADD_F32, OP_V_MUL_F32,     OP_V_FMAC_F32,    OP_V_FMA_F32,     OP_V_MAX_F32,
        OP_V_ADD_F16,     OP_V_ADD_U16, OP_V_LSHRREV_B16, OP_V_PK_ADD_F32,  OP_V_PK_MUL_F32,  OP_V_PK_FMA_F32,
        OP_V_CMP_LT_U32,  OP_S_ADD_I32, OP_S_AND_B32,     OP_S_OR_B32,      OP_S_CMP_LT_I32,  OP_S_CSELECT_B32};
    static const char *const forms[] = {"_e64", "_e64", "_e64", "_e64", "_e32", "_e32", "_e32", "_sdwa", "_dpp"};
    const u32 alu_rows = OP_LOAD_UBYTE; /* the table has them first */
    const Operation *row = operation(one_in(&d->random, 2) ? PICK(&d->random, common) : draft_below(d, alu_rows));
    const bool is_bare = row->family == FAMILY_SALU || row->traits & (VOP3P | LITERAL_ADDEND | LITERAL_FACTOR);

    return function_opcode(d->function,
                           arena_printf(d->arena, "%s%s", row->name, is_bare ? "" : PICK(&d->random, forms)));
}

static bool try_instruction(Draft *d)
{
    const Opcode *opcode = random_opcode(d);
    const bool is_vector = opcode_is_vector_alu(opcode);
    const PhysReg flag = is_vector ? phys_reg(UNIT_VCC, 64) : phys_reg(UNIT_SCC, 32);
    Operand operands[2 * MAX_EXPLICIT];
    u32 count = 0;

    if (!suits_target(d, opcode))
        return false;
    for (; count < opcode->count; count++)
        operands[count] = random_operand(d, opcode, count);
    /* LLVM lists VCC as written by an SDWA compare, whichever register it names. */
    const bool loses_vcc = opcode->form & FORM_SDWA && opcode->traits & VOPC && !opcode_writes_vcc(opcode);
    if (opcode_writes_vcc(opcode) || loses_vcc || opcode->traits & WRITES_SCC)
        operands[count++] = physical(flag, IS_IMPLICIT | IS_DEF);
    if (operation_has_floats(opcode->row))
        operands[count++] = physical(phys_reg(UNIT_MODE, 32), IS_IMPLICIT);
    if (opcode_reads_vcc(opcode) || opcode->traits & READS_SCC)
        operands[count++] = physical(flag, IS_IMPLICIT);
    if (is_vector)
        operands[count++] = implicit_exec();

    Inst inst = {.flag_text = "", .trailer = ""};
    inst_set(d->function, &inst, opcode, operands, count);
    if (legality_of(d->function, &inst).rule)
        return false;
    draft_line(d, "%s", inst_text(d->arena, d->function, &inst));
    for (u32 i = 0; i < opcode->results; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the results are among the operands */
        draft_offer(d, operands[i].index);
    d->has_vcc = (d->has_vcc && !loses_vcc) || opcode_writes_vcc(opcode);
    d->has_scc |= (opcode->traits & WRITES_SCC) != 0;
    return true;
}

void add_random_instruction(Draft *d)
{
    while (!try_instruction(d))
        continue;
}
