/* The values of the registers that a step's event names, for people and as JSON. */
#pragma once

#include "sim/exec/wave.h"

#include <jansson.h>

/* Prints "name=value" for each, in the given lanes. */
void print_registers(FILE *out, const Wave *wave, const Step *step, u64 lanes);
/* An object by name, with an array of all lanes for a vector register. */
json_t *registers_json(const Wave *wave, const Step *step);
