#include "sim/exec/observer.h"

#include <assert.h>

void observers_add(Observers *observers, Observer observer)
{
    assert(observers->count < MOST_OBSERVERS);
    observers->at[observers->count++] = observer;
}

u32 observers_topics(const Observers *observers)
{
    u32 topics = 0;

    for (u32 i = 0; i < observers->count; i++) {
        const Observer *observer = &observers->at[i];
        topics |= (observer->instruction ? TOPIC_INSTRUCTIONS : 0) | (observer->run ? TOPIC_RUNS : 0) |
                  (observer->access ? TOPIC_ACCESSES : 0) | (observer->wait ? TOPIC_WAITS : 0) |
                  (observer->barrier ? TOPIC_BARRIERS : 0);
    }
    return topics;
}
