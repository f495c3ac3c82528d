/* Makes inline constants with a pseudo that can write either vector file, so that the allocator has the choice, and
 * makes them close to their uses. */
#include "isa/mir/edit.h"
#include "isa/mir/query.h"
#include "opt/pass.h"

static bool is_vector_word(const Function *function, const Operand *operand)
{
    const RegClass *class = plain_class(function, operand);
    return class && class->bits == 32 && !(class->files & FILE_SGPR) && !operand->sub.bits;
}

static bool moves_inline_constant(const Function *function, const Inst *inst)
{
    const bool moves = inst && (inst_is(inst, OP_V_MOV_B32) || inst_is(inst, OP_V_ACCVGPR_WRITE_B32_e64) ||
                                inst_is(inst, OP_AV_MOV_B32_IMM_PSEUDO));

    return moves && inst->explicit_count == 2 && inst->count == 3 && !inst_is_bundled(inst) &&
           is_vector_word(function, inst->operands) && inst->operands[1].kind == OPERAND_IMMEDIATE &&
           is_inline_constant(inst->operands[1].value, T_I32);
}

static void become_pseudo(Function *function, Inst *inst, i64 value)
{
    inst_set(function, inst, function_opcode_of(function, OP_AV_MOV_B32_IMM_PSEUDO, 0),
             OPERANDS(inst->operands[0], immediate(value), implicit_exec()));
}

static void rewrite_moves_and_copies(Function *function, PassContext *context)
{
    const Mentions *all = find_mentions(&context->scratch, function);

    EACH_INST(inst, function) {
        const bool is_copy = inst_is(inst, OP_COPY) && inst->count <= 3 && is_vector_word(function, inst->operands) &&
                             is_vector_word(function, &inst->operands[1]);
        const Inst *move = is_copy && !(inst->operands[1].flags & IS_UNDEF) ? all[inst->operands[1].index].def : inst;
        if (!moves_inline_constant(function, move) || inst_is_bundled(inst) || inst_is(inst, OP_AV_MOV_B32_IMM_PSEUDO))
            continue;
        pass_remark(context, function, inst, is_copy ? "makes its constant itself" : "can write either vector file");
        become_pseudo(function, inst, move->operands[1].value);
    }
}

static bool accepts_either_file(const Function *function, const Mention *mention)
{
    const Inst *inst = mention->inst;
    const u32 index = (u32)(mention->operand - inst->operands);

    if (inst_is(inst, OP_COPY))
        return operand_files(function, inst->operands) & FILE_VECTOR;
    return inst->opcode->traits & META ||
           (index < MIN(inst->opcode->count, inst->explicit_count) && !inst->opcode->operands[index].tied &&
            operand_allowed_files(function->target, inst, index) == FILE_VECTOR);
}

static void widen_class(Function *function, PassContext *context, u32 index, const Mentions *own)
{
    VirtualReg *vreg = &function->vregs.at[index];
    bool all_accept = own->uses && vreg->class.files != FILE_VECTOR && !vreg->is_argument;

    EACH(mention, own->mentions)
        all_accept &= accepts_either_file(function, mention) && !mention->operand->sub.bits;
    if (all_accept) {
        vreg_set_class(vreg, "av_32");
        pass_remark(context, function, own->def, "its class is now av_32");
    }
}

/* For each virtual register, how many of the function's points of highest vector pressure it is live across. */
typedef struct {
    const Liveness *liveness;
    Pressure peak;
    Indexes constants;
    u32 *crossings;
    u32 peaks[2]; /* how many there are of VGPRs, and of AGPRs */
} Peaks;

static bool uses(const Inst *inst, u32 vreg)
{
    for (u32 i = inst->results; i < inst->count; i++)
        if (inst->operands[i].kind == OPERAND_VIRTUAL && inst->operands[i].index == vreg)
            return true;
    return false;
}

static void count_crossings(void *context, const Inst *inst, Pressure pressure, const u64 *live)
{
    Peaks *peaks = context;
    const bool is_peak[] = {pressure.vgprs == peaks->peak.vgprs, pressure.agprs == peaks->peak.agprs && pressure.agprs};

    if (!is_peak[0] && !is_peak[1])
        return;
    peaks->peaks[0] += is_peak[0];
    peaks->peaks[1] += is_peak[1];
    EACH(index, peaks->constants) {
        const bool is_agpr = peaks->liveness->function->vregs.at[*index].class.files == FILE_AGPR;
        if (is_peak[is_agpr] && bit_test(live, peaks->liveness->first_word[*index]) && !uses(inst, *index))
            peaks->crossings[*index]++;
    }
}

/* A copy made at the use runs under the use's EXEC, which only a user that sees other lanes can tell. */
static bool can_rematerialise(const Mentions *own)
{
    EACH(mention, own->mentions) {
        const Inst *inst = mention->inst;
        if (inst != own->def && (inst->opcode->traits & (CROSS_LANE | META | CALLS) || !can_insert_before(inst) ||
                                 inst_is_bundled(inst) || mention->operand->flags & IS_UNDEF))
            return false;
    }
    return own->uses;
}

static void rematerialise(Function *function, PassContext *context, u32 index, const Mentions *own)
{
    const Inst *last_user = NULL;
    u32 copy = index;

    EACH(mention, own->mentions) {
        if (mention->inst == own->def)
            continue;
        if (mention->inst != last_user) {
            copy = last_user ? function_new_vreg(function, function->vregs.at[index].class_name, (Llt){0}) : index;
            inst_build(function, mention->inst, OP_AV_MOV_B32_IMM_PSEUDO,
                       OPERANDS(def_of(copy), own->def->operands[1], implicit_exec()));
        }
        mention->operand->index = copy;
        last_user = mention->inst;
    }
    pass_remark(context, function, own->def, "is now made at each use");
    inst_erase(own->def);
}

static bool is_over_budget(const Limits *limits, Pressure peak, u8 files)
{
    return limits->is_set && *pressure_of_file(&peak, files) * HALVES_PER_WORD > (u32)limits->load[load_index(files)];
}

static void av_constants(Function *function, PassContext *context)
{
    enum { MOST_CONSTANTS_WEIGHED = 1024 };

    if (!target_has(function->target, HAS_MAI))
        return;
    rewrite_moves_and_copies(function, context);

    const Mentions *all = find_mentions(&context->scratch, function);
    const Liveness liveness = liveness_compute(&context->scratch, function);
    Peaks peaks = {&liveness, pressure_walk(&liveness, NULL, NULL),
                   .crossings = NEW(&context->scratch, u32, function->vregs.count)};
    const u32 count = function->vregs.count;
    for (u32 index = 0; index < count; index++)
        if (moves_inline_constant(function, all[index].def) && can_rematerialise(&all[index]) &&
            peaks.constants.count < MOST_CONSTANTS_WEIGHED)
            PUSH(&context->scratch, peaks.constants, index);
    pressure_walk(&liveness, count_crossings, &peaks);

    for (u32 index = 0; index < count; index++) {
        const Mentions *own = &all[index];
        if (!moves_inline_constant(function, own->def))
            continue;
        const u8 files = function->vregs.at[index].class.files;
        const bool lowers_peak = is_over_budget(&context->limits, peaks.peak, files) && peaks.crossings[index] &&
                                 peaks.crossings[index] == peaks.peaks[files == FILE_AGPR];
        const Inst *user = LAST(own->mentions).inst;
        const bool only_sinks = own->uses == 1 && user->block == own->def->block;
        widen_class(function, context, index, own);
        if (can_rematerialise(own) && (only_sinks ? user != own->def->next : lowers_peak))
            rematerialise(function, context, index, own);
    }
}

static bool has_two_vector_files(const Function *function)
{
    return target_has(function->target, HAS_MAI) && has_virtual_registers(function);
}

const Pass pass_av_constants = {"av-constants", "lets inline constants go to either vector file, close to their uses",
                                has_two_vector_files, av_constants, .uses_budget = true};
