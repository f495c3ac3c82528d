#include "isa/names.h"

#include <xxhash.h>

#define HASH_FUNCTION(key, length, hash) ((hash) = (unsigned)XXH3_64bits(key, length))
#define uthash_malloc(size) arena_alloc(arena, size)
#define uthash_free(pointer, size)
#include <uthash.h>

struct NameEntry {
    void *value;
    UT_hash_handle hh;
};

void *names_find(const Names *names, const char *key, size_t length)
{
    const struct NameEntry *entry;
    HASH_FIND(hh, names->entries, key, (unsigned)length, entry);
    return entry ? entry->value : NULL;
}

void names_add(Arena *arena, Names *names, const char *key, size_t length, void *value)
{
    struct NameEntry *entry = NEW(arena, struct NameEntry, 1);
    entry->value = value;
    HASH_ADD_KEYPTR(hh, names->entries, key, (unsigned)length, entry);
}
