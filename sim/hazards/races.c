#include "sim/hazards/races.h"

#include "sim/exec/lines.h"
#include "sim/hazards/happens_before.h"

#include <inttypes.h>

enum { ONE_STORES, BOTH_STORE, CONFLICTS };

/* The latest access of its wave and its kind to these bytes of a line. */
typedef struct {
    u32 next; /* plus one */
    Moment moment;
    u16 bytes;
    u8 wave, kind;
} Use;

enum { USE_STORES = 1, USE_IS_ATOMIC = 2, USE_QUEUE_SHIFT = 2 };

/* One that some wave stores to. */
typedef struct {
    u64 key;
    u32 uses;
    u16 contended[CONFLICTS], flawed[CONFLICTS][FLAWS]; /* bytes */
    u16 loads[LINE_BYTES];                              /* how many plain ones each byte has had */
} SharedLine;

typedef struct {
    Arena arena;
    const History *history;
    HappensBefore *order;
    LineTable lines;
    VEC(Use) uses;
    u32 spare_use; /* the first of a list, plus one */
    Races races;
} Detector;

typedef void LineVisitor(Detector *detector, WaveMoment at, u64 key, u16 bytes);

static const Deed *deed_at(const History *history, WaveMoment at)
{
    return &history->waves[at.wave].deeds.at[at.moment];
}

/* Neighbouring lanes in one line make one visit. */
static inline void visit_lines(Detector *detector, WaveMoment at, LineVisitor *visit)
{
    const Deed *deed = deed_at(detector->history, at);
    const u64 *addresses = detector->history->addresses.at + deed->addresses;
    const u32 count = deed->is_uniform ? 1 : (u32)__builtin_popcountll(deed->lanes);
    u64 key = line_key(deed->space, addresses[0]);
    u16 bytes = 0;

    for (u32 i = 0; i < count; i++) {
        for (u32 done = 0; done < deed->bytes;) {
            const u64 address = addresses[i] + done;
            const u32 part = MIN(deed->bytes - done, LINE_BYTES - (u32)(address % LINE_BYTES));
            if (line_key(deed->space, address) != key) {
                visit(detector, at, key, bytes);
                key = line_key(deed->space, address);
                bytes = 0;
            }
            bytes |= (u16)(low_bits(part) << address % LINE_BYTES);
            done += part;
        }
    }
    visit(detector, at, key, bytes);
}

static void add_line(Detector *detector, WaveMoment at, u64 key, u16 bytes)
{
    (void)at;
    (void)bytes;
    line_get(&detector->lines, key, sizeof(SharedLine));
}

static void judge_conflict(Detector *detector, SharedLine *line, Race race)
{
    race.flaw = flaw_between(detector->order, race.first, race.second);
    line->contended[race.both_store] |= race.bytes;
    if (race.flaw == FLAWS)
        return;
    race.bytes &= (u16)~line->flawed[race.both_store][race.flaw];
    line->flawed[race.both_store][race.flaw] |= race.bytes;
    if (race.bytes)
        PUSH(&detector->arena, detector->races, race);
}

static void add_use(Detector *detector, SharedLine *line, Use use)
{
    u32 index = detector->spare_use;

    if (index) {
        detector->spare_use = detector->uses.at[index - 1].next;
    } else {
        PUSH(&detector->arena, detector->uses, use);
        index = detector->uses.count;
    }
    use.next = line->uses;
    detector->uses.at[index - 1] = use;
    line->uses = index;
}

static bool may_conflict(u8 kind, u8 other) { return (kind | other) & USE_STORES && !(kind & other & USE_IS_ATOMIC); }

/* A later access of the same wave and kind has no more edges than an earlier one, and so stands for it. */
static void use_line(Detector *detector, WaveMoment at, u64 key, u16 bytes)
{
    SharedLine *line = line_find(&detector->lines, key);
    const Deed *deed = deed_at(detector->history, at);
    const u8 kind = (u8)(deed->stores * USE_STORES | deed->is_atomic * USE_IS_ATOMIC | deed->queue << USE_QUEUE_SHIFT);
    u16 unseen = bytes;

    if (!line)
        return;
    for (u32 *link = &line->uses; *link;) {
        const u32 index = *link;
        Use *use = &detector->uses.at[index - 1];
        if (use->wave == at.wave && use->kind == kind) {
            unseen &= (u16) ~(use->moment == at.moment ? use->bytes : 0);
            use->bytes &= (u16)~bytes;
        } else if (use->wave != at.wave && use->bytes & bytes && may_conflict(kind, use->kind)) {
            judge_conflict(detector, line,
                           (Race){{use->wave, use->moment},
                                  at,
                                  .both_store = kind & use->kind & USE_STORES,
                                  .line = key,
                                  .bytes = use->bytes & bytes});
        }
        if (use->bytes) {
            link = &use->next;
            continue;
        }
        *link = use->next;
        use->next = detector->spare_use;
        detector->spare_use = index;
    }
    add_use(detector, line, (Use){.moment = at.moment, .bytes = bytes, .wave = (u8)at.wave, .kind = kind});
    if (!deed->stores && !deed->is_atomic)
        EACH_BIT(byte, unseen)
            line->loads[byte] = (u16)MIN(line->loads[byte] + 1, UINT16_MAX);
}

static void list_stored_lines(Detector *detector)
{
    const History *history = detector->history;

    for (u32 wave = 0; wave < history->wave_count; wave++) {
        for (Moment moment = 0; moment < history->waves[wave].deeds.count; moment++) {
            const Deed *deed = &history->waves[wave].deeds.at[moment];
            if (deed->kind == DEED_ACCESS && deed->stores)
                visit_lines(detector, (WaveMoment){wave, moment}, add_line);
        }
    }
}

/* Up to the wave's next barrier. Returns where it goes on. */
static Moment replay_phase(Detector *detector, WaveMoment at)
{
    const WaveHistory *own = &detector->history->waves[at.wave];

    for (; at.moment < own->deeds.count; at.moment++) {
        const Deed *deed = &own->deeds.at[at.moment];
        if (deed->kind == DEED_BARRIER)
            return at.moment + 1;
        if (deed->kind != DEED_ACCESS || deed->is_inert)
            continue;
        visit_lines(detector, at, use_line);
        if (deed->is_atomic)
            pass_atomic(detector->order, at);
    }
    return at.moment;
}

/* In the order in which the waves ran. */
static void detect(Detector *detector, const History *history, u32 phases, bool follows_atomics)
{
    Moment next[MOST_GROUP_WAVES] = {0};
    u32 most_barriers = 0;

    *detector = (Detector){.history = history, .lines.line_size = sizeof(SharedLine)};
    detector->order = happens_before_new(&detector->arena, history, follows_atomics);
    list_stored_lines(detector);
    for (u32 wave = 0; wave < history->wave_count; wave++)
        most_barriers = MAX(most_barriers, history->waves[wave].barriers.count);
    phases = MIN(phases, most_barriers + 1);
    for (u32 phase = 0; phase < phases; phase++)
        for (u32 wave = 0; wave < history->wave_count; wave++)
            next[wave] = replay_phase(detector, (WaveMoment){wave, next[wave]});
}

static void detector_free(Detector *detector)
{
    if (detector->order)
        happens_before_free(detector->order);
    arena_free(&detector->lines.arena);
    arena_free(&detector->arena);
}

Races find_races(Arena *arena, const History *history)
{
    Detector detector;
    Races races = {0};

    detect(&detector, history, history->whole_phases, true);
    EACH(race, detector.races)
        PUSH(arena, races, *race);
    detector_free(&detector);
    return races;
}

/* Those that two waves contend for, and never with this flaw or a worse. */
static u16 guarded_bytes(const SharedLine *line, bool both_store, Flaw flaw)
{
    u16 bytes = line->contended[both_store];

    for (Flaw worse = 0; worse <= flaw; worse++)
        bytes &= (u16)~line->flawed[both_store][worse];
    return bytes;
}

/* The same for all of LDS, as one line with one byte. */
static SharedLine whole_lds(const Detector *detector)
{
    SharedLine all = {0};

    for (u32 i = 0; i < detector->lines.count; i++) {
        const SharedLine *line = line_at(&detector->lines, i);
        if (key_space(line->key) != MEMORY_LDS)
            continue;
        for (u32 kind = 0; kind < CONFLICTS; kind++) {
            all.contended[kind] |= line->contended[kind] != 0;
            for (Flaw flaw = 0; flaw < FLAWS; flaw++)
                all.flawed[kind][flaw] |= line->flawed[kind][flaw] != 0;
        }
    }
    return all;
}

/* Besides the sizes, a race of the original's that the new code has on other bytes shows another layout. */
static bool lds_is_moved(const Detector *original, const Detector *changed)
{
    if (original->history->side->program->lds_size != changed->history->side->program->lds_size)
        return true;
    EACH(race, original->races) {
        const SharedLine *line = line_find(&changed->lines, race->line);
        if (key_space(race->line) == MEMORY_LDS && race->flaw == FLAW_UNORDERED &&
            !(line && line->flawed[race->both_store][FLAW_UNORDERED] & race->bytes))
            return true;
    }
    return false;
}

/* A compiler may add a load whose value it then drops: it widens one, hoists one out of a branch, or starts a
 * compare-and-swap loop with one. */
static u16 new_bytes(const Detector *original, const Detector *changed, const Race *race)
{
    const SharedLine *ours = line_find(&original->lines, race->line), *theirs = line_find(&changed->lines, race->line);
    u16 bytes = ours ? race->bytes & guarded_bytes(ours, race->both_store, race->flaw) : 0;

    if (!race->both_store)
        EACH_BIT(byte, bytes)
            if (theirs->loads[byte] > ours->loads[byte])
                bytes &= (u16) ~(1U << byte);
    return bytes;
}

static bool involves_atomic(const History *history, const Race *race)
{
    return deed_at(history, race->first)->is_atomic || deed_at(history, race->second)->is_atomic;
}

static Finding describe(Arena *arena, const Detector *detector, const Race *race, u16 bytes)
{
    const History *history = detector->history;
    const Deed *first = deed_at(history, race->first), *second = deed_at(history, race->second);
    const char *pair =
        arena_printf(arena, "%s of wave %u and %s of wave %u meet at %s address %#" PRIx64,
                     deed_text(arena, history, race->first.wave, race->first.moment), race->first.wave,
                     deed_text(arena, history, race->second.wave, race->second.moment), race->second.wave,
                     memory_space_name(key_space(race->line)), key_address(race->line) + (u64)__builtin_ctz(bytes));
    Finding finding = {RULE_RACE, "no barrier lies between two waves' accesses", deed_inst(history, second),
                       .earlier = deed_inst(history, first)};

    if (race->flaw == FLAW_UNORDERED) {
        finding.message = arena_printf(arena, "%s, with no barrier between them", pair);
        return finding;
    }
    const Edge edge = weak_edge(detector->order, race->first, race->second, race->flaw);
    const Lacks lacks = edge_lacks(&edge);
    finding.why = lack_name(lacks);
    finding.message = arena_printf(arena, "%s; %s is missing %s %s", pair, lack_text(arena, &edge, lacks),
                                   edge.half == HALF_RELEASE ? "before" : "after",
                                   deed_text(arena, history, edge.wave, edge.partner));
    return finding;
}

static Finding first_new_race(Arena *arena, const Detector *original, const Detector *changed)
{
    const bool is_moved = lds_is_moved(original, changed);
    const SharedLine lds = whole_lds(original);

    EACH(race, changed->races) {
        u16 bytes = 0;
        if (!is_moved || key_space(race->line) != MEMORY_LDS)
            bytes = new_bytes(original, changed, race);
        else if (guarded_bytes(&lds, race->both_store, race->flaw) && !involves_atomic(changed->history, race))
            bytes = race->bytes;
        if (bytes)
            return describe(arena, changed, race, bytes);
    }
    return (Finding){RULE_NONE};
}

/* What only the original's atomics order is left to the rule of ordering, which needs no second wave. */
Finding new_race(Arena *arena, const History *original, const History *changed)
{
    const u32 phases = MIN(original->whole_phases, changed->whole_phases);
    Detector ours = {0}, theirs;
    Finding finding = {RULE_NONE};

    detect(&theirs, changed, phases, true);
    if (theirs.races.count) {
        detect(&ours, original, phases, false);
        finding = first_new_race(arena, &ours, &theirs);
    }
    detector_free(&ours);
    detector_free(&theirs);
    return finding;
}
