/* A gang is up to 512 lanes' worth of waves, its members, that take each step together for as long as they go the same
 * way. Finding and starting a handler costs more than most steps do, and a gang pays for it once.
 *
 * One wide Wave holds all their registers: each slot has a word for each member, so that a row is one long run of
 * lanes, and a scalar a short one. */
#pragma once

#include "sim/exec/wave.h"

/* Members that stand at one step. */
typedef struct {
    const Step *step;
    u32 members, rank;
} Company;

typedef struct {
    Company at[GANG_CHUNKS]; /* the lowest rank last */
    u32 count;
} Companies;

typedef struct Gang {
    /* The instructions that each member has run, less the serial of the one that it is at. Only jumps change that. */
    _Alignas(64) i64 leads[GANG_CHUNKS];
    i64 step_limit;
    u64 instructions; /* once all have ended, their sum less that of the leads */

    Wave *wide;
    Companies waiting, at_barrier;
    u32 wanted;   /* the members before the first that has failed */
    bool in_turn; /* each goes as far as it can before the next */

    /* A step that has no handler for gangs is taken by this wave, for one member after another. */
    Wave *stand_in;
    Wave *failed; /* tells how, and has no registers */
    CallStack calls[GANG_CHUNKS];
    SlotFlags is_row;
    Slots reads, writes;
} Gang;

static inline u32 gang_room(const Program *program) { return GANG_CHUNKS * CHUNK / program->lanes; }
/* Whether so many waves of this program can run in gangs, and gain by it. */
bool gangs_serve(const Program *program, u64 waves);

/* For an executable that was bound for gangs. The caller then gives `wide` its memory and limit, as it would a wave. */
Gang *gang_new(const Executable *executable);
void gang_free(Gang *gang);

/* Readies the first `count` members for a run. Registers keep their values. */
void gang_restart(Gang *gang, u32 count);
/* Runs gangs in turn until all have ended, and returns a wave that stopped otherwise, or NULL. Members may be of
 * several workgroups, which then pass their barriers together. */
const Wave *gangs_run(Gang *const *gangs, u32 count);
u64 gang_instructions(const Gang *gang);

/* A handler that returns NULL has first told where each member goes on, unless it has ended. */
void gang_send(Gang *gang, u32 members, const Step *step);
void gang_hold_at_barrier(Gang *gang, u32 members, const Step *next);

/* stand_in.c */
void gang_copy_presets(Gang *gang);
/* For a limit that it has reached. Those before it are left at the step, and the result is NULL. */
const Step *gang_stop_member(Gang *gang, size_t member, const Step *step, const char *why);
/* For a step that does not jump: takes it for the members that have any of these chunks, in those lanes. */
const Step *gang_stand_in(Wave *wide, const Step *step, u32 chunks);
Handler run_by_stand_in, run_atomic_in_turn;
