/* From the name of an encoding to the opcode of MIR that it encodes. */
#pragma once

#include "isa/object/listing.h"
#include "isa/opcode.h"

/* OP_UNKNOWN, under a name close to the encoding's, where mirsim has no row or no such form. */
const Opcode *opcode_of_encoding(Arena *arena, const char *name, Target target);
/* A WMMA has one encoding, whether or not it adds to its own result. This is its form that does not. */
const Opcode *opcode_untied(Arena *arena, const Opcode *opcode);
/* Of a scalar access that has no other offset. */
const Opcode *opcode_without_offset_register(Arena *arena, const Opcode *opcode);
