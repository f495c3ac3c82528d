/* One wave's state, and running it. */
#pragma once

#include "sim/inputs/generator.h"
#include "sim/step/faults.h"
#include "sim/step/program.h"

typedef enum {
    WAVE_RUNNING,
    WAVE_ENDED,
    WAVE_AT_BARRIER,
    WAVE_OUT_OF_STEPS,
    WAVE_UNDEFINED, /* undefined behaviour, or on real buffers a fault */
    WAVE_UNSUPPORTED,
    WAVE_TRAPPED,
} WaveStatus;

typedef struct {
    void (*event)(void *context, Wave *wave, const Step *step);
    void (*watch)(void *context, Wave *wave, const Step *step);
    /* Where set, runs each step in the wave's stead. */
    const Step *(*step)(void *context, Wave *wave, const Step *step);
    void *context;
    void *event_context; /* for a launch, whose other hooks may be a timer's */
} Hooks;

/* The memory that a wave sees: either real buffers or a trial's sparse store. */
typedef struct Memory {
    /* Each lane's bytes, for the lanes in the mask. `words[i][lane]` is word i. False stops the wave. */
    bool (*load)(Wave *wave, const Step *step, u64 lanes, const u64 *addresses, u32 *const *words);
    bool (*store)(Wave *wave, const Step *step, u64 lanes, const u64 *addresses, u32 *const *words);
} Memory;

typedef struct {
    u8 *bytes;
    u64 size;
} Region;

typedef struct {
    const Step *resume;
    u32 saved_from; /* in the wave's `saved` */
} Activation;

struct Wave {
    const Program *program;
    Memory *memory;
    const Generator *generator; /* NULL on real buffers, where undefined values are whatever was there */
    Faults *faults;             /* in a trial */
    struct AccessLog *log;      /* may be NULL */
    Hooks hooks;
    u32 lanes, index;
    u64 all_lanes;

    /* Real buffers, for the kernels' fast paths. */
    const Region *regions;
    u32 region_count;
    Region lds, scratch; /* each lane has `scratch.size` bytes */

    WaveStatus status;
    const Step *at; /* where it stopped, or goes on */
    const char *why;
    ExcuseId excuse; /* for undefined behaviour */
    u64 faulty_lanes, faulty_address;

    u64 steps, step_limit; /* in instructions */
    u32 entered;           /* the serial at which the present straight run began */
    u32 *reached;          /* where set, the end of the longest run from each serial */
    VEC(Activation) calls;
    Indexes saved;
    Arena arena;
    _Alignas(64) u32 file[];
};

Wave *wave_new(const Program *program);
void wave_free(Wave *wave);
/* Readies it for another run. Registers keep their values. */
void wave_restart(Wave *wave);
WaveStatus wave_run(Wave *wave);
/* Runs waves in turn until all have ended, and returns one that stopped otherwise, or NULL. */
Wave *workgroup_run(Wave *const *waves, u32 count);
const Step *wave_stop(Wave *wave, const Step *step, WaveStatus status, const char *why, u64 lanes);
const Step *wave_undefined(Wave *wave, const Step *step, ExcuseId excuse, u64 lanes);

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
    if (!place.slot)
        return;
    wave->file[place.slot] = value;
    for (size_t lane = 0, count = wave->lanes; place.is_row && lane < count; lane++)
        wave->file[place.slot + lane] = value;
}

/* Where a jump lands. */
typedef struct {
    const Step *step;
    u32 index, serial;
} Label;

typedef struct {
    const Label *entry;
    Indexes saved_scalars, saved_rows; /* slots that the caller finds unchanged */
} Callee;

/* For generic branches that lanes may take apart: where each waiting group goes on, earliest first. */
typedef VEC(struct Waiting {
    u32 mask;
    const Label *label;
}) Schedule;

/* G_MEMCPY, G_MEMMOVE and G_MEMSET: src0 is where to, src1 from where or what, and src2 how many bytes. */
typedef struct {
    Access from, to;
    bool is_fill;
} BlockMove;

/* The handler for a kind of step that has no vector kernel, or NULL. */
Handler *plain_handler(StepKind kind);
const Step *run_access(Wave *wave, const Step *step);
const Step *run_access_lanes(Wave *wave, const Step *step, u64 lanes);
/* Whole words from real buffers. */
const Step *run_mapped_scalar_load(Wave *wave, const Step *step);
const Step *run_block_move(Wave *wave, const Step *step);
const Step *run_matrix(Wave *wave, const Step *step);
void access_addresses(const Wave *wave, const Step *step, u64 *addresses);
/* MODE's two bits for the denormals of one size. */
enum { KEEPS_INPUTS = 1, KEEPS_OUTPUTS = 2, KEEPS_BOTH = 3 };
u64 atomic_operand(const Wave *wave, const Access *access, u64 lane, u32 index);

/* A lane's address before the offset is added. */
static inline u64 access_sum(const Wave *wave, const Access *access, u64 lane)
{
    const u32 *file = wave->file;
    return (file[access->base[0]] | (u64)file[access->base[1]] << 32) +
           (file[access->address[0] + lane] | (u64)file[access->address[1] + lane] << 32);
}

/* Resolves a flat address to the space that its aperture selects. */
static inline MemorySpace resolve_space(MemorySpace space, u64 *address)
{
    const u32 high = (u32)(*address >> 32);

    if (space != MEMORY_FLAT)
        return space;
    if (high != APERTURE_SHARED && high != APERTURE_PRIVATE)
        return MEMORY_GLOBAL;
    *address = (u32)*address;
    return high == APERTURE_SHARED ? MEMORY_LDS : MEMORY_PRIVATE;
}

/* Where an element of a matrix lies in its registers. */
typedef struct {
    u8 word, lane, shift;
} PackedSpot;

/* A matrix product: result = a * b + c, over rows laid out as the hardware has them. */
typedef struct {
    const Operation *row;
    u32 a[8], b[8], c[32], result[32], index;
    u32 sum_words;
    u32 cbsz, abid, blgp;
    u32 a_mods, b_mods, c_mods;
    u32 byte_format; /* K_OCP or 0 */
    bool is_sparse, clamps;
    const PackedSpot *spots;
} MatrixProduct;

/* They depend on the row, the broadcast fields and c_mods alone. */
const PackedSpot *matrix_spots(Arena *arena, const MatrixProduct *product, u32 lanes);
