/* A trial as JSON: its launch, and every nonzero value that the two sides read. docs/database.md has the format. */
#include "sim/inputs/given.h"
#include "sim/inputs/source.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

enum { MOST_STORED_LINES = 1 << 16, LINE_WORDS = LINE_BYTES / 4 };

static const char *const kind_names[GIVEN_KINDS] = {
    [MEMORY_GLOBAL] = "global",   [MEMORY_FLAT] = "flat",       [MEMORY_LDS] = "lds",
    [MEMORY_GDS] = "gds",         [MEMORY_PRIVATE] = "private", [GIVEN_REGISTER] = "register",
    [GIVEN_ARGUMENT] = "kernarg", [GIVEN_STEP] = "placeholder", [GIVEN_CALLEE] = "callee"};

static json_t *hex(u64 value) { return json_sprintf("%#" PRIx64, value); }

static json_t *values_json(const LineTable *lines)
{
    json_t *values = json_object();

    for (u32 i = 0; i < lines->count; i++) {
        const GivenLine *line = line_at(lines, i);
        const char *name = kind_names[key_space(line->key)];
        const u32 *words = line->words;
        if (!json_object_get(values, name))
            json_object_set_new(values, name, json_array());
        json_array_append_new(json_object_get(values, name),
                              json_pack("[oIIII]", hex(key_address(line->key)), (json_int_t)words[0],
                                        (json_int_t)words[1], (json_int_t)words[2], (json_int_t)words[3]));
    }
    return values;
}

static json_t *triple_json(const u32 *values)
{
    return json_pack("[III]", (json_int_t)values[0], (json_int_t)values[1], (json_int_t)values[2]);
}

const char *trial_json(Arena *arena, const Trial *trial)
{
    const LineTable *lines = &trial->generator.given->lines;

    if (lines->count > MOST_STORED_LINES)
        return NULL;
    json_t *json = json_pack("{so so so so sI sI sI sI sI sI sI sI sI so}", "exec", hex(trial->exec), "grid",
                             triple_json(trial->geometry.grid), "block", triple_json(trial->geometry.block), "group",
                             triple_json(trial->group), "wave", (json_int_t)trial->wave, "frame",
                             (json_int_t)trial->frame_step * STACK_ALIGN, "undefined", (json_int_t)trial->undef,
                             "followed_lane", (json_int_t)trial->lane_choice, "window",
                             (json_int_t)trial->window_choice, "callees", (json_int_t)trial->callees, "tamed",
                             (json_int_t)trial->tamed, "dynamic_lds", (json_int_t)trial->dynamic_lds, "step_limit",
                             (json_int_t)trial->step_limit, "values", values_json(lines));
    char *dumped = json_dumps(json, JSON_COMPACT);
    const char *text = dumped ? arena_printf(arena, "%s", dumped) : NULL;
    free(dumped);
    json_decref(json);
    return text;
}

static bool load_values(Given *given, const json_t *values)
{
    for (u32 kind = 0; kind < GIVEN_KINDS; kind++) {
        const json_t *lines = json_object_get(values, kind_names[kind]);
        for (size_t i = 0; i < json_array_size(lines); i++) {
            json_int_t words[LINE_WORDS];
            const char *place;
            if (json_unpack(json_array_get(lines, i), "[sIIII]", &place, &words[0], &words[1], &words[2], &words[3]))
                return false;
            GivenLine *line = line_get(&given->lines, line_key(kind, strtoull(place, NULL, 0)), sizeof *line);
            for (u32 word = 0; word < LINE_WORDS; word++)
                line->words[word] = (u32)words[word];
        }
    }
    return true;
}

static u32 number_of(const json_t *object, const char *key)
{
    return (u32)json_integer_value(json_object_get(object, key));
}

static void load_triple(const json_t *object, const char *key, u32 *values)
{
    for (u32 axis = 0; axis < 3; axis++)
        values[axis] = (u32)json_integer_value(json_array_get(json_object_get(object, key), axis));
}

static bool can_be_launched(const Trial *trial, const InputDomain *domain)
{
    const u32 *block = trial->geometry.block;

    if (block[0] > LARGEST_WORKGROUP || block[1] > LARGEST_WORKGROUP || block[2] > LARGEST_WORKGROUP)
        return false;
    const u32 items = block_items(&trial->geometry);
    return items && items <= LARGEST_WORKGROUP && (u64)trial->wave * domain->lanes < items &&
           !(domain->runs_whole_group && trial->wave) &&
           trial->exec & low_bits(domain->is_kernel ? 1 : domain->lanes) && trial->callees <= CALLEES_IDLE;
}

static bool load_trial(const char *text, Trial *trial, Given *given)
{
    json_t *json = json_loads(text, 0, NULL);
    const char *exec = json_string_value(json_object_get(json, "exec"));

    *trial = (Trial){.generator.given = given,
                     .undef = number_of(json, "undefined"),
                     .exec = exec ? strtoull(exec, NULL, 0) : 0,
                     .wave = number_of(json, "wave"),
                     .frame_step = (u16)number_of(json, "frame") / STACK_ALIGN,
                     .dynamic_lds = number_of(json, "dynamic_lds"),
                     .lane_choice = number_of(json, "followed_lane"),
                     .window_choice = number_of(json, "window"),
                     .callees = (u8)number_of(json, "callees"),
                     .tamed = (u8)number_of(json, "tamed"),
                     .checks_poison = true};
    load_triple(json, "grid", trial->geometry.grid);
    load_triple(json, "block", trial->geometry.block);
    load_triple(json, "group", trial->group);
    trial->step_limit = number_of(json, "step_limit");
    const bool is_whole = load_values(given, json_object_get(json, "values"));
    json_decref(json);
    return is_whole;
}

typedef struct {
    TrialSource source;
    Trial trial;
    bool is_waiting;
} StoredSource;

static const Trial *next(TrialSource *source)
{
    StoredSource *stored = (StoredSource *)source;
    const bool was_waiting = stored->is_waiting;

    stored->is_waiting = false;
    return was_waiting ? &stored->trial : NULL;
}

TrialSource *stored_source(Arena *arena, const InputDomain *domain, const char *json, Given *given)
{
    StoredSource *stored = NEW(arena, StoredSource, 1);

    stored->source.next = next;
    stored->is_waiting = load_trial(json, &stored->trial, given) && can_be_launched(&stored->trial, domain);
    return &stored->source;
}
