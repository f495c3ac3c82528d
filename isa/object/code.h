/* The instructions of one function, with its branches, calls and addresses made symbolic. */
#pragma once

#include "isa/object/listing.h"
#include "isa/object/symbols.h"

typedef struct {
    Inst *inst;
    u64 address;
    u32 size;
    u32 block;     /* plus one, where one starts here */
    u32 successor; /* of a jump through a register: the place of the instruction that it goes to, plus one */
} CodeLine;

/* The last has no instruction, and stands for the function's end. */
typedef VEC(CodeLine) Code;

/* Where the function's size is unknown, it ends after the last instruction that can be reached. */
Code code_translate(Symbols *symbols, const Stretch *stretch, bool has_size);
void code_print(FILE *out, Code code);
