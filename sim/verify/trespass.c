/* Where a trial's accesses may go. The original's trespasses are undefined behaviour, and either side's may be faults.
 */
#include "sim/verify/sparse.h"

static bool overlaps(Extent extent, u64 address, u32 bytes)
{
    return address < extent.end && address + bytes > extent.start && extent.end > extent.start;
}

static bool is_in_an_object(const SparseMemory *memory, u64 offset)
{
    u32 low = 0, high = memory->objects.count;

    if (offset >= memory->fixed_end && offset < (u64)memory->fixed_end + memory->realignment)
        return false;
    offset -= offset >= memory->fixed_end ? memory->realignment : 0;
    while (low < high) {
        const u32 middle = (low + high) / 2;
        if (offset < memory->objects.at[middle].start)
            high = middle;
        else if (offset >= memory->objects.at[middle].end)
            low = middle + 1;
        else
            return true;
    }
    return false;
}

static u64 last_address(MemorySpace space) { return space == MEMORY_GLOBAL ? low_bits(ADDRESS_BITS) : UINT32_MAX; }

static bool is_in_its_object(const Wave *wave, const Access *access, u64 first, u64 last)
{
    const SparseMemory *memory = (const SparseMemory *)wave->memory;
    const Program *program = wave->program;
    const FrameObject *object = access->object ? &program->objects.at[access->object - 1] : NULL;

    if (object && object->declared->size && !object->declared->is_fixed)
        return first >= object->extent.start + memory->realignment && last < object->extent.end + memory->realignment;
    if (access->outside_frame || !is_in_an_object(memory, first) || !is_in_an_object(memory, last))
        return false;
    if (!program->has_calls || program->has_inside_calls || program->has_outside_calls)
        return true;
    /* With no call to pass arguments to, nothing above the stack pointer is in use. */
    const u32 top = wave->file[program->units[program->stack_unit].slot] >> stack_shift(program->function->target);
    return last < program->frame_size + memory->realignment || last + memory->frame.start < top;
}

static ExcuseId trespass(const Wave *wave, const Access *access, u64 address)
{
    const SparseMemory *memory = (const SparseMemory *)wave->memory;
    const MemorySpace space = resolve_space(access->space, &address);
    const u64 last = address + access->bytes - 1, start = memory->frame.start;

    if (address & (access->align - 1))
        return EXCUSE_misaligned_access;
    if (last > last_address(space))
        return EXCUSE_wrapping_access;
    if (space == MEMORY_LDS && overlaps(memory->foreign_lds, address, access->bytes))
        return EXCUSE_outside_lds;
    if (space != MEMORY_PRIVATE || !memory->keeps_to_objects ||
        !(access->within_frame || overlaps(memory->frame, address, access->bytes)))
        return EXCUSE_none;
    return address >= start && is_in_its_object(wave, access, address - start, last - start)
               ? EXCUSE_none
               : EXCUSE_outside_stack_object;
}

/* The bits that are set in some lane's address, once so much has been added. */
static u64 joined_addresses(const Wave *wave, const WaveAccess *made, u64 added)
{
    u64 joined = 0;

    if (made->lanes != wave->all_lanes) {
        EACH_BIT(lane, made->lanes)
            joined |= made->addresses[lane] + added;
        return joined;
    }
    for (size_t lane = 0, count = wave->lanes; lane < count; lane++)
        joined |= made->addresses[lane] + added;
    return joined;
}

static bool is_misaligned(const Wave *wave, const WaveAccess *made, u32 align)
{
    return align > 1 && joined_addresses(wave, made, 0) & (align - 1);
}

/* Whether only alignment and the end of the address space can make it undefined. */
static bool is_unfenced(const SparseMemory *memory, const Access *access)
{
    if (access->space == MEMORY_PRIVATE)
        return !memory->keeps_to_objects || (!access->within_frame && memory->frame.end == memory->frame.start);
    return access->space != MEMORY_LDS || !memory->foreign_lds.end;
}

/* An address in an aperture lies past the last global one. */
static bool is_plainly_defined(const Wave *wave, const WaveAccess *made)
{
    const Access *access = made->access;
    const u64 last = last_address(access->space == MEMORY_FLAT ? MEMORY_GLOBAL : access->space);

    return is_unfenced((const SparseMemory *)wave->memory, access) && !is_misaligned(wave, made, access->align) &&
           joined_addresses(wave, made, access->bytes - 1) <= last;
}

/* A piece of a block move could reach over the gap between two objects, which its bytes may not. */
static ExcuseId lane_trespass(const Wave *wave, const WaveAccess *made, u64 address)
{
    const Step *step = made->step;
    u64 resolved = address;
    ExcuseId found = trespass(wave, made->access, address);

    if (found || step->kind != STEP_BLOCK_MOVE || resolve_space(made->access->space, &resolved) != MEMORY_PRIVATE)
        return found;
    for (u32 byte = 1; byte + 1 < made->access->bytes && !found; byte++)
        found = trespass(wave, made->access->stores ? step->move->to : step->move->from, address + byte);
    return found;
}

static bool is_defined(Wave *wave, const WaveAccess *made)
{
    ExcuseId why = EXCUSE_none, found = EXCUSE_none;
    u64 faulty = 0, checked = ~made->addresses[__builtin_ctzll(made->lanes)];

    if (is_plainly_defined(wave, made))
        return true;
    EACH_BIT(lane, made->lanes) {
        if (made->addresses[lane] != checked)
            found = lane_trespass(wave, made, made->addresses[lane]);
        checked = made->addresses[lane];
        faulty |= (u64)(found != EXCUSE_none) << lane;
        why = found ? found : why;
    }
    if (faulty)
        wave_undefined(wave, made->step, why, made->step->is_scalar ? wave->all_lanes : faulty);
    return !faulty;
}

static void check_needed_alignment(Wave *wave, const WaveAccess *made)
{
    const u64 misalignment = made->access->needed_align - 1U;

    if (!is_misaligned(wave, made, made->access->needed_align))
        return;
    EACH_BIT(lane, made->lanes)
        if (made->addresses[lane] & misalignment)
            faults_add(wave->faults, FAULT_misaligned_access, made->step, 1ULL << lane);
}

static void note_stack_use(Wave *wave, const WaveAccess *made)
{
    SparseMemory *memory = (SparseMemory *)wave->memory;
    const Access *access = made->access;

    EACH_BIT(lane, made->lanes) {
        u64 address = made->addresses[lane];
        if (resolve_space(access->space, &address) != MEMORY_PRIVATE || !overlaps(memory->frame, address, 1))
            continue;
        memory->stack_top = MAX(memory->stack_top, (u32)address + access->bytes);
        if (overlaps(memory->undeclared, address, access->bytes))
            faults_add(wave->faults, FAULT_outside_frame, made->step, 1ULL << lane);
    }
}

static void check_allotted_lds(Wave *wave, const WaveAccess *made)
{
    EACH_BIT(lane, made->lanes) {
        u64 address = made->addresses[lane];
        if (resolve_space(made->access->space, &address) == MEMORY_LDS &&
            address + made->access->bytes > ((const SparseMemory *)wave->memory)->allotted_lds)
            faults_add(wave->faults, FAULT_unallotted_lds, made->step, 1ULL << lane);
    }
}

static void note_stored_addresses(Wave *wave, const WaveAccess *made)
{
    enum { MOST_STORED_ADDRESSES = 256 };
    SparseMemory *memory = (SparseMemory *)wave->memory;
    const Access *access = made->access;
    const u64 lane = (u64)__builtin_ctzll(made->lanes);
    u64 holder = made->addresses[lane];

    if (resolve_space(access->space, &holder) != MEMORY_PRIVATE)
        holder = UINT32_MAX;
    EACH_BIT(word, access->frame_words)
        if (memory->stored_addresses.count < MOST_STORED_ADDRESSES)
            PUSH(&memory->arena, memory->stored_addresses,
                 {made->lanes, wave->file[access->data[word] + lane], (u32)holder});
}

bool sparse_admits(Wave *wave, const WaveAccess *made, bool stores)
{
    const SparseMemory *memory = (const SparseMemory *)wave->memory;
    const Access *access = made->access;

    if (memory->is_lent)
        return true;
    if (stores && memory->follows_stack && (access->space == MEMORY_PRIVATE || access->space == MEMORY_FLAT))
        note_stack_use(wave, made);
    if (stores && memory->allotted_lds != UINT64_MAX && access->space != MEMORY_GLOBAL)
        check_allotted_lds(wave, made);
    if (stores && access->frame_words)
        note_stored_addresses(wave, made);
    /* An atomic has been here for its load. */
    if (stores && access->atomic)
        return true;
    if (access->needed_align > (memory->checks_accesses ? access->align : 1))
        check_needed_alignment(wave, made);
    return !memory->checks_accesses || is_defined(wave, made);
}
