/* LLVM IR as a program. mirsim-ir translates it, in a process of its own, so that nothing else pays for loading LLVM.
 */
#pragma once

#include "sim/driver/input_file.h"

typedef struct {
    TargetName target;  /* for functions that name none */
    const char *triple; /* NULL for the file's own */
    Strings attributes; /* NAME=VALUE, for each function that lacks it */
    Release release;    /* of the llc whose code it is to be compared with */
} IrSettings;

/* What mirsim-ir prints for the file. The text is NULL after an error, which has its place. */
InputFile run_ir_program(Arena *arena, InputFile file, Strings options, const char **error);
/* Takes text or bitcode. Returns a module to free, whose functions have no targets yet; check its `error`. */
Module *translate_ir(InputFile file, IrSettings settings);
/* The loader of .ll and .bc files. */
Module *load_ir(InputFile file, TargetName target);
/* Returns NULL, with an error that has its place, where the bitcode cannot be read. */
const char *bitcode_as_text(Arena *arena, InputFile file, const char *triple, const char **error);
/* A choice that IR leaves to the compiler, and that the two sides may have made differently though both are right; or
 * NULL. */
const char *ir_leaves_open(const Function *original, const Function *changed);
