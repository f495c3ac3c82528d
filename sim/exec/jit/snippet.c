/* Reads the x86 code of stencils. It knows only the form that VEX and EVEX instructions share (Intel's
 * Software Developer's Manual, volume 2, chapter 2), and nothing of what they compute. */
#include "sim/exec/jit/snippet.h"

enum {
    VEX2 = 0xc5,
    VEX3 = 0xc4,
    EVEX = 0x62,
    MOVE_TO_EAX = 0xb8,
    RETURN = 0xc3,
    ZERO_UPPER = 0x77,
    MAP_0F = 1,
    MAP_0F3A = 3,
};

/* In the ModRM byte. */
enum { MOD_BASE = 0, MOD_FAR = 2, MOD_REGISTER = 3, RM_RBX = 3, RM_SIB = 4, RM_RIP = 5 };

typedef enum { FIELD_REG, FIELD_VVVV, FIELD_RM, FIELD_COUNT } Field;

/* Where a bit of a register's number lies in an EVEX instruction. */
typedef struct {
    u8 byte, shift, width;
    bool is_inverted;
} Bits;

/* From the lowest bit up. */
static const Bits evex_fields[FIELD_COUNT][3] = {
    [FIELD_REG] = {{5, 3, 3}, {1, 7, 1, true}, {1, 4, 1, true}},
    [FIELD_VVVV] = {{2, 3, 3, true}, {2, 6, 1, true}, {3, 3, 1, true}},
    [FIELD_RM] = {{5, 0, 3}, {1, 5, 1, true}, {1, 6, 1, true}},
};

typedef struct {
    u32 length;               /* 0 at the end of a stencil, and for what is not understood */
    u32 hole_at, relative_at; /* of four bytes; 0 for none */
    u32 map, opcode;
    u8 numbers[FIELD_COUNT]; /* some are of masks, or part of the opcode, but all those are below 8 */
} Instruction;

static inline u8 read_field(const u8 *code, Field field)
{
    u32 number = 0, at = 0;

#pragma GCC unroll 3
    for (const Bits *bits = evex_fields[field]; bits < evex_fields[field] + COUNT(*evex_fields); bits++) {
        const u32 byte = bits->is_inverted ? ~(u32)code[bits->byte] : code[bits->byte];
        number |= (byte >> bits->shift & (u32)low_bits(bits->width)) << at;
        at += bits->width;
    }
    return (u8)number;
}

static inline void write_field(u8 *code, Field field, u32 number)
{
#pragma GCC unroll 3
    for (const Bits *bits = evex_fields[field]; bits < evex_fields[field] + COUNT(*evex_fields); bits++) {
        const u32 place = (u32)low_bits(bits->width) << bits->shift, value = bits->is_inverted ? ~number : number;
        code[bits->byte] = (u8)((code[bits->byte] & ~place) | (value << bits->shift & place));
        number >>= bits->width;
    }
}

static bool has_immediate(u32 map, u32 opcode)
{
    enum { PSHUFD = 0x70, LAST_SHIFT = 0x73, CMPPS = 0xc2, SHUFPS = 0xc6 };
    const bool is_listed = (opcode >= PSHUFD && opcode <= LAST_SHIFT) || (opcode >= CMPPS && opcode <= SHUFPS);

    return map == MAP_0F3A || (map == MAP_0F && is_listed);
}

/* A VEX prefix has the same fields, less their highest bits. */
static void widen_prefix(u8 *evex, const u8 *code)
{
    enum { NO_FIFTH_BITS = 0x50, NO_FIFTH_VVVV = 0x08, FOURTH_REG = 0x80, NO_FOURTH_RM = 0x20 };
    const bool is_short = code[0] == VEX2;

    evex[1] = (u8)((is_short ? (code[1] & FOURTH_REG) | NO_FOURTH_RM | MAP_0F : code[1]) | NO_FIFTH_BITS);
    evex[2] = code[is_short ? 1 : 2];
    evex[3] = NO_FIFTH_VVVV;
}

/* gcc takes to the general registers when it runs short of masks. */
static bool is_logic_on_words(const u8 *code)
{
    enum { OR = 0x09, AND = 0x21, XOR = 0x31, MOVE = 0x89, UNARY = 0xf7, UNARY_NOT = 2 };
    const bool inverts = code[0] == UNARY && (code[1] >> 3 & 7) == UNARY_NOT;

    return (code[0] == OR || code[0] == AND || code[0] == XOR || code[0] == MOVE || inverts) &&
           code[1] >> 6 == MOD_REGISTER;
}

static Instruction decode(const u8 *code)
{
    enum { EVEX_BYTES = 4, MAP_BITS = 7 };
    u8 evex[EVEX_BYTES + 2];

    if (code[0] == MOVE_TO_EAX)
        return (Instruction){1 + sizeof(u32), .hole_at = 1};
    if (code[0] != EVEX && code[0] != VEX3 && code[0] != VEX2)
        return (Instruction){is_logic_on_words(code) ? 2 : 0};

    const u32 prefix = code[0] == EVEX ? EVEX_BYTES : code[0] == VEX3 ? 3 : 2;
    if (code[0] == EVEX)
        memcpy(evex, code, EVEX_BYTES);
    else
        widen_prefix(evex, code);
    memcpy(evex + EVEX_BYTES, code + prefix, 2);

    const u32 mod = code[prefix + 1] >> 6, rm = code[prefix + 1] & 7;
    Instruction made = {prefix + 2, .map = evex[1] & MAP_BITS, .opcode = code[prefix],
                        .numbers = {read_field(evex, FIELD_REG), read_field(evex, FIELD_VVVV)}};
    if (made.map == MAP_0F && made.opcode == ZERO_UPPER)
        return (Instruction){0};
    if (mod == MOD_REGISTER)
        made.numbers[FIELD_RM] = read_field(evex, FIELD_RM);
    else if (mod == MOD_BASE && rm == RM_RIP)
        made.relative_at = made.length;
    else if (mod == MOD_FAR && rm != RM_SIB)
        made.hole_at = made.length;
    else
        return (Instruction){0};
    made.length += (mod == MOD_REGISTER ? 0 : (u32)sizeof(u32)) + has_immediate(made.map, made.opcode);
    return made;
}

static bool is_end(const u8 *code)
{
    return code[0] == RETURN || (code[0] == VEX2 && code[2] == ZERO_UPPER && code[3] == RETURN);
}

/* A compiler that had borrowed an operand's register would move the operand back. Two ports may share a register. */
static bool moves_to_operand(const Instruction *made)
{
    enum { MOVUPS = 0x10, MOVUPS_TO_RM, MOVAPS = 0x28, MOVAPS_TO_RM, MOVDQ = 0x6f, MOVDQ_TO_RM = 0x7f };
    const bool loads = made->opcode == MOVUPS || made->opcode == MOVAPS || made->opcode == MOVDQ;
    const bool stores = made->opcode == MOVUPS_TO_RM || made->opcode == MOVAPS_TO_RM || made->opcode == MOVDQ_TO_RM;
    const u32 port = made->numbers[loads ? FIELD_REG : FIELD_RM] - (u32)FIRST_PORT_REGISTER;

    return made->map == MAP_0F && (loads || stores) && port < PORT_RESULT;
}

static void address_from_anchor(u8 *to, const u8 *code, const Instruction *made, const u8 *anchor)
{
    enum { REG_BITS = 0x38 };
    u8 *modrm = to + made->relative_at - 1;
    i32 distance;

    memcpy(&distance, code + made->relative_at, sizeof distance);
    distance += (i32)((intptr_t)(code + made->length) - (intptr_t)anchor);
    memcpy(to + made->relative_at, &distance, sizeof distance);
    *modrm = (u8)((*modrm & REG_BITS) | MOD_FAR << 6 | RM_RBX);
}

static void add_instruction(const Snippets *snippets, Snippet *snippet, const u8 *code, const Instruction *made)
{
    const u32 start = snippet->code.count;

    RESERVE(snippets->arena, snippet->code, start + made->length);
    memcpy(snippet->code.at + start, code, made->length);
    snippet->code.count += made->length;
    if (made->relative_at)
        address_from_anchor(snippet->code.at + start, code, made, (const u8 *)snippets->stencils);
    if (made->hole_at && !memcmp(code + made->hole_at, &(u32){STENCIL_HOLE}, sizeof(u32)))
        snippet->hole_at = start + made->hole_at;
    for (Field field = 0; field < FIELD_COUNT; field++) {
        const u32 port = made->numbers[field] - (u32)FIRST_PORT_REGISTER;
        if (port < PORT_COUNT) {
            PUSH(snippets->arena, snippet->mentions, {start, (u8)field, (u8)port});
            snippet->ports |= 1U << port;
        } else {
            snippet->scratch |= 1U << made->numbers[field];
        }
    }
}

static Snippet read_stencil(const Snippets *snippets, Stencil *stencil)
{
    Snippet snippet = {stencil};

    for (const u8 *code = (const u8 *)stencil; !is_end(code);) {
        const Instruction made = decode(code);
        if (!made.length || moves_to_operand(&made))
            return (Snippet){stencil};
        add_instruction(snippets, &snippet, code, &made);
        code += made.length;
    }
    return snippet;
}

const Snippet *snippet_of(Snippets *snippets, Stencil *stencil)
{
    Snippet *snippet = names_find(&snippets->by_stencil, (const char *)&stencil, sizeof stencil);

    if (!snippet) {
        snippet = NEW(snippets->arena, Snippet, 1);
        *snippet = read_stencil(snippets, stencil);
        names_add(snippets->arena, &snippets->by_stencil, (const char *)&snippet->stencil, sizeof stencil, snippet);
    }
    return snippet;
}

void snippet_copy(const Snippet *snippet, const u8 *registers, u32 hole, u8 *to)
{
    memcpy(to, snippet->code.at, snippet->code.count);
    EACH(mention, snippet->mentions)
        write_field(to + mention->instruction, mention->field, registers[mention->port]);
    if (snippet->hole_at)
        memcpy(to + snippet->hole_at, &hole, sizeof hole);
}
