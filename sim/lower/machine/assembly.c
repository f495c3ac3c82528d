/* Inline assembly: its instructions run, and its constraints say all the rest. See docs/objects.md. */
#include "isa/mir/assembly.h"
#include "isa/mir/query.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/control/events.h"
#include "sim/lower/lowerings.h"

#include <xxhash.h>

/* Keys of inputs, between those of placeholders and those of S_NOP. */
enum { FIRST_KEY = 1 << 29, KEY_COUNT = 1 << 28 };
enum { DRAW_BITS = 2, DRAWS = 1 << DRAW_BITS };
/* Keeps a pointer's alignment. */
#define STRIDE_OF_LATER_VALUES 0x9e3779b0U

typedef struct {
    Lower *l;
    const Inst *inst;
    Statement statement;
    AssemblyBody body;
    bool is_declared;
    UnitSet read, written; /* by the body: the first, before it writes them */
    Val runs[2];           /* the count before this run, for scalars and for rows; no shape until it is wanted */
} Run;

static void add_units(UnitSet *set, PhysReg reg)
{
    for (u32 word = 0; word < words_for(reg.bits); word++)
        bit_set(set->bits, reg.unit + word);
}

static bool has_some_unit(const UnitSet *set, PhysReg reg)
{
    for (u32 word = 0; word < words_for(reg.bits); word++)
        if (bit_test(set->bits, reg.unit + word))
            return true;
    return false;
}

static bool has_units(const UnitSet *set, PhysReg reg)
{
    for (u32 word = 0; word < words_for(reg.bits); word++)
        if (!bit_test(set->bits, reg.unit + word))
            return false;
    return reg.bits;
}

/* The compiler has lost track of these where a statement changes them (LangRef, Clobber constraints). */
static bool is_reserved(const Lower *l, u32 unit)
{
    const bool has_stack = !l->function->is_entry || l->function->stack.count || l->routine->has_calls;

    if (!unit_is_numbered(unit))
        return !phys_covers(phys_reg(UNIT_VCC, 64), unit) && unit != UNIT_SCC && unit != UNIT_M0;
    return (has_stack && unit >= UNIT_STACK_POINTER && unit <= UNIT_BASE_POINTER) ||
           (has_stack && !l->target.flat_scratch && phys_covers(l->function->scratch_rsrc, unit));
}

static const char *obstacle_in(const Run *run, const Inst *inst)
{
    const Traits traits = inst->opcode->traits;

    if (traits & (TERMINATOR | CALLS) || inst_is(inst, OP_S_GETPC_B64) || inst_is(inst, OP_S_SWAPPC_B64))
        return "inline assembly that branches";
    if (inst_writes_exec(inst) || traits & WRITES_MODE)
        return "inline assembly that writes EXEC or MODE";
    if (traits & INDEXED || inst_is(inst, OP_S_SET_GPR_IDX_ON))
        return "inline assembly that indexes registers";
    if (opcode_is_memory(inst->opcode) && run->is_declared && !run->statement.may_access_memory)
        return "inline assembly that accesses memory and does not say so";
    return NULL;
}

/* Returns why it cannot run, or NULL. */
static const char *find_body(Run *run)
{
    Lower *l = run->l;

    if (run->statement.is_malformed)
        return "inline assembly with these operands";
    if (!*run->statement.text)
        return NULL;
    const char *text = statement_spell(&l->scratch, l->function, &run->statement, !run->is_declared);
    const AssemblyBody *body =
        text ? names_get(&l->function->module->assembly, assembly_key(&l->scratch, l->target, text)) : NULL;
    if (!body || body->obstacle)
        return body ? body->obstacle : "inline assembly with these operands";
    run->body = *body;
    EACH(inst, body->insts) {
        if (obstacle_in(run, *inst))
            return obstacle_in(run, *inst);
        EACH_OPERAND(operand, *inst)
            if (operand_reads(operand) && !has_units(&run->written, operand->phys))
                add_units(&run->read, operand->phys);
        EACH_OPERAND(operand, *inst)
            if (operand_defines(operand))
                add_units(&run->written, operand->phys);
    }
    return NULL;
}

static void forget(Lower *l, const Operand *operand)
{
    if (operand->kind == OPERAND_VIRTUAL)
        write_bits(l, operand, wide_undef(l, operand_bits(l->function, operand)));
    for (u32 word = 0; word < operand_units(operand); word++)
        if (operand->phys.bits >= 32 && !is_reserved(l, operand->phys.unit + word))
            write_unit(l, operand->phys.unit + word, undef());
}

static void forget_all(Run *run, ConstraintKind kind)
{
    EACH(constraint, run->statement.constraints)
        if (constraint->kind == kind && !constraint->tied)
            EACH(operand, constraint->operands)
                forget(run->l, operand);
    commit_writes(run->l);
}

/* Those that no instruction reads. Passes may drop, copy and reorder a statement that is not volatile, as a KILL. */
static void show_inputs(Run *run)
{
    Event *event = new_event(run->l, run->statement.is_volatile ? EVENT_NOP : EVENT_KILL);

    EACH(constraint, run->statement.constraints) {
        const u32 first = event->words.count;
        if (constraint->kind != CONSTRAINT_INPUT || constraint->tied || has_units(&run->read, constraint->home))
            continue;
        EACH(operand, constraint->operands)
            if (operand_is_register(operand))
                observe_operand(run->l, event, operand, (u32)(constraint - run->statement.constraints.at));
        for (u32 word = first; word < event->words.count; word++)
            event->words.at[word].word = (u16)(word - first);
    }
    if (event->words.count)
        emit_event(run->l, event);
}

static Val set_aside(Lower *l, Val word)
{
    const Val copy = new_temp(l, is_row(word) ? ROW : SCALAR);

    queue_write(l, copy, word);
    return copy;
}

/* How many volatile statements have given each lane values of this shape. No pass may change that. */
static Val earlier_runs(Run *run, bool is_vector)
{
    Lower *l = run->l;
    Place *count = &l->program->assembly_runs[is_vector];

    if (run->runs[is_vector].shape[0])
        return run->runs[is_vector];
    if (!count->slot)
        *count = (Place){new_slots(l, ROW, 1), true};
    run->runs[is_vector] = set_aside(l, is_vector ? value_at(*count) : uniform(l, value_at(*count)));
    queue_write(l, value_at(*count), OP2(add, value_at(*count), constant(1)));
    commit_writes(l);
    return run->runs[is_vector];
}

static Val trial_input(Lower *l, u64 name, bool is_vector)
{
    const Val word = new_temp(l, is_vector ? ROW : SCALAR);
    Step *step = emit_step(l, STEP_INPUT);

    step->dst[0] = word.at[0];
    step->key = FIRST_KEY + (u32)(name % KEY_COUNT);
    step->is_scalar = !is_vector;
    return word;
}

/* A trial chooses it by the statement's text, and for a volatile one by how many ran before. */
static Val unknown_word(Run *run, const Constraint *output, u32 word, bool is_vector)
{
    Lower *l = run->l;
    const char *text = run->inst->operands[0].symbol;
    const u64 name = XXH3_64bits_withSeed(text, strlen(text), (u64)(output - run->statement.constraints.at)) + word;
    Val value = trial_input(l, name, is_vector);

    if (!run->statement.is_volatile)
        return value;
    const Val runs = earlier_runs(run, is_vector), turn = OP2(and, runs, constant(DRAWS - 1));
    for (u32 draw = 1; draw < DRAWS; draw++)
        value = OP3(select, value, trial_input(l, name + (u64)draw * MOST_TUPLE_WORDS, is_vector),
                    COMPARE(u32, turn, EQUAL, constant(draw)));
    return OP2(xor, value, OP2(mul, OP2(lshr, runs, constant(DRAW_BITS)), constant(STRIDE_OF_LATER_VALUES)));
}

static Wide unknown_value(Run *run, const Constraint *output, const Operand *operand, u32 first_word)
{
    Lower *l = run->l;
    const Register *reg = register_of(l, operand);
    const Wide value = wide_zero(l, round_up(operand_bits(l->function, operand), 32));

    for (u32 word = 0; word < words_for(value.bits); word++)
        value.words[word] =
            unknown_word(run, output, first_word + word, reg ? reg->is_row : operand->phys.unit >= UNIT_VGPR);
    if (operand_covers(operand, UNIT_SCC))
        value.words[0] = OP2(and, value.words[0], constant(1));
    return value;
}

/* A value on its way to a register. */
typedef VEC(struct Transfer {
    const Operand *to;
    Wide value;
}) Transfers;

static void add_transfer(Lower *l, Transfers *transfers, const Operand *to, Wide value)
{
    const Wide copy = wide_zero(l, value.bits);

    for (u32 word = 0; word < words_for(value.bits); word++)
        copy.words[word] = set_aside(l, value.words[word]);
    PUSH(&l->scratch, *transfers, {to, copy});
}

static void finish_transfers(Lower *l, Transfers transfers)
{
    commit_writes(l);
    EACH(transfer, transfers)
        write_bits(l, transfer->to, transfer->value);
    commit_writes(l);
}

static const Operand *operand_of(Lower *l, PhysReg reg)
{
    const Operand operand = physical(reg, 0);
    return arena_copy(&l->scratch, &operand, sizeof operand);
}

/* An instruction may look at lanes that are off, and a stand-in's own value must survive in all. */
static void transfer_in_all_lanes(Lower *l, Transfers *transfers, PhysReg to, const Operand *from)
{
    l->exec = operand_covers(from, UNIT_EXEC) || operand_covers(from, UNIT_EXEC + 1) ? SLOT_EXEC : SLOT_ALL;
    add_transfer(l, transfers, operand_of(l, to), read_bits(l, from));
    l->exec = SLOT_EXEC;
}

static void finish_in_all_lanes(Lower *l, Transfers transfers)
{
    l->exec = SLOT_ALL;
    finish_transfers(l, transfers);
    l->exec = SLOT_EXEC;
}

/* The registers that get their values back: stand-ins, and all that a declared statement touches. */
static UnitSet borrowed_units(const Run *run)
{
    UnitSet borrowed = {0};

    for (u32 unit = 0; unit < UNIT_COUNT && run->is_declared; unit++)
        if (bit_test(run->written.bits, unit) || (bit_test(run->read.bits, unit) && !is_reserved(run->l, unit)))
            bit_set(borrowed.bits, unit);
    EACH(constraint, run->statement.constraints)
        if (constraint->stands_in || run->is_declared)
            add_units(&borrowed, constraint->home);
    bit_clear(borrowed.bits, UNIT_EXEC);
    bit_clear(borrowed.bits, UNIT_EXEC + 1);
    return borrowed;
}

static void lower_body(Run *run)
{
    Lower *l = run->l;
    const u32 count = run->body.insts.count;
    Inst *copies = NEW(l->arena, Inst, count);

    for (u32 i = 0; i < count; i++) {
        copies[i] = *run->body.insts.at[i];
        copies[i].block = run->inst->block;
        copies[i].line = run->inst->line;
        copies[i].next = i + 1 < count ? &copies[i + 1] : run->inst->next;
    }
    for (u32 i = 0; i < count; i++) {
        lower_instruction(l, &copies[i]);
        commit_writes(l);
    }
    l->inst = run->inst;
}

static bool comes_from_body(const Run *run, const Constraint *output)
{
    return run->body.insts.count && (output->tied || has_some_unit(&run->written, output->home));
}

/* Adds the outputs that the instructions give. */
static void run_body(Run *run, Transfers *outputs)
{
    Lower *l = run->l;
    const UnitSet borrowed = borrowed_units(run);
    Transfers entry = {0}, restoration = {0};

    for (u32 unit = 0; unit < UNIT_COUNT; unit++) {
        if (!bit_test(borrowed.bits, unit))
            continue;
        transfer_in_all_lanes(l, &restoration, phys_reg(unit, 32), operand_of(l, phys_reg(unit, 32)));
        if (!is_reserved(l, unit))
            PUSH(&l->scratch, entry, {LAST(restoration).to, wide_undef(l, 32)});
    }
    EACH(input, run->statement.constraints)
        if (input->kind == CONSTRAINT_INPUT && input->home.unit / 2 != UNIT_EXEC / 2)
            transfer_in_all_lanes(l, &entry, input->home, input->operands.at);
    finish_in_all_lanes(l, entry);
    lower_body(run);
    EACH(output, run->statement.constraints)
        if (constraint_is_output(output) && comes_from_body(run, output))
            add_transfer(l, outputs, output->operands.at, read_bits(l, operand_of(l, output->home)));
    finish_in_all_lanes(l, restoration);
}

static void add_untouched_output(Run *run, const Constraint *output, Transfers *outputs)
{
    Lower *l = run->l;
    const bool keeps_register = l->layout->assembly == ASSEMBLY_AS_EMITTED;

    for (u32 i = 0, word = 0; i < output->operands.count; i++) {
        const Operand *operand = &output->operands.at[i];
        if (!operand_is_register(operand))
            continue;
        const u32 bits = operand_bits(l->function, operand);
        if (output->tied)
            add_transfer(l, outputs, operand, read_bits(l, &output->tied->operands.at[i]));
        else if (run->is_declared)
            PUSH(&l->scratch, *outputs, {operand, unknown_value(run, output, operand, word)});
        else if (operand->kind == OPERAND_VIRTUAL || !keeps_register)
            PUSH(&l->scratch, *outputs, {operand, wide_undef(l, bits)});
        word += words_for(bits);
    }
}

void lower_inline_assembly(Lower *l, const Inst *inst)
{
    Run run = {l, inst, statement_of(&l->scratch, inst), .is_declared = l->layout->assembly == ASSEMBLY_AS_DECLARED};
    const char *obstacle = find_body(&run);
    Transfers outputs = {0};

    if (obstacle) {
        unsupported(l, "%s", obstacle);
        return;
    }
    if (run.is_declared) {
        forget_all(&run, CONSTRAINT_EARLY_OUTPUT);
        show_inputs(&run);
    }
    if (run.body.insts.count)
        run_body(&run, &outputs);
    EACH(output, run.statement.constraints)
        if (constraint_is_output(output) && !comes_from_body(&run, output))
            add_untouched_output(&run, output, &outputs);
    EACH(output, outputs)
        for (u32 word = 0; word < operand_units(output->to) && run.is_declared; word++)
            if (is_reserved(l, output->to->phys.unit + word))
                unsupported(l, "inline assembly with a reserved register as an output");
    commit_writes(l);
    if (run.is_declared)
        forget_all(&run, CONSTRAINT_CLOBBER);
    finish_transfers(l, outputs);
}
