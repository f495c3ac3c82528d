#include "sim/verify/callees.h"

#include "sim/inputs/given.h"

enum {
    MOST_ZONES = 256,
    MOST_CALLS_TOLD_APART = 1 << 12, /* they are counted above the bits of an address */
    MOST_RESULTS = 64,
};

Callees *callees_new(Side *side)
{
    Callees *callees = NEW(&side->arena, Callees, 1);

    callees->side = side;
    return callees;
}

void callees_reset(Callees *callees)
{
    for (u32 wave = 0; wave < callees->side->setup->wave_count; wave++) {
        memset(callees->calls[wave], 0, sizeof callees->calls[wave]);
        memset(callees->writing_calls[wave], 0, sizeof callees->writing_calls[wave]);
        callees->plans[wave].count = 0;
    }
    memset(callees->calls_writing_anywhere, 0, sizeof callees->calls_writing_anywhere);
    memset(callees->escaped, 0, sizeof callees->escaped);
    memset(callees->together, 0, sizeof callees->together);
    callees->windows.count = callees->total = 0;
    callees->mortal = callees->is_placed = 0;
    callees->is_divergent = callees->has_readers = false;
}

static u32 drawn_value(const Callees *callees, u32 occasion, u32 name)
{
    const Generator *generator = &callees->side->setup->trial->generator;
    const u32 drawn = generate_memory(generator, name * 4, memory_high(GIVEN_CALLEE, occasion));
    return given_value(generator->given, GIVEN_CALLEE, (u64)occasion << 32 | name * 4ULL, drawn);
}

u32 callee_value(const Callees *callees, const Wave *wave, u64 lane, u32 name)
{
    const u32 occasion = (callees->writing_calls[wave->index][lane] * MOST_WAVES + wave->index) * MAX_LANES + (u32)lane;
    return drawn_value(callees, occasion, name);
}

/* The high words of the global pointers that the callee is given, and may use in this way. */
static u32 list_zones(const Side *side, const Wave *wave, const Record *record, u8 effects, u32 *zones)
{
    const Event *event = record_event(record);
    u32 count = 0;

    for (u32 row = 0; row < event->words.count; row++) {
        const i32 index = find_argument_register(event->call->arguments, event->words.at[row].unit - 1U);
        const ArgumentRegister *reg = index < 0 ? NULL : &event->call->arguments->at[index];
        if (!reg || !reg->argument->is_pointer || reg->word != 1 || !(reg->argument->effects & effects))
            continue;
        EACH_BIT(lane, record->lanes) {
            const u32 high = (u16)record_row(side, wave->index, record, row)[lane];
            u32 known = 0;
            while (known < count && zones[known] != high)
                known++;
            if (known == count && count < MOST_ZONES)
                zones[count++] = high;
        }
    }
    return count;
}

static bool is_noalias_zone(u32 high) { return high >= NOALIAS_FIRST && high < NOALIAS_END; }

static void write_zone(SparseMemory *memory, u32 high)
{
    EACH(zone, memory->zones) {
        if (zone->high == high) {
            zone->calls = MIN(zone->calls + 1, MOST_CALLS_TOLD_APART);
            return;
        }
    }
    if (memory->zones.count < MOST_ZONES)
        PUSH(&memory->arena, memory->zones, {high, 1});
}

/* Memory moves on once every lane has called, so that a loop over the lanes' callees counts as one call. */
static void write_anywhere(Callees *callees, u64 lanes)
{
    u32 fewest = MOST_CALLS_TOLD_APART;

    EACH_BIT(lane, lanes)
        callees->calls_writing_anywhere[lane]++;
    EACH_BIT(lane, callees->side->setup->lanes[0])
        fewest = MIN(fewest, callees->calls_writing_anywhere[lane]);
    callees->side->memory.calls = fewest;
}

static void write_memory(Callees *callees, const Wave *wave, const Record *record)
{
    const u8 effects = record_event(record)->call->promises->effects;
    const u8 anywhere = READS_OTHER_MEMORY | WRITES_OTHER_MEMORY,
             by_argument = READS_ARGUMENT_MEMORY | WRITES_ARGUMENT_MEMORY;
    const bool reaches_anywhere = (effects & anywhere) == anywhere;
    SparseMemory *memory = &callees->side->memory;
    u32 zones[MOST_ZONES];
    const u32 count =
        (effects & by_argument) == by_argument ? list_zones(callees->side, wave, record, WRITES_MEMORY, zones) : 0;

    sparse_settle(memory);
    for (u32 i = 0; i < count; i++)
        if (!reaches_anywhere || is_noalias_zone(zones[i]))
            write_zone(memory, zones[i]);
    if (reaches_anywhere)
        write_anywhere(callees, record->lanes);
}

static bool is_in_reach(const SparseMemory *memory, const Line *line, bool reads_anywhere, const u32 *zones, u32 count)
{
    const MemorySpace space = key_space(line->key);
    const u64 place = key_address(line->key), address = place_address(space, place);

    if (space == MEMORY_PRIVATE || sparse_place(memory, 0, space, address, 0) != place)
        return false;
    if (space != MEMORY_GLOBAL)
        return reads_anywhere && memory->callees_reach_segments &&
               (address + LINE_BYTES <= memory->foreign_lds.start || address >= memory->foreign_lds.end);
    for (u32 i = 0; i < count; i++)
        if (zones[i] == address >> 32)
            return true;
    return reads_anywhere && !is_noalias_zone((u32)(address >> 32));
}

/* Of all that a callee which only reads can see. It does not depend on the order of the stores. */
static u32 memory_digest(Side *side, const Wave *wave, const Record *record)
{
    const u8 effects = record_event(record)->call->promises->effects;
    SparseMemory *memory = &side->memory;
    u32 zones[MOST_ZONES], digest = memory->calls;
    const u32 count = effects & READS_ARGUMENT_MEMORY ? list_zones(side, wave, record, READS_MEMORY, zones) : 0;

    sparse_settle(memory);
    for (u32 i = 0; i < memory->lines.count; i++) {
        const Line *line = line_at(&memory->lines, i);
        const MemorySpace space = key_space(line->key);
        if (!is_in_reach(memory, line, effects & READS_OTHER_MEMORY, zones, count))
            continue;
        for (u64 place = key_address(line->key), end = place + LINE_BYTES; place < end; place += 4) {
            const u32 word = sparse_word(memory, space, place);
            if (word != sparse_initial_word(memory, space, place))
                digest += hash_words((u32)scramble(place), word);
        }
    }
    return digest;
}

/* What the results of a callee without effects follow from. Its address stands for its name. */
static u32 arguments_digest(const Side *side, const Wave *wave, const Record *record, u64 lane)
{
    const Event *event = record_event(record);
    u32 digest = 0;

    for (u32 row = 0; row < record->rows; row++) {
        const ObservedWord *word = row < event->words.count ? &event->words.at[row] : NULL;
        const u32 value = record_row(side, wave->index, record, row)[lane];
        if (!word)
            digest += hash_words(hash_words(row - event->words.count, 1), value);
        else if (!word->is_ambient || word->unit - 1U - OBSERVED_CALLEE < 2)
            digest +=
                hash_words(hash_words(word->unit, 0), value & (side->is_original ? meant_bits(word) : word->valid));
    }
    return digest;
}

static void write_results(const Callees *callees, Wave *wave, const Record *record, u32 memory_state)
{
    const OutsideCall *call = record_event(record)->call;
    const IrArgument *promised = &call->promises->result;
    const u32 count = MIN(call->results.count, MOST_RESULTS);
    const u64 first_lane = (u64)__builtin_ctzll(record->lanes);

    if (!count)
        return;
    EACH_BIT(lane, record->lanes) {
        const u32 digest = has_effects(call) ? 0 : arguments_digest(callees->side, wave, record, lane) + memory_state;
        u32 values[MOST_RESULTS];
        for (u32 i = 0; i < count; i++) {
            const u32 unit = call->results.at[i].unit;
            values[i] = has_effects(call) ? callee_value(callees, wave, lane, unit)
                                          : drawn_value(callees, digest | 1U << 31, unit);
        }
        if (promise_says_something(&promised->promise))
            fit_registers(promised, values, count);
        for (u32 i = 0; i < count; i++) {
            const Place place = call->results.at[i].place;
            if (place.is_row || lane == first_lane)
                wave->file[place.slot + (place.is_row ? lane : 0)] = values[i];
        }
    }
}

bool run_callee(Callees *callees, Wave *wave, Record *record)
{
    Side *side = callees->side;
    const OutsideCall *call = record_event(record)->call;
    const bool is_idle = side->setup->trial->callees == CALLEES_IDLE;
    const bool only_reads = !has_effects(call) && call->promises->effects;
    const CallPlan *plan = plan_call(callees, wave, record);

    read_stack(callees, wave, record, plan);
    callees->has_readers |= only_reads;
    callees->is_divergent |= call->promises->effects && record->lanes != side->setup->lanes[wave->index];
    write_results(callees, wave, record, only_reads && !is_idle ? memory_digest(side, wave, record) : 0);
    write_stack(callees, wave, record, plan);
    if (has_effects(call) && !is_idle)
        write_memory(callees, wave, record);
    EACH_BIT(lane, record->lanes) {
        callees->calls[wave->index][lane] += call->promises->effects != 0;
        callees->writing_calls[wave->index][lane] += has_effects(call);
    }
    callees->total += call->promises->effects != 0;
    return has_effects(call);
}
