/* What a command costs, with the programs that it starts. */
#pragma once

#include "isa/base.h"

typedef struct {
    double cpu, wall; /* seconds */
    double mebibytes; /* of the largest process */
} Usage;

/* Ends the benchmark if the command fails. One that `judges` may also end with an alarm, or undecided. */
Usage usage_of_one_run(const char *const *words, bool judges);
/* The least of several. */
Usage usage_of(const char *const *words, bool judges);

#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})
#define USAGE(...) usage_of(WORDS(__VA_ARGS__), true)
