/* An observer that writes down what each wave of one workgroup did to shared memory, and when that was complete. */
#pragma once

#include "sim/exec/wave.h"
#include "sim/hazards/sync_facts.h"

enum { MOST_GROUP_WAVES = 32 };

/* A deed's index in its wave's history. */
typedef u32 Moment;
#define NEVER UINT32_MAX

typedef enum {
    DEED_ACCESS,
    DEED_BARRIER,
    /* The start, the end or an outside call. Code that is not seen may do anything to global memory there. */
    DEED_OUTSIDE,
    DEED_MARK,
} DeedKind;

typedef struct {
    u64 lanes;
    u32 serial;       /* 0 for the start and the end */
    u32 addresses;    /* where those of its lanes start in the pool */
    Moment completed; /* it is known to be complete before this deed */
    Moment arrival;   /* of a barrier: when the wave told the others that it had come; 0 if it never did */
    u32 place;        /* in its queue */
    u32 marks_before;
    u16 bytes;
    u8 kind, space, queue;
    bool loads, stores, is_atomic;
    bool is_inert;   /* a load of something constant, or whose result nothing reads */
    bool is_uniform; /* one address serves all its lanes */
} Deed;

typedef struct {
    VEC(Deed) deeds;
    Indexes marks, barriers; /* their moments */
    Moment signal;           /* that no barrier has used up yet; else 0 */
    u32 issued[QUEUES];
    Moment oldest[QUEUES]; /* no earlier deed of the queue is outstanding */
} WaveHistory;

typedef struct {
    Arena arena;
    const SyncProgram *side;
    WaveHistory waves[MOST_GROUP_WAVES];
    u32 wave_count;
    VEC(u64) addresses;
    u32 deed_count;
    u32 whole_phases; /* a phase lies between two barriers; NEVER unless the history is cut short */
} History;

/* Starts one for a run of so many waves. Zero-initialise it before the first. */
void history_reset(History *history, const SyncProgram *side, u32 wave_count);
Observer history_observer(History *history);
/* After a run in which every wave ended. */
void history_close(History *history);
void history_free(History *history);

static inline const SyncFacts *deed_facts(const History *history, const Deed *deed)
{
    return &history->side->at[deed->serial];
}

static inline u64 deed_address(const History *history, const Deed *deed, u64 lane)
{
    const u32 rank = deed->is_uniform ? 0 : (u32)__builtin_popcountll(deed->lanes & low_bits((u32)lane));
    return history->addresses.at[deed->addresses + rank];
}
