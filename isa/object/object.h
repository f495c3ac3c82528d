/* A code object as a module of final MIR. */
#pragma once

#include "isa/mir/mir.h"
#include "isa/object/listing.h"

typedef struct {
    const LlvmMc *mc;
    const char *attributes; /* for what the object leaves open, as -mattr lists them; may be NULL */
    /* Optional: code that the object is to be compared with, and which outlives it. An object does not state
     * signatures, or what its accesses promise, and takes that from here. */
    const Module *peer;
    bool is_from_peer; /* it was emitted from that very code */
} ObjectOptions;

/* Returns a module to free; check its `error`. Its functions have their targets. An instruction's line is its
 * address, or what the last LINE_MARK before it says. */
Module *object_module(const char *path, const char *bytes, size_t length, ObjectOptions options);
