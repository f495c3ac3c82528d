/* A trial as JSON: its launch, and every nonzero value that the two sides read. docs/database.md has the format. */
#include "sim/verify/comparison.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

enum { MOST_STORED_LINES = 1 << 16, LINE_WORDS = LINE_BYTES / 4, LARGEST_BLOCK = 1024 };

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

const char *store_trial(Comparison *c, Arena *arena)
{
    Trial *trial = &c->samples[THE_COUNTEREXAMPLE];

    c->given.lines.line_size = sizeof(GivenLine);
    c->given.is_recording = true;
    trial->generator.given = &c->given;
    const bool fails = run_trial(c, trial) == TRIAL_FAILS;
    c->given.is_recording = false;
    if (!fails || c->given.lines.count > MOST_STORED_LINES) {
        trial->generator.given = NULL;
        return NULL;
    }
    json_t *json = json_pack(
        "{so so so so sI sI sI sI sI sI sI sI so}", "exec", hex(trial->exec), "grid", triple_json(trial->geometry.grid),
        "block", triple_json(trial->geometry.block), "group", triple_json(trial->group), "wave",
        (json_int_t)trial->wave, "frame", (json_int_t)trial->frame_step * STACK_ALIGN, "undefined",
        (json_int_t)trial->undef, "followed_lane", (json_int_t)trial->lane_choice, "window",
        (json_int_t)trial->window_choice, "callees", (json_int_t)trial->callees, "tamed", (json_int_t)trial->tamed,
        "step_limit", (json_int_t)c->original->step_limit, "values", values_json(&c->given.lines));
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

static bool can_be_launched(const Trial *trial, const TrialSource *source)
{
    const u32 *block = trial->geometry.block;

    if (block[0] > LARGEST_BLOCK || block[1] > LARGEST_BLOCK || block[2] > LARGEST_BLOCK)
        return false;
    const u32 items = block_items(&trial->geometry);
    return items && items <= LARGEST_BLOCK && (u64)trial->wave * source->lanes < items &&
           !(source->runs_whole_group && trial->wave) &&
           trial->exec & low_bits(source->is_kernel ? 1 : source->lanes) && trial->callees <= CALLEES_IDLE;
}

bool load_trial(Comparison *c, const char *text, Trial *trial)
{
    json_t *json = json_loads(text, 0, NULL);
    const char *exec = json_string_value(json_object_get(json, "exec"));

    c->given.lines.line_size = sizeof(GivenLine);
    *trial = (Trial){.generator.given = &c->given,
                     .undef = number_of(json, "undefined"),
                     .exec = exec ? strtoull(exec, NULL, 0) : 0,
                     .wave = number_of(json, "wave"),
                     .frame_step = (u16)number_of(json, "frame") / STACK_ALIGN,
                     .lane_choice = number_of(json, "followed_lane"),
                     .window_choice = number_of(json, "window"),
                     .callees = (u8)number_of(json, "callees"),
                     .tamed = (u8)number_of(json, "tamed"),
                     .checks_poison = true};
    load_triple(json, "grid", trial->geometry.grid);
    load_triple(json, "block", trial->geometry.block);
    load_triple(json, "group", trial->group);
    c->original->step_limit = number_of(json, "step_limit");
    const bool is_whole = load_values(&c->given, json_object_get(json, "values"));
    json_decref(json);
    return is_whole && can_be_launched(trial, &c->setup.source);
}
