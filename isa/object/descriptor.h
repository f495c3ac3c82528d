/* A kernel descriptor, and the launch that it asks for (AMDGPUUsage, Kernel Descriptor). */
#pragma once

#include "isa/mir/mir.h"

enum { DESCRIPTOR_BYTES = 64, DESCRIPTOR_ENTRY_FIELD = 16 };
/* Firmware that preloads arguments passes over this much code, and Mesa keeps its launch data in as much. */
enum { ENTRY_HEADER_BYTES = 256 };

typedef struct {
    Allotment allotment;
    ArgumentPlace arguments[ARG_COUNT];
    u32 preloaded_sgprs, mode;
    bool declines_group_z;
    i64 entry_offset;
    const char *features; /* as -mattr lists them */
    const char *obstacle; /* an opcode's name for what mirsim cannot launch, or NULL */
} Descriptor;

Descriptor descriptor_read(Arena *arena, const u8 *bytes, const Processor *processor);
