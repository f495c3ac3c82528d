#include "sim/verify/access_log.h"

void access_log_reset(AccessLog *log, u32 lane)
{
    log->lane = lane;
    log->pages.line_size = sizeof(u64);
    lines_clear(&log->pages);
    log->page_loads.count = log->touches.count = log->values.count = 0;
    log->wide_access = NULL;
    log->overflowed = false;
}

void access_log_free(AccessLog *log)
{
    arena_free(&log->pages.arena);
    arena_free(&log->arena);
}

/* As a mask of the step's own lanes. A scalar step runs even where no lane is on. */
static u64 followed_lanes(const Wave *wave, const Step *step, u64 lanes)
{
    const u64 followed = wave->index ? 0 : 1ULL << wave->log->lane;

    if (step->is_scalar)
        return wave_exec(wave) & followed || !wave_exec(wave) ? lanes : 0;
    return lanes & followed;
}

static void add_page(AccessLog *log, const Step *step, const Access *access, u64 page)
{
    const bool repeats = log->page_loads.count && LAST(log->page_loads).page == page;

    if (log->keeps_pages)
        line_get(&log->pages, page, sizeof page);
    else if (!access->stores && !access->is_harmless && !repeats)
        PUSH(&log->arena, log->page_loads, {step, page});
}

void log_pages(Wave *wave, const Step *step, const Access *access, u64 lanes, const u64 *addresses)
{
    AccessLog *log = wave->log;

    if (access->space > MEMORY_FLAT)
        return;
    EACH_BIT(lane, log->keeps_all_pages ? lanes : followed_lanes(wave, step, lanes)) {
        u64 address = addresses[lane];
        if (resolve_space(access->space, &address) != MEMORY_GLOBAL)
            continue;
        add_page(log, step, access, address / PAGE_BYTES);
        if (address % PAGE_BYTES + access->bytes > PAGE_BYTES)
            add_page(log, step, access, ((address + PAGE_BYTES) & low_bits(ADDRESS_BITS)) / PAGE_BYTES);
    }
}

void log_width(AccessLog *log, const Step *step, MemorySpace space, u64 address, u64 offset)
{
    if (!log->wide_access && resolve_space(space, &address) == MEMORY_GLOBAL && (address + offset) >> ADDRESS_BITS)
        log->wide_access = step;
}

static void note_wide_address(Wave *wave, const Step *step, u64 lanes)
{
    const Access *access = step->data;

    if (access->space > MEMORY_FLAT || access->is_bounded)
        return;
    EACH_BIT(lane, wave->log->keeps_all_pages ? lanes : followed_lanes(wave, step, lanes))
        for (u64 end = 0; end < 2; end++)
            log_width(wave->log, step, access->space, access_sum(wave, access, lane),
                      (u64)access->offset + end * (access->bytes - 1));
}

static void add_touch(AccessLog *log, Touch touch)
{
    log->overflowed |= log->touches.count == LONGEST_ACCESS_LOG;
    if (!log->overflowed)
        PUSH(&log->arena, log->touches, touch);
}

void log_access(Wave *wave, const Step *step, u64 lanes, const u64 *addresses)
{
    const Access *access = step->data;
    AccessLog *log = wave->log;
    u64 followed = followed_lanes(wave, step, lanes);

    if (access->reads_runtime_table)
        return;
    log_pages(wave, step, access, lanes, addresses);
    note_wide_address(wave, step, lanes);
    /* One lane may make an atomic for the whole wave. */
    if (!followed && access->atomic && !log->keeps_pages && !wave->index)
        followed = lanes;
    if (!followed || !log->keeps_order || log->overflowed || wave->index)
        return;

    const u64 lane = (u64)__builtin_ctzll(followed);
    u64 address = addresses[lane];
    const MemorySpace space = resolve_space(access->space, &address);
    add_touch(log, (Touch){step, access, address, log->values.count, (u8)space});
    if (!access->stores || access->atomic)
        return;
    for (u32 i = 0; i * 4 < access->bytes; i++)
        PUSH(&log->arena, log->values, wave->file[access->data[i] + lane]);
}

void log_fence(Wave *wave, const Step *step)
{
    if (wave->log->keeps_order && !wave->index && wave_exec(wave) >> wave->log->lane & 1)
        add_touch(wave->log, (Touch){step});
}
