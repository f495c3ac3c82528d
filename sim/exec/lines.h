/* A table of 16-byte lines of memory, which is emptied in constant time and lists its lines in order of arrival. */
#pragma once

#include "sim/step/access.h"

enum { LINE_BYTES = 16, LINE_SPACE_SHIFT = 60 };

/* Each line starts with its key. Set `line_size` and zero the rest to start a table. */
typedef struct {
    size_t line_size;
    u8 *lines;
    u32 count, capacity;
    u32 *buckets; /* a line's index plus `floor` plus one; anything lower is empty */
    u32 floor, bucket_mask;
    Arena arena;
} LineTable;

static inline u64 line_key(u32 space, u64 address) { return address / LINE_BYTES | (u64)space << LINE_SPACE_SHIFT; }
static inline MemorySpace key_space(u64 key) { return (MemorySpace)(key >> LINE_SPACE_SHIFT); }
static inline u64 key_address(u64 key) { return key * LINE_BYTES; }
static inline void *line_at(const LineTable *table, u32 index) { return table->lines + index * table->line_size; }

/* Neighbouring lines get neighbouring buckets, which the cache likes. Two such runs may meet, so a collision goes on
 * far away. */
static inline u32 *line_bucket(const LineTable *table, u64 key)
{
    enum { RUN_BITS = 4, FAR = 0x3779b1 };
    u32 at = (u32)key + (u32)((key >> RUN_BITS ^ key >> 32) * 0x9e3779b97f4a7c15ULL >> 36);

    for (;; at += FAR) {
        u32 *bucket = &table->buckets[at & table->bucket_mask];
        if (*bucket <= table->floor || *(const u64 *)line_at(table, *bucket - table->floor - 1) == key)
            return bucket;
    }
}

static inline void *line_find(const LineTable *table, u64 key)
{
    const u32 found = table->count ? *line_bucket(table, key) : 0;
    return found > table->floor ? line_at(table, found - table->floor - 1) : NULL;
}

void lines_grow(LineTable *table, u32 capacity);
void lines_clear(LineTable *table);

/* Finds the line, or adds it with so many bytes zeroed. */
static inline void *line_get(LineTable *table, u64 key, size_t zeroed)
{
    if (table->count == table->capacity)
        lines_grow(table, 2 * table->capacity);
    u32 *bucket = line_bucket(table, key);
    if (*bucket > table->floor)
        return line_at(table, *bucket - table->floor - 1);

    u64 *line = memset(line_at(table, table->count), 0, zeroed);
    *line = key;
    *bucket = table->floor + ++table->count;
    return line;
}
