/* The steps that steer a wave, stop it, or tell someone of it. */
#include "sim/exec/call_stack.h"
#include "sim/exec/handlers.h"

#include <fenv.h>

static inline const Step *go_to(Wave *wave, const Step *step, JumpTarget target, bool reports)
{
    if (wave_is_out_of_steps(wave, step, target.step))
        return wave_stop(wave, step, WAVE_OUT_OF_STEPS, STEP_LIMIT_REACHED, wave_exec(wave));
    wave_close_run(wave, step, target.serial, reports);
    return target.step;
}

static inline const Step *jump_if(Wave *wave, const Step *step, bool is_taken, bool reports)
{
    return is_taken ? go_to(wave, step, (JumpTarget){step->target, step->target_serial}, reports) : step_after(step);
}

static inline bool is_zero(const Wave *wave, const Step *step)
{
    return !(wave->file[step->src[0][0]] | wave->file[step->src[0][1]]);
}

#define JUMP_HANDLERS(name, is_taken) \
    static const Step *run_##name(Wave *wave, const Step *step) { return jump_if(wave, step, is_taken, false); } \
    static const Step *run_observed_##name(Wave *wave, const Step *step) { return jump_if(wave, step, is_taken, true); }
JUMP_HANDLERS(jump, true)
JUMP_HANDLERS(jump_if_zero, is_zero(wave, step))
JUMP_HANDLERS(jump_unless_zero, !is_zero(wave, step))

static const Step *run_reconverge(Wave *wave, const Step *step)
{
    for (u32 turn = step->first_turn; turn < step->schedule->count; turn++) {
        const struct Waiting *waiting = &step->schedule->at[turn];
        const u64 lanes = wave_pair(wave, waiting->mask);
        if (lanes) {
            wave->file[waiting->mask] = wave->file[waiting->mask + 1] = 0;
            wave_set_exec(wave, lanes);
            return go_to(wave, step, wave->executable->targets[waiting->label], true);
        }
    }
    return step_after(step);
}

static const Step *run_call(Wave *wave, const Step *step)
{
    if (call_stack_is_full(&wave->calls))
        return wave_stop(wave, step, WAVE_OUT_OF_STEPS, CALLS_TOO_DEEP, wave_exec(wave));
    call_stack_push(&wave->calls, wave, 0, step);
    return go_to(wave, step, wave->executable->targets[step->callee->entry], true);
}

static const Step *run_end(Wave *wave, const Step *step) { return wave_stop(wave, step, WAVE_ENDED, NULL, 0); }

static const Step *run_return(Wave *wave, const Step *step)
{
    const Step *call = call_stack_top(&wave->calls);

    if (!call)
        return run_end(wave, step);
    call_stack_pop(&wave->calls, wave, 0);
    return go_to(wave, step, (JumpTarget){step_after(call), call->serial + 1}, true);
}

static const Step *run_barrier(Wave *wave, const Step *step)
{
    NOTIFY(wave->observers, barrier, wave, step);
    wave->barriers++;
    wave_stop(wave, step, WAVE_AT_BARRIER, NULL, 0);
    wave->at = step_after(step);
    return NULL;
}

static const Step *run_fence(Wave *wave, const Step *step)
{
    NOTIFY(wave->observers, barrier, wave, step);
    return step_after(step);
}

static const Step *run_wait(Wave *wave, const Step *step)
{
    NOTIFY(wave->observers, wait, wave, step);
    return step_after(step);
}

static const Step *run_retire(Wave *wave, const Step *step)
{
    NOTIFY(wave->observers, instruction, wave, step);
    return step_after(step);
}

static const Step *run_new_exec(Wave *wave, const Step *step)
{
    wave_close_run(wave, step, step->serial + 1, true);
    return step_after(step);
}

/* Of a step that tests all lanes, those that are on are blamed, if any are. */
static u64 tested_lanes(const Wave *wave, const Step *step)
{
    const u64 lanes = wave_value(wave, step->src[0], 0) & wave->all_lanes;
    return step->src[0][0] == SLOT_ALL && wave_exec(wave) ? wave_exec(wave) : lanes;
}

static const Step *run_trap(Wave *wave, const Step *step)
{
    const u64 lanes = tested_lanes(wave, step);
    return lanes ? wave_stop(wave, step, WAVE_TRAPPED, "the code traps", lanes) : step_after(step);
}

static const Step *run_undefined(Wave *wave, const Step *step)
{
    const u64 lanes = tested_lanes(wave, step);
    return lanes ? wave_undefined(wave, step, step->excuse->id, lanes) : step_after(step);
}

static const Step *run_unsupported(Wave *wave, const Step *step)
{
    const u64 lanes = tested_lanes(wave, step);
    return lanes ? wave_stop(wave, step, WAVE_UNSUPPORTED, step->text, lanes) : step_after(step);
}

static const Step *run_fault(Wave *wave, const Step *step)
{
    faults_add(wave->faults, step->fault, step, tested_lanes(wave, step));
    return step_after(step);
}

static const Step *run_event(Wave *wave, const Step *step)
{
    if (wave->host.event && !(step->event->only_outermost && wave->calls.activations.count))
        wave->host.event(wave->host.context, wave, step);
    return wave->status == WAVE_RUNNING ? step_after(step) : NULL;
}

static const Step *run_rounding(Wave *wave, const Step *step)
{
    static const int host_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

    fesetround(host_modes[(wave->file[step->src[0][0]] >> step->shift) % COUNT(host_modes)]);
    return step_after(step);
}

Handler *plain_handler(StepKind kind, u32 topics)
{
    static Handler *const handlers[STEP_COUNT] = {
        [STEP_SCATTER] = run_scatter,
        [STEP_READ_LANE] = run_read_lane,
        [STEP_FIRST_LANE] = run_first_lane,
        [STEP_ROUNDING] = run_rounding,
        [STEP_BLOCK_MOVE] = run_block_move,
        [STEP_FENCE] = run_fence,
        [STEP_WAIT] = run_wait,
        [STEP_BARRIER] = run_barrier,
        [STEP_JUMP] = run_jump,
        [STEP_JUMP_IF_ZERO] = run_jump_if_zero,
        [STEP_JUMP_UNLESS_ZERO] = run_jump_unless_zero,
        [STEP_RECONVERGE] = run_reconverge,
        [STEP_CALL] = run_call,
        [STEP_RETURN] = run_return,
        [STEP_END] = run_end,
        [STEP_TRAP] = run_trap,
        [STEP_UNDEFINED] = run_undefined,
        [STEP_ASSUME] = run_undefined,
        [STEP_UNSUPPORTED] = run_unsupported,
        [STEP_UNSELECTABLE] = run_unsupported,
        [STEP_STAND_IN] = run_unsupported,
        [STEP_FAULT] = run_fault,
        [STEP_EVENT] = run_event,
        [STEP_NEW_EXEC] = run_new_exec,
        [STEP_RETIRE] = run_retire,
    };
    static Handler *const reporting_runs[STEP_COUNT] = {
        [STEP_JUMP] = run_observed_jump,
        [STEP_JUMP_IF_ZERO] = run_observed_jump_if_zero,
        [STEP_JUMP_UNLESS_ZERO] = run_observed_jump_unless_zero,
    };
    return topics & TOPIC_RUNS && reporting_runs[kind] ? reporting_runs[kind] : handlers[kind];
}
