#pragma once

#include "isa/base.h"

/* Every figure is the least of so many runs, or of fewer long ones, and is printed as a ratio to another from the same
 * minute. */
enum { REPEATS = 5 };

/* figures.c: figures of one kind, of which the largest is the worst. Zero-initialise to start. */
typedef struct {
    Arena arena;
    VEC(struct Figure {
        double value;
        const char *text;
    }) rows;
} Figures;

void figures_add(Figures *figures, double value, const char *format, ...) PRINTF_LIKE(3);
/* Prints them, worst first, and frees them. */
void figures_print(Figures *figures, const char *title);

/* Returns whether every launch gave the native result. */
bool bench_launches(const char *folder);
void bench_occupancy(const char *folder, const char *mirsim, const char *llc);
void bench_commands(const char *folder, const char *mirsim, const char *llc);
