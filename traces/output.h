/* Output files that appear whole or not at all. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    const char *path;
    char *final_path;     /* NULL where the output is no regular file, and is written as it goes */
    char *temporary_path; /* NULL while the file has no name */
} Output;

bool same_file(const char *a, const char *b);
/* "-" is standard output, whose control characters a terminal gets as text. Both return false with errno set. */
bool output_open(Output *output, const char *path);
bool output_commit(Output *output);
void output_discard(Output *output);
