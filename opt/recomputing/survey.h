/* What recomputing a value needs to know of a function: where each word is made and used, and where registers are
 * short.
 */
#pragma once

#include "opt/load.h"

enum { MOST_PEAKS = 64, NOWHERE = UINT32_MAX };

/* An instruction. Places are numbered in the order of the layout. */
typedef struct {
    Inst *inst;
    Load load;
    u32 span;     /* the first place since which EXEC has not changed, within the block */
    u32 weight;   /* a guess at how often it runs */
    Load crowded; /* for each file, how many earlier places are over the limit */
    u32 block_start;
    bool is_in_loop, is_in_fixed_order;
    bool scc_is_live_before, scc_is_live_after;
} Place;

typedef struct {
    u32 place;
    Operand *operand;
} Use;

typedef struct {
    VEC(Use) uses;
    Indexes defs;
    bool is_rewritten; /* a word has several writes, so that only all of them in order make it */
    bool restarts;     /* a later write makes the whole of it anew, or lies in another block */
} Register;

typedef struct {
    Function *function;
    Load limit;
    Liveness liveness;
    PressureWalk walk;
    VEC(Place) places;
    Register *registers;
    u32 *made_at;         /* of each word: the write that gives it the one value that others read; else NOWHERE */
    u8 *follows_crowding; /* of each block, a bit for each file: a place over the limit can lead to it */
    bool changes_exec, changes_mode;

    /* The worst of the places that are over the limit. */
    u32 peak_count, peak_places[MOST_PEAKS];
    u64 *live_at; /* of each word, the peaks that it is live across */
    u64 total_excess;
} Survey;

void survey_take(Arena *arena, Survey *survey, Function *function, Load limit);
