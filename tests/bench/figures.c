#include "tests/bench/bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void figures_add(Figures *figures, double value, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    PUSH(&figures->arena, figures->rows, {value, arena_vprintf(&figures->arena, format, arguments)});
    va_end(arguments);
}

static int worst_first(const void *a, const void *b)
{
    const double first = ((const struct Figure *)a)->value, second = ((const struct Figure *)b)->value;
    return (first < second) - (first > second);
}

void figures_print(Figures *figures, const char *title)
{
    double logarithms = 0;

    printf("\n%s:\n", title);
    if (figures->rows.count)
        qsort(figures->rows.at, figures->rows.count, sizeof *figures->rows.at, worst_first);
    EACH(row, figures->rows) {
        printf("%8.2f  %s\n", row->value, row->text);
        logarithms += log(row->value);
    }
    printf("%8.2f  geometric mean\n", exp(logarithms / figures->rows.count));
    fflush(stdout);
    arena_free(&figures->arena);
    *figures = (Figures){0};
}
