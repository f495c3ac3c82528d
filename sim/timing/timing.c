#include "sim/timing/timing.h"

#include "isa/mir/query.h"
#include "isa/mir/waiting.h"
#include "sim/timing/memory_model.h"

enum { SIMDS = 4, CLOCKS = 64, QUEUE_DEPTH = 64, LONE_CACHE_LINES = 1 << 10 };

typedef enum { PIPE_VALU, PIPE_TRANS, PIPE_MATRIX, PIPE_SCALAR, PIPES } Pipe;

typedef struct {
    u64 cycle;
    u8 cause;
} Ready;

typedef struct {
    u32 serial;
    Traffic traffic;
    Wait wait;
    bool waits, is_barrier;
} Executed;

typedef struct {
    u64 pipes[SIMDS][PIPES], memory_pipe, lds_pipe;
} ComputeUnit;

/* One wave's place in time. */
typedef struct {
    u64 now;
    Cycles cycles;
    Cycles *charged;                          /* of the instruction that is issuing, where there is a profile */
    Ready *registers;                         /* units, then virtual registers */
    Ready outstanding[COUNTERS][QUEUE_DEPTH]; /* in the order of their completion */
    Ready last_in[QUEUES];
    u32 issued[COUNTERS];
    ComputeUnit alone;
    Executed current;       /* the instruction that has yet to retire */
    VEC(Executed) executed; /* kept for interleaving */
    u32 replayed;
    bool is_used;
} Clock;

struct Timer {
    Arena arena;
    const Program *program;
    Caches caches;
    bool interleaves;
    bool shares_issues;
    Issue last_issue;
    u32 register_count, first_wave;
    Clock *clocks[CLOCKS];
    Cycles total;
    Profile *profile;
};

Timer *timer_new(bool interleaves)
{
    Arena arena = {0};
    Timer *timer = NEW(&arena, Timer, 1);

    *timer = (Timer){arena, .caches.largest = interleaves ? UINT32_MAX : LONE_CACHE_LINES, .interleaves = interleaves};
    return timer;
}

void timer_fill_profile(Timer *timer, Profile *profile) { timer->profile = profile; }

void timer_free(Timer *timer)
{
    Arena arena = timer->arena;
    arena_free(&arena);
}

static void reset_clock(const Timer *timer, Clock *clock)
{
    *clock = (Clock){.registers = memset(clock->registers, 0, timer->register_count * sizeof(Ready)),
                     .executed = {clock->executed.at, 0, clock->executed.capacity}};
}

static void start_profile(Profile *profile, const Program *program)
{
    const u32 count = program->sources.count;

    profile->instructions = (Charges){NEW(profile->arena, Charge, count), count, count};
    for (u32 serial = 0; serial < count; serial++)
        profile->instructions.at[serial].source = program->sources.at[serial];
}

static Clock *clock_of(Timer *timer, const Wave *wave)
{
    Clock **clock = &timer->clocks[(wave->index - timer->first_wave) % CLOCKS];

    if (!timer->program) {
        timer->program = wave->program;
        timer->caches.parameters = parameters_for(wave->program->function->target);
        EACH(source, wave->program->sources)
            timer->register_count = MAX(timer->register_count, UNIT_COUNT + source->function->vregs.count);
        if (timer->profile)
            start_profile(timer->profile, wave->program);
    }
    if (!*clock) {
        *clock = NEW(&timer->arena, Clock, 1);
        (*clock)->registers = NEW(&timer->arena, Ready, timer->register_count);
    }
    (*clock)->is_used = true;
    return *clock;
}

#define EACH_REGISTER(ready, clock, operand) \
    for (Ready *ready = (clock)->registers + \
                        ((operand)->kind == OPERAND_VIRTUAL ? UNIT_COUNT + (operand)->index : (operand)->phys.unit), \
               *end_ = ready + ((operand)->kind == OPERAND_VIRTUAL ? 1 : words_for((operand)->phys.bits)); \
         ready < end_; ready++)

static Ready later(Ready a, Ready b) { return b.cycle > a.cycle ? b : a; }

/* When no more than `allowed` of a counter's operations are left. */
static Ready drained(const Clock *clock, Counter counter, u32 allowed)
{
    return clock->issued[counter] > allowed && allowed < QUEUE_DEPTH
               ? clock->outstanding[counter][(clock->issued[counter] - allowed - 1) % QUEUE_DEPTH]
               : (Ready){0};
}

static Ready operands_ready(const Timer *timer, const Clock *clock, Executed executed)
{
    const Inst *inst = timer->program->sources.at[executed.serial].inst;
    Ready ready = {0};

    if (executed.waits)
        for (Counter counter = 0; counter < COUNTERS; counter++)
            ready = later(ready, drained(clock, counter, executed.wait.allowed[counter]));
    EACH_OPERAND(operand, inst)
        if (operand_reads(operand))
            EACH_REGISTER(source, clock, operand)
                ready = later(ready, *source);
    return ready;
}

static CostClass class_of(const Source *source, Traffic traffic)
{
    const Inst *inst = source->inst;
    const bool has_result = inst->results && operand_is_register(inst->operands);
    const bool is_scalar = has_result && operand_files(source->function, inst->operands) == FILE_SGPR;

    if (traffic.cost_class)
        return traffic.cost_class;
    /* A copy between physical registers is what allocation could not remove. */
    if (inst_is(inst, OP_COPY) && inst->operands[0].kind == OPERAND_PHYSICAL &&
        inst->operands[1].kind == OPERAND_PHYSICAL)
        return is_scalar ? COST_SALU : COST_VALU;
    if (!inst_is_generic(inst))
        return inst->opcode->row->cost;
    if (inst->opcode->traits & FOLDS_AWAY)
        return COST_FREE;
    if (inst->opcode->traits & TERMINATOR)
        return COST_BRANCH;
    return is_scalar ? COST_SALU : COST_VALU;
}

/* How one instruction uses the machine. */
typedef struct {
    Cost cost;
    u32 busy;
    u64 *pipe, *side_pipe; /* either may be NULL */
    u8 spent, cause;
} Usage;

static Usage memory_usage(ComputeUnit *unit, CostClass class, Cost cost, Traffic traffic)
{
    const u32 latency = MAX(traffic.latency, cost.latency) + traffic.busy;

    cost.latency = (u16)MIN(latency, UINT16_MAX);
    if (class == COST_LDS)
        return (Usage){cost, traffic.busy, NULL, &unit->lds_pipe, SPENT_LDS, STALL_LDS};
    return (Usage){cost, traffic.busy, NULL, &unit->memory_pipe, SPENT_MEMORY, STALL_MEMORY};
}

static u32 issue_slots(const Inst *inst)
{
    enum { NOP_COUNT_MASK = 15 };

    if (inst_is(inst, OP_S_NOP) && inst->count)
        return 1 + (u32)(inst->operands[0].value & NOP_COUNT_MASK);
    return inst_is(inst, OP_S_DELAY_ALU) ? 0 : 1;
}

static Usage vector_usage(const Parameters *parameters, u64 *pipes, CostClass class, Cost once, u32 lanes)
{
    const u32 passes = lanes > parameters->native_lanes ? 2 : 1;
    const Cost cost = {(u16)(once.issue * passes), (u16)(once.latency + once.issue * (passes - 1))};
    const u32 busy = class == COST_TRANS ? parameters->trans_busy * passes : 0;

    return (Usage){cost, busy, &pipes[PIPE_VALU], busy ? &pipes[PIPE_TRANS] : NULL, SPENT_VALU, STALL_DEPENDENCY};
}

static Usage usage_of(const Timer *timer, ComputeUnit *unit, u32 simd, Executed executed)
{
    const Source *source = &timer->program->sources.at[executed.serial];
    const Target target = source->function->target;
    const CostClass class = class_of(source, executed.traffic);
    Cost cost = row_cost(target, source->inst->opcode->row, class);
    u64 *pipes = unit->pipes[simd];

    switch (class) {
    case COST_SMEM:
    case COST_VMEM:
    case COST_LDS:
        return memory_usage(unit, class, cost, executed.traffic);
    case COST_SALU:
        return (Usage){cost, .pipe = &pipes[PIPE_SCALAR], .spent = SPENT_SALU, .cause = STALL_DEPENDENCY};
    case COST_BRANCH:
        return (Usage){cost, .spent = SPENT_BRANCH, .cause = STALL_DEPENDENCY};
    case COST_WAIT:
        cost.issue = (u16)(cost.issue * issue_slots(source->inst));
        return (Usage){cost, .spent = SPENT_WAIT, .cause = STALL_DEPENDENCY};
    case COST_MATRIX:
        cost = matrix_cost(target, source->inst->opcode->row, inst_field(source->inst, ROLE_CBSZ),
                           inst_field(source->inst, ROLE_BLGP));
        return (Usage){cost, cost.latency, &pipes[PIPE_VALU], &pipes[PIPE_MATRIX], SPENT_MATRIX, STALL_DEPENDENCY};
    default:
        return vector_usage(timer->caches.parameters, pipes, class, cost,
                            source->inst->opcode->traits & PSEUDO_SCALAR ? 1 : target.lanes);
    }
}

static void spend(Clock *clock, Spent kind, u64 cycles)
{
    clock->now += cycles;
    clock->cycles.spent[kind] += cycles;
    if (!clock->charged)
        return;
    clock->charged->spent[kind] += cycles;
    clock->charged->total += cycles;
}

static void wait_until(Clock *clock, Ready ready)
{
    if (ready.cycle > clock->now)
        spend(clock, ready.cause, ready.cycle - clock->now);
}

static void charge_to(const Timer *timer, Clock *clock, u32 serial)
{
    clock->charged = timer->profile ? &timer->profile->instructions.at[serial].cycles : NULL;
}

static void count_outstanding(Clock *clock, Target target, Queue queue, Ready done)
{
    const Counter counter = queue_counter(queue, target);
    Ready *outstanding = clock->outstanding[counter];
    u32 place = clock->issued[counter]++;

    if (queue_is_ordered(queue))
        done = clock->last_in[queue] = later(done, clock->last_in[queue]);
    for (u32 moves = MIN(place, QUEUE_DEPTH - 1U); moves; moves--, place--) {
        const Ready before = outstanding[(place - 1) % QUEUE_DEPTH];
        if (before.cycle <= done.cycle)
            break;
        outstanding[place % QUEUE_DEPTH] = before;
    }
    outstanding[place % QUEUE_DEPTH] = done;
}

/* An access that is no machine instruction yet counts as the one that it would become. */
static Queues queues_joined(const Source *source, Traffic traffic, bool is_access)
{
    const Target target = source->function->target;

    if (!is_access && !(source->inst->opcode->traits & EFFECTS))
        return 0;
    const Queues queues = inst_queues(source->inst, target);
    if (queues || !is_access)
        return queues;
    return (Queues)(1U << queue_of_unit(class_of(source, traffic), traffic.stores, target));
}

/* Returns how long the instruction held the wave, which is then past it. */
static u32 issue(const Timer *timer, ComputeUnit *unit, u32 simd, Clock *clock, Executed executed)
{
    const Source *source = &timer->program->sources.at[executed.serial];
    const Usage usage = usage_of(timer, unit, simd, executed);
    Ready done = operands_ready(timer, clock, executed);

    /* What emits no code only passes its sources' readiness on. */
    if (usage.cost.issue) {
        wait_until(clock, done);
        wait_until(clock,
                   (Ready){MAX(usage.pipe ? *usage.pipe : 0, usage.side_pipe ? *usage.side_pipe : 0), STALL_UNIT_BUSY});
        done = (Ready){clock->now + usage.cost.latency, usage.cause};
        if (usage.side_pipe)
            *usage.side_pipe = clock->now + usage.busy;
        spend(clock, usage.spent, usage.cost.issue);
        if (usage.pipe)
            *usage.pipe = clock->now;
    }
    EACH_BIT(queue, queues_joined(source, executed.traffic, usage.cause != STALL_DEPENDENCY))
        count_outstanding(clock, source->function->target, (Queue)queue, done);
    EACH_OPERAND(operand, source->inst)
        if (operand_defines(operand))
            EACH_REGISTER(result, clock, operand)
                *result = operand->sub.bits ? later(*result, done) : done;
    return usage.cost.issue;
}

/* Without interleaving, a clock passes to a later wave once its own has ended. */
static void on_start(void *context, const Wave *wave)
{
    Timer *timer = context;

    if (timer->profile)
        timer->profile->waves++;
    if (wave->index >= CLOCKS && !timer->interleaves)
        reset_clock(timer, clock_of(timer, wave));
}

static void on_instruction(void *context, const Wave *wave, const Step *retire)
{
    Timer *timer = context;
    Clock *clock = clock_of(timer, wave);
    Executed executed = clock->current;

    executed.serial = retire->serial;
    clock->current = (Executed){0};
    if (timer->profile) {
        Charge *charge = &timer->profile->instructions.at[executed.serial];
        charge->executed++;
        charge->cache_lines += executed.traffic.lines;
        charge->bank_conflicts += executed.traffic.conflicts;
    }
    if (timer->interleaves)
        PUSH(&timer->arena, clock->executed, executed);
    else
        charge_to(timer, clock, executed.serial);
    if (timer->interleaves && !timer->shares_issues)
        return;
    const u32 duration = issue(timer, &clock->alone, 0, clock, executed);
    timer->last_issue = (Issue){clock->now - duration, duration};
}

static void on_access(void *context, const Wave *wave, const WaveAccess *made)
{
    Timer *timer = context;
    Clock *clock = clock_of(timer, wave);

    if (made->step->kind == STEP_MEMORY)
        charge_access(&timer->arena, &timer->caches, &clock->current.traffic, wave, made);
}

static void on_wait(void *context, const Wave *wave, const Step *step)
{
    Clock *clock = clock_of(context, wave);

    clock->current.waits = true;
    clock->current.wait = step->wait;
}

static void on_barrier(void *context, const Wave *wave, const Step *step)
{
    clock_of(context, wave)->current.is_barrier = step->kind == STEP_BARRIER;
}

Observer timer_observer(Timer *timer)
{
    return (Observer){timer, on_start, on_instruction, .access = on_access, .wait = on_wait, .barrier = on_barrier};
}

const Issue *timer_share_issues(Timer *timer)
{
    timer->shares_issues = true;
    return &timer->last_issue;
}

static bool is_at_barrier(const Clock *clock)
{
    return clock->replayed < clock->executed.count && clock->executed.at[clock->replayed].is_barrier;
}

static void replay_next(const Timer *timer, ComputeUnit *unit, u32 wave, Ready earliest)
{
    Clock *clock = timer->clocks[wave];
    const Executed executed = clock->executed.at[clock->replayed++];

    charge_to(timer, clock, executed.serial);
    wait_until(clock, earliest);
    issue(timer, unit, wave % SIMDS, clock, executed);
}

/* False if some wave of the group has yet to arrive, or all have ended. */
static bool release_barrier(const Timer *timer, ComputeUnit *unit, u32 first, u32 count)
{
    Ready last = {0, STALL_BARRIER};
    bool released = false;

    for (u32 i = first; i < first + count; i++) {
        const Clock *clock = timer->clocks[i];
        if (clock->replayed < clock->executed.count && !is_at_barrier(clock))
            return false;
        last.cycle = MAX(last.cycle, clock->now);
    }
    for (u32 i = first; i < first + count; i++) {
        if (!is_at_barrier(timer->clocks[i]))
            continue;
        replay_next(timer, unit, i, last);
        released = true;
    }
    return released;
}

/* When the wave could next issue; never, if it has ended or waits at a barrier. */
static u64 next_issue(const Timer *timer, const Clock *clock)
{
    if (clock->replayed == clock->executed.count || is_at_barrier(clock))
        return UINT64_MAX;
    const Ready operands = operands_ready(timer, clock, clock->executed.at[clock->replayed]);
    return MAX(clock->now, operands.cycle);
}

/* Always issues for the wave that is ready first, so that pipes are claimed in order of time. */
static void interleave(Timer *timer, u32 waves_per_group, u32 count)
{
    ComputeUnit unit = {0};
    u64 ready[CLOCKS] = {0};

    for (u32 i = 0; i < count; i++) {
        const u32 length = timer->clocks[i]->executed.count;
        reset_clock(timer, timer->clocks[i]);
        timer->clocks[i]->executed.count = length;
    }
    for (u32 chosen = 0; ready[chosen] != UINT64_MAX;) {
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a workgroup has a wave */
        const u32 first = chosen / waves_per_group * waves_per_group;
        Clock *clock = timer->clocks[chosen];
        if (next_issue(timer, clock) != UINT64_MAX)
            replay_next(timer, &unit, chosen, (Ready){0});
        ready[chosen] = next_issue(timer, clock);
        while (ready[chosen] == UINT64_MAX && release_barrier(timer, &unit, first, waves_per_group))
            for (u32 i = first; i < first + waves_per_group; i++)
                ready[i] = next_issue(timer, timer->clocks[i]);
        for (u32 i = 0; i < count; i++)
            if (ready[i] < ready[chosen])
                chosen = i;
    }
}

Wave *timer_run_groups(void *context, Wave *const *waves, u32 waves_per_group, u32 groups)
{
    Timer *timer = context;
    u64 end = 0;

    timer->first_wave = waves[0]->index;
    for (u32 i = 0; i < groups * waves_per_group; i++)
        clock_of(timer, waves[i]);
    for (size_t group = 0; group < groups; group++) {
        Wave *failed = workgroup_run(waves + group * waves_per_group, waves_per_group);
        if (failed)
            return failed;
    }
    interleave(timer, waves_per_group, groups * waves_per_group);
    for (u32 i = 0; i < groups * waves_per_group; i++) {
        end = MAX(end, timer->clocks[i]->now);
        for (u32 kind = 0; kind < SPENT_KINDS; kind++)
            timer->total.spent[kind] += timer->clocks[i]->cycles.spent[kind];
        reset_clock(timer, timer->clocks[i]);
    }
    timer->total.total += end;
    return NULL;
}

Cycles timer_finish(Timer *timer)
{
    Cycles cycles = timer->total;

    for (u32 i = 0; i < CLOCKS; i++) {
        Clock *clock = timer->clocks[i];
        if (!clock || !clock->is_used)
            continue;
        clock->cycles.total = clock->now;
        if (clock->now > cycles.total)
            cycles = clock->cycles;
        reset_clock(timer, clock);
    }
    timer->total = (Cycles){0};
    timer->caches.generation++;
    return cycles;
}

u32 resident_groups(Target target, u32 occupancy, u32 block_items)
{
    const u32 waves_per_group = target_waves_for(target, block_items);
    return MAX(MIN(occupancy * SIMDS, CLOCKS) / waves_per_group, 1U);
}
