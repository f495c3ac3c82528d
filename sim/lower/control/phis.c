#include "sim/lower/control/phis.h"

#include "isa/mir/query.h"
#include "sim/lower/analysis.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/recycling.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/build/wide.h"

/* Of truth values, a generic PHI carries each lane's own, whatever the bank. */
static bool carries_lane_bits(const Lower *l, const Inst *phi)
{
    return register_of(l, phi->operands)->is_lane_bool ||
           (inst_is_generic(phi) && register_of(l, phi->operands)->is_mask);
}

/* As after PHI elimination, each predecessor leaves the value in a register of the PHI's own. */
static Wide incoming_register(Lower *l, const Inst *phi)
{
    Register *reg = register_of(l, phi->operands);
    const bool is_bit = carries_lane_bits(l, phi), is_row = reg->is_row || is_bit;
    const Wide value = wide_zero(l, is_bit ? 32 : reg->words * 32);

    if (!reg->incoming) {
        reg->first_block = reg->slots ? reg->first_block : l->block->index;
        reg->incoming = NEW(&l->scratch, u32, reg->words);
        for (u32 i = 0; i < words_for(value.bits); i++)
            reg->incoming[i] = new_lasting_slot(l, is_row ? ROW : SCALAR);
    }
    for (u32 i = 0; i < words_for(value.bits); i++)
        value.words[i] = value_at((Place){reg->incoming[i], is_row});
    return value;
}

static bool defined_by_terminator(const Lower *l, const Operand *operand)
{
    const Register *reg = register_of(l, operand);
    return reg && reg->def && reg->def->block == l->block && reg->def->opcode->traits & TERMINATOR;
}

static Wide read_incoming(Lower *l, const Inst *phi, const Operand *source)
{
    if (carries_lane_bits(l, phi))
        return wide(l, read_lane_bits(l, source), 32);
    if (register_of(l, phi->operands)->is_mask)
        return wide(l, read_mask(l, source), 64);
    return inst_is_generic(phi) ? read_generic(l, source) : read_bits(l, source);
}

#define EACH_PHI(phi, block) \
    for (const Inst *phi = (block)->first; phi && (inst_is_phi(phi) || phi->opcode->traits & META); phi = phi->next) \
        if (inst_is_phi(phi) && phi->count && phi->operands[0].kind == OPERAND_VIRTUAL)

void feed_phis(Lower *l, bool from_terminators)
{
    const Indexes successors = block_successors(&l->scratch, l->function, l->block);
    const Inst *inst = l->inst;

    commit_writes(l);
    EACH(successor, successors) {
        const u32 visit = l->block->index * 2 + from_terminators + 1;
        if (l->routine->fed_by[*successor] == visit)
            continue;
        l->routine->fed_by[*successor] = visit;
        EACH_PHI(phi, l->function->blocks.at[*successor]) {
            for (const Operand *source = phi->operands + 1; source + 1 < phi->operands + phi->count; source += 2) {
                if (source[1].index != l->block->index || defined_by_terminator(l, source) != from_terminators)
                    continue;
                const Register *reg = register_of(l, phi->operands);
                const Wide to = incoming_register(l, phi);
                l->inst = phi;
                l->exec = reg->is_whole_wave ? SLOT_ALL : SLOT_EXEC;
                const Wide from = read_incoming(l, phi, source);
                for (u32 i = 0; i < words_for(to.bits); i++)
                    queue_write(l, to.words[i], word_of(from, i));
                commit_writes(l);
            }
        }
    }
    l->inst = inst;
    l->exec = SLOT_EXEC;
}

static bool restores_exec(const Block *block)
{
    for (const Inst *inst = block->first; inst; inst = inst->next) {
        if (restored_mask(inst))
            return true;
        if (inst_writes_exec(inst))
            return inst->opcode->traits & UNITES && !(inst->opcode->traits & TERMINATOR);
    }
    return false;
}

void take_phis(Lower *l, const Block *block)
{
    /* Where lanes rejoin, those that are still off have their values waiting too. */
    const bool rejoins = block->first && inst_is_phi(block->first) && restores_exec(block);

    EACH_PHI(phi, block) {
        begin_steps(l, phi);
        if (rejoins)
            l->exec = SLOT_ALL;
        const Wide value = incoming_register(l, phi);
        const bool is_mask = register_of(l, phi->operands)->is_mask;
        const u32 bits = MAX(operand_bits(l->function, phi->operands), is_mask ? l->target.lanes : 0U);
        if (is_mask && carries_lane_bits(l, phi))
            write_generic(l, phi->operands, value);
        else
            write_bits(l, phi->operands, (Wide){value.words, MIN(value.bits, bits)});
        commit_writes(l);
    }
}
