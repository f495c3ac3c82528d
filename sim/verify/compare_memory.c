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

#define EACH_WRITTEN_WORD(line, word, side) \
    for (const Line *line = (const Line *)(side)->memory.lines.lines; \
         line && line < (const Line *)line_at(&(side)->memory.lines, (side)->memory.lines.count); line++) \
        for (u32 word = 0; word < LINE_BYTES / 4; word++) \
            if (bytes_of_word(line->written, word) && \
                !is_hidden(side, key_space(line->key), key_address(line->key) + word * 4ULL))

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

static bool stores_differ(Search *search, u32 writer)
{
    const Side *other = search->sides[!writer];
    const Line *twin = NULL;

    EACH_WRITTEN_WORD(line, word, search->sides[writer]) {
        const Spot spot = {.space = key_space(line->key), .place = key_address(line->key) + word * 4ULL},
                   spots[] = {spot, spot};
        twin = twin && twin->key == line->key ? twin : line_find(&other->memory.lines, line->key);
        if (writer)
            note_added_store(search, line, twin, word, spots);
        /* The original's turn has seen to the words that both have written. */
        if (writer && twin && bytes_of_word(twin->written, word))
            continue;
        if (twin && twin->written == line->written &&
            !memcmp(twin->bytes + (size_t)word * 4, line->bytes + (size_t)word * 4, 4) &&
            (!search->shadow || needs_no_look(search, spot_openness(search->shadow, spot).mark)))
            continue;
        if (word_differs(search, spots, spot_value(search->sides[0], spot), spot_value(search->sides[1], spot), ~0U))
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

bool memory_shows_something(Side *side, const Shadow *shadow)
{
    sparse_settle(&side->memory);
    EACH_WRITTEN_WORD(line, word, side) {
        const u64 place = key_address(line->key) + word * 4ULL;
        const u32 undefined = shadow ? shadow_memory_word(shadow, key_space(line->key), place).undefined : 0;
        EACH_BIT(byte, bytes_of_word(line->written, word))
            if ((u8) ~(undefined >> byte * 8))
                return true;
    }
    return false;
}
