#include "isa/object/listing.h"

#include "isa/mir/print.h"

#include <ctype.h>
#include <stdlib.h>

/* An S_NOP of no use to any program parts the pieces of one listing. */
enum { SEPARATOR_COUNT = 0x7a5c, WORD = 4 };
#define SEPARATOR_BYTES "[0x5c 0x7a 0x80 0xbf]\n"

static McOperand read_operand(Arena *arena, const char *at)
{
    McOperand operand = {0};

    if (skip_prefix(&at, "Reg:")) {
        char *name = arena_text(arena, at, strcspn(at, ">\n"));
        for (char *letter = name; *letter; letter++)
            *letter = (char)tolower((u8)*letter);
        operand.reg = name;
    } else if (skip_prefix(&at, "Imm:")) {
        operand.value = strtoll(at, NULL, 10);
    } else if (skip_prefix(&at, "Expr:lit(")) {
        operand.value = (i64)strtoull(at, NULL, 0);
        operand.is_literal = true;
    } else {
        operand.is_expression = true;
    }
    return operand;
}

/* What follows the mark in a line, or NULL. */
static const char *after(const char *line, size_t length, const char *mark)
{
    const char *found = memmem(line, length, mark, strlen(mark));
    return found ? found + strlen(mark) : NULL;
}

static u32 count_bytes(const char *list)
{
    u32 count = 1;

    for (; *list && *list != ']' && *list != '\n'; list++)
        count += *list == ',';
    return count;
}

static bool is_separator(const McInst *inst)
{
    return starts_with(inst->name, "S_NOP") && inst->operands.count == 1 &&
           inst->operands.at[0].value == SEPARATOR_COUNT;
}

/* Fills `pieces`, each of which ends in the separator. Returns false if the listing has another number of them. */
static bool read_listing(Arena *arena, const char *listing, McInsts *pieces, u32 count)
{
    McInsts insts = {0};
    u32 size = 0, done = 0;

    for (const char *line = listing, *end; *line; line = end + (*end == '\n')) {
        end = strchrnul(line, '\n');
        const size_t length = (size_t)(end - line);
        const char *bytes = after(line, length, "; encoding: ["), *number = after(line, length, "<MCInst #"),
                   *operand = after(line, length, "<MCOperand ");
        if (bytes)
            size = count_bytes(bytes);
        if (number) {
            const char *name = number + strspn(number, "0123456789 ");
            PUSH(arena, insts, {arena_text(arena, name, strcspn(name, " >\n")), .size = size});
        }
        if (!operand || !insts.count)
            continue;
        PUSH(arena, LAST(insts).operands, read_operand(arena, operand));
        if (!is_separator(&LAST(insts)))
            continue;
        if (done == count)
            return false;
        insts.count--;
        pieces[done++] = insts;
        insts = (McInsts){0};
    }
    return done == count;
}

/* In brackets, no instruction takes bytes from the next stretch. */
static void write_bytes(FILE *out, const Stretch *stretch)
{
    if (stretch->size >= WORD) {
        fputc('[', out);
        for (u64 i = 0; i < stretch->size / WORD * WORD; i++)
            fprintf(out, "%u ", stretch->bytes[i]);
        fputs("]\n", out);
    }
    fputs(SEPARATOR_BYTES, out);
}

/* A size is that of the instruction as llvm-mc would encode it, which must leave the next where it was found. */
static void place_instructions(Stretch *stretch, McInsts insts)
{
    u64 offset = 0;

    EACH(inst, insts) {
        inst->address = stretch->address + offset;
        offset += inst->size;
        if (!inst->size || offset > stretch->size)
            return;
    }
    stretch->insts = insts;
}

static const char *decode_alike(Arena *arena, const LlvmMc *mc, Stretch *const *stretches, u32 count, bool *is_done)
{
    const Target target = stretches[0]->target;
    const char *error = NULL;
    VEC(Stretch *) alike = {0};
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    for (u32 i = 0; i < count; i++) {
        if (!decodes_alike(stretches[i]->target, target))
            continue;
        is_done[i] = true;
        PUSH(arena, alike, stretches[i]);
        write_bytes(out, stretches[i]);
    }
    const char *listing = mc->disassemble(arena, target, arena_adopt_stream(arena, out, &buffer), &error);
    McInsts *pieces = NEW(arena, McInsts, alike.count);
    if (!listing)
        return error;
    if (!read_listing(arena, listing, pieces, alike.count))
        return "mirsim cannot follow what llvm-mc lists for this code";
    for (u32 i = 0; i < alike.count; i++)
        place_instructions(alike.at[i], pieces[i]);
    return NULL;
}

const char *decode_stretches(Arena *arena, const LlvmMc *mc, Stretch *const *stretches, u32 count)
{
    bool *is_done = NEW(arena, bool, count);
    const char *error = NULL;

    for (u32 i = 0; i < count && !error; i++)
        if (!is_done[i])
            error = decode_alike(arena, mc, stretches + i, count - i, is_done + i);
    return error;
}
