/* What a code object's metadata says of its kernels (AMDGPUUsage, Code Object V3 Metadata and later). */
#pragma once

#include "isa/names.h"
#include "isa/object/elf.h"

typedef struct {
    const char *kind; /* as .value_kind */
    u32 offset, size;
} KernelArgument;

typedef struct {
    VEC(KernelArgument) explicit_arguments, hidden_arguments;
    u32 most_items, required_block[3]; /* 0 where it does not say */
} KernelMetadata;

/* Maps the name of each descriptor's symbol to its KernelMetadata. Returns an error, or NULL. */
const char *metadata_read(Arena *arena, const CodeObject *object, Names *kernels);
