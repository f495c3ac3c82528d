#include "sim/exec/lines.h"

void lines_grow(LineTable *table)
{
    Arena old = table->arena;
    const u8 *lines = table->lines;

    table->arena = (Arena){0};
    table->capacity = MAX(table->capacity * 2, 64U);
    table->lines = arena_reserve(&table->arena, table->capacity * table->line_size);
    table->buckets = NEW(&table->arena, u32, table->capacity * 4);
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
        memset(table->buckets, 0, (size_t)table->capacity * 4 * sizeof *table->buckets);
        table->floor = 0;
    }
}
