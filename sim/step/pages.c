#include "sim/step/pages.h"

#include <zstd.h>

/* Of what goes with the step into its page. An event's words follow it. */
static size_t payload_size(const Step *step)
{
    static const u16 sizes[STEP_COUNT] = {[STEP_MEMORY] = sizeof(Access),
                                          [STEP_BLOCK_MOVE] = sizeof(BlockMove),
                                          [STEP_MATRIX] = sizeof(MatrixProduct),
                                          [STEP_RETIRE] = sizeof(Event)};
    return sizes[step->kind];
}

static size_t words_size(const Step *step)
{
    return step->kind == STEP_RETIRE ? step->event->words.count * sizeof(ObservedWord) : 0;
}

static Step *step_in(const void *steps, u32 index, size_t stride)
{
    return (Step *)((const u8 *)steps + index * stride);
}

/* Puts the payloads after the steps, and returns the end. Pointers and serials would make each instruction differ from
 * the last, so the first are left out and the second become differences. */
static u8 *gather(u8 *start, u32 count, size_t stride)
{
    u8 *end = start + count * stride;

    for (u32 i = 0, serial = 0; i < count; i++) {
        Step *step = step_in(start, i, stride);
        const size_t size = payload_size(step), words = words_size(step);
        step->serial -= serial;
        serial += step->serial;
        if (!size)
            continue;
        memcpy(end, step->payload, size);
        if (words) {
            memcpy(end + size, step->event->words.at, words);
            ((Event *)end)->words.at = NULL;
        }
        end += size + words;
        step->payload = NULL;
    }
    return end;
}

/* With room enough and its own bytes, zstd has only one way to fail. */
static u32 size_from(size_t result)
{
    if (ZSTD_isError(result))
        die_for_lack_of_memory();
    return (u32)result;
}

void page_pack(Arena *arena, Page *page, const Step *steps, u32 count, size_t stride)
{
    Arena scratch = {0};
    size_t room = count * stride;

    for (u32 i = 0; i < count; i++)
        room += payload_size(step_in(steps, i, stride)) + words_size(step_in(steps, i, stride));

    u8 *plain = memcpy(arena_reserve(&scratch, room), steps, count * stride);
    const size_t plain_size = (size_t)(gather(plain, count, stride) - plain), most = ZSTD_compressBound(plain_size);
    u8 *packed = arena_reserve(&scratch, most);
    const u32 size = size_from(ZSTD_compress(packed, most, plain, plain_size, ZSTD_CLEVEL_DEFAULT));
    u8 *bytes = size <= page->size ? page->bytes : arena_reserve(arena, size);

    *page = (Page){memcpy(bytes, packed, size), size, (u32)plain_size, count};
    arena_free(&scratch);
}

Step *page_unpack(Arena *arena, const Page *page, PageRoom *room, size_t stride)
{
    RESERVE(arena, *room, page->unpacked_size);
    size_from(ZSTD_decompress(room->at, page->unpacked_size, page->bytes, page->size));

    u8 *payload = room->at + page->step_count * stride;
    for (u32 i = 0, serial = 0; i < page->step_count; i++) {
        Step *step = step_in(room->at, i, stride);
        const size_t size = payload_size(step);
        serial += step->serial;
        step->serial = serial;
        if (!size)
            continue;
        step->payload = payload;
        if (words_size(step))
            ((Event *)payload)->words.at = (ObservedWord *)(payload + size);
        payload += size + words_size(step);
    }
    return (Step *)room->at;
}
