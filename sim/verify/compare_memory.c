/* What two runs stored, outside what is private to each. */
#include "sim/verify/search.h"

static bool is_hidden(const Side *side, MemorySpace space, u64 place)
{
    if (space != MEMORY_PRIVATE && space != MEMORY_LDS)
        return false;
    if (space == MEMORY_LDS && side->setup->lds_is_private)
        return true;
    const Extent hidden = space == MEMORY_PRIVATE ? side->memory.frame : side->memory.foreign_lds;
    return (u32)place + 3 >= hidden.start && (u32)place < hidden.end && hidden.end > hidden.start;
}

static u32 bytes_of_word(u16 bytes, u32 word) { return (u32)bytes >> word * 4 & 15U; }

static bool shows_word(const Side *side, const Line *line, u32 word)
{
    return bytes_of_word(line->written, word) &&
           !is_hidden(side, key_space(line->key), key_address(line->key) + word * 4ULL);
}

/* Even the value that was there would undo another thread's store. An atomic on the whole word would not. */
static void note_added_store(Search *search, const Line *line, const Line *twin, u32 word, const Spot *spots)
{
    const u32 added = bytes_of_word(line->written_plainly & (u16) ~(twin ? twin->written : 0), word);

    if (added && !search->added_store.kind && spots[1].space != MEMORY_PRIVATE)
        search->added_store = (Difference){DIFFERS_IN_ACCESS,
                                           -1,
                                           .spots = {spots[0], spots[1]},
                                           .is_in_memory = true,
                                           .bits = 0xffU << __builtin_ctz(added) * 8,
                                           .deed = "stores to bytes that the original leaves alone"};
}

static bool word_in_line_differs(Search *search, const Line *line, const Line *twin, u32 word, u32 writer)
{
    const Spot spot = {.space = key_space(line->key), .place = key_address(line->key) + word * 4ULL},
               spots[] = {spot, spot};

    if (writer)
        note_added_store(search, line, twin, word, spots);
    /* The original's turn has seen to the words that both have written. */
    if (writer && twin && bytes_of_word(twin->written, word))
        return false;
    if (twin && twin->written == line->written &&
        !memcmp(twin->bytes + (size_t)word * 4, line->bytes + (size_t)word * 4, 4) &&
        (!search->shadow || needs_no_look(search, spot_openness(search->shadow, spot).mark)))
        return false;
    return word_differs(search, spots, spot_value(search->sides[0], spot), spot_value(search->sides[1], spot), ~0U);
}

/* Whether no equal words need a look. */
static bool equality_suffices(const Search *search)
{
    return !search->shadow || needs_no_look(search, (Mark){search->shadow->stored_forms});
}

static bool stores_differ(Search *search, u32 writer)
{
    const Side *side = search->sides[writer];
    const LineTable *ours = &side->memory.lines, *theirs = &search->sides[!writer]->memory.lines;
    const bool skips_equals = writer || equality_suffices(search);

    for (u32 i = 0; i < ours->count; i++) {
        const Line *line = line_at(ours, i), *twin = i < theirs->count ? line_at(theirs, i) : NULL;
        if (!twin || twin->key != line->key)
            twin = line_find(theirs, line->key);
        if (twin && twin->written == line->written && skips_equals &&
            (writer || !memcmp(twin->bytes, line->bytes, LINE_BYTES)))
            continue;
        for (u32 word = 0; word < LINE_BYTES / 4; word++)
            if (shows_word(side, line, word) && word_in_line_differs(search, line, twin, word, writer))
                return true;
    }
    return false;
}

bool memory_differs(Search *search)
{
    if (!search->shadow && sparse_same_stores(&search->sides[0]->memory, &search->sides[1]->memory))
        return false;
    sparse_settle(&search->sides[0]->memory);
    sparse_settle(&search->sides[1]->memory);
    return stores_differ(search, 0) || stores_differ(search, 1);
}

static bool word_shows_something(const Line *line, u32 word, const Shadow *shadow)
{
    const u64 place = key_address(line->key) + word * 4ULL;
    const u32 undefined = shadow ? shadow_memory_word(shadow, key_space(line->key), place).undefined : 0;

    EACH_BIT(byte, bytes_of_word(line->written, word))
        if ((u8) ~(undefined >> byte * 8))
            return true;
    return false;
}

bool memory_shows_something(Side *side, const Shadow *shadow)
{
    sparse_settle(&side->memory);
    for (u32 i = 0; i < side->memory.lines.count; i++) {
        const Line *line = line_at(&side->memory.lines, i);
        for (u32 word = 0; word < LINE_BYTES / 4; word++)
            if (shows_word(side, line, word) && word_shows_something(line, word, shadow))
                return true;
    }
    return false;
}
