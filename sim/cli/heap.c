#include "sim/cli/heap.h"

#include "isa/base.h"

#include <malloc.h>
#include <sys/mman.h>

enum { LARGEST_HEAP_BLOCK = 32 << 20, MOST_IDLE_HEAP = 256 << 20, FIRST_HEAP = 24 << 20 };

void *heap_prepare(void)
{
    /* Arenas come and go for each pass and function: keeping their memory saves faulting it in again. */
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    mallopt(M_TRIM_THRESHOLD, MOST_IDLE_HEAP);

    /* One huge page costs less than fifty small ones. The part of the block before the first is kept out of use. */
    char *block = malloc(FIRST_HEAP);
    if (!block)
        return NULL;
    const size_t padding = HUGE_PAGE - (uintptr_t)block % HUGE_PAGE;
    madvise(block + padding, FIRST_HEAP - HUGE_PAGE, MADV_HUGEPAGE);
    return realloc(block, padding) ?: block;
}
