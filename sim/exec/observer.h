/* Observers listen to a run and change nothing. Each sets the callbacks that it wants, and a program that is bound
 * without a topic spends nothing on it. */
#pragma once

#include "sim/step/program.h"

typedef struct Wave Wave;

/* A wave's access, or one round of a block move, just before it is made. */
typedef struct {
    const Step *step;
    const Access *access;
    u64 lanes;            /* may be none; a scalar step has lane 0 */
    const u64 *addresses; /* of those lanes */
    u64 round;
} WaveAccess;

typedef struct {
    void *context;
    void (*start)(void *context, const Wave *wave);
    void (*instruction)(void *context, const Wave *wave, const Step *retire);
    /* The instructions from `first` up to `end` have run in a row, with one EXEC. Cheaper than hearing of each. */
    void (*run)(void *context, const Wave *wave, u32 first, u32 end);
    void (*access)(void *context, const Wave *wave, const WaveAccess *made);
    void (*wait)(void *context, const Wave *wave, const Step *wait);
    /* A STEP_BARRIER as the wave arrives, or a STEP_FENCE. */
    void (*barrier)(void *context, const Wave *wave, const Step *step);
} Observer;

enum { MOST_OBSERVERS = 6 };

/* They are told in this order. */
typedef struct {
    Observer at[MOST_OBSERVERS];
    u32 count;
} Observers;

enum {
    TOPIC_INSTRUCTIONS = 1 << 0,
    TOPIC_RUNS = 1 << 1,
    TOPIC_ACCESSES = 1 << 2,
    TOPIC_WAITS = 1 << 3,
    TOPIC_BARRIERS = 1 << 4,
};

void observers_add(Observers *observers, Observer observer);
/* Those that some observer has a callback for. */
u32 observers_topics(const Observers *observers);

#define NOTIFY(observers, callback, ...) \
    for (const Observer *observer_ = (observers)->at, *end_ = observer_ + (observers)->count; observer_ < end_; \
         observer_++) \
        if (observer_->callback) \
    observer_->callback(observer_->context, __VA_ARGS__)
