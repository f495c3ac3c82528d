/* The functions of a code object, on their way to MIR. */
#pragma once

#include "isa/object/code.h"
#include "isa/object/descriptor.h"
#include "isa/object/metadata.h"

typedef struct {
    const char *name;
    u64 address;
    bool has_size;
    const Descriptor *descriptor;   /* may be NULL */
    const KernelMetadata *metadata; /* likewise */
    const Function *peer;           /* likewise */
    Stretch stretch;
    Code code;
} Entry;

typedef VEC(Entry) Entries;

/* Sets all but the targets, the peers and what is decoded. Returns an error, or NULL. */
const char *find_entries(Arena *arena, const CodeObject *object, const IrModule *source, Entries *entries);

/* The text of a MIR file. `peer` may be NULL. */
const char *entries_text(Arena *arena, Entries entries, const Symbols *symbols, const Module *peer);
