#include "isa/base.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { FIRST_CHUNK = 16 << 10, FIRST_CAPACITY = 4 };

struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t size;
    char bytes[];
};

void die_for_lack_of_memory(void)
{
    fputs("mirsim: out of memory\n", stderr);
    _Exit(2);
}

/* Large chunks are whole huge pages, which spares most of the page faults that a long function costs. */
static struct ArenaChunk *new_chunk(size_t *size)
{
    const size_t total = *size + sizeof(struct ArenaChunk), rounded = (total + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;

    if (total < HUGE_PAGE)
        return malloc(total);
    struct ArenaChunk *chunk = aligned_alloc(HUGE_PAGE, rounded);
    if (chunk)
        madvise(chunk, rounded, MADV_HUGEPAGE);
    *size = rounded - sizeof *chunk;
    return chunk;
}

void *arena_reserve_aligned(Arena *arena, size_t size, size_t alignment)
{
    struct ArenaChunk *chunk = arena->chunk;

    if (!chunk || arena->used + size + alignment > chunk->size) {
        const size_t usual = chunk ? MIN(chunk->size * 2, HUGE_PAGE - sizeof *chunk) : FIRST_CHUNK;
        size_t wanted = MAX(usual, size + alignment);

        chunk = new_chunk(&wanted);
        if (!chunk)
            die_for_lack_of_memory();
        *chunk = (struct ArenaChunk){arena->chunk, wanted};
        *arena = (Arena){chunk, 0};
    }
    const size_t start = arena->used + (-(uintptr_t)(chunk->bytes + arena->used) & (alignment - 1));
    arena->used = start + size;
    return chunk->bytes + start;
}

void *arena_alloc_aligned(Arena *arena, size_t size, size_t alignment)
{
    return memset(arena_reserve_aligned(arena, size, alignment), 0, size);
}

void *arena_alloc(Arena *arena, size_t size) { return arena_alloc_aligned(arena, size, sizeof(u64)); }

void *arena_reserve(Arena *arena, size_t size) { return arena_reserve_aligned(arena, size, sizeof(u64)); }

void *arena_copy(Arena *arena, const void *from, size_t size)
{
    void *copy = arena_reserve_aligned(arena, size, sizeof(u64));
    return size ? memcpy(copy, from, size) : copy;
}

char *arena_text(Arena *arena, const char *from, size_t length)
{
    char *text = arena_reserve_aligned(arena, length + 1, 1);
    text[length] = '\0';
    return memcpy(text, from, length);
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);

    char *text = arena_reserve_aligned(arena, size, 1);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_grow(Arena *arena, const void *items, u32 count, u32 *capacity, u32 wanted, size_t item_size)
{
    *capacity = MAX(MAX(wanted, *capacity * 2), FIRST_CAPACITY);
    void *grown = arena_reserve_aligned(arena, *capacity * item_size, sizeof(u64));
    return count ? memcpy(grown, items, count * item_size) : grown;
}

void arena_free(Arena *arena)
{
    for (struct ArenaChunk *chunk = arena->chunk, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
    *arena = (Arena){0};
}

void arena_absorb(Arena *arena, Arena other)
{
    struct ArenaChunk *oldest = arena->chunk;

    while (oldest->previous)
        oldest = oldest->previous;
    oldest->previous = other.chunk;
}

void release_pages(void *start, void *end)
{
    const size_t size = (size_t)((char *)end - (char *)start), skipped = -(uintptr_t)start % HUGE_PAGE;

    if (size >= skipped + HUGE_PAGE)
        madvise((char *)start + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_DONTNEED);
}
