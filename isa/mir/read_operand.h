/* A cursor in a function's body, and the reading of operands there. */
#pragma once

#include "isa/mir/reader.h"

#include <limits.h>

typedef struct {
    MirReader *reader;
    Function *function;
    Arena *arena;
    const char *text; /* the body with its comments blanked and each line ended by a zero */
    const char *at;
    u32 line;
    Block *block;
    bool in_bundle;
    VEC(Operand) operands;
    VEC(const char *) first_mentions; /* of each virtual register that the body introduces */
} Body;

#define FAIL(body, at, ...) \
    reader_fail((body)->reader, (body)->function->body_start + (size_t)((at) - (body)->text), __VA_ARGS__)

static inline bool is_word_character(char c)
{
    static const bool in_words[UCHAR_MAX + 1] = {
        ['0' ... '9'] = true, ['a' ... 'z'] = true, ['A' ... 'Z'] = true, ['_'] = true, ['-'] = true, ['$'] = true};
    return in_words[(unsigned char)c];
}

static inline size_t word_length(const char *at)
{
    size_t length = 0;
    while (is_word_character(at[length]))
        length++;
    return length;
}

static inline bool is_word(const char *at, size_t length, const char *word)
{
    return *at == *word && strlen(word) == length && !memcmp(at, word, length);
}

static inline char peek(Body *body)
{
    while (*body->at == ' ' || *body->at == '\t')
        body->at++;
    return *body->at;
}

static inline bool take(Body *body, const char *text) { return peek(body) == *text && skip_prefix(&body->at, text); }

u16 read_register_flags(Body *body);
bool at_register(Body *body);
Operand read_register(Body *body, u16 flags);
PhysReg read_physical(Body *body);
u32 read_reference(Body *body, const Names *names, const char *what);
Operand read_operand(Body *body);
