#include "sim/exec/mapped.h"

#include "sim/exec/handlers.h"
#include "sim/exec/journal.h"

/* Empty where there is none, and where a journal refuses: only the fast paths can store to one. */
static inline Region region_of(const Wave *wave, MemorySpace space, u64 address, bool stores)
{
    const u32 index = (u32)(address >> 32) - REGION_FIRST;

    if (space == MEMORY_PRIVATE)
        return wave->scratch;
    if (space == MEMORY_LDS)
        return wave->lds;
    if (space != MEMORY_GLOBAL || index >= wave->region_count)
        return (Region){0};
    return wave->journal && (stores || !journal_allows_load(wave->journal, index)) ? (Region){0} : wave->regions[index];
}

static inline bool holds(Region region, u64 address, u32 bytes)
{
    return region.bytes && (u64)(u32)address + bytes <= region.size;
}

static inline void move_bytes(void *memory, void *value, size_t bytes, bool stores)
{
    memcpy(stores ? memory : value, stores ? value : memory, bytes);
}

/* One word of a lane's access, or the last bytes of it. */
static inline void move_word(u8 *memory, u32 *word, size_t bytes, bool stores)
{
    if (bytes == sizeof *word) {
        move_bytes(memory, word, sizeof *word, stores);
        return;
    }
    for (size_t i = 0; i < bytes; i++)
        move_bytes(memory + i, (u8 *)word + i, 1, stores);
}

/* It may begin in one row and end in the next. */
static void move_scratch_word(const Wave *wave, u32 address, u64 lane, u32 *word, size_t bytes, bool stores)
{
    u32 *first = scratch_words(wave) + address / sizeof(u32) * wave->lanes + lane;
    const size_t within = address % sizeof(u32), in_first = MIN(bytes, sizeof(u32) - within);

    move_word((u8 *)first + within, word, in_first, stores);
    if (in_first < bytes)
        move_bytes(first + wave->lanes, (u8 *)word + in_first, bytes - in_first, stores);
}

static inline bool transfer(Wave *wave, const WaveAccess *made, u32 *const *words, bool stores)
{
    const u32 bytes = made->access->bytes;

    EACH_BIT(lane, made->lanes) {
        u64 address = made->addresses[lane];
        const MemorySpace space = resolve_space(made->access->space, &address);
        const Region region = region_of(wave, space, address, stores);
        if (!holds(region, address, bytes)) {
            wave->faulty_address = made->addresses[lane];
            return wave_stop(wave, made->step, WAVE_UNDEFINED, NULL, 1ULL << lane);
        }
        for (u32 done = 0; done < bytes; done += sizeof(u32)) {
            u32 *word = words[done / sizeof(u32)] + lane;
            const size_t count = MIN(bytes - done, sizeof(u32));
            if (!stores)
                *word = 0;
            if (space == MEMORY_PRIVATE)
                move_scratch_word(wave, (u32)address + done, lane, word, count, stores);
            else
                move_word(region.bytes + (u32)address + done, word, count, stores);
        }
    }
    return true;
}

static bool load(Wave *wave, const WaveAccess *made, u32 *const *words) { return transfer(wave, made, words, false); }
static bool store(Wave *wave, const WaveAccess *made, u32 *const *words) { return transfer(wave, made, words, true); }

const Memory mapped_memory = {load, store};

/* Partners mostly load from the same place, as when they read their arguments. */
typedef struct {
    u64 address;
    const u8 *bytes;
} LastLoad;

static inline const Step *load_scalar(Wave *wave, const Step *step, LastLoad *last)
{
    const Access *access = step->access;
    const u64 address = access_sum(wave, access, 0) + (u64)access->offset;

    if (!last->bytes || address != last->address) {
        const Region region = region_of(wave, MEMORY_GLOBAL, address, false);
        if (!holds(region, address, access->bytes))
            return run_access_lanes(wave, step, 1);
        *last = (LastLoad){address, region.bytes + (u32)address};
    }
    for (size_t word = 0, count = access->bytes / sizeof(u32); word < count; word++)
        memcpy(wave->file + access->result[word], last->bytes + word * sizeof(u32), sizeof(u32));
    return step_after(step);
}

const Step *run_mapped_scalar_load(Wave *first, const Step *step)
{
    LastLoad last = {0};
    RUN_PARTNERS(first, step, load_scalar, &last);
}

/* One lane after another, as in the general path, which takes over at a fault. */
static const Step *apply_to_words(Wave *wave, const Step *step)
{
    const Access *access = step->access;
    const u64 lanes = wave_mask(wave, step);
    u64 addresses[MAX_LANES];

    access_addresses(wave, step, addresses);
    EACH_BIT(lane, lanes) {
        u64 address = addresses[lane];
        const MemorySpace space = resolve_space(access->space, &address);
        const Region region = region_of(wave, space, address, true);
        u32 held[2] = {0};
        if (space == MEMORY_PRIVATE || !holds(region, address, access->bytes))
            return run_access_lanes(wave, step, lanes & ~low_bits((u32)lane));
        u8 *memory = region.bytes + (u32)address;
        memcpy(held, memory, sizeof *held);
        if (access->bytes > sizeof *held)
            memcpy(held + 1, memory + sizeof *held, sizeof *held);

        const u64 result = apply_atomic_to(wave, access, lane, held[0] | (u64)held[1] << 32);
        memcpy(memory, &result, sizeof *held);
        if (access->bytes > sizeof *held)
            memcpy(memory, &result, sizeof result);
    }
    return step_after(step);
}

const Step *run_mapped_atomic(Wave *first, const Step *step)
{
    if (!first->is_in_gang)
        return step->access->bytes < sizeof(u32) ? run_access(first, step) : apply_to_words(first, step);
    EACH_PARTNER(wave, first)
        wave->at = step;
    return NULL;
}
