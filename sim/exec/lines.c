#include "sim/exec/lines.h"

/* A collision costs a mispredicted branch, so a table has spare buckets while they fit the cache. */
enum { SPARSEST = 16, MOST_SPARSE_BUCKETS = 1 << 16 };

void lines_grow(LineTable *table, u32 capacity)
{
    Arena old = table->arena;
    const u8 *lines = table->lines;

    table->arena = (Arena){0};
    table->capacity = round_up_to_power(MAX(capacity, 64U));
    table->lines = arena_reserve(&table->arena, table->capacity * table->line_size);
    table->bucket_mask = MAX(2 * table->capacity, MIN(SPARSEST * table->capacity, MOST_SPARSE_BUCKETS)) - 1;
    table->buckets = NEW(&table->arena, u32, table->bucket_mask + 1);
    table->floor = 0;
    if (lines)
        memcpy(table->lines, lines, table->count * table->line_size);
    for (u32 i = 0; i < table->count; i++)
        *line_bucket(table, *(const u64 *)line_at(table, i)) = i + 1;
    arena_free(&old);
}

void lines_clear(LineTable *table)
{
    table->floor += table->count;
    table->count = 0;
    if (table->floor > UINT32_MAX / 2) {
        memset(table->buckets, 0, (table->bucket_mask + 1ULL) * sizeof *table->buckets);
        table->floor = 0;
    }
}
