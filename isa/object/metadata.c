#include "isa/object/metadata.h"

#include <msgpack.h>

enum { LARGEST_NUMBER = 1 << 24 };

static const msgpack_object absent = {MSGPACK_OBJECT_NIL};

static const msgpack_object *field(const msgpack_object *map, const char *key)
{
    for (u32 i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        const msgpack_object_kv *entry = &map->via.map.ptr[i];
        if (entry->key.type == MSGPACK_OBJECT_STR && entry->key.via.str.size == strlen(key) &&
            !memcmp(entry->key.via.str.ptr, key, strlen(key)))
            return &entry->val;
    }
    return &absent;
}

static u32 item_count(const msgpack_object *list)
{
    return list->type == MSGPACK_OBJECT_ARRAY ? list->via.array.size : 0;
}

static const msgpack_object *item(const msgpack_object *list, u32 index)
{
    return index < item_count(list) ? &list->via.array.ptr[index] : &absent;
}

static u32 number_of(const msgpack_object *value)
{
    return value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ? (u32)MIN(value->via.u64, LARGEST_NUMBER) : 0;
}

static const char *text_of(Arena *arena, const msgpack_object *value)
{
    return value->type == MSGPACK_OBJECT_STR ? arena_text(arena, value->via.str.ptr, value->via.str.size) : "";
}

static void read_kernel(Arena *arena, const msgpack_object *map, Names *kernels)
{
    KernelMetadata *kernel = NEW(arena, KernelMetadata, 1);
    const msgpack_object *arguments = field(map, ".args");
    const char *symbol = text_of(arena, field(map, ".symbol"));

    for (u32 i = 0; i < item_count(arguments); i++) {
        const msgpack_object *entry = item(arguments, i);
        const KernelArgument argument = {text_of(arena, field(entry, ".value_kind")),
                                         number_of(field(entry, ".offset")), number_of(field(entry, ".size"))};
        if (starts_with(argument.kind, "hidden_"))
            PUSH(arena, kernel->hidden_arguments, argument);
        else
            PUSH(arena, kernel->explicit_arguments, argument);
    }
    kernel->most_items = number_of(field(map, ".max_flat_workgroup_size"));
    for (u32 axis = 0; axis < COUNT(kernel->required_block); axis++)
        kernel->required_block[axis] = number_of(item(field(map, ".reqd_workgroup_size"), axis));
    if (!names_get(kernels, symbol))
        names_add(arena, kernels, symbol, strlen(symbol), kernel);
}

const char *metadata_read(Arena *arena, const CodeObject *object, Names *kernels)
{
    msgpack_unpacked document;
    size_t at = 0;
    bool is_whole = true;

    msgpack_unpacked_init(&document);
    while (object->os == OS_HSA && is_whole && at < object->metadata_size) {
        is_whole = msgpack_unpack_next(&document, (const char *)object->metadata, object->metadata_size, &at) ==
                   MSGPACK_UNPACK_SUCCESS;
        const msgpack_object *list = is_whole ? field(&document.data, "amdhsa.kernels") : &absent;
        for (u32 i = 0; i < item_count(list); i++)
            read_kernel(arena, item(list, i), kernels);
    }
    msgpack_unpacked_destroy(&document);
    return is_whole ? NULL : "the object is broken or truncated: its metadata is not MessagePack";
}
