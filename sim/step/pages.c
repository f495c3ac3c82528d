#include "sim/step/pages.h"

#include <xxhash.h>

/* Each slot of `table` has a step's index plus one, or 0. Names would add some 7% to the check of a long function. */
static u32 index_among(Steps *distinct, u32 *table, u32 table_size, Step step)
{
    u32 slot = (u32)XXH3_64bits(&step, sizeof step) & (table_size - 1);

    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): bytes that differ for nothing only cost a copy */
    while (table[slot] && memcmp(&distinct->at[table[slot] - 1], &step, sizeof step) != 0)
        slot = (slot + 1) & (table_size - 1);
    if (!table[slot]) {
        distinct->at[distinct->count++] = step;
        table[slot] = distinct->count;
    }
    return table[slot] - 1;
}

void add_step_page(Arena *arena, StepList *list)
{
    const u32 count = list->latest.count - 1, table_size = round_up_to_power(2 * count);
    Arena scratch = {0};
    u32 *table = NEW(&scratch, u32, table_size);
    /* They are gathered where they lie, behind the one that is read. */
    StepPage page = {{list->latest.at}};

    RESERVE(arena, page.entries, count);
    for (u32 i = 0; i < count; i++) {
        Step step = list->latest.at[i];
        const u32 serial = step.serial;
        step.serial = 0;
        page.entries.at[page.entries.count++] =
            (struct PageEntry){serial, index_among(&page.distinct, table, table_size, step)};
    }
    page.distinct.at = arena_copy(arena, page.distinct.at, page.distinct.count * sizeof(Step));
    PUSH(arena, list->pages, page);
    list->paged_count += count;
    list->latest.at[0] = LAST(list->latest);
    list->latest.count = 1;
    arena_free(&scratch);
}
