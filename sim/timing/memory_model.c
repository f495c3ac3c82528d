#include "sim/timing/memory_model.h"

#include "sim/step/lane_math.h"

enum { MOST_BANKS = 64 };

/* Buffers start at round addresses, so lines that are far apart are spread over the sets. */
enum { FAR_APART_LOG = 24, FAR_STRIDE = 37 };

/* Lanes that are served together take as many turns as the most crowded bank has distinct words. */
static void charge_banks(Traffic *traffic, const Access *access, const u64 *addresses, u64 lanes, u32 banks)
{
    u32 words[MOST_BANKS][MOST_BANKS], counts[MOST_BANKS] = {0}, most = 0;

    EACH_BIT(lane, lanes) {
        const u32 word = (u32)addresses[lane] / 4, bank = word & (banks - 1);
        u32 known = 0;
        while (known < counts[bank] && words[bank][known] != word)
            known++;
        words[bank][known] = word;
        counts[bank] = MAX(counts[bank], known + 1);
        most = MAX(most, counts[bank]);
    }
    /* Consecutive wide accesses crowd their first banks just as much as they need turns anyway. */
    const u32 least = lanes ? words_for(access->bytes * 8) : 0, turns = MAX(most, least);
    traffic->busy += turns;
    traffic->conflicts = (u16)(traffic->conflicts + turns - least);
}

/* A large cache is modelled by a sample of its sets, which the lines that map elsewhere borrow. */
static bool hits(Arena *arena, Caches *caches, u32 level, u64 line)
{
    const u32 size = level ? caches->parameters->l2_lines : caches->parameters->l1_lines;
    const u32 tag = hash_words((u32)line, hash_words((u32)(line >> 32), caches->generation)) | 1;

    if (!caches->tags[level])
        caches->tags[level] = NEW(arena, u32, MIN(size, caches->largest));
    u32 *slot = &caches->tags[level][(line + (line >> FAR_APART_LOG) * FAR_STRIDE) % MIN(size, caches->largest)];
    const bool found = *slot == tag;
    *slot = tag;
    return found;
}

/* Each wave has scratch of its own, in which the lanes' words at one offset are neighbours. */
static u64 interleaved(const Wave *wave, u64 lane, u64 address)
{
    return (u64)(wave->index + 1) << ADDRESS_BITS | (address / 4 * wave->lanes + lane) * 4;
}

/* One instruction may be several accesses, as a buffer's is for its bounds, and pays for each line once. */
static bool is_new_line(Caches *caches, const Traffic *traffic, u64 line)
{
    u32 slot = (u32)scramble(line) % TOUCHED_SLOTS;

    if (traffic->lines == TOUCHED_SLOTS - 1)
        return false;
    for (; caches->touched[slot].instruction == caches->instructions; slot = (slot + 1) % TOUCHED_SLOTS)
        if (caches->touched[slot].line == line)
            return false;
    caches->touched[slot] = (Touch){line, caches->instructions};
    return true;
}

static void charge_line(Arena *arena, Caches *caches, Traffic *traffic, u64 line)
{
    const Parameters *parameters = caches->parameters;

    if (!is_new_line(caches, traffic, line))
        return;
    traffic->lines++;
    traffic->busy += traffic->cost_class == COST_SMEM ? 0 : parameters->cycles_per_line;
    if (hits(arena, caches, 0, line))
        return;
    const u32 latency = hits(arena, caches, 1, line) ? parameters->l2_latency : parameters->memory_latency;
    traffic->latency = MAX(traffic->latency, latency);
}

static void charge_lines(Arena *arena, Caches *caches, Traffic *traffic, const Wave *wave, const WaveAccess *made)
{
    const Access *access = made->access;
    const Parameters *parameters = caches->parameters;
    const u32 shift = (u32)__builtin_ctz(parameters->line_bytes);
    const bool is_private = access->space == MEMORY_PRIVATE;
    const u32 step = is_private ? 4U : parameters->line_bytes;
    u64 previous = UINT64_MAX;

    if (!caches->touched)
        caches->touched = NEW(arena, Touch, TOUCHED_SLOTS);
    caches->instructions += !traffic->lines;
    traffic->latency = MAX(traffic->latency, parameters->costs[traffic->cost_class].latency);
    EACH_BIT(lane, made->lanes) {
        const u32 skew = (u32)made->addresses[lane] & (step - 1);
        for (u32 at = 0; at < skew + access->bytes; at += step) {
            const u64 address = made->addresses[lane] - skew + at;
            const u64 line = (is_private ? interleaved(wave, lane, address) : address) >> shift;
            if (line != previous)
                charge_line(arena, caches, traffic, line);
            previous = line;
        }
    }
}

void charge_access(Arena *arena, Caches *caches, Traffic *traffic, const Wave *wave, const WaveAccess *made)
{
    const Access *access = made->access;
    const u64 lanes = made->lanes, *addresses = made->addresses;
    u64 first = lanes ? addresses[__builtin_ctzll(lanes)] : 0;
    const MemorySpace space = resolve_space(access->space, &first);
    traffic->stores |= !access->loads;
    if (space == MEMORY_LDS || space == MEMORY_GDS)
        traffic->cost_class = COST_LDS;
    else
        traffic->cost_class = made->step->is_scalar ? COST_SMEM : COST_VMEM;
    if (traffic->cost_class != COST_LDS) {
        charge_lines(arena, caches, traffic, wave, made);
        return;
    }
    const u32 banks = caches->parameters->lds_banks;
    for (u32 lane = 0; lane < MAX_LANES; lane += banks)
        charge_banks(traffic, access, addresses, lanes & low_bits(banks) << lane, banks);
    traffic->latency = caches->parameters->costs[COST_LDS].latency;
}
