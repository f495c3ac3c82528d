#include "sim/driver/llc/isolate.h"

/* Each costs the whole time limit. */
enum { MOST_HANGS = 32 };

typedef struct {
    Arena *arena;
    Strings functions;
    Attempt *attempt;
    void *context;
    LlcFailure *failures;
    bool *is_kept;
    u32 cleared; /* the functions before this one compile together, less those with failures */
    u32 hangs;
} Search;

static LlcFailure try_range(Search *search, u32 first, u32 end)
{
    for (u32 i = 0; i < search->functions.count; i++)
        search->is_kept[i] = i >= first && i < end && !search->failures[i].kind;
    const LlcFailure failure = search->attempt(search->context, search->is_kept);
    search->hangs += failure.kind == LLC_HUNG;
    return failure;
}

/* The number of functions where llc names none that is left. */
static u32 named_culprit(const Search *search, LlcFailure failure)
{
    for (u32 i = 0; i < search->functions.count; i++)
        if (failure.function && !search->failures[i].kind && equals(search->functions.at[i], failure.function))
            return i;
    return search->functions.count;
}

/* The first function that cannot join those before it. Steps double until one fails, since that is cheap both where
 * culprits are rare and where they are many; then they halve. `failure` is that of all, and becomes the culprit's. */
static u32 first_culprit(Search *search, LlcFailure *failure)
{
    u32 failing = search->functions.count;

    for (u32 step = 1; search->cleared + 1 < failing; step = MIN(2 * step, failing)) {
        const u32 end = search->cleared + MIN(step, (failing - search->cleared) / 2);
        const LlcFailure seen = try_range(search, 0, end);
        if (seen.kind) {
            *failure = seen;
            failing = end;
        } else {
            search->cleared = end;
        }
    }
    return failing - 1;
}

/* A crash that llc lays at no function's door is that of all that are left. */
static void give_up(Search *search, LlcFailure failure)
{
    const u32 named = named_culprit(search, failure), count = search->functions.count;
    const bool is_shared = named == count && (failure.kind != LLC_HUNG || count == 1);
    const LlcFailure undecided = {
        LLC_GAVE_NOTHING,
        arena_printf(search->arena, "the file could not be compiled in parts, and as a whole %s", failure.reason)};

    if (named < count)
        search->failures[named] = failure;
    for (u32 i = search->cleared; i < count; i++)
        if (!search->failures[i].kind)
            search->failures[i] = is_shared ? failure : undecided;
}

/* Returns whether it found one. */
static bool remove_culprit(Search *search, LlcFailure failure)
{
    u32 culprit = named_culprit(search, failure);

    if (search->hangs >= MOST_HANGS || search->cleared == search->functions.count)
        return false;
    if (culprit == search->functions.count) {
        culprit = first_culprit(search, &failure);
        /* Cutting functions out may itself have broken the text. */
        if (search->failures[culprit].kind || failure.kind == LLC_UNREADABLE)
            return false;
        /* It may be only the sum of many functions that takes too long. */
        if (failure.kind == LLC_HUNG && culprit && !try_range(search, culprit, culprit + 1).kind)
            return false;
        search->cleared = culprit + 1;
    }
    search->failures[culprit] = failure;
    return true;
}

LlcFailure isolate(Arena *arena, Strings functions, LlcFailure whole, Attempt *attempt, void *context,
                   LlcFailure *failures)
{
    Search search = {arena, functions, attempt, context, failures, NEW(arena, bool, functions.count)};
    const LlcFailure bare = try_range(&search, 0, 0);

    if (bare.kind == whole.kind && equals(bare.reason, whole.reason)) {
        whole.needs_no_function = true;
        if (bare.is_fatal_error && bare.kind == LLC_CRASHED)
            whole.kind = LLC_REFUSED;
        return whole;
    }
    LlcFailure last = whole;
    for (;;) {
        const LlcFailure failure = try_range(&search, 0, functions.count);
        if (!failure.kind)
            break;
        if (failure.kind != LLC_UNREADABLE)
            last = failure;
        if (failure.kind == LLC_UNREADABLE || !remove_culprit(&search, failure)) {
            give_up(&search, last);
            break;
        }
    }
    return (LlcFailure){LLC_SUCCEEDED};
}
