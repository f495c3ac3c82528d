/* A program with pages is bound into pages too, and a wave unpacks each as it comes to it. The steps that last stay
 * outside, with a STEP_PAGED for each straight run between them. */
#include "sim/exec/simplify.h"
#include "sim/exec/wave.h"

/* So that a program that only just has pages is only a little slower. To explain a mismatch takes eight executables. */
enum { MOST_UNPACKED_BYTES = 24 << 20 };

static const BoundStep *unpack(Arena *arena, const BoundPage *page, PageRoom *room)
{
    return (const BoundStep *)page_unpack(arena, &page->page, room, sizeof(BoundStep));
}

static const BoundStep *steps_in_window(Wave *wave, const BoundPage *page)
{
    Paging *paging = &wave->paging;

    for (u32 i = 0; i < WINDOWS; i++)
        if (paging->windows[i].page == page)
            return (const BoundStep *)paging->windows[i].room.at;
    /* Code that never comes back needs one only, which then stays in the host's caches. */
    PageWindow *window = &paging->windows[wave->program->has_loops ? paging->turns++ % WINDOWS : 0];
    window->page = page;
    return unpack(&wave->arena, page, &window->room);
}

static const Step *enter_page(Wave *wave, const Step *step)
{
    Paging *paging = &wave->paging;
    const BoundPage *page = &wave->executable->pages.at[step->page];

    paging->steps = page->unpacked ?: steps_in_window(wave, page);
    paging->first_number = page->first_number;
    paging->resume = step_after(step);
    return &paging->steps[step->first_in_page].step;
}

static const Step *leave_page(Wave *wave, const Step *step)
{
    (void)step;
    return wave->paging.resume;
}

static BoundStep paged_step(u32 serial, Handler *run)
{
    return (BoundStep){{.mask = SLOT_ALL, .serial = serial, .kind = STEP_PAGED}, run};
}

void page_bound_steps(Binder *binder, BoundSteps *kept)
{
    Executable *executable = binder->executable;
    const BoundStep *bound = executable->steps.at, *end = bound + executable->steps.count;
    const BoundPage *last = executable->pages.count ? &LAST(executable->pages) : NULL;
    BoundPage made = {.first_number = last ? last->first_number + last->page.step_count : 0};
    BoundSteps paged = {arena_reserve(&binder->part, (executable->steps.count + 1) * sizeof(BoundStep))};

    while (bound < end) {
        if (step_has(&bound->step, STEP_LASTS)) {
            kept->at[kept->count++] = *bound++;
            continue;
        }
        BoundStep entry = paged_step(bound->step.serial, enter_page);
        entry.step.page = executable->pages.count;
        entry.step.first_in_page = paged.count;
        kept->at[kept->count++] = entry;
        while (bound < end && !step_has(&bound->step, STEP_LASTS))
            paged.at[paged.count++] = *bound++;
        paged.at[paged.count++] = paged_step(bound[-1].step.serial, leave_page);
    }
    page_pack(&executable->arena, &made.page, &paged.at->step, paged.count, sizeof(BoundStep));
    binder->paged_bytes += made.page.unpacked_size;
    if (binder->paged_bytes <= MOST_UNPACKED_BYTES)
        made.unpacked = unpack(&executable->arena, &made, &(PageRoom){0});
    PUSH(&executable->arena, executable->pages, made);
}
