/* What the checks of loads, stores and atomics share. Each lane has a slot of memory to itself. */
#pragma once

#include "tests/operations/families.h"

/* The VGPRs with the address and with a second value, and the SGPR with a scalar offset. */
enum { ADDRESS = 32, PAIRED_DATA = 36, SCALAR_OFFSET = 2, SLOT_BYTES = 64 };

/* Where each lane's slot starts. Lanes are shuffled, except in scratch. */
void choose_slots(Check *c, u32 *starts);
void expect_load(Check *c, const u32 *addresses, u32 bytes, bool is_signed, u32 result_bits);
void expect_store(Check *c, const u32 *addresses, u32 bytes, u32 vgpr, u32 first_bit);
/* Draws what memory holds and the data in B and C, and expects the old value in RESULT if `returns`. */
void expect_atomic(Check *c, Lanewise *lanewise, const u32 *addresses, bool returns);
/* Puts B and C side by side in PAIRED_DATA. */
void pair_data(Check *c, u32 bits);

typedef struct {
    bool loads;
    u32 components, bits; /* in RESULT, for a store too */
} FormattedAccess;

/* At the offsets in ADDRESS, in a format of 32-bit floats, which the descriptor has too. Returns its number on gfx9. */
u32 expect_formatted_floats(Check *c, const FormattedAccess *access);

typedef struct {
    const char *result, *data; /* "" for none; data ends in a comma */
} BufferOperands;

/* Starts a check of generic code in which %descriptor, %index, %offset and %scalar together give these addresses. */
void begin_in_buffer(Check *c, bool is_indexed, u32 *addresses);
/* `name` is that of a generic opcode, or like one. */
BufferOperands expect_buffer_access(Check *c, const char *name, const u32 *addresses);
/* The code loads %r, four words, from %descriptor and %offset. */
void check_scalar_buffer_load(Check *c, const char *code);
