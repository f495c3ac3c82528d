/* Where things lie in memory. */
#pragma once

#include "isa/mir/mir.h"

enum { STACK_ALIGN = 16, LARGEST_STACK = 1 << 17 /* of a lane */ };
enum { ADDRESS_BITS = 48, SCRATCH_ADDRESS_BITS = 24 };

/* The high words of the addresses that mirsim hands out. */
enum {
    APERTURE_SHARED = 0x7e5d0000,
    APERTURE_PRIVATE = 0x3ac60000, /* no round number of bytes away */
    NOALIAS_FIRST = 0x4000,        /* for noalias pointers, which a callee reaches only if it is given them */
    NOALIAS_END = 0x7000,
    REGION_FIRST = NOALIAS_END,
    REGION_KERNARG = REGION_FIRST,
    REGION_DISPATCH,
    REGION_QUEUE,
    REGION_GOT,
    REGION_CODE,
    REGION_BUFFERS,
    MAX_BUFFERS = 251,
    REGION_SYMBOLS = REGION_BUFFERS + MAX_BUFFERS,
};

/* Symbols that `first` has too get their numbers, and so their addresses, from it. */
u32 symbol_number(const Module *module, const Module *first, const char *name);
const IrSymbol *symbol_by_number(const Module *module, const Module *first, u32 number);
static inline u64 symbol_address(u32 number) { return (u64)(REGION_SYMBOLS + number) << 32; }
