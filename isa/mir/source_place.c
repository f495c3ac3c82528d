#include "isa/mir/source_place.h"

#include <stdlib.h>

/* Scopes nest, and nothing keeps a file from making them circular. */
enum { DEEPEST_SCOPE = 64 };

/* What follows the label in the line, or "". */
static const char *after(const char *line, const char *label)
{
    const char *found = memmem(line, strcspn(line, "\n"), label, strlen(label));

    return found ? found + strlen(label) : "";
}

/* A reference is a number such as !7, or the node itself. */
static const char *node_at(const IrModule *ir, const char *reference)
{
    const size_t digits = *reference == '!' ? strspn(reference + 1, "0123456789") : 0;

    if (!digits)
        return reference;
    return names_find(&ir->numbered, reference, 1 + digits) ?: "";
}

static const char *file_of(Arena *arena, const IrModule *ir, const char *scope)
{
    for (u32 depth = 0; *scope && depth < DEEPEST_SCOPE; depth++) {
        const char *name = after(scope, "filename: ");
        if (*name)
            return ir_read_name(arena, &name);
        scope = node_at(ir, *after(scope, " file: ") ? after(scope, " file: ") : after(scope, "scope: "));
    }
    return "";
}

SourcePlace source_place(Arena *arena, const Function *function, const Inst *inst)
{
    const IrModule *ir = &function->module->ir;
    const char *location = node_at(ir, after(inst->trailer, "debug-location "));
    const u32 line = (u32)strtoul(after(location, "DILocation(line: "), NULL, 10);

    return (SourcePlace){line ? file_of(arena, ir, node_at(ir, after(location, "scope: "))) : NULL, line};
}
