/* Judges values that depend on the original's errors and choices, by running it with those drawn in many ways. */
#include "sim/verify/comparison.h"

enum { MOST_DRAWS = 128, MOST_PATH_DRAWS = 24, MOST_PARTS = 2 };

/* What the draws have made of one doubtful word. A double is taken whole, and halves each by itself. */
typedef struct {
    const Doubt *doubt;
    u32 type;
    i32 partner;    /* how many words away the other half of a double is, or 0 */
    u64 got, fixed; /* `fixed` has the bits that are not undefined */
    u64 nominal, varied;
    struct {
        double low, high;
        bool saw_nan, is_met;
    } parts[MOST_PARTS];
    u64 other_value; /* the first that was not the nominal one */
    bool is_chaotic; /* there was a third, or a path on which the word is not shown */
} Hull;

static Spot moved(Spot spot, i32 words)
{
    spot.row += (u32)words;
    spot.place += (u64)(i64)words * 4;
    return spot;
}

static bool exists(Spot spot) { return !spot.record || spot.row < spot.record->rows; }

static u64 whole_value(const Side *side, Spot spot, i32 partner, u32 own)
{
    const u64 other = partner ? spot_value(side, moved(spot, partner)) : 0;
    return partner < 0 ? other | (u64)own << 32 : own | other << 32;
}

static u32 part_count(const Hull *hull) { return hull->type == TYPE_HALVES ? 2 : 1; }

static u64 part_mask(const Hull *hull, u32 part) { return hull->type == TYPE_HALVES ? 0xffffULL << part * 16 : ~0ULL; }

static double part_value(const Hull *hull, u64 bits, u32 part)
{
    switch (hull->type) {
    case TYPE_HALVES:
        return f16_value((u32)(bits >> part * 16));
    case TYPE_F32:
        return f32_value((u32)bits);
    case TYPE_F64_LOW:
    case TYPE_F64_HIGH:
        if (hull->partner)
            return f64_value(bits);
        return hull->type == TYPE_F64_HIGH ? f64_value(bits << 32) : (i32)(bits - hull->nominal);
    default:
        return (i32)(bits - hull->nominal);
    }
}

/* With its undefined bits as in the new code. */
static void widen(Hull *hull, u64 value)
{
    const u64 like_got = (value & hull->fixed) | (hull->got & ~hull->fixed);

    hull->varied |= value ^ hull->nominal;
    if (value != hull->nominal && hull->other_value == hull->nominal)
        hull->other_value = value;
    hull->is_chaotic |= value != hull->nominal && value != hull->other_value;
    for (u32 part = 0; part < part_count(hull); part++) {
        const double own = part_value(hull, value, part), adjusted = part_value(hull, like_got, part);
        hull->parts[part].is_met |= !((like_got ^ hull->got) & part_mask(hull, part)) &&
                                    (!isnan(own) || isnan(adjusted) || !(hull->fixed & part_mask(hull, part)));
        hull->parts[part].saw_nan |= isnan(own) && !isnan(part_value(hull, hull->nominal, part));
        hull->parts[part].low = fmin(hull->parts[part].low, fmin(own, isnan(own) ? own : adjusted));
        hull->parts[part].high = fmax(hull->parts[part].high, fmax(own, isnan(own) ? own : adjusted));
    }
}

static Hull start_hull(const Comparison *c, const Doubt *doubt)
{
    const Spot *spots = doubt->difference.spots;
    const u32 type = doubt->open.mark.form & FORM_TYPE;
    Hull hull = {doubt, type, .fixed = doubt->valid & ~doubt->open.undefined};

    if (type == TYPE_F64_LOW || type == TYPE_F64_HIGH) {
        const i32 partner = type == TYPE_F64_LOW ? 1 : -1;
        const Spot ours = moved(spots[0], partner);
        const Openness open =
            exists(ours) && exists(moved(spots[1], partner)) ? spot_openness(c->shadow, ours) : (Openness){0};
        if ((open.mark.form & FORM_TYPE) == TYPE_F64_LOW + TYPE_F64_HIGH - type) {
            hull.partner = partner;
            hull.fixed = partner < 0 ? ~open.undefined | hull.fixed << 32 : hull.fixed | (u64)~open.undefined << 32;
        }
    }
    hull.got = whole_value(c->changed, spots[1], hull.partner, (u32)doubt->difference.values[1]);
    hull.nominal = hull.other_value =
        whole_value(c->shadow->side, spots[0], hull.partner, (u32)doubt->difference.values[0]);
    for (u32 part = 0; part < MOST_PARTS; part++)
        hull.parts[part].low = hull.parts[part].high = NAN;
    widen(&hull, hull.nominal);
    return hull;
}

/* Errors need not all go one way in any one draw, so what was seen is doubled. */
static bool is_within(const Hull *hull, u32 part)
{
    const double got = part_value(hull, hull->got, part), low = hull->parts[part].low, high = hull->parts[part].high;
    const double slack = isfinite(high - low) ? (high - low) / 2 : 0;

    if (isnan(got))
        return hull->parts[part].saw_nan;
    return hull->doubt->open.mark.form & FORM_SPREADS && got >= low - slack && got <= high + slack;
}

static bool is_explained(const Hull *hull)
{
    const bool bits_stand_alone = hull->doubt->open.mark.form & FORM_VARIES && hull->type <= TYPE_INTEGER;

    if (bits_stand_alone && !((hull->got ^ hull->nominal) & hull->fixed & ~hull->varied))
        return true;
    for (u32 part = 0; part < part_count(hull); part++)
        if (!hull->parts[part].is_met && (hull->type == TYPE_BITS || !is_within(hull, part)))
            return false;
    return true;
}

/* The same word in another run of the original. On another path only memory and the exit can be found. */
static bool find_spot(const Side *nominal, const Side *drawn, Spot *spot)
{
    if (!spot->record)
        return true;
    const Event *event = record_event(spot->record);
    const u32 index = (u32)(spot->record - nominal->shown[spot->wave].records[event->kind].at);
    const Shown *shown = &drawn->shown[spot->wave];
    const Record *same = index < shown->records[event->kind].count ? &shown->records[event->kind].at[index] : NULL;

    if (same && same->step->serial == spot->record->step->serial && same->lanes == spot->record->lanes &&
        same->rows == spot->record->rows) {
        spot->record = same;
        return true;
    }
    if (event->kind != EVENT_EXIT)
        return false;
    EACH(exit, shown->records[EVENT_EXIT]) {
        const ObservedWord *word = counterpart(event, record_event(exit), spot_word(*spot));
        if (word && exit->lanes >> spot->lane & 1) {
            *spot = (Spot){exit, spot->wave, (u32)(word - record_event(exit)->words.at), spot->lane};
            return true;
        }
    }
    return false;
}

static void add_draw(const Comparison *c, Hull *hull)
{
    Spot spot = hull->doubt->difference.spots[0];

    if (c->drawn->stopped || c->drawn->trapped || !find_spot(c->shadow->side, c->drawn, &spot) ||
        !exists(moved(spot, hull->partner)))
        hull->is_chaotic = true;
    else
        widen(hull, whole_value(c->drawn, spot, hull->partner, spot_value(c->drawn, spot) & hull->doubt->valid));
}

static void run_draw(Comparison *c, u32 draw)
{
    if (!c->drawn)
        c->drawn = new_side(c, RUN_FREE_ORIGINAL, NULL);
    c->drawn->step_limit = c->original->step_limit;
    side_start(c->drawn);
    for (u32 i = 0; i < c->setup.wave_count; i++)
        c->drawn->waves[i]->file[SLOT_DRAW] = draw;
    side_finish(c->drawn);
    c->work += c->original_work;
}

static bool meets_other_events(const Side *nominal, const Side *drawn)
{
    for (u32 wave = 0; wave < nominal->setup->wave_count; wave++) {
        const Shown *ours = &nominal->shown[wave], *theirs = &drawn->shown[wave];
        for (u32 kind = 0; kind < EVENT_KINDS; kind++) {
            if (ours->records[kind].count != theirs->records[kind].count)
                return true;
            for (u32 i = 0; i < ours->records[kind].count; i++)
                if (ours->records[kind].at[i].lanes != theirs->records[kind].at[i].lanes ||
                    ours->records[kind].at[i].step->serial != theirs->records[kind].at[i].step->serial)
                    return true;
        }
    }
    return false;
}

static bool took_another_path(const Side *nominal, const Side *drawn)
{
    if (drawn->stopped || !drawn->trapped != !nominal->trapped || drawn->steps != nominal->steps ||
        drawn->faults.kinds != nominal->faults.kinds || drawn->memory.lines.count != nominal->memory.lines.count ||
        drawn->log.touches.count != nominal->log.touches.count)
        return true;
    for (u32 i = 0; i < drawn->memory.lines.count; i++) {
        const Line *ours = line_at(&nominal->memory.lines, i), *theirs = line_at(&drawn->memory.lines, i);
        if (ours->key != theirs->key || ours->written != theirs->written)
            return true;
    }
    for (u32 i = 0; i < drawn->log.touches.count; i++)
        if (drawn->log.touches.at[i].address != nominal->log.touches.at[i].address)
            return true;
    for (u32 i = 0; i < drawn->log.pages.count; i++)
        if (!log_has_page(&nominal->log, *(const u64 *)line_at(&drawn->log.pages, i)))
            return true;
    return meets_other_events(nominal, drawn);
}

TrialResult judge_varying_words(Comparison *c)
{
    Arena arena = {0};
    Hull *hulls = NEW(&arena, Hull, c->doubts.varying.count);
    u32 open = 0;

    EACH(doubt, c->doubts.varying)
        hulls[open++] = start_hull(c, doubt);
    for (u32 draw = 1; open && draw <= MOST_DRAWS; draw++) {
        bool all_are_chaotic = c->shadow->is_steered && draw >= MOST_PATH_DRAWS;
        run_draw(c, draw);
        sparse_settle(&c->drawn->memory);
        for (u32 i = open; i--;) {
            add_draw(c, &hulls[i]);
            if (is_explained(&hulls[i]))
                hulls[i] = hulls[--open];
            else
                all_are_chaotic &= hulls[i].is_chaotic;
        }
        if (all_are_chaotic)
            break;
    }
    /* Where paths multiply, the one that the new code took may never have been drawn. */
    const Doubt *unexplained = NULL;
    for (u32 i = 0; i < open; i++)
        if (!(c->shadow->is_steered && hulls[i].is_chaotic) && (!unexplained || hulls[i].doubt < unexplained))
            unexplained = hulls[i].doubt;
    arena_free(&arena);
    if (unexplained) {
        c->difference = unexplained->difference;
        return TRIAL_FAILS;
    }
    c->voided = EXCUSE_chaotic_path;
    return open ? TRIAL_VOID : TRIAL_EXCUSED;
}

TrialResult judge_other_paths(Comparison *c)
{
    bool has_other_paths = false;

    sparse_settle(&c->shadow->side->memory);
    for (u32 draw = 1; draw <= MOST_PATH_DRAWS; draw++) {
        run_draw(c, draw);
        sparse_settle(&c->drawn->memory);
        if (!took_another_path(c->shadow->side, c->drawn))
            continue;
        has_other_paths = true;
        if (!c->drawn->stopped && !find_difference(c->drawn, c->changed, NULL, NULL).kind) {
            c->difference = (Difference){.excuse = EXCUSE_approximation};
            return TRIAL_EXCUSED;
        }
    }
    c->voided = EXCUSE_chaotic_path;
    return has_other_paths ? TRIAL_VOID : TRIAL_FAILS;
}
