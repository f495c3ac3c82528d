#include "isa/mir/print.h"
#include "isa/mir/read.h"
#include "sim/driver/cause.h"
#include "sim/driver/language.h"
#include "sim/driver/llc/outline.h"
#include "sim/fuzz/cuts.h"

static Module *load_text(const char *text, TargetName target)
{
    return load_program((InputFile){"reduced.mir", text, strlen(text)}, target);
}

static Outline embedded_outline(Arena *arena, const Module *module)
{
    return outline_of(arena, arena_text(arena, module->text + module->ir_start, module->ir_end - module->ir_start));
}

static void print_filled_lines(FILE *out, const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, "\n"), indent = strspn(text, " ");
        if (indent < length && text[indent] != ';')
            fprintf(out, "%.*s\n", (int)length, text);
        text += length;
        skip_prefix(&text, "\n");
    }
}

/* The module's IR as a document, with only the definitions that `documents` has code for. */
static const char *needed_ir(Arena *arena, const Module *module, const char *documents, TargetName target)
{
    Outline outline = embedded_outline(arena, module);
    char *buffer;
    size_t size;

    if (!*outline.text)
        return "";
    Module *kept = load_text(arena_printf(arena, "%s%s", module_ir_text(arena, module), documents), target);
    outline_link(arena, &outline);
    EACH(each, outline.definitions) {
        (*each)->is_removed = !kept->error && !module_find(kept, (*each)->name);
        (*each)->is_used_elsewhere |= strstr(documents, (*each)->name) != NULL;
    }
    module_free(kept);
    FILE *out = open_memstream(&buffer, &size);
    outline_print(out, &outline, false);
    const char *ir = arena_adopt_stream(arena, out, &buffer);
    out = open_memstream(&buffer, &size);
    print_filled_lines(out, ir);
    return arena_printf(arena, "--- |\n%s...\n", arena_adopt_stream(arena, out, &buffer));
}

static Specimen specimen_of(Arena *arena, const Function *function, const char *ir)
{
    return (Specimen){arena_printf(arena, "%s%s", ir, function_text(arena, function, false)),
                      arena_printf(arena, "%s", function->name), function_size(function) + strlen(ir),
                      essential_operations(arena, function) ?: ""};
}

static Specimen extract(Arena *arena, InputFile file, const char *name, TargetName target, const char **error)
{
    Module *module = load_program(file, target);
    const Function *function = module->error ? NULL : module_find(module, name);
    Specimen specimen = {0};

    if (function)
        specimen =
            specimen_of(arena, function, needed_ir(arena, module, function_text(arena, function, false), target));
    else if (module->error)
        *error = arena_printf(arena, "%s", module->error);
    else
        *error = arena_printf(arena, "%s:1:1: error: no function '%s' is defined here", file.path, name);
    module_free(module);
    return specimen;
}

typedef struct {
    Arena *arena;
    const char *ir;
    Specimens *smaller;
} Collector;

static void collect(void *context, const Function *smaller)
{
    const Collector *collector = context;
    PUSH(collector->arena, *collector->smaller, specimen_of(collector->arena, smaller, collector->ir));
}

static bool cut(Arena *arena, Specimen specimen, TargetName target, u32 page, Specimens *smaller)
{
    Module *module = load_text(specimen.text, target);
    const Function *function = module->error ? NULL : module_find(module, specimen.function);
    Collector collector = {arena, module_ir_text(arena, module), smaller};
    const bool has_page = function && offer_cuts(function, page, collect, &collector);

    if (has_page && !page && *collector.ir)
        PUSH(arena, *smaller, specimen_of(arena, function, ""));
    module_free(module);
    return has_page;
}

static const char *document_text(Arena *arena, const Function *function)
{
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    function_print(out, function);
    return arena_adopt_stream(arena, out, &buffer);
}

/* With `name` in place of the first `old` that follows `key`. */
static void print_renamed(FILE *out, const char *text, const char *key, const char *old, const char *name)
{
    const char *place = strstr(strstr(text, key) ?: text, old);

    if (place)
        fprintf(out, "%.*s%s%s", (int)(place - text), text, name, place + strlen(old));
}

/* A copy of the function's definition for each name. */
static void print_joined_ir(Arena *arena, FILE *out, const Module *module, const char *function, Strings names)
{
    const Outline outline = embedded_outline(arena, module);
    const Definition *definition = names_get(&outline.by_name, function);

    if (!definition) {
        fputs(module_ir_text(arena, module), out);
        return;
    }
    const char *text = arena_text(arena, definition->start, (size_t)(definition->end - definition->start));
    fprintf(out, "--- |\n%.*s", (int)(definition->start - outline.text), outline.text);
    EACH(name, names)
        print_renamed(out, text, "@", function, *name);
    fprintf(out, "%s\n...\n", definition->end);
}

/* The parts must be cuts of one specimen, so that they can share its IR and its callees. */
static const char *join(Arena *arena, Specimens parts, Strings names, TargetName target)
{
    Arena scratch = {0};
    Names callees = {0};
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);
    bool is_possible = true;
    const char *shared_ir = NULL;

    for (u32 i = 0; is_possible && i < parts.count; i++) {
        Module *module = load_text(parts.at[i].text, target);
        const char *ir = module_ir_text(&scratch, module), *subject = parts.at[i].function;
        is_possible = !module->error && equals(ir, shared_ir ?: ir);
        if (is_possible && !shared_ir)
            print_joined_ir(&scratch, out, module, subject, names);
        shared_ir = ir;
        EACH(function, module->functions) {
            const char *name = arena_printf(&scratch, "%s", (*function)->name);
            if (equals(name, subject)) {
                print_renamed(out, document_text(&scratch, *function), "name:", subject, names.at[i]);
            } else if (!names_get(&callees, name)) {
                names_add(&scratch, &callees, name, strlen(name), &callees);
                function_print(out, *function);
            }
        }
        module_free(module);
    }
    arena_free(&scratch);
    const char *text = arena_adopt_stream(arena, out, &buffer);
    return is_possible ? text : NULL;
}

const Language language_mir = {"fuzz.mir", "#", extract, cut, join};
