/* The files that the user gives: finding them, and reading them. */
#pragma once

#include "isa/mir/mir.h"

typedef struct {
    const char *path;
    const char *text; /* NULL where it is to be read from the path */
    size_t length;
    const Module *peer; /* for assembly and code objects: see ObjectOptions */
    bool is_from_peer;
} InputFile;

/* As -mcpu and -mattr spell a target. Either may be NULL. */
typedef struct {
    const char *cpu, *attributes;
} TargetName;

/* Reads a program of any kind, and gives `target` to functions that name none. Returns a module to free; check its
 * `error`. */
Module *load_program(InputFile file, TargetName target);
/* The same, but the caller gives the functions their targets. `expected` serves the kinds that cannot be read without
 * one. */
Module *read_program(InputFile file, TargetName expected);
/* That of the module's first function, if it has one. */
TargetName target_of_first(Arena *arena, const Module *module, TargetName otherwise);

/* The paths, with each folder replaced by its files that end in .mir, or also in .ll or .bc. A folder that has none
 * stays. */
Strings find_inputs(Arena *arena, Strings paths, bool with_ir);
/* The error for a folder that find_inputs left, or NULL for any other path. */
const char *folder_error(Arena *arena, const char *path);
