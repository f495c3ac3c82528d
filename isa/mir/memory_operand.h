/* What an instruction says of its access, after "::". */
#pragma once

#include "isa/base.h"

typedef struct {
    u32 bits, align; /* `bits` is 0 where the size is unknown */
    u32 element_bits;
    u32 alias_tag; /* accesses whose nonzero tags differ never overlap */
    u8 space;
    bool is_invariant, is_atomic, has_range;
} MemoryOperand;

/* Reads the first one. */
MemoryOperand read_memory_operand(const char *text);
