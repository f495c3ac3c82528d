/* Where the original loads a word on both sides of an acquire or a release, and the new code on one, it has either
 * dropped a load whose value nothing needed, or let one load serve for both. Only the second is wrong, and only there
 * does it show if another thread has changed the word in between. */
#include "sim/verify/comparison.h"

static const Touch *disturbed_touch(const Side *side, const Wave *wave, const WaveAccess *made)
{
    if (wave->index || !side->log.touches.count || LAST(side->log.touches).step_number != step_number(wave, made->step))
        return NULL;
    EACH(load, side->setup->disturbance.loads)
        if (load->number == side->log.touches.count - 1 && load->serial == made->step->serial)
            return &LAST(side->log.touches);
    return NULL;
}

bool load_disturbed(Wave *wave, const WaveAccess *made, u32 *const *words)
{
    const Side *side = (const Side *)((const char *)wave->memory - offsetof(Side, memory));
    const Touch *touch = disturbed_touch(side, wave, made);

    if (!sparse_load(wave, made, words))
        return false;
    EACH_BIT(lane, touch ? made->lanes : 0) {
        u64 address = made->addresses[lane];
        if (resolve_space(made->access->space, &address) != touch->space || address != touch->address)
            continue;
        for (u32 word = 0; word < words_for(made->access->bytes * 8); word++)
            words[word][lane] ^= side->setup->disturbance.flipped_bits & (u32)low_bits(made->access->bytes * 8);
    }
    return true;
}

static bool shows_disturbance(Comparison *c, const Trial *trial, Disturbance disturbance)
{
    c->setup.disturbance = disturbance;
    const TrialResult result = run_trial(c, trial);
    c->setup.disturbance = (Disturbance){0};
    return result == TRIAL_FAILS;
}

TrialResult judge_dropped_loads(Comparison *c)
{
    /* The second keeps a flag within its range. */
    static const u32 flips[] = {~0U, 1};
    const Trial *trial = c->setup.trial;
    const AccessLog *log = &c->shadow->side->log;
    Trial untraced = *trial;
    Disturbance disturbance = {0};
    Arena arena = {0};
    bool shows = false;

    untraced.is_traced = false;
    EACH(touch, log->touches)
        if (touch->may_be_dropped)
            PUSH(&arena, disturbance.loads, {(u32)(touch - log->touches.at), touch->doer.serial});
    for (u32 i = 0; i < COUNT(flips) && !shows; i++) {
        disturbance.flipped_bits = flips[i];
        shows = shows_disturbance(c, &untraced, disturbance);
    }
    arena_free(&arena);
    /* Whoever looks at the sides next must find the trial as it was. */
    run_original(c, trial);
    judge_sides(c);
    if (shows)
        return TRIAL_FAILS;
    c->difference = (Difference){.excuse = EXCUSE_dead_load};
    return TRIAL_EXCUSED;
}
