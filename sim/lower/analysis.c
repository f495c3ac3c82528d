#include "sim/lower/analysis.h"

#include "isa/mir/query.h"

#define EACH_VIRTUAL(operand, inst) \
    EACH_OPERAND(operand, inst) \
        if (operand->kind == OPERAND_VIRTUAL)

const Operand *restored_mask(const Inst *inst)
{
    const u32 index = inst_first_source(inst);
    return inst_traits(inst) & RESTORES_LANES && index < inst->explicit_count ? &inst->operands[index] : NULL;
}

/* To be safe, every intrinsic that accesses no memory counts, whatever its row says. */
static bool may_see_other_lanes(const Inst *inst)
{
    return inst_traits(inst) & (CROSS_LANE | CALLS) || (inst_intrinsic(inst) && !inst->memory);
}

static void classify(Lower *l, Routine *routine)
{
    for (u32 i = 0; i < routine->function->vregs.count; i++) {
        const VirtualReg *vreg = &routine->function->vregs.at[i];
        Register *reg = &routine->registers[i];
        const bool is_scalar_class = vreg->class.files == FILE_SGPR;

        reg->is_mask =
            vreg->bank == BANK_VCC || (is_scalar_class && llt_bits(vreg->type) == 1 &&
                                       (vreg->class.bits == l->target.lanes || vreg->class.limits & CLASS_LANE_BOOL));
        reg->is_lane_bool = !is_scalar_class && vreg->class.limits & CLASS_LANE_BOOL;
        reg->is_mask |= is_scalar_class && vreg->class.limits & CLASS_LANE_BOOL;
        reg->is_row = vreg_files(vreg) & FILE_VECTOR;
        reg->words = words_for(reg->is_mask ? l->target.lanes : vreg_bits(routine->function, vreg));
    }
}

/* A register is local if one full definition and all its uses share a stretch of code in which EXEC stays the same. */
static void find_locals(Routine *routine)
{
    u32 stretch = 0, serial = 0;

    EACH_INST(inst, routine->function) {
        if (inst->opcode->traits & META)
            continue;
        serial++;
        const bool splits = inst_writes_exec(inst) || inst->opcode->traits & CALLS;
        const bool escapes = splits || inst_is_phi(inst) || may_see_other_lanes(inst);
        if (!inst->prev || inst->prev->opcode->traits & META)
            stretch++;
        for (Operand *operand = inst->operands + inst->count; operand-- > inst->operands;) {
            if (operand->kind != OPERAND_VIRTUAL)
                continue;
            Register *reg = &routine->registers[operand->index];
            const bool is_result = operand < inst->operands + inst->results;
            if (!reg->home) {
                reg->home = stretch;
                reg->is_local = is_result && !operand->sub.bits && !reg->is_mask;
            }
            reg->is_local &= reg->home == stretch && !escapes && !(operand->flags & IS_DEF && reg->def_count) &&
                             !restored_mask(inst);
            reg->is_read_late |= inst_is(inst, OP_G_TRUNC) && !is_result;
            reg->is_local &= !reg->is_read_late;
            reg->last_use = serial;
            reg->is_read |= !(operand->flags & IS_DEF);
            if (operand->flags & IS_DEF) {
                reg->def = inst;
                reg->def_count++;
            }
        }
        if (splits)
            stretch++;
        routine->lanes_vary |= escapes;
    }
}

static void note_traits(Routine *routine, const Inst *inst)
{
    const bool writes_mode = inst_traits(inst) & WRITES_MODE;

    routine->has_calls |= (inst->opcode->traits & CALLS) != 0;
    routine->writes_rounding |= writes_mode && !inst_is(inst, OP_S_DENORM_MODE);
    routine->writes_mode |= writes_mode;
    routine->enters_whole_wave |= inst_is(inst, OP_ENTER_STRICT_WWM);
    routine->moves_stack_pointer |= routine->has_calls || inst_is(inst, OP_G_DYN_STACKALLOC);
}

static bool mark_lane_masks(Routine *routine, const Inst *inst)
{
    bool holds = inst_traits(inst) & SAVES_LANES;
    bool changed = false;

    EACH_VIRTUAL(operand, inst)
        holds |= (inst_is_phi(inst) || inst_is(inst, OP_COPY)) && routine->registers[operand->index].holds_lanes &&
                 llt_bits(routine->function->vregs.at[operand->index].type) > 1;
    if (!holds)
        return false;
    for (u32 i = 0; i < inst->results; i++) {
        Register *reg = inst->operands[i].kind == OPERAND_VIRTUAL ? &routine->registers[inst->operands[i].index] : NULL;
        if (reg && !reg->holds_lanes)
            changed = reg->holds_lanes = true;
    }
    return changed;
}

static bool reads_row(const Routine *routine, const Inst *inst, bool scc_is_row, bool counts_lane_bools)
{
    EACH_OPERAND(operand, inst) {
        if (!operand_reads(operand) || (operand->flags & IS_IMPLICIT && !operand_covers(operand, UNIT_SCC)))
            continue;
        if (operand->kind == OPERAND_PHYSICAL) {
            if (operand->phys.unit >= UNIT_VGPR || (operand->phys.unit == UNIT_SCC && scc_is_row))
                return true;
            continue;
        }
        const Register *reg = &routine->registers[operand->index];
        if (reg->is_lane_bool || reg->is_mask ? counts_lane_bools : reg->is_row)
            return true;
    }
    return false;
}

/* Without a bank, a value is one for the wave only if it follows from such values alone, whenever it is computed. */
static bool is_invariant(const Inst *inst)
{
    if (inst_intrinsic(inst))
        return inst_traits(inst) & INVARIANT;
    if (inst_is(inst, OP_COPY))
        return inst->count > 1 && (inst->operands[1].kind == OPERAND_VIRTUAL || !inst->block->index);
    return inst_is_generic(inst) && !(inst->opcode->traits & (EFFECTS | CROSS_LANE | CALLS | TERMINATOR)) &&
           !inst_is_phi(inst) && !inst_is(inst, OP_G_IMPLICIT_DEF);
}

static bool mark_rows(Routine *routine, const Inst *inst, bool *scc_is_row)
{
    const bool gathers_lanes =
        inst->opcode->traits & (VECTOR_UNIT | CROSS_LANE | WRITES_EXEC) || inst_traits(inst) & UNIFORM_RESULT;
    bool changed = false;

    for (u32 i = 0; i < inst->results; i++) {
        if (inst->operands[i].kind != OPERAND_VIRTUAL)
            continue;
        Register *reg = &routine->registers[inst->operands[i].index];
        const VirtualReg *vreg = &routine->function->vregs.at[inst->operands[i].index];
        const bool takes_truth_values = inst_is_generic(inst) || llt_bits(vreg->type) == 1;
        if (reg->is_row || reg->is_mask || reg->holds_lanes)
            continue;
        reg->is_row = vreg_files(vreg) ? !gathers_lanes && reads_row(routine, inst, *scc_is_row, takes_truth_values)
                                       : !is_invariant(inst) || reads_row(routine, inst, false, true);
        changed |= reg->is_row;
    }
    if (inst->opcode->traits & WRITES_SCC || (inst->results && operand_covers(inst->operands, UNIT_SCC)))
        *scc_is_row = !gathers_lanes && reads_row(routine, inst, *scc_is_row, false);
    return changed;
}

/* Before si-wqm, what feeds a whole-wave result runs in all lanes with nothing to say so. */
static bool mark_whole_wave(Routine *routine, const Inst *inst)
{
    const bool is_root = inst_traits(inst) & WHOLE_WAVE;
    const bool sets_inactive = inst_traits(inst) & SETS_INACTIVE;
    bool changed = false, is_first_source = true;

    if (!is_root && !(inst->results && inst->operands[0].kind == OPERAND_VIRTUAL &&
                      routine->registers[inst->operands[0].index].is_whole_wave))
        return false;
    EACH_VIRTUAL(operand, inst) {
        Register *reg = &routine->registers[operand->index];
        if (operand->flags & IS_DEF)
            continue;
        if (!reg->is_whole_wave && !(sets_inactive && is_first_source))
            changed = reg->is_whole_wave = true;
        reg->is_local = is_first_source = false;
    }
    return changed;
}

typedef enum { SCC_UNTOUCHED, SCC_READ, SCC_WRITTEN } SccUse;

static SccUse next_scc_use(const Inst *inst)
{
    for (; inst; inst = inst->next) {
        if (inst->opcode->traits & READS_SCC)
            return SCC_READ;
        EACH_OPERAND(operand, inst)
            if (!(operand->flags & IS_DEF) &&
                (operand_covers(operand, UNIT_SCC) || operand_covers(operand, UNIT_SRC_SCC)))
                return SCC_READ;
        if (inst->opcode->traits & TERMINATOR && inst->next && inst->next->opcode->traits & WRITES_SCC)
            return SCC_READ;
        if (inst->opcode->row->family == FAMILY_SALU && inst->opcode->traits & WRITES_SCC)
            return SCC_WRITTEN;
    }
    return SCC_UNTOUCHED;
}

static void find_scc_liveness(Lower *l, Routine *routine)
{
    const Function *function = routine->function;
    Indexes *predecessors = NEW(&l->scratch, Indexes, function->blocks.count), live_in = {0};
    bool *passes_through = NEW(&l->scratch, bool, function->blocks.count);

    routine->scc_live_out = NEW(&l->scratch, bool, function->blocks.count);
    EACH(block, function->blocks) {
        const Indexes successors = block_successors(&l->scratch, function, *block);
        const SccUse use = next_scc_use((*block)->first);
        EACH(successor, successors)
            PUSH(&l->scratch, predecessors[*successor], (*block)->index);
        if (use == SCC_READ)
            PUSH(&l->scratch, live_in, (*block)->index);
        passes_through[(*block)->index] = use == SCC_UNTOUCHED;
    }
    while (live_in.count) {
        const u32 block = live_in.at[--live_in.count];
        EACH(predecessor, predecessors[block]) {
            if (!routine->scc_live_out[*predecessor] && passes_through[*predecessor])
                PUSH(&l->scratch, live_in, *predecessor);
            routine->scc_live_out[*predecessor] = true;
        }
    }
}

bool scc_is_read_later(const Lower *l, const Inst *inst)
{
    const SccUse use = next_scc_use(inst->next);
    return use == SCC_READ || (use == SCC_UNTOUCHED && l->routine->scc_live_out[inst->block->index]);
}

static bool has_divergent_branch(const Routine *routine)
{
    bool found = false;

    EACH_INST(inst, routine->function) {
        if (inst_writes_exec(inst))
            return false;
        found |= inst_is(inst, OP_G_BRCOND) && reads_row(routine, inst, false, true);
    }
    return found;
}

static void spread_lane_marks(Routine *routine)
{
    const Function *function = routine->function;

    for (bool changed = true; changed;) {
        changed = false;
        EACH_INST(inst, function)
            changed |= mark_lane_masks(routine, inst);
        if (routine->enters_whole_wave)
            continue;
        for (u32 block = function->blocks.count; block--;)
            for (const Inst *inst = function->blocks.at[block]->last; inst; inst = inst->prev)
                changed |= mark_whole_wave(routine, inst);
    }
}

static void spread_rows(Routine *routine)
{
    bool scc_is_row = false;

    for (bool changed = true; changed;) {
        changed = false;
        EACH_INST(inst, routine->function)
            changed |= mark_rows(routine, inst, &scc_is_row);
    }
}

void analyse_routine(Lower *l, Routine *routine)
{
    const Function *function = routine->function;

    routine->registers = NEW(&l->scratch, Register, function->vregs.count);
    routine->frame_is_lowered = function_frame_is_lowered(function);
    classify(l, routine);
    find_locals(routine);
    find_scc_liveness(l, routine);
    EACH_INST(inst, function)
        note_traits(routine, inst);
    if (function->vregs.count && routine->lanes_vary)
        spread_lane_marks(routine);
    if (function->vregs.count)
        spread_rows(routine);
    routine->diverges = !l->layout->branches_are_uniform && has_divergent_branch(routine);
    routine->lanes_vary |= routine->diverges;
}
