/* Reads a MIR file, and gives its functions their targets. */
#pragma once

#include "isa/mir/mir.h"

/* Each returns a module to free, whose `error` is set if it could not be read. "-" is standard input. */
Module *module_read(const char *path);
Module *module_parse(const char *path, const char *text, size_t length);
/* An empty module whose error is "path: error: why". */
Module *module_refused(const char *path, const char *why);
void module_free(Module *module);
/* A file's bytes, to free; NULL with `failure` where it is unreadable or too large. */
char *read_input_file(const char *path, size_t *length, const char **failure);
/* The processor that a triple such as amdgpu9.0a-amd-amdhsa names, or NULL. The triple may be NULL. */
const char *triple_cpu(Arena *arena, const char *triple);
/* The target of the first RUN line that names a supported one, or NULL. */
const Processor *run_line_processor(Arena *arena, const char *text, const char **attributes);
/* Gives each function its target as llc does: its own target-cpu, else `cpu`, else the file's first RUN line or its
 * triple; and `attributes` on top of its own target-features. Sets `error` for the first function that gets none; the
 * others still get theirs. */
bool module_set_targets(Module *module, const char *cpu, const char *attributes);
