#include "isa/object/inline.h"

#include "isa/mir/assembly.h"
#include "isa/mir/print.h"
#include "isa/object/elf.h"
#include "isa/object/instruction.h"

#include <stdlib.h>

#define PIECE_NAME "mirsim.statement."
#define NOT_ASSEMBLED "inline assembly that does not assemble"

/* One text, to be assembled among others. */
typedef struct {
    Target target;
    const char *text;
    AssemblyBody *body;
    u32 first_line; /* in the last source that had it */
    bool is_tried;
} Piece;

typedef VEC(Piece *) Pieces;

typedef struct {
    Module *module;
    const LlvmMc *mc;
    Arena scratch;
    Pieces pieces;
} Assembler;

static void add_piece(Assembler *a, const Function *function, const Inst *inst, bool keeps_registers)
{
    Arena *arena = &a->module->arena;
    Statement statement = statement_of(&a->scratch, inst);
    const char *text = *statement.text ? statement_spell(&a->scratch, function, &statement, keeps_registers) : NULL;

    if (!text || names_get(&a->module->assembly, assembly_key(&a->scratch, function->target, text)))
        return;
    const char *key = assembly_key(arena, function->target, text);
    Piece *piece = NEW(&a->scratch, Piece, 1);
    *piece = (Piece){function->target, text, NEW(arena, AssemblyBody, 1)};
    piece->body->obstacle = NOT_ASSEMBLED;
    names_add(arena, &a->module->assembly, key, strlen(key), piece->body);
    PUSH(&a->scratch, a->pieces, piece);
}

/* Each piece is the function that is named for its place in the list. */
static const char *source_of(Arena *arena, Pieces pieces)
{
    enum { LINES_AROUND = 3 };
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    for (u32 i = 0, line = 1; i < pieces.count; i++) {
        pieces.at[i]->first_line = line;
        fprintf(out, PIECE_NAME "%u:\n%s\n.size " PIECE_NAME "%u, . - " PIECE_NAME "%u\n", i, pieces.at[i]->text, i, i);
        line += LINES_AROUND;
        for (const char *at = pieces.at[i]->text; *at; at++)
            line += *at == '\n';
    }
    return arena_adopt_stream(arena, out, &buffer);
}

static Pieces without_faulty(Arena *arena, Pieces pieces, Indexes error_lines)
{
    Pieces sound = {0};

    for (u32 i = 0, next = 0; i < pieces.count; i++) {
        const u32 end = i + 1 < pieces.count ? pieces.at[i + 1]->first_line : UINT32_MAX, first = next;
        while (next < error_lines.count && error_lines.at[next] < end)
            next++;
        if (next == first)
            PUSH(arena, sound, pieces.at[i]);
    }
    return sound;
}

static void translate(Module *module, const CodeObject *object, const Stretch *stretch, AssemblyBody *body)
{
    InstTranslator translator = {&module->arena, stretch->target};
    const u32 relocation = first_relocation_from(object->relocations, stretch->address);
    u64 size = 0;

    EACH(decoded, stretch->insts) {
        PUSH(&module->arena, body->insts, inst_of_encoding(&translator, decoded));
        size += decoded->size;
    }
    body->obstacle = size == stretch->size ? NULL : "inline assembly that holds data";
    if (relocation < object->relocations.count &&
        object->relocations.at[relocation].address - stretch->address < stretch->size)
        body->obstacle = "inline assembly that names a symbol";
}

static const char *decode_pieces(Assembler *a, Pieces pieces, Assembled assembled)
{
    CodeObject object;
    const char *error = code_object_read(&a->scratch, assembled.bytes, assembled.length, &object);
    VEC(Stretch *) stretches = {0};
    Pieces found = {0};

    if (error)
        return error;
    EACH(symbol, object.symbols) {
        const char *number = symbol->name;
        const Section *section = section_at(&object, symbol->address);
        if (!skip_prefix(&number, PIECE_NAME) || strtoul(number, NULL, 10) >= pieces.count || !section ||
            !section->is_code || symbol->size > section->address + section->size - symbol->address)
            continue;
        PUSH(&a->scratch, found, pieces.at[strtoul(number, NULL, 10)]);
        PUSH(&a->scratch, stretches, NEW(&a->scratch, Stretch, 1));
        *LAST(stretches) = (Stretch){LAST(found)->target, section->bytes + (symbol->address - section->address),
                                     symbol->address, symbol->size};
    }
    error = decode_stretches(&a->scratch, a->mc, stretches.at, stretches.count);
    for (u32 i = 0; i < found.count && !error; i++)
        translate(a->module, &object, stretches.at[i], found.at[i]->body);
    return error;
}

/* llvm-mc writes nothing while any line is wrong, so the pieces with errors are left out of the next try. */
static void assemble_alike(Assembler *a, Pieces pieces, bool names_halves)
{
    while (pieces.count) {
        const Assembled assembled =
            a->mc->assemble(&a->scratch, pieces.at[0]->target, names_halves, source_of(&a->scratch, pieces));
        const char *error = assembled.bytes ? decode_pieces(a, pieces, assembled) : assembled.failure;
        const Pieces sound = without_faulty(&a->scratch, pieces, assembled.error_lines);
        if (sound.count < pieces.count) {
            pieces = sound;
            continue;
        }
        for (u32 i = 0; i < pieces.count && error; i++)
            pieces.at[i]->body->obstacle = arena_printf(&a->module->arena, "inline assembly (%s)", error);
        return;
    }
}

static void assemble_for_target(Assembler *a, Target target)
{
    Pieces alike = {0}, refused = {0};

    EACH(piece, a->pieces) {
        if (!decodes_alike((*piece)->target, target))
            continue;
        (*piece)->is_tried = true;
        PUSH(&a->scratch, alike, *piece);
    }
    assemble_alike(a, alike, false);
    EACH(piece, alike)
        if (target_has(target, HAS_GFX11) && equals((*piece)->body->obstacle ?: "", NOT_ASSEMBLED))
            PUSH(&a->scratch, refused, *piece);
    assemble_alike(a, refused, true);
}

void assemble_inline(Module *module, const LlvmMc *mc)
{
    Assembler a = {module, mc};

    EACH(function, module->functions) {
        EACH_INST(inst, *function) {
            if (!inst_is(inst, OP_INLINEASM) || !(*function)->target.processor)
                continue;
            add_piece(&a, *function, inst, false);
            add_piece(&a, *function, inst, true);
        }
    }
    EACH(piece, a.pieces)
        if (!(*piece)->is_tried)
            assemble_for_target(&a, (*piece)->target);
    arena_free(&a.scratch);
}
