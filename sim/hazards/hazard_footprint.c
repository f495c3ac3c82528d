#include "sim/hazards/hazard_footprint.h"

#include "isa/mir/print.h"
#include "isa/mir/query.h"

enum { HALF_BITS = 16, MOST_HALVES = MOST_TUPLE_WORDS * HALVES_PER_UNIT };
enum { NOP_COUNT_BITS = 4, MODE_VSKIP = 28, MOST_SAFE_STORE_WORDS = 2 };

static RegExtent extent_of(PhysReg reg)
{
    return (RegExtent){(u16)(reg.unit * HALVES_PER_UNIT + reg.offset / HALF_BITS),
                       (u16)MIN(round_up(reg.bits, HALF_BITS) / HALF_BITS, MOST_HALVES)};
}

RegExtent extent_in_whole_units(RegExtent extent)
{
    const u32 skipped = extent.start % HALVES_PER_UNIT;
    return (RegExtent){(u16)(extent.start - skipped), (u16)round_up(skipped + extent.halves, HALVES_PER_UNIT)};
}

u64 extent_overlap(RegExtent within, RegExtent extent)
{
    const u32 start = MAX(within.start, extent.start);
    const u32 end = (u32)MIN(within.start + within.halves, extent.start + extent.halves);

    return start < end ? low_bits(end - start) << (start - within.start) : 0;
}

const char *extent_text(Arena *arena, RegExtent extent)
{
    const u32 unit = extent_first_unit(extent), last = extent_last_unit(extent);

    if (unit >= UNIT_COUNT)
        return arena_printf(arena, "hwreg(%u)", unit - UNIT_COUNT);
    if (last > unit + 1)
        return arena_printf(arena, "%s to %s", phys_text(arena, phys_reg(unit, 32)),
                            phys_text(arena, phys_reg(last, 32)));
    return phys_text(arena, phys_reg(unit, (last - unit + 1) * 32));
}

/* 0 for a register that no hazard concerns. */
static u8 place_of(u32 unit)
{
    if (unit >= UNIT_COUNT)
        return IN_HWREGS;
    if (unit >= UNIT_VGPR)
        return IN_VECTORS;
    if (unit == UNIT_VCC || unit == UNIT_VCC + 1)
        return IN_VCC;
    if (unit == UNIT_EXEC || unit == UNIT_EXEC + 1)
        return IN_EXEC;
    if (unit == UNIT_M0)
        return IN_M0;
    return unit < UNIT_M0 ? IN_SGPRS : 0;
}

static void touch(Arena *arena, Footprint *footprint, PhysReg reg, u16 use)
{
    if (place_of(reg.unit))
        PUSH(arena, footprint->touches, (Touch){extent_of(reg), use, place_of(reg.unit)});
}

static bool touches(const Footprint *footprint, u16 uses, u8 places)
{
    EACH(touched, footprint->touches)
        if (touched->use & uses && touched->place & places)
            return true;
    return false;
}

static u16 mask_use(const Opcode *opcode) { return opcode->traits & CARRY_OUT ? USE_CARRY : USE_CONDITION; }

/* Of an explicit source. 0 where the hardware does not read it. */
static u16 use_of_source(const Footprint *footprint, const OperandSpec *spec)
{
    if (spec->type == T_MASK)
        return mask_use(footprint->inst->opcode);
    switch (spec->role) {
    case ROLE_OLD: /* DPP leaves those lanes unwritten */
        return 0;
    case ROLE_DST_IN:
        return USE_KEPT;
    case ROLE_DATA0:
    case ROLE_DATA1:
        return USE_DATA;
    case ROLE_SRC1:
        return footprint->kinds & (KIND_READLANE | KIND_WRITELANE) ? USE_LANE_SELECT : USE_SOURCE;
    case ROLE_SRC2:
        return USE_ADDEND;
    default:
        return USE_SOURCE;
    }
}

/* An undefined value may as well be stale, so an `undef` source is no use of its register. */
static void add_explicit_operands(Arena *arena, Footprint *footprint, Target target)
{
    const Inst *inst = footprint->inst;

    for (u32 i = 0; i < inst->explicit_count; i++) {
        const Operand *operand = &inst->operands[i];
        if (operand->kind != OPERAND_PHYSICAL)
            continue;
        if (operand->flags & IS_DEF)
            touch(arena, footprint, operand->phys, USE_WRITE);
        else if (operand->phys.unit == UNIT_VCCZ)
            touch(arena, footprint, phys_reg(UNIT_VCC, target.lanes), USE_ZERO_TEST);
        else if (operand->phys.unit == UNIT_EXECZ)
            touch(arena, footprint, phys_reg(UNIT_EXEC, target.lanes), USE_ZERO_TEST);
        else if (operand_reads(operand) && i < inst->opcode->count)
            touch(arena, footprint, operand->phys, use_of_source(footprint, &inst->opcode->operands[i]));
        else if (operand_reads(operand))
            touch(arena, footprint, operand->phys, USE_SOURCE);
    }
}

static bool is_relative_move(const Inst *inst)
{
    return inst_is(inst, OP_V_MOVRELS_B32) || inst_is(inst, OP_V_MOVRELD_B32) ||
           inst_is(inst, OP_V_MOV_B32_indirect_read) || inst_is(inst, OP_V_MOV_B32_indirect_write);
}

/* Most implicit operands only keep a tuple alive. Those that the hardware uses follow from the opcode. */
static void add_implicit_operands(Arena *arena, Footprint *footprint, Target target)
{
    const Inst *inst = footprint->inst;
    const Opcode *opcode = inst->opcode;
    const Operand *result = inst_operand(inst, ROLE_DST);

    if (footprint->kinds & KIND_VALU && opcode_reads_vcc(opcode))
        touch(arena, footprint, phys_reg(UNIT_VCC, target.lanes), mask_use(opcode));
    if (opcode_writes_vcc(opcode))
        touch(arena, footprint, phys_reg(UNIT_VCC, target.lanes), USE_WRITE);
    if (opcode->traits & WRITES_EXEC)
        touch(arena, footprint, phys_reg(UNIT_EXEC, target.lanes), USE_WRITE);
    if (footprint->kinds & KIND_VMEM && footprint->kinds & KIND_READS_M0_EARLY)
        touch(arena, footprint, phys_reg(UNIT_M0, 32), USE_SOURCE);
    if (inst_is(inst, OP_S_SET_GPR_IDX_ON))
        touch(arena, footprint, phys_reg(UNIT_M0, 32), USE_WRITE);
    if (inst_field(inst, ROLE_DST_UNUSED) == SDWA_UNUSED_PRESERVE && result && result->kind == OPERAND_PHYSICAL)
        touch(arena, footprint, result->phys, USE_KEPT);
    if (!is_relative_move(inst))
        return;
    /* The index may pick any register of the tuple. A move that writes it names it as a source too. */
    for (u32 i = inst->explicit_count; i < inst->count; i++) {
        const Operand *tuple = &inst->operands[i];
        if (tuple->kind != OPERAND_PHYSICAL || tuple->phys.unit < UNIT_VGPR)
            continue;
        if (tuple->flags & IS_DEF)
            touch(arena, footprint, tuple->phys, USE_WRITE);
        else if (inst->results && operand_reads(tuple))
            touch(arena, footprint, tuple->phys, USE_SOURCE);
    }
}

static void add_read_pairs(Arena *arena, Footprint *footprint)
{
    const u32 count = footprint->touches.count;

    for (u32 i = 0; i < count; i++) {
        const Touch read = footprint->touches.at[i];
        if (!(read.use & USE_READ) || !(read.place & (IN_SGPRS | IN_VCC)))
            continue;
        const u32 unit = extent_first_unit(read.extent);
        touch(arena, footprint, phys_reg(unit - unit % 2, 64), USE_PAIR);
    }
}

/* Of an instruction whose last explicit operand is one. */
static u32 last_immediate(const Inst *inst)
{
    const Operand *last = inst->explicit_count ? &inst->operands[inst->explicit_count - 1] : NULL;
    return last && last->kind == OPERAND_IMMEDIATE ? (u32)last->value : 0;
}

static void add_hardware_register(Arena *arena, Footprint *footprint)
{
    const Inst *inst = footprint->inst;
    const bool sets = inst_is(inst, OP_S_SETREG_B32) || inst_is(inst, OP_S_SETREG_IMM32_B32);
    const u32 selector = last_immediate(inst);
    const BitField field = hwreg_field(selector);

    if (!sets && !inst_is(inst, OP_S_GETREG_B32))
        return;
    touch(arena, footprint, phys_reg(UNIT_COUNT + hwreg_id(selector), 32), sets ? USE_WRITE : USE_SOURCE);
    if (sets && hwreg_id(selector) == HWREG_MODE && (low_bits(field.bits) << field.offset) >> MODE_VSKIP & 1)
        footprint->kinds |= KIND_SETS_VSKIP;
}

/* A packed instruction has op_sel_hi in the bit that others have for the result's half. */
static bool shifts_result(const Footprint *footprint)
{
    const Inst *inst = footprint->inst;

    if (inst_operand(inst, ROLE_DST_SEL))
        return sdwa_part(inst_field(inst, ROLE_DST_SEL)).offset;
    if (!inst_operand(inst, ROLE_OP_SEL))
        return false;
    const Operation *row = inst->opcode->row;
    const bool writes_byte =
        footprint->kinds & KIND_PACKS_FP8 || (row->family == FAMILY_CONVERSION && conversion_result_bits(row) == 8);
    return inst_field(inst, ROLE_MODS0) & MOD_DST_OP_SEL || (writes_byte && inst_field(inst, ROLE_MODS2) & MOD_OP_SEL);
}

static Kinds wide_store_kind(const Footprint *footprint)
{
    const Operand *data = inst_operand(footprint->inst, ROLE_DATA0);
    const Operand *offset = inst_operand(footprint->inst, ROLE_SOFFSET);

    if (!(footprint->kinds & KIND_VMEM) || !data || operand_units(data) <= MOST_SAFE_STORE_WORDS)
        return 0;
    return offset && operand_is_register(offset) ? KIND_WIDE_STORE_AT_SGPR : KIND_WIDE_STORE;
}

static bool overwrites_source(const Footprint *footprint)
{
    EACH(result, footprint->touches)
        EACH(source, footprint->touches)
            if (result->use == USE_WRITE && source->use == USE_SOURCE && extent_overlap(result->extent, source->extent))
                return true;
    return false;
}

static Kinds kinds_by_operands(const Footprint *footprint)
{
    const Inst *inst = footprint->inst;
    Kinds kinds = wide_store_kind(footprint);

    if (!inst_is(inst, OP_S_NOP))
        kinds |= KIND_NOT_NOP;
    if (shifts_result(footprint))
        kinds |= KIND_SHIFTS_RESULT;
    if (footprint->kinds & KIND_SCALAR_LOAD && overwrites_source(footprint))
        kinds |= KIND_SCALAR_LOAD_OVER_SOURCE;
    if (footprint->kinds & KIND_VECTOR_LOAD && overwrites_source(footprint))
        kinds |= KIND_VECTOR_LOAD_OVER_SOURCE;
    if (inst_field(inst, ROLE_GDS))
        kinds |= KIND_READS_M0_EARLY;
    if (inst_is(inst, OP_S_SENDMSG) && last_immediate(inst) == MESSAGE_RELEASE_VGPRS)
        kinds |= KIND_RELEASES_VGPRS;
    return kinds;
}

/* The dependency counters that it waits for of its own accord (Mesa, parse_depctr_wait). */
static u8 implied_waits(const Footprint *footprint)
{
    const Kinds kinds = footprint->kinds;
    const Traits traits = footprint->inst->opcode->traits;
    const bool is_branch = footprint->inst->opcode->row->cost == COST_BRANCH;
    u8 cures = 0;

    if (kinds & KIND_MEMORY)
        cures |= CURE_VA_VDST;
    if (kinds & (KIND_VMEM | KIND_SMEM))
        cures |= CURE_SA_SDST | CURE_VA_SDST | CURE_VA_VCC;
    if (kinds & KIND_VALU && touches(footprint, USE_WRITE, IN_SCALARS))
        cures |= CURE_SA_SDST;
    if (kinds & KIND_SALU && touches(footprint, USE_ANY, IN_SGPRS))
        cures |= CURE_VA_SDST;
    if (kinds & KIND_SALU && (touches(footprint, USE_ANY, IN_VCC) || traits & READS_VCC))
        cures |= CURE_VA_VCC;
    if (is_branch && traits & (READS_VCC | READS_SCC))
        cures |= CURE_SA_SDST;
    return cures;
}

/* Even an undefined one: the hardware reads it all the same. */
static bool names_sgpr_source(const Inst *inst)
{
    for (u32 i = inst->results; i < inst->explicit_count; i++)
        if (inst->operands[i].kind == OPERAND_PHYSICAL && inst->operands[i].phys.unit < UNIT_EXEC)
            return true;
    return opcode_reads_vcc(inst->opcode);
}

static void add_cures(Footprint *footprint)
{
    const Inst *inst = footprint->inst;
    const u8 implied = implied_waits(footprint);

    /* An instruction's own wait for the SALU does not protect its sources (Mesa, VALUMaskWriteHazard). */
    footprint->cures_before = implied & (u8)~CURE_SA_SDST;
    footprint->cures_after = implied & CURE_SA_SDST;
    if (inst_is(inst, OP_S_WAITCNT_DEPCTR))
        footprint->cures_before |= dependency_wait_cures(last_immediate(inst));
    if (inst_is(inst, OP_S_WAIT_IDLE))
        footprint->cures_before |= CURE_ANY_WAIT;
    if (footprint->kinds & KIND_VALU && names_sgpr_source(inst))
        footprint->cures_before |= CURE_VALU_READS_SGPR;
    if (inst_is(inst, OP_DS_NOP))
        footprint->cures_before |= CURE_DS_NOP;
    if (!(footprint->kinds & KIND_SMEM))
        footprint->cures_before |= CURE_NOT_SMEM;
    if (!(footprint->kinds & KIND_VMEM))
        footprint->cures_before |= CURE_NOT_VMEM;
}

static bool is_blank_assembly(const Inst *inst)
{
    const Operand *text = inst->count ? &inst->operands[0] : NULL;
    return text && text->kind == OPERAND_SYMBOL && !text->symbol[strspn(text->symbol, " \t\n")];
}

/* A copy has no cost of its own, but becomes a move. */
static bool emits_no_code(const Inst *inst)
{
    u32 bytes;

    if (inst_is(inst, OP_INLINEASM))
        return is_blank_assembly(inst);
    return inst->opcode->row->cost == COST_FREE && inst_bytes(inst, &bytes);
}

Footprint footprint_of(Arena *arena, const Inst *inst, Target target)
{
    Footprint footprint = {inst};

    if (emits_no_code(inst))
        return footprint;
    footprint.kinds = opcode_kinds(inst->opcode, target);
    footprint.states = 1;
    footprint.is_opaque = inst_is(inst, OP_INLINEASM) || inst_is(inst, OP_S_TRAP);
    footprint.is_vague = !footprint.kinds && inst->opcode->row->cost != COST_WAIT;
    if (inst_is(inst, OP_S_NOP))
        footprint.states += (u8)(last_immediate(inst) & low_bits(NOP_COUNT_BITS));
    if (footprint.kinds & KIND_MFMA)
        footprint.passes =
            (u8)mfma_passes(inst->opcode->row, target, inst_field(inst, ROLE_CBSZ), inst_field(inst, ROLE_BLGP));
    add_explicit_operands(arena, &footprint, target);
    add_implicit_operands(arena, &footprint, target);
    add_hardware_register(arena, &footprint);
    if (footprint.kinds & KIND_VALU && target_has(target, HAS_GFX12))
        add_read_pairs(arena, &footprint);
    footprint.kinds |= kinds_by_operands(&footprint);
    add_cures(&footprint);
    return footprint;
}
