/* State that all parts of MIR's reader share. */
#pragma once

#include "isa/mir/mir.h"

#include <setjmp.h>

typedef struct {
    Module *module;
    Arena scratch;
    Names opcodes, intrinsics, classes;
    jmp_buf failed;
    ReleaseClues ir_clues;
    /* A custom mask can take a megabyte to spell, and the next call mostly has the same. */
    const char *last_mask_text;
    const UnitSet *last_mask;

    Function *function;
    Names vregs, stack_objects, blocks; /* each to its index, plus one */
    Indexes numbered_vregs;             /* the same by number, for the usual names */
    u32 largest_tabled;
} MirReader;

/* `at` is an offset into the module's text. */
void module_error(Module *module, size_t at, const char *message);
_Noreturn void reader_fail(MirReader *reader, size_t at, const char *format, ...) PRINTF_LIKE(3);

/* The index plus one, or 0 for a name that is not there. */
u32 reader_find_index(const Names *names, const char *key, size_t length);
void reader_add_index(MirReader *reader, Names *names, const char *key, size_t length, u32 index);
u32 reader_vreg(MirReader *reader, const char *name, size_t length);
void reader_add_stack_object(MirReader *reader, StackObject object);
void read_body(MirReader *reader, u32 first_line);
/* Gives an instruction the operand list and the constants that the function's release meant. */
void read_as_released(MirReader *reader, Inst *inst);
/* Gives addresses to the LDS variables that an earlier release knew by their names alone. */
void place_named_lds(MirReader *reader);

/* Returns the text after the type, or NULL if there is none. */
const char *read_llt(const char *text, Llt *type);
