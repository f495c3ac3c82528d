/* The plain records that the rest of mirsim hands over to be stored and shown. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    METRIC_SGPRS,
    METRIC_VGPRS,
    METRIC_AGPRS,
    METRIC_OCCUPANCY,
    METRIC_INSTRUCTIONS,
    METRIC_CYCLES,
    METRIC_SPILLS,
    METRIC_SCRATCH_BYTES,
    METRIC_COUNT,
} Metric;

enum { UNMEASURED = -1, HASH_DIGITS = 32 };

typedef struct {
    bool is_known;
    int64_t values[METRIC_COUNT];
    const char *curve; /* JSON, as sim/driver/chart.h has it; in format 1, only points without positions */
} Metrics;

/* Text that is stored once, under its hash. */
typedef struct {
    const char *text;
    size_t length;
    char hash[HASH_DIGITS + 1];
} Content;

typedef struct {
    Metrics metrics;
    Content ir, program;
} Version;

typedef struct {
    const char *pass, *remarks;
    uint32_t changes;
    Metrics before, after;
} PassChange;

/* How many trials differed and were excused, or voided, for one reason. */
typedef struct {
    const char *reason;
    bool is_voided;
    uint32_t trials;
} TrialCount;

/* Why the trials say nothing about a changed instruction. */
typedef enum { GAP_NEVER_RAN_BEFORE, GAP_NEVER_RAN_AFTER, GAP_UNOBSERVED, GAP_KINDS } GapKind;

/* In ascending order. Several instructions may have one line. */
typedef struct {
    const uint32_t *at;
    uint32_t count;
} LineNumbers;

typedef struct {
    bool is_known;
    LineNumbers lines[GAP_KINDS];
} Untested;

/* Absent text is NULL. */
typedef struct {
    const char *file, *function, *mcpu, *mattr;
    const char *verdict, *reason, *blocker, *pass;
    const char *reference;      /* the stage that stood for an IR file */
    const char *excerpt;        /* the faulty pass's change */
    const char *counterexample; /* JSON */
    uint64_t seed;
    uint32_t trials, executed, executable;
    bool is_own; /* made by mirsim's passes */
    Version before, after;
    const PassChange *changes;
    uint32_t change_count;
    const char *note;  /* on the waves that mirsim's passes won or missed; it is not stored */
    const char *trial; /* JSON: the values that make the counterexample run again */
    const TrialCount *set_aside;
    uint32_t set_aside_count;
    const char *flags; /* of the optimizer or the launch: see traces/identity.h */
    Untested untested;
    const char *cause; /* of an alarm: what those of one bug share */
    bool is_known;     /* the user has listed that cause */
} Result;

const char *metric_name(Metric metric);
/* The trials that were voided, or else those that were excused. */
uint32_t result_set_aside(const Result *result, bool is_voided);
bool result_is_alarm(const Result *result);
/* Whether it is of a launch that the user gave, and not of generated trials. */
bool result_is_of_launch(const Result *result);
Content content_of(const char *text);
/* A JSON string, or null. Bytes that are not UTF-8, as in some file names, become question marks. */
json_t *text_json(const char *text);
json_t *metrics_json(const Metrics *metrics);
json_t *untested_json(const Untested *untested);
json_t *result_json(const Result *result);
/* Prints one line, and releases the value. */
void print_json_line(FILE *out, json_t *value);
