#include "sim/driver/llc/subset.h"

#include "isa/mir/print.h"

Subsets subsets_of(Arena *arena, const char *text, const Module *source)
{
    const char *ir =
        source ? arena_text(arena, source->text + source->ir_start, source->ir_end - source->ir_start) : text;
    Subsets subsets = {source, outline_of(arena, ir)};

    outline_link(arena, &subsets.outline);
    if (source) {
        EACH(function, source->functions)
            PUSH(arena, subsets.functions, (*function)->name);
    } else {
        EACH(definition, subsets.outline.definitions)
            PUSH(arena, subsets.functions, (*definition)->name);
    }
    return subsets;
}

static void print_mir(FILE *out, const Subsets *subsets, const bool *is_kept)
{
    const Module *source = subsets->source;
    u32 printed = source->ir_end;

    fwrite(source->text, 1, source->ir_start, out);
    outline_print(out, &subsets->outline, true);
    for (u32 i = 0; i < source->functions.count; i++) {
        const Function *function = source->functions.at[i];
        if (is_kept[i] || function->start < printed)
            continue;
        fwrite(source->text + printed, 1, function->start - printed, out);
        for (printed = function->start; printed < function->end; printed++)
            if (source->text[printed] == '\n')
                fputc('\n', out);
    }
    fputs(source->text + printed, out);
}

const char *subset_text(Arena *arena, const Subsets *subsets, const bool *is_kept)
{
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    EACH(definition, subsets->outline.definitions)
        (*definition)->is_removed = true;
    for (u32 i = 0; i < subsets->functions.count; i++) {
        Definition *definition = names_get(&subsets->outline.by_name, subsets->functions.at[i]);
        if (definition)
            definition->is_removed = !is_kept[i];
    }
    if (subsets->source)
        print_mir(out, subsets, is_kept);
    else
        outline_print(out, &subsets->outline, false);
    return arena_adopt_stream(arena, out, &buffer);
}

Strings subset_affected(Arena *arena, const Subsets *subsets)
{
    Strings affected = {0};
    Names seen = {0};

    EACH(definition, subsets->outline.definitions)
        if ((*definition)->is_removed)
            PUSH(arena, affected, (*definition)->name);
    for (u32 i = 0; i < affected.count; i++) {
        Definition *definition = names_get(&subsets->outline.by_name, affected.at[i]);
        if (names_get(&seen, definition->name))
            continue;
        names_add(arena, &seen, definition->name, strlen(definition->name), definition);
        /* Any function may reach it through an alias or a table. */
        if (definition->is_used_elsewhere)
            return subsets->functions;
        EACH(user, definition->users)
            PUSH(arena, affected, (*user)->name);
    }
    return affected;
}
