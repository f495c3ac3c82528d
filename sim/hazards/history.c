#include "sim/hazards/history.h"

enum { MOST_ADDRESSES = 1 << 22, MOST_DEEDS = 1 << 18 };

void history_reset(History *history, const SyncProgram *side, u32 wave_count)
{
    history->side = side;
    history->wave_count = wave_count;
    history->addresses.count = history->deed_count = 0;
    history->whole_phases = NEVER;
}

void history_free(History *history) { arena_free(&history->arena); }

static Target target_of(const History *history) { return history->side->program->function->target; }

/* NULL once the history is full. */
static WaveHistory *history_of(History *history, const Wave *wave)
{
    WaveHistory *own = &history->waves[wave->index % history->wave_count];
    const bool is_full = history->addresses.count > MOST_ADDRESSES || history->deed_count > MOST_DEEDS;

    if (is_full && history->whole_phases == NEVER)
        history->whole_phases = own->barriers.count;
    return is_full ? NULL : own;
}

/* `queue` is QUEUES for a deed that is complete at once. */
static Deed *add_deed(History *history, WaveHistory *own, Deed deed, Queue queue)
{
    deed.queue = (u8)queue;
    deed.place = queue == QUEUES ? 0 : own->issued[queue];
    deed.completed = queue == QUEUES ? own->deeds.count + 1 : NEVER;
    deed.marks_before = own->marks.count;
    if (deed.kind == DEED_MARK)
        PUSH(&history->arena, own->marks, own->deeds.count);
    else if (deed.kind == DEED_BARRIER)
        PUSH(&history->arena, own->barriers, own->deeds.count);
    PUSH(&history->arena, own->deeds, deed);
    history->deed_count++;
    return &LAST(own->deeds);
}

static void complete(const History *history, WaveHistory *own, Wait wait)
{
    const Target target = target_of(history);

    for (Queue queue = 0; queue < QUEUES; queue++) {
        if (wait.allowed[queue_counter(queue, target)] == ANY_COUNT)
            continue;
        for (; own->oldest[queue] < own->deeds.count; own->oldest[queue]++) {
            Deed *deed = &own->deeds.at[own->oldest[queue]];
            if (deed->queue != queue)
                continue;
            const u32 since = own->issued[queue] - deed->place;
            if (!wait_completes(wait, queue, since ? since - 1 : 0, target))
                break;
            deed->completed = own->deeds.count;
        }
    }
}

/* A callee drains every counter but that of stores, at its entry and before it returns (SIInsertWaitcnts.cpp). The end
 * of the program drains them all. */
static void add_outside(History *history, WaveHistory *own, u32 serial, u64 lanes, bool is_call_boundary)
{
    const Target target = target_of(history);
    const Queue stores = queue_of_unit(COST_VMEM, true, target);
    const bool leaves_stores = is_call_boundary && queue_counter(stores, target) == COUNTER_VS;
    Wait wait = {0};

    wait.allowed[COUNTER_VS] = leaves_stores ? ANY_COUNT : 0;
    complete(history, own, wait);
    add_deed(history, own, (Deed){lanes, serial, .kind = DEED_OUTSIDE, .loads = true, .stores = true},
             leaves_stores ? stores : QUEUES);
    own->issued[stores] += leaves_stores;
}

static void on_start(void *context, const Wave *wave)
{
    History *history = context;
    WaveHistory *own = &history->waves[wave->index % history->wave_count];

    own->deeds.count = own->marks.count = own->barriers.count = own->signal = 0;
    memset(own->issued, 0, sizeof own->issued);
    memset(own->oldest, 0, sizeof own->oldest);
    add_outside(history, own, 0, wave->all_lanes, !wave->program->function->is_entry);
}

void history_close(History *history)
{
    if (history->whole_phases != NEVER)
        return;
    for (u32 i = 0; i < history->wave_count; i++)
        add_outside(history, &history->waves[i], 0, UINT64_MAX, !history->side->program->function->is_entry);
}

/* Of a FLAT access's two, the one that serves the space that it reached. */
static Queue queue_of_access(const History *history, const SyncFacts *facts, const Access *access, MemorySpace space)
{
    const u32 of_lds = 1U << QUEUE_LDS | 1U << QUEUE_FLAT_LDS;
    const u32 fitting = facts->queues & (space == MEMORY_LDS ? of_lds : ~of_lds);

    if (facts->queues)
        return (Queue)__builtin_ctz(fitting ? fitting : facts->queues);
    return queue_of_unit(space == MEMORY_LDS ? COST_LDS : COST_VMEM, !access->loads, target_of(history));
}

static bool is_launch_data(u64 address) { return (u32)(address >> 32) - REGION_FIRST < REGION_BUFFERS - REGION_FIRST; }

static void add_access(History *history, WaveHistory *own, const Wave *wave, const WaveAccess *made, MemorySpace space)
{
    const Access *access = made->access;
    Deed deed = {.serial = made->step->serial,
                 .addresses = history->addresses.count,
                 .bytes = (u16)access->bytes,
                 .space = (u8)space,
                 .loads = access->loads,
                 .stores = access->stores,
                 .is_atomic = access->atomic || access->order,
                 .is_uniform = made->step->is_scalar};
    const SyncFacts *facts = deed_facts(history, &deed);

    EACH_BIT(lane, made->lanes) {
        u64 address = made->addresses[lane];
        if (resolve_space(access->space, &address) != space || is_launch_data(address))
            continue;
        PUSH(&history->arena, history->addresses, address);
        deed.lanes |= deed.is_uniform ? wave_exec(wave) : 1ULL << lane;
    }
    deed.is_inert = !deed.stores && (access->is_invariant || (access->is_unused && !deed.is_atomic));
    if (deed.lanes)
        add_deed(history, own, deed, queue_of_access(history, facts, access, space));
}

static void on_access(void *context, const Wave *wave, const WaveAccess *made)
{
    History *history = context;
    WaveHistory *own = history_of(history, wave);
    const MemorySpace space = made->access->space;

    if (own && space <= MEMORY_FLAT)
        add_access(history, own, wave, made, MEMORY_GLOBAL);
    if (own && (space == MEMORY_FLAT || space == MEMORY_LDS))
        add_access(history, own, wave, made, MEMORY_LDS);
}

static void on_barrier(void *context, const Wave *wave, const Step *step)
{
    History *history = context;
    WaveHistory *own = history_of(history, wave);

    if (!own || step->kind != STEP_BARRIER)
        return;
    Deed deed = {wave->all_lanes,      step->serial,  .arrival = own->deeds.count,
                 .kind = DEED_BARRIER, .loads = true, .stores = true};
    if (deed_facts(history, &deed)->awaits_signals) {
        deed.arrival = own->signal;
        own->signal = 0;
    }
    add_deed(history, own, deed, QUEUES);
}

static void on_instruction(void *context, const Wave *wave, const Step *retire)
{
    History *history = context;
    const SyncFacts *facts = &history->side->at[retire->serial];

    if (!facts->queues && !facts->waits && !facts->is_mark && !facts->calls_outside)
        return;
    WaveHistory *own = history_of(history, wave);
    if (!own)
        return;
    if (facts->signals)
        own->signal = own->deeds.count;
    if (facts->is_mark)
        add_deed(history, own, (Deed){wave_exec(wave), retire->serial, .kind = DEED_MARK},
                 facts->queues ? (Queue)__builtin_ctz(facts->queues) : QUEUES);
    if (facts->waits)
        complete(history, own, facts->wait);
    if (facts->calls_outside)
        add_outside(history, own, retire->serial, wave_exec(wave), true);
    EACH_BIT(queue, facts->queues)
        own->issued[queue]++;
}

Observer history_observer(History *history)
{
    return (Observer){history, on_start, on_instruction, .access = on_access, .barrier = on_barrier};
}
