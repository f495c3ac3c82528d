/* Splits a line of shell into its commands. Nothing is expanded, and nothing runs. */
#pragma once

#include "isa/base.h"

typedef struct {
    Strings words;
    const char *input, *output; /* the files that its standard streams are redirected to, or NULL */
    bool reads_pipe;            /* from the command before */
} ShellCommand;

typedef VEC(ShellCommand) ShellCommands;

/* Returns false where a quote is left open. */
bool shell_split(Arena *arena, const char *line, ShellCommands *commands);
