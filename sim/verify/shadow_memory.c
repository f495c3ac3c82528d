/* Undefined bits in memory, and the accesses whose order a compiler may change: races between lanes, and overlaps that
 * the code has promised not to have. */
#include "sim/verify/shadow.h"

typedef struct {
    Shadow *shadow;
    const Wave *wave;
    const Access *access;
    ShadowLine *line; /* the last one used */
} Cursor;

static ShadowByte *byte_at(Cursor *cursor, u64 address, u64 lane, u32 offset)
{
    Shadow *shadow = cursor->shadow;
    const MemorySpace space = resolve_space(cursor->access->space, &address);
    const u64 place = line_address(cursor->wave->index, space, address, lane) + offset, key = line_key(space, place);

    if (!cursor->line || cursor->line->key != key)
        cursor->line = line_get(&shadow->lines, key, sizeof(ShadowLine));
    for (u32 i = 0; cursor->line->epoch != shadow->epoch && i < LINE_BYTES; i++)
        cursor->line->bytes[i].readers = cursor->line->bytes[i].writers = 0;
    cursor->line->epoch = shadow->epoch;
    return &cursor->line->bytes[place % LINE_BYTES];
}

/* A stack object holds nothing until it is stored to, unless the caller put an argument there. */
static bool starts_undefined(const Cursor *cursor, u64 address)
{
    const Side *side = cursor->shadow->side;
    const Extent frame = side->memory.frame;

    if (resolve_space(cursor->access->space, &address) != MEMORY_PRIVATE || address < frame.start ||
        address >= frame.end || !side->memory.objects)
        return false;
    EACH(object, side->program->function->stack)
        if (object->is_fixed && address - frame.start - (u64)object->offset < object->size)
            return false;
    return true;
}

static void note_race(Shadow *shadow)
{
    shadow->has_race |= !shadow->voided;
    shadow_void(shadow, EXCUSE_pending); /* "lanes race for memory" */
}

static void check_promises(Cursor *cursor, ShadowByte *byte, bool stores)
{
    const Access *access = cursor->access;
    const bool overlaps_store = stores || byte->is_written;

    byte->is_invariant |= access->is_invariant && !stores;
    if (overlaps_store &&
        (byte->is_invariant || (access->alias_tag && byte->alias_tag && access->alias_tag != byte->alias_tag)))
        shadow_void(cursor->shadow, EXCUSE_pending); /* "accesses overlap that were declared not to" */
    byte->alias_tag = access->alias_tag ? access->alias_tag : byte->alias_tag;
}

static bool is_in_file(const Wave *wave, const u32 *words)
{
    return (uintptr_t)words - (uintptr_t)wave->file < wave->program->slot_count * sizeof(u32);
}

static void load_lane(Cursor *cursor, const Op *op, u64 lane, u64 address, u32 *const *words)
{
    Shadow *shadow = cursor->shadow;
    const Wave *wave = cursor->wave;
    const Access *access = cursor->access;
    const u64 readers = op->is_scalar ? wave_exec(wave) : 1ULL << lane;
    ShadowWave *own = &shadow->waves[wave->index];

    for (u32 word = 0; word * 4 < access->bytes; word++) {
        u32 undefined = 0;
        bool poison = false;
        for (u32 at = word * 4;
             at < MIN(access->bytes, word * 4 + 4) && (wave->program->has_stores || access->space == MEMORY_PRIVATE);
             at++) {
            ShadowByte *byte = byte_at(cursor, address, lane, at);
            const u8 bits = byte->is_contested || (!byte->is_written && starts_undefined(cursor, address + at))
                                ? 0xff
                                : byte->undefined;
            undefined |= (u32)bits << at % 4 * 8;
            poison |= byte->is_poison;
            check_promises(cursor, byte, false);
            if (!access->is_synchronised && byte->writers && readers & ~byte->writers)
                note_race(shadow);
            byte->readers |= access->is_synchronised ? 0 : readers;
        }
        const u32 slot = access->atomic                  ? access->result[word]
                         : is_in_file(wave, words[word]) ? (u32)(words[word] - wave->file)
                                                         : 0;
        shadow->in_transit[lane][word % 2] = poison ? ~0U : undefined;
        if (slot) {
            own->undefined[slot + lane] = undefined;
            own->poison[slot] = (own->poison[slot] & ~(1ULL << lane)) | (u64)poison << lane;
        }
    }
}

static bool load(Wave *wave, const Op *op, u64 lanes, const u64 *addresses, u32 *const *words)
{
    Cursor cursor = {(Shadow *)wave->memory, wave, op->data, NULL};
    Memory *real = wave->memory = &cursor.shadow->side->memory.memory;

    EACH_BIT(lane, lanes)
        load_lane(&cursor, op, lane, addresses[lane], words);
    const bool goes_on = real->load(wave, op, lanes, addresses, words);
    wave->memory = &cursor.shadow->memory;
    return goes_on;
}

/* Floats that several lanes add may be summed in any order, and LLVM leaves open what comes of NaNs and denormals. */
static bool is_loose_float_atomic(const Cursor *cursor, const ShadowByte *first, u64 lane, u32 *const *words)
{
    const Access *access = cursor->access;
    const LaneType type = lane_of(access->atomic)->result;
    const u64 result = words[0][lane] | (access->bytes == 8 ? (u64)words[1][lane] << 32 : 0);
    const Format format = format_of(lane_type_bits(type));

    if (type != LANE_PAIR && !lane_type_is_float(type))
        return false;
    return first->writers & ~(1ULL << lane) ||
           (type != LANE_PAIR && (is_nan_bits(result, format) || !exponent_field(result, format)));
}

static u32 stored_undefined(Cursor *cursor, u64 lane, u64 address, u32 word, u32 *const *words, bool *poison)
{
    Shadow *shadow = cursor->shadow;
    const Access *access = cursor->access;
    ShadowWave *own = &shadow->waves[cursor->wave->index];
    const u32 count = words_for(access->bytes * 8);

    if (is_in_file(cursor->wave, words[word])) {
        const size_t slot = (size_t)(words[word] - cursor->wave->file);
        *poison = own->poison[slot] >> lane & 1;
        return own->undefined[slot + lane];
    }
    if (!access->atomic)
        return shadow->in_transit[lane][0];

    const bool is_loose = !word && is_loose_float_atomic(cursor, byte_at(cursor, address, lane, 0), lane, words);
    bool doubtful = is_loose;
    for (u32 i = 0; i < 2 * count; i++)
        doubtful |= shadow->in_transit[lane][i % count] || own->undefined[access->data[i] + lane] ||
                    own->poison[access->data[i]] >> lane & 1;
    shadow->in_transit[lane][0] |= doubtful;
    for (u32 i = 0; i < count && is_loose && byte_at(cursor, address, lane, 0)->writers; i++)
        own->undefined[access->result[i] + lane] = ~0U;
    return doubtful ? ~0U : 0;
}

static void store_byte(Cursor *cursor, ShadowByte *byte, u64 writers, u8 value, u8 undefined, bool poison)
{
    const u32 serial = cursor->shadow->store_serial;

    check_promises(cursor, byte, true);
    if (byte->store_serial != serial) {
        byte->store_serial = serial;
        byte->earlier_writers = byte->writers;
        byte->earlier_value = byte->value;
        byte->was_contested = byte->is_contested;
        byte->writers = 0;
        byte->undefined = 0;
        byte->is_contested = byte->is_poison = false;
    }
    byte->is_contested |= byte->writers && byte->value != value;
    byte->writers |= writers;
    byte->value = value;
    byte->undefined |= undefined;
    byte->is_poison |= poison;
    byte->is_written = true;
}

/* Once every lane has stored: lanes that wrote or read the byte earlier, and not now, are not ordered with this store.
 */
static void settle_byte(Cursor *cursor, ShadowByte *byte)
{
    if (!cursor->access->is_synchronised) {
        byte->is_contested |=
            byte->earlier_writers & ~byte->writers && (byte->earlier_value != byte->value || byte->was_contested);
        if (byte->readers & ~byte->writers)
            note_race(cursor->shadow);
    }
    byte->writers |= byte->earlier_writers;
}

static bool store(Wave *wave, const Op *op, u64 lanes, const u64 *addresses, u32 *const *words)
{
    Cursor cursor = {(Shadow *)wave->memory, wave, op->data, NULL};
    const Access *access = op->data;
    Memory *real = wave->memory = &cursor.shadow->side->memory.memory;

    cursor.shadow->store_serial++;
    EACH_BIT(lane, lanes) {
        for (u32 word = 0; word * 4 < access->bytes; word++) {
            bool poison = false;
            const u32 undefined = stored_undefined(&cursor, lane, addresses[lane], word, words, &poison);
            for (u32 at = word * 4; at < MIN(access->bytes, word * 4 + 4); at++)
                store_byte(&cursor, byte_at(&cursor, addresses[lane], lane, at), op->is_scalar ? ~0ULL : 1ULL << lane,
                           (u8)(words[word][lane] >> at % 4 * 8), (u8)(undefined >> at % 4 * 8), poison);
        }
    }
    EACH_BIT(lane, lanes)
        for (u32 at = 0; at < access->bytes; at++)
            settle_byte(&cursor, byte_at(&cursor, addresses[lane], lane, at));
    const bool goes_on = real->store(wave, op, lanes, addresses, words);
    wave->memory = &cursor.shadow->memory;
    return goes_on;
}

void shadow_memory_init(Shadow *shadow)
{
    shadow->memory = (Memory){load, store};
    shadow->lines.line_size = sizeof(ShadowLine);
}

u32 shadow_memory_word(const Shadow *shadow, u64 key, u32 word, ShadowLine **line)
{
    u32 undefined = 0;

    *line = line_find(&shadow->lines, key);
    for (u32 i = 0; *line && i < 4; i++) {
        const ShadowByte *byte = &(*line)->bytes[word * 4 + i];
        undefined |= (u32)(byte->is_poison || byte->is_contested ? 0xff : byte->undefined) << i * 8;
    }
    return undefined;
}
