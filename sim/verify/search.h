/* The state of one search for a difference, shared by the files that each compare one kind of thing. */
#pragma once

#include "sim/verify/callees.h"
#include "sim/verify/compare.h"

typedef struct {
    Side *sides[2];
    const Shadow *shadow;
    const Shadow *new_shadow; /* where set, only its poison is looked for */
    Doubts *doubts;
    u32 wave;
    Difference difference;
    Difference added_store; /* which counts only if nothing else differs */

    /* Where the new code has been found to keep the original's stack objects. */
    u64 is_placed;
    u32 starts[MOST_ESCAPING_OBJECTS];
} Search;

/* compare_words.c: each sets the search's difference where it returns true. */
bool word_differs(Search *search, const Spot *spots, u32 expected, u32 got, u32 valid);
/* Of a row that differs. Where undefined bits excuse every lane, the first that differs stands for all. */
u64 lanes_to_look_at(const Search *search, Spot spot, const u32 *expected, const u32 *got, u32 valid, u64 lanes);
/* Whether equal words of this form can be passed over. */
bool needs_no_look(const Search *search, Mark mark);

/* compare_events.c, compare_memory.c, compare_accesses.c and compare_order.c */
bool events_differ(Search *search, EventKind kind);
bool exec_differs(Search *search);
bool memory_differs(Search *search);
bool memory_shows_something(Side *side, const Shadow *shadow);
bool accesses_differ(Search *search);
bool order_differs(Search *search);

static inline bool found(Search *search, Difference difference)
{
    search->difference = difference;
    return true;
}
