/* One wave's state, and running it. */
#pragma once

#include "sim/exec/bind.h"

/* A chunk is 32 lanes of a row: all of a wave's, or half. */
enum { CHUNK = 32, GANG_CHUNKS = 16 };
enum { CACHE_LINE = 64 };

typedef enum {
    WAVE_RUNNING,
    WAVE_ENDED,
    WAVE_AT_BARRIER,
    WAVE_OUT_OF_STEPS,
    WAVE_UNDEFINED, /* undefined behaviour, or on real buffers a fault */
    WAVE_UNSUPPORTED,
    WAVE_TRAPPED,
} WaveStatus;

/* Whoever runs a wave. Unlike an observer, it may change what happens. */
typedef struct {
    void *context;
    void (*event)(void *context, Wave *wave, const Step *step); /* may be NULL */
    /* A scalar's value or a row's, for a program that was bound with its inputs. */
    const u32 *(*input)(void *context, const Wave *wave, const Step *step);
    /* Where set, runs each step in the wave's stead. */
    const Step *(*step)(void *context, Wave *wave, const Step *step);
    /* Where set, is asked whether a wave that is past its step limit may go on, and may set another limit. `target` is
     * NULL unless the step is a jump. */
    bool (*extend)(void *context, Wave *wave, const Step *step, const Step *target);
} Host;

/* The memory that a wave sees: either real buffers or a trial's sparse store. */
typedef struct Memory {
    /* Each lane's bytes, for the lanes in the mask. `words[i][lane]` is word i. False stops the wave. */
    bool (*load)(Wave *wave, const WaveAccess *made, u32 *const *words);
    bool (*store)(Wave *wave, const WaveAccess *made, u32 *const *words);
} Memory;

typedef struct {
    u8 *bytes;
    u64 size;
} Region;

typedef struct {
    const Step *resume;
    u32 saved_from; /* in the stack's `saved` */
} Activation;

typedef struct {
    VEC(Activation) activations;
    Indexes saved;
} CallStack;

/* One of the executable's pages, unpacked. */
typedef struct {
    const BoundPage *page;
    PageRoom room;
} PageWindow;

enum { WINDOWS = 4 };

typedef struct {
    PageWindow windows[WINDOWS];
    u32 turns; /* of a window to a new page */

    /* Of the page that the wave is in, or was in last. */
    const BoundStep *steps; /* NULL where there are no pages */
    u32 first_number;
    const Step *resume; /* outside it */
} Paging;

struct Wave {
    const Program *program;
    const Executable *executable;
    Host host;
    const Observers *observers; /* with no topic that the executable lacks */
    Memory *memory;
    u64 address_mask;   /* the bits of a global address that memory looks at */
    u64 longest_move;   /* in bytes; past that the wave stops, as at its step limit */
    bool moves_in_bulk; /* else block moves go a byte at a time, for those who follow each */
    Faults *faults;     /* for a program that was bound with them */
    u32 index;
    u64 all_lanes;

    /* Real buffers, for the fast paths. */
    const Region *regions;
    u32 region_count;
    Region lds, scratch;     /* each lane has `scratch.size` bytes */
    u32 scratch_spread;      /* as `spread`, for the rows of scratch */
    struct Journal *journal; /* where set, stores to the buffers wait in it */

    /* Where it holds the registers of a whole gang, as gang.h tells. */
    struct Gang *gang;
    u32 group_of[GANG_CHUNKS]; /* each member's workgroup, from 0 */
    u32 group_lanes;           /* of a workgroup's waves */
    u32 lds_pitch;             /* from one workgroup's LDS to the next */

    const char *why;
    ExcuseId excuse; /* for undefined behaviour */
    u64 faulty_lanes, faulty_address;

    CallStack calls;
    Paging paging;
    Arena arena;

    /* What most steps touch shares one cache line. */
    _Alignas(64) u32 members; /* a bit for each that takes the step; a wave alone is member 0 */
    u32 chunks;               /* likewise */
    u32 quads;                /* where the members come in aligned fours, the first chunk of each; else 0 */
    u32 spread;               /* there is room for 1 << spread members */
    WaveStatus status;
    const Step *at;        /* where it stopped, or goes on */
    u64 steps, step_limit; /* in instructions */
    u32 lanes;
    u32 barriers; /* that it has come to */
    u32 entered;  /* the serial at which the present straight run began */
    _Alignas(64) u32 file[];
};

Wave *wave_new(const Executable *executable);
/* With all slots zero. */
Wave *wave_new_wide(const Executable *executable, u32 spread);
void wave_free(Wave *wave);
WaveStatus wave_run(Wave *wave);
/* Runs each in turn as far as it can go, until all have ended. Returns one that stopped otherwise, or NULL. */
Wave *workgroup_run(Wave *const *waves, u32 count);
const Step *wave_undefined(Wave *wave, const Step *step, ExcuseId excuse, u64 lanes);

/* Tells the step that a wave is at from all others. Of two accesses, the later has the higher number. */
static inline u32 step_number(const Wave *wave, const Step *step)
{
    const Paging *paging = &wave->paging;
    const BoundSteps *lasting = &wave->executable->steps;

    if (!paging->steps || step_has(step, STEP_LASTS))
        return (u32)((const BoundStep *)step - lasting->at);
    return lasting->count + paging->first_number + (u32)((const BoundStep *)step - paging->steps);
}

/* Runs one step that is not in the program, as the host would run any. */
void wave_run_step(Wave *wave, const BoundStep *bound);

/* Instructions are counted a straight run at a time, so that only jumps pay for it. */
static inline void wave_close_run(Wave *wave, const Step *last, u32 next_serial, bool reports)
{
    wave->steps += last->serial + 1 - wave->entered;
    if (reports)
        NOTIFY(wave->observers, run, wave, wave->entered, last->serial + 1);
    wave->entered = next_serial;
}

/* Readies it for a run. Registers keep their values. */
static inline void wave_restart(Wave *wave)
{
    wave->status = WAVE_RUNNING;
    wave->at = &wave->executable->steps.at->step;
    wave->steps = wave->barriers = 0;
    wave->entered = 1;
    wave->calls.activations.count = wave->calls.saved.count = 0;
    if (wave->program->clock_reads)
        memset(&wave->file[wave->program->clock_reads], 0, wave->lanes * sizeof *wave->file);
    NOTIFY(wave->observers, start, wave);
}

static inline const Step *wave_stop(Wave *wave, const Step *step, WaveStatus status, const char *why, u64 lanes)
{
    wave_close_run(wave, step, step->serial + 1, true);
    wave->status = status;
    wave->at = step;
    wave->why = why;
    wave->excuse = EXCUSE_none;
    wave->faulty_lanes = lanes;
    return NULL;
}

#define STEP_LIMIT_REACHED "the step limit is reached"

static inline bool wave_is_out_of_steps(Wave *wave, const Step *step, const Step *target)
{
    return __builtin_expect(wave->steps > wave->step_limit, false) &&
           !(wave->host.extend && wave->host.extend(wave->host.context, wave, step, target));
}

/* A scalar's word for each member, or a row's chunks: the members' low halves first, and then any high ones. */
static inline u32 *wave_slot(Wave *wave, u32 slot) { return wave->file + ((size_t)slot << wave->spread); }

static inline u32 *member_lane(Wave *wave, u32 row, size_t member, u64 lane)
{
    return wave_slot(wave, row + (u32)lane / CHUNK * CHUNK) + member * CHUNK + lane % CHUNK;
}

/* Of two scalars at a member's place, or of two rows at a lane's. */
static inline u64 member_value(Wave *wave, const u32 *slots, size_t place)
{
    return wave_slot(wave, slots[0])[place] | (u64)wave_slot(wave, slots[1])[place] << 32;
}

static inline u64 member_mask(Wave *wave, u32 slot, size_t member)
{
    return member_value(wave, (const u32[]){slot, slot + 1}, member) & wave->all_lanes;
}

static inline void member_fill(Wave *wave, Place place, size_t member, u32 value)
{
    if (!place.is_row)
        wave_slot(wave, place.slot)[member] = value;
    for (u32 first = 0; place.is_row && first < wave->lanes; first += CHUNK) {
        u32 *words = member_lane(wave, place.slot, member, first);
        for (size_t lane = 0; lane < CHUNK; lane++)
            words[lane] = value;
    }
}

static inline u32 chunks_of(const Wave *wave, u32 members)
{
    return wave->lanes == CHUNK ? members : members | members << (1U << wave->spread);
}

static inline void wave_select(Wave *wave, u32 members)
{
    enum { QUAD_STARTS = 0x1111, WHOLE_QUAD = 0xf };
    const u32 starts = members & QUAD_STARTS;

    wave->members = members;
    wave->chunks = chunks_of(wave, members);
    wave->quads = starts * WHOLE_QUAD == members ? chunks_of(wave, starts) : 0;
}

/* The rest are for a wave alone. */
static inline u64 wave_value(const Wave *wave, const u32 *slots, u64 lane)
{
    return wave->file[slots[0] + lane] | (u64)wave->file[slots[1] + lane] << 32;
}
static inline u64 wave_pair(const Wave *wave, u32 slot) { return wave->file[slot] | (u64)wave->file[slot + 1] << 32; }
static inline u64 wave_exec(const Wave *wave) { return wave_pair(wave, SLOT_EXEC) & wave->all_lanes; }
static inline u64 wave_mask(const Wave *wave, const Step *step)
{
    return step->is_scalar ? 1 : wave_pair(wave, step->mask) & wave->all_lanes;
}
static inline u32 wave_word(const Wave *wave, Place place, u64 lane)
{
    return wave->file[place.slot + (place.is_row ? lane : 0)];
}

static inline void wave_set_exec(Wave *wave, u64 lanes)
{
    wave->file[SLOT_EXEC] = (u32)lanes;
    wave->file[SLOT_EXEC + 1] = (u32)(lanes >> 32);
}

static inline void wave_fill(Wave *wave, Place place, u32 value)
{
    if (place.slot)
        member_fill(wave, place, 0, value);
}

void access_addresses(const Wave *wave, const Step *step, u64 *addresses);
u64 atomic_operand(const Wave *wave, const Access *access, u64 lane, u32 index);

/* A lane's address before the offset is added. */
static inline u64 access_sum(const Wave *wave, const Access *access, u64 lane)
{
    return wave_value(wave, access->base, 0) + wave_value(wave, access->address, lane);
}
