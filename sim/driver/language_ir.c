/* mirsim-ir does the editing; isa/ir/edit/edit.h describes what it prints. */
#include "sim/driver/ir_program.h"
#include "sim/driver/language.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_WORDS = 3 };

#define WORDS(...) ((const char *const[MOST_WORDS]){__VA_ARGS__})

/* The words end at the first NULL. The text is NULL after an error. */
static InputFile edited(Arena *arena, InputFile file, const char **error, const char *const words[static MOST_WORDS])
{
    Strings options = {0};

    for (u32 i = 0; i < MOST_WORDS && words[i]; i++)
        PUSH(arena, options, arena_printf(arena, "--edit=%s", words[i]));
    return run_ir_program(arena, file, options, error);
}

static const char *number_text(Arena *arena, u64 number) { return arena_printf(arena, "%" PRIu64, number); }

static void read_specimens(Arena *arena, const char *at, const char *end, Specimens *specimens)
{
    enum { SIZE, FUNCTION, OPERATIONS, TEXT, FIELDS };

    while (at < end) {
        const char *fields[FIELDS];
        for (u32 i = 0; i < FIELDS; i++) {
            fields[i] = MIN(at, end);
            at = fields[i] + strlen(fields[i]) + 1;
        }
        PUSH(arena, *specimens, {fields[TEXT], fields[FUNCTION], strtoull(fields[SIZE], NULL, 10), fields[OPERATIONS]});
    }
}

static Specimens specimens_of(Arena *arena, InputFile printed)
{
    Specimens specimens = {0};

    if (printed.text)
        read_specimens(arena, printed.text, printed.text + printed.length, &specimens);
    return specimens;
}

static Specimen extract(Arena *arena, InputFile file, const char *function, TargetName target, const char **error)
{
    (void)target;
    const Specimens found = specimens_of(arena, edited(arena, file, error, WORDS("extract", function)));
    return found.count ? found.at[0] : (Specimen){0};
}

static bool cut(Arena *arena, Specimen specimen, TargetName target, u32 page, Specimens *smaller)
{
    const char *error;

    (void)target;
    const InputFile printed = edited(arena, (InputFile){"reduced.ll", specimen.text, strlen(specimen.text)}, &error,
                                     WORDS("cut", specimen.function, number_text(arena, page)));
    if (printed.length)
        read_specimens(arena, printed.text + 1, printed.text + printed.length, smaller);
    return printed.length;
}

static const char *join(Arena *arena, Specimens parts, Strings names, TargetName target)
{
    const char *error;
    char *bytes;
    size_t length;
    FILE *out = open_memstream(&bytes, &length);

    (void)target;
    for (u32 i = 0; i < parts.count; i++)
        fprintf(out, "%s%c%s%c%s%c", names.at[i], '\0', parts.at[i].function, '\0', parts.at[i].text, '\0');
    fclose(out);
    const char *text = edited(arena, (InputFile){"joined.ll", bytes, length}, &error, WORDS("join")).text;
    free(bytes);
    return text;
}

const Language language_ir = {"fuzz.ll", ";", extract, cut, join};

Specimens mutate_ir(Arena *arena, InputFile file, u64 seed, u32 count, const char **error)
{
    return specimens_of(
        arena, edited(arena, file, error, WORDS("mutate", number_text(arena, seed), number_text(arena, count))));
}
