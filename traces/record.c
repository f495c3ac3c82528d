#include "traces/record.h"

#include "traces/identity.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

const char *metric_name(Metric metric)
{
    static const char *const names[METRIC_COUNT] = {"sgprs",        "vgprs",  "agprs",  "occupancy",
                                                    "instructions", "cycles", "spills", "scratch_bytes"};
    return names[metric];
}

uint32_t result_set_aside(const Result *result, bool is_voided)
{
    uint32_t trials = 0;

    for (uint32_t i = 0; i < result->set_aside_count; i++)
        if (result->set_aside[i].is_voided == is_voided)
            trials += result->set_aside[i].trials;
    return trials;
}

bool result_is_alarm(const Result *result)
{
    return !strcmp(result->verdict, "mismatch") || !strcmp(result->verdict, "illegal") ||
           !strcmp(result->verdict, "crash");
}

bool result_is_of_launch(const Result *result)
{
    return result->flags && !strncmp(result->flags, LAUNCH_FLAGS_START, strlen(LAUNCH_FLAGS_START));
}

Content content_of(const char *text)
{
    Content content = {text, strlen(text)};
    const XXH128_hash_t hash = XXH3_128bits(text, content.length);

    snprintf(content.hash, sizeof content.hash, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return content;
}

json_t *text_json(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();

    if (value || !text)
        return value;
    char *ascii = strdup(text);
    if (!ascii)
        abort();
    for (char *at = ascii; *at; at++)
        if (!isascii(*at))
            *at = '?';
    value = json_string(ascii);
    free(ascii);
    return value;
}

json_t *metrics_json(const Metrics *metrics)
{
    if (!metrics->is_known)
        return json_null();
    json_t *object = json_object();
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        json_object_set_new(object, metric_name(metric),
                            metrics->values[metric] == UNMEASURED ? json_null()
                                                                  : json_integer(metrics->values[metric]));
    return object;
}

static json_t *counts_json(const Result *result, bool is_voided)
{
    json_t *counts = json_object();

    for (uint32_t i = 0; i < result->set_aside_count; i++)
        if (result->set_aside[i].is_voided == is_voided)
            json_object_set_new(counts, result->set_aside[i].reason, json_integer(result->set_aside[i].trials));
    return counts;
}

static json_t *changes_json(const Result *result)
{
    json_t *changes = json_array();

    for (uint32_t i = 0; i < result->change_count; i++) {
        const PassChange *change = &result->changes[i];
        json_array_append_new(changes, json_pack("{ss si so}", "pass", change->pass, "changes", (int)change->changes,
                                                 "remarks", text_json(change->remarks)));
    }
    return changes;
}

static json_t *lines_json(LineNumbers lines)
{
    json_t *distinct = json_array();

    for (uint32_t i = 0; i < lines.count; i++)
        if (!i || lines.at[i] != lines.at[i - 1])
            json_array_append_new(distinct, json_integer(lines.at[i]));
    return distinct;
}

json_t *untested_json(const Untested *untested)
{
    static const char *const keys[GAP_KINDS] = {[GAP_NEVER_RAN_BEFORE] = "never_ran_before",
                                                [GAP_NEVER_RAN_AFTER] = "never_ran_after",
                                                [GAP_UNOBSERVED] = "unobserved"};

    if (!untested->is_known)
        return json_null();
    json_t *object = json_object();
    for (GapKind kind = 0; kind < GAP_KINDS; kind++)
        json_object_set_new(object, keys[kind], lines_json(untested->lines[kind]));
    return object;
}

json_t *result_json(const Result *result)
{
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"file", text_json(result->file)},
        {"function", text_json(result->function)},
        {"mcpu", text_json(result->mcpu)},
        {"verdict", text_json(result->verdict)},
        {"reason", text_json(result->reason)},
        {"trials", json_integer(result->trials)},
        {"pass", text_json(result->pass)},
        {"before", metrics_json(&result->before.metrics)},
        {"after", metrics_json(&result->after.metrics)},
        {"counterexample", result->counterexample ? json_loads(result->counterexample, 0, NULL) : NULL},
        {"executed", json_integer(result->executed)},
        {"executable", json_integer(result->executable)},
        {"changes", changes_json(result)},
        {"note", text_json(result->note)},
        {"reference", text_json(result->reference)},
        {"excerpt", text_json(result->excerpt)},
        {"excused", counts_json(result, false)},
        {"voided", counts_json(result, true)},
        {"mattr", text_json(result->mattr)},
        {"flags", text_json(result->flags)},
        {"untested", untested_json(&result->untested)},
        {"cause", text_json(result->cause)},
        {"known", json_boolean(result->is_known)},
    };
    json_t *object = json_object();

    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        json_object_set_new(object, members[i].key, members[i].value ?: json_null());
    return object;
}

void print_json_line(FILE *out, json_t *value)
{
    enum { DELETE = 0x7f, C1_LEAD = 0xc2, LAST_C1 = 0x9f };
    char *text = json_dumps(value, 0);

    /* jansson escapes only the controls that JSON forbids. */
    for (const unsigned char *at = (const unsigned char *)(text ?: ""); *at; at++) {
        const bool is_c1 = *at == C1_LEAD && at[1] <= LAST_C1;
        if (is_c1)
            at++;
        if (is_c1 || *at == DELETE)
            fprintf(out, "\\u%04X", *at);
        else
            fputc_unlocked(*at, out);
    }
    fputc('\n', out);
    free(text);
    json_decref(value);
}
