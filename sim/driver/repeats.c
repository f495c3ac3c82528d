#include "sim/driver/repeats.h"

/* Two bugs can have one cause, and then show as examples that need different operations. */
enum { MOST_EXAMPLES = 3 };

static bool has_word(const char *words, const char *word, size_t length)
{
    for (const char *at = words; *at; at += strspn(at, " ")) {
        const size_t own = strcspn(at, " ");
        if (own == length && !strncmp(at, word, length))
            return true;
        at += own;
    }
    return false;
}

static bool has_all_words(const char *words, const char *wanted)
{
    for (const char *at = wanted; *at; at += strspn(at, " ")) {
        const size_t length = strcspn(at, " ");
        if (!has_word(words, at, length))
            return false;
        at += length;
    }
    return true;
}

/* The one with most repeats, or NULL. */
static Pattern *pattern_of(Patterns known, Cause alarm, const char *operations)
{
    Pattern *found = NULL;

    EACH(pattern, known)
        if (equals(pattern->kind, alarm.kind) && has_all_words(operations, pattern->operations) &&
            (!found || pattern->repeats > found->repeats))
            found = pattern;
    return found;
}

bool is_likely_repeat(Patterns known, Cause alarm, const char *operations, u64 draw)
{
    const Pattern *pattern = pattern_of(known, alarm, operations);

    /* Trying a hang again would cost the whole time limit. */
    return pattern && (alarm.is_hang || draw % (2 + (u64)pattern->repeats * pattern->repeats));
}

bool haul_add(Haul *haul, Cause alarm, const char *operations, const char *cause)
{
    Arena *arena = haul->arena;
    /* The kind of any other alarm already names a rule or a message. */
    const char *needed = alarm.verdict == VERDICT_MISMATCH ? operations : "";
    Pattern *pattern = pattern_of(haul->patterns, alarm, needed);
    u32 *examples = names_get(&haul->examples, cause);

    if (!examples) {
        examples = NEW(arena, u32, 1);
        names_add(arena, &haul->examples, arena_printf(arena, "%s", cause), strlen(cause), examples);
        haul->causes++;
    }
    const bool is_kept = !*examples || (!pattern && *examples < MOST_EXAMPLES);
    *examples += is_kept;
    if (pattern)
        pattern->repeats += !is_kept;
    /* Wrong code that needs no operation is like any other. */
    else if (*needed || alarm.verdict != VERDICT_MISMATCH)
        PUSH(arena, haul->patterns,
             {arena_printf(arena, "%s", alarm.kind), arena_printf(arena, "%s", needed), is_kept ? 0 : 1});
    return is_kept;
}
