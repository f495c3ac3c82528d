/* Races between the waves of one workgroup: two accesses to one byte, not both atomic and one of them a store, without
 * a happens-before edge. */
#pragma once

#include "sim/hazards/edges.h"

/* Each is worse than those after it. */
typedef enum {
    FLAW_UNORDERED, /* no barrier or atomic lies between them */
    FLAW_IN_FLIGHT, /* the first may not be complete there */
    FLAW_STALE,     /* the second may read an old copy */
    FLAWS,
} Flaw;

typedef struct {
    u32 wave;
    Moment moment;
} WaveMoment;

typedef struct {
    WaveMoment first, second; /* in the order in which they ran here */
    Flaw flaw;
    bool both_store;
    u64 line;  /* its key */
    u16 bytes; /* of the line */
} Race;

typedef VEC(Race) Races;

/* The first on each byte for each flaw, between two stores and between a store and a load. */
Races find_races(Arena *arena, const History *history);
/* A race of the new code on a byte that the original's barriers guard better. RULE_NONE where there is none. */
Finding new_race(Arena *arena, const History *original, const History *changed);
