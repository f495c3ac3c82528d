/* What a call keeps until it returns, for a wave alone or for a member of a gang. */
#pragma once

#include "sim/exec/wave.h"

#define CALLS_TOO_DEEP "calls are nested too deeply"

static inline bool call_stack_is_full(const CallStack *calls)
{
    enum { DEEPEST_CALL = 256 };
    return calls->activations.count == DEEPEST_CALL;
}

/* The latest call; NULL in the outermost function. */
static inline const Step *call_stack_top(const CallStack *calls)
{
    return calls->activations.count ? LAST(calls->activations).resume : NULL;
}

void call_stack_push(CallStack *calls, Wave *wave, size_t member, const Step *call);
void call_stack_pop(CallStack *calls, Wave *wave, size_t member);
