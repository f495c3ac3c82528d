/* A program's steps. Once they are too many to hold as they are, all are kept in pages. */
#pragma once

#include "sim/step/pages.h"

typedef VEC(Step) Steps;

enum { MOST_PLAIN_STEPS = 3 << 18, STEPS_OF_PART = 1 << 12 };

typedef struct {
    VEC(Page) pages;
    u32 paged_count, lasting_count; /* of the steps in them; the second of those with STEP_LASTS */
    Steps latest;                   /* as they are, after those of the pages */
    Arena arena;                    /* has the latest, and the payloads of those without STEP_LASTS */
} StepList;

static inline u32 step_count(const StepList *list) { return list->paged_count + list->latest.count; }
static inline bool is_paged(const StepList *list) { return list->pages.count; }
/* Between instructions: moves the latest steps to pages, if it is time to. */
void page_steps(Arena *arena, StepList *list);

/* Set `list`, and zero the rest. */
typedef struct {
    const StepList *list;
    Arena *owner;    /* of the list, where the steps may be changed; all must then be read */
    u32 page, plain; /* how many of each have been read */
    Steps part;
    u32 at; /* in the part */
    PageRoom room;
    Arena arena;
} StepReader;

/* Sets `part` to some thousands of steps that make whole instructions. They last until the next are read. */
bool read_part(StepReader *reader);
static inline void end_reading(StepReader *reader) { arena_free(&reader->arena); }

static inline Step *read_step(StepReader *reader)
{
    return reader->at < reader->part.count || read_part(reader) ? &reader->part.at[reader->at++] : NULL;
}

#define READ_STEPS(type, step, ...) \
    for (StepReader step##_reader __attribute__((cleanup(end_reading))) = {__VA_ARGS__}, \
                                  *step##_once = &step##_reader; \
         step##_once; step##_once = NULL) \
        for (type * step; (step = read_step(&step##_reader));)
#define EACH_STEP(step, list) READ_STEPS(const Step, step, &(list))
/* For those who change steps, or their payloads. */
#define EACH_STEP_TO_CHANGE(step, program) READ_STEPS(Step, step, &(program)->steps, &(program)->arena)
