#include "sim/exec/call_stack.h"

#include "sim/exec/member.h"

void call_stack_push(CallStack *calls, Wave *wave, size_t member, const Step *call)
{
    const Callee *callee = call->callee;
    const u32 from = calls->saved.count, count = callee->saved_scalars.count + callee->saved_rows.count * wave->lanes;

    PUSH(&wave->arena, calls->activations, {call, from});
    RESERVE(&wave->arena, calls->saved, from + count);
    calls->saved.count += count;

    size_t at = from;
    EACH(slot, callee->saved_scalars)
        member_read(wave, (Place){*slot}, member, calls->saved.at + at++);
    EACH(slot, callee->saved_rows) {
        member_read(wave, (Place){*slot, .is_row = true}, member, calls->saved.at + at);
        at += wave->lanes;
    }
}

void call_stack_pop(CallStack *calls, Wave *wave, size_t member)
{
    const Activation caller = calls->activations.at[--calls->activations.count];
    const Callee *callee = caller.resume->callee;
    size_t at = calls->saved.count = caller.saved_from;

    EACH(slot, callee->saved_scalars)
        member_write(wave, (Place){*slot}, member, calls->saved.at + at++);
    EACH(slot, callee->saved_rows) {
        member_write(wave, (Place){*slot, .is_row = true}, member, calls->saved.at + at);
        at += wave->lanes;
    }
}
