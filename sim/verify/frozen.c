/* A frozen value may be any, but is one value. So a word that no choice of it changes is fixed, and words that every
 * choice makes equal are equal. */
#include "sim/verify/comparison.h"

enum { FEWEST_THAWS = 3, MOST_THAWS = 64 };

typedef struct {
    u64 history; /* a hash of its values so far */
    bool has_varied;
} Thawed;

static void run_thawed(Comparison *c, u32 thaw)
{
    if (!c->thawed)
        c->thawed = shadow_new(new_side(c, RUN_FREE_ORIGINAL, NULL), c->options.placeholders_are_inputs);
    c->thawed->side->step_limit = c->original->step_limit;
    c->thawed->thaw = thaw;
    shadow_run(c->thawed);
    sparse_settle(&c->thawed->side->memory);
    c->work += SHADOW_COST * c->original_work;
}

/* No undefined bit has steered the run, so its records are the same ones. */
static u32 thawed_value(const Comparison *c, Spot spot)
{
    if (spot.record) {
        const u32 kind = record_event(spot.record)->kind;
        const ptrdiff_t index = spot.record - c->shadow->side->shown[spot.wave].records[kind].at;
        spot.record = c->thawed->side->shown[spot.wave].records[kind].at + index;
    }
    return spot_value(c->thawed->side, spot);
}

static const Doubt *find_inconsistency(const Comparison *c, const Thawed *words)
{
    const Doubt *doubts = c->doubts.frozen.at;

    for (u32 i = 0; i < c->doubts.frozen.count; i++) {
        const u64 *values = doubts[i].difference.values;
        if (values[0] == values[1])
            continue;
        if (!words[i].has_varied)
            return &doubts[i];
        for (u32 j = 0; j < c->doubts.frozen.count; j++)
            if (words[j].history == words[i].history && doubts[j].valid == doubts[i].valid &&
                doubts[j].difference.values[1] != values[1])
                return &doubts[i];
    }
    return NULL;
}

TrialResult judge_frozen_words(Comparison *c)
{
    Arena arena = {0};
    Thawed *words = NEW(&arena, Thawed, c->doubts.frozen.count);
    const Doubt *wrong = NULL;

    for (u32 thaw = 1; thaw <= MOST_THAWS && (wrong || thaw <= FEWEST_THAWS); thaw++) {
        run_thawed(c, thaw);
        wrong = NULL;
        if (c->thawed->voided || c->thawed->side->steps != c->shadow->side->steps)
            break;
        for (u32 i = 0; i < c->doubts.frozen.count; i++) {
            const Doubt *doubt = &c->doubts.frozen.at[i];
            const u32 value = thawed_value(c, doubt->difference.spots[0]) & doubt->valid;
            words[i].history = scramble(words[i].history + value + 1);
            words[i].has_varied |= value != doubt->difference.values[0];
        }
        wrong = thaw < FEWEST_THAWS ? NULL : find_inconsistency(c, words);
    }
    arena_free(&arena);
    if (!wrong)
        return TRIAL_EXCUSED;
    c->difference = wrong->difference;
    c->difference.deed = "lets a frozen value differ between its uses";
    return TRIAL_FAILS;
}
