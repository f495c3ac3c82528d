#include "sim/driver/object_program.h"

#include "isa/mir/print.h"
#include "isa/mir/read.h"
#include "isa/object/elf.h"
#include "isa/object/inline.h"
#include "isa/object/object.h"
#include "sim/driver/llvm_mc.h"

#include <stdlib.h>

void load_inline_assembly(Module *module) { assemble_inline(module, &llvm_mc); }

Module *load_object(InputFile file, TargetName target)
{
    return object_module(file.path, file.text, file.length,
                         (ObjectOptions){&llvm_mc, target.attributes, file.peer, file.is_from_peer});
}

/* What follows the first such directive in its line, or NULL. */
static const char *directive_value(Arena *arena, const char *text, const char *directive)
{
    for (const char *at = strstr(text, directive); at; at = strstr(at + 1, directive)) {
        const char *start = at, *value = at + strlen(directive);
        while (start > text && strchr(" \t", start[-1]))
            start--;
        value += strspn(value, " \t\"");
        if (start == text || start[-1] == '\n')
            return arena_text(arena, value, strcspn(value, "\"; \t\r\n"));
    }
    return NULL;
}

typedef struct {
    const char *triple, *cpu, *attributes;
    bool has_halves;
} AssemblyTarget;

/* From "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-". */
static void read_target_id(Arena *arena, const char *id, AssemblyTarget *target)
{
    const char *cpu = strstr(id, "-gfx");

    if (!cpu)
        return;
    target->triple = arena_text(arena, id, (size_t)(cpu - id) - (cpu > id && cpu[-1] == '-'));
    target->cpu = arena_text(arena, cpu + 1, strcspn(cpu + 1, ":"));
    for (const char *feature = strchr(cpu, ':'); feature; feature = strchr(feature + 1, ':')) {
        const int length = (int)strcspn(feature + 1, "+-:");
        if (feature[length + 1] && feature[length + 1] != ':')
            target->attributes =
                arena_printf(arena, "%s,%c%.*s", target->attributes, feature[length + 1], length, feature + 1);
    }
}

static AssemblyTarget target_of_assembly(Arena *arena, InputFile file, TargetName given)
{
    const char *id =
        directive_value(arena, file.text, ".amdgcn_target") ?: directive_value(arena, file.text, ".amd_amdgpu_isa");
    const char *wave32 = directive_value(arena, file.text, ".amdhsa_wavefront_size32");
    const char *triple = file.peer ? file.peer->ir.triple : NULL;
    AssemblyTarget target = {triple ?: "amdgcn-amd-amdhsa", given.cpu, ""};

    if (id)
        read_target_id(arena, id, &target);
    const Processor *processor = target.cpu ? processor_find(target.cpu) : NULL;
    if (!processor)
        return target;
    Target meant = target_default(processor);
    target_apply_attributes(&meant, given.attributes);
    if (wave32)
        target_apply_attributes(&meant, equals(wave32, "0") ? "+wavefrontsize64" : "-wavefrontsize64");
    target.attributes = arena_printf(arena, "+wavefrontsize%u%s", meant.lanes, target.attributes);
    target.has_halves = target_has(meant, HAS_GFX11);
    return target;
}

static bool starts_instruction(const char *line)
{
    static const char *const prefixes[] = {"s_",       "v_",      "ds_",      "flat_",  "global_",
                                           "scratch_", "buffer_", "tbuffer_", "image_", ".long"};

    line += strspn(line, " \t");
    const size_t first_word = strcspn(line, " \t:;\n");
    if (line[first_word] == ':')
        line += first_word + 1 + strspn(line + first_word + 1, " \t");
    for (u32 i = 0; i < COUNT(prefixes); i++)
        if (!strncasecmp(line, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

/* What follows is in another language, up to a directive that ends it. */
static bool opens_table(const char *line)
{
    static const char *const directives[] = {".amdgpu_metadata", ".amdgpu_pal_metadata", ".amd_kernel_code_t"};

    for (u32 i = 0; i < COUNT(directives); i++)
        if (starts_with(line + strspn(line, " \t"), directives[i]))
            return true;
    return false;
}

/* Relocations of no type carry each instruction's line into the object, through macros too. */
static const char *with_line_marks(Arena *arena, const char *text)
{
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);
    bool is_code = true;
    u32 number = 1;

    for (const char *line = text; *line; number++) {
        const size_t length = strcspn(line, "\n");
        is_code = is_code ? !opens_table(line) : starts_with(line + strspn(line, " \t"), ".end_amd");
        if (is_code && starts_instruction(line))
            fprintf(out, ".reloc ., R_AMDGPU_NONE, " LINE_MARK "%u\n", number);
        fprintf(out, "%.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
    return arena_adopt_stream(arena, out, &buffer);
}

static Process assemble(Arena *arena, const char *path, AssemblyTarget target, bool names_halves, const char *text)
{
    const char *slash = strrchr(path, '/');
    const char *words[] = {
        arena_printf(arena, "-triple=%s", target.triple),
        arena_printf(arena, "-mcpu=%s", target.cpu),
        arena_printf(arena, "-mattr=%s,%creal-true16", target.attributes, names_halves ? '+' : '-'),
        arena_printf(arena, "-I=%s", slash ? arena_text(arena, path, (size_t)(slash + 1 - path)) : "."),
        "-filetype=obj",
        "-save-temp-labels",
        "-o=-"};

    return llvm_mc_run(arena, (Strings){words, COUNT(words)}, text);
}

/* The errors are those of the text as it stands, in the syntax for halves that gives fewer. */
static Process assemble_somehow(Arena *arena, InputFile file, AssemblyTarget target)
{
    const char *marked = with_line_marks(arena, file.text);
    Process best = {0};

    for (u32 names_halves = 0; names_halves <= target.has_halves; names_halves++) {
        const Process process = assemble(arena, file.path, target, names_halves, marked);
        if (!process.failure || process.never_started || process.timed_out)
            return process;
    }
    for (u32 names_halves = 0; names_halves <= target.has_halves; names_halves++) {
        const Process process = assemble(arena, file.path, target, names_halves, file.text);
        if (!names_halves ||
            llvm_mc_result(arena, &process).error_lines.count < llvm_mc_result(arena, &best).error_lines.count)
            best = process;
    }
    return best;
}

/* With the first error's three lines, under the file's own name. */
static Module *refusal_of(Arena *arena, const char *path, const Process *process)
{
    const char *error = strstr(process->errors, "error: "), *end = error;

    if (!error || process->never_started)
        return module_refused(path, llvm_mc_result(arena, process).failure);
    const char *message = error;
    while (error > process->errors && error[-1] != '\n')
        error--;
    const bool has_place = error < message && !starts_with(error, "<unknown>");
    for (u32 line = 0; line < (has_place ? 3 : 1) && *end; line++)
        end = strchrnul(end + 1, '\n');

    /* An error in a macro, or in a file that is included, has another place. */
    const char *after_path = skip_prefix(&error, LLVM_MC_INPUT) ? ":" : ": ";
    const char *start = has_place ? error : message;
    Module *module = module_refused(path, "");
    module->error = arena_printf(&module->arena, "%s%s%.*s", module->path, after_path, (int)(end - start), start);
    return module;
}

static Module *load_text(Arena *arena, InputFile file, TargetName given)
{
    const AssemblyTarget target = target_of_assembly(arena, file, given);

    if (!target.cpu)
        return module_refused(file.path, "nothing names this code's target: give --mcpu");
    if (!processor_find(target.cpu))
        return module_refused(file.path, arena_printf(arena, "mirsim has no target '%s'", target.cpu));

    const Process process = assemble_somehow(arena, file, target);
    if (process.failure)
        return refusal_of(arena, file.path, &process);
    file.text = process.output;
    file.length = process.output_length;
    return load_object(file, given);
}

/* Without a byte order mark, and with Unix line ends. */
static const char *plain_text(Arena *arena, InputFile file)
{
    const char *from = arena_text(arena, file.text, file.length);
    char *text = arena_alloc(arena, file.length + 2), *end = text;

    skip_prefix(&from, "\xef\xbb\xbf");
    for (; *from; from++)
        if (!starts_with(from, "\r\n"))
            *end++ = (char)(*from == '\r' ? '\n' : *from);
    *end = '\n';
    return text;
}

Module *load_assembly(InputFile file, TargetName target)
{
    Arena arena = {0};

    if (memchr(file.text, 0, file.length))
        return module_refused(file.path, "this is not assembly: it holds a zero byte (UTF-16 must be saved as UTF-8)");
    file.text = plain_text(&arena, file);
    Module *module = load_text(&arena, file, target);
    arena_free(&arena);
    return module;
}

Module *load_emitted(InputFile file)
{
    Arena arena = {0};
    const TargetName target = target_of_first(&arena, file.peer, (TargetName){0});

    file.is_from_peer = true;
    Module *module = is_elf(file.text, file.length) ? load_object(file, target) : load_assembly(file, target);
    arena_free(&arena);
    return module;
}
