#include "sim/step/step_list.h"

/* Up to the first instruction that starts after STEPS_OF_PART. A label within one has the serial of the next. */
static Steps part_from(Steps steps, u32 first)
{
    u32 end = MIN(first + STEPS_OF_PART, steps.count), last = end - 1;

    while (last > first && steps.at[last].kind == STEP_LABEL)
        last--;
    while (end < steps.count && (steps.at[end].kind == STEP_LABEL || steps.at[end].serial <= steps.at[last].serial))
        end++;
    return (Steps){steps.at + first, end - first};
}

static void add_page(Arena *arena, StepList *list, Steps part)
{
    PUSH(arena, list->pages, {0});
    page_pack(arena, &LAST(list->pages), part.at, part.count, sizeof(Step));
    list->paged_count += part.count;
    EACH(step, part)
        list->lasting_count += step_has(step, STEP_LASTS);
}

void page_steps(Arena *arena, StepList *list)
{
    if (list->latest.count < (is_paged(list) ? STEPS_OF_PART : MOST_PLAIN_STEPS))
        return;
    for (u32 first = 0; first < list->latest.count; first += LAST(list->pages).step_count)
        add_page(arena, list, part_from(list->latest, first));
    arena_free(&list->arena);
    list->latest = (Steps){0};
    RESERVE(&list->arena, list->latest, 2 * STEPS_OF_PART);
}

bool read_part(StepReader *reader)
{
    const StepList *list = reader->list;

    if (reader->owner && reader->page && !reader->plain)
        page_pack(reader->owner, &list->pages.at[reader->page - 1], reader->part.at, reader->part.count, sizeof(Step));
    reader->at = 0;
    if (reader->page < list->pages.count) {
        const Page *page = &list->pages.at[reader->page++];
        reader->part = (Steps){page_unpack(&reader->arena, page, &reader->room, sizeof(Step)), page->step_count};
        return true;
    }
    if (reader->plain == list->latest.count)
        return false;
    reader->part = part_from(list->latest, reader->plain);
    reader->plain += reader->part.count;
    return true;
}
