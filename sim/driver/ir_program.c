#include "sim/driver/ir_program.h"

#include "isa/mir/read.h"
#include "sim/driver/llc/process.h"

#include <limits.h>
#include <unistd.h>

enum { TRANSLATOR_SECONDS = 300 };

/* Beside mirsim as it is built, or where `make install` puts it. NULL in a build without LLVM. */
static const char *translator_path(Arena *arena)
{
    static const char *const places[] = {"mirsim-ir", "../libexec/mirsim/mirsim-ir"};
    char own[PATH_MAX];
    const ssize_t length = readlink("/proc/self/exe", own, sizeof own);
    const char *slash = length > 0 ? memrchr(own, '/', (size_t)length) : NULL;

    if (!slash)
        return NULL;
    for (u32 i = 0; i < COUNT(places); i++) {
        const char *path = arena_printf(arena, "%.*s/%s", (int)(slash - own), own, places[i]);
        if (!access(path, X_OK))
            return path;
    }
    return NULL;
}

static void add_option(Arena *arena, Strings *words, const char *name, const char *value)
{
    if (value)
        PUSH(arena, *words, arena_printf(arena, "--%s=%s", name, value));
}

InputFile run_ir_program(Arena *arena, InputFile file, Strings options, const char **error)
{
    const char *program = translator_path(arena), *path = equals(file.path, "-") ? "<stdin>" : file.path;
    Strings words = {0};

    if (!program) {
        *error = arena_printf(arena,
                              "%s:1:1: error: this mirsim was built without LLVM's library, and reads no IR itself: "
                              "build it with llvm-22-dev, or give the IR as text to 'mirsim llc'",
                              path);
        return (InputFile){path};
    }
    PUSH(arena, words, program);
    add_option(arena, &words, "path", path);
    EACH(option, options)
        PUSH(arena, words, *option);
    const Process process = process_run(arena, words, file.text, file.length, TRANSLATOR_SECONDS);
    if (!process.failure)
        return (InputFile){path, process.output, process.output_length};
    const char *own = strstr(process.errors, arena_printf(arena, "%s:", path));
    if (own && !process.died)
        *error = arena_text(arena, own, strlen(own) - ends_with(own, "\n"));
    else
        *error = arena_printf(arena, "%s:1:1: error: LLVM cannot read this: %.*s", path,
                              (int)strcspn(*process.errors ? process.errors : process.failure, "\n"),
                              *process.errors ? process.errors : process.failure);
    return (InputFile){path};
}

Module *translate_ir(InputFile file, IrSettings settings)
{
    Arena scratch = {0};
    Strings options = {0};
    const char *error = NULL;

    add_option(&scratch, &options, "cpu", settings.target.cpu);
    add_option(&scratch, &options, "features", settings.target.attributes);
    add_option(&scratch, &options, "triple", settings.triple);
    add_option(&scratch, &options, "release", arena_printf(&scratch, "%u", settings.release));
    EACH(attribute, settings.attributes)
        add_option(&scratch, &options, "attribute", *attribute);
    const char *mir = run_ir_program(&scratch, file, options, &error).text;
    Module *module = mir ? module_parse(file.path, mir, strlen(mir)) : module_refused(file.path, "");
    if (!mir)
        module->error = arena_printf(&module->arena, "%s", error);
    EACH(function, module->functions)
        (*function)->release = settings.release ?: (*function)->release;
    arena_free(&scratch);
    return module;
}

Module *load_ir(InputFile file, TargetName target)
{
    Arena scratch = {0};
    const char *run_attributes = NULL;
    const Processor *of_run_line =
        target.cpu ? NULL : run_line_processor(&scratch, arena_text(&scratch, file.text, file.length), &run_attributes);

    if (of_run_line)
        target.cpu = of_run_line->name;
    if (run_attributes && target.attributes)
        target.attributes = arena_printf(&scratch, "%s,%s", run_attributes, target.attributes);
    else if (run_attributes)
        target.attributes = run_attributes;
    Module *module = translate_ir(file, (IrSettings){target});
    arena_free(&scratch);
    return module;
}

const char *bitcode_as_text(Arena *arena, InputFile file, const char *triple, const char **error)
{
    Strings options = {0};

    PUSH(arena, options, "--text");
    add_option(arena, &options, "triple", triple);
    return run_ir_program(arena, file, options, error).text;
}

static bool have_chosen_alike(const Function *function, const Function *twin)
{
    return twin && function->origin.choices && twin->origin.choices &&
           equals(function->origin.choices, twin->origin.choices);
}

/* In the function or one that it names, and that its twin in the other module has not settled in the same way. */
static const char *open_in_bodies(const Function *function, const Module *other)
{
    const Module *module = function->module;
    VEC(const Function *) reached = {0};
    const char *open = NULL;
    Arena scratch = {0};
    Names seen = {0};

    PUSH(&scratch, reached, function);
    for (u32 i = 0; i < reached.count && !open; i++) {
        const Function *caller = reached.at[i];
        if (!have_chosen_alike(caller, module_find(other, caller->name)))
            open = caller->origin.open_in_body;
        EACH_INST(inst, caller) {
            EACH_OPERAND(operand, inst) {
                const IrSymbol *symbol = operand->kind == OPERAND_SYMBOL ? ir_find(&module->ir, operand->symbol) : NULL;
                Function *callee = symbol ? module_find(module, symbol->name) : NULL;
                if (!callee || names_get(&seen, callee->name))
                    continue;
                names_add(&scratch, &seen, callee->name, strlen(callee->name), callee);
                PUSH(&scratch, reached, callee);
            }
        }
    }
    arena_free(&scratch);
    return open;
}

static const char *open_on_one_side(const Function *function, const Function *other)
{
    if (!function->origin.is_ir)
        return NULL;
    if (!other->origin.is_ir && function->origin.open_in_signature)
        return function->origin.open_in_signature;
    return open_in_bodies(function, other->module);
}

const char *ir_leaves_open(const Function *original, const Function *changed)
{
    return open_on_one_side(original, changed) ?: open_on_one_side(changed, original);
}
