/* The run loop, and the steps that steer it. */
#include "sim/verify/access_log.h"

#include <fenv.h>

enum { DEEPEST_CALL = 256 };

Wave *wave_new(const Program *program)
{
    Arena arena = {0};
    Wave *wave =
        arena_alloc_aligned(&arena, sizeof *wave + (program->slot_count + MAX_LANES) * sizeof(u32), _Alignof(Wave));

    wave->arena = arena;
    wave->program = program;
    wave->lanes = program->lanes;
    wave->all_lanes = low_bits(program->lanes);
    wave->step_limit = UINT64_MAX;
    wave->file[SLOT_ALL] = wave->file[SLOT_ALL + 1] = ~0U;
    EACH(preset, program->presets)
        wave->file[preset->slot] = preset->value;
    wave_restart(wave);
    return wave;
}

void wave_free(Wave *wave)
{
    Arena arena = wave ? wave->arena : (Arena){0};
    arena_free(&arena);
}

void wave_restart(Wave *wave)
{
    wave->status = WAVE_RUNNING;
    wave->at = wave->program->steps.at;
    wave->steps = 0;
    wave->entered = 1;
    wave->calls.count = wave->saved.count = 0;
}

WaveStatus wave_run(Wave *wave)
{
    const Step *step = wave->at;

    wave->status = WAVE_RUNNING;
    while (step && wave->hooks.step)
        step = wave->hooks.step(wave->hooks.context, wave, step);
    /* Each copy of the call has its own place in the host's branch predictor. */
    while (step && (step = step->run(wave, step)) && (step = step->run(wave, step)) && (step = step->run(wave, step)))
        step = step->run(wave, step);
    return wave->status;
}

Wave *workgroup_run(Wave *const *waves, u32 count)
{
    /* A wave that has ended no longer takes part in barriers, as on the hardware. */
    for (bool waiting = true; waiting;) {
        waiting = false;
        for (u32 i = 0; i < count; i++) {
            if (waves[i]->status == WAVE_ENDED)
                continue;
            if (wave_run(waves[i]) > WAVE_AT_BARRIER)
                return waves[i];
            waiting |= waves[i]->status == WAVE_AT_BARRIER;
        }
    }
    return NULL;
}

/* Instructions are counted a straight run at a time, so that only jumps pay for it. */
static inline void close_run(Wave *wave, const Step *step, u32 next_serial)
{
    wave->steps += step->serial + 1 - wave->entered;
    if (wave->reached)
        wave->reached[wave->entered] = MAX(wave->reached[wave->entered], step->serial + 1);
    wave->entered = next_serial;
}

const Step *wave_stop(Wave *wave, const Step *step, WaveStatus status, const char *why, u64 lanes)
{
    close_run(wave, step, step->serial + 1);
    wave->status = status;
    wave->at = step;
    wave->why = why;
    wave->excuse = EXCUSE_none;
    wave->faulty_lanes = lanes;
    return NULL;
}

const Step *wave_undefined(Wave *wave, const Step *step, ExcuseId excuse, u64 lanes)
{
    wave_stop(wave, step, WAVE_UNDEFINED, excuse_of(excuse)->text, lanes);
    wave->excuse = excuse;
    return NULL;
}

static inline const Step *go_to(Wave *wave, const Step *step, const Step *target, u32 serial)
{
    if (wave->steps > wave->step_limit)
        return wave_stop(wave, step, WAVE_OUT_OF_STEPS, "the step limit is reached", wave_exec(wave));
    close_run(wave, step, serial);
    return target;
}

static inline bool condition_is_zero(const Wave *wave, const Step *step)
{
    return !(wave->file[step->src[0][0]] | wave->file[step->src[0][1]]);
}

static const Step *run_jump(Wave *wave, const Step *step) { return go_to(wave, step, step->data, step->k); }
static const Step *run_jump_if_zero(Wave *wave, const Step *step)
{
    return condition_is_zero(wave, step) ? run_jump(wave, step) : step + 1;
}
static const Step *run_jump_unless_zero(Wave *wave, const Step *step)
{
    return condition_is_zero(wave, step) ? step + 1 : run_jump(wave, step);
}

/* Goes on with the earliest waiting lanes from entry k on, or with the next step once none are left. */
static const Step *run_reconverge(Wave *wave, const Step *step)
{
    const Schedule *schedule = step->data;

    for (const struct Waiting *waiting = schedule->at + step->k; waiting < schedule->at + schedule->count; waiting++) {
        const u64 lanes = wave_pair(wave, waiting->mask);
        if (lanes) {
            wave->file[waiting->mask] = wave->file[waiting->mask + 1] = 0;
            wave_set_exec(wave, lanes);
            return go_to(wave, step, waiting->label->step, waiting->label->serial);
        }
    }
    return step + 1;
}

static const Step *run_call(Wave *wave, const Step *step)
{
    const Callee *callee = step->data;

    if (wave->calls.count == DEEPEST_CALL)
        return wave_stop(wave, step, WAVE_OUT_OF_STEPS, "calls are nested too deeply", wave_exec(wave));
    PUSH(&wave->arena, wave->calls, {step, wave->saved.count});
    EACH(slot, callee->saved_scalars)
        PUSH(&wave->arena, wave->saved, wave->file[*slot]);
    EACH(slot, callee->saved_rows)
        for (u32 lane = 0; lane < wave->lanes; lane++)
            PUSH(&wave->arena, wave->saved, wave->file[*slot + lane]);
    return go_to(wave, step, callee->entry->step, callee->entry->serial);
}

static const Step *run_end(Wave *wave, const Step *step) { return wave_stop(wave, step, WAVE_ENDED, NULL, 0); }

static const Step *run_return(Wave *wave, const Step *step)
{
    if (!wave->calls.count)
        return run_end(wave, step);

    const Activation call = wave->calls.at[--wave->calls.count];
    const Callee *callee = call.resume->data;
    u32 from = wave->saved.count = call.saved_from;
    EACH(slot, callee->saved_scalars)
        wave->file[*slot] = wave->saved.at[from++];
    EACH(slot, callee->saved_rows)
        for (u32 lane = 0; lane < wave->lanes; lane++)
            wave->file[*slot + lane] = wave->saved.at[from++];
    return go_to(wave, step, call.resume + 1, call.resume->serial + 1);
}

static const Step *run_barrier(Wave *wave, const Step *step)
{
    wave_stop(wave, step, WAVE_AT_BARRIER, NULL, 0);
    wave->at = step + 1;
    return NULL;
}

static const Step *run_fence(Wave *wave, const Step *step)
{
    if (wave->log && step->k)
        log_fence(wave, step);
    return step + 1;
}

static const Step *run_unsupported(Wave *wave, const Step *step)
{
    return wave_stop(wave, step, WAVE_UNSUPPORTED, step->data, wave_exec(wave));
}

/* k is the status to stop with, and `lane` the excuse if there is one. */
static const Step *run_check(Wave *wave, const Step *step)
{
    const u64 lanes = wave_pair(wave, step->mask) & wave->all_lanes;
    const u64 failing = (wave->file[step->src[0][0]] | (u64)wave->file[step->src[0][1]] << 32) & lanes;

    if (!failing)
        return step + 1;
    return step->lane_function ? wave_undefined(wave, step, step->lane_function, failing)
                               : wave_stop(wave, step, step->k, step->data, failing);
}

static const Step *run_fault(Wave *wave, const Step *step)
{
    faults_add(wave->faults, step->k, step, wave->file[step->src[0][0]] | (u64)wave->file[step->src[0][1]] << 32);
    return step + 1;
}

static const Step *run_observe(Wave *wave, const Step *step)
{
    const Event *event = step->data;

    if (wave->hooks.event && !(event->only_outermost && wave->calls.count))
        wave->hooks.event(wave->hooks.event_context, wave, step);
    return wave->status == WAVE_RUNNING ? step + 1 : NULL;
}

static const Step *run_watch(Wave *wave, const Step *step)
{
    if (wave->hooks.watch)
        wave->hooks.watch(wave->hooks.context, wave, step);
    return step + 1;
}

static const Step *run_rounding(Wave *wave, const Step *step)
{
    static const int host_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    fesetround(host_modes[wave->file[step->src[0][0]] >> step->k & 3]);
    return step + 1;
}

static const Step *run_read_lane(Wave *wave, const Step *step)
{
    wave->file[step->dst[0]] = wave->file[step->src[0][0] + (wave->file[step->src[1][0]] & (wave->lanes - 1))];
    return step + 1;
}

static const Step *run_first_lane(Wave *wave, const Step *step)
{
    const u64 lanes = wave_pair(wave, step->mask) & wave->all_lanes;
    wave->file[step->dst[0]] = wave->file[step->src[0][0] + (lanes ? (u32)__builtin_ctzll(lanes) : 0)];
    return step + 1;
}

static const Step *run_scatter(Wave *wave, const Step *step)
{
    u32 moved[MAX_LANES] = {0};

    EACH_BIT(lane, wave_pair(wave, step->src[2][0]) & wave->all_lanes)
        moved[wave->file[step->src[1][0] + lane] & (wave->lanes - 1)] = wave->file[step->src[0][0] + lane];
    EACH_BIT(lane, wave_mask(wave, step))
        wave->file[step->dst[0] + lane] = moved[lane];
    return step + 1;
}

Handler *plain_handler(StepKind kind)
{
    static Handler *const handlers[STEP_COUNT] = {
        [STEP_SCATTER] = run_scatter,
        [STEP_READ_LANE] = run_read_lane,
        [STEP_FIRST_LANE] = run_first_lane,
        [STEP_MATRIX] = run_matrix,
        [STEP_OBSERVE] = run_observe,
        [STEP_FAULT] = run_fault,
        [STEP_CHECK] = run_check,
        [STEP_JUMP] = run_jump,
        [STEP_JUMP_IF_ZERO] = run_jump_if_zero,
        [STEP_JUMP_UNLESS_ZERO] = run_jump_unless_zero,
        [STEP_RECONVERGE] = run_reconverge,
        [STEP_CALL] = run_call,
        [STEP_RETURN] = run_return,
        [STEP_END] = run_end,
        [STEP_BARRIER] = run_barrier,
        [STEP_FENCE] = run_fence,
        [STEP_ROUNDING] = run_rounding,
        [STEP_BLOCK_MOVE] = run_block_move,
        [STEP_WATCH] = run_watch,
        [STEP_UNSUPPORTED] = run_unsupported,
        [STEP_MEMORY] = run_access,
    };
    return handlers[kind];
}
