/* Loads, stores and atomics over any kind of memory. */
#include "sim/exec/addressing.h"
#include "sim/exec/handlers.h"
#include "sim/step/lane_math.h"

void access_addresses(const Wave *wave, const Step *step, u64 *addresses)
{
    const Access *access = step->access;
    const u32 *low = wave->file + access->address[0], *high = wave->file + access->address[1];
    const u64 base = wave->file[access->base[0]] | (u64)wave->file[access->base[1]] << 32, offset = (u64)access->offset;
    const u64 mask = space_mask(wave, access->space);
    const size_t count = step->is_scalar ? 1 : wave->lanes;

    if (access->space == MEMORY_FLAT) {
        for (size_t lane = 0; lane < count; lane++)
            addresses[lane] = flat_address(base + (low[lane] | (u64)high[lane] << 32), offset, mask);
        return;
    }
    for (size_t lane = 0; lane < count; lane++)
        addresses[lane] = (base + offset + (low[lane] | (u64)high[lane] << 32)) & mask;
}

u64 atomic_operand(const Wave *wave, const Access *access, u64 lane, u32 index)
{
    if (access->bytes <= sizeof(u32))
        return wave->file[access->data[index] + lane];
    const u32 *slots = index ? access->data + 2 : access->data;
    return wave->file[slots[0] + lane] | (u64)wave->file[slots[1] + lane] << 32;
}

u64 apply_atomic_to(Wave *wave, const Access *access, u64 lane, u64 held)
{
    const Lane *function = lane_of(access->atomic);
    const u32 denormal_mode = access->flushes ? wave->file[access->denormal_mode] : DENORM_KEEPS_BOTH;
    const u64 operands[] = {atomic_operand(wave, access, lane, 0), atomic_operand(wave, access, lane, 1)};

    wave->file[access->result[0] + lane] = (u32)held;
    if (access->bytes > sizeof(u32))
        wave->file[access->result[1] + lane] = (u32)(held >> 32);
    if (denormal_mode == DENORM_KEEPS_BOTH)
        return function->compute(held, operands[0], operands[1], 0);

    const Format format = format_of(lane_type_bits(function->result));
    const u32 keeps = denormal_mode & DENORM_KEEPS_INPUTS;
    const u64 result = function->compute(flushed(held, keeps, format), flushed(operands[0], keeps, format), 0, 0);
    return flushed(result, denormal_mode & DENORM_KEEPS_OUTPUTS, format);
}

/* One lane after another, so that each sees what the lanes below it left. */
static bool apply_atomic(Wave *wave, const WaveAccess *made)
{
    const Access *access = made->access;
    u32 low[MAX_LANES], high[MAX_LANES], *const held[] = {low, high};

    EACH_BIT(lane, made->lanes) {
        const WaveAccess one = {made->step, access, 1ULL << lane, made->addresses};
        high[lane] = 0;
        if (!wave->memory->load(wave, &one, held))
            return false;
        const u64 result = apply_atomic_to(wave, access, lane, low[lane] | (u64)high[lane] << 32);
        low[lane] = (u32)result;
        high[lane] = (u32)(result >> 32);
        if (!wave->memory->store(wave, &one, held))
            return false;
    }
    return true;
}

static const Step *make_access(Wave *wave, const WaveAccess *made)
{
    const Access *access = made->access;
    u32 *words[MAX_ACCESS_WORDS];

    if (!made->lanes)
        return step_after(made->step);
    for (u32 i = 0; i < words_for(access->bytes * 8); i++)
        words[i] = wave->file + (access->stores ? access->data : access->result)[i];
    const bool goes_on = access->atomic ? apply_atomic(wave, made) : transfer(wave, made, words);
    return goes_on ? step_after(made->step) : NULL;
}

const Step *run_access_lanes(Wave *wave, const Step *step, u64 lanes)
{
    u64 addresses[MAX_LANES];

    if (lanes)
        access_addresses(wave, step, addresses);
    return make_access(wave, &(WaveAccess){step, step->access, lanes, addresses});
}

const Step *run_access(Wave *wave, const Step *step) { return run_access_lanes(wave, step, wave_mask(wave, step)); }

const Step *run_observed_access(Wave *wave, const Step *step)
{
    u64 addresses[MAX_LANES];
    const WaveAccess made = {step, step->access, wave_mask(wave, step), addresses};

    if (made.lanes)
        access_addresses(wave, step, addresses);
    NOTIFY(wave->observers, access, wave, &made);
    return make_access(wave, &made);
}
