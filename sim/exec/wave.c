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
    wave->at = wave->program->ops.at;
    wave->steps = 0;
    wave->entered = 1;
    wave->calls.count = wave->saved.count = 0;
}

WaveStatus wave_run(Wave *wave)
{
    const Op *op = wave->at;

    wave->status = WAVE_RUNNING;
    while (op && wave->hooks.step)
        op = wave->hooks.step(wave->hooks.context, wave, op);
    /* Each copy of the call has its own place in the host's branch predictor. */
    while (op && (op = op->run(wave, op)) && (op = op->run(wave, op)) && (op = op->run(wave, op)))
        op = op->run(wave, op);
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
static inline void close_run(Wave *wave, const Op *op, u32 next_serial)
{
    wave->steps += op->serial + 1 - wave->entered;
    if (wave->reached)
        wave->reached[wave->entered] = MAX(wave->reached[wave->entered], op->serial + 1);
    wave->entered = next_serial;
}

const Op *wave_stop(Wave *wave, const Op *op, WaveStatus status, const char *why, u64 lanes)
{
    close_run(wave, op, op->serial + 1);
    wave->status = status;
    wave->at = op;
    wave->why = why;
    wave->excuse = EXCUSE_none;
    wave->faulty_lanes = lanes;
    return NULL;
}

const Op *wave_undefined(Wave *wave, const Op *op, ExcuseId excuse, u64 lanes)
{
    wave_stop(wave, op, WAVE_UNDEFINED, excuse_of(excuse)->text, lanes);
    wave->excuse = excuse;
    return NULL;
}

static inline const Op *go_to(Wave *wave, const Op *op, const Op *target, u32 serial)
{
    if (wave->steps > wave->step_limit)
        return wave_stop(wave, op, WAVE_OUT_OF_STEPS, "the step limit is reached", wave_exec(wave));
    close_run(wave, op, serial);
    return target;
}

static inline bool condition_is_zero(const Wave *wave, const Op *op)
{
    return !(wave->file[op->src[0][0]] | wave->file[op->src[0][1]]);
}

static const Op *run_jump(Wave *wave, const Op *op) { return go_to(wave, op, op->data, op->k); }
static const Op *run_jump_if_zero(Wave *wave, const Op *op)
{
    return condition_is_zero(wave, op) ? run_jump(wave, op) : op + 1;
}
static const Op *run_jump_unless_zero(Wave *wave, const Op *op)
{
    return condition_is_zero(wave, op) ? op + 1 : run_jump(wave, op);
}

/* Goes on with the earliest waiting lanes from entry k on, or with the next step once none are left. */
static const Op *run_reconverge(Wave *wave, const Op *op)
{
    const Schedule *schedule = op->data;

    for (const struct Waiting *waiting = schedule->at + op->k; waiting < schedule->at + schedule->count; waiting++) {
        const u64 lanes = wave_pair(wave, waiting->mask);
        if (lanes) {
            wave->file[waiting->mask] = wave->file[waiting->mask + 1] = 0;
            wave_set_exec(wave, lanes);
            return go_to(wave, op, waiting->label->op, waiting->label->serial);
        }
    }
    return op + 1;
}

static const Op *run_call(Wave *wave, const Op *op)
{
    const Callee *callee = op->data;

    if (wave->calls.count == DEEPEST_CALL)
        return wave_stop(wave, op, WAVE_OUT_OF_STEPS, "calls are nested too deeply", wave_exec(wave));
    PUSH(&wave->arena, wave->calls, {op, wave->saved.count});
    EACH(slot, callee->saved_scalars)
        PUSH(&wave->arena, wave->saved, wave->file[*slot]);
    EACH(slot, callee->saved_rows)
        for (u32 lane = 0; lane < wave->lanes; lane++)
            PUSH(&wave->arena, wave->saved, wave->file[*slot + lane]);
    return go_to(wave, op, callee->entry->op, callee->entry->serial);
}

static const Op *run_end(Wave *wave, const Op *op) { return wave_stop(wave, op, WAVE_ENDED, NULL, 0); }

static const Op *run_return(Wave *wave, const Op *op)
{
    if (!wave->calls.count)
        return run_end(wave, op);

    const Activation call = wave->calls.at[--wave->calls.count];
    const Callee *callee = call.resume->data;
    u32 from = wave->saved.count = call.saved_from;
    EACH(slot, callee->saved_scalars)
        wave->file[*slot] = wave->saved.at[from++];
    EACH(slot, callee->saved_rows)
        for (u32 lane = 0; lane < wave->lanes; lane++)
            wave->file[*slot + lane] = wave->saved.at[from++];
    return go_to(wave, op, call.resume + 1, call.resume->serial + 1);
}

static const Op *run_barrier(Wave *wave, const Op *op)
{
    wave_stop(wave, op, WAVE_AT_BARRIER, NULL, 0);
    wave->at = op + 1;
    return NULL;
}

static const Op *run_fence(Wave *wave, const Op *op)
{
    if (wave->log && op->k)
        log_fence(wave, op);
    return op + 1;
}

static const Op *run_unsupported(Wave *wave, const Op *op)
{
    return wave_stop(wave, op, WAVE_UNSUPPORTED, op->data, wave_exec(wave));
}

/* k is the status to stop with, and `lane` the excuse if there is one. */
static const Op *run_check(Wave *wave, const Op *op)
{
    const u64 lanes = wave_pair(wave, op->mask) & wave->all_lanes;
    const u64 failing = (wave->file[op->src[0][0]] | (u64)wave->file[op->src[0][1]] << 32) & lanes;

    if (!failing)
        return op + 1;
    return op->lane ? wave_undefined(wave, op, op->lane, failing) : wave_stop(wave, op, op->k, op->data, failing);
}

static const Op *run_fault(Wave *wave, const Op *op)
{
    faults_add(wave->faults, op->k, op, wave->file[op->src[0][0]] | (u64)wave->file[op->src[0][1]] << 32);
    return op + 1;
}

static const Op *run_observe(Wave *wave, const Op *op)
{
    const Event *event = op->data;

    if (wave->hooks.event && !(event->only_outermost && wave->calls.count))
        wave->hooks.event(wave->hooks.event_context, wave, op);
    return wave->status == WAVE_RUNNING ? op + 1 : NULL;
}

static const Op *run_watch(Wave *wave, const Op *op)
{
    if (wave->hooks.watch)
        wave->hooks.watch(wave->hooks.context, wave, op);
    return op + 1;
}

static const Op *run_rounding(Wave *wave, const Op *op)
{
    static const int host_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    fesetround(host_modes[wave->file[op->src[0][0]] >> op->k & 3]);
    return op + 1;
}

static const Op *run_read_lane(Wave *wave, const Op *op)
{
    wave->file[op->dst[0]] = wave->file[op->src[0][0] + (wave->file[op->src[1][0]] & (wave->lanes - 1))];
    return op + 1;
}

static const Op *run_first_lane(Wave *wave, const Op *op)
{
    const u64 lanes = wave_pair(wave, op->mask) & wave->all_lanes;
    wave->file[op->dst[0]] = wave->file[op->src[0][0] + (lanes ? (u32)__builtin_ctzll(lanes) : 0)];
    return op + 1;
}

static const Op *run_scatter(Wave *wave, const Op *op)
{
    u32 moved[MAX_LANES] = {0};

    EACH_BIT(lane, wave_pair(wave, op->src[2][0]) & wave->all_lanes)
        moved[wave->file[op->src[1][0] + lane] & (wave->lanes - 1)] = wave->file[op->src[0][0] + lane];
    EACH_BIT(lane, wave_mask(wave, op))
        wave->file[op->dst[0] + lane] = moved[lane];
    return op + 1;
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
