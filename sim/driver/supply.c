#include "sim/driver/supply.h"

#include "isa/mir/print.h"
#include "isa/mir/read.h"
#include "sim/fuzz/generate.h"
#include "sim/fuzz/ir/function.h"

#include <stdlib.h>

typedef const char *Generator(Arena *arena, const Order *order, u32 index);

static InputFile generate_each(Arena *arena, const Order *order, const Language *language, Generator *generate)
{
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    for (u32 i = 0; i < order->names.count; i++)
        fputs(generate(arena, order, i), out);
    const char *text = arena_adopt_stream(arena, out, &buffer);
    return (InputFile){language->path, text, size};
}

static const char *one_of_mir(Arena *arena, const Order *order, u32 index)
{
    return generate_function(arena, order->names.at[index], order->target, order->seed + index);
}

static const char *one_of_ir(Arena *arena, const Order *order, u32 index)
{
    return generate_ir_function(arena, order->names.at[index], order->target, scramble(order->seed + index),
                                order->steering, &order->choices[index]);
}

static InputFile write_mir(Arena *arena, const Order *order, const char **error)
{
    (void)error;
    return generate_each(arena, order, &language_mir, one_of_mir);
}

static InputFile write_ir(Arena *arena, const Order *order, const char **error)
{
    (void)error;
    return generate_each(arena, order, &language_ir, one_of_ir);
}

static InputFile write_mutants(Arena *arena, const Order *order, const char **error)
{
    InputFile file = {order->files.at[scramble(order->seed) % order->files.count]};
    const char *failure = NULL;
    char *bytes = read_input_file(file.path, &file.length, &failure);

    file.text = bytes;
    const Specimens mutants = bytes ? mutate_ir(arena, file, order->seed, order->names.count, error) : (Specimens){0};
    free(bytes);
    const char *text = mutants.count ? language_ir.join(arena, mutants, order->names, (TargetName){0}) : NULL;
    if (!failure)
        failure = mutants.count ? "LLVM cannot link copies of its functions" : "it defines no function to mutate";
    if (!text && !*error)
        *error = arena_printf(arena, "%s: error: %s", file.path, failure);
    return (InputFile){arena_printf(arena, "%s (mutated)", file.path), text, text ? strlen(text) : 0};
}

/* Starting llc costs more than compiling a function, but one that crashes has those before it compiled again. */
const Supply supply_of_mir = {&language_mir, 32, NULL, write_mir};
const Supply supply_of_ir = {&language_ir, 32, ir_steering_new, write_ir};
const Supply supply_of_mutants = {&language_ir, 24, NULL, write_mutants};
