/* Takes a step for members of a gang with the handler for a wave alone, on a copy of the slots that it touches. */
#include "sim/exec/gang.h"
#include "sim/exec/handlers.h"
#include "sim/exec/member.h"
#include "sim/exec/rows.h"

typedef enum { TO_STAND_IN, TO_GANG } Direction;

static inline void copy_slots(const Gang *gang, size_t member, const u32 *slots, u32 count, Direction direction)
{
    for (const u32 *slot = slots; slot < slots + count; slot++) {
        const Place place = {*slot, .is_row = BY_SLOT(gang->is_row, *slot)};
        u32 *own = gang->stand_in->file + *slot;
        if (direction == TO_GANG)
            member_write(gang->wide, place, member, own);
        else
            member_read(gang->wide, place, member, own);
    }
}

void gang_copy_presets(Gang *gang)
{
    const Program *program = gang->wide->program;

    for (u32 member = 0; member < gang_room(program); member++) {
        copy_slots(gang, member, (const u32[]){SLOT_ALL, SLOT_ALL + 1}, 2, TO_GANG);
        EACH(preset, program->presets)
            copy_slots(gang, member, &preset->place.slot, 1, TO_GANG);
    }
}

static void share_memory(const Gang *gang)
{
    const Wave *wide = gang->wide;
    Wave *wave = gang->stand_in;

    wave->memory = wide->memory;
    wave->regions = wide->regions;
    wave->region_count = wide->region_count;
    wave->journal = wide->journal;
    wave->scratch_spread = wide->scratch_spread;
    wave->moves_in_bulk = wide->moves_in_bulk;
    wave->step_limit = wide->step_limit;
}

static u64 lanes_of_chunks(const Wave *wide, u32 chunks, size_t member)
{
    const u64 low = chunks >> member & 1, high = chunks >> (member + gang_room(wide->program)) & 1;
    return (low | high << CHUNK) * UINT32_MAX;
}

static void become(Gang *gang, size_t member, const Step *step)
{
    const Wave *wide = gang->wide;
    Wave *wave = gang->stand_in;

    wave->index = wide->index + (u32)member;
    wave->host = member ? (Host){0} : wide->host;
    wave->group_of[0] = wide->group_of[member];
    wave->lds = (Region){wide->lds.bytes + wide->group_of[member] * wide->lds_pitch, wide->lds.size};
    wave->scratch = (Region){wide->scratch.bytes + member * CHUNK * sizeof(u32), wide->scratch.size};
    wave->calls = gang->calls[member];
    wave->status = WAVE_RUNNING;
    wave->steps = (u64)(gang->leads[member] + step->serial);
    wave->entered = step->serial;
    copy_slots(gang, member, (const u32[]){SLOT_EXEC, SLOT_EXEC + 1}, 2, TO_STAND_IN);
}

/* Members after it no longer matter. */
static void note_failure(Gang *gang, size_t member)
{
    *gang->failed = *gang->stand_in;
    gang->wanted = (u32)low_bits((u32)member);
}

const Step *gang_stop_member(Gang *gang, size_t member, const Step *step, const char *why)
{
    Wave *wave = gang->stand_in;

    become(gang, member, step);
    wave->all_lanes = gang->wide->all_lanes;
    wave_stop(wave, step, WAVE_OUT_OF_STEPS, why, wave_exec(wave));
    note_failure(gang, member);
    gang_send(gang, gang->wide->members, step);
    return NULL;
}

static Handler *handler_alone(const Wave *wave, const Step *step)
{
    if (step->kind == STEP_MEMORY)
        return step->access->atomic ? run_mapped_atomic : run_access;
    return wave->executable->rows->steps[step->kind] ?: plain_handler(step->kind, 0);
}

static bool take_step(Gang *gang, size_t member, const Step *step)
{
    Wave *wave = gang->stand_in;

    become(gang, member, step);
    copy_slots(gang, member, gang->reads.at, gang->reads.count, TO_STAND_IN);
    /* Lanes that are off keep their values. */
    copy_slots(gang, member, gang->writes.at, gang->writes.count, TO_STAND_IN);
    const bool goes_on = handler_alone(wave, step)(wave, step);
    copy_slots(gang, member, gang->writes.at, gang->writes.count, TO_GANG);
    /* A block move counts its bytes. */
    gang->leads[member] = (i64)(wave->steps - wave->entered);
    return goes_on;
}

const Step *gang_stand_in(Wave *wide, const Step *step, u32 chunks)
{
    Gang *gang = wide->gang;

    share_memory(gang);
    step_list_reads(&wide->arena, step, wide->lanes, &gang->reads);
    step_list_writes(&wide->arena, step, &gang->writes);
    EACH_BIT(member, wide->members) {
        gang->stand_in->all_lanes = lanes_of_chunks(wide, chunks, member);
        if (gang->stand_in->all_lanes && !take_step(gang, member, step)) {
            note_failure(gang, member);
            gang_send(gang, wide->members, step_after(step));
            return NULL;
        }
    }
    return step_after(step);
}

const Step *run_by_stand_in(Wave *wide, const Step *step) { return gang_stand_in(wide, step, wide->chunks); }
