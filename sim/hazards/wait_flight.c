#include "sim/hazards/wait_flight.h"

#include "isa/mir/query.h"
#include "sim/hazards/wait_lds.h"

/* Where results land: in a register's unit, whole even for a load of half of it, or in one of these. */
enum {
    PLACE_LATEST = UNIT_COUNT, /* any access */
    PLACE_ORDERED,             /* an atomic or volatile one */
    PLACE_CALLER,              /* any register */
    PLACE_LDS,                 /* and on: one for each class of loads into LDS */
};

enum { MOST_YOUNGER = 63 }; /* no count tells more apart */

typedef struct {
    const Inst *operation;
    u64 number;
} Slot;

/* Loads into LDS that nothing tells apart. */
typedef struct {
    u32 place;
    LdsReach reach;
} LdsClass;

struct Flight {
    Arena *arena;
    const Function *function;
    Target target;
    Progress progress;
    u32 place_count;
    Slot (*slots)[QUEUES];
    Queues *filled; /* of each place: which slots mean anything */
    u64 *in_use;    /* a bit for each place that may have some */
    VEC(LdsClass *) classes;
    Names class_by_reach, class_by_load; /* the latter by its address */
    BoundsFinder bounds;
    Needs needs;
    Pendings pendings;
};

u64 completed_after(const Progress *progress, Queue queue, Wait wait, Target target)
{
    const u32 allowed = wait.allowed[queue_counter(queue, target)];
    const u64 issued = progress->issued[queue], completed = progress->completed[queue];

    if (allowed >= issued - completed || !wait_completes(wait, queue, allowed, target))
        return completed;
    return issued - allowed;
}

static void classify(Flight *flight, const Inst *load)
{
    Arena *arena = flight->arena;

    if (!flight->classes.count)
        flight->bounds = bounds_finder(arena, flight->function);
    const Bounds bytes = lds_bytes_of(&flight->bounds, load);
    const MemoryOperand memory = load->memory ? *load->memory : (MemoryOperand){0};
    const char *key =
        arena_printf(arena, "%u %u %u %u", memory.alias_tag, memory.other_tag, (u32)bytes.least, (u32)bytes.most);
    LdsClass *class = names_get(&flight->class_by_reach, key);

    if (!class) {
        class = NEW(arena, LdsClass, 1);
        *class =
            (LdsClass){PLACE_LDS + flight->classes.count, {inst_alias_scopes(arena, flight->function, load), bytes}};
        names_add(arena, &flight->class_by_reach, key, strlen(key), class);
        PUSH(arena, flight->classes, class);
    }
    const uintptr_t address = (uintptr_t)load;
    names_add(arena, &flight->class_by_load, arena_copy(arena, &address, sizeof address), sizeof address, class);
}

static const LdsClass *class_of(const Flight *flight, const Inst *load)
{
    const uintptr_t address = (uintptr_t)load;
    return names_find(&flight->class_by_load, (const char *)&address, sizeof address);
}

Flight *flight_new(Arena *arena, const Function *function)
{
    Flight *flight = NEW(arena, Flight, 1);

    *flight = (Flight){arena, function, function->target};
    EACH_INST(inst, function)
        if (inst->opcode->form & FORM_TO_LDS)
            classify(flight, inst);
    flight->place_count = PLACE_LDS + flight->classes.count;
    flight->slots = arena_reserve(arena, flight->place_count * sizeof *flight->slots);
    flight->filled = NEW(arena, Queues, flight->place_count);
    flight->in_use = NEW(arena, u64, flight->place_count / 64 + 1);
    return flight;
}

const Progress *flight_progress(const Flight *flight) { return &flight->progress; }

static bool is_in_flight(const Flight *flight, u32 place, Queue queue)
{
    return flight->filled[place] >> queue & 1 && flight->slots[place][queue].number > flight->progress.completed[queue];
}

bool flight_has_ordered_access(const Flight *flight, Queue queue) { return is_in_flight(flight, PLACE_ORDERED, queue); }

static void fill(Flight *flight, u32 place, Queue queue, Slot slot)
{
    flight->slots[place][queue] = slot;
    flight->filled[place] |= (Queues)(1U << queue);
    bit_set(flight->in_use, place);
}

static void forget_all(Flight *flight)
{
    for (u32 word = 0; word <= flight->place_count / 64; word++) {
        EACH_BIT(bit, flight->in_use[word])
            flight->filled[word * 64ULL + bit] = 0;
        flight->in_use[word] = 0;
    }
    memcpy(flight->progress.completed, flight->progress.issued, sizeof flight->progress.issued);
}

/* Hand-written code often leaves out that it is a kernel, so more is asked than `is_entry`. */
static bool has_caller(const Function *function)
{
    if (function->is_entry || convention_row(ir_convention(function->ir))->start == STARTED_BY_LAUNCH)
        return false;
    EACH(block, function->blocks)
        for (const Inst *inst = (*block)->last; inst && inst->opcode->traits & (TERMINATOR | META); inst = inst->prev)
            if (inst_is_exit(inst) && !inst_is(inst, OP_S_ENDPGM) && !inst_is(inst, OP_SI_RETURN_TO_EPILOG))
                return true;
    return function->ir && function->ir->arguments.count;
}

/* A caller waits for nothing but the addresses of the call (SIInsertWaitcnts.cpp, callWaitsOnFunctionEntry). These
 * queues keep no order, so that only a count of 0 completes them. */
void flight_start(Flight *flight)
{
    static const Queue left[] = {QUEUE_FLAT_VECTOR, QUEUE_FLAT_LDS, QUEUE_SCALAR};

    forget_all(flight);
    if (!has_caller(flight->function))
        return;
    for (u32 i = 0; i < COUNT(left); i++)
        fill(flight, PLACE_CALLER, left[i], (Slot){NULL, ++flight->progress.issued[left[i]]});
}

void flight_restore(Flight *flight, Pendings pendings)
{
    u64 *issued = flight->progress.issued;

    forget_all(flight);
    EACH(pending, pendings)
        issued[pending->queue] =
            MAX(issued[pending->queue], flight->progress.completed[pending->queue] + pending->younger + 1);
    EACH(pending, pendings)
        fill(flight, pending->place, pending->queue,
             (Slot){pending->operation, issued[pending->queue] - pending->younger});
}

static void list_pendings(Flight *flight, u32 place)
{
    EACH_BIT(queue, flight->filled[place]) {
        if (!is_in_flight(flight, place, (Queue)queue))
            continue;
        const Slot slot = flight->slots[place][queue];
        const u64 younger = queue_is_ordered((Queue)queue) ? flight->progress.issued[queue] - slot.number : 0;
        PUSH(flight->arena, flight->pendings, {slot.operation, place, (u8)queue, (u8)MIN(younger, MOST_YOUNGER)});
    }
}

Pendings flight_pendings(Flight *flight)
{
    flight->pendings.count = 0;
    for (u32 word = 0; word <= flight->place_count / 64; word++)
        EACH_BIT(bit, flight->in_use[word])
            list_pendings(flight, word * 64 + (u32)bit);
    return flight->pendings;
}

static void take(Flight *flight, u32 place, Queues queues, Purpose purpose, const Operand *operand)
{
    EACH_BIT(queue, flight->filled[place] & queues) {
        const Slot slot = flight->slots[place][queue];
        PUSH(flight->arena, flight->needs, {slot.operation, slot.number, (Queue)queue, purpose, operand});
    }
    flight->filled[place] &= (Queues)~queues;
}

enum { ALL_QUEUES = (1 << QUEUES) - 1 };

/* Results of one kind land in order, so a load may follow one of its kind into a register (Mesa, check_instr). The
 * vector half of a FLAT access keeps that order with what follows it (CDNA3 ISA, 4.4). gfx12 only counts vector loads
 * in order, and may write their results in any. */
static Queues landing_before(Queues own, Target target)
{
    if (own == 1U << QUEUE_VECTOR && target_has(target, HAS_BEFORE_GFX12))
        return own | 1U << QUEUE_FLAT_VECTOR;
    return own == 1U << QUEUE_LDS || own == 1U << QUEUE_GDS ? own : 0;
}

/* Implicit operands mostly tell the allocator what is live, and mean nothing to the hardware. */
static u32 units_used(const Flight *flight, const Inst *inst, const Operand *operand)
{
    const u32 units = operand_units(operand);

    if (!units || (operand->flags & (IS_UNDEF | IS_DEF)) == IS_UNDEF || operand->phys.unit == UNIT_NULL)
        return 0;
    if (!(operand->flags & IS_IMPLICIT) || inst->opcode->traits & INDEXED)
        return units;
    if (unit_is_numbered(operand->phys.unit) || inst->opcode->traits & (CALLS | EXITS))
        return 0;
    return operand->phys.unit == UNIT_VCC ? MIN(units, words_for(flight->target.lanes)) : units;
}

/* An opcode without a row may be a load of any kind, which may overwrite its like. */
static bool may_be_loaded(const Inst *inst, const Operand *operand)
{
    for (u32 i = 0; i < inst->results; i++)
        if (operand_covers(&inst->operands[i], operand->phys.unit))
            return true;
    return false;
}

/* The other half that a 16-bit load keeps is an operand only for the allocator. */
static Purpose purpose_of(const Inst *inst, const Operand *operand)
{
    const bool is_kept_half = opcode_is_memory(inst->opcode) && operand == inst_operand(inst, ROLE_DST_IN);
    return operand->flags & IS_DEF || is_kept_half ? NEED_TO_OVERWRITE : NEED_TO_READ;
}

static void take_register(Flight *flight, const Inst *inst, const Operand *operand, u32 units, Purpose purpose)
{
    const u32 first = operand->phys.unit;

    for (u32 unit = first; unit < first + units; unit++) {
        if (!flight->filled[unit])
            continue;
        if (purpose == NEED_TO_OVERWRITE)
            flight->filled[unit] &= (Queues)~landing_before(inst_queues(inst, flight->target), flight->target);
        take(flight, unit, ALL_QUEUES, purpose, operand);
    }
    if (first >= UNIT_VGPR)
        take(flight, PLACE_CALLER, ALL_QUEUES, purpose, operand);
    else if (first < UNIT_TTMP && !phys_overlap(operand->phys, phys_reg(UNIT_RETURN_ADDRESS, 64)))
        take(flight, PLACE_CALLER, 1U << QUEUE_SCALAR, purpose, operand);
}

static void take_registers(Flight *flight, const Inst *inst, Purpose purpose)
{
    EACH_OPERAND(operand, inst) {
        const u32 units = purpose_of(inst, operand) == purpose ? units_used(flight, inst, operand) : 0;
        if (units && !(inst_is(inst, OP_UNKNOWN) && may_be_loaded(inst, operand)))
            take_register(flight, inst, operand, units, purpose);
    }
}

static void take_lds(Flight *flight, const Inst *inst)
{
    const Queues reaching_lds = 1U << QUEUE_LDS | 1U << QUEUE_FLAT_LDS;

    if (!flight->classes.count || !opcode_is_memory(inst->opcode) ||
        !(inst_queues(inst, flight->target) & reaching_lds))
        return;
    LdsReach reach = {0};
    bool has_reach = false;
    for (u32 word = PLACE_LDS / 64; word <= flight->place_count / 64; word++) {
        EACH_BIT(bit, flight->in_use[word]) {
            const u32 place = word * 64 + (u32)bit;
            if (place < PLACE_LDS || !flight->filled[place])
                continue;
            if (!has_reach)
                reach = (LdsReach){inst_alias_scopes(flight->arena, flight->function, inst),
                                   lds_bytes_of(&flight->bounds, inst)};
            has_reach = true;
            if (lds_may_meet(&flight->classes.at[place - PLACE_LDS]->reach, &reach))
                take(flight, place, ALL_QUEUES, NEED_TO_ACCESS_LDS, NULL);
        }
    }
}

static bool is_return(const Inst *inst)
{
    return inst_is(inst, OP_SI_RETURN) || inst_is(inst, OP_S_SETPC_B64_return) || inst_is(inst, OP_SI_RETURN_TO_EPILOG);
}

static bool only_marks_registers(const Inst *inst)
{
    return inst->opcode->traits & META || inst_is(inst, OP_IMPLICIT_DEF) || inst_is(inst, OP_INIT_UNDEF) ||
           inst_is(inst, OP_KILL) || inst_is(inst, OP_FAKE_USE) || inst_is(inst, OP_ARITH_FENCE) ||
           inst_is(inst, OP_S_ENDPGM);
}

Needs flight_take_needs(Flight *flight, const Inst *inst)
{
    flight->needs.count = 0;
    if (only_marks_registers(inst))
        return flight->needs;
    /* Reads go first, since a load may overwrite a register that it may not read. */
    take_registers(flight, inst, NEED_TO_READ);
    take_registers(flight, inst, NEED_TO_OVERWRITE);
    take_lds(flight, inst);
    /* A caller counts on all being complete, but for the stores that have a counter of their own. */
    if (is_return(inst)) {
        take(flight, PLACE_LATEST, ALL_QUEUES & ~(1U << QUEUE_VECTOR_STORE), NEED_TO_RETURN, NULL);
        take(flight, PLACE_CALLER, ALL_QUEUES, NEED_TO_RETURN, NULL);
    }
    return flight->needs;
}

static bool is_access(const Inst *inst)
{
    const CostClass unit = inst->opcode->row->cost;
    return unit == COST_VMEM || unit == COST_LDS || unit == COST_SMEM;
}

static void join_queue(Flight *flight, const Inst *inst, Queue queue)
{
    const Slot slot = {inst, ++flight->progress.issued[queue]};

    if (!is_access(inst) || inst_is_ordered_access(inst))
        fill(flight, PLACE_ORDERED, queue, slot);
    if (!is_access(inst) && !inst->results)
        return;
    fill(flight, PLACE_LATEST, queue, slot);
    if (inst->opcode->form & FORM_TO_LDS)
        fill(flight, class_of(flight, inst)->place, queue, slot);
    for (u32 i = 0; i < inst->results; i++)
        for (u32 unit = 0; unit < units_used(flight, inst, &inst->operands[i]); unit++)
            fill(flight, inst->operands[i].phys.unit + unit, queue, slot);
}

static bool may_hide_a_wait(const Inst *inst)
{
    return inst_is(inst, OP_INLINEASM) && inst->count && inst->operands[0].kind == OPERAND_SYMBOL &&
           strcasestr(inst->operands[0].symbol, "s_wait");
}

void flight_issue(Flight *flight, const Inst *inst)
{
    Progress *progress = &flight->progress;

    if (inst->opcode->traits & VECTOR_UNIT)
        return;
    if (inst->opcode->traits & CALLS || may_hide_a_wait(inst)) {
        forget_all(flight);
    } else if (inst_is(inst, OP_UNKNOWN)) {
        /* It may have joined any queue, and whoever counted may have known. */
        for (Queue queue = 0; queue < QUEUES; queue++)
            progress->issued[queue]++;
    } else if (operation_waits(inst->opcode->id)) {
        const Wait wait = inst_wait(inst, flight->target);
        for (Queue queue = 0; queue < QUEUES; queue++)
            progress->completed[queue] = completed_after(progress, queue, wait, flight->target);
    } else {
        EACH_BIT(queue, inst_queues(inst, flight->target))
            join_queue(flight, inst, (Queue)queue);
    }
}
