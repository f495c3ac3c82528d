#include "sim/driver/reduction.h"

#include "isa/names.h"
#include "sim/driver/clock.h"
#include "sim/driver/symptom.h"

#include <stdlib.h>
#include <xxhash.h>

/* Candidates go to the optimizer in lots, since starting llc costs as much as compiling twenty small functions. A lot
 * is twice the last while none fails. Each function that crashes costs further runs, so those lots start smaller. */
enum { FIRST_LOT = 16, FIRST_LOT_OF_CRASHES = 4, LARGEST_LOT = 128, MOST_LOT_BYTES = 1 << 18 };

typedef struct {
    Arena *arena;
    const ReductionSettings *settings;
    Cause alarm;
    const char *cause;
    bool confirms; /* each step, on the candidate alone */
    Names passed;  /* the hashes of the texts that did not fail */
} Reduction;

static Compilation *compile_text(const ReductionSettings *settings, const char *text)
{
    return compilation_open(settings->optimizer, (InputFile){settings->language->path, text, strlen(text)});
}

Compilation *compile_specimen(const ReductionSettings *settings, Specimen specimen)
{
    return compile_text(settings, specimen.text);
}

Screening screen_specimen(Arena *arena, const ReductionSettings *settings, Specimen specimen)
{
    Compilation *compilation = compile_specimen(settings, specimen);
    const Screening screening = compilation->error
                                    ? (Screening){{VERDICT_INCONCLUSIVE}, arena_printf(arena, "%s", compilation->error)}
                                    : screen_function(arena, settings->judging, compilation, specimen.function);

    compilation_close(compilation);
    return screening;
}

static bool has_time(const Reduction *r) { return seconds_now() < r->settings->deadline; }

static bool fails_in(const Reduction *r, Compilation *compilation, const char *function)
{
    Arena arena = {0};
    const Screening screening = screen_function(&arena, r->settings->judging, compilation, function);
    const bool is_same = cause_is_same_kind(screening.cause, r->alarm);

    arena_free(&arena);
    return is_same;
}

static bool fails_alone(const Reduction *r, Specimen specimen, const char *cause)
{
    Compilation *compilation = compile_specimen(r->settings, specimen);
    Arena arena = {0};
    bool fails = !compilation->error && fails_in(r, compilation, specimen.function);

    if (fails && cause)
        fails = cause_covers(
            cause, judge_function(&arena, r->settings->judging, compilation, specimen.function).result.cause ?: "");
    arena_free(&arena);
    compilation_close(compilation);
    return fails;
}

static u64 hash_of(Specimen specimen) { return XXH3_64bits(specimen.text, strlen(specimen.text)); }

/* Returns whether it is new. */
static bool add_hash(Arena *arena, Names *set, u64 hash)
{
    const bool is_new = !names_find(set, (const char *)&hash, sizeof hash);

    if (is_new)
        names_add(arena, set, arena_copy(arena, &hash, sizeof hash), sizeof hash, set);
    return is_new;
}

/* NULL where they cannot be compiled together. */
static Compilation *compile_lot(Arena *arena, const Reduction *r, Specimens lot, Strings *names)
{
    for (u32 i = 0; i < lot.count; i++)
        PUSH(arena, *names, arena_printf(arena, "candidate_%u", i));
    const char *text = lot.count > 1 ? r->settings->language->join(arena, lot, *names, r->settings->target) : NULL;
    Compilation *compilation = text ? compile_text(r->settings, text) : NULL;

    if (compilation && !compilation->error)
        compilation_prepare(compilation);
    if (!compilation || !compilation->error)
        return compilation;
    compilation_close(compilation);
    return NULL;
}

/* The first that fails, or NULL. */
static const Specimen *try_lot(Arena *arena, Reduction *r, Specimens lot)
{
    Strings names = {0};
    Compilation *together = compile_lot(arena, r, lot, &names);
    const Specimen *found = NULL;

    /* What keeps a lot from compiling is most often one of its parts. */
    if (!together && lot.count > 1) {
        const u32 half = lot.count / 2;
        return try_lot(arena, r, (Specimens){lot.at, half})
                   ?: try_lot(arena, r, (Specimens){lot.at + half, lot.count - half});
    }
    for (u32 i = 0; !found && i < lot.count && has_time(r); i++) {
        const bool is_hopeful = !together || fails_in(r, together, names.at[i]);
        const bool is_trusted = together && !r->confirms;
        if (is_hopeful && (is_trusted || fails_alone(r, lot.at[i], r->confirms ? r->cause : NULL)))
            found = &lot.at[i];
        else
            add_hash(r->arena, &r->passed, hash_of(lot.at[i]));
    }
    compilation_close(together);
    return found;
}

static int by_size(const void *a, const void *b)
{
    const Specimen *x = a, *y = b;
    return x->size != y->size ? (x->size > y->size) - (x->size < y->size) : strcmp(x->text, y->text);
}

/* The smallest that fails, or NULL. */
static const Specimen *try_page(Arena *arena, Reduction *r, Specimens offered)
{
    u32 room = r->alarm.verdict == VERDICT_CRASH ? FIRST_LOT_OF_CRASHES : FIRST_LOT;
    Specimens lot = {0};
    size_t bytes = 0;
    Names seen = {0};

    if (offered.count)
        qsort(offered.at, offered.count, sizeof *offered.at, by_size);
    EACH(candidate, offered) {
        const u64 hash = hash_of(*candidate);
        if (names_find(&r->passed, (const char *)&hash, sizeof hash) || !add_hash(arena, &seen, hash))
            continue;
        PUSH(arena, lot, *candidate);
        bytes += strlen(candidate->text);
        if (lot.count < room && bytes < MOST_LOT_BYTES && !r->alarm.is_hang)
            continue;
        const Specimen *found = try_lot(arena, r, lot);
        if (found || !has_time(r))
            return found;
        lot.count = 0;
        bytes = 0;
        room = MIN(2 * room, (u32)LARGEST_LOT);
    }
    return lot.count ? try_lot(arena, r, lot) : NULL;
}

static Specimen copy_of(Arena *arena, Specimen specimen)
{
    return (Specimen){arena_printf(arena, "%s", specimen.text), arena_printf(arena, "%s", specimen.function),
                      specimen.size, arena_printf(arena, "%s", specimen.operations)};
}

/* Adds each step to `steps`, until no cut of the last fails. */
static void shrink(Reduction *r, Specimens *steps)
{
    u32 page = 0;
    bool is_settled = true; /* no page before this one has a cut that fails */

    while (has_time(r)) {
        Arena arena = {0};
        Specimens offered = {0};
        const bool has_page = r->settings->language->cut(&arena, LAST(*steps), r->settings->target, page, &offered);
        const Specimen *found = try_page(&arena, r, offered);
        if (found)
            PUSH(r->arena, *steps, copy_of(r->arena, *found));
        arena_free(&arena);
        if (!has_page && is_settled)
            return;
        if (!found)
            page = has_page ? page + 1 : 0;
        if (found || !has_page)
            is_settled = !page;
    }
}

Specimen reduce_alarm(Arena *arena, const ReductionSettings *settings, Specimen specimen, Cause alarm,
                      const char *cause)
{
    Reduction r = {arena, settings, alarm, cause};
    Specimens steps = {0};

    PUSH(arena, steps, specimen);
    shrink(&r, &steps);
    if (steps.count == 1 || fails_alone(&r, LAST(steps), cause))
        return LAST(steps);

    /* Some step failed only in its lot's company, or slipped to another cause. Go on with care from the one before. */
    u32 sound = 0;
    for (u32 unsound = steps.count - 1; sound + 1 < unsound;) {
        const u32 middle = (sound + unsound) / 2;
        if (fails_alone(&r, steps.at[middle], cause))
            sound = middle;
        else
            unsound = middle;
    }
    steps.count = sound + 1;
    r.confirms = true;
    shrink(&r, &steps);
    return LAST(steps);
}
