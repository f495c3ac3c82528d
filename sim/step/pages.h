/* A program's steps. Those of a long one are kept in pages, each of which holds its distinct steps once: most work on
 * temporaries, and so are the same for all instructions of a kind. */
#pragma once

#include "sim/step/step.h"

typedef VEC(Step) Steps;

enum { STEPS_OF_PAGE = 1 << 13 };

typedef struct {
    Steps distinct; /* with no serial */
    VEC(struct PageEntry {
        u32 serial;
        u32 step;
    }) entries;
} StepPage;

typedef struct {
    VEC(StepPage) pages;
    u32 paged_count;
    Steps latest; /* as they are, after those of the pages */
} StepList;

static inline u32 step_count(const StepList *list) { return list->paged_count + list->latest.count; }
/* Moves the latest steps to a new page, all but the very last. */
void add_step_page(Arena *arena, StepList *list);

typedef struct {
    const StepList *list;
    u32 page, at;
    Step copy;
} StepReader;

/* NULL at the end. The step lasts until the next is read. */
static inline const Step *read_step(StepReader *reader)
{
    const StepList *list = reader->list;

    if (reader->page == list->pages.count)
        return reader->at < list->latest.count ? &list->latest.at[reader->at++] : NULL;

    const StepPage *page = &list->pages.at[reader->page];
    const struct PageEntry entry = page->entries.at[reader->at++];
    reader->copy = page->distinct.at[entry.step];
    reader->copy.serial = entry.serial;
    if (reader->at == page->entries.count) {
        reader->page++;
        reader->at = 0;
    }
    return &reader->copy;
}

#define EACH_STEP(step, list) \
    for (StepReader step##_reader = {&(list)}, *step##_once = &step##_reader; step##_once; step##_once = NULL) \
        for (const Step *step; (step = read_step(&step##_reader));)

/* Where the steps are held, for those who change all that are alike: `index` goes up to the number of pages. */
static inline Steps held_steps(const StepList *list, u32 index)
{
    return index < list->pages.count ? list->pages.at[index].distinct : list->latest;
}
