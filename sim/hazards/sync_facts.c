#include "sim/hazards/sync_facts.h"

#include "isa/mir/query.h"
#include "isa/mir/waiting.h"
#include "sim/hazards/fence_waits.h"

enum { ALL_ORDERS = ORDER_ATOMIC | ORDER_ACQUIRE | ORDER_RELEASE };

static const Request strongest_request = {ALL_ORDERS, SCOPE_SYSTEM, ORDERS_BOTH, .is_sequential = true};

static const struct {
    IntrinsicId id;
    OperationId wait;
} wait_intrinsics[] = {
    {INTRINSIC_s_waitcnt, OP_S_WAITCNT},
    {INTRINSIC_s_wait_loadcnt, OP_S_WAIT_LOADCNT},
    {INTRINSIC_s_wait_storecnt, OP_S_WAIT_STORECNT},
    {INTRINSIC_s_wait_dscnt, OP_S_WAIT_DSCNT},
    {INTRINSIC_s_wait_kmcnt, OP_S_WAIT_KMCNT},
};

/* OP_UNKNOWN for any other intrinsic, or NULL. */
static OperationId wait_behind(const Intrinsic *intrinsic)
{
    for (u32 i = 0; i < COUNT(wait_intrinsics); i++)
        if (intrinsic && intrinsic->id == wait_intrinsics[i].id)
            return wait_intrinsics[i].wait;
    return OP_UNKNOWN;
}

typedef struct {
    Arena *arena;
    SyncProgram *side;
    const Function *original;
    bool is_original;

    /* Of the function whose instructions are being described. */
    const Function *function;
    ScopeNumbers numbers;
    bool has_numbers;
    u8 possible_orders;
    FenceWaits *fence_waits;
} Describer;

bool program_may_synchronise(const Program *program, Duties duties)
{
    if (program->has_barriers || program->has_ordered_accesses)
        return true;
    EACH_STEP(step, program->steps) {
        const bool is_bare = step->kind == STEP_MEMORY && !program_source(program, step).inst->memory;
        if (step->kind == STEP_FENCE || (is_bare && duties & OWES_ORDERING))
            return true;
    }
    return false;
}

u32 cache_policy_of(const Inst *inst)
{
    if (opcode_is_memory(inst->opcode))
        return inst_field(inst, ROLE_CACHE_POLICY);
    return inst->explicit_count && inst->operands[0].kind == OPERAND_IMMEDIATE ? (u32)inst->operands[0].value : 0;
}

AtomicKind atomic_kind_of(const Inst *inst)
{
    const u32 access = inst->opcode->row->access;

    if (!(access & STORES) || inst_loads_into_lds(inst))
        return ATOMIC_LOAD;
    return access & LOADS ? ATOMIC_UPDATE : ATOMIC_STORE;
}

/* Both sides come from one run of llc where the original's numbers needed correcting. */
static const ScopeNumbers *scope_numbers(Describer *d)
{
    const Function *twin = module_find(d->original->module, d->function->name);

    if (d->has_numbers)
        return &d->numbers;
    d->has_numbers = true;
    d->numbers = scope_numbers_as_meant(twin ? twin : d->function);
    if (!d->is_original && !d->numbers.is_corrected)
        d->numbers = scope_numbers_as_read(d->function);
    return &d->numbers;
}

static void describe_fence(Describer *d, const Inst *inst, SyncFacts *facts)
{
    if (!fence_request(d->function, inst, scope_numbers(d), &facts->request))
        facts->request = d->is_original ? (Request){0} : strongest_request;
}

static bool names_ir_values(const Function *function)
{
    EACH_INST(inst, function)
        if (strstr(inst->trailer, "%ir."))
            return true;
    return false;
}

static bool declares_a_wait(const Module *module)
{
    static const char *const names[] = {"llvm.amdgcn.s.waitcnt", "llvm.amdgcn.s.wait.loadcnt",
                                        "llvm.amdgcn.s.wait.storecnt", "llvm.amdgcn.s.wait.dscnt"};

    for (u32 i = 0; i < COUNT(names); i++)
        if (ir_find(&module->ir, names[i]))
            return true;
    return false;
}

/* Where the file has the IR that the code was made from, that says which fences it can have had. */
static u8 possible_orders(const Function *function)
{
    u8 orders = 0;

    if (!function->ir || declares_a_wait(function->module))
        return ALL_ORDERS;
    EACH(fence, function->ir->fences)
        orders |= fence->order;
    return orders || names_ir_values(function) ? orders : ALL_ORDERS;
}

/* Where an acquire takes two invalidations, the outer one stands for it. */
static Request request_behind(const ScopeRules *model, CacheAction action, const Inst *inst)
{
    const Scope scope = cache_operation_purpose(model, action, inst->opcode->id, cache_policy_of(inst));

    if (action == CACHE_INVALIDATE_INNER && model[scope].operations[CACHE_INVALIDATE_OUTER].is_needed)
        return (Request){0};
    return (Request){action == CACHE_WRITE_BACK ? ORDER_RELEASE : ORDER_ACQUIRE, (u8)scope, ORDERS_GLOBAL};
}

static void describe_cache_operation(const Describer *d, const Inst *inst, SyncFacts *facts)
{
    const ScopeRules *model = d->side->model;

    for (CacheAction action = 0; action < CACHE_ACTIONS; action++) {
        facts->reach[action] = (u8)cache_operation_reach(model, action, inst->opcode->id, cache_policy_of(inst));
        facts->is_mark |= facts->reach[action] != SCOPE_WAVE;
        if (facts->reach[action] && d->is_original) {
            facts->origin = REQUEST_FROM_CACHE_OPERATION;
            facts->request = request_behind(model, action, inst);
            facts->request.order &= d->possible_orders ?: ALL_ORDERS;
        }
    }
}

static void describe_wait(Describer *d, const Inst *inst, SyncFacts *facts)
{
    facts->waits = true;
    facts->wait = inst_wait(inst, d->function->target);
    if (!d->is_original || !d->side->is_expanded || !d->possible_orders)
        return;
    if (!d->fence_waits)
        d->fence_waits = fence_waits_new(d->arena, d->function);
    const u8 spaces = spaces_fenced_by(d->fence_waits, inst);
    if (spaces) {
        facts->origin = REQUEST_FROM_WAIT;
        facts->request = (Request){d->possible_orders & (ORDER_ACQUIRE | ORDER_RELEASE), SCOPE_AGENT, spaces};
    }
}

static void describe_instruction(Describer *d, const Inst *inst, SyncFacts *facts)
{
    enum { VM_VSRC_FIELD = 0x1c }; /* of S_WAITCNT_DEPCTR (Mesa, parse_depctr_wait) */
    const Target target = d->side->program->function->target;
    const u32 last = inst->explicit_count ? (u32)inst->operands[inst->explicit_count - 1].value : 0;
    const Traits traits = inst_intrinsic(inst) ? inst_intrinsic(inst)->traits : inst->opcode->traits;

    facts->is_generic = inst_is_generic(inst);
    facts->queues = facts->is_generic ? 0 : inst_queues(inst, target);
    facts->sends_all = inst_is(inst, OP_S_WAITCNT_DEPCTR) && !(last & VM_VSRC_FIELD);
    facts->invalidates_scalars = inst_is(inst, OP_S_DCACHE_INV);
    facts->signals = traits & SIGNALS;
    facts->awaits_signals = traits & AWAITS_SIGNALS;
    if (inst_is_fence(inst)) {
        describe_fence(d, inst, facts);
    } else if (operation_waits(inst->opcode->id)) {
        describe_wait(d, inst, facts);
    } else if (wait_behind(inst_intrinsic(inst)) != OP_UNKNOWN) {
        facts->waits = true;
        facts->wait = wait_of(wait_behind(inst_intrinsic(inst)), last, target);
    } else if (d->side->model && inst->opcode->traits & CONTROLS_CACHE) {
        describe_cache_operation(d, inst, facts);
    }
    facts->is_mark |= facts->request.order || facts->sends_all || facts->invalidates_scalars || facts->signals;
}

/* Without a memory operand, llc's legalizer takes an access for the strongest atomic; afterwards, its bits tell. */
static Request unmarked_request(const Describer *d, const Inst *inst, const Access *access, Scope reach)
{
    const bool is_bare = !inst->memory && !inst_is_generic(inst) && opcode_is_memory(inst->opcode);

    if (is_bare && d->side->is_expanded && (access->stores || access->space == MEMORY_LDS || cache_policy_of(inst)))
        return (Request){ORDER_ATOMIC, (u8)reach, ORDERS_BOTH};
    if (is_bare && !d->side->is_expanded && !d->is_original)
        return strongest_request;
    return (Request){.scope = access->atomic ? SCOPE_SYSTEM : SCOPE_WAVE};
}

static void describe_access(const Describer *d, const Inst *inst, const Access *access, SyncFacts *facts)
{
    const Target target = d->function->target;

    facts->loads_into_lds = inst_loads_into_lds(inst);
    facts->is_scalar_load = inst->opcode->row->family == FAMILY_SMEM && !access->stores;
    if (d->side->model && inst->opcode->row->family == FAMILY_VMEM)
        facts->policy_reach = (u8)policy_reach(d->side->model, atomic_kind_of(inst), cache_policy_of(inst));
    facts->request = atomic_request(inst->memory);
    if (!facts->request.order && !facts->loads_into_lds)
        facts->request =
            unmarked_request(d, inst, access, access->space == MEMORY_LDS ? SCOPE_WORKGROUP : facts->policy_reach);
    /* Selection may drop a plain generic access, or make it scalar, so that no count can rely on it. */
    if (facts->is_generic && (facts->loads_into_lds || access->is_bounded))
        facts->queues = (Queues)(1U << queue_of_unit(COST_VMEM, !inst->results && !facts->loads_into_lds, target));
}

static void describe_steps(Describer *d)
{
    const Program *program = d->side->program;

    EACH_STEP(step, program->steps) {
        const Source source = program_source(program, step);
        SyncFacts *facts = &d->side->at[step->serial];
        d->function = source.function;
        if (step->kind == STEP_MEMORY)
            describe_access(d, source.inst, step->access, facts);
        else if (step->kind == STEP_EVENT)
            facts->calls_outside |= step->event->call != NULL;
    }
}

static void enter_function(Describer *d, const Function *function)
{
    d->function = function;
    d->has_numbers = false;
    d->possible_orders = d->is_original ? possible_orders(function) : 0;
    d->fence_waits = NULL;
}

static void describe_program(Describer *d)
{
    SyncProgram *side = d->side;
    const Program *program = side->program;

    side->at = NEW(d->arena, SyncFacts, program->sources.count + 1);
    enter_function(d, program->function);
    for (u32 serial = 1; serial < program->sources.count; serial++) {
        const Source source = program->sources.at[serial];
        if (!source.inst)
            continue;
        if (source.function != d->function)
            enter_function(d, source.function);
        describe_instruction(d, source.inst, &side->at[serial]);
    }
    describe_steps(d);
    for (u32 serial = 1; serial < program->sources.count; serial++) {
        const Request request = side->at[serial].request;
        side->has_requests |= request.order && request.scope >= SCOPE_WORKGROUP;
    }
}

void sync_programs(Arena *arena, const Program *const programs[2], Owed owed, SyncProgram sides[2])
{
    for (u32 i = 0; i < 2; i++) {
        const Function *function = programs[i]->function;
        const Duties duties = i ? owed.changed : owed.original;
        sides[i] =
            (SyncProgram){programs[i], memory_model_of(function->target), .is_expanded = duties & OWES_ORDERING,
                          .awaits_waits = i && !(duties & OWES_WAITS) && !function_names_virtual_registers(function)};
        describe_program(&(Describer){arena, &sides[i], programs[0]->function, i == 0});
    }
}
