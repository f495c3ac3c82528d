#include "sim/verify/access_log.h"

void access_log_reset(AccessLog *log, u32 lane)
{
    log->lane = lane;
    log->pages.line_size = sizeof(u64);
    lines_clear(&log->pages);
    log->page_loads.count = log->touches.count = log->values.count = 0;
    log->has_wide_access = log->overflowed = false;
}

void access_log_free(AccessLog *log)
{
    arena_free(&log->pages.arena);
    arena_free(&log->arena);
}

/* As a mask of the step's own lanes. A scalar step runs even where no lane is on. */
static u64 followed_lanes(const AccessLog *log, const Wave *wave, const WaveAccess *made)
{
    const u64 followed = wave->index ? 0 : 1ULL << log->lane;

    if (made->step->is_scalar)
        return wave_exec(wave) & followed || !wave_exec(wave) ? made->lanes : 0;
    return made->lanes & followed;
}

static void add_page(AccessLog *log, const WaveAccess *made, u64 page)
{
    const Access *access = made->access;
    const bool repeats = log->page_loads.count && LAST(log->page_loads).page == page;
    const bool may_fault = !access->is_bounded && !(access->is_dereferenceable && log->trusts_dereferenceable);

    if (log->keeps_pages)
        line_get(&log->pages, page, sizeof page);
    else if (!access->stores && may_fault && !repeats)
        PUSH(&log->arena, log->page_loads, {step_doer(made->step, log->lane), page});
}

static void add_pages(AccessLog *log, const WaveAccess *made, u64 lane)
{
    u64 address = made->addresses[lane];

    if (resolve_space(made->access->space, &address) != MEMORY_GLOBAL)
        return;
    add_page(log, made, address / PAGE_BYTES);
    if (address % PAGE_BYTES + made->access->bytes > PAGE_BYTES)
        add_page(log, made, ((address + PAGE_BYTES) & low_bits(ADDRESS_BITS)) / PAGE_BYTES);
}

/* From the operands, since the addresses have lost their upper bits. */
static bool is_too_wide(const Wave *wave, const WaveAccess *made, u64 lane)
{
    const Step *step = made->step;
    const Access *access = made->access;
    const bool is_move = step->kind == STEP_BLOCK_MOVE;
    u64 start = is_move ? wave_value(wave, step->src[access->stores ? 0 : 1], lane) : access_sum(wave, access, lane);
    const u64 extent = is_move ? wave_value(wave, step->src[2], lane) : access->bytes - 1;

    if (access->is_bounded || resolve_space(access->space, &start) != MEMORY_GLOBAL)
        return false;
    start += (u64)access->offset;
    return (start | (start + extent)) >> ADDRESS_BITS;
}

static void add_touch(AccessLog *log, Touch touch)
{
    log->overflowed |= log->touches.count == LONGEST_ACCESS_LOG;
    if (!log->overflowed)
        PUSH(&log->arena, log->touches, touch);
}

static bool is_contended(const WaveAccess *made, u64 lane)
{
    EACH_BIT(other, made->access->atomic == LANE_compare_swap ? made->lanes : 0)
        if (other != lane && made->addresses[other] == made->addresses[lane])
            return true;
    return false;
}

static void add_in_order(AccessLog *log, const Wave *wave, const WaveAccess *made, u64 lane)
{
    const Access *access = made->access;
    u64 address = made->addresses[lane];
    const MemorySpace space = resolve_space(access->space, &address);

    add_touch(log, (Touch){step_doer(made->step, log->lane), step_number(wave, made->step), access->bytes, address,
                           log->values.count, (u8)space, access->order, access->loads, access->stores,
                           .updates = access->atomic != LANE_none, access->is_volatile, access->is_invariant,
                           access->is_bounded, access->is_unused, .is_contended = is_contended(made, lane)});
    if (!access->stores || access->atomic)
        return;
    for (u32 i = 0; i < words_for(access->bytes * 8); i++)
        PUSH(&log->arena, log->values, wave->file[access->data[i] + lane]);
}

static void on_access(void *context, const Wave *wave, const WaveAccess *made)
{
    AccessLog *log = context;
    const Access *access = made->access;
    u64 followed = followed_lanes(log, wave, made);

    if (access->reads_runtime_table && log->excuses_prologue)
        return;
    if (access->space <= MEMORY_FLAT) {
        const u64 lanes = log->keeps_all_pages ? made->lanes : followed;
        EACH_BIT(lane, lanes) {
            add_pages(log, made, lane);
            if (!log->has_wide_access && !made->round && is_too_wide(wave, made, lane)) {
                log->has_wide_access = true;
                log->wide_access = step_doer(made->step, log->lane);
            }
        }
    }
    /* One lane may make an atomic for the whole wave. */
    if (!followed && access->atomic && !log->keeps_pages)
        followed = made->lanes;
    /* The bytes of a block move have no order. */
    if (followed && log->keeps_order && !log->overflowed && !wave->index && made->step->kind == STEP_MEMORY)
        add_in_order(log, wave, made, (u64)__builtin_ctzll(followed));
}

static void on_barrier(void *context, const Wave *wave, const Step *step)
{
    AccessLog *log = context;

    if (step->kind == STEP_FENCE && step->order && !wave->index && wave_exec(wave) >> log->lane & 1)
        add_touch(log, (Touch){step_doer(step, log->lane), step_number(wave, step), .order = (u8)step->order});
}

/* Only the original's fences say what must stay in order. */
Observer access_log_observer(AccessLog *log)
{
    return (Observer){log, .access = on_access, .barrier = log->keeps_order && log->keeps_pages ? on_barrier : NULL};
}
