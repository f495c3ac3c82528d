/* What an instruction says of its access, after "::". */
#pragma once

#include "isa/base.h"

/* As LLVM ranks them, the unordered left out. Sequential consistency has all three. */
enum { ORDER_ATOMIC = 1, ORDER_ACQUIRE = 2, ORDER_RELEASE = 4 };

typedef struct {
    u32 bits, align; /* `bits` is 0 where the size is unknown */
    u32 element_bits;
    u32 alias_tag;    /* accesses whose nonzero tags differ never overlap */
    u32 other_tag;    /* of the next operand, where two accesses have been merged: each byte has one or the other */
    u32 range;        /* the number of its !range node, plus one */
    u32 argument_end; /* for a store of an outgoing argument: how far above the stack pointer it reaches */
    u8 space, order;
    bool is_pointer, is_invariant, is_volatile, is_dereferenceable;
    bool is_for_one_thread; /* its scope orders nothing for any other */
} MemoryOperand;

/* Reads the first one. */
MemoryOperand read_memory_operand(const char *text);
