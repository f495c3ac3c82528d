/* Undefined bits in memory, and the accesses whose order a compiler may change: races between lanes, and overlaps that
 * the code has promised not to have. */
#include "sim/verify/shadow.h"

typedef struct {
    Shadow *shadow;
    const Wave *wave;
    const Step *step;
    const Access *access;
    ShadowLine *line;  /* the last one used */
    bool meets_others; /* a lane has stored to a byte that another has touched */

    /* Of the present lane's access. */
    MemorySpace space;
    u64 start;
} Cursor;

static void seek(Cursor *cursor, u64 address, u64 lane)
{
    cursor->space = resolve_space(cursor->access->space, &address);
    cursor->start = sparse_place(&cursor->shadow->side->memory, cursor->wave->index, cursor->space, address, lane);
}

static void enter_line(Cursor *cursor, u64 key)
{
    Shadow *shadow = cursor->shadow;
    ShadowLine *line = cursor->line = line_get(&shadow->lines, key, offsetof(ShadowLine, bytes));

    if (line->epoch != shadow->epoch)
        EACH_BIT(byte, line->touched)
            line->bytes[byte].readers = line->bytes[byte].writers = 0;
    line->epoch = shadow->epoch;
}

static inline ShadowByte *byte_at(Cursor *cursor, u32 offset)
{
    const u64 place = sparse_place_after(&cursor->shadow->side->memory, cursor->space, cursor->start, offset),
              key = line_key(cursor->space, place), index = place % LINE_BYTES;

    if (!cursor->line || cursor->line->key != key)
        enter_line(cursor, key);
    ShadowLine *line = cursor->line;
    if (!(line->touched >> index & 1))
        line->bytes[index] = (ShadowByte){0};
    line->touched |= (u16)(1U << index);
    return &line->bytes[index];
}

static const IrSymbol *constant_at(const Cursor *cursor, u64 address)
{
    const Side *side = cursor->shadow->side;
    const u32 high = (u32)(address >> 32);

    if (resolve_space(cursor->access->space, &address) != MEMORY_GLOBAL || high < REGION_SYMBOLS ||
        !sparse_is_given(&side->memory, address))
        return NULL;
    return symbol_by_number(side->program->function->module, side->setup->original->module, high - REGION_SYMBOLS);
}

/* A stack object holds nothing until it is stored to, unless the caller put an argument there. Nor does a
 * kernel's LDS, but where both sides lay it out alike it is taken for an input. */
static bool starts_undefined(const Cursor *cursor, const IrSymbol *constant, u64 address)
{
    const Side *side = cursor->shadow->side;
    const SparseMemory *memory = &side->memory;

    if (constant)
        for (u32 i = 0; i < constant->undefined.count; i++)
            if ((u32)address - constant->undefined.at[i].offset < constant->undefined.at[i].size)
                return true;
    const MemorySpace space = resolve_space(cursor->access->space, &address);
    if (space != MEMORY_PRIVATE)
        return space == MEMORY_LDS && side->setup->lds_is_moved;
    const bool knows_its_objects = memory->keeps_to_objects || side->program->objects.count || memory->is_lent;
    return knows_its_objects && address >= (u64)memory->frame.start + memory->fixed_end && address < memory->frame.end;
}

static void void_original(Cursor *cursor, ExcuseId why)
{
    if (cursor->shadow->side->is_original)
        shadow_void(cursor->shadow, why, cursor->step);
}

/* Returns the constant that the lane's access starts in, if it does. */
static const IrSymbol *check_address(Cursor *cursor, u64 address, bool stores)
{
    const Access *access = cursor->access;
    const IrSymbol *constant = constant_at(cursor, address);

    if (constant && (stores || (u64)(u32)address + access->bytes > constant->size))
        void_original(cursor, EXCUSE_outside_constant);
    if (access->promised_align && address & (access->promised_align - 1))
        cursor->shadow->wishes |= TAME_ALIGNMENT;
    if (access->is_invariant && cursor->shadow->side->callees &&
        !sparse_is_given(&cursor->shadow->side->memory, address))
        cursor->shadow->wishes |= TAME_CONSTANTS;
    return constant;
}

static bool has_tag(const ShadowByte *byte, u32 tag)
{
    return tag == byte->alias_tag || (tag && tag == byte->other_tag);
}

static bool is_declared_apart(const Access *access, const ShadowByte *byte)
{
    const u32 tag = access->alias_tag;

    if (has_tag(byte, tag) || (access->other_tag && has_tag(byte, access->other_tag)))
        return false;
    if (tag == ALIAS_TAG_OF_NULL)
        return byte->is_written || byte->readers;
    return byte->alias_tag == ALIAS_TAG_OF_NULL || (tag && byte->alias_tag);
}

static void check_promises(Cursor *cursor, ShadowByte *byte, bool stores)
{
    const Access *access = cursor->access;
    const bool overlaps_store = stores || byte->is_written;

    byte->is_invariant |= access->is_invariant && !stores;
    if (overlaps_store && (byte->is_invariant || is_declared_apart(access, byte)))
        void_original(cursor, EXCUSE_declared_apart);
    if (access->alias_tag) {
        byte->alias_tag = access->alias_tag;
        byte->other_tag = access->other_tag;
    }
}

static bool is_in_file(const Wave *wave, const u32 *words)
{
    return (uintptr_t)words - (uintptr_t)wave->file < wave->program->slot_count * sizeof(u32);
}

static Openness byte_openness(const ShadowByte *byte)
{
    if (byte->is_contested)
        return (Openness){0xff, {0, EXCUSE_contested_store}};
    return (Openness){byte->undefined, byte->mark, byte->is_poison};
}

/* A word is frozen if each of its bytes that has undefined bits is. */
static void add_byte(Openness *word, Openness byte, u32 index)
{
    const bool is_frozen = (word->mark.form & FORM_FROZEN || !word->undefined) &&
                           (byte.undefined ? byte.mark.form : word->mark.form) & FORM_FROZEN;

    word->undefined |= byte.undefined << index * 8;
    word->is_poison |= byte.is_poison;
    word->mark = joined_marks(word->mark, byte.mark);
    word->mark.form |= is_frozen ? FORM_FROZEN : 0;
}

static Openness load_word(Cursor *cursor, const IrSymbol *constant, u64 lane, u64 address, u32 word)
{
    const Wave *wave = cursor->wave;
    const Access *access = cursor->access;
    const u64 readers = cursor->step->is_scalar ? wave_exec(wave) : 1ULL << lane;
    Openness open = {0};

    for (u32 at = word * 4; at < MIN(access->bytes, word * 4 + 4); at++) {
        ShadowByte *byte = byte_at(cursor, at);
        const bool is_blank = !byte->is_written && starts_undefined(cursor, constant, address + at);
        add_byte(&open, is_blank ? (Openness){0xff, {0, EXCUSE_undefined_value}} : byte_openness(byte), at % 4);
        check_promises(cursor, byte, false);
        if (!access->is_synchronised && byte->writers && readers & ~byte->writers)
            void_original(cursor, EXCUSE_race);
        byte->readers |= access->is_synchronised ? 0 : readers;
    }
    return open;
}

/* The lanes that do not load keep their marks, if there are any such. */
static void clear_marks(Cursor *cursor, u64 lanes, u32 slot)
{
    if (cursor->step->is_scalar || !(cursor->shadow->side->setup->lanes[cursor->wave->index] & ~lanes))
        cursor->shadow->waves[cursor->wave->index].marks[slot] = (Mark){0};
}

static u32 loaded_slot(const Cursor *cursor, u32 *const *words, u32 word)
{
    if (cursor->access->atomic)
        return cursor->access->result[word];
    return is_in_file(cursor->wave, words[word]) ? (u32)(words[word] - cursor->wave->file) : 0;
}

static void load_lane(Cursor *cursor, u64 lane, u64 address, u32 *const *words)
{
    Shadow *shadow = cursor->shadow;
    ShadowWave *own = &shadow->waves[cursor->wave->index];
    const IrSymbol *constant = check_address(cursor, address, false);
    const Program *program = cursor->wave->program;
    const bool is_plain =
        !program->has_stores && !program->has_outside_calls && cursor->access->space != MEMORY_PRIVATE && !constant;

    seek(cursor, address, lane);
    for (u32 word = 0; word * 4 < cursor->access->bytes; word++) {
        const Openness open = is_plain ? (Openness){0} : load_word(cursor, constant, lane, address, word);
        shadow->in_transit[lane][word % 2] = open;
        const u32 slot = loaded_slot(cursor, words, word);
        if (!slot)
            continue;
        own->undefined[slot + lane] = open.undefined;
        own->is_open[slot] |= open.undefined != 0;
        own->poison[slot] = (own->poison[slot] & ~(1ULL << lane)) | (u64)open.is_poison << lane;
        own->marks[slot] = joined_marks(own->marks[slot], open.mark);
    }
}

static bool load(Wave *wave, const WaveAccess *made, u32 *const *words)
{
    Cursor cursor = {(Shadow *)wave->memory, wave, made->step, made->access};
    Memory *real = wave->memory = &cursor.shadow->side->memory.memory;

    for (u32 word = 0; word * 4 < cursor.access->bytes; word++)
        if (loaded_slot(&cursor, words, word) &&
            (!cursor.access->atomic || made->lanes == (wave_mask(wave, made->step) & -wave_mask(wave, made->step))))
            clear_marks(&cursor, wave_mask(wave, made->step), loaded_slot(&cursor, words, word));
    EACH_BIT(lane, made->lanes)
        load_lane(&cursor, lane, made->addresses[lane], words);
    const bool goes_on = real->load(wave, made, words);
    wave->memory = &cursor.shadow->memory;
    return goes_on && !shadow_is_spent(cursor.shadow, wave, made->step);
}

/* Either operand and the result may each be flushed or not. */
static u64 bits_that_flushing_changes(const Access *access, u64 held, u64 data, u64 result)
{
    const Lane *function = lane_of(access->atomic);
    const Format format = format_of(lane_type_bits(function->result));
    u64 changed = 0;

    for (u32 keeps = 0; keeps < 4; keeps++) {
        const u64 other = function->compute(flushed(held, keeps & 1, format), flushed(data, keeps & 2, format), 0, 0);
        changed |= (result ^ other) | (result ^ flushed(other, 0, format));
    }
    return changed;
}

/* What flushing a denormal, or giving another NaN, would change in the result of a float atomic. */
static Openness float_atomic_freedom(const Cursor *cursor, u64 lane, u32 word, u64 result)
{
    const Access *access = cursor->access;
    const Wave *wave = cursor->wave;
    const LaneType type = lane_of(access->atomic)->result;
    const u64 held = wave->file[access->result[0] + lane] | (u64)wave->file[access->result[1] + lane] << 32;
    const Format format = format_of(type == LANE_PAIR ? 16 : lane_type_bits(type));
    u64 open = 0;

    for (u32 shift = 0; shift < MIN(access->bytes * 8U, 64U); shift += format.bits)
        if (is_nan_bits(result >> shift, format))
            open |= (low_bits(format.bits) & ~infinity_bits(format)) << shift;
    if (open)
        return (Openness){(u32)(open >> word * 32), {0, EXCUSE_nan_payload}};
    if (access->may_flush)
        open = bits_that_flushing_changes(access, held, atomic_operand(wave, access, lane, 0), result);
    return (Openness){(u32)(open >> word * 32), {0, open ? EXCUSE_denormal_flush : EXCUSE_none}};
}

static Openness atomic_openness(Cursor *cursor, u64 lane, u32 word, u32 *const *words, bool is_shared)
{
    Shadow *shadow = cursor->shadow;
    const Access *access = cursor->access;
    ShadowWave *own = &shadow->waves[cursor->wave->index];
    const u32 count = words_for(access->bytes * 8);
    const LaneType type = lane_of(access->atomic)->result;
    const bool is_float = type == LANE_PAIR || lane_type_is_float(type);
    Openness open = {0};

    for (u32 i = 0; i < 2 * count; i++) {
        const Openness held = shadow->in_transit[lane][i % count];
        const u32 slot = access->data[i];
        if (held.undefined || held.is_poison || own->undefined[slot + lane] || own->poison[slot] >> lane & 1)
            open.undefined = ~0U;
        open.mark = joined_marks(open.mark, joined_marks(held.mark, own->marks[slot]));
    }
    if (access->combines_floats && is_shared) {
        own->undefined[access->result[word] + lane] = ~0U;
        own->is_open[access->result[word]] = true;
        own->marks[access->result[word]].cause = EXCUSE_float_atomic_order;
        return (Openness){~0U, {0, EXCUSE_float_atomic_order}};
    }
    if (!is_float || open.undefined)
        return open;
    const Openness freedom =
        float_atomic_freedom(cursor, lane, word, words[0][lane] | (count > 1 ? (u64)words[1][lane] << 32 : 0));
    return (Openness){freedom.undefined, joined_marks(open.mark, freedom.mark)};
}

static Openness stored_openness(Cursor *cursor, u64 lane, u32 word, u32 *const *words, bool is_shared)
{
    const ShadowWave *own = &cursor->shadow->waves[cursor->wave->index];

    if (cursor->access->atomic)
        return atomic_openness(cursor, lane, word, words, is_shared);
    if (!is_in_file(cursor->wave, words[word]))
        return cursor->shadow->in_transit[lane][0];
    const size_t slot = (size_t)(words[word] - cursor->wave->file);
    return (Openness){own->undefined[slot + lane], own->marks[slot], own->poison[slot] >> lane & 1};
}

static void store_byte(Cursor *cursor, ShadowByte *byte, u64 writers, u8 value, Openness open)
{
    const u32 serial = cursor->shadow->store_serial;

    check_promises(cursor, byte, true);
    if (byte->store_serial != serial) {
        byte->store_serial = serial;
        byte->earlier_writers = byte->writers;
        byte->earlier_value = byte->value;
        byte->was_contested = byte->is_contested || byte->undefined || byte->is_poison || byte->mark.form;
        byte->writers = 0;
        byte->undefined = 0;
        byte->is_contested = byte->is_poison = false;
        byte->mark = open.mark;
    } else {
        byte->mark = joined_marks(byte->mark, open.mark);
    }
    byte->is_contested |= byte->writers && byte->value != value;
    byte->writers |= writers;
    cursor->meets_others |= ((byte->earlier_writers | byte->readers) & ~writers) != 0;
    byte->value = value;
    byte->undefined |= (u8)open.undefined;
    byte->is_poison |= open.is_poison;
    byte->is_written = true;
}

/* Once every lane has stored: lanes that wrote or read the byte earlier, and not now, are not ordered with this store.
 */
static void settle_byte(Cursor *cursor, ShadowByte *byte)
{
    if (!cursor->access->is_synchronised) {
        byte->is_contested |=
            byte->earlier_writers & ~byte->writers &&
            (byte->earlier_value != byte->value || byte->was_contested || byte->undefined || byte->mark.form);
        if (byte->readers & ~byte->writers)
            void_original(cursor, EXCUSE_race);
    }
    byte->writers |= byte->earlier_writers;
}

static void store_lane(Cursor *cursor, u64 lane, u64 address, u32 *const *words)
{
    Shadow *shadow = cursor->shadow;
    const Access *access = cursor->access;

    seek(cursor, address, lane);
    const bool is_shared = access->atomic && byte_at(cursor, 0)->writers & ~(1ULL << lane);
    check_address(cursor, address, true);
    for (u32 word = 0; word * 4 < access->bytes; word++) {
        Openness open = stored_openness(cursor, lane, word, words, is_shared);
        shadow->has_poison |= open.is_poison;
        shadow->stored_forms |= open.mark.form;
        shadow->has_open_memory |=
            access->space != MEMORY_PRIVATE && (open.undefined || open.is_poison || open.mark.form);
        for (u32 at = word * 4; at < MIN(access->bytes, word * 4 + 4); at++, open.undefined >>= 8)
            store_byte(cursor, byte_at(cursor, at), cursor->step->is_scalar ? ~0ULL : 1ULL << lane,
                       (u8)(words[word][lane] >> at % 4 * 8), open);
    }
}

static bool store(Wave *wave, const WaveAccess *made, u32 *const *words)
{
    Cursor cursor = {(Shadow *)wave->memory, wave, made->step, made->access};
    const Access *access = made->access;
    Memory *real = wave->memory = &cursor.shadow->side->memory.memory;

    cursor.shadow->store_serial++;
    EACH_BIT(lane, made->lanes)
        store_lane(&cursor, lane, made->addresses[lane], words);
    EACH_BIT(lane, cursor.meets_others ? made->lanes : 0) {
        seek(&cursor, made->addresses[lane], lane);
        for (u32 at = 0; at < access->bytes; at++)
            settle_byte(&cursor, byte_at(&cursor, at));
    }
    const bool goes_on = real->store(wave, made, words);
    wave->memory = &cursor.shadow->memory;
    return goes_on && !shadow_is_spent(cursor.shadow, wave, made->step);
}

void shadow_memory_init(Shadow *shadow)
{
    shadow->memory = (Memory){load, store};
    shadow->lines.line_size = sizeof(ShadowLine);
}

Openness shadow_memory_word(const Shadow *shadow, MemorySpace space, u64 place)
{
    const ShadowLine *line = line_find(&shadow->lines, line_key(space, place));
    Openness open = {0};

    if (!line)
        return open;
    for (u32 i = 0; i < sizeof(u32); i++) {
        const u64 index = place % LINE_BYTES + i;
        Openness byte = line->touched >> index & 1 ? byte_openness(&line->bytes[index]) : (Openness){0};
        byte.undefined |= byte.is_poison ? 0xff : 0;
        add_byte(&open, byte, i);
    }
    return open;
}
