/* Decides which members of a gang run next. */
#include "sim/exec/gang.h"

enum {
    FEWEST_WAVES = 3,
    PATIENCE = 1 << 16, /* in steps */
};

bool gangs_serve(const Program *program, u64 waves)
{
    if (is_paged(&program->steps))
        return false;
    /* The host has one rounding mode for all. */
    EACH_STEP(step, program->steps)
        if (step->kind == STEP_ROUNDING)
            return false;
    return waves >= FEWEST_WAVES && program->slot_count <= MANY_SLOTS;
}

Gang *gang_new(const Executable *executable)
{
    const Program *program = executable->program;
    Wave *wide = wave_new_wide(executable, (u32)__builtin_ctz(gang_room(program)));
    Gang *gang = wide->gang = arena_alloc_aligned(&wide->arena, sizeof *gang, _Alignof(Gang));

    gang->wide = wide;
    gang->stand_in = wave_new(executable);
    gang->failed = arena_alloc_aligned(&wide->arena, sizeof(Wave), _Alignof(Wave));
    gang->is_row = (SlotFlags)NEW_SLOT_TABLE(&wide->arena, bool, program->slot_numbers);
    EACH(row, program->rows)
        BY_SLOT(gang->is_row, *row) = true;
    gang_copy_presets(gang);
    return gang;
}

void gang_free(Gang *gang)
{
    wave_free(gang->stand_in);
    wave_free(gang->wide);
}

void gang_restart(Gang *gang, u32 count)
{
    Wave *wide = gang->wide;
    const Program *program = wide->program;

    /* Serials begin at 1. */
    for (u32 member = 0; member < GANG_CHUNKS; member++)
        gang->leads[member] = -1;
    gang->instructions = GANG_CHUNKS - count;
    gang->step_limit = (i64)MIN(wide->step_limit, INT64_MAX / 2);
    gang->wanted = UINT32_MAX;
    gang->at_barrier.count = 0;
    gang_hold_at_barrier(gang, (u32)low_bits(count), &wide->executable->steps.at->step);
    for (u32 member = 0; program->has_inside_calls && member < count; member++)
        gang->calls[member].activations.count = gang->calls[member].saved.count = 0;
    if (program->clock_reads)
        memset(wave_slot(wide, program->clock_reads), 0, sizeof(u32) * GANG_CHUNKS * CHUNK);
}

u64 gang_instructions(const Gang *gang)
{
    u64 sum = gang->instructions;

    for (u32 member = 0; member < GANG_CHUNKS; member++)
        sum += (u64)gang->leads[member];
    return sum;
}

static inline void add_company(Companies *companies, Company company)
{
    u32 place = companies->count;

    while (place && companies->at[place - 1].rank < company.rank)
        place--;
    if (place && companies->at[place - 1].rank == company.rank) {
        companies->at[place - 1].members |= company.members;
        return;
    }
    for (; place <= companies->count; place++) {
        const Company displaced = companies->at[place];
        companies->at[place] = company;
        company = displaced;
    }
    companies->count++;
}

void gang_send(Gang *gang, u32 members, const Step *step)
{
    if (members)
        add_company(&gang->waiting, (Company){step, members, step_rank(gang->wide->executable, step)});
}

void gang_hold_at_barrier(Gang *gang, u32 members, const Step *next)
{
    add_company(&gang->at_barrier, (Company){next, members, step_rank(gang->wide->executable, next)});
}

static u32 all_members(const Companies *companies)
{
    u32 members = 0;

    for (u32 i = 0; i < companies->count; i++)
        members |= companies->at[i].members;
    return members;
}

/* Takes out the company of the first member, or that member alone. */
static Company take_first(Companies *companies, bool alone)
{
    const u32 all = all_members(companies), first = all & -all;
    Company *company = companies->at;

    while (!(company->members & first))
        company++;
    const Company taken = {company->step, alone ? first : company->members, company->rank};
    company->members &= ~taken.members;
    if (!company->members)
        memmove(company, company + 1, (size_t)(companies->at + --companies->count - company) * sizeof *company);
    return taken;
}

/* The nearest rank ahead at which others wait. */
static u32 next_meeting(const Gang *gang, u32 rank)
{
    for (u32 i = gang->in_turn ? 0 : gang->waiting.count; i--;)
        if (gang->waiting.at[i].rank > rank)
            return gang->waiting.at[i].rank;
    return UINT32_MAX;
}

/* Until they part, stop, meet others or have used up their patience. Returns what is left of that. */
static u32 run_company(Gang *gang, Company company, u32 patience)
{
    Wave *wide = gang->wide;
    const Executable executable = *wide->executable;
    const Step *step = company.step;
    const u32 meeting = next_meeting(gang, company.rank);

    wave_select(wide, company.members);
    if (!gang->waiting.count) {
#pragma GCC unroll 4
        while (step)
            step = step_run(wide, step);
        return patience;
    }
#pragma GCC unroll 4
    do
        step = step_run(wide, step);
    while (--patience && step && step_rank(&executable, step) < meeting);
    if (step)
        gang_send(gang, company.members, step);
    return patience;
}

/* Those that are behind go first, which brings them together again. But they may be waiting for an earlier wave, so
 * once they have kept the first one waiting long, it leads. */
static void run_to_barrier(Gang *gang)
{
    Companies *waiting = &gang->waiting;
    u32 patience = PATIENCE;
    bool first_leads = false;

    for (u32 i = 0; i < gang->at_barrier.count; i++)
        waiting->at[i] = gang->at_barrier.at[i];
    waiting->count = gang->at_barrier.count;
    gang->at_barrier.count = 0;
    gang->in_turn = false;
    while (waiting->count) {
        Company company =
            first_leads || gang->in_turn ? take_first(waiting, gang->in_turn) : waiting->at[--waiting->count];
        company.members &= gang->wanted;
        if (!company.members)
            continue;
        const bool passes_first = all_members(waiting) & ((company.members & -company.members) - 1);
        const u32 left = run_company(gang, company, passes_first ? patience : PATIENCE);
        first_leads |= passes_first && !left;
        patience = passes_first && left ? left : PATIENCE;
    }
}

const Wave *gangs_run(Gang *const *gangs, u32 count)
{
    /* A wave that has ended no longer takes part in barriers, as on the hardware. */
    for (bool any_waits = true; any_waits;) {
        any_waits = false;
        for (u32 i = 0; i < count; i++) {
            run_to_barrier(gangs[i]);
            if (gangs[i]->wanted != UINT32_MAX)
                return gangs[i]->failed;
            any_waits |= gangs[i]->at_barrier.count != 0;
        }
    }
    return NULL;
}

/* From an atomic to the next barrier, members go in turn, which fixes the order. */
const Step *run_atomic_in_turn(Wave *wide, const Step *step)
{
    Gang *gang = wide->gang;

    if (gang->in_turn)
        return run_by_stand_in(wide, step);
    gang->in_turn = true;
    gang_send(gang, wide->members, step);
    return NULL;
}
