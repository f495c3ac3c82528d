/* The steps that steer a gang. */
#include "sim/exec/call_stack.h"
#include "sim/exec/gang.h"
#include "sim/exec/mapped.h"
#include "sim/exec/rows/octets.h"
#include "sim/exec/rows/request.h"

LANE_INLINE u32 nonzero_members(Wave *wave, u32 low, u32 high)
{
    return wave->members & ~(words_equal_to(wave_slot(wave, low), 0) & words_equal_to(wave_slot(wave, high), 0));
}

LANE_INLINE u32 tested_members(Wave *wave, const Step *step)
{
    return nonzero_members(wave, step->src[0][0], step->src[0][1]);
}

/* Stops the first of these members that is past the step limit, if any is. */
LANE_INLINE bool stops_at_limit(Gang *gang, u32 members, const Step *step)
{
    const i64 longest = gang->step_limit - step->serial;
    i64 signs = 0;

#pragma omp simd reduction(| : signs)
    for (size_t member = 0; member < GANG_CHUNKS; member++)
        signs |= longest - gang->leads[member];
    EACH_BIT(member, signs < 0 ? members : 0)
        if (gang->leads[member] > longest)
            return !gang_stop_member(gang, member, step, STEP_LIMIT_REACHED);
    return false;
}

LANE_INLINE void count_jump(Gang *gang, u64 members, const Step *step, u32 target_serial)
{
    const i64 gain = (i64)step->serial + 1 - target_serial;

#pragma omp simd
    for (size_t member = 0; member < GANG_CHUNKS; member++)
        gang->leads[member] += gain & -(i64)(members >> member & 1);
}

LANE_INLINE const Step *jump(Wave *wave, const Step *step, u32 members)
{
    Gang *gang = wave->gang;

    if (!members)
        return step_after(step);
    if (stops_at_limit(gang, members, step))
        return NULL;
    count_jump(gang, members, step, step->target_serial);
    if (members == wave->members)
        return step->target;
    gang_send(gang, members, step->target);
    gang_send(gang, wave->members & ~members, step_after(step));
    return NULL;
}

static const Step *run_jump(Wave *wave, const Step *step) { return jump(wave, step, wave->members); }

static const Step *run_jump_if_zero(Wave *wave, const Step *step)
{
    return jump(wave, step, wave->members & ~tested_members(wave, step));
}

static const Step *run_jump_unless_zero(Wave *wave, const Step *step)
{
    return jump(wave, step, tested_members(wave, step));
}

static void resume_lanes(Wave *wave, u32 mask, u32 members)
{
    for (u32 word = 0; word < 2; word++) {
        EACH_OCTET(at, members) {
            store_octet(wave_slot(wave, SLOT_EXEC + word) + at, wave_slot(wave, mask + word) + at, members >> at);
            fill_octet(wave_slot(wave, mask + word) + at, 0, members >> at);
        }
    }
}

static const Step *run_reconverge(Wave *wave, const Step *step)
{
    Gang *gang = wave->gang;
    u32 rest = wave->members;

    if (stops_at_limit(gang, rest, step))
        return NULL;
    for (u32 turn = step->first_turn; rest && turn < step->schedule->count; turn++) {
        const struct Waiting *waiting = &step->schedule->at[turn];
        const u32 members = rest & nonzero_members(wave, waiting->mask, waiting->mask + 1);
        if (!members)
            continue;
        const JumpTarget target = wave->executable->targets[waiting->label];
        resume_lanes(wave, waiting->mask, members);
        count_jump(gang, members, step, target.serial);
        if (members == wave->members)
            return target.step;
        gang_send(gang, members, target.step);
        rest &= ~members;
    }
    gang_send(gang, rest, step_after(step));
    return NULL;
}

static const Step *run_call(Wave *wave, const Step *step)
{
    Gang *gang = wave->gang;
    const JumpTarget target = wave->executable->targets[step->callee->entry];

    EACH_BIT(member, wave->members)
        if (call_stack_is_full(&gang->calls[member]))
            return gang_stop_member(gang, member, step, CALLS_TOO_DEEP);
    if (stops_at_limit(gang, wave->members, step))
        return NULL;
    EACH_BIT(member, wave->members)
        call_stack_push(&gang->calls[member], wave, member, step);
    count_jump(gang, wave->members, step, target.serial);
    return target.step;
}

static void end_members(Gang *gang, u32 members, const Step *step)
{
    gang->instructions += (u64)__builtin_popcount(members) * (step->serial + 1);
}

static const Step *run_end(Wave *wave, const Step *step)
{
    end_members(wave->gang, wave->members, step);
    return NULL;
}

static u32 called_from(const Gang *gang, u32 members, const Step *call)
{
    u32 found = 0;

    EACH_BIT(member, members)
        found |= (u32)(call_stack_top(&gang->calls[member]) == call) << member;
    return found;
}

static const Step *run_return(Wave *wave, const Step *step)
{
    Gang *gang = wave->gang;

    for (u32 rest = wave->members, members; rest; rest &= ~members) {
        const Step *call = call_stack_top(&gang->calls[__builtin_ctz(rest)]);
        members = called_from(gang, rest, call);
        if (!call) {
            end_members(gang, members, step);
            continue;
        }
        EACH_BIT(member, members)
            call_stack_pop(&gang->calls[member], wave, member);
        count_jump(gang, members, step, call->serial + 1);
        if (members == wave->members)
            return step_after(call);
        gang_send(gang, members, step_after(call));
    }
    return NULL;
}

static const Step *run_barrier(Wave *wave, const Step *step)
{
    gang_hold_at_barrier(wave->gang, wave->members, step_after(step));
    return NULL;
}

static const Step *run_test(Wave *wave, const Step *step)
{
    return tested_members(wave, step) ? run_by_stand_in(wave, step) : step_after(step);
}

/* The host sees only the first member. */
static const Step *run_event(Wave *wave, const Step *step)
{
    return wave->host.event ? gang_stand_in(wave, step, chunks_of(wave, 1)) : step_after(step);
}

/* Members mostly load from the same place, as when they read their arguments. */
static const Step *run_scalar_load(Wave *wave, const Step *step)
{
    const Access *access = step->access;
    const u32 members = wave->members, first = (u32)__builtin_ctz(members);

    if (!shares_value(wave, access->base) || !shares_value(wave, access->address))
        return run_mapped_scalar_load(wave, step);

    const u64 sum = member_value(wave, access->base, first) + member_value(wave, access->address, first);
    const u8 *bytes = mapped_scalar_bytes(wave, members, sum + (u64)access->offset, access->bytes);
    if (!bytes)
        return run_by_stand_in(wave, step);
    const size_t count = access->bytes / sizeof(u32), spread = wave->spread;
    EACH_OCTET(at, members)
        for (size_t word = 0; word < count; word++)
            fill_octet(wave->file + (access->result[word] << spread) + at, word_at(bytes + word * sizeof(u32)),
                       members >> at);
    return step_after(step);
}

static Handler *access_handler(const Step *step)
{
    if (step->access->atomic)
        return run_atomic_in_turn;
    if (is_mapped_scalar_load(step))
        return run_scalar_load;
    return !step->is_scalar && FOR_THIS_LEVEL(mapped_access)(step->access) ? NULL : run_by_stand_in;
}

Handler *FOR_THIS_LEVEL(gang_handler)(const Step *step)
{
    static Handler *const handlers[STEP_COUNT] = {
        [STEP_JUMP] = run_jump,
        [STEP_JUMP_IF_ZERO] = run_jump_if_zero,
        [STEP_JUMP_UNLESS_ZERO] = run_jump_unless_zero,
        [STEP_RECONVERGE] = run_reconverge,
        [STEP_CALL] = run_call,
        [STEP_RETURN] = run_return,
        [STEP_BARRIER] = run_barrier,
        [STEP_END] = run_end,
        [STEP_EVENT] = run_event,
    };

    if (step->kind == STEP_LANES)
        return step->is_scalar ? FOR_THIS_LEVEL(gang_scalars)[step->lane_function] : NULL;
    if (step->kind == STEP_MEMORY)
        return access_handler(step);
    if (handlers[step->kind] || step_has(step, STEP_IS_PURE))
        return handlers[step->kind];
    return step_has(step, STEP_TESTS) ? run_test : run_by_stand_in;
}
