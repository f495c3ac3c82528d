#include "sim/exec/mapped.h"

#include "sim/exec/gang.h"
#include "sim/exec/handlers.h"
#include "sim/exec/journal.h"

/* Only the fast paths can store to a journal. */
static bool journal_admits(const Wave *wave, u32 members, u64 address, u32 bytes, bool stores)
{
    const u32 index = (u32)(address >> 32) - REGION_FIRST;

    if (stores || !journal_allows(wave->journal, index, false))
        return false;
    if (journal_is_in_place(wave->journal, index))
        EACH_BIT(member, members)
            journal_note_reach(wave->journal, wave->group_of[member], index, (u32)address, bytes, false);
    return true;
}

/* Empty where there is none, and where a journal refuses. */
static inline Region region_of(const Wave *wave, u32 members, MemorySpace space, u64 address, u32 bytes, bool stores)
{
    const u32 index = (u32)(address >> 32) - REGION_FIRST;

    if (space == MEMORY_PRIVATE)
        return wave->scratch;
    if (space == MEMORY_LDS)
        return wave->lds;
    if (space != MEMORY_GLOBAL || index >= wave->region_count)
        return (Region){0};
    return wave->journal && !journal_admits(wave, members, address, bytes, stores) ? (Region){0} : wave->regions[index];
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
    const size_t column = (lane / CHUNK * CHUNK << wave->scratch_spread) + lane % CHUNK;
    const size_t within = address % sizeof(u32), in_first = MIN(bytes, sizeof(u32) - within);

    move_word((u8 *)(scratch_row(wave, address) + column) + within, word, in_first, stores);
    if (in_first < bytes)
        move_bytes(scratch_row(wave, address + sizeof(u32)) + column, (u8 *)word + in_first, bytes - in_first, stores);
}

static inline bool transfer(Wave *wave, const WaveAccess *made, u32 *const *words, bool stores)
{
    const u32 bytes = made->access->bytes;

    EACH_BIT(lane, made->lanes) {
        u64 address = made->addresses[lane];
        const MemorySpace space = resolve_space(made->access->space, &address);
        const Region region = region_of(wave, wave->members, space, address, bytes, stores);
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

const Step *run_access_chunks(Wave *wave, const Step *step, u32 chunks)
{
    if (wave->gang)
        return gang_stand_in(wave, step, chunks);
    return run_access_lanes(wave, step, wave_mask(wave, step) & (chunks & 1 ? UINT64_MAX : ~low_bits(CHUNK)));
}

const u8 *mapped_scalar_bytes(const Wave *wave, u32 members, u64 address, u32 bytes)
{
    const Region region = region_of(wave, members, MEMORY_GLOBAL, address, bytes, false);
    return holds(region, address, bytes) ? region.bytes + (u32)address : NULL;
}

const Step *run_mapped_scalar_load(Wave *wave, const Step *step)
{
    const Access *access = step->access;
    u32 left = 0;

    if (wave->journal)
        wave->journal->is_costly = true;
    EACH_BIT(member, wave->members) {
        const u64 sum = member_value(wave, access->base, member) + member_value(wave, access->address, member);
        const u8 *bytes = mapped_scalar_bytes(wave, 1U << member, sum + (u64)access->offset, access->bytes);
        left |= (u32)!bytes << member;
        for (size_t word = 0, count = bytes ? access->bytes / sizeof(u32) : 0; word < count; word++)
            memcpy(wave_slot(wave, access->result[word]) + member, bytes + word * sizeof(u32), sizeof(u32));
    }
    return left ? run_access_chunks(wave, step, chunks_of(wave, left)) : step_after(step);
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
        const Region region = region_of(wave, wave->members, space, address, access->bytes, true);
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

const Step *run_mapped_atomic(Wave *wave, const Step *step)
{
    return step->access->bytes < sizeof(u32) ? run_access(wave, step) : apply_to_words(wave, step);
}
