#include "sim/exec/call_stack.h"

void call_stack_push(CallStack *calls, Wave *wave, size_t member, const Step *call)
{
    const Callee *callee = call->callee;
    const u32 from = calls->saved.count, count = callee->saved_scalars.count + callee->saved_rows.count * wave->lanes;

    PUSH(&wave->arena, calls->activations, {call, from});
    RESERVE(&wave->arena, calls->saved, from + count);
    calls->saved.count += count;

    size_t at = from;
    EACH(slot, callee->saved_scalars)
        calls->saved.at[at++] = wave_slot(wave, *slot)[member];
    EACH(slot, callee->saved_rows)
        for (u32 lane = 0; lane < wave->lanes; lane += CHUNK, at += CHUNK)
            memcpy(calls->saved.at + at, member_lane(wave, *slot, member, lane), CHUNK * sizeof(u32));
}

void call_stack_pop(CallStack *calls, Wave *wave, size_t member)
{
    const Activation caller = calls->activations.at[--calls->activations.count];
    const Callee *callee = caller.resume->callee;
    size_t at = calls->saved.count = caller.saved_from;

    EACH(slot, callee->saved_scalars)
        wave_slot(wave, *slot)[member] = calls->saved.at[at++];
    EACH(slot, callee->saved_rows)
        for (u32 lane = 0; lane < wave->lanes; lane += CHUNK, at += CHUNK)
            memcpy(member_lane(wave, *slot, member, lane), calls->saved.at + at, CHUNK * sizeof(u32));
}
