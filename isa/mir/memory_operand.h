/* What an instruction says of its access, after "::". */
#pragma once

#include "isa/memory_model.h"

/* As LLVM ranks them, the unordered left out. Sequential consistency has all three. */
enum { ORDER_ATOMIC = 1, ORDER_ACQUIRE = 2, ORDER_RELEASE = 4 };

#define SCOPE_PREFIX "syncscope(\""

typedef struct {
    u8 scope;
    bool is_one_space; /* it orders only accesses to the address space of the atomic itself */
    bool is_known;
} NamedScope;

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
    bool is_sequential;
    NamedScope scope; /* of an atomic */
} MemoryOperand;

/* The name ends at a quote, and is empty for the system. */
NamedScope scope_named(const char *name);
/* Of text that starts with an ordering's keyword; else 0. */
u8 order_named(const char *word);
/* Reads the first one. */
MemoryOperand read_memory_operand(const char *text);
