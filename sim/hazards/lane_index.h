/* One lane's deeds on both sides, by what they touch, and which of the new code's stands for each of the original's. */
#pragma once

#include "sim/hazards/history.h"

/* A word that is loaded, a word that is stored, the barriers, or one kind of outside code. */
typedef u64 Subject;

typedef struct {
    Subject subject;
    Moment moment;
} Mention;

/* In order of subject, and then of time. */
typedef VEC(Mention) Mentions;

typedef struct {
    const History *original, *changed;
    u32 wave, lane;
    Mentions ours, theirs;
    Moment *twins; /* for each of ours; NEVER where it has none */
} LaneIndex;

LaneIndex lane_index_new(Arena *arena, const History *original, const History *changed, u32 wave, u32 lane);

/* The subjects of a deed are those from this one on. An atomic update has both kinds. */
Subject first_subject(const History *history, const Deed *deed, u32 lane, bool as_store);
u32 subject_count(const History *history, const Deed *deed, u32 lane);

/* Of a barrier, outside code or an atomic of the original. */
Moment twin_of(const LaneIndex *index, Moment moment, bool as_store);
/* The nearest mention of the subject on that side of the moment, or NEVER. */
Moment mention_after(const Mentions *mentions, Subject subject, Moment moment);
Moment mention_before(const Mentions *mentions, Subject subject, Moment moment);
