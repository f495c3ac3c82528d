/* What reduction and fuzzing need to know of MIR, or of LLVM IR. */
#pragma once

#include "sim/driver/input_file.h"

/* A file with one function of interest, and little else. */
typedef struct {
    const char *text, *function;
    u64 size;               /* every cut lowers it */
    const char *operations; /* words with spaces between, which say roughly what it computes */
} Specimen;

typedef VEC(Specimen) Specimens;

/* All text goes to the arena. `target` is for functions that name none. */
typedef struct {
    const char *path;    /* for text that is in no file */
    const char *comment; /* what starts one */
    /* Its text is NULL after a failure, and then `error` has the reason with its place. */
    Specimen (*extract)(Arena *arena, InputFile file, const char *function, TargetName target, const char **error);
    /* Adds smaller specimens, of which coarser cuts are on earlier pages. Returns false past the last page. */
    bool (*cut)(Arena *arena, Specimen specimen, TargetName target, u32 page, Specimens *smaller);
    /* One file in which each part's function has the name at its place. NULL if there can be none. */
    const char *(*join)(Arena *arena, Specimens parts, Strings names, TargetName target);
} Language;

extern const Language language_mir, language_ir;

/* So many changed copies of the file's functions. With an `error`, or if it defines none, there are none. */
Specimens mutate_ir(Arena *arena, InputFile file, u64 seed, u32 count, const char **error);
